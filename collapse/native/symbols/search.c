#include "collapse/native/symbols/search.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_BUILD_ID 20
#define READ_SIZE ((size_t)256 << 10)

bool search_is_elsewhere(const struct symbol_search *search)
{
    return search->root && strcmp(search->root, "/") != 0;
}

void search_start_path(const struct symbol_search *search, struct buffer *path)
{
    buffer_set(path, str_from(search->root ? search->root : ""));
}

void search_add_hex(struct buffer *path, struct str build_id)
{
    for (size_t i = 0; i < build_id.len; i++)
        buffer_printf(path, "%02x", (unsigned char)build_id.data[i]);
}

void search_add_build_id(struct buffer *path, struct str build_id)
{
    buffer_add(path, STR("/.build-id/"));
    search_add_hex(path, str_head(build_id, 1));
    buffer_add_byte(path, '/');
    search_add_hex(path, str_skip(build_id, 1));
}

void search_cache_path(const struct symbol_search *search, struct str build_id, struct buffer *path)
{
    const char *chosen = getenv("PERF_BUILDID_DIR");
    const char *parent = search_is_elsewhere(search) ? search->root : getenv("HOME");
    path->len = 0;
    if (chosen && !search_is_elsewhere(search))
        buffer_add(path, str_from(chosen));
    else
        buffer_printf(path, "%s/.debug", parent ? parent : ".");
    search_add_build_id(path, build_id);
}

int search_open(const char *path)
{
    struct stat info;
    if (stat(path, &info) != 0 || !S_ISREG(info.st_mode))
        return -1;
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

bool search_read(const char *path, struct buffer *text)
{
    text->len = 0;
    int fd = search_open(path);
    if (fd < 0)
        return false;
    ssize_t got;
    while ((got = read(fd, buffer_reserve(text, READ_SIZE), READ_SIZE)) > 0)
        text->len += (size_t)got;
    close(fd);
    return got == 0;
}

static bool is_nul(char c)
{
    return c == '\0';
}

bool build_ids_match(struct str a, struct str b)
{
    a = str_head(a, MAX_BUILD_ID);
    b = str_head(b, MAX_BUILD_ID);
    str_take_last_while(&a, is_nul);
    str_take_last_while(&b, is_nul);
    return str_equal(a, b);
}
