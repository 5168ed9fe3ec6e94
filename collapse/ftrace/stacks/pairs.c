#include "collapse/ftrace/stacks/pairs.h"

#include "collapse/waiting/spans.h"
#include "common/base/memo.h"

/* sweep() waits until there are at least this many pairs. */
#define MIN_TO_SWEEP 1024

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

struct event_pairs {
    struct sink *sink;
    ARRAY(struct event_role) roles; /* by name */
    pair_map all;                   /* by key; those that have ended stay until a sweep */
    size_t after_sweep;
    struct held_spans latencies; /* grouped by instance */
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
    pairs->sink = pairs->latencies.sink = sink;
    return pairs;
}

void pairs_destroy(struct event_pairs *pairs)
{
    array_deinit(&pairs->roles);
    memo_deinit(&pairs->all);
    spans_deinit(&pairs->latencies);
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

void pairs_add_latency(struct event_pairs *pairs, const struct event_pair *pair, stack_id stack,
                       int64_t end)
{
    spans_add(&pairs->latencies, (struct held_span){{pair->time, end}, stack, pair->instance});
}

static void abandon(struct event_pairs *pairs, struct event_pair *pair)
{
    if (pair->is_open)
        trace_note(pairs->sink, &no_end, pair->line);
    pair->is_open = false;
}

void pairs_take_loss(struct event_pairs *pairs, const struct trace_event *loss, int64_t since)
{
    name_id instance = loss->origin.instance;
    array_for_each(pair, &pairs->all.values) {
        if (pair->instance == instance)
            abandon(pairs, pair);
    }
    sweep(pairs);
    uint64_t cancelled = spans_cancel(&pairs->latencies, instance, since);
    notes_count(&pairs->sink->notes, &in_loss, cancelled, trace_locate(pairs->sink, loss->line));
}

void pairs_end_trace(struct event_pairs *pairs)
{
    array_for_each(pair, &pairs->all.values)
        abandon(pairs, pair);
    sweep(pairs);
    spans_release(&pairs->latencies);
    pairs->latencies.max_unheld_ns = 0;
}
