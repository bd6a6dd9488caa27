#include "analysis/detect/song_regression.h"

#include <glib.h>
#include <gsl/gsl_linalg.h>

#include "dsp/vector.h"

void descant_fit_ridge_regression(DescantRegressionData data, float penalty, float *coefficients)
{
    g_return_if_fail(data.feature_count > 0 && data.feature_count % DESCANT_LANES == 0);
    g_return_if_fail(penalty > 0 && coefficients != nullptr);
    constexpr size_t batch_rows = 64;
    const size_t width = data.feature_count;
    g_autofree float *gram = g_new0(float, (width * width)), *moments = g_new0(float, width);
    g_autofree float *weighted = g_new(float, (batch_rows * width));
    for (size_t first = 0; first < data.row_count; first += batch_rows) {
        const size_t count = MIN(batch_rows, data.row_count - first);
        memset(weighted, 0, count * width * sizeof *weighted);
        for (size_t i = 0; i < count; i++) {
            descant_add_scaled(weighted + i * width, data.rows + (first + i) * width, data.weights[first + i],
                               width);
            descant_add_scaled(moments, weighted + i * width, data.targets[first + i], width);
        }
        descant_multiply_add(gram, (DescantStridedMatrix){data.rows + first * width, 1, width}, weighted,
                             width, count, width);
    }

    g_autofree double *system = g_new(double, (width * width)), *solution = g_new(double, width);
    for (size_t row = 0; row < width; row++) {
        for (size_t column = 0; column < width; column++)
            system[row * width + column] = gram[row * width + column] + (row == column ? penalty : 0);
        solution[row] = moments[row];
    }
    gsl_matrix_view matrix = gsl_matrix_view_array(system, width, width);
    gsl_vector_view vector = gsl_vector_view_array(solution, width);
    gsl_linalg_cholesky_decomp1(&matrix.matrix);
    gsl_linalg_cholesky_svx(&matrix.matrix, &vector.vector);
    for (size_t k = 0; k < width; k++)
        coefficients[k] = (float)solution[k];
}
