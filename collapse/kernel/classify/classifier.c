#include "collapse/kernel/classify/classifier.h"

#include <assert.h>
#include <endian.h>

#include "common/base/hash.h"

#define BUCKET_BITS 14

/* Mail wraps lines at about these widths, and quoted-printable ends a line with '=' at 76. */
#define MIN_WRAP_WIDTH 70
#define MAX_WRAP_WIDTH 80

/* Searching all of a longer text for each of its messages would take quadratic time. */
#define MAX_PLAIN_MESSAGE 1024

#define CLOCK "\\d\\d:\\d\\d:\\d\\d"

/* What closes a quotation, straight after a frame, a title or the name of a stack. */
#define QUOTE_END "(?:`{1,3}|(?<=[0-9a-f:>\\]])\",?|\\[/code\\]|</(?:pre|code)>)$"

/* A line's end as terminals, loggers and web pages spell it out, or the next line's time. */
#define LINE_BREAK                                                                                 \
    "(?:\\r|\\^[M@]|\\\\[rn]|\\\\x0[ad]|#01[25]|<br ?/?>|␍|␊)++|" QUOTE_END "|"                    \
    "(?<time>(?:<\\d>)?\\[(?: {0,8}\\d{1,10}\\.\\d{6}|\\w{3} \\w{3} +\\d+ " CLOCK " \\d{4})\\])"

/* The next line's syslog prefix. It could start at most bytes, which makes it slow to look for. */
#define LOGGER_PREFIX                                                                              \
    "(?<time>(?:[A-Z][a-z]{2} [ \\d]?\\d |\\d{4}-\\d\\d-\\d\\dT)" CLOCK                            \
    "\\S{0,16} \\S{1,255} kernel:)"

/* The blank before a message that we know by its start, or before a frame after registers. */
#define FIRST_WORDS                                                                                \
    "(?<!WARNING:) (?=CPU: \\d+ [UP]ID)|(?<=seconds\\.) |"                                         \
    "(?<=[0-9a-f]{8}) (?= *(?:\\? )?[\\w.]+\\+0x)|"                                                \
    " (?=Call [Tt]race:|RIP: |pc : |lr : |task:\\S|Pid: |Workqueue: |</?[A-Z]{3,7}>|---\\[ end |"  \
    "INFO: |BUG: |WARNING: |Oops: |kernel BUG at|Kernel panic|NMI backtrace|"                      \
    "general protection fault|divide error: |invalid opcode: |"                                    \
    "\\S+(?: invoked oom-killer|: page allocation))"

struct keyword {
    struct str text;
    row_set rules;
    uint16_t lead; /* how many of its bytes precede the three that were hashed */
    uint16_t next; /* the index + 1 of the next in its bucket, or 0 */
};

/*
 * Finds all the rules' keywords in a line in one pass. Nearly every line of a syslog has none, and
 * so costs no regular expression. The scan hashes three bytes at every odd offset. A keyword may
 * start at an odd or an even one, so it is indexed under its bytes 0 to 2, and under 1 to 3.
 */
struct prefilter {
    uint16_t buckets[1 << BUCKET_BITS]; /* a keyword's index + 1, or 0 */
    ARRAY(struct keyword) keywords;
};

struct classifier {
    struct unwrapper *unwrapper;
    struct prefilter prefilter;
    struct pattern_table rules;
    struct pattern *line_break;
    struct pattern *line_break_or_prefix;
    struct pattern *first_words;
    struct buffer joined;
};

static inline size_t bucket_of(uint32_t three_bytes)
{
    return three_bytes * (uint32_t)(HASH_SEED_A >> 32) >> (32 - BUCKET_BITS);
}

static inline uint32_t load_four(const char *bytes)
{
    return le32toh((uint32_t)hash_load(bytes, 4));
}

static void prefilter_add(struct prefilter *prefilter, struct str text, uint16_t lead, size_t rule)
{
    assert(text.len >= 4 && prefilter->keywords.count < UINT16_MAX);
    uint16_t *bucket = &prefilter->buckets[bucket_of(load_four(text.data) >> 8 * lead & 0xffffff)];
    for (uint16_t link = *bucket; link; link = prefilter->keywords.items[link - 1].next) {
        struct keyword *known = &prefilter->keywords.items[link - 1];
        if (known->lead == lead && str_equal(known->text, text)) {
            known->rules |= ROW_BIT(rule);
            return;
        }
    }
    array_push(&prefilter->keywords, {text, ROW_BIT(rule), lead, *bucket});
    *bucket = (uint16_t)prefilter->keywords.count;
}

/* The rules that have a keyword in the line. */
static row_set prefilter_scan(const struct prefilter *prefilter, struct str line)
{
    row_set rules = 0;
    for (size_t at = 1; at + 3 <= line.len; at += 2) {
        uint16_t link = prefilter->buckets[bucket_of(load_four(line.data + at - 1) >> 8)];
        while (__builtin_expect(link, 0)) {
            const struct keyword *keyword = &prefilter->keywords.items[link - 1];
            if (str_starts_with(str_skip(line, at - keyword->lead), keyword->text))
                rules |= keyword->rules;
            link = keyword->next;
        }
    }
    return rules;
}

struct classifier *classifier_create(struct unwrapper *unwrapper)
{
    struct classifier *classifier = memory_new(1, sizeof *classifier);
    classifier->unwrapper = unwrapper;
    classifier->line_break = pattern_builtin(LINE_BREAK);
    classifier->line_break_or_prefix = pattern_builtin("(?|" LOGGER_PREFIX "|" LINE_BREAK ")");
    classifier->first_words = pattern_builtin(FIRST_WORDS);
    for (unsigned rule = 0; rule < log_rule_count; rule++) {
        for (struct str keywords = str_from(log_rules[rule].keywords); keywords.len;) {
            struct str keyword = str_take_until(&keywords, '|');
            prefilter_add(&classifier->prefilter, keyword, 0, rule);
            prefilter_add(&classifier->prefilter, keyword, 1, rule);
        }
        pattern_table_add(&classifier->rules, log_rules[rule].pattern, NULL);
    }
    return classifier;
}

void classifier_destroy(struct classifier *classifier)
{
    array_deinit(&classifier->prefilter.keywords);
    pattern_table_deinit(&classifier->rules);
    pattern_destroy(classifier->line_break);
    pattern_destroy(classifier->line_break_or_prefix);
    pattern_destroy(classifier->first_words);
    buffer_deinit(&classifier->joined);
    free(classifier);
}

static bool match_rules(struct classifier *classifier, struct log_match *match)
{
    struct str message = match->line.message;
    size_t row;
    match->pattern = pattern_table_match(&classifier->rules, match->candidates,
                                         str_head(message, MAX_MATCHED), &row);
    if (!match->pattern && message.len > MAX_MATCHED) {
        /* Enough to note a frame that stands beyond what was searched. */
        struct str from_offset = str_skip(message, str_find(message, STR("+0x")));
        match->pattern = pattern_table_match(&classifier->rules, match->candidates,
                                             str_head(from_offset, MAX_MATCHED), &row);
    }
    match->rule = match->pattern ? &log_rules[row] : NULL;
    return match->pattern;
}

/* Removes and returns the text before the first match of a separator. */
static struct str take_until_match(struct pattern *pattern, struct str *text)
{
    struct str whole = *text;
    if (!pattern_match(pattern, whole)) {
        *text = STR("");
        return whole;
    }
    size_t start = (size_t)(pattern_group(pattern, 0).data - whole.data);

    /* A time belongs to the next line, unless that would take nothing off. */
    bool is_time = start && pattern_named(pattern, "time").len;
    *text = is_time ? str_skip(whole, start) : pattern_after(pattern);
    return str_trim_end(str_head(whole, start));
}

/* A text with both a title and a frame holds several messages. */
static bool is_run_together(struct str text)
{
    size_t title = str_find(text, STR("race:"));
    return title != STR_NOWHERE && str_contains(str_skip(text, title), STR("/0x"));
}

static bool match_next_words(struct classifier *classifier, struct log_match *match)
{
    match->line.message =
        str_trim_start(take_until_match(classifier->first_words, &match->next_words));
    return match_rules(classifier, match);
}

/* Cuts an unwrapped line down to its first message, and keeps the rest for later. */
static bool match_line(struct classifier *classifier, struct log_match *match)
{
    struct str text = match->line.message;
    bool may_have_prefix = text.len > MAX_PLAIN_MESSAGE || str_contains(text, STR(" kernel:"));
    match->line.message = take_until_match(
        may_have_prefix ? classifier->line_break_or_prefix : classifier->line_break, &text);
    match->next_lines = text;
    match->next_words = is_run_together(match->line.message) ? match->line.message : STR("");
    return match->next_words.len ? match_next_words(classifier, match)
                                 : match_rules(classifier, match);
}

/* Moves on to the line's next message that a rule matches. */
static bool match_later_message(struct classifier *classifier, struct log_match *match)
{
    bool is_found = false;
    while (!is_found && (match->next_words.len || match->next_lines.len)) {
        if (match->next_words.len) {
            is_found = match_next_words(classifier, match);
        } else {
            bool is_kernels =
                unwrapper_strip_next(classifier->unwrapper, match->next_lines, &match->line);
            is_found = match_line(classifier, match) && is_kernels;
        }
    }
    return is_found;
}

bool classifier_first(struct classifier *classifier, struct str text, size_t prefix_len,
                      struct log_match *match)
{
    match->completes_header = false;
    match->candidates = prefilter_scan(&classifier->prefilter, str_skip(text, prefix_len));
    return match->candidates && unwrapper_strip(classifier->unwrapper, text, &match->line) &&
           (match_line(classifier, match) || match_later_message(classifier, match));
}

static bool is_separator(char c)
{
    return is_blank(c) || c == ',' || c == ';' || c == '|';
}

/* Whether the rest of a line may hold more than its rule has read. */
static bool may_go_on(enum line_role role, struct str rest)
{
    if (role == ROLE_FRAME || role == ROLE_PC)
        return str_first(rest) == '[' || str_contains(rest, STR("/0x"));
    return role == ROLE_STACK_OPENS || role == ROLE_STACK_CLOSES || role == ROLE_TITLE;
}

/*
 * Up to 4.9 stack changes share a line with a frame: "<EOE>  <IRQ>  [<ffffffff8111e949>] f+0x1".
 * Where line feeds were lost, so do other messages, each perhaps with its time.
 */
static bool match_rest(struct classifier *classifier, struct log_match *match)
{
    size_t read = pattern_group(match->pattern, 0).len;
    struct str rest = str_skip(match->line.message, read);
    str_take_while(&rest, is_separator);
    if (!rest.len || !may_go_on(match->rule->role, rest))
        return false;

    struct log_line next = match->line;
    bool is_unwrapped =
        str_first(rest) == '[' && unwrapper_strip_next(classifier->unwrapper, rest, &next);
    match->line.message = is_unwrapped ? next.message : rest;
    return match_rules(classifier, match);
}

bool classifier_next(struct classifier *classifier, struct log_match *match)
{
    return match_rest(classifier, match) || match_later_message(classifier, match);
}

bool has_soft_break(struct str line)
{
    return str_last(line) == '=' && line.len >= MIN_WRAP_WIDTH && line.len <= MAX_WRAP_WIDTH &&
           !str_ends_with(line, STR("=="));
}

/* Whether the two lines, with `glue` between them, are a header. */
static bool match_joined(struct classifier *classifier, struct str first, const char *glue,
                         struct str second, struct log_match *match)
{
    classifier->joined.len = 0;
    buffer_printf(&classifier->joined, "%.*s%s%.*s", STR_ARG(first), glue,
                  STR_ARG(str_head(second, MAX_MATCHED)));
    return classifier_first(classifier, buffer_str(&classifier->joined), 0, match) &&
           (match->rule->role == ROLE_HEADER || match->rule->role == ROLE_RELEASE);
}

/* Mail wraps a long header at a blank, and gives its end no prefix. */
static bool match_wrapped(struct classifier *classifier, struct str first, struct str second,
                          struct log_match *match)
{
    struct str rest = second;
    return first.len <= MAX_WRAP_WIDTH && !is_blank(second.data[0]) &&
           first.len + 1 + str_take_word(&rest).len > MIN_WRAP_WIDTH &&
           unwrapper_strip(classifier->unwrapper, second, &match->line) && match->line.is_bare &&
           match_joined(classifier, first, " ", second, match) && !match->line.is_bare;
}

/* If two lines were joined wrongly, the task's name has swallowed the words after it. */
static bool is_whole_task_line(const struct log_match *match)
{
    struct str comm = log_match_text(match, "comm");
    return match->rule->is_task_line && log_match_text(match, "release").len &&
           !str_contains(comm, STR("ainted")) && !str_contains(comm, STR("Kdump"));
}

/*
 * A console may break a task line anywhere: "CPU: 2 PID: 4", then "0312 Comm: job Not tainted
 * 5.10.0 #1". A blank that ended the first line has been trimmed, so both readings are tried.
 */
static bool match_broken(struct classifier *classifier, struct str first, struct str second,
                         struct log_match *match)
{
    if (!str_contains(second, STR(" #")) || !str_contains(first, STR("CPU:")) ||
        str_contains(first, STR(" #")))
        return false;
    return (match_joined(classifier, first, "", second, match) && is_whole_task_line(match)) ||
           (match_joined(classifier, first, " ", second, match) && is_whole_task_line(match));
}

bool classifier_rejoin(struct classifier *classifier, struct str first, struct str second,
                       struct log_match *match)
{
    return match_wrapped(classifier, first, second, match) ||
           match_broken(classifier, first, second, match);
}

name_id log_match_name(const struct log_match *match, struct sink *sink, const char *field)
{
    struct str text = log_match_text(match, field);
    return text.len ? sink_name(sink, text) : NO_NAME;
}

uint64_t log_match_decimal(const struct log_match *match, const char *field)
{
    uint64_t number;
    return str_to_u64(log_match_text(match, field), &number) ? number : NO_NUMBER;
}

uint64_t log_match_hex(const struct log_match *match, const char *field)
{
    uint64_t number;
    return str_hex_to_u64(log_match_text(match, field), &number) ? number : NO_NUMBER;
}
