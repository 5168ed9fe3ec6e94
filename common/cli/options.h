/*
 * Command lines. One table for each program drives parsing, --help, the man page and completion.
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
    bool is_inherited; /* a flag of the replaced script, which wins an ambiguous prefix */

    const char *value;          /* "N" in --nthreads=N; NULL for a flag. "FILE" completes files */
    const char *implied;        /* makes the value optional: it then needs its '=' */
    const char *const *choices; /* ends with NULL; other values are refused, unless */
    bool takes_others;          /* this leaves it to the setter */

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

/* A table that several programs may share, and where its struct lies in a program's settings. */
struct option_group {
    const struct option *options; /* ends with a zeroed one */
    size_t offset;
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
    bool may_replace_input;            /* with -o */
    bool replaces_script;              /* one of FlameGraph's: "-t" may then stand for --title */
    const char *letter_advice;         /* for an unknown "-x", which may be another tool's flag */
};

/* An option as it was understood, for a program that passes options on. */
struct option_use {
    const struct option *option;
    const char *value; /* NULL for a flag */
};

/* What every program has. Its strings point into argv. */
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

/* The start of every main. Fills `settings`, which holds the defaults. Exits after --help,
 * --version or a mistake. */
void options_parse(const struct program *program, int argc, char **argv, void *settings,
                   struct command_line *line);

/* The same with no printing or exiting: false on a mistake, which `error` describes. */
bool options_try_parse(const struct program *program, int argc, char **argv, void *settings,
                       struct command_line *line, struct buffer *error);

static inline bool option_is_in(const struct option *option, const struct option *table)
{
    while (table->name && table != option)
        table++;
    return table == option;
}

void command_line_deinit(struct command_line *line);

/* What damaged input gave goes to standard output, but must not replace an -o file. */
static inline bool command_line_may_write(const struct command_line *line, enum status status)
{
    return status == STATUS_OK || !line->output || strcmp(line->output, "-") == 0;
}
