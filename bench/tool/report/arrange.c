/* Sorts groups into experiments, and compares them there. */
#include "report.h"
#include "selection.h"
#include "tool/program/suite.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

bool is_of_stock(const group *self) {
    return is_stock(json_string_value(json_object_get(self->config, "collector")));
}

bool is_at_heap(const group *self, const char *heap) {
    return is_of_stock(self) || strcmp(self->heap, heap) == 0;
}

static int in_reading_order(const void *left, const void *right) {
    const group *a = *(group *const *)left, *b = *(group *const *)right;
    int order = strverscmp(a->experiment, b->experiment);
    if (!order) order = is_of_stock(b) - is_of_stock(a);
    if (!order && is_of_stock(a)) order = strverscmp(a->series, b->series);
    if (!order) order = (a->heap_bytes > b->heap_bytes) - (a->heap_bytes < b->heap_bytes);
    if (!order) order = strverscmp(a->heap, b->heap);
    return order ? order : strverscmp(a->series, b->series);
}

size_t experiment_end(const report *self, size_t first) {
    size_t end = first;
    while (end < self->group_count &&
           strcmp(self->groups[end]->experiment, self->groups[first]->experiment) == 0)
        end++;
    return end;
}

static size_t differences(const group *self, const group *other) {
    size_t count = self->setup != other->setup;
    const char *name;
    json_t *value;
    json_object_foreach (self->config, name, value) {
        count += !json_equal(value, json_object_get(other->config, name));
    }
    return count;
}

/* The most similar of the groups before it that have its heap, and the first of equals. Stock
 * takes no heap, so it serves where there is no other. */
static const group *baseline_of(group **groups, size_t index) {
    const group *self = groups[index], *best = NULL;
    const group *stock = index && is_of_stock(groups[0]) && groups[0]->runs ? groups[0] : NULL;
    while (index-- && strcmp(groups[index]->heap, self->heap) == 0) {
        const group *other = groups[index];
        if (other->runs && (!best || differences(self, other) <= differences(self, best)))
            best = other;
    }
    return best ? best : stock;
}

/* Where the contender that --baseline names ran, all else is compared with it. */
static void impose_baseline(group **groups, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++) {
        const group *base = groups[i];
        if (strcmp(base->contender, name) != 0) continue;
        for (size_t other = 0; other < count; other++)
            if (is_at_heap(base, groups[other]->heap))
                groups[other]->baseline = other != i && base->runs ? base : NULL;
    }
}

/* Cai et al.: no collector can cost less than nothing, so the least time that any of them leaves
 * after its known costs are taken out is at least the time with an ideal one. */
static void bound_overheads(group **groups, size_t count, size_t setup, size_t clock) {
    double ideal = NAN;
    for (size_t i = 0; i < count; i++)
        if (groups[i]->setup == setup && groups[i]->runs)
            ideal = fmin(ideal, groups[i]->figures[DISTILLED_WALL + clock].mean);
    for (size_t i = 0; i < count; i++) {
        if (groups[i]->setup != setup) continue;
        estimate excess = estimate_excess(estimate_of(groups[i], WALL + clock), ideal);
        if (excess.low < 0) excess.low = 0;
        groups[i]->overhead[clock] = excess;
    }
}

void report_arrange(report *self) {
    size_t setups = json_array_size(self->setups);
    qsort(self->groups, self->group_count, sizeof(group *), in_reading_order);
    for (size_t first = 0, count; first < self->group_count; first += count) {
        group **groups = self->groups + first;
        count = experiment_end(self, first) - first;
        for (size_t i = 0; i < count; i++) groups[i]->baseline = baseline_of(groups, i);
        if (self->baseline) impose_baseline(groups, count, self->baseline);
        for (size_t setup = 0; setup < setups; setup++)
            for (size_t clock = 0; clock < CLOCKS; clock++)
                bound_overheads(groups, count, setup, clock);
    }
}

estimate estimate_of(const group *self, size_t figure) {
    return (is_percentage(figure) ? sample_mean_percentage : sample_mean)(&self->figures[figure]);
}

char *text_of_estimate(estimate figure, const char *if_unknown) {
    if (!isfinite(figure.value)) return g_strdup(if_unknown);
    double size = fabs(figure.value);
    int decimals = size > 0 ? (int)CLAMP(2 - floor(log10(size)), 0, 12) : 0;
    if (isnan(figure.low) || figure.low == figure.high)
        return g_strdup_printf("%.*f", decimals, figure.value);
    double scale = pow(10, decimals), low = floor(figure.low * scale + 1e-6) / scale;
    if (!(figure.high < 1e6 * size))
        return g_strdup_printf("%.*f [%.*f, inf]", decimals, figure.value, decimals, low);
    return g_strdup_printf("%.*f [%.*f, %.*f]", decimals, figure.value, decimals, low, decimals,
                           ceil(figure.high * scale - 1e-6) / scale);
}

const char *verdict_on(estimate ratio) {
    if (isnan(ratio.low)) return "too few runs to tell";
    if (ratio.low > 1) return "higher";
    return ratio.high < 1 ? "lower" : "within the noise";
}

comparison compare_samples(const sample *own, const sample *base) {
    estimate ratio = sample_ratio(own, base);
    bool is_known = own->count && base->count && !isnan(own->mean + base->mean);
    return (comparison){estimate_excess(ratio, 1), is_known ? verdict_on(ratio) : NULL};
}

bool is_comparable(const group *self) {
    return self->baseline && is_whole(self) && is_whole(self->baseline);
}

comparison compare_with_baseline(const group *self, size_t figure) {
    if (!is_comparable(self)) return (comparison){{NAN, NAN, NAN}, NULL};
    return compare_samples(&self->figures[figure], &self->baseline->figures[figure]);
}
