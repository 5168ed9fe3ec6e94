/*
 * One process's leak report, by LeakSanitizer or memcheck: records with a stack, and a summary.
 *
 *     ==7== 48 (16 direct, 32 indirect) bytes in 1 blocks are definitely lost in loss record 3 of 3
 *     ==7==    at 0x48417B4: malloc (in /usr/libexec/valgrind/vgpreload_memcheck-amd64-linux.so)
 *     ==7==    by 0x109166: list_new (list.c:9)
 *     ==7==    definitely lost: 16 bytes in 1 blocks
 *
 * Blocks that only leaked ones point to are "indirectly lost". memcheck lists them by their own
 * stacks only when asked, and otherwise they stand above the stack that lost them.
 */
#pragma once

#include "collapse/heap/stacks.h"

/* By the first letter of memcheck's word. Any other block is surely lost. */
enum leak_kind {
    LEAK_INDIRECT = 'i',
    LEAK_POSSIBLE = 'p',
    LEAK_REACHABLE = 's',
};

struct leak {
    enum leak_kind kind;
    weight_t weight;
    weight_t indirect; /* what was lost through these blocks */
};

/* Empty when zeroed. */
struct leak_report {
    bool is_open; /* `leak` is taking its frames */
    struct leak leak;
    struct frame_list stack;

    sample_list indirect; /* held, since records of their own may follow */
    bool lists_indirect;
    bool awaits_summary; /* a heading has promised one; valgrind -q prints neither */
    weight_t listed;     /* what the records have lost */
    weight_t stated;     /* what the summary has lost */
};

void leak_begin(struct leak_report *report, struct heap_stacks *stacks, struct leak leak);

/* Does nothing if no record is open. */
void leak_end(struct leak_report *report, struct heap_stacks *stacks);

/* Adds what is held, and what the summary has beyond the records. Leaves the report empty. */
void leak_report_finish(struct leak_report *report, struct heap_stacks *stacks);
