#include "common/view/chart.h"

#include "common/profile/frame.h"
#include "common/view/preorder.h"

/*
 * One line of timed input can return to a deep stack thousands of times, so the frames of a chart
 * are not bounded by the size of its input. This many take about 400 MB.
 */
#define MAX_FRAMES 5000000
#define MAX_SLICES 100000

#define MAX_TRACKS 10000

/* Beyond this, threads take turns on tracks, or the chart of a whole system would be too high. */
#define MAX_RESERVED_TRACKS 64

/* Instants that lie further apart than a second are events, which are drawn as thin marks. */
#define MAX_SAMPLING_PERIOD NS_PER_SECOND
#define EVENTS_ACROSS 500

/*
 * A busy machine takes a thread off the CPU for some tens of ms at a time. Frames last across such
 * a gap, unless it would be a large part of the chart.
 */
#define MAX_BRIDGED_GAP (NS_PER_SECOND / 20)
#define BRIDGED_GAPS_ACROSS 10

#define NO_MOMENT UINT32_MAX
#define NOT_OPEN UINT32_MAX

/* A chain of moments that do not overlap, by their places among the tree's moments. */
struct chart_track {
    uint32_t first;
    uint32_t last;
};

struct tracks {
    const struct tree *tree;
    int64_t period;   /* how long an instant lasts, or 0 if its weight is that length */
    node_id *threads; /* by node: the frame that stands for its thread */
    uint32_t *final;  /* by thread: its last moment */
    uint32_t *next;   /* by moment: the one after it on its track, or NO_MOMENT */
    ARRAY(struct chart_track) list;
};

/* As in "nginx-812" and "nginx-812/815". */
static bool ends_in_pid(struct str name)
{
    return str_take_last_while(&name, is_digit).len &&
           (str_ends_with(name, STR("-")) || str_ends_with(name, STR("/")));
}

/*
 * Samples of a perf event and waits always stand on their task. The root frames of other input are
 * functions, unless one has a pid, or start_thread() lies just above it.
 */
static bool roots_are_threads(const struct tree *tree)
{
    if (tree->account.events.count || names_find(&tree->names, STR(BLOCKED_FRAME)) != NO_NAME)
        return true;
    for (node_id node = 1; node < tree_size(tree); node++) {
        node_id parent = tree_parent(tree, node);
        bool is_near_root = tree_parent(tree, tree_parent(tree, parent)) == TREE_ROOT;
        if ((parent == TREE_ROOT && ends_in_pid(tree_text(tree, node))) ||
            (is_near_root && str_equal(tree_text(tree, node), STR("start_thread"))))
            return true;
    }
    return false;
}

/*
 * Takes each root frame for a thread. Threads may share a name, but the main one can still be told
 * from the others, whose stacks begin in clone() or start_thread().
 */
static node_id *find_threads(const struct tree *tree)
{
    node_id *threads = memory_new(tree_size(tree), sizeof *threads);
    for (node_id node = 1; node < tree_size(tree); node++) {
        node_id parent = tree_parent(tree, node);
        struct str name = tree_text(tree, node);
        bool is_thread =
            parent == TREE_ROOT ||
            (tree_parent(tree, parent) == TREE_ROOT &&
             (str_contains(name, STR("clone")) || str_contains(name, STR("start_thread"))));
        threads[node] = is_thread ? node : threads[parent];
    }
    return threads;
}

static int compare_times(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left;
    int64_t b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

/* The median time from one sample to the next of the same thread. */
static int64_t estimate_period(const struct tracks *tracks)
{
    const struct tree *tree = tracks->tree;
    int64_t *latest = memory_new(tree_size(tree), sizeof *latest); /* by thread, or -1 */
    memset(latest, 0xff, tree_size(tree) * sizeof *latest);
    ARRAY(int64_t) gaps = {0};
    array_for_each(moment, &tree->moments) {
        int64_t *before = &latest[tracks->threads[moment->node]];
        if (*before >= 0 && moment->time > *before)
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

/* Whether `next` fits after `last` on a track. Samples jitter, so some overlap is allowed. */
static bool can_follow(const struct tracks *tracks, const struct moment *last,
                       const struct moment *next)
{
    int64_t gap = next->time - last->time;
    int64_t length = length_of(tracks, last);
    if (last->is_span)
        return gap >= length;
    if (tracks->threads[last->node] != tracks->threads[next->node])
        return gap >= length - length / 4;
    /* Where the period is only an estimate, or a wait follows, the sample may be cut short. */
    return gap > (tracks->period || next->is_span ? 0 : length / 2);
}

/*
 * Picks a free track: the one of the same thread that ends nearest, or else the lowest. If tracks
 * are reserved, another thread's is free only once that thread has ended.
 */
static struct chart_track *find_track(const struct tracks *tracks, uint32_t index,
                                      bool are_reserved)
{
    const struct moment *moment = &tracks->tree->moments.items[index];
    struct chart_track *found = NULL;
    int64_t least_misfit = INT64_MAX;
    array_for_each(track, &tracks->list) {
        const struct moment *last = &tracks->tree->moments.items[track->last];
        node_id owner = tracks->threads[last->node];
        bool is_own = owner == tracks->threads[moment->node];
        bool is_taken = are_reserved && !is_own && tracks->final[owner] > index;
        if (is_taken || !can_follow(tracks, last, moment))
            continue;
        int64_t misfit =
            is_own ? llabs(moment->time - last->time - length_of(tracks, last)) : INT64_MAX;
        if (!found || misfit < least_misfit) {
            found = track;
            least_misfit = misfit;
        }
    }
    return found;
}

/* Puts each moment on a track. False if that takes too many. */
static bool fill_tracks(struct tracks *tracks, bool are_reserved)
{
    size_t most = are_reserved ? MAX_RESERVED_TRACKS : MAX_TRACKS;
    tracks->list.count = 0;
    for (uint32_t i = 0; i < tracks->tree->moments.count && tracks->list.count <= most; i++) {
        struct chart_track *track = find_track(tracks, i, are_reserved);
        tracks->next[i] = NO_MOMENT;
        if (track) {
            tracks->next[track->last] = i;
            track->last = i;
        } else {
            array_push(&tracks->list, {i, i});
        }
    }
    return tracks->list.count <= most;
}

/* False if too much ran at the same time. */
static bool tracks_init(struct tracks *tracks, const struct tree *tree)
{
    *tracks = (struct tracks){
        .tree = tree,
        .threads = find_threads(tree),
        .final = memory_new(tree_size(tree), sizeof *tracks->final),
        .next = memory_new(tree->moments.count, sizeof *tracks->next),
    };
    for (uint32_t i = 0; i < tree->moments.count; i++)
        tracks->final[tracks->threads[tree->moments.items[i].node]] = i;
    if (strcmp(tree->units.weight, "ns") != 0)
        tracks->period = estimate_period(tracks);
    return (roots_are_threads(tree) && fill_tracks(tracks, true)) || fill_tracks(tracks, false);
}

static void tracks_deinit(struct tracks *tracks)
{
    array_deinit(&tracks->list);
    free(tracks->next);
    free(tracks->final);
    free(tracks->threads);
}

/* When a moment ends. If another follows a sample closely, the sample lasts until then. */
static int64_t tracks_end_of(const struct tracks *tracks, uint32_t index)
{
    const struct moment *moments = tracks->tree->moments.items;
    const struct moment *moment = &moments[index];
    int64_t length = length_of(tracks, moment);
    uint32_t next = tracks->next[index];
    bool is_followed = next != NO_MOMENT && !moment->is_span &&
                       moments[next].time - moment->time - length <= length / 2;
    return is_followed ? moments[next].time : moment->time + length;
}

/* One stack for one stretch of the chart's width. */
struct stretch {
    weight_t start; /* in ns on a clock, and otherwise a weight */
    weight_t end;
    struct run run;
    uint32_t index; /* among the tree's moments, or its runs */
    bool is_sample;
};

struct chart {
    struct layout *layout;
    const struct tree *tree;
    const struct tracks *tracks; /* NULL for a chart with no clock */
    size_t most_frames;
    weight_t longest_bridge;

    weight_t slice_width;        /* 0 where nothing is merged */
    ARRAY(struct stretch) slice; /* the stretches that are not placed yet */
    uint32_t *preorder;          /* by node; sorting by it brings common callers together */

    node_id current;       /* the stack that was placed last */
    weight_t end;          /* of that stack */
    bool is_sample;        /* whether that stack was one */
    uint32_t *open_frames; /* by node: its frame if it is in that stack, or NOT_OPEN */
    node_list entered;
    uint32_t lift; /* the rows under the current track */
    uint32_t top_row;
};

/* Closes the frames that the stack does not have, opens its new ones, and returns its last. */
static uint32_t move_to(struct chart *chart, node_id leaf, weight_t start)
{
    const struct tree *tree = chart->tree;
    uint32_t *open_frames = chart->open_frames;
    node_id shared = leaf;
    for (; open_frames[shared] == NOT_OPEN; shared = tree_parent(tree, shared))
        array_push(&chart->entered, shared);
    for (node_id node = chart->current; node != shared; node = tree_parent(tree, node))
        open_frames[node] = NOT_OPEN;

    uint32_t frame = open_frames[shared];
    while (chart->entered.count) {
        node_id node = chart->entered.items[--chart->entered.count];
        frame = open_frames[node] = layout_add_frame(chart->layout, frame, node);
        array_push(&chart->layout->starts, start);
    }
    chart->current = leaf;
    return frame;
}

/*
 * The innermost frame of the last stack that stays open across a gap. After a sample, all frames
 * outlast a short gap, since the thread may only have been preempted. After a wait, its callers do.
 * After a call none does, since its end was measured.
 */
static node_id open_across(const struct chart *chart, weight_t gap)
{
    const struct tree *tree = chart->tree;
    node_id node = gap <= chart->longest_bridge ? chart->current : TREE_ROOT;
    if (!gap || chart->is_sample)
        return node;
    while (node != TREE_ROOT && !str_equal(tree_text(tree, node), STR(BLOCKED_FRAME)) &&
           !str_equal(tree_text(tree, node), STR(PREEMPTED_FRAME)))
        node = tree_parent(tree, node);
    return tree_parent(tree, node);
}

static void place_stretch(struct chart *chart, const struct stretch *stretch, weight_t start)
{
    struct layout *layout = chart->layout;
    move_to(chart, open_across(chart, weight_distance(start, chart->end)), 0);
    chart->is_sample = stretch->is_sample;
    uint32_t frame = move_to(chart, stretch->run.leaf, start);
    layout_add_weight(layout, frame, stretch->run.before, stretch->run.weight);
    chart->end = start + stretch->end - stretch->start;
    if (!chart->tracks)
        return;

    layout->moment_frames[stretch->index] = frame;
    while (layout->slots.count < layout->frames.count)
        array_push(&layout->slots, {.lift = chart->lift});
    layout->slots.items[frame].end = (int64_t)chart->end;
    if (layout_row(layout, frame) > chart->top_row)
        chart->top_row = layout_row(layout, frame);
}

static int by_stack(const void *left, const void *right, void *preorder)
{
    const struct stretch *a = left;
    const struct stretch *b = right;
    const uint32_t *positions = preorder;
    if (a->run.leaf != b->run.leaf)
        return positions[a->run.leaf] < positions[b->run.leaf] ? -1 : 1;
    return a->index < b->index ? -1 : 1;
}

/* Places the slice's stretches side by side from its start, which leaves its idle time last. */
static void place_slice(struct chart *chart)
{
    if (!chart->slice.count)
        return;
    weight_t start = chart->slice.items[0].start;
    qsort_r(chart->slice.items, chart->slice.count, sizeof(struct stretch), by_stack,
            chart->preorder);
    array_for_each(stretch, &chart->slice) {
        place_stretch(chart, stretch, start);
        start = chart->end;
    }
    chart->slice.count = 0;
}

static void add_stretch(struct chart *chart, struct stretch stretch)
{
    if (chart->slice.count && stretch.end - chart->slice.items[0].start >= chart->slice_width)
        place_slice(chart);
    array_push(&chart->slice, stretch);
}

static bool is_full(const struct chart *chart)
{
    return chart->layout->frames.count > chart->most_frames;
}

/* With no clock, stacks lie side by side in the order of the input, each as wide as it weighs. */
static void place_runs(struct chart *chart)
{
    weight_t start = 0;
    for (uint32_t i = 0; i < chart->tree->runs.count && !is_full(chart); i++) {
        struct run run = chart->tree->runs.items[i];
        add_stretch(chart, (struct stretch){start, start + run.weight, run, i});
        start += run.weight;
    }
    place_slice(chart);
}

static void place_tracks(struct chart *chart)
{
    const struct tracks *tracks = chart->tracks;
    const struct moment *moments = chart->tree->moments.items;
    array_for_each(track, &tracks->list) {
        for (uint32_t i = track->first; i != NO_MOMENT && !is_full(chart); i = tracks->next[i]) {
            add_stretch(chart, (struct stretch){
                                   .start = (weight_t)(moments[i].time - moments[0].time),
                                   .end = (weight_t)(tracks_end_of(tracks, i) - moments[0].time),
                                   .run = {moments[i].node, weight_of(moments[i].weight)},
                                   .index = i,
                                   .is_sample = !moments[i].is_span,
                               });
        }
        place_slice(chart);
        move_to(chart, TREE_ROOT, 0);
        chart->lift = chart->top_row + 1;
    }

    struct layout *layout = chart->layout;
    for (size_t i = layout->frames.count; i-- > 1;) {
        struct slot *parent = &layout->slots.items[layout->frames.items[i].parent];
        if (layout->slots.items[i].end > parent->end)
            parent->end = layout->slots.items[i].end;
    }
}

/* Lays the chart out afresh. False if that takes too many frames. */
static bool try_placing(struct chart *chart, weight_t slice_width)
{
    struct layout *layout = chart->layout;
    layout->frames.count = layout->starts.count = layout->slots.count = 0;
    chart->open_frames[TREE_ROOT] = layout_add_frame(layout, 0, TREE_ROOT);
    array_push(&layout->starts, 0);
    move_to(chart, TREE_ROOT, 0);
    chart->slice_width = slice_width;
    chart->lift = chart->top_row = 0;
    if (chart->tracks)
        place_tracks(chart);
    else
        place_runs(chart);
    return !is_full(chart);
}

/* Tries the true order, and then ever wider slices. With no clock, one slice always fits. */
static bool place_within_limit(struct chart *chart, weight_t width, struct notes *notes)
{
    if (try_placing(chart, 0))
        return true;
    for (unsigned slices = MAX_SLICES; slices; slices /= 10) {
        if (try_placing(chart, width / slices + 1)) {
            notes_remark(notes,
                         "to limit its size, the flame chart merges stacks within each %g%% of its "
                         "width; `folded-filter --since=0%% --until=10%%` cuts out a part to draw",
                         100.0 / slices);
            return true;
        }
    }
    return false;
}

static bool place_on_clock(struct chart *chart, struct notes *notes)
{
    const struct tree *tree = chart->tree;
    weight_t timed = 0;
    array_for_each(moment, &tree->moments)
        timed += weight_of(moment->weight);
    if (timed != tree_sum(tree, COLUMN_SELF)) {
        notes_remark(notes, "the flame chart has no clock, since some of the weight has no time");
        return false;
    }

    struct layout *layout = chart->layout;
    layout->moment_frames = memory_new(tree->moments.count, sizeof *layout->moment_frames);
    struct interval extent = tree_extent(tree);
    int64_t bridge = (extent.end - extent.start) / BRIDGED_GAPS_ACROSS;
    chart->longest_bridge = (weight_t)(bridge < MAX_BRIDGED_GAP ? bridge : MAX_BRIDGED_GAP);
    struct tracks tracks;
    chart->tracks = &tracks;
    bool fits = tracks_init(&tracks, tree) &&
                place_within_limit(chart, (weight_t)(extent.end - extent.start), notes);
    chart->tracks = NULL;
    tracks_deinit(&tracks);
    if (!fits) {
        notes_remark(notes, "the flame chart has no clock, since too much ran at the same time");
        free(layout->moment_frames);
        layout->moment_frames = NULL;
    }
    return fits;
}

void chart_init(struct layout *layout, const struct tree *tree, struct notes *notes)
{
    *layout = (struct layout){tree};
    struct chart chart = {
        .layout = layout,
        .tree = tree,
        .most_frames = tree->moments.count ? MAX_FRAMES + tree_size(tree) : SIZE_MAX,
        .preorder = preorder_positions(tree),
        .open_frames = memory_new(tree_size(tree), sizeof *chart.open_frames),
    };
    memset(chart.open_frames, 0xff, tree_size(tree) * sizeof *chart.open_frames);
    if (!tree->moments.count || !place_on_clock(&chart, notes))
        place_within_limit(&chart, tree_sum(tree, COLUMN_SELF), notes);
    layout_sum_totals(layout);

    array_deinit(&chart.slice);
    array_deinit(&chart.entered);
    free(chart.open_frames);
    free(chart.preorder);
}
