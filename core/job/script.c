/* Read enough of the SQL in <before> and <after> to find where each statement starts. */
#include "job/script.h"

#include "base/text.h"

#include <strings.h>

typedef struct {
    const char *at;
    bool postgres;
} scanner;

static bool is_word_byte(char c)
{
    const char lower = rs_ascii_lower(c);
    return (lower >= 'a' && lower <= 'z') || (c >= '0' && c <= '9') || c == '_' ||
           (unsigned char)c >= 0x80;
}

static const char *past(const char *at, const char *closer, size_t length)
{
    const char *found = memmem(at, strlen(at), closer, length);
    return found ? found + length : at + strlen(at);
}

/* PostgreSQL's block comments nest. */
static const char *past_comment(const char *at, bool nests)
{
    for (size_t depth = 0; *at;) {
        const bool opens = strncmp(at, "/*", 2) == 0 && (nests || !depth);
        const bool closes = strncmp(at, "*/", 2) == 0;
        at += opens || closes ? 2 : 1;
        depth += opens;
        if (closes && --depth == 0)
            break;
    }
    return at;
}

static const char *past_escaped_string(const char *at)
{
    while (*at && (*at != '\'' || at[1] == '\''))
        at += (*at == '\\' || *at == '\'') && at[1] ? 2 : 1;
    return at + (*at != '\0');
}

static const char *past_dollar_string(const char *at)
{
    const char *end = at + 1;
    while (is_word_byte(*end))
        end++;
    return *end == '$' ? past(end + 1, at, (size_t)(end + 1 - at)) : end;
}

static const char *past_token(const char *at, bool postgres)
{
    if (postgres && rs_ascii_lower(*at) == 'e' && at[1] == '\'')
        return past_escaped_string(at + 2);
    if (postgres && *at == '$')
        return past_dollar_string(at);
    if (*at == '\'' || *at == '"' || (!postgres && *at == '`'))
        return past(at + 1, at, 1);
    if (!postgres && *at == '[')
        return past(at + 1, "]", 1);
    if (!is_word_byte(*at))
        return at + (*at != '\0');
    while (is_word_byte(*at) || *at == '$')
        at++;
    return at;
}

/* The next word, string or sign; empty at the end. */
static rs_text next_token(scanner *s)
{
    for (;;) {
        s->at += strspn(s->at, " \t\r\n\f");
        if (strncmp(s->at, "--", 2) == 0)
            s->at = past(s->at, "\n", 1);
        else if (strncmp(s->at, "/*", 2) == 0)
            s->at = past_comment(s->at, s->postgres);
        else
            break;
    }
    const char *start = s->at;
    s->at = past_token(start, s->postgres);
    return (rs_text){start, (size_t)(s->at - start)};
}

static bool is(rs_text token, const char *word)
{
    return token.length == strlen(word) && strncasecmp(token.bytes, word, token.length) == 0;
}

/* `rest` is what follows the statement's `first` word. */
static bool controls_transaction(rs_text first, scanner rest)
{
    const rs_text second = next_token(&rest), third = next_token(&rest);
    if (is(first, "rollback"))
        return !is(second, "to") && !is(third, "to");
    if (is(first, "prepare") || is(first, "start"))
        return is(second, "transaction");
    return is(first, "begin") || is(first, "commit") || is(first, "end") || is(first, "abort");
}

/* Go past the statement's semicolon. The body of a SQLite trigger or of a BEGIN ATOMIC function has
 * semicolons of its own, and ends with "; END". */
static void skip_statement(scanner *s, rs_text first)
{
    bool is_trigger = false, in_body = false;
    rs_text previous = first;
    for (rs_text token; (token = next_token(s)).length; previous = token) {
        if (is(token, ";") && !in_body)
            return;
        is_trigger |= !s->postgres && is(first, "create") && is(token, "trigger");
        if ((is_trigger && is(token, "begin")) || (is(previous, "begin") && is(token, "atomic")))
            in_body = true;
        if (is(token, "end") && (is(previous, ";") || is(previous, "atomic")))
            in_body = false;
    }
}

static rs_text first_word_that(bool (*test)(rs_text first, scanner rest), scanner s)
{
    for (rs_text first; (first = next_token(&s)).length;) {
        if (test(first, s))
            return first;
        if (!is(first, ";"))
            skip_statement(&s, first);
    }
    return (rs_text){0};
}

rs_text rs_script_transaction_word(const char *sql, bool postgres)
{
    return first_word_that(controls_transaction, (scanner){sql, postgres});
}

/* Temporary tables are made and dropped within the transaction. */
static bool commits_in_mysql(rs_text first, scanner rest)
{
    static const char *const words[] = {"alter",  "analyze",  "create",   "drop",   "flush",
                                        "grant",  "lock",     "optimize", "rename", "repair",
                                        "revoke", "truncate", "xa"};
    for (size_t i = 0; i < RS_COUNT(words); i++)
        if (is(first, words[i]))
            return !is(next_token(&rest), "temporary");
    return false;
}

rs_text rs_script_committing_word(const char *sql)
{
    return first_word_that(commits_in_mysql, (scanner){sql, false});
}
