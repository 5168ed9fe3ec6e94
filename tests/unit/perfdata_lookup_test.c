/* The structures that turn an address into a name, against plain models. */
#include "collapse/native/process/maps.h"
#include "collapse/native/symbols/elf_symbols.h"
#include "collapse/native/symbols/modules.h"
#include "tests/unit/perfdata_made.h"
#include "tests/unit/support.h"
#include <unistd.h>

#define SPACE 300
#define PLT 0x104b0

static void assert_name_at(const struct symbol_table *table, uint64_t address, const char *expected)
{
    struct buffer name = {0};
    uint32_t number = symbol_table_find(table, address);
    if (number)
        symbol_print(symbol_at(table, number), &name);
    assert_str(buffer_str(&name), expected);
    buffer_deinit(&name);
}

struct modelled_maps {
    struct maps maps;
    struct mapping model[SPACE];
};

static void assert_as_modelled(const struct modelled_maps *space)
{
    for (uint64_t address = 0; address < SPACE; address++) {
        const struct mapping *found = maps_find(&space->maps, address);
        const struct mapping *expected = &space->model[address];
        assert_ptr_equal(found ? found->module : NULL, expected->module);
        if (found)
            assert_int_equal(mapping_place(found, address), mapping_place(expected, address));
    }
}

TEST(a_mapping_replaces_exactly_what_it_covers_and_not_in_a_copy)
{
    struct module modules[3];
    struct modelled_maps spaces[2] = {0};
    uint64_t seed = 1;
    for (int round = 0; round < 1000; round++) {
        struct modelled_maps *space = &spaces[random_below(&seed, 2)];
        uint64_t start = random_below(&seed, SPACE - 40);
        uint64_t choice = random_below(&seed, 4);
        struct mapping added = {start, start + random_below(&seed, 40), random_below(&seed, 1000),
                                choice < 3 ? &modules[choice] : NULL};
        maps_insert(&space->maps, added);
        for (uint64_t address = added.start; address < added.end; address++)
            space->model[address] = added;
        if (round % 25 == 0) {
            maps_copy(&spaces[1].maps, &spaces[0].maps);
            memcpy(spaces[1].model, spaces[0].model, sizeof spaces[0].model);
        }
        assert_as_modelled(&spaces[0]);
        assert_as_modelled(&spaces[1]);
    }
    maps_deinit(&spaces[0].maps);
    maps_deinit(&spaces[1].maps);
}

/* An mmap() with no address takes the pages below those of the last. */
TEST(maps_stay_shallow_when_filled_in_order)
{
    struct module module;
    struct maps maps = {0};
    uint64_t top = UINT64_C(0x7f0000000000);
    for (uint64_t end = top; end > top - UINT64_C(60000) * 4096; end -= 4096)
        maps_insert(&maps, (struct mapping){end - 4096, end, 0, &module});
    for (uint64_t start = top - UINT64_C(60000) * 4096; start < top; start += 4096) {
        int depth = 0;
        for (const struct map_node *node = maps.root; node->mapping.start != start; depth++)
            node = start < node->mapping.start ? node->lower : node->higher;
        assert_in_range(depth, 0, 60);
    }
    maps_deinit(&maps);
}

TEST(of_overlapping_symbols_the_last_in_the_table_wins)
{
    for (uint64_t round = 0, seed = 3; round < 100; round++) {
        struct symbol_table table = {0};
        uint32_t model[2 * SPACE] = {0};
        for (uint32_t number = 1; number <= round; number++) {
            uint64_t start = random_below(&seed, SPACE);
            uint64_t end = start + random_below(&seed, 30);
            array_push(&table.symbols, {start, end, "f"});
            for (uint64_t address = start; address < end; address++)
                model[address] = number;
        }
        symbol_table_index(&table);
        for (uint64_t address = 0; address < COUNT_OF(model); address++)
            assert_int_equal(symbol_table_find(&table, address), model[address]);
        symbol_table_deinit(&table);
    }
}

TEST(aliases_rank_by_size_binding_underscores_and_length)
{
    static const struct symbol symbols[] = {
        {0x10, 0x100, "label", BINDING_GLOBAL, .is_unsized = true},
        {0x10, 0x20, "sized", BINDING_WEAK},
        {0x20, 0x30, "weak", BINDING_WEAK},
        {0x20, 0x30, "__local", BINDING_LOCAL},
        {0x30, 0x40, "__global", BINDING_GLOBAL},
        {0x30, 0x40, "local", BINDING_LOCAL},
        {0x40, 0x50, "__read", BINDING_GLOBAL},
        {0x40, 0x50, "read", BINDING_GLOBAL},
        {0x40, 0x50, "_read", BINDING_GLOBAL},
        {0x50, 0x60, "first_weak_open", BINDING_WEAK},
        {0x50, 0x60, "second_weak_open", BINDING_WEAK},
        {0x50, 0x58, "ope", BINDING_GLOBAL},
        {0x50, 0x60, "open", BINDING_GLOBAL},
        {0x50, 0x60, "open64", BINDING_GLOBAL},
        {0x51, 0x100, "local_label", BINDING_LOCAL, .is_unsized = true},
        {0x70, 0x100, "stretched", .is_unsized = true},
        {0x90, 0xa0, "_ZN4Cart5totalEi", .may_be_mangled = true},
        {0xa0, 0xb0, "_ZN4core3fmt5write17h0123456789abcdefE", .may_be_mangled = true},
    };
    struct symbol_table table = {0};
    for (size_t i = 0; i < COUNT_OF(symbols); i++)
        array_push(&table.symbols, symbols[i]);
    symbol_table_merge_aliases(&table);
    symbol_table_index(&table);

    static const char *const expected[] = {
        "",          "sized",     "__local",     "__global",         "read", "open64", "",
        "stretched", "stretched", "Cart::total", "core::fmt::write", ""};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_name_at(&table, i * 0x10 + 1, expected[i]);
    symbol_table_deinit(&table);
}

TEST(jit_maps_read_as_v8_and_the_jvm_write_them)
{
    struct buffer text = {0};
    struct symbol_table table = {0};
    buffer_add(&text,
               STR("100 10 JS:*fib /srv/n.js:1:13\r\nnot a line\n0x0200 0x10 void A.f(int)"));
    jit_map_parse(&text, &table);
    assert_name_at(&table, 0x10f, "JS:*fib /srv/n.js:1:13");
    assert_name_at(&table, 0x110, "");
    assert_name_at(&table, 0x200, "void A.f(int)");
    symbol_table_deinit(&table);
    buffer_deinit(&text);
}

static void add_load(struct buffer *bytes, uint64_t time, uint64_t start, uint64_t size)
{
    buffer_add(bytes, WORDS(UINT64_C(64) << 32, time, 0, start, start, size, time, 'f'));
}

TEST(a_jitdump_gives_the_last_code_that_was_loaded_by_then)
{
    static uint32_t model[100][SPACE];
    struct buffer bytes = {0};
    buffer_add(&bytes, WORDS(0x4a695444, 40, 0, 0, 0));
    uint64_t seed = 5;
    for (uint32_t time = 1; time < COUNT_OF(model); time++) {
        uint64_t start = random_below(&seed, SPACE - 60);
        uint64_t size = random_below(&seed, 60);
        add_load(&bytes, time, start, size);
        for (uint64_t address = 0; address < SPACE; address++)
            model[time][address] = address - start < size ? time : model[time - 1][address];
    }
    struct jit_dump dump = {0};
    struct symbol_table table = {0};
    jit_dump_parse(&dump, buffer_str(&bytes), true, &table);
    for (uint32_t time = 1; time < COUNT_OF(model); time++) {
        for (uint64_t address = 0; address < SPACE; address++)
            assert_int_equal(jit_dump_find(&dump, &table, address, time), model[time][address]);
    }
    jit_dump_deinit(&dump);
    symbol_table_deinit(&table);
    buffer_deinit(&bytes);
}

/* With BTI, lld's entries have 24 bytes. The addresses are those that llvm-objdump shows. */
TEST(arm64_plt_entries_have_the_names_of_their_slots)
{
    static const struct recorded_system system;
    struct finder finder = {.system = &system};
    struct file_lookup lookup = {&finder};
    lookup_try_path(&lookup, "tests/cases/perfdata/symfs/tmp/demo/bti.so");
    struct binary binary = {.image = lookup.found};
    struct symbol_table table = {0};
    elf_symbols_load(&binary, &table);
    assert_name_at(&table, PLT + 0x08, "");
    assert_name_at(&table, PLT + 0x20, "f1@plt");
    assert_name_at(&table, PLT + 0x38, "f2@plt");
    assert_name_at(&table, PLT + 0x50, "f3@plt");
    assert_name_at(&table, PLT + 0x5c, "f3@plt");
    symbol_table_deinit(&table);
    binary_close(&binary);
}

TEST(a_kallsyms_with_hidden_addresses_names_nothing)
{
    struct kallsyms kallsyms = {0};
    int fd = made_file(STR("0000000000000000 T _text\n0000000000000000 T sys_read\n"));
    kallsyms_read(&kallsyms, fd);
    close(fd);
    assert_name_at(&kallsyms.core, 0x10, "");
    kallsyms_deinit(&kallsyms);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mapping_replaces_exactly_what_it_covers_and_not_in_a_copy),
        cmocka_unit_test(maps_stay_shallow_when_filled_in_order),
        cmocka_unit_test(of_overlapping_symbols_the_last_in_the_table_wins),
        cmocka_unit_test(aliases_rank_by_size_binding_underscores_and_length),
        cmocka_unit_test(jit_maps_read_as_v8_and_the_jvm_write_them),
        cmocka_unit_test(a_jitdump_gives_the_last_code_that_was_loaded_by_then),
        cmocka_unit_test(arm64_plt_entries_have_the_names_of_their_slots),
        cmocka_unit_test(a_kallsyms_with_hidden_addresses_names_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
