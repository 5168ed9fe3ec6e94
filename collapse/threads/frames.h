/* From the line of a frame to its name: "#1 0x2d4 in main (argc=1) at job.c:27" is "main". */
#pragma once

#include "collapse/threads/settings.h"
#include "collapse/threads/shapes.h"
#include "common/input/sink.h"

struct dump_frame {
    name_id name;
    uint32_t number;
    enum dialect dialect;
    bool is_gdb;
    bool may_go_on; /* it is gdb's and does not end in its source, so it may be wrapped */
};

struct dump_frame dump_frame_read(const struct dump_match *match,
                                  const struct threads_settings *settings, struct sink *sink);

/* Whether `next` is more of gdb's line `so_far`. */
bool gdb_frame_goes_on(struct str so_far, struct str next);
