#include "common/input/other_kinds.h"

#include "common/io/lines.h"

#define BINARY(text, ...)                                                                          \
    (&(const struct signature){.verdict = text, .magics = (const char *const[]){__VA_ARGS__, NULL}})

#define STARTING(text, pattern) (&(const struct signature){.verdict = text, .start = pattern})

#define ZSTD_MAGIC "\050\265\057\375"

static const struct signature heaptrack = {
    .verdict = "this is heaptrack's own file; fold it with heaptrack_print -f FILE -F out.folded",
    .start = "^v [0-9a-f]++(?: \\d++)?\\n[XxIs] ",
};

static const struct signature perf_report = {
    .verdict = "this is perf report output; use perf script | collapse-perf",
    .clues =
        (const struct clue[]){
            {CLUE_PROOF, "^# Samples: .* of events? '|^# (?:Overhead|Children +Self) "},
            {0},
        },
};

static const struct signature bpftrace_json = {
    .verdict = "this is bpftrace's JSON; run bpftrace without -f json, and use collapse-bpftrace",
    .clues =
        (const struct clue[]){
            {CLUE_PROOF, "^\\{\"type\": \"(?:attached_probes|map)\", "},
            {0},
        },
};

static const struct signature utf16 = {
    .verdict = "this is UTF-16; convert it with iconv -f UTF-16 -t UTF-8",
    .magics = (const char *const[]){"\377\376", "\376\377", NULL},
};

static const struct signature carriage_returns = {
    .verdict = "the lines end in CR alone; convert them with tr '\\r' '\\n'",
};

const struct signature *const other_signatures[] = {
    &perf_report,
    &bpftrace_json,
    &utf16,
    &heaptrack,
    STARTING("this is callgrind output, which has no whole stacks; open it with kcachegrind",
             "^(?:# callgrind format\\r?\\n|(?:(?:#.*+|(?:version|creator|pid|cmd|part|thread|desc|"
             "positions|event): .*+|\\r?)\\n)*+events: [A-Za-z])"),
    STARTING("this is a JFR recording; fold it with async-profiler's jfrconv -o collapsed",
             "^FLR\\0"),
    /* The words 0, 3 and 0, of 8 or 4 bytes and in either byte order. */
    STARTING("this is a CPU profile of gperftools; use go tool pprof -proto BINARY FILE | "
             "collapse-pprof",
             "^(?:\\0{8}\\x03\\0{15}|\\0{4}\\x03\\0{7}|\\0{15}\\x03\\0{8}|\\0{7}\\x03\\0{4})"),
    /* Python's marshal, of a dict whose first key is a tuple of three. */
    STARTING("this is the output of cProfile, which has no whole stacks; flameprof --format=log "
             "estimates them, and py-spy record -f raw records them",
             "^[{\\xfb][()\\xa8\\xa9]\\x03"),
    STARTING("this is jcmd's JSON on one line; use jq . FILE | collapse-threads",
             "^\\{ ?\"threadDump\": ?\\{ ?\""),
    BINARY("this is trace.dat; print it with trace-cmd report", "\027\010Dtracing"),
    BINARY("this is xz data; pipe it through xz -dc", "\3757zXZ"),
    BINARY("this is zstd data; pipe it through zstd -dc", ZSTD_MAGIC),
    BINARY("this is bzip2 data; pipe it through bzip2 -dc", "BZh91AY"),
    BINARY("this is lz4 data; pipe it through lz4 -dc", "\004\042\115\030"),
    BINARY("this is gzip data inside gzip data; pipe it through gzip -dc", "\037\213\010"),
    BINARY("this is a zip archive; pipe it through unzip -p", "PK\003\004"),
    BINARY("this is a journal file; print it with journalctl -k --file", "LPKSHHRH"),
    BINARY("this is a crash dump; open it with crash, and save `foreach bt`", "KDUMP   "),
    BINARY("this is an ELF file; if it is a vmcore, open it with crash and save `foreach bt`",
           "\177ELF"),
    BINARY("this is XML or SVG; give the stacks that it was made from", "<?xml "),
    NULL,
};

/* With no byte order mark, UTF-16 still shows in that every other byte is NUL. */
static bool has_alternate_nuls(struct str start)
{
    enum {
        TESTED = 16
    };
    if (start.len < TESTED)
        return false;
    for (size_t i = 1; i < TESTED; i++) {
        if ((start.data[i] == '\0') == (start.data[i - 1] == '\0'))
            return false;
    }
    return true;
}

static bool has_only_carriage_returns(struct str start)
{
    str_take_last_while(&start, is_line_padding);
    return str_find_byte(start, '\n') == STR_NOWHERE && str_find_byte(start, '\r') != STR_NOWHERE;
}

const struct signature *other_kind_of(const struct signature *kind, struct str start,
                                      const char *path)
{
    if (str_starts_with(start, STR(ZSTD_MAGIC)) &&
        str_starts_with(str_basename(str_from(path)), STR("heaptrack.")))
        return &heaptrack;
    if (kind)
        return kind;
    if (has_alternate_nuls(start))
        return &utf16;
    return has_only_carriage_returns(start) ? &carriage_returns : NULL;
}
