/* Follow a job's paths through XML and JSON records. */
#include "source/document/document.h"

#include "base/text.h"
#include "source/cells.h"
#include "source/document/outline.h"
#include "value/json.h"

typedef struct {
    rs_text name;
    rs_text rest; /* The path from here on, which in JSON may be one name: "km/h". */
    bool is_up;
    bool is_exact; /* The job also uses the name in another case, so each finds only its own. */
} step;

typedef struct {
    step *steps;
    size_t count;
    rs_taking taking;
} route;

/* A shape, with its paths cut into steps. */
typedef struct rs_routes {
    const rs_shape *shape;
    route each;
    route *fields;
    struct rs_routes *parts;
} routes;

rs_text rs_name_local(rs_text name)
{
    const char *colon = memrchr(name.bytes, ':', name.length);
    return colon ? (rs_text){colon + 1, name.length - (size_t)(colon + 1 - name.bytes)} : name;
}

static rs_text without_prefix(rs_text name, rs_arena *arena)
{
    const rs_text local = rs_name_local(name);
    if (local.length == name.length || name.bytes[0] != '@')
        return local;
    return rs_text_of(rs_arena_format(arena, "@%.*s", (int)local.length, local.bytes));
}

/* Where a path has got to: so many levels up from the record, and then so many down. */
typedef struct {
    size_t up, down;
} position;

typedef struct {
    rs_document *document;
    const rs_reader *reader;
    rs_error *err;
} planner;

static void add_reach(const planner *p, rs_reach reach)
{
    rs_reach *kept = rs_arena_take(p->reader->arena, sizeof *kept);
    *kept = reach;
    kept->next = p->document->reaches;
    p->document->reaches = kept;
}

/* *from is where the path starts, and then where it ends. */
static rs_status parse_route(route *out, position *from, const char *path, const char *where,
                             const planner *p)
{
    rs_arena *arena = p->reader->arena;
    const bool is_xml = p->reader->layout.spec->type == RS_SOURCE_XML;
    if (is_xml && (path[0] == '/' || strstr(path, "//") || strpbrk(path, "[]()*")))
        return rs_fail(p->err, RS_EJOB, where, "write it as names from the record down: Item/Name",
                       "\"%s\" is not a path that a field can have", path);
    for (const char *at = path; at;) {
        const char *end = strchrnul(at, '/');
        step next = {{at, (size_t)(end - at)}, rs_text_of(at), false, false};
        at = *end ? end + 1 : NULL;
        if (rs_text_equal(rs_text_trim(next.name), rs_text_of(".")))
            continue;
        const bool climbs = rs_text_equal(rs_text_trim(next.name), rs_text_of(".."));
        next.name = is_xml ? without_prefix(next.name, arena) : next.name;
        if (climbs && from->down == 0) {
            next.name = next.rest = rs_text_of(RS_OUTER_FIELD);
            from->up++;
        } else {
            if (from->up && from->down == 0)
                add_reach(p, (rs_reach){path, where, from->up, next.name, NULL});
            next.is_up = climbs;
            from->down = climbs ? from->down - 1 : from->down + 1;
        }
        out->steps = rs_arena_append(arena, out->steps, out->count, sizeof next);
        out->steps[out->count++] = next;
    }
    const bool is_enclosed = is_xml || p->reader->layout.spec->record;
    if (from->up && (!is_enclosed || from->down == 0))
        return rs_fail(p->err, RS_EJOB, where,
                       is_enclosed ? "name a value there, as in ../ID" : NULL,
                       "the path \"%s\" leads out of the record, to no value", path);
    return RS_OK;
}

static void distinguish(const route *a, const route *b)
{
    for (size_t i = 0; i < rs_min(a->count, b->count); i++) {
        if (rs_text_equal(a->steps[i].name, b->steps[i].name))
            continue;
        if (rs_field_alike(a->steps[i].name, b->steps[i].name))
            a->steps[i].is_exact = b->steps[i].is_exact = true;
        return;
    }
}

/* The shape's fields, and then the paths of its parts. */
static const route *route_at(const routes *all, size_t index)
{
    const size_t fields = all->shape->field_count;
    return index < fields ? &all->fields[index] : &all->parts[index - fields].each;
}

static rs_status parse_routes(routes *out, const rs_shape *shape, position from, const planner *p)
{
    const char *where = p->reader->layout.spec->where;
    out->shape = shape;
    out->fields = rs_arena_array(p->reader->arena, shape->field_count, sizeof *out->fields);
    out->parts = rs_arena_array(p->reader->arena, shape->part_count, sizeof *out->parts);
    rs_status status = RS_OK;
    if (shape->each)
        status = parse_route(&out->each, &from, shape->each, where, p);
    for (size_t i = 0; i < shape->field_count && status == RS_OK; i++) {
        position reached = from;
        out->fields[i].taking = shape->takings ? shape->takings[i] : RS_TAKE_VALUE;
        status = parse_route(&out->fields[i], &reached, shape->fields[i],
                             shape->wheres ? shape->wheres[i] : where, p);
    }
    for (size_t i = 0; i < shape->part_count && status == RS_OK; i++)
        status = parse_routes(&out->parts[i], &shape->parts[i], from, p);
    for (size_t i = 0; i < shape->field_count + shape->part_count; i++)
        for (size_t j = 0; j < i; j++)
            distinguish(route_at(out, i), route_at(out, j));
    return status;
}

rs_status rs_document_open(rs_document *document, const rs_reader *reader, rs_error *err)
{
    routes *all = rs_arena_array(reader->arena, 1, sizeof *all);
    document->routes = all;
    return parse_routes(all, reader->shape, (position){0}, &(planner){document, reader, err});
}

rs_status rs_document_check_reaches(const rs_document *document, const rs_names *steps,
                                    size_t levels, rs_error *err)
{
    for (const rs_reach *reach = document->reaches; reach; reach = reach->next) {
        if (reach->levels > levels)
            return rs_fail(err, RS_EJOB, reach->where, "check it against the source's record",
                           "the path \"%s\" leads above the root of the file", reach->path);
        if (rs_field_alike(reach->name, rs_text_of(steps->names[steps->count - reach->levels])))
            return rs_fail(err, RS_EJOB, reach->where, "go up only as far as is needed",
                           "the path \"%s\" leads into other records", reach->path);
    }
    return RS_OK;
}

void rs_document_close(rs_document *document)
{
    free(document->tree.nodes);
    free(document->found);
    free(document->places);
    rs_buffer_free(&document->build);
}

static bool is_alike(rs_text name, rs_text wanted)
{
    if (!name.length || !wanted.length)
        return false;
    /* Most names differ in their last letter, which no prefix hides. */
    const signed char a = (signed char)rs_ascii_lower(name.bytes[name.length - 1]);
    const signed char b = (signed char)rs_ascii_lower(wanted.bytes[wanted.length - 1]);
    if (a > ' ' && b > ' ' && a != b)
        return false;
    if (memchr(name.bytes, ':', name.length) && memchr(wanted.bytes, ':', wanted.length))
        return rs_field_alike(name, wanted);
    return rs_field_alike(rs_name_local(name), rs_name_local(wanted));
}

static void follow(rs_document *document, uint32_t from, const step *steps, size_t count);

/* Go on by `steps` from each child that has the name. False if there is none. */
static bool follow_children(rs_document *document, uint32_t from, rs_text name, bool exactly,
                            const step *steps, size_t count)
{
    const rs_tree_node *nodes = document->tree.nodes;
    bool any = false;
    for (uint32_t child = from + 1; child < nodes[from].end; child = nodes[child].end) {
        if (exactly ? rs_text_equal(nodes[child].name, name) : is_alike(nodes[child].name, name)) {
            follow(document, child, steps, count);
            any = true;
        }
    }
    return any;
}

/* Push each node that the steps lead to. */
static void follow(rs_document *document, uint32_t from, const step *steps, size_t count)
{
    const rs_tree_node *node = &document->tree.nodes[from];
    if (count == 0) {
        if (document->found_count == document->found_capacity)
            document->found = rs_grow(document->found, &document->found_capacity,
                                      document->found_count + 1, sizeof *document->found);
        document->found[document->found_count] = from;
        document->found_count += !node->is_void || document->finds_voids;
    } else if (steps->is_up) {
        follow(document, node->parent, steps + 1, count - 1);
    } else if (!follow_children(document, from, steps->name, true, steps + 1, count - 1) &&
               !steps->is_exact &&
               !follow_children(document, from, steps->name, false, steps + 1, count - 1) &&
               count > 1) {
        follow_children(document, from, steps->rest, false, NULL, 0);
    }
}

/* The JSON that the path leads to, as it is written. The items of one array are one value. */
static rs_value json_at(rs_document *document, uint32_t from, const route *path)
{
    const size_t base = document->found_count;
    document->finds_voids = true;
    follow(document, from, path->steps, path->count);
    document->finds_voids = false;
    const size_t end = document->found_count;
    document->found_count = base;
    if (end == base)
        return (rs_value){.kind = RS_NULL};
    const rs_tree_node *first = &document->tree.nodes[document->found[base]];
    if (first->member_offset != document->tree.nodes[document->found[end - 1]].member_offset)
        return rs_value_fault("the path finds several values");
    const bool ends_in_name = path->count && !path->steps[path->count - 1].is_up;
    const size_t offset = ends_in_name ? first->member_offset : first->offset;
    const rs_text json =
        rs_json_first((rs_text){document->json.bytes + offset, document->json.length - offset});
    return json.bytes[0] == 'n' ? (rs_value){.kind = RS_NULL}
                                : rs_value_text(json.bytes, json.length);
}

static rs_value value_of(const rs_tree_node *node)
{
    return node->value.kind == RS_ABSENT ? rs_value_fault("the path finds a group, not a value")
                                         : node->value;
}

static rs_value value_at(rs_document *document, uint32_t from, const route *path)
{
    const size_t base = document->found_count;
    follow(document, from, path->steps, path->count);
    const size_t count = document->found_count - base;
    document->found_count = base;
    if (count == 0)
        return (rs_value){.kind = RS_NULL};
    if (count > 1)
        return rs_value_fault("the path finds several values");
    return value_of(&document->tree.nodes[document->found[base]]);
}

/* A JSON column parses what it is given, so the bare text of [1] or "1" would become a number. */
static rs_value json_text_at(rs_document *document, uint32_t from, const route *path)
{
    const rs_value json = json_at(document, from, path), value = value_at(document, from, path);
    if (json.kind != RS_TEXT || !strchr("{[\"", json.bytes[0]))
        return value;
    const rs_text text =
        value.kind == RS_TEXT ? rs_text_trim(rs_value_bytes(&value)) : (rs_text){0};
    if (json.bytes[0] == '"' && text.length && strchr("{[\"", text.bytes[0]))
        return value;
    return rs_value_fault("an array, object or string needs type=\"json\" to go in a JSON column");
}

static rs_value json_group_at(rs_document *document, uint32_t from, const route *path)
{
    const rs_value json = json_at(document, from, path);
    return json.kind == RS_TEXT && strchr("{[", json.bytes[0]) ? json
                                                               : value_at(document, from, path);
}

static rs_value cell_at(rs_document *document, uint32_t from, const route *path)
{
    if (path->taking == RS_TAKE_VALUE)
        return value_at(document, from, path);
    if (path->taking == RS_TAKE_JSON_GROUP)
        return json_group_at(document, from, path);
    return (path->taking == RS_TAKE_JSON ? json_at : json_text_at)(document, from, path);
}

static rs_item take_item(rs_document *document, uint32_t from, const routes *wanted,
                         const uint32_t *places, rs_arena *arena)
{
    const rs_shape *shape = wanted->shape;
    rs_value *cells = rs_arena_take(arena, shape->field_count * sizeof *cells);
    for (size_t slot = 0; slot < shape->field_count; slot++)
        cells[slot] = places && places[slot] ? value_of(&document->tree.nodes[places[slot]])
                                             : cell_at(document, from, &wanted->fields[slot]);
    rs_part *parts = rs_arena_take(arena, shape->part_count * sizeof *parts);
    for (size_t i = 0; i < shape->part_count; i++) {
        const routes *part = &wanted->parts[i];
        const size_t base = document->found_count;
        follow(document, from, part->each.steps, part->each.count);
        const size_t count = document->found_count - base;
        rs_item *items = rs_arena_take(arena, count * sizeof *items);
        for (size_t j = 0; j < count; j++)
            items[j] = take_item(document, document->found[base + j], part, NULL, arena);
        parts[i] = (rs_part){items, count};
        document->found_count = base;
    }
    return (rs_item){cells, parts};
}

/* In a document's `build`, each node is one of these and then its name. */
typedef struct {
    uint32_t end, name_length, is_listed;
} node_head;

/* Most names are short enough for two comparisons that overlap, and need no call. */
static inline bool is_same_name(const char *a, const char *b, size_t length)
{
    if (length >= 8 && length <= 16)
        return memcmp(a, b, 8) == 0 && memcmp(a + length - 8, b + length - 8, 8) == 0;
    if (length >= 4 && length < 8)
        return memcmp(a, b, 4) == 0 && memcmp(a + length - 4, b + length - 4, 4) == 0;
    return !length || memcmp(a, b, length) == 0;
}

static bool is_built_alike(const rs_document *document)
{
    rs_text rest = rs_buffer_view(&document->build);
    for (size_t i = 0; i < document->tree.count; i++) {
        const rs_tree_node *node = &document->tree.nodes[i];
        node_head head;
        if (!rest.length)
            return false;
        memcpy(&head, rest.bytes, sizeof head);
        const rs_text name = {rest.bytes + sizeof head, head.name_length};
        if (head.end != node->end || head.is_listed != node->is_listed ||
            name.length != node->name.length ||
            !is_same_name(name.bytes, node->name.bytes, name.length))
            return false;
        rest = (rs_text){name.bytes + name.length, rest.length - sizeof head - name.length};
    }
    return true;
}

static void note_build(rs_document *document)
{
    document->build.length = 0;
    for (size_t i = 0; i < document->tree.count; i++) {
        const rs_tree_node *node = &document->tree.nodes[i];
        rs_buffer_add(&document->build,
                      &(node_head){node->end, (uint32_t)node->name.length, node->is_listed},
                      sizeof(node_head));
        rs_buffer_add(&document->build, node->name.bytes, node->name.length);
    }
}

static void find_places(rs_document *document)
{
    const routes *wanted = document->routes;
    if (!document->places)
        document->places = rs_alloc(wanted->shape->field_count, sizeof *document->places);
    document->finds_voids = true;
    for (size_t slot = 0; slot < wanted->shape->field_count; slot++) {
        const route *path = &wanted->fields[slot];
        if (path->taking == RS_TAKE_VALUE)
            follow(document, 0, path->steps, path->count);
        document->places[slot] = document->found_count == 1 ? document->found[0] : 0;
        document->found_count = 0;
    }
    document->finds_voids = false;
}

rs_item rs_document_item(rs_document *document, rs_arena *arena)
{
    document->is_built_anew = !is_built_alike(document);
    if (document->is_built_anew) {
        note_build(document);
        find_places(document);
    }
    return take_item(document, 0, document->routes, document->places, arena);
}

void rs_document_take(rs_record *record, rs_document *document, const rs_reader *reader,
                      rs_arena *arena)
{
    if (reader->outline)
        rs_outline_add(reader->outline, &document->tree);
    if (reader->options->outline && !rs_outline_is_full(reader->options->outline))
        rs_outline_add(reader->options->outline, &document->tree);
    record->item = rs_document_item(document, arena);
}

static bool has_some_field(rs_document *document, uint32_t from)
{
    const routes *wanted = document->routes;
    for (size_t slot = 0; slot < wanted->shape->field_count; slot++)
        if (cell_at(document, from, &wanted->fields[slot]).kind != RS_NULL)
            return true;
    return false;
}

static const char *path_of(const rs_tree *tree, uint32_t at, rs_arena *arena)
{
    const rs_tree_node *node = &tree->nodes[at];
    return rs_arena_format(arena, "%s%s%.*s",
                           node->parent ? path_of(tree, node->parent, arena) : "",
                           node->parent ? "/" : "", (int)node->name.length, node->name.bytes);
}

const char *rs_document_wrapper(rs_document *document, rs_arena *arena)
{
    const rs_tree *tree = &document->tree;
    if (document->routes->shape->part_count || has_some_field(document, 0))
        return NULL;
    for (uint32_t node = 1; node < tree->count; node++)
        if (tree->nodes[node].is_listed && has_some_field(document, node))
            return path_of(tree, node, arena);
    return NULL;
}
