#include "common/view/utf8.h"

#include <iconv.h>
#include <wchar.h>

#include "common/base/memory.h"

/*
 * wcwidth() follows the locale, and our output must not. These are Unicode's main blocks of
 * combining and wide characters, in order. A block that is mostly wide counts as wide throughout.
 */
static const struct {
    uint32_t first;
    uint32_t last;
    size_t columns;
} widths[] = {
    {0x0300, 0x036f, 0},   {0x1100, 0x115f, 2},   {0x200b, 0x200d, 0}, {0x231a, 0x231b, 2},
    {0x23e9, 0x23f3, 2},   {0x25fd, 0x27bf, 2},   {0x2b1b, 0x2b1c, 2}, {0x2b50, 0x2b55, 2},
    {0x2e80, 0xa4cf, 2},   {0xa960, 0xa97f, 2},   {0xac00, 0xd7a3, 2}, {0xf900, 0xfaff, 2},
    {0xfe00, 0xfe0f, 0},   {0xfe10, 0xfe6f, 2},   {0xff01, 0xff60, 2}, {0xffe0, 0xffe6, 2},
    {0x16fe0, 0x1b2ff, 2}, {0x1f000, 0x3ffff, 2},
};

struct character utf8_first(struct str text)
{
    if ((unsigned char)text.data[0] < 0x80)
        return (struct character){(unsigned char)text.data[0], 1};

    static iconv_t decoder;
    if (!decoder)
        decoder = iconv_open("WCHAR_T", "UTF-8");
    if ((intptr_t)decoder == -1)
        out_of_memory();

    wchar_t code = 0;
    char *from = (char *)text.data;
    char *to = (char *)&code;
    size_t from_room = str_head(text, 4).len;
    size_t to_room = sizeof code;
    iconv(decoder, &from, &from_room, &to, &to_room);
    return (struct character){(uint32_t)code, code ? (size_t)(from - text.data) : 1};
}

static size_t columns_of(uint32_t code)
{
    for (size_t i = 0; i < COUNT_OF(widths) && code >= widths[i].first; i++) {
        if (code <= widths[i].last)
            return widths[i].columns;
    }
    return 1;
}

size_t utf8_columns(struct str text)
{
    size_t columns = 0;
    for (struct character character; text.len; text = str_skip(text, character.len)) {
        character = utf8_first(text);
        columns += columns_of(character.code);
    }
    return columns;
}

struct str utf8_fit_columns(struct str text, size_t columns)
{
    size_t len = 0;
    while (len < text.len) {
        struct character character = utf8_first(str_skip(text, len));
        if (columns_of(character.code) > columns)
            break;
        columns -= columns_of(character.code);
        len += character.len;
    }
    return str_head(text, len);
}
