/* Split a qualification into rows, and join them again. */
#include "forms/conditions.h"

#include "model/job_tree.h"

#include <ctype.h>
#include <strings.h>

const rs_choice condition_comparisons[] = {
    {"=", "=", "equals"},
    {"!=", "!=", "differs from"},
    {"<=", "<=", "is at most"},
    {">=", ">=", "is at least"},
    {"<", "<", "is less than"},
    {">", ">", "is more than"},
    {"LIKE", "LIKE", "fits a pattern, with % and _"},
    {0},
};

static const char *skip_space(const char *at)
{
    return at + strspn(at, " \t\r\n");
}

static bool is_word_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_';
}

static bool starts_with(const char *at, const char *token)
{
    size_t length = strlen(token);
    return strncasecmp(at, token, length) == 0 &&
           !(is_word_byte(*token) && is_word_byte(at[length]));
}

/* Where the value that starts at `at` ends; NULL if it holds a comparison of its own. */
static const char *value_end(const char *at)
{
    for (int depth = 0; *at;) {
        if (!depth && (starts_with(at, "AND") || starts_with(at, "OR")))
            break;
        if (!depth && strchr("=<>!&|)", *at))
            return NULL;
        depth += (*at == '(') - (*at == ')');
        if (!is_word_byte(*at))
            at = expression_skip_token(at);
        else
            while (is_word_byte(*at))
                at++;
    }
    return at;
}

static char *trimmed(const char *start, const char *end)
{
    while (end > start && isspace((unsigned char)end[-1]))
        end--;
    return text_format("%.*s", (int)(end - start), start);
}

/* Gives what follows the condition, or NULL. */
static const char *parse_row(struct condition *row, const char *at)
{
    if (*at != '\'')
        return NULL;
    row->parts[PART_COLUMN] = trimmed(at, expression_skip_token(at));
    at = skip_space(expression_skip_token(at));
    const rs_choice *comparison = condition_comparisons;
    while (comparison->value && !starts_with(at, comparison->value))
        comparison++;
    if (!comparison->value)
        return NULL;
    row->parts[PART_COMPARISON] = text_copy(comparison->value);
    at = skip_space(at + strlen(comparison->value));
    const char *end = value_end(at);
    if (!end || end == at)
        return NULL;
    row->parts[PART_VALUE] = trimmed(at, end);
    return end;
}

bool conditions_parse(struct conditions *conditions, const char *text)
{
    conditions_clear(conditions);
    for (const char *at = skip_space(text_or(text, "")); *at;) {
        struct condition *row = conditions_add(conditions);
        if (conditions->count > 1) {
            row->after_or = starts_with(at, "OR");
            at = skip_space(at + strlen(row->after_or ? "OR" : "AND"));
        }
        at = parse_row(row, at);
        if (!at) {
            conditions_clear(conditions);
            return false;
        }
    }
    return true;
}

char *conditions_text(const struct conditions *conditions)
{
    char *text = NULL;
    for (size_t i = 0; i < conditions->count; i++) {
        const struct condition *row = &conditions->rows[i];
        if (i)
            text_append(&text, row->after_or ? " OR " : " AND ");
        text_append(&text, "%s %s %s", row->parts[PART_COLUMN], row->parts[PART_COMPARISON],
                    row->parts[PART_VALUE]);
    }
    return text;
}

struct condition *conditions_add(struct conditions *conditions)
{
    conditions->rows = extend(conditions->rows, conditions->count, sizeof *conditions->rows);
    conditions->rows[conditions->count] = (struct condition){0};
    return &conditions->rows[conditions->count++];
}

void conditions_remove(struct conditions *conditions, size_t row)
{
    struct condition *gone = &conditions->rows[row];
    for (size_t i = 0; i < PART_COUNT; i++)
        free(gone->parts[i]);
    memmove(gone, gone + 1, (--conditions->count - row) * sizeof *gone);
}

void conditions_clear(struct conditions *conditions)
{
    while (conditions->count)
        conditions_remove(conditions, conditions->count - 1);
    free(conditions->rows);
    conditions->rows = NULL;
}
