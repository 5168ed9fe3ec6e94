#include "collapse/bpftrace/reprints.h"

#include "common/io/lines.h"

#define KEY_END "]: "

/* Bounds the search for a key's end. */
#define MAX_KEY ((size_t)32 << 10)

void reprints_deinit(struct reprints *reprints)
{
    line_cache_deinit(&reprints->keys);
    buffer_deinit(&reprints->new_key);
}

/* With its end. Empty if there is none. */
static struct str find_key(struct str text)
{
    struct str rest = str_head(text, MAX_KEY);
    for (size_t bracket; (bracket = str_find_byte(rest, ']')) != STR_NOWHERE;) {
        rest = str_skip(rest, bracket);
        if (str_eat_prefix(&rest, STR(KEY_END)))
            return str_head(text, (size_t)(rest.data - text.data));
        rest = str_skip(rest, 1);
    }
    return STR("");
}

const struct known_key *reprints_take(struct reprints *reprints, struct str *text,
                                      uint64_t first_line, uint64_t *value)
{
    struct str key = find_key(*text);
    struct str rest = str_skip(*text, key.len);
    if (!key.len || !str_to_u64(str_take_while(&rest, is_digit), value) ||
        !str_eat_prefix(&rest, STR("\n")))
        return NULL;

    const struct known_key *known = line_cache_find(&reprints->keys, key);
    if (known) {
        *text = rest;
    } else {
        buffer_set(&reprints->new_key, key);
        reprints->first_line = first_line;
    }
    return known;
}

void reprints_learn(struct reprints *reprints, uint64_t first_line, struct known_key key)
{
    struct str text = buffer_str(&reprints->new_key);
    if (text.len && first_line == reprints->first_line &&
        key.lines == lines_survey(text).line_feeds + 1)
        *(struct known_key *)line_cache_add(&reprints->keys, text, sizeof key) = key;
    reprints_drop_new_key(reprints);
}
