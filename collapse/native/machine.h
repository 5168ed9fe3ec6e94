/*
 * The entry to this folder: a model of the recorded machine, which turns an address into frames.
 *
 * A source reports mappings, names, forks and exits in the order of their times. For a sample:
 *
 *     const struct maps *maps = machine_maps(&machine, machine_thread(&machine, pid, tid));
 *     machine_unwind(&machine, maps, &user_state, chain, &unwound);     registers -> addresses
 *     struct code_place at = machine_locate(&machine, maps, address, is_return);
 *     symbol_print(symbol_at(at.module->symbols, at.symbol), &name);    the function
 *     module_source(at.module, at.place, wants_lines, &frames);         what is inlined there
 *
 * The last two are slow, so the caller keeps their results by module and symbol, or by place.
 * This header is implemented by machine.c, unwinding.c and notes.c.
 */
#pragma once

#include "collapse/native/unwind/rules.h"

/* How many processes keep their maps after they have exited, for the samples that follow. */
#define LINGERING_PROCESSES 1024

struct process {
    struct maps maps;
    size_t live_threads;
};

struct machine_thread {
    uint32_t pid;
    uint32_t tid;
    uint32_t process; /* an index into the machine's processes */
    bool is_live;
    name_id comm;  /* in the machine's comms, or NO_NAME */
    name_id label; /* for the caller to set. It becomes NO_NAME when the ids or the comm change */
};

typedef ARRAY(uint64_t) word_list;

/* The outermost frames of a thread, innermost first. */
struct thread_start {
    uint64_t callers[2];
    size_t count;
};

struct machine {
    struct modules modules;
    struct rules rules;
    word_list chain; /* of the last sample that was unwound */
    MEMO(struct thread_start) starts;
    struct maps kernel;
    uint32_t generations; /* counts the changes to all maps, to give each a new generation */

    struct names comms;
    MEMO(struct machine_thread) threads; /* by tid */
    MEMO(struct process) processes;      /* by pid */

    uint32_t lingering[LINGERING_PROCESSES]; /* a ring of the processes that exited last */
    size_t exit_count;
};

/* Both arguments must outlive the machine, which must not move. */
void machine_init(struct machine *machine, const struct symbol_search *search,
                  const struct recorded_system *system);
void machine_deinit(struct machine *machine);

/* Returns the module, or NULL for a removal. */
struct module *machine_map(struct machine *machine, const struct recorded_mapping *recorded);

void machine_name_thread(struct machine *machine, uint32_t pid, uint32_t tid, struct str comm);
void machine_fork(struct machine *machine, const struct recorded_fork *fork);
void machine_exit(struct machine *machine, uint32_t pid, uint32_t tid);

/* Finds or adds a thread. The pointer is valid until another thread is added. */
struct machine_thread *machine_thread(struct machine *machine, uint32_t pid, uint32_t tid);

/* NULL if no thread has that id. */
struct machine_thread *machine_find_thread(struct machine *machine, uint32_t tid);

static inline struct maps *machine_maps(struct machine *machine,
                                        const struct machine_thread *thread)
{
    return &machine->processes.values.items[thread->process].maps;
}

/* Sets the time of the sample at hand, since a JIT reuses addresses. 0 is an unknown time. */
static inline void machine_set_time(struct machine *machine, uint64_t time)
{
    machine->modules.now = time;
}

/* Where an address lies. */
struct code_place {
    struct module *module; /* NULL if nothing is mapped there */
    uint64_t place;        /* an offset in the module's file, or the address if there is no file */
    uint32_t symbol;       /* in `module->symbols`, or NO_SYMBOL */
    bool is_moved_back;    /* by one byte, from a return address into its call */
};

/* `maps` are a process's, or `&machine->kernel`. */
struct code_place machine_locate(struct machine *machine, const struct maps *maps, uint64_t address,
                                 bool is_return);

/* Ends a chain that is cut. Nothing is mapped there, so it is named [unknown], as in perf. */
#define UNKNOWN_CALLERS UINT64_MAX

/* A caller's address in the chain is its return address less 1, and so lies in the call. */
struct unwound {
    struct str chain; /* words, innermost first; valid until the next sample */
    bool is_cut;
    bool needs_larger_copy; /* that is why it is cut, if it is */
};

/*
 * Finds a sample's chain in its copy of the stack. `recorded` is the user part of the kernel's
 * chain, and may be empty. False on an architecture that is not known.
 */
bool machine_unwind(struct machine *machine, const struct maps *maps, const struct user_state *user,
                    struct str recorded, struct unwound *unwound);

/* The return address, if the function at `pc` keeps it in arm64's link register. Otherwise 0. */
uint64_t machine_linked_caller(struct machine *machine, const struct maps *maps,
                               const struct user_state *user, uint64_t pc);

/* Says which modules were hit but could not be named, and what to do about it. */
void machine_add_notes(const struct machine *machine, struct notes *notes);
