#include "common/input/signature.h"

const struct signature svg_signature = {
    .verdict = "this is an SVG; use collapse-svg",
    .document = "(?s)^\\s*+(?:<\\?xml\\s[^>]*+>\\s*+)?(?:<!--.*?-->\\s*+)*+"
                "<(?:!DOCTYPE svg|svg\\s++[\\w:]++=)",
};
