/* The names of the kernel, its modules and BPF programs. */
#include <elfutils/libdwelf.h>
#include <stdio.h>
#include <unistd.h>

#include "collapse/native/symbols/lookup.h"
#include "tests/unit/perfdata_support.h"

#define MODULES UINT64_C(0xffffffffc0000000)

static void add_kernel_mapping(struct buffer *made, uint64_t start, const char *name)
{
    made_side_band(made, PERF_RECORD_MMAP, PERF_RECORD_MISC_KERNEL, 0,
                   WORDS(UINT32_MAX, start, 0x1000, start), name);
}

static void assert_kernel_names(uint64_t text, const char *expected)
{
    struct buffer made = start_shop();
    add_kernel_mapping(&made, text, "[kernel.kallsyms]_text");
    add_kernel_mapping(&made, MODULES, "/lib/modules/6.1.0/dm-mod.ko.xz");
    uint64_t size = 0x40;
    made_side_band(&made, PERF_RECORD_KSYMBOL, 0, 1, WORDS(MODULES + 0x8000, size),
                   "bpf_prog_ab_f");
    struct str chain = WORDS(PERF_CONTEXT_KERNEL, MODULES + 0x8010, MODULES + 0x20, text + 0x110,
                             PERF_CONTEXT_USER, 0x1010);
    made_sample(&made, 2, SHOP, chain);

    int fd = made_file(STR("ffffffff81000000 T _text\n"
                           "ffffffff81000100 T __do_sys_read\r\n"
                           "ffffffff81000100 T sys_read\r\n"
                           "ffffffff81000108 r a_constant\n"
                           "ffffffffc0000040 t dm_later\t[dm_mod]\n"
                           "ffffffffc0000000 t dm_submit\t[dm_mod]"));
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    assert_gives(&(struct perfdata_settings){.sample.marks_kernel = true, .search.kallsyms = path},
                 &made, expected);
    close(fd);
}

TEST(the_kernel_its_modules_and_bpf_programs_have_names)
{
    assert_kernel_names(TEXT, "shop;[a];sys_read_[k];dm_submit_[k];bpf_prog_ab_f_[k] 1\n");
}

TEST(another_boots_list_is_shifted_for_the_kernel_and_useless_for_modules)
{
    assert_kernel_names(TEXT + 0x2000000,
                        "shop;[a];sys_read_[k];[dm-mod.ko.xz]_[k];bpf_prog_ab_f_[k] 1\n");
}

/* The stored program stands in for a vmlinux that was booted at TEXT. */
TEST(a_vmlinux_of_the_recorded_build_gives_names_and_lines)
{
    static const struct recorded_system system;
    struct finder finder = {.system = &system};
    struct file_lookup shop = {&finder};
    lookup_try_path(&shop, SYMFS "/tmp/demo/shop");
    const void *id;
    assert_int_equal(dwelf_elf_gnu_build_id(shop.found, &id), MAX_BUILD_ID);
    struct buffer entry = {0};
    buffer_add(&entry, STR("\377\377\377\377"));
    buffer_add(&entry, (struct str){id, MAX_BUILD_ID});
    buffer_add(&entry, STR("\0\0\0\0/tmp/demo/shop\0\0"));
    elf_end(shop.found);

    struct buffer made = start_shop();
    made_record(&made, RECORD_BUILD_ID, PERF_RECORD_MISC_KERNEL, buffer_str(&entry));
    buffer_deinit(&entry);
    add_kernel_mapping(&made, TEXT, "[kernel.kallsyms]scan");
    made_sample(&made, 1, SHOP, WORDS(PERF_CONTEXT_KERNEL, TEXT));
    assert_gives(&(struct perfdata_settings){.sample.source_lines = true, .search.root = SYMFS},
                 &made, "shop;scan:shop.c:27 1\n");
}

TEST(a_bpf_program_loses_its_name_when_unloaded)
{
    struct buffer made = start_shop();
    uint64_t unregister = (uint64_t)PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER << 48;
    made_side_band(&made, PERF_RECORD_KSYMBOL, 0, 1, WORDS(MODULES, 0x40), "bpf_f");
    made_side_band(&made, PERF_RECORD_KSYMBOL, 0, 3, WORDS(MODULES, 0x40 | unregister), "bpf_f");
    made_sample(&made, 2, SHOP, WORDS(PERF_CONTEXT_KERNEL, MODULES));
    made_sample(&made, 4, SHOP, WORDS(PERF_CONTEXT_KERNEL, MODULES));
    assert_gives(&plain, &made, "shop;[unknown] 1\nshop;bpf_f 1\n");
}

static void assert_maps_are_kept(uint64_t threads)
{
    struct buffer made = start_shop();
    uint64_t unregister = (uint64_t)PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER << 48;
    add_kernel_mapping(&made, TEXT, "[kernel.kallsyms]_text");
    made_side_band(&made, PERF_RECORD_KSYMBOL, 0, 1, WORDS(MODULES, 0x40), "bpf_f");
    made_sample(&made, 2, SHOP, WORDS(PERF_CONTEXT_KERNEL, MODULES, PERF_CONTEXT_USER, 0x1010));
    made_side_band(&made, PERF_RECORD_KSYMBOL, 0, 3, WORDS(MODULES, 0x40 | unregister), "bpf_f");
    for (int i = 0; i < 10000; i++)
        made_sample(&made, 4, SHOP, WORDS(PERF_CONTEXT_KERNEL, TEXT, PERF_CONTEXT_USER, 0x1010));
    made_mapping(&made, 5, 7, 0x1000, "/b");

    int fd = made_file(STR("ffffffff81000000 T _text\n"));
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    assert_gives(&(struct perfdata_settings){.sample.threads = threads, .search.kallsyms = path},
                 &made, "shop;[a];_text 10000\nshop;[a];bpf_f 1\n");
    close(fd);
}

TEST(samples_keep_the_maps_of_their_time)
{
    assert_maps_are_kept(1);
    assert_maps_are_kept(2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_kernel_its_modules_and_bpf_programs_have_names),
        cmocka_unit_test(another_boots_list_is_shifted_for_the_kernel_and_useless_for_modules),
        cmocka_unit_test(a_vmlinux_of_the_recorded_build_gives_names_and_lines),
        cmocka_unit_test(a_bpf_program_loses_its_name_when_unloaded),
        cmocka_unit_test(samples_keep_the_maps_of_their_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
