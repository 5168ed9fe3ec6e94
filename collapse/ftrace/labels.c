#include "collapse/ftrace/labels.h"

static const char *const migrate_types[] = {"UNMOVABLE",  "MOVABLE", "RECLAIMABLE",
                                            "HIGHATOMIC", "CMA",     "ISOLATE"};

void labels_deinit(struct labels *labels)
{
    buffer_deinit(&labels->text);
}

name_id label_task(struct labels *labels, struct trace_task task)
{
    struct buffer *text = &labels->text;
    bool has_comm = task.comm != NO_NAME;
    buffer_set(text, has_comm ? sink_text(labels->sink, task.comm) : STR("[unknown task]"));
    if (task.pid != NO_PID && !labels->no_pid) {
        buffer_add_byte(text, '-');
        buffer_add_u64(text, task.pid);
    }
    return sink_name(labels->sink, buffer_str(text));
}

name_id label_cpu(struct labels *labels, uint32_t cpu)
{
    if (cpu == NO_CPU)
        return sink_name(labels->sink, STR("CPU#?"));
    buffer_set(&labels->text, STR("CPU#"));
    buffer_add_u64(&labels->text, cpu);
    return sink_name(labels->sink, buffer_str(&labels->text));
}

name_id label_order(struct labels *labels, uint64_t order)
{
    buffer_set(&labels->text, STR("order "));
    buffer_add_u64(&labels->text, order);
    return sink_name(labels->sink, buffer_str(&labels->text));
}

name_id label_page_type(struct labels *labels, uint64_t migrate_type, struct str gfp_flags)
{
    struct buffer *text = &labels->text;
    buffer_set(text, STR("MIGRATE_"));
    if (migrate_type < COUNT_OF(migrate_types))
        buffer_add(text, str_from(migrate_types[migrate_type]));
    else
        buffer_add_u64(text, migrate_type);
    if (gfp_flags.len) {
        buffer_add(text, STR(", "));
        buffer_add(text, gfp_flags);
    }
    return sink_name(labels->sink, buffer_str(text));
}
