#include "common/folded/folded.h"

#include <inttypes.h>

#include "common/folded/header.h"
#include "common/folded/times.h"

/* A frame of the previous line's callers, and where its ';' ended in that line. */
struct step {
    node_id node;
    size_t end;
};

/*
 * "a;b 100 300" is either a differential's line, or a stack that ends in the frame "b 100". Only
 * the rest of the input can tell, so such lines are held back.
 */
struct held_line {
    node_id parent;
    struct str leaf; /* "b 100" */
    weight_t weight;
    const struct unit *unit;
    struct periods periods;
};

/* A file's lines, for telling folded text from other text that has some numbers in it. */
struct file_lines {
    const char *name;
    uint64_t stacks;
    uint64_t others;
    bool has_unit; /* in a header of its own */
};

/* With this many lines of two weights, a single line of one is damage wherever it stands. */
#define MANY_LINES 20

#define UNIT_ADVICE "put a header such as `# flamefold unit=ns` before it"

struct parser {
    struct sink *sink;
    const struct folded_settings *settings;

    struct buffer callers; /* of the previous line: "a;b;" */
    ARRAY(struct step) steps;

    bool may_be_differential;
    bool is_declared_plain; /* by a header */
    ARRAY(struct held_line) held;
    struct arena held_text;

    uint64_t lines_with_two_weights; /* counted until a second line has one */
    struct tally lines_with_one_weight;
    bool ends_with_one_weight;
    struct tally untimed_lines;
    ARRAY(struct file_lines) files;

    struct tally lines_with_no_unit; /* that stand before the first header */
    bool has_several_units;
    struct periods periods;     /* of the last header, in its unit */
    struct folded_header ahead; /* the last one in the blocks that were handed to any thread */
};

#define LAST_WEIGHT "[ \\t]\\d++(?:\\.\\d*+)?(?:[eE][+-]?\\d++)?$"

const struct signature folded_signature = {
    .verdict = "this is already folded; use flamegraph or folded-filter",
    .clues =
        (const struct clue[]){
            {CLUE_LAYOUT, "^(?!\\d+,\\d+,\\d+,)(?:[^;]*+;.*|\\S+)" LAST_WEIGHT},
            {CLUE_HINT, LAST_WEIGHT},
            {0},
        },
};

const struct option folded_options[] = {
    {"no-diff", .set = option_flag, .offset = offsetof(struct folded_settings, no_diff),
     .help = "take a second number on every line for the end of a name"},
    {0},
};

static const struct note_kind no_weight = {"line", "left out for not ending in a weight",
                                           "a folded line is `root;...;leaf WEIGHT`"};
static const struct note_kind no_stack = {"line", "left out for having a weight but no stack",
                                          NULL};
static const struct note_kind negative = {"line", "left out for a negative weight", NULL};
static const struct note_kind too_light = {"line", "left out for a weight that rounds to 0",
                                           "weights keep nine decimals, so use a smaller unit"};
static const struct note_kind bad_times = {
    "line", "kept without times, which are damaged or do not add up to the weight",
    "leave the last frame and the weight of a timed line as they are"};
static const struct note_kind untimed = {"line", "kept with no times, among timed lines",
                                         "collapse every input with --timestamps"};
static const struct note_kind cut_differential = {
    "line", "with one weight, so the others are not read as a differential",
    "if it is one, mend or remove that line; if not, give --no-diff"};

static void *create(const void *settings, struct sink *sink)
{
    struct parser *parser = memory_new(1, sizeof *parser);
    parser->sink = sink;
    parser->settings = settings;
    parser->may_be_differential = !parser->settings->no_diff;
    sink->tree.keeps_order = parser->settings->keeps_order;
    sink->tree.keeps_times = parser->settings->keeps_times;
    return parser;
}

static void destroy(void *state)
{
    struct parser *parser = state;
    buffer_deinit(&parser->callers);
    array_deinit(&parser->steps);
    array_deinit(&parser->held);
    arena_deinit(&parser->held_text);
    array_deinit(&parser->files);
    free(parser);
}

bool folded_take_weight(struct str *text, weight_t *weight)
{
    struct str rest = *text;
    struct str number = str_take_last_word(&rest);
    if (number.len == text->len || !weight_parse(number, weight))
        return false;
    *text = str_trim_end(rest);
    return true;
}

/*
 * The callee of `parent` that has this name. A leaf always loses its trailing blanks to the weight,
 * so a caller loses them too, or one function would get two names.
 */
static node_id descend(struct parser *parser, node_id parent, struct str name)
{
    struct tree *tree = &parser->sink->tree;
    if (!parser->settings->keeps_blanks)
        name = str_trim_end(name);
    if (parent == TREE_ROOT) /* also where damaged times stood before it */
        name = str_trim_start(name);
    return tree_child(tree, parent, names_intern(&tree->names, name));
}

/* The next frame is often the node's first callee, and comparing is cheaper than a look-up. */
static bool eat_first_callee(const struct tree *tree, node_id *node, struct str *callers)
{
    node_id callee = *node + 1;
    if (callee == tree_size(tree) || tree_parent(tree, callee) != *node)
        return false;
    struct str name = tree_text(tree, callee);
    if (name.len >= callers->len || callers->data[name.len] != ';' ||
        !str_starts_with(*callers, name))
        return false;
    *callers = str_skip(*callers, name.len + 1);
    *node = callee;
    return true;
}

static node_id take_caller(struct parser *parser, node_id parent, struct str *callers)
{
    if (eat_first_callee(&parser->sink->tree, &parent, callers))
        return parent;
    struct str name = str_take_until(callers, ';');
    if (!is_times_frame(name))
        return descend(parser, parent, name);
    sink_note(parser->sink, &bad_times);
    return parent;
}

/* Sorted lines share most of their callers, so start where this line parts from the last. */
static node_id find_callers(struct parser *parser, struct str callers)
{
    size_t shared = str_common_prefix(callers, buffer_str(&parser->callers));
    while (parser->steps.count && array_last(&parser->steps).end > shared)
        parser->steps.count--;

    struct step step = parser->steps.count ? array_last(&parser->steps) : (struct step){0};
    struct str rest = str_skip(callers, step.end);
    parser->callers.len = step.end;
    buffer_add(&parser->callers, rest);
    while (rest.len) {
        step.node = take_caller(parser, step.node, &rest);
        step.end = callers.len - rest.len;
        array_push(&parser->steps, step);
    }
    return step.node;
}

/* The node on which a line's weight falls. heaptrack ends each stack with a ';', and no name. */
static node_id find_leaf(struct parser *parser, node_id parent, struct str last_frame)
{
    const struct tree *tree = &parser->sink->tree;
    node_id leaf = parent;
    if (last_frame.len && !is_times_frame(last_frame))
        leaf = descend(parser, parent, last_frame);
    while (leaf != TREE_ROOT && !str_trim(tree_text(tree, leaf)).len)
        leaf = tree_parent(tree, leaf);
    return leaf == TREE_ROOT ? descend(parser, TREE_ROOT, STR(HIDDEN_FRAME)) : leaf;
}

static void add_held(struct parser *parser)
{
    struct tree *tree = &parser->sink->tree;
    const struct unit *unit = unit_find(str_from(tree->units.weight));
    array_for_each(line, &parser->held) {
        struct str leaf = line->leaf;
        weight_t before = 0;
        if (tree->is_differential)
            folded_take_weight(&leaf, &before);
        uint64_t scale = unit_ratio(line->unit, unit);
        weight_t self = weight_multiply(line->weight, scale);
        before = weight_multiply(before, scale);
        tree_add_pair(tree, find_leaf(parser, line->parent, leaf), before, self);
        sampling_add(&tree->account.sampling, self, line->periods.self * (double)scale);
        sampling_add(&tree->account.sampling_before, before, line->periods.before * (double)scale);
    }
}

/* Once the input is known to be a differential or not, no line is held any more. */
static void stop_holding(struct parser *parser)
{
    add_held(parser);
    array_deinit(&parser->held);
    arena_deinit(&parser->held_text);
    parser->may_be_differential = false;
}

/* Also counts the lines of each kind, until two lines of one weight rule a differential out. */
static bool has_two_weights(struct parser *parser, struct str leaf)
{
    if (parser->lines_with_one_weight.count > 1)
        return false;
    weight_t weight;
    parser->ends_with_one_weight = !folded_take_weight(&leaf, &weight);
    if (parser->ends_with_one_weight)
        tally_add(&parser->lines_with_one_weight, 1, parser->sink->at);
    else
        parser->lines_with_two_weights++;
    return !parser->ends_with_one_weight;
}

static void add_times(struct parser *parser, node_id node, struct str last_frame, weight_t weight)
{
    struct sink *sink = parser->sink;
    moment_list *moments = &sink->tree.moments;
    size_t first = moments->count;
    if (!is_times_frame(last_frame))
        tally_add(&parser->untimed_lines, weight > 0, sink->at);
    else if (!times_parse(last_frame, node, weight, moments))
        sink_note(sink, &bad_times);
    for (size_t i = first; sink->scale > 1 && i < moments->count; i++)
        moment_multiply(&moments->items[i], sink->scale);
}

static struct str last_frame_of(struct str stack)
{
    size_t separator = str_find_last_byte(stack, ';');
    return separator == STR_NOWHERE ? stack : str_skip(stack, separator + 1);
}

static void add_stack(struct parser *parser, struct str stack, weight_t weight)
{
    struct sink *sink = parser->sink;
    struct str leaf = last_frame_of(stack);
    node_id parent = find_callers(parser, str_head(stack, stack.len - leaf.len));
    if (has_two_weights(parser, leaf) && parser->may_be_differential) {
        array_push(&parser->held, {parent, arena_copy(&parser->held_text, leaf), weight, sink->unit,
                                   parser->periods});
        return;
    }
    if (parser->may_be_differential)
        stop_holding(parser);
    node_id node = find_leaf(parser, parent, leaf);
    weight_t scaled = weight_multiply(weight, sink->scale);
    tree_add(&sink->tree, node, scaled);
    sampling_add(&sink->tree.account.sampling, scaled, parser->periods.self * (double)sink->scale);
    if (sink_keeps_times(sink))
        add_times(parser, node, leaf, weight);
}

static struct file_lines *lines_of_file(struct parser *parser, uint32_t input, const char *name)
{
    array_extend(&parser->files, (size_t)input + 1);
    parser->files.items[input].name = name;
    return &parser->files.items[input];
}

/* Headers may stand anywhere, since files get joined. Each holds for the lines that follow it. */
static void take_comment(struct parser *parser, struct str line)
{
    struct sink *sink = parser->sink;
    struct folded_header header = folded_header_parse(line);
    account_merge(&sink->tree.account, &header.account);
    sink->tree.units.is_stated |= header.has_fact;
    sink->tree.is_judged |= header.is_judged;
    while (header.changed.len)
        names_intern(&sink->tree.changed, str_take_until(&header.changed, ';'));

    const struct unit *unit = sink->unit;
    sink_merge_units(sink, &header.units);
    parser->has_several_units |= unit && unit != sink->unit;
    if (header.units.is_stated)
        parser->periods = header.periods;
    if (*header.units.weight)
        lines_of_file(parser, sink->at.input, sink->at.file)->has_unit = true;
    if (header.denies_differential) {
        stop_holding(parser);
        parser->is_declared_plain = true;
    }
}

static void note_bad_line(struct sink *sink, struct str line)
{
    struct str number = str_take_last_word(&line);
    weight_t weight;
    bool is_negative = str_eat_prefix(&number, STR("-"));
    if (!weight_parse(number, &weight))
        sink_note(sink, &no_weight);
    else
        sink_note(sink, is_negative ? &negative : &no_stack);
}

static bool is_zero_or_point(char c)
{
    return c == '0' || c == '.';
}

/* "0.0" is no loss, but "1e-12" is. */
static bool was_rounded_away(struct str line)
{
    struct str number = str_take_last_word(&line);
    str_take_while(&number, is_zero_or_point);
    return is_digit(str_first(number));
}

static void parse_line(void *state, struct str line)
{
    struct parser *parser = state;
    struct sink *sink = parser->sink;
    if (!line.len || str_equal(line, STR("#")))
        return;
    if (str_starts_with(line, STR("# "))) {
        take_comment(parser, line);
        return;
    }

    struct str stack = str_trim_start(line);
    struct file_lines *file = lines_of_file(parser, sink->at.input, sink->at.file);
    weight_t weight;
    if (!folded_take_weight(&stack, &weight)) {
        file->others++;
        note_bad_line(sink, line);
        return;
    }
    if (weight_overflowed(weight))
        sink_fail(sink, STATUS_FAILED,
                  "the weight overflows the limit of 2^64 - 1; use a larger unit");
    else if (!weight && was_rounded_away(line))
        sink_note(sink, &too_light);
    if (!*sink->tree.units.weight)
        tally_add(&parser->lines_with_no_unit, 1, sink->at);
    file->stacks++;
    sink->records++;
    add_stack(parser, stack, weight);
}

static bool has_one_weight(struct str line)
{
    line = str_trim_start(lines_take(&line));
    weight_t weight;
    if (str_first(line) == '#' || !folded_take_weight(&line, &weight))
        return false;
    struct str leaf = last_frame_of(line);
    return !folded_take_weight(&leaf, &weight);
}

/* Cuts between two lines of one weight, which tell both threads that this is no differential. */
static size_t find_cut(struct str lines)
{
    size_t last = str_find_last_byte(str_head(lines, lines.len - 1), '\n');
    if (last == STR_NOWHERE || !has_one_weight(str_skip(lines, last + 1)))
        return 0;
    size_t before = str_find_last_byte(str_head(lines, last), '\n');
    return before != STR_NOWHERE && has_one_weight(str_skip(lines, before + 1)) ? last + 1 : 0;
}

/* Gives the block's parser the header that holds at its start, and looks for the one at its end. */
static void preview(void *first, void *state, struct str lines)
{
    struct folded_header *ahead = &((struct parser *)first)->ahead;
    struct parser *parser = state;
    sink_merge_units(parser->sink, &ahead->units);
    parser->periods = ahead->periods;
    for (size_t hash; (hash = str_find_byte(lines, '#')) != STR_NOWHERE;) {
        bool starts_line = !hash || lines.data[hash - 1] == '\n';
        lines = str_skip(lines, hash);
        struct str comment = lines_take(&lines);
        if (!starts_line)
            continue;
        struct folded_header header = folded_header_parse(comment);
        if (*header.units.weight)
            ahead->units = header.units;
        if (header.units.is_stated)
            ahead->periods = header.periods;
    }
}

static void merge(void *into, const void *from)
{
    struct parser *parser = into;
    const struct parser *other = from;
    tally_add(&parser->lines_with_one_weight, other->lines_with_one_weight.count,
              other->lines_with_one_weight.first);
    tally_add(&parser->untimed_lines, other->untimed_lines.count, other->untimed_lines.first);
    tally_add(&parser->lines_with_no_unit, other->lines_with_no_unit.count,
              other->lines_with_no_unit.first);
    parser->has_several_units |= other->has_several_units;
    for (uint32_t input = 0; input < other->files.count; input++) {
        const struct file_lines *more = &other->files.items[input];
        if (!more->name)
            continue;
        struct file_lines *file = lines_of_file(parser, input, more->name);
        file->stacks += more->stacks;
        file->others += more->others;
        file->has_unit |= more->has_unit;
    }
}

/* Input with no stack at all is left to the driver, which has a message for it. */
static void refuse_other_text(struct parser *parser)
{
    array_for_each(file, &parser->files) {
        if (file->stacks && file->others > file->stacks)
            sink_fail(parser->sink, STATUS_MISUSE,
                      "%s: only %" PRIu64 " of %" PRIu64 " lines end in a weight, so this is not "
                      "folded text; try collapse-guess on it",
                      file->name, file->stacks, file->stacks + file->others);
    }
}

static void refuse_unknown_unit(struct parser *parser)
{
    if (!parser->has_several_units)
        return;
    struct sink *sink = parser->sink;
    if (parser->lines_with_no_unit.count) {
        sink->at = parser->lines_with_no_unit.first;
        sink_fail(sink, STATUS_MISUSE,
                  "this line has no unit, and later ones have several; " UNIT_ADVICE);
    }
    array_for_each(file, &parser->files) {
        if (file->stacks && !file->has_unit)
            sink_fail(sink, STATUS_MISUSE,
                      "%s: this file has no unit, and others have several; " UNIT_ADVICE,
                      file->name);
    }
}

static bool looks_like_cut_differential(const struct parser *parser)
{
    return !parser->settings->no_diff && !parser->is_declared_plain &&
           parser->lines_with_one_weight.count == 1 &&
           parser->lines_with_two_weights >= (parser->ends_with_one_weight ? 2 : MANY_LINES);
}

static void finish(void *state)
{
    struct parser *parser = state;
    struct sink *sink = parser->sink;
    refuse_other_text(parser);
    refuse_unknown_unit(parser);
    sink->tree.is_differential = parser->held.count > 0;
    stop_holding(parser);
    if (looks_like_cut_differential(parser))
        notes_add_tally(&sink->notes, &cut_differential, parser->lines_with_one_weight);
    if (!sink->tree.moments.count)
        return;
    notes_add_tally(&sink->notes, &untimed, parser->untimed_lines);
    if (sink->tree.keeps_order)
        tree_order_by_time(&sink->tree);
}

void folded_snapshot(struct tree *into, const void *state)
{
    struct parser parser = *(const struct parser *)state;
    struct sink copy = {0};
    tree_init_like(&copy.tree, &parser.sink->tree);
    tree_merge(&copy.tree, &parser.sink->tree); /* an empty tree gets the same ids */
    copy.tree.is_differential = parser.held.count > 0;
    parser.sink = &copy;
    add_held(&parser);
    *into = copy.tree;
}

const struct format folded_format = {
    .signature = &folded_signature,
    .record = "stack",
    .refuses_at_once = true,
    .wrong_text = "no line ends in a weight, so this is not folded text; try collapse-guess on it",
    .create = create,
    .line = parse_line,
    .parallel = &(const struct parallel_parsing){find_cut, merge, .preview = preview},
    .finish = finish,
    .destroy = destroy,
};
