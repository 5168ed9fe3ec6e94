#include "collapse/ftrace/stacks/parser.h"

#include "collapse/ftrace/stacks/stage.h"
#include "collapse/ftrace/text/stacks.h"
#include "collapse/signatures.h"

static void *create(const void *settings, struct sink *sink)
{
    return stack_reader_create(stack_stage_create(settings, sink));
}

const struct format ftrace_format = {
    .signature = &ftrace_signature,
    .record = "stack",
    .settings_size = sizeof(struct tracecmd_settings),
    .wrong_text = "no line is an ftrace event or starts a stack trace; give the output of "
                  "`trace-cmd report` or tracefs's `trace`, or try collapse-guess",
    .create = create,
    .line = stack_reader_line,
    .end_of_file = stack_reader_end_of_file,
    .finish = stack_reader_finish,
    .destroy = stack_reader_destroy,
};
