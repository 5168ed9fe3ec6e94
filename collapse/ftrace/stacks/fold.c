#include "collapse/ftrace/stacks/fold.h"

#include "collapse/ftrace/event.h"
#include "collapse/ftrace/stacks/frame.h"
#include "collapse/waiting/sched_text.h"

#define DEFAULT_PAGE_KIB 4

/* Call sites make more texts than there are folded stacks, so the cache starts over at this. */
#define MAX_KNOWN_BYTES ((size_t)16 << 20)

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

static const char *const migrate_types[] = {"UNMOVABLE",  "MOVABLE", "RECLAIMABLE",
                                            "HIGHATOMIC", "CMA",     "ISOLATE"};

/* What the flags want to know of an event. */
struct event_values {
    struct trace_event event;
    uint64_t order;
    uint64_t migrate_type;
    weight_t weight;
};

static struct str find_unit(const struct tracecmd_settings *settings)
{
    if (!settings->weight_field)
        return settings->page_order ? STR("kb") : STR("stacks");
    struct str field = str_from(settings->weight_field);
    return str_starts_with(field, STR("bytes")) ? STR("bytes") : field;
}

void fold_init(struct stack_builder *builder, const struct tracecmd_settings *settings,
               struct sink *sink)
{
    *builder = (struct stack_builder){settings, sink, .clock.sink = sink};
    if (!settings->waiting.off_cpu)
        sink_set_unit(sink, find_unit(settings));
    sched_queue_init(&builder->queue, settings, &builder->clock);
}

static weight_t weigh_pages(uint64_t order, uint64_t page_kib)
{
    page_kib = page_kib ? page_kib : DEFAULT_PAGE_KIB;
    bool fits = order < 64 && page_kib <= UINT64_MAX >> order;
    return fits ? weight_of(page_kib << order) : WEIGHT_OVERFLOW;
}

/* Returns why the event's stack is left out, or NULL. */
static const struct note_kind *read_values(const struct tracecmd_settings *settings,
                                           struct str text, struct event_values *values)
{
    struct trace_event *event = &values->event;
    event_parse(text, event);
    if (settings->event_filter && !event_is(event, str_from(settings->event_filter)))
        return &filtered;

    /* mm_page_free has an order too, and must not pass for an allocation unasked. */
    if ((settings->page_order || settings->page_type) && !settings->event_filter &&
        !str_equal(event->name, STR("mm_page_alloc")))
        return &no_allocation;
    if (settings->page_type && !event_number(event, STR("migratetype"), &values->migrate_type))
        return &no_page_field;
    if (settings->page_order) {
        if (!event_number(event, STR("order"), &values->order))
            return &no_page_field;
        values->weight = weigh_pages(values->order, settings->page_size);
    }
    if (settings->weight_field) {
        uint64_t number;
        if (!event_number(event, str_from(settings->weight_field), &number))
            return &no_weight;
        values->weight = weight_of(number);
    }
    return NULL;
}

static stack_id add_frame(struct stack_builder *builder, stack_id parent, struct str name)
{
    return sink_push(builder->sink, parent, sink_name(builder->sink, name));
}

/* "MIGRATE_MOVABLE, GFP_KERNEL|__GFP_ZERO" */
static void name_page_type(struct buffer *name, const struct event_values *values)
{
    buffer_set(name, STR("MIGRATE_"));
    if (values->migrate_type < COUNT_OF(migrate_types))
        buffer_add(name, str_from(migrate_types[values->migrate_type]));
    else
        buffer_add_u64(name, values->migrate_type);

    struct str flags = event_field(&values->event, STR("gfp_flags"));
    if (flags.len) {
        buffer_add(name, STR(", "));
        buffer_add(name, flags);
    }
}

static stack_id add_event_frames(struct stack_builder *builder, const struct event_values *values)
{
    struct buffer *name = &builder->name;
    stack_id stack = EMPTY_STACK;
    if (builder->settings->event_name) {
        name->len = 0;
        event_print_name(name, &values->event);
        stack = add_frame(builder, stack, buffer_str(name));
    }
    if (builder->settings->page_order) {
        buffer_set(name, STR("order "));
        buffer_add_u64(name, values->order);
        stack = add_frame(builder, stack, buffer_str(name));
    }
    if (builder->settings->page_type) {
        name_page_type(name, values);
        stack = add_frame(builder, stack, buffer_str(name));
    }
    return stack;
}

static stack_id parse_stack(struct stack_builder *builder, stack_id parent, struct str frames)
{
    struct sink *sink = builder->sink;
    builder->has_seen_offset |= str_contains(frames, STR("+0x"));
    frame_list_clear(&builder->stack);
    while (frames.len) {
        frame_name(&builder->name, str_take_until(&frames, '\n'), builder->settings->offset);
        if (builder->name.len)
            frame_list_push(&builder->stack, sink, sink_name(sink, buffer_str(&builder->name)));
    }
    return sink_push_frames(sink, parent, &builder->stack);
}

static void forget_stacks(struct stack_builder *builder)
{
    names_deinit(&builder->known);
    builder->known = (struct names){0};
    array_deinit(&builder->leaves);
}

static stack_id add_stack(struct stack_builder *builder, stack_id parent, struct buffer *frames)
{
    size_t len = frames->len;
    if (!len)
        return parent;
    if (builder->known.arena.used > MAX_KNOWN_BYTES)
        forget_stacks(builder);

    buffer_add(frames, KEY_OF(parent));
    name_id id = names_intern(&builder->known, buffer_str(frames));
    if (id == builder->leaves.count)
        array_push(&builder->leaves, parse_stack(builder, parent, (struct str){frames->data, len}));
    return builder->leaves.items[id];
}

static stack_id add_stacks(struct stack_builder *builder, stack_id base, struct event_hit *hit)
{
    stack_id stack = add_stack(builder, base, &hit->frames[USER_STACK]);
    return add_stack(builder, stack, &hit->frames[KERNEL_STACK]);
}

static bool has_any_stack(const struct event_hit *hit)
{
    return hit->has_stack[KERNEL_STACK] || hit->has_stack[USER_STACK];
}

static void add_hit(struct stack_builder *builder, struct event_hit *hit,
                    const struct event_values *values)
{
    stack_id base = add_event_frames(builder, values);
    if (hit->task.len)
        base = add_frame(builder, base, buffer_str(&hit->task));

    stack_id stack = add_stacks(builder, base, hit);
    if (stack == base) {
        notes_count(&builder->sink->notes, &no_frames, 1, hit->at);
        stack = add_frame(builder, stack, STR("[no stack]"));
    }
    if (builder->settings->leaf && builder->settings->leaf[0])
        stack = add_frame(builder, stack, str_from(builder->settings->leaf));
    enum timing timing = hit->time == NO_TIME ? UNTIMED : AT_INSTANT;
    sink_add_sample(builder->sink, &(struct sample){stack, values->weight, timing, hit->time});
}

static void fold_switch(struct stack_builder *builder, struct event_hit *hit)
{
    struct sched_queue *queue = &builder->queue;
    if (hit->queued != NOT_QUEUED) {
        stack_id stack = add_stacks(builder, sched_queue_root(queue, hit->queued), hit);
        sched_queue_set_stack(queue, hit->queued, stack);
        return;
    }
    struct trace_event event = {0};
    if (hit->has_event)
        event_parse(buffer_str(&hit->event), &event);
    if (has_any_stack(hit) && sched_event_kind(event.name) == TASK_OTHER)
        notes_count(&builder->sink->notes, &no_switch, 1, hit->at);
}

static void fold_sample(struct stack_builder *builder, struct event_hit *hit)
{
    const struct tracecmd_settings *settings = builder->settings;
    struct event_values values = {.weight = WEIGHT_ONE};
    const struct note_kind *left_out = NULL;
    if (fold_needs_event(settings))
        left_out =
            hit->has_event ? read_values(settings, buffer_str(&hit->event), &values) : &no_event;

    if (!has_any_stack(hit)) {
        if (!left_out && (settings->page_order || settings->weight_field))
            notes_count(&builder->sink->notes, &no_stack, 1, hit->at);
    } else if (left_out) {
        notes_count(&builder->sink->notes, left_out, 1, hit->at);
    } else {
        add_hit(builder, hit, &values);
    }
}

void fold_hit(struct stack_builder *builder, struct event_hit *hit)
{
    if (builder->queue.stage)
        fold_switch(builder, hit);
    else
        fold_sample(builder, hit);
}

void fold_deinit(struct stack_builder *builder)
{
    sched_queue_deinit(&builder->queue);
    forget_stacks(builder);
    buffer_deinit(&builder->name);
    frame_list_deinit(&builder->stack);
}
