#include "collapse/kernel/unwrap/wrapper.h"

#include "common/base/memory.h"
#include "common/io/lines.h"

#define MAX_LAYERS 10

/* A logger stamps a line when it gets to it, which takes minutes on a machine that thrashes. */
#define MAX_LOGGER_DELAY 600

#define SECONDS_A_DAY (24 * 60 * 60)

#define DIGITS "0123456789"
#define CLOCK "(?<clock>\\d\\d:\\d\\d:\\d\\d)"
#define HOST "(?<host>\\w[\\w.:-]*+(?<!:))"
#define ISO_DATE "\\d{4}-\\d\\d-\\d\\d[T ]" CLOCK
#define CALLER "T\\d+|C\\d{1,5}"
#define LEVEL "(?i:emerg|alert|crit|err|error|warn|warning|notice|info|debug)"

/* A column that some loggers add: "kern.warn", "<kern.err>", "WARNING", "[info]", "<4>" */
#define SEVERITY "[<[]?(?:(?:kern|user|daemon|local\\d)[.:]\\w+|" LEVEL "|\\d(?=>))[]>]?"
#define UPTIME_AHEAD "\\[ *\\d+\\.\\d{6}\\]"
#define DMESG_AHEAD "(?=(?:<\\d>)?\\[(?: *\\d+\\.\\d+|[^\\]]*\\d\\d:\\d\\d:\\d\\d[^\\]]*)\\])"

/* What vendors attach to the time: "[3][812][adbd]", "[5 T1  d.]" */
#define VENDOR_TAGS "(?:\\[(?!<| *(?:" CALLER ")\\])[^\\]]+\\])*"

/*
 * Layers are peeled off the front, in any order, until none matches. The groups that are read:
 * host, caller, uptime or micros, clock or date, and foreign, which marks another program's line.
 */
static const struct {
    const char *first_bytes; /* what it can start with; NULL for a logger's prefix */
    const char *pattern;
    bool ends_logger;  /* only layers with first_bytes may follow this one */
    bool is_outermost; /* no other layer stands before it */
    bool may_be_noise; /* see host_may_be_noise in struct log_line */
} layers[] = {
    /* For speed alone: the commonest syslog prefixes, which later rows would take in two steps. */
    {"JFMASOND2",
     "^(?|[A-Z][a-z]{2} [ \\d]\\d " CLOCK "|\\d{4}-\\d\\d-\\d\\dT" CLOCK "\\S*+) (?!" SEVERITY
     " )" HOST " kernel:",
     .ends_logger = true},
    /* dmesg: "[   12.345678]", with -d "[   12.345678 <    0.000317>]"; Tizen: "[2-12.3456]" */
    {"[", "^\\[(?:\\d+-)? *(?<uptime>\\d+(?:[.,]\\d+|(?=\\.\\])))[^\\]]*\\]" VENDOR_TAGS},
    /* CONFIG_PRINTK_CALLER: "[ T123]", "[  C2]" */
    {"[", "^\\[ *(?<caller>" CALLER ")\\]"},
    /* dmesg -T and Talos: "[Fri Dec 25 10:37:04 2026]", "[2025-03-08T02:22:06.363Z]:" */
    {"[", "^\\[[^\\]]*?" CLOCK "[^\\]]*\\]:?"},
    /* dmesg -H and -dt: "[  +0.000317]", "[  -0.000002]", "[Dec25 10:37]", "[<    0.000317>]" */
    {"[", "^\\[(?:[ <+-]+\\d+[.,]\\d+>?|(?<date>[^\\]]+ \\d\\d:\\d\\d))\\]"},
    /* Android vendors: "(3)[812:adbd]", "[3:     adbd:  812]", "c3    812 " */
    {"(-.", "^[-.]?\\(\\d+\\)\\[\\d+:[^\\]]*\\]"},
    {"[", "^\\[\\d+:[^\\]]*: *\\d+\\]"},
    {"c", "^c\\d +\\d+ "},
    /* The priority, and the version of RFC 5424: "<4>", "<4>1 " */
    {"<", "^<\\d{1,3}>(?:1 (?=\\d{4}-))?"},
    /* XenServer names the priority. Its "INFO: " goes only where it hides a task's state. */
    {"EACWI", "^(?:EMERG|ALERT|CRIT|ERR|WARN|INFO(?=.*0x[0-9a-f]{8}$)): "},
    /* What quotes a line in a forum, a comment, a list or a report of abrt. */
    {"`\"[<#*:", "^(?:`+|\"(?=[[<])|\\[code\\]|<(?:pre|code)>|[#*] |:(?!:))"},
    /* A tab or line feed as /dev/kmsg and rsyslog escape it. */
    {"\\#", "^(?:\\\\x0[9a]|#01[12])+"},
    /* /dev/kmsg and extended netconsole, which may put the release first: "4,425,11755176,-;" */
    {DIGITS, "^(?:\\d+\\.[^ ,]+,)?\\d+,\\d+,(?<micros>\\d+),[^ ;,]*"
             "(?:,caller=(?<caller>" CALLER "))?[^ ;]*;"},
    /* "2026-12-25T10:37:05+00:00 ", and a host where netconsole leaves "kernel:" out. */
    {DIGITS,
     "^" ISO_DATE "\\S*(?: +(?=[\\d.]{7,} |[a-z\\d]\\S* +\\[<|\\S+ +" UPTIME_AHEAD ")" HOST ")?"},
    /* journalctl -o short-unix: "1709848746.001407 web01 ", where any word is a host. */
    {DIGITS, "^(?<date>\\d{10})\\.\\d+ (?:(?<host>\\S+) (?=kernel:))?"},
    /* What grep puts before a stack from /proc. The task stands for the caller. */
    {"/", "^/proc/(?:\\d+/task/)?(?<caller>\\d+)/stack:"},
    /* "web01 kernel: ", "kern.warn kernel: ", and RFC 5424's "web01 kernel - - - " */
    {NULL,
     "^(?:(?!" SEVERITY " |\\S*\\d\\d:\\d\\d:)(?<host>\\S+) +)?(?:(?:" SEVERITY "|\\w+\\.\\w+) +)?"
     "(?:kernel|vmunix)(?:\\[\\d*\\])?(?::| - - -)",
     .ends_logger = true},
    /* The columns of a log viewer: "01.03.26 09:14\tkernel\t" */
    {NULL, "^(?<date>[^\\t]*)\\tkernel\\t", .ends_logger = true},
    /* "CRON[18877]: " */
    {NULL, "^(?:\\S+ +)?(?<foreign>[\\w./@()-]+\\[\\d+\\]): "},
    /* dmesg -x and Talos: "kern  :warn  : ", "192.0.2.21: kern: warning: " */
    {NULL, "^(?:(?<host>\\S+): )?(?:kern|(?<foreign>user|daemon)) *: *[a-z]+ *:"},
    /* pdsh, parallel --tag, docker compose, kubectl --prefix; not a prompt, "rnel:" or cat -n. */
    {NULL,
     "^(?!(?:login|Password|ernel|rnel|nel|el|l):|\\d+[:\\s])"
     "(?|(?:\\w+@)?(?<host>\\w[\\w.-]*+)(?:: |\\t| +\\| )|\\[(?!" LEVEL
     "\\])(?<host>[a-z][\\w./-]*)\\] )" DMESG_AHEAD,
     .is_outermost = true},
    /* A bare word, or grep's file name: "n1 ", "n1/dmesg:", "n1.log-", "n1.log:12:" */
    {NULL,
     "^(?=[A-Za-z./][\\w./-]|(?:\\d+\\.){3})(?!(?:" SEVERITY "|kernel) )"
     "(?|(?<host>[\\w./-]*\\.\\w+)(?::\\d+:|-\\d+-)|(?<host>[\\w./-]+)(?::\\d+:|[:-]| "
     "+))" DMESG_AHEAD,
     .is_outermost = true, .may_be_noise = true},
    /* The first line of a paste, selected from within its time: "2.345678]" */
    {NULL, "^[\\w :.]*\\d\\]"},
    /* "Dec 25 10:37:05 web01 " in any language, OpenWrt's and journalctl -o short-full's dates. */
    {NULL, "^(?:\\S+ +){0,3}?" CLOCK "[.\\d]*(?: \\d{4}(?= )| [A-Z+-]\\w{2,4}(?= \\S+ kernel:))?"
           "(?: +(?!" SEVERITY " )" HOST "(?= ))?"},
    /* journalctl -o export and -o verbose. */
    {"M", "^MESSAGE="},
    /* Anything but a frame before a host: a prompt, a file name, a label. */
    {NULL, "^(?:(?!/0x| \\d\\d:\\d\\d:\\d\\d \\S+ kernel: .* kernel: ).)+? (?=\\S+ kernel: )"},
};

struct unwrapper {
    struct pattern_table layers;
    row_set inner_layers; /* those that may follow "kernel:" */
    row_set outermost_layers;
    row_set logger_layers; /* those with no first_bytes */
};

struct unwrapper *unwrapper_create(void)
{
    struct unwrapper *unwrapper = memory_new(1, sizeof *unwrapper);
    for (size_t i = 0; i < COUNT_OF(layers); i++) {
        pattern_table_add(&unwrapper->layers, layers[i].pattern, layers[i].first_bytes);
        if (layers[i].first_bytes && !layers[i].ends_logger)
            unwrapper->inner_layers |= ROW_BIT(i);
        if (!layers[i].first_bytes)
            unwrapper->logger_layers |= ROW_BIT(i);
        if (layers[i].is_outermost)
            unwrapper->outermost_layers |= ROW_BIT(i);
    }
    return unwrapper;
}

void unwrapper_destroy(struct unwrapper *unwrapper)
{
    pattern_table_deinit(&unwrapper->layers);
    free(unwrapper);
}

/* "10:37:05" */
static int64_t seconds_of_day(struct str clock)
{
    int64_t seconds = 0;
    for (uint64_t part; str_to_u64(str_take_until(&clock, ':'), &part);)
        seconds = seconds * 60 + (int64_t)part;
    return seconds;
}

static void read_layer(const struct pattern *layer, struct log_line *line)
{
    struct str host = pattern_named(layer, "host");
    struct str caller = pattern_named(layer, "caller");
    struct str clock = pattern_named(layer, "clock");
    struct str uptime = pattern_named(layer, "uptime");
    struct str whole = pattern_group(layer, 0);
    uint64_t number;

    if (host.len)
        line->host = host;
    if (caller.len && str_to_u64(str_skip(caller, !is_digit(caller.data[0])), &number))
        line->caller = (uint32_t)number * 2 + (caller.data[0] == 'C' ? 2 : 1);
    if (clock.len)
        line->time.of_day = seconds_of_day(clock);
    if (clock.len || pattern_named(layer, "date").len)
        line->date = whole;
    if (uptime.len)
        time_take_seconds(&uptime, &line->time.uptime);
    else if (str_to_u64(pattern_named(layer, "micros"), &number) && number <= INT64_MAX / 1000)
        line->time.uptime = (int64_t)number * 1000;

    line->message = str_trim_start(str_skip(line->message, whole.len));
    line->is_bare = false;
}

bool unwrapper_strip(struct unwrapper *unwrapper, struct str text, struct log_line *line)
{
    *line = (struct log_line){.time = {NO_TIME, NO_TIME}, .is_bare = true};
    return unwrapper_strip_next(unwrapper, text, line);
}

/* Every logger's prefix has a byte that is not plain, and most frames have none. */
static bool is_plain_byte(char c)
{
    return c != ':' && c != ']' && c != '\t' && c != '-';
}

bool unwrapper_strip_next(struct unwrapper *unwrapper, struct str text, struct log_line *line)
{
    line->message = str_trim(text);
    row_set candidates = ALL_ROWS;
    for (size_t count = 0, row; count < MAX_LAYERS; count++) {
        struct str unquoted = line_unquote(line->message, true);
        line->is_bare &= unquoted.len == line->message.len;
        line->message = str_trim_start(unquoted);
        if ((candidates & unwrapper->logger_layers) && str_all(line->message, is_plain_byte))
            candidates &= ~unwrapper->logger_layers;
        const struct pattern *layer = pattern_table_match(
            &unwrapper->layers, candidates, str_head(line->message, MAX_MATCHED), &row);
        if (!layer)
            break;
        if (pattern_named(layer, "foreign").len)
            return false;
        read_layer(layer, line);
        line->host_may_be_noise |= layers[row].may_be_noise;
        candidates &= ~unwrapper->outermost_layers;
        if (layers[row].ends_logger)
            candidates = unwrapper->inner_layers;
    }
    return true;
}

bool log_time_is_apart(struct log_time earlier, struct log_time later, bool is_mid_report)
{
    if (earlier.uptime != NO_TIME && later.uptime != NO_TIME)
        return llabs(later.uptime - earlier.uptime) / NS_PER_SECOND > MAX_PAUSE;
    if (earlier.of_day == NO_TIME || later.of_day == NO_TIME)
        return false;
    int64_t pause = llabs(later.of_day - earlier.of_day);
    int64_t longest = is_mid_report ? MAX_LOGGER_DELAY : MAX_PAUSE;
    return pause > longest && pause < SECONDS_A_DAY - longest;
}

bool log_time_is_new_boot(struct log_time earlier, struct log_time later)
{
    if (earlier.uptime == NO_TIME || later.uptime == NO_TIME)
        return false;
    int64_t before = earlier.uptime / NS_PER_SECOND;
    int64_t after = later.uptime / NS_PER_SECOND;
    return before - after > MAX_PAUSE || after < before / 2;
}

/* Whether the text before "[pid]: " ends in the name of a program. */
static bool names_other_program(struct str before)
{
    /* The kernel prints such names too. Here the last colon is a clock's, not that of "kernel:". */
    const char *colon = memrchr(before.data, ':', before.len);
    return colon && is_word(str_last(before)) && is_digit(colon[1]) &&
           !str_ends_with(before, STR("kernel"));
}

/* The length of a leading "Dec 25 10:37:05 " or "2026-12-25T10:37:05+00:00 ", or 0. */
static size_t syslog_date_length(struct str text)
{
    size_t len = strlen("Dec 25 10:37:05 ");
    if (text.len <= len)
        return 0;
    if (text.data[9] == ':' && text.data[12] == ':' && text.data[15] == ' ')
        return len;
    return text.data[4] == '-' && text.data[10] == 'T' ? str_take_until(&text, ' ').len + 1 : 0;
}

static bool is_not_word(char c)
{
    return !is_word(c);
}

/* Finds the host in the text before the uptime. True if that text can hold no message. */
static bool find_host(struct str before, struct str *host)
{
    if (!str_eat_suffix(&before, STR(" kernel: "))) {
        bool is_priority = before.len == strlen("<4>") && str_first(before) == '<';
        *host = is_priority ? STR("") : str_take_last_word(&before);
        str_take_last_while(host, is_not_word);
        return is_priority || (!host->len && !before.len);
    }
    size_t date = syslog_date_length(before);
    *host = date ? str_skip(before, date) : str_take_last_word(&before);
    return date && str_find_byte(*host, ' ') == STR_NOWHERE;
}

void glance_at_line(struct str text, struct line_glance *glance)
{
    *glance = (struct line_glance){.seconds_up = NO_TIME};
    const char *open = text.len ? memchr(text.data, '[', text.len) : NULL;
    if (!open)
        return;
    const char *end = text.data + text.len;
    const char *at = open + 1;
    while (at < end && *at == ' ')
        at++;
    const char *digits = at;
    uint32_t number = 0;
    while (at < end && is_digit(*at))
        number = number * 10 + (uint32_t)(*at++ - '0');
    if (at == digits)
        return;

    struct str before = {text.data, (size_t)(open - text.data)};
    struct str after = {at, (size_t)(end - at)};
    size_t decimals = strlen(".000000");
    if (str_starts_with(after, STR("]: "))) {
        glance->is_foreign = digits == open + 1 && names_other_program(before);
    } else if (after.len > decimals && at[0] == '.' && at[decimals] == ']') {
        glance->seconds_up = number;
        if (find_host(before, &glance->host))
            glance->prefix_len = (size_t)(at - text.data) + decimals;
    }
}

bool line_ends_in_frame(struct str text)
{
    /* Most lines have neither "/0x90" nor "[xfs]" in their last bytes. One branch tells so. */
    char tail __attribute__((vector_size(8)));
    if (text.len < sizeof tail)
        return false;
    memcpy(&tail, text.data + text.len - sizeof tail, sizeof tail);
    if (!(uint64_t)((tail == '/') | (tail == ']')))
        return false;

    if (str_last(text) == ']')
        text = str_trim_end(str_head(text, str_find_last_byte(text, '[')));
    return str_take_last_while(&text, is_hex_digit).len && str_eat_suffix(&text, STR("/0x")) &&
           str_take_last_while(&text, is_hex_digit).len && str_ends_with(text, STR("+0x"));
}
