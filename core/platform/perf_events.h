/* The kernel's counters of events, by libpfm's names. */
#ifndef LULL_CORE_PERF_EVENTS_H
#define LULL_CORE_PERF_EVENTS_H

#include "platform/platform.h"

#pragma GCC visibility push(hidden)

typedef struct lull_perf_event {
    char name[64];
    uint32_t type;
    uint64_t configs[3];
    bool in_user, in_kernel;
} lull_perf_event;

/* Fills in the rest from `name`. */
bool lull_perf_event_find(lull_perf_event *event, lull_error *error);

/* A file that counts it on the calling thread, or -1 if the kernel will not. -1 reads as 0. */
int lull_perf_event_open(const lull_perf_event *event);
uint64_t lull_perf_event_read(int file);

#pragma GCC visibility pop

#endif
