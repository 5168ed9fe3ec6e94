#include "render/perf_to_svg/collapser.h"

#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "common/base/progress.h"

#define TICK_MS 250

struct launch collapser_prepare(const char *name, const struct request *request)
{
    const struct sample_settings *sample = &request->fold.sample;
    struct launch collapser = {0};
    launch_add_filter(&collapser, name);
    launch_add(&collapser, "--header");
    if (request->line.verbosity != VERBOSITY_NORMAL)
        launch_add(&collapser, is_quiet(request) ? "--quiet" : "--verbose");
    launch_pass_on(&collapser, &request->line, sample_options);
    if (weighs_waits(request))
        launch_add(&collapser, sample->waiting.wall ? "--wall" : "--off-cpu");
    if (sample->waiting.wakers)
        launch_add(&collapser, "--wakers");
    if (sample->pid)
        launch_add(&collapser, "--pid");
    if (sample->tid && request->graph.flame_chart)
        launch_add(&collapser, "--tid");
    if (request->graph.palette != flamegraph_defaults.palette)
        launch_add(&collapser, "--all"); /* other palettes colour by the kernel and JIT marks */
    if (!request->drops_times || selects_range(request))
        launch_add(&collapser, "--timestamps");
    else if (request->graph.flame_chart)
        launch_add(&collapser, "--timeline");
    return collapser;
}

/* The collapser's standard error is our pipe and no terminal, so it is for us to show progress. */
static void read_messages(int fd, struct buffer *messages)
{
    progress_enable();
    for (;;) {
        while (poll(&(struct pollfd){fd, POLLIN}, 1, TICK_MS) == 0)
            progress_tick("folding the recording");
        ssize_t got = read(fd, buffer_reserve(messages, BUFSIZ), BUFSIZ);
        if (got <= 0)
            break;
        messages->len += (size_t)got;
    }
    progress_clear();
}

struct folding collapser_run(struct launch *collapser, int input)
{
    struct folding folding = {.stacks = memory_file()};
    int ends[2];
    launch_open_pipe(ends);
    pid_t pid = launch_start(collapser, (struct streams){input, folding.stacks, ends[1]});
    if (input != STREAM_INHERIT)
        close(input);
    close(ends[1]);
    read_messages(ends[0], &folding.messages);
    close(ends[0]);
    folding.status = process_wait(pid);
    return folding;
}
