#include "library/take.h"

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>

#include "library/record.h"

static const struct {
    const char *name;
    size_t offset;
    DescantTakeFields field_mask;
} texts[] = {
    {"title", offsetof(DescantTake, title), DESCANT_TAKE_FIELD_TITLE},
    {"notes", offsetof(DescantTake, notes), DESCANT_TAKE_FIELD_NOTES},
    {"exercise", offsetof(DescantTake, result.exercise), DESCANT_TAKE_FIELD_ALL},
    {"exercise_title", offsetof(DescantTake, result.exercise_title), DESCANT_TAKE_FIELD_ALL},
    {"exercise_checksum", offsetof(DescantTake, result.exercise_checksum), DESCANT_TAKE_FIELD_ALL},
    {"vowel", offsetof(DescantTake, result.vowel), DESCANT_TAKE_FIELD_ALL},
    {"microphone", offsetof(DescantTake, result.microphone), DESCANT_TAKE_FIELD_ALL},
    {"model_version", offsetof(DescantTake, result.model_version), DESCANT_TAKE_FIELD_METRICS},
};

static const struct {
    const char *name;
    size_t offset;
    double min_value, max_value;
} metrics[] = {
    {"tuning_cents", offsetof(DescantTake, result.metrics.tuning_cents), 0, 12800},
    {"unsteadiness_cents", offsetof(DescantTake, result.metrics.unsteadiness_cents), 0, 12800},
    {"singer", offsetof(DescantTake, result.metrics.singer_score), 0, 1},
    {"ring_db", offsetof(DescantTake, result.metrics.ring_db), -200, 200},
    {"low_midi", offsetof(DescantTake, result.metrics.low_midi), 0, 127},
    {"high_midi", offsetof(DescantTake, result.metrics.high_midi), 0, 127},
    {"singer_tone", offsetof(DescantTake, result.metrics.singer_tone), 0, 1},
    {"singer_vibrato", offsetof(DescantTake, result.metrics.singer_vibrato), 0, 1},
};

static const char *const origin_names[DESCANT_ORIGIN_COUNT] = {"sung", "imported", "recovered"};

#define STRING_FIELD(take, i) G_STRUCT_MEMBER(char *, take, texts[i].offset)
#define METRIC_FIELD(take, i) G_STRUCT_MEMBER(float, take, metrics[i].offset)

G_DEFINE_FINAL_TYPE(DescantTake, descant_take, G_TYPE_OBJECT)

static void descant_take_finalize(GObject *object)
{
    DescantTake *take = DESCANT_TAKE(object);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(STRING_FIELD(take, i));
    g_free(take->directory);
    g_free(take->id);
    g_free(take->load_error);
    g_free(take->merged_result_id);
    g_free(take->recording_path);
    G_OBJECT_CLASS(descant_take_parent_class)->finalize(object);
}

static void descant_take_class_init(DescantTakeClass *class)
{
    G_OBJECT_CLASS(class)->finalize = descant_take_finalize;
}

static void descant_take_init(DescantTake *take)
{
    take->result.metrics = DESCANT_TAKE_METRICS_NONE;
}

DescantTake *descant_take_new_for_id(const char *directory, const char *id)
{
    g_return_val_if_fail(directory != nullptr, nullptr);
    DescantTake *take = g_object_new(DESCANT_TYPE_TAKE, nullptr);
    take->directory = g_strdup(directory);
    take->id = g_strdup(id);
    return take;
}

DescantTake *descant_take_new(const char *singer_directory)
{
    g_return_val_if_fail(singer_directory != nullptr, nullptr);
    const gint64 now_us = g_get_real_time();
    g_autofree char *directory = descant_takes_dup_directory(singer_directory);
    g_autofree char *id = descant_record_new_id(now_us);
    DescantTake *take = descant_take_new_for_id(directory, id);
    take->time_us = now_us;
    return take;
}

void descant_take_set_result(DescantTake *take, const DescantResult *result)
{
    g_return_if_fail(take != nullptr);
    const DescantTake source = {.title = take->title, .notes = take->notes, .result = *result};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        char *copy = g_strdup(STRING_FIELD(&source, i));
        g_free(STRING_FIELD(take, i));
        STRING_FIELD(take, i) = copy;
    }
    take->result.metrics = source.result.metrics;
    take->result.run = source.result.run;
}

char *descant_takes_dup_directory(const char *singer_directory)
{
    g_return_val_if_fail(singer_directory != nullptr, nullptr);
    return g_build_filename(singer_directory, "takes", nullptr);
}

const char *descant_take_container_get_extension(DescantTakeContainer container)
{
    g_return_val_if_fail(container < DESCANT_TAKE_CONTAINER_COUNT, "");
    return container == DESCANT_TAKE_CONTAINER_FLAC ? ".flac" : ".mka";
}

char *descant_take_dup_audio_path(const DescantTake *take)
{
    g_return_val_if_fail(take != nullptr, nullptr);
    return g_strconcat(take->directory, "/", take->id, descant_take_container_get_extension(take->container),
                       nullptr);
}

char *descant_take_dup_record_path(const DescantTake *take)
{
    g_return_val_if_fail(take != nullptr, nullptr);
    return g_strconcat(take->directory, "/", take->id, ".json", nullptr);
}

const char *descant_take_get_title(const DescantTake *take)
{
    g_return_val_if_fail(take != nullptr, nullptr);
    if (take->title)
        return take->title;
    if (take->result.exercise)
        return take->result.exercise_title ? take->result.exercise_title : take->result.exercise;
    return take->origin == DESCANT_ORIGIN_RECOVERED ? _("Recovered Take") : C_("a recording", "Take");
}

char *descant_take_dup_full_title(const DescantTake *take)
{
    g_return_val_if_fail(take != nullptr, nullptr);
    if (take->title)
        return g_strdup(take->title);
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(take->time_us / G_USEC_PER_SEC);
    g_autofree char *time_text = g_date_time_format(time, _("%-d %b %Y, %H:%M:%S"));
    return g_strconcat(descant_take_get_title(take), ", ", time_text, nullptr);
}

/* A summary with an invalid member is treated as absent. */
static DescantRunSummary read_run_summary(JsonObject *object)
{
    const double note_count = descant_record_get_number(object, "note_count", 1, 1e6),
                 missed_count = descant_record_get_number(object, "missed_count", 0, note_count),
                 key_change_cents = descant_record_get_number(object, "key_change_cents", -12800, 12800),
                 a4_hz = descant_record_get_number(object, "a4_hz", 1, 20000),
                 duration_s = descant_record_get_number(object, "duration_s", 0, 1e6);
    if (isnan(note_count + missed_count + key_change_cents + a4_hz + duration_s))
        return (DescantRunSummary){};
    return (DescantRunSummary){(unsigned)note_count, (unsigned)missed_count, (float)key_change_cents,
                               (float)a4_hz, (float)duration_s};
}

static void write_run_summary(const DescantRunSummary *run, JsonObject *record)
{
    JsonObject *object = json_object_new();
    json_object_set_int_member(object, "note_count", run->note_count);
    json_object_set_int_member(object, "missed_count", run->missed_count);
    json_object_set_member(object, "key_change_cents", descant_json_new_number(run->key_change_cents, 0));
    json_object_set_member(object, "a4_hz", descant_json_new_number(run->a4_hz, 2));
    json_object_set_member(object, "duration_s", descant_json_new_number(run->duration_s, 2));
    json_object_set_object_member(record, "run", object);
}

static void read_record(DescantTake *take, JsonObject *record)
{
    const char *time_text = descant_json_get_string(record, "time", nullptr);
    g_autoptr(GTimeZone) zone = g_time_zone_new_utc();
    g_autoptr(GDateTime) time = time_text ? g_date_time_new_from_iso8601(time_text, zone) : nullptr;
    if (time && g_date_time_get_year(time) >= 1970 && g_date_time_get_year(time) < 9000)
        take->time_us = g_date_time_to_unix(time) * G_USEC_PER_SEC + g_date_time_get_microsecond(time);
    take->length_s = fmax(descant_record_get_number(record, "length_s", 0, 1e6), 0);
    if (take->load_error) {
        /* The other members may have different semantics in a newer version. */
        take->title = descant_record_dup_text(record, "title");
        take->is_newer_version = json_object_get_size(record) > 0;
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        STRING_FIELD(take, i) = descant_record_dup_text(record, texts[i].name);
    for (DescantOrigin origin = 0; origin < DESCANT_ORIGIN_COUNT; origin++)
        if (g_strcmp0(descant_json_get_string(record, "origin", nullptr), origin_names[origin]) == 0)
            take->origin = origin;
    JsonObject *run = descant_json_get_object(record, "run", nullptr);
    if (run)
        take->result.run = read_run_summary(run);
    take->has_metrics = json_object_has_member(record, "measures");
    JsonObject *values = descant_json_get_object(record, "measures", nullptr);
    for (size_t i = 0; values && i < G_N_ELEMENTS(metrics); i++)
        METRIC_FIELD(take, i) = (float)descant_record_get_number(values, metrics[i].name,
                                                                 metrics[i].min_value, metrics[i].max_value);
}

void descant_take_parse(DescantTake *take, GBytes *text)
{
    g_return_if_fail(take != nullptr);
    g_autoptr(JsonObject) record =
        descant_record_parse(text, DESCANT_TAKE_FORMAT, DESCANT_TAKE_VERSION, &take->load_error);
    read_record(take, record);
}

void descant_take_load(DescantTake *take)
{
    g_return_if_fail(take != nullptr);
    g_autofree char *path = descant_take_dup_record_path(take);
    g_autoptr(JsonObject) record =
        descant_record_load(path, DESCANT_TAKE_FORMAT, DESCANT_TAKE_VERSION, &take->load_error);
    read_record(take, record);
}

static void write_metadata(const DescantTake *take, JsonObject *record)
{
    g_autoptr(GDateTime) truncated_time = g_date_time_new_from_unix_local(take->time_us / G_USEC_PER_SEC);
    g_autoptr(GDateTime) time = g_date_time_add(truncated_time, take->time_us % G_USEC_PER_SEC);
    g_autofree char *time_text = g_date_time_format(time, "%Y-%m-%dT%H:%M:%S.%f%:z");
    json_object_set_string_member(record, "time", time_text);
    json_object_set_string_member(record, "origin", origin_names[take->origin]);
    json_object_set_member(record, "length_s", descant_json_new_number(take->length_s, 3));
    if (take->result.run.note_count > 0)
        write_run_summary(&take->result.run, record);
}

bool descant_take_save(const DescantTake *take, DescantTakeFields fields, GError **error)
{
    g_return_val_if_fail(take != nullptr, false);
    g_autofree char *path = descant_take_dup_record_path(take);
    /* Not g_mkdir_with_parents(), which would recreate the directory of a deleted singer. */
    g_mkdir(take->directory, 0700);
    g_autoptr(JsonObject) record =
        descant_record_load_for_update(path, DESCANT_TAKE_FORMAT, DESCANT_TAKE_VERSION, error);
    if (!record)
        return false;
    constexpr guint header_member_count = 2;
    if (json_object_get_size(record) == header_member_count)
        fields = DESCANT_TAKE_FIELD_ALL;
    if (fields == DESCANT_TAKE_FIELD_ALL)
        write_metadata(take, record);
    else if (json_object_has_member(record, "measures"))
        fields &= ~DESCANT_TAKE_FIELD_METRICS;
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        if ((fields & texts[i].field_mask) == texts[i].field_mask)
            descant_record_set_text(record, texts[i].name, STRING_FIELD(take, i));
    if (fields & DESCANT_TAKE_FIELD_METRICS && take->has_metrics) {
        if (!descant_json_get_object(record, "measures", nullptr))
            json_object_set_object_member(record, "measures", json_object_new());
        JsonObject *values = json_object_get_object_member(record, "measures");
        for (size_t i = 0; i < G_N_ELEMENTS(metrics); i++)
            if (isfinite(METRIC_FIELD(take, i)))
                json_object_set_member(values, metrics[i].name,
                                       descant_json_new_number(METRIC_FIELD(take, i), 3));
    }
    return descant_json_save(record, path, error);
}

bool descant_take_delete(const DescantTake *take, GError **error)
{
    g_return_val_if_fail(take != nullptr, false);
    if (take->merged_result_id) {
        g_autoptr(DescantTake) result_take = descant_take_new_for_id(take->directory, take->merged_result_id);
        if (!descant_take_delete(result_take, error))
            return false;
    }
    /* Delete the audio first: after a crash, audio without a record would be recovered. */
    for (DescantTakeContainer container = 0; container < DESCANT_TAKE_CONTAINER_COUNT; container++) {
        g_autofree char *audio_path = g_strconcat(take->directory, "/", take->id,
                                                  descant_take_container_get_extension(container), nullptr);
        if (!descant_remove_tree(audio_path, error))
            return false;
    }
    g_autofree char *record_path = descant_take_dup_record_path(take);
    if (!descant_remove_tree(record_path, error))
        return false;
    /* Matches renamed corrupt records, and the temporary file of an interrupted save. */
    g_autofree char *backup_prefix = g_strconcat(take->id, ".json.", nullptr);
    g_autoptr(GPtrArray) names = descant_list_directory(take->directory, error);
    for (guint i = 0; names && i < names->len; i++) {
        const char *name = names->pdata[i];
        if (!g_str_has_prefix(name, backup_prefix) || strchr(name + strlen(backup_prefix), '.'))
            continue;
        g_autofree char *path = g_build_filename(take->directory, name, nullptr);
        if (!descant_remove_tree(path, error))
            return false;
    }
    return names != nullptr;
}

/* Followed by each string field, NUL-terminated. Packed, so that no byte is uninitialized. */
typedef struct [[gnu::packed]] {
    gint64 time_us;
    double length_s;
    DescantTakeMetrics metrics;
    DescantRunSummary run;
    guint32 origin, has_metrics;
} SerializedHeader;

GBytes *descant_take_serialize(const DescantTake *take)
{
    g_return_val_if_fail(take != nullptr, nullptr);
    const SerializedHeader header = {take->time_us,    take->length_s, take->result.metrics,
                                     take->result.run, take->origin,   take->has_metrics};
    GString *bytes = g_string_new_len((const char *)&header, sizeof header);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_string_append_c(g_string_append(bytes, STRING_FIELD(take, i) ? STRING_FIELD(take, i) : ""), '\0');
    return g_string_free_to_bytes(bytes);
}

bool descant_take_deserialize(DescantTake *take, GBytes *serialized)
{
    g_return_val_if_fail(take != nullptr, false);
    size_t size;
    const char *bytes = g_bytes_get_data(serialized, &size);
    SerializedHeader header;
    if (size <= sizeof header || bytes[size - 1] != '\0')
        return false;
    memcpy(&header, bytes, sizeof header);
    take->time_us = header.time_us;
    take->length_s = header.length_s;
    take->result.metrics = header.metrics;
    take->result.run = header.run;
    take->origin = header.origin % DESCANT_ORIGIN_COUNT;
    take->has_metrics = header.has_metrics;
    size_t offset = sizeof header;
    for (size_t i = 0; i < G_N_ELEMENTS(texts) && offset < size; i++, offset += strlen(bytes + offset) + 1)
        STRING_FIELD(take, i) = bytes[offset] ? g_strdup(bytes + offset) : nullptr;
    return offset == size;
}

DescantTake *descant_take_copy(const DescantTake *take)
{
    g_return_val_if_fail(take != nullptr, nullptr);
    DescantTake *copy = descant_take_new_for_id(take->directory, take->id);
    g_autoptr(GBytes) serialized = descant_take_serialize(take);
    descant_take_deserialize(copy, serialized);
    copy->has_audio = take->has_audio;
    copy->container = take->container;
    copy->is_newer_version = take->is_newer_version;
    copy->merged_result_id = g_strdup(take->merged_result_id);
    copy->load_error = g_strdup(take->load_error);
    return copy;
}
