#include "common/base/pattern.h"

#include <assert.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "common/base/memory.h"

#define MAX_ERROR 256

/* The JIT compiler takes about as long as the interpreter does for this many short lines. */
#define USES_WORTH_JIT 100

/* PCRE2's own search for a group's name would take a tenth of the time for a kernel log. */
#define NAME_SLOTS 64

struct pattern {
    const char *source; /* of a built-in pattern */
    pcre2_code *code;   /* NULL until a built-in pattern is first used */
    uint64_t uses;
    uint64_t uses_before_jit;
    bool is_unchecked; /* built in and JIT-compiled, so that PCRE2's checks can be skipped */
    pcre2_match_data *match;
    const PCRE2_SIZE *bounds; /* two for each group, in `match` */
    uint32_t group_count;
    const unsigned char
        *names[NAME_SLOTS]; /* by name_slot(): a group's number in two bytes, and its name */
    struct str subject;     /* of the last match */
    int first_error;
};

/* PCRE2 before 10.40 rejects a null pointer even with a length of 0. */
static PCRE2_SPTR bytes_of(struct str text)
{
    return (PCRE2_SPTR)(text.len ? text.data : "");
}

static void describe_error(struct buffer *out, int error)
{
    PCRE2_UCHAR text[MAX_ERROR];
    pcre2_get_error_message(error, text, sizeof text);
    buffer_add(out, str_from((const char *)text));
}

static size_t name_slot(const char *name)
{
    return ((unsigned char)name[0] * 7U + (unsigned char)name[1]) % NAME_SLOTS;
}

static void index_names(struct pattern *pattern)
{
    uint32_t count;
    uint32_t size;
    const unsigned char *entry;
    pcre2_pattern_info(pattern->code, PCRE2_INFO_NAMECOUNT, &count);
    pcre2_pattern_info(pattern->code, PCRE2_INFO_NAMEENTRYSIZE, &size);
    pcre2_pattern_info(pattern->code, PCRE2_INFO_NAMETABLE, (void *)&entry);
    for (; count; count--, entry += size)
        pattern->names[name_slot((const char *)entry + 2)] = entry;
}

static bool compile(struct pattern *pattern, struct str source, struct buffer *error)
{
    int code_error;
    PCRE2_SIZE position;
    pattern->code = pcre2_compile(bytes_of(source), source.len, 0, &code_error, &position, NULL);
    if (!pattern->code) {
        if (code_error == PCRE2_ERROR_HEAP_FAILED)
            out_of_memory();
        describe_error(error, code_error);
        buffer_printf(error, " at position %zu", position);
        return false;
    }
    index_names(pattern);
    pattern->match = pcre2_match_data_create_from_pattern(pattern->code, NULL);
    if (!pattern->match)
        out_of_memory();
    pattern->bounds = pcre2_get_ovector_pointer(pattern->match);
    pattern->group_count = pcre2_get_ovector_count(pattern->match);
    return true;
}

struct pattern *pattern_compile(struct str source, struct buffer *error)
{
    struct pattern *pattern = memory_new(1, sizeof *pattern);
    if (compile(pattern, source, error))
        return pattern;
    free(pattern);
    return NULL;
}

struct pattern *pattern_builtin(const char *source)
{
    struct pattern *pattern = memory_new(1, sizeof *pattern);
    pattern->source = source;
    pattern->uses_before_jit = USES_WORTH_JIT;
    return pattern;
}

static void prepare_for_use(struct pattern *pattern)
{
    struct buffer error = {0};
    if (!pattern->code && !compile(pattern, str_from(pattern->source), &error))
        fail(STATUS_FAILED, "bug: %s in the pattern %s", buffer_cstr(&error), pattern->source);

    /* Where there is no JIT, pcre2_match() goes on interpreting. */
    if (pattern->uses++ == pattern->uses_before_jit)
        pattern->is_unchecked =
            pcre2_jit_compile(pattern->code, PCRE2_JIT_COMPLETE) == 0 && pattern->source;
}

void pattern_destroy(struct pattern *pattern)
{
    if (!pattern)
        return;
    pcre2_match_data_free(pattern->match);
    pcre2_code_free(pattern->code);
    free(pattern);
}

static bool succeeded(struct pattern *pattern, int result)
{
    if (result < 0 && result != PCRE2_ERROR_NOMATCH && !pattern->first_error)
        pattern->first_error = result;
    return result >= 0;
}

/* A user's pattern that has hit a limit ends the run, and each further try would take as long. */
static bool has_given_up(const struct pattern *pattern)
{
    return pattern->first_error && !pattern->source;
}

static int match(struct pattern *pattern, uint32_t options)
{
    PCRE2_SPTR bytes = bytes_of(pattern->subject);
    size_t len = pattern->subject.len;
    if (pattern->is_unchecked && !options)
        return pcre2_jit_match(pattern->code, bytes, len, 0, 0, pattern->match, NULL);
    return pcre2_match(pattern->code, bytes, len, 0, options, pattern->match, NULL);
}

bool pattern_match(struct pattern *pattern, struct str subject)
{
    if (!pattern->is_unchecked)
        prepare_for_use(pattern);
    pattern->subject = subject;
    if (has_given_up(pattern))
        return false;
    int result = match(pattern, 0);

    /* A repeated group can fill the JIT's small stack on a long C++ name. The heap is larger. */
    if (result == PCRE2_ERROR_JIT_STACKLIMIT)
        result = match(pattern, PCRE2_NO_JIT);
    return succeeded(pattern, result);
}

struct str pattern_group(const struct pattern *pattern, unsigned group)
{
    if (group >= pattern->group_count)
        return STR("");
    const PCRE2_SIZE *bounds = pattern->bounds + (size_t)2 * group;
    return bounds[0] == PCRE2_UNSET ? STR("") : str_slice(pattern->subject, bounds[0], bounds[1]);
}

struct str pattern_after(const struct pattern *pattern)
{
    return str_skip(pattern->subject, pattern->bounds[1]);
}

struct str pattern_named(const struct pattern *pattern, const char *name)
{
    const unsigned char *entry = pattern->names[name_slot(name)];
    if (!entry)
        return STR("");
    if (strcmp((const char *)entry + 2, name) == 0)
        return pattern_group(pattern, entry[0] * 256U + entry[1]);
    int group = pcre2_substring_number_from_name(pattern->code, (PCRE2_SPTR)name);
    return group < 0 ? STR("") : pattern_group(pattern, (unsigned)group);
}

static int substitute(struct pattern *pattern, struct str subject, struct str text,
                      uint32_t options, struct buffer *out)
{
    PCRE2_SIZE room = subject.len + text.len + 1;
    PCRE2_SIZE offered;
    int result;
    do { /* A first try that lacks room says how much it needs. */
        offered = room;
        PCRE2_UCHAR *end = (PCRE2_UCHAR *)buffer_reserve(out, room);
        result = pcre2_substitute(pattern->code, bytes_of(subject), subject.len, 0, options,
                                  pattern->match, NULL, bytes_of(text), text.len, end, &room);
    } while (result == PCRE2_ERROR_NOMEMORY && room != PCRE2_UNSET && room > offered);

    if (result >= 0)
        out->len += room;
    return result;
}

void pattern_replace(struct pattern *pattern, struct str subject, struct str text, bool all,
                     struct buffer *out)
{
    prepare_for_use(pattern);
    uint32_t options = PCRE2_SUBSTITUTE_OVERFLOW_LENGTH | PCRE2_SUBSTITUTE_UNSET_EMPTY |
                       (all ? PCRE2_SUBSTITUTE_GLOBAL : 0);
    int result = has_given_up(pattern) ? pattern->first_error
                                       : substitute(pattern, subject, text, options, out);
    if (result == PCRE2_ERROR_JIT_STACKLIMIT)
        result = substitute(pattern, subject, text, options | PCRE2_NO_JIT, out);
    if (!succeeded(pattern, result))
        buffer_add(out, subject);
}

bool pattern_failed(const struct pattern *pattern, struct buffer *error)
{
    if (pattern->first_error)
        describe_error(error, pattern->first_error);
    return pattern->first_error != 0;
}

void pattern_table_add(struct pattern_table *table, const char *source, const char *first_bytes)
{
    assert(table->count < MAX_PATTERN_ROWS);
    row_set row = ROW_BIT(table->count);
    table->patterns[table->count++] = pattern_builtin(source);
    for (size_t byte = 0; !first_bytes && byte < COUNT_OF(table->by_first_byte); byte++)
        table->by_first_byte[byte] |= row;
    for (; first_bytes && *first_bytes; first_bytes++)
        table->by_first_byte[(unsigned char)*first_bytes] |= row;
}

void pattern_table_deinit(struct pattern_table *table)
{
    for (size_t row = 0; row < table->count; row++)
        pattern_destroy(table->patterns[row]);
}

static size_t first_row(row_set rows)
{
    uint64_t low = (uint64_t)rows;
    return (size_t)(low ? __builtin_ctzll(low) : 64 + __builtin_ctzll((uint64_t)(rows >> 64)));
}

const struct pattern *pattern_table_match(struct pattern_table *table, row_set candidates,
                                          struct str subject, size_t *row)
{
    candidates &= table->by_first_byte[(unsigned char)str_first(subject)];
    for (; candidates; candidates &= candidates - 1) {
        *row = first_row(candidates);
        if (pattern_match(table->patterns[*row], subject))
            return table->patterns[*row];
    }
    return NULL;
}
