#include "collapse/kernel/assemble/order.h"

static void refuse_reversed(const struct log_host *host)
{
    sink_fail(host->assembly->sink, STATUS_MISUSE,
              "this log has its newest line first, as from journalctl -r; pipe it through tac");
}

/* arm32 prints no title, but each line's function is the callee of the next. */
static void check_call_order(struct order_check *check, struct log_host *host,
                             enum line_role previous, const struct log_match *frame)
{
    struct str callee_text = log_match_text(frame, "callee");
    struct str function_text = log_match_text(frame, "function");
    if (!callee_text.len || !function_text.len)
        return;
    name_id callee = sink_name(host->assembly->sink, callee_text);
    name_id function = sink_name(host->assembly->sink, function_text);
    if (previous == ROLE_FRAME && check->callee != check->function && callee != function) {
        if (callee == check->function)
            host->is_in_order = true;
        check->reversed_calls = function == check->callee ? check->reversed_calls + 1 : 0;
    }
    if (check->reversed_calls > 1) /* One may be of another CPU that prints the same stack. */
        refuse_reversed(host);
    check->callee = callee;
    check->function = function;
}

/* In a reversed log, the first title has frames above it, and its report's headers below. */
void order_check_read(struct order_check *check, struct log_host *host, enum line_role previous,
                      const struct log_match *match)
{
    enum line_role role = match->rule->role;
    bool is_below_title = previous == ROLE_TITLE;
    bool belongs_above_title = role == ROLE_HEADER || role == ROLE_PC || role == ROLE_CODE;
    check->frame_count += role == ROLE_FRAME;
    if (role == ROLE_TITLE)
        check->title_follows_frames =
            check->frame_count > 1 && (previous == ROLE_FRAME || previous == ROLE_STACK_OPENS);
    else if (is_below_title && (role == ROLE_FRAME || role == ROLE_STACK_OPENS))
        host->is_in_order = true;
    else if (is_below_title && belongs_above_title && check->title_follows_frames)
        refuse_reversed(host);
    else if (role == ROLE_FRAME)
        check_call_order(check, host, previous, match);
}
