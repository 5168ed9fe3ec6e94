/*
 * Command lines. A program's tables of options drive parsing, --help, the man page and completion.
 * A row names an option, and the field of the program's settings in which its value is stored:
 *
 *     {"width", 'w', .value = "N", .set = option_count, .offset = offsetof(struct settings, width),
 *      .help = "print N columns"},
 *
 * Parsing follows Perl's Getopt::Long, since scripts rely on it; getopt_long_only() would reject
 * --Title, find --color ambiguous and read "-ouput f" as "-o uput".
 */
#pragma once

#include "common/io/notes.h"

/* Stores a value (NULL for a flag) in its field, or adds to `error` why it cannot. */
typedef bool option_setter(void *field, const char *value, struct buffer *error);

struct option {
    const char *name;  /* as the manual spells it; '-' and '_' match each other */
    char letter;       /* or 0 */
    bool is_inherited; /* the replaced Perl script has it too, so it wins an ambiguous prefix */

    const char *value;   /* "N" in --nthreads=N; NULL for a flag. "FILE" completes files */
    const char *implied; /* the value of a flag, or of an option whose "=VALUE" is optional */
    const char *const *choices; /* the values that are accepted; ends with NULL */
    bool takes_others;          /* the setter, and not `choices`, decides what is accepted */

    option_setter *set; /* NULL: the option is accepted and ignored, or is a choice */
    size_t offset;      /* of the field in the group's settings */
    const char *help;
};

/*
 * The usual setters, with the type of their field. An option with choices and no setter stores
 * the choice's index in an int or an enum.
 */
option_setter option_flag;     /* bool */
option_setter option_text;     /* const char * */
option_setter option_list;     /* text_list, which the program frees; the option may repeat */
option_setter option_count;    /* uint64_t, 0 or more */
option_setter option_positive; /* uint64_t, 1 or more */
option_setter option_threads;  /* uint64_t, 1 or more; an absurd number is lowered */
option_setter option_number;   /* double, finite and 0 or more */

typedef ARRAY(const char *) text_list;
typedef ARRAY(const struct option *) option_refs;

/* A table that several programs may share, and where its struct lies in a program's settings. */
struct option_group {
    const struct option *options; /* ends with a zeroed one */
    size_t offset;
    const char *except; /* the names of options that this program leaves out, as in "pid all" */
};

struct example {
    const char *purpose;
    const char *command;
};

struct program {
    const char *name;
    const char *summary;               /* one line, lower case, for NAME in the man page */
    const char *operands;              /* "[FILE...]"; a line for each form */
    const char *description;           /* unwrapped; a line for each paragraph */
    const struct option_group *groups; /* ends with a zeroed one */
    const struct example *examples;    /* ends with a zeroed one */
    bool may_replace_input;            /* -o may name one of the inputs */
    bool replaces_script;      /* it replaces a Perl script, so "-t" may be short for --title */
    const char *letter_advice; /* said of an unknown "-x", which may be another tool's flag */

    /* With many options, --help lists only these names, and then says where the others are. */
    const char *main_options;
    const char *other_options;
};

/* An option as it was understood, for a program that passes options on. */
struct option_use {
    const struct option *option;
    const char *value; /* NULL for a flag */
};

/* The parsed command line, apart from the program's own settings. Its strings point into argv. */
struct command_line {
    const char *output; /* -o, or NULL */
    enum verbosity verbosity;
    ARRAY(char *) operands;
    size_t before_dashes; /* how many operands stood before "--" */
    ARRAY(struct option_use) uses;

    const char *help_style;
    bool wants_version;
};

/* -o, -q, -v, -h and --version, whose settings are the command line itself. */
extern const struct option common_options[];

/*
 * The start of every main. Fills `settings`, which holds the defaults. Exits after --help,
 * --version or a mistake.
 */
void options_parse(const struct program *program, int argc, char **argv, void *settings,
                   struct command_line *line);

/* Parses without printing or exiting. Returns false on a mistake, which `error` describes. */
bool options_try_parse(const struct program *program, int argc, char **argv, void *settings,
                       struct command_line *line, struct buffer *error);

/* Every option that the program takes. The caller frees the array. */
option_refs options_of(const struct program *program);

/* Whether the option has one of the names, which are parted by blanks. NULL holds no name. */
bool option_is_among(const struct option *option, const char *names);

static inline bool option_is_in(const struct option *option, const struct option *table)
{
    while (table->name && table != option)
        table++;
    return table == option;
}

void command_line_deinit(struct command_line *line);

/* The result of damaged input may go to standard output, but must not replace an -o file. */
static inline bool command_line_may_write(const struct command_line *line, enum status status)
{
    return status == STATUS_OK || !line->output || strcmp(line->output, "-") == 0;
}
