#include "collapse/kernel/json.h"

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

bool json_take_string(struct str *text, struct buffer *value)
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

bool json_find_string(struct str object, struct str key, struct buffer *value)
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

bool json_find_host(struct str object, struct buffer *value)
{
    return json_find_string(object, STR("\"_HOSTNAME\""), value) ||
           json_find_string(object, STR("\"host\""), value) ||
           json_find_string(object, STR("\"hostname\""), value);
}
