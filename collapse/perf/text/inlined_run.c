#include "collapse/perf/text/inlined_run.h"

#include "collapse/perf/text/frame_line.h"

void inlined_run_take(struct inlined_run *run, struct naming *naming, struct str line,
                      name_list *chain)
{
    struct frame_line parsed;
    uint64_t address = 0;
    frame_line_parse(line, &parsed);
    str_hex_to_u64(parsed.frame.address, &address);
    bool continues = run->is_open && address == run->address;
    if (str_equal(parsed.frame.module, STR("inlined"))) {
        *run = (struct inlined_run){true, continues ? run->first : chain->count, address};
        return;
    }
    run->is_open = false;
    for (size_t i = run->first; continues && i < chain->count; i++)
        chain->items[i] = naming_with_module(naming, chain->items[i], parsed.frame.module);
}
