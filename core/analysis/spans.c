#include "analysis/spans.h"

#include <math.h>

GArray *descant_spans_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(DescantSpan));
}

void descant_spans_append(GArray *spans, DescantSpan span)
{
    g_return_if_fail(spans != nullptr);
    DescantSpan *last = spans->len > 0 ? &g_array_index(spans, DescantSpan, spans->len - 1) : nullptr;
    if (last && span.start_s <= last->end_s)
        last->end_s = MAX(last->end_s, span.end_s);
    else
        g_array_append_val(spans, span);
}

double descant_spans_compute_coverage(const GArray *spans, DescantSpan span)
{
    g_return_val_if_fail(spans != nullptr, 0);
    double covered_s = 0;
    for (guint i = 0; i < spans->len && g_array_index(spans, DescantSpan, i).start_s < span.end_s; i++) {
        const DescantSpan other = g_array_index(spans, DescantSpan, i);
        covered_s += fmax(0, MIN(other.end_s, span.end_s) - MAX(other.start_s, span.start_s));
    }
    return covered_s / (span.end_s - span.start_s);
}
