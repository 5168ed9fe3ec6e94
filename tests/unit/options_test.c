#include "common/cli/options.h"

#include "tests/unit/support.h"

struct settings {
    const char *text;
    bool flag;
    uint64_t count;
    int choice;
};

#define TEXT .value = "TEXT", .set = option_text, .offset = offsetof(struct settings, text)
#define FLAG .set = option_flag, .offset = offsetof(struct settings, flag)

static const char *const orders[] = {"name", "weight", NULL};

static const struct option options[] = {
    {"title", .is_inherited = true, TEXT},
    {"colors", .is_inherited = true, TEXT},
    {"countname", .is_inherited = true, TEXT},
    {"colordiffusion", FLAG},
    {"hash", .is_inherited = true, FLAG},
    {"no_offset", .is_inherited = true, FLAG},
    {"strip-hexagons", FLAG},
    {"stripes", FLAG},
    {"strip-hex", 's', FLAG},
    {"nthreads", 'n', .value = "N", .set = option_positive,
     .offset = offsetof(struct settings, count)},
    {"sort", .value = "KEY", .implied = "weight", .choices = orders,
     .offset = offsetof(struct settings, choice)},
    {0},
};

static struct program program = {.groups = (const struct option_group[]){{options}, {0}}};

/* Describes what the words were taken for, as "name=value ... operand", or gives the error. */
static void assert_parses(const char *words, const char *expected)
{
    struct arena arena = {0};
    char *argv[16] = {"test"};
    int argc = 1;
    for (struct str rest = str_from(words); rest.len;)
        argv[argc++] = (char *)arena_copy(&arena, str_take_word(&rest)).data;

    struct settings settings = {0};
    struct command_line line;
    struct buffer result = {0};
    if (options_try_parse(&program, argc, argv, &settings, &line, &result)) {
        array_for_each(use, &line.uses)
            buffer_printf(&result, "%s=%s ", use->option->name, use->value ? use->value : "");
        array_for_each(operand, &line.operands)
            buffer_printf(&result, "%s ", *operand);
    }
    assert_str(str_trim(buffer_str(&result)), expected);
    buffer_deinit(&result);
    command_line_deinit(&line);
    arena_deinit(&arena);
}

TEST(options_stand_anywhere_until_two_dashes)
{
    assert_parses("a --hash - -title x -- --hash", "hash= title=x a - --hash");
}

TEST(case_and_underscores_do_not_matter)
{
    assert_parses("--Title=a=b --NO-OFFSET", "title=a=b no_offset=");
}

TEST(a_value_may_look_like_an_option)
{
    assert_parses("--title --hash", "title=--hash");
}

TEST(an_inherited_flag_wins_a_prefix)
{
    assert_parses("--color io --count ns --colord", "colors=io countname=ns colordiffusion=");
    assert_parses("--co x", "--co is ambiguous: --colors or --countname or --colordiffusion?");
}

TEST(a_prefix_must_be_unique)
{
    assert_parses("--strip-hex --strip-hexa --stripe", "strip-hex= strip-hexagons= stripes=");
    assert_parses("--strip-h", "--strip-h is ambiguous: --strip-hexagons or --strip-hex?");
}

TEST(a_letter_is_a_prefix_only_in_place_of_a_script)
{
    assert_parses("-t x", "unknown option -t");
    program.replaces_script = true;
    assert_parses("-t x", "title=x");
    program.replaces_script = false;
}

TEST(a_letter_wins_and_letters_bundle)
{
    assert_parses("-h", "help=text");
    assert_parses("-n 2 -sqn4 -oout.svg", "nthreads=2 strip-hex= quiet= nthreads=4 output=out.svg");
}

TEST(a_typo_gets_the_nearest_name)
{
    assert_parses("-ouput f", "unknown option -ouput; did you mean --output?");
    assert_parses("--titel x", "unknown option --titel; did you mean --title?");
    assert_parses("--sort=wieght",
                  "--sort=wieght: did you mean weight? The choices are name, weight");
}

TEST(an_optional_value_needs_its_equals_sign)
{
    assert_parses("--sort name", "sort=weight name");
}

TEST(values_are_checked)
{
    assert_parses("--title", "--title needs a value: --title=TEXT");
    assert_parses("--hash=1", "--hash takes no value");
    assert_parses("-n0", "--nthreads=0: wants 1 or more");
    assert_parses("-n -3", "--nthreads=-3: wants a whole number");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_stand_anywhere_until_two_dashes),
        cmocka_unit_test(case_and_underscores_do_not_matter),
        cmocka_unit_test(a_value_may_look_like_an_option),
        cmocka_unit_test(an_inherited_flag_wins_a_prefix),
        cmocka_unit_test(a_prefix_must_be_unique),
        cmocka_unit_test(a_letter_is_a_prefix_only_in_place_of_a_script),
        cmocka_unit_test(a_letter_wins_and_letters_bundle),
        cmocka_unit_test(a_typo_gets_the_nearest_name),
        cmocka_unit_test(an_optional_value_needs_its_equals_sign),
        cmocka_unit_test(values_are_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
