#include "tests/fuzz/support.h"

#include <stdio.h>

#include "common/base/hash.h"
#include "common/folded/folded.h"

void fuzz_require(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "not true: %s\n", what);
    abort();
}

bool fuzz_flag(struct str input, unsigned which)
{
    return hash_pair(hash_bytes(input), 0) >> which & 1;
}

static struct str without_weight(struct str line)
{
    weight_t weight;
    fuzz_require(weight_parse(str_take_last_word(&line), &weight), "a line ends in a weight");
    fuzz_require(str_eat_suffix(&line, STR(" ")), "a blank precedes the weight");
    return line;
}

static bool is_indented(struct str stack)
{
    return str_starts_with(stack, STR(" # ")) || str_equal(stack, STR(" #")) ||
           str_starts_with(stack, STR(" \0")) || str_starts_with(stack, STR(" \r")) ||
           str_starts_with(stack, STR(" " BYTE_ORDER_MARK));
}

static void check_lines(const struct tree *tree, struct str text, size_t lines)
{
    while (str_starts_with(text, STR("# flamefold ")))
        str_take_until(&text, '\n');
    bool is_sorted = !tree->keeps_order && !tree->moments.count;
    for (struct str previous = {0}; text.len; lines--) {
        struct str stack = without_weight(str_take_until(&text, '\n'));
        if (tree->is_differential)
            stack = without_weight(stack);
        if (is_indented(stack))
            stack = str_skip(stack, 1);
        fuzz_require(!is_sorted || str_compare(previous, stack) < 0, "lines are in order");
        previous = stack;
    }
    fuzz_require(lines == 0, "no name holds a line feed");
}

static void check_reading_back(const struct tree *tree, struct str text)
{
    struct sink sink;
    sink_init(&sink);
    format_parse_text(&folded_format, &(struct folded_settings){.keeps_times = true}, &sink, text);
    for (enum column column = COLUMN_SELF; column <= COLUMN_BEFORE; column++)
        fuzz_require(tree_sum(&sink.tree, column) == tree_sum(tree, column),
                     "what is written reads back with the same weight");
    sink_deinit(&sink);
}

void fuzz_check_tree(const struct tree *tree)
{
    if (folded_check(tree))
        return;
    struct output output = {0};
    size_t lines = folded_write(tree, &output);
    check_lines(tree, buffer_str(&output.text), lines);
    check_reading_back(tree, buffer_str(&output.text));
    output_close(&output);
}

void fuzz_format(const struct format *format, const void *settings, struct str text)
{
    struct sink sink;
    sink_init(&sink);
    sink.tree.keeps_times = fuzz_flag(text, 63);
    format_parse_text(format, settings, &sink, text);
    if (!sink.failure.status)
        fuzz_check_tree(&sink.tree);
    sink_deinit(&sink);
}

void fuzz_bytes(const struct format *format, const void *settings, struct str bytes)
{
    struct sink sink;
    sink_init(&sink);
    sink.tree.keeps_times = fuzz_flag(bytes, 63);
    struct buffer damage = {0};
    format_parse_bytes(format, settings, &sink, bytes, &damage);
    if (!sink.failure.status)
        fuzz_check_tree(&sink.tree);
    buffer_deinit(&damage);
    sink_deinit(&sink);
}
