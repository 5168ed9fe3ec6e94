#include "collapse/perf/text/known_tasks.h"

/* With a CPU among the columns, there may be as many as threads times CPUs. */
#define MAX_KNOWN 16384

void known_tasks_deinit(struct known_tasks *known)
{
    names_deinit(&known->columns);
    array_deinit(&known->list);
}

/* The first colon ends the time, unless the comm has one. Such a task is never found. */
struct known_task *known_tasks_find(struct known_tasks *known, struct str line, struct str *time)
{
    size_t colon = str_find_byte(line, ':');
    if (colon == STR_NOWHERE || str_first(str_skip(line, colon + 1)) != ' ')
        return NULL;
    struct str columns = str_head(line, colon);
    if (!str_take_last_while(&columns, is_digit).len || !str_eat_suffix(&columns, STR(".")) ||
        !str_take_last_while(&columns, is_digit).len)
        return NULL;
    name_id id = names_find(&known->columns, columns);
    *time = str_slice(line, columns.len, colon);
    return id == NO_NAME ? NULL : &known->list.items[id];
}

static struct str in_copy(struct str part, struct str line, struct str copy)
{
    return part.len ? (struct str){copy.data + (part.data - line.data), part.len} : STR("");
}

void known_tasks_learn(struct known_tasks *known, struct naming *naming, struct str line,
                       const struct header *header)
{
    if (known->list.count == MAX_KNOWN)
        known_tasks_deinit(known);
    struct str columns = str_head(line, (size_t)(header->time.data - line.data));
    name_id id = names_intern(&known->columns, columns);
    if (id < known->list.count)
        return;
    struct str copy = names_text(&known->columns, id);
    struct perf_task task = {in_copy(header->task.comm, line, copy),
                             in_copy(header->task.pid, line, copy),
                             in_copy(header->task.tid, line, copy)};
    array_push(&known->list, {task, naming_task(naming, &task)});
}
