#include "collapse/perf/text/addr2line.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/io/process.h"

/* No code lies at this address, so its echo marks the end of the answer before it. */
#define END_MARK "ffffffffffffffff"

/* Each addr2line holds a descriptor, and its binary's debug information in memory. */
#define MAX_CHILDREN 32

#define NO_ADDRESS UINT64_MAX

/* A program of binutils that runs beside us. Not running when zeroed. */
struct tool {
    pid_t pid;
    FILE *socket; /* unlike a pipe, it can be written to with no SIGPIPE when the child has died */
    char *line;
    size_t line_capacity;
};

struct code_segment {
    uint64_t offset;
    uint64_t address;
    uint64_t size;
};

/* Where a binary's code lies. perf prints file offsets or run-time addresses, not the linker's. */
struct code_layout {
    ARRAY(struct code_segment) segments;
    MEMO(uint64_t) symbols; /* the address of each name */
    struct names starts;    /* those addresses as a set */
};

struct binary_file {
    const char *path;
    bool is_readable;
    struct code_layout layout;
    struct tool addr2line;
    uint64_t last_question;
};

struct addr2line {
    bool is_required;
    MEMO(struct binary_file) modules; /* by their paths */
    uint64_t questions;
    struct buffer question;
};

/* On false, errno says why. */
static bool tool_start(struct tool *tool, const char *const *argv)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    tool->pid = process_start(argv, (struct streams){ends[1], ends[1], STREAM_NULL});
    close(ends[1]);
    if (tool->pid < 0)
        close(ends[0]);
    else if (!(tool->socket = fdopen(ends[0], "r")))
        out_of_memory();
    return tool->socket;
}

static void tool_stop(struct tool *tool)
{
    if (!tool->socket)
        return;
    fclose(tool->socket);
    process_wait(tool->pid);
    free(tool->line);
    *tool = (struct tool){0};
}

static bool tool_write(struct tool *tool, struct str text)
{
    return send(fileno(tool->socket), text.data, text.len, MSG_NOSIGNAL) == (ssize_t)text.len;
}

/* The line is valid until the next is read. */
static bool tool_read_line(struct tool *tool, struct str *line)
{
    ssize_t len = getline(&tool->line, &tool->line_capacity, tool->socket);
    *line = (struct str){tool->line, len > 0 ? (size_t)len : 0};
    return str_eat_suffix(line, STR("\n"));
}

static bool take_hex(struct str *line, uint64_t *number)
{
    struct str word = str_take_word(line);
    str_eat_prefix(&word, STR("0x"));
    return str_hex_to_u64(word, number);
}

/* "LOAD 0x000610 0x0000000000001610 0x0000000000001610 0x000170 0x000170 R E 0x1000" */
static void read_segments(struct code_layout *layout, struct tool *readelf)
{
    for (struct str line; tool_read_line(readelf, &line);) {
        struct code_segment segment;
        uint64_t physical;
        if (str_equal(str_take_word(&line), STR("LOAD")) && take_hex(&line, &segment.offset) &&
            take_hex(&line, &segment.address) && take_hex(&line, &physical) &&
            take_hex(&line, &segment.size) && str_contains(line, STR("E ")))
            array_push(&layout->segments, segment);
    }
}

/* "0000000000401136 T scan". Static functions may share a name, which then says nothing. */
static void read_symbols(struct code_layout *layout, struct tool *nm)
{
    for (struct str line; tool_read_line(nm, &line);) {
        uint64_t address;
        if (!take_hex(&line, &address))
            continue;
        names_intern(&layout->starts, KEY_OF(address));
        bool is_new;
        uint64_t *known = memo_get(&layout->symbols, str_take_last_word(&line), &is_new);
        *known = is_new || *known == address ? address : NO_ADDRESS;
    }
}

static bool starts_symbol(const struct code_layout *layout, uint64_t address)
{
    return names_find(&layout->starts, KEY_OF(address)) != NO_NAME;
}

/* A file offset, unless it makes sense only as an address, as in a program that is no PIE. */
static uint64_t locate_by_number(const struct code_layout *layout, uint64_t number, uint64_t offset)
{
    uint64_t as_offset = NO_ADDRESS;
    uint64_t as_address = NO_ADDRESS;
    array_for_each(segment, &layout->segments) {
        if (number - segment->offset < segment->size)
            as_offset = number - segment->offset + segment->address;
        if (number - segment->address < segment->size)
            as_address = number;
    }
    bool is_address = as_address != NO_ADDRESS && starts_symbol(layout, as_address - offset) &&
                      !starts_symbol(layout, as_offset - offset);
    return as_offset == NO_ADDRESS || is_address ? as_address : as_offset;
}

/* Finds the address that the linker gave to the frame's instruction. */
static bool locate(const struct code_layout *layout, const struct perf_frame *frame,
                   uint64_t *address)
{
    uint64_t offset = 0;
    uint64_t number;
    const uint64_t *start = memo_find(&layout->symbols, frame->symbol);
    if (str_hex_to_u64(frame->offset, &offset) && start && *start != NO_ADDRESS)
        *address = *start + offset;
    else if (str_hex_to_u64(frame->address, &number))
        *address = locate_by_number(layout, number, offset);
    else
        return false;
    return *address != NO_ADDRESS;
}

static const struct note_kind unreadable = {
    "module", "that addr2line cannot read, so --inline left its frames as they were",
    "fold on the machine that has the binaries"};

static bool start(const struct addr2line *all, struct tool *tool, const char *const *argv,
                  struct sink *sink)
{
    if (tool_start(tool, argv))
        return true;
    if (all->is_required)
        sink_fail(sink, STATUS_FAILED, "--inline cannot run %s: %s%s", argv[0], strerror(errno),
                  errno == ENOENT ? "; it is in the package binutils" : "");
    return false;
}

static void give_up(const struct addr2line *all, struct binary_file *module, struct sink *sink)
{
    module->is_readable = false;
    tool_stop(&module->addr2line);
    if (all->is_required)
        sink_note(sink, &unreadable);
}

static void read_layout(const struct addr2line *all, struct binary_file *module, struct sink *sink)
{
    struct tool tool = {0};
    if (start(all, &tool, (const char *[]){"readelf", "-lW", "--", module->path, NULL}, sink))
        read_segments(&module->layout, &tool);
    tool_stop(&tool);
    if (start(all, &tool, (const char *[]){"nm", "--", module->path, NULL}, sink))
        read_symbols(&module->layout, &tool);
    tool_stop(&tool);
}

static struct binary_file *find_module(struct addr2line *all, struct str path, struct sink *sink)
{
    bool is_new;
    struct binary_file *module = memo_get(&all->modules, path, &is_new);
    if (!is_new)
        return module;

    *module = (struct binary_file){memo_key(&all->modules, module).data, .is_readable = true};
    struct stat info;
    if (stat(module->path, &info) == 0 && S_ISREG(info.st_mode))
        read_layout(all, module, sink);
    if (!module->layout.segments.count && !module->layout.symbols.values.count)
        give_up(all, module, sink);
    return module;
}

/* Stops the child that has been idle longest, if there are too many. */
static void make_room(struct addr2line *all)
{
    struct binary_file *idlest = NULL;
    long children = 0;
    array_for_each(module, &all->modules.values) {
        if (!module->addr2line.socket)
            continue;
        children++;
        if (!idlest || module->last_question < idlest->last_question)
            idlest = module;
    }
    if (idlest && (children >= MAX_CHILDREN || children >= sysconf(_SC_OPEN_MAX) / 4))
        tool_stop(&idlest->addr2line);
}

static bool is_address_echo(struct str line)
{
    return str_eat_prefix(&line, STR("0x")) && str_all(line, is_hex_digit);
}

/* After the address's echo, a function and a "FILE:LINE" follow for each level of inlining. */
static bool read_answer(struct tool *tool, struct buffer *answer)
{
    struct str line;
    while (tool_read_line(tool, &line) && !is_address_echo(line))
        continue; /* what is left of the last end mark's answer */

    while (tool_read_line(tool, &line)) {
        if (is_address_echo(line))
            return true;
        bool is_known = line.len && !str_equal(line, STR("??"));
        if (is_known)
            buffer_printf(answer, "%.*s\n", STR_ARG(line));
        tool_read_line(tool, &line);
        if (is_known)
            buffer_printf(answer, "%.*s\n", STR_ARG(source_without_discriminator(line)));
    }
    return false;
}

static bool ask(struct addr2line *all, struct binary_file *module, uint64_t address,
                struct sink *sink, struct buffer *answer)
{
    struct tool *tool = &module->addr2line;
    if (!tool->socket) {
        make_room(all);
        const char *argv[] = {"addr2line", "-a", "-i", "-f", "-C", "-e", module->path, NULL};
        if (!start(all, tool, argv, sink))
            return false;
    }
    module->last_question = ++all->questions;
    all->question.len = 0;
    buffer_printf(&all->question, "%" PRIx64 "\n" END_MARK "\n", address);
    return tool_write(tool, buffer_str(&all->question)) && read_answer(tool, answer);
}

static void find(void *context, const struct perf_frame *frame, bool steps_back, struct sink *sink,
                 struct buffer *answer)
{
    struct addr2line *all = context;
    struct binary_file *module = find_module(all, frame->module, sink);
    uint64_t address;
    answer->len = 0;
    if (!module->is_readable || !locate(&module->layout, frame, &address) ||
        ask(all, module, address - steps_back, sink, answer))
        return;
    answer->len = 0;
    give_up(all, module, sink);
}

struct line_finder addr2line_create(bool is_required)
{
    struct addr2line *all = memory_new(1, sizeof *all);
    all->is_required = is_required;
    return (struct line_finder){find, all};
}

void addr2line_destroy(struct line_finder finder)
{
    struct addr2line *all = finder.context;
    array_for_each(module, &all->modules.values) {
        tool_stop(&module->addr2line);
        array_deinit(&module->layout.segments);
        memo_deinit(&module->layout.symbols);
        names_deinit(&module->layout.starts);
    }
    memo_deinit(&all->modules);
    buffer_deinit(&all->question);
    free(all);
}
