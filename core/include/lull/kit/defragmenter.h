/* Empties the sparse blocks of free lists in short steps, when the holes in them are too small for
 * what the program allocates. It is part of an on-the-fly cycle, and needs no load barrier:
 *
 * 1. Before the marking, sparse blocks are withdrawn from the lists and tracked. From a handshake
 * on, no thread has a nursery, and each store of a reference into one of them logs its slot.
 * 2. The marker remembers the references that were there already.
 * 3. The sweep passes those blocks by.
 * 4. Each step evacuates a few of them into other blocks' holes. No mutator may run meanwhile, so a
 *    heap's only one takes the step in a handshake; with several, it is a pause.
 *
 * A host that fills lent spans does so with no barrier, so its heap is never defragmented. */
#ifndef LULL_KIT_DEFRAGMENTER_H
#define LULL_KIT_DEFRAGMENTER_H

#include <lull/kit/cycle.h>
#include <lull/kit/evacuator.h>
#include <lull/kit/free_lists.h>
#include <lull/kit/remsets.h>

typedef struct lull_defragmenter {
    uint64_t when; /* The option. */
    lull_cycle *cycle;
    lull_free_lists *lists;
    lull_remsets remsets;
    lull_evacuator evacuator;
    bool is_requested; /* By a thread that cycles have not helped. */
    bool sets_complete;
    uint32_t *blocks, count, next;
    uint64_t repeats_dropped; /* The heap's, at step 1. */
    uint64_t steps, copied_bytes, freed_bytes;
} lull_defragmenter;

/* Rows for the option table of `owner`, a struct whose member `defragmenter` is one. */
#define LULL_DEFRAGMENTER_OPTIONS(owner)                                                           \
    LULL_ROW("defragment", LULL_OPTION_FLAG, offsetof(owner, defragmenter.when), "auto", 0, 1,     \
             "Empty sparse blocks after each cycle, in short steps. Auto: when their holes are "   \
             "too small")

/* After lull_flight_init. `remembered` is the barriers' queue. */
bool lull_defragmenter_init(lull_defragmenter *self, lull_cycle *cycle, lull_free_lists *lists,
                            lull_queue *remembered);

/* Whether the free blocks are being used up beside holes that do not fit, and it could help. Any
 * thread. */
bool lull_is_fragmented(const lull_defragmenter *self);

/* The rest are for the cycle's leader, and return false if it was aborted. They do nothing in a
 * cycle that does not defragment. */

/* Step 1. It sets the marker's `step`, which the marking must use. */
bool lull_defragmenter_begin(lull_defragmenter *self);

/* Once every stack has been scanned, and before the marking: until then a thread may have stored
 * into objects that die, whose slots must not be remembered. */
bool lull_defragmenter_sift_log(lull_defragmenter *self);

/* Step 3: between lull_free_lists_retire and lull_free_lists_open_sweep. */
bool lull_defragmenter_set_aside(lull_defragmenter *self);

/* Step 4, once the sweep has ended. */
bool lull_defragmenter_finish(lull_defragmenter *self);

#endif
