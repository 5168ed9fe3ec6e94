/*
 * folded-view: folded stacks in, a flame graph in the terminal. There is one thread: between two
 * blocks of a pipe, it answers keys and draws.
 */
#include <signal.h>
#include <unistd.h>

#include "common/folded/folded.h"
#include "common/input/input.h"
#include "render/terminal/screen.h"
#include "render/terminal/viewer.h"

/* The screen opens after this long, so that a pipe which soon ends can print its notes first. */
#define OPENING_DELAY_NS 500000000

/* New input is drawn after this long, so that a batch of lines appears whole. */
#define REDRAW_DELAY_NS 100000000

/* A slow redraw adds this many times its length to the delay, so that most time goes to reading. */
#define REDRAW_BACKOFF 8

static const struct program program = {
    .name = "folded-view",
    .summary = "explore folded stacks as a flame graph in the terminal",
    .operands = "[FILE...]",
    .description =
        "Shows a flame graph that zooms and searches, with callers and a table of functions. "
        "While a pipe stays open, the graph follows it.\n"
        "Press ? for the keys, and q to leave. The key w writes the view as an SVG, to the file "
        "of -o if that is given.",
    .groups = (const struct option_group[]){{folded_options, 0}, {0}},
    .examples =
        (const struct example[]){
            {"Look at a profile over ssh", "folded-view cpu.folded"},
            {"Watch a running process", "collapse-live --interval=1 -p 1234 | folded-view"},
            {"See what changed", "folded-diff -n old.folded new.folded | folded-view"},
            {0},
        },
};

static struct {
    struct command_line line;
    struct sink sink;
    void *parser;
    struct viewer viewer;
    bool is_open;        /* the screen */
    int64_t redraw_at;   /* NO_DEADLINE if all input has been drawn */
    int64_t redraw_cost; /* in ns */
} run = {.redraw_at = NO_DEADLINE};

static void show(struct tree *profile)
{
    folded_require_sums(profile);
    if (!run.is_open)
        screen_open();
    run.is_open = true;
    run.viewer.has_notes |= run.sink.notes.counted.count && run.line.verbosity != VERBOSITY_QUIET;
    scene_rebuild(&run.viewer.scene, profile);
    scene_refine(&run.viewer.scene);
    viewer_draw(&run.viewer);
}

static void show_input_so_far(void)
{
    int64_t start = nanoseconds_now(CLOCK_MONOTONIC);
    struct tree profile;
    folded_snapshot(&profile, run.parser);
    run.viewer.input_state = INPUT_LIVE;
    show(&profile);
    run.redraw_at = NO_DEADLINE;
    run.redraw_cost = nanoseconds_now(CLOCK_MONOTONIC) - start;
}

/* Answers keys until `fd`, which may be -1, has more input. After q it ends the program. */
static void interact(int fd, enum status status)
{
    for (bool has_input = false; !has_input;) {
        has_input = screen_wait(fd, run.redraw_at);
        if (nanoseconds_now(CLOCK_MONOTONIC) >= run.redraw_at)
            show_input_so_far();
        if (run.is_open)
            viewer_take_keys(&run.viewer);
        if (run.viewer.wants_to_quit) {
            notes_print(&run.sink.notes, run.line.verbosity);
            exit((int)status);
        }
    }
}

/* Reads for folded_format, so as to get control between two blocks. */
static void read_source(void *parser, struct source *source)
{
    run.parser = parser;
    struct reader reader = {.source = source};
    struct block block = {0};
    while (!run.sink.failure.status && reader_next(&reader, &block, NULL)) {
        format_feed(&folded_format, run.parser, &run.sink, &block);
        if (!source->is_followed || reader.has_ended || run.sink.failure.status)
            continue;
        int64_t delay =
            run.is_open ? REDRAW_DELAY_NS + REDRAW_BACKOFF * run.redraw_cost : OPENING_DELAY_NS;
        if (run.redraw_at == NO_DEADLINE && (run.sink.records || run.sink.tree.units.is_stated))
            run.redraw_at = nanoseconds_now(CLOCK_MONOTONIC) + delay;
        interact(source->fd, STATUS_OK);
    }
    buffer_deinit(&block.bytes);
    reader_deinit(&reader);
}

/* Before the screen opens, a first Ctrl-C is meant for the recorder that writes to our pipe. */
static void outlast_one_interrupt(int number)
{
    signal(number, SIG_DFL);
}

int main(int argc, char **argv)
{
    struct command_line *line = &run.line;
    struct folded_settings reading = {0};
    options_parse(&program, argc, argv, &reading, line);
    screen_require();
    if (!line->operands.count && isatty(STDIN_FILENO))
        fail(STATUS_MISUSE, "there is no input; name a file of folded stacks, or pipe one in");
    if (line->output && strcmp(line->output, "-") == 0)
        fail(STATUS_MISUSE, "-o needs a file, since standard output is the screen");
    run.viewer.input_name = line->operands.count ? line->operands.items[0] : "Flame graph";
    run.viewer.svg_path = line->output;
    if (!line->operands.count)
        signal(SIGINT, outlast_one_interrupt);

    struct format format = folded_format;
    format.read = read_source;
    format.parallel = NULL;
    format.follows_pipes = true;
    sink_init(&run.sink);
    enum status status = input_read(
        &(struct input){&format, &reading, line->operands.items, line->operands.count}, &run.sink);
    if (!run.sink.records) {
        notes_remark(&run.sink.notes, "no stacks in the input");
        notes_print(&run.sink.notes, line->verbosity);
        return (int)status;
    }

    run.redraw_at = NO_DEADLINE;
    run.viewer.input_state = run.is_open ? INPUT_ENDED : INPUT_WHOLE;
    run.viewer.has_notes |= status != STATUS_OK;
    show(&run.sink.tree);
    interact(-1, status);
}
