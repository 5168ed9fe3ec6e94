/* Where a binary's code lies. perf prints file offsets or run-time addresses, not the linker's. */
#pragma once

#include "collapse/perf/text/frame_line.h"
#include "collapse/perf/text/tool.h"

struct code_segment {
    uint64_t offset;
    uint64_t address;
    uint64_t size;
};

/* Empty when zeroed. */
struct code_layout {
    ARRAY(struct code_segment) segments;
    struct names symbols;
    ARRAY(uint64_t) addresses; /* of the symbols */
    struct names starts;       /* the same as a set */
};

void code_layout_deinit(struct code_layout *layout);

/* Read the output of `readelf -lW` and of `nm`. */
void code_layout_read_segments(struct code_layout *layout, struct tool *readelf);
void code_layout_read_symbols(struct code_layout *layout, struct tool *nm);

/* Finds the address that the linker gave to the frame's instruction. */
bool code_layout_locate(const struct code_layout *layout, const struct frame_line *frame,
                        uint64_t *address);
