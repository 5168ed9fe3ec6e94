#include "common/io/lines.h"

#include <inttypes.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#define ESC '\033'

/* The width that every 64-bit processor has, so that no -march flag is needed. */
typedef unsigned char byte_vector __attribute__((vector_size(16)));

/* A lane counts in one byte, so it must be emptied before it reaches 256. */
#define MAX_STRETCH (240 * sizeof(byte_vector))

/* A stretch is a multiple of the widest vector. */
#define STRETCH_STEP 32

static void survey_portably(struct str stretch, struct survey *survey)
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

#ifdef __x86_64__
/* The same with vectors twice as wide. It saves a tenth of the time on long lines. */
__attribute__((target("avx2"))) static void survey_with_avx2(struct str stretch,
                                                             struct survey *survey)
{
    __m256i zeros = _mm256_setzero_si256();
    __m256i line_feeds = zeros;
    __m256i least = _mm256_set1_epi8(1); /* of the bytes, with ESC taken for NUL */
#pragma GCC unroll 4
    for (size_t at = 0; at < stretch.len; at += sizeof(__m256i)) {
        __m256i chunk = _mm256_loadu_si256((const void *)(stretch.data + at));
        line_feeds = _mm256_sub_epi8(line_feeds, _mm256_cmpeq_epi8(chunk, _mm256_set1_epi8('\n')));
        least = _mm256_min_epu8(least, chunk & ~_mm256_cmpeq_epi8(chunk, _mm256_set1_epi8(ESC)));
    }
    __m256i sums = _mm256_sad_epu8(line_feeds, zeros);
    survey->line_feeds += (size_t)(sums[0] + sums[1] + sums[2] + sums[3]);
    survey->needs_scrub |= _mm256_movemask_epi8(_mm256_cmpeq_epi8(least, zeros)) != 0;
}
#endif

static void survey_stretch(struct str stretch, struct survey *survey)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) {
        survey_with_avx2(stretch, survey);
        return;
    }
#endif
    survey_portably(stretch, survey);
}

struct survey lines_survey(struct str text)
{
    struct survey survey = {0};
    size_t in_steps = text.len - text.len % STRETCH_STEP;
    for (size_t at = 0; at < in_steps; at += MAX_STRETCH)
        survey_stretch(str_head(str_slice(text, at, in_steps), MAX_STRETCH), &survey);
    for (size_t at = in_steps; at < text.len; at++) {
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

void reader_deinit(struct reader *reader)
{
    buffer_deinit(&reader->carry);
}

/* Only the first line needs checking: fill() stops reading as soon as that one is whole. */
static void check_line_length(struct source *source, struct str text)
{
    if (str_head(text, str_find_byte(text, '\n')).len <= MAX_LINE)
        return;
    source->state = SOURCE_FAILED;
    source->error.len = 0;
    buffer_printf(&source->error,
                  "%s:%" PRIu64 ": the line is over the limit of " MAX_LINE_TEXT
                  "; remove it, or check that this is the right file",
                  source->name, source->lines + 1);
}

/* Reads until the text has a whole line or no more comes. Returns the line feeds in the text. */
static size_t fill(struct reader *reader, struct block *block)
{
    struct buffer *bytes = &block->bytes;
    struct survey survey;
    bool is_waiting;
    do {
        size_t wanted = bytes->len > READER_BLOCK_SIZE ? bytes->len : READER_BLOCK_SIZE;
        uint64_t offset = reader->source->offset;
        reader->has_ended =
            !source_read(reader->source, bytes, wanted) && reader->source->has_file_ended;
        is_waiting = reader->source->offset == offset;
        survey = lines_survey(block_text(block));
        if (survey.needs_scrub)
            bytes->len = lines_scrub(bytes->data, bytes->len);
        check_line_length(reader->source, block_text(block));
        reader->has_ended |= source_has_failed(reader->source);
    } while (!survey.line_feeds && !reader->has_ended && !is_waiting && !reader->splits_lines);
    return survey.line_feeds;
}

/* Moves what lies past the block's end to the carry. */
static void end_block(struct reader *reader, struct block *block, cut_finder *find_cut)
{
    struct str text = block_text(block);
    struct str lines = str_head(text, str_find_last_byte(text, '\n') + 1);
    if (!lines.len && reader->splits_lines)
        lines = text;
    size_t cut = find_cut ? find_cut(lines) : 0;
    block->is_whole = cut != 0;
    buffer_set(&reader->carry, str_skip(text, cut ? cut : lines.len));
    block->bytes.len -= reader->carry.len;
}

bool reader_next(struct reader *reader, struct block *block, cut_finder *find_cut)
{
    if (reader->has_ended)
        return false;
    buffer_set(&block->bytes, buffer_str(&reader->carry));
    size_t line_count = fill(reader, block);
    if (source_has_failed(reader->source))
        return false;

    if (reader->has_ended) {
        block->is_whole = true;
        line_count += block_text(block).len && str_last(block_text(block)) != '\n';
    } else {
        end_block(reader, block, find_cut);
        line_count -= lines_survey(buffer_str(&reader->carry)).line_feeds;
    }
    block->first_line = reader->source->lines + 1;
    reader->source->lines += line_count;
    return true;
}
