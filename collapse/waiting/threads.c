#include "collapse/waiting/threads.h"

/* A switch takes time, so a sample this close to one may stand on either side of its record. */
#define SWITCH_SLACK_NS 1000000

/* Looks that are further apart tell nothing of the waits between them. */
#define MAX_LOOK_PERIOD (NS_PER_SECOND / 10)

void threads_init(struct threads *threads, struct sink *sink, bool counts_running)
{
    *threads = (struct threads){.shares.sink = sink, .counts_running = counts_running};
    waits_init(&threads->waits, sink);
}

void threads_deinit(struct threads *threads)
{
    waits_deinit(&threads->waits);
    shares_deinit(&threads->shares);
    memo_deinit(&threads->latest);
    array_deinit(&threads->list);
}

static uint64_t length_between(int64_t start, int64_t end)
{
    return end > start ? (uint64_t)(end - start) : 0;
}

static uint32_t number_of(const struct threads *threads, const struct followed_thread *thread)
{
    return (uint32_t)(thread - threads->list.items);
}

static void add_run(struct threads *threads, const struct followed_thread *thread, int64_t start,
                    int64_t end)
{
    if (!threads->counts_running)
        return;
    struct interval rest = {start, end};
    for (struct interval part; waits_take_counted(&threads->waits, &rest, &part);)
        shares_add_run(&threads->shares, number_of(threads, thread), part);
}

static struct followed_thread *add_thread(struct threads *threads, struct followed_thread thread)
{
    bool is_new;
    *memo_get(&threads->latest, KEY_OF(thread.tid), &is_new) = (uint32_t)threads->list.count;
    threads->recent[thread.tid % RECENT_TIDS] = (uint32_t)threads->list.count;
    array_push(&threads->list, thread);
    return &array_last(&threads->list);
}

/* NULL if no event has told of such a thread. */
static struct followed_thread *find_thread(struct threads *threads, uint32_t tid)
{
    uint32_t *guess = &threads->recent[tid % RECENT_TIDS];
    if (*guess >= threads->list.count || threads->list.items[*guess].tid != tid) {
        const uint32_t *index = memo_find(&threads->latest, KEY_OF(tid));
        if (!index)
            return NULL;
        *guess = *index;
    }
    return &threads->list.items[*guess];
}

static void move(struct followed_thread *thread, enum thread_place place, int64_t time)
{
    thread->place = place;
    thread->since = time;
    thread->stray_sample = 0;
    thread->knows_state = false;
    if (place != THREAD_WAITING)
        thread->wait = (struct wait){0};
}

static int64_t since_when(const struct threads *threads, const struct followed_thread *thread)
{
    return thread->place == THREAD_UNSEEN && !thread->is_new ? threads->start : thread->since;
}

/* The lost records may hold any number of the thread's switches. */
static void catch_up_with_losses(struct threads *threads, struct followed_thread *thread)
{
    if (thread->losses == threads->losses)
        return;
    thread->losses = threads->losses;
    if (thread->place >= THREAD_EXITING)
        return;
    if (thread->place == THREAD_RUNNING)
        add_run(threads, thread, thread->since, thread->last_seen);
    else if (thread->place != THREAD_UNKNOWN)
        tally_add(&threads->broken_waits, 1, threads->at);
    move(thread, THREAD_UNKNOWN, 0);
}

/* The thread is on the CPU at `time`, and stops there. */
static void end_run(struct threads *threads, struct followed_thread *thread, int64_t time)
{
    bool ran_from_start = thread->place == THREAD_UNSEEN && !thread->is_new;
    if (thread->place == THREAD_RUNNING || ran_from_start) {
        add_run(threads, thread, since_when(threads, thread), time);
        return;
    }
    if (thread->place != THREAD_UNKNOWN)
        tally_add(&threads->unpaired, 1, threads->at);
    if (thread->stray_sample)
        add_run(threads, thread, thread->stray_sample, time);
}

static void end_first_wait(struct threads *threads, struct followed_thread *thread, int64_t time)
{
    struct wait *wait = &thread->first_wait;
    wait->state = thread->is_new ? TASK_PREEMPTED : TASK_BLOCKED;
    wait->start = since_when(threads, thread);
    wait->waker = thread->wait.waker;
    if (thread->first_stack_time > time)
        wait->stack = EMPTY_STACK;
    thread->first_wait_end = time;
    thread->first_wait_at = threads->at;
}

/* The thread is off the CPU until `time`. */
static void end_wait(struct threads *threads, struct followed_thread *thread, int64_t time)
{
    bool has_run =
        thread->stray_sample && length_between(thread->stray_sample, time) > SWITCH_SLACK_NS;
    if (thread->place == THREAD_RUNNING || has_run) {
        if (thread->place != THREAD_UNKNOWN)
            tally_add(&threads->unpaired, 1, threads->at);
        int64_t start = has_run ? thread->stray_sample : thread->since;
        add_run(threads, thread, start, thread->last_seen);
    } else if (thread->place == THREAD_WAITING) {
        threads->paired_count++;
        struct wait *wait = &thread->wait;
        uint64_t length = length_between(thread->since, time);
        if (wait->found_every || thread->shorts.period)
            wait->stack = short_waits_take(&thread->shorts, wait, length);
        waits_add(&threads->waits, thread->root, wait, length);
    } else if (thread->place == THREAD_UNSEEN) {
        end_first_wait(threads, thread, time);
    }
}

/* How much of the thread's run up to `time` counts, and has not been added yet. */
static uint64_t open_run(const struct threads *threads, const struct followed_thread *thread,
                         int64_t time)
{
    if (thread->place != THREAD_RUNNING && thread->place != THREAD_UNSEEN)
        return 0;
    uint64_t length = 0;
    struct interval rest = {since_when(threads, thread), time};
    for (struct interval part; waits_take_counted(&threads->waits, &rest, &part);)
        length += length_between(part.start, part.end);
    return length;
}

static void take_sample(struct threads *threads, struct followed_thread *thread,
                        const struct task_event *event)
{
    bool is_just_out = thread->place == THREAD_WAITING &&
                       length_between(thread->since, event->time) < SWITCH_SLACK_NS;
    if (thread->place != THREAD_RUNNING && !is_just_out && !thread->stray_sample && !event->is_late)
        thread->stray_sample = event->time;
    thread->sampled = event->stack;
    if (threads->counts_running && event->stack != EMPTY_STACK &&
        time_list_has(&threads->waits.times, event->time))
        shares_add_sample(&threads->shares, number_of(threads, thread), event,
                          open_run(threads, thread, event->time));
}

/* A thread that is about to leave the CPU is on it, even if its switch-in was never seen. */
static void take_leaving(struct threads *threads, struct followed_thread *thread,
                         const struct task_event *event)
{
    if (thread->place != THREAD_RUNNING) {
        end_run(threads, thread, event->time);
        move(thread, THREAD_RUNNING, event->time);
    }
    thread->wait = (struct wait){.stack = event->stack, .state = event->state};
    thread->knows_state = event->knows_state;
}

static void take_switch_out(struct threads *threads, struct followed_thread *thread,
                            const struct task_event *event)
{
    end_run(threads, thread, event->time);
    if (thread->place != THREAD_RUNNING)
        thread->wait = (struct wait){0};
    if (!thread->knows_state)
        thread->wait.state = event->state;
    if (event->is_where_sampled && thread->wait.stack == EMPTY_STACK)
        thread->wait.stack = thread->sampled;
    thread->wait.start = event->time;
    move(thread, thread->wait.state == TASK_DEAD ? THREAD_GONE : THREAD_WAITING, event->time);
}

static void take_found_wait(struct followed_thread *thread, const struct task_event *event)
{
    if (thread->place == THREAD_UNSEEN) {
        thread->first_wait.stack = event->stack;
    } else if (thread->place == THREAD_WAITING && !thread->wait.found_every) {
        thread->wait.stack = event->stack;
        thread->wait.found_every = (uint32_t)(event->period < MAX_LOOK_PERIOD ? event->period : 1);
    }
}

/* Another CPU can wake a thread that is still on its way out. */
static void take_waking(struct threads *threads, const struct task_event *event)
{
    struct followed_thread *woken = find_thread(threads, event->other.tid);
    if (!woken || (event->is_late && event->time < woken->since))
        return;
    bool is_off = woken->place != THREAD_RUNNING || woken->wait.stack != EMPTY_STACK;
    if (is_off && woken->wait.waker == EMPTY_STACK)
        woken->wait.waker = event->stack;
}

static void close_thread(struct threads *threads, struct followed_thread *thread, int64_t time)
{
    catch_up_with_losses(threads, thread);
    bool is_running =
        thread->place == THREAD_RUNNING || (thread->stray_sample && thread->place < THREAD_EXITING);
    if (is_running)
        end_run(threads, thread, threads->knows_lifetimes ? time : thread->last_seen);
    else
        end_wait(threads, thread, time);
    move(thread, THREAD_GONE, time);
}

/* sched_wakeup_new may follow a fork that has been told already. */
static void take_fork(struct threads *threads, const struct task_event *event)
{
    struct followed_thread *old = find_thread(threads, event->other.tid);
    if (old && old->is_new && old->place == THREAD_UNSEEN)
        return;
    if (old)
        move(old, THREAD_GONE, event->time);
    add_thread(threads, (struct followed_thread){event->other.tid, event->other.root, event->pid,
                                                 .is_new = true, .losses = threads->losses,
                                                 .since = event->time});
}

/* Takes an event that is older than the thread's last switch. It can only give its wait a stack. */
static void take_outdated(struct followed_thread *thread, const struct task_event *event)
{
    if (event->kind == TASK_LEAVING && thread->place == THREAD_WAITING)
        thread->wait.stack = event->stack;
}

static void take_event_of_live(struct threads *threads, struct followed_thread *thread,
                               const struct task_event *event)
{
    switch (event->kind) {
    case TASK_LEAVING:
        take_leaving(threads, thread, event);
        break;
    case TASK_SWITCH_OUT:
        take_switch_out(threads, thread, event);
        break;
    case TASK_SWITCH_IN:
        end_wait(threads, thread, event->time);
        move(thread, THREAD_RUNNING, event->time);
        break;
    case TASK_FOUND_WAITING:
        take_found_wait(thread, event);
        return;
    case TASK_EXISTS:
        thread->is_listed = true;
        if (event->pid)
            thread->pid = event->pid;
        if (event->stack != event->task.root && event->stack != EMPTY_STACK) {
            thread->first_wait.stack = event->stack;
            thread->first_stack_time = event->time;
        }
        return;
    case TASK_EXEC:
    case TASK_EXIT:
        end_run(threads, thread, event->time);
        move(thread, event->kind == TASK_EXIT ? THREAD_EXITING : THREAD_RUNNING, event->time);
        break;
    default:
        break;
    }
    thread->last_seen = event->time;
}

/* A thread that calls exec takes the id of its process's first, which exits for that. */
static bool starts_again(const struct followed_thread *thread, const struct task_event *event)
{
    return (thread->place == THREAD_GONE && event->kind == TASK_SWITCH_IN) ||
           (thread->place >= THREAD_EXITING && event->kind == TASK_EXEC);
}

/* An exec ends all other threads, and the caller's former id gets no exit record. */
static void close_process(struct threads *threads, uint32_t pid, int64_t time)
{
    array_for_each(thread, &threads->list) {
        if (thread->pid == pid && thread->place < THREAD_EXITING)
            close_thread(threads, thread, time);
    }
}

static void take_own_event(struct threads *threads, const struct task_event *event)
{
    struct followed_thread *thread = find_thread(threads, event->task.tid);
    if (!thread) {
        thread = add_thread(threads, (struct followed_thread){event->task.tid});
    } else if (starts_again(thread, event)) {
        if (event->kind == TASK_EXEC)
            close_process(threads, event->task.tid, event->time);
        thread =
            add_thread(threads, (struct followed_thread){event->task.tid, .place = THREAD_UNKNOWN,
                                                         .losses = threads->losses});
    }
    if (thread->root == EMPTY_STACK ||
        (event->task.root != EMPTY_STACK && !event->is_named_by_other))
        thread->root = event->task.root;
    threads->follows_forks |= thread->is_new;

    catch_up_with_losses(threads, thread);
    if (event->kind == TASK_SAMPLED)
        take_sample(threads, thread, event);
    if (event->is_late && event->time <= thread->since)
        take_outdated(thread, event);
    else if (thread->place < THREAD_EXITING)
        take_event_of_live(threads, thread, event);
    else if (event->state == TASK_DEAD)
        thread->place = THREAD_GONE;
}

/* catch_up_with_losses() gives up open waits. A backdated loss covers some that ended too. */
static void take_loss(struct threads *threads, const struct task_event *loss)
{
    threads->losses++;
    if (!loss->is_backdated)
        return;
    int64_t start = loss->time - (int64_t)loss->length;
    uint64_t cancelled = spans_cancel(&threads->waits.spans, 0, start);
    array_for_each(thread, &threads->list) {
        if (thread->first_wait_end > start) {
            thread->first_wait_end = 0;
            cancelled++;
        }
    }
    tally_add(&threads->broken_waits, cancelled, threads->at);
}

static void extend_recording(struct threads *threads, int64_t time)
{
    if (time && (!threads->start || time < threads->start))
        threads->start = time;
    if (time > threads->end)
        threads->end = time;
}

void threads_take(struct threads *threads, const struct task_event *event)
{
    threads->at = event->at;
    extend_recording(threads, event->time);
    if (event->kind == TASK_LOSS)
        take_loss(threads, event);
    else if (event->kind == TASK_FORK)
        take_fork(threads, event);
    else if (event->kind == TASK_WAKING)
        take_waking(threads, event);
    else if (event->kind != TASK_OTHER && event->task.tid != IDLE_TID && event->task.tid != NO_TID)
        take_own_event(threads, event);
}

/* With no record of forks, a thread that is first seen late may not have existed until then. */
static void add_first_wait(struct threads *threads, const struct followed_thread *thread)
{
    uint64_t length = length_between(thread->first_wait.start, thread->first_wait_end);
    if (threads->knows_lifetimes || thread->is_listed)
        waits_add(&threads->waits, thread->root, &thread->first_wait, length);
    else if (length)
        tally_add(&threads->doubtful_waits, 1, thread->first_wait_at);
}

/* With no record of exits, only its stack tells a thread's last switch from a wait. */
static bool has_died_unseen(struct threads *threads, const struct followed_thread *thread)
{
    return !threads->knows_lifetimes && thread->place == THREAD_WAITING &&
           waits_stack_has(&threads->waits, thread->wait.stack, STR("do_task_dead"));
}

/* Adds the thread's open run or wait up to `time`, from where it then goes on. */
static void settle_thread(struct threads *threads, struct followed_thread *thread, int64_t time)
{
    catch_up_with_losses(threads, thread);
    if (thread->place == THREAD_UNSEEN && thread->stray_sample) {
        end_run(threads, thread, time);
        move(thread, THREAD_RUNNING, time);
    } else if (thread->place == THREAD_UNSEEN) {
        end_first_wait(threads, thread, time);
        move(thread, THREAD_WAITING, time);
        thread->wait = thread->first_wait;
    } else if (thread->place == THREAD_RUNNING) {
        add_run(threads, thread, thread->since, time);
    } else if (thread->place == THREAD_WAITING && !thread->stray_sample) {
        end_wait(threads, thread, time);
    }
    thread->since = thread->wait.start = time;
    add_first_wait(threads, thread);
    thread->first_wait_end = 0;
}

void threads_settle(struct threads *threads)
{
    array_for_each(thread, &threads->list)
        settle_thread(threads, thread, threads->end);
    spans_release(&threads->waits.spans);
    shares_settle(&threads->shares);
}

void threads_finish(struct threads *threads)
{
    array_for_each(thread, &threads->list) {
        if (thread->is_new && !threads->follows_forks) {
            tally_add(&threads->unfollowed, 1, threads->at);
            continue;
        }
        if (!has_died_unseen(threads, thread))
            close_thread(threads, thread, threads->end);
        add_first_wait(threads, thread);
        if (threads->counts_running)
            shares_name_thread(&threads->shares, number_of(threads, thread), thread->root);
    }
    spans_release(&threads->waits.spans);
    shares_deliver(&threads->shares);
}

void threads_finish_by_samples(struct threads *threads)
{
    shares_count_samples_alone(&threads->shares);
    shares_deliver(&threads->shares);
}
