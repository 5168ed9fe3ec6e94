#include "common/profile/units.h"

#include <strings.h>

#define SECOND UINT64_C(1000000000)
#define POWER_OF_1024(exponent) (UINT64_C(1) << 10 * (exponent))

/* The aliases of "us" have the Greek letter, which looks like the micro sign. */
const struct unit unit_table[UNIT_COUNT] = {
    [UNIT_NS] = {UNIT_OF_TIME, 1, "ns", "ns", "ns", "nanoseconds", "nsec nsecs nanosecond"},
    [UNIT_US] = {UNIT_OF_TIME, 1000, "us", "us", "µs", "microseconds", "usec usecs microsecond μs"},
    [UNIT_MS] = {UNIT_OF_TIME, 1000000, "ms", "ms", "ms", "milliseconds", "msec msecs millisecond"},
    [UNIT_SECONDS] = {UNIT_OF_TIME, SECOND, "s", "s", "s", "seconds", "sec secs second"},
    [UNIT_MINUTES] = {UNIT_OF_TIME, 60 * SECOND, "min", "min", "min", "minutes", "minute"},
    [UNIT_HOURS] = {UNIT_OF_TIME, 3600 * SECOND, "h", "h", "h", "hours", "hour"},
    [UNIT_DAYS] = {UNIT_OF_TIME, 86400 * SECOND, "d", "d", "d", "days", "day"},
    [UNIT_BYTES] = {UNIT_OF_SIZE, 1, "bytes", "B", "B", "bytes", "byte"},
    [UNIT_KIB] = {UNIT_OF_SIZE, POWER_OF_1024(1), "kb", "KiB", "KiB", "kilobytes", "kbytes"},
    [UNIT_MIB] = {UNIT_OF_SIZE, POWER_OF_1024(2), "mb", "MiB", "MiB", "megabytes", "mbytes"},
    [UNIT_GIB] = {UNIT_OF_SIZE, POWER_OF_1024(3), "gb", "GiB", "GiB", "gigabytes", "gbytes"},
    [UNIT_TIB] = {UNIT_OF_SIZE, POWER_OF_1024(4), "tb", "TiB", "TiB", "terabytes", ""},
    [UNIT_PIB] = {UNIT_OF_SIZE, POWER_OF_1024(5), "pb", "PiB", "PiB", "petabytes", ""},
};

static bool has_word(const char *words, struct str wanted)
{
    for (struct str rest = str_from(words); rest.len;) {
        struct str word = str_take_until(&rest, ' ');
        if (word.len == wanted.len && strncasecmp(word.data, wanted.data, word.len) == 0)
            return true;
    }
    return false;
}

const struct unit *unit_find(struct str spelling)
{
    for (const struct unit *unit = unit_table; unit < unit_table + UNIT_COUNT; unit++) {
        if (has_word(unit->name, spelling) || has_word(unit->typeset, spelling) ||
            has_word(unit->long_name, spelling) || has_word(unit->aliases, spelling))
            return unit;
    }
    return NULL;
}

struct unit_scale unit_scale_of(enum unit_kind kind)
{
    if (kind == UNIT_OF_TIME)
        return (struct unit_scale){&unit_table[UNIT_NS], &unit_table[UNIT_SECONDS], 1000};
    return (struct unit_scale){&unit_table[UNIT_BYTES], &unit_table[UNIT_PIB], 1024};
}
