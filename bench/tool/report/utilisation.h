/* Minimum mutator utilisation: the least share of any window of time that a thread had to run. */
#ifndef LULL_REPORT_UTILISATION_H
#define LULL_REPORT_UTILISATION_H

#include "record.h"

enum { WINDOWS = 43, WINDOW_10MS = 18 };

/* From 10 us to 100 s, six to each power of ten. */
int64_t window_ns(size_t window);

/* Exact, for the thread that fared worst. NaN for a window that is longer than the run. */
void minimum_utilisation(const record *run, double share[WINDOWS]);

/* How much of the timed part lay in pauses. */
int64_t paused_ns(const record *run);

#endif
