/* An address space: which module lies where. */
#pragma once

#include <stdint.h>

#include "common/base/memory.h"

struct mapping {
    uint64_t start;
    uint64_t end;
    uint64_t place; /* where `start` lies in the module */
    struct module *module;
};

/*
 * A treap: a search tree by address, kept shallow by being a heap by a hash of the address. Copies
 * share their nodes, and a change duplicates only those on its path.
 */
struct map_node {
    struct mapping mapping;
    struct map_node *lower;
    struct map_node *higher;
    uint32_t priority;
    uint32_t owners;
};

/* Empty when zeroed. */
struct maps {
    struct map_node *root;
    uint32_t generation; /* maps with the same generation have the same contents */
};

void maps_deinit(struct maps *maps);

/* Replaces `into`, in constant time. */
void maps_copy(struct maps *into, const struct maps *from);

/* Cuts away what the mapping overlaps. One with no module leaves a hole. */
void maps_insert(struct maps *maps, struct mapping mapping);

/* NULL if nothing is mapped there. Valid until the maps change. */
static inline const struct mapping *maps_find(const struct maps *maps, uint64_t address)
{
    const struct map_node *node = maps->root;
    while (node && (address < node->mapping.start || address >= node->mapping.end))
        node = address < node->mapping.start ? node->lower : node->higher;
    return node ? &node->mapping : NULL;
}

static inline uint64_t mapping_place(const struct mapping *mapping, uint64_t address)
{
    return address - mapping->start + mapping->place;
}
