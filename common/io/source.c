#include "common/io/source.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "common/base/memory.h"
#include "common/base/progress.h"
#include "common/io/output.h"

/* Reading in steps keeps a corrupt size from claiming memory that no data fills. */
#define MAX_READ ((size_t)256 << 10)

/* zlib skips its own buffer, and so a copy, for a read of at least twice this size. */
#define ZLIB_BUFFER_SIZE (32 << 10)

#define PIPE_SIZE (1 << 20)

#define FOLLOW_WAIT_MS 100
#define GZIP_FIRST_BYTE 0x1f

void source_report(struct source *source, enum source_state state, const char *format, ...)
{
    if (source_has_failed(source) || source->state == state)
        return;
    source->state = state;
    source->error.len = 0;
    buffer_printf(&source->error, "%s: ", source->name);
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&source->error, format, arguments);
    va_end(arguments);
}

enum status source_check(struct source *source)
{
    if (source_has_failed(source))
        fail(source->state == SOURCE_REFUSED ? STATUS_MISUSE : STATUS_FAILED, "%s",
             buffer_cstr(&source->error));
    if (source->state == SOURCE_OK)
        return STATUS_OK;
    message("%s", buffer_cstr(&source->error));
    return STATUS_FAILED;
}

void require_readable(const char *flag, const char *path)
{
    if (path && access(path, R_OK) != 0)
        fail(STATUS_FAILED, "cannot read %s: %s; check the path after %s", path, strerror(errno),
             flag);
}

static void fail_to_read(struct source *source, int error)
{
    source->state = SOURCE_FAILED;
    source->has_file_ended = true;
    source->error.len = 0;
    buffer_printf(&source->error, "cannot read %s: %s; %s", source->name, strerror(error),
                  error == EISDIR ? "name the files in it" : "check the path and its permissions");
}

static void adopt(struct source *source, int fd)
{
    source->fd = fd;
    source->file = gzdopen(fd, "rb");
    if (!source->file)
        out_of_memory();
    gzbuffer(source->file, ZLIB_BUFFER_SIZE);
}

static int open_file(const char *path, const char *entry)
{
    if (strcmp(path, "-") == 0)
        return fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    int inner = fd >= 0 && entry ? openat(fd, entry, O_RDONLY | O_CLOEXEC) : -1;
    if (inner < 0)
        return fd;
    close(fd);
    return inner;
}

void source_open(struct source *source, const char *path, const char *entry)
{
    *source = (struct source){.name = strcmp(path, "-") == 0 ? "stdin" : path};
    int fd = open_file(path, entry);
    struct stat info;
    if (fd < 0 || fstat(fd, &info) != 0) {
        fail_to_read(source, errno);
        return;
    }
    output_refuse_as_input(source->name, &info);
    adopt(source, fd);
    if (S_ISFIFO(info.st_mode))
        fcntl(fd, F_SETPIPE_SZ, PIPE_SIZE); /* lets the writer run ahead; may be refused */
    if (S_ISREG(info.st_mode)) {
        source->written_at = nanoseconds_of(info.st_mtim);
        source->stored_size = (uint64_t)info.st_size;
        source->size = gzdirect(source->file) ? source->stored_size : 0;
    }
}

void source_close(struct source *source)
{
    if (source->file)
        gzclose(source->file);
    buffer_deinit(&source->peeked);
    buffer_deinit(&source->error);
}

/*
 * zlib waits until its buffer is full, so a followed pipe bypasses it, unless the pipe holds gzip
 * data. tee() shows the first byte without taking it from zlib.
 */
void source_follow(struct source *source)
{
    int copy[2];
    if (!source->file || pipe2(copy, O_CLOEXEC) != 0)
        return;
    char first;
    source->is_followed = tee(source->fd, copy[1], 1, 0) == 1 && read(copy[0], &first, 1) == 1 &&
                          first != GZIP_FIRST_BYTE;
    close(copy[0]);
    close(copy[1]);
}

static void read_what_has_come(struct source *source, struct buffer *into, size_t size)
{
    if (poll(&(struct pollfd){source->fd, POLLIN}, 1, FOLLOW_WAIT_MS) <= 0)
        return;
    ssize_t got = read(source->fd, buffer_reserve(into, size), size);
    if (got < 0)
        fail_to_read(source, errno);
    else
        into->len += (size_t)got;
    source->has_file_ended = got <= 0;
}

/* gzread() returns the same for a cut file as for a whole one. Only gzerror() tells them apart. */
static void learn_why_file_ended(struct source *source)
{
    int error;
    gzerror(source->file, &error);
    source->has_file_ended = true;
    if (error == Z_MEM_ERROR)
        out_of_memory();
    if (error == Z_ERRNO)
        fail_to_read(source, errno);
    else if (error != Z_OK)
        source_report(
            source, SOURCE_DAMAGED,
            "the gzip data is %s at unpacked offset %" PRIu64 "; copy or compress the file again",
            error == Z_BUF_ERROR ? "cut short" : "corrupt", (uint64_t)gztell(source->file));
}

static void read_file(struct source *source, struct buffer *into, uint64_t size)
{
    while (size && !source->has_file_ended) {
        size_t step = size < MAX_READ ? size : MAX_READ;
        if (source->is_followed) {
            read_what_has_come(source, into, step);
            return;
        }
        int got = gzread(source->file, buffer_reserve(into, step), (unsigned)step);
        if (got < (int)step)
            learn_why_file_ended(source);
        into->len += got > 0 ? (size_t)got : 0;
        size -= step;
        z_off_t done = source->stored_size ? gzoffset(source->file) : gztell(source->file);
        progress_update(source->name, (uint64_t)done, source->stored_size);
    }
}

static struct str peeked_rest(const struct source *source)
{
    return str_skip(buffer_str(&source->peeked), source->peeked_taken);
}

static void forget_peeked(struct source *source)
{
    buffer_deinit(&source->peeked);
    source->peeked_taken = 0;
}

struct str source_peek(struct source *source, size_t size)
{
    struct str rest = peeked_rest(source);
    if (rest.len < size) {
        if (rest.len)
            memmove(source->peeked.data, rest.data, rest.len);
        source->peeked.len = rest.len;
        source->peeked_taken = 0;
        read_file(source, &source->peeked, size - rest.len);
    }
    return str_head(peeked_rest(source), size);
}

bool source_read(struct source *source, struct buffer *into, uint64_t size)
{
    size_t start = into->len;
    buffer_add(into, str_head(peeked_rest(source), size));
    source->peeked_taken += into->len - start;
    if (!peeked_rest(source).len)
        forget_peeked(source);
    read_file(source, into, size - (into->len - start));
    source->offset += into->len - start;
    return into->len - start == size;
}

static bool copy_rest(struct source *source, int fd)
{
    struct buffer block = {0};
    bool is_written = true;
    for (bool has_more = true; has_more && is_written; block.len = 0) {
        has_more = source_read(source, &block, MAX_READ);
        is_written = write_all(fd, buffer_str(&block));
    }
    buffer_deinit(&block);
    return is_written;
}

void source_allow_seeking(struct source *source, struct str taken)
{
    if (source->size)
        return;
    int fd = scratch_file();
    if (!write_all(fd, taken) || !copy_rest(source, fd))
        source_report(source, SOURCE_FAILED,
                      "cannot write a temporary copy: %s; set TMPDIR, or name a plain file",
                      strerror(errno));
    lseek(fd, 0, SEEK_SET);
    gzclose(source->file);
    adopt(source, fd);
    gzdirect(source->file); /* until zlib has seen that a file is plain, it seeks by reading */
    source->stored_size = source->size = source->offset;
    source_seek(source, taken.len);
}

void source_seek(struct source *source, uint64_t offset)
{
    forget_peeked(source);
    source->has_file_ended = false;
    source->offset = offset < source->size ? offset : source->size;
    gzseek(source->file, (z_off_t)source->offset, SEEK_SET);
}
