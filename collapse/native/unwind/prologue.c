#include "collapse/native/unwind/prologue.h"

#include "common/base/cursor.h"

#define SET_FRAME_POINTER STR("\x48\x89\xe5")
#define SUBTRACT_BYTE STR("\x48\x83\xec")
#define SUBTRACT_WORD STR("\x48\x81\xec")
#define ADD_MINUS_128 STR("\x48\x83\xc4\x80")
#define CALL STR("\xe8")
#define CALL_SIZE 5

#define MAX_FUNCTION_SIZE (256 << 10)

/* A compiler may put a few other instructions among those of the prologue. */
#define MAX_PROLOGUE_SIZE 48

/* Against stack clashes, a large frame is taken a page at a time. */
#define PROBE_SIZE 4096

static uint64_t read_locals(struct str code)
{
    uint64_t locals = 0;
    for (size_t skipped = 0; code.len && skipped < MAX_PROLOGUE_SIZE; skipped++) {
        if (str_starts_with(code, ADD_MINUS_128))
            return locals + 128;
        if (str_eat_prefix(&code, SUBTRACT_BYTE))
            return locals + (uint8_t)str_first(code);
        if (str_eat_prefix(&code, SUBTRACT_WORD)) {
            uint32_t size = cursor_u32(&(struct cursor){code});
            locals += size;
            if (size != PROBE_SIZE)
                break;
            skipped = 0;
        }
        code = str_skip(code, 1);
    }
    return locals;
}

bool prologue_find(struct str file, size_t place, struct prologue *prologue)
{
    for (size_t at = place; at-- > 0 && place - at < MAX_FUNCTION_SIZE;) {
        struct str code = str_slice(file, at, place);
        if (str_starts_with(code, SET_FRAME_POINTER)) {
            *prologue = (struct prologue){at, read_locals(code)};
            return true;
        }
    }
    return false;
}

bool prologue_is_called_at(const struct prologue *prologue, struct str file, size_t place)
{
    struct str code = str_skip(file, place - CALL_SIZE);
    if (!str_eat_prefix(&code, CALL))
        return false;
    size_t target = place + (size_t)(int32_t)cursor_u32(&(struct cursor){code});
    return prologue->place - target < MAX_PROLOGUE_SIZE;
}
