/* The flags on naming and weighing samples, which every source of perf's takes. */
#pragma once

#include "collapse/waiting/settings.h"
#include "common/cli/options.h"

struct sample_settings {
    bool pid;
    bool tid;
    bool marks_kernel;
    bool marks_jit;
    bool addresses;
    bool source_lines;
    bool inlines;
    bool modules;
    bool full_paths;
    bool instructions; /* this and the next are collapse-perfdata's; collapse-perf lacks them */
    bool no_inline;
    bool counts_samples;
    bool timeline;
    const char *event_filter;
    text_list skip_after;
    struct waiting_settings waiting;
    const char *sleepers_path;
    struct buffer sleepers;
    uint64_t threads; /* 0 where the user gave none */
};

extern const struct option sample_options[];

/* Exits if the flags do not go together. */
void sample_settings_check(const struct sample_settings *settings);

/* Checks the flags, and reads the file of --sleepers. */
void sample_settings_complete(struct sample_settings *settings);

void sample_settings_deinit(struct sample_settings *settings);
