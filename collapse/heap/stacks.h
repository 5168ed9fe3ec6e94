/* What the readers of all heap formats share: how frames are named, and where a stack ends. */
#pragma once

#include "collapse/heap/settings.h"
#include "common/input/sink.h"

/* What follows an address in valgrind's tools: "f(int) (a.cc:9)", "??? (in /lib/libz.so)". */
#define VALGRIND_FRAME                                                                             \
    "0x\\w++: (?:\\?{3}|(?<function>.+?))"                                                         \
    "(?: \\((?:in (?<module>.+)|(?<file>[^:()]++):(?<line>\\d++))\\))?$"

struct heap_stacks {
    const struct heap_settings *settings;
    struct sink *sink;
    struct pattern *allocator;
    struct buffer text;
};

typedef ARRAY(struct sample) sample_list;

void heap_stacks_init(struct heap_stacks *stacks, const struct heap_settings *settings,
                      struct sink *sink);
void heap_stacks_deinit(struct heap_stacks *stacks);

/* The module stands in for a function that is not known. */
name_id heap_name(struct heap_stacks *stacks, struct frame frame);

/* The same for the groups function, module, file and line of a pattern that has matched. */
name_id heap_name_matched(struct heap_stacks *stacks, const struct pattern *match);

/* Pushes the frames, less the allocator's own. */
stack_id heap_push(struct heap_stacks *stacks, stack_id root, const struct frame_list *list);

/* The number in a group of the match, such as "10,000". 0 if the group took no part. */
weight_t heap_number(const struct pattern *match, const char *group);

/* The group bytes or, under --objects, the group blocks. */
weight_t heap_weight(struct heap_stacks *stacks, const struct pattern *match);
