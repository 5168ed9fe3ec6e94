#include "common/view/transform.h"

/*
 * Each node of the input gets an image in the result, where its weight then goes. Parents precede
 * their children, so one forward pass does it, and no stack is ever spelled out.
 */
struct rebuild {
    struct tree from; /* a shallow copy of the input, with no names: ids mean the same in `into` */
    struct tree *into;
    bool replaces_input; /* and so owns `from` */
    node_id *images;     /* by node of the input; NO_NODE leaves its stack out */
};

#define for_each_node(node, rebuild)                                                               \
    for (node_id node = 1; node < tree_size(&(rebuild)->from); node++)

static struct rebuild begin(struct tree *into, const struct tree *from)
{
    struct rebuild rebuild = {*from, into, .replaces_input = into == from,
                              .images = memory_new(tree_size(from), sizeof(node_id))};
    tree_init_like(into, &rebuild.from);
    if (rebuild.replaces_input) {
        into->names = rebuild.from.names;
        index_deinit(&rebuild.from.children);
    } else {
        array_for_each(text, &from->names.texts)
            names_intern(&into->names, *text);
    }
    rebuild.from.names = (struct names){0};
    return rebuild;
}

static void count_left_out(const struct rebuild *rebuild, struct left_out *left_out)
{
    const struct tree *from = &rebuild->from;
    for_each_node(node, rebuild) {
        left_out->whole += tree_self(from, node) + tree_before(from, node);
        if (rebuild->images[node] != NO_NODE || !tree_ends_stack(from, node))
            continue;
        left_out->stacks++;
        left_out->weight += tree_self(from, node);
        left_out->before += tree_before(from, node);
    }
}

/* Reuses the array of an input that is replaced, since moments can far outnumber nodes. */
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

/* Whether the stack that ends at the node would be no text, and so could not be read back. */
static bool is_blank_stack(const struct tree *tree, node_id node)
{
    return node == TREE_ROOT ||
           (tree_parent(tree, node) == TREE_ROOT && !str_trim(tree_text(tree, node)).len);
}

static void end(struct rebuild *rebuild)
{
    struct tree *into = rebuild->into;
    for_each_node(node, rebuild) {
        node_id image = rebuild->images[node];
        if (image != NO_NODE && tree_ends_stack(&rebuild->from, node) &&
            is_blank_stack(into, image))
            rebuild->images[node] =
                tree_child(into, TREE_ROOT, tree_intern(into, STR(HIDDEN_FRAME)));
    }
    if (rebuild->replaces_input)
        move_moments(rebuild);
    tree_transfer(into, &rebuild->from, rebuild->images);
    free(rebuild->images);
    if (rebuild->replaces_input)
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

/* Gives the node an image with this name, under its parent's. With NO_NAME the two share one. */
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

void transform_select(struct tree *into, const struct tree *from, const bool *matches,
                      bool keeps_matches, struct left_out *left_out)
{
    struct rebuild rebuild = begin(into, from);
    bool *has_match = memory_new(tree_size(&rebuild.from), sizeof *has_match);
    place_all(&rebuild);
    for_each_node(node, &rebuild) {
        has_match[node] = has_match[parent_of(&rebuild, node)] || matches[name_of(&rebuild, node)];
        if (has_match[node] != keeps_matches)
            rebuild.images[node] = NO_NODE;
    }
    free(has_match);
    count_left_out(&rebuild, left_out);
    end(&rebuild);
}

void transform_select_heavy(struct tree *into, const struct tree *from, weight_t least,
                            weight_t least_before, struct left_out *left_out)
{
    struct rebuild rebuild = begin(into, from);
    place_all(&rebuild);
    for_each_node(node, &rebuild) {
        if (tree_self(&rebuild.from, node) < least &&
            tree_before(&rebuild.from, node) < least_before)
            rebuild.images[node] = NO_NODE;
    }
    count_left_out(&rebuild, left_out);
    end(&rebuild);
}

static void copy(struct tree *into, const struct tree *from)
{
    if (into == from)
        return;
    struct rebuild rebuild = begin(into, from);
    place_all(&rebuild);
    end(&rebuild);
}

void transform_swap_sides(struct tree *into, const struct tree *from)
{
    copy(into, from);
    array_extend(&into->before, tree_size(into));
    for (node_id node = 0; node < tree_size(into); node++) {
        weight_t after = tree_self(into, node);
        into->nodes.items[node].self = into->before.items[node];
        into->before.items[node] = after;
    }
    array_for_each(run, &into->runs)
        *run = (struct run){run->leaf, .weight = run->before, .before = run->weight};

    struct sampling sampling = into->account.sampling;
    into->account.sampling = into->account.sampling_before;
    into->account.sampling_before = sampling;
    into->is_judged = from->is_judged;
    array_for_each(name, &from->changed.texts)
        names_intern(&into->changed, *name);
}

/* False if nothing of the moment is inside. */
static bool clip(struct moment *moment, struct interval kept)
{
    if (!moment->is_span)
        return moment->time >= kept.start && moment->time < kept.end;
    int64_t start = moment->time > kept.start ? moment->time : kept.start;
    int64_t end = moment_end(moment) < kept.end ? moment_end(moment) : kept.end;
    if (start >= end)
        return false;
    moment->time = start;
    moment->weight = (uint64_t)(end - start);
    return true;
}

void transform_select_interval(struct tree *into, const struct tree *from, struct interval kept,
                               struct left_out *left_out)
{
    weight_t whole = tree_sum(from, COLUMN_SELF);
    copy(into, from);
    moment_list all = into->moments;
    tree_drop_weights(into);
    array_for_each(moment, &all) {
        if (clip(moment, kept)) {
            tree_add(into, moment->node, weight_of(moment->weight));
            into->moments.items[into->moments.count++] = *moment;
        }
    }
    struct interval extent = tree_extent(into);
    if (into->account.duration)
        into->account.duration = into->moments.count ? (uint64_t)(extent.end - extent.start) : 0;
    left_out->whole += whole;
    left_out->weight += whole - tree_sum(into, COLUMN_SELF);
}

void transform_focus(struct tree *into, const struct tree *from, const bool *matches,
                     enum focus_root root, struct left_out *left_out)
{
    struct rebuild rebuild = begin(into, from);
    rebuild.images[TREE_ROOT] = NO_NODE;
    for_each_node(node, &rebuild) {
        name_id name = name_of(&rebuild, node);
        if (matches[name] && (root == FOCUS_INNERMOST || parent_image(&rebuild, node) == NO_NODE))
            rebuild.images[node] = tree_child(into, TREE_ROOT, name);
        else
            place(&rebuild, node, false);
    }
    count_left_out(&rebuild, left_out);
    end(&rebuild);
}

void transform_select_root(struct tree *into, const struct tree *from, struct str name)
{
    struct rebuild rebuild = begin(into, from);
    name_id root = names_find(&into->names, name);
    for_each_node(node, &rebuild) {
        if (parent_of(&rebuild, node) == TREE_ROOT && name_of(&rebuild, node) != root)
            rebuild.images[node] = NO_NODE;
        else
            place(&rebuild, node, false);
    }
    end(&rebuild);
}

void transform_remove_roots(struct tree *into, const struct tree *from, const bool *matches)
{
    struct rebuild rebuild = begin(into, from);
    for_each_node(node, &rebuild) {
        if (parent_of(&rebuild, node) == TREE_ROOT)
            rebuild.images[node] = matches[name_of(&rebuild, node)] ? TREE_ROOT : NO_NODE;
        else
            place(&rebuild, node, false);
    }
    end(&rebuild);
}

void transform_add_root(struct tree *into, const struct tree *from, struct str name)
{
    struct rebuild rebuild = begin(into, from);
    rebuild.images[TREE_ROOT] = tree_child(into, TREE_ROOT, tree_intern(into, name));
    place_all(&rebuild);
    end(&rebuild);
}

void transform_hide(struct tree *into, const struct tree *from, const bool *matches)
{
    struct rebuild rebuild = begin(into, from);
    for_each_node(node, &rebuild)
        place(&rebuild, node, matches[name_of(&rebuild, node)]);
    end(&rebuild);
}

void transform_prune(struct tree *into, const struct tree *from, const bool *matches)
{
    struct rebuild rebuild = begin(into, from);
    for_each_node(node, &rebuild) {
        name_id caller = tree_name(into, parent_image(&rebuild, node));
        place(&rebuild, node, caller != NO_NAME && matches[caller]);
    }
    end(&rebuild);
}

void transform_merge_recursion(struct tree *into, const struct tree *from)
{
    struct rebuild rebuild = begin(into, from);
    for_each_node(node, &rebuild)
        place(&rebuild, node,
              name_of(&rebuild, node) == name_of(&rebuild, parent_of(&rebuild, node)));
    end(&rebuild);
}

void transform_limit_depth(struct tree *into, const struct tree *from, uint64_t depth)
{
    struct rebuild rebuild = begin(into, from);
    uint32_t *depths = memory_new(tree_size(&rebuild.from), sizeof *depths);
    for_each_node(node, &rebuild) {
        depths[node] = depths[parent_of(&rebuild, node)] + 1;
        place(&rebuild, node, depths[node] > depth);
    }
    free(depths);
    end(&rebuild);
}

void transform_rename(struct tree *into, const struct tree *from, frame_renamer *rename,
                      void *context)
{
    struct rebuild rebuild = begin(into, from);
    size_t count = names_count(&into->names);
    name_id *renamed = memory_new(count, sizeof *renamed);
    struct buffer text = {0};
    for (name_id name = 0; name < count; name++, text.len = 0) {
        rename(context, names_text(&into->names, name), &text);
        renamed[name] = text.len ? tree_intern(into, buffer_str(&text)) : NO_NAME;
    }
    for_each_node(node, &rebuild) {
        name_id name = name_of(&rebuild, node);
        bool was_empty = !names_text(&into->names, name).len; /* as in "a;;b" */
        place_as(&rebuild, node, renamed[name] == NO_NAME && was_empty ? name : renamed[name]);
    }
    buffer_deinit(&text);
    free(renamed);
    end(&rebuild);
}

void transform_group(struct tree *into, const struct tree *from, enum frame_part part,
                     struct notes *notes)
{
    struct rebuild rebuild = begin(into, from);
    size_t count = names_count(&into->names);
    name_id *groups = memory_new(count, sizeof *groups);
    bool *joins_caller = memory_new(count, sizeof *joins_caller);
    bool is_known = !count;
    struct buffer text = {0};
    for (name_id name = 0; name < count; name++, text.len = 0) {
        bool has_part = frame_print_part(&text, names_text(&into->names, name), part);
        groups[name] = tree_intern(into, buffer_str(&text));
        joins_caller[name] = has_part && (part == PART_FILE || part == PART_MODULE);
        is_known |= part == PART_MODULE
                        ? frame_parse_place(names_text(&into->names, name)).module.len > 0
                        : has_part;
    }
    for_each_node(node, &rebuild) {
        name_id name = name_of(&rebuild, node);
        bool is_as_caller = groups[name] == tree_name(into, parent_image(&rebuild, node));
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

void transform_shorten_names(struct tree *into, const struct tree *from)
{
    transform_rename(into, from, shorten, NULL);
}

static void move_mark(void *scratch, struct str text, struct buffer *out)
{
    buffer_add(out, frame_with_mark_last(text, scratch));
}

void transform_move_marks_last(struct tree *into, const struct tree *from)
{
    struct buffer scratch = {0};
    for (name_id name = 0; name < names_count(&from->names) && !scratch.len; name++)
        frame_with_mark_last(names_text(&from->names, name), &scratch);
    if (scratch.len)
        transform_rename(into, from, move_mark, &scratch);
    else
        copy(into, from);
    buffer_deinit(&scratch);
}

void transform_reverse(struct tree *into, const struct tree *from)
{
    struct rebuild rebuild = begin(into, from);
    for_each_node(leaf, &rebuild) {
        if (!tree_ends_stack(&rebuild.from, leaf))
            continue;
        for (node_id node = leaf; node != TREE_ROOT; node = parent_of(&rebuild, node))
            rebuild.images[leaf] = tree_child(into, rebuild.images[leaf], name_of(&rebuild, node));
    }
    end(&rebuild);
}

/* A stack that is being reversed. */
struct climb {
    node_id leaf;
    node_id next;  /* the frame to add next */
    node_id match; /* its innermost one while that is still to come, or else TREE_ROOT */
    bool is_on_screen;
};

typedef ARRAY(struct climb) climb_list;

static climb_list start_climbs(const struct rebuild *rebuild, name_list leaves, const bool *matches)
{
    bool *is_listed = memory_new(names_count(&rebuild->into->names), sizeof *is_listed);
    array_for_each(leaf, &leaves)
        is_listed[*leaf] = true;
    node_id *nearest_match = memory_new(tree_size(&rebuild->from), sizeof *nearest_match);
    climb_list climbs = {0};
    for_each_node(node, rebuild) {
        name_id name = name_of(rebuild, node);
        nearest_match[node] =
            matches && matches[name] ? node : nearest_match[parent_of(rebuild, node)];
        if (tree_ends_stack(&rebuild->from, node))
            array_push(&climbs,
                       {node, node, nearest_match[node], !leaves.count || is_listed[name]});
    }
    free(nearest_match);
    free(is_listed);
    return climbs;
}

/* All stacks climb one level at a time, so a frame's total is known before it gets children. */
void transform_reverse_in_sight(struct tree *into, const struct tree *from, struct sight sight,
                                const bool *matches)
{
    struct rebuild rebuild = begin(into, from);
    climb_list climbs = start_climbs(&rebuild, sight.leaves, matches);
    weight_list totals = {0};
    while (climbs.count) {
        array_for_each(climb, &climbs) {
            node_id *image = &rebuild.images[climb->leaf];
            *image = tree_child(into, *image, name_of(&rebuild, climb->next));
            array_extend(&totals, (size_t)*image + 1);
            totals.items[*image] += tree_self(&rebuild.from, climb->leaf);
        }
        size_t kept = 0;
        array_for_each(climb, &climbs) {
            if (climb->match == climb->next)
                climb->match = TREE_ROOT;
            bool is_in_sight =
                (climb->is_on_screen && totals.items[rebuild.images[climb->leaf]] >= sight.least) ||
                (sight.reaches_matches && climb->match != TREE_ROOT);
            climb->next = is_in_sight ? parent_of(&rebuild, climb->next) : climb->match;
            if (climb->next != TREE_ROOT)
                climbs.items[kept++] = *climb;
        }
        climbs.count = kept;
    }
    array_deinit(&climbs);
    array_deinit(&totals);
    end(&rebuild);
}

static name_id as_waker(struct tree *into, name_id name, struct buffer *text)
{
    buffer_set(text, frame_without_last_mark(names_text(&into->names, name)));
    frame_print(text, &(struct frame){.mark = 'w'});
    return tree_intern(into, buffer_str(text));
}

void transform_mark_wakers(struct tree *into, const struct tree *from)
{
    name_id separator = names_find(&from->names, STR(WAKER_SEPARATOR));
    if (separator == NO_NAME) {
        copy(into, from);
        return;
    }
    struct rebuild rebuild = begin(into, from);
    bool *is_past_separator = memory_new(tree_size(&rebuild.from), sizeof *is_past_separator);
    struct buffer text = {0};
    for_each_node(node, &rebuild) {
        name_id name = name_of(&rebuild, node);
        bool is_waker = name != separator && is_past_separator[parent_of(&rebuild, node)];
        is_past_separator[node] = is_waker || name == separator;
        place_as(&rebuild, node, is_waker ? as_waker(into, name, &text) : name);
    }
    buffer_deinit(&text);
    free(is_past_separator);
    end(&rebuild);
}
