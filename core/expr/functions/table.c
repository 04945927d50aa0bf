/* Every function of the language, each declared once. */
#include "base/text.h"
#include "expr/functions/functions.h"

#define MANY SIZE_MAX

#define SIGNATURE(name_, arguments_, least_, most_, yields_)                                       \
    .name = (name_), .signature = name_ "(" arguments_ ")", .least = (least_), .most = (most_),    \
    .yields = RS_YIELDS_##yields_

#define LOOKUP .body = rs_fn_lookup, .prepare = rs_prepare_lookup, .uses = RS_USES_LOOKUP
#define TABLE_LOOKUP(name)                                                                         \
    SIGNATURE(                                                                                     \
        name,                                                                                      \
        "value, \"connection\", \"table\", \"column\", \"result\"[, value, \"column\", ...]", 5,   \
        MANY, ANY),                                                                                \
        LOOKUP, .unpaired = "needs a column after each further value"
#define PAIR_LOOKUP(name) SIGNATURE(name, "\"label\", key", 2, 2, ANY), LOOKUP

static const rs_function functions[] = {
    {SIGNATURE("IF", "condition, then, else", 3, 3, ANY), .body = rs_fn_if,
     .returns = rs_returns_rest},
    {SIGNATURE("COALESCE", "value, ...", 1, MANY, ANY), .body = rs_fn_coalesce,
     .returns = rs_returns_any},
    {SIGNATURE("CONCAT", "text, ...", 1, MANY, TEXT), .body = rs_fn_concat},
    {SIGNATURE("UPPER", "text", 1, 1, TEXT), .takes = "t", .body = rs_fn_upper},
    {SIGNATURE("LOWER", "text", 1, 1, TEXT), .takes = "t", .body = rs_fn_lower},
    {SIGNATURE("TRIM", "text", 1, 1, TEXT), .takes = "t", .body = rs_fn_trim},
    {SIGNATURE("SUBSTR", "text, start[, length]", 2, 3, TEXT), .takes = "tww",
     .body = rs_fn_substr},
    {SIGNATURE("REPLACE", "text, old, new", 3, 3, TEXT), .takes = "ttt", .body = rs_fn_replace},
    {SIGNATURE("LENGTH", "text", 1, 1, NUMBER), .takes = "t", .body = rs_fn_length},
    {SIGNATURE("ROUND", "number[, places]", 1, 2, NUMBER), .takes = "nw", .body = rs_fn_round},
    {SIGNATURE("ABS", "number", 1, 1, NUMBER), .takes = "n", .body = rs_fn_abs},
    {SIGNATURE("UUID", "", 0, 0, TEXT), .body = rs_fn_uuid, .uses = RS_USES_UUID},
    {SIGNATURE("PARTITION", "value, n", 2, 2, NUMBER), .takes = "tw", .body = rs_fn_partition},

    {TABLE_LOOKUP("DBLOOKUP"), .lookup = {.kind = RS_LOOKUP_TABLE, .takes_first = true}},
    {TABLE_LOOKUP("XREFLOOKUP"), .lookup = {.kind = RS_LOOKUP_TABLE}},
    {PAIR_LOOKUP("XREFLOOKUPINTERNAL"), .lookup = {.kind = RS_LOOKUP_ONE_WAY}},
    {PAIR_LOOKUP("XREFLOOKUPNOLOCK_AKEY"), .lookup = {.kind = RS_LOOKUP_A_KEY}},
    {PAIR_LOOKUP("XREFLOOKUPNOLOCK_BKEY"), .lookup = {.kind = RS_LOOKUP_B_KEY}},
    {PAIR_LOOKUP("XREFLOOKUPLOCK_AKEY"), .lookup = {.kind = RS_LOOKUP_A_KEY, .locks = true}},
    {PAIR_LOOKUP("XREFLOOKUPLOCK_BKEY"), .lookup = {.kind = RS_LOOKUP_B_KEY, .locks = true}},

    {SIGNATURE("NULLIF", "value, other", 2, 2, ANY), .body = rs_fn_nullif,
     .returns = rs_returns_first},
    {SIGNATURE("CASE", "value, when, then, ...[, else]", 3, MANY, ANY), .body = rs_fn_case,
     .returns = rs_returns_case},
    {SIGNATURE("LEAST", "value, ...", 1, MANY, ANY), .body = rs_fn_least,
     .returns = rs_returns_any},
    {SIGNATURE("GREATEST", "value, ...", 1, MANY, ANY), .body = rs_fn_greatest,
     .returns = rs_returns_any},
    {SIGNATURE("FLOOR", "number", 1, 1, NUMBER), .takes = "n", .body = rs_fn_floor},
    {SIGNATURE("CEIL", "number", 1, 1, NUMBER), .takes = "n", .body = rs_fn_ceil},

    {SIGNATURE("SPLIT", "text, separator, n", 3, 3, TEXT), .takes = "ttw", .body = rs_fn_split},
    {SIGNATURE("INSTR", "text, part", 2, 2, NUMBER), .takes = "tt", .body = rs_fn_instr},
    {SIGNATURE("LEFT", "text, n", 2, 2, TEXT), .takes = "tc", .body = rs_fn_left},
    {SIGNATURE("RIGHT", "text, n", 2, 2, TEXT), .takes = "tc", .body = rs_fn_right},
    {SIGNATURE("LPAD", "text, n, fill", 3, 3, TEXT), .takes = "tct", .body = rs_fn_lpad},
    {SIGNATURE("RPAD", "text, n, fill", 3, 3, TEXT), .takes = "tct", .body = rs_fn_rpad},
    {SIGNATURE("LTRIM", "text[, characters]", 1, 2, TEXT), .takes = "tt", .body = rs_fn_ltrim},
    {SIGNATURE("RTRIM", "text[, characters]", 1, 2, TEXT), .takes = "tt", .body = rs_fn_rtrim},

    {SIGNATURE("MATCHES", "text, pattern", 2, 2, TRUTH), .takes = "tt", .body = rs_fn_matches,
     .prepare = rs_prepare_pattern},
    {SIGNATURE("REGEXEXTRACT", "text, pattern", 2, 2, TEXT), .takes = "tt",
     .body = rs_fn_regexextract, .prepare = rs_prepare_pattern},
    {SIGNATURE("REGEXREPLACE", "text, pattern, new", 3, 3, TEXT), .takes = "ttt",
     .body = rs_fn_regexreplace, .prepare = rs_prepare_pattern},

    {SIGNATURE("PARSEDATE", "text[, format, ...]", 1, MANY, TEXT), .takes = "t",
     .body = rs_fn_parsedate, .prepare = rs_prepare_parsedate},
    {SIGNATURE("FORMATDATE", "date, format", 2, 2, TEXT), .takes = "tt", .body = rs_fn_formatdate,
     .prepare = rs_prepare_formatdate},
    {SIGNATURE("DATEADD", "date, n, unit", 3, 3, TEXT), .takes = "twt", .body = rs_fn_dateadd,
     .prepare = rs_prepare_unit},
    {SIGNATURE("DATEDIFF", "from, to, unit", 3, 3, NUMBER), .takes = "ttt", .body = rs_fn_datediff,
     .prepare = rs_prepare_unit},

    {SIGNATURE("SHA256", "text", 1, 1, TEXT), .takes = "t", .body = rs_fn_sha256},
    {SIGNATURE("MD5", "text", 1, 1, TEXT), .takes = "t", .body = rs_fn_md5},

    {SIGNATURE("FILENAME", "", 0, 0, TEXT), .body = rs_fn_filename,
     .uses = RS_USES_FIELD | RS_USES_PLACE},
    {SIGNATURE("LINE", "", 0, 0, NUMBER), .body = rs_fn_line,
     .uses = RS_USES_FIELD | RS_USES_PLACE},
};

const rs_function *rs_function_at(size_t index)
{
    return index < RS_COUNT(functions) ? &functions[index] : NULL;
}

const rs_function *rs_function_find(const char *name)
{
    for (size_t i = 0; i < RS_COUNT(functions); i++)
        if (rs_name_alike(name, functions[i].name))
            return &functions[i];
    return NULL;
}
