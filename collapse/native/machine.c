#include "collapse/native/machine.h"

#define MAX_START_BYTES ((size_t)1 << 20)

void machine_init(struct machine *machine, const struct symbol_search *search,
                  const struct recorded_system *system)
{
    *machine = (struct machine){.rules.modules = &machine->modules,
                                .starts.keys.max_bytes = MAX_START_BYTES};
    modules_init(&machine->modules, search, system);
    machine_name_thread(machine, 0, 0, STR("swapper"));
}

void machine_deinit(struct machine *machine)
{
    array_for_each(process, &machine->processes.values)
        maps_deinit(&process->maps);
    memo_deinit(&machine->processes);
    memo_deinit(&machine->threads);
    names_deinit(&machine->comms);
    maps_deinit(&machine->kernel);
    rules_deinit(&machine->rules);
    array_deinit(&machine->chain);
    memo_deinit(&machine->starts);
    modules_deinit(&machine->modules);
}

/* Makes a process the newest of those that linger, and frees the maps of the oldest. */
static void let_linger(struct machine *machine, uint32_t process)
{
    if (machine->modules.finder.system->has_late_samples)
        return;
    uint32_t *slot = &machine->lingering[machine->exit_count % LINGERING_PROCESSES];
    struct process *oldest = &machine->processes.values.items[*slot];
    if (machine->exit_count++ >= LINGERING_PROCESSES && !oldest->live_threads && *slot != process)
        maps_deinit(&oldest->maps);
    *slot = process;
}

static void end_thread(struct machine *machine, struct machine_thread *thread)
{
    if (thread->is_live && !--machine->processes.values.items[thread->process].live_threads) {
        let_linger(machine, thread->process);
        finder_set_exited(&machine->modules.finder, thread->pid, true);
    }
    thread->is_live = false;
}

static void start_thread(struct machine *machine, struct machine_thread *thread, uint32_t pid,
                         uint32_t tid)
{
    bool is_new;
    struct process *owner = memo_get(&machine->processes, KEY_OF(pid), &is_new);
    uint32_t process = (uint32_t)(owner - machine->processes.values.items);
    owner->live_threads++;
    finder_set_exited(&machine->modules.finder, pid, false);
    end_thread(machine, thread);
    *thread = (struct machine_thread){pid, tid, process, .is_live = true, NO_NAME, NO_NAME};
}

struct machine_thread *machine_thread(struct machine *machine, uint32_t pid, uint32_t tid)
{
    bool is_new;
    struct machine_thread *thread = memo_get(&machine->threads, KEY_OF(tid), &is_new);
    if (is_new || thread->pid != pid) {
        name_id comm = is_new ? NO_NAME : thread->comm;
        start_thread(machine, thread, pid, tid);
        thread->comm = comm;
    }
    return thread;
}

struct machine_thread *machine_find_thread(struct machine *machine, uint32_t tid)
{
    return memo_find(&machine->threads, KEY_OF(tid));
}

void machine_name_thread(struct machine *machine, uint32_t pid, uint32_t tid, struct str comm)
{
    struct machine_thread *thread = machine_thread(machine, pid, tid);
    thread->comm = names_intern(&machine->comms, comm);
    thread->label = NO_NAME;
}

void machine_fork(struct machine *machine, const struct recorded_fork *fork)
{
    struct machine_thread parent = *machine_thread(machine, fork->parent_pid, fork->parent_tid);
    struct machine_thread *child = machine_thread(machine, fork->pid, fork->tid);
    start_thread(machine, child, fork->pid, fork->tid);
    child->comm = parent.comm;
    if (child->pid == parent.pid || child->pid != child->tid)
        return;
    if (fork->is_made_up)
        maps_deinit(machine_maps(machine, child));
    else
        maps_copy(machine_maps(machine, child), machine_maps(machine, &parent));
}

void machine_exit(struct machine *machine, uint32_t pid, uint32_t tid)
{
    end_thread(machine, machine_thread(machine, pid, tid));
}

/* An exec leaves the old mappings in place, since samples have their addresses until it returns. */
struct module *machine_map(struct machine *machine, const struct recorded_mapping *recorded)
{
    struct module *module = recorded->is_removal ? NULL : modules_add(&machine->modules, recorded);
    bool has_offsets = module && module_has_offsets(module);
    struct mapping mapping = {recorded->start, recorded->start + recorded->size,
                              has_offsets ? recorded->file_offset : recorded->start, module};

    /* Under kptr_restrict, perf records the kernel as being nowhere. */
    if (mapping.end < mapping.start || (module && module->kind == MODULE_KERNEL && !mapping.end))
        mapping.end = UINT64_MAX;

    struct maps *maps = &machine->kernel;
    if (recorded->kind == MAPPING_USER)
        maps = machine_maps(machine, machine_thread(machine, recorded->pid, recorded->tid));
    maps_insert(maps, mapping);
    maps->generation = ++machine->generations;
    return module;
}

/*
 * Whether a chain may hold the very start of this symbol, although no call lies before it. The
 * kernel can be interrupted there, except in the padding before a function (__pfx_). And the
 * loader's first call returns to the label _dl_start_user.
 */
static bool is_returned_to(const struct module *module, uint32_t symbol)
{
    struct str name = str_from(symbol_at(module->symbols, symbol)->name);
    if (module->kind == MODULE_KERNEL || module->kind == MODULE_LOADABLE)
        return !str_starts_with(name, STR("__pfx_"));
    return str_equal(name, STR("_dl_start_user"));
}

/*
 * What follows a call may be another line, another inlined function or, if the call never returns,
 * another symbol. So this gives the symbol one byte before a return address, or NO_SYMBOL if no
 * call is there: a signal handler returns to the very start of its trampoline.
 */
static uint32_t find_caller(struct modules *modules, struct module *module, uint64_t place,
                            uint32_t symbol)
{
    uint32_t caller = module_symbol(modules, module, place - 1);
    bool has_no_call = symbol && symbol != caller && is_returned_to(module, symbol);
    return has_no_call ? NO_SYMBOL : caller;
}

struct code_place machine_locate(struct machine *machine, const struct maps *maps, uint64_t address,
                                 bool is_return)
{
    struct modules *modules = &machine->modules;
    const struct mapping *mapping = maps_find(maps, address);
    struct module *module;
    uint64_t place = address;
    if (mapping)
        module = modules_at(modules, mapping, address, &place);
    else if (maps == &machine->kernel && modules->core &&
             module_symbol(modules, modules->core, address))
        module = modules->core; /* which has code beyond the range that perf records */
    else
        return (struct code_place){.place = address};

    uint32_t symbol = module_symbol(modules, module, place);
    uint32_t caller = is_return ? find_caller(modules, module, place, symbol) : NO_SYMBOL;
    if (caller)
        return (struct code_place){module, place - 1, caller, .is_moved_back = true};
    return (struct code_place){module, place, symbol};
}
