#include "render/perf_to_svg/live.h"

#include <stdio.h>
#include <unistd.h>

#include "render/perf_to_svg/stopping.h"

/* These choose among the samples of a recording, and so need one. */
#define OPTIONS_OF_RECORDINGS "event-filter sleepers time"

static bool knows_event(const struct request *request)
{
    struct live_event event;
    return !request->record.event || (live_event_parse(request->record.event, &event) &&
                                      (!weighs_waits(request) || live_event_measures_time(&event)));
}

bool live_can_record(const struct request *request)
{
    const struct record_settings *record = &request->record;
    struct str call_graph = str_from(record->call_graph ? record->call_graph : "");
    bool needs_perf = record->uses_perf || !knows_event(request) ||
                      (record->frequency && strcmp(record->frequency, "max") == 0) ||
                      str_equal(call_graph, STR("lbr")) || str_starts_with(call_graph, STR("fp,"));
    array_for_each(use, &request->line.uses)
        needs_perf |= option_is_among(use->option, OPTIONS_OF_RECORDINGS);

    struct launch live = {0};
    launch_add_filter(&live, "collapse-live");
    bool is_installed = launch_is_possible(live.words.items[0]);
    launch_deinit(&live);
    return is_installed && !needs_perf;
}

static struct launch spell_command(const struct request *request, int stacks)
{
    const struct record_settings *record = &request->record;
    struct launch live = collapser_prepare("collapse-live", request);
    launch_pass_on(&live, &request->line, perfdata_options);
    launch_pass_on(&live, &request->line, live_options);
    launch_add_valued(&live, "-e", record->event);
    launch_add_valued(&live, "-F", record->frequency);
    launch_add_valued(&live, "-c", record->period);
    launch_add_valued(&live, "-p", record->pids);
    launch_add_valued(&live, "--call-graph", record->call_graph);
    launch_add_valued(&live, "--mmap-pages", record->buffer_size);
    launch_add_valued(&live, "--max-size", record->max_size);
    launch_add_valued(&live, "--keep", record->keep);
    if (record->all_cpus)
        launch_add(&live, "-a");
    launch_add(&live, "--output=" OWN_FILE_PATH, (int)getpid(), stacks);
    launch_add(&live, "--");
    request_add_command(request, &live);
    return live;
}

/* With no samples, collapse-live writes only the few short lines of the header. */
static bool is_header_alone(int stacks)
{
    char start[BUFSIZ];
    ssize_t length = pread(stacks, start, sizeof start, 0);
    struct str rest = {start, length > 0 ? (size_t)length : 0};
    while (str_starts_with(rest, STR("# flamefold")))
        str_take_until(&rest, '\n');
    return !rest.len && length < (ssize_t)sizeof start;
}

struct folding live_record(const struct request *request, int *command_status)
{
    const char *keep = request->record.keep;
    if (keep)
        request_check_kept_file(request, keep);
    struct folding folding = {.stacks = memory_file()};
    struct launch live = spell_command(request, folding.stacks);
    stopping_catch_signals();
    stopping_start_recorder(&live, request_command_streams(request));
    *command_status = stopping_wait_for_recorder();
    stopping_restore_signals();

    /* Only a failure of its own leaves no header. It has then said why, unless it was killed. */
    bool has_failed = lseek(folding.stacks, 0, SEEK_END) == 0;
    if (has_failed && *command_status > 128)
        fail(STATUS_FAILED, "collapse-live was ended by signal %d, so no graph is drawn",
             *command_status - 128);
    if (has_failed)
        exit(*command_status ? *command_status : STATUS_FAILED);
    if (keep)
        request_refuse_svg(request, keep); /* "new" and "./new" are one file only now */
    if (is_header_alone(folding.stacks)) {
        close(folding.stacks);
        folding = (struct folding){memory_file(), .has_noted_emptiness = !is_quiet(request)};
    }
    return folding;
}
