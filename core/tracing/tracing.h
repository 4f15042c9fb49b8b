/* Tracing: the marker, the evacuator, the compactor and the verifier. It knows no space. */
#ifndef LULL_CORE_TRACING_H
#define LULL_CORE_TRACING_H

#include "threads/threads.h"
#include <lull/kit/detail/headers.h>
#include <lull/kit/evacuator.h>
#include <lull/kit/marker.h>

#pragma GCC visibility push(hidden)

/* Evacuates `young`, which becomes the list of survivor blocks, and the regions. `loop` is the
 * collector's instance of lull_evacuate_loop; it gets the evacuator as its context. */
lull_evacuation_totals lull_evacuate(lull_evacuator *evacuator, lull_pause *pause,
                                     lull_block_list *young, lull_task *loop, unsigned workers);

/* Lets a young block be parsed: `rest` is its end, which holds no object. */
LULL_INLINE void lull_end_block_at(lull_span rest) {
    if (lull_span_bytes(rest)) lull_set_header(rest.cursor, LULL_END_OF_BLOCK);
}

/* After an evacuation, for a block that `has_kept`. Those objects are left marked. */
void lull_restore_self_forwarded(lull_heap *heap, uint32_t block);

/* It does nothing if the heap has one already. False sets errno. */
bool lull_verifier_init(lull_heap *heap);

/* For the `verify` option. */
void lull_verify_or_die(lull_pause *pause);

#pragma GCC visibility pop

#endif
