#include "common/view/table.h"

#include "common/view/caption.h"
#include "common/view/number.h"
#include "common/view/utf8.h"

/* Where lines are cut, figures give way until this many columns are left for the names. */
#define MIN_NAME_WIDTH 38

enum figure {
    FIGURE_WEIGHT,
    FIGURE_SHARE,
    FIGURE_BEFORE,
    FIGURE_CHANGE,
    FIGURE_CHANGE_SHARE,
    FIGURE_RELATIVE,
    FIGURE_OWN,
};

struct table_column {
    const char *heading;
    enum measure measure;
    enum figure figure;
    size_t own_index;
    size_t width;
};

static const struct table_column plain_columns[] = {
    {"self", MEASURE_SELF, FIGURE_WEIGHT},
    {"self%", MEASURE_SELF, FIGURE_SHARE},
    {"total", MEASURE_TOTAL, FIGURE_WEIGHT},
    {"total%", MEASURE_TOTAL, FIGURE_SHARE},
};

static const struct table_column differential_columns[] = {
    {"self_before", MEASURE_SELF, FIGURE_BEFORE},
    {"self_after", MEASURE_SELF, FIGURE_WEIGHT},
    {"self_change", MEASURE_SELF, FIGURE_CHANGE},
    {"self_change%", MEASURE_SELF, FIGURE_CHANGE_SHARE},
    {"self_relative%", MEASURE_SELF, FIGURE_RELATIVE},
    {"total_before", MEASURE_TOTAL, FIGURE_BEFORE},
    {"total_after", MEASURE_TOTAL, FIGURE_WEIGHT},
    {"total_change", MEASURE_TOTAL, FIGURE_CHANGE},
    {"total_change%", MEASURE_TOTAL, FIGURE_CHANGE_SHARE},
    {"total_relative%", MEASURE_TOTAL, FIGURE_RELATIVE},
};

struct table {
    const struct table_style *style;
    const ranking *rows;
    ARRAY(struct table_column) columns;
    struct buffer cell;
};

static void choose_columns(struct table *table)
{
    const struct table_style *style = table->style;
    if (style->own_headings) {
        array_push(&table->columns, {"before", MEASURE_SELF, FIGURE_BEFORE});
        array_push(&table->columns, {"after", MEASURE_SELF, FIGURE_WEIGHT});
        for (size_t i = 0; style->own_headings[i]; i++)
            array_push(&table->columns, {style->own_headings[i], MEASURE_SELF, FIGURE_OWN, i});
        return;
    }
    if (!style->is_differential) {
        for (size_t i = 0; i < COUNT_OF(plain_columns); i++)
            array_push(&table->columns, plain_columns[i]);
        return;
    }
    /* Both measures would leave no room for the names on a screen, so only the sorted one shows. */
    for (size_t i = 0; i < COUNT_OF(differential_columns); i++) {
        struct table_column column = differential_columns[i];
        if ((style->is_tsv || column.measure == style->order) &&
            (style->shows_relative || column.figure != FIGURE_RELATIVE))
            array_push(&table->columns, column);
    }
}

/* Valid until the next call. */
static struct str format_cell(struct table *table, const struct table_column *column,
                              const struct ranking_row *row)
{
    struct buffer *cell = &table->cell;
    const weight_t *weights = row->weights[column->measure];
    enum figure figure = column->figure;
    cell->len = 0;
    if (figure == FIGURE_OWN) {
        table->style->print_own_cell(cell, table->style, (size_t)(row - table->rows->items),
                                     column->own_index);
        return buffer_str(cell);
    }
    if (!ranking_row_has_weight(row))
        return STR("");
    if (figure == FIGURE_RELATIVE && !weights[COLUMN_BEFORE] && weights[COLUMN_SELF])
        return STR("new");

    weight_t weight = weights[figure == FIGURE_BEFORE ? COLUMN_BEFORE : COLUMN_SELF];
    if (figure == FIGURE_CHANGE || figure == FIGURE_CHANGE_SHARE || figure == FIGURE_RELATIVE)
        weight = number_add_sign(cell, weights[COLUMN_BEFORE], weight);

    weight_t whole = figure == FIGURE_RELATIVE ? weights[COLUMN_BEFORE] : table->style->whole;
    if (figure == FIGURE_SHARE || figure == FIGURE_CHANGE_SHARE || figure == FIGURE_RELATIVE)
        buffer_printf(cell, "%.2f%s", weight_percent(weight, whole),
                      table->style->is_tsv ? "" : "%");
    else if (table->style->is_tsv)
        weight_print(cell, weight);
    else
        number_add_weight(cell, weight, table->style->unit);
    return buffer_str(cell);
}

static void fit_columns(struct table *table, const ranking *rows)
{
    array_for_each(column, &table->columns) {
        column->width = strlen(column->heading);
        array_for_each(row, rows) {
            size_t width = format_cell(table, column, row).len;
            if (width > column->width)
                column->width = width;
        }
    }
}

static size_t width_of_figures(const struct table *table)
{
    size_t width = 0;
    array_for_each(column, &table->columns)
        width += column->width + 2;
    return width;
}

static void drop_columns(struct table *table, enum figure figure)
{
    size_t kept = 0;
    array_for_each(column, &table->columns) {
        if (column->figure != figure)
            table->columns.items[kept++] = *column;
    }
    table->columns.count = kept;
}

static void make_room_for_names(struct table *table)
{
    static const enum figure expendable[] = {FIGURE_CHANGE_SHARE, FIGURE_BEFORE, FIGURE_WEIGHT};
    uint64_t width = table->style->width;
    for (size_t i = 0; width && i < COUNT_OF(expendable); i++) {
        if (width_of_figures(table) + MIN_NAME_WIDTH > width)
            drop_columns(table, expendable[i]);
    }
}

static void add_cell(struct buffer *out, const struct table *table, size_t width, struct str cell)
{
    if (table->style->is_markdown)
        buffer_add(out, STR("| "));
    for (size_t filled = cell.len; filled < width; filled++)
        buffer_add_byte(out, ' ');
    buffer_add(out, cell);
    buffer_add(out, str_from(table->style->is_tsv ? "\t" : table->style->is_markdown ? " " : "  "));
}

/* Ends the line that began at `start`, and cuts it to the width. */
static void end_line(struct buffer *out, size_t start, const struct table_style *style)
{
    struct str line = str_skip(buffer_str(out), start);
    if (style->width && !style->is_tsv && utf8_fit_columns(line, style->width).len < line.len) {
        out->len = start + utf8_fit_columns(line, style->width - 1).len;
        buffer_add(out, STR("…"));
    }
    buffer_add_byte(out, '\n');
}

/* Only in a code span can text not be taken for a link, a tag or a mention. */
static void add_code_span(struct buffer *out, struct str text)
{
    struct buffer fence = {0};
    struct buffer code = {0};
    buffer_add_byte(&fence, '`');
    for (size_t i = 0; i < text.len; i++) {
        if (text.data[i] == '`')
            buffer_add_byte(&fence, '`');
        if (text.data[i] == '|')
            buffer_add_byte(&code, '\\');
        buffer_add_byte(&code, text.data[i]);
    }
    const char *blank = fence.len > 1 ? " " : "";
    buffer_printf(out, "%s%s", buffer_cstr(&fence), blank);
    buffer_add_cell(out, buffer_str(&code));
    buffer_printf(out, "%s%s", blank, buffer_cstr(&fence));
    buffer_deinit(&fence);
    buffer_deinit(&code);
}

void table_add_name(struct buffer *out, struct str name, const struct table_style *style)
{
    if (style->is_markdown)
        add_code_span(out, name);
    else if (style->is_tsv)
        buffer_add_tsv_cell(out, name);
    else
        buffer_add_cell(out, name);
}

static void add_headings(struct buffer *out, const struct table *table, const char *subject)
{
    size_t start = out->len;
    array_for_each(column, &table->columns)
        add_cell(out, table, column->width, str_from(column->heading));
    buffer_printf(out, table->style->is_markdown ? "| %s |\n" : "%s", subject);
    if (table->style->is_markdown) {
        array_for_each(column, &table->columns)
            add_cell(out, table, column->width, STR("---:"));
        buffer_add(out, STR("| --- |"));
    }
    end_line(out, start, table->style);
}

static void add_row(struct buffer *out, struct table *table, const struct ranking_row *row)
{
    size_t start = out->len;
    array_for_each(column, &table->columns)
        add_cell(out, table, column->width, format_cell(table, column, row));
    if (table->style->is_markdown)
        buffer_add(out, STR("| "));
    table_add_name(out, row->name, table->style);
    if (table->style->is_markdown)
        buffer_add(out, STR(" |"));
    end_line(out, start, table->style);
}

void table_write(struct output *output, const ranking *rows, const char *subject,
                 const struct table_style *style)
{
    ranking shown = *rows;
    if (style->most_rows && style->most_rows < shown.count)
        shown.count = style->most_rows;

    struct table table = {style, rows};
    choose_columns(&table);
    if (!style->is_tsv) {
        fit_columns(&table, &shown);
        make_room_for_names(&table);
    }

    struct buffer *out = &output->text;
    add_headings(out, &table, subject);
    array_for_each(row, &shown) {
        add_row(out, &table, row);
        output_drain(output);
    }
    if (shown.count < rows->count && !style->is_tsv)
        buffer_printf(out, "(and %zu more)\n", rows->count - shown.count);

    array_deinit(&table.columns);
    buffer_deinit(&table.cell);
}

void table_add_weights(struct buffer *out, const weight_t *weights, const struct table_style *style)
{
    if (style->is_differential) {
        number_add_weight(out, weights[COLUMN_BEFORE], style->unit);
        buffer_add(out, STR(" -> "));
    }
    number_add_weight(out, weights[COLUMN_SELF], style->unit);
    if (style->is_differential) {
        buffer_add(out, STR(" ("));
        number_add_weight(out, number_add_sign(out, weights[COLUMN_BEFORE], weights[COLUMN_SELF]),
                          style->unit);
        buffer_add_byte(out, ')');
    }
}

void table_add_caption(struct buffer *out, const struct tree *tree, const struct table_style *style)
{
    struct caption caption;
    caption_init(&caption, tree);
    const struct buffer *parts[] = {&caption.title, &caption.subtitle, &caption.warning};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i]->len) {
            buffer_add(out, STR(" | "));
            table_add_name(out, buffer_str(parts[i]), style);
        }
    }
    caption_deinit(&caption);
}
