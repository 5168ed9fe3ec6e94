/* What one line of a thread dump is. A new tool's lines are new rows of the table in shapes.c. */
#pragma once

#include "collapse/threads/settings.h"
#include "common/input/sink.h"

/* The ways in which tools print a thread. A frame only joins a thread of its own dialect. */
enum dialect {
    NO_DIALECT,
    PENDING,  /* a heading that only counts if a DUMP_START line follows */
    NUMBERED, /* gdb, lldb, eu-stack, systemd-coredump, sanitizers and drgn */
    RUST,
    JAVA,
    GO,
    GO_PROFILE,
    FAULTHANDLER,
    PY_SPY,
    PROC,
    DIALECTS,
};

/* The comments start with the named groups that a role's patterns may have. */
enum dump_role {
    DUMP_OTHER,
    DUMP_PREFIXED,    /* rest: the line behind a log's prefix */
    DUMP_JOINED,      /* separator: stands for each line feed, in rest or else the whole line */
    DUMP_QUOTED,      /* rest: a frame as a JSON string */
    DUMP_ENCODED,     /* a line of quoted-printable mail */
    DUMP_LEAK,        /* the summary of LeakSanitizer */
    DUMP_PROCESS,     /* id */
    DUMP_THREAD,      /* name, id, state, count */
    DUMP_LLDB_THREAD, /* name, id */
    DUMP_NAME,        /* name: of the pending thread, as a JSON string */
    DUMP_START,       /* frames follow: those of the pending thread, if there is one */
    DUMP_STATE,       /* state */
    DUMP_FRAME,       /* number, function, module, file, line */
    DUMP_GDB_FRAME,   /* number, and in function the rest of the line, which may be wrapped */
    DUMP_SOURCE,      /* file, line: of the frame above */
    DUMP_STRAY,       /* Go's source line where no goroutine is open */
    DUMP_DETAIL,      /* may stand within a stack */
    DUMP_GAP,         /* frames were left out here */
    DUMP_CUT,         /* frames were left out: the outer ones, unless more follow */
    DUMP_END,
    DUMP_CREATOR,   /* Go's "created by", which ends the goroutine */
    DUMP_SELECTION, /* the debugger is about to show one frame, which is no backtrace */
    DUMP_REPEAT,    /* the frames that follow were shown before */
};

/* A row may need one of these bytes. Looking for a byte costs less than trying a pattern. */
#define NEEDED_BYTES "(|\\"

struct dump_shapes {
    struct pattern_table table;
    row_set rows_within[DIALECTS];
    row_set early_rows;
    row_set rows_needing[sizeof NEEDED_BYTES - 1];
};

struct dump_match {
    enum dump_role role;
    enum dialect dialect;
    const struct pattern *groups; /* valid until the next match */
};

void dump_shapes_init(struct dump_shapes *shapes);
void dump_shapes_deinit(struct dump_shapes *shapes);

/* `text` has no indent, and `within` is the dialect of the open thread. */
struct dump_match dump_shapes_match(struct dump_shapes *shapes, struct str text,
                                    enum dialect within);

static inline struct str dump_group(const struct dump_match *match, const char *name)
{
    return pattern_named(match->groups, name);
}

/* Adds a JSON string without the backslashes before its quotes, slashes and backslashes. */
void dump_unquote(struct buffer *out, struct str text);

struct dump_frame {
    name_id name;
    uint32_t number;
    enum dialect dialect;
    bool is_gdb;
    bool may_go_on; /* it is gdb's and does not end in its source, so it may be wrapped */
};

/* Names the frame of a matched line: "#1 0x2d4 in main (argc=1) at job.c:27" is "main". */
struct dump_frame dump_frame_read(const struct dump_match *match,
                                  const struct threads_settings *settings, struct sink *sink);

/* Whether `next` is the wrapped rest of gdb's line `so_far`. */
bool gdb_frame_goes_on(struct str so_far, struct str next);
