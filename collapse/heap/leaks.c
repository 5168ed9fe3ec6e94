#include "collapse/heap/leaks.h"

void leak_begin(struct leak_report *report, struct heap_stacks *stacks, struct leak leak)
{
    leak_end(report, stacks);
    frame_list_clear(&report->stack);
    report->leak = leak;
    report->is_open = true;
    report->lists_indirect |= leak.kind == LEAK_INDIRECT;
    if (leak.kind != LEAK_REACHABLE)
        report->listed = weight_add(report->listed, leak.weight);
}

void leak_end(struct leak_report *report, struct heap_stacks *stacks)
{
    if (!report->is_open)
        return;
    report->is_open = false;
    struct sink *sink = stacks->sink;
    struct leak leak = report->leak;
    stack_id stack = EMPTY_STACK;
    if (leak.kind == LEAK_POSSIBLE)
        stack = sink_push_text(sink, stack, STR("[possibly lost]"));
    else if (leak.kind == LEAK_REACHABLE)
        stack = sink_push_text(sink, stack, STR("[still reachable]"));
    stack = heap_push(stacks, stack, &report->stack);
    sink->records++;
    sink_add_sample(sink, &(struct sample){stack, leak.weight});
    if (leak.indirect)
        array_push(&report->indirect,
                   {sink_push_text(sink, stack, STR("[indirectly lost]")), leak.indirect});
}

void leak_report_finish(struct leak_report *report, struct heap_stacks *stacks)
{
    struct sink *sink = stacks->sink;
    leak_end(report, stacks);
    for (size_t i = 0; !report->lists_indirect && i < report->indirect.count; i++) {
        sink_add_sample(sink, &report->indirect.items[i]);
        report->listed = weight_add(report->listed, report->indirect.items[i].weight);
    }
    if (report->stated > report->listed) {
        sink_add_sample(sink,
                        &(struct sample){sink_push_text(sink, EMPTY_STACK, STR(NO_STACK_FRAME)),
                                         report->stated - report->listed});
        notes_remark(&sink->notes, "leaks that only a summary counts stand under " NO_STACK_FRAME
                                   "; valgrind lists all with --leak-check=full "
                                   "--show-leak-kinds=all, and LeakSanitizer with max_leaks=0");
    }
    if (report->awaits_summary && report->listed)
        notes_remark(&sink->notes,
                     "%s ends before its summary, so leaks may be missing; fetch it again",
                     sink->at.file);
    array_deinit(&report->indirect);
    frame_list_deinit(&report->stack);
    *report = (struct leak_report){0};
}
