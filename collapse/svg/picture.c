#include "collapse/svg/picture.h"

#include <math.h>

/* How far two edges may lie apart and be one. inferno's are percentages with four decimals. */
#define SAME_EDGE 1.5e-4

/* With more frames than this at one spot, a caller cannot be told. */
#define MAX_CANDIDATES 64

/* By default, frames are left out that are under 0.1 of 1180 pixels wide. */
#define NARROWEST_SHARE 11800

static const struct note_kind undrawn = {"frame",
                                         "counted as part of a caller, for not being drawn"};
static const struct note_kind unplaced = {
    "frame", "counted as part of a caller, since the picture does not tell their weight or place"};
static const struct note_kind rounded = {"frame",
                                         "whose callees weigh more, as rounding can cause"};

/* The frames of one row, by their left edges. */
struct row {
    struct drawn_frame *frames;
    size_t count;
};

static int compare_places(const void *left, const void *right)
{
    const struct drawn_frame *a = left;
    const struct drawn_frame *b = right;
    if (a->y != b->y)
        return a->y < b->y ? -1 : 1;
    if (a->left != b->left)
        return a->left < b->left ? -1 : 1;
    return (a->right > b->right) - (a->right < b->right);
}

static size_t count_starting_by(struct row row, double x)
{
    size_t low = 0;
    for (size_t high = row.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (row.frames[middle].left <= x)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* NULL unless exactly one frame can be the caller. Several touch a frame that is drawn 0 wide. */
static struct drawn_frame *find_caller(struct row row, const struct drawn_frame *frame)
{
    double middle = (frame->left + frame->right) / 2;
    size_t end = count_starting_by(row, middle + SAME_EDGE);
    struct drawn_frame *caller = NULL;
    for (size_t i = end; i-- > 0 && row.frames[i].right >= middle - SAME_EDGE;) {
        struct drawn_frame *candidate = &row.frames[i];
        if (end - i > MAX_CANDIDATES)
            return NULL;
        if (candidate->name != NO_NAME && candidate->total < frame->total)
            continue;
        if (caller)
            return NULL;
        caller = candidate;
    }
    return caller;
}

static void place(struct drawn_frame *frame, struct drawn_frame *caller, struct sink *sink)
{
    frame->is_placed = frame->name != NO_NAME && caller && caller->is_placed;
    if (!frame->is_placed) {
        sink_note(sink, &unplaced);
        return;
    }
    frame->stack = sink_push(sink, caller->stack, frame->name);
    caller->has_gap |= caller->callees && frame->left - caller->callees_right > 2 * SAME_EDGE;
    caller->callees = weight_add(caller->callees, frame->total);
    caller->callees_right = frame->right;
}

static bool is_next_row(const struct drawn_frame *frame, const struct drawn_frame *caller)
{
    return frame->y > caller->y && frame->y - caller->y < 1.5 * (caller->height + 1);
}

static void place_by_rows(struct picture *picture, struct sink *sink)
{
    array_sort(&picture->frames, compare_places);
    struct row below = {0};
    struct row row = {picture->frames.items};
    array_for_each(frame, &picture->frames) {
        if (frame->y != row.frames->y) {
            below = is_next_row(frame, row.frames) ? row : (struct row){0};
            row = (struct row){frame};
        }
        row.count++;
        if (!frame->is_placed)
            place(frame, find_caller(below, frame), sink);
    }
}

/*
 * flamegraph writes each frame after its caller. Rows alone would not do for its flame charts, in
 * which each thread starts at a row of its own.
 */
static void place_by_order(struct picture *picture, size_t root, struct sink *sink)
{
    struct drawn_frame *frames = picture->frames.items;
    ARRAY(size_t) path = {0};
    for (size_t i = root + 1; i < picture->frames.count; i++) {
        while (path.count && !is_next_row(&frames[i], &frames[array_last(&path)]))
            path.count--;
        place(&frames[i], &frames[path.count ? array_last(&path) : root], sink);
        array_push(&path, i);
    }
    array_deinit(&path);
}

/*
 * For a picture that does not count its undrawn frames. flamegraph.pl and inferno draw a frame's
 * callees side by side up to its right edge, so a gap shows that one is missing.
 */
static bool may_lack_callees(const struct picture *picture, const struct drawn_frame *frame)
{
    bool has_gap =
        frame->has_gap || (frame->callees && frame->right - frame->callees_right > 2 * SAME_EDGE);
    return !picture->counts_undrawn && (frame->total > weight_of(NARROWEST_SHARE) ||
                                        (has_gap && !picture->lists_callers_first));
}

static void add_own_weight(const struct drawn_frame *frame, struct sink *sink)
{
    sink->records++;
    if (frame->callees > frame->total)
        sink_note(sink, &rounded);
    if (frame->callees >= frame->total)
        return;
    stack_id stack = frame->stack;
    if (stack == EMPTY_STACK)
        stack = sink_push_text(sink, stack, STR(HIDDEN_FRAME));
    sink_add_sample(sink, &(struct sample){stack, frame->total - frame->callees});
}

bool picture_fold(struct picture *picture, struct sink *sink)
{
    size_t root = 0;
    while (root < picture->frames.count && !picture->frames.items[root].is_root)
        root++;
    if (root == picture->frames.count)
        return false;

    if (picture->input_total)
        picture->frames.items[root].total = picture->input_total;

    /* From here on, y is the distance from the root, so an inverted graph is like any other. */
    double root_y = picture->frames.items[root].y;
    array_for_each(frame, &picture->frames) {
        frame->y = fabs(frame->y - root_y);
        frame->is_placed = frame->is_root && frame->y == 0;
    }
    if (picture->lists_callers_first)
        place_by_order(picture, root, sink);
    else
        place_by_rows(picture, sink);

    bool may_lack_frames = false;
    array_for_each(frame, &picture->frames) {
        if (frame->is_placed)
            add_own_weight(frame, sink);
        may_lack_frames |= may_lack_callees(picture, frame);
    }
    if (picture->undrawn)
        notes_count(&sink->notes, &undrawn, picture->undrawn, sink->at);
    if (may_lack_frames)
        notes_remark(&sink->notes,
                     "any frames that were too narrow to be drawn stay in their callers");
    return true;
}
