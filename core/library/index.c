#include "library/index.h"

#include <glib/gstdio.h>
#include <libavutil/crc.h>
#include <sqlite3.h>

/* Increment whenever the output of descant_take_serialize() changes. Rows of other versions are rebuilt. */
#define LAYOUT_VERSION 2

/* By default SQLite fails at once while another connection holds a lock. */
constexpr int BUSY_TIMEOUT_MS = 1000;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

typedef struct {
    guint64 change_stamp;
    GBytes *serialized;
} Row;

struct DescantIndex {
    char *path;
    sqlite3 *database;          /* (nullable) */
    GHashTable *unvisited_rows; /* id -> Row */
    GHashTable *pending_rows;   /* id -> Row */
};

static void row_free(void *data)
{
    Row *row = data;
    g_bytes_unref(row->serialized);
    g_free(row);
}

/* SQLite detects a corrupt page, but not a corrupt value. */
static guint32 compute_checksum(GBytes *serialized)
{
    size_t size;
    const guint8 *bytes = g_bytes_get_data(serialized, &size);
    return size ? av_crc(av_crc_get_table(AV_CRC_32_IEEE_LE), G_MAXUINT32, bytes, size) : 0;
}

static int read_rows(DescantIndex *index)
{
    g_autoptr(sqlite3_stmt) statement = nullptr;
    int status =
        sqlite3_open_v2(index->path, &index->database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, nullptr);
    if (status == SQLITE_OK)
        status = sqlite3_busy_timeout(index->database, BUSY_TIMEOUT_MS);
    /* synchronous is off because the index can be rebuilt; secure_delete erases the text of deleted notes. */
    if (status == SQLITE_OK)
        status = sqlite3_exec(index->database,
                              "PRAGMA synchronous = OFF; PRAGMA secure_delete = ON;"
                              "CREATE TABLE IF NOT EXISTS takes (id TEXT PRIMARY KEY, layout INTEGER,"
                              " stamp INTEGER, summary BLOB, checksum INTEGER) WITHOUT ROWID",
                              nullptr, nullptr, nullptr);
    if (status == SQLITE_OK)
        status = sqlite3_prepare_v2(index->database, "SELECT id, layout, stamp, summary, checksum FROM takes",
                                    -1, &statement, nullptr);
    if (status != SQLITE_OK)
        return status;
    while ((status = sqlite3_step(statement)) == SQLITE_ROW) {
        const char *id = (const char *)sqlite3_column_text(statement, 0);
        const void *summary = sqlite3_column_blob(statement, 3);
        Row *row = g_new(Row, 1);
        row->change_stamp = sqlite3_column_int(statement, 1) == LAYOUT_VERSION
                                ? (guint64)sqlite3_column_int64(statement, 2)
                                : 0;
        row->serialized = g_bytes_new(summary, (size_t)sqlite3_column_bytes(statement, 3));
        g_hash_table_insert(index->unvisited_rows, g_strdup(id ? id : ""), row);
        if (compute_checksum(row->serialized) != sqlite3_column_int64(statement, 4))
            return SQLITE_CORRUPT;
    }
    return status;
}

static void close_database(DescantIndex *index)
{
    g_clear_pointer(&index->database, sqlite3_close);
    g_hash_table_remove_all(index->unvisited_rows);
}

DescantIndex *descant_index_open(const char *singer_directory)
{
    g_return_val_if_fail(singer_directory != nullptr, nullptr);
    DescantIndex *index = g_new0(DescantIndex, 1);
    index->unvisited_rows = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, row_free);
    index->pending_rows = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, row_free);
    index->path = g_build_filename(singer_directory, DESCANT_INDEX_NAME, nullptr);
    int status = read_rows(index);
    if (status == SQLITE_CORRUPT || status == SQLITE_NOTADB || status == SQLITE_ERROR) {
        close_database(index);
        if (g_unlink(index->path) == 0)
            status = read_rows(index);
    }
    if (status != SQLITE_DONE)
        close_database(index);
    return index;
}

bool descant_index_lookup(DescantIndex *index, DescantTake *take)
{
    g_return_val_if_fail(index != nullptr && take != nullptr, false);
    const Row *row = g_hash_table_lookup(index->unvisited_rows, take->id);
    return row && row->change_stamp == take->change_stamp &&
           descant_take_deserialize(take, row->serialized) &&
           g_hash_table_remove(index->unvisited_rows, take->id);
}

void descant_index_insert(DescantIndex *index, const DescantTake *take)
{
    g_return_if_fail(index != nullptr && take != nullptr);
    const Row row = {take->change_stamp, descant_take_serialize(take)};
    g_hash_table_remove(index->unvisited_rows, take->id);
    g_hash_table_insert(index->pending_rows, g_strdup(take->id), g_memdup2(&row, sizeof row));
}

/* Executes @sql for each of @rows, binding the id and, if @sql has more parameters, the stamp, summary and
 * checksum. */
static bool execute_for_rows(sqlite3 *database, const char *sql, GHashTable *rows)
{
    g_autoptr(sqlite3_stmt) statement = nullptr;
    if (sqlite3_prepare_v2(database, sql, -1, &statement, nullptr) != SQLITE_OK)
        return false;
    GHashTableIter iterator;
    void *id, *value;
    for (g_hash_table_iter_init(&iterator, rows); g_hash_table_iter_next(&iterator, &id, &value);) {
        const Row *row = value;
        sqlite3_bind_text(statement, 1, id, -1, SQLITE_STATIC);
        if (sqlite3_bind_parameter_count(statement) > 1) {
            sqlite3_bind_int64(statement, 2, (sqlite3_int64)row->change_stamp);
            sqlite3_bind_blob(statement, 3, g_bytes_get_data(row->serialized, nullptr),
                              (int)g_bytes_get_size(row->serialized), SQLITE_STATIC);
            sqlite3_bind_int64(statement, 4, compute_checksum(row->serialized));
        }
        if (sqlite3_step(statement) != SQLITE_DONE)
            return false;
        sqlite3_reset(statement);
    }
    return true;
}

/* Stops at the first error: SQLite may have rolled back, and would then commit each further row alone. */
static bool write_rows(const DescantIndex *index)
{
    sqlite3 *database = index->database;
    return sqlite3_exec(database, "BEGIN IMMEDIATE", nullptr, nullptr, nullptr) == SQLITE_OK &&
           execute_for_rows(database, "DELETE FROM takes WHERE id = ?", index->unvisited_rows) &&
           execute_for_rows(database,
                            "REPLACE INTO takes VALUES (?, " G_STRINGIFY(LAYOUT_VERSION) ", ?, ?, ?)",
                            index->pending_rows) &&
           sqlite3_exec(database, "COMMIT", nullptr, nullptr, nullptr) == SQLITE_OK;
}

void descant_index_close(DescantIndex *index)
{
    g_return_if_fail(index != nullptr);
    const bool has_changes =
        g_hash_table_size(index->unvisited_rows) + g_hash_table_size(index->pending_rows) > 0;
    const bool is_stale = index->database && has_changes && !write_rows(index);
    sqlite3_close(index->database);
    /* Even DELETE needs disk space, for the journal. A stale index would retain deleted notes. */
    if (is_stale)
        g_unlink(index->path);
    g_free(index->path);
    g_hash_table_unref(index->unvisited_rows);
    g_hash_table_unref(index->pending_rows);
    g_free(index);
}
