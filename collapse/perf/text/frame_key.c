#include "collapse/perf/text/frame_key.h"

/* The "1c" of "scan+0x1c (/opt/shop)", or nothing. */
static struct str find_offset_digits(struct str text)
{
    size_t opener = str_find_last_byte(text, '(');
    char next = str_first(str_skip(text, opener + 1));
    bool opens_module = opener != STR_NOWHERE && (next == '/' || next == '[' || next == 'i');
    struct str symbol = str_head(text, opener);
    if (!opens_module || !str_eat_suffix(&symbol, STR(" ")))
        return STR("");
    struct str digits = str_take_last_while(&symbol, is_hex_digit);
    return str_ends_with(symbol, STR("+0x")) ? digits : STR("");
}

struct frame_key frame_key_make(struct str line, bool needs_address, struct buffer *room)
{
    if (line.len <= SYMBOL_COLUMN || !has_address_column(line.data))
        return (struct frame_key){line};
    struct str text = str_skip(line, SYMBOL_COLUMN);
    struct str digits = find_offset_digits(text);
    if (needs_address && (!digits.len || str_first(text) == '['))
        return (struct frame_key){line};

    size_t head_len = digits.len ? (size_t)(digits.data - text.data) : text.len;
    struct str tail = str_skip(text, head_len + digits.len);
    room->len = 0;
    char *key = buffer_reserve(room, KEY_HEAD_START + text.len + 1);
    key[0] = '\n';
    key[1] = line.data[1];
    char *head_end = mempcpy(key + KEY_HEAD_START, text.data, head_len);
    *head_end = '\n';
    memcpy(head_end + 1, tail.data, tail.len);
    room->len = KEY_HEAD_START + head_len + 1 + tail.len;
    return (struct frame_key){buffer_str(room), head_len};
}

const char *frame_key_offset(struct frame_key key, struct str line)
{
    bool has_tail = key.head_len && key.text.len > KEY_HEAD_START + key.head_len + 1;
    return has_tail ? line.data + SYMBOL_COLUMN + key.head_len : NULL;
}
