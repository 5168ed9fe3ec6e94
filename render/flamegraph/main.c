/* flamegraph: folded stacks in, an interactive SVG out. */
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "common/folded/folded.h"
#include "common/input/input.h"
#include "render/flamegraph/svg.h"

static const struct program program = {
    .name = "flamegraph",
    .summary = "draw folded stacks as an interactive SVG",
    .replaces_script = true,
    .operands = "[FILE...]",
    .description =
        "Reads folded stacks, `root;...;leaf WEIGHT`, in any order, and writes a flame graph. "
        "If every line has two weights, as folded-diff writes them, the graph is a differential.\n"
        "In a browser the file zooms, searches, and shows callers and a table of functions: "
        "press ? there. Anywhere else it is a complete picture.",
    .groups = (const struct option_group[]){{flamegraph_options, 0}, {0}},
    .examples =
        (const struct example[]){
            {"Draw a recording", "perf script | collapse-perf | flamegraph > cpu.svg"},
            {"Colour Java, C++ and kernel code apart",
             "perf script | collapse-perf --all | flamegraph --colors=java -o java.svg"},
            {"See what changed", "folded-diff -n old.folded new.folded | flamegraph > diff.svg"},
            {"Keep the order of time",
             "collapse-ftracelat --timeline trace | flamegraph --flamechart --countname=ns"},
            {0},
        },
};

static void load_side_files(struct side_files *files, const struct flamegraph_settings *settings,
                            struct notes *notes)
{
    const char *attribute_file = settings->attribute_file;
    if (attribute_file && *attribute_file) {
        struct buffer text = input_read_whole(attribute_file);
        nameattr_parse(&files->attributes, buffer_str(&text), attribute_file, notes);
        buffer_deinit(&text);
    }
    if (settings->consistent_palette)
        palette_map_load(&files->palette_map, notes);
}

static enum svg_result draw(struct sink *sink, const struct flamegraph_settings *settings,
                            struct side_files *files, const char *path)
{
    struct output output;
    output_open(&output, path);
    enum svg_result result = svg_write(&sink->tree, settings, files, &output, &sink->notes);
    if (result == SVG_OVERFLOW)
        fail(STATUS_FAILED, WEIGHT_OVERFLOW_MESSAGE);
    if (result == SVG_NO_STACKS)
        output_close_unless_replacing(&output);
    else
        output_close(&output);
    return result;
}

/* Enough for some 100,000 frames. */
#define USUAL_HEAP ((size_t)20 << 20)

int main(int argc, char **argv)
{
    memory_expect(USUAL_HEAP);
    struct flamegraph_settings settings = flamegraph_defaults;
    struct command_line line;
    if (str_equal(str_basename(str_from(argv[0])), STR(OLD_NAME)))
        settings.old_name = OLD_NAME;
    options_parse(&program, argc, argv, &settings, &line);
    srand48(time(NULL) ^ (long)getpid() << 8);

    struct sink sink;
    sink_init(&sink);
    if (settings.unknown_palette)
        notes_remark(&sink.notes, "there is no palette %s, so the graph is drawn in hot",
                     settings.unknown_palette);
    struct side_files files = {0};
    load_side_files(&files, &settings, &sink.notes);

    struct folded_settings reading = {
        .no_diff = settings.no_diff,
        .keeps_order = settings.flame_chart,
        .keeps_times = settings.flame_chart || !settings.no_javascript,
        .allows_threads = true,
        .allows_only_junk = true,
    };
    enum status status = folded_load(&sink, &reading, line.operands.items, line.operands.count);
    if (settings.count_name == flamegraph_defaults.count_name && *sink.tree.units.weight)
        settings.count_name = sink.tree.units.weight;
    bool is_empty = command_line_may_write(&line, status) &&
                    draw(&sink, &settings, &files, line.output) == SVG_NO_STACKS;
    if (status == STATUS_OK && !is_empty && settings.consistent_palette)
        palette_map_save(&files.palette_map);
    notes_print(&sink.notes, line.verbosity);
    if (is_empty)
        fputs(NO_STACKS_MESSAGE "\n", stderr);

    side_files_deinit(&files);
    sink_deinit(&sink);
    flamegraph_settings_deinit(&settings);
    command_line_deinit(&line);
    return (int)(is_empty && status == STATUS_OK ? STATUS_MISUSE : status);
}
