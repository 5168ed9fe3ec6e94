#include "render/flamegraph/svg.h"

#include "common/base/hash.h"
#include "render/flamegraph/embed/embed.h"
#include "render/flamegraph/paint/xml.h"

#include <stdio.h>

#define LIGHT_INK 0xe4e4e0
#define DARK_BACKGROUND ((struct gradient){0x18191c, 0x26262b})

static bool follows_system_theme(const struct graph *graph)
{
    return graph->settings->background.from == NO_COLOR;
}

/*
 * Pasted into an HTML page, an SVG shares its style rules and ids with the page and with other
 * graphs. So its rules and gradient are named after a hash of its looks, and cannot clash.
 */
struct scope {
    char name[sizeof "flamefold-12345678"];
};

static struct scope scope_of(const struct graph *graph)
{
    const struct flamegraph_settings *settings = graph->settings;
    struct buffer look = {0};
    buffer_printf(&look, "%x %x %x %x %g %d %d", graph->coloring.palette.background.from,
                  graph->coloring.palette.background.to, settings->ui_color, settings->stroke_color,
                  settings->font_size, follows_system_theme(graph), graph_is_differential(graph));
    struct scope scope;
    snprintf(scope.name, sizeof scope.name, "flamefold-%08x",
             (unsigned)hash_bytes(buffer_str(&look)));
    buffer_deinit(&look);
    return scope;
}

/* The font is an attribute and not a style, so that its name needs no escaping but XML's. */
static void add_root_tag(struct buffer *out, const struct graph *graph)
{
    const char *theme = color_is_dark(graph->coloring.palette.background.from) ? "dark" : "light";
    buffer_printf(out,
                  "<svg version=\"1.1\" width=\"%.10g\" height=\"%.0f\" viewBox=\"0 0 %.10g %.0f\""
                  " xmlns=\"http://www.w3.org/2000/svg\""
                  " xmlns:xlink=\"http://www.w3.org/1999/xlink\""
                  " class=\"%s %s\" font-size=\"%gpx\" font-family=\"",
                  graph->width, graph->height, graph->width, graph->height,
                  follows_system_theme(graph) ? "themed" : theme, scope_of(graph).name,
                  graph->settings->font_size);
    xml_add_text(out, str_from(graph->settings->font_type));
    buffer_add(out, STR(", 'DejaVu Sans', sans-serif\">\n"));
}

/* flamegraph.pl puts --notes in a comment. A comment cannot hold every text, so <desc> follows. */
static void add_notes(struct buffer *out, const char *notes)
{
    if (!*notes)
        return;
    struct buffer comment = {0};
    buffer_printf(&comment, "NOTES: %s", notes);
    xml_add_comment(out, buffer_str(&comment));
    buffer_deinit(&comment);
    buffer_add(out, STR("<desc>"));
    xml_add_text(out, str_from(notes));
    buffer_add(out, STR("</desc>\n"));
}

/* The picture's own rules use no variables, which rsvg-convert does not know. */
static void add_ink(struct buffer *out, color_t ink, const char *scope)
{
    buffer_printf(out, ".%s { --ink: #%06x; }\n", scope, ink);
    buffer_printf(out, ".%s #picture > text { fill: #%06x; }\n", scope, ink);
}

/* A differential's palest frames would melt into the background without an outline. */
static void add_stroke(struct buffer *out, const struct graph *graph, const char *scope)
{
    color_t stroke = graph->settings->stroke_color;
    if (stroke == NO_COLOR && graph_is_differential(graph))
        buffer_printf(out, ".%s #frames rect { stroke: #000; stroke-width: 0.15; }\n", scope);
    else if (stroke != NO_COLOR && stroke != NO_STROKE)
        buffer_printf(out, ".%s #frames rect { stroke: #%06x; stroke-width: 0.5; }\n", scope,
                      stroke);
}

static void add_dark_theme(struct buffer *out, const char *scope)
{
    buffer_add(out, STR("@media (prefers-color-scheme: dark) {\n"));
    add_ink(out, LIGHT_INK, scope);
    buffer_printf(out, "#%s stop { stop-color: #%06x; }\n", scope, DARK_BACKGROUND.from);
    buffer_printf(out, "#%s stop + stop { stop-color: #%06x; }\n", scope, DARK_BACKGROUND.to);
    buffer_printf(out, ".%s #frames rect { fill-opacity: 0.88; }\n}\n", scope);
}

static void add_style(struct buffer *out, const struct graph *graph, const char *scope)
{
    const struct flamegraph_settings *settings = graph->settings;
    color_t ink = color_is_dark(graph->coloring.palette.background.from) ? LIGHT_INK : BLACK;
    buffer_add(out, STR("<style>\n"));
    add_ink(out, settings->ui_color == NO_COLOR ? ink : settings->ui_color, scope);
    buffer_printf(out, ".%s #title { font-size: %gpx; }\n", scope, settings->font_size + 5);
    buffer_printf(out, ".%s #title, .%s #subtitle, .%s #error { text-anchor: middle; }\n", scope,
                  scope, scope);
    if (graph->caption.warning.len)
        buffer_printf(out, ".%s #warning { text-anchor: middle; font-weight: bold; }\n", scope);
    add_stroke(out, graph, scope);
    if (follows_system_theme(graph))
        add_dark_theme(out, scope);
    buffer_add(out, STR("</style>\n"));
}

static void add_background(struct buffer *out, struct gradient background, const char *scope)
{
    buffer_printf(out,
                  "<defs id=\"background\">\n"
                  "<linearGradient id=\"%s\" x1=\"0\" y1=\"0\" x2=\"0\" y2=\"1\">\n"
                  "<stop stop-color=\"#%06x\" offset=\"5%%\"/>\n"
                  "<stop stop-color=\"#%06x\" offset=\"95%%\"/>\n"
                  "</linearGradient>\n"
                  "</defs>\n"
                  "<rect width=\"100%%\" height=\"100%%\" fill=\"url(#%s)\"/>\n",
                  scope, background.from, background.to, scope);
}

/*
 * The viewer's data comes first, and its script at the start of the picture. So a browser paints
 * the viewer before it has parsed the picture, and never lays that out.
 */
static void write_document(struct graph *graph, struct embedded_names *names, struct output *output,
                           struct notes *notes)
{
    struct buffer *out = &output->text;
    buffer_add(out, STR("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"));
    add_root_tag(out, graph);
    add_notes(out, graph->settings->notes);
    add_style(out, graph, scope_of(graph).name);
    add_background(out, graph->coloring.palette.background, scope_of(graph).name);
    bool has_viewer = graph_frame(graph, 0)->total && !graph->settings->no_javascript;
    if (has_viewer)
        embed_write_data(names, graph, output, notes);
    buffer_add(out, STR("<g id=\"picture\">\n"));
    if (has_viewer)
        embed_write_script(output);
    picture_write(graph, output);
    buffer_add(out, STR("</g>\n</svg>\n"));
}

enum svg_result svg_write(struct tree *tree, const struct flamegraph_settings *settings,
                          struct side_files *files, struct output *output, struct notes *notes)
{
    graph_reshape(tree, settings, notes);
    struct embedded_names names;
    embed_start(&names, settings, tree);
    struct graph graph;
    graph_init(&graph, tree, settings, files, notes);

    weight_t total = graph_frame(&graph, 0)->total;
    enum svg_result result = total ? SVG_DRAWN : SVG_NO_STACKS;
    if (weight_overflowed(total) || weight_overflowed(layout_before(&graph.layout, 0).total))
        result = SVG_OVERFLOW;
    else
        write_document(&graph, &names, output, notes);
    notes_total(notes, "laid out %zu frames", graph.layout.frames.count - 1);
    embedded_names_deinit(&names);
    graph_deinit(&graph);
    return result;
}
