#include "collapse/json/walk.h"

#include <inttypes.h>
#include <yajl/yajl_parse.h>

#include "common/base/memory.h"
#include "common/io/lines.h"

#define MAX_NESTING 10000
#define SKIPPED MAX_PLACES

struct member {
    struct str key;
    unsigned place;
};

/* The rules for one parent. */
struct members {
    ARRAY(struct member) named;
    unsigned others;
};

struct json_walk {
    const struct json_visitor *visitor;
    void *state;
    struct members members[MAX_PLACES + 1];
    ARRAY(unsigned) levels; /* the places of the open objects and arrays */
    unsigned next;          /* the place of the next value */
    struct buffer key;      /* of the next value, if ANY_KEY took it */
    size_t idle_bytes;      /* since the block that had the last token */
    bool has_begun;
    bool is_array; /* the document itself */
};

static void index_rules(struct json_walk *walk)
{
    for (unsigned parent = 0; parent <= MAX_PLACES; parent++) {
        struct members *members = &walk->members[parent];
        members->others = SKIPPED;
        for (const struct json_rule *rule = walk->visitor->rules; rule->parents; rule++) {
            if (parent == SKIPPED || !(rule->parents & AT(parent)))
                continue;
            if (rule->key)
                array_push(&members->named, {str_from(rule->key), rule->place});
            else
                members->others = rule->place;
        }
    }
}

static int on_key(void *context, const unsigned char *bytes, size_t len)
{
    struct json_walk *walk = context;
    struct str key = {(const char *)bytes, len};
    unsigned parent = array_last(&walk->levels);
    array_for_each(member, &walk->members[parent].named) {
        if (str_first(member->key) == str_first(key) && str_equal(member->key, key)) {
            walk->next = member->place;
            return true;
        }
    }
    /* At the top, ANY_KEY stands only for the items of an array. */
    walk->next = parent == DOCUMENT_PLACE ? SKIPPED : walk->members[parent].others;
    if (walk->next != SKIPPED)
        buffer_set(&walk->key, key);
    return true;
}

static int on_number(void *context, const char *text, size_t len)
{
    struct json_walk *walk = context;
    walk->idle_bytes = 0;
    if (walk->next != SKIPPED)
        walk->visitor->value(walk->state, walk->next, (struct str){text, len});
    return true;
}

static int on_string(void *context, const unsigned char *text, size_t len)
{
    return on_number(context, (const char *)text, len);
}

static int on_object(void *context)
{
    struct json_walk *walk = context;
    walk->idle_bytes = 0;
    walk->has_begun = true;
    array_push(&walk->levels, walk->next);
    if (walk->next != SKIPPED)
        walk->visitor->enter(walk->state, walk->next, buffer_str(&walk->key));
    walk->key.len = 0;
    walk->next = walk->members[walk->next].others;
    return walk->levels.count <= MAX_NESTING;
}

static int on_array(void *context)
{
    struct json_walk *walk = context;
    walk->is_array |= !walk->has_begun;
    return on_object(walk);
}

static int on_end(void *context)
{
    struct json_walk *walk = context;
    unsigned place = walk->levels.items[--walk->levels.count];
    if (place != SKIPPED)
        walk->visitor->leave(walk->state, place);
    if (walk->levels.count)
        walk->next = walk->members[array_last(&walk->levels)].others;
    return true;
}

static void *reallocate(void *context, void *bytes, size_t size)
{
    (void)context;
    return memory_resize(bytes, size, 1);
}

static void *allocate(void *context, size_t size)
{
    return reallocate(context, NULL, size);
}

static void release(void *context, void *bytes)
{
    (void)context;
    free(bytes);
}

/*
 * `parsed` is the block up to where yajl stopped. A comma before the document's closing bracket is
 * no error, since many tracers write one after every item.
 */
static void report_error(struct json_walk *walk, struct source *source, struct str parsed,
                         uint64_t line)
{
    bool ends_array = walk->levels.count == 1 && walk->is_array && str_last(parsed) == ']';
    if (walk->levels.count > MAX_NESTING)
        source_report(source, SOURCE_FAILED,
                      "the JSON is nested over the limit of %d levels; check that this is the "
                      "right file",
                      MAX_NESTING);
    else if (!walk->has_begun)
        source_report(source, SOURCE_REFUSED, "this is not JSON; try collapse-guess on it");
    else if (!ends_array)
        source_report(source, SOURCE_DAMAGED,
                      "the JSON is damaged in line %" PRIu64
                      "; fetch it again, and give each file by itself",
                      line + lines_survey(parsed).line_feeds);
}

/* False if yajl has stopped. */
static bool feed(struct json_walk *walk, yajl_handle parser, struct source *source,
                 const struct block *block)
{
    struct str text = block_text(block);
    if (!walk->has_begun)
        str_eat_prefix(&text, STR(BYTE_ORDER_MARK));
    str_eat_suffix(&text, STR("\0")); /* what is left of NULs that follow the document */
    if (block->is_whole) /* An editor may have ended a string that was cut with a line feed. */
        str_take_last_while(&text, is_control);
    walk->idle_bytes += text.len;
    if (walk->idle_bytes > MAX_LINE) {
        source_report(source, SOURCE_FAILED,
                      "a string is over the limit of " MAX_LINE_TEXT "; remove it");
        return false;
    }
    if (!text.len ||
        yajl_parse(parser, (const unsigned char *)text.data, text.len) == yajl_status_ok)
        return true;
    report_error(walk, source, str_head(text, yajl_get_bytes_consumed(parser)), block->first_line);
    return false;
}

bool json_walk(struct source *source, const struct json_visitor *visitor, void *state)
{
    static const yajl_callbacks callbacks = {
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_object,
        .yajl_map_key = on_key,
        .yajl_end_map = on_end,
        .yajl_start_array = on_array,
        .yajl_end_array = on_end,
    };
    struct json_walk walk = {visitor, state, .next = DOCUMENT_PLACE};
    index_rules(&walk);
    yajl_handle parser =
        yajl_alloc(&callbacks, &(yajl_alloc_funcs){allocate, reallocate, release}, &walk);
    yajl_config(parser, yajl_dont_validate_strings, 1);

    struct reader reader = {.source = source, .splits_lines = true};
    struct block block = {0};
    bool may_go_on = true;
    while (may_go_on && reader_next(&reader, &block, NULL))
        may_go_on = feed(&walk, parser, source, &block);
    bool is_cut = may_go_on && walk.levels.count;
    if (is_cut && !walk.is_array)
        source_report(source, SOURCE_DAMAGED, "the JSON is cut short; fetch it again");
    bool has_cut_item = is_cut && walk.is_array && walk.levels.count > 1;

    yajl_free(parser);
    buffer_deinit(&block.bytes);
    reader_deinit(&reader);
    for (size_t i = 0; i < COUNT_OF(walk.members); i++)
        array_deinit(&walk.members[i].named);
    array_deinit(&walk.levels);
    buffer_deinit(&walk.key);
    return !has_cut_item;
}
