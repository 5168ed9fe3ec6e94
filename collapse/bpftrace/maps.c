#include "collapse/bpftrace/maps.h"

#include <inttypes.h>

/* A map that is never cleared may shrink once, when a process exits and its names are lost. */
#define MAX_SHRUNK_PRINTS 1

static const struct note_kind odd_value = {"stack",
                                           "left out for a value that is negative or no number"};

void map_set_deinit(struct map_set *maps)
{
    array_for_each(map, &maps->items) {
        array_deinit(&map->current);
        array_deinit(&map->previous);
    }
    array_deinit(&maps->items);
    array_deinit(&maps->pairs);
    names_deinit(&maps->names);
}

struct tracer_map *map_set_get(struct map_set *maps, struct str name)
{
    name_id id = names_intern(&maps->names, name);
    if (id == maps->items.count) {
        name_id frame = sink_name(maps->sink, name);
        array_push(&maps->items,
                   {.name = frame, .root = sink_push(maps->sink, EMPTY_STACK, frame)});
    }
    return &maps->items.items[id];
}

/* Adds the print's weights to one column of `pairs`. */
static void sum_print(struct map_set *maps, const sample_list *print, enum column column)
{
    array_for_each(sample, print) {
        array_extend(&maps->pairs, (size_t)sample->stack + 1);
        weight_t *sum = &maps->pairs.items[sample->stack].weights[column];
        *sum = weight_add(*sum, sample->weight);
    }
}

static void compare_with_previous(struct map_set *maps, struct tracer_map *map)
{
    sum_print(maps, &map->previous, COLUMN_BEFORE);
    sum_print(maps, &map->current, COLUMN_SELF);
    bool has_shrunk = false;
    bool has_grown = false;
    const sample_list *prints[] = {&map->previous, &map->current};
    for (size_t i = 0; i < COUNT_OF(prints); i++) {
        array_for_each(sample, prints[i]) {
            weight_t *weights = maps->pairs.items[sample->stack].weights;
            has_shrunk |= weights[COLUMN_SELF] < weights[COLUMN_BEFORE];
            has_grown |= weights[COLUMN_SELF] > weights[COLUMN_BEFORE];
            weights[COLUMN_SELF] = weights[COLUMN_BEFORE] = 0;
        }
    }
    map->shrunk_prints += has_shrunk;
    map->grown_prints += has_grown && !has_shrunk;
}

static void add_samples(struct map_set *maps, const sample_list *samples)
{
    array_for_each(sample, samples)
        sink_add_sample(maps->sink, sample);
}

void map_set_end_print(struct map_set *maps, struct tracer_map *map)
{
    if (!map->current.count)
        return;
    if (maps->settings->last) {
        map->superseded_prints += map->prints > 0;
    } else {
        add_samples(maps, &map->current);
        if (map->prints && map->shrunk_prints <= MAX_SHRUNK_PRINTS)
            compare_with_previous(maps, map);
    }
    map->prints++;

    sample_list spare = map->previous;
    map->previous = map->current;
    map->current = spare;
    map->current.count = 0;
}

void map_supersede_print(struct tracer_map *map)
{
    map->superseded_prints += map->current.count > 0;
    map->current.count = 0;
}

void map_set_end_file(struct map_set *maps)
{
    array_for_each(map, &maps->items) {
        map_set_end_print(maps, map);
        if (maps->settings->last)
            add_samples(maps, &map->previous);
        map->seems_uncleared |=
            map->shrunk_prints <= MAX_SHRUNK_PRINTS && map->grown_prints > 2 * map->shrunk_prints;
        map->previous.count = map->prints = 0;
        map->grown_prints = map->shrunk_prints = 0;
    }
}

static const char *name_of(const struct map_set *maps, const struct tracer_map *map)
{
    return sink_text(maps->sink, map->name).data;
}

static const struct tracer_map *find_named(struct map_set *maps, const char *wanted)
{
    struct buffer others = {0};
    const struct tracer_map *found = NULL;
    array_for_each(map, &maps->items) {
        const char *name = name_of(maps, map);
        if (strcmp(name, wanted) == 0 || (name[0] == '@' && strcmp(name + 1, wanted) == 0))
            found = map;
        buffer_printf(&others, " %s", name);
    }
    if (!found)
        sink_fail(maps->sink, STATUS_MISUSE, "there is no map %s; the input has:%s", wanted,
                  buffer_cstr(&others));
    buffer_deinit(&others);
    return found;
}

/* bpftrace also prints the maps in which a script keeps its state, such as @start[tid]. */
static const struct tracer_map *first_with_stacks(const struct map_set *maps)
{
    name_id unnamed = names_find(&maps->names, STR("@")); /* all that the Perl script reads */
    if (maps->settings->style == AS_STACKCOLLAPSE_BPFTRACE && unnamed != NO_NAME)
        return &maps->items.items[unnamed];

    array_for_each(map, &maps->items) {
        if (map->has_stacks)
            return map;
    }
    return maps->items.items;
}

static void report_left_out(struct map_set *maps, const struct tracer_map *map)
{
    struct buffer reason = {0};
    struct buffer advice = {0};
    const char *name = name_of(maps, map);
    if (strcmp(name, NO_MAP) == 0)
        buffer_add(&reason, STR("outside any map left out"));
    else
        buffer_printf(&reason, "of the map %s left out", name);
    buffer_printf(&advice, "--map=%s folds those", name);
    struct note_kind kind = {map->has_stacks ? "stack" : "key", buffer_cstr(&reason),
                             buffer_cstr(&advice)};
    notes_add_tally(&maps->sink->notes, &kind, map->entries);
    buffer_deinit(&reason);
    buffer_deinit(&advice);
}

static void report_chosen(struct map_set *maps, const struct tracer_map *map)
{
    struct notes *notes = &maps->sink->notes;
    if (map->odd_values.count)
        notes_add_tally(notes, &odd_value, map->odd_values);
    if (map->superseded_prints)
        notes_remark(notes, "%" PRIu64 " earlier report%s left out, since the last has the totals",
                     map->superseded_prints, plural(map->superseded_prints));
    if (map->seems_uncleared)
        notes_remark(notes,
                     "the prints of %s were added up, though they only grow; "
                     "if the script does not clear() it, use --last",
                     name_of(maps, map));
}

void map_set_finish(struct map_set *maps)
{
    if (!maps->items.count)
        return;
    const char *wanted = maps->settings->map;
    const struct tracer_map *chosen = wanted ? find_named(maps, wanted) : first_with_stacks(maps);
    if (!chosen)
        return;

    array_for_each(map, &maps->items) {
        if (map != chosen && map->entries.count)
            report_left_out(maps, map);
    }
    report_chosen(maps, chosen);
    name_id root = chosen->name;
    sink_keep_roots(maps->sink, &(name_list){.items = &root, .count = 1});
}
