#include "render/top/listing.h"

#include <inttypes.h>

#include "common/view/transform.h"

/* Lines with no weight are shown this far from one that has some. */
#define CONTEXT_LINES 5

/* A line of source that has weight. */
struct hit {
    struct frame frame;
    uint32_t line;
    struct ranking_row row;
};

typedef ARRAY(struct hit) hit_list;

struct listing {
    struct output *output;
    const struct table_style *style;
    struct source_files *files;

    ranking rows;
    struct arena labels;
    struct buffer label;
};

/* The addresses and discriminators of one line are one row. */
static void name_by_line(void *context, struct str text, struct buffer *out)
{
    (void)context;
    struct frame frame = frame_parse(text);
    struct str line = str_take_until(&frame.line, ' ');
    frame.line = line;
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

static void add_source_text(struct buffer *out, struct str text)
{
    for (; str_first(text) == '\t'; text = str_skip(text, 1))
        buffer_add(out, STR("    "));
    buffer_add(out, text);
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
    if (line && line <= listing->files->lines.count && listing->files->lines.items[line - 1].len) {
        buffer_add(label, STR("  "));
        add_source_text(label, listing->files->lines.items[line - 1]);
    }
    row.name = arena_copy(&listing->labels, buffer_str(label));
    array_push(&listing->rows, row);
}

/* Adds the lines from `first` to `last`, as far as the file has them. */
static void add_context(struct listing *listing, int64_t first, int64_t last)
{
    if (listing->style->is_tsv)
        return;
    int64_t line_count = (int64_t)listing->files->lines.count;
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
    if (listing->files->lines.count && !listing->style->is_tsv)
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

static void write_function(struct listing *listing, const struct frame *frame)
{
    struct buffer *out = &listing->output->text;
    buffer_add_byte(out, '\n');
    buffer_add_cell(out, frame->function);
    buffer_add(out, STR(" in "));
    buffer_add_cell(out, frame->file);
    buffer_add_byte(out, '\n');
    table_write(listing->output, &listing->rows, "line", listing->style);
    listing->rows.count = 0;
}

/* Loads the file of `first`, whose other hits follow it. */
static void load_file(struct source_files *files, const struct hit *first, const struct hit *last)
{
    uint32_t last_line = 0;
    for (const struct hit *hit = first;
         hit <= last && str_equal(hit->frame.file, first->frame.file); hit++)
        last_line = hit->line > last_line ? hit->line : last_line;
    source_files_load(files, first->frame.file, last_line);
}

void listing_write(struct output *output, const struct tree *tree, const struct search *functions,
                   const struct table_style *style, struct source_files *files, struct notes *notes)
{
    struct tree by_line;
    transform_rename(&by_line, tree, name_by_line, NULL);
    struct listing listing = {output, style, files};
    hit_list hits = find_hits(&by_line, functions, notes);
    const struct hit *first = hits.items;
    array_for_each(hit, &hits) {
        if (hit < &array_last(&hits) && compare_functions(hit, hit + 1) == 0)
            continue;
        if (first == hits.items || !str_equal(first[-1].frame.file, first->frame.file))
            load_file(files, first, &array_last(&hits));
        add_function(&listing, first, hit);
        if (!style->is_tsv)
            write_function(&listing, &hit->frame);
        first = hit + 1;
    }
    if (style->is_tsv)
        table_write(output, &listing.rows, "line", style);
    source_files_report(files, notes);

    tree_deinit(&by_line);
    array_deinit(&hits);
    array_deinit(&listing.rows);
    arena_deinit(&listing.labels);
    buffer_deinit(&listing.label);
}
