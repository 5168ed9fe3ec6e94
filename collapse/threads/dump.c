#include "collapse/threads/dump.h"

/* What stackcollapse-jstack.pl does not count as running, though Java calls it RUNNABLE. */
#define IDLE_NAME "C. CompilerThread|Signal Dispatcher|Service Thread|Attach Listener"
#define IDLE_FRAME "epollWait|EPoll\\.wait|socketAccept$|Socket.*accept0$|socketRead0$"

static const struct note_kind other_state = {
    "thread", "left out for being in another state, or none", "without --state all are folded"};
static const struct note_kind not_running = {"thread", "left out for not running",
                                             "collapse-threads with no --as folds all"};
static const struct note_kind partial = {"stack", "with frames that the dump leaves out"};
static const struct note_kind shown_again = {"backtrace",
                                             "left out, since its thread is shown again"};

void dump_init(struct dump *dump, const struct threads_settings *settings, struct sink *sink)
{
    *dump = (struct dump){settings, sink, .idle_name = pattern_builtin(IDLE_NAME),
                          .idle_frame = pattern_builtin(IDLE_FRAME)};
    if (!settings->state)
        return;
    dump->state = pattern_compile(str_from(settings->state), &dump->text);
    if (!dump->state)
        sink_fail(sink, STATUS_MISUSE, "--state: %s", buffer_cstr(&dump->text));
}

void dump_deinit(struct dump *dump)
{
    pattern_destroy(dump->state);
    pattern_destroy(dump->idle_name);
    pattern_destroy(dump->idle_frame);
    buffer_deinit(&dump->text);
    buffer_deinit(&dump->pid);
    frame_list_deinit(&dump->open.stack);
    frame_list_deinit(&dump->held.stack);
}

static bool is_as_jstack(const struct dump *dump)
{
    return dump->settings->style == AS_STACKCOLLAPSE_JSTACK;
}

static void add_root(struct dump *dump, const char *prefix, struct str text)
{
    buffer_set(&dump->text, str_from(prefix));
    buffer_add(&dump->text, text.len ? text : STR("?"));
    struct thread *thread = &dump->open;
    thread->roots[thread->root_count++] = sink_name(dump->sink, buffer_str(&dump->text));
}

/* "pool-1-thread-12" becomes "pool-1-thread". */
static struct str without_pool_number(struct str name)
{
    struct str rest = name;
    bool has_number = str_take_last_while(&rest, is_digit).len && str_eat_suffix(&rest, STR("-"));
    return has_number ? rest : name;
}

static void add_roots(struct dump *dump, const struct thread_heading *heading)
{
    const struct threads_settings *settings = dump->settings;
    if (settings->pid)
        add_root(dump, "PID=", buffer_str(&dump->pid));
    if (settings->tid)
        add_root(dump, "TID=", heading->id);
    if (settings->process_name)
        add_root(dump, "thread ", heading->id);
}

void dump_set_name(struct dump *dump, struct str name)
{
    dump->open.is_idle = is_as_jstack(dump) && pattern_match(dump->idle_name, name);
    if (!name.len || !dump->settings->process_name)
        return;
    dump->open.root_count--;
    bool drops_number = is_as_jstack(dump) && !dump->settings->keeps_pool_numbers;
    add_root(dump, "", drops_number ? without_pool_number(name) : name);
}

void dump_begin_thread(struct dump *dump, enum dialect dialect,
                       const struct thread_heading *heading)
{
    struct thread *thread = &dump->open;
    frame_list_clear(&thread->stack);
    *thread = (struct thread){dialect, dump->sink->at, .has_heading = heading != NULL,
                              .weight = WEIGHT_ONE, .stack = thread->stack};
    struct thread_heading known = heading ? *heading : (struct thread_heading){0};
    if (known.count.len)
        weight_parse(known.count, &thread->weight);
    dump_set_state(dump, known.state);
    add_roots(dump, &known);
    dump_set_name(dump, known.name);
}

void dump_set_state(struct dump *dump, struct str state)
{
    if (dump->state)
        dump->open.is_in_state = pattern_match(dump->state, state);
    else
        dump->open.is_in_state = !is_as_jstack(dump) || str_equal(state, STR("RUNNABLE"));
}

static bool is_idle_for_jstack(struct dump *dump, const struct thread *thread)
{
    array_for_each(name, &thread->stack.frames) {
        if (pattern_match(dump->idle_frame, sink_text(dump->sink, *name)))
            return true;
    }
    return thread->is_idle || (!thread_depth(thread) && !thread->root_count);
}

/* NULL for a thread that is wanted. */
static const struct note_kind *reason_to_leave_out(struct dump *dump, const struct thread *thread)
{
    if (!thread->is_in_state)
        return dump->state ? &other_state : &not_running;
    return is_as_jstack(dump) && is_idle_for_jstack(dump, thread) ? &not_running : NULL;
}

static void add(struct dump *dump, struct thread *thread)
{
    struct sink *sink = dump->sink;
    thread->dialect = NO_DIALECT;
    sink->records++;
    const struct note_kind *reason = reason_to_leave_out(dump, thread);
    if (reason) {
        notes_count(&sink->notes, reason, (uint64_t)(thread->weight / WEIGHT_ONE), thread->at);
        return;
    }
    if (thread->is_partial)
        notes_count(&sink->notes, &partial, 1, thread->at);

    stack_id stack = EMPTY_STACK;
    for (size_t i = 0; i < thread->root_count; i++)
        stack = sink_push(sink, stack, thread->roots[i]);
    if (thread_depth(thread))
        stack = sink_push_frames(sink, stack, &thread->stack);
    else if (!is_as_jstack(dump))
        stack = sink_push(sink, stack, sink_name(sink, STR(NO_STACK_FRAME)));
    sink_add_sample(sink, &(struct sample){.stack = stack, .weight = thread->weight});
}

static void release_held(struct dump *dump)
{
    if (dump->held.dialect)
        add(dump, &dump->held);
}

static bool have_same_frames(const struct thread *a, const struct thread *b)
{
    return thread_depth(a) == thread_depth(b) &&
           !memcmp(a->stack.frames.items, b->stack.frames.items, thread_depth(a) * sizeof(name_id));
}

void dump_end_thread(struct dump *dump)
{
    struct thread *thread = &dump->open;
    struct thread *held = &dump->held;
    if (!thread->dialect)
        return;
    if (thread->is_gdb && !thread->has_heading) {
        release_held(dump);
        struct thread spare = *held;
        *held = *thread;
        *thread = spare;
        return;
    }
    if (held->dialect && thread->is_gdb && have_same_frames(thread, held)) {
        notes_count(&dump->sink->notes, &shown_again, 1, held->at);
        held->dialect = NO_DIALECT;
    }
    add(dump, thread);
}

void dump_discard_thread(struct dump *dump)
{
    dump->open.dialect = NO_DIALECT;
}

void dump_end_file(struct dump *dump)
{
    release_held(dump);
    dump->pid.len = 0;
    dump->text.len = 0;
    if (dump->state && pattern_failed(dump->state, &dump->text))
        sink_fail(dump->sink, STATUS_FAILED, "--state: %s", buffer_cstr(&dump->text));
}
