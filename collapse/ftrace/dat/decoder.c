#include "collapse/ftrace/dat/decoder.h"

#include <endian.h>
#include <inttypes.h>
#include <sched.h>
#include <sys/time.h>
#include <trace-cmd.h>
#include <unistd.h>

#include "collapse/ftrace/dat/rings.h"
#include "collapse/ftrace/text/tracepoint.h"
#include "collapse/waiting/sched_text.h"
#include "common/base/memo.h"

/* The process ends if the descriptions, or a batch of records, take this much CPU time. */
#define PATIENCE_SECONDS 5
#define BATCH_SIZE 4096

#define MAX_MEMO_BYTES ((size_t)8 << 20)

/* libtraceevent's name for a task whose own was not saved. */
#define UNKNOWN_COMM "<...>"

typedef const struct tep_format_field *field_ref; /* NULL where an event has no such field */

struct task_fields {
    field_ref pid;
    field_ref comm;
};

/* What one type of event is to us, and where its fields are. */
struct event_type {
    bool is_known;
    enum trace_event_kind kind;
    name_id name;
    field_ref function, depth, call_time, return_time;
    field_ref frames, frame_count;

    enum task_event_kind sched_kind;
    bool names_tasks;
    field_ref state;
    struct task_fields prev, other;

    field_ref flags;
    field_ref numbers[MAX_NEEDED_NUMBERS];
    bool prints_number[MAX_NEEDED_NUMBERS]; /* it has no such field, but prints such a label */
};

struct decoder {
    const struct trace_needs *needs;
    FILE *out;
    struct dat_layout layout;
    struct dat_rings rings;
    struct tep_handle *tep;
    ARRAY(struct event_type) types; /* by id */

    struct names names;       /* those that have been sent */
    name_list instances;      /* by ring */
    MEMO(name_id) comms;      /* by pid */
    struct trace_task latest; /* the task that was last looked up */
    MEMO(name_id) functions;  /* by address */
    MEMO(name_id) stacks;     /* by the bytes of their addresses */
    MEMO(name_id) flags;      /* by field and value */
    struct buffer text;
    struct trace_seq printed;
};

static void send(struct decoder *decoder, enum dat_message kind, const void *body, size_t size)
{
    putc_unlocked((int)kind, decoder->out);
    fwrite_unlocked(body, 1, size, decoder->out);
}

static name_id send_name(struct decoder *decoder, struct str text)
{
    size_t sent = names_count(&decoder->names);
    name_id name = names_intern(&decoder->names, text);
    if (name == sent) {
        send(decoder, MESSAGE_NAME, &text.len, sizeof text.len);
        fwrite_unlocked(names_text(&decoder->names, name).data, 1, text.len, decoder->out);
    }
    return name;
}

static struct task_fields find_task_fields(struct tep_event *event, const char *pid,
                                           const char *comm)
{
    return (struct task_fields){tep_find_field(event, pid), tep_find_field(event, comm)};
}

static void describe_tracepoint(const struct trace_needs *needs, struct tep_event *event,
                                struct event_type *type)
{
    type->function = strcmp(event->name, "function") ? NULL : tep_find_field(event, "ip");
    type->sched_kind = sched_event_kind(str_from(event->name));
    type->names_tasks = strcmp(event->name, "sched_waking") != 0; /* as in trace-cmd report */
    type->state = tep_find_field(event, "prev_state");
    type->prev = find_task_fields(event, "prev_pid", "prev_comm");
    type->other = type->sched_kind == TASK_SWITCH ? find_task_fields(event, "next_pid", "next_comm")
                                                  : find_task_fields(event, "pid", "comm");
    type->flags = needs->flags ? tep_find_field(event, needs->flags) : NULL;
    for (size_t i = 0; i < MAX_NEEDED_NUMBERS && needs->numbers[i]; i++) {
        const char *format = event->print_fmt.format;
        type->numbers[i] = tep_find_field(event, needs->numbers[i]);
        type->prints_number[i] = !type->numbers[i] && format && strstr(format, needs->numbers[i]);
    }
}

static void describe(struct decoder *decoder, struct tep_event *event, struct event_type *type)
{
    struct str name = event ? str_from(event->name) : STR("[unknown event]");
    *type = (struct event_type){true, TRACE_POINT, send_name(decoder, name)};
    bool is_exit = str_equal(name, STR("funcgraph_exit"));
    bool is_user_stack = str_equal(name, STR("user_stack"));
    if (is_exit || str_equal(name, STR("funcgraph_entry")) ||
        str_equal(name, STR("fgraph_retaddr_entry"))) {
        type->kind = is_exit ? TRACE_EXIT : TRACE_ENTRY;
        type->function = tep_find_field(event, "func");
        type->depth = tep_find_field(event, "depth");
        type->call_time = tep_find_field(event, "calltime");
        type->return_time = tep_find_field(event, "rettime");
    } else if (is_user_stack || str_equal(name, STR("kernel_stack"))) {
        type->kind = is_user_stack ? TRACE_USER_STACK : TRACE_KERNEL_STACK;
        type->frames = tep_find_field(event, "caller");
        type->frame_count = tep_find_field(event, "size");
    } else if (event) {
        describe_tracepoint(decoder->needs, event, type);
    }
}

/* A number of 1 to 8 bytes. tep_read_number() and its kin would take a quarter of the time. */
static inline uint64_t load(const struct decoder *decoder, const char *bytes, size_t size)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    size_t spare = 64 - 8 * size;
    return decoder->layout.is_big_endian ? be64toh(word) >> spare : le64toh(word) << spare >> spare;
}

/* Every record starts with its type and some flags, and then has the pid. */
static uint32_t read_pid(const struct decoder *decoder, const struct tep_record *record)
{
    return (uint32_t)load(decoder, (const char *)record->data + 4, 4);
}

/* Valid until the next call. */
static inline const struct event_type *find_type(struct decoder *decoder, struct tep_record *record)
{
    uint16_t id = (uint16_t)load(decoder, record->data, 2);
    array_extend(&decoder->types, (size_t)id + 1);
    struct event_type *type = &decoder->types.items[id];
    if (!type->is_known)
        describe(decoder, tep_find_event(decoder->tep, id), type);
    return type;
}

/* The record's bytes from the start of a field on. */
static struct str bytes_from(const struct tep_record *record, field_ref field)
{
    struct str bytes = {record->data, (size_t)record->size};
    return str_skip(bytes, field ? (size_t)field->offset : bytes.len);
}

static bool is_number(field_ref field)
{
    return field && field->size >= 1 && field->size <= 8;
}

/* A field that the event must have. If it lacks it, the file is damaged. */
static inline uint64_t read_field(struct decoder *decoder, const struct tep_record *record,
                                  field_ref field)
{
    struct str bytes = bytes_from(record, field);
    if (is_number(field) && (size_t)field->size <= bytes.len)
        return load(decoder, bytes.data, (size_t)field->size);
    decoder->layout.is_damaged = true;
    return 0;
}

/* The contents of an array or a string, which a __data_loc or __rel_loc field only points to. */
static struct str read_array(struct decoder *decoder, const struct tep_record *record,
                             field_ref field)
{
    if (!field || !(field->flags & TEP_FIELD_IS_DYNAMIC))
        return str_head(bytes_from(record, field), field ? (size_t)field->size : 0);
    uint64_t place = read_field(decoder, record, field);
    size_t start = place & UINT16_MAX;
    if (field->flags & TEP_FIELD_IS_RELATIVE)
        start += (size_t)field->offset + (size_t)field->size;
    return str_head(str_skip((struct str){record->data, (size_t)record->size}, start), place >> 16);
}

/* The fields as trace-cmd report prints them. That is slow. */
static struct printed_event print_fields(struct decoder *decoder, struct tep_record *record)
{
    trace_seq_reset(&decoder->printed);
    tep_print_event(decoder->tep, &decoder->printed, record, "%s", TEP_PRINT_INFO);
    return (struct printed_event){.fields = {decoder->printed.buffer, decoder->printed.len}};
}

/* Only the event's print format knows the names of a field's bits. */
static name_id name_flags(struct decoder *decoder, struct tep_record *record, field_ref field)
{
    uint64_t key[] = {(uintptr_t)field, read_field(decoder, record, field)};
    bool is_new;
    name_id *name = memo_get(&decoder->flags, KEY_OF(key), &is_new);
    if (is_new) {
        struct printed_event printed = print_fields(decoder, record);
        *name = send_name(decoder, printed_event_field(&printed, str_from(field->name)));
    }
    return *name;
}

static name_id name_function(struct decoder *decoder, uint64_t address)
{
    bool is_new;
    name_id *name = memo_get(&decoder->functions, KEY_OF(address), &is_new);
    if (is_new) {
        char digits[sizeof "ffffffffffffffff"];
        snprintf(digits, sizeof digits, "%" PRIx64, address);
        const char *symbol = tep_find_function(decoder->tep, address);
        *name = send_name(decoder, str_from(symbol ? symbol : digits));
    }
    return *name;
}

static void print_frame(struct decoder *decoder, uint64_t address)
{
    const char *symbol = tep_find_function(decoder->tep, address);
    if (!symbol)
        buffer_printf(&decoder->text, "0x%" PRIx64 "\n", address);
    else if (decoder->needs->offsets)
        buffer_printf(&decoder->text, "%s+0x%llx\n", symbol,
                      address - tep_find_function_address(decoder->tep, address));
    else
        buffer_printf(&decoder->text, "%s\n", symbol);
}

/* The addresses 0 and -1 pad a stack. */
static name_id name_stack(struct decoder *decoder, struct str addresses, size_t width)
{
    bool is_new;
    name_id *name = memo_get(&decoder->stacks, addresses, &is_new);
    if (!is_new)
        return *name;
    buffer_set(&decoder->text, STR(""));
    for (size_t i = addresses.len / width; i-- > 0;) {
        uint64_t address = load(decoder, addresses.data + i * width, width);
        if (address && address != UINT64_MAX >> (64 - 8 * width))
            print_frame(decoder, address);
    }
    return *name = send_name(decoder, buffer_str(&decoder->text));
}

/* A kernel stack is declared with eight frames, whatever number its record holds. */
static name_id read_stack(struct decoder *decoder, const struct tep_record *record,
                          const struct event_type *type)
{
    size_t width = tep_get_header_page_size(decoder->tep) == 8 ? 8 : 4;
    struct str addresses = type->frame_count
                               ? str_head(bytes_from(record, type->frames),
                                          read_field(decoder, record, type->frame_count) * width)
                               : read_array(decoder, record, type->frames);
    return name_stack(decoder, addresses, width);
}

static name_id *find_comm(struct decoder *decoder, uint32_t pid)
{
    bool is_new;
    name_id *comm = memo_get(&decoder->comms, KEY_OF(pid), &is_new);
    if (is_new)
        *comm = send_name(decoder, str_from(tep_data_comm_from_pid(decoder->tep, (int)pid)));
    return comm;
}

/* The kernel saves the names of only so many tasks. The scheduler's events give others. */
static struct trace_task read_task(struct decoder *decoder, const struct tep_record *record,
                                   const struct event_type *type, struct task_fields fields)
{
    struct str comm = read_array(decoder, record, fields.comm);
    struct trace_task task = {(uint32_t)read_field(decoder, record, fields.pid),
                              send_name(decoder, str_take_until(&comm, '\0'))};
    name_id *saved = find_comm(decoder, task.pid);
    if (type->names_tasks && str_equal(names_text(&decoder->names, *saved), STR(UNKNOWN_COMM))) {
        *saved = task.comm;
        decoder->latest = NO_TASK;
    }
    return task;
}

static struct sched_change read_sched_change(struct decoder *decoder, struct tep_record *record,
                                             const struct event_type *type)
{
    struct sched_change change = {type->sched_kind, .prev = NO_TASK, .other = NO_TASK};
    change.is_readable = change.kind != TASK_OTHER && (change.kind != TASK_SWITCH || type->state);
    if (change.is_readable && change.kind == TASK_SWITCH) {
        name_id state = name_flags(decoder, record, type->state);
        change.state = sched_state_parse(names_text(&decoder->names, state));
        change.prev = read_task(decoder, record, type, type->prev);
    }
    if (change.is_readable)
        change.other = read_task(decoder, record, type, type->other);
    return change;
}

/* False for a negative number, or a field that holds no number. */
static bool read_number(struct decoder *decoder, const struct tep_record *record, field_ref field,
                        uint64_t *number)
{
    if (field->flags & TEP_FIELD_IS_ARRAY || !is_number(field))
        return false;
    *number = read_field(decoder, record, field);
    return !(field->flags & TEP_FIELD_IS_SIGNED && *number >> (8 * field->size - 1));
}

static void send_tracepoint(struct decoder *decoder, struct tep_record *record,
                            const struct event_type *type, struct trace_event *event)
{
    struct dat_point sent = {{type->name, NO_NAME}, .flags = NO_NAME};
    sent.point.sched = read_sched_change(decoder, record, type);
    if (type->function)
        sent.point.function = name_function(decoder, read_field(decoder, record, type->function));
    if (type->flags)
        sent.flags = name_flags(decoder, record, type->flags);
    for (size_t i = 0; i < MAX_NEEDED_NUMBERS; i++) {
        if (type->numbers[i]) {
            sent.has_number[i] = read_number(decoder, record, type->numbers[i], &sent.numbers[i]);
        } else if (type->prints_number[i]) {
            struct printed_event printed = print_fields(decoder, record);
            struct str label = str_from(decoder->needs->numbers[i]);
            sent.has_number[i] = printed_event_number(&printed, label, &sent.numbers[i]);
        }
    }
    send(decoder, MESSAGE_EVENT, event, sizeof *event);
    fwrite_unlocked(&sent, 1, sizeof sent, decoder->out);
}

static uint64_t read_duration(struct decoder *decoder, const struct tep_record *exit,
                              const struct event_type *type)
{
    uint64_t start = read_field(decoder, exit, type->call_time);
    uint64_t end = read_field(decoder, exit, type->return_time);
    return end > start ? end - start : 0;
}

/* Takes the ring's call. An entry whose exit comes right after it makes a leaf with that. */
static void take_call(struct decoder *decoder, struct dat_ring *ring, const struct event_type *type,
                      struct trace_event *event)
{
    struct tep_record *record = &ring->record;
    uint64_t address = read_field(decoder, record, type->function);
    int32_t depth = (int32_t)read_field(decoder, record, type->depth);
    event->call.function = name_function(decoder, address);
    event->call.depth = depth > 0 ? (uint32_t)depth : 0;
    event->call.ns = event->kind == TRACE_EXIT ? read_duration(decoder, record, type) : 0;
    dat_rings_advance(&decoder->rings, ring);
    if (event->kind == TRACE_EXIT || !record->data || record->missed_events || ring->follows_damage)
        return;

    const struct event_type *next = find_type(decoder, record);
    if (next->kind == TRACE_EXIT && read_field(decoder, record, next->function) == address &&
        read_pid(decoder, record) == event->origin.task.pid) {
        event->kind = TRACE_LEAF;
        event->call.ns = read_duration(decoder, record, next);
        dat_rings_advance(&decoder->rings, ring);
    }
}

/* An event with the origin and the stamp of the ring's record. */
static struct trace_event start_event(struct decoder *decoder, struct dat_ring *ring)
{
    uint32_t pid = read_pid(decoder, &ring->record);
    if (pid != decoder->latest.pid)
        decoder->latest = (struct trace_task){pid, *find_comm(decoder, pid)};
    name_id instance = decoder->instances.items[ring->id - 1];
    struct trace_event event = {.origin = {ring->id, instance, ring->extent->cpu, decoder->latest}};
    if (!decoder->needs->stamps)
        return event;
    if (!ring->extent->counts_ns && !decoder->layout.tsc_multiplier)
        event.stamp = (struct trace_stamp){ring->record.ts, STAMP_COUNTER};
    else
        event.stamp = (struct trace_stamp){ring->record.ts & INT64_MAX, STAMP_SECONDS, 9};
    return event;
}

static void take_record(struct decoder *decoder, struct dat_ring *ring)
{
    struct tep_record *record = &ring->record;
    struct trace_event event = start_event(decoder, ring);
    if (record->missed_events) {
        uint64_t count = record->missed_events > 0 ? (uint64_t)record->missed_events : 0;
        send(decoder, MESSAGE_LOST, &count, sizeof count);
    }
    if (record->missed_events || ring->follows_damage)
        send(decoder, MESSAGE_EVENT, &(struct trace_event){TRACE_LOSS, event.origin}, sizeof event);

    const struct event_type *type = find_type(decoder, record);
    event.kind = type->kind;
    if (trace_is_call(&event)) {
        take_call(decoder, ring, type, &event);
        send(decoder, MESSAGE_EVENT, &event, sizeof event);
        return;
    }
    if (event.kind == TRACE_POINT) {
        send_tracepoint(decoder, record, type, &event);
    } else {
        event.stack = read_stack(decoder, record, type);
        send(decoder, MESSAGE_EVENT, &event, sizeof event);
    }
    dat_rings_advance(&decoder->rings, ring);
}

static void renew_patience(void)
{
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = PATIENCE_SECONDS}, NULL);
}

static enum dat_message refuse(struct decoder *decoder, const char *reason)
{
    send_name(decoder, str_from(reason));
    return MESSAGE_REFUSED;
}

static enum dat_message decode(struct decoder *decoder, const char *path)
{
    struct dat_layout *layout = &decoder->layout;
    renew_patience();
    FILE *file = fopen(path, "re");
    if (!file)
        return refuse(decoder, "this trace.dat cannot be opened again; pipe it through cat");
    dat_layout_read(layout, file);
    if (layout->refusal)
        return refuse(decoder, layout->refusal);

    /* The head has the events' formats, the kernel's symbols and the tasks' names. */
    struct tracecmd_input *head = tracecmd_open_head(path, TRACECMD_FL_LOAD_NO_PLUGINS);
    if (!head)
        return MESSAGE_DAMAGED;
    decoder->tep = tracecmd_get_tep(head);

    array_for_each(extent, &layout->extents) {
        struct str name = names_text(&layout->texts, extent->instance);
        array_push(&decoder->instances, name.len ? send_name(decoder, name) : NO_NAME);
    }
    dat_rings_init(&decoder->rings, layout, decoder->tep);
    struct dat_ring *ring;
    for (uint64_t count = 0; (ring = dat_rings_earliest(&decoder->rings)); count++) {
        if (count % BATCH_SIZE == 0)
            renew_patience();
        take_record(decoder, ring);
    }
    return layout->is_damaged ? MESSAGE_DAMAGED : MESSAGE_DONE;
}

void dat_decode(int fd, const struct trace_needs *needs, FILE *out)
{
    struct decoder decoder = {needs, out, .latest = NO_TASK};
    decoder.stacks.keys.max_bytes = decoder.flags.keys.max_bytes = MAX_MEMO_BYTES;
    trace_seq_init(&decoder.printed);
    struct buffer path = {0};
    buffer_printf(&path, "/dev/fd/%d", fd);
    putc((int)decode(&decoder, buffer_cstr(&path)), out);
    fflush(out);
    _exit(0);
}
