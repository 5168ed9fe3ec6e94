#include "collapse/ftrace/formats.h"

#include "collapse/ftrace/dat/reader.h"
#include "collapse/ftrace/text/reader.h"
#include "collapse/signatures.h"

/* How many events of a trace.dat decide which stage it is meant for. */
#define CENSUS_SIZE 20000

static struct detection judge(struct dat_census census)
{
    const struct signature *calls = census.calls ? &funcgraph_signature : NULL;
    const struct signature *stacks = census.stacks ? &ftrace_signature : NULL;
    return census.calls > census.stacks ? (struct detection){calls, stacks}
                                        : (struct detection){&ftrace_signature, calls};
}

static void ignore_event(struct trace_stage *stage, const struct trace_event *event)
{
    (void)stage;
    (void)event;
}

struct detection trace_dat_identify(struct source *source)
{
    struct sink sink;
    sink_init(&sink);
    struct trace_stage stage = {&sink, .take = ignore_event};
    struct dat_census census = dat_read(&stage, source, CENSUS_SIZE);
    sink_deinit(&sink);
    return judge(census);
}

/* The text reader only lends its stage. As with text, a file for the other stage is refused. */
static void read_dat(struct text_reader *reader, struct source *source, const struct signature *own)
{
    uint64_t records = reader->sink->records;
    struct dat_census census = dat_read(reader->stage, source, UINT64_MAX);
    const struct signature *kind = judge(census).kind;
    if (census.all && kind != own && reader->sink->records == records)
        source_report(source, SOURCE_REFUSED, "%s", kind->verdict);
}

static void read_dat_for_stacks(void *reader, struct source *source)
{
    read_dat(reader, source, &ftrace_signature);
}

static void read_dat_for_calls(void *reader, struct source *source)
{
    read_dat(reader, source, &funcgraph_signature);
}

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
    .binary = &trace_dat_signature,
    .read = read_dat_for_stacks,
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
    .binary = &trace_dat_signature,
    .read = read_dat_for_calls,
    .finish = text_reader_finish,
    .destroy = call_reader_destroy,
};
