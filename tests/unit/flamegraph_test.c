#include "common/folded/folded.h"
#include "common/view/number.h"
#include "common/view/utf8.h"
#include "render/flamegraph/embed/frames.h"
#include "render/flamegraph/paint/xml.h"

#include "tests/unit/support.h"

/* A graph with all that it points to. */
struct fixture {
    struct flamegraph_settings settings;
    struct sink sink;
    struct side_files files;
    struct graph graph;
    uint32_t zoomed;
    struct buffer text;
};

static int set_up(void **state)
{
    struct fixture *fixture = memory_new(1, sizeof *fixture);
    fixture->settings = flamegraph_defaults;
    sink_init(&fixture->sink);
    *state = fixture;
    return 0;
}

static int tear_down(void **state)
{
    struct fixture *fixture = *state;
    graph_deinit(&fixture->graph);
    side_files_deinit(&fixture->files);
    sink_deinit(&fixture->sink);
    flamegraph_settings_deinit(&fixture->settings);
    buffer_deinit(&fixture->text);
    free(fixture);
    return 0;
}

static void load(struct fixture *fixture, const char *folded)
{
    struct folded_settings reading = {.keeps_order = fixture->settings.flame_chart};
    format_parse_text(&folded_format, &reading, &fixture->sink, str_from(folded));
    graph_reshape(&fixture->sink.tree, &fixture->settings, &fixture->sink.notes);
    graph_init(&fixture->graph, &fixture->sink.tree, &fixture->settings, &fixture->files,
               &fixture->sink.notes);
}

/* "NAME@DEPTH:START+TOTAL " for each drawn frame but the root, or for each that is kept. */
static void assert_frames(struct fixture *fixture, const bool *is_kept, const char *expected)
{
    visible_list visible =
        layout_find_visible(&fixture->graph.layout, fixture->zoomed, fixture->graph.min_width);
    array_for_each(drawn, &visible) {
        const struct placed_frame *frame = graph_frame(&fixture->graph, drawn->index);
        if (drawn->index && (!is_kept || is_kept[drawn->index]))
            buffer_printf(&fixture->text, "%s@%u:%g+%g ",
                          graph_name(&fixture->graph, frame->name).data, frame->depth,
                          weight_to_double(drawn->start), weight_to_double(frame->total));
    }
    array_deinit(&visible);
    assert_str(buffer_str(&fixture->text), expected);
}

TEST(frames_go_by_name_after_their_callers_own_weight)
{
    load(*state, "m;b 7\nm 1\nm;a;x 2\nm;zero 0\nl 5\n");
    assert_frames(*state, NULL, "l@1:0+5 m@1:5+10 a@2:6+2 x@3:6+2 b@2:8+7 ");
}

TEST(frames_by_weight_break_ties_by_name)
{
    struct fixture *fixture = *state;
    fixture->settings.sort = SORT_WEIGHT;
    load(fixture, "m;c 2\nm;b 7\nm 1\nm;a 2\n");
    assert_frames(fixture, NULL, "m@1:0+12 b@2:0+7 a@2:7+2 c@2:9+2 ");
}

TEST(a_frame_that_is_too_narrow_to_draw_keeps_its_room)
{
    struct fixture *fixture = *state;
    fixture->settings.min_width = (struct min_width){.value = 10, .is_percent = true};
    load(fixture, "a;x 2\nb;c;y 3\nb;d 40\ne 55\n");
    assert_frames(fixture, NULL, "b@1:2+43 d@2:5+40 e@1:45+55 ");
}

TEST(a_zoomed_frame_starts_at_the_left_and_sets_the_scale)
{
    struct fixture *fixture = *state;
    fixture->settings.min_width = (struct min_width){.value = 10, .is_percent = true};
    load(fixture, "a 900\nb 2\nb;c 1\nb;d 17\ne 80\n");
    fixture->zoomed = 2;
    assert_frames(fixture, NULL, "b@1:0+20 d@2:3+17 ");
}

/* Every other share is a tie, or as near to one as a double gets. */
TEST(a_share_is_rounded_as_printf_does)
{
    struct fixture *fixture = *state;
    struct buffer expected = {0};
    for (size_t part = 1; part <= 20000; part++) {
        fixture->text.len = expected.len = 0;
        number_add_percent(&fixture->text, weight_of(part), weight_of(20000));
        buffer_printf(&expected, "%.2f", 100.0 * (double)part / 20000);
        assert_str(buffer_str(&fixture->text), buffer_cstr(&expected));
    }
    buffer_deinit(&expected);
}

TEST(a_flame_chart_merges_only_neighbours)
{
    struct fixture *fixture = *state;
    fixture->settings.flame_chart = true;
    load(fixture, "m;z 1\nm;z;y 2\nm 3\nm;z 4\nn 5\nm;a 6\n");
    assert_frames(fixture, NULL, "m@1:0+10 z@2:0+3 y@3:1+2 z@2:6+4 n@1:10+5 m@1:15+6 a@2:15+6 ");
}

TEST(a_base_is_taken_at_its_innermost_frame_and_before_reversing)
{
    struct fixture *fixture = *state;
    array_push(&fixture->settings.bases, "b");
    fixture->settings.reverse = true;
    load(fixture, "a;b;c;b;d 1\na;b_[k];e 2\na;x 4\n");
    assert_tree(&fixture->sink.tree, "d;b 1\ne;b_[k] 2\n");
    assert_str(buffer_str(&fixture->sink.notes.remarks),
               "1 stack weighing 4 left out for having no --base frame\n");
}

TEST(the_chain_palette_marks_what_follows_a_separator)
{
    struct fixture *fixture = *state;
    fixture->settings.palette = PALETTE_CHAIN;
    load(fixture, "a;--;a;b_[w];--;c 1\n");
    assert_tree(&fixture->sink.tree, "a;--;a_[w];b_[w];--;c_[w] 1\n");
}

/* The sorted entries, then for each renaming "| KEY" and "FROM>TO" for each name it changes. */
static void assert_names(struct fixture *fixture, struct embedded_names *names,
                         const char *expected)
{
    const struct str *texts = names->texts.items;
    for (size_t entry = FIRST_SORTED_ENTRY; entry < names->texts.count; entry++)
        buffer_printf(&fixture->text, "%.*s,", STR_ARG(texts[entry]));
    array_for_each(renaming, &names->renamings) {
        buffer_printf(&fixture->text, " | %s", renaming->key);
        for (size_t entry = 0; entry < renaming->entries.count; entry++) {
            if (renaming->entries.items[entry].to != entry)
                buffer_printf(&fixture->text, " %zu>%u", entry, renaming->entries.items[entry].to);
        }
    }
    embedded_names_deinit(names);
    assert_str(buffer_str(&fixture->text), expected);
}

TEST(the_viewer_gets_the_names_that_have_weight_and_their_telling_forms)
{
    struct fixture *fixture = *state;
    load(fixture, "m;g [xfs] 1\nm;idle:a.c:3 0\n");
    struct embedded_names names;
    embedded_names_start(&names, &fixture->sink.tree);
    future_wait(&names.future);
    assert_names(fixture, &names, "[hidden],[xfs],g,g [xfs],m, | function 5>4 | module 5>3");
}

TEST(a_name_that_is_not_shown_is_not_renamed)
{
    struct fixture *fixture = *state;
    load(fixture, "v<int>::f;g [xfs] 1\n");
    struct embedded_names names;
    embedded_names_init(&names, &fixture->sink.tree, (const bool[]){true, false});
    assert_names(fixture, &names, "[hidden],v::f,v<int>::f, | short 4>3");
}

TEST(over_the_limit_the_heaviest_frames_are_kept_and_then_the_leftmost)
{
    struct fixture *fixture = *state;
    fixture->settings.most_embedded_frames = 4;
    load(fixture, "a 1\nb;x 2\nc;y 2\nd 9\n");
    struct cut cut;
    cut_init(&cut, &fixture->graph, &fixture->sink.notes);
    assert_frames(fixture, cut.is_kept, "b@1:1+2 x@2:1+2 c@1:3+2 d@1:5+9 ");
    assert_str(buffer_str(&cut.note), "2 narrow frames left out of this file to limit its size");
    cut_deinit(&cut);
}

TEST(what_xml_cannot_hold_is_replaced_byte_by_byte)
{
    struct fixture *fixture = *state;
    /* NUL, an overlong '/', a surrogate, U+FFFF, one past U+10FFFF, and a character cut short. */
    xml_add_text(&fixture->text,
                 STR("<\0|\xc0\xaf|\xed\xa0\x80|\xef\xbf\xbf|\xf4\x90\x80\x80|é😀|\xe6\x8f"));
    assert_true(str_starts_with(buffer_str(&fixture->text), STR("&lt;�|��|���|�|�")));
    assert_true(str_ends_with(buffer_str(&fixture->text), STR("�|é😀|��")));
}

TEST(labels_are_cut_between_characters)
{
    assert_str(utf8_fit_columns(STR("größe"), 3), "grö");
    assert_str(utf8_fit_columns(STR("描画x"), 3), "描");
}

TEST(extra_attributes_are_taken_only_if_xml_allows_their_names)
{
    struct fixture *fixture = *state;
    nameattr_parse(&fixture->files.attributes,
                   STR("f\tclass=a\tg_extra=class='b c' data-n=1\tg_extra=xmlns=\"x\"\tstyle=x\n"
                       "g\tg_extra=a:b=\"1\"\tg_extra=1=2\tg_extra=flag\n"),
                   "attributes", &fixture->sink.notes);
    array_for_each(each, &nameattr_find(&fixture->files.attributes, STR("f_[k]"))->group)
        xml_add_attribute(&fixture->text, each->name, each->value);
    assert_str(buffer_str(&fixture->text), " class=\"b c\" data-n=\"1\"");
    assert_int_equal(nameattr_find(&fixture->files.attributes, STR("g"))->group.count, 0);
    assert_int_equal(count_noted(&fixture->sink, "ignored"), 5);
}

TEST(a_palette_map_keeps_its_colours_and_the_lines_that_it_cannot_read)
{
    struct fixture *fixture = *state;
    struct palette_map *map = &fixture->files.palette_map;
    palette_map_parse(map, STR("z->rgb(1, 2, 3)\r\noperator->->#0000ff\nx->teal\n"),
                      &fixture->sink.notes);
    assert_int_equal(color_map_settle(&map->known, STR("z"), WHITE), 0x010203);
    assert_int_equal(color_map_settle(&map->known, STR("a"), WHITE), WHITE);
    palette_map_print(map, &fixture->text);
    assert_str(buffer_str(&fixture->text),
               "a->rgb(255,255,255)\noperator->->rgb(0,0,255)\nz->rgb(1,2,3)\nx->teal\n");
    assert_int_equal(count_noted(&fixture->sink, "ignored"), 1);
}

TEST(each_kind_of_name_has_its_hue)
{
    static const struct {
        const char *name;
        enum palette_name palette;
        enum palette_name hue;
    } cases[] = {
        {"run_[j]", PALETTE_JAVA, PALETTE_GREEN},
        {"get_[i]", PALETTE_JAVA, PALETTE_AQUA},
        {"Lorg/x/Y::run", PALETTE_JAVA, PALETTE_GREEN},
        {"Thread::run", PALETTE_JAVA, PALETTE_YELLOW},
        {"read_[k]", PALETTE_JAVA, PALETTE_ORANGE},
        {"foo/bar", PALETTE_JAVA, PALETTE_RED},
        {"f /a/b_[j]", PALETTE_JS, PALETTE_GREEN},
        {"push_[j]", PALETTE_JS, PALETTE_AQUA},
        {"f /a/b.js:1", PALETTE_JS, PALETTE_GREEN},
        {"Builtin:Push", PALETTE_JS, PALETTE_AQUA},
        {"b.js", PALETTE_JS, PALETTE_RED},
        {"Perl_runops", PALETTE_PERL, PALETTE_GREEN},
        {"get (/usr/lib/python3/site-packages/a.py:1)", PALETTE_PYTHON, PALETTE_AQUA},
        {"loads (/usr/lib/python3.11/json.py:1)", PALETTE_PYTHON, PALETTE_YELLOW},
        {"main (app.py:7)", PALETTE_PYTHON, PALETTE_GREEN},
        {"<alloc::vec::Vec<T> as Drop>::drop", PALETTE_RUST, PALETTE_YELLOW},
        {"serde::de::visit", PALETTE_RUST, PALETTE_AQUA},
        {"wake_[w]", PALETTE_CHAIN, PALETTE_AQUA},
        {"sleep", PALETTE_CHAIN, PALETTE_BLUE},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct palette mixed;
        struct palette plain;
        palette_init(&mixed, cases[i].palette);
        palette_init(&plain, cases[i].hue);
        struct str name = str_from(cases[i].name);
        if (palette_hue(&mixed, name).from != palette_hue(&plain, name).from)
            fail_msg("%s has the wrong hue", cases[i].name);
        palette_deinit(&mixed);
        palette_deinit(&plain);
    }
}

#define WITH_FIXTURE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(frames_go_by_name_after_their_callers_own_weight),
        WITH_FIXTURE(frames_by_weight_break_ties_by_name),
        WITH_FIXTURE(a_frame_that_is_too_narrow_to_draw_keeps_its_room),
        WITH_FIXTURE(a_zoomed_frame_starts_at_the_left_and_sets_the_scale),
        WITH_FIXTURE(a_share_is_rounded_as_printf_does),
        WITH_FIXTURE(a_flame_chart_merges_only_neighbours),
        WITH_FIXTURE(a_base_is_taken_at_its_innermost_frame_and_before_reversing),
        WITH_FIXTURE(the_chain_palette_marks_what_follows_a_separator),
        WITH_FIXTURE(the_viewer_gets_the_names_that_have_weight_and_their_telling_forms),
        WITH_FIXTURE(a_name_that_is_not_shown_is_not_renamed),
        WITH_FIXTURE(over_the_limit_the_heaviest_frames_are_kept_and_then_the_leftmost),
        WITH_FIXTURE(what_xml_cannot_hold_is_replaced_byte_by_byte),
        WITH_FIXTURE(extra_attributes_are_taken_only_if_xml_allows_their_names),
        WITH_FIXTURE(a_palette_map_keeps_its_colours_and_the_lines_that_it_cannot_read),
        cmocka_unit_test(labels_are_cut_between_characters),
        cmocka_unit_test(each_kind_of_name_has_its_hue),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
