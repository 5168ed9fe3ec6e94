#include "collapse/perf/live/polling/task.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/uio.h>
#include <unistd.h>

#include "common/io/process.h"
#include "common/io/source.h"

#ifdef __aarch64__
#define SP_AND_PC (UINT64_C(3) << 31)
#else
#define SP_AND_PC (UINT64_C(3) << 7)
#endif

/* The fields of stat, as proc(5) numbers them. */
enum {
    STAT_STATE = 3,
    STAT_FLAGS = 9,
    STAT_UTIME = 14,
    STAT_STIME = 15,
    STAT_CHILDREN_UTIME = 16,
    STAT_CHILDREN_STIME = 17,
    STAT_THREADS = 20,
    STAT_START_STACK = 28
};

#define PF_FORKNOEXEC 0x40

#define MAX_LINE 1024

#define USUAL_COPY_LIMIT ((size_t)128 << 10)

/* /proc/TID/stat alone would describe the whole process. */
static struct procfs_path task_path(uint32_t tid, const char *entry)
{
    struct procfs_path path;
    snprintf(path.text, sizeof path.text, "/proc/%" PRIu32 "/task/%" PRIu32 "/%s", tid, tid, entry);
    return path;
}

/* For the files of one line, which are read at every tick. */
static struct str read_line(uint32_t tid, const char *entry, char line[static MAX_LINE])
{
    int file = open(task_path(tid, entry).text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return STR("");
    ssize_t length = read(file, line, MAX_LINE);
    close(file);
    return (struct str){line, length > 0 ? (size_t)length - 1 : 0};
}

struct str task_read(uint32_t tid, const char *entry, struct buffer *text)
{
    text->len = 0;
    procfs_append(task_path(tid, entry).text, text);
    return buffer_str(text);
}

uint64_t task_field(struct buffer *text, const char *key, int base)
{
    char label[MAX_LINE];
    int length = snprintf(label, sizeof label, "\n%s:", key);
    const char *found = strstr(buffer_cstr(text), label);
    return found ? strtoull(found + length, NULL, base) : 0;
}

/* "89999 883728 2" */
bool task_read_counters(uint32_t tid, struct task_counters *counters)
{
    char line[MAX_LINE];
    struct str text = read_line(tid, "schedstat", line);
    return str_to_u64(str_take_word(&text), &counters->ran) &&
           str_to_u64(str_take_word(&text), &counters->queued) &&
           str_to_u64(str_take_word(&text), &counters->turns);
}

static uint64_t ticks_to_ns(uint64_t ticks)
{
    return ticks * (uint64_t)(NS_PER_SECOND / sysconf(_SC_CLK_TCK));
}

/* `text` is what follows the state. */
static void take_stat_fields(struct str text, uint64_t fields[static STAT_START_STACK + 1])
{
    for (size_t i = STAT_STATE + 1; i <= STAT_START_STACK; i++)
        str_to_u64(str_take_word(&text), &fields[i]);
}

uint64_t task_read_process_time(uint32_t pid, bool with_children)
{
    struct buffer stat = {0};
    procfs_append(procfs_path(pid, "stat").text, &stat);
    struct str text = str_skip(buffer_str(&stat), str_find_last_byte(buffer_str(&stat), ')'));
    uint64_t fields[STAT_START_STACK + 1] = {0};
    take_stat_fields(str_skip(text, strlen(") S")), fields);
    buffer_deinit(&stat);
    uint64_t reaped = fields[STAT_CHILDREN_UTIME] + fields[STAT_CHILDREN_STIME];
    return ticks_to_ns(fields[STAT_UTIME] + fields[STAT_STIME] + (with_children ? reaped : 0));
}

/* "2209 (db flush) S 1 2201 ...". The name may hold any byte, even a bracket. */
bool task_read_stat(uint32_t tid, struct task_stat *stat)
{
    char line[MAX_LINE];
    struct str text = read_line(tid, "stat", line);
    str_take_until(&text, '(');
    size_t name_length = str_find_last_byte(text, ')');
    if (name_length == STR_NOWHERE)
        return false;
    snprintf(stat->name, sizeof stat->name, "%.*s", (int)name_length, text.data);
    text = str_skip(text, name_length + 1);
    stat->state = str_first(str_take_word(&text));

    uint64_t fields[STAT_START_STACK + 1] = {0};
    take_stat_fields(text, fields);
    stat->has_not_execed = fields[STAT_FLAGS] & PF_FORKNOEXEC;
    stat->kernel_time = ticks_to_ns(fields[STAT_STIME]);
    stat->threads = fields[STAT_THREADS];
    stat->stack_start = fields[STAT_START_STACK];
    return stat->state != 'Z' && stat->state != 'X';
}

size_t task_read_memory(uint32_t tid, uint64_t address, void *into, size_t size)
{
    struct iovec ours = {into, size};
    struct iovec theirs = {(void *)(uintptr_t)address, size}; // NOLINT(performance-no-int-to-ptr)
    ssize_t length = process_vm_readv((pid_t)tid, &ours, 1, &theirs, 1, 0);
    return length > 0 ? (size_t)length : 0;
}

size_t snapshot_limit(const struct live_settings *settings)
{
    return settings->call_graph.copy_size ? settings->call_graph.copy_size : USUAL_COPY_LIMIT;
}

/* The read ends by itself where the stack's mapping does. */
void snapshot_copy_stack(struct thread_snapshot *snapshot, uint32_t tid, uint64_t sp, size_t limit)
{
    struct buffer *stack = &snapshot->stack;
    stack->len = 0;
    stack->len = task_read_memory(tid, sp, buffer_reserve(stack, limit), limit);
    snapshot->is_cut = stack->len == limit;
}

static bool take_last_address(struct str *text, uint64_t *address)
{
    struct str word = str_take_last_word(text);
    return str_eat_prefix(&word, STR("0x")) && str_hex_to_u64(word, address);
}

/* "202 0x55d0 0x80 0x2 0x0 0x0 0x0 0x7ffc3a58 0x7f1c94a1", "-1 0x7ffc3a58 0x55e1" or "running" */
bool snapshot_of_waiting(struct thread_snapshot *snapshot, uint32_t tid, size_t limit)
{
    struct task_counters before;
    struct task_counters after;
    char line[MAX_LINE];
    errno = 0;
    if (!task_read_counters(tid, &before))
        return false;
    struct str text = read_line(tid, "syscall", line);
    uint64_t *registers = snapshot->registers;
    if (!take_last_address(&text, &registers[1]) || !take_last_address(&text, &registers[0]))
        return false;
    snapshot->time = nanoseconds_now(CLOCK_MONOTONIC);
    snapshot->mask = SP_AND_PC;
    snapshot->pc = registers[1];
    snapshot_copy_stack(snapshot, tid, registers[0], limit);
    return snapshot->stack.len && task_read_counters(tid, &after) && after.turns == before.turns;
}

struct user_state snapshot_user_state(const struct thread_snapshot *snapshot)
{
    size_t size = (size_t)__builtin_popcountll(snapshot->mask) * sizeof *snapshot->registers;
    return (struct user_state){PERF_SAMPLE_REGS_ABI_64,
                               snapshot->mask,
                               {(const char *)snapshot->registers, size},
                               buffer_str(&snapshot->stack),
                               snapshot->is_cut};
}

struct perf_event_attr polled_event(uint64_t config, uint64_t period)
{
    return (struct perf_event_attr){
        PERF_TYPE_SOFTWARE,        sizeof(struct perf_event_attr),          config,
        .sample_period = period,   .sample_stack_user = UINT16_MAX / 8 * 8, .use_clockid = true,
        .clockid = CLOCK_MONOTONIC};
}
