/* A program's --help, man page and shell completion, all made from its option tables. */
#pragma once

#include "common/cli/options.h"

/* The Makefile reads the version from here. */
#define FLAMEFOLD_VERSION "1.0.0"

/* The style is "text", "man", "bash" or "zsh". */
void help_print(struct buffer *out, const struct program *program, const char *style);
