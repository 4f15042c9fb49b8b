/* Minimum mutator utilisation: the least share of any window of time that a thread had to run. */
#ifndef LULL_REPORT_UTILISATION_H
#define LULL_REPORT_UTILISATION_H

#include "record.h"

enum { WINDOWS = 43, WINDOW_10MS = 18 };

/* From 10 us to 100 s, six to each power of ten. */
int64_t window_ns(size_t window);

/* In percent, and NaN for a window that is longer than the run. */
typedef struct utilisation {
    double minimum[WINDOWS];
    double bounded[WINDOWS]; /* Over windows of that length or any greater. */
} utilisation;

/* Exact, for the thread that fared worst. */
utilisation utilisation_of(const record *run);

/* How much of the timed part lay in pauses. */
int64_t paused_ns(const record *run);

#endif
