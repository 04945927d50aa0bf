/* The functions that OpenSSL works out: hashes, and random UUIDs. */
#include "expr/functions/functions.h"
#include "value/checksum.h"

#include <openssl/evp.h>
#include <openssl/rand.h>

static rs_status give_hex(rs_value *out, const uint8_t *bytes, size_t length, rs_arena *arena)
{
    char *hex = rs_arena_take(arena, 2 * length);
    rs_hex_to_text(hex, bytes, length);
    return rs_result_text(out, (rs_text){hex, 2 * length});
}

rs_status rs_fn_sha256(rs_value *out, const rs_invocation *call)
{
    const rs_digest digest = rs_digest_of(rs_argument_text(call, 0));
    return give_hex(out, digest.bytes, sizeof digest.bytes, call->scope->arena);
}

rs_status rs_fn_md5(rs_value *out, const rs_invocation *call)
{
    const rs_text text = rs_argument_text(call, 0);
    uint8_t digest[EVP_MAX_MD_SIZE];
    unsigned length = 0;
    if (EVP_Digest(text.bytes, text.length, digest, &length, EVP_md5(), NULL) != 1)
        return rs_fail(call->scope->err, RS_EIO, NULL, "use SHA256()",
                       "this system's OpenSSL does not allow MD5()");
    return give_hex(out, digest, length, call->scope->arena);
}

rs_status rs_fn_partition(rs_value *out, const rs_invocation *call)
{
    const int64_t parts = call->args[1].integer;
    if (parts < 1)
        return rs_argument_reject(call, 1, "PARTITION needs one part or more", NULL);
    const rs_digest digest = rs_digest_of(rs_argument_text(call, 0));
    int64_t leading = 0;
    for (size_t i = 0; i < 4; i++)
        leading = leading << 8 | digest.bytes[i];
    *out = rs_value_integer(leading % parts);
    return RS_OK;
}

rs_status rs_fn_uuid(rs_value *out, const rs_invocation *call)
{
    static const size_t groups[] = {4, 2, 2, 2, 6};
    uint8_t bytes[16];
    if (RAND_bytes(bytes, sizeof bytes) != 1)
        return rs_fail(call->scope->err, RS_EIO, NULL, NULL,
                       "the system gave no random bytes for UUID()");
    /* Version 4 and variant 1, as RFC 9562 has them. */
    bytes[6] = (bytes[6] & 0x0f) | 0x40;
    bytes[8] = (bytes[8] & 0x3f) | 0x80;
    const size_t length = 2 * sizeof bytes + RS_COUNT(groups) - 1;
    char *text = memset(rs_arena_take(call->scope->arena, length), '-', length);
    for (size_t i = 0, done = 0; i < RS_COUNT(groups); done += groups[i++])
        rs_hex_to_text(text + 2 * done + i, bytes + done, groups[i]);
    return rs_result_text(out, (rs_text){text, length});
}
