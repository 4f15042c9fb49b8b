/* Collectors by workloads: one figure at one heap, normalised, with its geometric mean. */
#ifndef LULL_REPORT_OVERVIEW_H
#define LULL_REPORT_OVERVIEW_H

#include "selection.h"

typedef struct ratio {
    estimate is;
    const char *lacking; /* Why there is no figure; or NULL. */
} ratio;

typedef struct overview_row {
    const char *contender;
    selection *groups;
    ratio *cells; /* One for each column. */
    ratio geomean;
} overview_row;

typedef struct overview {
    const metric *figure;
    const char *heap;     /* NULL if each workload has one of its own. */
    const char *baseline; /* NULL for the best in each column. */
    bool simulated;
    GPtrArray *columns; /* A selection for each experiment. */
    selection *groups;  /* Those of all columns. */
    selection *omitted; /* One group of each experiment in which the baseline did not run. */
    GArray *rows;
} overview;

/* All that the results allow, by heap and then by figure. The array owns them. */
GPtrArray *overviews_of(const report *whole);

/* Fills in the rows, from the columns. */
void overview_normalise(overview *self);

static inline overview_row *row_at(const overview *self, size_t index) {
    return &g_array_index(self->rows, overview_row, index);
}

#endif
