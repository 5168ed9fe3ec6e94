#include "collapse/threads/parser.h"

#include "collapse/signatures.h"
#include "collapse/threads/dump.h"
#include "collapse/threads/proc.h"
#include "common/input/line_cache.h"
#include "common/input/other_kinds.h"

/* Past this, what follows a frame of gdb is not taken for more of it. */
#define MAX_WRAPPED ((size_t)64 << 10)

static const struct note_kind stray = {"frame", "left out for belonging to no thread"};
static const struct note_kind out_of_order = {"frame",
                                              "left out for a number that is out of order"};

/* What one line tells about the next ones. */
struct context {
    uint32_t next_number;
    bool follows_blank;
    bool follows_source;
    bool follows_cut;
    bool wants_source;
    bool is_selection; /* the debugger said that it would show one frame */
    bool is_repeat;
    bool follows_creator;
    bool is_spaced; /* a blank line stood between the heading and the first frame */
};

struct parser {
    const struct threads_settings *settings;
    struct sink *sink;
    struct dump_shapes shapes;
    struct line_cache frames;
    struct dump dump;
    struct context context;

    struct buffer wrapped; /* the last line of gdb, if more of it may follow */
    bool was_wrapped;
    bool is_quoted;
    struct buffer task; /* of the last line with grep's prefix */
    struct buffer unquoted;
};

static void *create(const void *settings, struct sink *sink)
{
    struct parser *parser = memory_new(1, sizeof *parser);
    *parser = (struct parser){settings, sink};
    dump_shapes_init(&parser->shapes);
    dump_init(&parser->dump, settings, sink);
    return parser;
}

static void destroy(void *state)
{
    struct parser *parser = state;
    dump_shapes_deinit(&parser->shapes);
    line_cache_deinit(&parser->frames);
    dump_deinit(&parser->dump);
    buffer_deinit(&parser->wrapped);
    buffer_deinit(&parser->task);
    buffer_deinit(&parser->unquoted);
    free(parser);
}

static void rename_last_frame(struct parser *parser, name_id name)
{
    struct frame_list *stack = &parser->dump.open.stack;
    stack->bytes -= sink_text(parser->sink, array_last(&stack->frames)).len + 1;
    stack->frames.count--;
    frame_list_push(stack, parser->sink, name);
}

/* Reads a frame again, now that all its lines are there. */
static void end_wrapped(struct parser *parser)
{
    if (parser->was_wrapped) {
        struct dump_match match =
            dump_shapes_match(&parser->shapes, buffer_str(&parser->wrapped), NUMBERED);
        if (match.role == DUMP_GDB_FRAME)
            rename_last_frame(parser, dump_frame_read(&match, parser->settings, parser->sink).name);
    }
    parser->wrapped.len = 0;
    parser->was_wrapped = false;
}

static bool add_wrapped(struct parser *parser, struct str text)
{
    struct str so_far = buffer_str(&parser->wrapped);
    if (!so_far.len || so_far.len > MAX_WRAPPED || !gdb_frame_goes_on(so_far, text))
        return false;
    buffer_add_byte(&parser->wrapped, ' ');
    buffer_add(&parser->wrapped, text);
    parser->was_wrapped = true;
    return true;
}

/* False for a heading that came to nothing, and for the one frame at which a debugger stands. */
static bool is_backtrace(const struct thread *thread, bool is_selection)
{
    size_t depth = thread_depth(thread);
    if (thread->dialect == PENDING || (!thread->has_heading && !depth))
        return false;
    if (thread->is_lldb)
        return depth > (is_selection ? 1 : 0);
    if (thread->has_heading || depth > 1 || thread->dialect != NUMBERED)
        return true;
    return !(thread->is_gdb && thread->first_number) && !is_selection;
}

static void end_thread(struct parser *parser)
{
    const struct thread *thread = &parser->dump.open;
    if (!thread->dialect)
        return;
    end_wrapped(parser);
    /* When a process stops, lldb shows one frame of each thread that has a reason to. */
    bool selection_goes_on = parser->context.is_selection && thread->is_lldb;
    if (!is_backtrace(thread, parser->context.is_selection))
        dump_discard_thread(&parser->dump);
    dump_end_thread(&parser->dump);
    parser->context = (struct context){.is_selection = selection_goes_on};
}

static void begin_thread(struct parser *parser, enum dialect dialect,
                         const struct thread_heading *heading)
{
    end_thread(parser);
    dump_begin_thread(&parser->dump, dialect, heading);
    parser->context = (struct context){.is_selection = parser->context.is_selection};
}

/* An unknown frame keeps the two sides from being drawn as caller and callee. */
static void add_gap(struct parser *parser)
{
    struct thread *thread = &parser->dump.open;
    thread->is_partial = true;
    if (thread_depth(thread))
        frame_list_push(&thread->stack, parser->sink, sink_name(parser->sink, STR(UNKNOWN_FRAME)));
    parser->context.wants_source = false;
}

/* These need no heading: #0 starts a thread. */
static bool place_numbered(struct parser *parser, const struct dump_frame *frame)
{
    struct thread *thread = &parser->dump.open;
    if (thread->dialect != NUMBERED || (!frame->number && thread_depth(thread))) {
        begin_thread(parser, NUMBERED, NULL);
        thread->first_number = frame->number;
    }
    if (frame->number < parser->context.next_number) {
        sink_note(parser->sink, &out_of_order);
        return false;
    }
    if (frame->number > parser->context.next_number)
        add_gap(parser);
    parser->context.next_number = frame->number + 1;
    thread->is_gdb |= frame->is_gdb;
    return true;
}

static void place_proc(struct parser *parser, const struct dump_frame *frame)
{
    struct thread *thread = &parser->dump.open;
    struct str task = buffer_str(&parser->task);
    if (thread->dialect != PROC ||
        (thread_depth(thread) &&
         (parser->context.follows_blank ||
          proc_starts_stack(sink_text(parser->sink, array_last(&thread->stack.frames)),
                            sink_text(parser->sink, frame->name)))))
        begin_thread(parser, PROC, task.len ? &(struct thread_heading){.id = task} : NULL);
}

/* Opens the frame's thread if need be. False if the frame belongs to none. */
static bool place(struct parser *parser, const struct dump_frame *frame)
{
    if (frame->dialect == NUMBERED)
        return place_numbered(parser, frame);
    if (frame->dialect == PROC)
        place_proc(parser, frame);
    if (frame->dialect == parser->dump.open.dialect)
        return true;
    if (!parser->context.is_repeat)
        sink_note(parser->sink, &stray);
    return false;
}

static void add_frame(struct parser *parser, struct dump_frame frame, struct str text)
{
    if (parser->wrapped.len)
        end_wrapped(parser);
    if (!place(parser, &frame))
        return;
    if (parser->context.follows_cut && frame.dialect != NUMBERED)
        add_gap(parser);
    frame_list_push(&parser->dump.open.stack, parser->sink, frame.name);
    parser->context.follows_blank = parser->context.follows_source = false;
    parser->context.follows_cut = false;
    parser->context.wants_source = parser->settings->source_lines && !frame.is_gdb;
    if (frame.may_go_on && !parser->sink->failure.status)
        buffer_set(&parser->wrapped, text);
}

static void learn_frame(struct parser *parser, const struct dump_match *match, struct str text)
{
    struct dump_frame *frame = line_cache_add(&parser->frames, text, sizeof *frame);
    *frame = dump_frame_read(match, parser->settings, parser->sink);
    add_frame(parser, *frame, text);
}

static void add_source(struct parser *parser, const struct dump_match *match)
{
    if (!parser->context.wants_source)
        return;
    parser->context.wants_source = false;
    name_id function = array_last(&parser->dump.open.stack.frames);
    struct frame frame = {sink_text(parser->sink, function), dump_group(match, "file"),
                          dump_group(match, "line")};
    rename_last_frame(parser, sink_frame(parser->sink, &frame));
}

/* Logs and locals may stand within a thread, so other text ends one only after a blank line. */
static void read_other(struct parser *parser)
{
    const struct thread *thread = &parser->dump.open;
    bool is_over = thread->dialect == PROC || parser->context.follows_blank;
    if (is_over && thread->dialect != NUMBERED && thread_depth(thread))
        end_thread(parser);
}

static void read_heading(struct parser *parser, const struct dump_match *match)
{
    struct thread_heading heading = {dump_group(match, "name"), dump_group(match, "id"),
                                     dump_group(match, "state"), dump_group(match, "count")};
    begin_thread(parser, match->dialect, &heading);
    parser->dump.open.is_lldb = match->role == DUMP_LLDB_THREAD;
}

/* The text of a JSON string. jcmd escapes nothing else that a name or a frame is likely to have. */
static struct str unquote(struct parser *parser, struct str text)
{
    parser->unquoted.len = 0;
    for (size_t i = 0; i < text.len; i++) {
        i += text.data[i] == '\\' && i + 1 < text.len && !is_letter(text.data[i + 1]);
        buffer_add_byte(&parser->unquoted, text.data[i]);
    }
    return buffer_str(&parser->unquoted);
}

static void read_field(struct parser *parser, const struct dump_match *match)
{
    struct str state = dump_group(match, "state");
    if (state.len)
        dump_set_state(&parser->dump, state);
    else
        dump_set_name(&parser->dump, unquote(parser, dump_group(match, "name")));
}

static void read_start(struct parser *parser, enum dialect dialect)
{
    if (parser->dump.open.dialect == PENDING)
        parser->dump.open.dialect = dialect;
    else
        begin_thread(parser, dialect, NULL);
}

/* A paste may have lost or changed the heading above it. */
static void read_state(struct parser *parser, struct str state)
{
    if (parser->dump.open.dialect != JAVA || thread_depth(&parser->dump.open))
        begin_thread(parser, JAVA, &(struct thread_heading){0});
    dump_set_state(&parser->dump, state);
}

static void read_match(struct parser *parser, const struct dump_match *match, struct str text)
{
    switch (match->role) {
    case DUMP_FRAME:
    case DUMP_GDB_FRAME:
        learn_frame(parser, match, text);
        break;
    case DUMP_THREAD:
    case DUMP_LLDB_THREAD:
        read_heading(parser, match);
        break;
    case DUMP_FIELD:
        read_field(parser, match);
        break;
    case DUMP_START:
        read_start(parser, match->dialect);
        break;
    case DUMP_STRAY:
        if (!parser->context.follows_creator)
            sink_note(parser->sink, &stray);
        parser->context.follows_creator = false;
        break;
    case DUMP_ENCODED:
        sink_fail(parser->sink, STATUS_MISUSE, QUOTED_PRINTABLE_VERDICT);
        break;
    case DUMP_PREFIXED:
    case DUMP_ESCAPED:
    case DUMP_QUOTED:
        break;
    case DUMP_STATE:
        read_state(parser, dump_group(match, "state"));
        break;
    case DUMP_PROCESS:
        end_thread(parser);
        buffer_set(&parser->dump.pid, dump_group(match, "id"));
        break;
    case DUMP_DETAIL:
        break;
    case DUMP_GAP:
        add_gap(parser);
        break;
    case DUMP_CUT:
        parser->dump.open.is_partial |= !parser->context.follows_blank;
        parser->context.follows_cut = true;
        break;
    case DUMP_END:
    case DUMP_CREATOR:
    case DUMP_SELECTION:
    case DUMP_REPEAT:
        end_thread(parser);
        parser->context.is_selection = match->role == DUMP_SELECTION;
        parser->context.is_repeat = match->role == DUMP_REPEAT;
        parser->context.follows_creator = match->role == DUMP_CREATOR;
        break;
    case DUMP_SOURCE:
        if (!add_wrapped(parser, text))
            add_source(parser, match);
        break;
    default:
        if (add_wrapped(parser, text))
            break;
        end_wrapped(parser);
        read_other(parser);
    }
}

/* Removes the path that grep put before a line. Another path means another thread. */
static struct str without_path(struct parser *parser, struct str text)
{
    struct str task = proc_take_path(&text);
    if (task.len && !str_equal(task, buffer_str(&parser->task)))
        end_thread(parser);
    buffer_set(&parser->task, task);
    return text;
}

/* py-spy's "Arguments:" and "n: 3". A line with escapes may hold a whole dump instead. */
static bool is_local(struct str text)
{
    return str_take_while(&text, is_word).len && str_eat_prefix(&text, STR(":")) &&
           (!text.len || text.data[0] == ' ') && str_find_byte(text, '\\') == STR_NOWHERE;
}

/* py-spy ends a thread with a blank line, unless a paste has put one after every line. */
static void read_blank(struct parser *parser)
{
    const struct thread *thread = &parser->dump.open;
    parser->context.is_spaced |= !thread_depth(thread);
    if (thread->dialect == PY_SPY && !parser->context.is_spaced)
        end_thread(parser);
    parser->context.follows_blank = true;
}

/* Reads a line with no indent, unless it only wraps others, which is for the caller to see. */
static struct dump_match read_text(struct parser *parser, struct str text)
{
    enum dialect within = parser->dump.open.dialect;
    if (!text.len) {
        read_blank(parser);
        return (struct dump_match){0};
    }
    if (within == PY_SPY && is_local(text)) {
        read_other(parser);
        return (struct dump_match){0};
    }
    struct str key = within == GO ? go_frame_without_arguments(text) : text;
    const struct dump_frame *frame = line_cache_find(&parser->frames, key);
    if (frame && (frame->dialect == within || frame->dialect == NUMBERED)) {
        add_frame(parser, *frame, key);
        return (struct dump_match){0};
    }

    struct dump_match match = dump_shapes_match(&parser->shapes, text, within);
    if (frame && match.role == DUMP_FRAME)
        add_frame(parser, *frame, key);
    else
        read_match(parser, &match, key);
    return match;
}

/* The same for a line that may stand behind a log's prefix, or be a JSON string. */
static struct dump_match read_message(struct parser *parser, struct str text)
{
    struct dump_match match = read_text(parser, text);
    if (match.role == DUMP_PREFIXED)
        match = read_text(parser, str_trim_start(dump_group(&match, "rest")));
    if (match.role == DUMP_QUOTED)
        read_text(parser, unquote(parser, dump_group(&match, "rest")));
    return match;
}

static void read_escaped(struct parser *parser, struct str lines, struct str separator)
{
    while (lines.len && !parser->sink->failure.status) {
        struct str line = str_head(lines, str_find(lines, separator));
        lines = str_skip(lines, line.len + separator.len);
        while (str_eat_prefix(&line, STR("\\t")) || str_eat_prefix(&line, STR("#011")))
            continue;
        read_message(parser, str_trim(line));
    }
}

/* Every other line of Go is a frame's source, which needs no pattern unless it is wanted. */
static bool skips_go_source(struct parser *parser, struct str line)
{
    bool is_source =
        parser->dump.open.dialect == GO && str_first(line) == '\t' && is_hex_digit(str_last(line));
    if (is_source && parser->context.follows_source)
        add_gap(parser);
    parser->context.follows_source |= is_source;
    return is_source && !parser->settings->source_lines;
}

/* Where the line above was not quoted, "> >::run" may be the rest of its C++ name. */
static struct str without_quotes(struct parser *parser, struct str text)
{
    struct str above = buffer_str(&parser->wrapped);
    parser->is_quoted = str_first(text) == '>' &&
                        (parser->is_quoted || !above.len || !gdb_frame_goes_on(above, text));
    return parser->is_quoted ? str_trim_start(line_unquote(text, false)) : text;
}

static bool is_backtick(char c)
{
    return c == '`';
}

/* Markdown's marks for code stick to the first and the last line. */
static struct str without_backticks(struct str text)
{
    str_take_while(&text, is_backtick);
    str_take_last_while(&text, is_backtick);
    return text;
}

static void parse_line(void *state, struct str line)
{
    struct parser *parser = state;
    if (skips_go_source(parser, line))
        return;

    struct str text = without_backticks(without_quotes(parser, str_trim_start(line)));
    if (str_first(text) == '/' || is_digit(str_first(text)) || parser->task.len)
        text = without_path(parser, text);

    struct dump_match match = read_message(parser, text);
    if (match.role == DUMP_ESCAPED)
        read_escaped(parser, dump_group(&match, "rest"), dump_group(&match, "separator"));
}

static void end_of_file(void *state)
{
    struct parser *parser = state;
    end_thread(parser);
    dump_end_file(&parser->dump);
    parser->context = (struct context){0};
    parser->task.len = 0;
}

const struct format threads_format = {
    .signature = &threads_signature,
    .record = "thread",
    .settings_size = sizeof(struct threads_settings),
    .wrong_text =
        "there is no thread of gdb, lldb, eu-stack, Java, Go, Python, Rust, drgn or /proc "
        "in the input; try collapse-guess on it",
    .is_pasted = true,
    .create = create,
    .line = parse_line,
    .end_of_file = end_of_file,
    .destroy = destroy,
};
