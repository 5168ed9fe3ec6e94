#include "collapse/ftrace/dat/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "collapse/ftrace/dat/decoder.h"
#include "common/io/process.h"

#define STREAM_BUFFER_SIZE 65536
#define PIPE_SIZE (1 << 20)

#define DAMAGE "this trace.dat is cut or damaged; "

/* A name that the decoder has sent. It becomes a name or a stack in the sink when first used. */
struct sent_name {
    struct str text;
    name_id name;
    stack_id stack;
};

struct dat_reader {
    struct trace_stage *stage;
    FILE *in;
    struct arena texts;
    ARRAY(struct sent_name) names;
    struct buffer scratch;
    struct dat_point point; /* of the current event */
    const char *clock;
    struct dat_census census;
};

static bool receive(struct dat_reader *reader, void *body, size_t size)
{
    return fread(body, 1, size, reader->in) == size;
}

static bool receive_name(struct dat_reader *reader)
{
    size_t len;
    if (!receive(reader, &len, sizeof len) || len > MAX_LINE ||
        !receive(reader, buffer_reserve(&reader->scratch, len), len))
        return false;
    struct str text = arena_copy(&reader->texts, (struct str){reader->scratch.data, len});
    array_push(&reader->names, {text, NO_NAME, EMPTY_STACK});
    return true;
}

/* Replaces the decoder's number for a name with the sink's. */
static void translate(struct dat_reader *reader, name_id *name)
{
    if (*name >= reader->names.count) {
        *name = NO_NAME;
        return;
    }
    struct sent_name *sent = &reader->names.items[*name];
    if (sent->name == NO_NAME)
        sent->name = sink_name(reader->stage->sink, sent->text);
    *name = sent->name;
}

static stack_id find_stack(struct dat_reader *reader, name_id name)
{
    if (name >= reader->names.count)
        return EMPTY_STACK;
    struct sink *sink = reader->stage->sink;
    struct sent_name *sent = &reader->names.items[name];
    if (sent->stack == EMPTY_STACK) {
        for (struct str frames = sent->text; frames.len;)
            sent->stack =
                sink_push(sink, sent->stack, sink_name(sink, str_take_until(&frames, '\n')));
    }
    return sent->stack;
}

static bool read_number(const void *record, struct str field, uint64_t *number)
{
    const struct dat_reader *reader = record;
    const char *const *needed = reader->stage->needs.numbers;
    for (size_t i = 0; i < MAX_NEEDED_NUMBERS && needed[i]; i++) {
        if (str_equal(field, str_from(needed[i]))) {
            *number = reader->point.numbers[i];
            return reader->point.has_number[i];
        }
    }
    return false;
}

static struct str read_flags(const void *record, struct str field)
{
    (void)field; /* a stage needs only one */
    const struct dat_reader *reader = record;
    name_id flags = reader->point.flags;
    return flags < reader->names.count ? reader->names.items[flags].text : (struct str){0};
}

static bool receive_tracepoint(struct dat_reader *reader, struct trace_event *event)
{
    if (!receive(reader, &reader->point, sizeof reader->point))
        return false;
    struct tracepoint *point = &reader->point.point;
    translate(reader, &point->name);
    translate(reader, &point->function);
    translate(reader, &point->sched.prev.comm);
    translate(reader, &point->sched.other.comm);
    point->record = reader;
    point->read_number = read_number;
    point->read_flags = read_flags;
    event->point = point;
    return true;
}

static bool receive_event(struct dat_reader *reader)
{
    struct trace_event event;
    if (!receive(reader, &event, sizeof event) ||
        (event.kind == TRACE_POINT && !receive_tracepoint(reader, &event)))
        return false;
    translate(reader, &event.origin.instance);
    translate(reader, &event.origin.task.comm);
    if (trace_is_call(&event)) {
        translate(reader, &event.call.function);
        reader->census.calls++;
    } else if (event.kind == TRACE_KERNEL_STACK || event.kind == TRACE_USER_STACK) {
        event.stack = find_stack(reader, event.stack);
        reader->census.stacks++;
    }
    reader->census.all++;
    if (event.stamp.kind != STAMP_NONE)
        trace_set_clock(reader->stage->sink, &event, &reader->clock);
    reader->stage->take(reader->stage, &event);
    return true;
}

static bool receive_loss(struct dat_reader *reader)
{
    uint64_t count;
    if (!receive(reader, &count, sizeof count))
        return false;
    trace_note_loss(reader->stage->sink, count);
    return true;
}

/* Returns the message that ends the file. A decoder that dies has met damage. */
static enum dat_message receive_all(struct dat_reader *reader, uint64_t limit)
{
    while (reader->census.all < limit && !reader->stage->sink->failure.status) {
        int kind = getc_unlocked(reader->in);
        if (kind == MESSAGE_DONE || (kind == MESSAGE_REFUSED && reader->names.count))
            return (enum dat_message)kind;
        bool is_whole = (kind == MESSAGE_EVENT && receive_event(reader)) ||
                        (kind == MESSAGE_NAME && receive_name(reader)) ||
                        (kind == MESSAGE_LOST && receive_loss(reader));
        if (!is_whole)
            return MESSAGE_DAMAGED;
    }
    return MESSAGE_DONE;
}

/* In the child. The libraries print their complaints, and their crashes are to leave no core. */
static _Noreturn void run_decoder(int fd, const struct trace_needs *needs, int pipe_end)
{
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    signal(SIGPROF, SIG_DFL);
    char buffer[STREAM_BUFFER_SIZE];
    FILE *out = fdopen(pipe_end, "w");
    setvbuf(out, buffer, _IOFBF, sizeof buffer);
    dat_decode(fd, needs, out);
}

/* Returns the child's pid and sets `in`, or returns -1 with errno set. */
static pid_t start_decoder(struct dat_reader *reader, int fd)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return -1;
    fcntl(ends[0], F_SETPIPE_SZ, PIPE_SIZE);
    pid_t child = fork();
    if (!child) {
        close(ends[0]);
        run_decoder(fd, &reader->stage->needs, ends[1]);
    }
    close(ends[1]);
    if (child < 0)
        close(ends[0]);
    else if (!(reader->in = fdopen(ends[0], "r")))
        out_of_memory();
    return child;
}

struct dat_census dat_read(struct trace_stage *stage, struct source *source, uint64_t limit)
{
    struct dat_reader reader = {stage};
    source_allow_seeking(source, STR(""));
    pid_t child = source_has_failed(source) ? -1 : start_decoder(&reader, source->fd);
    if (child < 0) {
        source_report(source, SOURCE_FAILED, "cannot start a process to read it: %s",
                      strerror(errno));
        return reader.census;
    }
    char buffer[STREAM_BUFFER_SIZE];
    setvbuf(reader.in, buffer, _IOFBF, sizeof buffer);
    enum dat_message end = receive_all(&reader, limit);
    if (end == MESSAGE_REFUSED)
        source_report(source, SOURCE_REFUSED, "%s", array_last(&reader.names).text.data);
    else if (end == MESSAGE_DAMAGED)
        source_report(source, SOURCE_DAMAGED, DAMAGE "%s",
                      reader.census.all ? "the events that could be read are folded"
                                        : "no event can be read");
    stage->take(stage, &(struct trace_event){TRACE_END, .ends_file = true});

    /* The damage may be why the stage has missed what it needs, so that is the failure to tell. */
    struct failure *failure = &stage->sink->failure;
    if (end == MESSAGE_DAMAGED && failure->status) {
        failure->status = STATUS_FAILED;
        buffer_set(&failure->text, STR(DAMAGE "too little of it can be read"));
    }

    kill(child, SIGKILL); /* the limit or a failure may have left it at work */
    fclose(reader.in);
    process_wait(child);
    arena_deinit(&reader.texts);
    array_deinit(&reader.names);
    buffer_deinit(&reader.scratch);
    return reader.census;
}
