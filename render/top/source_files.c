#include "render/top/source_files.h"

#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/pattern.h"
#include "common/input/input.h"

#define CODE_NAME                                                                                  \
    "(?i)/include/c\\+\\+/|\\.(?:[ch](?:c|h|pp|xx|\\+\\+)?|[it]pp|tcc|in[cl]|def|cuh?|mm?|s|asm|"  \
    "[ly]y?|f(?:or|\\d\\d)?|ad[abs]|pas|d|go|rs|zig|nim|swift|[cf]s|java|kts?|scala|clj[cs]?|"     \
    "groovy|[cm]?[jt]sx?|dart|py[xi]?|rb|php|p[lm]|lua|jl|r|hs|mli?|erl|exs?|el|lisp|sh)$"

static const struct {
    const char *statement;
    const char *advice;
    bool names_folder; /* the advice ends in --source-dir= and the file's folder */
} wordings[SOURCE_PROBLEMS] = {
    [SOURCE_MISSING] = {"cannot read the source file", "; give its folder with --source-dir"},
    [SOURCE_OUTSIDE] = {"not printing the source file",
                        ", which is outside the working folder or in a hidden one; allow it with",
                        true},
    [SOURCE_NOT_CODE] = {"not printing",
                         ", which is not named like source code; if it is code, allow it with",
                         true},
    [SOURCE_SECRET] = {"not printing", ", which is hidden, a key, empty, or no regular file"},
    [SOURCE_NEWER] = {"the profile is older than", ", so the weights may be on the wrong lines"},
    [SOURCE_SHORTER] = {"the profile names a line past the end of",
                        ", so this is not the source that was recorded"},
};

static char *real_path_in(const char *folder, struct str name)
{
    struct buffer path = {0};
    buffer_printf(&path, "%s/%.*s", folder, STR_ARG(name));
    char *real = realpath(buffer_cstr(&path), NULL);
    buffer_deinit(&path);
    return real;
}

static void add_folder(struct source_files *files, const char *path)
{
    char *real = *path ? real_path_in(path, STR(".")) : NULL;
    if (!real)
        fail(STATUS_MISUSE, "cannot look for source in '%s', which is no folder", path);
    array_push(&files->folders, real);
}

static void take_profile_time(struct source_files *files, const char *path)
{
    struct stat info;
    int failed = strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &info) : stat(path, &info);
    if (!failed && S_ISREG(info.st_mode) &&
        (!files->profile_time || info.st_mtime < files->profile_time))
        files->profile_time = info.st_mtime;
}

void source_files_init(struct source_files *files, const text_list *source_dirs,
                       const struct command_line *line)
{
    *files = (struct source_files){0};
    array_for_each(folder, source_dirs)
        add_folder(files, *folder);
    add_folder(files, ".");
    array_for_each(path, &line->operands)
        take_profile_time(files, *path);
    if (!line->operands.count)
        take_profile_time(files, "-");
}

void source_files_deinit(struct source_files *files)
{
    array_for_each(folder, &files->folders)
        free(*folder);
    for (size_t i = 0; i < SOURCE_PROBLEMS; i++)
        free(files->problems[i].first);
    array_deinit(&files->folders);
    array_deinit(&files->lines);
    buffer_deinit(&files->text);
}

/* Always returns false, so that a caller that refuses the file can return the result. */
static bool count_problem(struct source_files *files, enum source_problem problem, struct str path)
{
    if (!files->problems[problem].count++)
        files->problems[problem].first = strndup(path.data, path.len);
    return false;
}

/*
 * The file's real path, or NULL. Caller frees. Source is often not where it was built, so for
 * "/build/mm/slab.c" each --source-dir is then tried with "build/mm/slab.c", "mm/slab.c", "slab.c".
 */
static char *resolve(const struct source_files *files, struct str name)
{
    bool is_absolute = str_first(name) == '/';
    char *real = is_absolute ? real_path_in("", name) : NULL;
    for (struct str tail = name; !real && tail.len && tail.len < PATH_MAX;
         str_take_until(&tail, '/')) {
        for (size_t i = 0; !real && i + 1 < files->folders.count; i++)
            real = real_path_in(files->folders.items[i], tail);
    }
    return real || is_absolute ? real : real_path_in(".", name);
}

static bool lies_openly_under(struct str path, const char *folder)
{
    struct str prefix = str_from(folder);
    str_eat_suffix(&prefix, STR("/"));
    return str_eat_prefix(&path, prefix) && str_first(path) == '/' &&
           !str_contains(path, STR("/."));
}

static bool may_read(struct source_files *files, struct str path)
{
    for (size_t i = 0; i + 1 < files->folders.count; i++) {
        if (lies_openly_under(path, files->folders.items[i]))
            return true;
    }
    struct pattern *code_name = pattern_builtin(CODE_NAME);
    bool is_code = pattern_match(code_name, path);
    pattern_destroy(code_name);
    if (!is_code)
        return count_problem(files, SOURCE_NOT_CODE, path);
    return lies_openly_under(path, array_last(&files->folders)) ||
           count_problem(files, SOURCE_OUTSIDE, path);
}

static bool read_file(struct source_files *files, struct str name, const char *real)
{
    struct stat info;
    if (!real || stat(real, &info) != 0 || access(real, R_OK) != 0)
        return count_problem(files, SOURCE_MISSING, name);
    /* The files of /proc pass for regular ones, but have no size. */
    struct str path = str_from(real);
    if (!S_ISREG(info.st_mode) || !info.st_size || str_first(str_basename(path)) == '.')
        return count_problem(files, SOURCE_SECRET, name);
    if (!may_read(files, path))
        return false;

    files->text = input_read_whole(real);
    struct pattern *key = pattern_builtin("(?m)^-----BEGIN [A-Z ]*PRIVATE KEY");
    bool holds_key = pattern_match(key, buffer_str(&files->text));
    pattern_destroy(key);
    if (holds_key)
        return count_problem(files, SOURCE_SECRET, name);
    if (files->profile_time && info.st_mtime > files->profile_time)
        count_problem(files, SOURCE_NEWER, name);
    return true;
}

void source_files_load(struct source_files *files, struct str name, uint32_t last_line)
{
    files->lines.count = 0;
    buffer_deinit(&files->text);
    char *real = resolve(files, name);
    if (read_file(files, name, real)) {
        for (struct str rest = buffer_str(&files->text); rest.len;)
            array_push(&files->lines, lines_take(&rest));
        if (last_line > files->lines.count)
            count_problem(files, SOURCE_SHORTER, name);
    }
    free(real);
}

/* Adds " --source-dir='/my src'", quoted for a shell. */
static void add_folder_option(struct buffer *out, struct str path)
{
    struct str folder = str_head(path, str_find_last_byte(path, '/') + 1);
    buffer_add(out, STR(" --source-dir='"));
    while (folder.len) {
        buffer_add(out, str_take_until(&folder, '\''));
        buffer_add(out, folder.len ? STR("'\\''") : STR("'"));
    }
}

void source_files_report(const struct source_files *files, struct notes *notes)
{
    struct buffer text = {0};
    for (size_t i = 0; i < SOURCE_PROBLEMS; i++, text.len = 0) {
        const char *path = files->problems[i].first;
        if (!path)
            continue;
        buffer_printf(&text, "%s %s", wordings[i].statement, path);
        if (files->problems[i].count > 1)
            buffer_printf(&text, " (and %zu more)", files->problems[i].count - 1);
        buffer_add(&text, str_from(wordings[i].advice));
        if (wordings[i].names_folder)
            add_folder_option(&text, str_from(path));
        notes_remark(notes, "%s", buffer_cstr(&text));
    }
    buffer_deinit(&text);
}
