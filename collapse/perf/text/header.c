#include "collapse/perf/text/header.h"

#include "collapse/perf/text/column.h"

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

bool is_side_band(struct str text)
{
    return str_starts_with(text, STR("PERF_RECORD_"));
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

/* Read from the right, because a comm may hold blanks, digits and brackets. */
static void parse_task_columns(struct str line, struct words *words, struct perf_task *task)
{
    if (ends_in_time_of_day(words))
        words->count -= 2;
    if (str_all(last_word(words, 0), is_misc_flag) && is_id_or_cpu(last_word(words, 1)))
        words->count--;
    if (is_cpu(last_word(words, 0)) || ends_in_bare_cpu(words))
        words->count--;
    if (parse_ids(last_word(words, 0), task))
        words->count--;
    if (words->count)
        task->comm = str_trim_start(str_head(line, words->items[words->count - 1].end));
}

static void parse_after_time(struct str line, size_t start, struct header *header)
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

static void parse_period_and_task(struct str line, struct words words, struct header *header)
{
    header->period = ends_in_period(&words) ? words.items[--words.count].text : STR("");
    header->task = (struct perf_task){0};
    parse_task_columns(line, &words, &header->task);
}

/* "shop  2201 [001] prev_comm=shop": the first padded number, and any next to it, end the columns.
 */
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

/* With no time or event to end the columns, a tracepoint's fields show as too long a comm. */
static void split_off_payload(struct str line, struct words *words, struct header *header)
{
    size_t payload = find_payload(words);
    if (header->task.comm.len <= MAX_COMM || payload == STR_NOWHERE)
        return;
    header->payload = str_skip(line, words->items[payload].start);
    words->count = payload;
    parse_period_and_task(line, *words, header);
}

static bool parse_without_time(struct str line, struct words *words, struct header *header)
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

bool header_parse(struct str line, struct header *header)
{
    *header = (struct header){0};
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
        if (is_side_band(word.text)) {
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

void header_parse_rest(struct str line, const struct perf_task *task, struct str time,
                       struct header *header)
{
    header->task = *task;
    header->time = time;
    header->period = header->event = STR("");
    parse_after_time(line, (size_t)(time.data - line.data) + time.len + strlen(":"), header);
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
