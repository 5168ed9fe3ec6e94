#include "collapse/signatures.h"

const struct signature heap_signature = {
    .verdict = "this is a heap profile or a leak report; use collapse-heap",
    .clues =
        (const struct clue[]){
            /* jemalloc, gperftools and massif */
            {CLUE_PROOF, "^(?:heap_v2/\\d++$|heap profile: ++\\d++: |mem_heap_extra_B=\\d)"},
            /* LeakSanitizer and memcheck, which may follow a log's prefix */
            {CLUE_PROOF, "irect leak of \\d++ byte|== (?:HEAP|LEAK) SUMMARY:$| in loss record \\d"},
            {0},
        },
    .is_dense = true,
    .may_be_logged = true,
    .has_priority = true,
    .resembles = &threads_signature,
};
