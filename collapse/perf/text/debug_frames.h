/*
 * Names frames again from debug information, under --inline and --srcline. A caller's address is
 * the one to which its call returns. perf looks up that address, and so names whatever follows the
 * call. Here it is looked up one byte back.
 */
#pragma once

#include "collapse/perf/stage/naming.h"
#include "common/base/memo.h"

/* A source of debug information. A parser opens no files, so the program supplies it. */
struct line_finder {
    /*
     * Sets `answer` to what lies at the frame's address, or one byte back: for each level of
     * inlining, innermost first, a line with the function and one with "PATH:LINE". It is left
     * empty if nothing is known.
     */
    void (*find)(void *context, const struct perf_frame *frame, bool steps_back, struct sink *sink,
                 struct buffer *answer);
    void *context;
};

/* What perf has printed for one address. */
struct printed_frame {
    struct str line; /* the last line for the address; `frame` has its parts */
    struct perf_frame frame;
    struct str source; /* empty unless the line below has just been read */
    bool is_return_address;
    bool has_inlined; /* it had further lines, for inlined functions */
};

/* Empty with only `naming`, `finder` and `adds_context` set. */
struct debug_frames {
    struct naming *naming;
    struct line_finder finder;
    bool adds_context;

    MEMO(name_list) known;
    struct buffer key;
    struct buffer answer;
};

void debug_frames_deinit(struct debug_frames *frames);

/* The names that replace perf's, innermost first. If there are none, perf's names stay. */
const name_list *debug_frames_find(struct debug_frames *frames,
                                   const struct printed_frame *printed);

/* perf and addr2line may add " (discriminator 3)" to a source line. */
static inline struct str source_without_discriminator(struct str source)
{
    return str_head(source, str_find(source, STR(" (discriminator ")));
}
