/* What the application lost to pauses and stalls together. An interruption is a time in which one
 * thread never got to run, however many of them it is made of. */
#ifndef LULL_TOOL_LOSSES_H
#define LULL_TOOL_LOSSES_H

#include "histogram.h"
#include "spans.h"
#include <glib.h>

typedef struct losses {
    uint64_t target_ns, within_target;
    histogram interruptions; /* Of all threads. */

    uint64_t paused_ns;
    GHashTable *stalled_ns;  /* By thread. */
    GArray *pauses, *stalls; /* That have yet to be joined. */
} losses;

losses *losses_new(uint64_t target_ns);
void losses_add_pause(losses *self, int64_t start_ns, int64_t ns);
void losses_add_stall(losses *self, int64_t thread, int64_t start_ns, int64_t ns);

/* Brings `interruptions` and `within_target` up to date. */
void losses_settle(losses *self);

/* Of the time, for the thread that lost most. */
double losses_share(const losses *self, double wall_ns);

void losses_free(losses *self);

#endif
