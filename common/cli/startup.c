/* The part of option parsing that prints and exits. */
#include <fcntl.h>
#include <unistd.h>

#include "common/cli/help.h"
#include "common/io/output.h"

/* If standard output were closed, the next file opened would get its number, and its output. */
static void occupy_closed_streams(void)
{
    /* Each is opened the wrong way round, so that using it still fails. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    }
}

/* Exits if -o names the file of another option. source_open() checks the operands. */
static void protect_inputs(const struct command_line *line)
{
    output_announce(line->output);
    array_for_each(use, &line->uses) {
        const struct option *option = use->option;
        struct stat info;
        if (option->value && strcmp(option->value, "FILE") == 0 &&
            !option_is_in(option, common_options) && stat(use->value, &info) == 0)
            output_refuse_as_input(use->value, &info);
    }
}

void options_parse(const struct program *program, int argc, char **argv, void *settings,
                   struct command_line *line)
{
    message_set_program(program->name);
    occupy_closed_streams();
    static struct buffer text;
    if (!options_try_parse(program, argc, argv, settings, line, &text))
        fail(STATUS_MISUSE, "%s (see %s --help)", buffer_cstr(&text), program->name);
    if (!program->may_replace_input)
        protect_inputs(line);

    if (line->help_style)
        help_print(&text, program, line->help_style);
    else if (line->wants_version)
        buffer_printf(&text, "%s (flamefold) " FLAMEFOLD_VERSION "\n", program->name);
    else
        return;
    output_write_whole(NULL, buffer_str(&text));
    exit(STATUS_OK);
}
