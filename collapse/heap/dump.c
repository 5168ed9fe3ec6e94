#include "collapse/heap/dump.h"

#include <math.h>

#include "collapse/heap/rebuilt.h"

/* A dump does not say which process it is of. No process has this id. */
#define NO_PID INT32_MAX

struct heap_dump *heap_dump_create(struct heap_stacks *stacks, double period, int64_t written_at)
{
    struct heap_dump *dump = memory_new(1, sizeof *dump);
    *dump = (struct heap_dump){stacks, period, .system.written_at = written_at};
    machine_init(&dump->machine, &stacks->settings->search, &dump->system);
    return dump;
}

void heap_dump_add_stack(struct heap_dump *dump, struct str addresses)
{
    size_t first = dump->addresses.count;
    for (struct str word; (word = str_take_word(&addresses)).len;) {
        str_eat_prefix(&word, STR("0x"));
        array_push(&dump->addresses, str_take_hex(&word, ' '));
    }
    array_push(&dump->dumped, {first, dump->addresses.count - first});
    dump->lacks_count = true;
}

/* A block of s bytes is sampled with the probability 1 - exp(-s / period). */
void heap_dump_add_counts(struct heap_dump *dump, weight_t blocks, weight_t bytes)
{
    if (!dump->lacks_count)
        return;
    dump->lacks_count = false;
    struct sink *sink = dump->stacks->sink;
    sink->records++;
    weight_t weight = dump->stacks->settings->counts_objects ? blocks : bytes;
    if (dump->period > 0 && blocks && bytes) {
        double probability = -expm1(-(double)bytes / (double)blocks / dump->period);
        weight = (weight_t)fmin((double)weight / probability, (double)WEIGHT_OVERFLOW);
        sampling_add(&sink_account(sink)->sampling, weight, (double)weight / (double)blocks);
    }
    array_last(&dump->dumped).weight = weight;
}

void heap_dump_add_mapping(struct heap_dump *dump, struct str line)
{
    struct recorded_mapping mapping = {MAPPING_USER, NO_PID, NO_PID};
    recorded_mapping_parse(line, &mapping);
    machine_map(&dump->machine, &mapping);
    dump->has_maps = true;
}

static const struct maps *maps_of(struct heap_dump *dump)
{
    return machine_maps(&dump->machine, machine_thread(&dump->machine, NO_PID, NO_PID));
}

/* The frames at a return address: the functions that are inlined there, and then their host. */
static name_list name_address(struct heap_dump *dump, uint64_t address)
{
    struct code_place at = machine_locate(&dump->machine, maps_of(dump), address, true);
    struct str module = at.module ? module_label(at.module) : STR("");
    if (at.module && at.module->problem)
        names_intern(&dump->unnamed, module);
    if (names_find(&dump->unnamed, module) != NO_NAME)
        at.symbol = NO_SYMBOL;
    source_frame_list sources = {0};
    if (at.symbol)
        module_source(at.module, at.place, dump->stacks->settings->source_lines, &sources);
    array_extend(&sources, 1); /* with no debug information, the symbol is the one frame */

    name_list names = {0};
    struct buffer function = {0};
    struct buffer line = {0};
    for (size_t i = sources.count; i-- > 0;) {
        const struct source_frame *source = &sources.items[i];
        function.len = line.len = 0;
        if (source->function)
            symbol_print(&(struct symbol){.name = source->function, .may_be_mangled = true},
                         &function);
        else if (at.module && at.symbol)
            symbol_print(symbol_at(at.module->symbols, at.symbol), &function);
        if (source->file)
            buffer_add_u64(&line, source->line);
        struct frame frame = {buffer_str(&function), str_from(source->file ? source->file : ""),
                              buffer_str(&line), module};
        array_push(&names, heap_name(dump->stacks, frame));
    }
    buffer_deinit(&function);
    buffer_deinit(&line);
    array_deinit(&sources);
    return names;
}

static void fold(struct heap_dump *dump)
{
    struct sink *sink = dump->stacks->sink;
    MEMO(name_list) known = {0}; /* by address */
    struct frame_list stack = {0};
    weight_t fraction = 0; /* carried on, so that weights are whole and the total stays jeprof's */
    array_for_each(dumped, &dump->dumped) {
        frame_list_clear(&stack);
        for (size_t i = 0; dumped->weight && i < dumped->depth; i++) {
            uint64_t address = dump->addresses.items[dumped->first + i];
            bool is_new;
            name_list *names = memo_get(&known, KEY_OF(address), &is_new);
            if (is_new)
                *names = name_address(dump, address);
            array_for_each(name, names)
                frame_list_push(&stack, sink, *name);
        }
        weight_t weight = dumped->weight + fraction;
        fraction = weight % WEIGHT_ONE;
        sink_add_sample(sink, &(struct sample){heap_push(dump->stacks, EMPTY_STACK, &stack),
                                               weight - fraction});
    }
    array_for_each(names, &known.values)
        array_deinit(names);
    memo_deinit(&known);
    frame_list_deinit(&stack);
}

void heap_dump_finish(struct heap_dump *dump)
{
    if (!dump)
        return;
    struct sink *sink = dump->stacks->sink;
    array_for_each(stack, &dump->dumped) {
        if (stack->depth && !dump->stacks->settings->search.root)
            find_rebuilt_files(&dump->machine, maps_of(dump), &dump->addresses.items[stack->first],
                               stack->depth, &dump->unnamed);
    }
    fold(dump);
    if (dump->dumped.count && !dump->has_maps)
        notes_remark(&sink->notes,
                     "%s ends before its MAPPED_LIBRARIES, so its frames have no names; fetch it "
                     "again",
                     sink->at.file);
    if (names_count(&dump->unnamed))
        notes_remark(&sink->notes,
                     "%s%s is missing, or may not be the file that was mapped, so its frames have "
                     "no names; copy the mapped files to their whole paths under a folder and give "
                     "--symfs=DIR, or take this machine's on trust with --symfs=/",
                     names_text(&dump->unnamed, 0).data,
                     names_count(&dump->unnamed) > 1 ? ", among others," : "");
    names_deinit(&dump->unnamed);
    machine_deinit(&dump->machine);
    recorded_system_deinit(&dump->system);
    array_deinit(&dump->dumped);
    array_deinit(&dump->addresses);
    free(dump);
}
