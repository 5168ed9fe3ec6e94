#include "collapse/perf/live/keep.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "collapse/perf/file/layout.h"
#include "common/base/cursor.h"

/* A reader sorts a round of records at a time. */
#define ROUND_SIZE ((size_t)256 << 10)

/* A record's size has 16 bits, and this leaves room for a tracepoint's fields. */
#define MAX_CHAIN_WORDS 7000

/* In the file an event has one counter, whose id is the event's index plus one. */
#define FIRST_ID 1

#define KEPT_FIELDS                                                                                \
    (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |                \
     PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN)

static void add_word(struct buffer *out, uint64_t word)
{
    buffer_add(out, KEY_OF(word));
}

static void add_pair(struct buffer *out, uint32_t first, uint32_t second)
{
    buffer_add(out, KEY_OF(first));
    buffer_add(out, KEY_OF(second));
}

/* Adds the bytes, and NULs up to `size`. */
static void add_padded(struct buffer *out, struct str bytes, size_t size)
{
    buffer_add(out, bytes);
    for (size_t i = bytes.len; i < size; i++)
        buffer_add_byte(out, '\0');
}

/* With at least one NUL, in whole words. */
static size_t padded_size(struct str text)
{
    return (text.len / WORD_SIZE + 1) * WORD_SIZE;
}

static void add_text(struct buffer *out, struct str text)
{
    add_padded(out, text, padded_size(text));
}

/* Leaves room for a record's header, which end_record() fills in. Returns where that is. */
static size_t begin_record(struct buffer *out)
{
    add_word(out, 0);
    return out->len - WORD_SIZE;
}

static void end_record(struct buffer *out, size_t start, struct perf_event_header header)
{
    header.size = (uint16_t)(out->len - start);
    memcpy(out->data + start, &header, sizeof header);
}

void keep_init(struct keep *keep, const char *path, const struct metadata *metadata,
               struct machine *machine)
{
    *keep = (struct keep){.metadata = metadata, .chain.machine = machine};
    if (path) {
        output_open_recording(&keep->output, path);
        if (!keep->output.replacement)
            fail(STATUS_MISUSE, "--keep wants a regular file, which %s is not", path);
        fchmod(keep->output.fd, S_IRUSR | S_IWUSR); /* it tells where the kernel lies */
    }
    add_padded(&keep->output.text, STR(""), sizeof(struct file_header));
}

static void flush(struct keep *keep)
{
    struct output *output = &keep->output;
    if (output->name && !keep->error && !write_all(output->fd, buffer_str(&output->text))) {
        keep->error = errno;
        output_discard(output);
    }
    keep->size += output->text.len;
    output->text.len = 0;
}

/* perf expects return addresses, which are one more than the unwinder's addresses of calls. */
static void add_chain(struct buffer *out, const struct callchain *chain)
{
    size_t start = out->len;
    uint64_t count = 0;
    add_word(out, count);
    array_for_each(part, &chain->parts) {
        bool is_kernel = part->maps == &chain->machine->kernel;
        add_word(out, is_kernel ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER);
        count++;
        for (size_t i = 0; i < word_count(part->addresses) && count < MAX_CHAIN_WORDS; i++) {
            /* A chain that is cut ends in 0. An unwound caller gets its return address back. */
            uint64_t address = word_at(part->addresses, i);
            bool is_cut = ++count == MAX_CHAIN_WORDS || address == UNKNOWN_CALLERS;
            add_word(out, is_cut ? 0 : address + (i && part->is_unwound));
        }
    }
    memcpy(out->data + start, &count, sizeof count);
}

static struct perf_event_header add_sample(struct keep *keep, const struct record *record)
{
    struct buffer *out = &keep->output.text;
    const struct sample_record *sample = &record->sample;
    const struct perf_event_attr *event = &keep->metadata->events.items[sample->event].attributes;
    add_word(out, FIRST_ID + sample->event);
    add_word(out, sample->address);
    add_pair(out, record->pid, record->tid);
    add_word(out, record->time);
    add_pair(out, sample->cpu, 0);
    add_word(out, sample->period);

    struct machine *machine = keep->chain.machine;
    callchain_read_sample(&keep->chain, sample, event,
                          machine_maps(machine, machine_thread(machine, record->pid, record->tid)));
    add_chain(out, &keep->chain);
    if (event->sample_type & PERF_SAMPLE_RAW) { /* which the kernel has padded */
        buffer_add(out, KEY_OF((uint32_t){(uint32_t)sample->raw.len}));
        buffer_add(out, sample->raw);
    }

    if (!keep->sample_times.start)
        keep->sample_times.start = (int64_t)record->time;
    keep->sample_times.end = (int64_t)record->time;
    return (struct perf_event_header){PERF_RECORD_SAMPLE, (uint16_t)sample->mode};
}

static struct perf_event_header add_mapping(struct buffer *out,
                                            const struct recorded_mapping *mapping)
{
    add_pair(out, mapping->pid, mapping->tid);
    add_word(out, mapping->start);
    add_word(out, mapping->size);
    add_word(out, mapping->file_offset);
    uint16_t misc = mapping->kind == MAPPING_USER ? PERF_RECORD_MISC_USER : PERF_RECORD_MISC_KERNEL;
    if (mapping->build_id.len) {
        misc |= MISC_MMAP_HAS_BUILD_ID;
        add_padded(out, KEY_OF((uint8_t){(uint8_t)mapping->build_id.len}), sizeof(uint32_t));
        add_padded(out, mapping->build_id, MAX_BUILD_ID);
    } else {
        buffer_add(out, KEY_OF(mapping->file));
    }
    add_pair(out, PROT_READ | (mapping->is_executable ? PROT_EXEC : 0), MAP_PRIVATE);
    add_text(out, mapping->path);
    return (struct perf_event_header){PERF_RECORD_MMAP2, misc};
}

/* The fields that are the record's own. take_side_band() in record.c reads them. */
static struct perf_event_header add_side_band(struct buffer *out, const struct record *record)
{
    switch (record->kind) {
    case MAPPING_RECORD:
        return add_mapping(out, &record->mapping);
    case COMM_RECORD:
        add_pair(out, record->pid, record->tid);
        add_text(out, record->comm.name);
        return (struct perf_event_header){PERF_RECORD_COMM,
                                          record->comm.is_exec ? PERF_RECORD_MISC_COMM_EXEC : 0};
    case FORK_RECORD:
    case EXIT_RECORD:
        add_pair(out, record->pid, record->fork.parent_pid);
        add_pair(out, record->tid, record->fork.parent_tid);
        add_word(out, record->time);
        return (struct perf_event_header){record->kind == FORK_RECORD ? PERF_RECORD_FORK
                                                                      : PERF_RECORD_EXIT,
                                          record->fork.is_made_up ? PERF_RECORD_MISC_COMM_EXEC : 0};
    case SWITCH_RECORD:
        return (struct perf_event_header){
            PERF_RECORD_SWITCH,
            (record->change.is_out ? PERF_RECORD_MISC_SWITCH_OUT : 0) |
                (record->change.is_preempted ? PERF_RECORD_MISC_SWITCH_OUT_PREEMPT : 0)};
    default:
        if (record->loss.is_of_buffer)
            add_word(out, FIRST_ID);
        add_word(out, record->loss.count);
        return (struct perf_event_header){record->loss.is_of_buffer ? PERF_RECORD_LOST
                                                                    : PERF_RECORD_LOST_SAMPLES};
    }
}

void keep_add(struct keep *keep, const struct record *record)
{
    struct buffer *out = &keep->output.text;
    size_t start = begin_record(out);
    if (record->kind == SAMPLE_RECORD) {
        end_record(out, start, add_sample(keep, record));
    } else {
        struct perf_event_header header = add_side_band(out, record);
        add_pair(out, record->pid, record->tid);
        add_word(out, record->time);
        add_pair(out, record->buffer - 1, 0); /* the CPU, or -1 */
        add_word(out, FIRST_ID);
        end_record(out, start, header);
    }
    if (out->len >= ROUND_SIZE) {
        end_record(out, begin_record(out), (struct perf_event_header){RECORD_FINISHED_ROUND});
        flush(keep);
    }
}

static void add_build_id(struct buffer *out, struct str path, struct str id, uint16_t mode)
{
    if (!id.len)
        return;
    id = str_head(id, MAX_BUILD_ID);
    size_t start = begin_record(out);
    buffer_add(out, KEY_OF((int32_t){-1})); /* the host, and no guest */
    add_padded(out, id, MAX_BUILD_ID);
    add_padded(out, KEY_OF((uint8_t){(uint8_t)id.len}), sizeof(uint32_t));
    add_text(out, path);
    end_record(out, start, (struct perf_event_header){0, mode | MISC_BUILD_ID_HAS_SIZE});
}

static void add_build_ids(struct buffer *out, const struct modules *modules)
{
    array_for_each(item, &modules->all.values) {
        const struct module *module = *item;
        if (module_has_offsets(module) && module->binary.image)
            add_build_id(out, module->name, elf_build_id(module->binary.image),
                         PERF_RECORD_MISC_USER);
    }
    struct buffer notes = {0};
    add_build_id(out, STR(KERNEL_NAME), kernel_running_build_id(&notes), PERF_RECORD_MISC_KERNEL);
    buffer_deinit(&notes);
}

static void add_sized_text(struct buffer *out, struct str text)
{
    buffer_add(out, KEY_OF((uint32_t){(uint32_t)padded_size(text)}));
    add_text(out, text);
}

/* sample_stack_user stays set though no copy is kept: event_has_unwound_chains() goes by that. */
static void add_attributes(struct buffer *out, struct perf_event_attr attributes)
{
    attributes.size = sizeof attributes;
    attributes.sample_type = KEPT_FIELDS | (attributes.sample_type & PERF_SAMPLE_RAW);
    attributes.sample_id_all = true;
    attributes.exclude_callchain_user = false;
    attributes.read_format = attributes.sample_regs_user = 0;
    buffer_add(out, KEY_OF(attributes));
}

static void add_event_names(struct buffer *out, const struct metadata *metadata)
{
    add_pair(out, (uint32_t)metadata->events.count, sizeof(struct perf_event_attr));
    uint64_t id = FIRST_ID;
    array_for_each(event, &metadata->events) {
        add_attributes(out, event->attributes);
        buffer_add(out, KEY_OF((uint32_t){1}));
        add_sized_text(out, event->name);
        add_word(out, id++);
    }
}

static void add_feature(struct keep *keep, unsigned feature)
{
    struct buffer *out = &keep->output.text;
    const struct recorded_system *system = &keep->metadata->system;
    if (feature == FEATURE_TRACING_DATA)
        buffer_add(out, keep->metadata->tracing_data);
    else if (feature == FEATURE_BUILD_IDS)
        add_build_ids(out, &keep->chain.machine->modules);
    else if (feature == FEATURE_HOST)
        add_sized_text(out, system->host);
    else if (feature == FEATURE_RELEASE)
        add_sized_text(out, system->release);
    else if (feature == FEATURE_ARCHITECTURE)
        add_sized_text(out, system->architecture);
    else if (feature == FEATURE_EVENT_NAMES)
        add_event_names(out, keep->metadata);
    else
        buffer_add(out, KEY_OF(keep->sample_times));
}

/* A table with a section for each feature that the header has a bit for, and then the sections. */
static void add_features(struct keep *keep, struct file_header *header)
{
    static const unsigned features[] = {
        FEATURE_TRACING_DATA, FEATURE_BUILD_IDS,   FEATURE_HOST,        FEATURE_RELEASE,
        FEATURE_ARCHITECTURE, FEATURE_EVENT_NAMES, FEATURE_SAMPLE_TIMES};
    struct buffer *out = &keep->output.text;
    size_t first = keep->metadata->tracing_data.len ? 0 : 1;
    size_t row = out->len;
    add_padded(out, STR(""), (COUNT_OF(features) - first) * sizeof(struct section));
    for (size_t i = first; i < COUNT_OF(features); i++, row += sizeof(struct section)) {
        struct section section = {keep_size(keep)};
        add_feature(keep, features[i]);
        section.size = keep_size(keep) - section.offset;
        memcpy(out->data + row, &section, sizeof section);
        header->features[0] |= UINT64_C(1) << features[i];
    }
}

/* The ids, and then each event's attributes with the section that holds its id. */
static void add_events(struct keep *keep, struct file_header *header)
{
    struct buffer *out = &keep->output.text;
    struct section id = {keep_size(keep), WORD_SIZE};
    for (size_t i = 0; i < keep->metadata->events.count; i++)
        add_word(out, FIRST_ID + i);
    header->attribute_size = sizeof(struct perf_event_attr) + sizeof id;
    header->attributes.offset = keep_size(keep);
    array_for_each(event, &keep->metadata->events) {
        add_attributes(out, event->attributes);
        buffer_add(out, KEY_OF(id));
        id.offset += id.size;
        header->attributes.size += header->attribute_size;
    }
}

int keep_finish(struct keep *keep)
{
    struct file_header header = {.size = sizeof header,
                                 .data = {sizeof header, keep_size(keep) - sizeof header}};
    memcpy(header.magic, MAGIC, sizeof header.magic);
    add_features(keep, &header);
    add_events(keep, &header);
    flush(keep);

    if (keep->output.name && lseek(keep->output.fd, 0, SEEK_SET) == 0)
        buffer_add(&keep->output.text, KEY_OF(header));
    flush(keep);
    output_close(&keep->output);
    callchain_deinit(&keep->chain);
    return keep->error;
}
