#include "render/perf_to_svg/request.h"

#include <time.h>
#include <unistd.h>

#include "common/io/recordings.h"

#define SEE_HELP " (see perf-to-svg --help)"
#define THE_TWO_FORMS "give DATA SVG to convert, or -o SVG -- COMMAND to record" SEE_HELP

static bool set_frequency(void *field, const char *value, struct buffer *error)
{
    uint64_t hertz;
    return (strcmp(value, "max") == 0 || option_positive(&hertz, value, error)) &&
           option_text(field, value, error);
}

/* perf wants the unit, and says nothing but its usage without one. */
static bool set_size(void *field, const char *value, struct buffer *error)
{
    struct str unit = str_from(value);
    if (str_take_while(&unit, is_digit).len && unit.len == 1 && strchr("BKMG", unit.data[0]))
        return option_text(field, value, error);
    buffer_add(error, STR("wants a whole number and B, K, M or G, as in 500M"));
    return false;
}

static bool set_dwarf(void *field, const char *value, struct buffer *error)
{
    (void)value;
    return option_text(field, "dwarf", error);
}

static bool set_pids(void *field, const char *value, struct buffer *error)
{
    struct str rest = str_from(value);
    uint64_t pid;
    do {
        if (!str_to_u64(str_take_until(&rest, ','), &pid) || !pid || pid > INT32_MAX) {
            buffer_add(error, STR("wants a process id, or several with commas between them"));
            return false;
        }
    } while (rest.len);
    return option_text(field, value, error);
}

#define FIELD(member) .offset = offsetof(struct record_settings, member)

static const struct option record_options[] = {
    {"event", 'e', .value = "EVENT", .set = option_text, FIELD(event),
     .help = "record this event (cycles, or cpu-clock where there is no such counter)"},
    {"freq", 'F', .value = "HZ", .set = set_frequency, FIELD(frequency),
     .help = "take so many samples a second (997; of a tracepoint, every hit)"},
    {"dwarf", .set = set_dwarf, FIELD(call_graph),
     .help = "unwind with DWARF, for code built without frame pointers"},
    {"call-graph", .value = "MODE", .set = option_text, FIELD(call_graph),
     .help = "find the stacks as in perf record: fp, lbr, dwarf or dwarf,SIZE (fp)"},
    {"mmap-pages", .value = "N", .set = option_text, FIELD(buffer_size),
     .help = "the size of each CPU's buffer as in perf record, in pages or as 16M"},
    {"all-cpus", 'a', .set = option_flag, FIELD(all_cpus), .help = "record the whole system"},
    {"pid", 'p', .value = "PID", .set = set_pids, FIELD(pids), .help = "record a running process"},
    {"max-size", .value = "SIZE", .set = set_size, FIELD(max_size),
     .help = "stop when the recording is this large, as in 500M"},
    {"keep", .value = "FILE", .set = option_text, FIELD(keep),
     .help = "keep the recording as FILE"},
    {0},
};

static const struct program program = {
    .name = "perf-to-svg",
    .summary = "record with perf, or take a recording, and draw its flame graph",
    .operands = "DATA SVG\n-o SVG [-a | -p PID] [-- COMMAND...]",
    .description =
        "The first form draws a recording of `perf record -g`. The second records first: COMMAND "
        "or, with -a or -p, the system or a process for as long as COMMAND runs. Ctrl-C ends the "
        "recording, and the graph is still drawn. So it is if COMMAND fails, and the exit status "
        "is then COMMAND's.\n"
        "In SVG, %p stands for the pid and %t for the time. The options of the collapsers and of "
        "flamegraph are taken too.",
    .groups =
        (const struct option_group[]){
            {record_options, offsetof(struct request, record)},
            {shared_fold_options, offsetof(struct request, fold)},
            {perf_script_options, offsetof(struct request, fold)},
            {perfdata_only_options, offsetof(struct request, fold)},
            {own_fold_options, offsetof(struct request, fold)},
            {flamegraph_options, offsetof(struct request, graph)},
            {0},
        },
    .examples =
        (const struct example[]){
            {"Draw a recording", "perf-to-svg perf.data cpu.svg --title=Checkout"},
            {"Profile a command", "perf-to-svg -o build.svg -- make"},
            {"Profile a running server for a minute",
             "perf-to-svg -o server-%t.svg -F 101 --dwarf -p 1234 -- sleep 60"},
            {"See where a slow process spends its time, running or waiting",
             "perf-to-svg --wall -o slow.svg -p 1234 -- sleep 10"},
            {0},
        },
    .letter_advice = "of perf record's flags it takes -e, -F, -a, -p, --call-graph, --max-size and "
                     "--mmap-pages (for -m), and it sets -g and -k itself; for the others, run "
                     "perf record and then perf-to-svg DATA SVG",
};

static void take_conversion(struct request *request)
{
    const struct command_line *line = &request->line;
    if (line->operands.count != line->before_dashes ||
        line->operands.count != (line->output ? 1 : 2))
        fail(STATUS_MISUSE, THE_TWO_FORMS);
    array_for_each(use, &line->uses) {
        if (option_is_in(use->option, record_options))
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

static void take_recording(struct request *request)
{
    const struct record_settings *record = &request->record;
    if (!request->line.output)
        fail(STATUS_MISUSE, THE_TWO_FORMS);
    if (!request->line.operands.count && !record->all_cpus && !record->pids)
        fail(STATUS_MISUSE, "say what to record: -- COMMAND, -p PID or -a" SEE_HELP);
    if (record->all_cpus && record->pids)
        fail(STATUS_MISUSE, "give -a or -p, not both" SEE_HELP);
    if (record->keep && strcmp(record->keep, "-") == 0)
        fail(STATUS_MISUSE, "--keep wants a file, not standard output" SEE_HELP);

    request->svg = request->line.output;
    array_for_each(word, &request->line.operands)
        array_push(&request->command, *word);
}

void request_parse(struct request *request, int argc, char **argv)
{
    *request = (struct request){.graph = flamegraph_defaults};
    options_parse(&program, argc, argv, request, &request->line);
    fold_settings_check(&request->fold, request->graph.flame_chart);
    if (request->line.before_dashes)
        take_conversion(request);
    else
        take_recording(request);
}

void request_deinit(struct request *request)
{
    flamegraph_settings_deinit(&request->graph);
    command_line_deinit(&request->line);
    array_deinit(&request->command);
}

/* The same on every call, so that the graph and the recording get matching names. */
static const char *time_stamp(void)
{
    static char stamp[sizeof "20260131-235959"];
    time_t now = time(NULL);
    if (!stamp[0])
        strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime(&now));
    return stamp;
}

void request_expand_path(const struct request *request, const char *path, struct buffer *out)
{
    const char *pids = request->record.pids;
    for (struct str rest = str_from(path); rest.len;) {
        if (pids && str_eat_prefix(&rest, STR("%p"))) {
            buffer_add(out, str_from(pids));
        } else if (str_eat_prefix(&rest, STR("%p"))) {
            buffer_add_u64(out, (uint64_t)getpid());
        } else if (str_eat_prefix(&rest, STR("%t"))) {
            buffer_add(out, str_from(time_stamp()));
        } else {
            buffer_add_byte(out, rest.data[0]);
            rest = str_skip(rest, str_starts_with(rest, STR("%%")) ? 2 : 1);
        }
    }
}
