#include "common/io/lines.h"

#define ESC '\033'

/* The width that every 64-bit processor has, so that no -march flag is needed. */
typedef unsigned char byte_vector __attribute__((vector_size(16)));

/* A lane counts in one byte, so it must be emptied before it reaches 256. */
#define MAX_STRETCH (240 * sizeof(byte_vector))

/* The length is a multiple of the vector's. */
static void survey_stretch(struct str stretch, struct survey *survey)
{
    byte_vector line_feeds = {0};
    byte_vector unwanted = {0};
#pragma GCC unroll 4
    for (size_t at = 0; at < stretch.len; at += sizeof(byte_vector)) {
        byte_vector chunk;
        memcpy(&chunk, stretch.data + at, sizeof chunk);
        line_feeds -= (byte_vector)(chunk == '\n'); /* true is -1 */
        unwanted |= (byte_vector)(chunk == 0) | (byte_vector)(chunk == ESC);
    }
    for (size_t lane = 0; lane < sizeof(byte_vector); lane++) {
        survey->line_feeds += line_feeds[lane];
        survey->needs_scrub |= unwanted[lane] != 0;
    }
}

struct survey lines_survey(struct str text)
{
    struct survey survey = {0};
    size_t in_vectors = text.len - text.len % sizeof(byte_vector);
    for (size_t at = 0; at < in_vectors; at += MAX_STRETCH)
        survey_stretch(str_head(str_slice(text, at, in_vectors), MAX_STRETCH), &survey);
    for (size_t at = in_vectors; at < text.len; at++) {
        survey.line_feeds += text.data[at] == '\n';
        survey.needs_scrub |= text.data[at] == '\0' || text.data[at] == ESC;
    }
    return survey;
}

static bool is_escape_parameter(char c)
{
    return is_digit(c) || c == ';' || c == ':' || c == '?';
}

/* "ESC[1;31m", grep's "ESC[K" or tput's "ESC(B". 0 for anything else. */
static size_t escape_length(struct str text)
{
    struct str rest = text;
    if (str_eat_prefix(&rest, STR("\033(B")))
        return text.len - rest.len;
    if (!str_eat_prefix(&rest, STR("\033[")))
        return 0;
    str_take_while(&rest, is_escape_parameter);
    return is_letter(str_first(rest)) ? text.len - rest.len + 1 : 0;
}

size_t lines_scrub(char *text, size_t len)
{
    size_t kept = 0;
    for (size_t at = 0; at < len;) {
        size_t escape = text[at] == ESC ? escape_length((struct str){text + at, len - at}) : 0;
        if (escape) {
            at += escape;
            continue;
        }
        char c = text[at++];
        if (c != '\0' || (kept && text[kept - 1] != '\n' && text[kept - 1] != '\0'))
            text[kept++] = c;
    }
    return kept;
}
