#include "collapse/perf/text/addr2line.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "collapse/perf/text/layout.h"

/* No code lies here, so its echo marks the end of the answer before it. */
#define END_MARK "ffffffffffffffff"

/* Each holds a descriptor, and its module's debug information in memory. */
#define MAX_CHILDREN 32

struct module {
    const char *path;
    bool is_readable;
    struct code_layout layout;
    struct tool addr2line;
    uint64_t last_question;
};

struct resolver {
    bool is_required;
    struct names paths;
    ARRAY(struct module) modules;
    uint64_t questions;
    struct buffer question;
};

static const struct note_kind unreadable = {
    "module", "that addr2line cannot read, so --inline left its frames as they were",
    "fold on the machine that has the binaries"};

static bool start(const struct resolver *resolver, struct tool *tool, const char *const *argv,
                  struct sink *sink)
{
    if (tool_start(tool, argv))
        return true;
    if (resolver->is_required)
        sink_fail(sink, STATUS_FAILED, "--inline cannot run %s: %s%s", argv[0], strerror(errno),
                  errno == ENOENT ? "; it is in the package binutils" : "");
    return false;
}

static void give_up(const struct resolver *resolver, struct module *module, struct sink *sink)
{
    module->is_readable = false;
    tool_stop(&module->addr2line);
    if (resolver->is_required)
        sink_note(sink, &unreadable);
}

static void read_layout(const struct resolver *resolver, struct module *module, struct sink *sink)
{
    struct tool tool = {0};
    if (start(resolver, &tool, (const char *[]){"readelf", "-lW", "--", module->path, NULL}, sink))
        code_layout_read_segments(&module->layout, &tool);
    tool_stop(&tool);
    if (start(resolver, &tool, (const char *[]){"nm", "--", module->path, NULL}, sink))
        code_layout_read_symbols(&module->layout, &tool);
    tool_stop(&tool);
}

static struct module *find_module(struct resolver *resolver, struct str path, struct sink *sink)
{
    name_id id = names_intern(&resolver->paths, path);
    if (id < resolver->modules.count)
        return &resolver->modules.items[id];

    array_push(&resolver->modules, {names_text(&resolver->paths, id).data, .is_readable = true});
    struct module *module = &array_last(&resolver->modules);
    struct stat info;
    if (stat(module->path, &info) == 0 && S_ISREG(info.st_mode))
        read_layout(resolver, module, sink);
    if (!module->layout.segments.count && !module->layout.addresses.count)
        give_up(resolver, module, sink);
    return module;
}

/* Stops the child that has been idle longest, if there are too many. */
static void make_room(struct resolver *resolver)
{
    struct module *idlest = NULL;
    long children = 0;
    array_for_each(module, &resolver->modules) {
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

static bool ask(struct resolver *resolver, struct module *module, uint64_t address,
                struct sink *sink, struct buffer *answer)
{
    struct tool *tool = &module->addr2line;
    if (!tool->socket) {
        make_room(resolver);
        const char *argv[] = {"addr2line", "-a", "-i", "-f", "-C", "-e", module->path, NULL};
        if (!start(resolver, tool, argv, sink))
            return false;
    }
    module->last_question = ++resolver->questions;
    resolver->question.len = 0;
    buffer_printf(&resolver->question, "%" PRIx64 "\n" END_MARK "\n", address);
    return tool_write(tool, buffer_str(&resolver->question)) && read_answer(tool, answer);
}

static void resolve(void *context, const struct frame_line *frame, bool steps_back,
                    struct sink *sink, struct buffer *answer)
{
    struct resolver *resolver = context;
    struct module *module = find_module(resolver, frame->frame.module, sink);
    uint64_t address;
    answer->len = 0;
    if (!module->is_readable || !code_layout_locate(&module->layout, frame, &address) ||
        ask(resolver, module, address - steps_back, sink, answer))
        return;
    answer->len = 0;
    give_up(resolver, module, sink);
}

struct debug_info addr2line_create(bool is_required)
{
    struct resolver *resolver = memory_new(1, sizeof *resolver);
    resolver->is_required = is_required;
    return (struct debug_info){resolve, resolver};
}

void addr2line_destroy(struct debug_info info)
{
    struct resolver *resolver = info.context;
    array_for_each(module, &resolver->modules) {
        tool_stop(&module->addr2line);
        code_layout_deinit(&module->layout);
    }
    array_deinit(&resolver->modules);
    names_deinit(&resolver->paths);
    buffer_deinit(&resolver->question);
    free(resolver);
}
