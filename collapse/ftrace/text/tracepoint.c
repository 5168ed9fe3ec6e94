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

/* The major and minor number in "254,0", as the kernel's dev_t. */
static bool parse_device(struct str text, uint64_t *device)
{
    uint64_t minor;
    if (!str_to_u64(str_take_until(&text, ','), device) || !str_to_u64(text, &minor))
        return false;
    *device = *device << 20 | minor;
    return true;
}

/*
 * Some events print a field without its name:
 *
 *     sys_enter: NR 1 (1, 7ffd, 20, 0, 0, 0)
 *     contention_begin: 0xffff8880 (flags=MUTEX)
 *     block_rq_issue: 254,0 WS 4096 () 2048 + 8 [dd]
 */
static bool read_unnamed_number(const struct printed_event *event, struct str name,
                                uint64_t *number)
{
    struct str fields = event->fields;
    struct str first = str_take_word(&fields);
    if (str_equal(first, STR("NR")))
        return str_equal(name, STR("id")) && str_to_u64(str_take_word(&fields), number);
    if (str_starts_with(event->name, STR("contention_"))) {
        str_eat_prefix(&first, STR("0x"));
        return str_equal(name, STR("lock_addr")) && str_hex_to_u64(first, number);
    }
    if (!str_starts_with(event->name, STR("block_rq_")))
        return false;
    if (str_equal(name, STR("dev")))
        return parse_device(first, number);
    fields = str_head(fields, str_find(fields, STR(" + ")));
    return str_equal(name, STR("sector")) && str_to_u64(str_take_last_word(&fields), number);
}

bool printed_event_number(const void *record, struct str name, uint64_t *number)
{
    const struct printed_event *event = record;
    struct str value = printed_event_field(event, name);
    if (!value.len)
        return read_unnamed_number(event, name, number);

    /* Older kernels print a system call's arguments in hex with no "0x". */
    if (str_eat_prefix(&value, STR("0x")) || event->family.len)
        return str_hex_to_u64(value, number);
    return str_to_u64(value, number);
}
