/* A chart on its way to a page. */
#ifndef LULL_REPORT_PLOT_H
#define LULL_REPORT_PLOT_H

#include "export.h"
#include "pen.h"
#include "ruler.h"

typedef enum plot_kind { LINES, BARS, STACKED } plot_kind;

typedef struct plot {
    const json_t *chart, *categories;
    cairo_t *pen;
    plot_kind kind;
    size_t series_count, *styles;
    ruler x, y;
    double left, right, top, bottom; /* The frame. */
} plot;

/* Sets the rulers' ranges and ticks. */
void fit_rulers(plot *self);
void draw_series(const plot *self);

#endif
