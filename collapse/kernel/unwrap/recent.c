#include "collapse/kernel/unwrap/recent.h"

/* Rulers, registers, hex dumps, and the words that come with any trace. */
#define ROUTINE                                                                                    \
    "^(?:[^A-Za-z]*$|.*\\[ (?:cut here|end )|(?:\\w+ ?: *)?(?:\\w{4}:)?[0-9a-f]{8}|\\w{4}: "       \
    "[0-9a-f ]{8}|"                                                                                \
    "[FGC]S: |RIP: |Code: |Stack:|Backtrace:|Hardware name|Modules linked|Not tainted|Tainted: "   \
    "|Workqueue: |"                                                                                \
    "Showing stack|Sending NMI|NMI backtrace|\"echo 0|task +(?:PC|taskaddr)|CPU:? \\d)"

/* "[...]", "<snip>", "(12 frames omitted)", and what grep puts between two excerpts. */
#define OMISSION                                                                                   \
    "(?i)^--$|^\\W*(?:\\.\\.\\.|…|8<|snip\\w*|cut|(?:\\d+ )?(?:more |many )?(?:lines |frames )?" \
    "(?:omitted|skipped|trimmed|truncated|removed))\\W*$"

void recent_lines_init(struct recent_lines *recent, struct unwrapper *unwrapper)
{
    *recent = (struct recent_lines){.unwrapper = unwrapper,
                                    .routine = pattern_builtin(ROUTINE),
                                    .omission = pattern_builtin(OMISSION)};
}

void recent_lines_deinit(struct recent_lines *recent)
{
    for (size_t i = 0; i < RECENT_LINES; i++)
        buffer_deinit(&recent->lines[i].text);
    pattern_destroy(recent->routine);
    pattern_destroy(recent->omission);
}

void recent_lines_add(struct recent_lines *recent, struct str text, uint64_t number)
{
    struct recent_line *line = &recent->lines[recent->count++ % RECENT_LINES];
    line->number = number;
    buffer_set(&line->text, text);
}

/* The newest has the age 1. NULL if that line is not kept, or is not after line number `after`. */
static const struct recent_line *of_age(const struct recent_lines *recent, size_t age,
                                        uint64_t after)
{
    const struct recent_line *line = &recent->lines[(recent->count - age) % RECENT_LINES];
    return age <= RECENT_LINES && age <= recent->count && line->number > after ? line : NULL;
}

struct str recent_lines_before(const struct recent_lines *recent, uint64_t number)
{
    const struct recent_line *last = of_age(recent, 1, 0);
    return last && last->number + 1 == number ? buffer_str(&last->text) : STR("");
}

unsigned recent_lines_marks(struct recent_lines *recent, uint64_t after)
{
    unsigned marks = 0;
    const struct recent_line *line;
    for (size_t age = 1; (line = of_age(recent, age, after)); age++) {
        struct str text = buffer_str(&line->text);
        if (!text.len)
            marks |= MARK_BLANK;
        else if (str_starts_with(text, STR("```")))
            marks |= MARK_CODE_FENCE;
        else if (str_contains(str_head(text, 5), STR("...")) ||
                 pattern_match(recent->omission, text))
            marks |= MARK_OMISSION;
    }
    return marks;
}

static bool is_of_same_printer(const struct log_line *earlier, const struct log_line *line)
{
    return earlier->is_bare == line->is_bare && str_equal(earlier->host, line->host) &&
           earlier->caller == line->caller && !log_time_is_apart(earlier->time, line->time, false);
}

struct str recent_lines_find_above(struct recent_lines *recent, const struct log_line *line,
                                   uint64_t after)
{
    const struct recent_line *candidate;
    for (size_t age = 1; (candidate = of_age(recent, age, after)); age++) {
        struct str text = buffer_str(&candidate->text);
        if (line->host.len && !str_contains(text, line->host))
            continue;

        struct log_line earlier;
        if (unwrapper_strip(recent->unwrapper, text, &earlier) &&
            is_of_same_printer(&earlier, line) && !pattern_match(recent->routine, earlier.message))
            return earlier.message;
    }
    return STR("");
}
