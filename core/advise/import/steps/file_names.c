/* Which files an input step reads, and the fields that name a row's file. */
#include "advise/import/ktr.h"

#include "job/variables.h"

/* The length of the group at `at`, with its parentheses. */
static size_t group_length(const char *at)
{
    size_t length = 0;
    for (long depth = 0; at[length] && (length == 0 || depth > 0); length++) {
        depth += (at[length] == '(') - (at[length] == ')');
        length += at[length] == '\\' && at[length + 1];
    }
    return length;
}

/* Take one character, class or variable off a regular expression. Gives its glob, or NULL. */
static const char *take_atom(rs_ktr *ktr, const char **at)
{
    const char *start = *at;
    if (*start == '(') {
        *at += group_length(start);
        return NULL;
    }
    if (*start == '\\' && start[1]) {
        *at += 2;
        return start[1] == 'd'            ? "[0-9]"
               : strchr("._- ", start[1]) ? rs_arena_copy(&ktr->arena, start + 1, 1)
                                          : NULL;
    }
    size_t length = rs_ktr_starts_with(start, "${") ? strcspn(start, "}")
                    : *start == '['                 ? strcspn(start, "]")
                                                    : 0;
    length += start[length] != '\0';
    while ((start[length] & 0xC0) == 0x80)
        length++;
    *at += length;
    if (length == 1 && strchr("^$.", *start))
        return *start == '.' ? "?" : "";
    return memchr(start, '\\', length) || strchr("*+?{", *start)
               ? NULL
               : rs_arena_copy(&ktr->arena, start, length);
}

/* Take an atom and its quantifier, and add their glob. False if that is only a "*" in their place.
 */
static bool take_piece(rs_ktr *ktr, rs_buffer *glob, const char **at)
{
    const char *atom = take_atom(ktr, at);
    const char *quantifier = *at;
    const size_t digits = *quantifier == '{' ? strspn(quantifier + 1, "0123456789") : 0;
    *at += digits ? strcspn(quantifier, "}") : 0;
    *at += digits && **at ? 1 : strspn(*at, "*+?");
    if (atom && (*at == quantifier || (digits && digits < 3 && quantifier[digits + 1] == '}'))) {
        for (long count = digits ? strtol(quantifier + 1, NULL, 10) : 1; count > 0; count--)
            rs_buffer_text(glob, atom);
        return true;
    }
    if (atom && *quantifier == '+')
        rs_buffer_text(glob, atom);
    if (!glob->length || glob->bytes[glob->length - 1] != '*')
        rs_buffer_byte(glob, '*');
    return atom && *atom == '?' && strchr("*+", *quantifier);
}

static const char *name_matches(rs_ktr *ktr, const char *mask)
{
    rs_ktr_note(ktr,
                "a glob cannot say all that its file masks do, so the other files that the glob "
                "finds are read too and need the same fields; the filter skips their rows");
    return rs_ktr_format(ktr, "MATCHES(FILENAME(), %s)", rs_ktr_pattern(ktr, mask, "", true));
}

/* A glob that finds at least the files that the regular expression `mask` does. */
static const char *glob_for(rs_ktr *ktr, const char *mask)
{
    rs_buffer pieces = {0};
    bool exact = true,
         any_name = rs_ktr_is_variable(mask) || strstr(mask, "(?i") || strstr(mask, "\\Q");
    for (const char *at = mask; *at;) {
        any_name |= *at == '|';
        exact &= take_piece(ktr, &pieces, &at);
    }
    const char *glob = rs_ktr_take_buffer(ktr, &pieces);
    if (!exact || any_name)
        rs_ktr_add_filter(ktr, name_matches(ktr, mask));
    if (!any_name && rs_has_variable(mask))
        rs_ktr_note(ktr,
                    "a variable in its file mask is part of a glob, not of a regular expression");
    return any_name ? "*" : glob;
}

const char *rs_ktr_listed_path(rs_ktr *ktr, const xmlNode *step)
{
    static const rs_ktr_unsupported unsupported[] = {
        {"accept_filenames", "takes its files from another step"},
        {"limit", "reads only the first rows"},
        {0},
    };
    rs_ktr_refuse_any(ktr, step, unsupported);
    const xmlNode *name = rs_ktr_find(step, "file/name");
    if (name && (rs_ktr_next(name) || rs_ktr_next(name->parent)))
        rs_ktr_refuse(ktr, "it lists several files; name them with one wildcard");
    const char *path = rs_ktr_path(ktr, rs_ktr_with_variables(ktr, name, ""));
    const char *mask = rs_ktr_with_variables(ktr, step, "file/filemask");
    const char *excluded = rs_ktr_with_variables(ktr, step, "file/exclude_filemask");
    if (!*mask && !*excluded)
        return path;
    rs_ktr_refuse_any(ktr, step,
                      (rs_ktr_unsupported[]){{"file/include_subfolders", "reads subfolders"}, {0}});
    if (*excluded)
        rs_ktr_add_filter(ktr, rs_ktr_format(ktr, "NOT %s", name_matches(ktr, excluded)));
    return rs_ktr_format(ktr, "%s%s%s", path, !*path || path[strlen(path) - 1] == '/' ? "" : "/",
                         *mask ? glob_for(ktr, mask) : "*");
}

/* A formula for the path of a row's file. */
static const char *file_path(rs_ktr *ktr, const xmlNode *step)
{
    const char *path = rs_element_get(rs_element_child(rs_job_root(ktr->job), "source"), "path");
    const char *slash = path ? strrchr(path, '/') : NULL;
    const char *folder =
        slash ? rs_arena_copy(&ktr->arena, path, (size_t)(slash + 1 - path)) : "./";
    /* The variable may hold folders. */
    if (path && rs_has_variable(slash ? slash : path) && !*rs_ktr_text(ktr, step, "file/filemask"))
        return rs_ktr_format(ktr, "CONCAT(REGEXREPLACE(%s, \"[^/]+$\", \"\"), FILENAME())",
                             rs_ktr_quote(ktr, path, '"'));
    return rs_ktr_format(ktr, "CONCAT(%s, FILENAME())", rs_ktr_quote(ktr, folder, '"'));
}

/* A NULL `formula` refuses the step if the field is used. */
static void add_name_field(rs_ktr *ktr, const xmlNode *step, const char *setting,
                           const char *formula)
{
    const char *name = rs_ktr_text(ktr, step, setting);
    if (!*name)
        return;
    rs_ktr_field field = {.formula = formula, .type = RS_TYPE_TEXT, .from_position = true};
    if (formula) {
        rs_ktr_derive(ktr, name, &field);
    } else {
        field = rs_ktr_source_field(ktr, name);
        field.made_by = ktr->step;
        field.reason =
            rs_ktr_format(ktr, "it adds \"%s\", which is not in the file (%s)", name, setting);
    }
    rs_ktr_add(ktr, name, field);
}

static void add_path_field(rs_ktr *ktr, const xmlNode *step, const char *setting,
                           const char *formula)
{
    if (*rs_ktr_text(ktr, step, setting))
        rs_ktr_note(ktr, "\"%s\" has the folder as the pipeline spells it, which may be relative",
                    rs_ktr_text(ktr, step, setting));
    add_name_field(ktr, step, setting, formula);
}

void rs_ktr_add_file_names(rs_ktr *ktr, const xmlNode *step)
{
    static const char *const others[] = {
        "sheetfield",
        "sheetrownumfield",
        "rownumfield",
        "hiddenFieldName",
        "lastModificationTimeFieldName",
        "uriNameFieldName",
        "rootUriNameFieldName",
        "sizeFieldName",
    };
    const char *path = file_path(ktr, step);
    if (!rs_ktr_is(ktr, step, "include", "N"))
        add_path_field(ktr, step, "include_field", path);
    if (!rs_ktr_is(ktr, step, "include_filename", "N"))
        add_path_field(ktr, step, "filename_field", path);
    add_path_field(ktr, step, "filefield", path);
    if (!rs_ktr_is(ktr, step, "rownum", "N"))
        add_name_field(ktr, step, "rownum_field", NULL);
    add_name_field(ktr, step, "shortFileFieldName", "FILENAME()");
    add_name_field(ktr, step, "extensionFieldName", "REGEXEXTRACT(FILENAME(), \"\\.([^.]+)$\")");
    add_path_field(ktr, step, "pathFieldName",
                   rs_ktr_format(ktr, "REGEXREPLACE(%s, \"/[^/]*$\", \"\")", path));
    for (size_t i = 0; i < RS_COUNT(others); i++)
        add_name_field(ktr, step, others[i], NULL);
}
