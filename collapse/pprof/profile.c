#include "collapse/pprof/profile.h"

#include "collapse/pprof/wire.h"
#include "collapse/signatures.h"

#define MAX_TABLES ((size_t)256 << 20)
#define MAX_MEMORY ((size_t)2 << 30)
#define TOO_LARGE                                                                                  \
    "the profile is over the limit of 256 MiB without its samples, or of 2 GiB in memory; record " \
    "a shorter one"

#define READ_SIZE ((size_t)1 << 20)
#define CORRUPT "it is cut short or corrupt"

struct loader {
    struct profile *profile;
    struct source *source;
    bool keeps_labels;
    struct buffer tables; /* the fields other than samples, still packed */
    struct arena scratch; /* for the sample that is being read */
    struct arena *arena;  /* from which protobuf-c allocates */
};

/* Fails the source if the profile would pass the limit with `more` bytes. */
static bool has_room(struct loader *loader, size_t more)
{
    const struct profile *profile = loader->profile;
    size_t used = loader->arena->used + profile->stacks.keys.table.arena.used +
                  profile->rows.count * sizeof *profile->rows.items +
                  profile->values.count * sizeof *profile->values.items +
                  profile->labels.count * sizeof *profile->labels.items;
    if (used + more > MAX_MEMORY)
        source_report(loader->source, SOURCE_FAILED, TOO_LARGE);
    return !source_has_failed(loader->source);
}

/* An unpacked message can take 50 times its packed size. */
static void *allocate(void *state, size_t size)
{
    struct loader *loader = state;
    return has_room(loader, size) ? arena_new(loader->arena, size) : NULL;
}

static void free_nothing(void *state, void *memory)
{
    (void)state;
    (void)memory;
}

/* NULL if the bytes are corrupt or a limit is passed. */
static void *unpack(struct loader *loader, const ProtobufCMessageDescriptor *type, struct str bytes,
                    struct arena *arena)
{
    loader->arena = arena;
    ProtobufCAllocator hooks = {allocate, free_nothing, loader};
    void *message = protobuf_c_message_unpack(type, &hooks, bytes.len, (const uint8_t *)bytes.data);
    if (!message)
        loader->profile->damage = CORRUPT;
    return message;
}

/* A negative value stays apart, since it is reported, and so does one that would overflow. */
static bool add_to_row(struct profile *profile, size_t row, const Pprof__Sample *sample)
{
    int64_t *sums = &profile->values.items[row * sample->n_values];
    for (size_t i = 0; i < sample->n_values; i++) {
        if (sums[i] < 0 || sample->values[i] < 0 || sample->values[i] > INT64_MAX - sums[i])
            return false;
    }
    for (size_t i = 0; i < sample->n_values; i++)
        sums[i] += sample->values[i];
    return true;
}

static void add_sample(struct profile *profile, const Pprof__Sample *sample, bool keeps_labels)
{
    if (!profile->sample_count++)
        profile->values_per_row = sample->n_values;
    if (!sample->n_values || sample->n_values != profile->values_per_row) {
        profile->values_per_row = 0;
        return;
    }
    struct str ids = {(const char *)sample->location_ids,
                      sample->n_location_ids * sizeof *sample->location_ids};
    bool is_new;
    size_t *last_row = memo_get(&profile->stacks, ids, &is_new);
    if (!is_new && !keeps_labels && add_to_row(profile, *last_row, sample))
        return;

    *last_row = profile->rows.count;
    uint32_t label_count = keeps_labels ? (uint32_t)sample->n_labels : 0;
    array_push(&profile->rows, {(name_id)(last_row - profile->stacks.values.items), label_count});
    for (size_t i = 0; i < sample->n_values; i++)
        array_push(&profile->values, sample->values[i]);
    for (size_t i = 0; i < label_count; i++)
        array_push(&profile->labels, {sample->labels[i]->key, sample->labels[i]->number});
}

static void read_sample(struct loader *loader, struct str bytes)
{
    const Pprof__Sample *sample =
        unpack(loader, &pprof__sample__descriptor, bytes, &loader->scratch);
    if (sample)
        add_sample(loader->profile, sample, loader->keeps_labels);
    if (loader->scratch.used > READ_SIZE)
        arena_deinit(&loader->scratch);
}

/* Takes the first field off the bytes. False if more bytes are needed, or if it is refused. */
static bool take_field(struct loader *loader, struct str *bytes)
{
    struct str rest = *bytes;
    uint64_t key;
    uint64_t value;
    bool has_header = wire_take_varint(&rest, &key) && wire_take_varint(&rest, &value);
    if (!has_header && !rest.len)
        return false;
    if (!has_header || !key || ((key & 7) != WIRE_BYTES && (key & 7) != WIRE_NUMBER)) {
        loader->profile->damage = CORRUPT;
        return false;
    }
    uint64_t size = (key & 7) == WIRE_BYTES ? value : 0;
    if (size > MAX_TABLES || loader->tables.len + size > MAX_TABLES)
        source_report(loader->source, SOURCE_FAILED, TOO_LARGE);
    if (size > rest.len || source_has_failed(loader->source))
        return false;

    size_t field_size = bytes->len - rest.len + size;
    if (key == SAMPLE_KEY)
        read_sample(loader, str_head(rest, size));
    else
        buffer_add(&loader->tables, str_head(*bytes, field_size));
    *bytes = str_skip(*bytes, field_size);
    return true;
}

static bool has_stopped(const struct loader *loader)
{
    return loader->profile->damage || source_has_failed(loader->source);
}

static void read_fields(struct loader *loader)
{
    struct buffer bytes = {0};
    for (bool has_more = true; has_more && !has_stopped(loader);) {
        has_more = source_read(loader->source, &bytes, READ_SIZE);
        struct str rest = buffer_str(&bytes);
        while (!has_stopped(loader) && take_field(loader, &rest))
            continue;
        if (rest.len < bytes.len)
            memmove(bytes.data, rest.data, rest.len);
        bytes.len = rest.len;
    }
    if (bytes.len)
        loader->profile->damage = CORRUPT;
    buffer_deinit(&bytes);
}

static void add_id(struct profile *profile, struct names *ids, uint64_t id)
{
    size_t count = names_count(ids);
    if (names_intern(ids, KEY_OF(id)) != count)
        profile->damage = "an id is used twice, as when files are joined";
}

static void index_tables(struct profile *profile)
{
    const Pprof__Profile *message = profile->message;
    if (!message->n_sample_types)
        profile->damage = "it has no sample type";
    else if (profile->sample_count && profile->values_per_row != message->n_sample_types)
        profile->damage = "a sample does not have one value for each type";
    for (size_t i = 0; i < message->n_mappings; i++)
        add_id(profile, &profile->mappings, message->mappings[i]->id);
    for (size_t i = 0; i < message->n_locations; i++)
        add_id(profile, &profile->locations, message->locations[i]->id);
    for (size_t i = 0; i < message->n_functions; i++)
        add_id(profile, &profile->functions, message->functions[i]->id);
}

bool profile_read(struct profile *profile, struct source *source, bool keeps_labels)
{
    struct str start = source_peek(source, READ_SIZE);
    if (!start.len)
        return false;
    if (!pprof_signature.is_start(start)) {
        source_report(source, SOURCE_REFUSED,
                      "this is not a pprof profile; try collapse-guess on it");
        return false;
    }

    struct loader loader = {profile, source, keeps_labels};
    read_fields(&loader);
    if (!has_stopped(&loader))
        profile->message = unpack(&loader, &pprof__profile__descriptor, buffer_str(&loader.tables),
                                  &profile->arena);
    buffer_deinit(&loader.tables);
    arena_deinit(&loader.scratch);

    if (profile->message)
        index_tables(profile);
    return profile->message && !profile->damage;
}

void profile_deinit(struct profile *profile)
{
    arena_deinit(&profile->arena);
    names_deinit(&profile->mappings);
    names_deinit(&profile->locations);
    names_deinit(&profile->functions);
    memo_deinit(&profile->stacks);
    array_deinit(&profile->rows);
    array_deinit(&profile->values);
    array_deinit(&profile->labels);
}

struct str profile_string(struct profile *profile, int64_t index)
{
    if ((uint64_t)index >= profile->message->n_strings) {
        profile->damage = "it refers to a text that it lacks";
        return STR("");
    }
    const ProtobufCBinaryData *string = &profile->message->strings[index];
    return (struct str){(const char *)string->data, string->len};
}

name_id profile_find(struct profile *profile, const struct names *ids, uint64_t id)
{
    name_id index = names_find(ids, KEY_OF(id));
    if (index == NO_NAME)
        profile->damage = "it refers to a location, function or mapping that it lacks";
    return index;
}
