#include "collapse/perf/stage/naming.h"

#include <inttypes.h>

#define UNKNOWN STR(UNKNOWN_FRAME)

/* The note on missing symbols lists up to this many modules, each with at least this share. */
#define MAX_LISTED 3
#define MIN_PERCENT 1

void naming_deinit(struct naming *naming)
{
    buffer_deinit(&naming->name);
    buffer_deinit(&naming->module);
    array_deinit(&naming->links);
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
    return sink_name(naming->sink, buffer_str(name));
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
static bool module_is_jit(struct str module)
{
    return is_jit_map(module) || is_numbered_file(module, STR("jitted-"), STR(".so"));
}

/* As in stackcollapse-perf.pl, any module in brackets counts, and so does "[vdso]". */
static bool module_is_kernel(struct str module)
{
    static const char *const endings[] = {"vmlinux", ".ko", ".ko.gz", ".ko.xz", ".ko.zst"};
    if (str_first(module) == '[')
        return !str_equal(module, UNKNOWN);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (str_ends_with(module, str_from(endings[i])))
            return true;
    }
    return str_starts_with(module, STR("bpf_")) ||
           is_numbered_file(module, STR("vmlinux-"), STR(""));
}

static bool is_kernel(const struct perf_frame *frame)
{
    if (frame->module.len && !str_equal(frame->module, STR("inlined")))
        return module_is_kernel(frame->module);
    uint64_t address;
    return str_hex_to_u64(frame->address, &address) && address >> 63;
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

static char origin_mark(const struct naming *naming, const struct perf_frame *frame)
{
    if (naming->settings->marks_kernel && is_kernel(frame))
        return 'k';
    return naming->settings->marks_jit && module_is_jit(frame->module) ? 'j' : '\0';
}

/* Interns the function in `naming->name` with a mark, unless its symbol came with that mark. */
static name_id intern_function(struct naming *naming, char mark)
{
    struct frame frame = {.function = buffer_str(&naming->name)};
    if (mark && !frame_has_mark(frame.function, mark))
        frame.mark = mark;
    return sink_frame(naming->sink, &frame);
}

/* A frame with no symbol is named by its module. */
static struct frame_traits name_unknown(struct naming *naming, const struct perf_frame *frame,
                                        name_list *names)
{
    struct str file = naming_path(naming, frame->module);
    naming->module.len = 0;
    if (!str_equal(file, UNKNOWN))
        add_without_quotes(&naming->module, file);
    struct str module = buffer_str(&naming->module);

    naming->name.len = 0;
    frame_print_unnamed(&naming->name, module,
                        naming->settings->addresses ? frame->address : STR(""));
    array_push(names, intern_function(naming, origin_mark(naming, frame)));
    return (struct frame_traits){module.len ? sink_name(naming->sink, module) : NO_NAME,
                                 .lacks_symbol = true};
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

static bool is_skip_point(const struct naming *naming, struct str function)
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
    bool is_v8 = symbol_is_v8(frame->symbol, !frame->module.len || module_is_jit(frame->module));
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
    if (!frame->symbol.len || str_equal(frame->symbol, UNKNOWN))
        return name_unknown(naming, frame, names);

    struct frame_traits traits = {.is_skip_point = is_skip_point(naming, frame->symbol)};
    find_functions(naming, frame);
    for (size_t i = naming->links.count; i-- > 0;) {
        spell_function(naming, naming->links.items[i], in_java);
        traits.is_skip_point |= is_skip_point(naming, buffer_str(&naming->name));
        name_id name = intern_function(naming, i ? 'i' : origin_mark(naming, frame));
        array_push(names, naming_with_module(naming, name, frame->module));
    }
    return traits;
}

/* "[kernel.kallsyms]" loses its brackets. Others become parentheses, or they would end the part. */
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

void unnamed_deinit(struct unnamed *unnamed)
{
    memo_deinit(&unnamed->modules);
    *unnamed = (struct unnamed){0};
}

void unnamed_count(struct unnamed *unnamed, struct frame_traits leaf, weight_t weight)
{
    unnamed->all += weight;
    if (!leaf.lacks_symbol)
        return;
    unnamed->missing += weight;
    if (leaf.module == NO_NAME)
        return;
    bool is_new;
    struct unnamed_module *module = memo_get(&unnamed->modules, KEY_OF(leaf.module), &is_new);
    *module = (struct unnamed_module){leaf.module, module->weight + weight};
}

/* Takes the heaviest module off the list. Of equals, that is the first in byte order. */
static struct unnamed_module take_heaviest(struct unnamed *unnamed, const struct sink *sink)
{
    struct unnamed_module *best = unnamed->modules.values.items;
    array_for_each(module, &unnamed->modules.values) {
        if (module->weight > best->weight ||
            (module->weight == best->weight &&
             str_compare(sink_text(sink, module->name), sink_text(sink, best->name)) < 0))
            best = module;
    }
    struct unnamed_module taken = *best;
    best->weight = 0;
    return taken;
}

/* Adds "; most is in libc.so.6 (41%), node (12%)", and returns the first of them. */
static struct str list_modules(struct unnamed *unnamed, const struct sink *sink, struct buffer *out)
{
    struct str first = STR("");
    for (size_t i = 0; i < MAX_LISTED && i < unnamed->modules.values.count; i++) {
        struct unnamed_module module = take_heaviest(unnamed, sink);
        double percent = weight_percent(module.weight, unnamed->all);
        if (percent < MIN_PERCENT)
            break;
        if (!i)
            first = sink_text(sink, module.name);
        buffer_add(out, i ? STR(", ") : STR("; most is in "));
        buffer_add_cell(out, sink_text(sink, module.name));
        buffer_printf(out, " (%.0f%%)", percent);
    }
    return first;
}

static const char *advice_for(struct str module, const struct notes *notes)
{
    if (module.len && str_contains(buffer_str(&notes->remarks), module))
        return ""; /* the module's own note has named the cause */
    if (module_is_jit(module))
        return "; have the JIT write its perf-PID.map (node --perf-basic-prof)";
    if (module_is_kernel(module) && !str_equal(module, STR("[vdso]")))
        return "; check kernel.kptr_restrict, and that the recorded kernel is the running one";
    return "; install the debug symbols, or keep binaries unstripped";
}

void unnamed_add_note(struct unnamed *unnamed, struct sink *sink)
{
    if (unnamed->missing <= unnamed->all - unnamed->missing)
        return;
    struct buffer modules = {0};
    const char *advice = advice_for(list_modules(unnamed, sink, &modules), &sink->notes);
    notes_remark(&sink->notes, "%.0f%% of the weight ends in frames with no symbol%s%s",
                 weight_percent(unnamed->missing, unnamed->all), advice, buffer_cstr(&modules));
    buffer_deinit(&modules);
}
