/* collapse-tracecmd's flags. */
#pragma once

#include "collapse/waiting/settings.h"

/* Zeroed, these are the defaults. */
struct tracecmd_settings {
    bool page_order;
    bool page_type;
    bool process_name;
    bool no_pid;
    bool event_name;
    bool user_stack;
    bool offset;
    bool latency;
    uint64_t page_size; /* in KiB; 0 is 4 */
    const char *leaf;
    const char *weight_field;
    const char *event_filter;
    struct waiting_settings waiting;
};

/* Whether any flag takes a frame or a weight from a stack's tracepoint, or chooses by it. */
static inline bool tracecmd_needs_event(const struct tracecmd_settings *settings)
{
    return settings->page_order || settings->page_type || settings->event_name ||
           settings->weight_field || settings->event_filter;
}

static inline bool tracecmd_names_tasks(const struct tracecmd_settings *settings)
{
    return settings->process_name || settings->no_pid;
}
