#include "render/driver.h"

enum status render_run(report_writer *write, const void *settings,
                       const struct folded_settings *reading, struct command_line *line)
{
    struct sink sink;
    sink_init(&sink);
    enum status status = folded_load(&sink, reading, line->operands.items, line->operands.count);
    folded_require_sums(&sink.tree);

    output_set_closed_pipe_status((int)status);
    if (command_line_may_write(line, status)) {
        struct output output;
        output_open(&output, line->output);
        write(&sink.tree, settings, &output, &sink.notes);
        output_close(&output);
    }
    if (!sink.records)
        notes_remark(&sink.notes, "no stacks in the input");
    notes_print(&sink.notes, line->verbosity);

    sink_deinit(&sink);
    command_line_deinit(line);
    return status;
}
