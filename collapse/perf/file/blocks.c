#include "collapse/perf/file/blocks.h"

void block_list_deinit(block_list *list)
{
    array_for_each(block, list)
        buffer_deinit(block);
    array_deinit(list);
}

void block_list_move(block_list *into, block_list *from)
{
    array_for_each(block, from)
        array_push(into, *block);
    from->count = 0;
}

void blocks_deinit(struct blocks *blocks)
{
    block_list_deinit(&blocks->full);
    block_list_deinit(&blocks->spare);
}

void blocks_replace(struct blocks *blocks, struct buffer *block, size_t taken)
{
    struct buffer next = {0};
    if (blocks->spare.count)
        next = blocks->spare.items[--blocks->spare.count];
    else
        memory_will_fill(buffer_reserve(&next, BLOCK_SIZE), BLOCK_SIZE);
    next.len = 0;
    buffer_add(&next, str_skip(buffer_str(block), taken));
    if (block->data)
        array_push(&blocks->full, *block);
    *block = next;
}
