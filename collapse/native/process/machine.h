/* The recorded machine's threads and address spaces, as they are at the latest record. */
#pragma once

#include "collapse/native/process/maps.h"
#include "collapse/native/symbols/modules.h"

/* How many processes keep their maps after they have exited, for the samples that follow. */
#define LINGERING_PROCESSES 1024

#define RECENT_THREADS 256

struct process {
    struct maps maps;
    size_t live_threads;
};

struct thread {
    uint32_t pid;
    uint32_t tid;
    uint32_t process; /* an index */
    bool is_live;
    name_id comm;  /* or NO_NAME */
    name_id label; /* for the caller to set; NO_NAME again whenever the above change */
};

struct machine {
    struct modules modules;
    struct maps kernel;
    uint32_t generations;

    struct names comms;
    struct names tids;
    ARRAY(struct thread) threads;
    name_id recent[RECENT_THREADS]; /* guesses, by the low bits of a tid */
    struct names pids;
    ARRAY(struct process) processes;

    uint32_t lingering[LINGERING_PROCESSES];
    size_t exit_count;
};

void machine_init(struct machine *machine, const struct symbol_search *search,
                  const struct metadata *metadata);
void machine_deinit(struct machine *machine);

/* Follows a record of a mapping, a name, a fork or an exit. */
void machine_update(struct machine *machine, const struct record *record);

/* Finds or adds a thread. Valid until the next call of either. */
struct thread *machine_thread(struct machine *machine, uint32_t pid, uint32_t tid);

/* Exchanges the record's pid and tid, if only that makes it a known thread. */
void machine_order_ids(struct machine *machine, struct record *record);

/* By its id alone. NULL if it is not known. */
struct thread *machine_find_thread(struct machine *machine, uint32_t tid);

static inline struct maps *machine_maps(struct machine *machine, const struct thread *thread)
{
    return &machine->processes.items[thread->process].maps;
}
