#include "collapse/perf/live/polling/transfer.h"

#include <fcntl.h>
#include <inttypes.h>
#include <linux/major.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>

#include "collapse/perf/live/polling/task.h"
#include "common/io/process.h"

/* No call transfers more. */
#define MAX_TRANSFER 0x7ffff000

/* Minor numbers under MEM_MAJOR. */
enum {
    DEVICE_ZERO = 5,
    DEVICE_RANDOM = 8,
    DEVICE_URANDOM = 9
};

/* "fd/3" */
static struct procfs_path entry_of(const char *folder, uint64_t fd)
{
    struct procfs_path entry;
    snprintf(entry.text, sizeof entry.text, "%s/%" PRIu32, folder, (uint32_t)fd);
    return entry;
}

static struct stat examine(uint32_t tid, uint64_t fd)
{
    struct stat file = {0};
    stat(procfs_path(tid, entry_of("fd", fd).text).text, &file);
    return file;
}

static bool is_endless_device(uint32_t tid, uint64_t fd)
{
    struct stat file = examine(tid, fd);
    unsigned device = minor(file.st_rdev);
    return S_ISCHR(file.st_mode) && major(file.st_rdev) == MEM_MAJOR &&
           (device == DEVICE_ZERO || device == DEVICE_RANDOM || device == DEVICE_URANDOM);
}

static bool is_blocking_stream(uint32_t tid, uint64_t fd)
{
    struct stat file = examine(tid, fd);
    unsigned kind = S_ISCHR(file.st_mode) ? major(file.st_rdev) : 0;
    bool is_terminal = kind == TTY_MAJOR || kind == TTYAUX_MAJOR || kind == UNIX98_PTY_SLAVE_MAJOR;
    if (!S_ISFIFO(file.st_mode) && !S_ISSOCK(file.st_mode) && !is_terminal)
        return false;
    struct buffer text = {0};
    bool is_blocking = task_read(tid, entry_of("fdinfo", fd).text, &text).len &&
                       !(task_field(&text, "flags", 8) & O_NONBLOCK);
    buffer_deinit(&text);
    return is_blocking;
}

/* `range` is two arguments: an address and a length. */
static bool skip(uint64_t range[static 2], uint64_t done)
{
    if (done >= range[1])
        return false;
    range[0] += done;
    range[1] -= done;
    return true;
}

/* Finds what is left of the iovec in which the transfer has ended. */
static bool skip_vectors(uint32_t tid, uint64_t vectors, uint64_t count, uint64_t done,
                         uint64_t range[static 2])
{
    const size_t size = sizeof(struct iovec);
    for (uint64_t i = 0; i < count && task_read_memory(tid, vectors + i * size, range, size); i++) {
        if (skip(range, done))
            return true;
        done -= range[1];
    }
    return false;
}

static bool may_send_more(uint32_t tid, const struct system_call *send)
{
    uint64_t unsure = MSG_DONTWAIT | MSG_OOB | MSG_FASTOPEN | MSG_ZEROCOPY;
    return !(send->arguments[3] & unsure) && is_blocking_stream(tid, send->arguments[0]);
}

bool transfer_find_rest(uint32_t tid, const struct system_call *call, uint64_t done,
                        struct system_call *rest)
{
    const uint64_t *given = call->arguments;
    uint64_t *range = &rest->arguments[1];
    struct msghdr message = {0};
    *rest = *call;
    if (done >= MAX_TRANSFER)
        return false;

    switch (call->number) {
    case SYS_getrandom:
        return skip(rest->arguments, done);
    case SYS_read:
        return skip(range, done) && is_endless_device(tid, given[0]);
    case SYS_write:
        return skip(range, done) && is_blocking_stream(tid, given[0]);
    case SYS_writev:
        rest->number = SYS_write;
        return skip_vectors(tid, given[1], given[2], done, range) &&
               is_blocking_stream(tid, given[0]);
    case SYS_sendto:
        return skip(range, done) && may_send_more(tid, rest);
    case SYS_sendmsg: /* its ancillary data have gone with the first byte */
        *rest = (struct system_call){SYS_sendto, {given[0], 0, 0, given[2]}};
        task_read_memory(tid, given[1], &message, sizeof message);
        return skip_vectors(tid, (uintptr_t)message.msg_iov, message.msg_iovlen, done, range) &&
               may_send_more(tid, rest);
    default:
        return false;
    }
}
