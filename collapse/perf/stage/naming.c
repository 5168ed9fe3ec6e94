#include "collapse/perf/stage/naming.h"

#include <inttypes.h>

#define UNKNOWN STR(UNKNOWN_FRAME)

void naming_deinit(struct naming *naming)
{
    buffer_deinit(&naming->name);
    buffer_deinit(&naming->module);
    array_deinit(&naming->links);
}

static name_id intern_name(struct naming *naming)
{
    return sink_name(naming->sink, buffer_str(&naming->name));
}

static struct str or_question_mark(struct str id)
{
    return id.len ? id : STR("?");
}

name_id naming_task(struct naming *naming, const struct perf_task *task)
{
    const struct sample_settings *settings = naming->settings;
    struct buffer *name = &naming->name;
    buffer_set(name, task->comm);
    if (settings->pid || settings->tid) {
        /* stackcollapse-perf.pl takes the idle task's "0/0" for a thread id alone. */
        bool is_idle = str_equal(task->tid, STR("0"));
        buffer_add_byte(name, '-');
        buffer_add(name, or_question_mark(is_idle ? STR("") : task->pid));
    }
    if (settings->tid) {
        buffer_add_byte(name, '/');
        buffer_add(name, or_question_mark(task->tid));
    }
    if (!task->comm.len && !(name->len && task->tid.len))
        return NO_NAME;
    buffer_replace_byte(name, ' ', '_');
    return intern_name(naming);
}

static bool is_numbered_file(struct str module, struct str prefix, struct str suffix)
{
    struct str file = str_basename(module);
    return str_eat_prefix(&file, prefix) && str_eat_suffix(&file, suffix) &&
           is_digit(str_first(file));
}

static bool is_jit_map(struct str module)
{
    return is_numbered_file(module, STR("perf-"), STR(".map"));
}

/* `perf inject --jit` writes a library for each function. */
static bool is_jit(struct str module)
{
    return is_jit_map(module) || is_numbered_file(module, STR("jitted-"), STR(".so"));
}

static bool is_kernel_file(struct str module)
{
    static const char *const endings[] = {"vmlinux", ".ko", ".ko.gz", ".ko.xz", ".ko.zst"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (str_ends_with(module, str_from(endings[i])))
            return true;
    }
    return is_numbered_file(module, STR("vmlinux-"), STR(""));
}

static bool is_kernel(const struct perf_frame *frame)
{
    struct str module = frame->module;
    if (!module.len || str_equal(module, STR("inlined"))) {
        uint64_t address;
        return str_hex_to_u64(frame->address, &address) && address >> 63;
    }
    if (str_first(module) == '[')
        return !str_equal(module, UNKNOWN);
    return str_starts_with(module, STR("bpf_")) || is_kernel_file(module);
}

bool module_is_file(struct str module)
{
    return str_find_byte(module, '/') != STR_NOWHERE && str_first(module) != '[' &&
           !str_starts_with(module, STR("//")) && !is_jit_map(module);
}

static void add_without_quotes(struct buffer *name, struct str text)
{
    if (str_find_byte(text, '"') == STR_NOWHERE && str_find_byte(text, '\'') == STR_NOWHERE) {
        buffer_add(name, text);
        return;
    }
    for (size_t i = 0; i < text.len; i++) {
        if (text.data[i] != '"' && text.data[i] != '\'')
            buffer_add_byte(name, text.data[i]);
    }
}

struct str naming_path(const struct naming *naming, struct str path)
{
    return naming->settings->full_paths ? path : str_basename(path);
}

/* "[libz.so.1]", or with --addrs "[libz.so.1 <9a10>]". */
static void spell_unknown(struct naming *naming, const struct perf_frame *frame)
{
    struct str file = naming_path(naming, frame->module);
    bool is_known = file.len && !str_equal(file, UNKNOWN);
    buffer_set(&naming->name, STR("["));
    add_without_quotes(&naming->name, is_known ? file : STR("unknown"));
    if (naming->settings->addresses)
        buffer_printf(&naming->name, " <%.*s>", STR_ARG(frame->address));
    buffer_add_byte(&naming->name, ']');
}

static void spell_function(struct naming *naming, struct str function, bool in_java)
{
    /* "Ljava/io/File;::read" */
    if (in_java && str_find_byte(function, '/') != STR_NOWHERE)
        str_eat_prefix(&function, STR("L"));
    naming->name.len = 0;
    add_without_quotes(&naming->name, function);
    if (!naming->name.len)
        buffer_add(&naming->name, UNKNOWN);
}

static void add_mark(struct naming *naming, struct str mark)
{
    if (!str_contains(buffer_str(&naming->name), mark))
        buffer_add(&naming->name, mark);
}

static void add_origin_mark(struct naming *naming, const struct perf_frame *frame)
{
    if (naming->settings->marks_kernel && is_kernel(frame))
        add_mark(naming, STR("_[k]"));
    else if (naming->settings->marks_jit && is_jit(frame->module))
        add_mark(naming, STR("_[j]"));
}

bool naming_is_skip_point(const struct naming *naming, struct str function)
{
    array_for_each(wanted, &naming->settings->skip_after) {
        if (str_equal(function, str_from(*wanted)))
            return true;
    }
    return false;
}

/* Fills `links` with the functions that the frame stands for, outermost first. */
static void find_functions(struct naming *naming, const struct perf_frame *frame)
{
    symbol_list *links = &naming->links;
    links->count = 0;
    bool is_v8 = symbol_is_v8(frame->symbol, !frame->module.len || is_jit(frame->module));
    if (!is_v8 && is_jit_map(frame->module))
        symbol_split_chain(frame->symbol, links);
    if (!links->count)
        array_push(links, frame->symbol);
    if (is_v8)
        return;
    array_for_each(link, links)
        *link = symbol_without_arguments(*link);
}

struct frame_traits naming_frame(struct naming *naming, const struct perf_frame *frame,
                                 bool in_java, name_list *names)
{
    if (!frame->symbol.len || str_equal(frame->symbol, UNKNOWN)) {
        spell_unknown(naming, frame);
        add_origin_mark(naming, frame);
        array_push(names, intern_name(naming));
        return (struct frame_traits){.lacks_symbol = true};
    }

    struct frame_traits traits = {.is_skip_point = naming_is_skip_point(naming, frame->symbol)};
    find_functions(naming, frame);
    for (size_t i = naming->links.count; i-- > 0;) {
        spell_function(naming, naming->links.items[i], in_java);
        traits.is_skip_point |= naming_is_skip_point(naming, buffer_str(&naming->name));
        if (i)
            add_mark(naming, STR("_[i]"));
        else
            add_origin_mark(naming, frame);
        array_push(names, naming_with_module(naming, intern_name(naming), frame->module));
    }
    return traits;
}

/* "kernel.kallsyms" for "[kernel.kallsyms]". A bracket within would hide where the module starts.
 */
static struct str spell_module(struct naming *naming, struct str module)
{
    module = naming_path(naming, module);
    if (str_eat_prefix(&module, STR("[")))
        str_eat_suffix(&module, STR("]"));
    buffer_set(&naming->module, module);
    buffer_replace_byte(&naming->module, '[', '(');
    buffer_replace_byte(&naming->module, ']', ')');
    return buffer_str(&naming->module);
}

name_id naming_with_module(struct naming *naming, name_id name, struct str module)
{
    if (!naming->settings->modules || !module.len || str_equal(module, UNKNOWN) ||
        str_equal(module, STR("inlined")))
        return name;
    struct str text = frame_with_mark_last(sink_text(naming->sink, name), &naming->name);
    return sink_frame(naming->sink, &(struct frame){.function = frame_without_last_mark(text),
                                                    .module = spell_module(naming, module),
                                                    .mark = frame_last_mark(text)});
}

name_id naming_with_address(struct naming *naming, name_id name, uint64_t address)
{
    struct frame frame = frame_parse_place(sink_text(naming->sink, name));
    naming->name.len = 0;
    buffer_printf(&naming->name, "%" PRIx64, address);
    frame.address = buffer_str(&naming->name);
    return sink_frame(naming->sink, &frame);
}

name_id naming_with_source(struct naming *naming, name_id function, struct str source)
{
    /* With no line number perf gives "shop[1084]", or "[kernel.kallsyms][ffffffff814f9302]". */
    if (str_last(source) == ']')
        source = str_head(source, str_find_byte(source, '['));
    source = str_trim(source);
    if (!source.len)
        return function;

    struct str text = sink_text(naming->sink, function);
    bool has_modules = naming->settings->modules;
    struct frame frame = has_modules ? frame_parse_place(text) : (struct frame){.function = text};
    frame_set_source(&frame, source);
    if (has_modules && !frame_line_number(&frame))
        return function; /* it would only name the module again */
    return sink_frame(naming->sink, &frame);
}
