#include "collapse/perf/file/tracepoint.h"

#include "common/base/cursor.h"

static struct str after(struct str text, struct buffer *label)
{
    return str_skip(str_skip(text, str_find(text, buffer_str(label))), label->len);
}

/*
 * The tracing data has a copy of each recorded tracepoint's format file:
 *
 *     ID: 361
 *     format:
 *         field:pid_t next_pid;   offset:56;  size:4; signed:1;
 *     print fmt: ...
 */
struct tracepoint_field tracepoint_find_field(const struct metadata *metadata, uint32_t event,
                                              const char *name)
{
    struct buffer label = {0};
    buffer_printf(&label, "\nID: %llu\nformat:", metadata->events.items[event].attributes.config);
    struct str text = after(metadata->tracing_data, &label);
    text = str_head(text, str_find(text, STR("\nprint fmt:")));
    label.len = 0;
    buffer_printf(&label, " %s;\toffset:", name);
    text = after(text, &label);
    buffer_deinit(&label);

    struct tracepoint_field field;
    bool is_read = str_to_u64(str_take_while(&text, is_digit), &field.offset) &&
                   str_eat_prefix(&text, STR(";\tsize:")) &&
                   str_to_u64(str_take_while(&text, is_digit), &field.size);
    return is_read ? field : (struct tracepoint_field){0};
}

bool tracepoint_read(struct tracepoint_field field, struct str raw, uint64_t *value)
{
    struct cursor cursor = {str_skip(raw, field.offset)};
    *value = field.size == sizeof(uint32_t) ? cursor_u32(&cursor) : cursor_u64(&cursor);
    return field.size && !cursor.has_overrun;
}
