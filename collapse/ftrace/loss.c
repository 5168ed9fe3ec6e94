#include "collapse/ftrace/loss.h"

#include "collapse/ftrace/prefix.h"

#define ADVICE "enlarge the buffer (trace-cmd record -b, buffer_size_kb) or trace less"

static const struct note_kind counted = {"event", "lost in the recording", ADVICE};
static const struct note_kind uncounted = {"gap", "with an unknown number of lost events", ADVICE};

/* "##### CPU 3 buffer started ####": this CPU's older events were overwritten. */
static bool parse_late_start(struct str line, struct loss *loss)
{
    return loss->is_late_start = str_eat_prefix(&line, STR("##### CPU ")) &&
                                 prefix_take_cpu(&line, &loss->cpu) &&
                                 str_starts_with(line, STR(" buffer started"));
}

/* "CPU:0 [LOST 279 EVENTS]", "pages: CPU:2 [291 EVENTS DROPPED]", or either with no number. */
static bool parse_dropped(struct str line, struct loss *loss)
{
    if (!str_eat_suffix(&line, STR("EVENTS]")) && !str_eat_suffix(&line, STR("EVENTS DROPPED]")))
        return false;
    size_t start = str_find(line, STR("CPU:"));
    if (start == STR_NOWHERE)
        return false;
    loss->instance = str_trim(str_head(line, start));
    str_eat_suffix(&loss->instance, STR(":"));

    line = str_skip(line, start + strlen("CPU:"));
    if (!prefix_take_cpu(&line, &loss->cpu) || !str_eat_prefix(&line, STR(" [")))
        return false;
    str_eat_prefix(&line, STR("LOST "));
    str_to_u64(str_trim(line), &loss->events);
    return true;
}

/* "# entries-in-buffer/entries-written: 584/1798", the only sign where one CPU was traced. */
static bool parse_overwritten(struct str line, struct loss *loss)
{
    uint64_t kept;
    uint64_t written;
    if (!str_eat_prefix(&line, STR("# entries-in-buffer/entries-written: ")) ||
        !str_to_u64(str_take_until(&line, '/'), &kept) ||
        !str_to_u64(str_take_word(&line), &written) || written <= kept)
        return false;
    *loss = (struct loss){.cpu = NO_CPU, .events = written - kept};
    return true;
}

bool loss_parse(struct str line, struct loss *loss)
{
    *loss = (struct loss){0};
    line = str_trim_start(line);
    return parse_late_start(line, loss) || parse_overwritten(line, loss) ||
           parse_dropped(line, loss);
}

void loss_note(const struct loss *loss, bool *has_total, struct sink *sink)
{
    *has_total |= loss->cpu == NO_CPU;
    if (loss->events)
        notes_count(&sink->notes, &counted, loss->events, sink->at);
    else if (!loss->is_late_start || !*has_total)
        sink_note(sink, &uncounted);
}
