/* Every type of step that is converted, under Kettle's names and Hop's. */
#include "advise/import/ktr.h"

static void pass_on(rs_ktr *ktr, const xmlNode *step)
{
    (void)ktr, (void)step;
}

static void leave_out_log(rs_ktr *ktr, const xmlNode *step)
{
    (void)step;
    rs_ktr_note(ktr, "left out, as it changes no data");
}

static void leave_out_wait(rs_ktr *ktr, const xmlNode *step)
{
    if (!rs_ktr_yes(ktr, step, "pass_all_rows"))
        rs_ktr_refuse(ktr, "it passes on only the last row");
    rs_ktr_note(ktr, "left out, so rows are written while the source is still read");
}

static const rs_ktr_conversion conversions[] = {
    {"CsvInput", RS_KTR_INPUT, rs_ktr_csv_input},
    {"TextFileInput", RS_KTR_INPUT, rs_ktr_text_input},
    {"TextFileInput2", RS_KTR_INPUT, rs_ktr_text_input},
    {"OldTextFileInput", RS_KTR_INPUT, rs_ktr_text_input},
    {"ExcelInput", RS_KTR_INPUT, rs_ktr_excel_input},
    {"getXMLData", RS_KTR_INPUT, rs_ktr_xml_input},
    {"RowGenerator", RS_KTR_INPUT, rs_ktr_generate_rows},
    {"TableInput", RS_KTR_INPUT, rs_ktr_table_input},
    {"DataGrid", RS_KTR_INPUT, rs_ktr_data_grid},

    {"Dummy", RS_KTR_PASSES_ON, pass_on},
    {"WriteToLog", RS_KTR_PASSES_ON, leave_out_log},
    {"BlockingStep", RS_KTR_BETWEEN, leave_out_wait},
    {"SelectValues", RS_KTR_BETWEEN, rs_ktr_select},
    {"FilterRows", RS_KTR_BETWEEN, rs_ktr_filter},
    {"SortRows", RS_KTR_BETWEEN, rs_ktr_sort},
    {"Unique", RS_KTR_BETWEEN, rs_ktr_unique_sorted},
    {"UniqueRowsByHashSet", RS_KTR_BETWEEN, rs_ktr_unique_hashed},
    {"Constant", RS_KTR_BETWEEN, rs_ktr_constants},
    {"SystemInfo", RS_KTR_ADDS_FIELDS, rs_ktr_system_info},
    {"GetVariable", RS_KTR_ADDS_FIELDS, rs_ktr_get_variables},
    {"IfNull", RS_KTR_BETWEEN, rs_ktr_replace_nulls},
    {"NullIf", RS_KTR_BETWEEN, rs_ktr_make_nulls},
    {"ValueMapper", RS_KTR_BETWEEN, rs_ktr_map_values},
    {"StringOperations", RS_KTR_BETWEEN, rs_ktr_string_operations},
    {"ReplaceString", RS_KTR_BETWEEN, rs_ktr_replace},
    {"StringCut", RS_KTR_BETWEEN, rs_ktr_cut},
    {"ConcatFields", RS_KTR_BETWEEN, rs_ktr_concat},
    {"RegexEval", RS_KTR_BETWEEN, rs_ktr_regex_eval},
    {"Calculator", RS_KTR_BETWEEN, rs_ktr_calculator},
    {"Formula", RS_KTR_BETWEEN, rs_ktr_formula},
    {"Sequence", RS_KTR_BETWEEN, rs_ktr_sequence},
    {"DBLookup", RS_KTR_BETWEEN, rs_ktr_look_up},

    {"InsertUpdate", RS_KTR_OUTPUT, rs_ktr_insert_update},
    {"Update", RS_KTR_OUTPUT, rs_ktr_update},
    {"TableOutput", RS_KTR_OUTPUT, rs_ktr_table_output},
    {"PGBulkLoader", RS_KTR_OUTPUT, rs_ktr_bulk_loader},
    {"DimensionLookup", RS_KTR_OUTPUT, rs_ktr_dimension},
};

const rs_ktr_conversion *rs_ktr_conversion_for(const char *type)
{
    for (size_t i = 0; i < RS_COUNT(conversions); i++)
        if (rs_name_alike(conversions[i].type, type))
            return &conversions[i];
    return NULL;
}
