/* The characters of a name, and the columns that they take in a terminal or a label. */
#pragma once

#include "common/base/str.h"

struct character {
    uint32_t code; /* 0 for a byte that starts no character */
    size_t len;
};

/* Decodes the first character of a text, which must not be empty. */
struct character utf8_first(struct str text);

/* East Asian letters and emoji take two columns. */
size_t utf8_columns(struct str text);

/* The longest start of the text that fits. */
struct str utf8_fit_columns(struct str text, size_t columns);
