#include "collapse/ftrace/formats.h"

#include "collapse/ftrace/text/reader.h"
#include "collapse/signatures.h"

static void *create_for_stacks(const void *settings, struct sink *sink)
{
    return stack_reader_create(stack_stage_create(settings, sink));
}

const struct format ftrace_format = {
    .signature = &ftrace_signature,
    .record = "stack",
    .settings_size = sizeof(struct tracecmd_settings),
    .wrong_text = "no line is an ftrace event or starts a stack trace; give the output of "
                  "`trace-cmd report` or tracefs's `trace`, or try collapse-guess",
    .create = create_for_stacks,
    .line = stack_reader_line,
    .end_of_file = stack_reader_end_of_file,
    .finish = stack_reader_finish,
    .destroy = stack_reader_destroy,
};

static void *create_for_calls(const void *settings, struct sink *sink)
{
    return call_reader_create(latency_stage_create(settings, sink));
}

const struct format funcgraph_format = {
    .signature = &funcgraph_signature,
    .record = "call",
    .settings_size = sizeof(struct ftracelat_settings),
    .wrong_text = "no line is a function_graph call; give the output of `trace-cmd report` or "
                  "tracefs's `trace` for that tracer, or try collapse-guess",
    .create = create_for_calls,
    .line = call_reader_line,
    .end_of_file = call_reader_end_of_file,
    .finish = text_reader_finish,
    .destroy = text_reader_destroy,
};
