#include "collapse/ftrace/text/reader.h"

#define CPU "(?<cpu>\\d{1,9})"

/* A task's name may hold dashes and arrows. Bounds on names also bound the backtracking. */
static const struct {
    enum text_role role;
    const char *first_bytes;
    const char *pattern;
} rows[] = {
    /* "1)  db-flus-280   =>  web wor-279" */
    {TEXT_BANNER, "0123456789",
     "^" CPU "\\) *+(?<comm>.{0,40}?)-(?<pid>\\d{1,9}) ++=> ++"
     "(?<next_comm>.{0,256})-(?<next_pid>\\d{1,9})$"},
    {TEXT_OVERWRITTEN, "#", "^# entries-in-buffer/entries-written: (?<kept>\\d++)/(?<all>\\d++)"},
    {TEXT_LATE_START, "#", "^##### CPU " CPU " buffer started"},
    /* "CPU:0 [LOST 279 EVENTS]", "pages: CPU:2 [291 EVENTS DROPPED]", or either with no number */
    {TEXT_DROPPED, NULL,
     "^(?=.*+(?<=\\]))(?<instance>.{0,256}?):? *+CPU:" CPU
     " \\[(?:LOST )?(?:(?<all>\\d++) )?EVENTS(?: DROPPED)?\\]$"},
    {TEXT_TITLE, "#c", "^(?:# tracer: |cpus=)"},
    {TEXT_HEADING, "#vC", "^(?:#|version = |CPU .* is empty$)"},
};

void *text_reader_create(struct trace_stage *stage, size_t size)
{
    struct text_reader *reader = memory_new(1, size);
    reader->stage = stage;
    reader->sink = stage->sink;
    reader->columns = (struct columns){.sink = stage->sink, .reads_stamps = stage->needs.stamps};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        pattern_table_add(&reader->shapes, rows[i].pattern, rows[i].first_bytes);
    return reader;
}

void text_reader_finish(void *state)
{
    struct text_reader *reader = state;
    reader->stage->finish(reader->stage);
}

void text_reader_destroy(void *state)
{
    struct text_reader *reader = state;
    reader->stage->destroy(reader->stage);
    columns_reset(&reader->columns);
    pattern_table_deinit(&reader->shapes);
    free(reader);
}

/* 0 if the line does not have that group. */
static uint64_t number_in(const struct pattern *match, const char *group)
{
    uint64_t number;
    return str_to_u64(pattern_named(match, group), &number) ? number : 0;
}

static void read_banner(struct text_reader *reader, const struct pattern *match)
{
    struct columns *columns = &reader->columns;
    struct trace_event event = {TRACE_BANNER};
    event.origin = columns_origin(columns, STR(""), (uint32_t)number_in(match, "cpu"));
    event.origin.task =
        columns_task(columns, (uint32_t)number_in(match, "pid"), pattern_named(match, "comm"));
    event.next = columns_task(columns, (uint32_t)number_in(match, "next_pid"),
                              pattern_named(match, "next_comm"));
    text_push(reader, &event);
}

static void read_loss(struct text_reader *reader, const struct pattern *match, enum text_role role)
{
    bool is_total = role == TEXT_OVERWRITTEN;
    uint64_t all = number_in(match, "all");
    uint64_t kept = number_in(match, "kept");
    if (is_total && all <= kept)
        return;
    reader->has_loss_total |= is_total;
    if (role != TEXT_LATE_START || !reader->has_loss_total)
        trace_note_loss(reader->sink, all - kept);

    uint32_t cpu = is_total ? NO_CPU : (uint32_t)number_in(match, "cpu");
    struct str instance = pattern_named(match, "instance");
    text_push(reader,
              &(struct trace_event){TRACE_LOSS, columns_origin(&reader->columns, instance, cpu)});
}

enum text_role text_read_other(struct text_reader *reader, struct str line)
{
    size_t row;
    const struct pattern *match =
        pattern_table_match(&reader->shapes, ALL_ROWS, str_trim_start(line), &row);
    enum text_role role = match ? rows[row].role : TEXT_UNKNOWN;
    if (role == TEXT_BANNER)
        read_banner(reader, match);
    else if (role == TEXT_OVERWRITTEN || role == TEXT_LATE_START || role == TEXT_DROPPED)
        read_loss(reader, match, role);
    return role;
}

void text_end_trace(struct text_reader *reader, bool ends_file)
{
    text_push(reader, &(struct trace_event){TRACE_END, .ends_file = ends_file});
    columns_reset(&reader->columns);
    reader->has_loss_total = false;
}
