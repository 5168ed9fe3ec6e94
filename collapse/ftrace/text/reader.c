#include "collapse/ftrace/text/reader.h"

struct lost_events {
    struct str instance;
    uint32_t cpu;   /* NO_CPU for the total in the heading */
    uint64_t count; /* 0 if the line does not say */
};

void text_reader_init(struct text_reader *reader, struct trace_stage *stage)
{
    *reader = (struct text_reader){
        .stage = stage,
        .sink = stage->sink,
        .columns = {.sink = stage->sink, .reads_stamps = stage->needs.stamps},
    };
}

void text_reader_deinit(struct text_reader *reader)
{
    reader->stage->destroy(reader->stage);
    columns_reset(&reader->columns);
}

/* "# entries-in-buffer/entries-written: 584/1798", the only sign where one CPU was traced. */
static bool parse_overwritten(struct str line, struct lost_events *lost)
{
    uint64_t kept;
    uint64_t written;
    if (!str_eat_prefix(&line, STR("# entries-in-buffer/entries-written: ")) ||
        !str_to_u64(str_take_until(&line, '/'), &kept) ||
        !str_to_u64(str_take_word(&line), &written) || written <= kept)
        return false;
    *lost = (struct lost_events){.cpu = NO_CPU, .count = written - kept};
    return true;
}

/* "##### CPU 3 buffer started ####": this CPU's older events were overwritten. */
static bool parse_late_start(struct str line, struct lost_events *lost)
{
    return str_eat_prefix(&line, STR("##### CPU ")) && take_id(&line, &lost->cpu) &&
           str_starts_with(line, STR(" buffer started"));
}

/* "CPU:0 [LOST 279 EVENTS]", "pages: CPU:2 [291 EVENTS DROPPED]", or either with no number. */
static bool parse_dropped(struct str line, struct lost_events *lost)
{
    if (!str_eat_suffix(&line, STR("EVENTS]")) && !str_eat_suffix(&line, STR("EVENTS DROPPED]")))
        return false;
    size_t start = str_find(line, STR("CPU:"));
    if (start == STR_NOWHERE)
        return false;
    lost->instance = str_trim(str_head(line, start));
    str_eat_suffix(&lost->instance, STR(":"));

    line = str_skip(line, start + strlen("CPU:"));
    if (!take_id(&line, &lost->cpu) || !str_eat_prefix(&line, STR(" [")))
        return false;
    str_eat_prefix(&line, STR("LOST "));
    str_to_u64(str_trim(line), &lost->count);
    return true;
}

bool text_read_loss(struct text_reader *reader, struct str line)
{
    struct lost_events lost = {0};
    line = str_trim_start(line);
    bool is_late_start = parse_late_start(line, &lost);
    if (!is_late_start && !parse_overwritten(line, &lost) && !parse_dropped(line, &lost))
        return false;
    reader->has_loss_total |= lost.cpu == NO_CPU;
    if (!is_late_start || !reader->has_loss_total)
        trace_note_loss(reader->sink, lost.count);
    struct trace_origin origin = columns_origin(&reader->columns, lost.instance, lost.cpu);
    text_push(reader, &(struct trace_event){TRACE_LOSS, origin});
    return true;
}

void text_end_trace(struct text_reader *reader)
{
    text_push(reader, &(struct trace_event){TRACE_END});
    columns_reset(&reader->columns);
    reader->has_loss_total = false;
}

bool text_is_title(struct str line)
{
    return str_starts_with(line, STR("# tracer: ")) || str_starts_with(line, STR("cpus="));
}

bool text_is_heading(struct str line)
{
    line = str_trim_start(line);
    return str_first(line) == '#' || str_starts_with(line, STR("cpus=")) ||
           str_starts_with(line, STR("version = ")) ||
           (str_starts_with(line, STR("CPU ")) && str_ends_with(line, STR(" is empty")));
}
