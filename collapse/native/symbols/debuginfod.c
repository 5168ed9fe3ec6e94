/* libdebuginfod is loaded on demand: it brings in curl and TLS, which would slow every start. */
#include "collapse/native/symbols/debuginfod.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/base/progress.h"

#define LIBRARY "libdebuginfod.so.1"

typedef int progress_function(struct debuginfod_client *client, long done, long total);
typedef int find_function(struct debuginfod_client *client, const void *build_id, int size,
                          char **path);

static struct {
    struct debuginfod_client *(*begin)(void);
    void (*end)(struct debuginfod_client *client);
    void (*set_progress)(struct debuginfod_client *client, progress_function *function);
    const char *(*url)(struct debuginfod_client *client);
    find_function *find[2]; /* by kind */
} library;

static void *function_of(void *handle, const char *name)
{
    void *function = handle ? dlsym(handle, name) : NULL;
    if (!function)
        fail(STATUS_FAILED, "--debuginfod cannot load " LIBRARY "; install libdebuginfod1 (Debian) "
                            "or elfutils-debuginfod-client (Fedora)");
    return function;
}

void debuginfod_require(void)
{
    const char *servers = getenv("DEBUGINFOD_URLS");
    if (!servers || !str_trim(str_from(servers)).len)
        fail(STATUS_MISUSE, "--debuginfod has no server to ask; set DEBUGINFOD_URLS to that of "
                            "your distribution");
    void *handle = dlopen(LIBRARY, RTLD_NOW);
    library.begin = function_of(handle, "debuginfod_begin");
    library.end = function_of(handle, "debuginfod_end");
    library.set_progress = function_of(handle, "debuginfod_set_progressfn");
    library.url = function_of(handle, "debuginfod_get_url");
    library.find[DEBUGINFOD_EXECUTABLE] = function_of(handle, "debuginfod_find_executable");
    library.find[DEBUGINFOD_DEBUG_FILE] = function_of(handle, "debuginfod_find_debuginfo");
}

void debuginfod_deinit(struct debuginfod *debuginfod)
{
    if (debuginfod->client)
        library.end(debuginfod->client);
}

/* The candidates are in the order in which libdebuginfod tries them. */
void debuginfod_cache_folder(struct buffer *path)
{
    const char *chosen = getenv("DEBUGINFOD_CACHE_PATH");
    if (chosen) {
        buffer_set(path, str_from(chosen));
        return;
    }
    const char *home = getenv("HOME");
    buffer_set(path, str_from(home ? home : ""));
    size_t home_length = path->len;
    buffer_add(path, STR("/.debuginfod_client_cache"));
    if (access(buffer_cstr(path), F_OK) == 0)
        return;

    const char *caches = getenv("XDG_CACHE_HOME");
    path->len = caches ? 0 : home_length;
    buffer_printf(path, "%s/debuginfod_client", caches ? caches : "/.cache");
}

/* There is no URL while it waits for a server, or cleans its cache. */
static int show_progress(struct debuginfod_client *client, long done, long total)
{
    const char *url = library.url(client);
    if (url)
        progress_update(url, (uint64_t)done, total > 0 ? (uint64_t)total : 0);
    else
        progress_tick("asking debuginfod");
    return 0;
}

bool debuginfod_download(struct debuginfod *debuginfod, enum debuginfod_kind kind,
                         struct str build_id, struct buffer *path)
{
    if (!debuginfod->client && !(debuginfod->client = library.begin()))
        out_of_memory();
    library.set_progress(debuginfod->client, show_progress);

    char *cached = NULL;
    int fd = library.find[kind](debuginfod->client, build_id.data, (int)build_id.len, &cached);
    debuginfod->requests++;
    if (fd == -ENOENT) {
        debuginfod->unknown++;
    } else if (fd < 0) {
        debuginfod->failures++;
        debuginfod->last_error = -fd;
    } else {
        close(fd);
        buffer_set(path, str_from(cached));
        free(cached);
    }
    return fd >= 0;
}

void debuginfod_add_notes(const struct debuginfod *debuginfod, struct notes *notes)
{
    if (debuginfod->failures)
        notes_remark(notes, "%zu download%s from debuginfod failed: %s; check DEBUGINFOD_URLS",
                     debuginfod->failures, plural(debuginfod->failures),
                     strerror(debuginfod->last_error));
    if (debuginfod->requests)
        notes_total(notes, "debuginfod was asked for %zu file%s, and does not have %zu",
                    debuginfod->requests, plural(debuginfod->requests), debuginfod->unknown);
}
