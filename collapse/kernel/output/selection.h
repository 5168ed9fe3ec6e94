/* Which traces the options keep, and the account of those that they leave out. */
#pragma once

#include "collapse/kernel/assemble/host.h"

#define MAX_CAUSES 40

/* Set `settings` and `sink`, and zero the rest. */
struct selection {
    const struct kernel_settings *settings;
    struct sink *sink;
    bool has_noted_zone;

    /* The traces of no known fault that were left out, and the distinct lines above them. */
    struct tally unknown;
    struct names keys; /* indexes `causes` */
    struct dump_cause {
        struct buffer words; /* for the note */
        struct tally traces;
    } causes[MAX_CAUSES + 1]; /* the last is for all that find no room */
    struct buffer key;
    struct {
        const struct log_host *host; /* NULL once it has had another report */
        struct log_time time;
        struct dump_cause *cause;
    } last; /* the last trace that was counted under a cause */
};

void selection_deinit(struct selection *selection);

/* A trace that is not kept is counted in a note. With --boot, call this after the input's end. */
bool selection_keeps(struct selection *selection, const struct call_trace *trace);

/* Adds the notes on the traces of no known fault. */
void selection_finish(struct selection *selection);

/* The size that a record of kmemleak or page_owner states, or NO_NUMBER. */
uint64_t stated_bytes(const struct kernel_settings *settings, const struct call_trace *trace);
