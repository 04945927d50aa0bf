/* Every element and setting of a job file, each declared once. */
#include "job/table.h"

#include "job/terms.h"

#define SETTINGS(list) .settings = (list), .setting_count = RS_COUNT(list)
#define CHILDREN(...)  .children = ((const char *const[]){__VA_ARGS__, NULL})

/* Each `about` is: name, kind, choices, default, required, label, help. */

static const rs_setting_entry transformation[] = {
    {.about = {"version", RS_SETTING_NUMBER, NULL, "1", false, "Version",
               "The version of the job file's format"},
     .least = 1,
     .always_saved = true},
    {.about = {"name", RS_SETTING_TEXT, NULL, NULL, false, "Name",
               "Identifies the job's checkpoints, journal and rejects. Default: the file name"}},
};

static const rs_setting_entry description[] = {
    {.about = {RS_CONTENT, RS_SETTING_TEXT, NULL, NULL, false, "Description",
               "What the job is for"}},
};

static const rs_setting_entry variable[] = {
    {.about = {"name", RS_SETTING_TEXT, NULL, NULL, true, "Name", "Referred to as ${NAME}"}},
    {.about = {"env", RS_SETTING_TEXT, NULL, NULL, false, "From environment",
               "The environment variable to read. -D overrides it"}},
    {.about = {"default", RS_SETTING_TEXT, NULL, NULL, false, "Default",
               "The value to use when no other is supplied"}},
    {.about = {RS_CONTENT, RS_SETTING_TEXT, NULL, NULL, false, "Query",
               "A SELECT that returns one value. -D and the environment override it"},
     .is_sql = true},
    {.about = {"connection", RS_SETTING_TEXT, NULL, NULL, false, "Connection",
               "The connection that the query runs on. Default: the target's"},
     .when = &rs_for_queried},
};

static const rs_setting_entry connection[] = {
    {.about = {"name", RS_SETTING_TEXT, NULL, NULL, false, "Name",
               "The name used by SQL sources and lookups. The target's connection has none"}},
    {.about = {"url", RS_SETTING_URL, NULL, NULL, true, "Database",
               "sqlite:PATH, or a postgresql://, mariadb:// or mysql:// URL"}},
    {.about = {"max-active", RS_SETTING_NUMBER, NULL, "10", false, "Max active",
               "Maximum open connections to a server"},
     .least = 1},
    {.about = {"max-idle", RS_SETTING_NUMBER, NULL, "2", false, "Max idle",
               "Maximum idle connections; 0 disables pooling"}},
};

static const rs_setting_entry source[] = {
    {.about = {"type", RS_SETTING_CHOICE, rs_source_choices, NULL, true, "Type",
               "The source's format"}},
    {.about = {"path", RS_SETTING_PATH, NULL, NULL, true, "File",
               "A file, a glob, an https:// or sftp:// URL, or - for standard input"},
     .when = &rs_for_files},
    {.about = {"files", RS_SETTING_CHOICE, rs_files_choices, NULL, false, "Files",
               "Which files of a glob to read. Default: all. Required with <missing>"},
     .when = &rs_for_files},
    {.about = {"once", RS_SETTING_FLAG, rs_flag_choices, "no", false, "Each file once",
               "Record each file that is loaded, and skip it in later runs"},
     .when = &rs_for_files},
    {.about = {"archive", RS_SETTING_PATH, NULL, NULL, false, "Archive folder",
               "Where files are moved once they are loaded"},
     .when = &rs_for_once},
    {.about = {"separator", RS_SETTING_CHARACTER, rs_separator_choices, NULL, false, "Delimiter",
               "The field delimiter. Default: detected from the header"},
     .when = &rs_for_csv},
    {.about = {"quote", RS_SETTING_CHARACTER, rs_quote_choices, "\"", false, "Quote",
               "The character that quotes a field"},
     .when = &rs_for_csv},
    {.about = {"encoding", RS_SETTING_TEXT, NULL, "UTF-8", false, "Encoding",
               "An iconv encoding name, such as windows-1252"},
     .when = &rs_for_text},
    {.about = {"sheet", RS_SETTING_TEXT, NULL, NULL, false, "Sheet",
               "The sheet to read. Default: the first"},
     .when = &rs_for_xlsx},
    {.about = {"header", RS_SETTING_NUMBER, rs_header_choices, NULL, false, "Header row",
               "The header's line number. Default: the first line with all the job's fields"},
     .when = &rs_for_sheets,
     .least = 1},
    {.about = {"trim", RS_SETTING_FLAG, rs_flag_choices, "yes", false, "Trim spaces",
               "Remove spaces and tabs around unquoted cells"},
     .when = &rs_for_csv},
    {.about = {"null", RS_SETTING_TEXT, NULL, NULL, false, "Means NULL",
               "Values to read as NULL, separated by |"},
     .when = &rs_for_tables},
    {.about = {"ignore", RS_SETTING_TEXT, NULL, NULL, false, "Ignore",
               "A LIKE pattern for lines to ignore; in JSON and XML, paths separated by |"},
     .when = &rs_for_ignoring},
    {.about = {"columns", RS_SETTING_NUMBER, NULL, NULL, false, "Columns",
               "The number of columns, if the last ones have no heading"},
     .when = &rs_for_sheets,
     .least = 1},
    {.about = {"short-rows", RS_SETTING_CHOICE, rs_short_rows_choices, "reject", false,
               "Short rows", "What to do with a row that has too few cells"},
     .when = &rs_for_csv},
    {.about = {"repeated-header", RS_SETTING_CHOICE, rs_repeated_header_choices, "reject", false,
               "Header repeats", "What to do with a row that repeats the header"},
     .when = &rs_for_tables},
    {.about = {"footer", RS_SETTING_TEXT, NULL, NULL, false, "Footer",
               "A LIKE pattern for the first non-empty cell of a closing total or note"},
     .when = &rs_for_tables},
    {.about = {"record", RS_SETTING_TEXT, NULL, NULL, false, "Record",
               "The absolute path of each record, such as /Orders/Order. Required for XML"},
     .when = &rs_for_records},
    {.about = {"skip-lines", RS_SETTING_NUMBER, NULL, "0", false, "Lines to skip",
               "The number of title and heading lines before the first row"},
     .when = &rs_for_fixed},
    {.about = {"member", RS_SETTING_TEXT, NULL, NULL, false, "Zip member",
               "The name or glob of the zip members to read. Required if there are several"},
     .when = &rs_for_files},
    {.about = {"connection", RS_SETTING_TEXT, NULL, NULL, false, "Connection",
               "The connection to read from. Default: the target's"},
     .when = &rs_for_sql},
    {.about = {"table", RS_SETTING_TABLE, NULL, NULL, false, "Table",
               "The table to read, instead of a query"},
     .when = &rs_for_sql},
    {.about = {"qualification", RS_SETTING_QUALIFICATION, NULL, NULL, false, "Only where",
               "Which entries of an AR System form to read. Default: all"},
     .when = &rs_for_sql},
    {.about = {RS_CONTENT, RS_SETTING_TEXT, NULL, NULL, false, "Query",
               "The query to run, instead of a table"},
     .is_sql = true,
     .when = &rs_for_sql},
};

static const rs_setting_entry field[] = {
    {.about = {"name", RS_SETTING_TEXT, NULL, NULL, true, "Name", "The field's name"}},
    {.about = {"start", RS_SETTING_NUMBER, NULL, NULL, true, "Start",
               "The position of the field's first character, counting from 1"},
     .when = &rs_for_fixed,
     .least = 1},
    {.about = {"width", RS_SETTING_NUMBER, NULL, NULL, true, "Width", "The width in characters"},
     .when = &rs_for_fixed,
     .least = 1},
};

static const rs_setting_entry remote[] = {
    {.about = {"user", RS_SETTING_TEXT, NULL, NULL, false, "User", "The user name to log in with"}},
    {.about = {"password", RS_SETTING_TEXT, NULL, NULL, false, "Password",
               "${NAME} of a variable with the password, or with the key file's passphrase"},
     .is_secret = true},
    {.about = {"token", RS_SETTING_TEXT, NULL, NULL, false, "Token",
               "For HTTPS: ${NAME} of a variable with a token"},
     .is_secret = true},
    {.about = {"token-header", RS_SETTING_TEXT, NULL, NULL, false, "Token header",
               "The token's header, such as X-API-Key. Default: Authorization: Bearer"}},
    {.about = {"ca-file", RS_SETTING_PATH, NULL, NULL, false, "CA file",
               "For HTTPS: the certificates to trust, instead of the system's"}},
    {.about = {"key-file", RS_SETTING_PATH, NULL, NULL, false, "Key file",
               "For SFTP: the private key to log in with"}},
    {.about = {"known-hosts", RS_SETTING_PATH, NULL, NULL, false, "Known hosts",
               "For SFTP: the file with the server's host key. Default: ~/.ssh/known_hosts"}},
    {.about = {"retries", RS_SETTING_NUMBER, NULL, "3", false, "Retries",
               "The number of retries after a temporary failure"}},
    {.about = {"timeout", RS_SETTING_NUMBER, NULL, "3600", false, "Time limit",
               "The time limit for each download attempt, in seconds"},
     .least = 1},
};

static const rs_setting_entry cell[] = {
    {.about = {"value", RS_SETTING_TEXT, NULL, NULL, false, "Value",
               "The cell's text; without it the cell is NULL"}},
};

static const rs_setting_entry derive[] = {
    {.about = {"name", RS_SETTING_TEXT, NULL, NULL, true, "Name",
               "The field's name. It hides a source field of that name"}},
    {.about = {RS_CONTENT, RS_SETTING_EXPRESSION, NULL, NULL, true, "Formula",
               "The expression that computes the field"}},
};

static const rs_setting_entry require[] = {
    {.about = {"name", RS_SETTING_TEXT, NULL, NULL, true, "Name",
               "The rule's name in rejects and counts"}},
    {.about = {"else", RS_SETTING_CHOICE, rs_else_choices, "reject", false, "When it is broken",
               "What to do with a row that breaks the rule"}},
    {.about = {RS_CONTENT, RS_SETTING_EXPRESSION, NULL, NULL, true, "Condition",
               "A row for which this is false or NULL breaks the rule"}},
};

static const rs_setting_entry filter[] = {
    {.about = {RS_CONTENT, RS_SETTING_EXPRESSION, NULL, NULL, true, "Filter",
               "Rows for which this is false are skipped"}},
};

static const rs_setting_entry unique[] = {
    {.about = {"keep", RS_SETTING_CHOICE, rs_keep_choices, "last", false, "Key repeats in source",
               "Which row to keep when a key repeats"},
     .always_saved = true},
    {.about = {"per", RS_SETTING_FIELD, NULL, NULL, false, "Within each",
               "Remove duplicates separately for each value of this field"}},
};

static const rs_setting_entry key[] = {
    {.about = {"field", RS_SETTING_FIELD, NULL, NULL, true, "Field", "One field of the key"}},
};

static const rs_setting_entry target[] = {
    {.about = {"table", RS_SETTING_TABLE, NULL, NULL, true, "Table", "The table to load"}},
    {.about = {"mode", RS_SETTING_CHOICE, rs_mode_choices, "update", false, "Mode",
               "What to do with new and matched rows. Required with child tables"},
     .implied = rs_implied_mode},
    {.about = {"compare", RS_SETTING_CHOICE, rs_compare_choices, "checksum", false,
               "Detect changes", "How to detect that a matched row has changed"},
     .when = &rs_for_updating},
    {.about = {"checksum-column", RS_SETTING_COLUMN, NULL, NULL, false, "Checksum column",
               "The checksum's column, or none. Default: row_checksum or C304412001"}},
    {.about = {"multi-match", RS_SETTING_CHOICE, rs_multi_match_choices, "error", false,
               "Several targets match", "What to do when several rows match"},
     .when = &rs_for_matching},
    {.about = {"alternate-table", RS_SETTING_TABLE, NULL, NULL, false, "Compare against",
               "The table to match against. New and changed rows are staged in the target"},
     .when = &rs_for_matching},
    {.about = {"reuse-pending", RS_SETTING_FLAG, rs_flag_choices, "no", false, "Reuse pending",
               "Compare with the newest matching staged row, if there is one"},
     .when = &rs_for_staging},
};

static const rs_setting_entry flow[] = {
    {.about = {RS_CONTENT, RS_SETTING_EXPRESSION, NULL, NULL, true, "Flow",
               "Returns \"upsert\", \"insert\", \"update\", \"delete\" or \"skip\" for each row"}},
};

static const rs_setting_entry match[] = {
    {.about = {"by", RS_SETTING_CHOICE, rs_by_choices, "qualification", false, "Match by",
               "How the stored row is found"},
     .when = &rs_for_root},
    {.about = {RS_CONTENT, RS_SETTING_QUALIFICATION, NULL, NULL, true, "Qualification",
               "The condition that finds the stored rows for a source row"},
     .when = &rs_for_qualification},
    {.about = {"empty-key", RS_SETTING_CHOICE, rs_empty_key_choices, "reject", false,
               "Key is empty", "What to do with a row whose key fields are all NULL"},
     .when = &rs_for_qualification},
    {.about = {"prefix", RS_SETTING_TEXT, NULL, NULL, false, "ID prefix",
               "The prefix of each new request ID"},
     .when = &rs_for_request_id},
};

static const rs_setting_entry map[] = {
    {.about = {"from", RS_SETTING_FIELD, NULL, NULL, false, "Source field",
               "The field to load into the column, instead of a formula"}},
    {.about = {"formula", RS_SETTING_EXPRESSION, NULL, NULL, false, "Formula",
               "The expression to load into the column, instead of a field"}},
    {.about = {"to", RS_SETTING_COLUMN, NULL, NULL, true, "Target column", "The column to load"}},
    {.about = {"type", RS_SETTING_CHOICE, rs_type_choices, NULL, false, "Convert as",
               "The type to convert to. Default: from the column's type"},
     .implied = rs_implied_type,
     .always_saved = true},
    {.about = {"format", RS_SETTING_TEXT, NULL, NULL, false, "Format",
               "A strptime format for a date; base64, hex or file for an attachment"},
     .when = &rs_for_formats},
    {.about = {"decimal", RS_SETTING_CHARACTER, NULL, ".", false, "Decimal mark",
               "The decimal separator"},
     .when = &rs_for_numbers},
    {.about = {"grouping", RS_SETTING_CHARACTER, NULL, NULL, false, "Grouping mark",
               "The thousands separator"},
     .when = &rs_for_numbers},
    {.about = {"currency", RS_SETTING_TEXT, NULL, NULL, false, "Currency sign",
               "A currency sign or code to remove from before or after a number"},
     .when = &rs_for_numbers},
    {.about = {"negative", RS_SETTING_CHOICE, rs_negative_choices, "minus", false, "Negatives",
               "How a negative number may be written"},
     .when = &rs_for_numbers},
    {.about = {"zone", RS_SETTING_TEXT, NULL, NULL, false, "Time zone",
               "The IANA zone of local times, such as Europe/Berlin. They are stored as UTC"},
     .when = &rs_for_datetimes},
    {.about = {"repeated-hour", RS_SETTING_CHOICE, rs_repeated_hour_choices, "reject", false,
               "Repeated hour", "How to read a local time that occurs twice"},
     .when = &rs_for_zones},
    {.about = {"guarded", RS_SETTING_FLAG, rs_flag_choices, "no", false, "Guarded values",
               "Read =\"007\", as written for a spreadsheet, as 007"}},
    {.about = {"default", RS_SETTING_TEXT, NULL, NULL, false, "Default",
               "Replaces NULL, before conversion"}},
    {.about = {"empty", RS_SETTING_CHOICE, rs_empty_choices, "null", false, "When empty",
               "What to do when the value is NULL"}},
    {.about = {"not-found", RS_SETTING_CHOICE, rs_not_found_choices, "reject", false,
               "Lookup fails", "What to do when DBLOOKUP or XREFLOOKUP finds nothing"},
     .when = &rs_for_formulas},
    {.about = {"checksum", RS_SETTING_FLAG, rs_flag_choices, "yes", false, "In checksum",
               "Include this column when detecting changes"},
     .when = &rs_for_updated,
     .implied = rs_implied_checksum},
    {.about = {"update", RS_SETTING_FLAG, rs_flag_choices, "yes", false, "Written on update",
               "Write this column on updates as well as on inserts"},
     .implied = rs_implied_update},
    {.about = {"create", RS_SETTING_FLAG, rs_flag_choices, "no", false, "Add the column",
               "Have rowsmith prepare add the column if it is missing"}},
    {.about = {"alternate", RS_SETTING_COLUMN, NULL, NULL, false, "Alternate column",
               "The column's name in the alternate table, if it differs"},
     .when = &rs_for_staging},
};

static const rs_setting_entry option[] = {
    {.about = {"label", RS_SETTING_TEXT, NULL, NULL, true, "Label",
               "The label in the source; case-insensitive"}},
    {.about = {"value", RS_SETTING_TEXT, NULL, NULL, true, "Stored as", "The value to store"},
     .may_be_empty = true},
};

static const rs_setting_entry xref[] = {
    {.about = {"label", RS_SETTING_TEXT, NULL, NULL, true, "Label",
               "The name that lookups use for this cross reference"}},
    {.about = {"from", RS_SETTING_FIELD, NULL, NULL, true, "Source key",
               "The field that is paired with the row's primary key"}},
    {.about = {"side", RS_SETTING_CHOICE, rs_side_choices, NULL, false, "Side",
               "The source's side in the two-way table. Default: one-way"}},
};

static const rs_setting_entry missing[] = {
    {.about = {"action", RS_SETTING_CHOICE, rs_action_choices, NULL, true, "Action",
               "What to do with stored rows that are missing from the source"}},
    {.about = {"column", RS_SETTING_COLUMN, NULL, NULL, true, "Mark column",
               "The column to set in a vanished row"},
     .when = &rs_for_marking},
    {.about = {"value", RS_SETTING_TEXT, NULL, NULL, true, "Mark value", "The value to set it to"},
     .when = &rs_for_mark_values,
     .may_be_empty = true},
    {.about = {"formula", RS_SETTING_EXPRESSION, NULL, NULL, false, "Mark formula",
               "An expression to use instead of a value. It is cleared if the row returns"},
     .when = &rs_for_marking},
    {.about = {"limit", RS_SETTING_LIMIT, NULL, "10%", false, "At most",
               "Stop the run if more rows than this have vanished"}},
    {.about = {RS_CONTENT, RS_SETTING_QUALIFICATION, NULL, NULL, false, "Only where",
               "Only rows that meet this condition can vanish"}},
};

static const rs_setting_entry versions[] = {
    {.about = {"start-column", RS_SETTING_COLUMN, NULL, NULL, true, "Start column",
               "The column for the time from which a version is valid"}},
    {.about = {"end-column", RS_SETTING_COLUMN, NULL, NULL, true, "End column",
               "The column for the time at which a version was closed"}},
    {.about = {"current-column", RS_SETTING_COLUMN, NULL, NULL, false, "Current column",
               "A column that is true in the open version and false in the others"}},
    {.about = {"open-end", RS_SETTING_TEXT, NULL, NULL, false, "Open end",
               "The end of an open version, such as 9999-12-31. Default: NULL"}},
    {.about = {"at", RS_SETTING_EXPRESSION, NULL, NULL, false, "Takes effect at",
               "When a change takes effect. Default: $TIMESTAMP$, or $DATE$ for dates"}},
};

static const rs_setting_entry statements[] = {
    {.about = {RS_CONTENT, RS_SETTING_TEXT, NULL, NULL, true, "SQL",
               "Statements to run in the target database, separated by semicolons"},
     .is_sql = true},
};

static const rs_setting_entry child[] = {
    {.about = {"table", RS_SETTING_TABLE, NULL, NULL, true, "Table", "The child table"}},
    {.about = {"each", RS_SETTING_FIELD, NULL, NULL, false, "For each",
               "The path of the repeating element. Default: one child row"},
     .when = &rs_for_documents},
    {.about = {"history", RS_SETTING_FLAG, rs_flag_choices, "no", false, "History",
               "Insert only; never update or delete in this table"}},
};

static const rs_setting_entry link[] = {
    {.about = {"parent", RS_SETTING_COLUMN, NULL, NULL, true, "Parent column",
               "The column of the parent's row that is copied"}},
    {.about = {"to", RS_SETTING_COLUMN, NULL, NULL, true, "Child column",
               "The child's column that receives it"}},
};

static const rs_setting_entry guard[] = {
    {.about = {"min-rows", RS_SETTING_NUMBER, NULL, NULL, false, "Minimum rows",
               "Stop the run if the source has fewer rows than this"},
     .most = INT64_MAX},
    {.about = {"max-age", RS_SETTING_DURATION, NULL, NULL, false, "Maximum age",
               "Stop the run if the newest file is older than this, such as 26h"},
     .when = &rs_for_files},
    {.about = {"max-updated", RS_SETTING_LIMIT, NULL, NULL, false, "Maximum updated",
               "Stop the run if it updates more than this count or percentage of the rows read"}},
};

static const rs_setting_entry commit[] = {
    {.about = {"size", RS_SETTING_NUMBER, NULL, NULL, false, "Commit every",
               "Source rows per batch. Default: the whole run is one transaction"},
     .least = 1,
     .most = INT64_MAX},
    {.about = {"fallback", RS_SETTING_FLAG, rs_flag_choices, "yes", false, "Retry row by row",
               "Reject only the rows that the database refuses, rather than stop"}},
    {.about = {"threads", RS_SETTING_NUMBER, NULL, "2", false, "Writers",
               "Maximum writer connections to a server"},
     .least = 1},
    {.about = {"queue", RS_SETTING_NUMBER, NULL, "6000", false, "Read ahead",
               "Maximum rows read ahead of the writers"},
     .least = 1},
    {.about = {"two-phase", RS_SETTING_FLAG, rs_flag_choices, "no", false, "Two-phase commit",
               "Commit all writers' transactions atomically"}},
    {.about = {"timeout", RS_SETTING_NUMBER, NULL, "10", false, "Timeout",
               "Minutes after which a dead run's in-doubt transactions are rolled back"}},
};

static const rs_setting_entry rejects[] = {
    {.about = {"path", RS_SETTING_PATH, NULL, NULL, false, "Rejects file",
               "The file for rejected rows. Default: a dated file in the job's folder"}},
    {.about = {"limit", RS_SETTING_LIMIT, NULL, NULL, false, "Stop after",
               "Stop the run if more than this many rows are rejected; 0 in replace mode"}},
};

static const rs_setting_entry journal[] = {
    {.about = {"keep", RS_SETTING_NUMBER, NULL, "10", false, "Runs to keep",
               "How many runs can be undone"},
     .least = 1},
};

static const rs_setting_entry local_state[] = {
    {.about = {"path", RS_SETTING_PATH, NULL, "rowsmith-state.db", false, "State file",
               "The SQLite file for checkpoints and cross references"}},
};

static const rs_setting_entry run_log[] = {
    {.about = {"late-after", RS_SETTING_DURATION, NULL, NULL, false, "Late after",
               "The job is late if no run has loaded its source for this long, such as 26h"}},
    {.about = {"path", RS_SETTING_PATH, NULL, "rowsmith-runs.db", false, "Log file",
               "The SQLite file of the log, which many jobs may share"}},
    {.about = {"keep", RS_SETTING_NUMBER, NULL, "400", false, "Logged runs",
               "How many of the job's runs the log keeps"},
     .least = 1},
};

static const rs_setting_entry sequence[] = {
    {.about = {"version", RS_SETTING_NUMBER, NULL, "1", false, "Version",
               "The version of the file's format"},
     .least = 1},
    {.about = {"name", RS_SETTING_TEXT, NULL, NULL, false, "Name",
               "Identifies the sequence's runs in the journal. Default: the file name"}},
};

static const rs_setting_entry listed_job[] = {
    {.about = {"path", RS_SETTING_PATH, NULL, NULL, true, "Job file",
               "The job file, relative to the sequence's folder"}},
};

static const rs_setting_entry define[] = {
    {.about = {"name", RS_SETTING_TEXT, NULL, NULL, true, "Name", "One of the job's variables"}},
    {.about = {"value", RS_SETTING_TEXT, NULL, NULL, true, "Value",
               "The variable's value. -D overrides it"},
     .may_be_empty = true},
};

static const rs_element_entry elements[] = {
    {.about = {"transformation", "Job", "The whole job", false},
     SETTINGS(transformation),
     CHILDREN("description", "variable", "connection", "source", "derive", "filter", "require",
              "unique", "before", "target", "after", "guard", "commit", "rejects", "journal", "log",
              "state")},
    {.about = {"description", "Description", "A free-text note", false},
     SETTINGS(description),
     .only_settings = true},
    {.about = {"variable", "Variable", "A value that can differ from run to run", true},
     SETTINGS(variable)},
    {.about = {"connection", "Connection", "A database: the target's, or a named one", true},
     SETTINGS(connection)},
    {.about = {"source", "Source", "Where the rows come from", false},
     SETTINGS(source),
     CHILDREN("remote", "field", "row")},
    {.about = {"remote", "Server", "How a source whose path is a URL is fetched", false},
     SETTINGS(remote),
     .when = &rs_for_files,
     .only_settings = true},
    {.about = {"field", "Field", "One field of a fixed-width file, or of the rows kept in the job",
               true},
     SETTINGS(field),
     .when = &rs_for_fields},
    {.about = {"row", "Row", "One row kept in the job", true},
     CHILDREN("cell"),
     .when = &rs_for_rows,
     .unbounded = true,
     .on_one_line = true},
    {.about = {"cell", "Cell", "One value of a row, in the order of the fields", true},
     SETTINGS(cell)},
    {.about = {"derive", "Derived field", "A field computed from other fields", true},
     SETTINGS(derive)},
    {.about = {"filter", "Filter", "Skips rows", false}, SETTINGS(filter)},
    {.about = {"require", "Rule", "A condition that each row must meet", true}, SETTINGS(require)},
    {.about = {"unique", "Repeated keys", "Keeps one source row for each key", false},
     SETTINGS(unique),
     CHILDREN("key")},
    {.about = {"key", "Key field", "Part of the key, instead of the qualification's fields", true},
     SETTINGS(key)},
    {.about = {"before", "SQL before", "Runs in the first transaction, before any row", true},
     SETTINGS(statements)},
    {.about = {"target", "Target", "Where the rows go, and how", false},
     SETTINGS(target),
     CHILDREN("flow", "match", "map", "xref", "child", "versions", "missing")},
    {.about = {"flow", "Flow", "Chooses what to do with each row", false}, SETTINGS(flow)},
    {.about = {"match", "Match", "Finds the stored row for a source row", false},
     SETTINGS(match),
     .when = &rs_for_matching},
    {.about = {"map", "Mapping", "Fills one column", true}, SETTINGS(map), CHILDREN("option")},
    {.about = {"option", "Label", "One label of an enum", true},
     SETTINGS(option),
     .when = &rs_for_enums,
     .unbounded = true},
    {.about = {"xref", "Cross reference", "Pairs a source key with the row's primary key", true},
     SETTINGS(xref)},
    {.about = {"child", "Child table", "Another table loaded from each document", true},
     SETTINGS(child),
     CHILDREN("link", "match", "map", "child")},
    {.about = {"link", "Link", "Links a child row to its parent", true}, SETTINGS(link)},
    {.about = {"versions", "Versions", "Keeps each version of a row, with its period", false},
     SETTINGS(versions),
     .when = &rs_for_vanished},
    {.about = {"missing", "Vanished rows", "Handles stored rows missing from the source", false},
     SETTINGS(missing),
     .when = &rs_for_vanished},
    {.about = {"after", "SQL after", "Runs in the last transaction, after every row", true},
     SETTINGS(statements)},
    {.about = {"guard", "Guards", "Stops a run whose source looks wrong", false},
     SETTINGS(guard),
     .only_settings = true},
    {.about = {"commit", "Commit", "Batches and writers", false},
     SETTINGS(commit),
     .only_settings = true},
    {.about = {"rejects", "Rejects", "Where rejected rows are written, and how many are allowed",
               false},
     SETTINGS(rejects),
     .only_settings = true},
    {.about = {"journal", "Journal", "Records each run so that it can be undone", false},
     SETTINGS(journal)},
    {.about = {"log", "Run log", "Records how each run went, for rowsmith status", false},
     SETTINGS(run_log)},
    {.about = {"sequence", "Sequence", "A file of its own: several jobs as one transaction", false},
     SETTINGS(sequence),
     CHILDREN("description", "job")},
    {.about = {"job", "Job", "One job of a sequence; they run in this order", true},
     SETTINGS(listed_job),
     CHILDREN("define")},
    {.about = {"define", "Definition", "Sets a variable for one job of a sequence", true},
     SETTINGS(define)},
    {.about = {"state", "State", "Where Rowsmith's tables go if the target cannot hold them",
               false},
     SETTINGS(local_state)},
};

const rs_element_entry *rs_element_entry_at(size_t index)
{
    return index < RS_COUNT(elements) ? &elements[index] : NULL;
}
