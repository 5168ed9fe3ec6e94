#include "common/input/signature.h"

/* Keys come in any order, so any of those that these formats alone have will do. */
const struct signature json_signature = {
    .verdict = "this is a profile or a trace in JSON; use collapse-json",
    .document = "(?s)^\\s*+(?:\\[\\s*+)?\\{.*?(?<!\\\\)\"(?:"
                "(?:traceEvents|stackFrames|callFrame|hitCount|dataOrigin)\"\\s*+:|"
                "ph\"\\s*+:\\s*+\"\\w\"|type\"\\s*+:\\s*+\"(?:sampled|evented)\"|"
                "shared\"\\s*+:\\s*+\\{\\s*+\"frames\"|https:\\\\?/\\\\?/www\\.speedscope\\.app)",
};
