#include "collapse/native/symbols/ranges.h"

#include <stdbool.h>
#include <string.h>

#define DIGIT_BITS 10
#define RADIX (1 << DIGIT_BITS)

void address_ranges_deinit(struct address_ranges *map)
{
    array_deinit(&map->ranges);
    array_deinit(&map->buckets);
}

static bool is_sorted(const struct address_ranges *map)
{
    for (size_t i = 1; i < map->ranges.count; i++) {
        if (map->ranges.items[i - 1].start > map->ranges.items[i].start)
            return false;
    }
    return true;
}

static size_t digit_of(uint64_t address, unsigned shift)
{
    return (address >> shift) % RADIX;
}

static void sort_by_digit(struct address_ranges *map, unsigned shift, struct address_range *spare)
{
    size_t places[RADIX + 1] = {0};
    array_for_each(range, &map->ranges)
        places[digit_of(range->start, shift) + 1]++;
    for (size_t digit = 1; digit < RADIX; digit++)
        places[digit] += places[digit - 1];
    array_for_each(range, &map->ranges)
        spare[places[digit_of(range->start, shift)]++] = *range;
    memcpy(map->ranges.items, spare, map->ranges.count * sizeof *spare);
}

/* A radix sort. A module's addresses differ in few digits, so it is many times as fast as qsort. */
void address_ranges_sort(struct address_ranges *map)
{
    if (is_sorted(map))
        return;
    uint64_t differing = 0;
    array_for_each(range, &map->ranges)
        differing |= range->start ^ map->ranges.items[0].start;

    struct address_range *spare = memory_new(map->ranges.count, sizeof *spare);
    for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS) {
        if (digit_of(differing, shift))
            sort_by_digit(map, shift, spare);
    }
    free(spare);
}

void address_ranges_append(struct address_ranges *map, uint64_t start, uint32_t number)
{
    if (map->ranges.count && array_last(&map->ranges).start == start)
        map->ranges.count--;
    array_push(&map->ranges, {start, number});
}

static uint64_t bucket_of(const struct address_ranges *map, uint64_t address)
{
    return (address - map->ranges.items[0].start) >> map->bucket_bits;
}

/* With about a bucket for each range, a search misses the cache twice and not a dozen times. */
void address_ranges_index(struct address_ranges *map)
{
    if (!map->ranges.count)
        return;
    while (bucket_of(map, array_last(&map->ranges).start) > map->ranges.count)
        map->bucket_bits++;

    for (uint32_t i = 0; i < map->ranges.count; i++) {
        while (map->buckets.count <= bucket_of(map, map->ranges.items[i].start))
            array_push(&map->buckets, i);
    }
    array_push(&map->buckets, (uint32_t)map->ranges.count);
}

size_t address_ranges_count_up_to(const struct address_ranges *map, uint64_t address)
{
    if (!map->ranges.count || address < map->ranges.items[0].start)
        return 0;
    uint64_t bucket = bucket_of(map, address);
    if (bucket >= map->buckets.count - 1)
        return map->ranges.count;

    /* A binary search with no branch on the comparison, which the CPU could not predict. */
    size_t low = map->buckets.items[bucket];
    for (size_t count = map->buckets.items[bucket + 1] - low; count; count /= 2) {
        bool is_above = map->ranges.items[low + count / 2].start <= address;
        low += is_above * (count - count / 2);
    }
    return low;
}

uint32_t address_ranges_find(const struct address_ranges *map, uint64_t address)
{
    size_t count = address_ranges_count_up_to(map, address);
    return count ? map->ranges.items[count - 1].number : 0;
}
