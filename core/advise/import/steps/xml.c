/* getXMLData, where each XPath is a plain path of names. */
#include "advise/import/ktr.h"

/* `xpath` as a job's path; NULL if it is more than names, "." and "..", and an attribute. */
static const char *plain_path(rs_ktr *ktr, const char *xpath)
{
    char *path = rs_arena_strdup(&ktr->arena, xpath);
    char *text = strstr(path, "/text()");
    if (text && !text[strlen("/text()")])
        *text = '\0';
    if (strpbrk(path, "[(*| ") || strstr(path, "//") || strstr(path, "::"))
        return NULL;
    rs_buffer out = {0};
    for (char *rest = path; rest;) {
        const char *name = strsep(&rest, "/");
        const char *colon = strchr(name, ':');
        if (strcmp(name, ".") != 0 || (!rest && !out.length))
            rs_buffer_format(&out, "%s%s%s", colon && *name == '@' ? "@" : "",
                             colon ? colon + 1 : name, rest ? "/" : "");
    }
    return rs_ktr_take_buffer(ktr, &out);
}

static void add_field(rs_ktr *ktr, const xmlNode *node)
{
    const char *name = rs_ktr_text(ktr, node, "name");
    const char *xpath = rs_ktr_text(ktr, node, "xpath");
    const char *path = strstr(xpath, "${") ? NULL : plain_path(ktr, xpath);
    if (!path || !*path || *path == '/' || rs_ktr_is(ktr, node, "result_type", "singlenode")) {
        rs_ktr_field field = rs_ktr_source_field(ktr, name);
        field.made_by = ktr->step;
        field.reason =
            rs_ktr_format(ktr, "\"%s\" is not the text at a plain path from the record", name);
        rs_ktr_add(ktr, name, field);
        return;
    }
    const bool is_attribute = rs_ktr_is(ktr, node, "element_type", "attribut") ||
                              rs_ktr_is(ktr, node, "element_type", "attribute");
    const char *last = basename(path);
    if (is_attribute && *last != '@')
        path = rs_ktr_format(ktr, "%.*s@%s", (int)(last - path), path, last);
    rs_ktr_add_file_field(ktr, node, path, true);
}

void rs_ktr_xml_input(rs_ktr *ktr, const xmlNode *step)
{
    static const rs_ktr_unsupported unsupported[] = {
        {"IsInFields", "takes its XML from another step"},
        {"usetoken", "puts fields into its XPaths"},
        {0},
    };
    rs_ktr_refuse_any(ktr, step, unsupported);
    rs_element *source = rs_ktr_file_source(ktr, step, "xml");
    const char *loop = rs_ktr_with_variables(ktr, step, "loopxpath");
    const char *record = plain_path(ktr, loop);
    if (!record || *record != '/')
        rs_ktr_refuse(ktr, "its loop XPath \"%s\" is not a plain path from the root", loop);
    rs_ktr_set(ktr, source, "record", record);
    for (const xmlNode *node = rs_ktr_find(step, "fields/field"); node; node = rs_ktr_next(node))
        add_field(ktr, node);
    rs_ktr_add_file_names(ktr, step);
    rs_ktr_note(ktr, "every text is trimmed, namespaces are ignored, and a record is rejected if a "
                     "path finds several values or only other elements");
}
