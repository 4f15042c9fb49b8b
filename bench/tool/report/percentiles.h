/* The percentiles of one run, by nearest rank, in milliseconds. */
#ifndef LULL_REPORT_PERCENTILES_H
#define LULL_REPORT_PERCENTILES_H

#include "record.h"

enum { LEVEL_50 = 0, LEVEL_99 = 5, LEVEL_999 = 8, LEVEL_MAX = 16, LEVELS };

extern const uint32_t level_per_million[LEVELS];

bool has_enough_samples(size_t level, uint64_t count);

/* A level for which the run has too few samples is NaN. */
void pause_percentiles(const pause_table *pauses, double ms[LEVELS]);
void latency_percentiles(const latency_table *latency, double max_ms, double ms[LEVELS]);

/* The pauses' indices, from the shortest pause to the longest. The caller frees them. */
size_t *pauses_by_length(const pause_table *pauses);

#endif
