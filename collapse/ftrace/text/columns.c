#include "collapse/ftrace/text/columns.h"

/* In a prefix, a task's name is right-aligned in a column of this width. */
#define COMM_WIDTH 16
#define LATENCY_COMM_WIDTH 8

/* The task among graph columns, with room for a name that was not cut to seven characters. */
#define MAX_TASK_WIDTH 40

#define MAX_DECIMALS 9

/* The columns of one line, before their names are looked up. */
struct printed_columns {
    struct str instance;
    struct str comm;
    uint32_t pid;
    uint32_t cpu;
    struct str stamp;
};

void columns_reset(struct columns *columns)
{
    names_deinit(&columns->rings);
    columns->rings = (struct names){0};
    columns->prefix.len = columns->graph.len = 0;
}

static name_id name_or_none(struct columns *columns, struct str text)
{
    return text.len ? sink_name(columns->sink, text) : NO_NAME;
}

struct trace_task columns_task(struct columns *columns, uint32_t pid, struct str comm)
{
    return (struct trace_task){pid, name_or_none(columns, comm)};
}

struct trace_origin columns_origin(struct columns *columns, struct str instance, uint32_t cpu)
{
    struct trace_origin origin = {NO_RING, name_or_none(columns, instance), cpu, NO_TASK};
    uint32_t key[] = {origin.instance, cpu};
    if (cpu != NO_CPU)
        origin.ring = 1 + names_intern(&columns->rings, KEY_OF(key));
    return origin;
}

static struct trace_origin find_origin(struct columns *columns,
                                       const struct printed_columns *printed)
{
    struct trace_origin origin = columns_origin(columns, printed->instance, printed->cpu);
    origin.task = columns_task(columns, printed->pid, printed->comm);
    return origin;
}

static void remember(struct recent_columns *recent, struct str text, struct trace_origin origin)
{
    recent->len = text.len <= sizeof recent->text ? text.len : 0;
    memcpy(recent->text, text.data, recent->len);
    recent->origin = origin;
}

/* "7.827299" in seconds, "97403us" or "98.835ms" since the start, or a counter's "81234567". */
static struct trace_stamp parse_stamp(struct str text)
{
    size_t dot = str_find_byte(text, '.');
    int64_t time;
    uint64_t number;
    if (dot != STR_NOWHERE && time_parse_seconds(text, &time)) {
        size_t decimals = str_head(str_skip(text, dot + 1), MAX_DECIMALS).len;
        return (struct trace_stamp){(uint64_t)time, STAMP_SECONDS, (int)decimals};
    }
    if (str_to_u64(text, &number))
        return (struct trace_stamp){number, STAMP_COUNTER};
    if (str_eat_suffix(&text, STR("ms")) && time_parse_seconds(text, &time))
        return (struct trace_stamp){(uint64_t)time / 1000, STAMP_RELATIVE};
    if (str_eat_suffix(&text, STR("us")) && str_to_u64(str_trim_end(text), &number) &&
        !__builtin_mul_overflow(number, 1000, &time))
        return (struct trace_stamp){(uint64_t)time, STAMP_RELATIVE};
    return (struct trace_stamp){0};
}

/* Also tells the sink which clock the stamp is on. */
static void read_stamp(struct columns *columns, struct str text, struct trace_event *event)
{
    event->stamp = parse_stamp(text);
    trace_set_clock(columns->sink, event, &columns->clock);
}

static bool is_flag(char c)
{
    return c == '.' || is_letter(c) || is_digit(c);
}

/* "d.h1.", the state of interrupts and preemption. Its length depends on the release. */
static bool take_flags(struct str *text)
{
    return !is_digit(str_first(*text)) && str_take_while(text, is_flag).len;
}

static bool is_in_tgid(char c)
{
    return is_digit(c) || c == ' ' || c == '-';
}

/* "(    178)" or "(-------)", under record-tgid. */
static void skip_tgid(struct str *text)
{
    if (!str_eat_prefix(text, STR("(")))
        return;
    str_take_while(text, is_in_tgid);
    str_eat_prefix(text, STR(")"));
    skip_padding(text);
}

/* "[001] d.h1.", "[001]" or "1d.h1.". Returns the width of a task's name in that layout, or 0. */
static size_t take_cpu_and_flags(struct str *text, uint32_t *cpu)
{
    if (!str_eat_prefix(text, STR("[")))
        return take_id(text, cpu) && take_flags(text) ? LATENCY_COMM_WIDTH : 0;
    if (!take_id(text, cpu) || !str_eat_prefix(text, STR("]")))
        return 0;
    skip_padding(text);
    skip_tgid(text); /* its place before Linux 4.18 */
    take_flags(text);
    return COMM_WIDTH;
}

/* "7.827299:", "97403us#:", "97403us :" or "81234567:" */
static bool take_stamp(struct str *text, struct str *stamp)
{
    skip_padding(text);
    *stamp = take_decimal(text);
    if (stamp->len && str_eat_prefix(text, STR("us"))) {
        stamp->len += strlen("us");
        if (str_first(*text) == ' ' || is_delay_mark(str_first(*text)))
            *text = str_skip(*text, 1);
    }
    return stamp->len && str_eat_prefix(text, STR(":"));
}

/* "pages:          loadgen". Only the width tells an instance from the task "tmux: server". */
static void split_instance(struct str text, size_t width, struct printed_columns *printed)
{
    struct str before = str_trim(str_head(text, text.len > width ? text.len - width : 0));
    bool has_instance = str_eat_suffix(&before, STR(":"));
    printed->instance = has_instance ? before : (struct str){0};
    printed->comm = has_instance ? str_skip(text, text.len - width) : text;
    skip_padding(&printed->comm);
}

/* Takes a prefix on the assumption that the dash at this place is the one in "COMM-PID". */
static bool take_from_dash(struct str *line, size_t dash, struct printed_columns *printed)
{
    struct str rest = str_skip(*line, dash + 1);
    if (!take_id(&rest, &printed->pid) || !skip_padding(&rest))
        return false;
    skip_tgid(&rest);
    size_t width = take_cpu_and_flags(&rest, &printed->cpu);
    if (!width || !take_stamp(&rest, &printed->stamp))
        return false;
    split_instance(str_head(*line, dash), width, printed);
    *line = rest;
    return true;
}

/*
 * A task's name may hold dashes and "[002]". The right dash is the one that ends the name's column.
 * In a line with other widths, it is the first dash after which the other columns follow.
 */
static bool take_usual_prefix(struct str *line, struct printed_columns *printed)
{
    if (str_first(str_skip(*line, COMM_WIDTH)) == '-' && take_from_dash(line, COMM_WIDTH, printed))
        return true;
    struct str head = str_head(*line, MAX_PREFIX);
    for (size_t at = 0; find_next(head, '-', &at); at++) {
        if (take_from_dash(line, at, printed))
            return true;
    }
    return false;
}

/* "db-flush-22   178   1 0 00000000 00000001 [007774fc] 98.835ms (+0.174ms):" */
static bool take_verbose_prefix(struct str *line, struct printed_columns *printed)
{
    size_t end = str_find(str_head(*line, MAX_PREFIX), STR("): "));
    if (end == STR_NOWHERE)
        return false;
    struct str head = str_head(*line, end);
    if (!str_starts_with(str_take_last_word(&head), STR("(+")))
        return false;
    printed->stamp = str_take_last_word(&head);
    if (str_last(str_take_last_word(&head)) != ']')
        return false;
    for (int skipped = 0; skipped < 3; skipped++) /* index, preemption count, flags */
        str_take_last_word(&head);

    struct str cpu = str_take_last_word(&head);
    struct str pid = str_take_last_word(&head);
    printed->comm = str_trim(head);
    if (!take_id(&cpu, &printed->cpu) || !take_id(&pid, &printed->pid) || pid.len)
        return false;
    *line = str_skip(*line, end + strlen("):"));
    return true;
}

static bool take_new_prefix(struct columns *columns, struct str *line, struct trace_origin *origin,
                            struct str *stamp)
{
    struct str whole = *line;
    struct printed_columns printed = {0};
    if (str_find_byte(str_head(whole, MAX_PREFIX), ':') == STR_NOWHERE)
        return false;
    bool is_usual = take_usual_prefix(line, &printed);
    if (!is_usual && !take_verbose_prefix(line, &printed))
        return false;
    *origin = find_origin(columns, &printed);
    *stamp = printed.stamp;
    if (is_usual) {
        str_take_last_while(&printed.stamp, is_digit);
        columns->stamp_start = (size_t)(stamp->data - whole.data);
        remember(&columns->prefix, str_head(whole, columns->stamp_start + printed.stamp.len),
                 *origin);
    }
    return true;
}

/* Takes a prefix that differs from the recent one only in the last digits of its stamp. */
static bool take_recent_prefix(const struct columns *columns, struct str *line,
                               struct trace_origin *origin, struct str *stamp)
{
    const struct recent_columns *recent = &columns->prefix;
    if (!recent->len || !str_starts_with(*line, (struct str){recent->text, recent->len}))
        return false;
    size_t end = recent->len + count_digits(*line, recent->len);
    if (end == recent->len || str_first(str_skip(*line, end)) != ':')
        return false;
    *origin = recent->origin;
    *stamp = str_slice(*line, columns->stamp_start, end);
    *line = str_skip(*line, end + 1);
    return true;
}

bool columns_take_prefix(struct columns *columns, struct str *line, struct trace_event *event)
{
    struct str stamp;
    if (!take_recent_prefix(columns, line, &event->origin, &stamp) &&
        !take_new_prefix(columns, line, &event->origin, &stamp))
        return false;
    if (columns->reads_stamps)
        read_stamp(columns, stamp, event);
    skip_padding(line);
    if (str_starts_with(*line, STR("(+"))) { /* "(+12)", from trace-cmd report --ts-diff */
        *line = str_skip(*line, str_find_byte(*line, ')') + 1);
        skip_padding(line);
    }
    return true;
}

bool columns_take_cpu(struct str *text, uint32_t *cpu)
{
    struct str rest = str_trim_start(*text);
    uint32_t number;
    if (!take_id(&rest, &number) || !str_eat_prefix(&rest, STR(")")))
        return false;
    *cpu = number;
    *text = rest;
    return true;
}

/* "64.707985 |", or the latency tracers' "123 us |", which is a duration unless a CPU follows. */
static struct str take_graph_stamp(struct str *text)
{
    struct str rest = str_trim_start(*text);
    struct str stamp = take_decimal(&rest);
    bool is_relative = str_eat_prefix(&rest, STR(" us"));
    rest = str_trim_start(rest);
    if (!stamp.len || !take_bar(&rest))
        return (struct str){0};
    struct str next = rest;
    if (is_relative && !columns_take_cpu(&next, &(uint32_t){0}))
        return (struct str){0};
    *text = rest;
    stamp.len += is_relative ? strlen(" us") : 0;
    return stamp;
}

/* "d..1. |", under latency-format. Before Linux 5.1 the flags have no bar of their own. */
static void skip_graph_flags(struct str *text)
{
    struct str rest = str_trim_start(*text);
    if (!take_flags(&rest))
        return;
    if (!str_eat_prefix(&rest, STR(" |")))
        str_eat_prefix(&rest, STR("|"));
    *text = rest;
}

static bool starts_with_duration(struct str text)
{
    struct str number;
    return take_duration(&text, &number);
}

/* "  db-flush-22-178  ": the pid follows the last dash. */
static bool parse_task(struct str text, struct printed_columns *printed)
{
    text = str_trim_end(text);
    struct str pid = str_take_last_while(&text, is_digit);
    if (!str_eat_suffix(&text, STR("-")) || !take_id(&pid, &printed->pid))
        return false;
    printed->comm = str_trim_start(text);
    return true;
}

/* "db-flus-280   |  d..1. |". A name may hold bars; the right bar has a duration after it. */
static void take_task_and_flags(struct str *text, struct printed_columns *printed)
{
    struct str head = str_head(*text, MAX_TASK_WIDTH);
    for (size_t at = 0; find_next(head, '|', &at); at++) {
        struct str rest = str_skip(*text, at + 1);
        skip_graph_flags(&rest);
        if (starts_with_duration(rest) && parse_task(str_head(head, at), printed)) {
            *text = rest;
            return;
        }
    }
    skip_graph_flags(text);
}

/* Takes the CPU, the task, the flags and the duration. */
static bool take_new_graph(struct columns *columns, struct str *text, struct trace_origin *origin,
                           struct str *duration)
{
    struct printed_columns printed = {.pid = NO_PID, .cpu = NO_CPU};
    struct str rest = *text;
    columns_take_cpu(&rest, &printed.cpu);
    if (!starts_with_duration(rest))
        take_task_and_flags(&rest, &printed);
    struct str head = str_head(*text, text->len - rest.len);
    if (!take_duration(&rest, duration))
        return false;
    *origin = find_origin(columns, &printed);
    remember(&columns->graph, head, *origin);
    *text = rest;
    return true;
}

/* The same, where only the duration differs from the recent columns. */
static bool take_recent_graph(const struct columns *columns, struct str *text,
                              struct trace_origin *origin, struct str *duration)
{
    const struct recent_columns *recent = &columns->graph;
    struct str rest = *text;
    if (!recent->len || !str_eat_prefix(&rest, (struct str){recent->text, recent->len}) ||
        !take_duration(&rest, duration))
        return false;
    *origin = recent->origin;
    *text = rest;
    return true;
}

bool columns_take_graph(struct columns *columns, struct str *line, struct trace_event *event,
                        struct str *duration)
{
    struct str rest = *line;
    struct str stamp = take_graph_stamp(&rest);
    if (!take_recent_graph(columns, &rest, &event->origin, duration) &&
        !take_new_graph(columns, &rest, &event->origin, duration))
        return false;
    if (columns->reads_stamps)
        read_stamp(columns, stamp, event);
    *line = rest;
    return true;
}
