/* What the readers of all heap formats share: how frames are named, and where a stack ends. */
#pragma once

#include "collapse/native/search.h"
#include "common/input/sink.h"

struct heap_settings {
    bool counts_objects;
    bool source_lines;
    struct symbol_search search;
};

struct heap_stacks {
    const struct heap_settings *settings;
    struct sink *sink;
    struct pattern *allocator;
    struct buffer text;
};

void heap_stacks_init(struct heap_stacks *stacks, const struct heap_settings *settings,
                      struct sink *sink);
void heap_stacks_deinit(struct heap_stacks *stacks);

/* The module stands in for a function that is not known. */
name_id heap_name(struct heap_stacks *stacks, struct frame frame);

/* Pushes the frames, less the allocator's own. */
stack_id heap_push(struct heap_stacks *stacks, stack_id root, const struct frame_list *list);
