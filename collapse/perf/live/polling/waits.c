#include "collapse/perf/live/polling/waits.h"

#include "collapse/perf/live/polling/task.h"

struct sleeper_reader {
    struct recording *recording;
    MEMO(uint64_t) addresses; /* by the name of a kernel function */
    struct thread_snapshot snapshot;
    struct buffer text;
    struct buffer chain;
};

uint32_t waits_add_event(struct recording *recording)
{
    if (!waiting_is_wanted(&recording->settings->fold.sample.waiting))
        return NO_EVENT;
    struct perf_event_attr event = polled_event(PERF_COUNT_SW_DUMMY, 1);
    return recording_add_event(recording, &event, STR(WAIT_STACKS_EVENT), STR(""));
}

/* An address within the function, or 0. `module` is "[xfs]", or empty. */
static uint64_t find_kernel_function(struct machine *machine, struct str name, struct str module)
{
    struct kernel_symbols *symbols = kernel_core(&machine->modules.kernel);
    if (!symbols)
        return 0;
    const struct symbol_table *table = &symbols->kallsyms.core;
    if (module.len &&
        !(table = memo_find(&symbols->kallsyms.modules, str_slice(module, 1, module.len - 1))))
        return 0;
    array_for_each(symbol, &table->symbols) {
        if (str_equal(name, str_from(symbol->name)))
            return symbol->start + 1 - symbols->shift;
    }
    return 0;
}

/* /proc has only the names: "[<0>] xfs_buf_lock+0x3c/0xf0 [xfs]". A record needs addresses. */
static struct str read_kernel_chain(struct sleeper_reader *reader, uint32_t tid)
{
    buffer_set(&reader->chain, KEY_OF((uint64_t){PERF_CONTEXT_KERNEL}));
    struct str text = task_read(tid, "stack", &reader->text);
    for (struct str rest = text; rest.len;) {
        struct str line = str_take_until(&rest, '\n');
        str_take_word(&line);
        struct str frame = str_take_word(&line);
        struct str name = str_take_until(&frame, '+');
        bool is_new;
        uint64_t *address = memo_get(&reader->addresses, name, &is_new);
        if (is_new)
            *address =
                find_kernel_function(&reader->recording->resolver.machine, name, str_trim(line));
        if (*address)
            buffer_add(&reader->chain, KEY_OF(*address));
    }
    return text.len ? buffer_str(&reader->chain) : STR("");
}

void waits_describe_sleepers(struct recording *recording, uint32_t event,
                             const target_list *threads, int64_t time)
{
    struct sleeper_reader reader = {recording};
    size_t limit = snapshot_limit(recording->settings);
    array_for_each(thread, threads) {
        struct task_stat stat;
        if (!task_read_stat(thread->tid, &stat) || stat.state == 'R')
            continue;
        struct sample_record sample = {event, NO_CPU, PERF_RECORD_MISC_USER, .has_chain = true,
                                       .chain = read_kernel_chain(&reader, thread->tid)};
        if (snapshot_of_waiting(&reader.snapshot, thread->tid, limit))
            sample.user = snapshot_user_state(&reader.snapshot);
        recording_push(recording, &(struct record){SAMPLE_RECORD, (uint64_t)time, thread->pid,
                                                   thread->tid, .sample = sample});
    }
    memo_deinit(&reader.addresses);
    buffer_deinit(&reader.snapshot.stack);
    buffer_deinit(&reader.text);
    buffer_deinit(&reader.chain);
}
