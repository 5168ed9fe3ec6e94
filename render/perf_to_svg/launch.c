#include "render/perf_to_svg/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

void launch_add(struct launch *launch, const char *format, ...)
{
    struct buffer word = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&word, format, arguments);
    va_end(arguments);
    array_push(&launch->words, arena_copy(&launch->arena, buffer_str(&word)).data);
    buffer_deinit(&word);
}

void launch_add_words(struct launch *launch, const char *words)
{
    for (struct str rest = str_from(words); rest.len;)
        array_push(&launch->words, arena_copy(&launch->arena, str_take_word(&rest)).data);
}

void launch_add_valued(struct launch *launch, const char *flag, const char *value)
{
    if (value) {
        array_push(&launch->words, flag);
        array_push(&launch->words, value);
    }
}

void launch_add_use(struct launch *launch, const struct option_use *use)
{
    launch_add(launch, "--%s%s%s", use->option->name, use->value ? "=" : "",
               use->value ? use->value : "");
}

void launch_pass_on(struct launch *launch, const struct command_line *line,
                    const struct option *table)
{
    array_for_each(use, &line->uses) {
        if (option_is_in(use->option, table))
            launch_add_use(launch, use);
    }
}

void launch_add_filter(struct launch *launch, const char *name)
{
    char *self = realpath("/proc/self/exe", NULL);
    struct str folder = str_from(self ? self : "");
    folder.len -= str_basename(folder).len;
    launch_add(launch, "%.*s%s", STR_ARG(folder), name);
    if (!launch_is_possible(array_last(&launch->words)))
        array_last(&launch->words) = name;
    free(self);
}

bool launch_is_possible(const char *name)
{
    struct buffer path = {0};
    bool is_found = program_find(name, &path);
    buffer_deinit(&path);
    return is_found;
}

int memory_file(void)
{
    int file = memfd_create("perf-to-svg", MFD_CLOEXEC);
    if (file < 0)
        fail(STATUS_FAILED, "cannot make a file in memory: %s", strerror(errno));
    return file;
}

pid_t launch_start(struct launch *launch, struct streams streams)
{
    array_push(&launch->words, NULL);
    pid_t pid = process_start(launch->words.items, streams);
    if (pid < 0)
        fail(STATUS_FAILED, "cannot run %s: %s; install it beside perf-to-svg, or on PATH",
             launch->words.items[0], strerror(errno));
    launch_deinit(launch);
    return pid;
}

void launch_open_pipe(int ends[2])
{
    if (pipe2(ends, O_CLOEXEC) != 0)
        fail(STATUS_FAILED, "cannot make a pipe: %s", strerror(errno));
}

void launch_deinit(struct launch *launch)
{
    array_deinit(&launch->words);
    arena_deinit(&launch->arena);
}
