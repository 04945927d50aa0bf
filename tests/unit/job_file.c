/* Loading, editing and saving job files. */
#include "job/table.h"

#include "jobs.h"

static void assert_text(const rs_job *job, const char *expected)
{
    char *text = rs_job_text(job);
    assert_string_equal(text, expected);
    free(text);
}

static void save(rs_job *job, const char *path)
{
    rs_error err;
    assert_ok(rs_job_save(job, path, &err), &err);
}

static rs_element *top(const rs_job *job, const char *name)
{
    return rs_element_child(rs_job_root(job), name);
}

static void a_tidy_file_is_saved_as_it_was(void **state)
{
    (void)state;
    static const char text[] =
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
        "<?xml-model href=\"rowsmith-job.xsd\"?>\n"
        "<!--before-->\n"
        "<transformation version=\"1\" xmlns:xsi=\"http://www.w3.org/2001/XMLSchema-instance\""
        " xsi:noNamespaceSchemaLocation=\"a&amp;b.xsd\">\n"
        "  <source type=\"rows\">\n"
        "    <field name=\"a\"/> <!-- beside -->\n"
        "    <row><cell value=\"\"/><cell/></row>\n"
        "  </source>\n"
        "\n"
        "  <!-- above -->\n"
        "  <target table=\"t\" mode=\"update\">\n"
        "    <match><![CDATA['a' < $a$]]></match>\n"
        "    <map formula='\"x\"' to=\"b\"/>\n"
        "    <map formula=\"$TIMESTAMP$\" to=\"c\" checksum=\"yes\"/>\n"
        "    <child table=\"u\"/>\n"
        "    <!-- last -->\n"
        "  </target>\n"
        "  <journal/>\n"
        "</transformation>\n"
        "<!-- after -->\n";
    write_file("job.xml", text);
    rs_job *job = load("job.xml");
    rs_job *copy = rs_job_copy(job);
    assert_string_equal(rs_element_comment(top(job, "target")), "above");
    rs_job_free(job);
    assert_text(copy, text);
    rs_job_free(copy);
}

static void defaults_are_left_out(void **state)
{
    (void)state;
    rs_job *job = job_at("job.xml", "<target table='t' mode='update' compare='checksum'>"
                                    "<map formula='UUID()' to='a' checksum='no' update='no'/>"
                                    "</target><commit fallback='yes' threads='2'/>");
    assert_text(job, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                     "<transformation version=\"1\">\n"
                     "  <target table=\"t\">\n"
                     "    <map formula=\"UUID()\" to=\"a\"/>\n"
                     "  </target>\n"
                     "</transformation>\n");
    rs_job_free(job);
}

static const char *random_text(rs_buffer *out, uint64_t *seed)
{
    static const char *const pieces[] = {"a", "é",  " ", "\n", "\r", "\t", "<", "&",   "]]>",
                                         "'", "\"", "-", "--", "7",  "%",  "$", "${V}"};
    out->length = 0;
    for (uint64_t count = random_below(seed, 5); count > 0; count--)
        rs_buffer_text(out, pieces[random_below(seed, RS_COUNT(pieces))]);
    return rs_buffer_string(out);
}

static void fill_at_random(rs_element *element, uint64_t *seed, int depth)
{
    const char *name = rs_element_name(element);
    const rs_setting *setting;
    const rs_element_type *type;
    rs_buffer text = {0};
    rs_error err;
    for (size_t i = 0; (setting = rs_setting_at(name, i)); i++) {
        const bool chosen = setting->choices && random_below(seed, 2);
        if (random_below(seed, 2) && strcmp(setting->name, "version") != 0)
            rs_element_set(element, setting->name,
                           chosen ? setting->choices->value : random_text(&text, seed), &err);
    }
    if (random_below(seed, 4) == 0)
        rs_element_set_comment(element, random_text(&text, seed));
    rs_buffer_free(&text);
    for (size_t i = 0; depth < 4 && (type = rs_element_type_at(name, i)); i++)
        for (uint64_t count = random_below(seed, 3); count > 0; count--)
            fill_at_random(rs_element_add(element, type->name), seed, depth + 1);
}

static void assert_same_settings(const rs_element *saved, const rs_element *loaded)
{
    const rs_setting *setting;
    assert_int_equal(rs_element_line(saved), rs_element_line(loaded));
    for (size_t i = 0; (setting = rs_setting_at(rs_element_name(saved), i)); i++) {
        const char *a = rs_element_value(saved, setting->name);
        const char *b = rs_element_value(loaded, setting->name);
        assert_string_equal(a ? a : "(none)", b ? b : "(none)");
    }
    const rs_element *other = rs_element_child(loaded, NULL);
    for (const rs_element *e = rs_element_child(saved, NULL); e; e = rs_element_next(e, NULL)) {
        if (rs_element_line(e)) {
            assert_same_settings(e, other);
            other = rs_element_next(other, NULL);
        }
    }
    assert_null(other);
}

static void any_job_comes_back_from_its_file_unchanged(void **state)
{
    (void)state;
    for (uint64_t round = 0; round < 100; round++) {
        uint64_t seed = round;
        rs_job *job = rs_job_new();
        fill_at_random(rs_job_root(job), &seed, 0);
        save(job, "job.xml");
        rs_job *loaded = load("job.xml");
        char *text = rs_job_text(job);
        assert_text(loaded, text);
        assert_same_settings(rs_job_root(job), rs_job_root(loaded));
        free(text);
        rs_job_free(loaded);
        rs_job_free(job);
    }
}

static void a_save_keeps_the_mode_and_the_link(void **state)
{
    (void)state;
    struct stat info;
    rs_job_free(job_at("real.xml", CSV));
    assert_int_equal(chmod("real.xml", 0640) | symlink("real.xml", "job.xml"), 0);
    rs_job *job = load("job.xml");
    rs_element_add(rs_job_root(job), "journal");
    save(job, "job.xml");
    rs_job_free(job);
    assert_int_equal(lstat("job.xml", &info), 0);
    assert_true(S_ISLNK(info.st_mode));
    assert_int_equal(stat("real.xml", &info), 0);
    assert_int_equal(info.st_mode & 0777, 0640);
    job = load("real.xml");
    assert_non_null(top(job, "journal"));
    rs_job_free(job);
}

static void a_failed_save_leaves_the_job_where_it_was(void **state)
{
    (void)state;
    rs_error err;
    rs_job *job = job_at("job.xml", CSV);
    assert_int_equal(rs_job_save(job, "absent/job.xml", &err), RS_EIO);
    assert_string_equal(rs_job_path(job), "job.xml");
    assert_string_equal(rs_element_get(top(job, "source"), "path"), "in.csv");
    rs_job_free(job);
}

static void paths_name_the_same_files_from_another_folder(void **state)
{
    (void)state;
    static const char *const cases[][4] = {
        {"job.xml", "in.csv", "a/job.xml", "../in.csv"},
        {"job.xml", "./a/in.csv", "a/job.xml", "in.csv"},
        {"a/job.xml", "../in.csv", "job.xml", "in.csv"},
        {"a/job.xml", "x/*.csv", "b[1]/job.xml", "../a/x/*.csv"},
        {"b[1]/job.xml", "*.csv", "job.xml", "b\\[1]/*.csv"},
        {"b[1]/job.xml", "in.csv", "job.xml", "b[1]/in.csv"},
        {"job.xml", "-", "a/job.xml", "-"},
        {"job.xml", "/data/in.csv", "a/job.xml", "/data/in.csv"},
        {"job.xml", "${UNKNOWN}/in.csv", "a/job.xml", "${UNKNOWN}/in.csv"},
        {"job.xml", "${NAME}.csv", "a/job.xml", "../${NAME}.csv"},
    };
    assert_int_equal(mkdir("a", 0700) | mkdir("b[1]", 0700), 0);
    for (size_t i = 0; i < RS_COUNT(cases); i++) {
        rs_error err;
        rs_job *job = job_at(cases[i][0], "<variable name='NAME' default='in'/>" CSV);
        assert_ok(rs_element_set(top(job, "source"), "path", cases[i][1], &err), &err);
        save(job, cases[i][2]);
        assert_string_equal(rs_element_get(top(job, "source"), "path"), cases[i][3]);
        rs_job_free(job);
    }
}

static void a_typed_path_starts_at_the_current_folder(void **state)
{
    (void)state;
    rs_error err;
    assert_int_equal(mkdir("a", 0700), 0);
    rs_job *job = job_at("a/job.xml", CONNECTION);
    assert_ok(rs_element_set_path(top(job, "connection"), "url", "other.db", &err), &err);
    assert_string_equal(rs_element_get(top(job, "connection"), "url"), "sqlite:../other.db");
    rs_job_free(job);
}

static void a_password_is_neither_shown_nor_saved(void **state)
{
    (void)state;
    static const char *const bodies[] = {
        "<connection url='postgresql://u:secret@h/d'/>",
        "<connection url='postgresql://u:a@b/secret@h/d'/>",
        "<connection url='postgresql://h/d?user=u&amp;password=secret'/>",
        "<connection url='postgresql://u:${P}@h/d?sslpassword=secret&amp;port=1'/>",
        "<variable name='P' default='secret'/><connection url='postgresql://u:${P}@h/d'/>",
        "<variable name='U' default='postgres://u:secret@h'/><connection url='${U}'/>",
    };
    for (size_t i = 0; i < RS_COUNT(bodies); i++) {
        rs_error err;
        rs_job *job = job_at("job.xml", bodies[i]);
        char *text = rs_job_text(job);
        char *url = rs_element_resolve(top(job, "connection"), "url");
        assert_null(strstr(text, "secret"));
        assert_true(!url || !strstr(url, "secret"));
        assert_int_equal(rs_job_save(job, "copy.xml", &err), RS_EJOB);
        assert_holds(err.hint, "PGPASSWORD");
        assert_int_equal(access("copy.xml", F_OK), -1);
        free(text);
        free(url);
        rs_job_free(job);
    }
}

static void only_the_password_is_taken_from_a_url(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"postgresql://u:p@h:5/d", "postgresql://u@h:5/d"},
        {"postgresql://h:5/d?user=a@b", "postgresql://h:5/d?user=a@b"},
        {"postgresql://h/d?password=p&port=5", "postgresql://h/d?port=5"},
        {"postgresql://h/d?port=5&password=p", "postgresql://h/d?port=5"},
        {"postgresql://u:${P}@h/d", "postgresql://u:${P}@h/d"},
        {"sqlite:a:b@c.db", "sqlite:a:b@c.db"},
    };
    for (size_t i = 0; i < RS_COUNT(cases); i++) {
        char *url = rs_url_without_password(cases[i][0]);
        assert_string_equal(url, cases[i][1]);
        free(url);
    }
}

static void a_wrong_value_changes_nothing(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"source", "type", "cvs"},
        {"source", "path", "a\x01"},
        {"source", "path", "\xff"},
        {"connection", "url", "postgresql://u:secret@h"},
    };
    rs_job *job = job_at("job.xml", CONNECTION CSV);
    char *before = rs_job_text(job);
    for (size_t i = 0; i < RS_COUNT(cases); i++) {
        rs_error err;
        assert_int_equal(rs_element_set(top(job, cases[i][0]), cases[i][1], cases[i][2], &err),
                         RS_EJOB);
        assert_text(job, before);
    }
    free(before);
    rs_job_free(job);
}

static void pruning_drops_what_no_longer_applies(void **state)
{
    (void)state;
    rs_job *job = job_at("job.xml", "<source type='xlsx' path='a' separator=';' sheet='s'/>"
                                    "<target table='t' mode='append'>" BY_ID "</target>");
    assert_holds(rs_element_why_not(top(job, "source"), "separator"), "csv");
    assert_null(rs_element_why_not(top(job, "source"), "sheet"));
    rs_job_prune(job);
    assert_null(rs_element_get(top(job, "source"), "separator"));
    assert_string_equal(rs_element_get(top(job, "source"), "sheet"), "s");
    assert_string_equal(rs_element_name(rs_element_child(top(job, "target"), NULL)), "map");
    rs_job_free(job);
}

static void an_expression_is_checked_with_the_jobs_variables(void **state)
{
    (void)state;
    size_t offset = 0;
    rs_error err;
    rs_job *job = job_at("job.xml", "<variable name='N' default='1'/>");
    assert_ok(rs_expression_check(&offset, job, "'a' = ${N}", true, &err), &err);
    assert_int_equal(rs_expression_check(&offset, job, "1 + 'a'", false, &err), RS_EJOB);
    assert_int_equal(offset, 4);
    rs_job_free(job);
}

static void the_table_agrees_with_itself(void **state)
{
    (void)state;
    const rs_element_entry *element;
    for (size_t i = 0; (element = rs_element_entry_at(i)); i++) {
        for (const char *const *child = element->children; child && *child; child++)
            assert_non_null(rs_element_entry_find(*child));
        for (size_t s = 0; s < element->setting_count; s++) {
            const rs_setting_entry *setting = &element->settings[s];
            rs_error err;
            if (setting->about.fallback)
                assert_ok(rs_setting_check(setting, setting->about.fallback, NULL, &err), &err);
            for (const rs_condition *when = setting->when; when; when = when->also)
                assert_true(!when->setting || rs_setting_find(when->element, when->setting));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(a_tidy_file_is_saved_as_it_was),
        IN_FOLDER(defaults_are_left_out),
        IN_FOLDER(any_job_comes_back_from_its_file_unchanged),
        IN_FOLDER(a_save_keeps_the_mode_and_the_link),
        IN_FOLDER(a_failed_save_leaves_the_job_where_it_was),
        IN_FOLDER(paths_name_the_same_files_from_another_folder),
        IN_FOLDER(a_typed_path_starts_at_the_current_folder),
        IN_FOLDER(a_password_is_neither_shown_nor_saved),
        cmocka_unit_test(only_the_password_is_taken_from_a_url),
        IN_FOLDER(a_wrong_value_changes_nothing),
        IN_FOLDER(pruning_drops_what_no_longer_applies),
        IN_FOLDER(an_expression_is_checked_with_the_jobs_variables),
        cmocka_unit_test(the_table_agrees_with_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
