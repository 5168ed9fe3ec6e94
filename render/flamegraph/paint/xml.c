#include "render/flamegraph/paint/xml.h"

#include "common/view/utf8.h"

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

/* XML 1.0's Char, less the carriage return, which a parser would turn into a line feed. */
static bool is_legal(uint32_t code)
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
        struct character character = utf8_first(text);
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
