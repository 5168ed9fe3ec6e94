#include "collapse/threads/dump.h"

#include <inttypes.h>

#include "common/input/signature.h"
#include "common/profile/symbol.h"

/* What stackcollapse-jstack.pl does not count as running, though Java calls it RUNNABLE. */
#define JVM_NAME "C. CompilerThread|Signal Dispatcher|Service Thread|Attach Listener"
#define IDLE_FRAME "epollWait|EPoll\\.wait|socketAccept$|Socket.*accept0$|socketRead0$"

static const struct note_kind other_state = {
    "thread", "left out for being in another state, or none", "without --state all are folded"};
static const struct note_kind not_running = {"thread", "left out for not running",
                                             "collapse-threads with no --as folds all"};
static const struct note_kind partial = {"stack", "with frames that the dump leaves out"};
static const struct note_kind shown_again = {"backtrace",
                                             "left out, since its thread is shown again"};
static const struct note_kind no_id = {"thread", "left out for having no id to follow it by"};
static const struct note_kind stray = {"frame", "left out for belonging to no thread"};
static const struct note_kind out_of_order = {"frame",
                                              "left out for a number that is out of order"};

void dump_init(struct dump *dump, const struct threads_settings *settings, struct sink *sink)
{
    *dump = (struct dump){settings, sink, .jvm_name = pattern_builtin(JVM_NAME),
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
    pattern_destroy(dump->jvm_name);
    pattern_destroy(dump->idle_frame);
    buffer_deinit(&dump->text);
    buffer_deinit(&dump->pid);
    buffer_deinit(&dump->task);
    frame_list_deinit(&dump->open.stack);
    frame_list_deinit(&dump->held.stack);
    memo_deinit(&dump->seen);
}

static size_t depth_of(const struct dumped_thread *thread)
{
    return thread->stack.frames.count;
}

static bool is_as_jstack(const struct dump *dump)
{
    return dump->settings->style == AS_STACKCOLLAPSE_JSTACK;
}

static bool is_idle_for_jstack(struct dump *dump, const struct dumped_thread *thread)
{
    array_for_each(name, &thread->stack.frames) {
        if (pattern_match(dump->idle_frame, sink_text(dump->sink, *name)))
            return true;
    }
    bool has_roots = thread->ids != EMPTY_STACK || dump->settings->process_name;
    return thread->is_jvm_own || (!depth_of(thread) && !has_roots);
}

static void add_sighting(struct dump *dump, const struct dumped_thread *thread, stack_id stack)
{
    if (thread->key == NO_NAME) {
        if (depth_of(thread) && stack != EMPTY_STACK)
            notes_count(&dump->sink->notes, &no_id, 1, thread->at);
        return;
    }
    bool is_new;
    struct sightings *seen = memo_get(&dump->seen, KEY_OF(thread->key), &is_new);
    seen->stack = is_new || seen->stack == stack ? stack : EMPTY_STACK;
    seen->count++;
}

/* Few tools mark where a dump begins, so the thread that is seen most often gives their number. */
void dump_finish(struct dump *dump)
{
    struct sink *sink = dump->sink;
    if (!dump->settings->only_stuck || !sink->records)
        return;
    uint64_t dumps = 0;
    array_for_each(seen, &dump->seen.values)
        dumps = seen->count > dumps ? seen->count : dumps;
    if (dumps < 2) {
        sink_fail(
            sink, STATUS_MISUSE,
            "--stuck: no thread's id appears twice; give several dumps of one process, with ids");
        return;
    }
    size_t stuck = 0;
    array_for_each(seen, &dump->seen.values) {
        if (seen->count < dumps || seen->stack == EMPTY_STACK)
            continue;
        sink_add_sample(sink, &(struct sample){.stack = seen->stack, .weight = WEIGHT_ONE});
        stuck++;
    }
    notes_remark(&sink->notes, "%zu of %zu threads had one stack in all %" PRIu64 " dumps", stuck,
                 dump->seen.values.count, dumps);
}

/* Adds the thread to the sink, or counts it as left out. */
static void fold(struct dump *dump, struct dumped_thread *thread)
{
    struct sink *sink = dump->sink;
    thread->dialect = NO_DIALECT;
    sink->records++;
    if (!thread->is_in_state || (is_as_jstack(dump) && is_idle_for_jstack(dump, thread))) {
        notes_count(&sink->notes, dump->state && !thread->is_in_state ? &other_state : &not_running,
                    (uint64_t)(thread->weight / WEIGHT_ONE), thread->at);
        add_sighting(dump, thread, EMPTY_STACK);
        return;
    }
    if (thread->is_partial)
        notes_count(&sink->notes, &partial, 1, thread->at);

    stack_id stack = thread->ids;
    if (dump->settings->process_name)
        stack = sink_push(sink, stack, thread->name);
    if (depth_of(thread))
        stack = sink_push_frames(sink, stack, &thread->stack);
    else if (!is_as_jstack(dump))
        stack = sink_push_text(sink, stack, STR(NO_STACK_FRAME));
    if (dump->settings->only_stuck)
        add_sighting(dump, thread, stack);
    else
        sink_add_sample(sink, &(struct sample){.stack = stack, .weight = thread->weight});
}

/* False for a heading that starts no stack, and for the one frame that is shown at a stop. */
static bool is_backtrace(const struct dumped_thread *thread, bool is_selection)
{
    if (thread->dialect == PENDING)
        return false;
    if (!depth_of(thread))
        return thread->has_heading && !thread->is_lldb;
    if (depth_of(thread) > 1 ||
        !(thread->is_lldb || (thread->dialect == NUMBERED && !thread->has_heading)))
        return true;
    return !is_selection && !(thread->is_gdb && thread->first_number);
}

static bool have_same_frames(const struct dumped_thread *a, const struct dumped_thread *b)
{
    return depth_of(a) == depth_of(b) &&
           !memcmp(a->stack.frames.items, b->stack.frames.items, depth_of(a) * sizeof(name_id));
}

void dump_end_thread(struct dump *dump)
{
    struct dumped_thread *thread = &dump->open;
    struct dumped_thread *held = &dump->held;
    if (!thread->dialect)
        return;
    bool is_wanted = is_backtrace(thread, dump->preface == DUMP_SELECTION);
    /* When a process stops, lldb may show one frame each of several threads. */
    if (is_wanted || !thread->is_lldb)
        dump->preface = DUMP_OTHER;

    if (!is_wanted) {
        thread->dialect = NO_DIALECT;
    } else if (thread->is_gdb && !thread->has_heading) {
        if (held->dialect)
            fold(dump, held);
        struct dumped_thread spare = *held;
        *held = *thread;
        *thread = spare;
    } else {
        if (held->dialect && thread->is_gdb && have_same_frames(thread, held)) {
            notes_count(&dump->sink->notes, &shown_again, 1, held->at);
            held->dialect = NO_DIALECT;
        }
        fold(dump, thread);
    }
    thread->wants_source = false;
}

void dump_end_file(struct dump *dump)
{
    dump_end_thread(dump);
    if (dump->held.dialect)
        fold(dump, &dump->held);
    dump->preface = DUMP_OTHER;
    dump->pid.len = dump->task.len = dump->text.len = 0;
    if (dump->state && pattern_failed(dump->state, &dump->text))
        sink_fail(dump->sink, STATUS_FAILED, "--state: %s", buffer_cstr(&dump->text));
}

/* "TID=7", or "TID=?" where the dump has no id. */
static name_id label(struct dump *dump, const char *prefix, struct str id)
{
    dump->text.len = 0;
    frame_print_label(&dump->text, prefix, id);
    return sink_name(dump->sink, buffer_str(&dump->text));
}

static void set_name(struct dump *dump, struct str name)
{
    dump->open.is_jvm_own = is_as_jstack(dump) && pattern_match(dump->jvm_name, name);
    if (!name.len || !dump->settings->process_name)
        return;

    /* stackcollapse-jstack.pl makes "pool-1-thread" of "pool-1-thread-12". */
    struct str pool = name;
    bool drops_number = is_as_jstack(dump) && !dump->settings->keeps_pool_numbers &&
                        str_take_last_while(&pool, is_digit).len && str_eat_suffix(&pool, STR("-"));
    dump->open.name = label(dump, "", drops_number ? pool : name);
}

static void set_state(struct dump *dump, struct str state)
{
    if (dump->state)
        dump->open.is_in_state = pattern_match(dump->state, state);
    else
        dump->open.is_in_state = !is_as_jstack(dump) || str_equal(state, STR("RUNNABLE"));
}

static struct dumped_thread *begin_thread(struct dump *dump, enum dialect dialect, struct str id)
{
    dump_end_thread(dump);
    if (dump->preface != DUMP_SELECTION)
        dump->preface = DUMP_OTHER;

    struct sink *sink = dump->sink;
    struct dumped_thread *thread = &dump->open;
    frame_list_clear(&thread->stack);
    *thread = (struct dumped_thread){dialect, sink->at, WEIGHT_ONE, .key = NO_NAME,
                                     .stack = thread->stack};
    /* Go calls the stack of each of its own threads goroutine 0. */
    if (dump->settings->only_stuck && id.len && !str_equal(id, STR("0"))) {
        dump->text.len = 0;
        buffer_printf(&dump->text, "%.*s/%.*s", STR_ARG(buffer_str(&dump->pid)), STR_ARG(id));
        thread->key = sink_name(sink, buffer_str(&dump->text));
    }
    if (dump->settings->pid)
        thread->ids = sink_push(sink, thread->ids, label(dump, "PID=", buffer_str(&dump->pid)));
    if (dump->settings->tid)
        thread->ids = sink_push(sink, thread->ids, label(dump, "TID=", id));
    if (dump->settings->process_name)
        thread->name = label(dump, "thread ", id);
    set_state(dump, STR(""));
    return thread;
}

/* An unknown frame keeps the two sides from being drawn as caller and callee. */
void dump_add_gap(struct dump *dump)
{
    struct dumped_thread *thread = &dump->open;
    thread->is_partial = true;
    thread->wants_source = false;
    if (depth_of(thread))
        frame_list_push(&thread->stack, dump->sink, sink_name(dump->sink, STR(UNKNOWN_FRAME)));
}

/* Frame #0 starts a thread, with or without a heading. False for a number that falls back. */
static bool place_numbered(struct dump *dump, struct dump_frame frame)
{
    struct dumped_thread *thread = &dump->open;
    if (thread->dialect != NUMBERED || (!frame.number && depth_of(thread)))
        begin_thread(dump, NUMBERED, STR(""))->first_number = frame.number;
    if (frame.number < thread->next_number) {
        sink_note(dump->sink, &out_of_order);
        return false;
    }
    if (frame.number > thread->next_number)
        dump_add_gap(dump);
    thread->next_number = frame.number + 1;
    thread->is_gdb |= frame.is_gdb;
    return true;
}

/* Kernel code that may take a page fault on a user's memory, so that a stack goes on below it. */
static bool touches_user_memory(struct str function)
{
    static const char *const parts[] = {"copy_", "_user", "rep_movs", "rep_stos", "fault_in_"};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (str_contains(function, str_from(parts[i])))
            return true;
    }
    return false;
}

/* `cat` puts nothing between the files /proc/PID/task/TID/stack, so the functions must tell. */
static bool starts_proc_stack(const struct dump *dump, struct str next)
{
    const struct dumped_thread *thread = &dump->open;
    if (thread->dialect != PROC || !depth_of(thread))
        return thread->dialect != PROC;
    if (thread->follows_blank)
        return true;

    struct str last = sink_text(dump->sink, array_last(&thread->stack.frames));
    /* Most architectures but x86 show this innermost frame. POWER has a stale one above it. */
    if (str_equal(next, STR("__switch_to")))
        return !str_equal(last, STR(UNKNOWN_FRAME));
    /* An entry can be in parts: ret_from_fork, then ret_from_fork_asm. */
    if (symbol_is_kernel_entry(last))
        return !symbol_is_kernel_entry(next) || str_equal(last, next);
    return symbol_is_kernel_trap(last) && !touches_user_memory(next);
}

bool dump_add_frame(struct dump *dump, struct dump_frame frame)
{
    struct dumped_thread *thread = &dump->open;
    if (frame.dialect == NUMBERED && !place_numbered(dump, frame))
        return false;
    if (frame.dialect == PROC && starts_proc_stack(dump, sink_text(dump->sink, frame.name)))
        begin_thread(dump, PROC, buffer_str(&dump->task));
    if (frame.dialect != thread->dialect) {
        if (dump->preface != DUMP_REPEAT)
            sink_note(dump->sink, &stray);
        return false;
    }

    if (thread->follows_cut && frame.dialect != NUMBERED)
        dump_add_gap(dump);
    frame_list_push(&thread->stack, dump->sink, frame.name);
    thread->follows_blank = thread->follows_source = thread->follows_cut = false;
    thread->wants_source = dump->settings->source_lines && !frame.is_gdb;
    return true;
}

void dump_rename_last_frame(struct dump *dump, name_id name)
{
    struct frame_list *stack = &dump->open.stack;
    frame_list_pop(stack, dump->sink);
    frame_list_push(stack, dump->sink, name);
}

static void add_source(struct dump *dump, const struct dump_match *match)
{
    if (!dump->open.wants_source)
        return;
    dump->open.wants_source = false;
    struct frame frame = {sink_text(dump->sink, array_last(&dump->open.stack.frames)),
                          dump_group(match, "file"), dump_group(match, "line")};
    dump_rename_last_frame(dump, sink_frame(dump->sink, &frame));
}

static void add_heading(struct dump *dump, const struct dump_match *match)
{
    struct dumped_thread *thread = begin_thread(dump, match->dialect, dump_group(match, "id"));
    thread->has_heading = true;
    thread->is_lldb = match->role == DUMP_LLDB_THREAD;
    struct str count = dump_group(match, "count");
    if (count.len)
        weight_parse(count, &thread->weight);
    set_name(dump, dump_group(match, "name"));
    set_state(dump, dump_group(match, "state"));
}

/* py-spy ends a thread with a blank line, unless a paste has put one after every line. */
void dump_add_blank(struct dump *dump)
{
    struct dumped_thread *thread = &dump->open;
    thread->follows_blank = true;
    thread->is_double_spaced |= !depth_of(thread);
    if (thread->dialect == PY_SPY && !thread->is_double_spaced)
        dump_end_thread(dump);
}

/* Takes a line that says which process or thread the next frames belong to. */
static void add_heading_line(struct dump *dump, const struct dump_match *match)
{
    struct dumped_thread *thread = &dump->open;
    switch (match->role) {
    case DUMP_PROCESS:
        dump_end_thread(dump);
        buffer_set(&dump->pid, dump_group(match, "id"));
        break;
    case DUMP_THREAD:
    case DUMP_LLDB_THREAD:
        add_heading(dump, match);
        break;
    case DUMP_NAME:
        dump->text.len = 0;
        dump_unquote(&dump->text, dump_group(match, "name"));
        set_name(dump, sink_text(dump->sink, sink_name(dump->sink, buffer_str(&dump->text))));
        break;
    case DUMP_STATE:
        /* A paste may have lost or changed the heading above the state. */
        if (thread->dialect != match->dialect || depth_of(thread))
            add_heading(dump, match);
        set_state(dump, dump_group(match, "state"));
        break;
    case DUMP_START:
        if (thread->dialect != PENDING)
            begin_thread(dump, match->dialect, STR(""));
        thread->dialect = match->dialect;
        break;
    default:
        break;
    }
}

void dump_add_line(struct dump *dump, const struct dump_match *match)
{
    struct dumped_thread *thread = &dump->open;
    switch (match->role) {
    case DUMP_SOURCE:
        add_source(dump, match);
        break;
    case DUMP_STRAY:
        if (dump->preface != DUMP_CREATOR)
            sink_note(dump->sink, &stray);
        dump->preface = DUMP_OTHER;
        break;
    case DUMP_GAP:
        dump_add_gap(dump);
        break;
    case DUMP_CUT:
        thread->is_partial |= !thread->follows_blank;
        thread->follows_cut = true;
        break;
    case DUMP_END:
    case DUMP_CREATOR:
    case DUMP_SELECTION:
    case DUMP_REPEAT:
        dump_end_thread(dump);
        dump->preface = match->role;
        break;
    case DUMP_LEAK:
        notes_remark(&dump->sink->notes, "each leak weighs 1 here; collapse-heap weighs its bytes");
        break;
    case DUMP_ENCODED:
        sink_fail(dump->sink, STATUS_MISUSE, QUOTED_PRINTABLE_VERDICT);
        break;
    case DUMP_OTHER:
        /* Logs and locals may stand within a thread, so other text ends one after a blank line. */
        if (depth_of(thread) && thread->dialect != NUMBERED &&
            (thread->follows_blank || thread->dialect == PROC))
            dump_end_thread(dump);
        break;
    default:
        add_heading_line(dump, match);
        break;
    }
}
