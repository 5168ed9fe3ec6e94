/*
 * Puts the lines of a dump together into threads, and adds those that the options want to the sink.
 * A thread starts at its heading, or at its first frame where the tool prints no heading.
 */
#pragma once

#include "collapse/threads/shapes.h"
#include "common/base/memo.h"

struct dumped_thread {
    enum dialect dialect; /* NO_DIALECT where no thread is open */
    struct location at;
    weight_t weight;
    stack_id ids; /* the frames of --pid and --tid */
    name_id name; /* the frame of --process_name */
    name_id key;  /* under --stuck, what tells it from other threads, or NO_NAME */
    struct frame_list stack;
    bool has_heading;
    bool is_gdb;
    bool is_lldb;
    bool is_partial;
    bool is_in_state; /* its state is one that is wanted */
    bool is_jvm_own;  /* by its name, as stackcollapse-jstack.pl judges it */

    /* For reading its next line. */
    uint32_t first_number;
    uint32_t next_number;
    bool is_double_spaced; /* a blank line stood between its heading and its first frame */
    bool follows_blank;
    bool follows_source;
    bool follows_cut;
    bool wants_source;
};

/* One thread over all dumps, for --stuck. */
struct sightings {
    uint64_t count;
    stack_id stack; /* EMPTY_STACK once it has changed, or was left out */
};

struct dump {
    const struct threads_settings *settings;
    struct sink *sink;
    struct pattern *state;
    struct pattern *jvm_name;
    struct pattern *idle_frame;
    struct buffer text;

    struct buffer pid;
    struct buffer task;     /* from the path that grep put before the line, if it did */
    enum dump_role preface; /* DUMP_SELECTION, DUMP_REPEAT or DUMP_CREATOR, while that holds */
    struct dumped_thread open;
    struct dumped_thread held; /* of gdb's plain "bt", which "thread apply all bt" may show again */
    MEMO(struct sightings) seen; /* by a thread's key */
};

void dump_init(struct dump *dump, const struct threads_settings *settings, struct sink *sink);
void dump_deinit(struct dump *dump);

/* False if the frame is left out. */
bool dump_add_frame(struct dump *dump, struct dump_frame frame);
void dump_rename_last_frame(struct dump *dump, name_id name);

/* Stands for frames that the dump leaves out. */
void dump_add_gap(struct dump *dump);

/* Takes a line that is no frame and wraps no other line. */
void dump_add_line(struct dump *dump, const struct dump_match *match);
void dump_add_blank(struct dump *dump);

/* Does nothing where no thread is open. */
void dump_end_thread(struct dump *dump);
void dump_end_file(struct dump *dump);

/* After the last file: adds the threads that --stuck has held back. */
void dump_finish(struct dump *dump);
