/* Resolving a job into a spec, and refusing one that is wrong. */
#include "job/spec.h"

#include "jobs.h"

#define HEAD                     CONNECTION CSV "\n"
#define JSON                     CONNECTION "<source type='json' path='in.json'/>\n"
#define WITH(attributes, inside) "<target table='t' " attributes ">" BY_ID inside "</target>"
#define LINK                     "<link parent='id' to='of'/>"

/* Takes the job. */
static rs_spec *spec_of(rs_job *job)
{
    rs_spec *spec = NULL;
    rs_error err;
    assert_ok(rs_spec_new(&spec, job, &err), &err);
    rs_job_free(job);
    return spec;
}

static void assert_refused(const char *where, const char *words)
{
    rs_job *job = NULL;
    rs_error err;
    rs_status status = rs_job_load(&job, "job.xml", &err);
    if (status == RS_OK)
        status = rs_job_validate(job, &err);
    rs_job_free(job);
    if (status != RS_EJOB)
        fail_msg("not refused: %s", words);
    assert_holds(strstr(err.hint, words) ? err.hint : err.message, words);
    assert_string_equal(err.where, where);
}

/* Each mistake is on line 3. */
static const char *const mistakes[][2] = {
    {HEAD "<tagret/>", "did you mean \"target\"?"},
    {HEAD "<map/>", "inside <target>"},
    {HEAD "<target\nmoed='update'/>", "did you mean \"mode\"?"},
    {HEAD WITH("mode='insert_only'", ""), "did you mean \"insert-only\"?"},
    {HEAD "<commit fallback='true'/>", "\"yes\" or \"no\""},
    {HEAD "<commit size='0'/>", "a whole number from 1"},
    {HEAD "<commit threads='99999999999999999999'/>", "a whole number"},
    {HEAD "<rejects limit='101%'/>", "percentage"},
    {HEAD "<commit>100</commit>", "cannot hold text"},
    {HEAD CSV, "only one <source>"},
    {HEAD "<filter>$a$ < 1</filter>", "&lt;"},
    {HEAD "<filter/>", "needs a filter"},
    {HEAD "<filter>'a' = 1</filter>", "column 1"},
    {CONNECTION CSV "<filter>\n$a$ = = 1\n</filter>", "column 7"},
    {CONNECTION CSV "<filter>$a$ = 1 OR\n$b$ = = 1</filter>", "column 7"},
    {HEAD CONNECTION TARGET, "without a name"},
    {HEAD "<connection name='x' url='oracle://u:p@h'/>", "url must be"},
    {HEAD "<commit size='${N}'/>", "-D N=VALUE"},
    {HEAD "<commit size='${N'/>", "$${"},
    {HEAD "<variable name='N' default='x'/><commit size='${N}'/>", "size=\"x\""},
    {HEAD "<variable name='N' default='${N}'/><commit size='${N}'/>", "back to itself"},
    {HEAD "<variable name='N'/><variable name='N'/>", "twice"},
    {CONNECTION "\n<source type='csv' path='a' sheet='s'/>", "only to xlsx"},
    {CONNECTION "\n<source type='xml' path='a'/>", "\"record\""},
    {CONNECTION "\n<source type='xml' path='a' record='r'/>" TARGET, "absolute"},
    {CONNECTION "\n<source type='csv' path='a' separator='\"'/>" TARGET, "quote"},
    {CONNECTION "\n<source type='sql' table='s'>SELECT 1</source>", "not both"},
    {CONNECTION "\n<source type='sql' table='s' connection='erp'/>" TARGET, "\"erp\""},
    {CONNECTION "<source type='rows'><field name='a'/>\n<row/></source>" TARGET, "0 cells"},
    {CONNECTION "\n<source type='csv' path='*.csv'/>" WITH("", "<missing action='delete'/>"),
     "files="},
    {HEAD "<target table='t'><map from='a' to='a'/></target>", "no <match>"},
    {HEAD "<target table='t'><match>\"a\" = $a$</match></target>", "names no column"},
    {HEAD "<target table='t'><match prefix='A'>'a' = 1</match></target>", "request-id"},
    {HEAD WITH("mode='append'", ""), "matches nothing"},
    {HEAD WITH("reuse-pending='yes'", ""), "alternate-table"},
    {HEAD WITH("alternate-table='t'", ""), "itself"},
    {HEAD WITH("alternate-table='u'", "<missing action='delete'/>"), "never written"},
    {HEAD WITH("alternate-table='u'", "<flow>IF($a$, \"delete\", $b$)</flow>"), "cannot delete"},
    {HEAD WITH("checksum-column='none'", ""), "compare=\"fields\""},
    {HEAD WITH("checksum-column='ID'", ""), "is the checksum column"},
    {HEAD WITH("", "<map from='a' to='ID'/>"), "mapped twice"},
    {HEAD WITH("", "<map to='a'/>"), "\"from\" or \"formula\""},
    {HEAD WITH("", "<map from='a' to='a' update='no' checksum='yes'/>"), "only on insert"},
    {HEAD WITH("", "<map from='a' to='a' type='text' decimal=','/>"), "only to numbers"},
    {HEAD WITH("", "<map formula='1' to='a' not-found='null'/>"), "with a lookup"},
    {HEAD WITH("", "<map formula='DBLOOKUP(1, \"erp\", \"t\", \"a\", \"b\")' to='a'/>"), "\"erp\""},
    {HEAD WITH("", "<missing action='mark' value='x'/>"), "\"column\""},
    {HEAD WITH("", "<missing action='delete'>'a' = $a$</missing>"), "source field"},
    {HEAD WITH("mode='update'", "<child table='u' each='x'>" LINK "</child>"), "json and xml"},
    {JSON WITH("", "<child table='u'>" LINK "</child>"), "state its mode"},
    {JSON WITH("mode='update'", "<child table='u'/>"), "no link"},
    {JSON WITH("mode='update'", "<child table='u'>" LINK LINK "</child>"), "filled twice"},
    {HEAD "<unique/><target table='t' mode='append'><map from='a' to='a'/></target>", "no key"},
};

static void each_mistake_is_named_with_its_line(void **state)
{
    (void)state;
    for (size_t i = 0; i < RS_COUNT(mistakes); i++) {
        write_job("job.xml", mistakes[i][0]);
        assert_refused("job.xml:3", mistakes[i][1]);
    }
}

static void a_file_that_is_no_job_is_named_for_what_it_is(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"<transformation new='' version='2'/>", "upgrade"},
        {"<!DOCTYPE a [<!ENTITY e 'x'>]><transformation/>", "DOCTYPE"},
        {"<transformation><info/></transformation>", "rowsmith import"},
        {"<orders/>", "not a job"},
        {"id,name\n", "XML"},
        {"<transformation name='caf\xe9'/>", "UTF-8"},
    };
    for (size_t i = 0; i < RS_COUNT(cases); i++) {
        write_file("job.xml", cases[i][0]);
        assert_refused("job.xml:1", cases[i][1]);
    }
}

static void write_repeated(const char *text, size_t count, const char *end)
{
    rs_buffer body = {0};
    while (count--)
        rs_buffer_text(&body, text);
    rs_buffer_text(&body, end);
    write_job("job.xml", rs_buffer_string(&body));
    rs_buffer_free(&body);
}

static void limits_are_named_and_far_lines_are_counted(void **state)
{
    (void)state;
    write_repeated("<child>", 1000, "");
    assert_refused("job.xml:2", "200");
    write_repeated("<variable/>", 2001, "");
    assert_refused("job.xml:2", "2,000");
    write_repeated("                ", RS_MIB / 4, "");
    assert_refused("job.xml", "4 MiB");
    write_repeated("\n", 70000, "<x/>");
    assert_refused("job.xml:70002", "<x>");
}

static void settings_reach_the_spec_with_their_defaults(void **state)
{
    (void)state;
    rs_spec *spec = spec_of(job_at(
        "night.xml", "<connection name='erp' url='postgresql:///erp' max-idle='0'/>" CONNECTION
                     "<source type='csv' path='./in.csv' separator='tab' quote='none' header='no' "
                     "null='NA|-' files='last'/>"
                     "<journal/><rejects limit='2.5%'/>" WITH(
                         "mode='update-only' compare='none' multi-match='all'",
                         "<map formula='$DATE$' to='a'/><map formula='UUID()' to='b'/>"
                         "<map formula='CONCAT($id$, UUID())' to='c' empty='keep'/>"
                         "<xref label='L' from='id' side='b'/><missing action='delete'/>")));
    const rs_map_spec *maps = spec->target.maps;
    assert_string_equal(spec->name, "night");
    assert_string_equal(spec->connections[0].url, "sqlite:shop.db");
    assert_int_equal(rs_spec_connection(spec, "erp")->max_idle, 0);
    assert_string_equal(spec->source.path, "in.csv");
    assert_string_equal(spec->source.separator, "\t");
    assert_string_equal(spec->source.quote, "");
    assert_string_equal(spec->source.nulls[1], "-");
    assert_true(spec->source.header == RS_HEADER_NONE && spec->source.files == RS_FILES_LAST);
    assert_true(spec->mode == RS_MODE_UPDATE_ONLY && spec->compare == RS_COMPARE_NONE);
    assert_true(spec->multi_match == RS_MULTI_ALL && spec->xrefs->side == RS_SIDE_B);
    assert_true(!maps[1].checksum && maps[1].update && !maps[2].checksum && !maps[2].update);
    assert_true(maps[3].checksum && maps[3].update && maps[3].empty == RS_EMPTY_KEEP);
    assert_true(spec->commit.size == 0 && spec->commit.fallback && spec->commit.queue == 6000);
    assert_true(spec->rejects_limit.is_percent && spec->rejects_limit.amount == 2.5);
    assert_true(spec->missing->limit.amount == 10 && spec->journal_keep == 10);
    rs_spec_free(spec);
}

static void the_types_are_listed_in_their_enums_order(void **state)
{
    (void)state;
    const rs_choice *types = rs_setting_find("map", "type")->choices;
    for (rs_type type = RS_TYPE_TEXT; type <= RS_TYPE_ATTACH; type++)
        assert_string_equal(types[type - RS_TYPE_TEXT].value, rs_type_name(type));
}

static void each_table_has_its_own_fields(void **state)
{
    (void)state;
    rs_spec *spec =
        spec_of(job_at("job.xml", JSON "<filter>$kind$ = $id$</filter>" WITH(
                                      "mode='delsert'",
                                      "<child table='u' each='lines'>" LINK
                                      "<map from='sku' to='a'/><map from='id' to='b'/></child>")));
    assert_int_equal(spec->shape.field_count, 2);
    assert_int_equal(spec->filter->args[1]->slot, spec->target.maps[0].value->slot);
    assert_string_equal(spec->shape.parts[0].each, "lines");
    assert_string_equal(spec->shape.parts[0].fields[spec->target.children->maps[1].value->slot],
                        "id");
    rs_spec_free(spec);
}

static void kept_rows_distinguish_null_from_empty(void **state)
{
    (void)state;
    rs_spec *spec = spec_of(job_at(
        "job.xml", CONNECTION "<source type='rows'><field name='id'/>\n"
                              "<row><cell value=''/></row>\n<row><cell/></row></source>" TARGET));
    assert_true(spec->source.cells[0].kind == RS_TEXT && spec->source.cells[1].kind == RS_NULL);
    assert_int_equal(spec->source.lines[1], 4);
    rs_spec_free(spec);
}

static void a_definition_beats_the_environment_which_beats_the_default(void **state)
{
    (void)state;
    for (uint64_t size = 1; size <= 3; size++) {
        rs_job *job =
            job_at("job.xml", HEAD TARGET "<commit size='${N}'/>"
                                          "<variable name='N' env='ROWSMITH_TEST_N' default='1'/>");
        if (size >= 2)
            setenv("ROWSMITH_TEST_N", "2", 1);
        if (size == 3)
            rs_job_define(job, "N", "3");
        rs_spec *spec = spec_of(job);
        assert_int_equal(spec->commit.size, size);
        rs_spec_free(spec);
    }
}

static void a_variable_stays_a_value_in_a_query_and_a_password(void **state)
{
    (void)state;
    rs_job *job =
        job_at("job.xml",
               "<connection url='postgresql://u:${V}@h/d'/><source type='sql'>"
               "-- it's ${V}\nSELECT '${V}', ${V}, 1-${N}, '$${V}' FROM \"${V}\"</source>" TARGET);
    rs_job_define(job, "V", "a'@\"");
    rs_job_define(job, "N", "-2");
    rs_spec *spec = spec_of(job);
    assert_string_equal(spec->connections->url, "postgresql://u:a%27%40%22@h/d");
    assert_string_equal(spec->source.query,
                        "-- it's \nSELECT 'a''@\"', 'a''@\"', 1- -2, '${V}' FROM \"a'@\"\"\"");
    rs_spec_free(spec);
}

static void overrides_start_at_the_current_folder_and_need_no_variables(void **state)
{
    (void)state;
    assert_int_equal(mkdir("a", 0700), 0);
    rs_job *job = job_at("a/job.xml", "<connection url='${URL}'/><rejects path='r.csv'/>"
                                      "<source type='csv' path='${FILE}' separator=';'/>" TARGET);
    rs_job_use_source(job, "${x}.csv");
    rs_job_use_database(job, "other.db");
    rs_spec *spec = spec_of(job);
    assert_string_equal(spec->source.path, "${x}.csv");
    assert_string_equal(spec->source.separator, ";");
    assert_string_equal(spec->connections->url, "sqlite:other.db");
    assert_string_equal(spec->rejects_path, "a/r.csv");
    rs_spec_free(spec);

    job = job_at("job.xml", CONNECTION "<source type='sql'>SELECT ${X}</source>" TARGET);
    rs_job_use_source(job, "rejects.csv");
    spec = spec_of(job);
    assert_true(spec->source.type == RS_SOURCE_CSV && !spec->source.query);
    rs_spec_free(spec);
}

static void the_jobs_folder_is_never_a_glob(void **state)
{
    (void)state;
    assert_int_equal(mkdir("[a]", 0700), 0);
    rs_spec *absent = spec_of(job_at("[a]/job.xml", HEAD WITH("", "<missing action='delete'/>")));
    write_file("[a]/in.csv", "");
    rs_spec *present = spec_of(load("[a]/job.xml"));
    assert_string_equal(absent->source.path, "\\[a]/in.csv");
    assert_string_equal(present->source.path, "[a]/in.csv");
    rs_spec_free(absent);
    rs_spec_free(present);
}

static bool same_digest(const char *a, const char *b)
{
    rs_spec *first = spec_of(job_at("job.xml", a)), *second = spec_of(job_at("job.xml", b));
    const bool same = memcmp(&first->digest, &second->digest, sizeof first->digest) == 0;
    rs_spec_free(first);
    rs_spec_free(second);
    return same;
}

static void the_digest_follows_only_what_bears_on_rows(void **state)
{
    (void)state;
    assert_true(
        same_digest(HEAD TARGET, "<!-- x --><connection url='sqlite:b'/><commit size='9'/>" WITH(
                                     "mode='update'", "") CSV "<rejects limit='1'/>"));
    assert_false(same_digest(HEAD TARGET, HEAD WITH("compare='none'", "")));
    assert_false(
        same_digest(HEAD TARGET "<variable name='N' default='1'/><filter>$a$ = ${N}</filter>",
                    HEAD TARGET "<variable name='N' default='2'/><filter>$a$ = ${N}</filter>"));
}

static void a_partial_spec_leaves_out_what_is_wrong(void **state)
{
    (void)state;
    rs_spec *spec = NULL;
    rs_error err;
    rs_job *job = job_at(
        "job.xml", "<source type='xml' path='a'/><filter>(</filter><target>"
                   "<map to='a'/><map from='b' to='b'/><match/></target><commit size='${N}'/>");
    assert_ok(rs_spec_new_partial(&spec, job, &err), &err);
    assert_true(!spec->filter && !spec->target.table && !spec->target.match);
    assert_int_equal(spec->target.map_count, 1);
    assert_null(rs_spec_connection(spec, ""));
    rs_spec_free(spec);
    rs_job_free(job);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(each_mistake_is_named_with_its_line),
        IN_FOLDER(a_file_that_is_no_job_is_named_for_what_it_is),
        IN_FOLDER(limits_are_named_and_far_lines_are_counted),
        IN_FOLDER(settings_reach_the_spec_with_their_defaults),
        cmocka_unit_test(the_types_are_listed_in_their_enums_order),
        IN_FOLDER(each_table_has_its_own_fields),
        IN_FOLDER(kept_rows_distinguish_null_from_empty),
        IN_FOLDER(a_definition_beats_the_environment_which_beats_the_default),
        IN_FOLDER(a_variable_stays_a_value_in_a_query_and_a_password),
        IN_FOLDER(overrides_start_at_the_current_folder_and_need_no_variables),
        IN_FOLDER(the_jobs_folder_is_never_a_glob),
        IN_FOLDER(the_digest_follows_only_what_bears_on_rows),
        IN_FOLDER(a_partial_spec_leaves_out_what_is_wrong),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
