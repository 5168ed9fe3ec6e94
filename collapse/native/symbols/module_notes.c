#include "collapse/native/symbols/module_notes.h"

/* A recording from another machine lacks every module. Past this many, they share one note. */
#define MAX_NOTES 10

static const char *const file_problems[] = {
    [FILE_IS_MISSING] = "is missing, so its frames have no names; give it with --symfs=DIR, or "
                        "unpack perf archive's file into ~/.debug",
    [FILE_HAS_OTHER_BUILD_ID] = "has another build id than was recorded, so its frames have no "
                                "names; give the recorded build with --symfs=DIR or perf "
                                "buildid-cache --add",
    [FILE_WAS_REPLACED] = "was replaced after the recording, which has no build id for it, so its "
                          "frames have no names; record with --buildid-mmap, or trust the new "
                          "file with --symfs=/",
    [FILE_WAS_ELSEWHERE] = "is not the file that was mapped, as in a container that has ended, so "
                           "its frames have no names; record with perf-to-svg, or give that root "
                           "with --symfs=DIR",
    [FILE_IS_AMBIGUOUS] = "was the path of several files, which the recording does not tell apart, "
                          "so their frames have no names; record with --buildid-mmap",
    [FILE_IS_NEWER] = "is newer than the recording, which has no build id for it, so its names may "
                      "be wrong; record with --buildid-mmap",
    [FILE_IS_UNCHECKED] = "was recorded on another system with no build id, so its names may be "
                          "wrong; record with --buildid-mmap",
};

static const char *problem_of(const struct module *module)
{
    if (module->problem)
        return file_problems[module->problem];
    if (module->binary.lacks_shared_debug_file)
        return "has debug information that refers to a dwz file, which is missing, so it shows no "
               "inlined functions or lines; install the whole debug package, or try --debuginfod";
    if (module->jit.dump.is_damaged)
        return "is damaged, so the code that was generated after that point has no names";
    if (module->jit.dump.is_unfinished && module->jit.dump.has_missed)
        return "is not written to its end, so the latest code has no names; fold once the JIT has "
               "exited, or have it write a perf map too (node --perf-basic-prof)";
    if (module->jit.dump.has_guessed)
        return "has code that was replaced, and not the recording's clock, so old code may have "
               "the new names; record with -k mono";
    if (!module->is_loaded || module->symbols)
        return NULL;
    if (module->jit.dump_path.len)
        return "is missing, so generated code has no names; keep it until the recording is folded";
    if (module->kind == MODULE_JIT)
        return "is missing, so generated code has no names; have the JIT write it (node "
               "--perf-basic-prof, java -XX:+DumpPerfMapAtExit)";
    return "has no symbols here, so its frames have no names; check kernel.kptr_restrict, or "
           "give the recorded boot's /proc/kallsyms with --kallsyms=FILE";
}

void module_notes_add(const struct modules *modules, struct notes *notes)
{
    struct names said = {0}; /* several modules may have one path */
    struct buffer note = {0};
    array_for_each(module, &modules->all) {
        const char *problem = problem_of(*module);
        if (!problem)
            continue;
        note.len = 0;
        struct str dump_path = (*module)->jit.dump_path;
        buffer_add_cell(&note, dump_path.len ? dump_path : (*module)->name);
        buffer_printf(&note, " %s", problem);
        size_t count = names_count(&said);
        if (names_intern(&said, buffer_str(&note)) == count && count < MAX_NOTES)
            notes_remark(notes, "%s", buffer_cstr(&note));
    }
    size_t problems = names_count(&said);
    names_deinit(&said);
    buffer_deinit(&note);
    debuginfod_add_notes(&modules->finder.debuginfod, notes);
    if (problems > MAX_NOTES)
        notes_remark(notes, "symbols are missing or in doubt for %zu more module%s",
                     problems - MAX_NOTES, plural(problems - MAX_NOTES));
}
