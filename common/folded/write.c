#include "common/folded/folded.h"
#include "common/folded/header.h"
#include "common/folded/times.h"

/*
 * Tree order is not byte order: "run2" sorts between "run" and "run;step". So each node is two
 * entries, sorted apart: its own line under "name", and its subtree under "name;".
 */
struct entry {
    struct str name;
    size_t prefix_len; /* of the path above it */
    node_id node;
    bool is_subtree;
};

struct writer {
    const struct tree *tree;
    struct output *output;
    struct branches branches;
    ARRAY(struct entry) entries; /* a stack: the next is last */
    struct buffer path;
    size_t *first_moment; /* for each node, and one more: where its moments start in `moments` */
    struct moment *moments;
    size_t lines;
};

const char *folded_check(const struct tree *tree)
{
    const char *problem = NULL;
    size_t limit = MAX_LINE - (tree->moments.count ? MAX_TIMES_TEXT : 0);
    size_t *lengths = memory_new(tree_size(tree), sizeof *lengths);
    for (node_id node = 1; node < tree_size(tree) && !problem; node++) {
        lengths[node] = lengths[tree_parent(tree, node)] + tree_text(tree, node).len + 1;
        if (lengths[node] > limit)
            problem = LONG_STACK_MESSAGE;
        if (weight_overflowed(tree_self(tree, node)) || weight_overflowed(tree_before(tree, node)))
            problem = WEIGHT_OVERFLOW_MESSAGE;
    }
    free(lengths);
    return problem;
}

/* Whether the line would read as a comment, as "# b;a" does, or lose its first bytes. */
static bool needs_indent(struct str stack)
{
    bool is_comment = str_starts_with(stack, STR("# ")) || str_equal(stack, STR("#"));
    return is_comment || str_starts_with(stack, STR("\0")) || str_starts_with(stack, STR("\r")) ||
           str_starts_with(stack, STR(BYTE_ORDER_MARK));
}

static void start_line(struct writer *writer)
{
    struct str path = buffer_str(&writer->path);
    if (needs_indent(path))
        buffer_add_byte(&writer->output->text, ' ');
    buffer_add(&writer->output->text, path);
}

static void end_line(struct writer *writer, weight_t before, weight_t weight)
{
    struct buffer *text = &writer->output->text;
    if (writer->tree->is_differential) {
        buffer_add_byte(text, ' ');
        weight_print(text, before);
    }
    buffer_add_byte(text, ' ');
    weight_print(text, weight);
    buffer_add_byte(text, '\n');
    output_drain(writer->output);
    writer->lines++;
}

/* A counting sort by node, which leaves little to sort by time. */
static void group_moments(struct writer *writer)
{
    const struct tree *tree = writer->tree;
    size_t *first = memory_new(tree_size(tree) + 1, sizeof *first);
    array_for_each(moment, &tree->moments)
        first[moment->node]++;
    for (node_id node = 0; node < tree_size(tree); node++)
        first[node + 1] += first[node];

    writer->first_moment = first;
    writer->moments = memory_new(tree->moments.count, sizeof *writer->moments);
    for (size_t i = tree->moments.count; i-- > 0;)
        writer->moments[--first[tree->moments.items[i].node]] = tree->moments.items[i];
}

/* Returns the weight of the lines. */
static weight_t write_timed_lines(struct writer *writer, node_id node)
{
    struct moment *first = writer->moments + writer->first_moment[node];
    size_t count = writer->first_moment[node + 1] - writer->first_moment[node];
    qsort(first, count, sizeof *first, moment_compare);

    weight_t sum = 0;
    for (struct moment_range moments = {first, first + count}; moments.next < moments.end;) {
        start_line(writer);
        buffer_add_byte(&writer->output->text, ';');
        weight_t weight = times_print(&writer->output->text, &moments);
        end_line(writer, 0, weight);
        sum += weight;
    }
    return sum;
}

static void write_stack(struct writer *writer, node_id node)
{
    weight_t timed = writer->moments ? write_timed_lines(writer, node) : 0;
    weight_t untimed = tree_self(writer->tree, node) - timed;
    if (untimed || !timed) {
        start_line(writer);
        end_line(writer, tree_before(writer->tree, node), untimed);
    }
}

/* The byte of an entry's key at a position no later than the name's end; -1 past the key. */
static int key_byte(const struct entry *entry, size_t position)
{
    if (position < entry->name.len)
        return (unsigned char)entry->name.data[position];
    return entry->is_subtree ? ';' : -1;
}

static int by_key_descending(const void *left, const void *right)
{
    const struct entry *a = left;
    const struct entry *b = right;
    size_t shared = str_common_prefix(a->name, b->name);
    return key_byte(b, shared) - key_byte(a, shared);
}

static void push_children(struct writer *writer, node_id parent)
{
    const struct tree *tree = writer->tree;
    const uint32_t *first = writer->branches.first;
    size_t start = writer->entries.count;
    for (uint32_t i = first[parent]; i < first[parent + 1]; i++) {
        node_id node = writer->branches.nodes[i];
        struct str name = tree_text(tree, node);
        if (tree_ends_stack(tree, node))
            array_push(&writer->entries, {name, writer->path.len, node, false});
        if (first[node] < first[node + 1])
            array_push(&writer->entries, {name, writer->path.len, node, true});
    }
    size_t count = writer->entries.count - start;
    if (count > 1)
        qsort(writer->entries.items + start, count, sizeof(struct entry), by_key_descending);
}

static void write_sorted(struct writer *writer)
{
    const struct tree *tree = writer->tree;
    if (tree->moments.count)
        group_moments(writer);
    branches_init(&writer->branches, tree);
    push_children(writer, TREE_ROOT);
    while (writer->entries.count) {
        struct entry entry = writer->entries.items[--writer->entries.count];
        writer->path.len = entry.prefix_len;
        buffer_add(&writer->path, entry.name);
        if (entry.is_subtree) {
            buffer_add_byte(&writer->path, ';');
            push_children(writer, entry.node);
        } else {
            write_stack(writer, entry.node);
        }
    }
    branches_deinit(&writer->branches);
    array_deinit(&writer->entries);
    free(writer->first_moment);
    free(writer->moments);
}

static void write_in_order(struct writer *writer)
{
    const struct tree *tree = writer->tree;
    name_list path = {0};
    array_for_each(run, &tree->runs) {
        tree_path(tree, run->leaf, &path);
        writer->path.len = 0;
        for (size_t i = 0; i < path.count; i++) {
            if (i)
                buffer_add_byte(&writer->path, ';');
            buffer_add(&writer->path, names_text(&tree->names, path.items[i]));
        }
        start_line(writer);
        end_line(writer, run->before, run->weight);
    }
    array_deinit(&path);
}

/* Whether plain lines would all end in two numbers, as in "order 3 4096". */
static bool resembles_differential(const struct tree *tree)
{
    if (tree->is_differential || tree->moments.count)
        return false;
    for (node_id node = 1; node < tree_size(tree); node++) {
        struct str name = str_trim_end(tree_text(tree, node));
        weight_t number;
        if (tree_ends_stack(tree, node) && !folded_take_weight(&name, &number))
            return false;
    }
    return true;
}

size_t folded_write(const struct tree *tree, struct output *output)
{
    if (!tree_sum(tree, COLUMN_SELF) && !tree_sum(tree, COLUMN_BEFORE))
        return 0;
    folded_header_print(&output->text, tree, resembles_differential(tree));

    struct writer writer = {.tree = tree, .output = output};
    if (tree->keeps_order && !tree->moments.count)
        write_in_order(&writer);
    else
        write_sorted(&writer);
    buffer_deinit(&writer.path);
    return writer.lines;
}

size_t folded_save(const struct tree *tree, const char *path)
{
    const char *problem = folded_check(tree);
    if (problem)
        fail(STATUS_FAILED, "%s", problem);

    struct output output;
    output_open(&output, path);
    size_t lines = folded_write(tree, &output);
    output_close(&output);
    return lines;
}
