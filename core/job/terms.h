/* The lists of choices and the conditions that the settings table is written in. */
#ifndef RS_JOB_TERMS_H
#define RS_JOB_TERMS_H

#include "job/table.h"

extern const rs_choice rs_flag_choices[], rs_source_choices[], rs_files_choices[],
    rs_separator_choices[], rs_quote_choices[], rs_header_choices[], rs_short_rows_choices[],
    rs_repeated_header_choices[], rs_else_choices[], rs_keep_choices[], rs_mode_choices[],
    rs_compare_choices[], rs_multi_match_choices[], rs_by_choices[], rs_empty_key_choices[],
    rs_type_choices[], rs_empty_choices[], rs_not_found_choices[], rs_negative_choices[],
    rs_repeated_hour_choices[], rs_side_choices[], rs_action_choices[];

extern const rs_condition rs_for_files, rs_for_csv, rs_for_sheets, rs_for_xlsx, rs_for_records,
    rs_for_ignoring, rs_for_text, rs_for_sql, rs_for_rows, rs_for_tables, rs_for_fields,
    rs_for_fixed, rs_for_matching, rs_for_updating, rs_for_staging, rs_not_staging, rs_for_vanished,
    rs_for_documents, rs_for_root, rs_for_request_id, rs_for_qualification, rs_for_updated,
    rs_for_formulas, rs_for_formats, rs_for_numbers, rs_for_datetimes, rs_for_zones, rs_for_enums,
    rs_for_marking, rs_for_once, rs_for_queried, rs_for_mark_values;

#endif
