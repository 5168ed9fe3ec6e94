#include "common/cli/spelling.h"

#include <sys/param.h>

/* Longer words are compared by their start. */
#define MAX_WORD 40

static bool is_alike(char a, char b)
{
    if (is_letter(a) && is_letter(b))
        return (a | 0x20) == (b | 0x20);
    return a == b || (a == '_' && b == '-') || (a == '-' && b == '_');
}

bool spelling_is_prefix(struct str typed, const char *name)
{
    for (size_t i = 0; i < typed.len; i++) {
        if (!name[i] || !is_alike(typed.data[i], name[i]))
            return false;
    }
    return true;
}

bool spelling_is_equal(struct str typed, const char *name)
{
    return typed.len == strlen(name) && spelling_is_prefix(typed, name);
}

/* Insertions, deletions, changes and swaps of neighbours count one each. */
static size_t edit_distance(struct str a, struct str b)
{
    size_t cost[MAX_WORD + 1][MAX_WORD + 1];
    for (size_t i = 0; i <= a.len; i++) {
        for (size_t j = 0; j <= b.len; j++) {
            if (!i || !j) {
                cost[i][j] = i + j;
                continue;
            }
            size_t change = cost[i - 1][j - 1] + !is_alike(a.data[i - 1], b.data[j - 1]);
            size_t gap = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            cost[i][j] = MIN(change, gap);
            if (i > 1 && j > 1 && a.data[i - 1] == b.data[j - 2] && a.data[i - 2] == b.data[j - 1])
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[a.len][b.len];
}

void nearest_offer(struct nearest *nearest, struct str typed, const char *name)
{
    size_t distance = 0;
    if (!spelling_is_prefix(typed, name))
        distance = edit_distance(str_head(typed, MAX_WORD), str_head(str_from(name), MAX_WORD));
    if (!nearest->name || distance < nearest->distance)
        *nearest = (struct nearest){name, distance};
}

int spelling_choose(struct str typed, const char *const *choices, struct buffer *error)
{
    struct nearest nearest = {0};
    for (int i = 0; choices[i]; i++) {
        if (spelling_is_equal(typed, choices[i]))
            return i;
        nearest_offer(&nearest, typed, choices[i]);
    }
    buffer_printf(error, "did you mean %s? The choices are ", nearest.name);
    spelling_list(error, choices, ", ");
    return -1;
}

void spelling_list(struct buffer *out, const char *const *choices, const char *separator)
{
    for (size_t i = 0; choices[i]; i++)
        buffer_printf(out, "%s%s", i ? separator : "", choices[i]);
}
