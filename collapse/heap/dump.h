/*
 * The .heap files of jemalloc and gperftools. Their stacks are addresses, and the process's maps
 * come last, so the stacks are held until the dump ends.
 *
 *     heap_v2/524288                        heap profile: 100: 8000 [100: 8000] @ heapprofile
 *     @ 0x7fea38e22045 0x55766b9a6167       100: 8000 [100: 8000] @ 0x55c44dbd7167 0x55c44dbd71e2
 *       t*: 19: 2165613 [0: 0]
 *     MAPPED_LIBRARIES:
 *     55766b9a6000-55766b9a7000 r-xp 00001000 fe:00 10963024 /srv/app
 */
#pragma once

#include "collapse/heap/stacks.h"

/* `written_at` is the file's date, after which its binaries must not have changed. */
struct heap_dump *heap_dump_create(struct heap_stacks *stacks, double period, int64_t written_at);

/* Folds the dump, and frees it. Does nothing for NULL. */
void heap_dump_finish(struct heap_dump *dump);

/* "0x7fea38e22045 0x55766b9a6167", innermost first. */
void heap_dump_add_stack(struct heap_dump *dump, struct str addresses);

/* Weighs the last stack, unless that is done. */
void heap_dump_add_counts(struct heap_dump *dump, weight_t blocks, weight_t bytes);

/* Takes a line of the maps that has a file's code. */
void heap_dump_add_mapping(struct heap_dump *dump, struct str line);
