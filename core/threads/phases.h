/* What a cycle, its phases and its pacing share. */
#ifndef LULL_CORE_PHASES_H
#define LULL_CORE_PHASES_H

#include "heap/runtime.h"
#include <lull/kit/cycle.h>

#define EXCLUSIVE (UINT32_C(1) << 31)
#define MILLION 1000000
#define NOT_PACING UINT32_MAX
#define NAP_NS (50 * LULL_MICROSECOND)

#pragma GCC visibility push(hidden)

/* Takes a step of the open phase, beside whoever else does. Returns whether there was work. */
bool lull_step_in_company(lull_cycle *cycle, unsigned lane);

/* As lull_cycle_phase, but progress goes on from where the last phase left it. */
bool lull_cycle_continue(lull_cycle *cycle, lull_concurrent_phase phase);

/* After lull_references_begin_clearing. */
bool lull_cycle_process_references(lull_cycle *cycle, lull_concurrent_phase mark);

/* A safepoint. */
void lull_nap(lull_thread *thread, uint64_t ns);

#pragma GCC visibility pop

#endif
