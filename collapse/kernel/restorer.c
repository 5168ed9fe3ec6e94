#include "collapse/kernel/restorer.h"

#include "collapse/kernel/json.h"

/* "07-14 09:30:02.118  0  0 W CPU     : 1 PID: 7", or with -v time "... W/CPU     (  0): 1 PID" */
#define LOGCAT                                                                                     \
    "^(?<time>(?:\\d{4}-)?\\d\\d-\\d\\d [\\d:.]+) +"                                               \
    "(?|(?:\\w+ +){2,3}[VDIWEF] (?<tag>.*?) *|[VDIWEF]/(?<tag>.*?) *\\( *\\d+\\)):(?: |$)"

/* The last is that of `journalctl -o json-pretty`. */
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
    buffer_deinit(&restorer->unescaped);
    buffer_deinit(&restorer->host);
    buffer_deinit(&restorer->time);
    buffer_deinit(&restorer->caller);
    buffer_deinit(&restorer->line);
}

static void add_in_brackets(struct buffer *line, struct str text)
{
    if (text.len)
        buffer_printf(line, "[%.*s]", STR_ARG(text));
}

/* Android makes a tag of the words before a message's first colon. */
static struct str restore_logcat(struct restorer *restorer, struct str line)
{
    if (!pattern_match(restorer->logcat, line))
        return line;
    struct str tag = pattern_named(restorer->logcat, "tag");
    restorer->line.len = 0;
    add_in_brackets(&restorer->line, pattern_named(restorer->logcat, "time"));
    if (tag.len)
        buffer_printf(&restorer->line, "%.*s: ", STR_ARG(tag));
    buffer_add(&restorer->line, pattern_after(restorer->logcat));
    return buffer_str(&restorer->line);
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
static struct str restore_json(struct restorer *restorer, struct str line)
{
    restorer->line.len = 0;
    json_find_host(line, &restorer->host);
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
    restorer->unescaped.len = 0;
    while (pattern_match(restorer->web_escape, line)) {
        struct str escape = pattern_group(restorer->web_escape, 0);
        buffer_add(&restorer->unescaped, str_head(line, (size_t)(escape.data - line.data)));
        buffer_add_byte(&restorer->unescaped, meaning_of(escape));
        line = pattern_after(restorer->web_escape);
    }
    buffer_add(&restorer->unescaped, line);
    return buffer_str(&restorer->unescaped);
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

struct str restorer_restore(struct restorer *restorer, struct str line)
{
    struct str text = str_trim_start(line);
    if (str_first(text) == '"' || str_first(text) == '{')
        return restore_json(restorer, text);
    if (may_be_escaped(line)) {
        line = unescape(restorer, line);
        text = str_trim_start(line);
    }
    if (str_first(line) == '[')
        return restore_minute(restorer, line);
    return may_be_logcat(text) ? restore_logcat(restorer, text) : line;
}
