/* The ratios of an overview. A row with a gap has no geometric mean: leaving out the workload on
 * which a collector failed would reward it for failing. */
#include "overview.h"
#include <math.h>

/* A contender's runs in one column. */
typedef struct entry {
    const sample *values;
    const char *lacking;
} entry;

static ratio no_ratio(const char *why) { return (ratio){{NAN, NAN, NAN}, why}; }

static entry entry_of(const selection *column, const char *contender, size_t figure) {
    const group *found = NULL;
    for (guint i = 0; i < column->len; i++) {
        if (!g_str_equal(group_at(column, i)->contender, contender)) continue;
        if (found) return (entry){.lacking = "several heap sizes"};
        found = group_at(column, i);
    }
    if (!found) return (entry){.lacking = "not run"};
    if (found->failed) return (entry){.lacking = "failed"};
    const sample *values = &found->figures[figure];
    if (isnan(values->mean))
        return (entry){.lacking = found->saturated ? "saturated" : "too few samples"};
    return (entry){values, values->mean > 0 ? NULL : "zero"};
}

/* Runs that completed count here even if their repeats failed, lest a failure lower the bar. */
static double best_in(const selection *column, size_t figure) {
    double best = INFINITY;
    for (guint i = 0; i < column->len; i++) {
        double mean = group_at(column, i)->figures[figure].mean;
        if (mean > 0) best = fmin(best, mean);
    }
    return best;
}

/* The best is only a scale, so the collector that sets it keeps its own interval. */
static ratio over_best(const sample *own, double best, mean_product *product) {
    estimate mean = sample_mean(own);
    mean_product_add(product, own, 1);
    product->logarithm -= log(best);
    return (ratio){{mean.value / best, mean.low / best, mean.high / best}};
}

static ratio over_baseline(const sample *own, entry base, mean_product *product) {
    if (base.lacking) return no_ratio("no baseline");
    if (own == base.values) return (ratio){{1, 1, 1}};
    mean_product_add(product, own, 1);
    mean_product_add(product, base.values, -1);
    return (ratio){sample_ratio(own, base.values)};
}

static ratio cell_of(const overview *self, const selection *column, const char *contender,
                     mean_product *product) {
    size_t figure = self->figure->figure;
    entry own = entry_of(column, contender, figure);
    if (own.lacking) return no_ratio(own.lacking);
    return self->baseline
               ? over_baseline(own.values, entry_of(column, self->baseline, figure), product)
               : over_best(own.values, best_in(column, figure), product);
}

static void add_row(overview *self, const char *contender) {
    overview_row row = {contender, g_ptr_array_new(), g_new(ratio, self->columns->len)};
    for (guint i = 0; i < self->groups->len; i++)
        if (g_str_equal(group_at(self->groups, i)->contender, contender))
            g_ptr_array_add(row.groups, self->groups->pdata[i]);
    mean_product product = {0};
    const char *lacking = NULL;
    for (guint i = 0; i < self->columns->len; i++) {
        row.cells[i] = cell_of(self, self->columns->pdata[i], contender, &product);
        if (row.cells[i].lacking) lacking = "none";
    }
    row.geomean =
        lacking ? no_ratio(lacking) : (ratio){mean_product_root(&product, self->columns->len)};
    g_array_append_val(self->rows, row);
}

void overview_normalise(overview *self) {
    g_autoptr(GPtrArray) contenders = g_ptr_array_new();
    if (self->baseline) place_in(contenders, self->baseline);
    for (guint i = 0; i < self->groups->len; i++)
        place_in(contenders, group_at(self->groups, i)->contender);
    for (guint i = 0; i < contenders->len; i++) add_row(self, contenders->pdata[i]);
}
