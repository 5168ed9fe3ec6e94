/* From what perf knows of a frame or a task to its name in a folded line. */
#pragma once

#include "collapse/perf/stage/settings.h"
#include "common/input/sink.h"
#include "common/profile/symbol.h"

/* As perf script prints them. Any may be empty. */
struct perf_frame {
    struct str address; /* hex */
    struct str symbol;  /* with no offset; or "[unknown]" */
    struct str module;  /* a path, "[kernel.kallsyms]", "[unknown]" or "inlined" */
};

struct perf_task {
    struct str comm;
    struct str pid;
    struct str tid;
};

struct frame_traits {
    bool lacks_symbol;
    bool is_skip_point; /* --skip-after names it */
};

/* Set the first two and zero the rest. */
struct naming {
    const struct sample_settings *settings;
    struct sink *sink;

    struct buffer name;
    struct buffer module;
    symbol_list links;
};

void naming_deinit(struct naming *naming);

/* Whether frames of this task are to lose the 'L' of the JVM's class names. */
static inline bool task_is_java(const struct perf_task *task)
{
    return str_starts_with(task->comm, STR("java"));
}

/* "db_flush-2201/2209". NO_NAME if nothing is known of the task. */
name_id naming_task(struct naming *naming, const struct perf_task *task);

/* Appends the frame's name, or for an inline chain its names, innermost first. */
struct frame_traits naming_frame(struct naming *naming, const struct perf_frame *frame,
                                 bool in_java, name_list *names);

/* "scan" and "scan.c:31" make "scan:scan.c:31". perf's "shop[1084]" counts as "shop". */
name_id naming_with_source(struct naming *naming, name_id function, struct str source);

/* Under --module, "scan" and "/usr/bin/shop" make "scan [shop]". */
name_id naming_with_module(struct naming *naming, name_id name, struct str module);

/* "scan [shop] <0x1134>" */
name_id naming_with_address(struct naming *naming, name_id name, uint64_t address);

/* The file's name or, under --full-paths, the path. */
struct str naming_path(const struct naming *naming, struct str path);

/* Whether --skip-after names this function. */
bool naming_is_skip_point(const struct naming *naming, struct str function);

/* Whether the module is a file that could have debug information. */
bool module_is_file(struct str module);
