#include "collapse/perf/text/header.h"

/* Columns that hold numbers differ in width, counted here with the blank before them. */
#define ADDRESS_WIDTH 17
#define PERIOD_WIDTH 10
#define MIN_ID_WIDTH 6
#define BARE_CPU_WIDTH 4

struct word {
    struct str text;
    size_t start; /* of the blanks before it */
    size_t end;
};

static struct word word_at(struct str line, size_t start)
{
    size_t end = start;
    while (end < line.len && is_blank(line.data[end]))
        end++;
    size_t first = end;
    while (end < line.len && !is_blank(line.data[end]))
        end++;
    return (struct word){str_slice(line, first, end), start, end};
}

static size_t width_of(struct word word)
{
    return word.end - word.start;
}

static bool is_address(struct word word)
{
    return width_of(word) >= ADDRESS_WIDTH && word.text.len < ADDRESS_WIDTH &&
           str_all(word.text, is_hex_digit);
}

/* "4100.070707:" */
static bool is_time(struct str word)
{
    return str_eat_suffix(&word, STR(":")) && str_take_while(&word, is_digit).len &&
           str_eat_prefix(&word, STR(".")) && str_all(word, is_digit);
}

/* "cycles:", but not the labels in " ilen: 2 insn: 0f 05". */
static bool is_event(struct str word)
{
    return word.len > 1 && str_last(word) == ':' && !str_equal(word, STR("ilen:")) &&
           !str_equal(word, STR("insn:"));
}

/* "sched:sched_switch:" */
static bool is_tracepoint(struct str word)
{
    return str_take_while(&word, is_word).len && str_eat_prefix(&word, STR(":")) &&
           str_take_while(&word, is_word).len && str_equal(word, STR(":"));
}

/* "[001]", or "[-01]" where none was recorded. */
static bool is_cpu(struct str word)
{
    if (!str_eat_prefix(&word, STR("[")) || !str_eat_suffix(&word, STR("]")))
        return false;
    str_eat_prefix(&word, STR("-"));
    return str_all(word, is_digit);
}

/* A thread that has exited is -1. */
static bool is_id(struct str word)
{
    return str_all(word, is_digit) || str_equal(word, STR("-1"));
}

/* "2209" or "2201/2209" */
static bool parse_ids(struct str word, struct perf_task *task)
{
    size_t slash = str_find_byte(word, '/');
    struct str pid = slash == STR_NOWHERE ? STR("") : str_head(word, slash);
    struct str tid = slash == STR_NOWHERE ? word : str_skip(word, slash + 1);
    if (!is_id(tid) || (slash != STR_NOWHERE && !is_id(pid)))
        return false;
    task->pid = pid;
    task->tid = tid;
    return true;
}

static bool is_id_or_cpu(struct str word)
{
    struct perf_task unused;
    return is_cpu(word) || parse_ids(word, &unused);
}

static bool is_misc_flag(char c)
{
    return c && strchr("KUHGgMESp", c);
}

static bool is_clock_byte(char c)
{
    return is_digit(c) || c == ':' || c == '.';
}

/* A comm is short, so the time comes within this many words or never. */
#define MAX_COMM 15
#define MAX_WORDS 16

/* The words at the start of a line. Parsing takes them off the end. */
struct words {
    struct word items[MAX_WORDS];
    size_t count;
};

bool starts_with_address_column(struct str line)
{
    return is_address(word_at(line, 0));
}

bool header_payload_cookie(struct str payload, uint64_t *cookie)
{
    payload = str_trim_start(payload);
    return str_eat_prefix(&payload, STR("DEFERRED CALLCHAIN [cookie: ")) &&
           str_hex_to_u64(str_take_until(&payload, ']'), cookie);
}

/* The word that stands `back` places before the last, or an empty one. */
static struct str last_word(const struct words *words, size_t back)
{
    return back < words->count ? words->items[words->count - 1 - back].text : STR("");
}

/* -F +tod: "2020-06-04 17:21:03.123456" */
static bool ends_in_time_of_day(const struct words *words)
{
    struct str date = last_word(words, 1);
    return date.len == strlen("2020-06-04") && date.data[4] == '-' && date.data[7] == '-' &&
           str_all(last_word(words, 0), is_clock_byte);
}

/* --Latency prints "shop  2201   1", which only the widths tell from the comm "shop 2201". */
static bool ends_in_bare_cpu(const struct words *words)
{
    if (words->count < 2)
        return false;
    struct word id = words->items[words->count - 2];
    struct word cpu = words->items[words->count - 1];
    return width_of(cpu) == BARE_CPU_WIDTH && width_of(id) >= MIN_ID_WIDTH &&
           str_all(cpu.text, is_digit) && is_id_or_cpu(id.text);
}

uint32_t task_id_parse(struct str digits)
{
    uint64_t id;
    return str_to_u64(digits, &id) && id < NO_TID ? (uint32_t)id : NO_TID;
}

static uint32_t parse_cpu(struct str word)
{
    str_eat_prefix(&word, STR("["));
    uint64_t cpu;
    return str_to_u64(str_take_until(&word, ']'), &cpu) && cpu < NO_CPU ? (uint32_t)cpu : NO_CPU;
}

/* Read from the right, because a comm may hold blanks, digits and brackets. */
static void parse_task_columns(struct str line, struct words *words, struct header_task *task)
{
    *task = (struct header_task){.tid = NO_TID, .cpu = NO_CPU};
    if (ends_in_time_of_day(words))
        words->count -= 2;
    if (str_all(last_word(words, 0), is_misc_flag) && is_id_or_cpu(last_word(words, 1)))
        words->count--;
    if (is_cpu(last_word(words, 0)) || ends_in_bare_cpu(words))
        task->cpu = parse_cpu(words->items[--words->count].text);
    if (parse_ids(last_word(words, 0), &task->ids))
        words->count--;
    task->tid = task_id_parse(task->ids.tid);
    if (words->count)
        task->ids.comm = str_trim_start(str_head(line, words->items[words->count - 1].end));
}

static void parse_after_time(struct str line, size_t start, struct sample_header *header)
{
    struct word word = word_at(line, start);
    struct word next = word_at(line, word.end);
    if (str_all(word.text, is_digit) && (!is_address(word) || is_event(next.text))) {
        header->period = word.text;
        word = next;
    }
    if (is_event(word.text))
        header->event = str_head(word.text, word.text.len - 1);
    header->payload = str_skip(line, header->event.len ? word.end : word.start);
}

/* A comm may hold "tmux:", so an event follows a number, ends the header or is a tracepoint. */
static size_t find_event(const struct words *words)
{
    for (size_t i = 0; i < words->count; i++) {
        struct str word = words->items[i].text;
        bool follows_number = i && is_id_or_cpu(words->items[i - 1].text);
        if (is_event(word) && (follows_number || i + 1 == words->count || is_tracepoint(word)))
            return i;
    }
    return STR_NOWHERE;
}

/* With no time between them, only its width tells a period from a thread id. */
static bool ends_in_period(const struct words *words)
{
    if (!str_all(last_word(words, 0), is_digit))
        return false;
    return width_of(words->items[words->count - 1]) >= PERIOD_WIDTH || is_cpu(last_word(words, 1));
}

static void parse_period_and_task(struct str line, struct words words, struct sample_header *header)
{
    header->period = ends_in_period(&words) ? words.items[--words.count].text : STR("");
    parse_task_columns(line, &words, &header->task);
}

/* "shop  2201 [001] prev_comm=shop": columns end with the numbers around the first padded one. */
static size_t find_payload(const struct words *words)
{
    bool has_number = false;
    for (size_t i = 0; i < words->count; i++) {
        struct word word = words->items[i];
        if (is_id_or_cpu(word.text))
            has_number |= width_of(word) >= MIN_ID_WIDTH || !i;
        else if (has_number)
            return i;
    }
    return STR_NOWHERE;
}

/* With no time or event to end the columns, a tracepoint's fields would pass for a long comm. */
static void split_off_payload(struct str line, struct words *words, struct sample_header *header)
{
    size_t payload = find_payload(words);
    if (header->task.ids.comm.len <= MAX_COMM || payload == STR_NOWHERE)
        return;
    header->payload = str_skip(line, words->items[payload].start);
    words->count = payload;
    parse_period_and_task(line, *words, header);
}

static bool parse_without_time(struct str line, struct words *words, struct sample_header *header)
{
    size_t event = find_event(words);
    bool is_sure = false;
    if (event != STR_NOWHERE) {
        struct word word = words->items[event];
        is_sure = (event >= 2 && is_id_or_cpu(words->items[event - 1].text)) ||
                  (event + 1 < words->count && is_tracepoint(word.text));
        header->event = str_head(word.text, word.text.len - 1);
        header->payload = str_skip(line, word.end);
        words->count = event;
    }
    parse_period_and_task(line, *words, header);
    if (event == STR_NOWHERE)
        split_off_payload(line, words, header);
    return is_sure;
}

bool header_parse(struct str line, struct sample_header *header)
{
    *header = (struct sample_header){.task = {.tid = NO_TID, .cpu = NO_CPU}};
    struct words words;
    words.count = 0;
    struct word word = word_at(line, 0);
    for (; word.text.len && words.count < MAX_WORDS; word = word_at(line, word.end)) {
        if (is_time(word.text)) {
            header->time = str_head(word.text, word.text.len - 1);
            parse_task_columns(line, &words, &header->task);
            parse_after_time(line, word.end, header);
            return true;
        }
        if (str_starts_with(word.text, SIDE_BAND_PREFIX)) {
            header->payload = str_skip(line, word.start);
            return true;
        }
        if (is_address(word)) {
            header->payload = str_skip(line, word.start);
            parse_without_time(line, &words, header);
            return word.start > 0;
        }
        words.items[words.count++] = word;
    }
    return parse_without_time(line, &words, header);
}

static struct str in_copy(struct str part, struct str line, struct str copy)
{
    return part.len ? (struct str){copy.data + (part.data - line.data), part.len} : STR("");
}

void header_name_task(known_tasks *known, struct naming *naming, struct str line,
                      struct sample_header *header)
{
    const struct perf_task *ids = &header->task.ids;
    header->task.label = naming_task(naming, ids);
    if (!header->time.len)
        return;
    bool is_new;
    struct header_task *task =
        memo_get(known, str_head(line, (size_t)(header->time.data - line.data)), &is_new);
    struct str copy = memo_key(known, task);
    *task = header->task;
    task->ids = (struct perf_task){in_copy(ids->comm, line, copy), in_copy(ids->pid, line, copy),
                                   in_copy(ids->tid, line, copy)};
}

/*
 * The first colon ends the time. A task whose comm has a colon is therefore never found. Two of
 * three headers may be switches, which have no period and no event.
 */
bool header_parse_known(known_tasks *known, struct str line, struct sample_header *header)
{
    size_t colon = str_find_byte(line, ':');
    if (colon == STR_NOWHERE || str_first(str_skip(line, colon + 1)) != ' ')
        return false;
    struct str columns = str_head(line, colon);
    if (!str_take_last_while(&columns, is_digit).len || !str_eat_suffix(&columns, STR(".")) ||
        !str_take_last_while(&columns, is_digit).len)
        return false;
    const struct header_task *task = memo_find(known, columns);
    if (!task)
        return false;
    header->task = *task;
    header->time = str_slice(line, columns.len, colon);
    header->period = header->event = STR("");
    header->payload = str_skip(line, colon + 1);
    if (!str_starts_with(str_skip(header->payload, 1), STR("PERF_RECORD_SWITCH ")))
        parse_after_time(line, colon + 1, header);
    return true;
}

struct str without_later_fields(struct str text)
{
    static const char *const starts[] = {" => ", " ABI:", " ilen: ", " insn: "};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        text = str_head(text, str_find(text, str_from(starts[i])));
    return text;
}

/* Fields with no label follow the module or, as a padded physical address does, a wide gap. */
static struct str frame_alone(struct str text)
{
    struct str frame = without_later_fields(str_trim_start(text));
    frame = str_head(frame, str_find(frame, STR("     ")));
    if (str_contains(frame, STR(" (/")) || str_contains(frame, STR(" ([")))
        frame = str_head(frame, str_find_last_byte(frame, ')') + 1);
    return str_trim(frame);
}

struct str header_payload_frame(struct str payload)
{
    /* A data address or a tracepoint's fields may come first. Pasted text may lack the widths. */
    struct word word = word_at(payload, 0);
    bool is_frame = str_all(word.text, is_hex_digit) && str_last(payload) == ')';
    size_t start = is_frame ? 0 : payload.len;
    for (; word.text.len; word = word_at(payload, word.end)) {
        if (str_equal(word.text, STR("=>")) && start < payload.len)
            break;
        if (is_address(word))
            start = word.start;
    }
    return frame_alone(str_skip(payload, start));
}
