#include "analysis/bayes/feature_selection.h"

#include <gsl/gsl_cdf.h>
#include <stdlib.h>
#include <string.h>

#include "dsp/random.h"
#include "dsp/vector.h"

constexpr int BLOCK_DRAWS = 64; /* draws evaluated at a time */
constexpr int MAX_SWEEPS = 12;

/* A replacement must reduce the risk by more than the sampling noise, or two columns could alternate
 * indefinitely. */
constexpr double MAX_RISK_RATIO = 0.99;
constexpr double RISK_EPSILON = 1e-5;

DescantMoments *descant_moments_new(guint class_count, guint gaussians_per_class, guint column_count)
{
    DescantMoments *moments = g_new(DescantMoments, 1);
    const guint count = class_count * gaussians_per_class;
    *moments = (DescantMoments){class_count, count, column_count,
                                .means = g_new0(float, (size_t)count *column_count),
                                .covariances = g_new0(float, (size_t)count * column_count * column_count)};
    for (guint g = 0; g < count; g++) {
        moments->class_index[g] = g / gaussians_per_class;
        moments->weight[g] = 1 / (float)gaussians_per_class;
    }
    return moments;
}

void descant_moments_free(DescantMoments *moments)
{
    g_free(moments->means);
    g_free(moments->covariances);
    g_free(moments);
}

/* Draws from every Gaussian over the selected columns, whitened by each Gaussian. Evaluating another
 * column then costs one row of a Cholesky factor instead of a new integral. */
typedef struct {
    const DescantMoments *moments;
    size_t draws_per_gaussian, draw_count;
    float *normals;       /* [input][draw] */
    float *deviations;    /* [gaussian][input][draw] */
    float *log_densities; /* [gaussian][draw] */
    DescantFeatureSelection selected;
    float factors[DESCANT_MAX_GAUSSIANS][DESCANT_MAX_INPUTS][DESCANT_MAX_INPUTS];
} Integral;

static void integral_free(Integral *integral)
{
    g_free(integral->normals);
    g_free(integral->deviations);
    g_free(integral->log_densities);
    g_free(integral);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Integral, integral_free)

/* Stratified sampling: evenly spaced quantiles in random order have far lower variance than independent
 * draws. */
static void draw_normals(float *normals, size_t sequence_count, size_t length)
{
    DescantRandom random = {1};
    for (size_t i = 0; i < length; i++)
        normals[i] = (float)gsl_cdf_ugaussian_Pinv(((double)i + 0.5) / (double)length);
    for (float *sequence = normals + length; sequence < normals + sequence_count * length;
         sequence += length) {
        for (size_t i = 0; i < length; i++) {
            const size_t swap_index = descant_random_draw_index(&random, i + 1);
            sequence[i] = sequence[swap_index];
            sequence[swap_index] = normals[i];
        }
    }
}

static Integral *integral_new(const DescantMoments *moments, guint input_count, guint draw_count)
{
    const size_t gaussian_count = moments->gaussian_count;
    Integral *integral = g_new0(Integral, 1);
    integral->moments = moments;
    integral->draws_per_gaussian = MAX(draw_count / gaussian_count / BLOCK_DRAWS, 1) * BLOCK_DRAWS;
    integral->draw_count = integral->draws_per_gaussian * gaussian_count;
    integral->normals = g_new0(float, (input_count + 1) * integral->draw_count);
    integral->deviations = g_new(float, gaussian_count * DESCANT_MAX_INPUTS * integral->draw_count);
    integral->log_densities = g_new(float, gaussian_count * integral->draw_count);
    draw_normals(integral->normals, (input_count + 1) * gaussian_count, integral->draws_per_gaussian);
    return integral;
}

static void extend_factors(Integral *integral, guint column)
{
    const guint input = integral->selected.count;
    for (guint g = 0; g < integral->moments->gaussian_count; g++) {
        const float *covariance = descant_moments_get_covariance_row(integral->moments, g, column);
        float *row = integral->factors[g][input], variance = covariance[column];
        for (guint i = 0; i < input; i++) {
            float residual = covariance[integral->selected.columns[i]];
            for (guint k = 0; k < i; k++)
                residual -= row[k] * integral->factors[g][i][k];
            row[i] = residual / integral->factors[g][i][i];
            variance -= row[i] * row[i];
        }
        row[input] = sqrtf(MAX(variance, 1e-6f));
    }
}

/* exp(@x) for @x up to 0, within 0.01 %. Unlike expf() it vectorizes. */
DESCANT_INLINE float approximate_exp(float x)
{
    const float biased_exponent = MAX(x, -60.0f) * 1.442695f + 127;
    union {
        int32_t bits;
        float value;
    } power_of_two = {(int32_t)biased_exponent << 23};
    const float fraction = biased_exponent - (float)(int32_t)biased_exponent;
    return power_of_two.value * (1 + fraction * (0.695502f + fraction * (0.226270f + fraction * 0.078024f)));
}

/* Returns the sum, over a block of draws, of 1 minus the posterior of the best class. */
DESCANT_INLINE float sum_error_probability(const DescantMoments *moments, float densities[][BLOCK_DRAWS])
{
    float max_log_density[BLOCK_DRAWS], best_likelihood[BLOCK_DRAWS] = {}, other_likelihood[BLOCK_DRAWS] = {},
                                        error_sum = 0;
    for (int n = 0; n < BLOCK_DRAWS; n++)
        max_log_density[n] = -G_MAXFLOAT;
    for (guint g = 0; g < moments->gaussian_count; g++)
        for (int n = 0; n < BLOCK_DRAWS; n++)
            max_log_density[n] = MAX(max_log_density[n], densities[g][n]);
    for (guint c = 0, g = 0; c < moments->class_count; c++) {
        float likelihood[BLOCK_DRAWS] = {};
        for (; g < moments->gaussian_count && moments->class_index[g] == c; g++)
            for (int n = 0; n < BLOCK_DRAWS; n++)
                likelihood[n] += approximate_exp(densities[g][n] - max_log_density[n]);
        for (int n = 0; n < BLOCK_DRAWS; n++) {
            other_likelihood[n] += MIN(best_likelihood[n], likelihood[n]);
            best_likelihood[n] = MAX(best_likelihood[n], likelihood[n]);
        }
    }
#pragma omp simd reduction(+ : error_sum)
    for (int n = 0; n < BLOCK_DRAWS; n++)
        error_sum += other_likelihood[n] / (best_likelihood[n] + other_likelihood[n]);
    return error_sum;
}

/* Returns the risk with @column added, and adds it if @commit is set. */
DESCANT_VECTORIZED static double evaluate_column(Integral *integral, guint column, bool commit)
{
    const DescantMoments *moments = integral->moments;
    const size_t input = integral->selected.count, total_draws = integral->draw_count;
    extend_factors(integral, column);
    float log_deviations[DESCANT_MAX_GAUSSIANS];
    for (guint g = 0; g < moments->gaussian_count; g++)
        log_deviations[g] = logf(integral->factors[g][input][input]);

    double risk = 0;
    for (size_t start = 0; start < total_draws; start += BLOCK_DRAWS) {
        float expected[DESCANT_MAX_GAUSSIANS][BLOCK_DRAWS], densities[DESCANT_MAX_GAUSSIANS][BLOCK_DRAWS],
            sampled_values[BLOCK_DRAWS];
        for (guint g = 0; g < moments->gaussian_count; g++) {
            const float *deviations = integral->deviations + g * DESCANT_MAX_INPUTS * total_draws + start;
            float sum[BLOCK_DRAWS];
            for (int n = 0; n < BLOCK_DRAWS; n++)
                sum[n] = descant_moments_get_mean(moments, g)[column];
            for (size_t i = 0; i < input; i++)
                for (int n = 0; n < BLOCK_DRAWS; n++)
                    sum[n] += integral->factors[g][input][i] * deviations[i * total_draws + n];
            memcpy(expected[g], sum, sizeof sum);
        }
        const size_t source_gaussian = start / integral->draws_per_gaussian;
        for (int n = 0; n < BLOCK_DRAWS; n++)
            sampled_values[n] =
                expected[source_gaussian][n] + integral->factors[source_gaussian][input][input] *
                                                   integral->normals[input * total_draws + start + n];
        for (guint g = 0; g < moments->gaussian_count; g++) {
            float *log_densities = integral->log_densities + g * total_draws + start, deviation[BLOCK_DRAWS];
            const float precision = 1 / integral->factors[g][input][input];
            for (int n = 0; n < BLOCK_DRAWS; n++) {
                deviation[n] = (sampled_values[n] - expected[g][n]) * precision;
                densities[g][n] = log_densities[n] - deviation[n] * deviation[n] / 2 - log_deviations[g];
            }
            if (commit) {
                memcpy(integral->deviations + (g * DESCANT_MAX_INPUTS + input) * total_draws + start,
                       deviation, sizeof deviation);
                memcpy(log_densities, densities[g], sizeof densities[g]);
            }
        }
        risk += moments->weight[source_gaussian] * sum_error_probability(moments, densities);
    }
    if (commit)
        integral->selected.columns[integral->selected.count++] = column;
    return risk / (double)(integral->draws_per_gaussian * moments->class_count);
}

/* Resets @integral to the columns of @selection except the one at @excluded_index. Returns the risk. */
static double select_all_except(Integral *integral, const DescantFeatureSelection *selection,
                                guint excluded_index)
{
    integral->selected.count = 0;
    for (guint g = 0; g < integral->moments->gaussian_count; g++) {
        const float log_weight = logf(integral->moments->weight[g]);
        for (size_t n = 0; n < integral->draw_count; n++)
            integral->log_densities[g * integral->draw_count + n] = log_weight;
    }
    double risk = 1 - 1.0 / integral->moments->class_count;
    for (guint i = 0; i < selection->count; i++)
        if (i != excluded_index)
            risk = evaluate_column(integral, selection->columns[i], true);
    return risk;
}

double descant_compute_bayes_risk(const DescantMoments *moments, const DescantFeatureSelection *selection,
                                  guint draw_count)
{
    g_return_val_if_fail(selection != nullptr, 0);
    g_autoptr(Integral) integral = integral_new(moments, selection->count, draw_count);
    return select_all_except(integral, selection, G_MAXUINT);
}

static bool contains_column(const DescantFeatureSelection *selection, guint column)
{
    for (guint i = 0; i < selection->count; i++)
        if (selection->columns[i] == column)
            return true;
    return false;
}

/* Stores the best candidate at @index, which may be one past the end. Returns whether @selection changed. */
static bool optimize_column_at(Integral *integral, DescantSearchOptions options,
                               DescantFeatureSelection *selection, guint index)
{
    select_all_except(integral, selection, index);
    const bool is_new = index == selection->count;
    double min_risk =
        is_new ? INFINITY
               : MAX_RISK_RATIO * evaluate_column(integral, selection->columns[index], false) - RISK_EPSILON;
    guint best_column = G_MAXUINT;
    for (guint column = options.first_column; column < options.end_column && min_risk > 0; column++) {
        const double risk =
            contains_column(selection, column) ? INFINITY : evaluate_column(integral, column, false);
        if (risk < min_risk) {
            min_risk = risk;
            best_column = column;
        }
    }
    if (best_column == G_MAXUINT)
        return false;
    selection->columns[index] = best_column;
    selection->count += is_new;
    return true;
}

double descant_select_features(const DescantMoments *moments, DescantSearchOptions options, guint count,
                               DescantFeatureSelection *selection)
{
    g_return_val_if_fail(selection != nullptr, 0);
    g_autoptr(Integral) integral = integral_new(moments, count, options.draw_count);
    while (selection->count < count && optimize_column_at(integral, options, selection, selection->count))
        continue;
    const guint free_count = selection->count - options.fixed_count;
    for (guint iteration = 0, unchanged_count = 1;
         unchanged_count < free_count && iteration < MAX_SWEEPS * free_count; iteration++)
        unchanged_count =
            optimize_column_at(integral, options, selection, options.fixed_count + iteration % free_count)
                ? 1
                : unchanged_count + 1;
    return select_all_except(integral, selection, G_MAXUINT);
}

static int compare_columns(const void *a, const void *b)
{
    return (int)*(const guint *)a - (int)*(const guint *)b;
}

void descant_classifier_init_from_moments(const DescantMoments *moments,
                                          const DescantFeatureSelection *selection,
                                          DescantClassifier *classifier)
{
    g_return_if_fail(moments != nullptr && selection != nullptr && classifier != nullptr);
    classifier->class_count = moments->class_count;
    classifier->input_count = selection->count;
    classifier->gaussian_count = moments->gaussian_count;
    classifier->inverse_temperature = 1;
    classifier->novelty_threshold = G_MAXFLOAT;
    guint *columns = memcpy(classifier->columns, selection->columns, sizeof classifier->columns);
    qsort(columns, selection->count, sizeof *columns, compare_columns);
    for (guint g = 0; g < moments->gaussian_count; g++) {
        DescantGaussian *gaussian = &classifier->gaussians[g];
        gaussian->class_index = moments->class_index[g];
        gaussian->weight = moments->weight[g];
        for (guint i = 0; i < selection->count; i++) {
            gaussian->mean[i] = descant_moments_get_mean(moments, g)[columns[i]];
            for (guint k = 0; k <= i; k++)
                gaussian->covariance[i][k] =
                    descant_moments_get_covariance_row(moments, g, columns[i])[columns[k]];
        }
        if (!descant_gaussian_prepare(gaussian, selection->count))
            g_error("covariance is not positive definite; expected ridge regularization");
    }
}
