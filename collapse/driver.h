/* What every collapser's main does once it has its options. */
#pragma once

#include "common/cli/options.h"
#include "common/input/format.h"

/* Options on the folded text, for any collapser. They have no settings: the driver reads them. */
extern const struct option header_options[];
extern const struct option time_options[]; /* for a format whose input has a clock */

/* An empty sink that keeps what those options ask for. */
void collapse_init_sink(struct sink *sink, const struct command_line *line);

/*
 * Reads the operands through the format, then does collapse_deliver(). Frees the command line.
 * `threads` is 0 where the user has given no count.
 */
enum status collapse_run(const struct format *format, const void *settings,
                         struct command_line *line, size_t threads);

/* The first step of collapse_run(): fills a new sink from the operands, as input_read() does. */
enum status collapse_read(struct sink *sink, const struct format *format, const void *settings,
                          const struct command_line *line, size_t threads);

/* Like collapse_deliver(), for a run that prints a table in place of the folded lines. */
void collapse_deliver_table(struct sink *sink, struct str table, const char *record,
                            const struct command_line *line, enum status status);

/*
 * Writes the sink's folded lines, and prints its notes. `record` names what the input is made of,
 * and `status` is how reading went.
 */
void collapse_deliver(struct sink *sink, const char *record, const struct command_line *line,
                      enum status status);
