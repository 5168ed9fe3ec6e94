/* The parsers of one run: one, or one for each thread, which take turns at the reader. */
#pragma once

#include "common/input/format.h"

struct workers;

/*
 * The first parser writes to `sink`, and the others to sinks of their own. A format that cannot be
 * cut has one parser, and a second thread reads ahead for it.
 */
struct workers *workers_create(const struct format *format, const void *settings, struct sink *sink,
                               size_t threads);

/*
 * Parses the source, which is input number `index`, to its end. False if a parser has failed:
 * workers_finish() then brings the failure to the first sink.
 */
bool workers_parse(struct workers *workers, struct source *source, uint32_t index);

/* In all sinks together. */
uint64_t workers_records(const struct workers *workers);

/* Merges all into the first sink, lets the format finish, and frees the workers. */
void workers_finish(struct workers *workers);
