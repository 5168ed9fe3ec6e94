/* Finds a sample's stack: its task, then the unwound chain, then the recorded one. */
#pragma once

#include "collapse/native/machine.h"
#include "collapse/perf/file/recording.h"
#include "collapse/perf/file/settings.h"
#include "collapse/perf/resolve/chains.h"

struct chain_counts {
    uint64_t user;
    uint64_t leaf_only; /* of those */
};

struct stacks {
    const struct perfdata_settings *settings;
    const struct metadata *metadata;
    struct recording *recording;
    struct machine *machine;
    struct naming *naming;

    struct chains chains;
    struct unwinder unwinder;
    struct chain_counts counts;

    /* The sample at hand. */
    ARRAY(struct chain_part) parts; /* innermost first */
    struct buffer addresses;        /* of a part that the record does not have in one piece */
    name_id task;
    bool in_java;
    bool has_note;
};

void stacks_init(struct stacks *stacks, const struct perfdata_settings *settings,
                 struct recording *recording, struct machine *machine, struct naming *naming);
void stacks_deinit(struct stacks *stacks);

/* The frame that names the thread, as a stack. */
stack_id stacks_task(struct stacks *stacks, struct machine_thread *thread);

/* Makes the sample the one at hand. It must stay valid while it is. */
void stacks_read(struct stacks *stacks, const struct record *record);

/* After the last sample: says so if many chains show that frame pointers are missing. */
void stacks_note_frame_pointers(const struct stacks *stacks);

/* Pushes the task and the frames of the sample at hand onto an event's root. */
struct partial_stack stacks_push(struct stacks *stacks, stack_id root);

/* The same without the innermost part. */
struct partial_stack stacks_push_outer(struct stacks *stacks, stack_id root);
