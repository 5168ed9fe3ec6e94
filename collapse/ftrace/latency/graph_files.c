#include "collapse/ftrace/latency/graph_files.h"

#include <sys/stat.h>
#include <unistd.h>

#include "common/folded/folded.h"
#include "common/view/transform.h"

#define MERGED_STEM "merged"

static const char *input_path(const struct command_line *line, size_t input)
{
    return line->operands.count ? line->operands.items[input] : "-";
}

/* "runs/test" for "runs/test.log" and "runs/test.log.gz". */
static struct str stem_of(struct str path)
{
    if (str_equal(path, STR("-")))
        return STR("stdin");
    str_eat_suffix(&path, STR(".gz"));
    struct str name = str_basename(path);
    size_t dot = str_find_last_byte(name, '.');
    return dot && dot != STR_NOWHERE ? str_head(path, path.len - name.len + dot) : path;
}

static const char *name_file(struct buffer *path, const char *stem)
{
    path->len = 0;
    buffer_printf(path, "%s_flamegraph.log", stem);
    return buffer_cstr(path);
}

static bool is_same_file(const char *input, const struct stat *output)
{
    struct stat info;
    int error = strcmp(input, "-") == 0 ? fstat(STDIN_FILENO, &info) : stat(input, &info);
    return !error && info.st_dev == output->st_dev && info.st_ino == output->st_ino;
}

static void refuse_inputs(const struct graph_files *files, const struct command_line *line)
{
    bool merge = files->merge;
    struct buffer path = {0};
    for (size_t i = 0; i < (merge ? 1 : files->stems.count); i++) {
        struct stat output;
        if (stat(name_file(&path, merge ? MERGED_STEM : files->stems.items[i]), &output) != 0)
            continue;
        for (size_t j = 0; j < files->stems.count; j++) {
            if (is_same_file(input_path(line, j), &output))
                fail(STATUS_MISUSE,
                     "%s is an input, and %s would replace it; rename it or leave it out",
                     buffer_cstr(&path), merge ? "-m" : "-f");
        }
    }
    buffer_deinit(&path);
}

void graph_files_init(struct graph_files *files, bool merge, const struct command_line *line)
{
    *files = (struct graph_files){.merge = merge};
    for (size_t i = 0; i == 0 || i < line->operands.count; i++) {
        const char *path = input_path(line, i);
        name_id stem = names_intern(&files->texts, stem_of(str_from(path)));
        if (stem != i)
            fail(STATUS_MISUSE, "%s and %s would have one name in the graph; rename one",
                 line->operands.items[stem], path);
        array_push(&files->stems, names_text(&files->texts, stem).data);
    }
    refuse_inputs(files, line);
}

void graph_files_deinit(struct graph_files *files)
{
    names_deinit(&files->texts);
    array_deinit(&files->stems);
}

static void save(const struct tree *tree, const char *stem, struct notes *notes)
{
    struct buffer path = {0};
    size_t lines = folded_save(tree, name_file(&path, stem));
    notes_total(notes, "wrote %zu line%s to %s", lines, plural(lines), buffer_cstr(&path));
    buffer_deinit(&path);
}

void graph_files_save(const struct graph_files *files, struct sink *sink)
{
    if (files->merge) {
        save(&sink->tree, MERGED_STEM, &sink->notes);
        return;
    }
    array_for_each(stem, &files->stems) {
        struct tree branch;
        transform_select_root(&branch, &sink->tree, str_from(*stem));
        save(&branch, *stem, &sink->notes);
        tree_deinit(&branch);
    }
}
