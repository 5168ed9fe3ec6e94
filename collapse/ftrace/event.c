#include "collapse/ftrace/event.h"

#define ADVICE "enlarge the buffer (trace-cmd record -b, buffer_size_kb) or trace less"

static const struct note_kind counted = {"event", "lost in the recording", ADVICE};
static const struct note_kind uncounted = {"gap", "with an unknown number of lost events", ADVICE};

void trace_note(struct sink *sink, const struct note_kind *kind, uint64_t line)
{
    notes_count(&sink->notes, kind, 1, trace_locate(sink, line));
}

void trace_note_loss(struct sink *sink, uint64_t count)
{
    if (count)
        notes_count(&sink->notes, &counted, count, sink->at);
    else
        sink_note(sink, &uncounted);
}
