/* Folded text to SVG. The same bytes also serve as the title, --nameattr file and palette.map. */
#include <expat.h>

#include "common/folded/folded.h"
#include "render/flamegraph/svg.h"
#include "tests/fuzz/support.h"

static struct flamegraph_settings settings_for(struct str input, const char *text)
{
    struct flamegraph_settings settings = flamegraph_defaults;
    settings.title = settings.subtitle = settings.notes = text;
    settings.name_type = settings.font_type = text;
    settings.count_name = text + strlen(text) - strnlen(text, 20);
    settings.palette = (enum palette_name)(input.len % (PALETTE_COLORBLIND + 1));
    settings.flame_chart = fuzz_flag(input, 0);
    settings.reverse = fuzz_flag(input, 1);
    settings.inverted = fuzz_flag(input, 2);
    settings.negate = fuzz_flag(input, 3);
    settings.hash = fuzz_flag(input, 4);
    settings.consistent_palette = fuzz_flag(input, 5);
    settings.color_by_width = fuzz_flag(input, 6);
    settings.sort = fuzz_flag(input, 7) ? SORT_WEIGHT : SORT_NAME;
    settings.factor = fuzz_flag(input, 8) ? 0.001 : 1;
    settings.total = fuzz_flag(input, 9) ? weight_of(1000) : 0;
    if (fuzz_flag(input, 10))
        settings.min_width = (struct min_width){10, .is_percent = true, .is_given = true};
    if (fuzz_flag(input, 11))
        settings.most_embedded_frames = 3;
    if (fuzz_flag(input, 12) && fuzz_flag(input, 13))
        array_push(&settings.bases, "app");
    return settings;
}

static bool is_well_formed(struct str xml)
{
    XML_Parser parser = XML_ParserCreateNS("UTF-8", ' ');
    bool parsed = XML_Parse(parser, xml.data, (int)xml.len, true) == XML_STATUS_OK;
    XML_ParserFree(parser);
    return parsed;
}

static void draw(const struct flamegraph_settings *settings, struct sink *sink, struct str input)
{
    struct side_files files = {0};
    nameattr_parse(&files.attributes, input, "attributes", &sink->notes);
    palette_map_parse(&files.palette_map, input, &sink->notes);

    struct output output = {0};
    if (svg_write(&sink->tree, settings, &files, &output, &sink->notes) != SVG_OVERFLOW)
        fuzz_require(is_well_formed(buffer_str(&output.text)), "the SVG is well-formed");
    buffer_deinit(&output.text);
    side_files_deinit(&files);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str input = {(const char *)data, size};
    struct buffer text = {0};
    buffer_add(&text, input);
    struct flamegraph_settings settings = settings_for(input, buffer_cstr(&text));

    struct sink sink;
    sink_init(&sink);
    struct folded_settings reading = {
        .keeps_order = settings.flame_chart, .keeps_times = true, .allows_only_junk = true};
    format_parse_text(&folded_format, &reading, &sink, input);
    if (sink.failure.status == STATUS_OK)
        draw(&settings, &sink, input);

    sink_deinit(&sink);
    flamegraph_settings_deinit(&settings);
    buffer_deinit(&text);
    return 0;
}
