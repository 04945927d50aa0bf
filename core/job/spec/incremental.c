/* The parts of a spec that let a job load only what is new, and the rules that they must keep. */
#include "job/paths.h"
#include "job/spec/build.h"
#include "job/variables.h"

static const char *list_arguments(rs_variables variables, const rs_element *element)
{
    const rs_setting_entry *setting = rs_setting_entry_find(element->type, RS_CONTENT);
    const char *list = NULL, *at = rs_element_raw(element, RS_CONTENT);
    for (const char *end; (at = strstr(at, "${")) && (end = strchr(at, '}')); at = end) {
        const char *name = rs_arena_copy(variables.arena, at, (size_t)(end + 1 - at)),
                   *value = NULL;
        uint64_t queried = 0;
        variables.used = &queried;
        if (rs_variables_expand(&value, &variables, element, setting, name, &(rs_error){0}) ==
                RS_OK &&
            !queried)
            list = rs_arena_format(variables.arena, "%s%s=%s\n", list ? list : "", name, value);
    }
    return list;
}

static rs_status build_variable(rs_variable_spec *out, const rs_spec *spec,
                                const rs_element *element, rs_error *err)
{
    *out = (rs_variable_spec){.where = rs_element_where(element),
                              .name = rs_element_raw(element, "name")};
    rs_variables variables = {
        .job = element->job, .arena = &element->job->arena, .where = out->where};
    const char *connection = NULL;
    const struct {
        const char *setting, **value;
    } parts[] = {
        {RS_CONTENT, &out->query}, {"default", &out->fallback}, {"connection", &connection}};
    for (size_t i = 0; i < RS_COUNT(parts); i++) {
        const char *text = rs_element_raw(element, parts[i].setting);
        const rs_setting_entry *setting = rs_setting_entry_find(element->type, parts[i].setting);
        if (text &&
            rs_variables_expand(parts[i].value, &variables, element, setting, text, err) != RS_OK)
            return RS_EJOB;
    }
    out->arguments = list_arguments(variables, element);
    out->is_given = rs_variable_is_given(&variables, element);
    out->connection = rs_spec_connection(spec, connection ? connection : "");
    return out->connection ? RS_OK : rs_spec_no_connection(spec, connection, out->where, err);
}

rs_status rs_spec_build_variables(rs_spec *spec, rs_job *resolved, rs_error *err)
{
    rs_status status = RS_OK;
    for (const rs_element *e = rs_element_child(resolved->root, "variable"); e && status == RS_OK;
         e = rs_element_next(e, "variable")) {
        if (!rs_element_raw(e, RS_CONTENT))
            continue;
        spec->variables = rs_arena_append(&resolved->arena, spec->variables, spec->variable_count,
                                          sizeof *spec->variables);
        status = build_variable(&spec->variables[spec->variable_count++], spec, e, err);
    }
    return status;
}

static rs_status check_once(const rs_spec *spec, rs_error *err)
{
    const rs_source_spec *source = &spec->source;
    if (!source->once)
        return RS_OK;
    if (strcmp(source->path, "-") == 0)
        return rs_fail(err, RS_EJOB, source->where, "save it to a file, and load that",
                       "once=\"yes\" cannot recognise what comes through a pipe");
    if ((spec->replaces || spec->missing) && source->files != RS_FILES_LAST &&
        rs_path_is_glob(source->path))
        return rs_fail(err, RS_EJOB, source->where, "name one file, or use files=\"last\"",
                       "with once=\"yes\", %s would remove the rows of the files that are passed "
                       "over",
                       spec->replaces ? "mode=\"replace\"" : "<missing>");
    return RS_OK;
}

static rs_status check_window(const rs_spec *spec, const rs_job *resolved, rs_error *err)
{
    const uint64_t of_source = rs_element_child(resolved->root, "source")->queried;
    const rs_element *missing =
        rs_element_child(rs_element_child(resolved->root, "target"), "missing");
    if (of_source && spec->replaces)
        return rs_fail(err, RS_EJOB, spec->source.where, "use another mode, or read every row",
                       "the source uses a variable from a query, so mode=\"replace\" would remove "
                       "every row that it leaves out");
    if (missing && of_source & ~missing->queried)
        return rs_fail(err, RS_EJOB, rs_element_where(missing),
                       "give it the same condition, as in <missing ...>'changed_at' >= "
                       "${SINCE}</missing>",
                       "the source uses a variable from a query that the scope of <missing> does "
                       "not, so every row that it leaves out would vanish");
    return RS_OK;
}

rs_status rs_spec_check_incremental(const rs_spec *spec, const rs_job *resolved, rs_error *err)
{
    const rs_status status = check_once(spec, err);
    return status == RS_OK ? check_window(spec, resolved, err) : status;
}
