#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "collapse/driver.h"
#include "collapse/perf/live/events.h"
#include "collapse/perf/live/polling/guard.h"
#include "collapse/perf/live/polling/task.h"
#include "collapse/perf/live/sampler.h"
#include "collapse/perf/live/targets.h"
#include "common/folded/folded.h"
#include "common/folded/header.h"

#define SEE_HELP " (see collapse-live --help)"

static const struct program program = {
    .name = "collapse-live",
    .summary = "record a command or running processes, and fold their stacks",
    .operands = "-- COMMAND...\n{-p PID... | -a} [-- COMMAND...]",
    .description =
        "Samples COMMAND and all that it starts or, with -p or -a, running processes for as long "
        "as COMMAND runs. It needs no perf and no frame pointers: each sample is unwound as it "
        "arrives, and nothing but the output is written.\n"
        "Ctrl-C ends the recording, and the stacks are still written. So they are if COMMAND "
        "fails, and the exit status is then COMMAND's. While the stacks go to standard output, "
        "COMMAND's own output goes to standard error.",
    .groups =
        (const struct option_group[]){
            {live_options},
            {wall_options, offsetof(struct live_settings, fold.sample.waiting)},
            {waiting_options, offsetof(struct live_settings, fold.sample.waiting)},
            {sample_options, offsetof(struct live_settings, fold.sample),
             .except = "event-filter sleepers"},
            {perfdata_options, offsetof(struct live_settings, fold), .except = "input time"},
            {header_options},
            {time_options},
            {0},
        },
    .examples =
        (const struct example[]){
            {"Draw where a command spends its CPU time",
             "collapse-live -- make | flamegraph > build.svg"},
            {"Record a server and its workers for ten seconds",
             "collapse-live -o nginx.folded -p \"$(pidof nginx)\" -- sleep 10"},
            {"See where threads wait, too", "collapse-live --wall -o wall.folded -- ./server"},
            {"Count every page fault", "collapse-live -e page-faults -- ./server | folded-top"},
            {0},
        },
};

static const struct sampler *const samplers[] = {&perf_sampler, &ptrace_sampler};

static volatile sig_atomic_t is_interrupted;

static void note_interrupt(int number)
{
    (void)number;
    is_interrupted = true;
}

/* SIGHUP stays ignored under nohup. A closed pipe must make us exit, so that COMMAND ends too. */
static void catch_interrupts(void)
{
    struct sigaction stop = {.sa_handler = note_interrupt, .sa_flags = SA_RESTART};
    struct sigaction hang_up;
    sigaction(SIGINT, &stop, NULL);
    sigaction(SIGTERM, &stop, NULL);
    sigaction(SIGPIPE, &stop, NULL);
    if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &stop, NULL);
}

/* Returns COMMAND's words, which end with NULL. `-p $(pidof nginx)` leaves pids as operands. */
static char **take_operands(struct command_line *line, struct live_settings *settings)
{
    for (size_t i = 0; i < line->before_dashes; i++) {
        struct buffer error = {0};
        if (!settings->pids.count ||
            !pid_list_set(&settings->pids, line->operands.items[i], &error))
            fail(STATUS_MISUSE, "put -- before the command, as in: collapse-live -- %s",
                 line->operands.items[i]);
    }
    array_push(&line->operands, NULL);
    char **words = line->operands.items + line->before_dashes;
    if (!*words && live_records_command(settings))
        fail(STATUS_MISUSE, "say what to record: -- COMMAND, -p PID or -a" SEE_HELP);
    return words;
}

static void refuse_input(const char *path, const struct live_settings *settings,
                         const struct command_line *line)
{
    const char *const *words = (const char *const *)line->operands.items + line->before_dashes;
    size_t count = line->operands.count - line->before_dashes - 1; /* less the NULL */
    if (output_would_replace(path, settings->fold.search.kallsyms) ||
        output_would_replace(path, "/dev/stdin") ||
        output_would_replace_command(path, words, count))
        fail(STATUS_MISUSE, "%s is an input, and the output would replace it; name another file",
             path);
}

/* What COMMAND prints must not land among the stacks. */
static int choose_command_output(const struct output *stacks)
{
    struct stat ours;
    struct stat standard;
    bool is_shared = fstat(stacks->fd, &ours) == 0 && fstat(STDOUT_FILENO, &standard) == 0 &&
                     ours.st_dev == standard.st_dev && ours.st_ino == standard.st_ino;
    return is_shared ? STDERR_FILENO : STDOUT_FILENO;
}

/* Moves the sink's stacks to the output. Returns whether there were any. */
static bool write_stacks(struct sink *sink, struct output *output)
{
    const char *problem = folded_check(&sink->tree);
    if (problem)
        fail(STATUS_FAILED, "%s", problem);
    bool has_stacks = folded_write(&sink->tree, output) > 0;
    if (!has_stacks)
        folded_header_print(&output->text, &sink->tree, false);
    output_flush(output);
    sink_drop_samples(sink);
    return has_stacks;
}

static bool has_lost_its_reader(const struct output *output)
{
    struct pollfd pipe = {output->fd};
    return poll(&pipe, 1, 0) > 0 && (pipe.revents & POLLERR);
}

static void *start_sampler(const struct sampler **chosen, struct recording *recording,
                           struct command *command)
{
    void *state = NULL;
    struct buffer refusal = {0};
    for (size_t i = 0; i < COUNT_OF(samplers) && !state; i++) {
        *chosen = samplers[i];
        state = samplers[i]->start(recording, command, &refusal);
    }
    if (!state)
        fail(STATUS_FAILED, "%s", buffer_cstr(&refusal));
    buffer_deinit(&refusal);
    return state;
}

/* A server that makes itself a daemon does its work only after COMMAND has ended. */
static void note_survivor(struct recording *recording)
{
    array_for_each(thread, &recording->resolver.machine.threads.values) {
        struct task_stat stat;
        if (thread->is_live && thread->tid == thread->pid && task_read_stat(thread->tid, &stat)) {
            notes_remark(&recording->sink->notes,
                         "the command has ended, but its process %" PRIu32 " (%s) runs on "
                         "unrecorded; keep it in the foreground, or record it with -p",
                         thread->pid, stat.name);
            return;
        }
    }
}

/* Returns whether --interval has written any stacks. Its first part is the header alone. */
static bool record(struct recording *recording, struct command *command, struct output *output,
                   bool is_quiet)
{
    const struct sampler *sampler;
    void *state = start_sampler(&sampler, recording, command);
    if (!command->pid && !is_quiet)
        message("recording; press Ctrl-C to stop");
    command_release(command);

    bool has_written = false;
    int64_t interval = recording->settings->interval;
    int64_t last_part = -interval;
    while (sampler->poll(state) && !is_interrupted && !command_has_ended(command) &&
           !recording_must_end(recording) && !has_lost_its_reader(output)) {
        runtimes_ask_jvms(&recording->runtimes, &recording->resolver.machine.modules, false);
        if (interval && recording->latest - interval >= last_part) {
            last_part = recording->latest;
            recording_settle(recording);
            has_written |= write_stacks(recording->sink, output);
        }
    }
    sampler->stop(state);
    if (command->has_ended && !is_interrupted && live_records_command(recording->settings))
        note_survivor(recording);
    return has_written;
}

static int run(const struct live_settings *settings, const struct command_line *line, char **words)
{
    struct output output;
    struct sink sink;
    struct recording recording;
    output_open(&output, line->output);
    collapse_init_sink(&sink, line);
    sink.tree.units.is_stated = true;
    recording_init(&recording, settings, &sink);
    if (output_has_same_target(&output, &recording.keep.output))
        fail(STATUS_MISUSE, "%s would be both the recording and the stacks; name two files",
             settings->keep);

    struct command command = {0};
    runtimes_prepare(&recording.runtimes, words);
    if (*words)
        command_hold(&command, words, choose_command_output(&output));
    catch_interrupts();
    bool has_stacks = record(&recording, &command, &output, line->verbosity == VERBOSITY_QUIET);
    int status = command_has_ended(&command) && !is_interrupted ? command.status : STATUS_OK;
    command_end(&command);

    if (!recording_finish(&recording))
        status = STATUS_FAILED;
    runtimes_finish(&recording.runtimes, &recording.resolver, command.pid);
    sink_exit_if_failed(&sink);
    has_stacks |= write_stacks(&sink, &output);
    output_close(&output);
    if (!has_stacks)
        notes_remark(&sink.notes, "no samples were taken%s",
                     settings->event || recording.stage.waiting ? "" : "; --wall also shows waits");
    notes_print(&sink.notes, line->verbosity);
    recording_deinit(&recording);
    sink_deinit(&sink);
    return status;
}

int main(int argc, char **argv)
{
    struct live_settings settings = {0};
    struct command_line line;
    options_parse(&program, argc, argv, &settings, &line);
    char **words = take_operands(&line, &settings);
    live_settings_check(&settings);
    sample_settings_complete(&settings.fold.sample);
    symbol_search_prepare(&settings.fold.search);
    refuse_input(line.output, &settings, &line);
    refuse_input(settings.keep, &settings, &line);
    targets_check(&settings);
    if (live_may_stop(&settings) && live_wants_cpu_time(&settings) && !may_sample_kernel())
        guard_start();

    int status = run(&settings, &line, words);
    command_line_deinit(&line);
    live_settings_deinit(&settings);
    return status;
}
