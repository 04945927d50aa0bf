/* One value, as sources give it, expressions compute it and stores keep it. */
#ifndef RS_VALUE_VALUE_H
#define RS_VALUE_VALUE_H

#include "base/arena.h"
#include "base/buffer.h"

typedef enum __attribute__((packed)) {
    RS_NULL,
    RS_TEXT,    /* UTF-8 with no NUL. Dates and decimals are their canonical text. */
    RS_INTEGER, /* Also truth: 1 and 0. */
    RS_REAL,
    RS_BLOB,
    RS_FAULT, /* A cell that cannot be read. Its bytes, a C string, say why; using it rejects. */
    RS_ABSENT /* No value at all: a write leaves its column alone, and a comparison is false. */
} rs_kind;

typedef struct {
    rs_kind kind;
    bool is_utc;     /* A time whose zone is known, so that a mapping's `zone` does not move it. */
    uint32_t length; /* Of `bytes`. */
    union {
        const char *bytes; /* Borrowed, and not terminated. */
        int64_t integer;
        double real;
    };
} rs_value;

/* Why a row is rejected. Texts are static or live in the arena that the failing call was given. */
typedef struct {
    const char *cause;  /* The same for every row with this trouble: "not a number". */
    const char *detail; /* More about this one, or what to try; or NULL. */
    const char *field;  /* The source field at fault, or NULL. */
    const char *column; /* The column that it was meant for, or NULL. */
    rs_value value;     /* The value at fault, or RS_NULL. */
} rs_reject_reason;

static inline rs_value rs_value_text(const char *bytes, size_t length)
{
    return (rs_value){.kind = RS_TEXT, .length = (uint32_t)length, .bytes = bytes};
}

/* NULL gives RS_NULL. */
static inline rs_value rs_value_string(const char *string)
{
    return string ? rs_value_text(string, strlen(string)) : (rs_value){.kind = RS_NULL};
}

static inline rs_value rs_value_blob(const void *bytes, size_t length)
{
    return (rs_value){.kind = RS_BLOB, .length = (uint32_t)length, .bytes = bytes};
}

static inline rs_value rs_value_integer(int64_t integer)
{
    return (rs_value){.kind = RS_INTEGER, .integer = integer};
}

static inline rs_value rs_value_real(double real)
{
    return (rs_value){.kind = RS_REAL, .real = real};
}

static inline bool rs_value_has_bytes(const rs_value *value)
{
    return value->kind == RS_TEXT || value->kind == RS_BLOB || value->kind == RS_FAULT;
}

/* The bytes of a value that has them. */
static inline rs_text rs_value_bytes(const rs_value *value)
{
    return (rs_text){value->bytes, value->length};
}

/* The same kind and the same bits. */
bool rs_value_identical(const rs_value *a, const rs_value *b);

/* The value with its bytes copied into `arena`, and a NUL after them. */
rs_value rs_value_copy(rs_arena *arena, const rs_value *value);

/* The value as people read it: a real in the fewest digits that give it back, with no exponent;
 * a blob as x'00ff', cut short if it is long. NULL and absent give the NULL text. */
rs_text rs_value_show(rs_arena *arena, const rs_value *value);

/* Write two lower-case hex digits for each of `length` bytes, with no NUL. */
void rs_hex_to_text(char *hex, const void *bytes, size_t length);

/* Add the value in a form that is the same on every machine and in every release. */
void rs_value_pack(rs_buffer *out, const rs_value *value);

/* Take one packed value off the front of `packed`, borrowing its bytes. False if it is damaged. */
bool rs_value_unpack(rs_value *out, rs_text *packed);

#endif
