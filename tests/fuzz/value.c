/* Fuzzes conversions. An input is a date format on one line, and then a value on each. */
#include "fuzz.h"
#include "value/convert.h"

/* A value that fits reads back, as a database would return it, to the same; one that does not
 * has a cause. */
static void convert(const rs_value *in, const rs_conversion *conversion, rs_arena *arena)
{
    const rs_conversion plain = {.type = conversion->type};
    rs_value out, again;
    rs_reject_reason reason;
    rs_error err;
    if (rs_conversion_check(conversion, NULL, &err) != RS_OK)
        return;
    if (!rs_convert(&out, in, conversion, arena, &reason)) {
        assert(reason.cause[0] && (!reason.detail || reason.detail[0]));
        return;
    }
    const bool read_back = rs_convert(&again, &out, &plain, arena, &reason);
    assert(read_back && rs_value_identical(&again, &out));
    if (out.kind != RS_INTEGER && out.kind != RS_REAL)
        return;
    const rs_text shown = rs_value_show(arena, &out);
    again = rs_value_text(shown.bytes, shown.length);
    const bool reread = rs_convert(&again, &again, &plain, arena, &reason);
    assert(reread && rs_value_identical(&again, &out));
}

static void convert_every_way(const rs_value *in, const char *format, rs_arena *arena)
{
    static const rs_option options[] = {{"Yes", "0"}, {"Été", "1"}};
    const rs_conversion settings[] = {
        {.type = RS_TYPE_DATE, .format = format},
        {.type = RS_TYPE_DATETIME, .format = format},
        {.type = RS_TYPE_INTEGER, .grouping = ","},
        {.type = RS_TYPE_DECIMAL, .decimal = ",", .grouping = "."},
        {.type = RS_TYPE_REAL, .decimal = ",", .grouping = "\u00a0"},
        {.type = RS_TYPE_ENUM, .options = options, .option_count = RS_COUNT(options)},
        {.type = RS_TYPE_ATTACH, .format = "base64"},
        {.type = RS_TYPE_ATTACH, .format = "hex"},
    };
    for (size_t i = 0; i < RS_COUNT(settings); i++)
        convert(in, &settings[i], arena);
    for (rs_type type = RS_TYPE_TEXT; rs_type_name(type); type++)
        convert(in, &(rs_conversion){.type = type}, arena);
}

void fuzz_value(rs_text input, rs_arena *arena)
{
    const rs_text first = fuzz_take(&input, '\n');
    const char *format = rs_arena_copy(arena, first.bytes, first.length);
    while (input.length) {
        rs_text line = fuzz_take(&input, '\n');
        rs_value value = rs_value_text(line.bytes, line.length);
        convert_every_way(&value, format, arena);
        /* Read as a packed value, a line can be of any other kind. */
        if (rs_value_unpack(&value, &line) && value.kind != RS_FAULT)
            convert_every_way(&value, format, arena);
    }
}
