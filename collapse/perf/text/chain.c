#include "collapse/perf/text/chain.h"

#include <endian.h>

#define ADDRESS_COLUMNS 16
#define SYMBOL_COLUMN (1 + ADDRESS_COLUMNS + 1)
#define KEY_HEAD_START 2

enum line_kind {
    LINE_PLAIN,
    LINE_CUT,     /* it ends in the middle of its module */
    LINE_INLINED, /* it names no module, and --module wants one */
    LINE_COOKIE,  /* it stands for a deferred chain, and has no names */
};

/* What the cache holds for a line. */
struct cached_frame {
    struct frame_traits traits;
    enum line_kind kind;
    uint32_t head_len; /* of its key */
    uint32_t name_count;
    name_id names[];
};

static const struct note_kind cut_line = {"line", "cut short, and folded with no module", NULL};

static struct str take_offset(struct str *text)
{
    struct str rest = *text;
    struct str digits = str_take_last_while(&rest, is_hex_digit);
    if (!digits.len || !str_eat_suffix(&rest, STR("+0x")))
        return STR("");
    *text = rest;
    return digits;
}

/* Where the '(' is that the text's last byte closes. */
static size_t find_opener(struct str text)
{
    size_t depth = 0;
    for (size_t at = text.len; at-- > 0;) {
        if (text.data[at] == ')')
            depth++;
        else if (text.data[at] == '(' && --depth == 0)
            return at;
    }
    return STR_NOWHERE;
}

/* Where " (module)" starts. An argument list has no blank before it. */
static size_t find_module(struct str text)
{
    if (str_last(text) != ')')
        return STR_NOWHERE;
    size_t opener = find_opener(text);
    if (opener != STR_NOWHERE && opener > 0 && is_blank(text.data[opener - 1]))
        return opener - 1;
    return str_find(text, STR(" (/")); /* a path need not pair its brackets */
}

/* Where " (/usr/bi" starts, in a line that was cut. */
static size_t find_cut_module(struct str text)
{
    size_t opener = str_find_last_byte(text, '(');
    if (opener == STR_NOWHERE || !str_ends_with(str_head(text, opener), STR(" ")))
        return STR_NOWHERE;
    struct str module = str_skip(text, opener + 1);
    bool is_module = str_first(module) == '/' || str_first(module) == '[' ||
                     str_starts_with(STR("inlined"), module);
    return is_module && str_find_byte(module, ')') == STR_NOWHERE ? opener - 1 : STR_NOWHERE;
}

bool frame_line_parse(struct str line, struct perf_frame *frame, bool *is_cut)
{
    *frame = (struct perf_frame){.address = str_take_word(&line)};
    *is_cut = false;
    if (!str_all(frame->address, is_hex_digit))
        return false;

    size_t module_start = find_module(line);
    if (module_start != STR_NOWHERE) {
        frame->module = str_slice(line, module_start + strlen(" ("), line.len - 1);
        take_offset(&frame->module); /* -F +dsoff */
        str_eat_suffix(&frame->module, STR(" (deleted)"));
    } else {
        module_start = find_cut_module(line);
        *is_cut = module_start != STR_NOWHERE;
    }
    frame->symbol = str_trim_start(str_head(line, module_start));
    frame->offset = take_offset(&frame->symbol);
    return true;
}

static bool is_line_number_byte(char c)
{
    return is_digit(c) || c == '?';
}

bool source_line_parse(struct str line, struct str *source)
{
    str_eat_suffix(&line, STR(" (inlined)"));
    *source = str_trim_start(line);

    struct str rest = source_without_discriminator(*source);
    if (str_eat_suffix(&rest, STR("]")))
        return str_take_last_while(&rest, is_hex_digit).len && str_last(rest) == '[';
    return str_take_last_while(&rest, is_line_number_byte).len && str_last(rest) == ':';
}

/*
 * A line is cached by what it has in common with all other lines of its function. Without addresses
 * and offsets a tenth as many lines are distinct, so that the cache fits into the CPU's.
 *
 *     "\t            1134 scan+0x1c (/opt/shop)"  has the key  "\n scan+0x\n (/opt/shop)"
 *
 * One line feed stands for the address, whose first column stays to tell the kernel's, and one for
 * the offset. A line that is laid out otherwise is its own key.
 */
struct line_key {
    struct str text;
    size_t head_len; /* of the part between address and offset; 0 where the line is its own key */
};

/* Nearly every line is checked for an address, so its sixteen columns are looked at at once. */
typedef union {
    unsigned char __attribute__((vector_size(ADDRESS_COLUMNS))) bytes;
    uint64_t halves[2];
} column_vector;

static column_vector columns_at(const char *text)
{
    column_vector columns;
    memcpy(&columns, text, sizeof columns);
    return columns;
}

/* All bits are set in each column that holds a hex digit. */
static column_vector find_hex_digits(column_vector text)
{
    return (column_vector){
        .bytes = (__typeof__(text.bytes))((text.bytes - '0' < 10) | (text.bytes - 'a' < 6))};
}

/* Whether a line of over SYMBOL_COLUMN bytes starts as "\t            1134 " does. */
static bool has_address_column(const char *line)
{
    column_vector address = columns_at(line + 1);
    column_vector fits = find_hex_digits(address);
    fits.bytes |=
        (__typeof__(fits.bytes))((address.bytes == ' ') & (columns_at(line).bytes <= ' '));
    return (fits.halves[0] & fits.halves[1]) == UINT64_MAX && line[0] == '\t' &&
           line[ADDRESS_COLUMNS] != ' ' && line[ADDRESS_COLUMNS + 1] == ' ';
}

/* The "1c" of "scan+0x1c (/opt/shop)", or nothing. */
static struct str find_offset_digits(struct str text)
{
    size_t opener = str_find_last_byte(text, '(');
    char next = str_first(str_skip(text, opener + 1));
    bool opens_module = opener != STR_NOWHERE && (next == '/' || next == '[' || next == 'i');
    struct str symbol = str_head(text, opener);
    if (!opens_module || !str_eat_suffix(&symbol, STR(" ")))
        return STR("");
    struct str digits = str_take_last_while(&symbol, is_hex_digit);
    return str_ends_with(symbol, STR("+0x")) ? digits : STR("");
}

/* The key may lie in `room`. Under `needs_address`, a frame with no offset is its own key. */
static struct line_key key_of_line(struct str line, bool needs_address, struct buffer *room)
{
    if (line.len <= SYMBOL_COLUMN || !has_address_column(line.data))
        return (struct line_key){line};
    struct str text = str_skip(line, SYMBOL_COLUMN);
    struct str digits = find_offset_digits(text);
    if (needs_address && (!digits.len || str_first(text) == '['))
        return (struct line_key){line};

    size_t head_len = digits.len ? (size_t)(digits.data - text.data) : text.len;
    struct str tail = str_skip(text, head_len + digits.len);
    room->len = 0;
    char *key = buffer_reserve(room, KEY_HEAD_START + text.len + 1);
    key[0] = '\n';
    key[1] = line.data[1];
    char *head_end = mempcpy(key + KEY_HEAD_START, text.data, head_len);
    *head_end = '\n';
    memcpy(head_end + 1, tail.data, tail.len);
    room->len = KEY_HEAD_START + head_len + 1 + tail.len;
    return (struct line_key){buffer_str(room), head_len};
}

/* Where the digits are that the line's key leaves out as its offset, or NULL. */
static const char *offset_in_line(struct line_key key, struct str line)
{
    bool has_tail = key.head_len && key.text.len > KEY_HEAD_START + key.head_len + 1;
    return has_tail ? line.data + SYMBOL_COLUMN + key.head_len : NULL;
}

/* A hash of the address's last two digits, to tell a function's call sites apart. */
static uint32_t call_site_of(const char *line)
{
    return (uint32_t)(line[ADDRESS_COLUMNS] + 3 * line[ADDRESS_COLUMNS - 1]);
}

/* How many hex digits the text starts with, up to seven. */
static size_t count_hex_digits(const char *text)
{
    uint64_t others = ~le64toh(find_hex_digits(columns_at(text)).halves[0]);
    return (size_t)__builtin_ctzll(others | UINT64_C(1) << 63) / 8;
}

/* If the text's first line has this key, takes it off. That spares the search for its end. */
static bool take_line_with_key(struct line_key key, struct str *text)
{
    const char *head = key.text.data + KEY_HEAD_START;
    if (!key.head_len || text->len < SYMBOL_COLUMN + key.text.len + sizeof(column_vector) ||
        !has_address_column(text->data) || text->data[1] != key.text.data[1] ||
        memcmp(text->data + SYMBOL_COLUMN, head, key.head_len) != 0)
        return false;

    size_t len = SYMBOL_COLUMN + key.head_len;
    size_t tail_len = key.text.len - KEY_HEAD_START - key.head_len - 1;
    if (tail_len) {
        size_t digits = count_hex_digits(text->data + len);
        if (!digits || memcmp(text->data + len + digits, head + key.head_len + 1, tail_len) != 0)
            return false;
        len += digits + tail_len;
    }
    if (text->data[len] != '\n')
        return false;
    *text = (struct str){text->data + len + 1, text->len - len - 1};
    return true;
}

void text_chain_init(struct text_chain *chain, struct naming *naming,
                     struct debug_frames *debug_frames)
{
    *chain = (struct text_chain){.naming = naming, .debug_frames = debug_frames};
}

void text_chain_deinit(struct text_chain *chain)
{
    frame_list_deinit(&chain->frames);
    buffer_deinit(&chain->line);
    for (size_t i = 0; i < COUNT_OF(chain->caches); i++)
        line_cache_deinit(&chain->caches[i]);
    buffer_deinit(&chain->key);
    array_deinit(&chain->names);
}

void text_chain_start(struct text_chain *chain, bool in_java)
{
    frame_list_clear(&chain->frames);
    chain->leaf = (struct frame_traits){0};
    chain->is_cut = chain->wants_source = false;
    chain->cookie = 0;
    chain->in_java = in_java;
    chain->place = (struct chain_place){0};
}

/* Parses and names a line that is new, and caches the result. NULL if it is no frame. */
static const struct cached_frame *learn(struct text_chain *chain, struct str line,
                                        struct line_key key)
{
    struct perf_frame parsed;
    bool is_cut;
    if (!frame_line_parse(line, &parsed, &is_cut))
        return NULL;

    /* With junk after the module, the offset stays in the name, so no other line may share it. */
    const char *offset = offset_in_line(key, line);
    if (offset && offset != parsed.offset.data)
        key = (struct line_key){line};

    struct frame_traits traits = {0};
    chain->names.count = 0;
    enum line_kind kind = is_cut ? LINE_CUT : LINE_PLAIN;
    if (chain->naming->settings->modules && str_equal(parsed.module, STR("inlined")))
        kind = LINE_INLINED;
    if (str_equal(parsed.symbol, STR("(cookie)")))
        kind = LINE_COOKIE;
    else
        traits = naming_frame(chain->naming, &parsed, chain->in_java, &chain->names);

    size_t names_size = chain->names.count * sizeof(name_id);
    struct cached_frame *frame =
        line_cache_add(&chain->caches[chain->in_java], key.text, sizeof *frame + names_size);
    *frame =
        (struct cached_frame){traits, kind, (uint32_t)key.head_len, (uint32_t)chain->names.count};
    if (names_size)
        memcpy(frame->names, chain->names.items, names_size);
    return frame;
}

/*
 * Follows the chain to a line's address. An inlined function names no module, and takes that of the
 * real function that follows at the same address.
 *
 * All addresses are return addresses, except for the innermost in the kernel and outside it, and
 * except for a function's first, to which only a signal handler returns.
 */
static void move_to(struct text_chain *chain, struct str line)
{
    struct perf_frame frame;
    bool is_cut;
    uint64_t address = 0;
    frame_line_parse(line, &frame, &is_cut);
    str_hex_to_u64(frame.address, &address);

    struct chain_place *place = &chain->place;
    name_list *names = &chain->frames.frames;
    if (!place->is_inlined || address != place->address) {
        bool is_caller = place->lines && address >> 63 == place->address >> 63;
        *place = (struct chain_place){address, is_caller, .first = names->count};
    }
    place->lines++;
    place->is_inlined = str_equal(frame.module, STR("inlined"));
    place->is_return_address &= place->is_inlined || !str_equal(frame.offset, STR("0"));
    for (size_t i = place->first; i < names->count; i++)
        names->items[i] = naming_with_module(chain->naming, names->items[i], frame.module);
}

static void take_unusual_line(struct text_chain *chain, enum line_kind kind, struct str line)
{
    if (kind == LINE_INLINED || chain->place.is_inlined || chain->debug_frames)
        move_to(chain, line);
    if (kind == LINE_CUT)
        sink_note(chain->naming->sink, &cut_line);
    else if (kind == LINE_COOKIE && !chain->is_cut)
        str_hex_to_u64(str_take_word(&line), &chain->cookie);
}

static inline void push_frame(struct text_chain *chain, const struct cached_frame *frame,
                              struct str line)
{
    if (frame->kind != LINE_PLAIN || chain->place.is_inlined || chain->debug_frames)
        take_unusual_line(chain, frame->kind, line);
    if (chain->is_cut)
        return;
    if (!chain->frames.frames.count)
        chain->leaf = frame->traits;
    for (size_t i = 0; i < frame->name_count; i++)
        frame_list_push(&chain->frames, chain->naming->sink, frame->names[i]);
    chain->is_cut = frame->traits.is_skip_point;
}

/* Replaces the frames of the latest address with those of the debug information, if it has any. */
static bool look_up_again(struct text_chain *chain, struct str source)
{
    const struct chain_place *place = &chain->place;
    struct printed_frame printed = {buffer_str(&chain->line), .source = source,
                                    .is_return_address = place->is_return_address,
                                    .has_inlined = place->lines > 1};
    bool is_cut;
    frame_line_parse(printed.line, &printed.frame, &is_cut);
    const name_list *names = debug_frames_find(chain->debug_frames, &printed);
    if (!names->count)
        return false;

    chain->frames.frames.count = place->first;
    chain->leaf.lacks_symbol &= place->first > 0;
    array_for_each(name, names)
        frame_list_push(&chain->frames, chain->naming->sink, *name);
    return true;
}

bool text_chain_add_frame(struct text_chain *chain, struct str line)
{
    const struct sample_settings *settings = chain->naming->settings;
    struct line_cache *cache = &chain->caches[chain->in_java];
    struct line_key key = key_of_line(line, settings->addresses, &chain->key);
    const struct cached_frame *frame = line_cache_find(cache, key.text);
    if (!frame)
        frame = learn(chain, line, key);
    if (!frame)
        return false;
    if (key.head_len)
        line_cache_expect(cache, call_site_of(line.data));

    chain->wants_source = !chain->is_cut;
    push_frame(chain, frame, line);
    if (chain->debug_frames && chain->wants_source) {
        buffer_set(&chain->line, line);
        if (settings->inlines)
            look_up_again(chain, STR(""));
    }
    return true;
}

void text_chain_add_expected(struct text_chain *chain)
{
    if (chain->debug_frames || chain->naming->settings->source_lines)
        return;
    struct sink *sink = chain->naming->sink;
    struct line_cache *cache = &chain->caches[chain->in_java];
    struct str rest = sink->unread;
    for (const struct cached_line *entry; (entry = line_cache_foresee(cache));) {
        const struct cached_frame *frame = (const struct cached_frame *)entry->bytes;
        const char *line = rest.data;
        if (!take_line_with_key((struct line_key){cached_line_text(entry), frame->head_len}, &rest))
            break;
        line_cache_follow(cache);
        line_cache_expect(cache, call_site_of(line));
        sink->at.line++;
        push_frame(chain, frame, (struct str){line, (size_t)(rest.data - line) - 1});
    }
    sink->unread = rest;
}

void text_chain_add_source(struct text_chain *chain, struct str source)
{
    name_list *names = &chain->frames.frames;
    bool is_wanted = chain->wants_source && names->count;
    chain->wants_source = false;
    if (!is_wanted)
        return;
    bool may_differ = chain->place.is_return_address || chain->naming->settings->inlines;
    if (!chain->debug_frames || !may_differ || !look_up_again(chain, source))
        array_last(names) = naming_with_source(chain->naming, array_last(names), source);
}
