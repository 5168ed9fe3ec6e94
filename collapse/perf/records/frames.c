#include "collapse/perf/records/frames.h"

#include <inttypes.h>
#include <stdio.h>

#include "common/base/cursor.h"
#include "common/base/hash.h"

/* Every process has addresses of its own, so callers are forgotten when they take this much. */
#define MAX_CALLER_BYTES ((size_t)10 << 20)

/* Few enough to stay in the L2 cache. */
#define RECENT_CALLERS 4096

/* Fewer callers are resolved sooner than they are looked up. */
#define MIN_CALLERS 3

/* With a number after it, this stands in for a name that a JIT has not written yet. */
#define STAND_IN "\001"

void frames_init(struct frames *frames, struct machine *machine, struct naming *naming)
{
    *frames = (struct frames){machine, naming, .by_callers.keys.max_bytes = MAX_CALLER_BYTES};
    frames->recent = memory_new(RECENT_CALLERS, sizeof *frames->recent);
}

void frames_deinit(struct frames *frames)
{
    array_deinit(&frames->named);
    array_for_each(spans, &frames->by_symbol)
        free(*spans);
    array_deinit(&frames->by_symbol);
    free(frames->recent);
    memo_deinit(&frames->by_place);
    memo_deinit(&frames->by_inlined_function);
    memo_deinit(&frames->by_callers);
    memo_deinit(&frames->by_generated);
    array_deinit(&frames->late);
    array_deinit(&frames->sources);
    array_deinit(&frames->source_spans);
    array_deinit(&frames->names);
    buffer_deinit(&frames->text);
}

/* `symbol` may be NULL. A JVM's symbol may stand for several frames. */
static struct frame_span name_symbol(struct frames *frames, const struct site *site,
                                     const struct symbol *symbol)
{
    char address[2 * sizeof site->at.place + 1];
    snprintf(address, sizeof address, "%" PRIx64, site->at.place);
    frames->text.len = 0;
    if (symbol)
        symbol_print(symbol, &frames->text);
    struct perf_frame frame = {str_from(address), buffer_str(&frames->text),
                               .module = module_label(site->at.module)};

    frames->names.count = 0;
    struct frame_traits traits =
        naming_frame(frames->naming, &frame, site->in_java, &frames->names);
    struct frame_span span = {(uint32_t)frames->named.count, (uint32_t)frames->names.count};
    for (size_t i = span.count; i-- > 0; traits.is_skip_point = false)
        array_push(&frames->named, {frames->names.items[i], traits});
    return span;
}

static struct frame_span *slot_of_symbol(struct frames *frames, const struct site *site)
{
    const struct module *module = site->at.module;
    if (!module)
        return &frames->unmapped;
    size_t index = 2 * (size_t)module->id + site->in_java;
    array_extend(&frames->by_symbol, index + 1);
    struct frame_span **spans = &frames->by_symbol.items[index];
    if (!*spans)
        *spans =
            memory_new(1 + (module->symbols ? module->symbols->symbols.count : 0), sizeof **spans);
    return &(*spans)[site->at.symbol];
}

static const struct symbol *symbol_of(const struct code_place *at)
{
    return at->module && at->symbol ? symbol_at(at->module->symbols, at->symbol) : NULL;
}

static struct frame_span name_by_symbol(struct frames *frames, const struct site *site)
{
    if (!site->at.symbol && frames->naming->settings->addresses)
        return name_symbol(frames, site, NULL);
    struct frame_span *span = slot_of_symbol(frames, site);
    if (!span->count)
        *span = name_symbol(frames, site, symbol_of(&site->at));
    return *span;
}

/* A function is inlined in many places, and demangling is slow. Its key is its name's address. */
static struct frame_span name_inlined(struct frames *frames, const struct site *site,
                                      const char *name)
{
    uint64_t key[] = {(uintptr_t)name, (uint64_t)site->at.module->id << 1 | site->in_java};
    bool is_new;
    struct frame_span *span = memo_get(&frames->by_inlined_function, KEY_OF(key), &is_new);
    if (is_new)
        *span = name_symbol(frames, site, &(struct symbol){.name = name, .may_be_mangled = true});
    return *span;
}

/* A folder that is itself relative, as in reproducible builds, is in the file's path already. */
static bool lacks_folder(const struct source_frame *source)
{
    return source->file && *source->file != '/' && source->folder && *source->folder == '/';
}

/* Adds "scan.c:31" to the latest name. With no line, it adds the module's name, as perf does. */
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

static void copy_span(struct frames *frames, struct frame_span span)
{
    for (uint32_t i = 0; i < span.count; i++)
        array_push(&frames->named, frames->named.items[span.first + i]);
}

/* Makes a new span of the function and of those that are inlined into it, each with its line. */
static struct frame_span name_by_debug_info(struct frames *frames, const struct site *site)
{
    bool wants_lines = frames->naming->settings->source_lines;
    source_frame_list *sources = &frames->sources;
    module_source(site->at.module, site->at.place, wants_lines, sources);
    array_extend(sources, 1);
    if (!site->shows_inlined || !site->at.symbol) {
        sources->items[0] = array_last(sources);
        sources->items[0].function = NULL;
        sources->count = 1;
    }

    frames->source_spans.count = 0;
    array_for_each(source, sources) {
        array_push(&frames->source_spans, source->function
                                              ? name_inlined(frames, site, source->function)
                                              : name_by_symbol(frames, site));
    }

    size_t first = frames->named.count;
    for (size_t i = 0; i < sources->count; i++) {
        copy_span(frames, frames->source_spans.items[i]);
        if (wants_lines)
            add_source(frames, site->at.module, &sources->items[i]);
    }
    return (struct frame_span){(uint32_t)first, (uint32_t)(frames->named.count - first)};
}

static bool needs_debug_info(const struct frames *frames, const struct site *site)
{
    const struct module *module = site->at.module;
    return module && (frames->naming->settings->source_lines ||
                      (site->shows_inlined && site->at.symbol && module->binary.image));
}

/*
 * A copy of the span with the instruction's address in each name. A caller's instruction is the one
 * after its call. A module whose file is missing has no true addresses, and its names get none.
 */
static struct frame_span with_address(struct frames *frames, struct frame_span span,
                                      const struct code_place *at)
{
    uint64_t address;
    if (!at->module || !module_address(at->module, at->place + at->is_moved_back, &address))
        return span;
    struct frame_span copy = {(uint32_t)frames->named.count, span.count};
    copy_span(frames, span);
    for (size_t i = copy.first; i < frames->named.count; i++) {
        name_id *name = &frames->named.items[i].name;
        *name = naming_with_address(frames->naming, *name, address);
    }
    return copy;
}

static struct frame_span add_stand_in(struct frames *frames, const struct site *site)
{
    buffer_set(&frames->text, STR(STAND_IN));
    buffer_add_u64(&frames->text, frames->late.count);
    array_push(&frames->late, {*site, frames->machine->modules.now});
    array_push(&frames->named, {sink_name(frames->naming->sink, buffer_str(&frames->text))});
    return (struct frame_span){(uint32_t)frames->named.count - 1, 1};
}

/* A followed JIT's symbols get new numbers whenever its file is read, so they go by their names. */
static struct frame_span name_generated(struct frames *frames, const struct site *site)
{
    const struct code_place *at = &site->at;
    const struct symbol *symbol = symbol_of(at);
    uint64_t context[] = {(uint64_t)at->module->id << 1 | site->in_java, symbol ? 0 : at->place};
    buffer_set(&frames->text, KEY_OF(context));
    buffer_add(&frames->text, str_from(symbol ? symbol->name : ""));
    bool is_new;
    struct frame_span *span = memo_get(&frames->by_generated, buffer_str(&frames->text), &is_new);
    if (is_new)
        *span = symbol ? name_symbol(frames, site, symbol) : add_stand_in(frames, site);
    return *span;
}

static struct frame_span name_site(struct frames *frames, const struct site *site)
{
    if (site->at.module && jit_is_followed(&site->at.module->jit))
        return name_generated(frames, site);
    const struct sample_settings *settings = frames->naming->settings;
    const struct code_place *at = &site->at;
    bool is_by_debug_info = needs_debug_info(frames, site);
    if (!is_by_debug_info && !settings->instructions && (at->symbol || !settings->addresses))
        return name_by_symbol(frames, site);

    uint64_t module = at->module ? at->module->id : UINT32_MAX;
    uint64_t key[] = {at->place, module << 2 | (uint64_t)site->in_java << 1 | site->shows_inlined,
                      (uint64_t)at->symbol << 1 | at->is_moved_back};
    bool is_new;
    struct frame_span *span = memo_get(&frames->by_place, KEY_OF(key), &is_new);
    if (!is_new)
        return *span;
    *span = is_by_debug_info ? name_by_debug_info(frames, site) : name_by_symbol(frames, site);
    if (settings->instructions)
        *span = with_address(frames, *span, at);
    return *span;
}

static struct frame_span name_unsampled(struct frames *frames, size_t which)
{
    static const char *const names[] = {KERNEL_FRAME, UNKNOWN_FRAME, UNSAMPLED_FRAME};
    struct frame_span *span = &frames->unsampled[which];
    if (!span->count) {
        *span = (struct frame_span){(uint32_t)frames->named.count, 1};
        array_push(&frames->named, {sink_name(frames->naming->sink, str_from(names[which]))});
    }
    return *span;
}

/* Sets `may_change` if a JIT may later put other code at the address. */
static struct frame_span name_address(struct frames *frames, const struct chain_part *part,
                                      size_t index, bool in_java, bool *may_change)
{
    uint64_t address = word_at(part->addresses, index);
    if (address - UNSAMPLED_KERNEL < COUNT_OF(frames->unsampled))
        return name_unsampled(frames, address - UNSAMPLED_KERNEL);

    const struct sample_settings *settings = frames->naming->settings;
    struct site site = {
        machine_locate(frames->machine, part->maps, address, part->has_returns && index > 0),
        in_java,
        .shows_inlined = !settings->no_inline && (part->is_unwound || settings->inlines),
    };
    struct frame_span span = name_site(frames, &site);
    *may_change |= site.at.module && module_changes(site.at.module);
    return span;
}

/* A leaf may be at any instruction, but a program has few calls, so those are worth a cache. */
static struct frame_span name_caller(struct frames *frames, const struct chain_part *part,
                                     size_t index, struct growing_stack *stack)
{
    uint64_t address = word_at(part->addresses, index);
    uint64_t context = (uint64_t)part->maps->generation << 3 | (uint64_t)part->has_returns << 2 |
                       (uint64_t)stack->in_java << 1 | part->is_unwound;
    struct recent_caller *recent = &frames->recent[hash_pair(address, context) % RECENT_CALLERS];
    if (recent->address == address && recent->context == context && recent->span.count)
        return recent->span;

    bool may_change = false;
    struct frame_span span = name_address(frames, part, index, stack->in_java, &may_change);
    if (may_change)
        stack->may_change = true;
    else
        *recent = (struct recent_caller){address, context, span};
    return span;
}

static void push_span(struct frames *frames, struct frame_span span, struct growing_stack *stack)
{
    for (uint32_t i = 0; i < span.count; i++) {
        const struct named_frame *frame = &frames->named.items[span.first + i];
        stack->leaf = frame->traits;
        stack->is_cut |= frame->traits.is_skip_point;
        stack->id = sink_push(frames->naming->sink,
                              frame->traits.is_skip_point ? EMPTY_STACK : stack->id, frame->name);
    }
}

/* Pushes all addresses but the innermost. */
static void resolve_callers(struct frames *frames, const struct chain_part *part,
                            struct growing_stack *stack)
{
    for (size_t i = word_count(part->addresses) - 1; i > 0; i--)
        push_span(frames, name_caller(frames, part, i, stack), stack);
}

static void look_up_callers(struct frames *frames, const struct chain_part *part,
                            struct growing_stack *stack)
{
    uint32_t context[] = {stack->id, part->maps->generation, stack->in_java, stack->is_cut};
    buffer_set(&frames->text, KEY_OF(context));
    buffer_add(&frames->text, str_skip(part->addresses, WORD_SIZE));

    bool is_new;
    struct known_callers *known = memo_get(&frames->by_callers, buffer_str(&frames->text), &is_new);
    if (known->stack != EMPTY_STACK) {
        stack->id = known->stack;
        stack->is_cut = known->is_cut;
        return;
    }
    bool may_outer_change = stack->may_change;
    stack->may_change = false;
    resolve_callers(frames, part, stack);
    if (!stack->may_change)
        *known = (struct known_callers){stack->id, stack->is_cut};
    stack->may_change |= may_outer_change;
}

/*
 * A long chain by frame pointers comes again and again. Unwound chains have more frames and so more
 * variety, and the kernel's stand on many different user stacks.
 */
static bool has_repeating_callers(const struct frames *frames, const struct chain_part *part)
{
    return part->has_returns && part->maps != &frames->machine->kernel &&
           word_count(part->addresses) > MIN_CALLERS;
}

void frames_push_chain(struct frames *frames, const struct callchain *chain,
                       struct growing_stack *stack)
{
    for (size_t i = chain->parts.count; i-- > 0;) {
        const struct chain_part *part = &chain->parts.items[i];
        if (has_repeating_callers(frames, part))
            look_up_callers(frames, part, stack);
        else
            resolve_callers(frames, part, stack);
        push_span(frames, name_address(frames, part, 0, stack->in_java, &stack->may_change), stack);
    }
}

/* The frames for a stand-in, by what its JIT has written by now. */
static struct frame_span name_late_site(struct frames *frames, struct late_site *late)
{
    struct site *site = &late->site;
    if (site->at.symbol)
        return late->span;
    machine_set_time(frames->machine, late->time);
    site->at.symbol = module_symbol(&frames->machine->modules, site->at.module, site->at.place);
    if (site->at.symbol)
        late->span = name_generated(frames, site);
    else if (!late->span.count)
        late->span = name_symbol(frames, site, NULL);
    return late->span;
}

/* Pushes a frame of the tree, or the frames that it stands in for. A waker's keeps its mark. */
static stack_id push_named(void *context, stack_id stack, name_id name)
{
    struct frames *frames = context;
    struct sink *sink = frames->naming->sink;
    struct str text = sink_text(sink, name);
    uint64_t index;
    if (!str_eat_prefix(&text, STR(STAND_IN)) ||
        !str_to_u64(str_take_while(&text, is_digit), &index) || index >= frames->late.count)
        return sink_push(sink, stack, name);
    char mark = frame_parse(sink_text(sink, name)).mark;
    struct frame_span span = name_late_site(frames, &frames->late.items[index]);
    for (uint32_t i = 0; i < span.count; i++) {
        const struct named_frame *named = &frames->named.items[span.first + i];
        struct frame frame = frame_parse(sink_text(sink, named->name));
        frame.mark = mark;
        stack = sink_push(sink, named->traits.is_skip_point && !mark ? EMPTY_STACK : stack,
                          mark ? sink_frame(sink, &frame) : named->name);
    }
    return stack;
}

void frames_name_late(struct frames *frames)
{
    if (!frames->late.count)
        return;
    modules_catch_up(&frames->machine->modules);
    sink_rebuild_stacks(frames->naming->sink, push_named, frames);
}
