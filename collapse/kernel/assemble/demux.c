#include "collapse/kernel/assemble/demux.h"

static const struct note_kind closed_early = {
    "call trace", "cut short for too many being open at once", "split the log by host"};

static name_id host_frame(struct log_demux *demux, struct str name)
{
    return name.len ? sink_name(demux->assembly->sink, name) : NO_NAME;
}

static struct log_host *find_host(struct log_demux *demux, struct str name)
{
    uint32_t index = names_intern(&demux->host_names, name);
    if (index == demux->hosts.count) {
        struct log_host *host = memory_new(1, sizeof *host);
        *host = (struct log_host){.assembly = demux->assembly,
                                  .name = host_frame(demux, name),
                                  .boot = demux->journal_boots};
        log_host_begin_boot(host);
        array_push(&demux->hosts, host);
    }
    return demux->hosts.items[index];
}

/* A word before the time is a host only where every line has one. */
static struct str host_of(struct log_demux *demux, const struct log_line *line)
{
    if (line->host_may_be_noise) {
        demux->is_first_host_doubtful |= !demux->hosts.count;
        return demux->has_plain_lines ? STR("") : line->host;
    }

    /* The word that began the input was no host after all. */
    if (!line->is_bare && !demux->has_plain_lines && demux->is_first_host_doubtful &&
        demux->hosts.count == 1) {
        names_deinit(&demux->host_names);
        names_intern(&demux->host_names, line->host);
        demux->hosts.items[0]->name = host_frame(demux, line->host);
    }
    demux->has_plain_lines |= !line->is_bare;
    return line->host;
}

static int by_recency(const void *left, const void *right)
{
    const struct demux_entry *a = left;
    const struct demux_entry *b = right;
    return (a->last_used < b->last_used) - (a->last_used > b->last_used);
}

/* Bounds memory: each task has a stream, and most architectures do not mark the end of a trace. */
static void close_idle_streams(struct log_demux *demux)
{
    array_sort(&demux->entries, by_recency);
    for (; demux->entries.count > MAX_STREAMS / 2; demux->entries.count--) {
        struct demux_entry *entry = &array_last(&demux->entries);
        entry->key.host->was_closed_early |= entry->stream.open != NULL;
        log_stream_flush(&entry->stream);
    }
    names_deinit(&demux->keys);
    array_for_each(entry, &demux->entries)
        names_intern(&demux->keys, KEY_OF(entry->key));
}

/* A line that no rule can read may only seem to name a host that is new. */
static bool continues_last_stream(const struct log_demux *demux, const struct log_line *line,
                                  enum line_role role)
{
    if (!demux->entries.count)
        return false;
    return line->is_bare ||
           (role == ROLE_ODD_FRAME && names_find(&demux->host_names, line->host) == NO_NAME);
}

static struct demux_entry *find_entry(struct log_demux *demux, const struct log_line *line,
                                      enum line_role role)
{
    if (!continues_last_stream(demux, line, role))
        demux->last = (struct stream_key){find_host(demux, host_of(demux, line)), line->caller};
    if (demux->entries.count > MAX_STREAMS)
        close_idle_streams(demux);

    uint32_t index = names_intern(&demux->keys, KEY_OF(demux->last));
    if (index == demux->entries.count)
        array_push(&demux->entries,
                   {.key = demux->last, .time = line->time, .stream.host = demux->last.host});
    demux->entries.items[index].last_used = ++demux->line_count;
    return &demux->entries.items[index];
}

/* A paste that starts after the prefix of its first line has left that header in another stream. */
static struct log_stream *find_stray_header(struct log_demux *demux, struct demux_entry *entry,
                                            struct stream_key earlier)
{
    uint32_t index = demux->last_began_paste ? names_find(&demux->keys, KEY_OF(earlier)) : NO_NAME;
    if (index == NO_NAME || &demux->entries.items[index] == entry || entry->stream.pending.count)
        return NULL;
    return &demux->entries.items[index].stream;
}

void log_demux_read(struct log_demux *demux, const struct log_match *match)
{
    const struct log_line *line = &match->line;
    enum line_role role = match->rule->role;
    struct stream_key earlier = demux->last;
    bool is_first = !demux->entries.count;
    struct demux_entry *entry = find_entry(demux, line, role);
    struct log_stream *stray = find_stray_header(demux, entry, earlier);
    if (!stray && follows_pause(entry->time, match))
        log_stream_flush(&entry->stream);

    bool starts_fault = role == ROLE_HEADER && !report_styles[match->rule->kind].is_on_request;
    demux->last_began_paste = role == ROLE_HEADER && !line->host.len && !line->caller &&
                              (is_first || (line->is_bare && starts_fault));
    if (!line->is_bare || demux->last_began_paste)
        entry->time = line->time;

    if (entry->key.host->was_closed_early && entry->stream.previous == ROLE_NONE &&
        role == ROLE_FRAME)
        sink_note(demux->assembly->sink, &closed_early);
    log_host_read(entry->key.host, match);
    if (stray)
        log_stream_adopt(&entry->stream, stray);
    log_stream_read(&entry->stream, match);
}

/* Unwrapping every line would be slow, so the glance's guess is taken if it is a known host. */
void log_demux_read_uptime(struct log_demux *demux, struct str text,
                           const struct line_glance *glance)
{
    if (glance->seconds_up == NO_TIME)
        return;
    uint32_t index = names_find(&demux->host_names, glance->host);
    struct log_host *host = index == NO_NAME ? NULL : demux->hosts.items[index];
    struct log_line line;
    if (!host && unwrapper_strip(demux->assembly->unwrapper, text, &line) &&
        line.time.uptime != NO_TIME)
        host = find_host(demux, host_of(demux, &line));
    /* A CPU that comes online prints its first lines before its clock is set. */
    if (host && glance->seconds_up)
        log_host_read_uptime(host, text, glance->seconds_up);
}

struct location log_demux_settle(struct log_demux *demux, int64_t now)
{
    struct location first = END_OF_INPUT;
    array_for_each(entry, &demux->entries) {
        if (entry->last_used > demux->settled_line_count)
            entry->quiet_since = entry->key.host->quiet_since = now;
        first = location_min(first, log_stream_settle(&entry->stream, now - entry->quiet_since));
    }
    demux->settled_line_count = demux->line_count;

    array_for_each(host, &demux->hosts) {
        if (now - (*host)->quiet_since > SETTLING_TIME)
            log_host_flush(*host);
        array_for_each(trace, &(*host)->blocked_tasks.traces)
            first = location_min(first, (*trace)->at);
    }
    return first;
}

void log_demux_flush(struct log_demux *demux)
{
    array_for_each(entry, &demux->entries)
        log_stream_flush(&entry->stream);
    array_for_each(host, &demux->hosts) {
        log_host_flush(*host);
        (*host)->release = NO_NAME;
        (*host)->is_in_order = (*host)->was_closed_early = (*host)->is_in_rcu_report = false;
    }
    names_deinit(&demux->keys);
    array_deinit(&demux->entries);
    demux->last_began_paste = demux->has_plain_lines = demux->is_first_host_doubtful = false;
}

void log_demux_begin_boot(struct log_demux *demux)
{
    /* At the very top of the input, the line only names the first boot. */
    if (!demux->assembly->recent.count && !demux->hosts.count)
        return;
    log_demux_flush(demux);
    demux->journal_boots++;
    array_for_each(host, &demux->hosts) {
        log_host_begin_boot(*host);
        (*host)->is_after_journal_boot = true;
    }
}

void log_demux_rewind(struct log_demux *demux)
{
    log_demux_flush(demux);
    array_for_each(host, &demux->hosts) {
        (*host)->time = (struct log_time){NO_TIME, NO_TIME};
        (*host)->seconds_up = 0;
        (*host)->has_run = false;
    }
}

void log_demux_deinit(struct log_demux *demux)
{
    log_demux_flush(demux);
    array_for_each(host, &demux->hosts) {
        array_deinit(&(*host)->periods);
        free(*host);
    }
    array_deinit(&demux->hosts);
    names_deinit(&demux->host_names);
}
