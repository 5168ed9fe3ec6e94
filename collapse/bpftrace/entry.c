#include "collapse/bpftrace/entry.h"

void entry_deinit(struct tracer_entry *entry)
{
    frame_list_deinit(&entry->keys);
    frame_list_deinit(&entry->stack);
}

void entry_clear(struct tracer_entry *entry)
{
    frame_list_clear(&entry->keys);
    frame_list_clear(&entry->stack);
    entry->is_certain = entry->is_dtrace = entry->is_indented = false;
    entry->side = entry->first_side = UNKNOWN_SIDE;
    entry->first_depth = 0;
}

static bool is_key_padding(char c)
{
    return c == ',' || c == ' ';
}

/* A tuple's brackets fall to its first and last keys, but "(sd-pam)" is a name. */
static struct str without_tuple_brackets(struct str key)
{
    ptrdiff_t unclosed = 0;
    for (size_t i = 0; i < key.len; i++)
        unclosed += (key.data[i] == '(') - (key.data[i] == ')');
    if (unclosed > 0)
        str_eat_prefix(&key, STR("("));
    if (unclosed < 0)
        str_eat_suffix(&key, STR(")"));
    return key;
}

/* A record's "{ .task = sshd" and ".pid = 812 }". A field that is a stack leaves nothing. */
static struct str without_record_syntax(struct str key)
{
    for (;;) {
        struct str rest = key;
        str_eat_prefix(&rest, STR("{ "));
        if (!str_eat_prefix(&rest, STR(".")) || !str_take_while(&rest, is_word).len ||
            !str_eat_prefix(&rest, STR(" =")))
            break;
        key = str_trim_start(rest);
    }
    while (str_eat_suffix(&key, STR(" }")))
        continue;
    return str_equal(key, STR("}")) ? STR("") : key;
}

void entry_add_keys(struct tracer_entry *entry, struct sink *sink, struct str text, bool as_one)
{
    if (!entry->first_depth) {
        entry->first_depth = entry_depth(entry);
        entry->first_side = entry->side;
    }
    str_take_last_while(&text, is_key_padding);
    for (str_take_while(&text, is_key_padding); text.len; str_take_while(&text, is_key_padding)) {
        struct str key = as_one ? text : str_head(text, str_find(text, STR(", ")));
        text = str_skip(text, key.len);
        key = without_record_syntax(without_tuple_brackets(key));
        if (key.len)
            frame_list_push(&entry->keys, sink, sink_name(sink, key));
    }
}

void entry_turn_frames_into_keys(struct tracer_entry *entry, struct sink *sink)
{
    array_for_each(name, &entry->stack.frames)
        frame_list_push(&entry->keys, sink, *name);
    frame_list_clear(&entry->stack);
}

/* bpftrace does not say which stack is the kernel's, so their outermost frames decide. */
static bool is_user_first(const struct tracer_entry *entry)
{
    if (!entry->first_depth || entry->first_side == KERNEL_SIDE || entry->side == USER_SIDE)
        return false;
    return entry->first_side == USER_SIDE || entry->side == KERNEL_SIDE;
}

stack_id entry_push(struct tracer_entry *entry, struct sink *sink, stack_id root)
{
    if (!entry->keys.frames.count && !entry_depth(entry))
        return sink_push(sink, root, sink_name(sink, STR(NO_STACK_FRAME)));

    stack_id callers = root;
    array_for_each(key, &entry->keys.frames)
        callers = sink_push(sink, callers, *key);

    /* @[kstack, ustack] is innermost first throughout, and @[ustack, kstack] is not. */
    struct frame_list rest = entry->stack;
    if (is_user_first(entry)) {
        rest.frames.count = entry->first_depth;
        callers = sink_push_frames(sink, callers, &rest);
        rest.frames.items += entry->first_depth;
        rest.frames.count = entry_depth(entry) - entry->first_depth;
    }
    return sink_push_frames(sink, callers, &rest);
}
