/* A compact hash table, probed linearly.
 *
 * Entries lie end to end in one region: the key's length plus one and the value's length, both as
 * varints, then the key and the value. A zero byte between entries is a gap. A slot holds the low
 * bits of the hash and the entry's offset. The slots can be rebuilt from the entries alone, so the
 * old table is released before the new one is made, and growing never needs room for both. */
#include "scratch/keymap.h"

#include "base/text.h"
#include "scratch/overflow.h"

#include <math.h>
#include <sys/mman.h>

enum {
    OFFSET_BITS = 40,
    VACATED = 1, /* The slot of an entry that moved to disk. No entry has this offset. */
    FIRST_OFFSET = 2,
    FEWEST_SLOTS = 64,
    REBUILD_LAG = 16 /* Entries between fetching a slot and filling it. */
};

static const uint64_t OFFSET_MASK = ((uint64_t)1 << OFFSET_BITS) - 1;
static const double FULLEST = 0.8;

typedef struct {
    unsigned char *bytes;
    size_t size;
} region;

struct rs_keymap {
    uint64_t *slots;
    size_t slot_count;
    size_t held, most_held; /* Slots in use, and how many may be. */
    region entries;
    size_t used;
    size_t budget;
    uint64_t expected, count;
    bool spilled;
    rs_overflow overflow;
};

typedef struct {
    rs_text key, value;
} entry;

/* Fresh pages are zero and cost nothing until touched, and remapping moves them without a copy. */
static void region_resize(region *space, size_t size)
{
    void *bytes = space->bytes ? mremap(space->bytes, space->size, size, MREMAP_MAYMOVE)
                               : mmap(NULL, size, PROT_READ | PROT_WRITE,
                                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (bytes == MAP_FAILED)
        abort();
    if (size >= 4 * RS_MIB)
        (void)madvise(bytes, size, MADV_HUGEPAGE);
    *space = (region){bytes, size};
}

static size_t length_size(size_t length)
{
    size_t size = 1;
    for (; length >= 0x80; length >>= 7)
        size++;
    return size;
}

static inline size_t read_length(const unsigned char **at)
{
    size_t length = 0;
    unsigned shift = 0;
    for (; **at >= 0x80; shift += 7)
        length |= (size_t)(*(*at)++ & 0x7f) << shift;
    const size_t last = *(*at)++;
    return length | last << shift;
}

static unsigned char *write_length(unsigned char *at, size_t length)
{
    for (; length >= 0x80; length >>= 7)
        *at++ = (unsigned char)(length | 0x80);
    *at++ = (unsigned char)length;
    return at;
}

static size_t entry_size(entry item)
{
    return length_size(item.key.length + 1) + length_size(item.value.length) + item.key.length +
           item.value.length;
}

static inline entry read_entry(const rs_keymap *map, size_t offset)
{
    const unsigned char *at = map->entries.bytes + offset;
    const size_t key_length = read_length(&at) - 1;
    const size_t value_length = read_length(&at);
    return (entry){{(const char *)at, key_length}, {(const char *)at + key_length, value_length}};
}

static void write_entry(rs_keymap *map, size_t offset, entry item)
{
    unsigned char *at = write_length(map->entries.bytes + offset, item.key.length + 1);
    at = write_length(at, item.value.length);
    if (item.key.length)
        memcpy(at, item.key.bytes, item.key.length);
    if (item.value.length)
        memcpy(at + item.key.length, item.value.bytes, item.value.length);
}

/* The high half of the hash picks the slot, by a multiplication that suits any table size. */
static inline uint64_t *home(const rs_keymap *map, uint64_t hash)
{
    return map->slots + ((hash >> 32) * map->slot_count >> 32);
}

static inline uint64_t *after(const rs_keymap *map, uint64_t *slot)
{
    return slot + 1 == map->slots + map->slot_count ? map->slots : slot + 1;
}

static inline bool is_tagged(uint64_t slot, uint64_t hash)
{
    return (slot ^ hash << OFFSET_BITS) <= OFFSET_MASK;
}

/* The key's slot and value, or the empty slot where it would go and the NULL text. */
static inline uint64_t *find(rs_text *value, const rs_keymap *map, rs_key key)
{
    uint64_t *slot = home(map, key.hash);
    for (; *slot; slot = after(map, slot)) {
        if (!is_tagged(*slot, key.hash) || *slot == VACATED)
            continue;
        const entry item = read_entry(map, *slot & OFFSET_MASK);
        if (rs_text_equal(item.key, key.bytes)) {
            *value = item.value;
            return slot;
        }
    }
    *value = (rs_text){0};
    return slot;
}

static uint64_t *vacancy(const rs_keymap *map, uint64_t hash)
{
    uint64_t *slot = home(map, hash);
    while (*slot)
        slot = after(map, slot);
    return slot;
}

static void fill_slots(rs_keymap *map)
{
    size_t offset = FIRST_OFFSET;
    while (offset < map->used) {
        uint64_t hashes[REBUILD_LAG], offsets[REBUILD_LAG];
        size_t count = 0;
        while (count < REBUILD_LAG && offset < map->used) {
            if (!map->entries.bytes[offset]) {
                offset++;
                continue;
            }
            const entry item = read_entry(map, offset);
            hashes[count] = rs_hash(item.key, 0);
            rs_keymap_prefetch_slot(map, hashes[count]);
            offsets[count++] = offset;
            offset += entry_size(item);
        }
        for (size_t i = 0; i < count; i++)
            *vacancy(map, hashes[i]) = hashes[i] << OFFSET_BITS | offsets[i];
    }
}

static void release_slots(rs_keymap *map)
{
    if (map->slots)
        munmap(map->slots, map->slot_count * sizeof *map->slots);
}

static void rebuild(rs_keymap *map, size_t slot_count)
{
    release_slots(map);
    region table = {0};
    region_resize(&table, slot_count * sizeof *map->slots);
    map->slots = (uint64_t *)(void *)table.bytes;
    map->slot_count = slot_count;
    map->most_held = (size_t)((double)slot_count * FULLEST);
    fill_slots(map);
}

/* Make more slots, but no more than the budget could fill with entries like those so far. */
static bool grow(rs_keymap *map)
{
    const double average = (double)map->used / (double)map->held;
    const double affordable = (double)map->budget / (sizeof *map->slots + FULLEST * average);
    const double wanted = fmax(1.6 * (double)map->expected, 2.0 * (double)map->slot_count);
    const size_t slot_count = (size_t)fmin(fmin(wanted, affordable), UINT32_MAX);
    if (slot_count < map->slot_count + map->slot_count / 32)
        return false;
    rebuild(map, slot_count);
    return true;
}

/* Returns the new entry's offset, or 0 if it would break the budget. */
static size_t append(rs_keymap *map, entry item)
{
    const size_t offset = map->used, end = offset + entry_size(item);
    if (end + map->slot_count * sizeof *map->slots > map->budget)
        return 0;
    if (end > map->entries.size) {
        size_t size = map->entries.size;
        while (size < end)
            size *= size < 64 * RS_MIB ? 4 : 2;
        region_resize(&map->entries, rs_min(size, map->budget));
    }
    write_entry(map, offset, item);
    map->used = end;
    return offset;
}

static rs_status spill(rs_keymap *map, entry item, rs_error *err)
{
    map->spilled = true;
    return rs_overflow_put(&map->overflow, item.key, item.value, err);
}

/* Add a key that is nowhere yet; `slot` is the empty one that find() ended on. */
static rs_status insert(rs_keymap *map, uint64_t *slot, rs_key key, rs_text value, rs_error *err)
{
    const entry item = {key.bytes, value};
    map->count++;
    if (map->spilled)
        return spill(map, item, err);
    if (map->held == map->most_held) {
        if (!grow(map))
            return spill(map, item, err);
        slot = vacancy(map, key.hash);
    }
    const size_t offset = append(map, item);
    if (!offset)
        return spill(map, item, err);
    *slot = key.hash << OFFSET_BITS | offset;
    map->held++;
    return RS_OK;
}

/* Rewrite an entry where it is, if it fits there with the gap after it, and else move it. */
static rs_status replace(rs_keymap *map, uint64_t *slot, entry item, rs_error *err)
{
    size_t offset = *slot & OFFSET_MASK;
    const size_t old_size = entry_size(read_entry(map, offset)), size = entry_size(item);
    size_t room = old_size;
    while (room < size && offset + room < map->used && !map->entries.bytes[offset + room])
        room++;
    if (room >= size) {
        write_entry(map, offset, item);
        memset(map->entries.bytes + offset + size, 0, room - size);
        return RS_OK;
    }
    memset(map->entries.bytes + offset, 0, old_size);
    offset = append(map, item);
    *slot = offset ? (*slot & ~OFFSET_MASK) | offset : VACATED;
    return offset ? RS_OK : spill(map, item, err);
}

rs_keymap *rs_keymap_new(size_t memory_bytes, uint64_t expected)
{
    rs_keymap *map = rs_alloc(1, sizeof *map);
    map->overflow.cache_bytes = rs_min(memory_bytes / 32, 16 * RS_MIB);
    const size_t budget = memory_bytes - map->overflow.cache_bytes;
    map->budget = budget < OFFSET_MASK ? budget : (size_t)OFFSET_MASK;
    map->expected = expected;
    map->used = FIRST_OFFSET;
    region_resize(&map->entries, 64 << 10);
    /* The first few entries show how large they are, and so how many slots the budget allows. */
    rebuild(map, FEWEST_SLOTS);
    return map;
}

void rs_keymap_free(rs_keymap *map)
{
    if (!map)
        return;
    release_slots(map);
    munmap(map->entries.bytes, map->entries.size);
    rs_overflow_free(&map->overflow);
    free(map);
}

rs_status rs_keymap_get(rs_text *value, rs_keymap *map, rs_key key, rs_error *err)
{
    if (*find(value, map, key) || !map->spilled)
        return RS_OK;
    return rs_overflow_get(value, &map->overflow, key.bytes, err);
}

rs_status rs_keymap_add(rs_text *earlier, rs_keymap *map, rs_key key, rs_text value, rs_error *err)
{
    uint64_t *slot = find(earlier, map, key);
    if (*slot)
        return RS_OK;
    const rs_status status =
        map->spilled ? rs_overflow_get(earlier, &map->overflow, key.bytes, err) : RS_OK;
    return status != RS_OK || earlier->bytes ? status : insert(map, slot, key, value, err);
}

rs_status rs_keymap_put(rs_keymap *map, rs_key key, rs_text value, rs_error *err)
{
    rs_text earlier;
    const rs_status status = rs_keymap_add(&earlier, map, key, value, err);
    if (status != RS_OK || !earlier.bytes)
        return status;
    const entry item = {key.bytes, value};
    uint64_t *slot = find(&earlier, map, key);
    return *slot ? replace(map, slot, item, err) : spill(map, item, err);
}

void rs_keymap_prefetch_slot(const rs_keymap *map, uint64_t hash)
{
    __builtin_prefetch(home(map, hash));
}

void rs_keymap_prefetch_entry(const rs_keymap *map, uint64_t hash)
{
    uint64_t *slot = home(map, hash);
    while (*slot && !is_tagged(*slot, hash))
        slot = after(map, slot);
    /* An entry of ordinary size straddles two cache lines about half the time. */
    const unsigned char *start = map->entries.bytes + (*slot & OFFSET_MASK);
    __builtin_prefetch(start);
    __builtin_prefetch(start + 40);
}

uint64_t rs_keymap_count(const rs_keymap *map)
{
    return map->count;
}

bool rs_keymap_spilled(const rs_keymap *map)
{
    return map->spilled;
}
