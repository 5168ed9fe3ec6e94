#include "collapse/perf/stage/unnamed.h"

#define MAX_LISTED 3
#define MIN_PERCENT 1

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
