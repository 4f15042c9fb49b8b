/* The numbers that one completed run contributes to a report. */
#ifndef LULL_REPORT_FIGURES_H
#define LULL_REPORT_FIGURES_H

#include "percentiles.h"
#include "utilisation.h"

/* Indices of a run's figures. A curve takes one for each of its points. */
enum {
    WALL,
    CPU,
    DISTILLED_WALL, /* less what is known to be the collector's */
    DISTILLED_CPU,
    PAUSES,
    PAUSED,
    WITHIN_TARGET,
    STALLED,
    LONGEST_STALL,
    LOST_SHARE, /* to pauses and stalls together */
    LOST_P99,
    LONGEST_LOSS,
    LOST_WITHIN_TARGET,
    ACHIEVED_RATE,
    PAUSE_CURVE,
    LATENCY_CURVE = PAUSE_CURVE + LEVELS,
    UTILISATION_CURVE = LATENCY_CURVE + LEVELS,
    FIGURES = UTILISATION_CURVE + WINDOWS
};

/* A figure on which configurations are compared. */
typedef struct metric {
    const char *name, *title, *unit;
    size_t figure;
} metric;

enum { METRICS = 20 };
extern const metric metrics[METRICS];

bool is_percentage(size_t figure);
void measure(const record *run, double figures[FIGURES]);

#endif
