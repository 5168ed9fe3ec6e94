#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/io/output.h"
#include "common/io/scratch.h"
#include "render/perf_to_svg/containers.h"
#include "render/perf_to_svg/events.h"
#include "render/perf_to_svg/folding.h"
#include "render/perf_to_svg/header.h"
#include "render/perf_to_svg/launch.h"
#include "render/perf_to_svg/recorder.h"
#include "render/perf_to_svg/sleepers.h"

#define SLEEPERS_SUFFIX ".sleepers"

struct job {
    struct request request;
    struct buffer data;     /* the recording's path */
    struct buffer sleepers; /* the path of what was noted beside it, if anything was */
    struct buffer svg_path;
    struct output svg;
    struct data_header header; /* of a new recording */
    int data_file;             /* of a new recording */
    bool is_nameless;
    bool is_partial;
};

static bool is_same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return a && stat(a, &first) == 0 && S_ISREG(first.st_mode) && stat(b, &second) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

/* Any word of COMMAND may be what it runs, as in `python3 app.py`. */
static void refuse_input_as_output(const struct request *request, const char *output)
{
    struct buffer program = {0};
    text_list inputs = {0};
    array_push(&inputs, request->data);
    array_push(&inputs, "/dev/stdin");
    array_push(&inputs, request->fold.kallsyms);
    array_push(&inputs, request->fold.sleepers);
    array_push(&inputs, request->graph.attribute_file);
    array_for_each(word, &request->command)
        array_push(&inputs, *word);
    if (request->command.count && launch_find(request->command.items[0], &program))
        array_push(&inputs, buffer_cstr(&program));
    array_for_each(input, &inputs) {
        if (strcmp(output, "-") != 0 && is_same_file(*input, output))
            fail(STATUS_MISUSE,
                 "%s is an input, and the output would replace it; name another file", output);
    }
    array_deinit(&inputs);
    buffer_deinit(&program);
}

static void refuse_to_overwrite(const char *file, const char *svg)
{
    if (strcmp(svg, "-") != 0 && (strcmp(file, svg) == 0 || is_same_file(file, svg)))
        fail(STATUS_MISUSE, "%s would be both the recording and the graph; name two files", svg);
}

static void find_recording(struct job *job)
{
    const char *data = job->request.data;
    if (strcmp(data, "-") != 0 && access(data, R_OK) != 0)
        fail(STATUS_FAILED, "cannot read %s: %s; check the path and its permissions", data,
             strerror(errno));
    buffer_add(&job->data, str_from(data));
    buffer_printf(&job->sleepers, "%s" SLEEPERS_SUFFIX, data);
    const char *path = buffer_cstr(&job->sleepers);
    refuse_to_overwrite(path, buffer_cstr(&job->svg_path));
    if (!weighs_waits(&job->request.fold) || job->request.fold.sleepers ||
        access(path, F_OK) != 0) {
        job->sleepers.len = 0;
    } else if (!sleepers_belong_to(path, data)) {
        if (job->request.line.verbosity != VERBOSITY_QUIET)
            message("%s was not written with this recording, so it is not used", path);
        job->sleepers.len = 0;
    }
}

/* perf wants a path, though the file has no name, or not yet its own. */
static int record_into(struct job *job, int file, struct buffer *sleepers)
{
    job->data_file = file;
    buffer_printf(&job->data, OWN_FILE_PATH, (int)getpid(), file);
    job->is_nameless = true;
    job->request.containers = containers_watch(&job->request.record);
    int status = recorder_run(&job->request, buffer_cstr(&job->data), sleepers);
    containers_stop_watching(job->request.containers);
    job->header = data_header_read(buffer_cstr(&job->data));
    if (job->header.is_cut && is_disk_full(buffer_cstr(&job->data)))
        message("the recording filled its disk; %s", advise_on_room(&job->request));
    return status;
}

static void check_kept_file(struct job *job, const char *path)
{
    struct stat info;
    refuse_input_as_output(&job->request, path);
    refuse_to_overwrite(path, buffer_cstr(&job->svg_path));
    if (stat(path, &info) == 0 && !S_ISREG(info.st_mode))
        fail(STATUS_MISUSE, "--keep wants a regular file, which %s is not", path);
}

static void keep_sleepers(const char *path, struct str text, int64_t recording_began)
{
    struct output file;
    output_open(&file, path);
    fchmod(file.fd, S_IRUSR | S_IWUSR); /* kernel stacks are for root alone */
    sleepers_add_tied(&file.text, text, recording_began);
    output_close(&file);
}

static int record_and_keep(struct job *job, struct buffer *sleepers)
{
    struct buffer path = {0};
    struct buffer sleepers_path = {0};
    request_expand_path(&job->request, job->request.record.keep, &path);
    buffer_printf(&sleepers_path, "%s" SLEEPERS_SUFFIX, buffer_cstr(&path));
    check_kept_file(job, buffer_cstr(&path));
    if (needs_sleepers(&job->request))
        check_kept_file(job, buffer_cstr(&sleepers_path));

    struct output kept;
    output_open_recording(&kept, buffer_cstr(&path));
    if (!kept.replacement)
        fail(STATUS_MISUSE, "--keep wants a regular file, which %s is not", kept.name);
    fchmod(kept.fd, S_IRUSR | S_IWUSR); /* as perf would: it can hold copies of the stack */
    int status = record_into(job, fcntl(kept.fd, F_DUPFD_CLOEXEC, 0), sleepers);
    if (!job->header.is_cut)
        output_close(&kept);
    if (job->header.is_cut && !output_close_unless_replacing(&kept)) {
        message("%s stays as it was, since the new recording is cut", kept.name);
    } else {
        buffer_set(&job->data, buffer_str(&path));
        job->is_nameless = false;
    }
    if (sleepers->len && !job->header.is_cut)
        keep_sleepers(buffer_cstr(&sleepers_path), buffer_str(sleepers), job->header.began);

    /* Two paths to a new file show as one only now that it exists. */
    refuse_to_overwrite(buffer_cstr(&path), buffer_cstr(&job->svg_path));
    refuse_to_overwrite(buffer_cstr(&sleepers_path), buffer_cstr(&job->svg_path));
    buffer_deinit(&path);
    buffer_deinit(&sleepers_path);
    return status;
}

static int record(struct job *job)
{
    struct buffer sleepers = {0};
    int status = job->request.record.keep ? record_and_keep(job, &sleepers)
                                          : record_into(job, scratch_file(), &sleepers);
    if (sleepers.len) {
        int file = memory_file();
        if (!write_all(file, buffer_str(&sleepers)))
            fail(STATUS_FAILED, "cannot note the sleeping threads: %s", strerror(errno));
        buffer_printf(&job->sleepers, OWN_FILE_PATH, (int)getpid(), file);
    }
    buffer_deinit(&sleepers);
    return status;
}

static int run_flamegraph(struct job *job, struct folding *folding)
{
    const struct command_line *line = &job->request.line;
    struct launch flamegraph = {0};
    launch_add_filter(&flamegraph, "flamegraph");
    launch_add(&flamegraph, "--no-diff");
    if (line->verbosity == VERBOSITY_QUIET)
        launch_add(&flamegraph, "--quiet");
    if (job->request.fold.wall)
        launch_add(&flamegraph, "--colors=wall");
    else if (job->request.fold.off_cpu)
        launch_add(&flamegraph, job->request.fold.wakers ? "--colors=chain" : "--colors=io");
    launch_pass_on(&flamegraph, line, flamegraph_options);
    struct streams streams = {folding->stacks, job->svg.fd,
                              folding->is_empty ? STREAM_NULL : STREAM_INHERIT};
    return process_wait(launch_start(&flamegraph, streams));
}

static const char *advise_on_emptiness(const struct request *request)
{
    const struct fold_settings *fold = &request->fold;
    if (selects_range(fold))
        return "check --since and --until";
    if (fold->event_filter)
        return "check --event-filter";
    if (fold->off_cpu)
        return "no thread waited, and --wall draws the running time too";
    if (fold->wall || request->data)
        return "record for longer";
    if (events_have_tracepoint(request->record.event))
        return "the event did not occur";
    return "record for longer or with a higher -F; for a program that mostly waits, use --wall";
}

/* A fresh recording may be the only copy, but a damaged file can be drawn again elsewhere. */
static void close_partial_graph(struct job *job)
{
    const char *path = buffer_cstr(&job->svg_path);
    if (job->request.data && job->svg.replacement && access(path, F_OK) == 0) {
        message("%s stays as it was; name a new file to draw what is whole of the recording", path);
        return;
    }
    output_close(&job->svg);
    message("the graph shows only what is whole of the recording");
}

static enum status draw(struct job *job)
{
    struct recorded recorded = {buffer_cstr(&job->data),
                                job->sleepers.len ? buffer_cstr(&job->sleepers) : NULL,
                                job->is_nameless};
    struct folding folding;
    folding_init(&folding, &job->request, &recorded);
    if (!job->request.data)
        close(job->data_file); /* the graph may need its room */
    bool is_empty = folding.is_empty;
    job->is_partial = folding.is_partial;
    int status = run_flamegraph(job, &folding);
    folding_deinit(&folding);

    if (is_empty)
        message("there are no samples to draw; %s", advise_on_emptiness(&job->request));
    if (status == STATUS_OK && job->is_partial)
        close_partial_graph(job);
    else if (status == STATUS_OK)
        output_close(&job->svg);
    else if (is_empty && status == STATUS_MISUSE)
        output_close_unless_replacing(&job->svg);
    if (status == STATUS_OK || status == 128 + SIGPIPE)
        return STATUS_OK;
    return status == STATUS_MISUSE ? STATUS_MISUSE : STATUS_FAILED;
}

int main(int argc, char **argv)
{
    struct job job = {0};
    const struct request *request = &job.request;
    request_parse(&job.request, argc, argv);

    /* Opened first, so that a long recording is not made in vain. */
    request_expand_path(request, request->svg, &job.svg_path);
    const char *path = buffer_cstr(&job.svg_path);
    refuse_input_as_output(request, path);
    output_open(&job.svg, path);

    int command_status = STATUS_OK;
    if (request->data)
        find_recording(&job);
    else
        command_status = record(&job);

    enum status status = draw(&job);
    if (status == STATUS_OK && !job.is_partial && strcmp(path, request->svg) != 0 &&
        request->line.verbosity != VERBOSITY_QUIET)
        message("wrote %s", path);

    containers_release(request->containers);
    buffer_deinit(&job.header.pids);
    buffer_deinit(&job.data);
    buffer_deinit(&job.sleepers);
    buffer_deinit(&job.svg_path);
    request_deinit(&job.request);
    if (job.is_partial)
        return STATUS_FAILED;
    return command_status ? command_status : (int)status;
}
