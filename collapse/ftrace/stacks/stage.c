#include "collapse/ftrace/stacks/stage.h"

#include "collapse/ftrace/stacks/pairs.h"
#include "collapse/ftrace/stacks/sched_queue.h"

#define DEFAULT_PAGE_KIB 4

/* A task, a softirq, an interrupt and an NMI nest four deep, so an older hit will get no stack. */
#define MAX_PENDING 8

enum stack_kind {
    KERNEL_STACK,
    USER_STACK,
    STACK_KINDS,
};

/* One hit of a tracepoint, gathered from up to three events. Any of them may be missing. */
struct tracepoint_hit {
    uint64_t line; /* of its first stack, or else of its tracepoint */
    int64_t time;  /* of its first event */

    /* What the tracepoint gives. */
    const struct note_kind *left_out; /* why the hit is not to be added, or NULL */
    stack_id root;
    weight_t weight;
    queued_id queued;
    bool begins_pair;
    struct pair_key pair;

    /* What the stacks give. */
    struct trace_task task;
    bool has_stack[STACK_KINDS];
    stack_id stacks[STACK_KINDS];
};

/* The hits of one ring that may get another stack, oldest first. */
struct pending_hits {
    struct tracepoint_hit hits[MAX_PENDING];
    size_t count;
    uint32_t pid;   /* of the task that they all belong to */
    int64_t latest; /* the time of the ring's last hit, pending or not */
};

struct stack_stage {
    struct trace_stage base;
    const struct tracecmd_settings *settings;
    ARRAY(struct pending_hits) rings;
    struct sched_queue *queue; /* NULL without --off-cpu */
    struct event_pairs *pairs; /* NULL without --latency */
    struct grafts grafts;

    name_id page_alloc;
    name_id filter; /* the event or function that --event-filter names, or NO_NAME */
    name_id leaf;   /* or NO_NAME */

    bool has_tracepoints;
    bool has_user_stacks;
};

static const struct note_kind no_event = {
    "stack", "left out for having no event",
    "it is needed by --page_order, --page_type, --weight, --event_name and --event-filter"};
static const struct note_kind filtered = {"stack", "of other events left out by --event-filter"};
static const struct note_kind no_allocation = {
    "stack", "left out for belonging to another event than mm_page_alloc",
    "drop --page_order and --page_type, or choose another page event with --event-filter"};
static const struct note_kind no_page_field = {"stack",
                                               "left out for an event with no order or migratetype",
                                               "drop --page_order or --page_type"};
static const struct note_kind no_weight = {
    "stack", "left out for an event with no such number as --weight names", "drop --weight"};
static const struct note_kind no_frames = {"stack", "with no frame put under [no stack]"};
static const struct note_kind no_stack = {
    "event", "not weighed for having no stack",
    "record every stack with trace-cmd record -T or options/stacktrace"};
static const struct note_kind no_switch = {
    "stack", "left out for being of no event of the scheduler", "drop --off-cpu"};
static const struct note_kind no_pair = {
    "stack", "left out for being of no system call, lock or block request", "drop --latency"};
static const struct note_kind unwanted_user_stack = {"user stack", "left out",
                                                     "--user_stack keeps them"};
static const struct note_kind no_task = {"stack", "with no task", "set options/context-info"};

static weight_t weigh_pages(uint64_t order, uint64_t page_kib)
{
    page_kib = page_kib ? page_kib : DEFAULT_PAGE_KIB;
    bool fits = order < 64 && page_kib <= UINT64_MAX >> order;
    return fits ? weight_of(page_kib << order) : WEIGHT_OVERFLOW;
}

/* "MIGRATE_MOVABLE, GFP_KERNEL|__GFP_ZERO" */
static name_id name_page_type(struct sink *sink, uint64_t migrate_type, struct str gfp_flags)
{
    static const char *const types[] = {"UNMOVABLE",  "MOVABLE", "RECLAIMABLE",
                                        "HIGHATOMIC", "CMA",     "ISOLATE"};
    struct buffer *text = &sink->frame_text;
    buffer_set(text, STR("MIGRATE_"));
    if (migrate_type < COUNT_OF(types))
        buffer_add(text, str_from(types[migrate_type]));
    else
        buffer_add_u64(text, migrate_type);
    if (gfp_flags.len)
        frame_print_label(text, ", ", gfp_flags);
    return sink_name(sink, buffer_str(text));
}

/* Gives the hit its root frames and its weight. Returns why it is left out, or NULL. */
static const struct note_kind *read_tracepoint(struct stack_stage *stage,
                                               const struct tracepoint *point,
                                               struct tracepoint_hit *hit)
{
    const struct tracecmd_settings *settings = stage->settings;
    struct sink *sink = stage->base.sink;
    if (stage->filter != NO_NAME && stage->filter != point->name &&
        stage->filter != point->function)
        return &filtered;

    /* mm_page_free has an order too, and must not pass for an allocation unasked. */
    if ((settings->page_order || settings->page_type) && stage->filter == NO_NAME &&
        point->name != stage->page_alloc)
        return &no_allocation;

    uint64_t number;
    if (settings->event_name)
        hit->root = sink_push(sink, hit->root, point->name);
    if (settings->page_order) {
        if (!point->read_number(point->record, STR("order"), &number))
            return &no_page_field;
        hit->root = sink_push(sink, hit->root, trace_name_number(sink, "order ", number));
        hit->weight = weigh_pages(number, settings->page_size);
    }
    if (settings->page_type) {
        if (!point->read_number(point->record, STR("migratetype"), &number))
            return &no_page_field;
        struct str flags = point->read_flags(point->record, STR("gfp_flags"));
        hit->root = sink_push(sink, hit->root, name_page_type(sink, number, flags));
    }
    if (settings->weight_field) {
        if (!point->read_number(point->record, str_from(settings->weight_field), &number))
            return &no_weight;
        hit->weight = weight_of(number);
    }
    return NULL;
}

/* The kernel's stack on top of the user's. */
static stack_id join_stacks(struct stack_stage *stage, const struct tracepoint_hit *hit)
{
    return trace_graft(stage->base.sink, hit->stacks[USER_STACK], hit->stacks[KERNEL_STACK],
                       &stage->grafts);
}

/* The hit's stack between the frames that the flags add. `leaf` may be NO_NAME. */
static stack_id whole_stack(struct stack_stage *stage, const struct tracepoint_hit *hit,
                            name_id leaf)
{
    struct sink *sink = stage->base.sink;
    stack_id root = hit->root;
    if (tracecmd_names_tasks(stage->settings))
        root = sink_push(sink, root, trace_name_task(sink, hit->task, stage->settings->no_pid));

    stack_id stack = trace_graft(sink, root, join_stacks(stage, hit), &stage->grafts);
    if (stack == root) {
        trace_note(sink, &no_frames, hit->line);
        stack = sink_push(sink, stack, sink_name(sink, STR(NO_STACK_FRAME)));
    }
    if (leaf != NO_NAME)
        stack = sink_push(sink, stack, leaf);
    return stage->leaf != NO_NAME ? sink_push(sink, stack, stage->leaf) : stack;
}

static void add_sample(struct stack_stage *stage, const struct tracepoint_hit *hit)
{
    stack_id stack = whole_stack(stage, hit, NO_NAME);
    enum timing timing = hit->time == NO_TIME ? UNTIMED : AT_INSTANT;
    sink_add_sample(stage->base.sink, &(struct sample){stack, hit->weight, timing, hit->time});
}

static void add_pair(struct stack_stage *stage, const struct event_pair *pair, int64_t end)
{
    struct sink *sink = stage->base.sink;
    struct tracepoint_hit hit = {.line = pair->line, .task = pair->task};
    memcpy(hit.stacks, pair->stacks, sizeof hit.stacks);
    if (stage->settings->event_name)
        hit.root = sink_push(sink, EMPTY_STACK, pair->event);
    pairs_add_latency(stage->pairs, pair, whole_stack(stage, &hit, pair->leaf), end);
}

/* Begins or ends a pair with the hit's tracepoint. Returns why the hit is left out, or NULL. */
static const struct note_kind *pair_up(struct stack_stage *stage, const struct trace_event *event,
                                       struct tracepoint_hit *hit)
{
    enum pair_role role = pairs_identify(stage->pairs, event, &hit->pair);
    if (role == PAIR_NONE || role == PAIR_UNREADABLE)
        return role == PAIR_NONE ? &no_pair : NULL;
    if (stage->filter != NO_NAME && stage->filter != hit->pair.begin)
        return &filtered;
    if (role == PAIR_BEGINS) {
        hit->begins_pair = pairs_begin(stage->pairs, &hit->pair, event);
        return NULL;
    }
    const struct event_pair *pair = pairs_end(stage->pairs, &hit->pair, event);
    if (pair)
        add_pair(stage, pair, hit->time);
    return NULL;
}

/* Adds a complete hit to the sink or the queue, or notes why it is left out. */
static void fold(struct stack_stage *stage, const struct tracepoint_hit *hit)
{
    if (hit->queued != NOT_QUEUED) {
        sched_queue_set_stack(stage->queue, hit->queued, join_stacks(stage, hit));
    } else if (!hit->has_stack[KERNEL_STACK] && !hit->has_stack[USER_STACK]) {
        bool has_weight = stage->settings->page_order || stage->settings->weight_field;
        if (has_weight && !hit->left_out && !stage->queue)
            trace_note(stage->base.sink, &no_stack, hit->line);
    } else if (hit->left_out) {
        trace_note(stage->base.sink, hit->left_out, hit->line);
    } else if (!stage->queue && !stage->pairs) {
        add_sample(stage, hit);
    }
}

static void fold_newest(struct stack_stage *stage, struct pending_hits *pending)
{
    fold(stage, &pending->hits[--pending->count]);
}

static void fold_all(struct stack_stage *stage, struct pending_hits *pending)
{
    while (pending->count)
        fold_newest(stage, pending);
}

static struct tracepoint_hit *start_hit(struct stack_stage *stage, struct pending_hits *pending,
                                        const struct trace_event *event)
{
    if (pending->count == MAX_PENDING) {
        fold(stage, &pending->hits[0]);
        memmove(&pending->hits[0], &pending->hits[1],
                --pending->count * sizeof(struct tracepoint_hit));
    }
    struct tracepoint_hit *hit = &pending->hits[pending->count++];
    *hit = (struct tracepoint_hit){
        .line = event->line, .time = trace_time(event), .weight = WEIGHT_ONE};
    pending->latest = hit->time;
    return hit;
}

static struct pending_hits *find_ring(struct stack_stage *stage, ring_id ring)
{
    array_extend(&stage->rings, (size_t)ring + 1);
    return &stage->rings.items[ring];
}

/*
 * A hit is recorded with preemption off, so a change of task completes the ring's hits. Under
 * function_graph, a tracepoint may name no task although its stack does, which is no change.
 */
static struct pending_hits *find_pending(struct stack_stage *stage, struct trace_origin origin)
{
    struct pending_hits *pending = find_ring(stage, origin.ring);
    if (pending->pid != origin.task.pid && pending->pid != NO_PID && origin.task.pid != NO_PID)
        fold_all(stage, pending);
    pending->pid = origin.task.pid;
    return pending;
}

static void take_tracepoint(struct stack_stage *stage, const struct trace_event *event)
{
    stage->has_tracepoints = true;
    struct tracepoint_hit *hit = start_hit(stage, find_pending(stage, event->origin), event);
    if (stage->queue) {
        hit->queued = sched_queue_add(stage->queue, event);
        hit->left_out = event->point->sched.kind == TASK_OTHER ? &no_switch : NULL;
    } else if (stage->pairs) {
        hit->left_out = pair_up(stage, event, hit);
    } else {
        hit->left_out = read_tracepoint(stage, event->point, hit);
    }
}

/* The newest hit that lacks this kind of stack. If there is none, its tracepoint was lost. */
static struct tracepoint_hit *find_hit(struct stack_stage *stage, struct pending_hits *pending,
                                       const struct trace_event *event, enum stack_kind kind)
{
    while (pending->count && pending->hits[pending->count - 1].has_stack[kind])
        fold_newest(stage, pending); /* its user stack never came */
    if (pending->count)
        return &pending->hits[pending->count - 1];
    struct tracepoint_hit *hit = start_hit(stage, pending, event);
    if (stage->queue)
        hit->left_out = &no_switch;
    else if (stage->pairs)
        hit->left_out = &no_pair;
    else if (tracecmd_needs_event(stage->settings))
        hit->left_out = &no_event;
    return hit;
}

static void take_stack(struct stack_stage *stage, const struct trace_event *event,
                       enum stack_kind kind)
{
    const struct tracecmd_settings *settings = stage->settings;
    stage->base.sink->records++;
    stage->has_user_stacks |= kind == USER_STACK;
    if (kind == USER_STACK && !settings->user_stack) {
        trace_note(stage->base.sink, &unwanted_user_stack, event->line);
        return;
    }
    if (event->origin.task.pid == NO_PID && tracecmd_names_tasks(settings))
        trace_note(stage->base.sink, &no_task, event->line);

    struct pending_hits *pending = find_pending(stage, event->origin);
    struct tracepoint_hit *hit = find_hit(stage, pending, event, kind);
    if (!hit->has_stack[KERNEL_STACK])
        hit->line = event->line;
    hit->task = event->origin.task;
    hit->has_stack[kind] = true;
    hit->stacks[kind] = event->stack;
    struct event_pair *pair = hit->begins_pair ? pairs_find(stage->pairs, &hit->pair) : NULL;
    if (pair && pair->time == hit->time)
        pair->stacks[kind] = event->stack;
    if (kind == USER_STACK || !settings->user_stack)
        fold_newest(stage, pending);
}

/* Events that name no CPU may be those of the ring that had the loss. */
static void take_loss(struct stack_stage *stage, const struct trace_event *event)
{
    fold_all(stage, find_ring(stage, event->origin.ring));
    fold_all(stage, find_ring(stage, NO_RING));
    int64_t since = find_ring(stage, event->origin.ring)->latest;
    if (stage->queue)
        sched_queue_add_loss(stage->queue, event, since);
    if (stage->pairs)
        pairs_take_loss(stage->pairs, event, since);
}

static void end_trace(struct stack_stage *stage)
{
    array_for_each(pending, &stage->rings)
        fold_all(stage, pending);
    stage->rings.count = 0;
    if (stage->queue)
        sched_queue_end_trace(stage->queue);
    if (stage->pairs)
        pairs_end_trace(stage->pairs);
}

static void take(struct trace_stage *base, const struct trace_event *event)
{
    struct stack_stage *stage = (struct stack_stage *)base;
    if (event->kind == TRACE_POINT)
        take_tracepoint(stage, event);
    else if (event->kind == TRACE_KERNEL_STACK)
        take_stack(stage, event, KERNEL_STACK);
    else if (event->kind == TRACE_USER_STACK)
        take_stack(stage, event, USER_STACK);
    else if (event->kind == TRACE_LOSS)
        take_loss(stage, event);
    else if (event->kind == TRACE_END)
        end_trace(stage);
}

static void finish(struct trace_stage *base)
{
    struct stack_stage *stage = (struct stack_stage *)base;
    struct notes *notes = &base->sink->notes;
    bool has_stacks = base->sink->records;
    bool is_noted = stage->queue || notes_counted(notes, &no_stack);
    if (stage->has_tracepoints && !has_stacks && !is_noted)
        notes_remark(notes, "to record stacks, use trace-cmd record -T (for a function, -l NAME "
                            "--func-stack) or set options/stacktrace (func_stack_trace)");
    if (has_stacks && stage->settings->user_stack && !stage->has_user_stacks)
        notes_remark(notes, "the input has no user stacks; set options/userstacktrace "
                            "(trace-cmd record -O userstacktrace)");
}

static void destroy(struct trace_stage *base)
{
    struct stack_stage *stage = (struct stack_stage *)base;
    array_deinit(&stage->rings);
    grafts_deinit(&stage->grafts);
    if (stage->queue)
        sched_queue_destroy(stage->queue);
    if (stage->pairs)
        pairs_destroy(stage->pairs);
    free(stage);
}

static struct str find_unit(const struct tracecmd_settings *settings)
{
    if (settings->latency)
        return STR("ns");
    if (!settings->weight_field)
        return settings->page_order ? STR("kb") : STR("stacks");
    struct str field = str_from(settings->weight_field);
    return str_starts_with(field, STR("bytes")) ? STR("bytes") : field;
}

/* A trace does not tell an event's system, so "kmem:kmalloc" is the same as "kmalloc". */
static struct str without_system(struct str event)
{
    return str_skip(event, str_find_last_byte(event, ':') + 1);
}

static void need_fields(const struct tracecmd_settings *settings, struct trace_needs *needs)
{
    size_t count = 0;
    if (settings->page_order)
        needs->numbers[count++] = "order";
    if (settings->page_type) {
        needs->numbers[count++] = "migratetype";
        needs->flags = "gfp_flags";
    }
    needs->numbers[count] = settings->weight_field;
}

struct trace_stage *stack_stage_create(const struct tracecmd_settings *settings, struct sink *sink)
{
    bool off_cpu = settings->waiting.off_cpu;
    const char *filter = settings->event_filter;
    const char *leaf = settings->leaf;
    struct trace_needs needs = {
        .stamps = off_cpu || settings->latency || sink_keeps_times(sink),
        .scheduler = off_cpu,
        .user_stacks = settings->user_stack,
        .offsets = settings->offset,
    };
    need_fields(settings, &needs);
    struct stack_stage *stage = memory_new(1, sizeof *stage);
    *stage = (struct stack_stage){
        .base = {sink, needs, take, finish, destroy},
        .settings = settings,
        .page_alloc = sink_name(sink, STR("mm_page_alloc")),
        .filter = filter ? sink_name(sink, without_system(str_from(filter))) : NO_NAME,
        .leaf = leaf && leaf[0] ? sink_name(sink, str_from(leaf)) : NO_NAME,
    };
    if (settings->latency)
        stage->pairs = pairs_create(sink, &stage->base.needs);
    if (off_cpu)
        stage->queue = sched_queue_create(settings, sink);
    else
        sink_set_unit(sink, find_unit(settings));
    return &stage->base;
}
