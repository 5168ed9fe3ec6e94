#include "common/base/str.h"

size_t str_find_last_byte(struct str text, char byte)
{
    const char *found = text.len ? memrchr(text.data, byte, text.len) : NULL;
    return found ? (size_t)(found - text.data) : STR_NOWHERE;
}

size_t str_find(struct str text, struct str needle)
{
    const char *found = text.len ? memmem(text.data, text.len, needle.data, needle.len) : NULL;
    return found ? (size_t)(found - text.data) : STR_NOWHERE;
}

bool str_contains(struct str text, struct str needle)
{
    return str_find(text, needle) != STR_NOWHERE;
}

int str_compare(struct str a, struct str b)
{
    size_t shorter = a.len < b.len ? a.len : b.len;
    int order = shorter ? memcmp(a.data, b.data, shorter) : 0;
    return order ? order : (a.len > b.len) - (a.len < b.len);
}

size_t str_common_prefix(struct str a, struct str b)
{
    enum {
        STRIDE = 128, /* long enough to be worth a call to libc's vector code */
        WORD = sizeof(uint64_t)
    };
    size_t shorter = a.len < b.len ? a.len : b.len;
    size_t shared = 0;
    while (shared + STRIDE <= shorter && memcmp(a.data + shared, b.data + shared, STRIDE) == 0)
        shared += STRIDE;
    while (shared + WORD <= shorter && memcmp(a.data + shared, b.data + shared, WORD) == 0)
        shared += WORD;
    while (shared < shorter && a.data[shared] == b.data[shared])
        shared++;
    return shared;
}

struct str str_take_until(struct str *text, char separator)
{
    struct str taken = str_head(*text, str_find_byte(*text, separator));
    *text = str_skip(*text, taken.len + 1);
    return taken;
}

static bool is_not_blank(char c)
{
    return !is_blank(c);
}

struct str str_take_word(struct str *text)
{
    *text = str_trim_start(*text);
    return str_take_while(text, is_not_blank);
}

struct str str_take_last_word(struct str *text)
{
    *text = str_trim_end(*text);
    return str_take_last_while(text, is_not_blank);
}

struct str str_basename(struct str path)
{
    size_t slash = str_find_last_byte(path, '/');
    return slash == STR_NOWHERE ? path : str_skip(path, slash + 1);
}

bool str_to_u64(struct str digits, uint64_t *value)
{
    uint64_t number = 0;
    for (size_t i = 0; i < digits.len; i++) {
        if (!is_digit(digits.data[i]) || __builtin_mul_overflow(number, 10, &number) ||
            __builtin_add_overflow(number, digits.data[i] - '0', &number))
            return false;
    }
    *value = number;
    return digits.len > 0;
}

/* Digits and letters alternate at random, so a table is several times as fast as comparisons. */
bool str_hex_to_u64(struct str digits, uint64_t *value)
{
    /* clang-format off */
    static const uint8_t value_plus_one[256] = {
        ['0'] = 1, 2, 3, 4, 5, 6, 7, 8, 9, 10,
        ['a'] = 11, 12, 13, 14, 15, 16,
        ['A'] = 11, 12, 13, 14, 15, 16,
    };
    /* clang-format on */
    uint64_t number = 0;
    for (size_t i = 0; i < digits.len; i++) {
        unsigned digit = value_plus_one[(unsigned char)digits.data[i]];
        if (!digit || number >> 60)
            return false;
        number = number << 4 | (digit - 1);
    }
    *value = number;
    return digits.len > 0;
}

uint64_t str_take_hex(struct str *text, char separator)
{
    uint64_t number;
    return str_hex_to_u64(str_take_until(text, separator), &number) ? number : 0;
}

/* If the UTF-8 text starts with a character that is unsafe on a terminal, its length; else 0. */
static size_t unsafe_length(struct str text)
{
    static const struct {
        const char *first, *last;
    } ranges[] = {
        {"\xc2\x80", "\xc2\x9f"},         /* U+0080 to U+009F: controls */
        {"\xd8\x9c", "\xd8\x9c"},         /* U+061C: the Arabic letter mark */
        {"\xe2\x80\x8e", "\xe2\x80\x8f"}, /* U+200E, U+200F: direction marks */
        /* NOLINTBEGIN(misc-misleading-bidirectional): they are written as escapes */
        {"\xe2\x80\xa8", "\xe2\x80\xae"}, /* U+2028 to U+202E: separators and overrides */
        {"\xe2\x81\xa6", "\xe2\x81\xa9"}, /* U+2066 to U+2069: isolates */
        /* NOLINTEND(misc-misleading-bidirectional) */
    };
    if ((unsigned char)str_first(text) < 0x80)
        return is_control(str_first(text));
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++) {
        struct str character = str_head(text, strlen(ranges[i].first));
        if (str_compare(character, str_from(ranges[i].first)) >= 0 &&
            str_compare(character, str_from(ranges[i].last)) <= 0)
            return character.len;
    }
    return 0;
}

size_t text_neutralise(char *text, size_t len)
{
    size_t kept = 0;
    for (size_t at = 0; at < len;) {
        size_t unsafe = unsafe_length((struct str){text + at, len - at});
        if (unsafe)
            text[at] = text[at] == '\t' ? ' ' : '?';
        text[kept++] = text[at];
        at += unsafe ? unsafe : 1;
    }
    return kept;
}
