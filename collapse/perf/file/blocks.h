/* The memory into which a recording is read. Records stay there until they have been folded. */
#pragma once

#include "common/base/buffer.h"
#include "common/base/memory.h"

#define BLOCK_SIZE ((size_t)256 << 10)

typedef ARRAY(struct buffer) block_list;

/* Empty when zeroed. */
struct blocks {
    block_list full;  /* records in them may still be in use */
    block_list spare; /* none is */
};

void block_list_deinit(block_list *list);

/* Empties `from`. */
void block_list_move(block_list *into, block_list *from);

void blocks_deinit(struct blocks *blocks);

/* Lists the block as full, and puts in its place one that starts with its bytes from `taken` on. */
void blocks_replace(struct blocks *blocks, struct buffer *block, size_t taken);
