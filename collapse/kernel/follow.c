#include "collapse/kernel/follow.h"

#include "collapse/kernel/parser.h"
#include "common/io/output.h"

/* Catching up visits every host and caller, which is too much for each line. */
#define CATCH_UP_INTERVAL (NS_PER_SECOND / 10)

static int64_t read_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return nanoseconds_of(now);
}

static void print_ready_rows(void *parser, struct sink *sink, int64_t now)
{
    kernel_parser_catch_up(parser, now);
    if (sink->report.len)
        output_write_whole(NULL, buffer_str(&sink->report));
    sink->report.len = 0;
}

/* `now` goes by steps, so that a slow reader of the rows, or a suspension, ends no trace. */
static void read_log(void *parser, struct source *source)
{
    struct sink *sink = kernel_parser_sink(parser);
    struct reader reader = {.source = source};
    struct block block = {0};
    int64_t now = 0;
    int64_t last = read_clock();
    if (source->is_followed)
        print_ready_rows(parser, sink, now);
    while (reader_next(&reader, &block, NULL)) {
        format_feed(&kernel_format, parser, sink, &block);
        if (sink->failure.status)
            break;
        if (source->is_followed && read_clock() - last >= CATCH_UP_INTERVAL) {
            now += CATCH_UP_INTERVAL;
            print_ready_rows(parser, sink, now);
            last = read_clock();
        }
    }
    buffer_deinit(&block.bytes);
    reader_deinit(&reader);
}

struct format following_format(void)
{
    struct format format = kernel_format;
    format.read = read_log;
    format.follows_pipes = true;
    return format;
}
