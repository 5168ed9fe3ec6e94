/*
 * The outermost layer of protobuf's encoding, for code that cannot leave it to protobuf-c. A
 * message is a series of fields. Each starts with two varints: a key, and a number or a length in
 * bytes.
 */
#pragma once

#include "common/base/str.h"

#define WIRE_NUMBER 0
#define WIRE_BYTES 2

#define WIRE_KEY(field, type) ((field) << 3 | (type))
#define SAMPLE_KEY WIRE_KEY(2, WIRE_BYTES)

/* False if the bytes end first, or the number is too long. */
static inline bool wire_take_varint(struct str *bytes, uint64_t *value)
{
    *value = 0;
    for (unsigned shift = 0; bytes->len && shift < 64; shift += 7) {
        unsigned char byte = (unsigned char)str_first(*bytes);
        *bytes = str_skip(*bytes, 1);
        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}
