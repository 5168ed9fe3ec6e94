#include "collapse/driver.h"

#include "common/folded/folded.h"
#include "common/input/input.h"

const struct option header_options[] = {
    {"header", .help = "begin with a comment that names the unit of the weights"},
    {0},
};

const struct option time_options[] = {
    {"timestamps", .help = "keep when each piece of weight fell, for the time axis"},
    {0},
};

void collapse_init_sink(struct sink *sink, const struct command_line *line)
{
    sink_init(sink);
    array_for_each(use, &line->uses) {
        sink->tree.keeps_times |= use->option == time_options;
        sink->tree.units.is_stated |= use->option == header_options || use->option == time_options;
    }
}

static void note_lines_written(struct sink *sink, size_t lines)
{
    weight_t total = tree_sum(&sink->tree, COLUMN_SELF);
    struct buffer weight = {0};
    if (weight_overflowed(total))
        buffer_add(&weight, STR("2^64 or more"));
    else
        weight_print(&weight, total);
    notes_total(&sink->notes, "wrote %zu line%s with a total weight of %s", lines, plural(lines),
                buffer_cstr(&weight));
    buffer_deinit(&weight);
}

static bool may_write(const struct command_line *line, enum status status)
{
    if (command_line_may_write(line, status))
        return true;
    message("%s is not written; without -o, what could be read goes to standard output",
            line->output);
    return false;
}

static void print_notes(struct sink *sink, const char *record, const struct command_line *line)
{
    /* Waits have a weight even where nothing was sampled. */
    if (!sink->records && !tree_sum(&sink->tree, COLUMN_SELF))
        notes_remark(&sink->notes, "no %ss in the input", record);
    notes_print(&sink->notes, line->verbosity);
}

void collapse_deliver_table(struct sink *sink, struct str table, const char *record,
                            const struct command_line *line, enum status status)
{
    if (may_write(line, status))
        output_write_whole(line->output, table);
    print_notes(sink, record, line);
}

void collapse_deliver(struct sink *sink, const char *record, const struct command_line *line,
                      enum status status)
{
    if (may_write(line, status))
        note_lines_written(sink, folded_save(&sink->tree, line->output));
    print_notes(sink, record, line);
}

enum status collapse_read(struct sink *sink, const struct format *format, const void *settings,
                          const struct command_line *line, size_t threads)
{
    struct input input = {format, settings, line->operands.items, line->operands.count,
                          threads ? threads : input_default_threads()};
    collapse_init_sink(sink, line);
    return input_read(&input, sink);
}

enum status collapse_run(const struct format *format, const void *settings,
                         struct command_line *line, size_t threads)
{
    struct sink sink;
    enum status status = collapse_read(&sink, format, settings, line, threads);
    collapse_deliver(&sink, format->record, line, status);
    sink_deinit(&sink);
    command_line_deinit(line);
    return status;
}
