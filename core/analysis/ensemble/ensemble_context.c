#include "analysis/ensemble/ensemble_context.h"

#include "analysis/ensemble/drift.h"

constexpr int CONTOUR_FRAMES = 9;

constexpr float min_hypothesis_presence = 0.04f;
constexpr float min_neighbor_presence = 0.3f;
/* The F1 measure is maximal at a threshold of about half its value. */
constexpr float min_output_presence = 0.44f;
/* The sidebands of a wide vibrato resemble weak voices, so a pitch among them needs more evidence. */
constexpr float min_sideband_presence = 0.9f;
/* Closer pitches are treated as one note with spread within the section. */
constexpr float same_note_semitones = 0.55f;

static const int neighbor_frames[] = {-14, -10, -7, -5, -4, -3, -2, -1, 1, 2, 3, 4, 5, 7};
static const float intervals[] = {-38, -27.9f, -24, -19, -12, -7, -5, -4, -3, -2,
                                  -1,  1,      2,   3,   4,   5,  7,  12, 19};
static const float transition_intervals[] = {-12, -2, -1, 1, 2, 12};

static float compute_priority(const DescantEnsemblePitch *pitch)
{
    return pitch->presence + pitch->sung;
}

/* Sorted insertion; drops the lowest-priority hypothesis if the array is full. */
static void insert_hypothesis(DescantPitchHypotheses *hypotheses, DescantEnsemblePitch pitch)
{
    size_t index = hypotheses->count;
    hypotheses->count = MIN(hypotheses->count + 1, DESCANT_MAX_PITCH_HYPOTHESES);
    for (; index > 0 && compute_priority(&hypotheses->pitches[index - 1]) < compute_priority(&pitch); index--)
        if (index < hypotheses->count)
            hypotheses->pitches[index] = hypotheses->pitches[index - 1];
    if (index < hypotheses->count)
        hypotheses->pitches[index] = pitch;
}

/* Runs @network on @count rows of @features, and keeps the refined @candidates with @min_presence or more. */
static void run_network(const DescantNetwork *network, const DescantEnsembleCandidate *candidates,
                        const float *features, size_t feature_count, size_t count, float min_presence,
                        float *scratch, DescantPitchHypotheses *hypotheses)
{
    float *outputs = descant_network_run(network, features, feature_count, count, scratch);
    hypotheses->count = 0;
    for (size_t i = 0; i < count; i++, outputs += descant_network_get_output_stride(network)) {
        const float presence = descant_compute_sigmoid(outputs[DESCANT_ENSEMBLE_OUTPUT_PRESENT]);
        if (presence < min_presence)
            continue;
        const float cents = descant_ensemble_compute_correction_cents(candidates[i].estimate_cents, outputs);
        const DescantEnsemblePitch pitch = {
            .midi = candidates[i].midi + cents / 100,
            .presence = presence,
            .sung = descant_compute_sigmoid(outputs[DESCANT_ENSEMBLE_OUTPUT_SUNG]),
            .struck = descant_compute_sigmoid(outputs[DESCANT_ENSEMBLE_OUTPUT_STRUCK]),
            .accuracy = descant_compute_sigmoid(outputs[DESCANT_ENSEMBLE_OUTPUT_ACCURATE]),
        };
        insert_hypothesis(hypotheses, pitch);
    }
}

void descant_ensemble_classify_candidates(const DescantNetwork *candidate_network,
                                          const DescantEnsembleCandidates *candidates, float *scratch,
                                          DescantPitchHypotheses *hypotheses)
{
    g_return_if_fail(candidates != nullptr && hypotheses != nullptr);
    run_network(candidate_network, candidates->items, candidates->features[0], DESCANT_ENSEMBLE_FEATURES,
                candidates->count, min_hypothesis_presence, scratch, hypotheses);
    memcpy(hypotheses->prominence_db, candidates->spectrum->mixture.prominence_db,
           sizeof hypotheses->prominence_db);
}

/* Finds the first of @count @pitches within same_note_semitones of @midi. Returns: (transfer none): a
 * zeroed pitch if there is none. */
static const DescantEnsemblePitch *find_pitch(const DescantEnsemblePitch *pitches, size_t count, float midi)
{
    static const DescantEnsemblePitch zero_pitch;
    for (size_t i = 0; i < count; i++)
        if (fabsf(pitches[i].midi - midi) < same_note_semitones)
            return &pitches[i];
    return &zero_pitch;
}

static const DescantEnsemblePitch *find_hypothesis(const DescantPitchHypotheses *hypotheses, float midi)
{
    return find_pitch(hypotheses->pitches, hypotheses->count, midi);
}

static float probability_to_logit(float probability)
{
    return 0.5f * descant_approximate_log2((probability + 0.005f) / (1.005f - probability));
}

/* Means over a range of frames. */
typedef struct {
    float max_sung, max_struck, max_presence, presence;
    DescantTuningSum sung, struck;
} ContextSummary;

static ContextSummary summarize_frames(const DescantPitchHypotheses *current, int first, int last)
{
    const float frame_weight = 1 / (float)(last + 1 - first);
    ContextSummary summary = {};
    for (const DescantPitchHypotheses *frame = current + first; frame <= current + last; frame++) {
        DescantEnsemblePitch maximum = {};
        for (const DescantEnsemblePitch *pitch = frame->pitches; pitch < frame->pitches + frame->count;
             pitch++) {
            maximum =
                (DescantEnsemblePitch){0, MAX(maximum.presence, pitch->presence),
                                       MAX(maximum.sung, pitch->sung), MAX(maximum.struck, pitch->struck), 0};
            summary.presence += frame_weight * pitch->presence;
            if (pitch->presence > 0.5f && (frame - current) % 2 == 0)
                descant_tuning_sum_add(pitch->sung > pitch->struck ? &summary.sung : &summary.struck,
                                       pitch->midi, 2 * frame_weight * fabsf(pitch->sung - pitch->struck));
        }
        summary.max_sung += frame_weight * maximum.sung;
        summary.max_struck += frame_weight * maximum.struck;
        summary.max_presence += frame_weight * maximum.presence;
    }
    return summary;
}

/* Each append_ function writes at @out and returns the new end. */
static float *append_continuity_features(const DescantPitchHypotheses *current, float midi, float *out)
{
    float struck[2] = {}, deviation_sum = 0, weight = 0.1f;
    for (size_t i = 0; i < G_N_ELEMENTS(neighbor_frames); i++) {
        const DescantEnsemblePitch *match = find_hypothesis(current + neighbor_frames[i], midi);
        *out++ = 2 * match->presence - 1;
        *out++ = 2 * (match->presence - match->sung);
        struck[neighbor_frames[i] > 0] += match->struck / 3;
        deviation_sum += match->presence * fabsf(match->midi - midi);
        weight += match->presence;
    }
    *out++ = struck[0];
    *out++ = struck[1];
    *out++ = 10 * deviation_sum / weight - 1;
    for (size_t i = 0; i < G_N_ELEMENTS(transition_intervals); i++) {
        const float other = midi + transition_intervals[i];
        *out++ =
            find_hypothesis(current - 2, other)->presence + find_hypothesis(current - 5, other)->presence;
        *out++ =
            find_hypothesis(current + 2, other)->presence + find_hypothesis(current + 5, other)->presence;
    }
    return out;
}

/* How exactly, across frames, @midi is harmonic 2 to 8 of another pitch. */
static float *append_harmonic_features(const DescantPitchHypotheses *current, float midi, float *out)
{
    static const float harmonics[] = {12, 19.02f, 24, 27.86f, 31.02f, 33.69f, 36};
    float error_sum[G_N_ELEMENTS(harmonics)] = {}, weight[G_N_ELEMENTS(harmonics)] = {};
    for (const DescantPitchHypotheses *frame = current - 8; frame <= current + 6; frame += 2) {
        const DescantEnsemblePitch *target = find_hypothesis(frame, midi);
        for (size_t h = 0; h < G_N_ELEMENTS(harmonics) && target->midi > 0; h++) {
            const DescantEnsemblePitch *lower = find_hypothesis(frame, target->midi - harmonics[h]);
            error_sum[h] += lower->presence * fabsf(target->midi - harmonics[h] - lower->midi);
            weight[h] += lower->presence;
        }
    }
    for (size_t h = 0; h < G_N_ELEMENTS(harmonics); h++) {
        *out++ = 6 * sqrtf((error_sum[h] + 0.01f) / (weight[h] + 0.1f)) - 2;
        *out++ = weight[h] / 4;
    }
    return out;
}

/* Which partials of @midi coincide with a partial of another pitch, and how prominent the rest are. A false
 * pitch, such as a common subharmonic of two voices, has no prominent partial of its own. */
static float *append_overlap_features(const DescantPitchHypotheses *current, float midi, float *out)
{
    constexpr int partial_count = 8;
    constexpr float min_distance_semitones = 0.9f;
    constexpr float max_frequency_error = 0.07f;
    float overlap[partial_count] = {}, exclusive_sum = 0;
    for (const DescantEnsemblePitch *other = current->pitches; other < current->pitches + current->count;
         other++) {
        if (fabsf(other->midi - midi) < min_distance_semitones)
            continue;
        const float pitch_ratio = exp2f((midi - other->midi) / 12);
        for (int h = 0; h < partial_count; h++) {
            const float ratio = pitch_ratio * (float)(h + 1),
                        other_harmonic = (float)MAX((int)(ratio + 0.5f), 1);
            const float error = fabsf(ratio / other_harmonic - 1) / max_frequency_error;
            overlap[h] =
                MAX(overlap[h], other->presence * (1 - error * error) / (0.9f + 0.1f * other_harmonic));
        }
    }
    static const int harmonic_cells[partial_count] = {0, 60, 95, 120, 139, 155, 168, 180};
    const int pitch_cell = (int)(midi * DESCANT_CELLS_PER_SEMITONE + 0.5f);
    for (int h = 0; h < partial_count; h++) {
        float prominence = 0;
        for (int frame = -2; frame <= 2; frame++)
            prominence += current[frame].prominence_db[pitch_cell + harmonic_cells[h]] / 50;
        const float exclusive_prominence = MAX(prominence, 0) * (1 - overlap[h]);
        exclusive_sum += exclusive_prominence;
        *out++ = 3 * overlap[h] - 1;
        *out++ = prominence - 1;
        *out++ = exclusive_prominence - 0.5f;
    }
    *out++ = exclusive_sum / 2 - 2;
    return out;
}

static float *append_polyphony_features(const DescantPitchHypotheses *frame,
                                        const DescantEnsemblePitch *target, float *out)
{
    float sung_below = 0, sung_above = 0, sung_more_probable = 0;
    for (const DescantEnsemblePitch *other = frame->pitches; other < frame->pitches + frame->count; other++) {
        sung_below += other->midi < target->midi - same_note_semitones ? other->sung : 0;
        sung_above += other->midi > target->midi + same_note_semitones ? other->sung : 0;
        sung_more_probable +=
            other->presence > target->presence && fabsf(other->midi - target->midi) > same_note_semitones
                ? other->sung
                : 0;
    }
    *out++ = sung_below - 1.5f;
    *out++ = sung_above - 1.5f;
    *out++ = sung_more_probable - 1.5f;
    return out;
}

static float *append_summary_features(const ContextSummary *summary, DescantTuningSum pitch_tuning,
                                      float *out)
{
    *out++ = 3 * summary->max_sung - 2;
    *out++ = 3 * summary->max_struck - 1;
    *out++ = 3 * summary->max_presence - 2;
    *out++ = summary->presence - 2.5f;
    *out++ = pitch_tuning.x * summary->sung.x + pitch_tuning.y * summary->sung.y;
    *out++ = 2 * (pitch_tuning.x * summary->struck.x + pitch_tuning.y * summary->struck.y);
    return out;
}

/* Beating between singers modulates a section's pitch; averaging over adjacent frames reduces that. */
static float compute_smoothed_midi(const DescantPitchHypotheses *current, const DescantEnsemblePitch *target)
{
    constexpr int radius = 2;
    float sum = 0, total_weight = 1e-3f;
    for (int frame = -radius; frame <= radius; frame++) {
        const DescantEnsemblePitch *match =
            frame == 0 ? target : find_hypothesis(current + frame, target->midi);
        const float similarity = 1 - fabsf(match->struck - target->struck);
        const float weight = (float)(radius + 1 - ABS(frame)) * match->presence * (0.2f + match->accuracy) *
                             similarity * similarity;
        sum += weight * (match->midi - target->midi);
        total_weight += weight;
    }
    return target->midi + sum / total_weight;
}

/* Finds the continuation of @midi in @frame, allowing for a wide vibrato; a nearer pitch has priority, so
 * that voices a semitone apart stay separate. Returns @midi with presence 0 if there is none. */
static DescantEnsemblePitch find_vibrato_match(const DescantPitchHypotheses *frame, float midi)
{
    constexpr float max_distance_semitones = 1.9f;
    DescantEnsemblePitch best = {.midi = midi};
    float best_score = 0;
    for (const DescantEnsemblePitch *pitch = frame->pitches; pitch < frame->pitches + frame->count; pitch++) {
        const float score = pitch->presence * (max_distance_semitones - fabsf(pitch->midi - midi));
        if (score > best_score) {
            best_score = score;
            best = *pitch;
        }
    }
    return best;
}

/* Two frames are about half a vibrato cycle, so vibrato has a high curvature and a glide has none. */
static float compute_curvature_cents(const DescantEnsembleCandidate *candidate)
{
    const float *contour_cents = candidate->estimate_cents + DESCANT_ENSEMBLE_ESTIMATES - CONTOUR_FRAMES;
    float sum = 0;
    for (int i = 2; i < CONTOUR_FRAMES - 2; i++)
        sum += fabsf(contour_cents[i - 2] - 2 * contour_cents[i] + contour_cents[i + 2]);
    return sum;
}

/* The pitch contour around @candidate. Sets its estimates: its own pitch, the contour's means over about one
 * and two vibrato cycles, and each frame of the contour. */
static float *append_contour_features(const DescantPitchHypotheses *current,
                                      DescantEnsembleCandidate *candidate, float *out)
{
    constexpr int radius = CONTOUR_FRAMES / 2;
    constexpr int mean_count = 2;
    static const float windows[mean_count][2 * radius + 1] = {{0, 0, 0.6f, 1, 1, 1, 0.6f, 0, 0},
                                                              {0.3f, 0.6f, 0.9f, 1, 1, 1, 0.9f, 0.6f, 0.3f}};
    static_assert(1 + mean_count + 2 * radius + 1 == DESCANT_ENSEMBLE_ESTIMATES);
    float *mean_cents = candidate->estimate_cents + 1, *contour_cents = mean_cents + mean_count;
    float presence[2 * radius + 1];
    candidate->estimate_cents[0] = 0;
    for (int i = 0; i <= 2 * radius; i++) {
        const DescantEnsemblePitch match = find_vibrato_match(current + i - radius, candidate->midi);
        contour_cents[i] = 100 * (match.midi - candidate->midi);
        presence[i] = match.presence;
        *out++ = contour_cents[i] / 40;
        *out++ = 2 * match.presence - 1;
    }
    for (int k = 0; k < mean_count; k++) {
        float sum = 0, total_weight = 1e-3f;
        for (int i = 0; i <= 2 * radius; i++) {
            sum += windows[k][i] * presence[i] * contour_cents[i];
            total_weight += windows[k][i] * presence[i];
        }
        mean_cents[k] = sum / total_weight;
        *out++ = sqrtf(fabsf(mean_cents[k])) / 3 - 1;
    }
    float deviation_cents = 0;
    for (int i = 0; i <= 2 * radius; i++)
        deviation_cents += presence[i] * fabsf(contour_cents[i] - mean_cents[1]);
    *out++ = sqrtf(deviation_cents) / 7 - 1;
    *out++ = sqrtf(compute_curvature_cents(candidate)) / 10 - 1;
    *out++ = mean_cents[1] / 30;
    return out;
}

void descant_ensemble_extract_context_features(const DescantPitchHypotheses *current,
                                               DescantContextInput *input)
{
    g_return_if_fail(input != nullptr);
    static const int source_offsets[] = {-1, 1, -2, 2, -3, 3};
    DescantPitchHypotheses *hypotheses = &(DescantPitchHypotheses){};
    *hypotheses = *current;
    for (size_t i = 0; i < G_N_ELEMENTS(source_offsets); i++) {
        const DescantPitchHypotheses *neighbor = current + source_offsets[i];
        for (const DescantEnsemblePitch *pitch = neighbor->pitches;
             pitch < neighbor->pitches + neighbor->count; pitch++)
            if (pitch->presence > min_neighbor_presence &&
                find_hypothesis(hypotheses, pitch->midi)->midi == 0 &&
                hypotheses->count < DESCANT_MAX_PITCH_HYPOTHESES)
                hypotheses->pitches[hypotheses->count++] = (DescantEnsemblePitch){.midi = pitch->midi};
    }

    input->count = hypotheses->count;
    for (size_t i = 0; i < hypotheses->count; i++)
        hypotheses->pitches[i].midi = compute_smoothed_midi(current, &hypotheses->pitches[i]);

    const ContextSummary past_summary = summarize_frames(current, -DESCANT_CONTEXT_HISTORY_FRAMES, -1),
                         future_summary = summarize_frames(current, 0, DESCANT_CONTEXT_LOOKAHEAD_FRAMES);
    for (size_t i = 0; i < hypotheses->count; i++) {
        const DescantEnsemblePitch *target = &hypotheses->pitches[i];
        float *const features = input->features[i], *out = features;
        input->items[i].midi = target->midi;
        out = append_contour_features(current, &input->items[i], out);
        out = append_overlap_features(current, target->midi, out);
        *out++ = probability_to_logit(target->presence);
        *out++ = probability_to_logit(target->sung);
        *out++ = probability_to_logit(target->struck);
        *out++ = 3 * target->accuracy - 1.5f;
        *out++ = (target->midi - 60) / 10;
        *out++ = 2 * find_pitch(hypotheses->pitches, i, target->midi)->presence;
        for (size_t k = 0; k < G_N_ELEMENTS(intervals); k++)
            *out++ = 2 * find_hypothesis(current, target->midi + intervals[k])->presence;
        out = append_harmonic_features(current, target->midi,
                                       append_continuity_features(current, target->midi, out));
        for (int frame = -3; frame <= 3; frame += 3)
            out = append_polyphony_features(current + frame, target, out);
        DescantTuningSum pitch_tuning = {};
        descant_tuning_sum_add(&pitch_tuning, target->midi, 0.7f);
        out = append_summary_features(&future_summary, pitch_tuning,
                                      append_summary_features(&past_summary, pitch_tuning, out));
        g_assert(out == features + DESCANT_CONTEXT_FEATURES);
        for (size_t k = 0; k < DESCANT_CONTEXT_FEATURES; k++)
            features[k] = CLAMP(features[k], -3.9f, 3.9f);
    }
}

/* Whether the contour around the item nearest to @midi oscillates by more than about ±25 cents after the
 * window's smoothing. */
static bool has_wide_vibrato(const DescantContextInput *input, float midi)
{
    constexpr float min_curvature_cents = 300;
    const DescantEnsembleCandidate *nearest = input->items;
    for (const DescantEnsembleCandidate *item = input->items; item < input->items + input->count; item++)
        nearest = fabsf(item->midi - midi) < fabsf(nearest->midi - midi) ? item : nearest;
    return compute_curvature_cents(nearest) > min_curvature_cents;
}

/* Whether @midi is in the sidebands of a partial of one of @count @voices with wide vibrato. */
static bool is_in_sidebands(const DescantContextInput *input, const DescantEnsemblePitch *voices,
                            size_t count, float midi)
{
    constexpr float fundamental_semitones = 2.5f;
    constexpr float harmonic_semitones = 0.9f;
    for (size_t i = 0; i < count; i++) {
        const float interval = midi - voices[i].midi;
        if ((fabsf(interval) < fundamental_semitones || fabsf(interval - 12) < harmonic_semitones) &&
            voices[i].struck < 0.5f && has_wide_vibrato(input, voices[i].midi))
            return true;
    }
    return false;
}

size_t descant_ensemble_select_pitches(const DescantNetwork *context_network,
                                       const DescantContextInput *input, float *scratch,
                                       DescantEnsemblePitch *pitches)
{
    g_return_val_if_fail(input != nullptr, 0);
    DescantPitchHypotheses ranked;
    run_network(context_network, input->items, input->features[0], DESCANT_CONTEXT_FEATURES, input->count,
                min_output_presence, scratch, &ranked);

    size_t count = 0;
    for (const DescantEnsemblePitch *pitch = ranked.pitches; pitch < ranked.pitches + ranked.count; pitch++) {
        /* A piano note and a section that has drifted from it are two pitches, however close. */
        const DescantEnsemblePitch *match = find_pitch(pitches, count, pitch->midi);
        const bool is_distinct = match->midi == 0 || (match->struck < 0.3f && pitch->struck > 0.7f &&
                                                      match->sung > 0.7f && pitch->sung < 0.3f);
        const bool is_sideband = pitch->presence < min_sideband_presence && pitch->struck < 0.5f &&
                                 is_in_sidebands(input, pitches, count, pitch->midi);
        if (is_distinct && !is_sideband && count < DESCANT_ENSEMBLE_PITCHES)
            pitches[count++] = *pitch;
    }
    return count;
}
