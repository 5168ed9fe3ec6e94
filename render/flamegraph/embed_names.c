#include "render/flamegraph/embed_names.h"

#include "render/flamegraph/embed_number.h"

#define GREY 0xc8c8c8

enum need {
    NEEDED_NOWHERE,
    NEEDED_BY_RENAMING,
    NEEDED_BY_FRAME,
};

static bool applies_to(const struct renaming *renaming, enum need need)
{
    return need >= (renaming->follows_grouping ? NEEDED_BY_RENAMING : NEEDED_BY_FRAME);
}

static bool is_worth_offering(const struct renaming *renaming, const enum need *needs)
{
    for (size_t id = 0; id < renaming->names.count; id++) {
        if (renaming->names.items[id].is_telling && applies_to(renaming, needs[id]))
            return true;
    }
    return false;
}

static void need_results(const struct renaming *renaming, enum need *needs)
{
    for (size_t id = 0; id < renaming->names.count; id++) {
        uint32_t to = renaming->names.items[id].to;
        if (applies_to(renaming, needs[id]) && !needs[to])
            needs[to] = NEEDED_BY_RENAMING;
    }
}

static void number_lines(struct embedded_names *names, const struct renamings *renamings,
                         const enum need *needs)
{
    array_push(&names->lines, ((struct embedded_name){STR("all")}));
    array_push(&names->lines, ((struct embedded_name){STR("[omitted]")}));
    names->line_of = memory_new(renamings->texts.count, sizeof *names->line_of);
    for (size_t i = 0; i < renamings->texts.count; i++) {
        uint32_t id = renamings->sorted[i];
        if (needs[id] || id == renamings->hidden) {
            names->line_of[id] = (uint32_t)names->lines.count;
            array_push(&names->lines, {renamings->texts.items[id], id});
        }
    }
}

void embedded_names_init(struct embedded_names *names, struct graph *graph, const bool *is_kept)
{
    struct renamings *renamings = &graph->renamings;
    renamings_finish(renamings);
    *names = (struct embedded_names){0};
    enum need *needs = memory_new(renamings->texts.count, sizeof *needs);
    for (size_t i = 1; i < graph->layout.frames.count; i++) {
        if (is_kept[i])
            needs[graph_frame(graph, i)->name] = NEEDED_BY_FRAME;
    }
    array_for_each(renaming, &renamings->list) {
        if (is_worth_offering(renaming, needs)) {
            array_push(&names->renamings, renaming);
            need_results(renaming, needs);
        }
    }
    number_lines(names, renamings, needs);
    free(needs);
}

void embedded_names_deinit(struct embedded_names *names)
{
    array_deinit(&names->renamings);
    array_deinit(&names->lines);
    free(names->line_of);
}

/* As renaming_of(), from line to line. */
static struct renamed rename_line(const struct embedded_names *names,
                                  const struct renaming *renaming, uint32_t line)
{
    if (line <= OMITTED_LINE)
        return (struct renamed){line};
    struct renamed renamed = renaming_of(renaming, names->lines.items[line].id);
    renamed.to = names->line_of[renamed.to];
    return renamed.to ? renamed : (struct renamed){line};
}

void embedded_names_add_renamings(const struct embedded_names *names, struct buffer *out)
{
    array_for_each(renaming, &names->renamings) {
        for (uint32_t line = 0; line < names->lines.count; line++) {
            struct renamed renamed = rename_line(names, *renaming, line);
            uint64_t to = renamed.to == line ? 0 : renamed.to;
            embed_number(out, 2 * to + renamed.joins_caller);
        }
    }
}

/* A derived name gets the least colour of those that become it, so that order does not count. */
static void derive_colors(const struct embedded_names *names, size_t own_count, color_t *colors)
{
    array_for_each(renaming, &names->renamings) {
        for (uint32_t line = OMITTED_LINE + 1; line < names->lines.count; line++) {
            uint32_t to = rename_line(names, *renaming, line).to;
            if (names->lines.items[to].id >= own_count && colors[line] < colors[to])
                colors[to] = colors[line];
        }
    }
}

void embedded_names_add_colors(const struct embedded_names *names, struct graph *graph,
                               struct buffer *out)
{
    size_t own_count = names_count(graph->names);
    color_t *colors = memory_new(names->lines.count, sizeof *colors);
    colors[ROOT_LINE] = graph_name_color(graph, NO_NAME);
    colors[OMITTED_LINE] = NO_COLOR;
    for (size_t line = OMITTED_LINE + 1; line < names->lines.count; line++) {
        uint32_t id = names->lines.items[line].id;
        colors[line] = id < own_count ? graph_name_color(graph, id) : NO_COLOR;
    }
    derive_colors(names, own_count, colors);
    for (size_t line = 0; line < names->lines.count; line++)
        embed_number(out, colors[line] == NO_COLOR ? GREY : colors[line]);
    free(colors);
}
