#include "common/input/detect.h"

#include "common/base/memory.h"
#include "common/base/pattern.h"
#include "common/io/lines.h"

#define FIRST_LINES 2000

/* If this many first lines are plainly of the expected kind, no more are tested. */
#define CONVINCING_LINES 20

/* Of a longer line only the two ends are tested, which bounds the backtracking. */
#define MAX_TESTED 512

/* How many bytes the pattern for a file's start sees. */
#define MAX_START 4096
#define UTF16_TESTED 16

/* What trace-cmd prints for any trace, so that it is neither a clue nor foreign text. */
#define TRACE_HEADER "^(?:cpus=\\d+|CPU \\d+ is empty|version = \\d+)$"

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

const struct signature trace_dat_signature = {
    .verdict = "this is trace.dat; use collapse-tracecmd or collapse-ftracelat, or print it with "
               "trace-cmd report",
    .magics = (const char *const[]){"\027\010Dtracing", NULL},
};

static const struct signature utf16 = {
    .verdict = "this is UTF-16; convert it with iconv -f UTF-16 -t UTF-8",
    .magics = (const char *const[]){"\377\376", "\376\377", NULL},
};

static const struct signature carriage_returns = {
    .verdict = "the lines end in CR alone; convert them with tr '\\r' '\\n'",
};

/* The kinds of input that have no format of their own, each with what to do instead. */
static const struct signature *const other_signatures[] = {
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
    &trace_dat_signature,
    STARTING("this is a heap snapshot of V8, which has objects and no stacks; record with "
             "node --heap-prof",
             "^\\{\"snapshot\":\\{\"meta\":"),
    STARTING("this is a profile of Firefox or samply; open it with speedscope, export it, and use "
             "collapse-json",
             "^\\{\"meta\":\\{.*\"(?:stackwalk|preprocessedProfileVersion)\":"),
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
    BINARY("this is XML, and no flame graph; give the tool's plain text", "<?xml "),
    NULL,
};

struct kind_votes {
    const struct signature *signature;
    size_t proofs;
    size_t looks; /* lines that match any of its clues */
};

struct clue_row {
    struct kind_votes *candidate;
    enum clue_rank rank;
};

struct vote {
    const struct signature *expected;
    ARRAY(struct kind_votes) candidates;
    struct pattern_table clues;
    struct clue_row rows[MAX_PATTERN_ROWS];
    struct pattern *trace_header;
    size_t unknown_lines;
    const struct signature *logged; /* a kind of which a log has proof */
};

static void add_clues(struct vote *vote, struct kind_votes *candidate, enum clue_rank rank)
{
    for (const struct clue *clue = candidate->signature->clues; clue && clue->pattern; clue++) {
        if (clue->rank != rank)
            continue;
        vote->rows[vote->clues.count] = (struct clue_row){candidate, rank};
        pattern_table_add(&vote->clues, clue->pattern, NULL);
    }
}

static void vote_init(struct vote *vote)
{
    *vote = (struct vote){.trace_header = pattern_builtin(TRACE_HEADER)};
    for (const struct signature *const *each = format_signatures; *each; each++)
        array_push(&vote->candidates, {.signature = *each});
    for (const struct signature *const *each = other_signatures; *each; each++)
        array_push(&vote->candidates, {.signature = *each});
    array_push(&vote->candidates, {.signature = &folded_signature});

    for (enum clue_rank rank = 0; rank < CLUE_RANKS; rank++) {
        array_for_each(candidate, &vote->candidates)
            add_clues(vote, candidate, rank);
    }
}

static void vote_deinit(struct vote *vote)
{
    array_deinit(&vote->candidates);
    pattern_table_deinit(&vote->clues);
    pattern_destroy(vote->trace_header);
}

static bool is_text_byte(char c)
{
    return (unsigned char)c >= ' ' || c == '\t';
}

/* A frame may be named like a magic, but binary data has no line of text that ends in a count. */
static bool starts_with_folded_line(struct str start)
{
    struct str line = lines_take(&start);
    struct str count = str_take_last_word(&line);
    if (!is_digit(str_first(count)) || !is_digit(str_last(count)) || !line.len)
        return false;
    str_take_while(&line, is_text_byte);
    return !line.len;
}

/* A copy with no colour escapes or stray NULs. The caller frees it. */
static struct buffer scrubbed(struct str start)
{
    struct buffer clean = {0};
    buffer_add(&clean, start);
    if (clean.data && lines_survey(start).needs_scrub)
        clean.len = lines_scrub(clean.data, clean.len);
    return clean;
}

static bool matches_once(const char *source, struct str text)
{
    struct pattern *pattern = pattern_builtin(source);
    bool matches = pattern_match(pattern, text);
    pattern_destroy(pattern);
    return matches;
}

static bool is_document(const char *source, struct str start)
{
    str_eat_prefix(&start, STR(BYTE_ORDER_MARK));
    if (!strchr("{[< \t\r\n\033", str_first(start)))
        return false;
    struct buffer clean = scrubbed(str_head(start, READER_BLOCK_SIZE));
    bool matches = matches_once(source, buffer_str(&clean));
    buffer_deinit(&clean);
    return matches;
}

static bool starts_like(const struct signature *signature, struct str start)
{
    for (const char *const *magic = signature->magics; magic && *magic; magic++) {
        if (str_starts_with(start, str_from(*magic)) && !starts_with_folded_line(start))
            return true;
    }
    if (signature->document)
        return is_document(signature->document, start);
    if (signature->start)
        return matches_once(signature->start, str_head(start, MAX_START));
    return signature->is_start && signature->is_start(start);
}

/* With no byte order mark, UTF-16 still shows in that every other byte is NUL. */
static bool has_alternate_nuls(struct str start)
{
    if (start.len < UTF16_TESTED)
        return false;
    for (size_t i = 1; i < UTF16_TESTED; i++) {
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

/* The kind that the first bytes give away, or NULL. */
static const struct signature *find_by_start(const struct vote *vote, struct str start,
                                             const char *path)
{
    if (str_starts_with(start, STR(ZSTD_MAGIC)) &&
        str_starts_with(str_basename(str_from(path)), STR("heaptrack.")))
        return &heaptrack;
    array_for_each(candidate, &vote->candidates) {
        if (starts_like(candidate->signature, start))
            return candidate->signature;
    }
    if (has_alternate_nuls(start))
        return &utf16;
    return has_only_carriage_returns(start) ? &carriage_returns : NULL;
}

static void count_line(struct vote *vote, struct str line)
{
    char ends[MAX_TESTED];
    if (line.len > sizeof ends) {
        size_t half = sizeof ends / 2;
        memcpy(ends, line.data, half);
        memcpy(ends + half, line.data + line.len - half, half);
        line = (struct str){ends, sizeof ends};
    }

    bool is_comment = str_first(line) == '#';
    size_t index;
    if (!pattern_table_match(&vote->clues, ALL_ROWS, line, &index)) {
        vote->unknown_lines += !is_comment && !pattern_match(vote->trace_header, line);
        return;
    }
    struct clue_row row = vote->rows[index];
    row.candidate->proofs += row.rank == CLUE_PROOF || row.rank == CLUE_CONTENT;
    row.candidate->looks += !is_comment || row.rank <= CLUE_LAYOUT;
}

/* Headings and lines with only the layout stand among the proofs. Folded text has no proofs. */
static bool are_as_expected(const struct vote *vote, size_t lines)
{
    array_for_each(candidate, &vote->candidates) {
        bool is_folded = candidate->signature == &folded_signature;
        if (candidate->signature == vote->expected)
            return (is_folded ? candidate->looks : 2 * candidate->proofs) >= lines;
    }
    return false;
}

static void count_lines(struct vote *vote, struct str start, size_t max_lines)
{
    struct buffer clean = scrubbed(start);
    size_t count = 0;
    for (struct str rest = buffer_str(&clean); rest.len && count < max_lines;) {
        struct str line = lines_take(&rest);
        count += str_first(line) != '#'; /* `perf script --header -I` has thousands */
        if (line.len)
            count_line(vote, line);
        if (count == CONVINCING_LINES && are_as_expected(vote, count))
            break;
    }
    buffer_deinit(&clean);
}

/* A log may quote a few lines of another kind. They prove that kind only if they outnumber it. */
static void discount_log_messages(struct vote *vote)
{
    size_t log_lines = 0;
    array_for_each(candidate, &vote->candidates)
        log_lines += candidate->signature->is_log ? candidate->looks : 0;
    array_for_each(candidate, &vote->candidates) {
        if (!candidate->signature->is_dense || candidate->proofs >= log_lines)
            continue;
        if (candidate->proofs && candidate->signature->may_be_logged)
            vote->logged = candidate->signature;
        candidate->proofs = 0;
    }
}

static size_t strength(const struct kind_votes *candidate)
{
    return candidate->proofs && candidate->signature->has_priority ? SIZE_MAX : candidate->proofs;
}

static const struct signature *best_proven(const struct vote *vote, const struct signature *except)
{
    struct kind_votes best = {0};
    array_for_each(candidate, &vote->candidates) {
        if (except && (candidate->signature == except || candidate->signature == except->resembles))
            continue;
        if (strength(candidate) > strength(&best))
            best = *candidate;
    }
    return best.signature;
}

static const struct signature *most_likely(const struct vote *vote)
{
    size_t lines = vote->unknown_lines;
    array_for_each(candidate, &vote->candidates)
        lines += candidate->looks;
    struct kind_votes best = {.looks = vote->unknown_lines};
    array_for_each(candidate, &vote->candidates) {
        /* The reader of folded text refuses a file in which most lines are something else. */
        bool is_too_few = candidate->signature == &folded_signature && 2 * candidate->looks < lines;
        if (candidate->looks > best.looks && !is_too_few)
            best = *candidate;
    }
    return best.signature;
}

static struct detection judge(struct vote *vote)
{
    discount_log_messages(vote);
    const struct signature *proven = best_proven(vote, NULL);
    const struct signature *likely = most_likely(vote);

    /* Any text can be a frame's name, so in folded stacks a proof proves nothing. */
    if (!proven || likely == &folded_signature)
        return (struct detection){.kind = likely,
                                  .other = likely && likely->is_log ? vote->logged : NULL,
                                  .has_text = likely || vote->unknown_lines};
    const struct signature *other = best_proven(vote, proven);
    return (struct detection){proven, other ? other : vote->logged, .is_proven = true,
                              .has_text = true};
}

static struct detection detect(struct source *source, size_t size, size_t max_lines,
                               const struct signature *expected)
{
    struct vote vote;
    vote_init(&vote);
    vote.expected = expected;
    struct str start = source_peek(source, size);
    struct detection found = {.kind = find_by_start(&vote, start, source->name)};
    if (!found.kind) {
        size_t last_end = start.len == size ? str_find_last_byte(start, '\n') : STR_NOWHERE;
        count_lines(&vote, str_head(start, last_end), max_lines);
        found = judge(&vote);
    }
    vote_deinit(&vote);
    return found;
}

bool detect_magic(struct source *source, const struct signature *kind)
{
    return starts_like(kind, source_peek(source, MAX_START));
}

struct detection detect_source(struct source *source, const struct signature *expected)
{
    return detect(source, READER_BLOCK_SIZE, FIRST_LINES, expected);
}

struct detection detect_source_deeply(struct source *source, size_t size)
{
    return detect(source, size, SIZE_MAX, NULL);
}
