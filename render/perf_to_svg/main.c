/*
 * perf-to-svg drives other programs: collapse-live, or perf and a collapser, for the stacks,
 * folded-filter for a range of time, and flamegraph. It goes by their output and exit status, and
 * never by what they say.
 */
#include <signal.h>
#include <unistd.h>

#include "common/io/output.h"
#include "render/perf_to_svg/live.h"
#include "render/perf_to_svg/perf/events.h"
#include "render/perf_to_svg/perf/recording.h"

static bool is_empty(int file)
{
    return lseek(file, 0, SEEK_END) == 0;
}

/* Runs a filter from the start of the stacks, and returns its exit status. */
static int run_filter(struct launch *filter, const struct request *request, struct streams streams)
{
    if (is_quiet(request))
        launch_add(filter, "--quiet");
    lseek(streams.input, 0, SEEK_SET);
    int status = process_wait(launch_start(filter, streams));
    close(streams.input);
    return status;
}

/* A filter that exits with 1 or 2 has said why. */
static _Noreturn void exit_after_filter(const char *name, int status)
{
    if (status != STATUS_FAILED && status != STATUS_MISUSE)
        fail(STATUS_FAILED, "%s ended with status %d, so no graph is drawn", name, status);
    exit(status);
}

/* Returns the stacks between --since and --until. */
static int select_range(const struct request *request, int stacks)
{
    struct launch filter = {0};
    launch_add_filter(&filter, "folded-filter");
    launch_add_valued(&filter, "--since", request->since);
    launch_add_valued(&filter, "--until", request->until);
    if (request->drops_times && !request->graph.flame_chart)
        launch_add_words(&filter, "--no-timestamps --header");

    int selected = memory_file();
    int status = run_filter(&filter, request, (struct streams){stacks, selected, STREAM_INHERIT});
    if (status != STATUS_OK)
        exit_after_filter("folded-filter", status);
    return selected;
}

static int run_flamegraph(const struct request *request, struct streams streams)
{
    const struct waiting_settings *waiting = &request->fold.sample.waiting;
    struct launch flamegraph = {0};
    launch_add_filter(&flamegraph, "flamegraph");
    launch_add(&flamegraph, "--no-diff");
    if (waiting->wall)
        launch_add(&flamegraph, "--colors=wall");
    else if (waiting->off_cpu)
        launch_add(&flamegraph, waiting->wakers ? "--colors=chain" : "--colors=io");
    launch_pass_on(&flamegraph, &request->line, flamegraph_options);
    return run_filter(&flamegraph, request, streams);
}

static const char *advise_on_emptiness(const struct request *request)
{
    if (selects_range(request))
        return "check --since and --until";
    if (request->fold.sample.event_filter)
        return "check --event-filter";
    if (request->fold.sample.waiting.off_cpu)
        return "no thread waited, and --wall draws the running time too";
    if (request->fold.sample.waiting.wall || request->data)
        return "record for longer";
    if (events_have_tracepoint(request->record.event))
        return "the event did not occur";
    return "record for longer or with a higher -F; for a program that mostly waits, use --wall";
}

/* The graph of a damaged DATA replaces no file. That of a new recording is all there is of it. */
static void close_partial_graph(const struct request *request, struct output *svg)
{
    if (request->data && svg->replacement && access(svg->name, F_OK) == 0) {
        message("%s stays as it was; name a new file to draw what is whole of the recording",
                svg->name);
        return;
    }
    output_close(svg);
    message("the graph shows only what is whole of the recording");
}

/* `is_partial` says that the stacks are those that could be read of a damaged recording. */
static enum status draw(const struct request *request, int stacks, bool is_partial,
                        struct output *svg)
{
    bool has_samples = !is_empty(stacks);
    int status = run_flamegraph(
        request, (struct streams){stacks, svg->fd, has_samples ? STREAM_INHERIT : STREAM_NULL});
    if (status == STATUS_OK && is_partial)
        close_partial_graph(request, svg);
    else if (status == STATUS_OK)
        output_close(svg);
    else if (!has_samples && status == STATUS_MISUSE)
        output_close_unless_replacing(svg); /* a picture that says there are no samples */
    if (status == STATUS_OK || status == 128 + SIGPIPE)
        return STATUS_OK;
    return status == STATUS_MISUSE ? STATUS_MISUSE : STATUS_FAILED;
}

/* Where a new recording simply has no samples, our own advice takes the place of the notes. */
static void print_messages(const struct request *request, struct folding *folding)
{
    if (folding->status != STATUS_OK || !is_empty(folding->stacks) || request->data ||
        request->fold.sample.event_filter || request->line.verbosity == VERBOSITY_VERBOSE)
        write_all(STDERR_FILENO, buffer_str(&folding->messages));
    buffer_deinit(&folding->messages);
}

int main(int argc, char **argv)
{
    struct request request;
    request_parse(&request, argc, argv);

    /* The graph is opened first, so that a long recording is not made in vain. */
    struct output svg;
    request_refuse_input(&request, request.svg);
    output_open(&svg, request.svg);

    int command_status = STATUS_OK;
    struct folding folding = request.data ? recording_fold(&request)
                             : live_can_record(&request)
                                 ? live_record(&request, &command_status)
                                 : recording_make_and_fold(&request, &command_status);
    print_messages(&request, &folding);
    bool is_partial = folding.status == STATUS_FAILED && !is_empty(folding.stacks);
    if (folding.status != STATUS_OK && !is_partial)
        exit_after_filter("the collapser", folding.status);
    if (selects_range(&request) && !is_empty(folding.stacks))
        folding.stacks = select_range(&request, folding.stacks);

    if (is_empty(folding.stacks) && !folding.has_noted_emptiness)
        message("there are no samples to draw; %s", advise_on_emptiness(&request));
    enum status status = draw(&request, folding.stacks, is_partial, &svg);
    if (status == STATUS_OK && !is_partial && request.is_svg_renamed && !is_quiet(&request))
        message("wrote %s", request.svg);
    request_deinit(&request);
    if (is_partial)
        return STATUS_FAILED;
    return command_status ? command_status : (int)status;
}
