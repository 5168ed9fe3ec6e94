#include "collapse/kernel/unwrap/restorer.h"

#include <inttypes.h>

/* "07-14 09:30:02.118  0  0 W CPU     : 1 PID: 7", or with -v time "... W/CPU     (  0): 1 PID" */
#define LOGCAT                                                                                     \
    "^(?<time>(?:\\d{4}-)?\\d\\d-\\d\\d [\\d:.]+) +"                                               \
    "(?|(?:\\w+ +){2,3}[VDIWEF] (?<tag>.*?) *|[VDIWEF]/(?<tag>.*?) *\\( *\\d+\\)):(?: |$)"

/* The members of `dmesg --json`, and the message of `journalctl -o json-pretty`. */
#define JSON_MEMBER "(?|\"(?<key>time|caller|msg)\"|^\"(?<key>MESSAGE)\") *: *"

/* "[Dec25 10:37]" */
#define MINUTE "^\\[[^]\\d]+\\d\\d? \\d\\d:\\d\\d\\]"

/* A blank that does not break, and what Markdown and HTML make of a trace's punctuation. */
#define WEB_ESCAPE "\\xc2\\xa0|&nbsp;|&[lg]t;|&#(?:43|x2[BF]);|\\\\[][_<>#+/]"

void restorer_init(struct restorer *restorer)
{
    *restorer = (struct restorer){.logcat = pattern_builtin(LOGCAT),
                                  .json_member = pattern_builtin(JSON_MEMBER),
                                  .minute = pattern_builtin(MINUTE),
                                  .web_escape = pattern_builtin(WEB_ESCAPE)};
}

void restorer_deinit(struct restorer *restorer)
{
    pattern_destroy(restorer->logcat);
    pattern_destroy(restorer->json_member);
    pattern_destroy(restorer->minute);
    pattern_destroy(restorer->web_escape);
    buffer_deinit(&restorer->last_minute);
    buffer_deinit(&restorer->scratch);
    buffer_deinit(&restorer->host);
    buffer_deinit(&restorer->time);
    buffer_deinit(&restorer->caller);
    buffer_deinit(&restorer->message);
    buffer_deinit(&restorer->line);
}

static void add_in_brackets(struct buffer *line, struct str text)
{
    if (text.len)
        buffer_printf(line, "[%.*s]", STR_ARG(text));
}

/* Android makes a tag of the words before a message's first colon. */
static struct str restore_logcat(struct restorer *restorer)
{
    struct str tag = pattern_named(restorer->logcat, "tag");
    restorer->line.len = 0;
    add_in_brackets(&restorer->line, pattern_named(restorer->logcat, "time"));
    if (tag.len)
        buffer_printf(&restorer->line, "%.*s: ", STR_ARG(tag));
    buffer_add(&restorer->line, pattern_after(restorer->logcat));
    return buffer_str(&restorer->line);
}

/* Takes what follows a backslash. The journal writes all but ASCII as it is, not as \uXXXX. */
static char take_escape(struct str *text)
{
    char letter = str_first(*text);
    *text = str_skip(*text, 1);
    uint64_t code;
    if (letter == 'u' && str_hex_to_u64(str_head(*text, 4), &code)) {
        *text = str_skip(*text, 4);
        return code >= ' ' && code <= '~' ? (char)code : '?';
    }
    return letter == 'n' || letter == 't' || letter == 'r' ? ' ' : letter;
}

static bool eat_token(struct str *text, struct str token)
{
    *text = str_trim_start(*text);
    return str_eat_prefix(text, token);
}

/* Takes a quoted string off the text and adds it to `value`. False if there is none. */
static bool json_take_string(struct str *text, struct buffer *value)
{
    if (!eat_token(text, STR("\"")))
        return false;
    while (text->len && !str_eat_prefix(text, STR("\""))) {
        char byte = text->data[0];
        *text = str_skip(*text, 1);
        buffer_add_byte(value, byte == '\\' ? take_escape(text) : byte);
    }
    return true;
}

/* Sets `value` to the string under the key, which includes its quotes. False if absent. */
static bool json_find_string(struct str object, struct str key, struct buffer *value)
{
    /* Quotes within a string are escaped, so only a key or a whole value can equal the key. */
    value->len = 0;
    for (size_t at; (at = str_find(object, key)) != STR_NOWHERE;) {
        object = str_skip(object, at + key.len);
        if (eat_token(&object, STR(":")) && json_take_string(&object, value))
            return true;
    }
    return false;
}

static bool is_in_number(char c)
{
    return is_digit(c) || c == '.';
}

static void take_value(struct str *text, struct buffer *value)
{
    value->len = 0;
    if (!json_take_string(text, value))
        buffer_add(value, str_take_while(text, is_in_number));
}

static void take_message(struct restorer *restorer, struct str *text)
{
    if (restorer->host.len)
        buffer_printf(&restorer->line, "%.*s kernel: ", STR_ARG(buffer_str(&restorer->host)));
    add_in_brackets(&restorer->line, buffer_str(&restorer->time));
    add_in_brackets(&restorer->line, buffer_str(&restorer->caller));
    json_take_string(text, &restorer->line);
    buffer_add_byte(&restorer->line, '\r');
    restorer->time.len = restorer->caller.len = 0;
}

/* dmesg writes a member a line, the message last. jq may have put them all on one. */
static struct str restore_json_members(struct restorer *restorer, struct str line)
{
    for (struct str rest = line; pattern_match(restorer->json_member, rest);) {
        struct str key = pattern_named(restorer->json_member, "key");
        rest = pattern_after(restorer->json_member);
        if (str_equal(key, STR("time")))
            take_value(&rest, &restorer->time);
        else if (str_equal(key, STR("caller")))
            take_value(&rest, &restorer->caller);
        else
            take_message(restorer, &rest);
    }
    return restorer->line.len ? buffer_str(&restorer->line) : line;
}

/* Adds a member that counts microseconds as seconds, between `open` and `close`. */
static void add_journal_time(struct restorer *restorer, struct str entry, struct str key,
                             const char *open, const char *close)
{
    uint64_t micros;
    if (json_find_string(entry, key, &restorer->scratch) &&
        str_to_u64(buffer_str(&restorer->scratch), &micros))
        buffer_printf(&restorer->line, "%s%010" PRIu64 ".%06" PRIu64 "%s", open, micros / 1000000,
                      micros % 1000000, close);
}

/* An entry of `journalctl -o json` becomes a line of `-o short-unix`, with its uptime. */
static bool restore_json(struct restorer *restorer, struct str *line)
{
    struct buffer *value = &restorer->scratch;
    if (str_first(*line) == '{' && json_find_string(*line, STR("\"SYSLOG_IDENTIFIER\""), value) &&
        !str_equal(buffer_str(value), STR("kernel")))
        return false;
    if (!json_find_string(*line, STR("\"_HOSTNAME\""), &restorer->host) &&
        !json_find_string(*line, STR("\"host\""), &restorer->host))
        json_find_string(*line, STR("\"hostname\""), &restorer->host);

    restorer->line.len = 0;
    if (str_first(*line) != '{' ||
        !json_find_string(*line, STR("\"MESSAGE\""), &restorer->message)) {
        *line = restore_json_members(restorer, *line);
        return true;
    }
    add_journal_time(restorer, *line, STR("\"__REALTIME_TIMESTAMP\""), "", " ");
    buffer_printf(&restorer->line, "%s kernel: ", buffer_cstr(&restorer->host));
    add_journal_time(restorer, *line, STR("\"_SOURCE_MONOTONIC_TIMESTAMP\""), "[", "] ");
    buffer_add(&restorer->line, buffer_str(&restorer->message));
    *line = buffer_str(&restorer->line);
    return true;
}

/* `dmesg -H` gives the date once a minute, and on other lines the time since the last. */
static struct str restore_minute(struct restorer *restorer, struct str line)
{
    char first = str_first(str_skip(line, 1));
    if (is_word(first) && !is_digit(first) && pattern_match(restorer->minute, line))
        buffer_set(&restorer->last_minute, pattern_group(restorer->minute, 0));
    if (!restorer->last_minute.len || str_first(str_trim_start(str_skip(line, 1))) != '+')
        return line;
    buffer_set(&restorer->line, buffer_str(&restorer->last_minute));
    buffer_add(&restorer->line, line);
    return buffer_str(&restorer->line);
}

static char meaning_of(struct str escape)
{
    if (str_first(escape) == '\\')
        return str_last(escape);
    if (str_starts_with(escape, STR("&#")))
        return str_ends_with(escape, STR("F;")) ? '/' : '+';
    if (str_equal(escape, STR("&lt;")))
        return '<';
    return str_equal(escape, STR("&gt;")) ? '>' : ' ';
}

static struct str unescape(struct restorer *restorer, struct str line)
{
    restorer->scratch.len = 0;
    while (pattern_match(restorer->web_escape, line)) {
        struct str escape = pattern_group(restorer->web_escape, 0);
        buffer_add(&restorer->scratch, str_head(line, (size_t)(escape.data - line.data)));
        buffer_add_byte(&restorer->scratch, meaning_of(escape));
        line = pattern_after(restorer->web_escape);
    }
    buffer_add(&restorer->scratch, line);
    return buffer_str(&restorer->scratch);
}

static bool may_be_escaped(struct str line)
{
    return str_find_byte(line, '\xc2') != STR_NOWHERE || str_find_byte(line, '&') != STR_NOWHERE ||
           str_find_byte(line, '\\') != STR_NOWHERE;
}

/* A syslog's ISO date has a 'T' where logcat's has a blank. */
static bool may_be_logcat(struct str line)
{
    return line.len > 20 && (line.data[2] == '-' || (line.data[4] == '-' && line.data[10] == ' '));
}

bool restorer_restore(struct restorer *restorer, struct str *line)
{
    struct str text = str_trim_start(*line);
    if (str_first(text) == '"' || str_first(text) == '{') {
        *line = text;
        return restore_json(restorer, line);
    }
    if (may_be_escaped(*line)) {
        *line = unescape(restorer, *line);
        text = str_trim_start(*line);
    }
    if (str_first(*line) == '[')
        *line = restore_minute(restorer, *line);
    else if (may_be_logcat(text) && pattern_match(restorer->logcat, text))
        *line = restore_logcat(restorer);
    return true;
}
