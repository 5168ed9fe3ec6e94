/* Takes off what mail, logs and grep put around a dump's lines, and joins gdb's wrapped lines. */
#include "collapse/threads/parser.h"

#include "collapse/signatures.h"
#include "collapse/threads/dump.h"
#include "common/input/line_cache.h"

/* A frame of gdb that is this long takes no further line. */
#define MAX_WRAPPED ((size_t)64 << 10)

struct parser {
    struct dump_shapes shapes;
    struct line_cache frames; /* a struct dump_frame for each line that was read as one */
    struct dump dump;

    struct buffer gdb_frame; /* the lines of gdb's last frame, joined, while more may follow */
    bool is_wrapped;         /* there are several */
    bool is_quoted;          /* the last line had the "> " of mail */
    struct buffer unquoted;
};

static void *create(const void *settings, struct sink *sink)
{
    struct parser *parser = memory_new(1, sizeof *parser);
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
    buffer_deinit(&parser->gdb_frame);
    buffer_deinit(&parser->unquoted);
    free(parser);
}

/* Reads a wrapped frame again, now that all its lines are there. */
static void end_gdb_frame(struct parser *parser)
{
    struct dump *dump = &parser->dump;
    if (parser->is_wrapped) {
        struct dump_match match =
            dump_shapes_match(&parser->shapes, buffer_str(&parser->gdb_frame), NUMBERED);
        if (match.role == DUMP_GDB_FRAME)
            dump_rename_last_frame(dump, dump_frame_read(&match, dump->settings, dump->sink).name);
    }
    parser->gdb_frame.len = 0;
    parser->is_wrapped = false;
}

static bool continues_gdb_frame(const struct parser *parser, struct str text)
{
    struct str so_far = buffer_str(&parser->gdb_frame);
    return so_far.len && so_far.len <= MAX_WRAPPED && gdb_frame_goes_on(so_far, text);
}

static void add_frame(struct parser *parser, struct dump_frame frame, struct str text)
{
    end_gdb_frame(parser);
    if (dump_add_frame(&parser->dump, frame) && frame.may_go_on &&
        !parser->dump.sink->failure.status)
        buffer_set(&parser->gdb_frame, text);
}

static void read_match(struct parser *parser, const struct dump_match *match, struct str text)
{
    struct dump *dump = &parser->dump;
    if (match->role == DUMP_FRAME || match->role == DUMP_GDB_FRAME) {
        struct dump_frame *frame = line_cache_add(&parser->frames, text, sizeof *frame);
        *frame = dump_frame_read(match, dump->settings, dump->sink);
        add_frame(parser, *frame, text);
    } else if ((match->role == DUMP_OTHER || match->role == DUMP_SOURCE) &&
               continues_gdb_frame(parser, text)) {
        buffer_add_byte(&parser->gdb_frame, ' ');
        buffer_add(&parser->gdb_frame, text);
        parser->is_wrapped = true;
    } else if (match->role != DUMP_PREFIXED) {
        end_gdb_frame(parser);
        dump_add_line(dump, match);
    }
}

/* gdb's "n = 3", and py-spy's "Arguments:" and "n: 3". An escaped line may hold a whole dump. */
static bool is_local(struct str text, enum dialect within)
{
    if ((within != NUMBERED && within != PY_SPY) || !str_take_while(&text, is_word).len)
        return false;
    bool fits = within == NUMBERED ? str_starts_with(text, STR(" = "))
                                   : str_starts_with(text, STR(": ")) || str_equal(text, STR(":"));
    return fits && str_find_byte(text, '\\') == STR_NOWHERE;
}

/* The commonest lines that say nothing, which are told without a pattern. */
static bool is_filler(struct str text, enum dialect within)
{
    return is_local(text, within) || str_equal(text, STR("No locals.")) ||
           str_equal(text, STR("- None")) || str_equal(text, STR("Locked ownable synchronizers:"));
}

/* "main.(*T).f(0xc0000a4000)" becomes "main.(*T).f(", so that all calls of f are cached as one. */
static struct str without_go_arguments(struct str text)
{
    size_t bracket = str_last(text) == ')' ? str_find_last_byte(text, '(') : STR_NOWHERE;
    return bracket == STR_NOWHERE ? text : str_head(text, bracket + 1);
}

/* Reads a line that has no indent. If it wraps other text, the caller finds that in the match. */
static struct dump_match read_text(struct parser *parser, struct str text)
{
    struct dump_match match = {.role = DUMP_OTHER};
    enum dialect within = parser->dump.open.dialect;
    if (!text.len) {
        dump_add_blank(&parser->dump);
        return match;
    }

    if (is_filler(text, within) && !parser->gdb_frame.len) {
        dump_add_line(&parser->dump, &match);
        return match;
    }

    struct str key = within == GO ? without_go_arguments(text) : text;
    const struct dump_frame *known = line_cache_find(&parser->frames, key);
    bool fits = known && (known->dialect == within || known->dialect == NUMBERED);
    if (!fits)
        match = dump_shapes_match(&parser->shapes, text, within);
    if (fits || (known && match.role == DUMP_FRAME))
        add_frame(parser, *known, key);
    else
        read_match(parser, &match, key);
    return match;
}

/* Reads what the matched line has behind a log's prefix, or in a JSON string. */
static struct dump_match unwrap(struct parser *parser, struct dump_match match)
{
    if (match.role == DUMP_PREFIXED)
        match = read_text(parser, str_trim_start(dump_group(&match, "rest")));
    if (match.role == DUMP_QUOTED) {
        parser->unquoted.len = 0;
        dump_unquote(&parser->unquoted, dump_group(&match, "rest"));
        read_text(parser, buffer_str(&parser->unquoted));
    }
    return match;
}

static void read_joined_lines(struct parser *parser, struct str lines, struct str separator)
{
    while (lines.len && !parser->dump.sink->failure.status) {
        struct str line = str_head(lines, str_find(lines, separator));
        lines = str_skip(lines, line.len + separator.len);
        while (str_eat_prefix(&line, STR("\\t")) || str_eat_prefix(&line, STR("#011")))
            continue;
        unwrap(parser, read_text(parser, str_trim(line)));
    }
}

/*
 * Every other line of Go is a frame's source, which needs no pattern unless it is wanted. Two in a
 * row mean that the function between them was lost.
 */
static bool skips_go_source(struct dump *dump, struct str line)
{
    if (dump->open.dialect != GO || str_first(line) != '\t' || !is_hex_digit(str_last(line)))
        return false;
    if (dump->open.follows_source)
        dump_add_gap(dump);
    dump->open.follows_source = true;
    return !dump->settings->source_lines;
}

/* Where the line above was not quoted, "> >::run" may be the rest of its C++ name. */
static struct str without_mail_quotes(struct parser *parser, struct str text)
{
    parser->is_quoted =
        str_first(text) == '>' && (parser->is_quoted || !continues_gdb_frame(parser, text));
    return parser->is_quoted ? str_trim_start(line_unquote(text, false)) : text;
}

static bool is_backtick(char c)
{
    return c == '`';
}

/* Takes off the "/proc/7/task/9/stack:" of grep. Another path means another thread. */
static struct str without_path(struct parser *parser, struct str text)
{
    size_t colon = str_find_byte(text, ':');
    struct str path = str_head(text, colon);
    bool has_path = colon != STR_NOWHERE && str_eat_suffix(&path, STR("/stack"));
    struct str task = has_path ? str_take_last_while(&path, is_digit) : STR("");
    if (task.len && !str_equal(task, buffer_str(&parser->dump.task))) {
        end_gdb_frame(parser);
        dump_end_thread(&parser->dump);
    }
    buffer_set(&parser->dump.task, task);
    return has_path ? str_skip(text, colon + 1) : text;
}

static void parse_line(void *state, struct str line)
{
    struct parser *parser = state;
    if (skips_go_source(&parser->dump, line))
        return;

    /* Markdown's marks for code stick to the first and the last line. */
    struct str text = without_mail_quotes(parser, str_trim_start(line));
    str_take_while(&text, is_backtick);
    str_take_last_while(&text, is_backtick);
    if (str_first(text) == '/' || is_digit(str_first(text)) || parser->dump.task.len)
        text = without_path(parser, text);

    struct dump_match match = read_text(parser, text);
    if (match.role == DUMP_PREFIXED || match.role == DUMP_QUOTED)
        match = unwrap(parser, match);
    if (match.role == DUMP_JOINED) {
        struct str rest = dump_group(&match, "rest");
        read_joined_lines(parser, rest.len ? rest : text, dump_group(&match, "separator"));
    }
}

static void end_of_file(void *state)
{
    struct parser *parser = state;
    end_gdb_frame(parser);
    dump_end_file(&parser->dump);
}

static void finish(void *state)
{
    struct parser *parser = state;
    dump_finish(&parser->dump);
}

const struct format threads_format = {
    .signature = &threads_signature,
    .record = "thread",
    .settings_size = sizeof(struct threads_settings),
    .wrong_text = "there is no thread of gdb, lldb, eu-stack, Java, Go, Python, Rust, drgn or "
                  "/proc in the input; try collapse-guess on it",
    .is_pasted = true,
    .create = create,
    .line = parse_line,
    .end_of_file = end_of_file,
    .finish = finish,
    .destroy = destroy,
};
