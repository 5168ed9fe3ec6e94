#include "render/flamegraph/paint/xml.h"

#include <iconv.h>
#include <wchar.h>

#include "common/base/memory.h"

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

struct character {
    wchar_t code; /* 0 for a byte that starts no character */
    size_t len;
};

static struct character decode_multibyte(struct str text)
{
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
    return (struct character){code, code ? (size_t)(from - text.data) : 1};
}

static struct character first_character(struct str text)
{
    unsigned char byte = (unsigned char)text.data[0];
    return byte < 0x80 ? (struct character){byte, 1} : decode_multibyte(text);
}

/* XML 1.0's Char, less the carriage return, which a parser would turn into a line feed. */
static bool is_legal(wchar_t code)
{
    return code == '\t' || code == '\n' || (code >= ' ' && code < 0xd800) ||
           (code >= 0xe000 && code < 0xfffe) || (code >= 0x10000 && code <= 0x10ffff);
}

static bool is_plain(char c)
{
    return (signed char)c >= ' ' && c != '&' && c != '<' && c != '>' && c != '"';
}

static struct str escaped(struct character character, struct str bytes)
{
    switch (character.code) {
    case '&':
        return STR("&amp;");
    case '<':
        return STR("&lt;");
    case '>':
        return STR("&gt;");
    case '"':
        return STR("&quot;");
    default:
        return is_legal(character.code) ? bytes : STR(REPLACEMENT_CHARACTER);
    }
}

void xml_add_text(struct buffer *out, struct str text)
{
    for (;;) {
        buffer_add(out, str_take_while(&text, is_plain));
        if (!text.len)
            return;
        struct character character = first_character(text);
        buffer_add(out, escaped(character, str_head(text, character.len)));
        text = str_skip(text, character.len);
    }
}

void xml_add_attribute(struct buffer *out, struct str name, struct str value)
{
    buffer_add_byte(out, ' ');
    buffer_add(out, name);
    buffer_add(out, STR("=\""));
    xml_add_text(out, value);
    buffer_add_byte(out, '"');
}

void xml_add_comment(struct buffer *out, struct str text)
{
    buffer_add(out, STR("<!-- "));
    for (size_t dashes; (dashes = str_find(text, STR("--"))) != STR_NOWHERE;) {
        xml_add_text(out, str_head(text, dashes + 1));
        buffer_add_byte(out, ' ');
        text = str_skip(text, dashes + 1);
    }
    xml_add_text(out, text);
    buffer_add(out, STR(" -->\n"));
}

static bool is_plain_in_json(char c)
{
    return c != '"' && c != '\\' && c != '\t' && c != '\n';
}

void xml_add_json_string(struct buffer *out, struct str text)
{
    buffer_add_byte(out, '"');
    for (;;) {
        xml_add_text(out, str_take_while(&text, is_plain_in_json));
        if (!text.len)
            break;
        buffer_printf(out, "\\u%04x", (unsigned)str_first(text));
        text = str_skip(text, 1);
    }
    buffer_add_byte(out, '"');
}

struct str xml_fit_columns(struct str text, size_t columns)
{
    /* wcwidth() follows the locale. From the CJK radicals on, nearly everything is wide. */
    enum {
        FIRST_WIDE = 0x2e80
    };
    size_t len = 0;
    while (len < text.len) {
        struct character character = first_character(str_skip(text, len));
        size_t width = character.code >= FIRST_WIDE ? 2 : 1;
        if (width > columns)
            break;
        columns -= width;
        len += character.len;
    }
    return str_head(text, len);
}
