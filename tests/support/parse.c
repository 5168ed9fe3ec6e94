#include "tests/support/parse.h"

#include <sys/mman.h>
#include <unistd.h>

#include "common/input/workers.h"
#include "common/io/lines.h"
#include "common/io/output.h"

void format_parse_text(const struct format *format, const void *settings, struct sink *sink,
                       struct str text)
{
    struct block block = {.first_line = 1, .is_whole = true};
    buffer_grow(&block.bytes, text.len);
    buffer_add(&block.bytes, text);
    block.bytes.len = lines_scrub(block.bytes.data, block.bytes.len);

    sink->at = (struct location){.file = "text"};
    void *parser = format->create(settings, sink);
    format_feed(format, parser, sink, &block);
    if (format->parallel && format->parallel->pass_on)
        format->parallel->pass_on(parser, parser, true);
    if (format->finish && !sink->failure.status)
        format->finish(parser);
    format->destroy(parser);
    buffer_deinit(&block.bytes);
}

enum source_state format_parse_bytes(const struct format *format, const void *settings,
                                     struct sink *sink, struct str bytes, struct buffer *error)
{
    int fd = memfd_create("bytes", 0);
    if (!write_all(fd, bytes))
        abort();
    struct buffer path = {0};
    buffer_printf(&path, "/proc/self/fd/%d", fd);
    struct source source;
    source_open(&source, buffer_cstr(&path), NULL);
    source.name = "bytes";

    struct workers *workers = workers_create(format, settings, sink, 1);
    workers_parse(workers, &source, 0);
    workers_finish(workers);

    enum source_state state = source.state;
    buffer_set(error, buffer_str(&source.error));
    source_close(&source);
    buffer_deinit(&path);
    close(fd);
    return state;
}
