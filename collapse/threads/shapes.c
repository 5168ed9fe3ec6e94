#include "collapse/threads/shapes.h"

#include "common/profile/symbol.h"

#define DIGITS "0123456789"
#define HEX "0x[0-9a-f]++"
#define OFFSET "(?:\\+" HEX "(?:/" HEX ")?)?"
#define LINE ":(?<line>\\d++)"

/* Markdown may have put a blank after the "#". */
#define NUMBER "^# ?(?<number>\\d{1,9}) ++"

/* A kernel may hide the address, as 0, as a hash or as "(ptrval)". */
#define PROC_ADDRESS "^\\[<[^>]++>\\] "

/* "java.base@17/" or "app//". JRockit's "java/lang/Object.wait(" has a package, and no module. */
#define JAVA_MODULE "(?:(?!(?:\\w++/)++[^./(]++\\.[^.(]++\\()(?:[\\w.@+-]*+/(?!\\d))*+)?+"

/* "java.base@17/java.lang.Thread.run(Thread.java:840)", or with the module in the brackets */
#define JAVA_CALL                                                                                  \
    JAVA_MODULE "(?<function>[^\\s(.]++\\.[^(]++)"                                                 \
                "\\((?:(?:[^/)]*+/)*+(?<file>[^:)]++)" LINE ")?"

/* For a pattern that other text could match: it is tried only in a thread of its dialect. */
#define NEEDS_THREAD true

#define RSYSLOG_ROW 0

static const struct {
    enum dump_role role;
    enum dialect dialect;
    const char *first_bytes;
    const char *pattern;
    bool needs_thread;
    char needs_byte; /* one of NEEDED_BYTES, for a pattern that any first byte may start */
} rows[] = {
    /* rsyslog writes a message of many lines as one. */
    [RSYSLOG_ROW] = {DUMP_JOINED, NO_DIALECT, NULL, "(?<separator>#012)"},
    {DUMP_ENCODED, NO_DIALECT, "#\"", "=3D(?:(?<=\\w=3D)0x|(?<=\\bprio=3D)\\d)"},

    /* Java's locks come early for being frequent. Markdown may have made a list of them. */
    {DUMP_DETAIL, JAVA, "-*", "^[-*] ++(?:locked|parking|waiting|blocked|eliminated) ",
     NEEDS_THREAD},

    /* jcmd Thread.dump_to_file: #1 "main" */
    {DUMP_THREAD, JAVA, "#", "^#(?<id>\\d+) \"(?<name>.*)\"(?: virtual)?(?: (?<state>[A-Z_]+))?"},

    /* A sanitizer: "#1 0x55c8322df2d4 in main job.c:27:3", or with "(/usr/bin/job+0x12d4)" */
    {DUMP_FRAME, NUMBERED, "#",
     "^#(?<number>\\d{1,9}) " HEX " (?:in (?<function>.+?)(?<! at) | )"
     "(?:(?<file>[^\\s:=()]++)" LINE "(?::\\d++)?|\\((?<module>[^\\s()=]+)\\+" HEX "\\))"
     "(?: \\(BuildId: \\w++\\))?$"},
    {DUMP_LEAK, NO_DIALECT, "S", "^SUMMARY: \\w++: \\d++ byte\\(s\\) leaked"},
    /* gdb: "#1  0x000055c8322df2d4 in main (argc=1) at job.c:27" */
    {DUMP_GDB_FRAME, NUMBERED, "#", NUMBER HEX " in(?: ++|$)(?<function>.*)"},
    /* systemd-coredump: "#1  0x00007f970ae59fb2 raise (libc.so.6 + 0x3bfb2)" */
    {DUMP_FRAME, NUMBERED, "#",
     NUMBER HEX " (?<function>\\S++) \\((?|(?<module>[^\\s()]++)|(?<module>.+) \\+ " HEX ")\\)$"},
    /* eu-stack: "#1  0x000055c8322df2d4 - 1 main - /usr/bin/job" */
    {DUMP_FRAME, NUMBERED, "#",
     NUMBER HEX
     "(?: - 1(?= |$))? *+(?<function>(?!- ).*?|)(?:(?: |(?<= ))- (?<module>[^\\s\\d].*))?$"},
    /* No backtrace: one frame that drgn was asked for, and gdb's py-bt. */
    {DUMP_END, NO_DIALECT, "#", NUMBER "(?:at|Frame) 0x"},
    /* drgn: "#2  schedule+0x3b/0x80 (kernel/sched/core.c:7368:2)" */
    {DUMP_FRAME, NUMBERED, "#",
     NUMBER "(?<function>[\\w.]++)(?:" OFFSET " \\((?<file>[^\\s=:]++)" LINE
            "(?::\\d++)?\\)|\\+" HEX "\\S*)$"},
    /* gdb, for the innermost frame and the caller of an inlined one */
    {DUMP_GDB_FRAME, NUMBERED, "#", NUMBER "(?!\\[)(?=\\S++$|<|.*(?:\\(|::))(?<function>.*)"},
    {DUMP_GDB_FRAME, NUMBERED, "#", "^#(?<number>\\d{1,9})$", NEEDS_THREAD},
    /* gdb: Thread 2 (Thread 0x7f1c2a9ff6c0 (LWP 13075) "job"): */
    {DUMP_THREAD, NUMBERED, "T",
     "^Thread [\\d.]++ \\((?=Thread |LWP |[Pp]rocess )(?:.*?(?:LWP|rocess) (?<id>\\d++))?"
     "(?:[^\"]*+\"(?<name>.*)\")?"},
    {DUMP_THREAD, NUMBERED, "TS", "^(?:TID|Stack trace of thread) (?<id>\\d++):$"},
    {DUMP_PROCESS, NO_DIALECT, "P", "^(?|PID (?<id>\\d++) - |Process (?<id>\\d++): )"},
    {DUMP_CUT, NUMBERED, "(Be",
     "^(?:\\(More stack frames follow|Backtrace stopped: |eu-stack: (?:tid \\d+: shown "
     "max|dwfl_thread_getframes))",
     NEEDS_THREAD},
    {DUMP_SELECTION, NO_DIALECT, "([P",
     "^(?:\\(gdb\\) (?:f|fr|frame|up|down|t|thread)(?: \\d+)?$|\\[Switching to thread |"
     "Program terminated with signal )"},
    {DUMP_END, NO_DIALECT, "(", "^\\(gdb\\)"},
    {DUMP_PREFIXED, NO_DIALECT, "-", "^--++Type <[^>]++> [^-]++--++(?<rest>.*)"},

    /* lldb: "* thread #1, name = 'job', stop reason = signal SIGSTOP" */
    {DUMP_LLDB_THREAD, NUMBERED, "*t",
     "^(?:\\* )?thread #(?|\\d++[:,] tid = (?<id>\\w++)|(?<id>\\d++))(?=,|$)"
     "(?:.*?, name = '(?<name>.*?)'(?=,|$))?"},
    /*
     * "frame #1: 0x0000000100204a88 job`boil + 312", or "job`boil(n=3) at job.c:27:3 [opt]".
     * In older releases an inlined function follows its caller: "job`boil [inlined] warm".
     */
    {DUMP_FRAME, NUMBERED, "*f",
     "^(?:\\* )?frame #(?<number>\\d{1,9}): " HEX "(?: (?<module>[^`\\[]++)(?:\\[" HEX "\\]|`"
     "(?:.* \\[inlined\\] (?!\\[|at ))?(?<function>.+?)(?: \\+ \\d++)?"
     "(?: at (?<file>[^:()]++)(?:" LINE
     "(?::\\d++)?)?)?(?: \\[(?:opt|inlined|artificial)\\])*+)?)?$"},
    {DUMP_END, NO_DIALECT, "(", "^\\(lldb\\) ++(?:bt|th\\w* ++b)"},
    {DUMP_SELECTION, NO_DIALECT, "(P", "^(?:\\(lldb\\)|Process \\d++ stopped$)"},

    /* Rust: "thread 'main' (24195) panicked at job.rs:2:9:", a message, and "stack backtrace:" */
    {DUMP_THREAD, PENDING, "t", "^thread '(?<name>.*?)' (?:\\((?<id>\\d++)\\) )?panicked at "},
    {DUMP_START, RUST, "sS", "^[Ss]tack backtrace:$"},
    /* "6: job::fire", or in full "6:     0x5601b8b85d38 - job::fire::he965231f4b81f198" */
    {DUMP_FRAME, RUST, DIGITS,
     "^\\d++: ++(?:" HEX " - )?(?:<unknown>|(?<function>.+?)(?:::h[0-9a-f]{16})?)$", NEEDS_THREAD},
    {DUMP_SOURCE, RUST, "a", "^at (?<file>.+?)" LINE "(?::\\d++)?$", NEEDS_THREAD},
    {DUMP_GAP, RUST, "[", "^\\[\\.{3} omitted \\d++ frame", NEEDS_THREAD},
    {DUMP_END, RUST, "n", "^note: ", NEEDS_THREAD},

    /* jstack, and the ThreadInfo that servers print: "main" Id=1 RUNNABLE */
    {DUMP_THREAD, JAVA, "\"",
     "^\"(?!\\w++\": )(?<name>.*?)\" (?=#\\d|daemon |(?:os_)?prio=|[Ii]d=|tid=|- Thread t@)"
     "(?:(?:daemon )?(?:prio=\\d++ )?(?:#|[Ii]d=)(?<id>\\d++)(?: (?:in )?(?<state>[A-Z_]{3,}))?)?"},
    {DUMP_STATE, JAVA, "j", "^java\\.lang\\.Thread\\.State: (?<state>.*)"},
    {DUMP_FRAME, JAVA, "a", "^at ++" JAVA_CALL},
    /* A mailer has moved the brackets to the next line. */
    {DUMP_FRAME, JAVA, "a", "^at ++(?<function>[\\w$]++\\.[\\w$.<>]++)$", NEEDS_THREAD},
    /* "Mounted virtual thread #21": its frames follow its carrier's, but do not call them. */
    {DUMP_THREAD, JAVA, "M", "^Mounted (?<name>virtual thread) .*?#(?<id>\\d++)$"},
    /* jstack -F and jhsdb: "- java.lang.Object.wait(long) @bci=0, line=502" */
    {DUMP_THREAD, JAVA, "T", "^Thread (?<id>\\d++): \\(state = (?<state>\\w++)"},
    {DUMP_FRAME, JAVA, "-", "^- (?<function>[^\\s(]++)\\([^)]*+\\) @bci=", NEEDS_THREAD},
    /* The report of a deadlock shows a thread again, under "worker-1": */
    {DUMP_REPEAT, JAVA, "\"", "^\".*\":$"},

    /* jcmd Thread.dump_to_file -format=json, which writes each field and frame on its own line */
    {DUMP_PROCESS, NO_DIALECT, "\"", "^\"processId\": \"?(?<id>\\d++)"},
    {DUMP_THREAD, PENDING, "\"", "^\"tid\": \"?(?<id>\\d++)"},
    {DUMP_NAME, PENDING, "\"", "^\"name\": \"(?<name>.*)\",$", NEEDS_THREAD},
    {DUMP_STATE, PENDING, "\"", "^\"state\": \"(?<state>\\w++)", NEEDS_THREAD},
    {DUMP_START, JAVA, "\"", "^\"stack\": \\["},
    {DUMP_QUOTED, JAVA, "\"", "^\"(?<rest>[^\"(]++\\([^\"]*\\))\",?$", NEEDS_THREAD},

    /* Go: "goroutine 9 [chan receive, 4 minutes]:" */
    {DUMP_THREAD, GO, "g",
     "^(?<name>goroutine (?<id>\\d++)) [^\\[]*+\\[(?<state>.*)\\](?: \\{.*\\})?:$"},
    {DUMP_THREAD, GO, "r", "^(?<name>runtime stack):$"},
    {DUMP_CREATOR, GO, "c", "^created by \\S*\\."},
    {DUMP_GAP, GO, ".", "^\\.{3}\\d++ frames elided", NEEDS_THREAD},
    /* /debug/pprof/goroutine?debug=1: "3 @ 0x47e34e", then "#  0x47f3a4  main.f+0x24  f.go:95" */
    {DUMP_THREAD, GO_PROFILE, DIGITS, "^(?<count>\\d++) @ 0x"},
    {DUMP_FRAME, GO_PROFILE, "#",
     "^#\\s++" HEX "(?:\\s++(?<function>\\S.*)\\+" HEX "\\s++(?<file>.+)" LINE ")?$"},

    /* Python's faulthandler: "Thread 0x00007f11d2c45740 (most recent call first):" */
    {DUMP_THREAD, FAULTHANDLER, "TCS",
     "^(?:(?:Current t|T)hread (?<id>0x\\w++)(?: \\[(?<name>.*)\\])?|Stack(?!:))"
     "(?: \\(most recent call first\\)|:$)"},
    {DUMP_FRAME, FAULTHANDLER, "F",
     "^File \"?(?<file>[^\"]*?)\"?, line (?:(?<line>\\d++)|\\?++) in (?<function>.+)"},
    /* Python 3.14: Binary file "/srv/_wax.so", at wax_pour+0x1e [0x7f11d1a0321e] */
    {DUMP_START, FAULTHANDLER, "C", "^Current thread's C stack trace"},
    {DUMP_FRAME, FAULTHANDLER, "B",
     "^Binary file (?:\"(?<module>.*)\"|'<unknown>')(?:, at (?<function>\\S*)[+-]" HEX ")? \\["},
    {DUMP_CUT, FAULTHANDLER, "<", "^<truncated rest of calls>", NEEDS_THREAD},
    /* py-spy: Thread 4120 (idle): "MainThread" */
    {DUMP_THREAD, PY_SPY, "T",
     "^Thread (?:(?<id>\\w++) )?\\((?<state>(?:idle|active)[\\w+]*+)\\)(?:: \"(?<name>.*)\")?"},

    /* head and tail: "==> /proc/7/task/9/stack <==" */
    {DUMP_THREAD, PROC, "=", "^==> \\S*?(?<id>\\d++)/stack <==$"},
    /* Old kernels mark the end of a stack. */
    {DUMP_END, PROC, "[", PROC_ADDRESS "0xf++$"},
    {DUMP_FRAME, PROC, "[",
     PROC_ADDRESS "(?|(?<function>[^\\s+]++)\\+" HEX "/" HEX "|(?<function>" HEX "$))"},

    /* syslog and the journal, docker logs -t, Kubernetes, and the consoles of CI */
    {DUMP_PREFIXED, NO_DIALECT, "JFMASOND[" DIGITS,
     "^\\[?(?:\\w{3} [ \\d]\\d |\\d{4}-\\d\\d-\\d\\d[T ])?\\d\\d:\\d\\d:\\d\\d\\S*+"
     "(?:(?: \\S++)?? [\\w.@-]++\\[\\d++\\]:| std(?:out|err) F)?(?: (?:#011)?(?<rest>.*)|$)"},
    /* dmesg, where systemd-coredump writes if the journal has died */
    {DUMP_PREFIXED, NO_DIALECT, "[",
     "^\\[[^\\]]++\\](?: \\S++)?? [\\w.@-]++\\[\\d++\\]:(?<rest>.*)"},
    /* PyTorch: "[rank0]: "; Ray and vLLM: "(Worker pid=12) " */
    {DUMP_PREFIXED, NO_DIALECT, "[(",
     "^(?:\\[[a-z]++\\d++\\]:|\\([\\w.]* ?pid=\\d[^)]*+\\))(?<rest>.*)"},
    /* Compose: "web-1  | "; the Java Service Wrapper: "INFO | jvm 1 | 2024/01/02 03:04:05 | " */
    {DUMP_PREFIXED, NO_DIALECT, NULL, "^[\\w.-]++ ++\\|(?: jvm [^|]++\\|[^|]++\\|)?(?<rest>.*)",
     .needs_byte = '|'},
    /* A logger that quotes its message makes one line of Go's whole dump. */
    {DUMP_JOINED, GO, NULL, "(?<rest>goroutine \\d++ \\[[^\\]]{0,512}+\\]:(?<separator>\\\\n).*)",
     .needs_byte = '\\'},

    {DUMP_CUT, NO_DIALECT, ".", "^\\.{3}(?:additional frames elided|$)"},

    /* "main.fire(0xc000020100)", and Java's "Press.main(Press.java:20)" with no "at" */
    {DUMP_FRAME, GO, NULL, "^(?<function>\\S+)\\((?:[^()]*+\\)|(?:0x|\\{)[^()]*+)$", NEEDS_THREAD,
     '('},
    {DUMP_FRAME, JAVA, NULL, "^(?=\\S+\\()" JAVA_CALL, NEEDS_THREAD, '('},
    /*
     * py-spy: "run (threading.py:975)", or a native "read (libc.so.6)". Prose ends in brackets too,
     * so only a name of C++ may have blanks.
     */
    {DUMP_FRAME, PY_SPY, NULL,
     "^(?!\\w++: |\\[)(?=\\S++ ++\\(|operator |.*(?:::|\\w<))(?<function>.+?)(?<! ) ++\\((?:"
     "(?<file>[^()]+(?:\\(\\w++\\)[^()]*)?)" LINE "|(?<module><[^()]++|[^()\\s=]++))\\)$",
     NEEDS_THREAD, '('},
    {DUMP_FRAME, PY_SPY, NULL, "^(?<function>[\\w<>.]++) \\((?<file>[^()]+\\.py)" LINE "\\)$",
     .needs_byte = '('},
    {DUMP_SOURCE, GO, NULL, "^(?<file>.+?)" LINE "(?: \\+0x| [fp][pc]=|$)", NEEDS_THREAD},
    {DUMP_SOURCE, NUMBERED, NULL, "^(?<file>[^\\s:]++)" LINE "(?::\\d++)?$", NEEDS_THREAD},
    {DUMP_STRAY, GO, NULL, "^\\S+\\.(?:go|s):\\d++(?: \\+0x|$)"},
};

static const char needed_bytes[] = NEEDED_BYTES;

void dump_shapes_init(struct dump_shapes *shapes)
{
    *shapes = (struct dump_shapes){0};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        pattern_table_add(&shapes->table, rows[i].pattern, rows[i].first_bytes);
        for (enum dialect within = 0; within < DIALECTS; within++) {
            if (!rows[i].needs_thread || rows[i].dialect == within)
                shapes->rows_within[within] |= ROW_BIT(i);
        }
        if (rows[i].first_bytes || i == RSYSLOG_ROW)
            shapes->early_rows |= ROW_BIT(i);
        if (rows[i].needs_byte)
            shapes->rows_needing[strchr(needed_bytes, rows[i].needs_byte) - needed_bytes] |=
                ROW_BIT(i);
    }
}

void dump_shapes_deinit(struct dump_shapes *shapes)
{
    pattern_table_deinit(&shapes->table);
}

/* Rows that any first byte may start come last, so their bytes are sought only after a miss. */
struct dump_match dump_shapes_match(struct dump_shapes *shapes, struct str text,
                                    enum dialect within)
{
    size_t row;
    row_set early = shapes->rows_within[within] & shapes->early_rows;
    if (str_find_byte(text, '#') == STR_NOWHERE)
        early &= ~ROW_BIT(RSYSLOG_ROW);
    const struct pattern *groups = pattern_table_match(&shapes->table, early, text, &row);
    if (!groups) {
        row_set late = shapes->rows_within[within] & ~shapes->early_rows;
        for (size_t i = 0; needed_bytes[i]; i++) {
            if (str_find_byte(text, needed_bytes[i]) == STR_NOWHERE)
                late &= ~shapes->rows_needing[i];
        }
        groups = pattern_table_match(&shapes->table, late, text, &row);
    }
    if (!groups)
        return (struct dump_match){.role = DUMP_OTHER};
    return (struct dump_match){rows[row].role, rows[row].dialect, groups};
}

void dump_unquote(struct buffer *out, struct str text)
{
    for (size_t i = 0; i < text.len; i++) {
        i += text.data[i] == '\\' && i + 1 < text.len && !is_letter(text.data[i + 1]);
        buffer_add_byte(out, text.data[i]);
    }
}

/* Takes " at job.c:27" or " from /lib/libz.so" off the end of gdb's line. False if it has none. */
static bool take_gdb_origin(struct str *text, struct frame *frame)
{
    struct str rest = *text;
    struct str origin = str_take_last_word(&rest);
    struct str preposition = str_take_last_word(&rest);
    bool is_at = str_equal(preposition, STR("at"));
    if (is_at && is_digit(str_last(origin)) && str_contains(origin, STR(":")))
        frame_set_source(frame, origin);
    else if (str_equal(preposition, STR("from")) || (is_at && str_contains(origin, STR(".so"))))
        frame->module = origin; /* under a frame filter, gdb says "at" of a library too */
    else
        return false;
    *text = rest;
    return true;
}

bool gdb_frame_goes_on(struct str so_far, struct str next)
{
    if (str_ends_with(so_far, STR(" called>")) || take_gdb_origin(&so_far, &(struct frame){0}))
        return false;
    bool has_arguments = str_last(so_far) == ')' && str_contains(so_far, STR(" ("));
    if (!has_arguments || str_first(next) == '(')
        return true;
    struct str word = str_take_word(&next);
    return str_equal(word, STR("at")) || str_equal(word, STR("from"));
}

/* "??", "n/a", a bare address, and what else the tools print for a name that they lack. */
static bool lacks_symbol(struct str function)
{
    struct str address = function;
    return !function.len || str_first(function) == '?' || str_equal(function, STR("n/a")) ||
           str_equal(function, STR("()")) ||
           str_starts_with(function, STR("___lldb_unnamed_symbol")) ||
           (str_eat_prefix(&address, STR("0x")) && str_all(address, is_hex_digit));
}

/* "pthread_cond_wait@@GLIBC_2.3.2", but "read@plt" is another function than "read". */
static struct str without_version(struct str function)
{
    return str_ends_with(function, STR("@plt")) ? function
                                                : str_head(function, str_find_byte(function, '@'));
}

/* "java.lang.Thread.run" becomes "j.l.Thread.run". */
static void add_with_short_packages(struct buffer *out, struct str method)
{
    size_t class_end = str_find_last_byte(method, '.');
    size_t packages_end = str_find_last_byte(str_head(method, class_end), '.') + 1;
    for (struct str packages = str_head(method, packages_end); packages.len;) {
        buffer_add(out, str_head(str_take_until(&packages, '.'), 1));
        buffer_add_byte(out, '.');
    }
    buffer_add(out, str_skip(method, packages_end));
}

static void add_function(struct buffer *out, const struct frame *frame, enum dialect dialect,
                         const struct threads_settings *settings)
{
    struct str function = frame->function;
    bool is_as_elfutils = settings->style == AS_STACKCOLLAPSE_ELFUTILS;
    if (dialect == NUMBERED && !is_as_elfutils)
        function = without_version(str_trim_end(symbol_without_arguments(function)));

    bool has_module = !is_as_elfutils && !lacks_symbol(frame->module);
    if (lacks_symbol(function) && settings->style == AS_STACKCOLLAPSE_GDB)
        buffer_add(out, STR("??"));
    else if (lacks_symbol(function))
        frame_print_unnamed(out, has_module ? str_basename(frame->module) : STR(""), STR(""));
    else if (dialect == JAVA && settings->shortens_packages)
        add_with_short_packages(out, function);
    else
        buffer_add(out, function);
}

struct dump_frame dump_frame_read(const struct dump_match *match,
                                  const struct threads_settings *settings, struct sink *sink)
{
    struct dump_frame result = {.dialect = match->dialect, .is_gdb = match->role == DUMP_GDB_FRAME};
    uint64_t number = 0;
    str_to_u64(dump_group(match, "number"), &number);
    result.number = (uint32_t)number;

    struct frame parts = {.function = dump_group(match, "function")};
    if (result.is_gdb) {
        result.may_go_on = !take_gdb_origin(&parts.function, &parts);
    } else {
        parts.module = dump_group(match, "module");
        parts.file = dump_group(match, "file");
        parts.line = dump_group(match, "line");
    }

    struct buffer function = {0};
    add_function(&function, &parts, match->dialect, settings);
    struct frame frame = {.function = buffer_str(&function)};
    if (settings->source_lines && parts.line.len) {
        frame.file = parts.file;
        frame.line = parts.line;
    }
    result.name = sink_frame(sink, &frame);
    buffer_deinit(&function);
    return result;
}
