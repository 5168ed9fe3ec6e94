/*
 * Finds the frames in an SVG. Each is a rectangle with a caption, which is the title before it or,
 * in the oldest graphs, the argument of an onmouseover:
 *
 *     <g><title>read (1,234 samples, 5.67%)</title><rect x="10.0" y="37" width="66.9" height="15"/>
 */
#include "collapse/svg/parser.h"

#include <expat.h>
#include <math.h>

#include "collapse/signatures.h"
#include "collapse/svg/picture.h"

/* A differential adds its change: "read (1,234 samples, 5.67%; +0.12%)". */
#define CAPTION                                                                                    \
    "(?s)^(?<name>.*) \\((?:-?\\d++ sample weight, )?(?<weight>\\d[\\d,.]*+) (?<unit>.{0,64}?), "  \
    "(?<share>[\\d.]++)%(?<change>; [^()]*+)?\\)$"

struct parser {
    struct sink *sink;
    struct pattern *caption;

    /* Of the current file. */
    struct source *source;
    XML_Parser xml;
    struct picture picture;
    struct buffer title;
    bool is_in_title;
    bool has_begun;
    bool is_differential;
};

static struct str attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2) {
        if (strcmp(attributes[0], name) == 0)
            return str_from(attributes[1]);
    }
    return STR("");
}

/* "12.5" or "12.5%". All of a picture's frames have the same unit. */
static double coordinate(const char **attributes, const char *name)
{
    double value = strtod(attribute(attributes, name).data, NULL);
    return isfinite(value) ? value : 0;
}

static void read_caption(struct parser *parser, struct drawn_frame *frame, char mark)
{
    const struct pattern *match = parser->caption;
    if (!weight_parse_grouped(pattern_named(match, "weight"), &frame->total))
        return;
    frame->name =
        sink_frame(parser->sink, &(struct frame){pattern_named(match, "name"), .mark = mark});
    frame->is_root = str_equal(pattern_named(match, "share"), STR("100"));
    if (pattern_named(match, "change").len && !parser->is_differential) {
        parser->is_differential = true;
        notes_remark(&parser->sink->notes, "%s is a differential, whose widths alone are folded",
                     parser->source->name);
    }

    /* "samples" is what a graph says when it was told no unit. */
    struct str unit = pattern_named(match, "unit");
    if (frame->is_root && str_all(unit, is_word) && !str_equal(unit, STR("samples")))
        sink_state_unit(parser->sink, unit);
}

static void add_rectangle(struct parser *parser, const char **attributes)
{
    /* inferno gives the exact place too, in weight. */
    bool is_exact = attribute(attributes, "fg:w").len;
    struct drawn_frame frame = {.left = coordinate(attributes, is_exact ? "fg:x" : "x"),
                                .y = coordinate(attributes, "y"),
                                .height = coordinate(attributes, "height"),
                                .name = NO_NAME};
    frame.right = frame.left + coordinate(attributes, is_exact ? "fg:w" : "width");
    if (pattern_match(parser->caption, buffer_str(&parser->title)))
        read_caption(parser, &frame, str_first(attribute(attributes, "data-mark")));
    array_push(&parser->picture.frames, frame);
}

static void on_start(void *state, const char *element, const char **attributes)
{
    struct parser *parser = state;
    struct picture *picture = &parser->picture;
    bool is_rectangle = strcmp(element, "rect") == 0;
    struct str script = attribute(attributes, "onmouseover");
    if (!is_rectangle)
        parser->title.len = 0;
    if (str_eat_prefix(&script, STR("s('")) && str_eat_suffix(&script, STR("')")))
        buffer_set(&parser->title, script);
    if (is_rectangle && parser->title.len) {
        add_rectangle(parser, attributes);
        parser->title.len = 0;
    }

    if (!parser->has_begun)
        picture->lists_callers_first =
            str_contains(attribute(attributes, "class"), STR("flamefold-"));
    if (strcmp(element, "metadata") == 0 &&
        str_to_u64(attribute(attributes, "data-undrawn"), &picture->undrawn)) {
        picture->counts_undrawn = true;
        weight_parse_grouped(attribute(attributes, "data-total"), &picture->input_total);
    }
    parser->has_begun = true;
    parser->is_in_title = strcmp(element, "title") == 0;
}

static void on_end(void *state, const char *element)
{
    (void)element;
    ((struct parser *)state)->is_in_title = false;
}

static void on_text(void *state, const char *text, int len)
{
    struct parser *parser = state;
    if (parser->is_in_title)
        buffer_add(&parser->title, (struct str){text, (size_t)len});
}

/* No flame graph declares an entity, and one could stand for gigabytes or for another file. */
static void on_doctype(void *state, const char *name, const char *system, const char *public,
                       int has_declarations)
{
    struct parser *parser = state;
    (void)name, (void)system, (void)public;
    if (!has_declarations)
        return;
    source_report(parser->source, SOURCE_REFUSED,
                  "this SVG has declarations in its DOCTYPE, and no entity is expanded; give the "
                  "graph as it was first written");
    XML_StopParser(parser->xml, false);
}

/* False if expat has stopped. `fed` counts the bytes that it was given. */
static bool feed(struct parser *parser, struct str text, bool is_last, uint64_t *fed)
{
    *fed += text.len;
    if (XML_Parse(parser->xml, text.data, (int)text.len, is_last) == XML_STATUS_OK) {
        uint64_t pending = *fed - (uint64_t)XML_GetCurrentByteIndex(parser->xml);
        if (is_last || (pending <= MAX_LINE && parser->title.len <= MAX_LINE))
            return true;
        source_report(parser->source, SOURCE_FAILED,
                      "a tag or a title is over the limit of " MAX_LINE_TEXT "; remove it");
    } else if (XML_GetErrorCode(parser->xml) == XML_ERROR_NO_MEMORY) {
        out_of_memory();
    } else if (parser->has_begun) {
        source_report(parser->source, SOURCE_DAMAGED, "the SVG is %s in line %lu; fetch it again",
                      is_last ? "cut short" : "damaged", XML_GetCurrentLineNumber(parser->xml));
    }
    return false;
}

static void parse_xml(struct parser *parser)
{
    parser->xml = XML_ParserCreate(NULL);
    if (!parser->xml)
        out_of_memory();
    XML_SetUserData(parser->xml, parser);
    XML_SetElementHandler(parser->xml, on_start, on_end);
    XML_SetCharacterDataHandler(parser->xml, on_text);
    XML_SetStartDoctypeDeclHandler(parser->xml, on_doctype);

    struct reader reader = {.source = parser->source, .splits_lines = true};
    struct block block = {0};
    uint64_t fed = 0;
    bool may_go_on = true;
    while (may_go_on && reader_next(&reader, &block, NULL))
        may_go_on = feed(parser, block_text(&block), false, &fed);
    if (may_go_on)
        feed(parser, STR(""), true, &fed);
    buffer_deinit(&block.bytes);
    reader_deinit(&reader);
    XML_ParserFree(parser->xml);
}

static void read_file(void *state, struct source *source)
{
    struct parser *parser = state;
    *parser = (struct parser){parser->sink, parser->caption, source};
    parse_xml(parser);
    bool is_folded = !source_has_failed(source) && picture_fold(&parser->picture, parser->sink);
    if (!is_folded && source->offset && source->state == SOURCE_OK)
        source_report(source, SOURCE_REFUSED,
                      "this is no flame graph of flamegraph, flamegraph.pl or inferno");
    array_deinit(&parser->picture.frames);
    buffer_deinit(&parser->title);
}

static void *create(const void *settings, struct sink *sink)
{
    (void)settings;
    struct parser *parser = memory_new(1, sizeof *parser);
    *parser = (struct parser){sink, pattern_builtin(CAPTION)};
    return parser;
}

static void destroy(void *state)
{
    struct parser *parser = state;
    pattern_destroy(parser->caption);
    free(parser);
}

const struct format svg_format = {
    .signature = &svg_signature,
    .record = "frame",
    .refuses_at_once = true,
    .create = create,
    .destroy = destroy,
    .read = read_file,
};
