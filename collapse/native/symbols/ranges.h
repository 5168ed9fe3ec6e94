/* Maps each address to a number, by sorted ranges and an index of buckets. */
#pragma once

#include <stdint.h>

#include "common/base/memory.h"

/* A range ends where the next one starts. */
struct address_range {
    uint64_t start;
    uint32_t number;
} __attribute__((packed, aligned(4)));

/* Empty when zeroed. Append the ranges, or push and sort them; then index them. */
struct address_ranges {
    ARRAY(struct address_range) ranges;

    /* The addresses are split into equal buckets. This has how many ranges start before each. */
    ARRAY(uint32_t) buckets;
    unsigned bucket_bits;
};

void address_ranges_deinit(struct address_ranges *map);

/* Ranges with the same start keep their order, and the last one counts. */
void address_ranges_sort(struct address_ranges *map);

/* `start` must be no lower than the last range's. If it is the same, that range is replaced. */
void address_ranges_append(struct address_ranges *map, uint64_t start, uint32_t number);

void address_ranges_index(struct address_ranges *map);

/* How many ranges start at the address or below it. */
size_t address_ranges_count_up_to(const struct address_ranges *map, uint64_t address);

/* The number of the range that holds the address, or 0 below the first range. */
uint32_t address_ranges_find(const struct address_ranges *map, uint64_t address);
