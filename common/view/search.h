/* A user's pattern for frames, and how much of a profile it matches. */
#pragma once

#include "common/base/pattern.h"
#include "common/view/ranking.h"

/* Zeroed, there is no search. */
struct search {
    const char *source; /* as it was typed; the caller's */
    struct pattern *pattern;
};

/* Sets a struct search to a new pattern, or adds the fault to `error`. It is an option setter. */
bool search_set(void *search, const char *source, struct buffer *error);
void search_deinit(struct search *search);

/*
 * For each name, whether it matches without its mark. Caller frees. On NULL the pattern has reached
 * a limit of PCRE2's, which `error` then names.
 */
bool *search_match(const struct search *search, const struct names *names, struct buffer *error);

/* The weights of all matching frames as one function. Its total is the matched share. */
struct ranking_row search_weigh(const struct tree *tree, const bool *matches);
