#include "collapse/perf/text/frame_namer.h"

void frame_namer_deinit(struct frame_namer *namer)
{
    for (size_t i = 0; i < COUNT_OF(namer->caches); i++)
        line_cache_deinit(&namer->caches[i]);
    buffer_deinit(&namer->key);
    array_deinit(&namer->names);
}

static const struct cached_frame *learn(struct frame_namer *namer, struct str line,
                                        struct frame_key key, bool in_java)
{
    struct frame_line parsed;
    if (!frame_line_parse(line, &parsed))
        return NULL;

    /* With junk after the module, the offset stays in the name, so no other line may share it. */
    const char *offset = frame_key_offset(key, line);
    if (offset && offset != parsed.offset.data)
        key = (struct frame_key){line};

    struct frame_traits traits = {0};
    namer->names.count = 0;
    enum frame_oddity oddity = parsed.is_cut ? FRAME_CUT : FRAME_PLAIN;
    if (namer->naming->settings->modules && str_equal(parsed.frame.module, STR("inlined")))
        oddity = FRAME_INLINED;
    if (str_equal(parsed.frame.symbol, STR("(cookie)")))
        oddity = FRAME_COOKIE;
    else
        traits = naming_frame(namer->naming, &parsed.frame, in_java, &namer->names);

    size_t names_size = namer->names.count * sizeof(name_id);
    struct cached_frame *frame =
        line_cache_add(&namer->caches[in_java], key.text, sizeof *frame + names_size);
    *frame = (struct cached_frame){traits, (uint8_t)oddity, (uint32_t)key.head_len,
                                   (uint32_t)namer->names.count};
    if (names_size)
        memcpy(frame->names, namer->names.items, names_size);
    return frame;
}

const struct cached_frame *frame_namer_find(struct frame_namer *namer, struct str line,
                                            bool in_java)
{
    struct frame_key key = frame_key_make(line, namer->naming->settings->addresses, &namer->key);
    const struct cached_frame *frame = line_cache_find(&namer->caches[in_java], key.text);
    if (!frame)
        frame = learn(namer, line, key, in_java);
    if (frame && key.head_len)
        line_cache_expect(&namer->caches[in_java], frame_key_variant(line.data));
    return frame;
}
