/*
 * The bytes of one input: a file or a pipe, plain or gzip.
 *
 * Reading never exits. A problem is kept in the source's state, and source_check() reports it.
 */
#pragma once

#include <time.h>

#include "common/base/buffer.h"

enum source_state {
    SOURCE_OK,
    SOURCE_DAMAGED, /* cut or corrupt; what is whole can still be read */
    SOURCE_FAILED,
    SOURCE_REFUSED, /* the wrong kind of input */
};

struct source {
    const char *name; /* for messages: the path, or "stdin" */
    enum source_state state;
    struct buffer error; /* the whole message, unless the state is SOURCE_OK */
    uint64_t offset;     /* of the next byte, after unpacking */
    uint64_t size;       /* 0 for a pipe or gzip data, until source_allow_seeking() */
    int64_t written_at;  /* the file's mtime in ns; 0 for a pipe */
    uint64_t lines;      /* how many a reader has taken so far */

    struct gzFile_s *file;
    uint64_t stored_size; /* on disk, before unpacking; 0 for a pipe */
    bool has_file_ended;
    bool is_followed;
    int fd; /* the descriptor under `file` */
    struct buffer peeked;
    size_t peeked_taken;
};

/*
 * "-" is standard input. A directory stands for the file `entry` in it, unless that is NULL.
 * If the file cannot be opened, the state says so and there are no bytes.
 */
void source_open(struct source *source, const char *path, const char *entry);
void source_close(struct source *source);

/*
 * Makes a pipe of plain bytes deliver them as they arrive, as `tail -f` needs. Peeking and reading
 * then give what is there after a short wait, which may be nothing. Call it before the first read.
 * It returns once the first byte has arrived.
 */
void source_follow(struct source *source);

/* The next `size` bytes, or all that are left, without taking them. Valid until the next call. */
struct str source_peek(struct source *source, size_t size);

/* Appends `size` bytes, or all that are left, and tells whether they were all there. */
bool source_read(struct source *source, struct buffer *into, uint64_t size);

/* Copies a pipe or gzip data to a temporary file. `taken` must hold all bytes read so far. */
void source_allow_seeking(struct source *source, struct str taken);
void source_seek(struct source *source, uint64_t offset);

/* Sets the state, with the message "NAME: text". An earlier report stays if it is as severe. */
PRINTF_LIKE(3, 4)
void source_report(struct source *source, enum source_state state, const char *format, ...);

static inline bool source_has_failed(const struct source *source)
{
    return source->state > SOURCE_DAMAGED;
}

/* Exits unless the path, which is the value of `flag`, is NULL or can be read. */
void require_readable(const char *flag, const char *path);

/* Exits if the source has failed. If it is damaged, prints how and returns STATUS_FAILED. */
enum status source_check(struct source *source);

static inline int64_t nanoseconds_of(struct timespec time)
{
    return (int64_t)((uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec);
}

/* The time on a clock such as CLOCK_MONOTONIC. It may be called in a signal handler. */
static inline int64_t nanoseconds_now(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return nanoseconds_of(now);
}
