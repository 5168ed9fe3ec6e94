/* Files by build id from debuginfod: those that any client has cached, and new downloads. */
#pragma once

#include "common/io/notes.h"

enum debuginfod_kind {
    DEBUGINFOD_EXECUTABLE,
    DEBUGINFOD_DEBUG_FILE,
};

/* Ready when zeroed. The client is started by the first download. */
struct debuginfod {
    struct debuginfod_client *client;
    size_t requests;
    size_t unknown;  /* requests for a file that no server has */
    size_t failures; /* requests that failed for any other reason */
    int last_error;
};

void debuginfod_deinit(struct debuginfod *debuginfod);

/* Exits unless libdebuginfod is installed and a server is named. Call it before any download. */
void debuginfod_require(void);

/* Sets `path` to the folder of the cache, which has BUILD_ID/executable and BUILD_ID/debuginfo. */
void debuginfod_cache_folder(struct buffer *path);

/* Asks the servers, and sets `path` to the file in the cache. False if they do not give it. */
bool debuginfod_download(struct debuginfod *debuginfod, enum debuginfod_kind kind,
                         struct str build_id, struct buffer *path);

void debuginfod_add_notes(const struct debuginfod *debuginfod, struct notes *notes);
