/* Which traces the options keep, and the account of those that they leave out. */
#pragma once

#include "collapse/kernel/host.h"
#include "collapse/kernel/settings.h"

struct cause {
    struct buffer line;
    struct tally traces;
};

/* Starts zeroed but for the first two. */
struct selection {
    const struct kernel_settings *settings;
    struct sink *sink;
    bool has_noted_zone;

    /* The traces of no known fault that were left out, and the distinct lines above them. */
    struct tally unknown;
    struct names cause_keys; /* indexes `causes` */
    ARRAY(struct cause) causes;
    struct tally other_causes;
    struct buffer key;
    struct {
        const struct log_host *host; /* NULL once it has had another report */
        struct log_time time;
        name_id cause;
    } last;
};

void selection_deinit(struct selection *selection);

/* Notes a trace that it does not keep. Under --boot=0 or less, the input must have ended. */
bool selection_keeps(struct selection *selection, const struct call_trace *trace);

/* Words the notes on the traces of no known fault. */
void selection_finish(struct selection *selection);

/* The size that a record of kmemleak or page_owner states, or NO_NUMBER. */
uint64_t stated_bytes(const struct kernel_settings *settings, const struct call_trace *trace);
