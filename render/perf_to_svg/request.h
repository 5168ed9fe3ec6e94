/* What perf-to-svg's command line asks for. */
#pragma once

#include "render/flamegraph/settings.h"
#include "render/perf_to_svg/fold_options.h"

struct record_settings {
    const char *event;
    const char *frequency;
    const char *max_size;
    const char *pids;
    const char *keep;
    const char *call_graph;
    const char *buffer_size;
    bool all_cpus;
};

struct request {
    struct record_settings record;
    struct fold_settings fold;
    struct flamegraph_settings graph; /* parsed here only to find mistakes before recording */
    struct command_line line;

    const char *data;  /* the recording to convert, or NULL to make one */
    const char *svg;   /* as typed */
    text_list command; /* may be empty with -a or -p */

    struct held_containers *containers; /* once it has recorded */
};

/* Threads that were running before the recording may sleep throughout it. */
static inline bool needs_sleepers(const struct request *request)
{
    return weighs_waits(&request->fold) && (request->record.pids || request->record.all_cpus);
}

/* Exits after --help or a mistake. */
void request_parse(struct request *request, int argc, char **argv);
void request_deinit(struct request *request);

/* Adds a path with %p, %t and %% filled in. */
void request_expand_path(const struct request *request, const char *path, struct buffer *out);
