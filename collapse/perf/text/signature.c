#include "common/input/signature.h"

const struct signature perf_signature = {
    .verdict = "this is perf script output; use collapse-perf",
    .clues =
        (const struct clue[]){
            {CLUE_PROOF, "^\\t[ 0-9a-f]{15}[0-9a-f](?: |$)"},
            {CLUE_PROOF, "^\\s*[0-9a-f]+ \\S.* \\((?:/.*|\\[.*\\]|inlined)\\)$"},
            /* "2201/2209 [001] U  4100.070707:", of which any but the time may be missing */
            {CLUE_LAYOUT, "(?:^|(?:^| )-?\\d+(?:/-?\\d+)? |\\[\\d+\\] )(?:[KUHGg]\\w* )? *"
                          "\\d+\\.\\d+:(?: |$)"},
            /* an address, right-aligned to 16 after a blank, and a symbol or a module */
            {CLUE_HINT, " (?=[ 0-9a-f]{15}[0-9a-f] ) *[0-9a-f]+ (?![0-9a-f]{8})\\S"},
            {0},
        },
    .is_dense = true,
};
