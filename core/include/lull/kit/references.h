/* Reference processing. To all but the marker, a reference object's slots are ordinary ones, so
 * evacuation, compaction, remembering and counting need know nothing of it.
 *
 * 1. The marker discovers each reference whose referent is not yet marked, instead of tracing it.
 * An ephemeron waits in a table for its key to be marked. An instance greys its type's loader.
 * 2. In the pause in which marking ends, the stage becomes CLEARING. From then on an unmarked
 *    referent reads as null, so all references to one object are cleared at the same instant.
 * 3. The soft and weak references and the ephemerons are really cleared, and queued.
 * 4. After a handshake no mutator reads a mark. What awaits finalization is marked, and noted as
 *    revived. No mutator can reach it, so this needs no barrier.
 * 5. The weak references found in step 4 are cleared, then the finalizers are queued, and then the
 *    phantom references and the loaders whose referents are still unmarked.
 *
 * Steps 3 to 5 may run beside the mutators. They write slots without barriers, and may: a
 * discovered reference is old, and so is all that it refers to but its value: they were when
 * marking began, or all of eden has since been promoted in place. From step 2, nothing may become
 * old unmarked. */
#ifndef LULL_KIT_REFERENCES_H
#define LULL_KIT_REFERENCES_H

#include <lull/kit/heap.h>

/* In a pause: whether the marking has gone past step 1, so what is unmarked is taken for dead. */
bool lull_marking_has_ended(const lull_heap *heap);

/* Finishes the processing, if it has begun. In a pause, before its marks are dropped. */
void lull_references_settle(lull_heap *heap);

#endif
