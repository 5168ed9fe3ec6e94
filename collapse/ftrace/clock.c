#include "collapse/ftrace/clock.h"

/* The latency formats count from the start of the trace. */
static bool parse_relative(struct str stamp, int64_t *time)
{
    uint64_t us;
    if (str_eat_suffix(&stamp, STR("us")))
        return str_to_u64(stamp, &us) && !__builtin_mul_overflow(us, 1000, time);
    if (!str_eat_suffix(&stamp, STR("ms")) || !time_parse_seconds(stamp, time))
        return false;
    *time /= 1000;
    return true;
}

int64_t trace_clock_read(struct trace_clock *clock, struct str stamp)
{
    int64_t time;
    const char *name = TRACE_CLOCK;
    if (str_find_byte(stamp, '.') != STR_NOWHERE && time_parse_seconds(stamp, &time))
        name = time_is_date(time) ? CALENDAR_CLOCK : UPTIME_CLOCK;
    else if (!parse_relative(stamp, &time)) {
        clock->is_counter |= stamp.len > 0;
        return NO_TIME;
    }

    if (name != clock->name)
        sink_set_clock(clock->sink, name);
    clock->name = name;
    return time;
}
