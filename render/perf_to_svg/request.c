#include "render/perf_to_svg/request.h"

#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "common/io/output.h"
#include "common/io/recordings.h"
#include "common/io/source.h"

/* An SVG has its first tag within so many bytes. */
#define SVG_TAG_WITHIN 512

#define SEE_HELP " (see perf-to-svg --help)"
#define THE_TWO_FORMS "give DATA SVG to convert, or -o SVG -- COMMAND to record" SEE_HELP

static bool set_frequency(void *field, const char *value, struct buffer *error)
{
    uint64_t hertz;
    return (strcmp(value, "max") == 0 || option_positive(&hertz, value, error)) &&
           option_text(field, value, error);
}

/* perf rejects a size that has no unit, and does not say why. */
static bool set_size(void *field, const char *value, struct buffer *error)
{
    struct str unit = str_from(value);
    if (str_take_while(&unit, is_digit).len && unit.len == 1 && strchr("BKMG", unit.data[0]))
        return option_text(field, value, error);
    buffer_add(error, STR("wants a whole number and B, K, M or G, as in 500M"));
    return false;
}

static bool set_period(void *field, const char *value, struct buffer *error)
{
    uint64_t period;
    return option_positive(&period, value, error) && option_text(field, value, error);
}

static bool unset_text(void *field, const char *value, struct buffer *error)
{
    (void)value;
    return option_text(field, NULL, error);
}

static bool set_bound(void *field, const char *value, struct buffer *error)
{
    struct time_bound bound;
    return time_bound_parse(str_from(value), &bound, error) && option_text(field, value, error);
}

#define FIELD(member) .offset = offsetof(struct request, member)

/* Both recorders take these, so they are kept as they were typed. */
static const struct option record_options[] = {
    {"event", 'e', .value = "EVENT", .set = option_text, FIELD(record.event),
     .help = "record this event, such as cycles, page-faults or a tracepoint (cpu-clock)"},
    {"freq", 'F', .value = "HZ", .set = set_frequency, FIELD(record.frequency),
     .help = "take so many samples a second (997; of faults, switches and tracepoints, every hit)"},
    {"period", 'c', .value = "N", .set = set_period, FIELD(record.period),
     .help = "take a sample every N events"},
    {"perf", .set = option_flag, FIELD(record.uses_perf),
     .help = "record with perf record, and not with collapse-live"},
    {"dwarf", .set = unset_text, FIELD(record.call_graph),
     .help = "unwind whole stacks, which is the default"},
    {"call-graph", .value = "MODE", .set = option_text, FIELD(record.call_graph),
     .help = "find the stacks as in perf record: fp, lbr, dwarf or dwarf,SIZE"},
    {"mmap-pages", .value = "N", .set = option_text, FIELD(record.buffer_size),
     .help = "the size of each CPU's buffer as in perf record, in pages or as 16M"},
    {"all-cpus", 'a', .set = option_flag, FIELD(record.all_cpus),
     .help = "record the whole system"},
    {"pid", 'p', .value = "PID", .set = pid_list_set, FIELD(live.pids),
     .help = "record running processes, with their threads and descendants"},
    {"max-size", .value = "SIZE", .set = set_size, FIELD(record.max_size),
     .help = "stop when the recording is this large, as in 500M"},
    {"keep", .value = "FILE", .set = option_text, FIELD(record.keep),
     .help = "keep the recording as FILE"},
    {0},
};

static const struct option own_options[] = {
    {"show-pid", .set = option_flag, FIELD(fold.sample.pid),
     .help = "add the process id to the task's name, as a collapser's --pid does"},
    {"since", .value = "T", .set = set_bound, FIELD(since),
     .help = "draw from this time on: +2.5s, -10s, 40%, or seconds on perf's clock"},
    {"until", .value = "T", .set = set_bound, FIELD(until), .help = "draw up to this time"},
    {"timestamps", .help = "keep the samples' times, which is the default"},
    {"no-timestamps", .set = option_flag, FIELD(drops_times),
     .help = "leave the times out, so that the graph is smaller and has no time axis"},
    {0},
};

static const struct program program = {
    .name = "perf-to-svg",
    .summary = "record a program, or take a recording of perf, and draw its flame graph",
    .operands = "DATA SVG\n-o SVG [-a | -p PID] [-- COMMAND...]",
    .description =
        "The first form draws a recording of `perf record -g`. The second needs neither perf nor "
        "frame pointers, and records first: COMMAND "
        "or, with -a or -p, the system or a process for as long as COMMAND runs. Ctrl-C ends the "
        "recording, and the graph is still drawn. So it is if COMMAND fails, and the exit status "
        "is then COMMAND's.\n"
        "In SVG, %p stands for the pid and %t for the time.",
    .groups =
        (const struct option_group[]){
            {record_options},
            {live_options, offsetof(struct request, live),
             .except =
                 "event freq count all-cpus attach call-graph mmap-pages interval keep max-size"},
            {own_options},
            {wall_options, offsetof(struct request, fold.sample.waiting)},
            {waiting_options, offsetof(struct request, fold.sample.waiting)},
            {sample_options, offsetof(struct request, fold.sample), .except = "pid all timeline"},
            {perfdata_options, offsetof(struct request, fold), .except = "input"},
            {flamegraph_options, offsetof(struct request, graph)},
            {0},
        },
    .examples =
        (const struct example[]){
            {"Draw a recording", "perf-to-svg perf.data cpu.svg --title=Checkout"},
            {"Profile a command", "perf-to-svg -o build.svg -- make"},
            {"Profile a running server for a minute",
             "perf-to-svg -o server-%t.svg -p 1234 -- sleep 60"},
            {"See where a slow process spends its time, running or waiting",
             "perf-to-svg --wall -o slow.svg -p 1234 -- sleep 10"},
            {0},
        },
    .main_options = "event freq perf all-cpus pid keep since until wall off-cpu title output",
    .other_options =
        "It also takes the options of collapse-perfdata (such as --srcline and --symfs) "
        "and of flamegraph (such as --colors and --reverse): see their --help. "
        "`man perf-to-svg` lists every option.",
    .letter_advice =
        "of perf record's flags it takes -e, -F, -c, -a, -p, --call-graph, --max-size and "
        "--mmap-pages (for -m), and it sets -g and -k itself; for the others, run "
        "perf record and then perf-to-svg DATA SVG",
};

/* The collapser would find these mistakes too, but only after the recording. */
static void check_folding(const struct request *request)
{
    require_readable("--symfs", request->fold.search.root);
    require_readable("--kallsyms", request->fold.search.kallsyms);
    require_readable("--sleepers", request->fold.sample.sleepers_path);
    sample_settings_check(&request->fold.sample);
    if (weighs_waits(request) && request->graph.flame_chart && request->drops_times)
        fail(STATUS_MISUSE, "a flame chart of waits needs their times; leave out --no-timestamps");
}

static void take_conversion(struct request *request)
{
    const struct command_line *line = &request->line;
    if (line->operands.count != line->before_dashes ||
        line->operands.count != (line->output ? 1 : 2))
        fail(STATUS_MISUSE, THE_TWO_FORMS);
    array_for_each(use, &line->uses) {
        if (option_is_in(use->option, record_options) || option_is_in(use->option, live_options))
            fail(STATUS_MISUSE, "--%s is for recording, where the command follows --" SEE_HELP,
                 use->option->name);
    }
    request->data = line->operands.items[0];
    request->svg = line->output ? line->output : line->operands.items[1];
    bool looks_like_command = strchr(request->data, '/') || access(request->data, F_OK) != 0;
    const char *kind = recording_kind(request->data);
    if (line->output && looks_like_command && kind != perf_recording_kind &&
        launch_is_possible(request->data))
        fail(STATUS_MISUSE, "%s is a program; to record it, put -- before it", request->data);
}

/* `-p $(pidof nginx)` leaves pids as operands. They are written as perf wants them: "7,8". */
static void take_pids(struct request *request)
{
    struct buffer text = {0};
    for (size_t i = 0; i < request->line.before_dashes; i++) {
        if (!pid_list_set(&request->live.pids, request->line.operands.items[i], &text))
            fail(STATUS_MISUSE, "-p is for recording, where the command follows --" SEE_HELP);
    }
    array_for_each(pid, &request->live.pids)
        buffer_printf(&text, text.len ? ",%d" : "%d", (int)*pid);
    request->record.pids = arena_copy(&request->paths, buffer_str(&text)).data;
    buffer_deinit(&text);
}

static void take_recording(struct request *request)
{
    const struct record_settings *record = &request->record;
    if (request->live.pids.count)
        take_pids(request);
    if (!request->line.output)
        fail(STATUS_MISUSE, THE_TWO_FORMS);
    if (!request->line.operands.count && !record->all_cpus && !record->pids)
        fail(STATUS_MISUSE, "say what to record: -- COMMAND, -p PID or -a" SEE_HELP);
    if (record->all_cpus && record->pids)
        fail(STATUS_MISUSE, "give -a or -p, not both" SEE_HELP);
    if (record->frequency && record->period)
        fail(STATUS_MISUSE, "give -F or -c, not both" SEE_HELP);
    if (record->keep && strcmp(record->keep, "-") == 0)
        fail(STATUS_MISUSE, "--keep wants a file, not standard output" SEE_HELP);

    request->svg = request->line.output;
    for (size_t i = request->line.before_dashes; i < request->line.operands.count; i++)
        array_push(&request->command, request->line.operands.items[i]);
}

/* Fills in %p, %t and %%. */
static const char *expand_path(struct request *request, const char *path, time_t now)
{
    const char *pids = request->record.pids;
    char stamp[sizeof "20260131-235959"];
    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime(&now));
    struct buffer out = {0};
    for (struct str rest = str_from(path); rest.len;) {
        if (pids && str_eat_prefix(&rest, STR("%p"))) {
            buffer_add(&out, str_from(pids));
        } else if (str_eat_prefix(&rest, STR("%p"))) {
            buffer_add_u64(&out, (uint64_t)getpid());
        } else if (str_eat_prefix(&rest, STR("%t"))) {
            buffer_add(&out, str_from(stamp));
        } else {
            buffer_add_byte(&out, rest.data[0]);
            rest = str_skip(rest, str_starts_with(rest, STR("%%")) ? 2 : 1);
        }
    }
    path = arena_copy(&request->paths, buffer_str(&out)).data;
    buffer_deinit(&out);
    return path;
}

/* In `perf-to-svg *.txt`, the second recording would be taken for the graph's name. */
static void refuse_other_file(const char *path)
{
    struct stat info;
    if (strcmp(path, "-") == 0 || str_ends_with(str_from(path), STR(".svg")) ||
        stat(path, &info) != 0 || !S_ISREG(info.st_mode) || !info.st_size)
        return;
    struct source file;
    source_open(&file, path, NULL);
    if (!str_contains(source_peek(&file, SVG_TAG_WITHIN), STR("<svg")))
        fail(STATUS_MISUSE,
             "%s is no SVG, and the output would replace it; name another file, or give it with -o",
             path);
    source_close(&file);
}

void request_parse(struct request *request, int argc, char **argv)
{
    *request = (struct request){.graph = flamegraph_defaults};
    options_parse(&program, argc, argv, request, &request->line);
    check_folding(request);
    /* Only their ids tell threads of one name apart, and so keep each on its track. */
    request->fold.sample.tid |= request->graph.flame_chart && !request->drops_times;
    if (request->line.before_dashes && !request->live.pids.count)
        take_conversion(request);
    else
        take_recording(request);

    time_t now = time(NULL);
    const char *typed = request->svg;
    request->svg = expand_path(request, typed, now);
    if (!request->line.output)
        refuse_other_file(request->svg);
    request->is_svg_renamed = strcmp(request->svg, typed) != 0;
    if (request->record.keep)
        request->record.keep = expand_path(request, request->record.keep, now);
}

void request_deinit(struct request *request)
{
    perfdata_settings_deinit(&request->fold);
    flamegraph_settings_deinit(&request->graph);
    command_line_deinit(&request->line);
    live_settings_deinit(&request->live);
    array_deinit(&request->command);
    arena_deinit(&request->paths);
}

void request_refuse_input(const struct request *request, const char *path)
{
    const char *inputs[] = {request->data, "/dev/stdin", request->fold.search.kallsyms,
                            request->fold.sample.sleepers_path, request->graph.attribute_file};
    bool is_input =
        output_would_replace_command(path, request->command.items, request->command.count);
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        is_input |= output_would_replace(path, inputs[i]);
    if (is_input)
        fail(STATUS_MISUSE, "%s is an input, and the output would replace it; name another file",
             path);
}

void request_refuse_svg(const struct request *request, const char *path)
{
    if (strcmp(path, request->svg) == 0 || output_would_replace(request->svg, path))
        fail(STATUS_MISUSE, "%s would be both the recording and the graph; name two files", path);
}

void request_check_kept_file(const struct request *request, const char *path)
{
    struct stat info;
    request_refuse_input(request, path);
    request_refuse_svg(request, path);
    if (stat(path, &info) == 0 && !S_ISREG(info.st_mode))
        fail(STATUS_MISUSE, "--keep wants a regular file, which %s is not", path);
}

void request_add_command(const struct request *request, struct launch *launch)
{
    array_for_each(word, &request->command)
        array_push(&launch->words, *word);
}

struct streams request_command_streams(const struct request *request)
{
    int output = strcmp(request->svg, "-") == 0 ? STDERR_FILENO : STREAM_INHERIT;
    return (struct streams){STREAM_INHERIT, output, STREAM_INHERIT};
}
