/* What perf-to-svg's command line asks for. */
#pragma once

#include "collapse/perf/live/settings.h"
#include "render/flamegraph/settings.h"
#include "render/perf_to_svg/launch.h"

/* Each text is NULL unless its option is given. */
struct record_settings {
    const char *event;
    const char *frequency;
    const char *period;
    const char *max_size;
    const char *keep;
    const char *call_graph;
    const char *buffer_size;
    const char *pids; /* with commas between them */
    bool all_cpus;
    bool uses_perf;
};

struct request {
    struct command_line line;
    struct record_settings record;
    const char *since;
    const char *until;
    bool drops_times;

    /* Other programs get these options as typed. Parsing them finds mistakes before recording. */
    struct live_settings live;
    struct perfdata_settings fold;
    struct flamegraph_settings graph;

    const char *data;    /* the recording to draw, or NULL to make one */
    text_list command;   /* may be empty with -a or -p */
    const char *svg;     /* with %p and %t filled in, as they are in record.keep */
    bool is_svg_renamed; /* the path differs from what was typed */
    struct arena paths;
};

/* Exits after --help or a mistake. */
void request_parse(struct request *request, int argc, char **argv);
void request_deinit(struct request *request);

/* Exits if writing to `path` would replace DATA, COMMAND or another input. */
void request_refuse_input(const struct request *request, const char *path);

/* Exits if `path`, which holds a recording or its sleepers, is also the graph's. */
void request_refuse_svg(const struct request *request, const char *path);

/* Exits if --keep may not write `path`. */
void request_check_kept_file(const struct request *request, const char *path);

void request_add_command(const struct request *request, struct launch *launch);

/* The streams for a recorder and for COMMAND, whose output must not land in the SVG. */
struct streams request_command_streams(const struct request *request);

static inline bool is_quiet(const struct request *request)
{
    return request->line.verbosity == VERBOSITY_QUIET;
}

static inline bool weighs_waits(const struct request *request)
{
    return waiting_is_wanted(&request->fold.sample.waiting);
}

static inline bool selects_range(const struct request *request)
{
    return request->since || request->until;
}
