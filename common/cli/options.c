#include "common/cli/options.h"

#include <math.h>

#include "common/cli/spelling.h"

#define MAX_THREADS 256

struct parse {
    const struct program *program;
    option_refs options;
    char *settings;
    struct command_line *line;
    struct buffer *error;
    char **next; /* the first argument not yet read */
    char **end;
};

bool option_flag(void *field, const char *value, struct buffer *error)
{
    (void)value, (void)error;
    *(bool *)field = true;
    return true;
}

bool option_text(void *field, const char *value, struct buffer *error)
{
    (void)error;
    *(const char **)field = value;
    return true;
}

bool option_list(void *field, const char *value, struct buffer *error)
{
    (void)error;
    text_list *list = field;
    array_push(list, value);
    return true;
}

bool option_count(void *field, const char *value, struct buffer *error)
{
    struct str digits = str_from(value);
    str_eat_prefix(&digits, STR("+"));
    if (str_to_u64(digits, field))
        return true;
    buffer_add(error, STR("wants a whole number"));
    return false;
}

bool option_positive(void *field, const char *value, struct buffer *error)
{
    if (!option_count(field, value, error))
        return false;
    if (*(uint64_t *)field)
        return true;
    buffer_add(error, STR("wants 1 or more"));
    return false;
}

bool option_threads(void *field, const char *value, struct buffer *error)
{
    uint64_t *threads = field;
    if (!option_positive(threads, value, error))
        return false;
    if (*threads > MAX_THREADS)
        *threads = MAX_THREADS;
    return true;
}

bool option_number(void *field, const char *value, struct buffer *error)
{
    char *end;
    double number = strtod(value, &end);
    if (end == value || *end || !isfinite(number) || number < 0) {
        buffer_add(error, STR("wants a number, 0 or more"));
        return false;
    }
    *(double *)field = number;
    return true;
}

static bool set_quiet(void *field, const char *value, struct buffer *error)
{
    (void)value, (void)error;
    *(enum verbosity *)field = VERBOSITY_QUIET;
    return true;
}

static bool set_verbose(void *field, const char *value, struct buffer *error)
{
    (void)value, (void)error;
    *(enum verbosity *)field = VERBOSITY_VERBOSE;
    return true;
}

#define FIELD(member) offsetof(struct command_line, member)

static const char *const help_styles[] = {"text", "man", "bash", "zsh", NULL};

const struct option common_options[] = {
    {"output", 'o', .value = "FILE", .set = option_text, .offset = FIELD(output),
     .help = "write to FILE, which appears whole or not at all"},
    {"quiet", 'q', .set = set_quiet, .offset = FIELD(verbosity), .help = "print no notes"},
    {"verbose", 'v', .set = set_verbose, .offset = FIELD(verbosity),
     .help = "add totals to the notes"},
    {"help", 'h', .is_inherited = true, .value = "STYLE", .implied = "text", .choices = help_styles,
     .set = option_text, .offset = FIELD(help_style),
     .help = "print this help, the man page or a shell's completion script"},
    {"version", .set = option_flag, .offset = FIELD(wants_version), .help = "print the version"},
    {0},
};

bool option_is_among(const struct option *option, const char *names)
{
    for (struct str rest = str_from(names ? names : ""); rest.len;) {
        if (str_equal(str_take_word(&rest), str_from(option->name)))
            return true;
    }
    return false;
}

option_refs options_of(const struct program *program)
{
    option_refs options = {0};
    for (const struct option_group *group = program->groups; group->options; group++) {
        for (const struct option *option = group->options; option->name; option++) {
            if (!option_is_among(option, group->except))
                array_push(&options, option);
        }
    }
    for (const struct option *option = common_options; option->name; option++)
        array_push(&options, option);
    return options;
}

static void *field_of(const struct parse *parse, const struct option *option)
{
    for (const struct option_group *group = parse->program->groups; group->options; group++) {
        if (option_is_in(option, group->options))
            return parse->settings + group->offset + option->offset;
    }
    return (char *)parse->line + option->offset;
}

static const struct option *find_letter(const struct parse *parse, char letter)
{
    array_for_each(each, &parse->options) {
        if ((*each)->letter == letter)
            return *each;
    }
    return NULL;
}

/* The only option that starts with `name`, among the inherited ones or among all; else NULL. */
static const struct option *find_prefix(const struct parse *parse, struct str name,
                                        bool only_inherited)
{
    const struct option *found = NULL;
    size_t count = 0;
    array_for_each(each, &parse->options) {
        if (((*each)->is_inherited || !only_inherited) && spelling_is_prefix(name, (*each)->name)) {
            found = *each;
            count++;
        }
    }
    return count == 1 ? found : NULL;
}

/*
 * A single letter is a prefix only where a Perl script took it for one. Elsewhere "-m" or "-k" may
 * be meant for another tool, such as perf.
 */
static bool may_be_prefix(const struct parse *parse, struct str name)
{
    return name.len > 1 || (name.len && parse->program->replaces_script);
}

static const struct option *find_name(const struct parse *parse, struct str name)
{
    array_for_each(each, &parse->options) {
        if (spelling_is_equal(name, (*each)->name))
            return *each;
    }
    const struct option *found = name.len == 1 ? find_letter(parse, name.data[0]) : NULL;
    if (found || !may_be_prefix(parse, name))
        return found;
    found = find_prefix(parse, name, true);
    return found ? found : find_prefix(parse, name, false);
}

static bool needs_value(const struct option *option)
{
    return option->value && !option->implied;
}

static bool store(const struct option *option, void *field, const char *value, struct buffer *why)
{
    if (option->choices && !option->takes_others) {
        int choice = spelling_choose(str_from(value), option->choices, why);
        if (choice < 0)
            return false;
        if (!option->set)
            *(int *)field = choice;
        value = option->choices[choice];
    }
    return !option->set || option->set(field, value, why);
}

/* `value` is what was attached to the option, or NULL. */
static bool apply(struct parse *parse, const struct option *option, const char *value)
{
    if (value && !option->value) {
        buffer_printf(parse->error, "--%s takes no value", option->name);
        return false;
    }
    if (!value && needs_value(option) && parse->next == parse->end) {
        buffer_printf(parse->error, "--%s needs a value: --%s=%s", option->name, option->name,
                      option->value);
        return false;
    }
    if (!value)
        value = needs_value(option) ? *parse->next++ : option->implied;
    array_push(&parse->line->uses, {option, value});

    struct buffer why = {0};
    bool stored = store(option, field_of(parse, option), value, &why);
    if (!stored)
        buffer_printf(parse->error, "--%s=%s: %s", option->name, value, buffer_cstr(&why));
    buffer_deinit(&why);
    return stored;
}

/* "-ouput" is a mistyped --output, not "-o uput"; "-oout.svg" and "-n4" are bundles. */
static bool is_near_a_name(const struct parse *parse, struct str name)
{
    enum {
        MIN_TYPO = 4,
        MAX_EDITS = 2
    };
    struct nearest nearest = {0};
    array_for_each(each, &parse->options)
        nearest_offer(&nearest, name, (*each)->name);
    return name.len >= MIN_TYPO && nearest.distance <= (name.len > 5 ? MAX_EDITS : 1);
}

static bool is_bundle(const struct parse *parse, const char *letters)
{
    for (const char *letter = letters; *letter; letter++) {
        const struct option *option = find_letter(parse, *letter);
        if (!option)
            return false;
        if (needs_value(option))
            return true;
    }
    return true;
}

static bool apply_bundle(struct parse *parse, const char *letters)
{
    for (const char *letter = letters; *letter; letter++) {
        const struct option *option = find_letter(parse, *letter);
        if (needs_value(option))
            return apply(parse, option, letter[1] ? letter + 1 : NULL);
        if (!apply(parse, option, NULL))
            return false;
    }
    return true;
}

static void describe_unknown(struct parse *parse, const char *argument, struct str name)
{
    struct buffer candidates = {0};
    struct nearest nearest = {0};
    array_for_each(each, &parse->options) {
        nearest_offer(&nearest, name, (*each)->name);
        if (may_be_prefix(parse, name) && spelling_is_prefix(name, (*each)->name))
            buffer_printf(&candidates, "%s--%s", candidates.len ? " or " : "", (*each)->name);
    }
    if (candidates.len)
        buffer_printf(parse->error, "%s is ambiguous: %s?", argument, buffer_cstr(&candidates));
    else if (parse->program->letter_advice && argument[1] != '-' && !is_near_a_name(parse, name))
        buffer_printf(parse->error, "unknown option %s; %s", argument,
                      parse->program->letter_advice);
    else if (name.len == 1)
        buffer_printf(parse->error, "unknown option %s", argument);
    else
        buffer_printf(parse->error, "unknown option %s; did you mean --%s?", argument,
                      nearest.name);
    buffer_deinit(&candidates);
}

static bool parse_option(struct parse *parse, const char *argument)
{
    bool has_one_dash = argument[1] != '-';
    const char *text = argument + (has_one_dash ? 1 : 2);
    const char *equals = strchr(text, '=');
    struct str name = equals ? (struct str){text, (size_t)(equals - text)} : str_from(text);

    const struct option *option = find_name(parse, name);
    if (option)
        return apply(parse, option, equals ? equals + 1 : NULL);
    if (has_one_dash && is_bundle(parse, text) && !is_near_a_name(parse, name))
        return apply_bundle(parse, text);
    describe_unknown(parse, argument, name);
    return false;
}

static bool parse_arguments(struct parse *parse)
{
    struct command_line *line = parse->line;
    while (parse->next < parse->end) {
        char *argument = *parse->next++;
        if (strcmp(argument, "--") == 0)
            break;
        if (argument[0] != '-' || !argument[1])
            array_push(&line->operands, argument);
        else if (!parse_option(parse, argument))
            return false;
    }
    line->before_dashes = line->operands.count;
    while (parse->next < parse->end)
        array_push(&line->operands, *parse->next++);
    return true;
}

bool options_try_parse(const struct program *program, int argc, char **argv, void *settings,
                       struct command_line *line, struct buffer *error)
{
    *line = (struct command_line){0};
    struct parse parse = {program,        .settings = settings, .line = line,
                          .error = error, .next = argv + 1,     .end = argv + argc};
    parse.options = options_of(program);
    bool understood = parse_arguments(&parse);
    array_deinit(&parse.options);
    return understood;
}

void command_line_deinit(struct command_line *line)
{
    array_deinit(&line->operands);
    array_deinit(&line->uses);
}
