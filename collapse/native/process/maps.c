#include "collapse/native/process/maps.h"

#include "common/base/hash.h"
#include "common/base/names.h"

static struct map_node *share(struct map_node *node)
{
    if (node)
        node->owners++;
    return node;
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is logarithmic */
static void release(struct map_node *node)
{
    if (!node || --node->owners)
        return;
    release(node->lower);
    release(node->higher);
    free(node);
}

static struct map_node *new_node(struct mapping mapping)
{
    struct map_node *node = memory_new(1, sizeof *node);
    *node = (struct map_node){mapping, .priority = (uint32_t)hash_bytes(KEY_OF(mapping.start)),
                              .owners = 1};
    return node;
}

/* Returns a node that the caller alone owns and may change: this one, or a copy if it is shared. */
static struct map_node *own(struct map_node *node)
{
    if (node->owners == 1)
        return node;
    node->owners--;
    struct map_node *copy = new_node(node->mapping);
    copy->lower = share(node->lower);
    copy->higher = share(node->higher);
    return copy;
}

/* Takes the tree apart into the mappings that start below the address, and the others. */
static void split(struct map_node *node, uint64_t address, struct map_node **low,
                  struct map_node **high)
{
    while (node) {
        node = own(node);
        if (node->mapping.start < address) {
            *low = node;
            low = &node->higher;
            node = node->higher;
        } else {
            *high = node;
            high = &node->lower;
            node = node->lower;
        }
    }
    *low = *high = NULL;
}

/* Makes one tree of two, of which the first has only lower addresses. */
static struct map_node *join(struct map_node *low, struct map_node *high)
{
    struct map_node *root;
    struct map_node **link = &root;
    while (low && high) {
        if (low->priority > high->priority) {
            *link = low = own(low);
            link = &low->higher;
            low = low->higher;
        } else {
            *link = high = own(high);
            link = &high->lower;
            high = high->lower;
        }
    }
    *link = low ? low : high;
    return root;
}

static struct map_node *append(struct map_node *tree, struct mapping mapping)
{
    return mapping.module && mapping.start < mapping.end ? join(tree, new_node(mapping)) : tree;
}

void maps_deinit(struct maps *maps)
{
    release(maps->root);
    *maps = (struct maps){0};
}

void maps_copy(struct maps *into, const struct maps *from)
{
    share(from->root);
    release(into->root);
    *into = *from;
}

/* The mapping at the address, or else an empty one that lies there. */
static struct mapping mapping_at(const struct maps *maps, uint64_t address)
{
    const struct mapping *found = maps_find(maps, address);
    return found ? *found : (struct mapping){address, address};
}

void maps_insert(struct maps *maps, struct mapping mapping)
{
    if (mapping.start >= mapping.end)
        return;
    struct mapping below = mapping_at(maps, mapping.start);
    struct mapping above = mapping_at(maps, mapping.end - 1);
    below.end = mapping.start;
    above.place = mapping_place(&above, mapping.end);
    above.start = mapping.end;

    struct map_node *low;
    struct map_node *overlapped;
    struct map_node *high;
    split(maps->root, mapping.end, &low, &high);
    split(low, below.start, &low, &overlapped);
    release(overlapped);
    maps->root = join(append(append(append(low, below), mapping), above), high);
}
