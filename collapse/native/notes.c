/* The notes on modules that were hit but could not be named. */
#include "collapse/native/machine.h"

/* A recording from another machine lacks every module, so a note names only this many more. */
#define MAX_OTHERS 3

#define NO_NAMES ", so its frames have no names; "
#define NO_JIT_NAMES ", so generated code has no names; "
#define COPY "copy the recorded file to its whole path under "
#define TRUST "if it is the recorded file after all, give --symfs=/"

/* A problem that costs only some names, or inlined functions. NULL if there is none. */
static const char *lesser_problem(const struct module *module)
{
    const struct jit_dump *dump = &module->jit.dump;
    if (module->binary.lacks_shared_debug_file)
        return "has debug information that refers to a dwz file, which is missing, so it shows no "
               "inlined functions or lines; install the whole debug package";
    if (module->binary.lacks_split_unit)
        return "has split debug information that is not in .dwo files where the compiler wrote "
               "them (a .dwp and -gsplit-dwarf=single are not read), so it shows no inlined "
               "functions; keep the .dwo files of -gsplit-dwarf, or build with plain -g";
    if (dump->is_damaged)
        return "is damaged, so the code that was generated after that point has no names";
    if (dump->is_unfinished && dump->has_missed)
        return "is not written to its end, so the latest code has no names; fold once the JIT has "
               "exited, or have it write a perf map too";
    if (dump->has_met_reuse)
        return "has several functions at one address, and not the recording's clock, so that code "
               "has no names; use perf record -k mono";
    return NULL;
}

static const char *kernel_problem(const struct modules *modules)
{
    const struct symbol_search *search = modules->finder.search;
    if (search->kallsyms)
        return "has no symbols in the file of --kallsyms" NO_NAMES
               "that must be a copy of /proc/kallsyms that root made in the recorded boot";
    if (modules->finder.system->is_live)
        return "has no symbols for this user" NO_NAMES "run as root, or check kernel.kptr_restrict";
    if (modules->kernel.live.is_read && !modules->kernel.live.kallsyms.core.symbols.count)
        return "has no symbols here" NO_NAMES "fold as root, check kernel.kptr_restrict, or give "
               "the recorded boot's /proc/kallsyms with --kallsyms=FILE";
    return "has no symbols here" NO_NAMES
           "give a copy of the recorded boot's /proc/kallsyms with --kallsyms=FILE";
}

static const struct {
    const char *text;
    bool is_cured_by_copy;
} file_problems[] = {
    [FILE_IS_MISSING] = {"is missing" NO_NAMES, true},
    [FILE_HAS_OTHER_BUILD_ID] = {"has another build id than was recorded" NO_NAMES, true},
    [FILE_WAS_ELSEWHERE] =
        {"is not the file that was mapped, as in a container that has ended" NO_NAMES, true},
    [FILE_IS_OF_OTHER_HOST] = {"was recorded on another host with no build id" NO_NAMES TRUST
                               ", or else ",
                               true},
    [FILE_WAS_REPLACED] = {"has changed since the recording, which has no build id for it" NO_NAMES
                               TRUST ", and next time use perf record --buildid-mmap"},
    [FILE_IS_AMBIGUOUS] = {"was the path of several files, which the recording does not tell "
                           "apart" NO_NAMES "use perf record --buildid-mmap"},
    [JIT_MAP_IS_MISSING] = {"stands for code in memory that no file backs, which has names only if "
                            "the program writes them to that file"},
    [JIT_FILE_IS_OF_OTHER_PROCESS] = {"may be another process's, by its date, owner or "
                                      "inode" NO_JIT_NAMES TRUST},
};

static void describe_file(struct buffer *out, enum file_problem problem,
                          const struct symbol_search *search)
{
    bool is_cured_by_copy = file_problems[problem].is_cured_by_copy;
    buffer_add(out, str_from(file_problems[problem].text));
    if (is_cured_by_copy && search_is_elsewhere(search))
        buffer_printf(out, COPY "%s", search->root);
    else if (is_cured_by_copy)
        buffer_add(out, STR(COPY "a folder, as in DIR/usr/bin/app, and give --symfs=DIR"));
}

/* Adds what follows the module's name in a note, if it needs one. */
static void describe(struct buffer *out, const struct modules *modules, const struct module *module)
{
    const struct symbol_search *search = modules->finder.search;
    const char *lesser = lesser_problem(module);
    const char *advice = jit_advice(module->jit.process.runtime);
    if (module->problem && module->kind == MODULE_VDSO)
        buffer_printf(
            out, "is not this kernel's" NO_NAMES "unpack the file of perf archive into %s/.debug",
            search_is_elsewhere(search) ? search->root : "~");
    else if (module->problem == JIT_MAP_IS_MISSING && advice)
        buffer_printf(out, "is missing" NO_JIT_NAMES "%s", advice);
    else if (module->problem && module->kind == MODULE_FILE && modules->finder.system->is_live)
        buffer_add(out, STR("was gone, replaced or not readable by the time that it was opened, so "
                            "its frames have no names"));
    else if (module->problem)
        describe_file(out, module->problem, search);
    else if (lesser)
        buffer_add(out, str_from(lesser));
    else if (!module->symbols && module->kind != MODULE_FILE)
        buffer_add(out, str_from(kernel_problem(modules)));
}

static void add_note(struct notes *notes, struct str description, const struct names *paths)
{
    struct buffer note = {0};
    buffer_add_cell(&note, names_text(paths, 0));
    buffer_printf(&note, " %.*s", STR_ARG(description));
    size_t others = names_count(paths) - 1;
    for (name_id i = 1; i <= others && i <= MAX_OTHERS; i++) {
        buffer_add(&note, i == 1 ? STR("; the same goes for ") : STR(", "));
        buffer_add_cell(&note, names_text(paths, i));
    }
    if (others > MAX_OTHERS)
        buffer_printf(&note, " and %zu more", others - MAX_OTHERS);
    notes_remark(notes, "%s", buffer_cstr(&note));
    buffer_deinit(&note);
}

/* One cause gets one note, however many modules it concerns. */
void machine_add_notes(const struct machine *machine, struct notes *notes)
{
    const struct modules *modules = &machine->modules;
    MEMO(struct names) paths = {0}; /* by description */
    struct buffer description = {0};
    array_for_each(item, &modules->all.values) {
        const struct module *module = *item;
        description.len = 0;
        if (module->is_loaded)
            describe(&description, modules, module);
        bool is_new;
        if (description.len)
            names_intern(memo_get(&paths, buffer_str(&description), &is_new),
                         module->jit.path.len ? module->jit.path : module->name);
    }
    array_for_each(group, &paths.values) {
        add_note(notes, memo_key(&paths, group), group);
        names_deinit(group);
    }
    memo_deinit(&paths);
    buffer_deinit(&description);
    debuginfod_add_notes(&modules->finder.debuginfod, notes);
}
