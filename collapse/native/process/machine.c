#include "collapse/native/process/machine.h"

/* On a FORK: perf made it up for a task that was already running, whose own maps follow. */
#define MISC_FORK_IS_MADE_UP PERF_RECORD_MISC_COMM_EXEC

static void name_thread(struct machine *machine, struct thread *thread, struct str comm)
{
    thread->comm = names_intern(&machine->comms, comm);
    thread->label = NO_NAME;
}

void machine_init(struct machine *machine, const struct symbol_search *search,
                  const struct metadata *metadata)
{
    *machine = (struct machine){0};
    modules_init(&machine->modules, search, metadata);
    name_thread(machine, machine_thread(machine, 0, 0), STR("swapper"));
}

void machine_deinit(struct machine *machine)
{
    array_for_each(process, &machine->processes)
        maps_deinit(&process->maps);
    array_deinit(&machine->processes);
    array_deinit(&machine->threads);
    names_deinit(&machine->pids);
    names_deinit(&machine->tids);
    names_deinit(&machine->comms);
    maps_deinit(&machine->kernel);
    modules_deinit(&machine->modules);
}

/* Makes a process the newest of those that linger, and frees the maps of the oldest. */
static void let_linger(struct machine *machine, uint32_t process)
{
    uint32_t *slot = &machine->lingering[machine->exit_count % LINGERING_PROCESSES];
    struct process *oldest = &machine->processes.items[*slot];
    if (machine->exit_count++ >= LINGERING_PROCESSES && !oldest->live_threads && *slot != process)
        maps_deinit(&oldest->maps);
    *slot = process;
}

static void end_thread(struct machine *machine, struct thread *thread)
{
    if (thread->is_live && !--machine->processes.items[thread->process].live_threads)
        let_linger(machine, thread->process);
    thread->is_live = false;
}

static void start_thread(struct machine *machine, struct thread *thread, uint32_t pid, uint32_t tid)
{
    uint32_t process = names_intern(&machine->pids, KEY_OF(pid));
    array_extend(&machine->processes, process + 1);
    machine->processes.items[process].live_threads++;
    end_thread(machine, thread);
    *thread = (struct thread){pid, tid, process, .is_live = true, NO_NAME, NO_NAME};
}

static name_id number_thread(struct machine *machine, uint32_t tid)
{
    name_id *guess = &machine->recent[tid % RECENT_THREADS];
    if (*guess >= machine->threads.count || machine->threads.items[*guess].tid != tid)
        *guess = names_intern(&machine->tids, KEY_OF(tid));
    return *guess;
}

struct thread *machine_thread(struct machine *machine, uint32_t pid, uint32_t tid)
{
    name_id id = number_thread(machine, tid);
    bool is_new = id == machine->threads.count;
    array_extend(&machine->threads, id + 1);
    struct thread *thread = &machine->threads.items[id];
    if (is_new || thread->pid != pid) {
        name_id comm = is_new ? NO_NAME : thread->comm;
        start_thread(machine, thread, pid, tid);
        thread->comm = comm;
    }
    return thread;
}

struct thread *machine_find_thread(struct machine *machine, uint32_t tid)
{
    name_id id = names_find(&machine->tids, KEY_OF(tid));
    return id == NO_NAME ? NULL : &machine->threads.items[id];
}

void machine_order_ids(struct machine *machine, struct record *record)
{
    const struct thread *thread = machine_find_thread(machine, record->pid);
    if (thread && thread->pid == record->tid) {
        record->pid = thread->pid;
        record->tid = thread->tid;
    }
}

static void follow_fork(struct machine *machine, const struct record *record)
{
    struct thread parent =
        *machine_thread(machine, record->fork.parent_pid, record->fork.parent_tid);
    struct thread *child = machine_thread(machine, record->pid, record->tid);
    start_thread(machine, child, record->pid, record->tid);
    child->comm = parent.comm;
    if (child->pid == parent.pid || child->pid != child->tid)
        return;
    if (record->misc & MISC_FORK_IS_MADE_UP)
        maps_deinit(machine_maps(machine, child));
    else
        maps_copy(machine_maps(machine, child), machine_maps(machine, &parent));
}

static struct maps *maps_for(struct machine *machine, const struct record *record)
{
    if (record_maps_kernel(record))
        return &machine->kernel;
    return machine_maps(machine, machine_thread(machine, record->pid, record->tid));
}

static void follow_mapping(struct machine *machine, const struct record *record)
{
    const struct mapping_record *recorded = &record->mapping;
    struct module *module = recorded->is_removal ? NULL : modules_add(&machine->modules, record);
    bool has_offsets = module && module_has_offsets(module);
    struct mapping mapping = {recorded->start, recorded->start + recorded->size,
                              has_offsets ? recorded->file_offset : recorded->start, module};

    /* Under kptr_restrict, perf records the kernel as being nowhere. */
    if (mapping.end < mapping.start || (module && module->kind == MODULE_KERNEL && !mapping.end))
        mapping.end = UINT64_MAX;

    struct maps *maps = maps_for(machine, record);
    maps_insert(maps, mapping);
    maps->generation = ++machine->generations;
}

/* An exec leaves the maps in place: until it returns, samples still hold the old addresses. */
void machine_update(struct machine *machine, const struct record *record)
{
    switch (record->type) {
    case PERF_RECORD_COMM:
        name_thread(machine, machine_thread(machine, record->pid, record->tid), record->comm);
        break;
    case PERF_RECORD_FORK:
        follow_fork(machine, record);
        break;
    case PERF_RECORD_EXIT:
        end_thread(machine, machine_thread(machine, record->pid, record->tid));
        break;
    default:
        follow_mapping(machine, record);
    }
}
