#include "collapse/perf/stage/sleepers.h"

#define FRAME_PREFIX STR("[<")

/* "[<0>] xfs_buf_lock+0x3c/0xf0 [xfs]" */
static void add_frame(struct naming *naming, struct str line, name_list *names)
{
    str_take_word(&line);
    struct str symbol = str_take_word(&line);
    struct str module = str_take_word(&line);
    struct perf_frame frame = {.symbol = str_take_until(&symbol, '+'),
                               .module = module.len ? module : STR("[kernel.kallsyms]")};
    naming_frame(naming, &frame, false, names);
}

/* Takes the frames off the start of the text. */
static stack_id take_stack(struct naming *naming, struct str *text, stack_id root)
{
    struct frame_list stack = {0};
    while (str_starts_with(*text, FRAME_PREFIX))
        add_frame(naming, lines_take(text), &stack.frames);
    stack_id id = sink_push_frames(naming->sink, root, &stack);
    frame_list_deinit(&stack);
    return id;
}

/* "2201/2209 db flush" */
static bool read_thread(struct naming *naming, struct str text, struct task_ref *thread,
                        uint64_t *pid)
{
    struct perf_task task = {.tid = str_take_word(&text)};
    task.pid = str_take_until(&task.tid, '/');
    task.comm = str_trim(text);
    uint64_t tid;
    name_id name = naming_task(naming, &task);
    if (!str_to_u64(task.tid, &tid) || tid >= NO_TID)
        return false;
    str_to_u64(task.pid, pid);
    *thread = (struct task_ref){(uint32_t)tid};
    if (name != NO_NAME)
        thread->root = sink_push(naming->sink, EMPTY_STACK, name);
    return true;
}

static bool take_event(struct naming *naming, struct str *text, struct sleepers *sleepers,
                       struct task_event *event)
{
    struct str line = lines_take(text);
    struct str label = str_take_word(&line);
    if (!label.len)
        return true;
    if (!time_parse_seconds(str_take_word(&line), &event->time))
        return false;

    if (str_equal(label, STR("start"))) {
        sleepers->extent.start = event->time;
        if (str_equal(str_take_word(&line), STR("recording")))
            return time_parse_seconds(str_take_word(&line), &sleepers->recording);
    } else if (str_equal(label, STR("end"))) {
        sleepers->extent.end = event->time;
    } else if (str_equal(label, STR("thread")) &&
               read_thread(naming, line, &event->task, &sleepers->pid)) {
        event->kind = TASK_EXISTS;
        event->stack = take_stack(naming, text, event->task.root);
    } else {
        return false;
    }
    return true;
}

struct sleepers sleepers_read(struct str text, struct naming *naming, struct waiting *waiting)
{
    struct sleepers sleepers = {0};
    waiting_expect_switch_records(waiting);
    while (text.len) {
        struct task_event event = {TASK_OTHER};
        if (!take_event(naming, &text, &sleepers, &event)) {
            sink_fail(
                naming->sink, STATUS_MISUSE,
                "--sleepers wants the file that perf-to-svg --keep writes beside a recording");
            break;
        }
        waiting_take(waiting, &event);
    }
    return sleepers;
}

static void refuse(struct sink *sink)
{
    sink->at.line = 0;
    sink_fail(sink, STATUS_MISUSE,
              "the file of --sleepers was written for another recording; leave it out");
}

void sleepers_check_header(const struct sleepers *sleepers, int64_t recording, bool has_pid,
                           struct sink *sink)
{
    bool names_other = sleepers->recording && sleepers->recording != recording;
    bool is_older = sleepers->extent.start && sleepers->extent.start < recording;
    if ((recording && (names_other || is_older)) || (sleepers->pid && !has_pid))
        refuse(sink);
}

void sleepers_check_times(const struct sleepers *sleepers, struct interval records,
                          struct sink *sink)
{
    struct interval own = sleepers->extent;
    bool are_earlier = own.start && records.end < own.start - NS_PER_SECOND;
    bool are_later = own.end && records.start - NS_PER_SECOND > own.end;
    if (records.end && (are_earlier || are_later))
        refuse(sink);
}
