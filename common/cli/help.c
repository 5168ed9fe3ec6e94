#include "common/cli/help.h"

#include "common/cli/spelling.h"

#define TEXT_WIDTH 80
#define HELP_COLUMN 28

static const char *const exit_statuses[] = {
    "Done. What was left out is reported on standard error.",
    "A file could not be read or written, a limit was passed, or memory ran out.",
    "Bad usage, or the wrong kind of input.",
};

/* "-n, --nthreads=N" */
static void print_synopsis(struct buffer *out, const struct option *option)
{
    if (option->letter)
        buffer_printf(out, "-%c, ", option->letter);
    buffer_printf(out, "--%s", option->name);
    if (option->value)
        buffer_printf(out, option->implied ? "[=%s]" : "=%s", option->value);
}

static void print_explanation(struct buffer *out, const struct option *option)
{
    buffer_add(out, str_from(option->help));
    if (option->choices) {
        buffer_add(out, STR(": "));
        spelling_list(out, option->choices, ", ");
    }
}

/* Wraps the text between column `indent`, at which the output stands, and the right margin. */
static void print_wrapped(struct buffer *out, struct str text, size_t indent)
{
    size_t column = indent;
    for (struct str word; (word = str_take_word(&text)).len;) {
        if (column > indent && column + 1 + word.len >= TEXT_WIDTH) {
            buffer_printf(out, "\n%*s", (int)indent, "");
            column = indent;
        } else if (column > indent) {
            buffer_add_byte(out, ' ');
            column++;
        }
        buffer_add(out, word);
        column += word.len;
    }
    buffer_add_byte(out, '\n');
}

static void print_paragraphs(struct buffer *out, const char *lines)
{
    for (struct str rest = str_from(lines); rest.len;) {
        buffer_add_byte(out, '\n');
        print_wrapped(out, str_take_until(&rest, '\n'), 0);
    }
}

static void print_text_option(struct buffer *out, const struct option *option)
{
    size_t line_start = out->len;
    buffer_add(out, option->letter ? STR("  ") : STR("      "));
    print_synopsis(out, option);
    if (out->len - line_start + 2 > HELP_COLUMN) {
        buffer_add_byte(out, '\n');
        line_start = out->len;
    }
    buffer_printf(out, "%*s", (int)(HELP_COLUMN - (out->len - line_start)), "");

    struct buffer explanation = {0};
    print_explanation(&explanation, option);
    print_wrapped(out, buffer_str(&explanation), HELP_COLUMN);
    buffer_deinit(&explanation);
}

static void print_text(struct buffer *out, const struct program *program,
                       const option_refs *options)
{
    const char *label = "Usage:";
    for (struct str forms = str_from(program->operands); forms.len; label = "") {
        struct str form = str_take_until(&forms, '\n');
        buffer_printf(out, "%6s %s [OPTION...] %.*s\n", label, program->name, STR_ARG(form));
    }
    print_paragraphs(out, program->description);
    buffer_add(out, STR("\nOptions:\n"));
    array_for_each(each, options) {
        if (!program->main_options || option_is_among(*each, program->main_options))
            print_text_option(out, *each);
    }
    print_paragraphs(out, program->other_options ? program->other_options : "");
    buffer_add(out, STR("\nExamples:\n"));
    for (const struct example *example = program->examples; example->command; example++)
        buffer_printf(out, "  # %s\n  %s\n", example->purpose, example->command);
}

/* Adds a roff request, and then a line of text with all that is special to roff escaped. */
static void print_roff(struct buffer *out, const char *request, struct str text)
{
    buffer_printf(out, "%s\\&", request);
    for (size_t i = 0; i < text.len; i++) {
        static const char special[] = "\\-'`^~\"";
        static const char *const escapes[] = {"\\e",   "\\-",   "\\(aq", "\\(ga",
                                              "\\(ha", "\\(ti", "\\(dq"};
        const char *found = strchr(special, text.data[i]);
        buffer_add(out, found ? str_from(escapes[found - special]) : str_slice(text, i, i + 1));
    }
    buffer_add_byte(out, '\n');
}

static void print_man_options(struct buffer *out, const option_refs *options)
{
    struct buffer text = {0};
    buffer_add(out, STR(".SH OPTIONS\n"));
    array_for_each(each, options) {
        text.len = 0;
        print_synopsis(&text, *each);
        print_roff(out, ".TP\n.B ", buffer_str(&text));
        text.len = 0;
        print_explanation(&text, *each);
        print_roff(out, "", buffer_str(&text));
    }
    buffer_deinit(&text);
}

static void print_man(struct buffer *out, const struct program *program, const option_refs *options)
{
    const char *name = program->name;
    buffer_printf(out, ".TH %s 1 \"\" \"flamefold " FLAMEFOLD_VERSION "\"\n.nh\n.ad l\n", name);
    buffer_printf(out, ".SH NAME\n%s \\- %s\n.SH SYNOPSIS\n", name, program->summary);
    for (struct str forms = str_from(program->operands); forms.len;) {
        buffer_printf(out, ".B %s\n[OPTION...]\n", name);
        print_roff(out, "", str_take_until(&forms, '\n'));
        buffer_add(out, STR(".br\n"));
    }
    buffer_add(out, STR(".SH DESCRIPTION\n"));
    for (struct str rest = str_from(program->description); rest.len;)
        print_roff(out, ".PP\n", str_take_until(&rest, '\n'));
    print_man_options(out, options);

    buffer_add(out, STR(".SH EXAMPLES\n"));
    for (const struct example *example = program->examples; example->command; example++) {
        print_roff(out, ".TP\n", str_from(example->purpose));
        print_roff(out, ".B ", str_from(example->command));
    }
    buffer_add(out, STR(".SH EXIT STATUS\n"));
    for (size_t status = 0; status < COUNT_OF(exit_statuses); status++)
        buffer_printf(out, ".TP\n.B %zu\n%s\n", status, exit_statuses[status]);
    buffer_add(out, STR(".SH SEE ALSO\nThe manual, in share/doc/flamefold.\n"));
}

static bool takes_file(const struct option *option)
{
    return strcmp(option->value, "FILE") == 0 || strcmp(option->value, "DIR") == 0;
}

static void print_bash_value_case(struct buffer *out, const struct option *option)
{
    buffer_printf(out, "    --%s", option->name);
    if (option->letter && !option->implied)
        buffer_printf(out, " | -%c", option->letter);
    buffer_add(out, STR(") "));
    if (option->choices) {
        buffer_add(out, STR("words='"));
        spelling_list(out, option->choices, " ");
        buffer_add(out, STR("' ;;\n"));
    } else {
        buffer_add(out, takes_file(option) ? STR("return ;;\n") : STR("words= ;;\n"));
    }
}

static void print_bash(struct buffer *out, const char *program, const option_refs *options)
{
    /* bash makes three words of --name=value. */
    buffer_printf(
        out,
        "_flamefold_%s() {\n"
        "    local word=${COMP_WORDS[COMP_CWORD]} flag=${COMP_WORDS[COMP_CWORD - 1]} words\n"
        "    [[ $word == = ]] && word=\n"
        "    [[ $flag == = ]] && flag=${COMP_WORDS[COMP_CWORD - 2]}\n"
        "    case $flag in\n",
        program);
    array_for_each(each, options) {
        if ((*each)->value)
            print_bash_value_case(out, *each);
    }
    buffer_add(out, STR("    *)\n"
                        "        [[ $word == -* ]] || return 0\n"
                        "        words='"));
    array_for_each(each, options)
        buffer_printf(out, " --%s", (*each)->name);
    buffer_printf(out,
                  "'\n"
                  "        ;;\n"
                  "    esac\n"
                  "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
                  "}\n"
                  "complete -o default -F _flamefold_%s %s\n",
                  program, program);
}

/* Escapes a description that will stand in brackets, inside single quotes. */
static void print_zsh_escaped(struct buffer *out, const char *text)
{
    for (const char *c = text; *c; c++) {
        if (*c == '\'') {
            buffer_add(out, STR("'\\''"));
            continue;
        }
        if (strchr("[]:\\", *c))
            buffer_add_byte(out, '\\');
        buffer_add_byte(out, *c);
    }
}

static void print_zsh_spec(struct buffer *out, const struct option *option, bool as_letter)
{
    bool has_value = option->value && !(as_letter && option->implied);
    if (as_letter)
        buffer_printf(out, "    '*-%c%s[", option->letter, has_value ? "+" : "");
    else
        buffer_printf(out, "    '*--%s%s%s[", option->name, has_value ? "=" : "",
                      has_value && option->implied ? "-" : "");
    print_zsh_escaped(out, option->help);
    buffer_add_byte(out, ']');

    if (has_value) {
        buffer_add(out, option->implied ? STR("::") : STR(":"));
        print_zsh_escaped(out, option->value);
        if (option->choices) {
            buffer_add(out, STR(":("));
            spelling_list(out, option->choices, " ");
            buffer_add_byte(out, ')');
        } else {
            buffer_add(out, takes_file(option) ? STR(":_files") : STR(": "));
        }
    }
    buffer_add(out, STR("' \\\n"));
}

static void print_zsh(struct buffer *out, const char *program, const option_refs *options)
{
    buffer_printf(out, "#compdef %s\n_arguments -S \\\n", program);
    array_for_each(each, options) {
        print_zsh_spec(out, *each, false);
        if ((*each)->letter)
            print_zsh_spec(out, *each, true);
    }
    buffer_add(out, STR("    '*:file:_files'\n"));
}

void help_print(struct buffer *out, const struct program *program, const char *style)
{
    option_refs options = options_of(program);
    if (strcmp(style, "man") == 0)
        print_man(out, program, &options);
    else if (strcmp(style, "bash") == 0)
        print_bash(out, program->name, &options);
    else if (strcmp(style, "zsh") == 0)
        print_zsh(out, program->name, &options);
    else
        print_text(out, program, &options);
    array_deinit(&options);
}
