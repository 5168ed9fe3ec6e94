#include "common/io/reader.h"

#include <inttypes.h>

#include "common/io/lines.h"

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
    } while (!survey.line_feeds && !reader->has_ended && !is_waiting);
    return survey.line_feeds;
}

/* Moves what lies past the block's end to the carry. */
static void end_block(struct reader *reader, struct block *block, cut_finder *find_cut)
{
    struct str text = block_text(block);
    struct str lines = str_head(text, str_find_last_byte(text, '\n') + 1);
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
