/* The thread that is being read, and what becomes of it: left out, held back or added. */
#pragma once

#include "collapse/threads/frames.h"

struct thread {
    enum dialect dialect; /* NO_DIALECT where none is open */
    struct location at;
    bool has_heading;
    bool is_gdb;
    bool is_lldb;
    bool is_partial;
    bool is_in_state; /* its state is one that is wanted */
    bool is_idle;     /* by the rules of stackcollapse-jstack.pl */
    uint32_t first_number;
    weight_t weight;
    name_id roots[3];
    size_t root_count;
    struct frame_list stack;
};

struct dump {
    const struct threads_settings *settings;
    struct sink *sink;
    struct pattern *state;
    struct pattern *idle_name;
    struct pattern *idle_frame;
    struct buffer text;

    struct buffer pid; /* of the dump that is being read */
    struct thread open;
    struct thread held; /* of gdb's plain "bt", which "thread apply all bt" may show again */
};

/* What a heading tells. What it does not is empty. */
struct thread_heading {
    struct str name;
    struct str id;
    struct str state;
    struct str count;
};

void dump_init(struct dump *dump, const struct threads_settings *settings, struct sink *sink);
void dump_deinit(struct dump *dump);

/* No thread must be open. `heading` is NULL where the first frame starts the thread. */
void dump_begin_thread(struct dump *dump, enum dialect dialect,
                       const struct thread_heading *heading);

void dump_set_name(struct dump *dump, struct str name);
void dump_set_state(struct dump *dump, struct str state);

/* Both do nothing where no thread is open. */
void dump_end_thread(struct dump *dump);
void dump_discard_thread(struct dump *dump);

void dump_end_file(struct dump *dump);

static inline size_t thread_depth(const struct thread *thread)
{
    return thread->stack.frames.count;
}
