/* What the fuzz targets share. A target is NAME_fuzz.c, and defines the function below. */
#pragma once

#include "common/input/format.h"
#include "tests/support/parse.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Aborts unless the condition holds. */
void fuzz_require(bool holds, const char *what);

/* One of 64 flags that the input picks. They come from its hash, so a real file is a seed. */
bool fuzz_flag(struct str input, unsigned which);

/* Requires the tree to be written as lines in byte order, which read back with its weight. */
void fuzz_check_tree(const struct tree *tree);

/* Parses the text, with times or without, and checks the tree. */
void fuzz_format(const struct format *format, const void *settings, struct str text);
/* The same for a format that reads its source itself. */
void fuzz_bytes(const struct format *format, const void *settings, struct str bytes);
