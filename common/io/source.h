/* The bytes of one input: a file or a pipe, plain or gzip. */
#pragma once

#include "common/base/buffer.h"

#include <time.h>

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
    uint64_t size;       /* 0 until the source can seek */
    int64_t written_at;  /* in nanoseconds; 0 for a pipe */
    uint64_t lines;      /* taken so far, where it is read as text */

    struct gzFile_s *file;
    uint64_t stored_size; /* 0 for a pipe */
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
 * Has a pipe of plain bytes read as they arrive, as `tail -f` needs. Peeking and reading then give
 * what is there after a short wait, which may be nothing. Call it before the first read. It returns
 * once the first byte has arrived.
 */
void source_follow(struct source *source);

/* The next `size` bytes, or all that are left, without taking them. Valid until the next call. */
struct str source_peek(struct source *source, size_t size);

/* Appends `size` bytes, or all that are left, and tells whether they were all there. */
bool source_read(struct source *source, struct buffer *into, uint64_t size);

/* Moves a pipe or gzip data to a temporary file. `taken` is all that has been read. */
void source_allow_seeking(struct source *source, struct str taken);
void source_seek(struct source *source, uint64_t offset);

/* Sets the state, with the message "NAME: text", unless the state is as bad already. */
PRINTF_LIKE(3, 4)
void source_report(struct source *source, enum source_state state, const char *format, ...);

static inline bool source_has_failed(const struct source *source)
{
    return source->state > SOURCE_DAMAGED;
}

/* Exits if the source has failed. If it is damaged, prints how and returns STATUS_FAILED. */
enum status source_check(struct source *source);

static inline int64_t nanoseconds_of(struct timespec time)
{
    return (int64_t)((uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec);
}
