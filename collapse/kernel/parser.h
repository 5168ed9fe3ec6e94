/* Kernel logs: dmesg, syslog, the journal, netconsole and pstore. */
#pragma once

#include "collapse/kernel/settings.h"
#include "common/input/format.h"

extern const struct format kernel_format;

/* A `read` for that format. While a pipe stays open, it hands the table's rows to `show_rows`. */
void kernel_follow_log(void *state, struct source *source);
