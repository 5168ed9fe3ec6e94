#include "render/top/listing.h"

#include <inttypes.h>
#include <limits.h>
#include <unistd.h>

#include "common/input/input.h"
#include "common/view/transform.h"

/* Lines with no weight are shown this far from one that has some. */
#define CONTEXT_LINES 5

#define CODE_NAME                                                                                  \
    "(?i)/include/c\\+\\+/|\\.(?:[ch](?:c|h|pp|xx|\\+\\+)?|[it]pp|tcc|in[cl]|def|cuh?|mm?|s|asm|"  \
    "[ly]y?|f(?:or|\\d\\d)?|ad[abs]|pas|d|go|rs|zig|nim|swift|[cf]s|java|kts?|scala|clj[cs]?|"     \
    "groovy|[cm]?[jt]sx?|dart|py[xi]?|rb|php|p[lm]|lua|jl|r|hs|mli?|erl|exs?|el|lisp|sh)$"

enum source_problem {
    SOURCE_MISSING,
    SOURCE_OUTSIDE,
    SOURCE_NOT_CODE,
    SOURCE_SECRET,
    SOURCE_NEWER,
    SOURCE_SHORTER,
    SOURCE_PROBLEMS,
};

static const struct {
    const char *statement;
    const char *advice;
    bool names_folder; /* the advice ends in --source-dir= and the file's folder */
} wordings[SOURCE_PROBLEMS] = {
    [SOURCE_MISSING] = {"cannot read the source file", "; give its folder with --source-dir"},
    [SOURCE_OUTSIDE] = {"not printing the source file",
                        ", which is outside the working folder or in a hidden one; allow it with",
                        true},
    [SOURCE_NOT_CODE] = {"not printing",
                         ", which is not named like source code; if it is code, allow it with",
                         true},
    [SOURCE_SECRET] = {"not printing", ", which is hidden, a key, empty, or no regular file"},
    [SOURCE_NEWER] = {"the profile is older than", ", so the weights may be on the wrong lines"},
    [SOURCE_SHORTER] = {"the profile names a line past the end of",
                        ", so this is not the source that was recorded"},
};

/* A line of source that has weight. */
struct hit {
    struct frame frame;
    uint32_t line;
    struct ranking_row row;
};

typedef ARRAY(struct hit) hit_list;

struct listing {
    const struct table_style *style;
    ARRAY(char *) folders; /* real paths: each --source-dir, and last the working folder */
    time_t profile_time;   /* 0 where the profile is no file */

    ARRAY(struct str) lines; /* of the file that was loaded last; none if it was refused */
    struct buffer text;

    struct {
        size_t count;
        char *first; /* a path */
    } problems[SOURCE_PROBLEMS];

    ranking rows; /* of the table that is being made */
    struct arena labels;
    struct buffer label;
};

static char *real_path_in(const char *folder, struct str name)
{
    struct buffer path = {0};
    buffer_printf(&path, "%s/%.*s", folder, STR_ARG(name));
    char *real = realpath(buffer_cstr(&path), NULL);
    buffer_deinit(&path);
    return real;
}

static void add_folder(struct listing *listing, const char *path)
{
    char *real = *path ? real_path_in(path, STR(".")) : NULL;
    if (!real)
        fail(STATUS_MISUSE, "cannot look for source in '%s', which is no folder", path);
    array_push(&listing->folders, real);
}

static void take_profile_time(struct listing *listing, const char *path)
{
    struct stat info;
    int failed = strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &info) : stat(path, &info);
    if (!failed && S_ISREG(info.st_mode) &&
        (!listing->profile_time || info.st_mtime < listing->profile_time))
        listing->profile_time = info.st_mtime;
}

struct listing *listing_create(const text_list *source_dirs, const struct command_line *line,
                               const struct table_style *style)
{
    struct listing *listing = memory_new(1, sizeof *listing);
    listing->style = style;
    array_for_each(folder, source_dirs)
        add_folder(listing, *folder);
    add_folder(listing, ".");
    array_for_each(path, &line->operands)
        take_profile_time(listing, *path);
    if (!line->operands.count)
        take_profile_time(listing, "-");
    return listing;
}

void listing_destroy(struct listing *listing)
{
    if (!listing)
        return;
    array_for_each(folder, &listing->folders)
        free(*folder);
    for (size_t i = 0; i < SOURCE_PROBLEMS; i++)
        free(listing->problems[i].first);
    array_deinit(&listing->folders);
    array_deinit(&listing->lines);
    buffer_deinit(&listing->text);
    array_deinit(&listing->rows);
    arena_deinit(&listing->labels);
    buffer_deinit(&listing->label);
    free(listing);
}

/* Always returns false, so that a caller that refuses the file can return the result. */
static bool count_problem(struct listing *listing, enum source_problem problem, struct str path)
{
    if (!listing->problems[problem].count++)
        listing->problems[problem].first = strndup(path.data, path.len);
    return false;
}

/*
 * The file's real path, or NULL. Caller frees. Source is often not where it was built, so for
 * "/build/mm/slab.c" each --source-dir is then tried with "build/mm/slab.c", "mm/slab.c", "slab.c".
 */
static char *resolve(const struct listing *listing, struct str name)
{
    bool is_absolute = str_first(name) == '/';
    char *real = is_absolute ? real_path_in("", name) : NULL;
    for (struct str tail = name; !real && tail.len && tail.len < PATH_MAX;
         str_take_until(&tail, '/')) {
        for (size_t i = 0; !real && i + 1 < listing->folders.count; i++)
            real = real_path_in(listing->folders.items[i], tail);
    }
    return real || is_absolute ? real : real_path_in(".", name);
}

static bool lies_openly_under(struct str path, const char *folder)
{
    struct str prefix = str_from(folder);
    str_eat_suffix(&prefix, STR("/"));
    return str_eat_prefix(&path, prefix) && str_first(path) == '/' &&
           !str_contains(path, STR("/."));
}

static bool may_read(struct listing *listing, struct str path)
{
    for (size_t i = 0; i + 1 < listing->folders.count; i++) {
        if (lies_openly_under(path, listing->folders.items[i]))
            return true;
    }
    struct pattern *code_name = pattern_builtin(CODE_NAME);
    bool is_code = pattern_match(code_name, path);
    pattern_destroy(code_name);
    if (!is_code)
        return count_problem(listing, SOURCE_NOT_CODE, path);
    return lies_openly_under(path, array_last(&listing->folders)) ||
           count_problem(listing, SOURCE_OUTSIDE, path);
}

static bool read_file(struct listing *listing, struct str name, const char *real)
{
    struct stat info;
    if (!real || stat(real, &info) != 0 || access(real, R_OK) != 0)
        return count_problem(listing, SOURCE_MISSING, name);
    /* The files of /proc pass for regular ones, but have no size. */
    struct str path = str_from(real);
    if (!S_ISREG(info.st_mode) || !info.st_size || str_first(str_basename(path)) == '.')
        return count_problem(listing, SOURCE_SECRET, name);
    if (!may_read(listing, path))
        return false;

    listing->text = input_read_whole(real);
    struct pattern *key = pattern_builtin("(?m)^-----BEGIN [A-Z ]*PRIVATE KEY");
    bool holds_key = pattern_match(key, buffer_str(&listing->text));
    pattern_destroy(key);
    if (holds_key)
        return count_problem(listing, SOURCE_SECRET, name);
    if (listing->profile_time && info.st_mtime > listing->profile_time)
        count_problem(listing, SOURCE_NEWER, name);
    return true;
}

/* Replaces `lines` with those of the file of `first`, whose other hits follow it up to `last`. */
static void load_file(struct listing *listing, const struct hit *first, const struct hit *last)
{
    struct str name = first->frame.file;
    uint32_t last_line = 0;
    for (const struct hit *hit = first; hit <= last && str_equal(hit->frame.file, name); hit++)
        last_line = hit->line > last_line ? hit->line : last_line;

    listing->lines.count = 0;
    buffer_deinit(&listing->text);
    char *real = resolve(listing, name);
    if (read_file(listing, name, real)) {
        for (struct str rest = buffer_str(&listing->text); rest.len;)
            array_push(&listing->lines, lines_take(&rest));
        if (last_line > listing->lines.count)
            count_problem(listing, SOURCE_SHORTER, name);
    }
    free(real);
}

/* Adds " --source-dir='/my src'", quoted for a shell. */
static void add_folder_option(struct buffer *out, struct str path)
{
    struct str folder = str_head(path, str_find_last_byte(path, '/') + 1);
    buffer_add(out, STR(" --source-dir='"));
    while (folder.len) {
        buffer_add(out, str_take_until(&folder, '\''));
        buffer_add(out, folder.len ? STR("'\\''") : STR("'"));
    }
}

/* Adds one note for each kind of problem that the files had. */
static void report_problems(const struct listing *listing, struct notes *notes)
{
    struct buffer text = {0};
    for (size_t i = 0; i < SOURCE_PROBLEMS; i++, text.len = 0) {
        const char *path = listing->problems[i].first;
        if (!path)
            continue;
        buffer_printf(&text, "%s %s", wordings[i].statement, path);
        if (listing->problems[i].count > 1)
            buffer_printf(&text, " (and %zu more)", listing->problems[i].count - 1);
        buffer_add(&text, str_from(wordings[i].advice));
        if (wordings[i].names_folder)
            add_folder_option(&text, str_from(path));
        notes_remark(notes, "%s", buffer_cstr(&text));
    }
    buffer_deinit(&text);
}

/* The addresses and discriminators of one line are one row. */
static void name_by_line(void *context, struct str text, struct buffer *out)
{
    (void)context;
    struct frame frame = frame_parse(text);
    frame.line = str_head(frame.line, str_find_byte(frame.line, ' '));
    frame.address = frame.module = STR("");
    frame.mark = '\0';
    if (frame.file.len && str_find_byte(frame.file, ':') == STR_NOWHERE)
        frame_print(out, &frame);
    else
        buffer_add(out, text);
}

static int compare_functions(const struct hit *a, const struct hit *b)
{
    int order = str_compare(a->frame.file, b->frame.file);
    return order ? order : str_compare(a->frame.function, b->frame.function);
}

static int by_place(const void *left, const void *right)
{
    const struct hit *a = left;
    const struct hit *b = right;
    int order = compare_functions(a, b);
    return order ? order : (a->line > b->line) - (a->line < b->line);
}

/* Sorted by file, function and line. Their texts belong to `by_line`. */
static hit_list find_hits(const struct tree *by_line, const struct search *functions,
                          struct notes *notes)
{
    ranking rows = ranking_make(by_line, RANK_FUNCTIONS, NULL, MEASURE_SELF);
    hit_list hits = {0};
    bool has_lines = false;
    array_for_each(row, &rows) {
        struct frame frame = frame_parse(row->name);
        has_lines |= frame.file.len > 0;
        if (frame.file.len && pattern_match(functions->pattern, frame.function))
            array_push(&hits, {frame, frame_line_number(&frame), *row});
    }
    if (rows.count && !has_lines)
        notes_remark(notes, "no function names its line; collapse with --srcline");
    else if (rows.count && !hits.count)
        notes_remark(notes, "no function with a source line matches %s", functions->source);
    array_deinit(&rows);
    array_sort(&hits, by_place);
    return hits;
}

/* A tab-separated row stands alone, so it names its function and file. */
static void add_row(struct listing *listing, struct ranking_row row, uint32_t line)
{
    struct buffer *label = &listing->label;
    label->len = 0;
    if (listing->style->is_tsv)
        buffer_add(label, row.name);
    else
        buffer_printf(label, "%4" PRIu32, line);
    struct str text =
        line && line <= listing->lines.count ? listing->lines.items[line - 1] : STR("");
    if (text.len)
        buffer_add(label, STR("  "));
    while (str_eat_prefix(&text, STR("\t")))
        buffer_add(label, STR("    "));
    buffer_add(label, text);
    row.name = arena_copy(&listing->labels, buffer_str(label));
    array_push(&listing->rows, row);
}

/* Adds the lines from `first` to `last`, as far as the file has them. */
static void add_context(struct listing *listing, int64_t first, int64_t last)
{
    if (listing->style->is_tsv)
        return;
    int64_t line_count = (int64_t)listing->lines.count;
    for (int64_t line = first > 1 ? first : 1; line <= last && line <= line_count; line++)
        add_row(listing, (struct ranking_row){0}, (uint32_t)line);
}

static void add_gap(struct listing *listing, int64_t above, int64_t below)
{
    if (below - above <= 2 * CONTEXT_LINES + 2) {
        add_context(listing, above + 1, below - 1);
        return;
    }
    add_context(listing, above + 1, above + CONTEXT_LINES);
    if (listing->lines.count && !listing->style->is_tsv)
        array_push(&listing->rows, {.name = STR(" ...")});
    add_context(listing, below - CONTEXT_LINES, below - 1);
}

static void add_function(struct listing *listing, const struct hit *first, const struct hit *last)
{
    add_context(listing, (int64_t)first->line - CONTEXT_LINES, (int64_t)first->line - 1);
    for (const struct hit *hit = first; hit <= last; hit++) {
        add_row(listing, hit->row, hit->line);
        if (hit < last)
            add_gap(listing, hit->line, hit[1].line);
    }
    add_context(listing, (int64_t)last->line + 1, (int64_t)last->line + CONTEXT_LINES);
}

static void write_function(struct listing *listing, const struct frame *frame,
                           struct output *output)
{
    struct buffer *out = &output->text;
    buffer_add_byte(out, '\n');
    buffer_add_cell(out, frame->function);
    buffer_add(out, STR(" in "));
    buffer_add_cell(out, frame->file);
    buffer_add_byte(out, '\n');
    table_write(output, &listing->rows, "line", listing->style);
    listing->rows.count = 0;
}

void listing_write(struct listing *listing, const struct tree *tree, const struct search *functions,
                   struct output *output, struct notes *notes)
{
    struct tree by_line;
    transform_rename(&by_line, tree, name_by_line, NULL);
    hit_list hits = find_hits(&by_line, functions, notes);
    const struct hit *first = hits.items;
    array_for_each(hit, &hits) {
        if (hit < &array_last(&hits) && compare_functions(hit, hit + 1) == 0)
            continue;
        if (first == hits.items || !str_equal(first[-1].frame.file, first->frame.file))
            load_file(listing, first, &array_last(&hits));
        add_function(listing, first, hit);
        if (!listing->style->is_tsv)
            write_function(listing, &hit->frame, output);
        first = hit + 1;
    }
    if (listing->style->is_tsv)
        table_write(output, &listing->rows, "line", listing->style);
    report_problems(listing, notes);
    tree_deinit(&by_line);
    array_deinit(&hits);
}
