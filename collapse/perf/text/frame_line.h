/* The lines of a call chain. */
#pragma once

#include "collapse/perf/stage/naming.h"

struct frame_line {
    struct perf_frame frame;
    struct str offset; /* hex, without its "+0x" */
    bool is_cut;       /* in its module, which is then left empty */
};

/* "    1134 Cart::total(int) const+0xb (/opt/Shop (x86)/shop)", of which the address must be there.
 */
bool frame_line_parse(struct str line, struct frame_line *parsed);

/* "  hash.h:9 (inlined)" or "  shop[1084]", which -F +srcline puts below a frame. */
bool source_line_parse(struct str line, struct str *source);

/* perf and addr2line may add " (discriminator 3)" to a source line. */
static inline struct str source_without_discriminator(struct str source)
{
    return str_head(source, str_find(source, STR(" (discriminator ")));
}
