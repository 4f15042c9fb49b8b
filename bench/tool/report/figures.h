/* The numbers that one completed run contributes to a report. */
#ifndef LULL_REPORT_FIGURES_H
#define LULL_REPORT_FIGURES_H

#include "memory.h"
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
    THROUGHPUT,
    CPU_SPLIT,
    MEAN_MEMORY = CPU_SPLIT + CPU_PARTS,
    PEAK_MEMORY,
    MEMORY_INTEGRAL,
    MEMORY_CURVE,
    PAUSE_CURVE = MEMORY_CURVE + MEMORY_SLICES,
    LATENCY_CURVE = PAUSE_CURVE + LEVELS,
    UTILISATION_CURVE = LATENCY_CURVE + LEVELS,
    BOUNDED_CURVE = UTILISATION_CURVE + WINDOWS,
    FIGURES = BOUNDED_CURVE + WINDOWS
};

/* A figure on which configurations are compared. */
typedef struct metric {
    const char *name, *title, *unit;
    size_t figure;
} metric;

/* The first METRICS sum a configuration up. The others have tables and charts of their own. */
enum { METRICS = 20, ALL_METRICS = 29 };
extern const metric metrics[ALL_METRICS];

/* The figure must have one. */
const metric *metric_of(size_t figure);

bool is_percentage(size_t figure);
void measure(const record *run, double figures[FIGURES]);

#endif
