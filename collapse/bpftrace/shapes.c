#include "collapse/bpftrace/shapes.h"

#include "common/base/memory.h"

/* No line of the table is this long, and it bounds the backtracking. */
#define MAX_READ 256

#define QUOTED_PRINTABLE_WIDTH 76

#define DIGITS "0123456789"
#define COUNT "(?<count>\\d++)"

static const struct {
    enum tracer_role role;
    const char *first_bytes;
    const char *pattern;
} rows[] = {
    /* profile and offcputime: "-                dd (25036)"; stackcount: "dd [25036]" */
    {TRACER_TASK, "-", "^- ++(?|b'(?<name>.*)' |(?<name>.+) |)\\(\\d+\\)$"},
    {TRACER_TASK, NULL, "^(?|b'(?<name>.*)'|(?<name>.{1,15})) \\[\\d+\\]$"},
    {TRACER_SEPARATOR, "-", "^(?<name>--) +--$"},
    {TRACER_SEPARATOR, "-", "^(?<name>-)(?:-| +-)?$"},
    /* offwaketime and wakeuptime, where the two tasks are the ends of the stack */
    {TRACER_SEPARATOR, "wt", "^(?:waker|target): ++(?<name>.*?)(?:(?: |(?<= ))\\d++)?$"},

    {TRACER_REPORT, "[", "^\\[[\\d:]+\\] Top \\d+ stacks with outstanding allocations:"},
    {TRACER_ALLOCATION, DIGITS, "^" COUNT " bytes in \\d+ allocations from stack$"},
    {TRACER_DETAIL, "a", "^addr = \\w+ size = \\d+$"},
    {TRACER_DETAIL, "<", "^<no \\w+ backtrace at "},

    /* bpftrace: "[1K, 2K)   12 |@@@   |"; DTrace: "1024 |@@@   12" */
    {TRACER_BUCKET, "[(", "^[\\[(][^\\])]*[\\])] +" COUNT " \\|"},
    {TRACER_BUCKET, DIGITS "-<>=", "^[<>= ]*-?\\d+ \\|@* +" COUNT "$"},
    {TRACER_HISTOGRAM, "v", "^value +-+ Distribution -+ count$"},

    {TRACER_UNIT, "T", "^Tracing [\\w -]+ time \\((?<name>\\w+)\\)"},
    {TRACER_LOSS, "L", "^Lost " COUNT " events$"},
    {TRACER_LOSS, "W", "^WARNING: " COUNT " stack traces .*not be displayed"},
    {TRACER_LOSS, "d", "^dtrace: " COUNT " [\\w ]*drops? on CPU"},

    /* DTrace's "0  64091   :tick-60s", the time of an interval, and a paste's fences and cuts */
    {TRACER_TEXT, DIGITS, "^(?:\\d+ +\\d+ +\\S*:\\S+|[\\d:]{8})$"},
    {TRACER_TEXT, "CD`.[", "^(?:CPU +ID +FUNCTION:NAME|Detaching\\.+|```\\w*|\\[?\\.{3}\\]?)$"},
};

void tracer_shapes_init(struct pattern_table *shapes)
{
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        pattern_table_add(shapes, rows[i].pattern, rows[i].first_bytes);
}

struct tracer_line tracer_shapes_classify(struct pattern_table *shapes, struct str line)
{
    struct str text = str_trim_start(line);
    size_t row;
    const struct pattern *groups =
        text.len <= MAX_READ ? pattern_table_match(shapes, ALL_ROWS, text, &row) : NULL;
    if (!groups)
        return (struct tracer_line){.role = TRACER_OTHER};
    return (struct tracer_line){rows[row].role, pattern_named(groups, "name"),
                                pattern_named(groups, "count")};
}

/* Of stats(), "count 5, average 3, total 15" or "{ .count = 5, .average = 3, .total = 15 }". */
struct str tracer_total_of_stats(struct str value)
{
    if (!str_contains(value, STR("total ")))
        return value;
    str_eat_suffix(&value, STR(" }"));
    return str_take_last_word(&value);
}

bool tracer_is_encoded(struct str line)
{
    return str_ends_with(line, STR(",=20")) || str_ends_with(line, STR("=3D=20")) ||
           (line.len == QUOTED_PRINTABLE_WIDTH && str_last(line) == '=' &&
            !str_ends_with(line, STR(" =")));
}

bool tracer_is_count(struct str text)
{
    str_eat_prefix(&text, STR("-"));
    return str_all(text, is_digit);
}

/* Where a paste has lost its indent, a frame still differs from prose. */
bool tracer_may_be_frame(struct str line)
{
    if (is_blank(str_first(line)) || str_contains(line, STR("+0x")) || str_contains(line, STR("`")))
        return true;
    bool is_one_word = !str_contains(line, STR(" ")) && !str_contains(line, STR("="));
    return is_one_word && str_last(line) != ':' &&
           !str_equal(line, STR("done")); /* memleak's last line */
}
