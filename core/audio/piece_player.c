#include "audio/piece_player.h"

#include <stdatomic.h>

#include "dsp/units.h"
#include "dsp/vector.h"
#include "synth/piece_schedule.h"

constexpr int PROGRAM_PIANO = 0;
/* It holds its level and has no vibrato, so its pitch is easy to match. */
constexpr int PROGRAM_CLARINET = 71;
constexpr double RELEASE_TAIL_S = 0.6;

struct DescantPiecePlayer {
    DescantPiece *piece;
    DescantSoundfontSynth *synth;
    DescantRunPlan plan;
    double tuning_cents;
    _Atomic float gains[DESCANT_SYNTH_CHANNEL_COUNT];
    atomic_bool gains_changed;
    _Atomic double wait_s;    /* the plan's time at which playback waits */
    _Atomic double waited_s;  /* the total duration of the waits so far */
    _Atomic double resumed_s; /* the plan's time of the last wait */
};

typedef struct {
    DescantSource source;
    DescantPiecePlayer *player;
    GArray *events; /* (element-type DescantSynthEvent) */
    guint next_event;
    size_t sample_index; /* in the plan's time */
    bool is_started;
    DescantSource *recording; /* (nullable) */
    size_t recording_start_index;
} PlayerSource;

static int get_program(const DescantPiecePlayer *player, int channel)
{
    if (channel >= DESCANT_PART_CHANNEL_COUNT)
        return channel == DESCANT_STARTING_NOTE_CHANNEL ? PROGRAM_PIANO : DESCANT_PROGRAM_PERCUSSION;
    if ((guint)channel == player->plan.options.part_index)
        return PROGRAM_CLARINET;
    /* A sampled choir starts too slowly to give the rhythm. */
    const DescantPart *part =
        descant_piece_get_part(player->piece, MIN((guint)channel, player->piece->parts->len - 1));
    return part->kind == DESCANT_PART_VOICE ? PROGRAM_PIANO : part->program;
}

static void update_synth(PlayerSource *self)
{
    DescantPiecePlayer *player = self->player;
    if (!self->is_started)
        descant_soundfont_synth_stop_all(player->synth);
    const bool gains_changed = atomic_exchange(&player->gains_changed, false);
    for (int channel = 0; channel < DESCANT_SYNTH_CHANNEL_COUNT && (gains_changed || !self->is_started);
         channel++) {
        if (!self->is_started)
            descant_soundfont_synth_set_program(player->synth, channel, get_program(player, channel),
                                                player->tuning_cents);
        descant_soundfont_synth_set_gain(player->synth, channel, player->gains[channel]);
    }
    self->is_started = true;
}

static void send_due_events(PlayerSource *self, double time_s)
{
    for (; self->next_event < self->events->len; self->next_event++) {
        const DescantSynthEvent *event = &g_array_index(self->events, DescantSynthEvent, self->next_event);
        if (event->time_s > time_s)
            return;
        /* A muted channel is only 96 dB down, and would take up voices. */
        if (event->velocity == 0 || self->player->gains[event->channel] > 0)
            descant_soundfont_synth_send_note(self->player->synth, event->channel, event->key,
                                              event->velocity);
    }
}

static void mix_recording(PlayerSource *self, float *samples, size_t count)
{
    constexpr float recording_gain = 0.6f;
    const size_t skipped_count =
        MIN(count, self->recording_start_index - MIN(self->recording_start_index, self->sample_index));
    const double remaining_s = self->source.length_s - descant_samples_to_seconds(self->sample_index);
    float block[DESCANT_SYNTH_BLOCK_SAMPLES];
    const size_t read_count = self->recording->read(self->recording, block, count - skipped_count);
    descant_add_scaled(samples + skipped_count, block,
                       recording_gain * (float)MIN(remaining_s / RELEASE_TAIL_S, 1), read_count);
}

static size_t read_samples(DescantSource *source, float *samples, size_t count)
{
    PlayerSource *self = (PlayerSource *)source;
    DescantPiecePlayer *player = self->player;
    update_synth(self);
    const size_t end_index = descant_seconds_to_samples(source->length_s);
    size_t done_count = 0;
    while (done_count < count && self->sample_index < end_index) {
        const size_t block_count =
            MIN(MIN(count - done_count, DESCANT_SYNTH_BLOCK_SAMPLES), end_index - self->sample_index);
        const double time_s = descant_samples_to_seconds(self->sample_index);
        send_due_events(self, time_s);
        descant_soundfont_synth_render(player->synth, samples + done_count, block_count);
        if (time_s > player->wait_s) {
            player->resumed_s = time_s;
            player->waited_s = player->waited_s + descant_samples_to_seconds(block_count);
        } else {
            if (self->recording)
                mix_recording(self, samples + done_count, block_count);
            self->sample_index += block_count;
        }
        done_count += block_count;
    }
    return done_count;
}

static void free_source(DescantSource *source)
{
    PlayerSource *self = (PlayerSource *)source;
    g_clear_pointer(&self->recording, descant_source_free);
    g_array_unref(self->events);
    descant_piece_player_unref(self->player);
    g_free(self);
}

DescantSource *descant_piece_player_create_source(DescantPiecePlayer *player, DescantSource *recording)
{
    g_return_val_if_fail(player != nullptr && (!recording || recording->seek), nullptr);
    const DescantRunPlan *plan = &player->plan;
    if (plan->options.tempo_ratio != 1 || plan->options.transposition != 0)
        g_clear_pointer(&recording, descant_source_free);
    PlayerSource *self = g_new(PlayerSource, 1);
    *self = (PlayerSource){
        .source = {.read = read_samples, .free = free_source, .length_s = plan->end_s + RELEASE_TAIL_S},
        .player = g_atomic_rc_box_acquire(player),
        .events = descant_schedule_run(plan),
        .recording = recording,
    };
    if (recording) {
        /* The recording also plays during the count-in, and leads the singer in. */
        const double seek_s = player->piece->audio_offset_s +
                              descant_piece_quarters_to_seconds(player->piece, plan->start_quarters) -
                              (plan->music_s - plan->count_in_s);
        recording->seek(recording, MAX(seek_s, 0));
        self->recording_start_index = descant_seconds_to_samples(plan->count_in_s + MAX(-seek_s, 0));
    }
    return &self->source;
}

DescantPiecePlayer *descant_piece_player_new(DescantPiece *piece, DescantRunOptions options, double a4_hz,
                                             DescantSoundfontSynth *synth)
{
    g_return_val_if_fail(
        piece != nullptr && synth != nullptr && a4_hz > 0 && options.part_index < piece->parts->len, nullptr);
    DescantPiecePlayer *player = g_atomic_rc_box_new0(DescantPiecePlayer);
    player->piece = descant_piece_ref(piece);
    player->synth = descant_soundfont_synth_ref(synth);
    player->plan = descant_plan_run(piece, options);
    player->tuning_cents = descant_compute_interval_cents(DESCANT_STANDARD_A4_HZ, a4_hz);
    player->wait_s = INFINITY;
    player->resumed_s = 0;
    for (int channel = 0; channel < DESCANT_SYNTH_CHANNEL_COUNT; channel++)
        player->gains[channel] =
            channel <= DESCANT_DRUM_CHANNEL ? DESCANT_GAIN_OTHER_PART : DESCANT_GAIN_LOUD;
    descant_piece_player_set_part_gain(player, options.part_index, DESCANT_GAIN_LOUD);
    descant_piece_player_set_metronome(player, false);
    return player;
}

static void clear_player(void *data)
{
    const DescantPiecePlayer *player = data;
    descant_piece_unref(player->piece);
    descant_soundfont_synth_unref(player->synth);
}

void descant_piece_player_unref(DescantPiecePlayer *player)
{
    g_atomic_rc_box_release_full(player, clear_player);
}

const DescantRunPlan *descant_piece_player_get_plan(const DescantPiecePlayer *player)
{
    g_return_val_if_fail(player != nullptr, nullptr);
    return &player->plan;
}

void descant_piece_player_set_part_gain(DescantPiecePlayer *player, guint part_index, float gain)
{
    g_return_if_fail(player != nullptr && part_index < player->piece->parts->len && gain >= 0 && gain <= 1);
    player->gains[part_index % DESCANT_PART_CHANNEL_COUNT] = gain;
    player->gains_changed = true;
}

void descant_piece_player_set_metronome(DescantPiecePlayer *player, bool enabled)
{
    g_return_if_fail(player != nullptr);
    player->gains[DESCANT_METRONOME_CHANNEL] = enabled ? DESCANT_GAIN_LOUD : 0;
    player->gains_changed = true;
}

void descant_piece_player_set_wait_position(DescantPiecePlayer *player, double position_quarters)
{
    g_return_if_fail(player != nullptr && !isnan(position_quarters));
    player->wait_s = descant_run_plan_quarters_to_seconds(&player->plan, position_quarters);
}

double descant_piece_player_get_position_quarters(const DescantPiecePlayer *player, double source_s)
{
    g_return_val_if_fail(player != nullptr, 0);
    const double time_s = MAX(source_s - player->waited_s, player->resumed_s);
    return descant_run_plan_seconds_to_quarters(&player->plan, MIN(time_s, player->wait_s));
}
