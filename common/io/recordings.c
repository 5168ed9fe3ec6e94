#include "common/io/recordings.h"

#include <sys/stat.h>
#include <zlib.h>

#include "common/base/buffer.h"
#include "common/base/memory.h"

#define START_SIZE 64

/* A name in folded text may have a stray control character. pprof starts with five or more. */
#define MIN_BINARY_BYTES 4

const char binary_profile_kind[] = "binary data, such as a pprof profile";
const char perf_recording_kind[] = "a perf recording";
static const char compressed_kind[] = "a compressed file, which may hold a recording";

#define MAGIC(bytes) bytes, sizeof(bytes) - 1

static const struct {
    const char *magic;
    size_t len;
    const char *kind;
} magics[] = {
    {MAGIC("PERFILE2"), perf_recording_kind},
    {MAGIC("2ELIFREP"), perf_recording_kind},
    {MAGIC("PERFFILE"), perf_recording_kind},
    {MAGIC("ELIFFREP"), perf_recording_kind},
    {MAGIC("\027\010Dtracing"), "a trace.dat"},
    {MAGIC("DTiJ\1\0\0\0"), "a jitdump"},
    {MAGIC("JiTD\0\0\0\1"), "a jitdump"},
    {MAGIC("FLR\0"), "a Java flight recording"},
    {MAGIC("LPKSHHRH"), "a journal file"},
    {MAGIC("KDUMP   "), "a crash dump"},
    {MAGIC("\177ELF"), "a program or a core dump"},
    {MAGIC("\3757zXZ"), compressed_kind},
    {MAGIC("\050\265\057\375"), compressed_kind},
    {MAGIC("\004\042\115\030"), compressed_kind},
    {MAGIC("BZh91AY"), compressed_kind},
};

static bool is_text(char c)
{
    return !is_control(c) || (c && strchr("\t\n\r\033", c));
}

/* NULs do not count, since a power cut may fill any file with them. */
static bool is_binary(struct str start)
{
    size_t count = 0;
    for (size_t i = 0; i < start.len; i++)
        count += start.data[i] && !is_text(start.data[i]);
    return count >= MIN_BINARY_BYTES;
}

static const char *kind_by_content(const char *path)
{
    struct stat info;
    gzFile file = stat(path, &info) == 0 && S_ISREG(info.st_mode) ? gzopen(path, "rbe") : NULL;
    if (!file)
        return NULL;
    char bytes[START_SIZE];
    struct str start = {bytes, gzfread(bytes, 1, sizeof bytes, file)};
    bool is_gzip = !gzdirect(file);
    gzclose(file);

    for (size_t i = 0; i < COUNT_OF(magics); i++) {
        if (str_starts_with(start, (struct str){magics[i].magic, magics[i].len}))
            return magics[i].kind;
    }
    bool is_binary_gzip = is_gzip && start.len && !str_all(start, is_text);
    return is_binary_gzip || is_binary(start) ? binary_profile_kind : NULL;
}

/* `perf record --threads` writes "data" with the header, and "data.0" and so on with none. */
static bool is_thread_file(const char *path)
{
    struct str rest = str_from(path);
    if (!str_take_last_while(&rest, is_digit).len || !str_eat_suffix(&rest, STR(".")) ||
        !str_equal(str_basename(rest), STR("data")))
        return false;
    struct buffer header = {0};
    buffer_add(&header, rest);
    struct stat info;
    bool is_part =
        stat(path, &info) == 0 && kind_by_content(buffer_cstr(&header)) == perf_recording_kind;
    buffer_deinit(&header);
    return is_part;
}

const char *recording_kind(const char *path)
{
    return is_thread_file(path) ? perf_recording_kind : kind_by_content(path);
}
