#include "render/callgrind/call_graph.h"

#include "common/profile/frame.h"
#include "common/view/preorder.h"

struct builder {
    struct call_graph *graph;
    const struct tree *tree;
    name_id *functions; /* of each node */
    bool *is_outermost;
    bool has_root;
    struct source_site root;
    struct names function_keys; /* gives each source_function its index among the functions */
    struct names places;        /* gives each cost_place its index among the costs */
    struct buffer name;
};

/* Valgrind spells an unknown object, file or function "???". */
static struct str or_unknown(struct str text)
{
    return !str_trim(text).len || str_equal(text, STR("??")) ? STR("???") : text;
}

/* Finds or adds the frame's function. */
static uint32_t find_function(struct builder *builder, const struct frame *frame)
{
    struct call_graph *graph = builder->graph;
    struct buffer *name = &builder->name;
    name->len = 0;
    frame_print(name, &(struct frame){.function = frame->function, .mark = frame->mark});
    if (!str_equal(or_unknown(buffer_str(name)), buffer_str(name)))
        buffer_set(name, STR("???"));
    buffer_add_byte(name, '\n');
    buffer_add(name, frame->module);

    struct str texts[] = {or_unknown(frame->module), or_unknown(frame->file), buffer_str(name)};
    struct source_function function;
    for (enum name_kind kind = 0; kind < NAME_KINDS; kind++)
        function.names[kind] = names_intern(&graph->names[kind], texts[kind]);
    uint32_t index = names_intern(&builder->function_keys, KEY_OF(function));
    if (index == graph->functions.count)
        array_push(&graph->functions, function);
    return index;
}

static void add_sites(struct builder *builder)
{
    struct call_graph *graph = builder->graph;
    array_for_each(text, &builder->tree->names.texts) {
        struct frame frame = frame_parse(*text);
        struct source_site site = {find_function(builder, &frame), frame_line_number(&frame)};
        graph->has_addresses |= str_hex_to_u64(frame.address, &site.address);
        graph->has_objects |= frame_parse_place(*text).module.len > 0;
        array_push(&graph->sites, site);
    }
}

static struct source_site site_of(const struct builder *builder, node_id node)
{
    if (node == TREE_ROOT)
        return builder->root;
    return builder->graph->sites.items[tree_name(builder->tree, node)];
}

static bool some_root_is_called(const struct builder *builder)
{
    const struct tree *tree = builder->tree;
    bool *is_root = memory_new(builder->graph->functions.count, sizeof *is_root);
    for (node_id node = 1; node < tree_size(tree); node++)
        is_root[builder->functions[node]] |= tree_parent(tree, node) == TREE_ROOT;

    bool is_called = false;
    for (node_id node = 1; node < tree_size(tree); node++)
        is_called |= tree_parent(tree, node) != TREE_ROOT && is_root[builder->functions[node]];
    free(is_root);
    return is_called;
}

static struct cost *find_cost(struct builder *builder, struct source_site site, uint32_t callee)
{
    struct cost_place place = {site, callee};
    name_id index = names_intern(&builder->places, KEY_OF(place));
    if (index == builder->graph->costs.count)
        array_push(&builder->graph->costs, {.place = place});
    return &builder->graph->costs.items[index];
}

static void add_column(struct builder *builder, enum column column)
{
    const struct tree *tree = builder->tree;
    weight_t *totals = tree_totals(tree, column);
    for (node_id node = 1; node < tree_size(tree); node++) {
        weight_t self = tree_weight(tree, node, column);
        if (self)
            find_cost(builder, site_of(builder, node), NO_CALLEE)->weights[column] += self;

        node_id caller = tree_parent(tree, node);
        if (totals[node] && (caller != TREE_ROOT || builder->has_root)) {
            struct cost *call =
                find_cost(builder, site_of(builder, caller), builder->functions[node]);
            call->weights[column] += builder->is_outermost[node] ? totals[node] : 0;
        }
    }
    free(totals);
}

static int compare_ids(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int by_place(const void *left, const void *right)
{
    const struct cost_place *a = &((const struct cost *)left)->place;
    const struct cost_place *b = &((const struct cost *)right)->place;
    if (a->site.function != b->site.function)
        return compare_ids(a->site.function, b->site.function);
    if (a->site.line != b->site.line)
        return compare_ids(a->site.line, b->site.line);
    if (a->site.address != b->site.address)
        return compare_ids(a->site.address, b->site.address);
    return compare_ids(b->callee, a->callee); /* the line's own cost first */
}

void call_graph_init(struct call_graph *graph, const struct tree *tree)
{
    *graph = (struct call_graph){0};
    struct builder builder = {graph, tree, memory_new(tree_size(tree), sizeof *builder.functions)};
    add_sites(&builder);
    for (node_id node = 1; node < tree_size(tree); node++)
        builder.functions[node] = site_of(&builder, node).function;
    builder.is_outermost = preorder_find_outermost(tree, builder.functions, graph->functions.count);
    builder.has_root = some_root_is_called(&builder);
    builder.root.function = find_function(&builder, &(struct frame){.function = STR("[root]")});

    add_column(&builder, COLUMN_SELF);
    if (tree->is_differential)
        add_column(&builder, COLUMN_BEFORE);
    array_sort(&graph->costs, by_place);

    buffer_deinit(&builder.name);
    names_deinit(&builder.function_keys);
    names_deinit(&builder.places);
    free(builder.is_outermost);
    free(builder.functions);
}

void call_graph_deinit(struct call_graph *graph)
{
    for (enum name_kind kind = 0; kind < NAME_KINDS; kind++)
        names_deinit(&graph->names[kind]);
    array_deinit(&graph->functions);
    array_deinit(&graph->sites);
    array_deinit(&graph->costs);
}
