/* A copy-on-write file, which SQLite reaches through a VFS of its own. */
#include "store/sqlite/overlay.h"

#include "base/memory.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

/* Two bytes of a database's header are 2 in WAL mode, and 1 where it uses a rollback journal. */
enum { VERSIONS_AT = 18, SECTOR_SIZE = 512 };

struct rs_overlay {
    sqlite3_vfs vfs;
    sqlite3_vfs *system;
    char name[48];
    pthread_mutex_t lock; /* Over the two files and `is_own`. */
    sqlite3_file *original, *own;
    sqlite3_int64 size;
    int page_size;
    size_t page_count; /* The original's. */
    bool *is_own;      /* For each of those. */
    size_t absorbed;   /* All before this one are our own. */
};

typedef struct {
    sqlite3_file base;
    rs_overlay *overlay;
} overlay_file;

static rs_overlay *overlay_of(sqlite3_file *file)
{
    return ((overlay_file *)file)->overlay;
}

/* SQLite never reads across the end of a page, and writes only whole ones. */
static int read_file(sqlite3_file *file, void *bytes, int length, sqlite3_int64 offset)
{
    rs_overlay *overlay = overlay_of(file);
    const size_t page = (size_t)(offset / overlay->page_size);
    pthread_mutex_lock(&overlay->lock);
    const bool shows_through = page < overlay->page_count && !overlay->is_own[page];
    sqlite3_file *from = shows_through ? overlay->original : overlay->own;
    const int code = from->pMethods->xRead(from, bytes, length, offset);
    pthread_mutex_unlock(&overlay->lock);
    if (code == SQLITE_OK && offset == 0 && length >= VERSIONS_AT + 2)
        memset((char *)bytes + VERSIONS_AT, 1, 2);
    return code;
}

static int write_page(rs_overlay *overlay, const void *bytes, int length, sqlite3_int64 offset)
{
    const size_t page = (size_t)(offset / overlay->page_size);
    const int code = overlay->own->pMethods->xWrite(overlay->own, bytes, length, offset);
    if (code == SQLITE_OK && page < overlay->page_count)
        overlay->is_own[page] = true;
    return code;
}

static int write_file(sqlite3_file *file, const void *bytes, int length, sqlite3_int64 offset)
{
    rs_overlay *overlay = overlay_of(file);
    if (offset + length > overlay->size)
        overlay->size = offset + length;
    pthread_mutex_lock(&overlay->lock);
    const int code = write_page(overlay, bytes, length, offset);
    pthread_mutex_unlock(&overlay->lock);
    return code;
}

static int truncate_file(sqlite3_file *file, sqlite3_int64 size)
{
    overlay_of(file)->size = size;
    return SQLITE_OK;
}

static int size_file(sqlite3_file *file, sqlite3_int64 *size)
{
    *size = overlay_of(file)->size;
    return SQLITE_OK;
}

/* For what a file that nobody shares and nothing outlasts has no use for. */
static int nothing(sqlite3_file *file)
{
    (void)file;
    return 0;
}

static int nothing_at(sqlite3_file *file, int level)
{
    (void)level;
    return nothing(file);
}

static int is_reserved(sqlite3_file *file, int *out)
{
    *out = 0;
    return nothing(file);
}

static int control_file(sqlite3_file *file, int operation, void *argument)
{
    (void)file, (void)operation, (void)argument;
    return SQLITE_NOTFOUND;
}

static int sector_size(sqlite3_file *file)
{
    (void)file;
    return SECTOR_SIZE;
}

static const sqlite3_io_methods file_methods = {
    .iVersion = 1,
    .xClose = nothing,
    .xRead = read_file,
    .xWrite = write_file,
    .xTruncate = truncate_file,
    .xSync = nothing_at,
    .xFileSize = size_file,
    .xLock = nothing_at,
    .xUnlock = nothing_at,
    .xCheckReservedLock = is_reserved,
    .xFileControl = control_file,
    .xSectorSize = sector_size,
    .xDeviceCharacteristics = nothing,
};

static int open_nameless(const rs_overlay *overlay, sqlite3_file *file, int *out_flags)
{
    return overlay->system->xOpen(overlay->system, NULL, file,
                                  SQLITE_OPEN_TEMP_JOURNAL | SQLITE_OPEN_READWRITE |
                                      SQLITE_OPEN_CREATE | SQLITE_OPEN_EXCLUSIVE |
                                      SQLITE_OPEN_DELETEONCLOSE,
                                  out_flags);
}

static int open_file(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags,
                     int *out_flags)
{
    (void)name;
    if (!(flags & SQLITE_OPEN_MAIN_DB))
        return open_nameless(vfs->pAppData, file, out_flags);
    *(overlay_file *)file = (overlay_file){{&file_methods}, vfs->pAppData};
    if (out_flags)
        *out_flags = flags;
    return SQLITE_OK;
}

static int delete_file(sqlite3_vfs *vfs, const char *name, int sync_folder)
{
    (void)vfs, (void)name, (void)sync_folder;
    return SQLITE_OK;
}

static int access_file(sqlite3_vfs *vfs, const char *name, int flags, int *out)
{
    (void)vfs, (void)name, (void)flags;
    *out = 0;
    return SQLITE_OK;
}

static void register_vfs(rs_overlay *overlay)
{
    snprintf(overlay->name, sizeof overlay->name, "/rowsmith-%p", (void *)overlay);
    overlay->vfs = *overlay->system;
    overlay->vfs.zName = overlay->name;
    overlay->vfs.pAppData = overlay;
    overlay->vfs.xOpen = open_file;
    overlay->vfs.xDelete = delete_file;
    overlay->vfs.xAccess = access_file;
    sqlite3_vfs_register(&overlay->vfs, 0);
}

int rs_overlay_new(rs_overlay **out, sqlite3_file *original, int page_size)
{
    rs_overlay *overlay = *out = rs_alloc(1, sizeof *overlay);
    pthread_mutex_init(&overlay->lock, NULL);
    overlay->system = sqlite3_vfs_find(NULL);
    overlay->original = original;
    overlay->page_size = original ? page_size : SECTOR_SIZE;
    overlay->own = rs_alloc(1, (size_t)overlay->system->szOsFile);
    register_vfs(overlay);

    int code = open_nameless(overlay, overlay->own, NULL);
    if (code == SQLITE_OK && original)
        code = original->pMethods->xFileSize(original, &overlay->size);
    overlay->page_count = (size_t)(overlay->size / overlay->page_size);
    overlay->is_own = rs_alloc(overlay->page_count + 1, sizeof *overlay->is_own);
    return code;
}

void rs_overlay_free(rs_overlay *overlay)
{
    if (!overlay)
        return;
    sqlite3_vfs_unregister(&overlay->vfs);
    if (overlay->own->pMethods)
        overlay->own->pMethods->xClose(overlay->own);
    pthread_mutex_destroy(&overlay->lock);
    free(overlay->own);
    free(overlay->is_own);
    free(overlay);
}

int rs_overlay_connect(sqlite3 **out, rs_overlay *overlay)
{
    const int code = sqlite3_open_v2(overlay->name, out,
                                     SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, overlay->name);
    if (code != SQLITE_OK)
        return code;
    return sqlite3_exec(*out, "PRAGMA synchronous = OFF", NULL, NULL, NULL);
}

int rs_overlay_absorb(rs_overlay *overlay, int pages)
{
    sqlite3_file *original = overlay->original;
    void *bytes = rs_alloc(1, (size_t)overlay->page_size);
    int code = SQLITE_OK;
    while (code == SQLITE_OK && pages-- > 0 && overlay->absorbed < overlay->page_count) {
        const sqlite3_int64 offset = (sqlite3_int64)overlay->absorbed * overlay->page_size;
        pthread_mutex_lock(&overlay->lock);
        if (!overlay->is_own[overlay->absorbed]) {
            code = original->pMethods->xRead(original, bytes, overlay->page_size, offset);
            if (code == SQLITE_OK)
                code = write_page(overlay, bytes, overlay->page_size, offset);
        }
        pthread_mutex_unlock(&overlay->lock);
        overlay->absorbed += code == SQLITE_OK;
    }
    free(bytes);
    return code == SQLITE_OK && overlay->absorbed == overlay->page_count ? SQLITE_DONE : code;
}
