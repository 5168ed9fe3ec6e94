#include "render/flamegraph/layout/reshape.h"

#include <inttypes.h>

#include "common/profile/frame.h"
#include "common/view/transform.h"

static void move_mark(void *scratch, struct str text, struct buffer *out)
{
    buffer_add(out, frame_with_mark_last(text, scratch));
}

/* Colours, labels and the viewer then find a mark in one place. */
static void move_marks_last(struct tree *tree)
{
    struct buffer scratch = {0};
    for (name_id name = 0; name < names_count(&tree->names) && !scratch.len; name++)
        frame_with_mark_last(names_text(&tree->names, name), &scratch);
    if (scratch.len)
        transform_rename(tree, tree, move_mark, &scratch);
    buffer_deinit(&scratch);
}

static bool *match_bases(const struct names *names, const text_list *bases)
{
    bool *is_base = memory_new(names_count(names), sizeof *is_base);
    for (name_id name = 0; name < names_count(names); name++) {
        struct str text = names_text(names, name);
        array_for_each(base, bases)
            is_base[name] |= str_equal(text, str_from(*base)) ||
                             str_equal(frame_without_last_mark(text), str_from(*base));
    }
    return is_base;
}

/* A stack starts at its innermost base frame, as in inferno. */
static void start_at_bases(struct tree *tree, const text_list *bases, struct notes *notes)
{
    struct left_out left_out = {0};
    bool *is_base = match_bases(&tree->names, bases);
    transform_focus(tree, tree, is_base, FOCUS_INNERMOST, &left_out);
    free(is_base);
    if (!left_out.stacks)
        return;

    struct buffer amount = {0};
    weight_print_grouped(&amount, weight_add(left_out.weight, 0));
    notes_remark(notes, "%" PRIu64 " stack%s weighing %s left out for having no --base frame",
                 left_out.stacks, plural(left_out.stacks), buffer_cstr(&amount));
    buffer_deinit(&amount);
}

void reshape_tree(struct tree *tree, const struct flamegraph_settings *settings,
                  struct notes *notes)
{
    move_marks_last(tree);
    if (settings->bases.count)
        start_at_bases(tree, &settings->bases, notes);
    if (settings->reverse)
        transform_reverse(tree, tree);
    if (settings->palette == PALETTE_CHAIN)
        transform_mark_wakers(tree, tree);
}
