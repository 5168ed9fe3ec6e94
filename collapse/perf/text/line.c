#include "collapse/perf/text/line.h"

#include "collapse/perf/text/frame_line.h"
#include "common/io/lines.h"

/* `-F ip,sym` with no call chains: each line is a sample, and has one blank for the tab. */
bool perf_line_is_lone_frame(struct str line)
{
    struct str rest = line;
    str_take_word(&rest);
    return str_first(line) == ' ' && line.len - rest.len == strlen(" ffffffff81000cb2");
}

/* Outside a sample, "dd 2201" is no frame, though it starts with a hex number. */
bool perf_line_is_sure_frame(struct str line)
{
    struct frame_line parsed;
    return frame_line_parse(line, &parsed) &&
           (str_first(line) == '\t' || starts_with_address_column(line) || parsed.frame.module.len);
}

static bool is_comment(struct str line)
{
    return str_equal(line, STR("#")) || str_starts_with(line, STR("# "));
}

bool perf_line_is_sure_header(struct str line, struct header *header)
{
    return str_first(line) != '\t' && !is_comment(line) && header_parse(line, header);
}

/* "\t\t[0/net: 4/0xf0000000, 1/uts: ...", below a PERF_RECORD_NAMESPACES. */
static bool lists_namespaces(struct str line)
{
    return str_starts_with(line, STR("\t\t")) && str_contains(line, STR("/0x"));
}

/* "#timer" may be a comm, so comments are known only once the line is no header. "|" is source. */
bool perf_line_says_nothing(struct str line)
{
    return line.data[0] == '#' || line.data[0] == '|' || lists_namespaces(line);
}

/* Nothing stays open before a sure header, nor at the blank line below a chain. */
size_t perf_lines_find_cut(struct str lines)
{
    size_t blank = 0; /* where the line below starts, if it is blank */
    for (size_t start = lines.len; start > 0;) {
        start = str_find_last_byte(str_head(lines, start - 1), '\n') + 1;
        struct str rest = str_skip(lines, start);
        struct str line = lines_take(&rest);
        struct header header;
        if (line.len && perf_line_is_sure_header(line, &header))
            return start;
        if (blank && perf_line_is_sure_frame(line))
            return blank;
        blank = line.len ? 0 : start;
    }
    return 0;
}
