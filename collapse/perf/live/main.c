#include <signal.h>
#include <unistd.h>

#include "collapse/driver.h"
#include "collapse/perf/live/sampler.h"
#include "collapse/perf/live/targets.h"
#include "common/folded/folded.h"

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

static const struct sampler *const samplers[] = {&perf_sampler};

static volatile sig_atomic_t is_interrupted;

static void note_interrupt(int number)
{
    (void)number;
    is_interrupted = true;
}

/* If SIGHUP is ignored, as under nohup, it stays ignored. */
static void catch_interrupts(void)
{
    struct sigaction stop = {.sa_handler = note_interrupt, .sa_flags = SA_RESTART};
    struct sigaction hang_up;
    sigaction(SIGINT, &stop, NULL);
    sigaction(SIGTERM, &stop, NULL);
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

static void record(struct recording *recording, struct command *command, bool is_quiet)
{
    const struct sampler *sampler = NULL;
    void *state = NULL;
    struct buffer refusal = {0};
    for (size_t i = 0; i < COUNT_OF(samplers) && !state; i++) {
        sampler = samplers[i];
        state = sampler->start(recording, command, &refusal);
    }
    if (!state)
        fail(STATUS_FAILED, "%s", buffer_cstr(&refusal));
    buffer_deinit(&refusal);

    if (!command->pid && !is_quiet)
        message("recording; press Ctrl-C to stop");
    command_release(command);
    while (sampler->poll(state) && !is_interrupted && !command_has_ended(command))
        continue;
    sampler->stop(state);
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
    targets_check(&settings);

    struct command command = {0};
    bool is_output_free = line.output && strcmp(line.output, "-") != 0;
    if (*words)
        command_hold(&command, words, is_output_free ? STDOUT_FILENO : STDERR_FILENO);
    catch_interrupts();

    struct sink sink;
    struct recording recording;
    collapse_init_sink(&sink, &line);
    sink.tree.units.is_stated = true;
    recording_init(&recording, &settings, &sink);
    record(&recording, &command, line.verbosity == VERBOSITY_QUIET);
    int status = command_has_ended(&command) && !is_interrupted ? command.status : STATUS_OK;
    command_end(&command);
    recording_finish(&recording);
    sink_exit_if_failed(&sink);
    collapse_deliver(&sink, "sample", &line, STATUS_OK);

    recording_deinit(&recording);
    sink_deinit(&sink);
    command_line_deinit(&line);
    live_settings_deinit(&settings);
    return status;
}
