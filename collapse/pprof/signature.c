#include "common/input/signature.h"
#include "collapse/pprof/wire.h"

/* A bit for each field of a Profile that may have the wire type. */
#define NUMBER_FIELDS 0xf780u /* 7 to 10, and 12 to 15 */
#define BYTES_FIELDS 0x287eu  /* 1 to 6, 11 and 13 */

/* The keys of a sample type, and of that message's first field. */
#define SAMPLE_TYPE_KEY WIRE_KEY(1, WIRE_BYTES)
#define TYPE_KEY WIRE_KEY(1, WIRE_NUMBER)

#define FIELDS_TESTED 4

/*
 * pprof has no magic, and every program must know it without protobuf-c. So the first fields must
 * be those of a Profile, and one must have a control character that text does not.
 */
static bool is_profile(struct str bytes)
{
    bool is_binary = false;
    for (size_t fields = 0; bytes.len && (!is_binary || fields < FIELDS_TESTED); fields++) {
        uint64_t key;
        uint64_t value;
        if (!wire_take_varint(&bytes, &key) || key >= 0x80 || !wire_take_varint(&bytes, &value))
            return is_binary && !bytes.len;
        unsigned field = 1U << (key >> 3);
        if ((key & 7) == WIRE_NUMBER && (field & NUMBER_FIELDS))
            continue;
        if ((key & 7) != WIRE_BYTES || !(field & BYTES_FIELDS))
            return false;
        bool is_whole = value <= bytes.len;
        is_binary |= is_whole && (key == SAMPLE_KEY || (key == SAMPLE_TYPE_KEY && value &&
                                                        str_first(bytes) == TYPE_KEY));
        bytes = str_skip(bytes, value);
    }
    return is_binary;
}

const struct signature pprof_signature = {
    .verdict = "this is a pprof profile; use collapse-pprof",
    .is_start = is_profile,
};
