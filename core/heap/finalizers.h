/* lull's own thread for finalizers, and the pacing of those who make work for it. */
#ifndef LULL_CORE_FINALIZERS_H
#define LULL_CORE_FINALIZERS_H

#include <lull/kit/detail/references.h>

#pragma GCC visibility push(hidden)

/* Before an object of `bytes` gets a finalizer: may wait for the backlog, or collect. */
#define LULL_FINALIZERS_PER_SIGNAL 32
void lull_pace_finalizable(lull_thread *thread, size_t bytes);

/* Runs `action` on a mutator of lull's own whenever finalizers are waiting. */
bool lull_serve_finalizers(lull_heap *heap, void (*action)(lull_mutator *m), lull_error *error);

uint64_t lull_finalizers_waiting(const lull_heap *heap);

/* Returns true if other threads have now run all that were waiting. A safepoint. An allocation
 * keeps `stuck_at`, from 0, so that it waits only once for a finalizer that does not end. */
bool lull_await_finalizers(lull_thread *thread, uint64_t *stuck_at);
bool lull_release_reserve(lull_heap *heap); /* Returns false if there was none. */

/* Waits for the finalizer in hand, which may need the collector's threads. */
void lull_stop_finalizer_thread(lull_heap *heap);

#pragma GCC visibility pop

#endif
