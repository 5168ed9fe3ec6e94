/* folded-callgrind: folded stacks in, the format of KCachegrind and callgrind_annotate out. */
#include <inttypes.h>

#include "common/cli/help.h"
#include "render/callgrind/call_graph.h"
#include "render/driver.h"

struct settings {
    struct folded_settings reading;
    const char *event;
};

static bool is_event_name(const char *text)
{
    return is_letter(text[0]) && str_all(str_from(text), is_word);
}

static bool set_event(void *field, const char *value, struct buffer *error)
{
    if (is_event_name(value))
        return option_text(field, value, error);
    buffer_add(error, STR("wants one word that starts with a letter, such as cycles"));
    return false;
}

static const struct option options[] = {
    {"countname", .value = "WORD", .set = set_event, .offset = offsetof(struct settings, event),
     .help = "what the weights count (as the input says, or Samples)"},
    {0},
};

static const struct program program = {
    .name = "folded-callgrind",
    .summary = "convert folded stacks for KCachegrind",
    .operands = "[FILE...]",
    .description =
        "Writes folded stacks in callgrind's format, which KCachegrind and callgrind_annotate "
        "open. Costs are by function, and by object, file, line and instruction where the frames "
        "carry them, as they do under --module, --srcline and --instructions.\n"
        "Recursion counts once in a function's inclusive cost. Samples do not count calls, so "
        "each call is shown as made once.",
    .groups = (const struct option_group[]){{options, 0},
                                            {folded_options, offsetof(struct settings, reading)},
                                            {0}},
    .examples =
        (const struct example[]){
            {"Convert a profile for KCachegrind", "folded-callgrind cpu.folded -o callgrind.out"},
            {"Let it show source and machine code",
             "collapse-perfdata --srcline --instructions --full-paths | folded-callgrind"},
            {0},
        },
};

struct callgrind_writer {
    struct buffer *out;
    const struct call_graph *graph;
    bool is_differential;
    weight_t unit;                /* the weight of a cost of 1 */
    bool *is_spelled[NAME_KINDS]; /* by id */
};

/* Costs are whole, so take the largest power of ten that divides every weight, while they fit. */
static weight_t choose_unit(const struct tree *tree, const weight_t *sums)
{
    weight_t largest = sums[sums[COLUMN_SELF] > sums[COLUMN_BEFORE] ? COLUMN_SELF : COLUMN_BEFORE];
    weight_t unit = WEIGHT_ONE;
    for (node_id node = 1; node < tree_size(tree); node++) {
        while ((tree_self(tree, node) % unit || tree_before(tree, node) % unit) &&
               largest / (unit / 10) <= UINT64_MAX)
            unit /= 10;
    }
    return unit;
}

/* The format spells a name once, as "(7) name", and after that as "(7)". */
static void add_name(struct callgrind_writer *writer, enum name_kind kind, name_id id)
{
    struct buffer *out = writer->out;
    buffer_add_byte(out, '(');
    buffer_add_u64(out, (uint64_t)id + 1);
    buffer_add_byte(out, ')');
    if (!writer->is_spelled[kind][id]) {
        buffer_add_byte(out, ' ');
        struct str text = names_text(&writer->graph->names[kind], id);
        buffer_add_cell(out, str_take_until(&text, '\n'));
    }
    writer->is_spelled[kind][id] = true;
    buffer_add_byte(out, '\n');
}

static void add_function(struct callgrind_writer *writer, uint32_t id, bool is_callee)
{
    static const char *const keys[NAME_KINDS][2] = {
        {"ob=", "cob="}, {"fl=", "cfi="}, {"fn=", "cfn="}};
    enum name_kind first = writer->graph->has_objects ? NAME_OBJECT : NAME_FILE;
    for (enum name_kind kind = first; kind < NAME_KINDS; kind++) {
        buffer_add(writer->out, str_from(keys[kind][is_callee]));
        add_name(writer, kind, writer->graph->functions.items[id].names[kind]);
    }
}

static void add_position(struct callgrind_writer *writer, struct source_site site)
{
    if (writer->graph->has_addresses)
        buffer_printf(writer->out, "0x%" PRIx64 " ", site.address);
    buffer_add_u64(writer->out, site.line);
}

static void add_weights(struct callgrind_writer *writer, const weight_t *weights)
{
    buffer_add_byte(writer->out, ' ');
    buffer_add_u64(writer->out, (uint64_t)(weights[COLUMN_SELF] / writer->unit));
    if (writer->is_differential) {
        buffer_add_byte(writer->out, ' ');
        buffer_add_u64(writer->out, (uint64_t)(weights[COLUMN_BEFORE] / writer->unit));
    }
    buffer_add_byte(writer->out, '\n');
}

static void add_header(struct callgrind_writer *writer, const char *event, const weight_t *sums)
{
    struct buffer *out = writer->out;
    buffer_add(out, STR("# callgrind format\nversion: 1\n"
                        "creator: folded-callgrind " FLAMEFOLD_VERSION "\n"));
    buffer_printf(out, "positions: %sline\n", writer->graph->has_addresses ? "instr " : "");
    if (writer->is_differential)
        buffer_printf(out, "events: %sAfter %sBefore\n", event, event);
    else
        buffer_printf(out, "events: %s\n", event);
    buffer_add(out, STR("summary:"));
    add_weights(writer, sums);
}

static void add_cost(struct callgrind_writer *writer, const struct cost *cost)
{
    /* Samples do not count calls, and with "calls=0" the cost would pass for the caller's own. */
    if (cost->place.callee != NO_CALLEE) {
        add_function(writer, (uint32_t)cost->place.callee, true);
        buffer_add(writer->out, STR("calls=1 "));
        add_position(writer, (struct source_site){0});
        buffer_add_byte(writer->out, '\n');
    }
    add_position(writer, cost->place.site);
    add_weights(writer, cost->weights);
}

static void add_costs(struct callgrind_writer *writer, struct output *output)
{
    const struct cost *previous = NULL;
    array_for_each(cost, &writer->graph->costs) {
        if (!previous || previous->place.site.function != cost->place.site.function) {
            buffer_add_byte(writer->out, '\n');
            add_function(writer, cost->place.site.function, false);
        }
        add_cost(writer, cost);
        output_drain(output);
        previous = cost;
    }
}

static void convert(struct tree *tree, const void *event, struct output *output,
                    struct notes *notes)
{
    if (!event)
        event = is_event_name(tree->units.weight) ? tree->units.weight : "Samples";
    weight_t sums[] = {[COLUMN_SELF] = tree_sum(tree, COLUMN_SELF),
                       [COLUMN_BEFORE] = tree_sum(tree, COLUMN_BEFORE)};
    struct call_graph graph;
    call_graph_init(&graph, tree);
    struct callgrind_writer writer = {
        .out = &output->text,
        .graph = &graph,
        .is_differential = tree->is_differential,
        .unit = choose_unit(tree, sums),
    };
    for (enum name_kind kind = 0; kind < NAME_KINDS; kind++)
        writer.is_spelled[kind] = memory_new(names_count(&graph.names[kind]), sizeof(bool));
    if (writer.unit != WEIGHT_ONE)
        notes_remark(notes, "costs must be whole numbers, so all are multiplied by %" PRIu64,
                     (uint64_t)(WEIGHT_ONE / writer.unit));

    add_header(&writer, event, sums);
    add_costs(&writer, output);

    for (enum name_kind kind = 0; kind < NAME_KINDS; kind++)
        free(writer.is_spelled[kind]);
    call_graph_deinit(&graph);
}

int main(int argc, char **argv)
{
    struct settings settings = {0};
    struct command_line line;
    options_parse(&program, argc, argv, &settings, &line);
    return (int)render_run(convert, settings.event, &settings.reading, &line);
}
