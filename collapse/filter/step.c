#include "collapse/filter/step.h"

#include "common/cli/spelling.h"

/* With no setter, the option parser would store the choice in a field, and a step has none. */
static bool accept_choice(void *field, const char *value, struct buffer *error)
{
    (void)field, (void)value, (void)error;
    return true;
}

const struct option filter_step_options[] = {
    [STEP_KEEP] = {"keep", .value = "RE", .help = "keep only the stacks that have such a frame"},
    [STEP_DROP] = {"drop", .value = "RE", .help = "drop the stacks that have such a frame"},
    [STEP_HIDE] = {"hide", .value = "RE",
                   .help = "remove such frames; their own weight goes to the caller"},
    [STEP_FOCUS] = {"focus", .value = "RE",
                    .help = "keep the stacks with such a frame, rooted at the outermost one"},
    [STEP_PRUNE] = {"prune", .value = "RE",
                    .help = "cut off what such a frame calls; the weight stays on it"},
    [STEP_REPLACE] = {"replace", .value = "s/RE/TEXT/[g]",
                      .help = "rename frames; TEXT may use $1"},
    [STEP_RECURSIVE] = {"recursive", .help = "merge a frame with a caller of the same name"},
    [STEP_REVERSE] = {"reverse", .help = "put each stack's innermost frame at its root"},
    [STEP_MAX_DEPTH] = {"max-depth", .value = "N",
                        .help = "cut stacks off after N frames; the weight stays on the last"},
    [STEP_MIN_WEIGHT] = {"min-weight", .value = "N[%]",
                         .help = "drop the stacks that weigh less than N, or N% of the total"},
    [STEP_BY_FILE] = {"by-file", .help = "give each input a root frame with its name"},
    [STEP_GROUP] = {"group", .value = "PART", .choices = frame_part_names, .set = accept_choice,
                    .help = "name each frame by its function, line, file or module alone"},
    [STEP_SHORT] = {"short",
                    .help = "remove template and generic arguments, and Java's return types"},
    [STEP_SINCE] = {"since", .value = "T", .help = "keep what fell at T or later"},
    [STEP_UNTIL] = {"until", .value = "T", .help = "keep what fell before T"},
    {0},
};

/* Takes "RE/" off the front, passing over "\/". */
static bool take_delimited(struct str *text, char delimiter, struct str *part)
{
    for (size_t at = 0; at < text->len; at += text->data[at] == '\\' ? 2 : 1) {
        if (text->data[at] == delimiter) {
            *part = str_head(*text, at);
            *text = str_skip(*text, at + 1);
            return true;
        }
    }
    return false;
}

/* PCRE2 knows no backslash in a replacement, but people bring sed's \1 and Perl's \$. */
static void translate_escapes(struct buffer *out, struct str text)
{
    for (size_t at = 0; at < text.len; at++) {
        bool is_escaped = text.data[at] == '\\';
        char c = text.data[is_escaped ? ++at : at];
        if (is_escaped && is_digit(c))
            buffer_printf(out, "${%c}", c);
        else if (is_escaped && c == '$')
            buffer_add(out, STR("$$"));
        else
            buffer_add_byte(out, c);
    }
}

/* "s/^JS:[*~]//g", or with any other punctuation for the slashes. */
static bool parse_substitution(struct filter_step *step, struct str rest, struct buffer *error)
{
    bool is_substitution = str_eat_prefix(&rest, STR("s"));
    char delimiter = str_first(rest);
    rest = str_skip(rest, 1);

    struct str source;
    struct str text;
    if (!is_substitution || is_word(delimiter) || !take_delimited(&rest, delimiter, &source) ||
        !take_delimited(&rest, delimiter, &text) || (rest.len && !str_equal(rest, STR("g")))) {
        buffer_add(error, STR("wants s/RE/TEXT/ or s/RE/TEXT/g; write a slash in either as \\/"));
        return false;
    }
    translate_escapes(&step->replacement, text);
    step->replaces_all = rest.len > 0;
    step->pattern = pattern_compile(source, error);
    return step->pattern != NULL;
}

static bool parse_least_weight(struct filter_step *step, struct str number, struct buffer *error)
{
    step->least_is_percent = str_eat_suffix(&number, STR("%"));
    weight_t most = weight_of(step->least_is_percent ? 100 : UINT64_MAX);
    if (weight_parse(number, &step->least) && step->least <= most)
        return true;
    buffer_add(error, STR("wants a weight, as in 20, or a percentage up to 100, as in 0.5%"));
    return false;
}

bool filter_step_init(struct filter_step *step, enum step_kind kind, const char *argument,
                      struct buffer *error)
{
    *step = (struct filter_step){.kind = kind, .argument = argument};
    switch (kind) {
    case STEP_RECURSIVE:
    case STEP_REVERSE:
    case STEP_BY_FILE:
    case STEP_SHORT:
        return true;
    case STEP_GROUP:
        step->part = (enum frame_part)spelling_choose(str_from(argument), frame_part_names, error);
        return (int)step->part >= 0;
    case STEP_REPLACE:
        return parse_substitution(step, str_from(argument), error);
    case STEP_MAX_DEPTH:
        return option_positive(&step->depth, argument, error);
    case STEP_MIN_WEIGHT:
        return parse_least_weight(step, str_from(argument), error);
    case STEP_SINCE:
    case STEP_UNTIL:
        return time_bound_parse(str_from(argument), &step->bound, error);
    default:
        step->pattern = pattern_compile(str_from(argument), error);
        return step->pattern != NULL;
    }
}

void filter_step_deinit(struct filter_step *step)
{
    pattern_destroy(step->pattern);
    buffer_deinit(&step->replacement);
}

/* Applies --replace to a frame's name, and keeps its mark. */
static void substitute(void *context, struct str text, struct buffer *out)
{
    const struct filter_step *step = context;
    struct str bare = frame_without_last_mark(text);
    pattern_replace(step->pattern, bare, buffer_str(&step->replacement), step->replaces_all, out);
    if (str_equal(buffer_str(out), bare)) {
        buffer_set(out, text);
        return;
    }
    /* Blanks at either end of a line would not survive the next reader. */
    struct str trimmed = str_trim(buffer_str(out));
    out->len = trimmed.len;
    if (trimmed.len) {
        memmove(out->data, trimmed.data, trimmed.len);
        buffer_add(out, str_skip(text, bare.len));
    }
}

/* Never 0: a stack passes by either column, and would always pass by one in which it weighs 0. */
static weight_t least_weight(const struct filter_step *step, const struct tree *tree,
                             enum column column)
{
    weight_t least = step->least;
    if (step->least_is_percent)
        least = weight_scale(tree_sum(tree, column), least, weight_of(100));
    return least ? least : 1;
}

static void apply_to_matches(struct filter_step *step, struct tree *tree)
{
    bool *matches = frame_match_all(&tree->names, step->pattern);
    if (step->kind == STEP_HIDE)
        transform_hide(tree, tree, matches);
    else if (step->kind == STEP_PRUNE)
        transform_prune(tree, tree, matches);
    else if (step->kind == STEP_FOCUS)
        transform_focus(tree, tree, matches, FOCUS_OUTERMOST, &step->left_out);
    else
        transform_select(tree, tree, matches, step->kind == STEP_KEEP, &step->left_out);
    free(matches);
}

/* `extent` is that of the input, whatever earlier steps have left of it. */
static void apply_step(struct filter_step *step, struct tree *tree, struct interval extent,
                       struct notes *notes)
{
    struct interval kept = {0, INT64_MAX};
    switch (step->kind) {
    case STEP_REPLACE:
        transform_rename(tree, tree, substitute, step);
        break;
    case STEP_RECURSIVE:
        transform_merge_recursion(tree, tree);
        break;
    case STEP_REVERSE:
        transform_reverse(tree, tree);
        break;
    case STEP_MAX_DEPTH:
        transform_limit_depth(tree, tree, step->depth);
        break;
    case STEP_MIN_WEIGHT:
        transform_select_heavy(tree, tree, least_weight(step, tree, COLUMN_SELF),
                               least_weight(step, tree, COLUMN_BEFORE), &step->left_out);
        break;
    case STEP_BY_FILE:
        transform_add_root(tree, tree, str_from(step->argument));
        break;
    case STEP_GROUP:
        transform_group(tree, tree, step->part, notes);
        break;
    case STEP_SHORT:
        transform_shorten_names(tree, tree);
        break;
    case STEP_SINCE:
    case STEP_UNTIL:
        *(step->kind == STEP_SINCE ? &kept.start : &kept.end) =
            time_bound_resolve(step->bound, extent);
        transform_select_interval(tree, tree, kept, &step->left_out);
        break;
    default:
        apply_to_matches(step, tree);
    }
}

static bool suits_times(const struct time_bound *bound, const struct tree *tree,
                        struct buffer *error)
{
    const char *clock = tree->units.clock;
    if (tree->is_differential)
        buffer_add(error, STR("a differential has no times; cut each profile before folded-diff"));
    else if (!tree->moments.count && tree_sum(tree, COLUMN_SELF))
        buffer_add(error, STR("the input has no times; collapse it with --timestamps"));
    else if (bound->kind == BOUND_DATE && *clock && strcmp(clock, CALENDAR_CLOCK) != 0)
        buffer_printf(error, "the input's clock is %s, so give seconds and not a date", clock);
    return !error->len;
}

const struct filter_step *filter_apply(struct filter_step *steps, size_t count, struct tree *tree,
                                       struct notes *notes, struct buffer *error)
{
    for (size_t i = 0; i < count; i++) {
        if (steps[i].bound.kind != BOUND_NONE && !suits_times(&steps[i].bound, tree, error))
            return &steps[i];
    }
    struct interval extent = tree_extent(tree);
    for (size_t i = 0; i < count; i++) {
        apply_step(&steps[i], tree, extent, notes);
        if (steps[i].pattern && pattern_failed(steps[i].pattern, error))
            return &steps[i];
    }
    return NULL;
}
