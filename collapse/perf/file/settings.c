#include "collapse/perf/file/settings.h"

static bool take_pid(struct str *text, uint32_t *pid)
{
    uint64_t number = 0;
    bool is_pid = str_to_u64(str_take_until(text, ':'), &number) && number <= UINT32_MAX;
    *pid = (uint32_t)number;
    return is_pid;
}

/* "23861:7:/srv/rootfs" */
static bool add_process_root(void *field, const char *value, struct buffer *error)
{
    struct process_root root;
    struct str rest = str_from(value);
    if (!take_pid(&rest, &root.pid) || !take_pid(&rest, &root.inner_pid) || !rest.len) {
        buffer_add(error, STR("give the recorded pid, the pid inside the container and a folder, "
                              "as in 23861:1:/srv/rootfs"));
        return false;
    }
    root.folder = rest.data;
    array_push((process_root_list *)field, root);
    return true;
}

#define FIELD(member) offsetof(struct perfdata_settings, member)

const struct option perfdata_options[] = {
    {"input", 'i', .value = "FILE", .set = option_list, .offset = FIELD(inputs),
     .help = "read this recording; the same as an operand"},
    {"no-inline", .set = option_flag, .offset = FIELD(sample.no_inline),
     .help = "do not show inlined functions in --call-graph dwarf stacks"},
    {"instructions", .set = option_flag, .offset = FIELD(sample.instructions),
     .help = "add its module, and its address there, to each frame"},
    {"symfs", .value = "DIR", .set = option_text, .offset = FIELD(search.root),
     .help = "look for binaries and debug files under DIR, not /"},
    {"kallsyms", .value = "FILE", .set = option_text, .offset = FIELD(search.kallsyms),
     .help = "take the kernel's symbols from this copy of /proc/kallsyms"},
    {"process-root", .value = "PID:INNER:DIR", .set = add_process_root,
     .offset = FIELD(search.process_roots),
     .help = "process PID, whose container has ended, had the pid INNER and the root DIR there"},
    {"debuginfod", .set = option_flag, .offset = FIELD(search.uses_debuginfod),
     .help = "download missing binaries and debug files from $DEBUGINFOD_URLS"},
    {"time", .value = "RANGES", .set = time_list_set, .offset = FIELD(time),
     .help = "fold only these samples: START,END in seconds, or parts such as 10%/2,50%-60%"},
    {0},
};

void perfdata_settings_deinit(struct perfdata_settings *settings)
{
    sample_settings_deinit(&settings->sample);
    array_deinit(&settings->search.process_roots);
    array_deinit(&settings->inputs);
    array_deinit(&settings->time.intervals);
}
