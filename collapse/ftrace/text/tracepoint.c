#include "collapse/ftrace/text/tracepoint.h"

#include "collapse/ftrace/text/scan.h"

/* The kernel prints "sys_write(fd: 1, count: 0x20)" and "sys_write -> 0x20". */
static bool name_system_call(struct printed_event *event)
{
    bool is_exit = str_starts_with(event->fields, STR(" -> "));
    if (!is_exit && str_first(event->fields) != '(')
        return false;
    if (!str_eat_prefix(&event->name, STR("sys_")))
        return false;
    event->family = is_exit ? STR("sys_exit_") : STR("sys_enter_");
    return true;
}

bool printed_event_parse(struct str text, struct printed_event *event)
{
    *event = (struct printed_event){.name = str_take_while(&text, is_in_symbol)};
    event->fields = text;
    if (!event->name.len)
        return false;

    /* "mm_page_alloc: order=0", or trace-cmd's "function:   vfs_write" */
    if (str_eat_prefix(&event->fields, STR(":"))) {
        if (str_equal(event->name, STR("function"))) {
            text = str_trim_start(event->fields);
            event->function = str_take_while(&text, is_in_symbol);
        }
        return true;
    }
    /* "vfs_write <-ksys_write", perhaps with offsets or arguments */
    if (str_contains(text, STR(" <-"))) {
        event->function = event->name;
        event->name = STR("function");
        return true;
    }
    return name_system_call(event);
}

static bool is_in_value(char c)
{
    return !is_blank(c) && c != ',' && c != ')';
}

struct str printed_event_field(const void *record, struct str name)
{
    const struct printed_event *event = record;
    struct str fields = event->fields;
    for (size_t at = 0; name.len && find_next(fields, name.data[0], &at); at++) {
        struct str rest = str_skip(fields, at);
        if ((at && is_word(fields.data[at - 1])) || !str_eat_prefix(&rest, name))
            continue;
        if (str_eat_prefix(&rest, STR("=")) || str_eat_prefix(&rest, STR(":")) ||
            str_eat_prefix(&rest, STR(" "))) {
            skip_padding(&rest);
            return str_take_while(&rest, is_in_value);
        }
    }
    return (struct str){0};
}

bool printed_event_number(const void *record, struct str name, uint64_t *number)
{
    const struct printed_event *event = record;
    struct str value = printed_event_field(event, name);

    /* Older kernels print a system call's arguments in hex with no "0x". */
    if (str_eat_prefix(&value, STR("0x")) || event->family.len)
        return str_hex_to_u64(value, number);
    return str_to_u64(value, number);
}
