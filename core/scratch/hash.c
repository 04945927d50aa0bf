/* The key hash: each 16 bytes are folded in by one wide multiplication. Shards on different
 * machines share out keys by it, so its results must never change. */
#include "scratch/keymap.h"

#include <endian.h>
#include <string.h>

/* The fractional bits of the square roots of 3, 5 and 7. */
static const uint64_t SALT[] = {0xbb67ae8584caa73bU, 0x3c6ef372fe94f82bU, 0xa54ff53a5f1d36f1U};

/* The two halves of the 128-bit product, XORed. */
static uint64_t fold(uint64_t a, uint64_t b)
{
#ifdef __SIZEOF_INT128__
    const uint64_t high = (uint64_t)((__uint128_t)a * b >> 64);
#else
    const uint64_t middle = (a >> 32) * (uint32_t)b + ((uint64_t)(uint32_t)a * (uint32_t)b >> 32);
    const uint64_t carry = (uint32_t)a * (b >> 32) + (uint32_t)middle;
    const uint64_t high = (a >> 32) * (b >> 32) + (middle >> 32) + (carry >> 32);
#endif
    return a * b ^ high;
}

static uint64_t eight(const unsigned char *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return le64toh(word);
}

static uint64_t four(const unsigned char *bytes)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return le32toh(word);
}

uint64_t rs_hash(rs_text bytes, uint64_t seed)
{
    const unsigned char *at = (const unsigned char *)bytes.bytes;
    size_t left = bytes.length;
    uint64_t state = seed ^ SALT[0];
    for (; left > 16; left -= 16, at += 16)
        state += fold(eight(at) ^ SALT[1], eight(at + 8) ^ state);

    /* The two words of the tail may overlap; the length tells such tails apart. */
    uint64_t front = 0, back = 0;
    if (left >= 8) {
        front = eight(at);
        back = eight(at + left - 8);
    } else if (left >= 4) {
        front = four(at);
        back = four(at + left - 4);
    } else if (left) {
        front = (uint64_t)at[0] << 16 | (uint64_t)at[left / 2] << 8 | at[left - 1];
    }
    return fold(fold(front ^ SALT[1], back ^ state) ^ bytes.length, SALT[2]);
}
