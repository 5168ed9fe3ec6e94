#include "common/view/search.h"

#include "common/profile/frame.h"

bool search_set(void *search, const char *source, struct buffer *error)
{
    struct pattern *pattern = pattern_compile(str_from(source), error);
    search_deinit(search);
    *(struct search *)search = (struct search){source, pattern};
    return pattern != NULL;
}

void search_deinit(struct search *search)
{
    pattern_destroy(search->pattern);
}

bool *search_match(const struct search *search, const struct names *names, struct buffer *error)
{
    bool *matches = frame_match_all(names, search->pattern);
    if (!pattern_failed(search->pattern, error))
        return matches;
    free(matches);
    return NULL;
}

struct ranking_row search_weigh(const struct tree *tree, const bool *matches)
{
    struct ranking_row sum = {0};
    bool *has_match = memory_new(tree_size(tree), sizeof *has_match);
    for (node_id node = 1; node < tree_size(tree); node++) {
        bool is_match = matches[tree_name(tree, node)];
        has_match[node] = is_match || has_match[tree_parent(tree, node)];
        for (enum column column = COLUMN_SELF; column <= COLUMN_BEFORE; column++) {
            weight_t weight = tree_weight(tree, node, column);
            sum.weights[MEASURE_SELF][column] += is_match ? weight : 0;
            sum.weights[MEASURE_TOTAL][column] += has_match[node] ? weight : 0;
        }
    }
    free(has_match);
    return sum;
}
