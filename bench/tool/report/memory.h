/* The heap in use over the timed part of a run, taken as straight lines between its samples. */
#ifndef LULL_REPORT_MEMORY_H
#define LULL_REPORT_MEMORY_H

#include "record.h"

enum { MEMORY_SLICES = 48 };

#define MIB 1048576.0

/* In MiB, and all NaN if the run has no samples. */
typedef struct memory_use {
    double peak, mean;
    double slices[MEMORY_SLICES]; /* The mean in each equal part of the time. */
} memory_use;

memory_use memory_use_of(const record *run);

#endif
