/* Kernel logs: dmesg, syslog, the journal, netconsole and pstore. */
#pragma once

#include "collapse/kernel/settings.h"
#include "common/input/format.h"

extern const struct format kernel_format;

/* The next two serve a driver that reads a pipe itself, to show rows while it is still open. */

/* Parses a block of lines. Returns false if the run has failed. */
bool kernel_parser_feed(void *state, const struct block *block);

/*
 * Ends the traces that have had no line for a while, and takes the rows that are ready out of the
 * table. They are valid until the next call on the parser. `now` is in ns, on any steady clock.
 */
struct str kernel_parser_take_rows(void *state, int64_t now);
