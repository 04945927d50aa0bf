/* Make the job file's schema and reference pages from the settings table, and check that those in
 * docs/ are the same. With ROWSMITH_REGENERATE set, they are written instead. */
#include "job/table.h"

#include "unit.h"

#include <inttypes.h>
#include <stdio.h>

#ifndef DOCS_FOLDER
#define DOCS_FOLDER "docs"
#endif

static void add_schema_kind(rs_buffer *out, const rs_setting_entry *setting)
{
    static const char *const patterns[RS_SETTING_DURATION + 1] = {
        [RS_SETTING_NUMBER] = "[0-9]+",
        [RS_SETTING_LIMIT] = "[0-9]+|[0-9]+(\\.[0-9]*)?%",
        [RS_SETTING_DURATION] = "[0-9]+[smhd]",
        [RS_SETTING_CHARACTER] = ".",
        [RS_SETTING_URL] = "sqlite:.+|postgres(ql)?://.*",
    };
    const char *pattern = patterns[setting->about.kind];
    const rs_choice *choice = setting->about.choices;
    if (!pattern && !choice)
        return;
    rs_buffer_text(out, "      <xs:simpleType><xs:union memberTypes=\"with-variable\">\n");
    if (pattern)
        rs_buffer_format(out,
                         "        <xs:simpleType><xs:restriction base=\"xs:string\">\n"
                         "          <xs:pattern value=\"%s\"/>\n"
                         "        </xs:restriction></xs:simpleType>\n",
                         pattern);
    if (choice) {
        rs_buffer_text(out, "        <xs:simpleType><xs:restriction base=\"xs:string\">\n");
        for (; choice->value; choice++)
            rs_buffer_format(out, "          <xs:enumeration value=\"%s\"/>\n", choice->value);
        rs_buffer_text(out, "        </xs:restriction></xs:simpleType>\n");
    }
    rs_buffer_text(out, "      </xs:union></xs:simpleType>\n");
}

static void add_annotation(rs_buffer *out, int indent, const char *help)
{
    rs_buffer_format(out, "%*s<xs:annotation><xs:documentation>", indent, "");
    rs_buffer_format(out, strchr(help, '<') ? "<![CDATA[%s]]>" : "%s", help);
    rs_buffer_text(out, "</xs:documentation></xs:annotation>\n");
}

static void add_schema_element(rs_buffer *out, const rs_element_entry *element)
{
    rs_buffer_format(out, "\n  <xs:complexType name=\"%s\"%s>\n", element->about.name,
                     rs_setting_entry_find(element, RS_CONTENT) ? " mixed=\"true\"" : "");
    add_annotation(out, 4, element->about.help);
    if (element->children) {
        rs_buffer_text(out, "    <xs:choice minOccurs=\"0\" maxOccurs=\"unbounded\">\n");
        for (const char *const *child = element->children; *child; child++)
            rs_buffer_format(out, "      <xs:element name=\"%s\" type=\"%s\"/>\n", *child, *child);
        rs_buffer_text(out, "    </xs:choice>\n");
    }
    for (size_t i = 0; i < element->setting_count; i++) {
        const rs_setting_entry *setting = &element->settings[i];
        if (rs_setting_is_content(setting))
            continue;
        rs_buffer_format(out, "    <xs:attribute name=\"%s\"%s>\n", setting->about.name,
                         setting->about.required && !setting->when ? " use=\"required\"" : "");
        add_annotation(out, 6, setting->about.help);
        add_schema_kind(out, setting);
        rs_buffer_text(out, "    </xs:attribute>\n");
    }
    rs_buffer_text(out, "  </xs:complexType>\n");
}

/* How one kind of page marks things up. */
typedef struct {
    const char *code_on, *code_off;
    const char *special; /* Characters that need a backslash. */
} style;

static void add_words(rs_buffer *out, const style *page, const char *words)
{
    for (; *words; words++)
        rs_buffer_format(out, "%s%c", strchr(page->special, *words) ? "\\" : "", *words);
}

static void add_code(rs_buffer *out, const style *page, const char *before, const char *code)
{
    rs_buffer_format(out, "%s%s%s%s", before, page->code_on, code, page->code_off);
}

static void add_conditions(rs_buffer *out, const style *page, const rs_condition *when)
{
    for (; when; when = when->also) {
        rs_buffer_text(out, " It ");
        add_words(out, page, when->why);
        rs_buffer_byte(out, '.');
    }
}

static void add_element_words(rs_buffer *out, const style *page, const rs_element_entry *element)
{
    add_words(out, page, element->about.help);
    rs_buffer_text(out, element->about.repeats ? ". It may repeat." : ".");
    add_conditions(out, page, element->when);
    for (const char *const *child = element->children; child && *child; child++)
        add_code(out, page,
                 child == element->children ? " It holds "
                 : child[1]                 ? ", "
                                            : " and ",
                 *child);
    rs_buffer_text(out, element->children ? ".\n" : "\n");
}

static void add_values(rs_buffer *out, const style *page, const rs_setting_entry *setting)
{
    static const char *const kinds[RS_SETTING_DURATION + 1] = {
        [RS_SETTING_TEXT] = "text",
        [RS_SETTING_NUMBER] = "a number",
        [RS_SETTING_LIMIT] = "rows, or a percentage",
        [RS_SETTING_DURATION] = "a duration",
        [RS_SETTING_CHARACTER] = "a character",
        [RS_SETTING_PATH] = "a path",
        [RS_SETTING_URL] = "a URL",
        [RS_SETTING_FIELD] = "a field",
        [RS_SETTING_TABLE] = "a table",
        [RS_SETTING_COLUMN] = "a column",
        [RS_SETTING_EXPRESSION] = "an expression",
        [RS_SETTING_QUALIFICATION] = "an expression with columns",
    };
    const char *kind = kinds[setting->about.kind];
    const rs_choice *choices = setting->about.choices;
    rs_buffer_text(out, kind ? kind : "");
    if (setting->about.kind == RS_SETTING_NUMBER)
        rs_buffer_format(out, " from %" PRId64, setting->least);
    for (size_t i = 0; choices && choices[i].value; i++)
        add_code(out, page,
                 !kind && i == 0        ? ""
                 : choices[i + 1].value ? ", "
                                        : " or ",
                 choices[i].value);
    if (setting->about.required)
        rs_buffer_text(out, "; required");
    if (setting->about.fallback)
        add_code(out, page, "; default ", setting->about.fallback);
}

static void add_meaning(rs_buffer *out, const style *page, const rs_setting_entry *setting,
                        const char *line_break)
{
    add_words(out, page, setting->about.help);
    rs_buffer_byte(out, '.');
    add_conditions(out, page, setting->when);
    for (const rs_choice *choice = setting->about.choices; choice && choice->value; choice++) {
        if (!*choice->help)
            continue;
        add_code(out, page, line_break, choice->value);
        rs_buffer_text(out, ": ");
        add_words(out, page, choice->help);
        rs_buffer_byte(out, '.');
    }
}

static void add_name(rs_buffer *out, const style *page, const rs_setting_entry *setting)
{
    if (rs_setting_is_content(setting))
        rs_buffer_text(out, "(its text)");
    else
        add_code(out, page, "", setting->about.name);
}

static void add_markdown_element(rs_buffer *out, const rs_element_entry *element)
{
    static const style page = {"`", "`", "|<$"};
    rs_buffer_format(out, "\n### `<%s>`\n\n", element->about.name);
    add_element_words(out, &page, element);
    if (element->setting_count)
        rs_buffer_text(out, "\n| Setting | Takes | Meaning |\n|---|---|---|\n");
    for (size_t i = 0; i < element->setting_count; i++) {
        rs_buffer_text(out, "| ");
        add_name(out, &page, &element->settings[i]);
        rs_buffer_text(out, " | ");
        add_values(out, &page, &element->settings[i]);
        rs_buffer_text(out, " | ");
        add_meaning(out, &page, &element->settings[i], "<br>");
        rs_buffer_text(out, " |\n");
    }
}

static void add_manual_element(rs_buffer *out, const rs_element_entry *element)
{
    static const style page = {"\\fB", "\\fR", "-"};
    rs_buffer_format(out, ".SS <%s>\n", element->about.name);
    add_element_words(out, &page, element);
    for (size_t i = 0; i < element->setting_count; i++) {
        rs_buffer_text(out, ".TP\n");
        add_name(out, &page, &element->settings[i]);
        rs_buffer_text(out, ": ");
        add_values(out, &page, &element->settings[i]);
        rs_buffer_byte(out, '\n');
        add_meaning(out, &page, &element->settings[i], "\n.br\n");
        rs_buffer_byte(out, '\n');
    }
}

/* Remake what lies between the file's two marked lines. */
static void check(const char *path, void (*add_element)(rs_buffer *, const rs_element_entry *))
{
    rs_buffer old = {0}, made = {0};
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    old.length = fread(rs_buffer_room(&old, RS_MIB), 1, RS_MIB, file);
    fclose(file);
    const char *text = rs_buffer_string(&old);
    const char *start = strchr(strstr(text, "Made from the settings table"), '\n') + 1;
    const char *end = memrchr(text, '\n', (size_t)(strstr(text, "End of the made part") - text));
    rs_buffer_add(&made, text, (size_t)(start - text));
    for (size_t i = 0; rs_element_entry_at(i); i++)
        add_element(&made, rs_element_entry_at(i));
    rs_buffer_text(&made, end + 1);
    if (getenv("ROWSMITH_REGENERATE")) {
        assert_non_null(file = fopen(path, "w"));
        fputs(rs_buffer_string(&made), file);
        assert_int_equal(fclose(file), 0);
    } else if (strcmp(rs_buffer_string(&made), text) != 0) {
        fail_msg("%s is stale: run this test with ROWSMITH_REGENERATE=1", path);
    }
    rs_buffer_free(&old);
    rs_buffer_free(&made);
}

static void the_schema_follows_the_table(void **state)
{
    (void)state;
    check(DOCS_FOLDER "/rowsmith-job.xsd", add_schema_element);
}

static void the_reference_page_follows_the_table(void **state)
{
    (void)state;
    check(DOCS_FOLDER "/job-file.md", add_markdown_element);
}

static void the_manual_page_follows_the_table(void **state)
{
    (void)state;
    check(DOCS_FOLDER "/man/rowsmith-job.5", add_manual_element);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_schema_follows_the_table),
        cmocka_unit_test(the_reference_page_follows_the_table),
        cmocka_unit_test(the_manual_page_follows_the_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
