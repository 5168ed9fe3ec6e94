/* Where symbol files are looked for. */
#pragma once

#include "collapse/native/search.h"
#include "common/base/buffer.h"

/* Whether --symfs names the files of another machine. `--symfs=/` only takes ours on trust. */
bool search_is_elsewhere(const struct symbol_search *search);

/* Empties `path`, and starts it with the root. */
void search_start_path(const struct symbol_search *search, struct buffer *path);

/* "~/.debug/.build-id/ab/cdef", the folder in which perf record keeps what it has seen. */
void search_cache_path(const struct symbol_search *search, struct str build_id,
                       struct buffer *path);

void search_add_hex(struct buffer *path, struct str build_id);

/* Adds "/.build-id/ab/cdef". */
void search_add_build_id(struct buffer *path, struct str build_id);

/* A descriptor, or -1. A recording may name anything, so only a regular file is opened. */
int search_open(const char *path);

/* Replaces `text` with the file's contents. False if it cannot be opened. */
bool search_read(const char *path, struct buffer *text);

/* perf cuts a long id to 20 bytes, and before 5.10 padded a short one. */
bool build_ids_match(struct str a, struct str b);
