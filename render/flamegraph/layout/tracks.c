#include "render/flamegraph/layout/tracks.h"

#include "common/profile/moments.h"

/* Instants that lie further apart than a second are events, which are drawn as thin marks. */
#define MAX_SAMPLING_PERIOD NS_PER_SECOND
#define EVENTS_ACROSS 500

#define MAX_TRACKS 10000

#define NO_TIME (-1)

static int compare_times(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left;
    int64_t b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

/* The median time from one sample to the next that has the same root frame. */
static int64_t estimate_period(const struct tracks *tracks)
{
    const struct tree *tree = tracks->tree;
    int64_t *latest = memory_new(tree_size(tree), sizeof *latest); /* by root */
    memset(latest, NO_TIME, tree_size(tree) * sizeof *latest);
    ARRAY(int64_t) gaps = {0};
    array_for_each(moment, &tree->moments) {
        int64_t *before = &latest[tracks->roots[moment->node]];
        if (*before != NO_TIME && moment->time > *before)
            array_push(&gaps, moment->time - *before);
        *before = moment->time;
    }
    array_sort(&gaps, compare_times);
    int64_t median = gaps.count ? gaps.items[(gaps.count - 1) / 2] : INT64_MAX;
    array_deinit(&gaps);
    free(latest);

    struct interval extent = tree_extent(tree);
    return median <= MAX_SAMPLING_PERIOD ? median : (extent.end - extent.start) / EVENTS_ACROSS + 1;
}

static int64_t length_of(const struct tracks *tracks, const struct moment *moment)
{
    uint64_t length =
        moment->is_span || !tracks->period ? moment->weight : (uint64_t)tracks->period;
    uint64_t room = (uint64_t)(INT64_MAX - moment->time);
    return (int64_t)(length < room ? length : room);
}

/* Samples come a little early and late, and by any amount where the period is only a guess. */
static bool can_follow(const struct tracks *tracks, const struct moment *last,
                       const struct moment *next)
{
    int64_t gap = next->time - last->time;
    int64_t length = length_of(tracks, last);
    if (last->is_span)
        return gap >= length;
    if (tracks->roots[last->node] != tracks->roots[next->node])
        return gap >= length - length / 4;
    /* A wait cuts short the sample before it. */
    return gap > (tracks->period || next->is_span ? 0 : length / 2);
}

/* Of the free tracks, the one with the same root frame that fits best, or else the lowest. */
static struct track *find_track(const struct tracks *tracks, const struct moment *moment)
{
    struct track *found = NULL;
    int64_t least_misfit = INT64_MAX;
    array_for_each(track, &tracks->list) {
        const struct moment *last = &tracks->tree->moments.items[track->last];
        if (!can_follow(tracks, last, moment))
            continue;
        bool is_same_root = tracks->roots[last->node] == tracks->roots[moment->node];
        int64_t misfit =
            is_same_root ? llabs(moment->time - last->time - length_of(tracks, last)) : INT64_MAX;
        if (!found || misfit < least_misfit) {
            found = track;
            least_misfit = misfit;
        }
    }
    return found;
}

bool tracks_init(struct tracks *tracks, const struct tree *tree)
{
    *tracks = (struct tracks){
        .tree = tree,
        .roots = memory_new(tree_size(tree), sizeof *tracks->roots),
        .next = memory_new(tree->moments.count, sizeof *tracks->next),
    };
    for (node_id node = 1; node < tree_size(tree); node++) {
        node_id parent = tree_parent(tree, node);
        tracks->roots[node] = parent == TREE_ROOT ? node : tracks->roots[parent];
    }
    if (strcmp(tree->units.weight, "ns") != 0)
        tracks->period = estimate_period(tracks);

    for (uint32_t i = 0; i < tree->moments.count && tracks->list.count <= MAX_TRACKS; i++) {
        struct track *track = find_track(tracks, &tree->moments.items[i]);
        tracks->next[i] = NO_MOMENT;
        if (track) {
            tracks->next[track->last] = i;
            track->last = i;
        } else {
            array_push(&tracks->list, {i, i});
        }
    }
    return tracks->list.count <= MAX_TRACKS;
}

void tracks_deinit(struct tracks *tracks)
{
    array_deinit(&tracks->list);
    free(tracks->next);
    free(tracks->roots);
}

int64_t tracks_end_of(const struct tracks *tracks, uint32_t index)
{
    const struct moment *moments = tracks->tree->moments.items;
    const struct moment *moment = &moments[index];
    int64_t length = length_of(tracks, moment);
    uint32_t next = tracks->next[index];
    bool is_followed = next != NO_MOMENT && !moment->is_span &&
                       moments[next].time - moment->time - length <= length / 2;
    return is_followed ? moments[next].time : moment->time + length;
}
