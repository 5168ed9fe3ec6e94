#include "common/io/notes.h"

#include <inttypes.h>

int location_compare(struct location a, struct location b)
{
    if (a.input != b.input)
        return a.input < b.input ? -1 : 1;
    return (a.line > b.line) - (a.line < b.line);
}

void location_print(struct buffer *out, struct location at)
{
    buffer_add_cell(out, str_from(at.file));
    if (at.line)
        buffer_printf(out, ":%" PRIu64, at.line);
}

void tally_add(struct tally *tally, uint64_t count, struct location at)
{
    if (count && (!tally->count || location_compare(at, tally->first) < 0))
        tally->first = at;
    if (__builtin_add_overflow(tally->count, count, &tally->count))
        tally->count = UINT64_MAX;
}

void notes_deinit(struct notes *notes)
{
    array_deinit(&notes->counted);
    buffer_deinit(&notes->remarks);
    buffer_deinit(&notes->totals);
}

/* A program has a handful of kinds, so a search is the quickest way. */
static struct counted_note *find(const struct notes *notes, const struct note_kind *kind)
{
    array_for_each(note, &notes->counted) {
        if (note->kind == kind)
            return note;
    }
    return NULL;
}

void notes_count(struct notes *notes, const struct note_kind *kind, uint64_t count,
                 struct location at)
{
    struct counted_note *note = find(notes, kind);
    if (note)
        tally_add(&note->tally, count, at);
    else if (count)
        array_push(&notes->counted, {kind, {count, at}});
}

uint64_t notes_counted(const struct notes *notes, const struct note_kind *kind)
{
    const struct counted_note *note = find(notes, kind);
    return note ? note->tally.count : 0;
}

static void word_tally(struct buffer *out, const struct note_kind *kind, struct tally tally)
{
    buffer_printf(out, "%" PRIu64 " %s%s %s", tally.count, kind->unit, plural(tally.count),
                  kind->reason);
    if (tally.first.file) {
        const char *where = tally.count == 1 ? "at" : "first at";
        buffer_printf(out, " (%s ", tally.first.line ? where : "in");
        location_print(out, tally.first);
        buffer_add_byte(out, ')');
    }
    if (kind->advice)
        buffer_printf(out, "; %s", kind->advice);
    buffer_add_byte(out, '\n');
}

void notes_add_tally(struct notes *notes, const struct note_kind *kind, struct tally tally)
{
    if (tally.count)
        word_tally(&notes->remarks, kind, tally);
}

/* One cause gets one note, however many threads or files met it. */
static void add_remark(struct notes *notes, struct str remark)
{
    for (struct str rest = buffer_str(&notes->remarks); rest.len;) {
        if (str_equal(str_take_until(&rest, '\n'), remark))
            return;
    }
    buffer_add(&notes->remarks, remark);
    buffer_add_byte(&notes->remarks, '\n');
}

void notes_remark(struct notes *notes, const char *format, ...)
{
    struct buffer remark = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&remark, format, arguments);
    va_end(arguments);
    add_remark(notes, buffer_str(&remark));
    buffer_deinit(&remark);
}

void notes_total(struct notes *notes, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&notes->totals, format, arguments);
    va_end(arguments);
    buffer_add_byte(&notes->totals, '\n');
}

void notes_merge(struct notes *into, const struct notes *from)
{
    array_for_each(note, &from->counted)
        notes_count(into, note->kind, note->tally.count, note->tally.first);
    for (struct str rest = buffer_str(&from->remarks); rest.len;)
        add_remark(into, str_take_until(&rest, '\n'));
    buffer_add(&into->totals, buffer_str(&from->totals));
}

static int by_first_location(const void *left, const void *right)
{
    const struct counted_note *a = left;
    const struct counted_note *b = right;
    int order = location_compare(a->tally.first, b->tally.first);
    return order ? order : strcmp(a->kind->reason, b->kind->reason);
}

void notes_print(struct notes *notes, enum verbosity verbosity)
{
    if (verbosity == VERBOSITY_QUIET)
        return;

    struct buffer text = {0};
    array_sort(&notes->counted, by_first_location);
    array_for_each(note, &notes->counted)
        word_tally(&text, note->kind, note->tally);
    buffer_add(&text, buffer_str(&notes->remarks));
    if (verbosity == VERBOSITY_VERBOSE)
        buffer_add(&text, buffer_str(&notes->totals));

    for (struct str rest = buffer_str(&text); rest.len;) {
        struct str line = str_take_until(&rest, '\n');
        message("%.*s", STR_ARG(line));
    }
    buffer_deinit(&text);
}
