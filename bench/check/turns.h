/* The seeded scheduler. Threads run one at a time, on a clock of their own. */
#ifndef LULL_CHECK_TURNS_H
#define LULL_CHECK_TURNS_H

#include "journal.h"

/* Puts the calling thread, and those that it starts through lull_thread_scheduler, under the
 * scheduler for the rest of the process's life. */
void turns_begin(uint64_t seed, journal *log);

#endif
