#include "common/folded/folded.h"

#include "common/input/input.h"

/* Each further thread's tree takes as long to merge as it saves. */
#define MAX_THREADS 2

enum status folded_load(struct sink *sink, const struct folded_settings *settings,
                        char *const *paths, size_t path_count)
{
    struct format format = folded_format;
    if (!settings->allows_threads || settings->keeps_order)
        format.parallel = NULL;
    size_t threads = input_default_threads();
    struct input input = {.format = &format,
                          .settings = settings,
                          .paths = paths,
                          .path_count = path_count,
                          .threads = threads < MAX_THREADS ? threads : MAX_THREADS,
                          .allows_only_junk = settings->allows_only_junk};
    return input_read(&input, sink);
}

void folded_require_sums(const struct tree *tree)
{
    if (weight_overflowed(tree_sum(tree, COLUMN_SELF)) ||
        weight_overflowed(tree_sum(tree, COLUMN_BEFORE)))
        fail(STATUS_FAILED, WEIGHT_OVERFLOW_MESSAGE);
}
