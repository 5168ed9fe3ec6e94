#include "collapse/perf/file/queue.h"

void queue_deinit(struct queue *queue)
{
    array_deinit(&queue->older);
    array_deinit(&queue->newer);
    array_deinit(&queue->spare);
}

static size_t end_of_run(const record_list *records, size_t start)
{
    size_t end = start < records->count ? start + 1 : start;
    while (end < records->count && records->items[end - 1].time <= records->items[end].time)
        end++;
    return end;
}

static void merge_pairs_of_runs(const record_list *from, record_list *to)
{
    array_reserve(to, from->count);
    for (to->count = 0; to->count < from->count;) {
        size_t left = to->count;
        size_t middle = end_of_run(from, left);
        size_t end = end_of_run(from, middle);
        for (size_t right = middle; to->count < end;) {
            bool takes_right =
                left == middle || (right < end && from->items[right].time < from->items[left].time);
            to->items[to->count++] = from->items[takes_right ? right++ : left++];
        }
    }
}

/* A round is one sorted run for each CPU, so merging takes few passes where qsort() takes many. */
static void sort(struct queue *queue)
{
    while (end_of_run(&queue->newer, 0) < queue->newer.count) {
        record_list unsorted = queue->newer;
        queue->newer = queue->spare;
        merge_pairs_of_runs(&unsorted, &queue->newer);
        queue->spare = unsorted;
    }
}

void queue_end_round(struct queue *queue, record_list *due)
{
    sort(queue);
    const record_list *newer = &queue->newer;
    size_t taken = 0;
    array_for_each(record, &queue->older) {
        while (taken < newer->count && newer->items[taken].time < record->time)
            array_push(due, newer->items[taken++]);
        array_push(due, *record);
    }
    queue->older.count = 0;
    while (taken < newer->count)
        array_push(&queue->older, newer->items[taken++]);
    queue->newer.count = 0;
}
