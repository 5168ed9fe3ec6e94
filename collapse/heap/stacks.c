#include "collapse/heap/stacks.h"

#include "common/profile/symbol.h"

/* The entry points under the prefixes that allocators give them, and the allocators' insides. */
#define ALLOCATOR                                                                                  \
    "^(?:_*+interceptor_(?:trampoline_)?|(?:_rjem_)?(?:je_)?|tc_)"                                 \
    "(?:(?:[cm]|p?v|re|aligned_)alloc|[mr]allocx|reallocarray|(?:posix_)?memalign|"                \
    "malloc_default|prof_backtrace(?:_impl)?)(?:$|:[^:])|"                                         \
    "^(?:(?:__GI_|_++interceptor_)?_*+strn?dup(?:$|:)|"                                            \
    "operator new|tc_new|tcmalloc::|\\[lib(?:jemalloc|tcmalloc))"

void heap_stacks_init(struct heap_stacks *stacks, const struct heap_settings *settings,
                      struct sink *sink)
{
    *stacks = (struct heap_stacks){settings, sink, pattern_builtin(ALLOCATOR)};
}

void heap_stacks_deinit(struct heap_stacks *stacks)
{
    pattern_destroy(stacks->allocator);
    buffer_deinit(&stacks->text);
}

name_id heap_name(struct heap_stacks *stacks, struct frame frame)
{
    struct frame shown = {.function = str_trim_end(symbol_without_arguments(frame.function))};
    shown.function = str_head(shown.function, str_find(shown.function, STR("@@")));
    if (!shown.function.len) {
        stacks->text.len = 0;
        frame_print_unnamed(&stacks->text, str_basename(frame.module), STR(""));
        shown.function = buffer_str(&stacks->text);
    }
    if (stacks->settings->source_lines && frame.line.len) {
        shown.file = str_basename(frame.file);
        shown.line = frame.line;
    }
    return sink_frame(stacks->sink, &shown);
}

stack_id heap_push(struct heap_stacks *stacks, stack_id root, const struct frame_list *list)
{
    struct sink *sink = stacks->sink;
    if (!list->frames.count)
        return sink_push_text(sink, root, STR(NO_STACK_FRAME));
    stack_id stack = sink_push(sink, root, array_last(&list->frames));
    for (size_t i = list->frames.count - 1; i-- > 0;) {
        if (pattern_match(stacks->allocator, sink_text(sink, list->frames.items[i])))
            break;
        stack = sink_push(sink, stack, list->frames.items[i]);
    }
    return stack;
}
