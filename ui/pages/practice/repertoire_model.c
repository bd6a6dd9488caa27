#include "ui/pages/practice/repertoire_model.h"

#include <glib/gi18n.h>

#include "library/worker.h"
#include "music/piece_builder.h"
#include "practice/builtin_pieces.h"
#include "report/text/piece_text.h"

struct _DescantRepertoireModel {
    GObject parent_instance;
    DescantMessages *messages;
    DescantProfile *profile;
    DescantWorker *worker; /* (nullable): nullptr after shutdown */
    DescantRepertoireState state;
    char *directory;    /* (nullable): the current singer's */
    char *requested_id; /* (nullable) */
    char *pending_path; /* (nullable): imported when the library has loaded */
    guint pending_load_count;
};

G_DEFINE_FINAL_TYPE(DescantRepertoireModel, descant_repertoire_model, G_TYPE_OBJECT)

static guint changed_signal;

/* All but JOB_SAVE end by loading the list and the piece @id. */
typedef enum : uint8_t {
    JOB_SELECT,
    JOB_SAVE,
    JOB_IMPORT_PIECE,
    JOB_IMPORT_AUDIO,
    JOB_REMOVE
} JobKind;

typedef struct {
    DescantRepertoireModel *model; /* (unowned): it flushes the worker before it is freed */
    JobKind kind;
    char *id, *path;
    DescantRepertoireState state;
    GError *error;
} Job;

static void clear_state(DescantRepertoireState *state)
{
    g_clear_pointer(&state->entries, g_ptr_array_unref);
    g_clear_pointer(&state->entry, descant_repertoire_entry_free);
    g_clear_pointer(&state->piece, descant_piece_unref);
    g_clear_pointer(&state->audio_path, g_free);
    g_clear_pointer(&state->load_error, g_free);
    g_clear_pointer(&state->directory, g_free);
}

static void shift_part(DescantPart *part, int octave_offset)
{
    const int semitones = 12 * octave_offset;
    if (semitones == 0 || part->low_midi + semitones < 0 || part->high_midi + semitones > 127)
        return;
    for (guint i = 0; i < part->notes->len; i++) {
        DescantPieceNote *note = &g_array_index(part->notes, DescantPieceNote, i);
        note->midi += semitones;
        note->spelling.octave = (int8_t)(note->spelling.octave + octave_offset);
    }
    part->low_midi += semitones;
    part->high_midi += semitones;
    part->clef = descant_choose_clef(part->notes);
}

/* @piece must not be shared yet. Every name is resolved first, since a line's name depends on the next
 * line's. */
static void apply_corrections(DescantPiece *piece, const DescantRepertoireEntry *entry)
{
    for (guint i = 0; i < piece->parts->len; i++) {
        DescantPart *part = &g_array_index(piece->parts, DescantPart, i);
        const DescantPartCorrection correction = descant_repertoire_entry_get_correction(entry, i);
        g_autofree char *name = descant_piece_format_part_name(piece, i);
        part->name = descant_piece_store_text(piece, correction.name ? correction.name : name);
        part->line_number = 0;
        shift_part(part, correction.octave_offset);
    }
}

static void load_state(Job *job)
{
    DescantRepertoireState *state = &job->state;
    state->entries = descant_repertoire_list_entries(state->directory, job->error ? nullptr : &job->error);
    if (!state->entries)
        state->entries = g_ptr_array_new_with_free_func((GDestroyNotify)descant_repertoire_entry_free);
    for (guint i = 0; descant_get_builtin_piece_id(i); i++) {
        DescantRepertoireEntry *entry =
            descant_repertoire_load_entry(state->directory, descant_get_builtin_piece_id(i));
        g_autoptr(DescantPiece) piece = descant_load_builtin_piece(entry->id);
        g_free(entry->title);
        entry->title = g_strdup(piece->title);
        g_ptr_array_add(state->entries, entry);
    }
    const DescantRepertoireEntry *selected = state->entries->pdata[0];
    for (guint i = 0; i < state->entries->len; i++)
        if (g_strcmp0(((DescantRepertoireEntry *)state->entries->pdata[i])->id, job->id) == 0)
            selected = state->entries->pdata[i];
    state->entry = descant_repertoire_entry_copy(selected);

    g_autoptr(GError) error = nullptr;
    state->piece = selected->has_score ? descant_repertoire_load_piece(state->directory, selected, &error)
                                       : descant_load_builtin_piece(selected->id);
    if (state->piece)
        apply_corrections(state->piece, selected);
    else
        state->load_error = g_strdup(error->message);
    state->audio_path = descant_repertoire_find_audio(state->directory, selected->id);
}

static void run_job(void *data)
{
    Job *job = data;
    const char *directory = job->state.directory;
    if (job->kind == JOB_SAVE) {
        (void)descant_repertoire_save_entry(directory, job->state.entry, &job->error);
        return;
    }
    if (job->kind == JOB_IMPORT_AUDIO)
        (void)descant_repertoire_import_audio(directory, job->id, job->path, &job->error);
    if (job->kind == JOB_REMOVE)
        (void)descant_repertoire_remove_entry(directory, job->id, &job->error);
    char *imported_id = job->kind == JOB_IMPORT_PIECE
                            ? descant_repertoire_import_piece(directory, job->path, &job->error)
                            : nullptr;
    if (imported_id) {
        g_free(job->id);
        job->id = imported_id;
    }
    load_state(job);
}

static void report_error(const Job *job)
{
    g_autofree char *name = job->path ? g_filename_display_basename(job->path) : nullptr;
    if (name)
        descant_messages_show_toast(job->model->messages, _("Cannot open “%s”: %s"), name,
                                    job->error->message);
    else if (job->kind == JOB_SELECT)
        descant_messages_show_toast(job->model->messages, _("Cannot list your pieces: %s"),
                                    job->error->message);
    else
        descant_messages_show_toast(job->model->messages, _("Cannot save the change to this piece: %s"),
                                    job->error->message);
}

static void adopt_state(DescantRepertoireModel *self, DescantRepertoireState *loaded)
{
    DescantRepertoireState previous = self->state;
    self->state = *loaded;
    /* The entry in memory may have edits that were queued after the load. */
    if (previous.entry && g_str_equal(previous.directory, loaded->directory) &&
        g_str_equal(previous.entry->id, loaded->entry->id)) {
        self->state.entry = previous.entry;
        previous.entry = loaded->entry;
    }
    *loaded = previous;
    g_free(self->requested_id);
    self->requested_id = g_strdup(self->state.entry->id);
    g_signal_emit(self, changed_signal, 0);
}

static void finish_job(void *data)
{
    Job *job = data;
    DescantRepertoireModel *self = job->model;
    if (job->error)
        report_error(job);
    if (job->kind != JOB_SAVE && --self->pending_load_count == 0 && self->worker)
        adopt_state(self, &job->state);
    clear_state(&job->state);
    g_clear_error(&job->error);
    g_free(job->id);
    g_free(job->path);
    g_free(job);
}

static void push_job(DescantRepertoireModel *self, JobKind kind, const char *path)
{
    if (!self->worker || !self->directory)
        return;
    const bool edits_entry = kind != JOB_SELECT && kind != JOB_IMPORT_PIECE;
    Job *job = g_new(Job, 1);
    *job = (Job){
        .model = self,
        .kind = kind,
        .id = g_strdup(edits_entry ? self->state.entry->id : self->requested_id),
        .path = g_strdup(path),
        .state = {.entry = kind == JOB_SAVE ? descant_repertoire_entry_copy(self->state.entry) : nullptr,
                  .directory = g_strdup(edits_entry ? self->state.directory : self->directory)},
    };
    self->pending_load_count += kind != JOB_SAVE;
    descant_worker_push(self->worker, job);
}

const DescantRepertoireState *descant_repertoire_model_get_state(DescantRepertoireModel *self)
{
    g_return_val_if_fail(DESCANT_IS_REPERTOIRE_MODEL(self), nullptr);
    return &self->state;
}

void descant_repertoire_model_select_piece(DescantRepertoireModel *self, const char *id)
{
    g_return_if_fail(DESCANT_IS_REPERTOIRE_MODEL(self) && id != nullptr);
    g_free(self->requested_id);
    self->requested_id = g_strdup(id);
    push_job(self, JOB_SELECT, nullptr);
}

void descant_repertoire_model_import_piece(DescantRepertoireModel *self, const char *path)
{
    g_return_if_fail(DESCANT_IS_REPERTOIRE_MODEL(self) && path != nullptr);
    g_free(self->pending_path);
    self->pending_path = self->directory ? nullptr : g_strdup(path);
    push_job(self, JOB_IMPORT_PIECE, path);
}

void descant_repertoire_model_save_entry(DescantRepertoireModel *self)
{
    g_return_if_fail(DESCANT_IS_REPERTOIRE_MODEL(self) && self->state.entry != nullptr);
    push_job(self, JOB_SAVE, nullptr);
}

void descant_repertoire_model_import_audio(DescantRepertoireModel *self, const char *path)
{
    g_return_if_fail(DESCANT_IS_REPERTOIRE_MODEL(self) && self->state.entry != nullptr && path != nullptr);
    push_job(self, JOB_IMPORT_AUDIO, path);
}

void descant_repertoire_model_remove_entry(DescantRepertoireModel *self)
{
    g_return_if_fail(DESCANT_IS_REPERTOIRE_MODEL(self) && self->state.entry != nullptr);
    push_job(self, JOB_REMOVE, nullptr);
}

static void on_singer_changed(DescantRepertoireModel *self)
{
    g_autofree char *previous_directory = self->directory;
    self->directory = descant_library_dup_repertoire_directory(descant_profile_get_library(self->profile));
    if (g_strcmp0(previous_directory, self->directory) == 0)
        return;
    g_autofree char *path = g_steal_pointer(&self->pending_path);
    if (path)
        descant_repertoire_model_import_piece(self, path);
    else if (self->requested_id)
        push_job(self, JOB_SELECT, nullptr);
}

static void stop_worker(DescantRepertoireModel *self)
{
    DescantWorker *worker = g_steal_pointer(&self->worker);
    if (!worker)
        return;
    descant_worker_flush(worker);
    descant_worker_free(worker);
}

static void descant_repertoire_model_finalize(GObject *object)
{
    DescantRepertoireModel *self = DESCANT_REPERTOIRE_MODEL(object);
    stop_worker(self);
    clear_state(&self->state);
    g_free(self->directory);
    g_free(self->requested_id);
    g_free(self->pending_path);
    g_object_unref(self->messages);
    g_object_unref(self->profile);
    G_OBJECT_CLASS(descant_repertoire_model_parent_class)->finalize(object);
}

static void descant_repertoire_model_class_init(DescantRepertoireModelClass *class)
{
    G_OBJECT_CLASS(class)->finalize = descant_repertoire_model_finalize;
    changed_signal = g_signal_new("changed", DESCANT_TYPE_REPERTOIRE_MODEL, G_SIGNAL_RUN_LAST, 0, nullptr,
                                  nullptr, nullptr, G_TYPE_NONE, 0);
}

static void descant_repertoire_model_init(DescantRepertoireModel *self)
{
    self->worker = descant_worker_new(run_job, finish_job);
}

DescantRepertoireModel *descant_repertoire_model_new(const DescantServices *services)
{
    DescantRepertoireModel *self = g_object_new(DESCANT_TYPE_REPERTOIRE_MODEL, nullptr);
    self->messages = g_object_ref(services->messages);
    self->profile = g_object_ref(services->profile);
    on_singer_changed(self);
    g_signal_connect_object(descant_profile_get_library(self->profile), "singer-changed",
                            G_CALLBACK(on_singer_changed), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(services->shutdown, "started", G_CALLBACK(stop_worker), self,
                            G_CONNECT_SWAPPED | G_CONNECT_AFTER);
    return self;
}
