/* From an address to the functions that are inlined there, and their source lines. */
#pragma once

#include "collapse/native/symbols/binary.h"

struct source_frame {
    const char *function; /* perhaps mangled; NULL where the symbol has the fuller name */
    const char *file;     /* NULL if unknown, or not asked for */
    uint64_t line;
    const char *folder; /* where the compiler ran, to which `file` may be relative; or NULL */
};

typedef ARRAY(struct source_frame) source_frame_list;

struct debug_info;

/* NULL if the binary has no DWARF. The binary must outlive it. */
struct debug_info *debug_info_open(struct binary *binary, bool wants_lines);
void debug_info_close(struct debug_info *info);

/* Replaces `frames`, outermost first. The first is the function that was compiled on its own. */
void debug_info_find(struct debug_info *info, uint64_t address, source_frame_list *frames);
