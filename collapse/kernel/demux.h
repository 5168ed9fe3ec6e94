/* Sorts a log's lines by who printed them, so that hosts and callers may interleave. */
#pragma once

#include "collapse/kernel/stream.h"

/* Beyond this many, the half that has been silent longest is closed. */
#define MAX_STREAMS 16384

struct stream_key {
    uint32_t host; /* its index */
    uint32_t caller;
};

struct demux_entry {
    struct stream_key key;
    uint64_t last_used;  /* the line_count at its last line */
    int64_t quiet_since; /* by the clock of log_demux_settle() */
    struct log_time time;
    struct log_stream stream;
};

struct log_demux {
    struct trace_writer *writer;
    struct recent_lines *recent;

    struct names host_names; /* indexes `hosts` */
    ARRAY(struct log_host *) hosts;
    uint64_t journal_boots; /* how often the journal has said that another begins */
    struct names keys;      /* indexes `entries` */
    ARRAY(struct demux_entry) entries;

    struct stream_key last; /* a line with no prefix continues this stream */
    uint64_t line_count;
    uint64_t settled_line_count;
    bool last_began_paste;       /* it was a header with no host, whose prefix may have been cut */
    bool has_plain_lines;        /* with a prefix, and no word before it that may be noise */
    bool is_first_host_doubtful; /* it is known only from such a word */
};

void log_demux_read(struct log_demux *demux, const struct log_line *line,
                    const struct log_match *match);

/* `match` is NULL for a line that no rule has matched. */
void log_demux_add_to_history(struct log_demux *demux, struct log_host *host,
                              const struct log_line *line, const struct log_match *match);

/* The host that printed a line, and the one of this name or NULL. */
struct log_host *log_demux_host(struct log_demux *demux, const struct log_line *line);
struct log_host *log_demux_known_host(const struct log_demux *demux, struct str name);

/*
 * Writes what has waited too long for further lines, by the clock that `now` is on. Returns where
 * the first trace that is still held begins.
 */
struct location log_demux_settle(struct log_demux *demux, int64_t now);

/* Writes what is open, and forgets all but the hosts' boots. */
void log_demux_flush(struct log_demux *demux);

/* The same, where every host has started again. */
void log_demux_begin_boot(struct log_demux *demux);

/* The same, where the lines that follow may go back in time within one boot. */
void log_demux_rewind(struct log_demux *demux);

/* After a flush. The writer must be done with its traces, which point to the hosts. */
void log_demux_deinit(struct log_demux *demux);
