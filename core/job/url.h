/* Connection URLs, and keeping their passwords out of sight and out of files. */
#ifndef RS_JOB_URL_H
#define RS_JOB_URL_H

#include "job/tree.h"

typedef enum {
    RS_DATABASE_SQLITE,
    RS_DATABASE_SQLITE_ROWS,
    RS_DATABASE_POSTGRES,
    RS_DATABASE_MYSQL,
    RS_DATABASE_ODBC,
    RS_DATABASE_AR_SYSTEM,
    RS_DATABASE_COUNT
} rs_database;

typedef struct {
    const char *prefix;
    rs_database database;
    const char *title;
    const char *library, *package; /* What a build needs for it; NULL if it is always built. */
    bool is_file;                  /* A path follows the prefix. */
} rs_url_scheme;

/* Each scheme, as the members of an rs_url_scheme. core/store/store.c gives each its driver. */
#define RS_URL_SCHEMES(X)                                                                          \
    X("sqlite:", RS_DATABASE_SQLITE, "SQLite", NULL, NULL, true)                                   \
    X("sqlite+rows:", RS_DATABASE_SQLITE_ROWS, "SQLite", NULL, NULL, true)                         \
    X("arsystem://", RS_DATABASE_AR_SYSTEM, "AR System", NULL, NULL, false)                        \
    X("arsystem+http://", RS_DATABASE_AR_SYSTEM, "AR System", NULL, NULL, false)                   \
    X("mariadb://", RS_DATABASE_MYSQL, "MariaDB", "libmariadb", "libmariadb-dev", false)           \
    X("mysql://", RS_DATABASE_MYSQL, "MySQL", "libmariadb", "libmariadb-dev", false)               \
    X("odbc:", RS_DATABASE_ODBC, "ODBC", "unixODBC", "unixodbc-dev", false)                        \
    X("postgresql://", RS_DATABASE_POSTGRES, "PostgreSQL", "libpq", "libpq-dev", false)            \
    X("postgres://", RS_DATABASE_POSTGRES, "PostgreSQL", "libpq", "libpq-dev", false)

/* A private copy of a file that is not there is an empty database, and makes no file. */
#define RS_BLANK_DATABASE "sqlite:/.rowsmith-blank"

/* NULL if the URL starts with none of them. */
const rs_url_scheme *rs_url_scheme_of(const char *url);

/* Whether it has one of them, and for a file a path. */
bool rs_url_is_known(const char *url);

/* Whether even the URL's kind is left to a variable. */
bool rs_url_starts_with_variable(const char *url);

/* A URL as it is, and a path as "sqlite:PATH". */
const char *rs_url_of(rs_arena *arena, const char *path_or_url);

/* Whether `at`, which points into `url`, is within a password. */
bool rs_url_in_password(const char *url, const char *at);

/* A setting as it is written, less any password; NULL if nothing else is left. */
const char *rs_element_public(const rs_element *element, const rs_setting_entry *setting);

/* Fail with RS_EJOB, and advice, if the setting holds a password. */
rs_status rs_element_refuse_password(const rs_element *element, const rs_setting_entry *setting,
                                     rs_error *err);

#endif
