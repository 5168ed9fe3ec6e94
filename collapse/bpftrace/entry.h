/*
 * One entry of a map while it is read. This one has a kernel stack, a user stack and a key:
 *
 *     @[
 *         vfs_read+121
 *     ,
 *         main+60
 *     , kiln]: 200
 */
#pragma once

#include "collapse/bpftrace/shapes.h"

/* Empty when zeroed. */
struct tracer_entry {
    struct location at;
    struct frame_list keys; /* outermost first */
    struct frame_list stack;
    bool is_certain;      /* one of its lines cannot be prose */
    bool is_indented;     /* as the bare functions of bcc are */
    bool is_dtrace;       /* blank lines may part its stacks, and lines with less indent are keys */
    enum stack_side side; /* of the last frame so far */

    /* Of the first stack, once a comma has ended it. */
    size_t first_depth;
    enum stack_side first_side;
};

void entry_deinit(struct tracer_entry *entry);
void entry_clear(struct tracer_entry *entry);

static inline size_t entry_depth(const struct tracer_entry *entry)
{
    return entry->stack.frames.count;
}

static inline void entry_add_frame(struct tracer_entry *entry, struct sink *sink,
                                   const struct frame_names *frame)
{
    for (size_t i = 0; i < frame->count; i++)
        frame_list_push(frame->is_task ? &entry->keys : &entry->stack, sink, frame->names[i]);
    entry->is_certain |= frame->is_certain;
    entry->is_indented |= frame->is_plain;
    entry->side = frame->side;
}

/* Adds the keys in bpftrace's ", sshd, 812", which also ends any stack before them. */
void entry_add_keys(struct tracer_entry *entry, struct sink *sink, struct str text, bool as_one);

/* For DTrace, whose keys look like frames until a frame follows. */
void entry_turn_frames_into_keys(struct tracer_entry *entry, struct sink *sink);

/* The keys, then the user stack, then the kernel's. */
stack_id entry_push(struct tracer_entry *entry, struct sink *sink, stack_id root);
