#include "collapse/ftrace/stacks/pairs.h"

#include "common/base/memo.h"

/* sweep() waits until there are at least this many pairs. */
#define MIN_TO_SWEEP 1024

/* So that memory does not follow the trace's size. */
#define MAX_HELD 65536

/* A name that ends in "_" stands for all that start with it, and the rest of the two must agree. */
static const struct pair_row {
    const char *begin;
    const char *end;
    const char *fields[2]; /* that must agree too */
    bool is_of_task;       /* the task that begins it also ends it */
    bool may_repeat;       /* a mutex begins again each time that it turns to spinning or sleep */
    const char *leaf;      /* with the first field, it names the leaf in place of `begin` */
} rows[] = {
    {"sys_enter", "sys_exit", {"id"}, .is_of_task = true, .leaf = "syscall "},
    {"sys_enter_", "sys_exit_", .is_of_task = true},
    {"contention_begin", "contention_end", {"lock_addr"}, .is_of_task = true, .may_repeat = true},
    {"block_rq_issue", "block_rq_complete", {"dev", "sector"}},
};

/* What the events of one name are. */
struct event_role {
    bool is_known;
    enum pair_role role;
    const struct pair_row *row;
    name_id begin;
};

typedef MEMO(struct event_pair) pair_map;

struct latency {
    int64_t start;
    int64_t end;
    uint64_t line;
    stack_id stack;
    name_id instance;
};

struct event_pairs {
    struct sink *sink;
    ARRAY(struct event_role) roles; /* by name */
    pair_map all;                   /* by key; those that have ended stay until a sweep */
    size_t after_sweep;
    ARRAY(struct latency) held; /* in the order in which they ended */
    int64_t min_held_ns;
};

static const struct note_kind no_end = {"event", "left out for having no event that ends it"};
static const struct note_kind no_begin = {"event", "left out for having no event that begins it"};
static const struct note_kind in_loss = {"pair",
                                         "of events left out since others were lost between them"};
static const struct note_kind unreadable = {
    "event", "left out for not telling which task, call, lock or request it is of",
    "if a lock shows as ____ptrval____, record with trace-cmd"};

struct event_pairs *pairs_create(struct sink *sink, struct trace_needs *needs)
{
    size_t count = 0;
    for (const struct pair_row *row = rows; row < rows + COUNT_OF(rows); row++) {
        for (size_t i = 0; i < COUNT_OF(row->fields) && row->fields[i]; i++)
            needs->numbers[count++] = row->fields[i];
    }
    struct event_pairs *pairs = memory_new(1, sizeof *pairs);
    pairs->sink = sink;
    return pairs;
}

void pairs_destroy(struct event_pairs *pairs)
{
    array_deinit(&pairs->roles);
    memo_deinit(&pairs->all);
    array_deinit(&pairs->held);
    free(pairs);
}

/* Removes a row's name from an event's. False, and no change, if it does not stand for that. */
static bool take_name(struct str *name, struct str of_row)
{
    return (str_last(of_row) == '_' || name->len == of_row.len) && str_eat_prefix(name, of_row);
}

static struct event_role find_role(struct sink *sink, name_id name)
{
    struct str rest = sink_text(sink, name);
    for (const struct pair_row *row = rows; row < rows + COUNT_OF(rows); row++) {
        if (take_name(&rest, str_from(row->begin)))
            return (struct event_role){true, PAIR_BEGINS, row, name};
        if (take_name(&rest, str_from(row->end))) {
            buffer_set(&sink->frame_text, str_from(row->begin));
            buffer_add(&sink->frame_text, rest);
            name_id begin = sink_name(sink, buffer_str(&sink->frame_text));
            return (struct event_role){true, PAIR_ENDS, row, begin};
        }
    }
    return (struct event_role){true, PAIR_NONE};
}

enum pair_role pairs_identify(struct event_pairs *pairs, const struct trace_event *event,
                              struct pair_key *key)
{
    const struct tracepoint *point = event->point;
    array_extend(&pairs->roles, (size_t)point->name + 1);
    struct event_role *known = &pairs->roles.items[point->name];
    if (!known->is_known)
        *known = find_role(pairs->sink, point->name);
    const struct pair_row *row = known->row;
    if (!row)
        return PAIR_NONE;
    if (trace_time(event) == NO_TIME)
        trace_fail_untimed(pairs->sink, event);

    uint32_t pid = row->is_of_task ? event->origin.task.pid : NO_PID;
    *key = (struct pair_key){{0},
                             known->begin,
                             event->origin.instance,
                             pid,
                             pid == IDLE_TID ? event->origin.ring : NO_RING};
    bool is_readable = !row->is_of_task || pid != NO_PID;
    for (size_t i = 0; i < COUNT_OF(row->fields) && row->fields[i]; i++) {
        is_readable &=
            point->read_number(point->record, str_from(row->fields[i]), &key->numbers[i]);
        if (key->numbers[i] == UINT64_MAX) /* a flush is issued at sector 0, and completes at -1 */
            key->numbers[i] = 0;
    }
    if (is_readable)
        return known->role;
    trace_note(pairs->sink, &unreadable, event->line);
    return PAIR_UNREADABLE;
}

/* Drops the pairs that have ended. Each block request may have a key of its own. */
static void sweep(struct event_pairs *pairs)
{
    pair_map kept = {0};
    bool is_new;
    array_for_each(pair, &pairs->all.values) {
        if (pair->is_open)
            *memo_get(&kept, memo_key(&pairs->all, pair), &is_new) = *pair;
    }
    memo_deinit(&pairs->all);
    pairs->all = kept;
    pairs->after_sweep = kept.values.count;
}

bool pairs_begin(struct event_pairs *pairs, const struct pair_key *key,
                 const struct trace_event *event)
{
    if (pairs->all.values.count > 2 * pairs->after_sweep + MIN_TO_SWEEP)
        sweep(pairs);
    const struct pair_row *row = pairs->roles.items[key->begin].row;
    bool is_new;
    struct event_pair *pair = memo_get(&pairs->all, KEY_OF(*key), &is_new);
    if (pair->is_open && row->may_repeat)
        return false;
    if (pair->is_open)
        trace_note(pairs->sink, &no_end, pair->line);
    name_id leaf =
        row->leaf ? trace_name_number(pairs->sink, row->leaf, key->numbers[0]) : key->begin;
    *pair = (struct event_pair){
        .event = key->begin,
        .leaf = leaf,
        .instance = key->instance,
        .time = trace_time(event),
        .line = event->line,
        .task = event->origin.task,
        .is_open = true,
    };
    return true;
}

struct event_pair *pairs_find(struct event_pairs *pairs, const struct pair_key *key)
{
    struct event_pair *pair = memo_find(&pairs->all, KEY_OF(*key));
    return pair && pair->is_open ? pair : NULL;
}

const struct event_pair *pairs_end(struct event_pairs *pairs, const struct pair_key *key,
                                   const struct trace_event *event)
{
    struct event_pair *pair = pairs_find(pairs, key);
    if (!pair || trace_time(event) < pair->time) {
        trace_note(pairs->sink, &no_begin, event->line);
        return NULL;
    }
    pair->is_open = false;
    return pair;
}

static void release(struct event_pairs *pairs, const struct latency *latency)
{
    weight_t ns = weight_of((uint64_t)(latency->end - latency->start));
    sink_add_sample(pairs->sink, &(struct sample){latency->stack, ns, OVER_SPAN, latency->start});
}

/* Doubles the least length that is held, and releases what is now too short. */
static void hold_fewer(struct event_pairs *pairs)
{
    pairs->min_held_ns = 2 * pairs->min_held_ns + 1;
    size_t kept = 0;
    array_for_each(latency, &pairs->held) {
        if (latency->end - latency->start > pairs->min_held_ns)
            pairs->held.items[kept++] = *latency;
        else
            release(pairs, latency);
    }
    pairs->held.count = kept;
}

void pairs_add_latency(struct event_pairs *pairs, const struct event_pair *pair, stack_id stack,
                       int64_t end)
{
    struct latency latency = {pair->time, end, pair->line, stack, pair->instance};
    if (end - pair->time > pairs->min_held_ns)
        array_push(&pairs->held, latency);
    else if (end > pair->time)
        release(pairs, &latency);
    while (pairs->held.count == MAX_HELD)
        hold_fewer(pairs);
}

static void abandon(struct event_pairs *pairs, struct event_pair *pair)
{
    if (pair->is_open)
        trace_note(pairs->sink, &no_end, pair->line);
    pair->is_open = false;
}

void pairs_take_loss(struct event_pairs *pairs, name_id instance, int64_t since)
{
    array_for_each(pair, &pairs->all.values) {
        if (pair->instance == instance)
            abandon(pairs, pair);
    }
    sweep(pairs);

    size_t kept = pairs->held.count;
    while (kept && pairs->held.items[kept - 1].end > since)
        kept--;
    for (size_t i = kept; i < pairs->held.count; i++) {
        const struct latency *latency = &pairs->held.items[i];
        if (latency->instance == instance)
            trace_note(pairs->sink, &in_loss, latency->line);
        else
            pairs->held.items[kept++] = *latency;
    }
    pairs->held.count = kept;
}

void pairs_end_trace(struct event_pairs *pairs)
{
    array_for_each(pair, &pairs->all.values)
        abandon(pairs, pair);
    sweep(pairs);
    array_for_each(latency, &pairs->held)
        release(pairs, latency);
    pairs->held.count = 0;
    pairs->min_held_ns = 0;
}
