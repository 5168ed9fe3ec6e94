/*
 * All that a parser may touch: where it is in the input, and where its results go. The results are
 * samples, notes on what was left out, and at most one failure. A sample is built like this:
 *
 *     stack_id stack = sink_push(sink, EMPTY_STACK, sink_name(sink, STR("main")));
 *     stack = sink_push(sink, stack, sink_name(sink, STR("parse")));
 *     sink_add_sample(sink, &(struct sample){stack, weight_of(3)});
 *
 * The driver owns the sink. Names and stacks are ids that are valid in that sink alone.
 */
#pragma once

#include "common/io/lines.h"
#include "common/io/notes.h"
#include "common/profile/clock.h"
#include "common/profile/frame.h"
#include "common/profile/sample.h"
#include "common/profile/tree.h"
#include "common/profile/units.h"

struct failure {
    enum status status;
    struct location at;
    struct buffer text;
};

struct sink {
    struct location at; /* of the line being parsed */

    /*
     * The lines that follow it in the block. A parser that can predict them may take them off,
     * which spares the search for their ends. It then counts them in `at`.
     */
    struct str unread;

    struct tree tree; /* for drivers; a parser goes through the functions below */
    struct notes notes;

    /* The unit of the samples being added, and the factor that converts them to the tree's unit. */
    const struct unit *unit;
    uint64_t scale;

    bool mixes_clocks;
    const struct note_kind *untimed_note; /* a parser may put in one with advice of its own */

    /* Parsers count each sample, trace or call here, also one that they leave out. */
    uint64_t records;

    struct failure failure;
    struct buffer frame_text;
};

/* The frames of one stack while they are gathered, innermost first. Empty when zeroed. */
struct frame_list {
    name_list frames;
    size_t bytes; /* as a folded line */
};

#define LONG_STACK_MESSAGE                                                                         \
    "a stack is over the limit of " MAX_LINE_TEXT "; remove it, or limit the depth"

void sink_init(struct sink *sink);

/* An empty sink that keeps what `model` keeps, to be merged into that later. */
void sink_init_like(struct sink *sink, const struct sink *model);
void sink_deinit(struct sink *sink);

/* Counts one of this kind at the current line. */
void sink_note(struct sink *sink, const struct note_kind *kind);

/* Ends the run after this line, with "FILE:LINE: text". Only the first failure is kept. */
PRINTF_LIKE(3, 4) void sink_fail(struct sink *sink, enum status status, const char *format, ...);

/* Prints the sink's failure and exits, if it has one. For drivers. */
void sink_exit_if_failed(struct sink *sink);

/* Takes on the unit and the clock of more input, as sink_state_unit() and sink_set_clock() do. */
void sink_merge_units(struct sink *sink, const struct units *units);

/* Takes on the other's failure, if that is the earlier one. */
void sink_merge_failure(struct sink *into, const struct sink *from);

/* Adds all of `from`, which is then only fit to be freed. The earlier failure is kept. */
void sink_merge(struct sink *into, struct sink *from);

/* The id of a frame's text, in which each ';' becomes a ':' and each line feed a blank. */
static inline name_id sink_name(struct sink *sink, struct str text)
{
    return tree_intern(&sink->tree, text);
}

/* The same for a frame with parts. */
name_id sink_frame(struct sink *sink, const struct frame *frame);

/* Valid as long as the sink, and followed by a NUL. */
static inline struct str sink_text(const struct sink *sink, name_id name)
{
    return names_text(&sink->tree.names, name);
}

/* Names are numbered from 0, in the order in which they were first given. */
static inline size_t sink_name_count(const struct sink *sink)
{
    return names_count(&sink->tree.names);
}

/* The stack that is `callers` with one more frame at its inner end. It has no weight yet. */
static inline stack_id sink_push(struct sink *sink, stack_id callers, name_id name)
{
    return tree_child(&sink->tree, callers, name);
}

/* The same for a frame's text, such as NO_STACK_FRAME. */
static inline stack_id sink_push_text(struct sink *sink, stack_id callers, struct str text)
{
    return sink_push(sink, callers, sink_name(sink, text));
}

/* The same with all frames of a list. */
stack_id sink_push_frames(struct sink *sink, stack_id callers, const struct frame_list *list);

/* Replaces `names` with the stack's frames, outermost first. */
static inline void sink_stack_names(const struct sink *sink, stack_id stack, name_list *names)
{
    tree_path(&sink->tree, stack, names);
}

/* Before the first sample: has the samples written in the order in which they are added. */
static inline void sink_keep_order(struct sink *sink, bool keeps_order)
{
    sink->tree.keeps_order = keeps_order;
}

/* Says what all of the sink's weights count: "ns", "cycles". */
void sink_set_unit(struct sink *sink, struct str unit);

/*
 * Says what the samples from here on count, and has the output begin with a header. Units of one
 * kind are converted to the smallest among them. A unit of another kind fails the sink.
 */
void sink_state_unit(struct sink *sink, struct str unit);

/* Where a parser says what was recorded, with which period, and what is missing. */
static inline struct account *sink_account(struct sink *sink)
{
    return &sink->tree.account;
}

/* Whether the account will be written. Otherwise a parser need not work for it. */
static inline bool sink_writes_header(const struct sink *sink)
{
    return sink->tree.units.is_stated;
}

/* Whether samples need their times. Otherwise a parser need not read them. */
static inline bool sink_keeps_times(const struct sink *sink)
{
    return sink->tree.keeps_times;
}

/* Says which clock the times are on, such as UPTIME_CLOCK. A second clock drops all times. */
void sink_set_clock(struct sink *sink, const char *clock);

/* After the last sample: keeps the stacks that start with one of these frames, without it. */
void sink_keep_roots(struct sink *sink, const name_list *roots);

/* Builds every stack anew, a frame at a time from its root, and moves its weight to the result. */
typedef stack_id frame_pusher(void *context, stack_id callers, name_id name);
void sink_rebuild_stacks(struct sink *sink, frame_pusher *push, void *context);

/* Takes back all samples so far. Names and stacks stay valid. */
void sink_drop_samples(struct sink *sink);

/* The one way in which a format adds weight. */
void sink_add_sample(struct sink *sink, const struct sample *sample);

/* Appends a frame, or fails the sink if the stack would pass the limit. */
static inline void frame_list_push(struct frame_list *list, struct sink *sink, name_id name)
{
    list->bytes += sink_text(sink, name).len + 1;
    if (list->bytes > MAX_LINE)
        sink_fail(sink, STATUS_FAILED, LONG_STACK_MESSAGE);
    else
        array_push(&list->frames, name);
}

static inline void frame_list_pop(struct frame_list *list, const struct sink *sink)
{
    list->bytes -= sink_text(sink, list->frames.items[--list->frames.count]).len + 1;
}

static inline void frame_list_clear(struct frame_list *list)
{
    list->frames.count = 0;
    list->bytes = 0;
}

static inline void frame_list_deinit(struct frame_list *list)
{
    array_deinit(&list->frames);
}
