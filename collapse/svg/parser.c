/*
 * A frame in an SVG is a rectangle with a caption, which is the title before it or, in the oldest
 * graphs, the argument of an onmouseover:
 *
 *     <g><title>read (1,234 samples, 5.67%)</title><rect x="10.0" y="37" width="66.9" height="15"/>
 *
 * The caption has the frame's total, and its caller is the frame that it touches in the next row
 * towards the root.
 */
#include "collapse/svg/parser.h"

#include <expat.h>
#include <math.h>

#include "collapse/signatures.h"

/* A differential adds its change: "read (1,234 samples, 5.67%; +0.12%)". */
#define CAPTION                                                                                    \
    "(?s)^(?<name>.*) \\((?:-?\\d++ sample weight, )?(?<weight>\\d[\\d,.]*+) (?<unit>.{0,64}?), "  \
    "(?<share>[\\d.]++)%(?<change>; [^()]*+)?\\)$"

/* How far two edges may lie apart and be one. inferno's are percentages with four decimals. */
#define SAME_EDGE 1.5e-4

/* With more frames than this at one spot, a caller cannot be told. */
#define MAX_CANDIDATES 64

/* By default, frames are left out that are under 0.1 of 1180 pixels wide. */
#define NARROWEST_SHARE 11800

struct drawn_frame {
    double left;
    double right;
    double y;
    double height;
    name_id name; /* NO_NAME if its caption was replaced, and gives no weight */
    weight_t total;
    bool is_root; /* "all" */

    /* For fold_picture(). */
    bool is_placed;
    stack_id stack;
    weight_t callees;
    double callees_right; /* where the last of them ends */
    bool has_gap;         /* between two of them */
};

/* One file. */
struct picture {
    struct sink *sink;
    struct source *source;
    XML_Parser xml;
    uint64_t bytes_fed;
    struct pattern *caption;
    struct buffer title;
    bool is_in_title;
    bool has_begun;
    bool is_differential;
    ARRAY(struct drawn_frame) frames; /* in the order of the file */

    /* What only flamegraph's pictures tell. */
    bool lists_callers_first;
    bool counts_undrawn;
    uint64_t undrawn;
    weight_t input_total; /* if --total has made the root wider than that, and otherwise 0 */
};

static const struct note_kind undrawn = {"frame",
                                         "counted as part of a caller, for not being drawn"};
static const struct note_kind unplaced = {
    "frame", "counted as part of a caller, since the picture does not tell their weight or place"};
static const struct note_kind rounded = {"frame",
                                         "whose callees weigh more, as rounding can cause"};

static struct str attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2) {
        if (strcmp(attributes[0], name) == 0)
            return str_from(attributes[1]);
    }
    return STR("");
}

/* "12.5" or "12.5%". All of a picture's frames have the same unit. */
static double coordinate(const char **attributes, const char *name)
{
    double value = strtod(attribute(attributes, name).data, NULL);
    return isfinite(value) ? value : 0;
}

static void read_caption(struct picture *picture, struct drawn_frame *frame, char mark)
{
    const struct pattern *match = picture->caption;
    if (!weight_parse_grouped(pattern_named(match, "weight"), &frame->total))
        return;
    frame->name =
        sink_frame(picture->sink, &(struct frame){pattern_named(match, "name"), .mark = mark});
    frame->is_root = str_equal(pattern_named(match, "share"), STR("100"));
    if (pattern_named(match, "change").len && !picture->is_differential) {
        picture->is_differential = true;
        notes_remark(&picture->sink->notes, "%s is a differential, whose widths alone are folded",
                     picture->source->name);
    }

    /* "samples" is what a graph says when it was told no unit. */
    struct str unit = pattern_named(match, "unit");
    if (frame->is_root && str_all(unit, is_word) && !str_equal(unit, STR("samples")))
        sink_state_unit(picture->sink, unit);
}

static void add_rectangle(struct picture *picture, const char **attributes)
{
    /* inferno gives the exact place too, in weight. */
    bool is_exact = attribute(attributes, "fg:w").len;
    struct drawn_frame frame = {.left = coordinate(attributes, is_exact ? "fg:x" : "x"),
                                .y = coordinate(attributes, "y"),
                                .height = coordinate(attributes, "height"),
                                .name = NO_NAME};
    frame.right = frame.left + coordinate(attributes, is_exact ? "fg:w" : "width");
    if (pattern_match(picture->caption, buffer_str(&picture->title)))
        read_caption(picture, &frame, str_first(attribute(attributes, "data-mark")));
    array_push(&picture->frames, frame);
}

static void on_start(void *state, const char *element, const char **attributes)
{
    struct picture *picture = state;
    bool is_rectangle = strcmp(element, "rect") == 0;
    struct str script = attribute(attributes, "onmouseover");
    if (!is_rectangle)
        picture->title.len = 0;
    if (str_eat_prefix(&script, STR("s('")) && str_eat_suffix(&script, STR("')")))
        buffer_set(&picture->title, script);
    if (is_rectangle && picture->title.len) {
        add_rectangle(picture, attributes);
        picture->title.len = 0;
    }

    if (!picture->has_begun)
        picture->lists_callers_first =
            str_contains(attribute(attributes, "class"), STR("flamefold-"));
    if (strcmp(element, "metadata") == 0 &&
        str_to_u64(attribute(attributes, "data-undrawn"), &picture->undrawn)) {
        picture->counts_undrawn = true;
        weight_parse_grouped(attribute(attributes, "data-total"), &picture->input_total);
    }
    picture->has_begun = true;
    picture->is_in_title = strcmp(element, "title") == 0;
}

static void on_end(void *state, const char *element)
{
    (void)element;
    ((struct picture *)state)->is_in_title = false;
}

static void on_text(void *state, const char *text, int len)
{
    struct picture *picture = state;
    if (picture->is_in_title)
        buffer_add(&picture->title, (struct str){text, (size_t)len});
}

/* No flame graph declares an entity, and one could stand for gigabytes or for another file. */
static void on_doctype(void *state, const char *name, const char *system, const char *public,
                       int has_declarations)
{
    struct picture *picture = state;
    (void)name, (void)system, (void)public;
    if (!has_declarations)
        return;
    source_report(picture->source, SOURCE_REFUSED,
                  "this SVG has declarations in its DOCTYPE, and no entity is expanded; give the "
                  "graph as it was first written");
    XML_StopParser(picture->xml, false);
}

/* False if expat has stopped. */
static bool feed(struct picture *picture, struct str text, bool is_last)
{
    picture->bytes_fed += text.len;
    if (XML_Parse(picture->xml, text.data, (int)text.len, is_last) == XML_STATUS_OK) {
        uint64_t pending = picture->bytes_fed - (uint64_t)XML_GetCurrentByteIndex(picture->xml);
        if (is_last || (pending <= MAX_LINE && picture->title.len <= MAX_LINE))
            return true;
        source_report(picture->source, SOURCE_FAILED,
                      "a tag or a title is over the limit of " MAX_LINE_TEXT "; remove it");
    } else if (XML_GetErrorCode(picture->xml) == XML_ERROR_NO_MEMORY) {
        out_of_memory();
    } else if (picture->has_begun) {
        source_report(picture->source, SOURCE_DAMAGED, "the SVG is %s in line %lu; fetch it again",
                      is_last ? "cut short" : "damaged", XML_GetCurrentLineNumber(picture->xml));
    }
    return false;
}

static void parse_xml(struct picture *picture)
{
    picture->xml = XML_ParserCreate(NULL);
    if (!picture->xml)
        out_of_memory();
    XML_SetUserData(picture->xml, picture);
    XML_SetElementHandler(picture->xml, on_start, on_end);
    XML_SetCharacterDataHandler(picture->xml, on_text);
    XML_SetStartDoctypeDeclHandler(picture->xml, on_doctype);

    struct reader reader = {.source = picture->source, .splits_lines = true};
    struct block block = {0};
    bool may_go_on = true;
    while (may_go_on && reader_next(&reader, &block, NULL))
        may_go_on = feed(picture, block_text(&block), false);
    if (may_go_on)
        feed(picture, STR(""), true);
    buffer_deinit(&block.bytes);
    reader_deinit(&reader);
    XML_ParserFree(picture->xml);
}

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

/* False if the picture has no root. */
static bool fold_picture(struct picture *picture, struct sink *sink)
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

static void read_file(void *sink, struct source *source)
{
    struct picture picture = {sink, source, .caption = pattern_builtin(CAPTION)};
    parse_xml(&picture);
    bool is_folded = !source_has_failed(source) && fold_picture(&picture, sink);
    if (!is_folded && source->offset && source->state == SOURCE_OK)
        source_report(source, SOURCE_REFUSED,
                      "this is no flame graph of flamegraph, flamegraph.pl or inferno");
    pattern_destroy(picture.caption);
    buffer_deinit(&picture.title);
    array_deinit(&picture.frames);
}

/* Nothing lasts from one file to the next, so the sink is all of the parser's state. */
static void *create(const void *settings, struct sink *sink)
{
    (void)settings;
    return sink;
}

static void destroy(void *sink)
{
    (void)sink;
}

const struct format svg_format = {
    .signature = &svg_signature,
    .record = "frame",
    .refuses_at_once = true,
    .create = create,
    .destroy = destroy,
    .read = read_file,
};
