#include "collapse/ftrace/latency/collector.h"

/* In ns. The kernel prints a time stamp in whole us. */
#define STAMP_STEP 1000

/* No real frame has this name: no task or function starts with a blank, and no file ends in "/". */
#define UNPLACED STR(" unplaced/")

/* An interrupt's entry code is not traced, so it shows as several calls in a row. */
static const char interrupt_functions[] =
    "^(?:"
    /* on every architecture; the exit runs the softirqs */
    "(?:__)?irq_(?:enter|exit)(?:_rcu)?|(?:raw_|dynamic_)?irqentry_\\w+|do_IRQ"
    "|(?:__)?handle_domain_irq|generic_handle_arch_irq"
    /* x86 since Linux 5.8, and before */
    "|(?:__)?(?:(?:fred_)?sysvec_\\w+|(?:common|spurious)_interrupt)|smp_\\w+_interrupt"
    /* arm and arm64 */
    "|gic_handle_irq|aic_handle_(?:irq|fiq)|do_interrupt_handler|handle_IPI"
    "|arm64_preempt_schedule_irq"
    /* powerpc, riscv and s390 */
    "|__do_IRQ|__do_irq|timer_interrupt|doorbell_exception|riscv_intc_(?:aia_)?irq|do_irq_async"
    ")(?:\\.|$)";

static const struct note_kind clamped = {"call",
                                         "outlasted by callees, with self time clamped to 0"};
static const struct note_kind too_fast = {"outermost call", "faster than --min_latency left out"};
const struct note_kind interrupt_left_out = {"interrupt call",
                                             "left out by --no_irq, with the callees"};

void collector_init(struct call_collector *collector, const struct ftracelat_settings *settings,
                    struct sink *sink)
{
    *collector = (struct call_collector){
        .settings = settings,
        .sink = sink,
        .unknown = sink_name(sink, STR(UNKNOWN_FRAME)),
        .has_stats = settings->tables && settings->tables->orders,
        .has_slowest = settings->tables && settings->tables->slowest_count,
        .merges_calls = !settings->timeline && !sink_keeps_times(sink),
        .interrupts = settings->no_irq ? pattern_builtin(interrupt_functions) : NULL,
    };
    collector->adds_at_once =
        collector->merges_calls && !collector->has_stats && !settings->min_latency;
    collector->unplaced = sink_push(sink, EMPTY_STACK, sink_name(sink, UNPLACED));
    sink_keep_order(sink, settings->timeline);
    sink_set_unit(sink, STR("ns"));
}

void collector_deinit(struct call_collector *collector)
{
    array_deinit(&collector->open_calls);
    array_deinit(&collector->path);
    pattern_destroy(collector->interrupts);
    array_deinit(&collector->is_interrupt);
    array_deinit(&collector->own);
    array_deinit(&collector->fitted);
}

stack_id collector_root(struct call_collector *collector, const struct call_start *start)
{
    const struct ftracelat_settings *settings = collector->settings;
    struct sink *sink = collector->sink;
    stack_id stack = EMPTY_STACK;
    if (settings->by_file) {
        const char *name =
            settings->root_names ? settings->root_names[sink->at.input] : sink->at.file;
        stack = sink_push(sink, stack, sink_name(sink, str_from(name)));
    }
    if (settings->cpu)
        stack = sink_push(sink, stack,
                          start->cpu == NO_CPU ? sink_name(sink, STR("CPU#?"))
                                               : trace_name_number(sink, "CPU#", start->cpu));
    if (settings->process_name || settings->no_pid)
        stack = sink_push(sink, stack, trace_name_task(sink, start->task, settings->no_pid));
    return stack;
}

stack_id collector_place(struct call_collector *collector, stack_id path, stack_id caller)
{
    sink_stack_names(collector->sink, path, &collector->path);
    if (sink_push(collector->sink, EMPTY_STACK, collector->path.items[0]) != collector->unplaced)
        return path;
    for (size_t i = 1; i < collector->path.count; i++)
        caller = sink_push(collector->sink, caller, collector->path.items[i]);
    return caller;
}

static int64_t later_by(int64_t time, uint64_t ns)
{
    return ns < (uint64_t)(INT64_MAX - time) ? time + (int64_t)ns : INT64_MAX;
}

/* A call begins no sooner than its caller, nor before the call before it has ended. */
static int64_t refine_start(const span_list *spans, int64_t time)
{
    int64_t earliest = spans->count ? array_last(spans).time.end : 0;
    return earliest > time && earliest - time < STAMP_STEP ? earliest : time;
}

/* The last part is the one that ends with the call, and may be empty. */
static void find_own_parts(struct interval call, const span_list *spans, size_t first_callee,
                           interval_list *own)
{
    int64_t from = call.start;
    for (size_t i = first_callee; i < spans->count; i++) {
        struct interval callee = spans->items[i].time;
        if (callee.start > from)
            array_push(own, {from, callee.start});
        if (callee.end > from)
            from = callee.end;
    }
    array_push(own, {from, call.end > from ? call.end : from});
}

/* Finds when the call began, from its entry if there was one, and removes it with its callees. */
static struct interval end_span(span_list *spans, const struct trace_event *exit, int64_t time,
                                interval_list *own)
{
    size_t first_callee = spans->count;
    while (first_callee && spans->items[first_callee - 1].depth > exit->call.depth)
        first_callee--;
    const struct call_span *entry = first_callee ? &spans->items[first_callee - 1] : NULL;
    bool has_entry = entry && entry->is_open && entry->depth == exit->call.depth;

    int64_t start = exit->call.ns < (uint64_t)time ? time - (int64_t)exit->call.ns : 0;
    if (has_entry)
        start = entry->time.start;
    struct interval call = {start, later_by(start, exit->call.ns)};
    find_own_parts(call, spans, first_callee, own);
    spans->count = first_callee - has_entry;
    return call;
}

void collector_add_span(struct call_collector *collector, span_list *spans,
                        const struct trace_event *event)
{
    interval_list *own = &collector->own;
    own->count = 0;
    int64_t time = trace_time(event);
    if (time == NO_TIME)
        return;

    struct call_span span = {event->call.depth, .is_open = event->kind == TRACE_ENTRY};
    if (event->kind == TRACE_EXIT) {
        span.time = end_span(spans, event, time, own);
    } else {
        time = refine_start(spans, time);
        span.time = (struct interval){time, later_by(time, event->call.ns)};
    }
    if (event->kind == TRACE_LEAF)
        array_push(own, span.time);
    if (!event->call.depth)
        spans->count = 0;
    array_push(spans, span);
}

/*
 * Appends the parts of `own`, cut or stretched to add up to exactly `self` ns. Their sum may differ
 * from it: stamps are coarser than durations, and with sleep-time off a duration leaves sleep out.
 */
static void fit_parts(const interval_list *own, uint64_t self, interval_list *fitted)
{
    array_for_each(part, own) {
        uint64_t length = (uint64_t)(part->end - part->start);
        if (length > self || part == &array_last(own))
            length = self;
        if (length)
            array_push(fitted, {part->start, later_by(part->start, length)});
        self -= length;
    }
}

void collector_measure(struct call_collector *collector, uint64_t ns, uint64_t inner,
                       const struct call_start *start, struct ended_call *ended)
{
    if (inner > ns)
        sink_note(collector->sink, &clamped);
    ended->times = (struct call_times){
        .calls = 1,
        .self = ns_less(ns, inner),
        .sum = ns,
        .total = ns,
        .minimum = ns,
        .maximum = ns,
        .maximum_at = start->stamp,
    };
    ended->first_part = collector->fitted.count;
    fit_parts(&collector->own, ended->times.self, &collector->fitted);
    ended->part_count = collector->fitted.count - ended->first_part;
}

bool collector_is_interrupt(struct call_collector *collector, name_id function)
{
    while (collector->is_interrupt.count <= function) {
        struct str name = sink_text(collector->sink, (name_id)collector->is_interrupt.count);
        array_push(&collector->is_interrupt, pattern_match(collector->interrupts, name));
    }
    return collector->is_interrupt.items[function];
}

/* Adds the parts of a call's self time whose times are known, and returns their sum. */
static uint64_t add_parts(struct call_collector *collector, const struct ended_call *ended)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < ended->part_count; i++) {
        struct interval part = collector->fitted.items[ended->first_part + i];
        uint64_t ns = (uint64_t)(part.end - part.start);
        sink_add_sample(collector->sink,
                        &(struct sample){ended->path, weight_of(ns), OVER_SPAN, part.start});
        sum += ns;
    }
    if (ended->first_part + ended->part_count == collector->fitted.count)
        collector->fitted.count = ended->first_part;
    return sum;
}

void collector_add(struct call_collector *collector, const struct ended_call *ended)
{
    uint64_t self = ended->times.self - (ended->part_count ? add_parts(collector, ended) : 0);
    weight_t weight = self == UINT64_MAX ? WEIGHT_OVERFLOW : weight_of(self);
    if (self)
        sink_add_sample(collector->sink, &(struct sample){.stack = ended->path, .weight = weight});
    if (collector->has_stats)
        tables_add_times(collector->settings->tables, ended->function, &ended->times);
}

bool collector_keeps(struct call_collector *collector, uint64_t ns, const struct call_start *start)
{
    if (ns >= collector->settings->min_latency)
        return true;
    trace_note(collector->sink, &too_fast, start->line);
    return false;
}

void collector_rank(struct call_collector *collector, name_id function, uint64_t ns,
                    const struct call_start *start)
{
    if (!collector->has_slowest || ns < collector->settings->min_latency)
        return;
    name_id task = trace_name_task(collector->sink, start->task, collector->settings->no_pid);
    struct location at = trace_locate(collector->sink, start->line);
    struct slow_call call = {ns, function, task, start->cpu, start->stamp, at};
    tables_add_call(collector->settings->tables, &call);
}

static int by_path(const void *left, const void *right)
{
    const struct ended_call *a = left;
    const struct ended_call *b = right;
    return (a->path > b->path) - (a->path < b->path);
}

size_t ended_calls_merge(struct ended_call *calls, size_t count)
{
    qsort(calls, count, sizeof *calls, by_path);
    size_t last = 0;
    for (size_t i = 1; i < count; i++) {
        if (calls[i].path == calls[last].path)
            call_times_add(&calls[last].times, &calls[i].times);
        else
            calls[++last] = calls[i];
    }
    return last + 1;
}
