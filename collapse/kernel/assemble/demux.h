/*
 * Sends each message to the stream of its host and caller, so that their lines may interleave. The
 * caller is the task or CPU that printed the line: "[ T123]", under CONFIG_PRINTK_CALLER.
 */
#pragma once

#include "collapse/kernel/assemble/stream.h"

/* With more streams than this, the half that have been silent longest are closed. */
#define MAX_STREAMS 16384

struct stream_key {
    struct log_host *host;
    uintptr_t caller; /* as wide as the pointer, so that the key has no padding */
};

struct demux_entry {
    struct stream_key key;
    uint64_t last_used;  /* the line_count at its last line */
    int64_t quiet_since; /* by the clock of log_demux_settle() */
    struct log_time time;
    struct log_stream stream;
};

/* Empty when zeroed, but for its assembly. Owns the hosts and the streams. */
struct log_demux {
    struct assembly *assembly;
    struct names host_names; /* indexes `hosts` */
    ARRAY(struct log_host *) hosts;
    uint64_t journal_boots; /* how often the journal has said that another boot begins */
    struct names keys;      /* indexes `entries` */
    ARRAY(struct demux_entry) entries;

    struct stream_key last; /* a line with no prefix continues this stream */
    uint64_t line_count;
    uint64_t settled_line_count;
    bool last_began_paste;       /* the last line was a header whose prefix may have been cut */
    bool has_plain_lines;        /* some line had a prefix, and no host_may_be_noise */
    bool is_first_host_doubtful; /* the first host came from a line with host_may_be_noise */
};

void log_demux_read(struct log_demux *demux, const struct log_match *match);

/* Takes the uptime of a line that no rule matched, since any line may show a reboot. */
void log_demux_read_uptime(struct log_demux *demux, struct str text,
                           const struct line_glance *glance);

/*
 * For a pipe that is still open: finishes the traces that have had no line for a while. `now` is in
 * ns, on any steady clock. Returns where the first unfinished trace begins.
 */
struct location log_demux_settle(struct log_demux *demux, int64_t now);

/* Finishes all traces, and forgets all but the hosts' boots. */
void log_demux_flush(struct log_demux *demux);

/* The same at the journal's "-- Boot", where every host has started again. */
void log_demux_begin_boot(struct log_demux *demux);

/* The same, where the lines that follow may go back in time within one boot. */
void log_demux_rewind(struct log_demux *demux);

/* Frees the hosts, which finished traces point to. */
void log_demux_deinit(struct log_demux *demux);
