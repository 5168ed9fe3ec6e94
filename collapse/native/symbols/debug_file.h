/* The files that hold what was stripped from a binary. Each function gives NULL for none. */
#pragma once

#include "collapse/native/symbols/lookup.h"

/* The debug file of the image that was recorded at `path`. Sets `found_at`. */
Elf *debug_file_find(struct finder *finder, Elf *image, struct str path, struct buffer *found_at);

/* The image's MiniDebugInfo: the symbols that .dynsym lacks. It then lives in `bytes`. */
Elf *debug_file_unpack(Elf *image, struct buffer *bytes);

/* The file of dwz that `link` names, in an image at `path` or in its debug file at `found_at`. */
Elf *debug_file_find_shared(struct finder *finder, const char *link, struct str build_id,
                            struct str path, struct str found_at);
