#include "collapse/ftrace/latency/parser.h"

#include "collapse/ftrace/latency/stage.h"
#include "collapse/ftrace/text/calls.h"
#include "collapse/signatures.h"

static void *create(const void *settings, struct sink *sink)
{
    return call_reader_create(latency_stage_create(settings, sink));
}

const struct format funcgraph_format = {
    .signature = &funcgraph_signature,
    .record = "call",
    .settings_size = sizeof(struct ftracelat_settings),
    .wrong_text = "no line is a function_graph call; give the output of `trace-cmd report` or "
                  "tracefs's `trace` for that tracer, or try collapse-guess",
    .create = create,
    .line = call_reader_line,
    .end_of_file = call_reader_end_of_file,
    .finish = call_reader_finish,
    .destroy = call_reader_destroy,
};
