#include "render/perf_to_svg/folding.h"

#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "common/base/progress.h"
#include "render/perf_to_svg/containers.h"
#include "render/perf_to_svg/events.h"
#include "render/perf_to_svg/launch.h"

#define TICK_MS 250

/* One run of a collapser. */
struct attempt {
    int stacks;
    struct buffer said;
    int status;
};

static void add_time_flags(struct launch *collapser, const struct request *request)
{
    const struct fold_settings *fold = &request->fold;
    if (request->graph.flame_chart && fold->drops_times && !selects_range(fold))
        launch_add(collapser, "--timeline");
    else if (!fold->drops_times || selects_range(fold))
        launch_add(collapser, "--timestamps");
}

/*
 * The first event of a list shares the time on the CPU. The collapser finds cycles by itself, or
 * the clock that perf records for want of them.
 */
static void add_running_event(struct launch *collapser, const char *events)
{
    struct str first = events_first_name(events);
    if (!str_contains(first, STR("cycles")))
        launch_add(collapser, "--event-filter=%.*s", STR_ARG(first));
}

static void add_flags(struct launch *collapser, const struct request *request,
                      const struct recorded *recorded)
{
    launch_add(collapser, "--header");
    if (request->line.verbosity != VERBOSITY_NORMAL)
        launch_add(collapser, request->line.verbosity == VERBOSITY_QUIET ? "--quiet" : "--verbose");
    if (weighs_waits(&request->fold) && request->record.event)
        add_running_event(collapser, request->record.event);
    launch_add_valued(collapser, "--sleepers", recorded->sleepers);
    launch_pass_on(collapser, &request->line, shared_fold_options);
    if (request->fold.wakers)
        launch_add(collapser, "--wakers");
    if (request->fold.shows_pid)
        launch_add(collapser, "--pid");
    if (request->graph.palette != flamegraph_defaults.palette)
        launch_add(collapser, "--all"); /* the marks, for palettes that colour by them */
    add_time_flags(collapser, request);
}

/* The collapser's standard error is no terminal, so it is for us to show progress. */
static void listen_until_end(int messages, struct buffer *said)
{
    progress_enable();
    for (;;) {
        while (poll(&(struct pollfd){messages, POLLIN}, 1, TICK_MS) == 0)
            progress_tick("folding the recording");
        ssize_t got = read(messages, buffer_reserve(said, BUFSIZ), BUFSIZ);
        if (got <= 0)
            break;
        said->len += (size_t)got;
    }
    progress_clear();
}

/* Closes `input` unless it is inherited, so that its writer notices if the collapser ends. */
static struct attempt run_collapser(struct launch *collapser, int input)
{
    struct attempt attempt = {.stacks = memory_file()};
    int messages[2];
    launch_open_pipe(messages);
    pid_t pid = launch_start(collapser, (struct streams){input, attempt.stacks, messages[1]});
    if (input != STREAM_INHERIT)
        close(input);
    close(messages[1]);
    listen_until_end(messages[0], &attempt.said);
    close(messages[0]);
    attempt.status = process_wait(pid);
    return attempt;
}

/* The path of a file that has no name would mean nothing to the user. */
static void print_said(struct str said, const struct recorded *recorded)
{
    struct str path = str_from(recorded->data);
    for (size_t at; recorded->is_nameless && (at = str_find(said, path)) < said.len;) {
        fprintf(stderr, "%.*sthe recording", STR_ARG(str_head(said, at)));
        said = str_skip(said, at + path.len);
    }
    fprintf(stderr, "%.*s", STR_ARG(said));
}

/* False if collapse-perfdata is absent, or declines for the reason in attempt->said. */
static bool fold_directly(struct attempt *attempt, const struct request *request,
                          const struct recorded *recorded)
{
    struct launch collapser = {0};
    launch_add_filter(&collapser, "collapse-perfdata");
    if (!launch_is_possible(collapser.words.items[0])) {
        launch_deinit(&collapser);
        return false;
    }
    add_flags(&collapser, request, recorded);
    containers_add_flags(request->containers, &collapser);
    launch_pass_on(&collapser, &request->line, perf_script_options);
    launch_pass_on(&collapser, &request->line, perfdata_only_options);
    launch_add_valued(&collapser, "-i", recorded->data);
    *attempt = run_collapser(&collapser, STREAM_INHERIT);
    if (attempt->status != STATUS_MISUSE)
        return true;
    close(attempt->stacks);
    return false;
}

/* Has perf script print what collapse-perf needs for these options. */
static void add_script_flags(struct launch *perf, const struct request *request)
{
    const struct fold_settings *fold = &request->fold;
    launch_pass_on(perf, &request->line, perf_script_options);
    if (fold->inlines)
        launch_add(perf, "--no-inline");
    if (fold->shows_pid || fold->shows_tid || fold->source_lines)
        launch_add(perf, "--fields=+pid,+ip,+sym,+dso%s", fold->source_lines ? ",+srcline" : "");
    if (weighs_waits(fold))
        launch_add_words(perf, "--ns --show-switch-events --show-task-events --show-lost-events");
}

static void note_idle_options(const struct request *request, const struct recorded *recorded,
                              struct str declined)
{
    array_for_each(use, &request->line.uses) {
        if (!option_is_in(use->option, perfdata_only_options))
            continue;
        print_said(declined, recorded);
        declined.len = 0;
        message("--%s has no effect, since this recording goes through perf script",
                use->option->name);
    }
}

static pid_t start_perf_script(const struct request *request, const char *data, int *text)
{
    int ends[2];
    launch_open_pipe(ends);
    struct launch perf = {0};
    launch_add_words(&perf, "perf script");
    launch_add_valued(&perf, "-i", data);
    add_script_flags(&perf, request);
    pid_t pid = launch_start(&perf, (struct streams){STREAM_INHERIT, ends[1], STREAM_INHERIT});
    close(ends[1]);
    *text = ends[0];
    return pid;
}

/* `declined` is why collapse-perfdata would not, which matters only if perf cannot either. */
static struct attempt fold_through_perf(const struct request *request,
                                        const struct recorded *recorded, struct str declined)
{
    if (!launch_is_possible("perf")) {
        print_said(declined, recorded);
        fail(declined.len ? STATUS_MISUSE : STATUS_FAILED, PERF_IS_MISSING);
    }
    note_idle_options(request, recorded, declined);
    struct launch collapser = {0};
    launch_add_filter(&collapser, "collapse-perf");
    add_flags(&collapser, request, recorded);

    int text;
    pid_t perf = start_perf_script(request, recorded->data, &text);
    struct attempt attempt = run_collapser(&collapser, text);
    if (process_wait(perf) != 0 && attempt.status == STATUS_OK) {
        print_said(declined, recorded);
        fail(declined.len ? STATUS_MISUSE : STATUS_FAILED,
             "perf script cannot read %s; give a file that perf record wrote", recorded->data);
    }
    return attempt;
}

/* A filter that exits with 1 or 2 has said why. */
static _Noreturn void exit_after_filter(const char *name, int status)
{
    if (status != STATUS_FAILED && status != STATUS_MISUSE)
        fail(STATUS_FAILED, "%s ended with status %d, so no graph is drawn", name, status);
    exit(status);
}

/* Replaces the stacks with those of --since and --until. */
static int select_range(const struct request *request, int stacks)
{
    struct launch filter = {0};
    launch_add_filter(&filter, "folded-filter");
    launch_add_valued(&filter, "--since", request->fold.since);
    launch_add_valued(&filter, "--until", request->fold.until);
    if (request->fold.drops_times && !request->graph.flame_chart)
        launch_add_words(&filter, "--no-timestamps --header");
    if (request->line.verbosity == VERBOSITY_QUIET)
        launch_add(&filter, "--quiet");

    int selected = memory_file();
    lseek(stacks, 0, SEEK_SET);
    int status =
        process_wait(launch_start(&filter, (struct streams){stacks, selected, STREAM_INHERIT}));
    if (status != STATUS_OK)
        exit_after_filter("folded-filter", status);
    close(stacks);
    return selected;
}

static bool is_empty(int file)
{
    return lseek(file, 0, SEEK_END) == 0;
}

void folding_init(struct folding *folding, const struct request *request,
                  const struct recorded *recorded)
{
    struct attempt attempt = {0};
    if (!fold_directly(&attempt, request, recorded)) {
        struct buffer declined = attempt.said;
        attempt = fold_through_perf(request, recorded, buffer_str(&declined));
        buffer_deinit(&declined);
    }
    /* Where a new recording has no samples, our own message is the one that fits. */
    if (attempt.status != STATUS_OK || !is_empty(attempt.stacks) || request->data ||
        request->fold.event_filter || request->line.verbosity == VERBOSITY_VERBOSE)
        print_said(buffer_str(&attempt.said), recorded);
    buffer_deinit(&attempt.said);

    bool is_partial = attempt.status == STATUS_FAILED && !is_empty(attempt.stacks);
    if (attempt.status != STATUS_OK && !is_partial)
        exit_after_filter("the collapser", attempt.status);
    if (selects_range(&request->fold) && !is_empty(attempt.stacks))
        attempt.stacks = select_range(request, attempt.stacks);

    *folding = (struct folding){attempt.stacks, is_empty(attempt.stacks), is_partial};
    lseek(folding->stacks, 0, SEEK_SET);
}

void folding_deinit(struct folding *folding)
{
    close(folding->stacks);
}
