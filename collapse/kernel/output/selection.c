#include "collapse/kernel/output/selection.h"

#define MAX_CAUSE_BYTES 160
#define DEFAULT_PAGE_KIB 4

static const struct note_kind not_requested = {"call trace",
                                               "left out for having no header of a known fault",
                                               "collapse-kernel --all_calltrace keeps them"};
static const struct note_kind more_causes = {
    "call trace", "below yet other lines",
    "collapse-kernel --all_calltrace --list=long shows each"};
static const struct note_kind not_chosen = {"call trace", "of other kinds left out",
                                            "add them to --kind to keep them"};
static const struct note_kind sizeless = {"call trace", "left out for stating no size",
                                          "--bytes keeps only kmemleak's and page_owner's"};
static const struct note_kind other_boot = {"call trace", "of other boots left out",
                                            "without --boot, --list=long shows the boot of each"};
static const struct note_kind other_time = {"call trace", "outside --since and --until left out",
                                            NULL};
static const struct note_kind no_time = {"call trace", "left out for having no time", NULL};
static const struct note_kind no_day = {"call trace", "left out for having only a time of day",
                                        "give --since and --until as such, like 14:05"};
static const struct note_kind no_date = {"call trace", "left out for having no date",
                                         "give --since and --until in seconds of uptime"};
static const struct note_kind no_uptime = {"call trace", "left out for having no uptime",
                                           "give --since and --until as dates"};
static const struct note_kind traceless_panic = {"kernel panic",
                                                 "left out for having no call trace of its own",
                                                 "collapse-kernel --list=long shows the reason"};

void selection_deinit(struct selection *selection)
{
    for (size_t i = 0; i < MAX_CAUSES; i++)
        buffer_deinit(&selection->causes[i].words);
    names_deinit(&selection->keys);
    buffer_deinit(&selection->key);
}

/* NO_NUMBER if either is, or if it overflows. */
static uint64_t product(uint64_t a, uint64_t b)
{
    uint64_t result;
    return a == NO_NUMBER || b == NO_NUMBER || __builtin_mul_overflow(a, b, &result) ? NO_NUMBER
                                                                                     : result;
}

uint64_t stated_bytes(const struct kernel_settings *settings, const struct call_trace *trace)
{
    if (trace->size != NO_NUMBER)
        return trace->size;
    uint64_t pages = trace->pages;
    if (pages == NO_NUMBER && trace->page_order < 64)
        pages =
            product(UINT64_C(1) << trace->page_order, trace->times == NO_NUMBER ? 1 : trace->times);
    return product(pages,
                   product(settings->page_size ? settings->page_size : DEFAULT_PAGE_KIB, 1024));
}

static const struct note_kind *check_kind(const struct kernel_settings *settings,
                                          const struct call_trace *trace)
{
    if (settings->bytes && stated_bytes(settings, trace) == NO_NUMBER)
        return &sizeless;
    if (settings->kinds)
        return settings->kinds & KIND_BIT(trace->kind) ? NULL : &not_chosen;
    bool keeps_all = settings->all_calltrace || settings->bytes;
    return report_styles[trace->kind].is_on_request && !keeps_all ? &not_requested : NULL;
}

/* NULL for a trace that is wanted. */
static const struct note_kind *why_left_out(const struct kernel_settings *settings,
                                            const struct call_trace *trace)
{
    int64_t boot = settings->boot.number;
    boot += boot > 0 ? 0 : (int64_t)trace->host->last_boot;
    if (settings->boot.is_given && (int64_t)trace->boot != boot)
        return &other_boot;
    struct date date = trace->date.printed;
    enum range_verdict verdict = time_range_check(&settings->range, trace->time.uptime, date);
    if (verdict == RANGE_INSIDE)
        return check_kind(settings, trace);
    if (verdict == RANGE_OUTSIDE)
        return &other_time;
    if (verdict == RANGE_NEEDS_DATE && trace->time.uptime != NO_TIME)
        return &no_date;
    if (!date.has_clock)
        return &no_time;
    return verdict == RANGE_NEEDS_UPTIME && date.day ? &no_uptime : &no_day;
}

/* Lines that differ only in their numbers are one cause. */
static struct str key_of(struct buffer *key, struct str line)
{
    key->len = 0;
    while (line.len) {
        struct str word = str_take_while(&line, is_word);
        struct str digits = word;
        str_take_while(&digits, is_hex_digit);
        if (digits.len && !is_digit(str_first(word))) {
            str_take_last_while(&word, is_digit);
            buffer_add(key, word);
        }
        line = str_skip(line, 1);
    }
    return buffer_str(key);
}

static struct dump_cause *find_cause(struct selection *selection, struct str line)
{
    line = str_head(line, MAX_CAUSE_BYTES);
    struct str key = key_of(&selection->key, line);
    name_id index = names_find(&selection->keys, key);
    if (index != NO_NAME || names_count(&selection->keys) == MAX_CAUSES)
        return &selection->causes[index == NO_NAME ? MAX_CAUSES : index];

    struct dump_cause *cause = &selection->causes[names_intern(&selection->keys, key)];
    buffer_add(&cause->words, STR("left out after the line \""));
    buffer_add_cell(&cause->words, line);
    buffer_add_byte(&cause->words, '"');
    return cause;
}

/* A dump that comes straight after another has the cause of that one. */
static void count_cause(struct selection *selection, const struct call_trace *trace)
{
    struct str line = buffer_str(trace->header_tells_why ? &trace->header : &trace->line_above);
    if (line.len)
        selection->last.cause = find_cause(selection, line);
    else if (selection->last.host != trace->host ||
             log_time_is_apart(selection->last.time, trace->time, false))
        return;
    selection->last.host = trace->host;
    selection->last.time = trace->time;
    tally_add(&selection->last.cause->traces, 1, trace->at);
}

static bool lacks_zone(const struct time_bound *bound)
{
    return (bound->kind == BOUND_DATE || bound->kind == BOUND_TIME_OF_DAY) && !bound->date.has_zone;
}

/* Whoever copies a time from the log and leaves its zone out has asked for another time. */
static void note_zone(struct selection *selection, struct date date)
{
    const struct time_range *range = &selection->settings->range;
    if (selection->has_noted_zone || !date.zone ||
        !(lacks_zone(&range->since) || lacks_zone(&range->until)))
        return;
    struct buffer example = {0};
    date_print(&example, date);
    notes_remark(&selection->sink->notes,
                 "--since and --until are in UTC, and the log is not; for its own time, add its "
                 "zone, as in %s",
                 buffer_cstr(&example));
    buffer_deinit(&example);
    selection->has_noted_zone = true;
}

bool selection_keeps(struct selection *selection, const struct call_trace *trace)
{
    const struct kernel_settings *settings = selection->settings;
    const struct note_kind *reason = why_left_out(settings, trace);
    note_zone(selection, trace->date.printed);
    if (reason != &not_requested && selection->last.host == trace->host)
        selection->last.host = NULL;
    if (!reason && trace->is_traceless && settings->list != LIST_LONG) {
        /* This is a panic. After an Oops it has no trace of its own, and a graph has the Oops's. */
        if (settings->list || !trace->follows_oops)
            notes_count(&selection->sink->notes, &traceless_panic, 1, trace->at);
        return false;
    }
    if (!reason || trace->is_traceless)
        return !reason;
    if (reason != &not_requested) {
        notes_count(&selection->sink->notes, reason, 1, trace->at);
    } else if (!trace->is_drawn_as_owner || !settings->owners || settings->list) {
        tally_add(&selection->unknown, 1, trace->at);
        count_cause(selection, trace);
    }
    return false;
}

void selection_finish(struct selection *selection)
{
    struct notes *notes = &selection->sink->notes;
    notes_add_tally(notes, &not_requested, selection->unknown);
    for (size_t i = 0; i < names_count(&selection->keys); i++) {
        struct note_kind kind = {"trace", buffer_cstr(&selection->causes[i].words), NULL};
        notes_add_tally(notes, &kind, selection->causes[i].traces);
    }
    notes_add_tally(notes, &more_causes, selection->causes[MAX_CAUSES].traces);
}
