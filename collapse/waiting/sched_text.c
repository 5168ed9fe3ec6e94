#include "collapse/waiting/sched_text.h"

/* sched_wakeup may run on the woken task's CPU, so it serves only where no sched_waking came. */
enum task_event_kind sched_event_kind(struct str name)
{
    str_eat_prefix(&name, STR("sched:"));
    if (str_equal(name, STR("sched_switch")))
        return TASK_SWITCH;
    if (str_equal(name, STR("sched_waking")) || str_equal(name, STR("sched_wakeup")))
        return TASK_WAKING;
    return str_equal(name, STR("sched_wakeup_new")) ? TASK_FORK : TASK_OTHER;
}

static bool set_tid(struct sched_task *task, struct str digits)
{
    uint64_t tid;
    if (!str_to_u64(digits, &tid) || tid >= NO_TID)
        return false;
    task->tid_text = digits;
    task->tid = (uint32_t)tid;
    return true;
}

/* "db flush:2209 [120] CPU:001", as libtraceevent's plugin has it. */
static bool parse_short_task(struct str text, struct sched_task *task)
{
    text = str_trim_end(str_head(text, str_find_last_byte(text, '[')));
    struct str digits = str_take_last_while(&text, is_digit);
    bool has_colon = str_eat_suffix(&text, STR(":"));
    task->comm = text;
    return has_colon && set_tid(task, digits);
}

/* "next_comm=db flush next_pid=2209 next_prio=120" */
static bool parse_task(struct str text, struct str comm_label, struct str pid_label,
                       struct sched_task *task)
{
    text = str_trim_start(text);
    if (!str_eat_prefix(&text, comm_label))
        return parse_short_task(text, task);
    size_t end = str_find(text, pid_label);
    if (end == STR_NOWHERE)
        return false;
    task->comm = str_head(text, end);
    text = str_skip(text, end + pid_label.len);
    return set_tid(task, str_take_while(&text, is_digit));
}

/* "S", "D|K" or "R+". Before Linux 4.14 a dead task was "x". */
enum task_state sched_state_parse(struct str word)
{
    str_eat_prefix(&word, STR("prev_state="));
    char letter = str_first(word);
    if (letter == 'R')
        return TASK_PREEMPTED;
    return letter == 'X' || letter == 'Z' || letter == 'x' ? TASK_DEAD : TASK_BLOCKED;
}

bool sched_fields_parse(enum task_event_kind kind, struct str text, struct sched_fields *fields)
{
    *fields = (struct sched_fields){0};
    if (kind != TASK_SWITCH)
        return parse_task(text, STR("comm="), STR(" pid="), &fields->other);

    size_t arrow = str_find(text, STR(" ==> "));
    if (arrow == STR_NOWHERE)
        return false;
    struct str prev = str_head(text, arrow);
    struct str next = str_skip(text, arrow + strlen(" ==> "));
    fields->state = sched_state_parse(str_take_last_word(&prev));
    return parse_task(prev, STR("prev_comm="), STR(" prev_pid="), &fields->prev) &&
           parse_task(next, STR("next_comm="), STR(" next_pid="), &fields->other);
}
