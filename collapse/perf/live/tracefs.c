#include "collapse/perf/live/tracefs.h"

#include <unistd.h>

#include "common/base/names.h"
#include "common/io/process.h"

/* The layout is the start of a trace.dat of version 6, which trace-cmd.dat.v6(5) describes. */
#define TRACING_MAGIC STR("\027\010Dtracing0.6\0")

static const char *find_events_folder(void)
{
    if (access("/sys/kernel/tracing/events", X_OK) == 0)
        return "/sys/kernel/tracing/events";
    if (access("/sys/kernel/debug/tracing/events", X_OK) == 0)
        return "/sys/kernel/debug/tracing/events";
    return NULL;
}

const char *tracefs_problem(void)
{
    if (find_events_folder())
        return NULL;
    return geteuid() ? "you may not use tracepoints; run as root"
                     : "tracepoints need tracefs; mount it at /sys/kernel/tracing";
}

/* Adds the size and the text of a file in the folder of events. Returns the text. */
static struct str add_file(struct buffer *out, const char *name)
{
    struct buffer path = {0};
    struct buffer text = {0};
    buffer_printf(&path, "%s/%s", find_events_folder(), name);
    procfs_append(buffer_cstr(&path), &text);
    uint64_t size = text.len;
    buffer_add(out, KEY_OF(size));
    buffer_add(out, buffer_str(&text));
    buffer_deinit(&text);
    buffer_deinit(&path);
    return str_skip(buffer_str(out), out->len - size);
}

static void add_u32(struct buffer *out, uint32_t number)
{
    buffer_add(out, KEY_OF(number));
}

/* Each tracepoint is listed as a system of its own. Its format has a line "ID: 361". */
bool tracefs_find(struct tracing_data *data, struct str name, uint64_t *id)
{
    if (tracefs_problem())
        return false;
    struct str system = str_take_until(&name, ':');
    buffer_add(&data->systems, system);
    buffer_add_byte(&data->systems, '\0');
    add_u32(&data->systems, 1);
    data->count++;

    struct buffer path = {0};
    buffer_printf(&path, "%.*s/%.*s/format", STR_ARG(system), STR_ARG(name));
    struct str format = add_file(&data->systems, buffer_cstr(&path));
    buffer_deinit(&path);
    str_take_until(&format, '\n');
    return str_eat_prefix(&format, STR("ID: ")) && str_to_u64(str_take_until(&format, '\n'), id);
}

struct str tracing_data_finish(struct tracing_data *data, struct arena *arena)
{
    if (!data->count)
        return STR("");
    struct buffer out = {0};
    buffer_add(&out, TRACING_MAGIC);
    buffer_add_byte(&out, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    buffer_add_byte(&out, sizeof(long));
    add_u32(&out, (uint32_t)getpagesize());
    buffer_add(&out, STR("header_page\0"));
    add_file(&out, "header_page");
    buffer_add(&out, STR("header_event\0"));
    add_file(&out, "header_event");
    add_u32(&out, 0); /* the formats of ftrace's own events */
    add_u32(&out, data->count);
    buffer_add(&out, buffer_str(&data->systems));

    /* The sizes of three parts that we leave empty: symbols, printk formats and task names. */
    static const char empty_parts[sizeof(uint32_t) + sizeof(uint32_t) + sizeof(uint64_t)];
    buffer_add(&out, KEY_OF(empty_parts));

    struct str bytes = arena_copy(arena, buffer_str(&out));
    buffer_deinit(&out);
    buffer_deinit(&data->systems);
    return bytes;
}
