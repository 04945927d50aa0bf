/* The lists of choices and the conditions that the settings table is written in. Where spec.h has
 * an enum for a list, the two are in the same order. */
#include "job/terms.h"

#include "job/formats.h"

const rs_choice rs_flag_choices[] = {
    {"yes", "Yes", ""},
    {"no", "No", ""},
    {0},
};

const rs_choice rs_files_choices[] = {
    {"all", "All files", "Read every file, in name order"},
    {"last", "Last file", "Read only the last file in name order"},
    {0},
};

const rs_choice rs_separator_choices[] = {
    {"tab", "Tab", "The tab character"},
    {0},
};

const rs_choice rs_quote_choices[] = {
    {"none", "None", "Quotes are ordinary text"},
    {0},
};

const rs_choice rs_header_choices[] = {
    {"no", "No header", "The fields are called 1, 2, 3 and so on"},
    {0},
};

const rs_choice rs_short_rows_choices[] = {
    {"reject", "Reject", "Reject the row"},
    {"pad", "Pad", "Read the missing cells as NULL"},
    {0},
};

const rs_choice rs_repeated_header_choices[] = {
    {"reject", "Reject", "Reject the row"},
    {"skip", "Skip", "Ignore it, like a blank line"},
    {0},
};

const rs_choice rs_else_choices[] = {
    {"reject", "Reject the row", "Reject the row"},
    {"warn", "Warn", "Load the row, and count it"},
    {"stop", "Stop the run", "Stop the run, and roll the batch back"},
    {0},
};

const rs_choice rs_keep_choices[] = {
    {"last", "Last row wins", "Keep the last row of each key"},
    {"first", "First row wins", "Keep the first row of each key"},
    {0},
};

const rs_choice rs_mode_choices[] = {
    {"update", "Update Record", "Insert new rows, update changed ones"},
    {"insert-only", "Insert Only", "Insert new rows, leave the rest alone"},
    {"update-only", "Update Only", "Update changed rows, skip new ones"},
    {"append", "Append", "Insert every row without matching"},
    {"delsert", "Delsert", "Insert new documents, replace changed ones whole"},
    {"replace", "Replace", "Empty the table and insert every row, in one transaction"},
    {0},
};

const rs_choice rs_compare_choices[] = {
    {"checksum", "By checksum", "Compare the stored checksum with the source row's"},
    {"fields", "By comparing fields", "Compare the columns themselves"},
    {"none", "Always update", "Treat every matched row as changed"},
    {0},
};

const rs_choice rs_multi_match_choices[] = {
    {"error", "Reject the row", "Reject the source row"},
    {"skip", "Skip the row", "Skip the source row"},
    {"first", "Use the first", "Use the row with the lowest primary key"},
    {"all", "Use them all", "Update each one that differs"},
    {0},
};

const rs_choice rs_by_choices[] = {
    {"qualification", "Qualification", "Find rows with the qualification"},
    {"request-id", "Request ID", "Find the row by the table's primary key"},
    {0},
};

const rs_choice rs_empty_key_choices[] = {
    {"reject", "Reject the row", "Reject it as having no key"},
    {"match", "Match NULLs", "Let its NULLs match NULLs"},
    {0},
};

const rs_choice rs_type_choices[] = {
    {"text", "Text", "Anything, as it is"},
    {"integer", "Integer", "A signed 64-bit whole number"},
    {"ulong", "Unsigned", "A whole number from 0 to 4294967295"},
    {"real", "Real", "A finite floating-point number"},
    {"decimal", "Decimal", "An exact number of up to 64 digits"},
    {"date", "Date", "A calendar date"},
    {"datetime", "Date and time", "A date and time; one with an offset becomes UTC"},
    {"boolean", "Boolean", "true/false, yes/no, y/n, t/f or 1/0"},
    {"enum", "Labels", "The value of the option that has this label"},
    {"attach", "Attachment", "Bytes"},
    {"json", "JSON", "A JSON source's value taken whole, or text that is JSON"},
    {0},
};

const rs_choice rs_negative_choices[] = {
    {"minus", "-5", "Only with a minus before it"},
    {"trailing", "5-", "Also with a minus after it"},
    {"brackets", "(5)", "Also in round brackets"},
    {0},
};

const rs_choice rs_repeated_hour_choices[] = {
    {"reject", "Reject the row", "Reject the row"},
    {"first", "The first", "The time before the clocks went back"},
    {"second", "The second", "The time after the clocks went back"},
    {0},
};

const rs_choice rs_empty_choices[] = {
    {"null", "NULL", "Write NULL"},
    {"keep", "Keep the stored value", "Leave the column alone"},
    {"reject", "Reject the row", "Reject the row"},
    {0},
};

const rs_choice rs_not_found_choices[] = {
    {"reject", "Reject the row", "Reject the row"},
    {"null", "NULL", "Continue with NULL"},
    {0},
};

const rs_choice rs_side_choices[] = {
    {"a", "Side A", "The source's key is side A of the two-way table"},
    {"b", "Side B", "The source's key is side B of the two-way table"},
    {0},
};

const rs_choice rs_action_choices[] = {
    {"delete", "Delete", "Delete them"},
    {"mark", "Mark", "Set a column, and clear their checksum"},
    {"close", "Close", "End their open version, in a job with <versions>"},
    {0},
};

const rs_condition rs_for_files = {.element = "source",
                                   .setting = "type",
                                   .traits = RS_IS_FILE,
                                   .why = "applies only to sources that are files"};

const rs_condition rs_for_csv = {
    .element = "source", .setting = "type", .values = "csv", .why = "applies only to csv sources"};

const rs_condition rs_for_sheets = {.element = "source",
                                    .setting = "type",
                                    .traits = RS_HAS_HEADER,
                                    .why = "applies only to csv and xlsx sources"};

const rs_condition rs_for_xlsx = {.element = "source",
                                  .setting = "type",
                                  .values = "xlsx",
                                  .why = "applies only to xlsx sources"};

const rs_condition rs_for_records = {.element = "source",
                                     .setting = "type",
                                     .traits = RS_IS_DOCUMENT,
                                     .why = "applies only to json and xml sources"};

const rs_condition rs_for_ignoring = {.element = "source",
                                      .setting = "type",
                                      .traits = RS_HAS_LINES | RS_IS_DOCUMENT,
                                      .why = "applies only to csv, fixed, json and xml sources"};

const rs_condition rs_for_text = {.element = "source",
                                  .setting = "type",
                                  .traits = RS_HAS_ENCODING,
                                  .why = "applies only to csv, fixed and json sources"};

const rs_condition rs_for_sql = {
    .element = "source", .setting = "type", .values = "sql", .why = "applies only to sql sources"};

const rs_condition rs_for_tables = {.element = "source",
                                    .setting = "type",
                                    .traits = RS_HAS_HEADER | RS_HAS_LINES,
                                    .why = "applies only to csv, fixed and xlsx sources"};

const rs_condition rs_for_fields = {.element = "source",
                                    .setting = "type",
                                    .traits = RS_HAS_FIELDS,
                                    .why = "applies only to rows and fixed sources"};

const rs_condition rs_for_fixed = {.element = "source",
                                   .setting = "type",
                                   .values = "fixed",
                                   .why = "applies only to fixed sources"};

const rs_condition rs_for_rows = {.element = "source",
                                  .setting = "type",
                                  .values = "rows",
                                  .why = "applies only to rows sources"};

static const rs_condition not_replacing = {
    .element = "target",
    .setting = "mode",
    .values = "replace",
    .unless = true,
    .why = "does not apply with mode=\"replace\", which matches nothing"};

const rs_condition rs_for_matching = {
    .element = "target",
    .setting = "mode",
    .values = "append",
    .unless = true,
    .also = &not_replacing,
    .why = "does not apply with mode=\"append\", which matches nothing"};

const rs_condition rs_for_updating = {.element = "target",
                                      .setting = "mode",
                                      .values = "insert-only append replace",
                                      .unless = true,
                                      .harmless = true,
                                      .why = "has no effect in a mode that never updates"};

const rs_condition rs_for_staging = {.element = "target",
                                     .setting = "alternate-table",
                                     .why = "applies only with an alternate-table"};

const rs_condition rs_not_staging = {
    .element = "target",
    .setting = "alternate-table",
    .unless = true,
    .why = "does not apply with an alternate-table, which is never written"};

const rs_condition rs_for_vanished = {
    .element = "target",
    .setting = "mode",
    .values = "append replace",
    .unless = true,
    .also = &rs_not_staging,
    .why = "does not apply with mode=\"append\" or \"replace\", whose rows have no key"};

const rs_condition rs_for_documents = {.element = "source",
                                       .setting = "type",
                                       .traits = RS_IS_DOCUMENT,
                                       .also = &rs_not_staging,
                                       .why = "applies only to json and xml sources"};

const rs_condition rs_for_root = {
    .element = "child", .unless = true, .why = "does not apply inside a <child>"};

const rs_condition rs_for_request_id = {.element = "match",
                                        .setting = "by",
                                        .values = "request-id",
                                        .why = "applies only with by=\"request-id\""};

const rs_condition rs_for_qualification = {.element = "match",
                                           .setting = "by",
                                           .values = "qualification",
                                           .why = "does not apply with by=\"request-id\""};

const rs_condition rs_for_updated = {
    .element = "map",
    .setting = "update",
    .values = "yes",
    .why = "does not apply to a column that is written only on insert"};

const rs_condition rs_for_formulas = {
    .element = "map", .setting = "formula", .why = "applies only to a formula"};

const rs_condition rs_for_formats = {.element = "map",
                                     .setting = "type",
                                     .values = "- date datetime attach",
                                     .why = "applies only to dates and attachments"};

const rs_condition rs_for_numbers = {.element = "map",
                                     .setting = "type",
                                     .values = "- integer ulong real decimal",
                                     .why = "applies only to numbers"};

const rs_condition rs_for_datetimes = {.element = "map",
                                       .setting = "type",
                                       .values = "- datetime",
                                       .why = "applies only to a datetime"};

const rs_condition rs_for_zones = {
    .element = "map", .setting = "zone", .why = "applies only with a zone"};

const rs_condition rs_for_enums = {.element = "map",
                                   .setting = "type",
                                   .values = "- enum",
                                   .why = "applies only with type=\"enum\""};

const rs_condition rs_for_marking = {.element = "missing",
                                     .setting = "action",
                                     .values = "mark",
                                     .why = "applies only with action=\"mark\""};

static const rs_condition without_formula = {.element = "missing",
                                             .setting = "formula",
                                             .unless = true,
                                             .why = "does not apply with a formula"};

const rs_condition rs_for_mark_values = {.element = "missing",
                                         .setting = "action",
                                         .values = "mark",
                                         .also = &without_formula,
                                         .why = "applies only with action=\"mark\""};

const rs_condition rs_for_once = {.element = "source",
                                  .setting = "once",
                                  .values = "yes",
                                  .why = "applies only with once=\"yes\""};

const rs_condition rs_for_queried = {
    .element = "variable", .setting = RS_CONTENT, .why = "applies only to a variable with a query"};
