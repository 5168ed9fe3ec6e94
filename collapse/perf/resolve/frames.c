#include "collapse/perf/resolve/frames.h"

#include <inttypes.h>
#include <stdio.h>

void frames_deinit(struct frames *frames)
{
    array_deinit(&frames->named);
    array_for_each(spans, &frames->by_symbol)
        free(*spans);
    array_deinit(&frames->by_symbol);
    names_deinit(&frames->place_keys);
    array_deinit(&frames->places);
    names_deinit(&frames->function_keys);
    array_deinit(&frames->functions);
    array_deinit(&frames->sources);
    array_deinit(&frames->parts);
    array_deinit(&frames->names);
    buffer_deinit(&frames->text);
}

static struct str module_name(const struct module *module)
{
    if (!module)
        return STR("[unknown]");
    if (module->kind == MODULE_GENERATED)
        return STR(KERNEL_NAME);
    struct str name = module->name;
    str_eat_suffix(&name, STR(" (deleted)"));
    return name;
}

/* Cleans a name as collapse-perf does. A JVM's symbol may stand for several frames. */
static struct frame_span name_frame(struct frames *frames, const struct frame_key *key,
                                    struct str symbol)
{
    char address[2 * sizeof key->place + 1];
    snprintf(address, sizeof address, "%" PRIx64, key->place);
    struct perf_frame frame = {str_from(address), symbol, module_name(key->module)};
    frames->names.count = 0;
    struct frame_traits traits = naming_frame(frames->naming, &frame, key->in_java, &frames->names);

    struct frame_span span = {(uint32_t)frames->named.count, (uint32_t)frames->names.count};
    for (size_t i = span.count; i-- > 0; traits.is_skip_point = false)
        array_push(&frames->named, {frames->names.items[i], traits});
    return span;
}

/* `symbol` may be NULL. */
static struct frame_span name_symbol(struct frames *frames, const struct frame_key *key,
                                     const struct symbol *symbol)
{
    frames->text.len = 0;
    if (symbol)
        symbol_print(symbol, &frames->text);
    return name_frame(frames, key, buffer_str(&frames->text));
}

static struct frame_span *slot_of_symbol(struct frames *frames, const struct frame_key *key,
                                         uint32_t symbol)
{
    const struct module *module = key->module;
    if (!module)
        return &frames->unmapped;
    size_t index = 2 * (size_t)module->id + key->in_java;
    array_extend(&frames->by_symbol, index + 1);
    struct frame_span **spans = &frames->by_symbol.items[index];
    if (!*spans)
        *spans =
            memory_new(1 + (module->symbols ? module->symbols->symbols.count : 0), sizeof **spans);
    return &(*spans)[symbol];
}

struct frame_span frames_of_symbol(struct frames *frames, const struct frame_key *key,
                                   uint32_t symbol)
{
    if (!symbol && frames->naming->settings->addresses)
        return name_symbol(frames, key, NULL);
    struct frame_span *span = slot_of_symbol(frames, key, symbol);
    if (!span->count)
        *span = name_symbol(frames, key, symbol ? symbol_at(key->module->symbols, symbol) : NULL);
    return *span;
}

/* A function is inlined in many places, and demangling is slow. Its key is its name's address. */
static struct frame_span name_function(struct frames *frames, const struct frame_key *key,
                                       const char *name)
{
    uint64_t words[] = {(uintptr_t)name, (uint64_t)key->module->id << 1 | key->in_java};
    name_id id = names_intern(&frames->function_keys, KEY_OF(words));
    struct symbol function = {.name = name, .may_be_mangled = true};
    if (id == frames->functions.count)
        array_push(&frames->functions, name_symbol(frames, key, &function));
    return frames->functions.items[id];
}

/* A folder that is itself relative, as in reproducible builds, is in the file's path already. */
static bool lacks_folder(const struct source_frame *source)
{
    return source->file && *source->file != '/' && source->folder && *source->folder == '/';
}

/* "scan.c:31", or with no line the module's file name, as perf prints them. */
static void add_source(struct frames *frames, const struct module *module,
                       const struct source_frame *source)
{
    struct buffer *text = &frames->text;
    struct str path = source->file ? str_from(source->file) : module->name;
    text->len = 0;
    if (frames->naming->settings->full_paths && lacks_folder(source))
        buffer_printf(text, "%s/", source->folder);
    buffer_add(text, naming_path(frames->naming, path));
    if (source->file)
        buffer_printf(text, ":%" PRIu64, source->line);
    name_id *name = &array_last(&frames->named).name;
    *name = naming_with_source(frames->naming, *name, buffer_str(text));
}

/* Makes the names of the function, and those inlined into it, one span of their own. */
static struct frame_span name_by_debug_info(struct frames *frames, const struct frame_key *key,
                                            uint32_t symbol)
{
    bool wants_lines = frames->naming->settings->source_lines;
    source_frame_list *sources = &frames->sources;
    module_source(key->module, key->place, wants_lines, sources);
    array_extend(sources, 1);
    if (!key->shows_inlined || !symbol) {
        sources->items[0] = array_last(sources);
        sources->items[0].function = NULL;
        sources->count = 1;
    }

    frames->parts.count = 0;
    array_for_each(source, sources) {
        array_push(&frames->parts, source->function ? name_function(frames, key, source->function)
                                                    : frames_of_symbol(frames, key, symbol));
    }

    size_t first = frames->named.count;
    for (size_t i = 0; i < sources->count; i++) {
        struct frame_span part = frames->parts.items[i];
        for (uint32_t j = 0; j < part.count; j++)
            array_push(&frames->named, frames->named.items[part.first + j]);
        if (wants_lines)
            add_source(frames, key->module, &sources->items[i]);
    }
    return (struct frame_span){(uint32_t)first, (uint32_t)(frames->named.count - first)};
}

static bool needs_debug_info(const struct frames *frames, const struct frame_key *key,
                             uint32_t symbol)
{
    if (!key->module)
        return false;
    bool may_inline = key->shows_inlined && symbol && key->module->binary.image;
    return may_inline || frames->naming->settings->source_lines;
}

/*
 * Whether an address at the very start of this symbol is meant as it stands. A kernel's chain also
 * holds the places where it was interrupted, though never in the padding before a function. And the
 * loader's first call is known by the label that it returns to.
 */
static bool is_returned_to(const struct module *module, uint32_t symbol)
{
    struct str name = str_from(symbol_at(module->symbols, symbol)->name);
    if (module->kind == MODULE_KERNEL || module->kind == MODULE_LOADABLE)
        return !str_starts_with(name, STR("__pfx_"));
    return str_equal(name, STR("_dl_start_user"));
}

/*
 * What follows a call may be another line, another inlined function or, if the call never returns,
 * another symbol. So a return address moves one byte back, unless no call is there: a signal
 * handler returns to the very start of its trampoline.
 */
static uint32_t find_symbol(struct frames *frames, struct frame_key *key)
{
    if (!key->module)
        return NO_SYMBOL;
    uint32_t symbol = module_symbol(frames->modules, key->module, key->place);
    if (!key->is_return)
        return symbol;
    uint32_t caller = module_symbol(frames->modules, key->module, key->place - 1);
    if (!caller || (symbol && symbol != caller && is_returned_to(key->module, symbol)))
        return symbol;
    key->place--;
    return caller;
}

/* A copy of the span, with the address in each name. A missing file gives no true address. */
static struct frame_span with_address(struct frames *frames, struct frame_span span,
                                      const struct module *module, uint64_t place)
{
    uint64_t address;
    if (!module || !module_address(module, place, &address))
        return span;
    size_t first = frames->named.count;
    for (uint32_t i = 0; i < span.count; i++) {
        struct named_frame frame = frames->named.items[span.first + i];
        frame.name = naming_with_address(frames->naming, frame.name, address);
        array_push(&frames->named, frame);
    }
    return (struct frame_span){(uint32_t)first, span.count};
}

struct frame_span frames_resolve(struct frames *frames, struct frame_key *key)
{
    const struct sample_settings *settings = frames->naming->settings;
    uint64_t instruction = key->place; /* a caller's stays after the call, where one starts */
    uint32_t symbol = find_symbol(frames, key);
    bool is_by_debug_info = needs_debug_info(frames, key, symbol);
    if (!is_by_debug_info && !settings->instructions && (symbol || !settings->addresses))
        return frames_of_symbol(frames, key, symbol);

    uint64_t module = key->module ? key->module->id : UINT32_MAX;
    uint64_t words[] = {key->place, module << 2 | (uint64_t)key->in_java << 1 | key->shows_inlined,
                        (uint64_t)symbol << 1 | (instruction != key->place)};
    name_id id = names_intern(&frames->place_keys, KEY_OF(words));
    if (id == frames->places.count) {
        struct frame_span span = is_by_debug_info ? name_by_debug_info(frames, key, symbol)
                                                  : frames_of_symbol(frames, key, symbol);
        array_push(&frames->places, settings->instructions
                                        ? with_address(frames, span, key->module, instruction)
                                        : span);
    }
    return frames->places.items[id];
}
