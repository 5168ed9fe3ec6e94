#include "collapse/perf/live/polling/look.h"

#include <errno.h>

#include "collapse/perf/live/polling/denial.h"
#include "collapse/perf/live/targets.h"
#include "common/base/hash.h"
#include "common/io/source.h"

/* A sample makes up for this part of the difference between a thread's time and its samples. */
#define CATCH_UP_PARTS 8

/* A look that is later than this says little of the time before it. */
#define MAX_SAMPLE_TICKS 3

/* Chance leaves a thread without samples for a few ticks. A longer time is put under [unknown]. */
#define MAX_OWED_TICKS 12
#define MAX_OWED_TICKS_AT_END 4

/* Beside the kernel's events, a thread is stopped only so long after it used time in the kernel. */
#define KERNEL_MEMORY (NS_PER_SECOND / 4)

/* A child this young is about to exec, and under a tracer a setuid program gets no privileges. */
#define MAX_RUN_BEFORE_EXEC 1000000

/* Our own stop puts a thread into the queue for less than this. */
#define MIN_PREEMPTION 100000

/* Nothing tells when a library replaces one of its own size, or when a JIT maps writable code. */
#define MAPS_LIFE NS_PER_SECOND
#define JIT_MAPS_LIFE (NS_PER_SECOND / 20)

/* A process is young until it has had so much time on a CPU. */
#define YOUTH (NS_PER_SECOND / 50)

static int64_t clamp(int64_t value, int64_t least, int64_t most)
{
    return value < least ? least : value > most ? most : value;
}

/* Counters go back where a thread that calls exec takes another's id. */
static int64_t growth(uint64_t before, uint64_t after)
{
    return after > before ? (int64_t)(after - before) : 0;
}

static struct record *add_record(struct looker *looker, struct polled_thread *thread,
                                 enum record_kind kind, int64_t time)
{
    if (kind == SAMPLE_RECORD || kind == SWITCH_RECORD)
        thread->reported_until = time;
    array_push(&looker->batch->records, {kind, (uint64_t)time, thread->process->pid, thread->tid});
    return &array_last(&looker->batch->records);
}

static bool reports_switches(const struct looker *looker)
{
    return looker->plan.is_alone && looker->plan.wait_event != NO_EVENT;
}

static void add_name(struct looker *looker, struct polled_thread *thread, int64_t time)
{
    struct str name = arena_copy(&looker->batch->arena, str_from(thread->stat.name));
    add_record(looker, thread, COMM_RECORD, time)->comm.name = name;
}

static void add_switch(struct looker *looker, struct polled_thread *thread, int64_t time,
                       struct switch_record change)
{
    if (reports_switches(looker) && thread->is_out != change.is_out)
        add_record(looker, thread, SWITCH_RECORD, time)->change = change;
    thread->is_out = change.is_out;
}

/* With no snapshot, the sample's stack is unknown. */
static struct sample_record *add_sample(struct looker *looker, struct polled_thread *thread,
                                        int64_t time, const struct thread_snapshot *snapshot)
{
    struct sample_record *sample = &add_record(looker, thread, SAMPLE_RECORD, time)->sample;
    *sample = sample_without_stack(0);
    if (snapshot) {
        sample->has_chain = true;
        struct user_state *user = &sample->user;
        *user = snapshot_user_state(snapshot);
        user->registers = arena_copy(&looker->batch->arena, user->registers);
        user->stack = arena_copy(&looker->batch->arena, user->stack);
    }
    return sample;
}

static void add_wait_stack(struct looker *looker, struct polled_thread *thread, int64_t time,
                           const struct thread_snapshot *snapshot)
{
    struct sample_record *sample = add_sample(looker, thread, time, snapshot);
    sample->event = looker->plan.wait_event;
    sample->period = (uint64_t)clamp(time - thread->mark, 1, INT64_MAX);
}

static void add_mappings(struct looker *looker, struct polled_thread *thread, int64_t time)
{
    struct polled_process *process = thread->process;
    size_t first = looker->batch->records.count;
    uint64_t hash = 0;
    bool has_jit = false;
    process->code.count = 0;
    for (struct str rest = task_read(thread->tid, "maps", &looker->text); rest.len;) {
        struct str line = str_take_until(&rest, '\n');
        struct recorded_mapping mapping = {MAPPING_USER, process->pid, thread->tid, (uint64_t)time};
        if (!recorded_mapping_parse(line, &mapping))
            continue;
        hash = hash_pair(hash, hash_bytes(line));
        has_jit |= str_contains(line, STR(" rwx"));
        array_push(&process->code, {mapping.start, mapping.size});
        mapping.path = arena_copy(&looker->batch->arena, mapping.path);
        add_record(looker, thread, MAPPING_RECORD, time)->mapping = mapping;
    }
    if (hash == process->code_hash)
        looker->batch->records.count = first;
    process->code_hash = hash;
    process->maps_expiry = time + (has_jit ? JIT_MAPS_LIFE : MAPS_LIFE);
}

static bool has_code_at(const struct polled_process *process, uint64_t address)
{
    array_for_each(range, &process->code) {
        if (address - range->start < range->size)
            return true;
    }
    return false;
}

/* Call it before a snapshot's sample. An exec moves the stack, and a library changes VmLib. */
static void refresh_mappings(struct looker *looker, struct polled_thread *thread,
                             struct buffer *status, uint64_t pc, int64_t time)
{
    struct polled_process *process = thread->process;
    uint64_t layout = hash_pair(task_field(status, "VmLib", 10), thread->stat.stack_start);
    if (layout != process->layout || time > process->maps_expiry || !has_code_at(process, pc))
        add_mappings(looker, thread, time);
    process->layout = layout;
}

/* Whether it has slept since its last stop, and was never preempted. This stop is a sleep too. */
static bool has_only_slept(struct polled_thread *thread, struct buffer *status)
{
    uint64_t sleeps = task_field(status, "voluntary_ctxt_switches", 10);
    uint64_t preemptions = task_field(status, "nonvoluntary_ctxt_switches", 10);
    bool has_slept = sleeps > thread->sleeps + 1 && preemptions == thread->preemptions;
    thread->sleeps = sleeps;
    thread->preemptions = preemptions;
    return has_slept;
}

static struct buffer *read_status(struct looker *looker, const struct polled_thread *thread)
{
    task_read(thread->tid, "status", &looker->text);
    return &looker->text;
}

static void note_denial(struct looker *looker, const struct polled_thread *thread)
{
    if (!looker->denial.len)
        denial_explain(thread->tid, looker->plan.may_stop, &looker->denial);
}

static void add_unknown_time(struct looker *looker, struct polled_thread *thread, int64_t time,
                             int64_t allowed_ticks)
{
    if (!looker->plan.is_alone || thread->owed <= allowed_ticks * looker->tick)
        return;
    add_switch(looker, thread, time, (struct switch_record){.is_out = false});
    add_sample(looker, thread, time, NULL)->period = (uint64_t)thread->owed;
    looker->missed += (uint64_t)thread->owed;
    thread->owed = thread->passed_over = 0;
    note_denial(looker, thread);
}

static void take_counters(struct looker *looker, struct polled_thread *thread,
                          const struct task_counters *counters)
{
    int64_t ran = growth(thread->counters.ran, counters->ran);
    thread->owed += ran;
    looker->ran += (uint64_t)ran;

    /* The queue after a wake-up counts as a part of the wait. */
    int64_t queued = growth(thread->counters.queued, counters->queued);
    thread->preempted = thread->is_out ? 0 : thread->preempted + queued;
    thread->counters = *counters;
}

static void set_mark(struct polled_thread *thread, int64_t time)
{
    thread->mark = time;
    thread->queued_at_mark = thread->counters.queued;
}

/* The time since the last look, less that in a queue. */
static int64_t time_since_mark(const struct looker *looker, const struct polled_thread *thread,
                               int64_t now)
{
    int64_t queued = growth(thread->queued_at_mark, thread->counters.queued);
    return clamp(now - thread->mark - queued, looker->tick / CATCH_UP_PARTS,
                 MAX_SAMPLE_TICKS * looker->tick);
}

/*
 * A sample stands for the time since the last look. To give it all the time since the last sample
 * would slight whatever follows a wait, so the kernel's count corrects the sum little by little.
 */
static void add_running_sample(struct looker *looker, struct polled_thread *thread, int64_t time,
                               int64_t period)
{
    if (!thread->stop.is_in_call && thread->owed > period)
        period += clamp(thread->owed - period, 0, thread->passed_over);
    thread->passed_over = 0;
    if (looker->plan.is_alone)
        period += clamp((thread->owed - period) / CATCH_UP_PARTS, -period / 2, INT64_MAX);
    thread->owed -= period;

    struct sample_record *sample = add_sample(looker, thread, time, &thread->stop.snapshot);
    sample->period = (uint64_t)period;
    if (thread->stop.is_in_call) {
        sample_mark_in_kernel(sample);
        thread->kernel_owed -= period;
    }
}

/* A thread's time in queues is reported as one wait up to now, as far as there is room for it. */
static int64_t preempted_since(const struct looker *looker, const struct polled_thread *thread,
                               int64_t now)
{
    if (!reports_switches(looker) || thread->preempted < MIN_PREEMPTION)
        return now;
    return clamp(now - thread->preempted, thread->reported_until + 1, now);
}

static void add_preemption(struct looker *looker, struct polled_thread *thread, int64_t start,
                           int64_t now)
{
    if (start >= now)
        return;
    thread->preempted -= now - start;
    add_switch(looker, thread, start, (struct switch_record){true, .is_preempted = true});
    add_wait_stack(looker, thread, start, &thread->stop.snapshot);
    add_switch(looker, thread, now, (struct switch_record){.is_out = false});
}

/*
 * /proc also calls a thread running that only waits for a CPU. If that one is in a call, it may
 * just have been woken. Or the call has woken another thread, which took the CPU: that says nothing
 * of where the time went, so it is believed only as far as the kernel has counted time of its own.
 */
static void take_stop(struct looker *looker, struct polled_thread *thread, int64_t now)
{
    const struct stop *stop = &thread->stop;
    bool was_queued_in_call = stop->is_in_call && stop->counters.turns != thread->counters.turns;
    take_counters(looker, thread, &stop->counters);
    int64_t time = preempted_since(looker, thread, now);
    int64_t period = time_since_mark(looker, thread, now);
    struct buffer *status = read_status(looker, thread);
    bool was_waiting = has_only_slept(thread, status) && was_queued_in_call;
    if (looker->plan.is_alone)
        refresh_mappings(looker, thread, status, stop->snapshot.pc, time);

    if (!was_waiting) {
        if (was_queued_in_call && thread->kernel_owed < 0)
            thread->passed_over += period;
        else if (looker->plan.is_alone || stop->is_in_call)
            add_running_sample(looker, thread, time, period);
        add_preemption(looker, thread, time, now);
    } else if (looker->plan.wait_event != NO_EVENT) {
        add_switch(looker, thread, time, (struct switch_record){.is_out = true});
        add_wait_stack(looker, thread, time, &stop->snapshot);
    }
    set_mark(thread, now);
}

/* A young process is held while its mappings are read, since it may be gone a moment later. */
static void serve_stop(struct looker *looker, struct polled_thread *thread)
{
    struct stop *stop = &thread->stop;
    if (!stop_has_happened(stop, looker->plan.command))
        return;
    int64_t time = nanoseconds_now(CLOCK_MONOTONIC);
    bool is_taken = stop->phase == STOP_REQUESTED && stop_take_snapshot(stop);
    bool is_held = is_taken && stop->counters.ran < YOUTH;
    if (!is_held)
        stop_resume(stop);
    if (is_taken)
        take_stop(looker, thread, time);
    if (is_held)
        stop_resume(stop);
}

void look_at_stopped(struct looker *looker)
{
    thread_list *stopped = &looker->stopped;
    for (size_t i = stopped->count; i-- > 0;) {
        struct polled_thread *thread = stopped->items[i];
        serve_stop(looker, thread);
        if (thread->stop.phase == STOP_OVER) {
            buffer_deinit(&thread->stop.snapshot.stack);
            stopped->items[i] = stopped->items[--stopped->count];
        }
    }
}

/* A 32-bit program numbers its calls differently, so they could not be repaired. */
static bool should_stop(const struct looker *looker, const struct polled_thread *thread)
{
    bool is_about_to_exec = thread->stat.has_not_execed && thread->tid == thread->process->pid &&
                            thread->counters.ran < MAX_RUN_BEFORE_EXEC;
    return looker->plan.may_stop && thread->stat.stack_start > UINT32_MAX && !is_about_to_exec &&
           (looker->plan.is_alone || thread->ran_at < thread->was_in_kernel + KERNEL_MEMORY);
}

static void look_at_running(struct looker *looker, struct polled_thread *thread, int64_t time)
{
    struct stop *stop = &thread->stop;
    add_switch(looker, thread, time, (struct switch_record){.is_out = false});
    if (stop->phase != STOP_OVER) { /* it is still in the call in which it was stopped */
        int64_t start = preempted_since(looker, thread, time);
        add_running_sample(looker, thread, start, time_since_mark(looker, thread, time));
        add_preemption(looker, thread, start, time);
    } else if (should_stop(looker, thread) &&
               !stop_request(stop, thread->process->pid, thread->tid, looker->copy_limit)) {
        array_push(&looker->stopped, thread);
        looker->last_stop = time;
        if (!looker->plan.is_alone && looker->plan.wait_event != NO_EVENT)
            add_record(looker, thread, SWITCH_RECORD, time); /* announces the stop */
    }
}

static void look_at_waiting(struct looker *looker, struct polled_thread *thread, int64_t time)
{
    thread->is_known_asleep = true;
    if (looker->plan.wait_event == NO_EVENT)
        return;
    if (snapshot_of_waiting(&looker->snapshot, thread->tid, looker->copy_limit)) {
        time = looker->snapshot.time;
        if (thread->ran_at) /* so its last wait is over */
            add_switch(looker, thread, time, (struct switch_record){.is_out = false});
        add_switch(looker, thread, time, (struct switch_record){.is_out = true});
        if (looker->plan.is_alone)
            refresh_mappings(looker, thread, read_status(looker, thread), looker->snapshot.pc,
                             time);
        add_wait_stack(looker, thread, time, &looker->snapshot);
    } else if (errno == EPERM || errno == EACCES) {
        add_switch(looker, thread, time, (struct switch_record){.is_out = true});
        note_denial(looker, thread);
    } else {
        thread->is_known_asleep = false;
    }
}

static bool read_stat(struct looker *looker, struct polled_thread *thread, int64_t time)
{
    struct task_stat before = thread->stat;
    if (!task_read_stat(thread->tid, &thread->stat))
        return false;
    int64_t in_kernel = growth(before.kernel_time, thread->stat.kernel_time);
    if (in_kernel)
        thread->was_in_kernel = time;
    int64_t limit = MAX_OWED_TICKS * looker->tick;
    thread->kernel_owed = clamp(thread->kernel_owed + in_kernel, -limit, limit);
    if (looker->plan.is_alone && strcmp(thread->stat.name, before.name) != 0)
        add_name(looker, thread, time);
    return true;
}

bool look_at(struct looker *looker, struct polled_thread *thread)
{
    if (thread->stop.phase == STOP_REQUESTED)
        return true;
    int64_t time = nanoseconds_now(CLOCK_MONOTONIC);
    struct task_counters counters;
    if (!task_read_counters(thread->tid, &counters))
        return thread->stop.phase != STOP_OVER;

    bool has_run = counters.turns != thread->counters.turns || counters.ran != thread->counters.ran;
    if (has_run || !thread->is_known_asleep) {
        if (!read_stat(looker, thread, time))
            return thread->stop.phase != STOP_OVER;
        if (has_run || thread->stat.state == 'R')
            thread->ran_at = time;
        thread->may_have_forked = true;
        thread->is_known_asleep = false;
        take_counters(looker, thread, &counters);
        add_unknown_time(looker, thread, time, MAX_OWED_TICKS);
        if (thread->stat.state != 'R')
            look_at_waiting(looker, thread, time);
        else if (has_run || !thread->was_running) /* or else it has been in a queue ever since */
            look_at_running(looker, thread, time);
        thread->was_running = thread->stat.state == 'R';
    }
    if (thread->stop.phase != STOP_REQUESTED)
        set_mark(thread, time);
    return true;
}

bool look_first(struct looker *looker, struct polled_thread *thread, int64_t time)
{
    uint32_t pid = thread->process->pid;
    if (!task_read_stat(thread->tid, &thread->stat) ||
        (pid == looker->plan.command && thread->tid == pid && thread->stat.has_not_execed))
        return false;
    if (!time)
        task_read_counters(thread->tid, &thread->counters);
    set_mark(thread, nanoseconds_now(CLOCK_MONOTONIC) - looker->tick);
    thread->is_out = true;
    if (!looker->plan.is_alone)
        return true;

    if (time) {
        add_record(looker, thread, FORK_RECORD, time)->fork = (struct recorded_fork){
            pid, thread->tid, thread->tid == pid ? 0 : pid, pid, .is_made_up = thread->tid == pid};
        add_switch(looker, thread, time, (struct switch_record){.is_out = false});
    }
    add_name(looker, thread, time);
    return true;
}

void look_last(struct looker *looker, struct polled_thread *thread, bool has_exited)
{
    int64_t time = nanoseconds_now(CLOCK_MONOTONIC);
    add_unknown_time(looker, thread, time, MAX_OWED_TICKS_AT_END);
    if (looker->plan.is_alone && has_exited) {
        add_switch(looker, thread, time, (struct switch_record){.is_out = false});
        add_record(looker, thread, EXIT_RECORD, time);
    }
}
