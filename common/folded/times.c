#include "common/folded/times.h"

/* A '+', two numbers of up to 20 digits, a point, a '=' and a ','. */
#define MAX_ITEM_TEXT 48

static bool is_time_byte(char c)
{
    return is_digit(c) || c == '.';
}

static bool is_weight_sign(char c)
{
    return c == '=' || c == '~';
}

bool times_has_form(struct str frame)
{
    frame = str_skip(frame, 1);
    return str_take_while(&frame, is_time_byte).len && is_weight_sign(str_first(frame));
}

/* Reads the next item into `moment`, which holds the previous item for the parts left out. */
static bool take_item(struct str *text, struct moment *moment)
{
    int64_t step;
    if (!time_take_seconds(text, &step) ||
        __builtin_add_overflow(moment->time, step, &moment->time))
        return false;
    if (is_weight_sign(str_first(*text))) {
        moment->is_span = str_first(*text) == '~';
        *text = str_skip(*text, 1);
        if (!str_to_u64(str_take_while(text, is_digit), &moment->weight))
            return false;
    }
    return moment->weight && moment_is_valid(moment);
}

bool times_parse(struct str frame, node_id node, weight_t weight, moment_list *moments)
{
    size_t old_count = moments->count;
    struct moment moment = {.node = node};
    struct str rest = str_skip(frame, 1);
    weight_t sum = 0;
    while (take_item(&rest, &moment)) {
        array_push(moments, moment);
        sum += weight_of(moment.weight);
        if (!rest.len && sum == weight)
            return true;
        if (!str_eat_prefix(&rest, STR(",+")))
            break;
    }
    moments->count = old_count;
    return false;
}

/* Spans that touch are joined into one. */
static struct moment take_moment(struct moment_range *moments)
{
    struct moment moment = *moments->next++;
    while (moment.is_span && moments->next < moments->end && moments->next->is_span &&
           moments->next->time == moment_end(&moment))
        moment.weight += moments->next++->weight;
    return moment;
}

weight_t times_print(struct buffer *out, struct moment_range *moments)
{
    size_t limit = out->len + MAX_TIMES_TEXT - MAX_ITEM_TEXT;
    struct moment previous = {0};
    weight_t sum = 0;
    while (moments->next < moments->end && out->len < limit) {
        struct moment moment = take_moment(moments);
        buffer_add(out, sum ? STR(",+") : STR("@"));
        time_print_seconds(out, moment.time - previous.time);
        if (moment.weight != previous.weight || moment.is_span != previous.is_span) {
            buffer_add_byte(out, moment.is_span ? '~' : '=');
            buffer_add_u64(out, moment.weight);
        }
        sum += weight_of(moment.weight);
        previous = moment;
    }
    return sum;
}
