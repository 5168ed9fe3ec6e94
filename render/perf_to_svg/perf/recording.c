#include "render/perf_to_svg/perf/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "common/io/output.h"
#include "render/perf_to_svg/perf/events.h"
#include "render/perf_to_svg/perf/recorder.h"
#include "render/perf_to_svg/perf/sleepers.h"

#define SLEEPERS_SUFFIX ".sleepers"

/* The options of collapse-perfdata that `perf script` takes too, with the same meaning. */
#define PERF_SCRIPT_OPTIONS "no-inline symfs kallsyms time"

struct perf_file {
    struct buffer path;
    struct buffer sleepers_path; /* empty if there are no sleepers */

    /* These are set only for a new recording. */
    bool is_nameless; /* `path` leads to one of our descriptors */
    int command_status;
    struct buffer sleepers;
    struct data_header header;
};

static struct launch prepare(const char *name, const struct request *request,
                             struct perf_file *recording)
{
    struct launch collapser = collapser_prepare(name, request);
    if (recording->sleepers_path.len && !request->fold.sample.sleepers_path)
        launch_add_valued(&collapser, "--sleepers", buffer_cstr(&recording->sleepers_path));

    /* The first event gives the running stacks. The collapser finds cycles, or their stand-in. */
    if (weighs_waits(request) && request->record.event && !request->fold.sample.event_filter) {
        struct str first = events_first_name(request->record.event);
        if (!str_contains(first, STR("cycles")))
            launch_add(&collapser, "--event-filter=%.*s", STR_ARG(first));
    }
    return collapser;
}

/* Runs the collapser. A nameless file's path would mean nothing to the user, so it is replaced. */
static struct folding run(struct launch *collapser, int input, const struct perf_file *recording)
{
    struct folding folding = collapser_run(collapser, input);
    struct buffer shown = {0};
    struct str rest = buffer_str(&folding.messages);
    struct str path = buffer_str(&recording->path);
    for (size_t at; recording->is_nameless && (at = str_find(rest, path)) < rest.len;) {
        buffer_printf(&shown, "%.*sthe recording", STR_ARG(str_head(rest, at)));
        rest = str_skip(rest, at + path.len);
    }
    buffer_add(&shown, rest);
    buffer_deinit(&folding.messages);
    folding.messages = shown;
    return folding;
}

/* Has perf script print what collapse-perf needs for the request. */
static void add_script_flags(struct launch *perf, const struct request *request,
                             struct str *refusal)
{
    array_for_each(use, &request->line.uses) {
        if (option_is_among(use->option, PERF_SCRIPT_OPTIONS)) {
            launch_add_use(perf, use);
        } else if (option_is_in(use->option, perfdata_options)) {
            write_all(STDERR_FILENO, *refusal);
            refusal->len = 0;
            message("--%s has no effect, since this recording goes through perf script",
                    use->option->name);
        }
    }
    const struct sample_settings *sample = &request->fold.sample;
    if (sample->inlines)
        launch_add(perf, "--no-inline");
    if (sample->pid || sample->tid || sample->source_lines)
        launch_add(perf, "--fields=+pid,+ip,+sym,+dso%s", sample->source_lines ? ",+srcline" : "");
    if (weighs_waits(request))
        launch_add_words(perf, "--ns --show-switch-events --show-task-events --show-lost-events");
}

/* `refusal` is what collapse-perfdata said. It is printed only if perf script falls short too. */
static struct folding fold_through_perf(const struct request *request, struct perf_file *recording,
                                        struct str refusal)
{
    enum status failure = refusal.len ? STATUS_MISUSE : STATUS_FAILED;
    if (!launch_is_possible("perf")) {
        write_all(STDERR_FILENO, refusal);
        fail(failure, PERF_IS_MISSING);
    }
    const char *path = buffer_cstr(&recording->path);
    struct launch perf = {0};
    launch_add_words(&perf, "perf script");
    launch_add_valued(&perf, "-i", path);
    add_script_flags(&perf, request, &refusal);

    int text[2];
    launch_open_pipe(text);
    pid_t pid = launch_start(&perf, (struct streams){STREAM_INHERIT, text[1], STREAM_INHERIT});
    close(text[1]);
    struct launch collapser = prepare("collapse-perf", request, recording);
    struct folding folding = run(&collapser, text[0], recording);
    if (process_wait(pid) != 0 && folding.status == STATUS_OK) {
        write_all(STDERR_FILENO, refusal);
        fail(failure, "perf script cannot read %s; give a file that perf record wrote",
             recording->is_nameless ? "the recording" : path);
    }
    return folding;
}

/* Frees the recording. */
static struct folding fold(const struct request *request, struct perf_file *recording)
{
    struct launch collapser = prepare("collapse-perfdata", request, recording);
    launch_pass_on(&collapser, &request->line, perfdata_options);
    launch_add_valued(&collapser, "-i", buffer_cstr(&recording->path));

    struct folding folding = {.stacks = -1, .status = STATUS_MISUSE};
    if (launch_is_possible(collapser.words.items[0]))
        folding = run(&collapser, STREAM_INHERIT, recording);
    if (folding.status == STATUS_MISUSE) {
        struct folding declined = folding;
        close(declined.stacks);
        folding = fold_through_perf(request, recording, buffer_str(&declined.messages));
        buffer_deinit(&declined.messages);
    }
    launch_deinit(&collapser);
    buffer_deinit(&recording->path);
    buffer_deinit(&recording->sleepers_path);
    return folding;
}

struct folding recording_fold(const struct request *request)
{
    const char *data = request->data;
    if (strcmp(data, "-") != 0 && access(data, R_OK) != 0)
        fail(STATUS_FAILED, "cannot read %s: %s; check the path and its permissions", data,
             strerror(errno));
    struct perf_file recording = {0};
    buffer_add(&recording.path, str_from(data));
    buffer_printf(&recording.sleepers_path, "%s" SLEEPERS_SUFFIX, data);
    const char *sleepers = buffer_cstr(&recording.sleepers_path);
    request_refuse_svg(request, sleepers);
    if (!weighs_waits(request) || request->fold.sample.sleepers_path ||
        access(sleepers, F_OK) != 0) {
        recording.sleepers_path.len = 0;
    } else if (!sleepers_belong_to(sleepers, data)) {
        if (!is_quiet(request))
            message("%s was not written with this recording, so it is not used", sleepers);
        recording.sleepers_path.len = 0;
    }
    return fold(request, &recording);
}

/* The file has no name, or only a temporary one, so perf reaches it through /proc. */
static void record_into(int file, struct request *request, struct perf_file *recording)
{
    buffer_printf(&recording->path, OWN_FILE_PATH, (int)getpid(), file);
    const char *path = buffer_cstr(&recording->path);
    recording->is_nameless = true;
    recording->command_status = recorder_run(request, path, &recording->sleepers);
    recording->header = data_header_read(path);
    if (recording->header.is_cut && is_disk_full(path))
        message("the recording filled its disk; %s", advise_on_room(request));
}

static void keep_sleepers(const struct perf_file *recording, const char *path)
{
    struct output file;
    output_open(&file, path);
    fchmod(file.fd, S_IRUSR | S_IWUSR); /* kernel stacks are for root alone */
    sleepers_add_tied(&file.text, buffer_str(&recording->sleepers), recording->header.began);
    output_close(&file);
}

/* perf ignores what follows its last section. So a copy of the recording alone has its sleepers. */
static void append_sleepers(int file, struct str text)
{
    off_t end = str_contains(text, STR("\nend ")) ? lseek(file, 0, SEEK_END) : 0;
    if (end > 0 && !write_all(file, text) && ftruncate(file, end) != 0)
        message("cannot add the sleeping threads to the recording: %s", strerror(errno));
}

/* Returns a descriptor of the recording, which stays valid whether or not the file is kept. */
static int record_and_keep(struct request *request, struct perf_file *recording)
{
    const char *path = request->record.keep;
    struct buffer sleepers_path = {0};
    buffer_printf(&sleepers_path, "%s" SLEEPERS_SUFFIX, path);
    request_check_kept_file(request, path);
    if (needs_sleepers(request))
        request_check_kept_file(request, buffer_cstr(&sleepers_path));

    struct output kept;
    output_open_recording(&kept, path);
    if (!kept.replacement)
        fail(STATUS_MISUSE, "--keep wants a regular file, which %s is not", path);
    fchmod(kept.fd, S_IRUSR | S_IWUSR); /* as perf would: it can hold copies of the stack */
    int file = fcntl(kept.fd, F_DUPFD_CLOEXEC, 0);
    record_into(file, request, recording);

    bool is_cut = recording->header.is_cut;
    if (!is_cut) {
        append_sleepers(kept.fd, buffer_str(&recording->sleepers));
        output_close(&kept);
    }
    if (is_cut && !output_close_unless_replacing(&kept)) {
        message("%s stays as it was, since the new recording is cut", path);
    } else {
        buffer_set(&recording->path, str_from(path));
        recording->is_nameless = false;
    }
    if (recording->sleepers.len && !is_cut)
        keep_sleepers(recording, buffer_cstr(&sleepers_path));

    /* Two paths, such as "new" and "./new", can be seen to be one file only now that it exists. */
    request_refuse_svg(request, path);
    request_refuse_svg(request, buffer_cstr(&sleepers_path));
    buffer_deinit(&sleepers_path);
    return file;
}

struct folding recording_make_and_fold(struct request *request, int *command_status)
{
    struct perf_file recording = {0};
    int file = request->record.keep ? record_and_keep(request, &recording) : scratch_file();
    if (!request->record.keep)
        record_into(file, request, &recording);
    if (recording.sleepers.len) {
        int sleepers = memory_file();
        if (!write_all(sleepers, buffer_str(&recording.sleepers)))
            fail(STATUS_FAILED, "cannot note the sleeping threads: %s", strerror(errno));
        buffer_printf(&recording.sleepers_path, OWN_FILE_PATH, (int)getpid(), sleepers);
    }
    struct folding folding = fold(request, &recording);
    *command_status = recording.command_status;
    close(file); /* the graph may need its room on the disk */
    buffer_deinit(&recording.sleepers);
    buffer_deinit(&recording.header.pids);
    return folding;
}
