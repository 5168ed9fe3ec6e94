#include "common/view/transform.h"

/*
 * Each node of the old tree gets an image in the new one, where its weight then goes. Parents
 * precede their children, so one forward pass does it, and no stack is ever spelled out.
 */
struct rebuild {
    struct tree from;
    struct tree *into; /* has taken the names over, so an id means the same in both */
    node_id *images;   /* NO_NODE leaves a stack out */
};

#define for_each_node(node, rebuild)                                                               \
    for (node_id node = 1; node < tree_size(&(rebuild)->from); node++)

static struct rebuild begin(struct tree *tree)
{
    struct rebuild rebuild = {.from = *tree, .into = tree};
    tree_init_like(tree, &rebuild.from);
    tree->names = rebuild.from.names;
    rebuild.from.names = (struct names){0};
    index_deinit(&rebuild.from.children);
    rebuild.images = memory_new(tree_size(&rebuild.from), sizeof *rebuild.images);
    return rebuild;
}

static void count_loss(const struct rebuild *rebuild, struct loss *loss)
{
    const struct tree *from = &rebuild->from;
    for_each_node(node, rebuild) {
        loss->whole += tree_self(from, node) + tree_before(from, node);
        if (rebuild->images[node] != NO_NODE || !tree_ends_stack(from, node))
            continue;
        loss->stacks++;
        loss->weight += tree_self(from, node);
        loss->before += tree_before(from, node);
    }
}

/* There can be many more moments than nodes, so they are not copied. */
static void move_moments(struct rebuild *rebuild)
{
    moment_list moments = rebuild->from.moments;
    rebuild->from.moments = (moment_list){0};
    size_t kept = 0;
    array_for_each(moment, &moments) {
        moment->node = rebuild->images[moment->node];
        if (moment->node != NO_NODE)
            moments.items[kept++] = *moment;
    }
    moments.count = kept;
    rebuild->into->moments = moments;
}

static void end(struct rebuild *rebuild)
{
    struct tree *into = rebuild->into;
    for_each_node(node, rebuild) {
        node_id image = rebuild->images[node];
        if (image != NO_NODE && tree_ends_stack(&rebuild->from, node) &&
            tree_is_blank_stack(into, image))
            rebuild->images[node] =
                tree_child(into, TREE_ROOT, tree_intern(into, STR(HIDDEN_FRAME)));
    }
    move_moments(rebuild);
    tree_transfer(into, &rebuild->from, rebuild->images);
    free(rebuild->images);
    tree_deinit(&rebuild->from);
}

static name_id name_of(const struct rebuild *rebuild, node_id node)
{
    return tree_name(&rebuild->from, node);
}

static node_id parent_of(const struct rebuild *rebuild, node_id node)
{
    return tree_parent(&rebuild->from, node);
}

static node_id parent_image(const struct rebuild *rebuild, node_id node)
{
    return rebuild->images[parent_of(rebuild, node)];
}

/* Puts the node under its parent's image with this name. With NO_NAME it merges into that. */
static void place_as(struct rebuild *rebuild, node_id node, name_id name)
{
    node_id parent = parent_image(rebuild, node);
    bool adds_frame = name != NO_NAME && parent != NO_NODE;
    rebuild->images[node] = adds_frame ? tree_child(rebuild->into, parent, name) : parent;
}

static void place(struct rebuild *rebuild, node_id node, bool is_removed)
{
    place_as(rebuild, node, is_removed ? NO_NAME : name_of(rebuild, node));
}

static void place_all(struct rebuild *rebuild)
{
    for_each_node(node, rebuild)
        place(rebuild, node, false);
}

void tree_select(struct tree *tree, const bool *matches, bool keeps_matches, struct loss *loss)
{
    struct rebuild rebuild = begin(tree);
    bool *has_match = memory_new(tree_size(&rebuild.from), sizeof *has_match);
    place_all(&rebuild);
    for_each_node(node, &rebuild) {
        has_match[node] = has_match[parent_of(&rebuild, node)] || matches[name_of(&rebuild, node)];
        if (has_match[node] != keeps_matches)
            rebuild.images[node] = NO_NODE;
    }
    free(has_match);
    count_loss(&rebuild, loss);
    end(&rebuild);
}

void tree_select_heavy(struct tree *tree, weight_t least, weight_t least_before, struct loss *loss)
{
    struct rebuild rebuild = begin(tree);
    place_all(&rebuild);
    for_each_node(node, &rebuild) {
        if (tree_self(&rebuild.from, node) < least &&
            tree_before(&rebuild.from, node) < least_before)
            rebuild.images[node] = NO_NODE;
    }
    count_loss(&rebuild, loss);
    end(&rebuild);
}

void tree_focus(struct tree *tree, const bool *matches, enum focus_root root, struct loss *loss)
{
    struct rebuild rebuild = begin(tree);
    rebuild.images[TREE_ROOT] = NO_NODE;
    for_each_node(node, &rebuild) {
        name_id name = name_of(&rebuild, node);
        if (matches[name] && (root == FOCUS_INNERMOST || parent_image(&rebuild, node) == NO_NODE))
            rebuild.images[node] = tree_child(tree, TREE_ROOT, name);
        else
            place(&rebuild, node, false);
    }
    count_loss(&rebuild, loss);
    end(&rebuild);
}

void tree_remove_roots(struct tree *tree, const bool *matches)
{
    struct rebuild rebuild = begin(tree);
    for_each_node(node, &rebuild) {
        if (parent_of(&rebuild, node) == TREE_ROOT)
            rebuild.images[node] = matches[name_of(&rebuild, node)] ? TREE_ROOT : NO_NODE;
        else
            place(&rebuild, node, false);
    }
    end(&rebuild);
}

void tree_add_root(struct tree *tree, struct str name)
{
    struct rebuild rebuild = begin(tree);
    rebuild.images[TREE_ROOT] = tree_child(tree, TREE_ROOT, tree_intern(tree, name));
    place_all(&rebuild);
    end(&rebuild);
}

void tree_hide(struct tree *tree, const bool *matches)
{
    struct rebuild rebuild = begin(tree);
    for_each_node(node, &rebuild)
        place(&rebuild, node, matches[name_of(&rebuild, node)]);
    end(&rebuild);
}

void tree_prune(struct tree *tree, const bool *matches)
{
    struct rebuild rebuild = begin(tree);
    for_each_node(node, &rebuild) {
        name_id caller = tree_name(tree, parent_image(&rebuild, node));
        place(&rebuild, node, caller != NO_NAME && matches[caller]);
    }
    end(&rebuild);
}

void tree_merge_recursion(struct tree *tree)
{
    struct rebuild rebuild = begin(tree);
    for_each_node(node, &rebuild)
        place(&rebuild, node,
              name_of(&rebuild, node) == name_of(&rebuild, parent_of(&rebuild, node)));
    end(&rebuild);
}

void tree_limit_depth(struct tree *tree, uint64_t depth)
{
    struct rebuild rebuild = begin(tree);
    uint32_t *depths = memory_new(tree_size(&rebuild.from), sizeof *depths);
    for_each_node(node, &rebuild) {
        depths[node] = depths[parent_of(&rebuild, node)] + 1;
        place(&rebuild, node, depths[node] > depth);
    }
    free(depths);
    end(&rebuild);
}

void tree_rename(struct tree *tree, frame_renamer *rename, void *context)
{
    struct rebuild rebuild = begin(tree);
    size_t count = names_count(&tree->names);
    name_id *renamed = memory_new(count, sizeof *renamed);
    struct buffer text = {0};
    for (name_id name = 0; name < count; name++, text.len = 0) {
        rename(context, names_text(&tree->names, name), &text);
        renamed[name] = text.len ? tree_intern(tree, buffer_str(&text)) : NO_NAME;
    }
    for_each_node(node, &rebuild) {
        name_id name = name_of(&rebuild, node);
        bool was_empty = !names_text(&tree->names, name).len; /* as in "a;;b" */
        place_as(&rebuild, node, renamed[name] == NO_NAME && was_empty ? name : renamed[name]);
    }
    buffer_deinit(&text);
    free(renamed);
    end(&rebuild);
}

void tree_group(struct tree *tree, enum frame_part part, struct notes *notes)
{
    struct rebuild rebuild = begin(tree);
    size_t count = names_count(&tree->names);
    name_id *groups = memory_new(count, sizeof *groups);
    bool *joins_caller = memory_new(count, sizeof *joins_caller);
    bool is_known = !count;
    struct buffer text = {0};
    for (name_id name = 0; name < count; name++, text.len = 0) {
        bool has_part = frame_print_part(&text, names_text(&tree->names, name), part);
        groups[name] = tree_intern(tree, buffer_str(&text));
        joins_caller[name] = has_part && (part == PART_FILE || part == PART_MODULE);
        is_known |= part == PART_MODULE
                        ? frame_parse_place(names_text(&tree->names, name)).module.len > 0
                        : has_part;
    }
    for_each_node(node, &rebuild) {
        name_id name = name_of(&rebuild, node);
        bool is_as_caller = groups[name] == tree_name(tree, parent_image(&rebuild, node));
        place_as(&rebuild, node, joins_caller[name] && is_as_caller ? NO_NAME : groups[name]);
    }
    buffer_deinit(&text);
    free(joins_caller);
    free(groups);
    end(&rebuild);
    if (!is_known)
        notes_remark(notes, "no function names its %s; collapse with %s", frame_part_names[part],
                     part == PART_MODULE ? "--module" : "--srcline");
}

static void shorten(void *context, struct str text, struct buffer *out)
{
    (void)context;
    frame_print_short(out, text);
}

void tree_shorten_names(struct tree *tree)
{
    tree_rename(tree, shorten, NULL);
}

void tree_reverse(struct tree *tree)
{
    struct rebuild rebuild = begin(tree);
    for_each_node(leaf, &rebuild) {
        if (!tree_ends_stack(&rebuild.from, leaf))
            continue;
        for (node_id node = leaf; node != TREE_ROOT; node = parent_of(&rebuild, node))
            rebuild.images[leaf] = tree_child(tree, rebuild.images[leaf], name_of(&rebuild, node));
    }
    end(&rebuild);
}

static name_id as_waker(struct tree *tree, name_id name, struct buffer *text)
{
    buffer_set(text, frame_without_last_mark(names_text(&tree->names, name)));
    frame_print(text, &(struct frame){.mark = 'w'});
    return tree_intern(tree, buffer_str(text));
}

void tree_mark_wakers(struct tree *tree)
{
    name_id separator = names_find(&tree->names, STR(WAKER_SEPARATOR));
    if (separator == NO_NAME)
        return;
    struct rebuild rebuild = begin(tree);
    bool *is_past_separator = memory_new(tree_size(&rebuild.from), sizeof *is_past_separator);
    struct buffer text = {0};
    for_each_node(node, &rebuild) {
        name_id name = name_of(&rebuild, node);
        bool is_waker = name != separator && is_past_separator[parent_of(&rebuild, node)];
        is_past_separator[node] = is_waker || name == separator;
        place_as(&rebuild, node, is_waker ? as_waker(tree, name, &text) : name);
    }
    buffer_deinit(&text);
    free(is_past_separator);
    end(&rebuild);
}
