#include "collapse/crash/backtrace.h"

/* A whole function's name, with powerpc's leading dot or a suffix such as ".cold". */
#define ANY_OF(names) "^\\.?(?:" names ")(?:\\.|$)"

enum activity {
    ACTIVITY_WORK,
    ACTIVITY_STOP_REQUEST,
    ACTIVITY_INTERRUPT,
    ACTIVITIES
};

/* The functions that show what an idle task was doing. */
static const char *const activity_patterns[ACTIVITIES] = {
    [ACTIVITY_WORK] = ANY_OF("v?panic|_*crash_kexec|_*machine_kexec|oops_end|die|__do_softirq|"
                             "handle_softirqs|hrtimer_interrupt"),
    /* Where there is no NMI, an interrupt stops the other CPUs for the dump. */
    [ACTIVITY_STOP_REQUEST] = ANY_OF("crash_ipi_callback|crash_save_cpu|ipi_cpu_(?:crash_)?stop|"
                                     "local_cpu_stop|stop_this_cpu|machine_crash_nonpanic_core"),
    [ACTIVITY_INTERRUPT] =
        ANY_OF(IRQ_STACK_FRAME "|\\w*sysvec_\\w+|\\w+_interrupt|_*do_(?:IRQ|irq|io_irq|ext_irq)|"
                               "\\w*handle_irq\\w*|el1_irq|__irq_svc"),
};

void backtrace_init(struct backtrace *backtrace, struct sink *sink)
{
    *backtrace = (struct backtrace){.sink = sink};
    for (size_t i = 0; i < ACTIVITIES; i++)
        pattern_table_add(&backtrace->activities, activity_patterns[i], NULL);
}

void backtrace_deinit(struct backtrace *backtrace)
{
    pattern_table_deinit(&backtrace->activities);
    frame_list_deinit(&backtrace->labels);
    array_deinit(&backtrace->functions);
}

void backtrace_clear(struct backtrace *backtrace)
{
    frame_list_clear(&backtrace->labels);
    backtrace->functions.count = 0;
}

void backtrace_push(struct backtrace *backtrace, const struct frame *frame)
{
    frame_list_push(&backtrace->labels, backtrace->sink, sink_frame(backtrace->sink, frame));
    if (backtrace->labels.frames.count > backtrace->functions.count)
        array_push(&backtrace->functions, sink_name(backtrace->sink, frame->function));
}

static void remove_names(name_list *names, size_t start, size_t count)
{
    names->count -= count;
    memmove(names->items + start, names->items + start + count,
            (names->count - start) * sizeof *names->items);
}

void backtrace_remove(struct backtrace *backtrace, size_t start, size_t count)
{
    struct frame_list *labels = &backtrace->labels;
    for (size_t i = start; i < start + count; i++)
        labels->bytes -= sink_text(backtrace->sink, labels->frames.items[i]).len + 1;
    remove_names(&labels->frames, start, count);
    remove_names(&backtrace->functions, start, count);
}

/* The first frame from `start` whose name begins so, or the number of frames. */
static size_t find(const struct backtrace *backtrace, size_t start, struct str prefix)
{
    const name_list *functions = &backtrace->functions;
    for (size_t i = start; i < functions->count; i++) {
        if (str_starts_with(sink_text(backtrace->sink, functions->items[i]), prefix))
            return i;
    }
    return functions->count;
}

size_t backtrace_drop_stale(struct backtrace *backtrace)
{
    size_t first_stale = find(backtrace, 0, STR("do_syscall_64")) + 1;
    size_t entry = find(backtrace, first_stale, STR("entry_SYSCALL_64"));
    if (entry == backtrace->functions.count)
        return 0;
    backtrace_remove(backtrace, first_stale, entry - first_stale);
    return entry - first_stale;
}

bool backtrace_is_busy(struct backtrace *backtrace)
{
    bool shows[ACTIVITIES] = {0};
    array_for_each(function, &backtrace->functions) {
        size_t activity;
        if (pattern_table_match(&backtrace->activities, ALL_ROWS,
                                sink_text(backtrace->sink, *function), &activity))
            shows[activity] = true;
    }
    return shows[ACTIVITY_WORK] || (shows[ACTIVITY_INTERRUPT] && !shows[ACTIVITY_STOP_REQUEST]);
}
