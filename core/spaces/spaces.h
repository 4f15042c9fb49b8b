/* Spaces: where objects live, and how they are allocated there. None knows when to collect. */
#ifndef LULL_CORE_SPACES_H
#define LULL_CORE_SPACES_H

#include "settings/settings.h"
#include "tracing/tracing.h"
#include <lull/kit/free_lists.h>
#include <lull/kit/young.h>

#pragma GCC visibility push(hidden)

/* Whether the options agree with each other. The framework asks, after `start`. */
bool lull_young_check_sizes(const lull_young *young, lull_error *error);

/* Room in a pack for an object that is born old; NULL for any other, or if there is none now. */
char *lull_young_pack(lull_heap *heap, bool has_slots, size_t bytes);

/* For old memory that a mutator has filled by other means. */
void lull_young_count_born_old(lull_young *young, size_t bytes);

/* Lets eden take `bytes` more, for an allocation that cannot wait for a collection. */
void lull_young_overdraw(lull_young *young, size_t bytes);

/* What the old generation can still take: free blocks and holes, less the young generation's. */
size_t lull_young_old_room(const lull_young *young);

/* Lists that are not the heap's: they publish nothing, and take no fresh blocks. */
bool lull_free_lists_init_apart(lull_free_lists *lists, lull_heap *heap);

/* As lull_free_lists_refill_thread, in place of `rest` and not of the thread's TLAB. It only keeps
 * `rest` if `bytes` is 0. */
lull_span lull_free_lists_refill_plab(lull_thread *thread, lull_span rest, size_t bytes);

/* On its thread, at a safepoint. Returns false if nothing was young. */
bool lull_nursery_collect(lull_thread *thread);
bool lull_nursery_is_full(const lull_thread *thread);

/* These three are no safepoint. The first lets a full nursery take as much again, or tenures it if
 * it has. */
void lull_nursery_overdraw(lull_thread *thread);
void lull_nursery_tenure(lull_thread *thread);

/* Tenures it because something young must be shared, which counts as a setback. */
void lull_nursery_escape(lull_thread *thread);

/* Before a young object is stored in an old slot. Returns whether to remember the slot. */
bool lull_nursery_admit_store(lull_thread *thread);

/* See salvage.c. */
bool lull_salvage_init(lull_heap *heap);
void lull_salvage_into_own_lists(lull_heap *heap);
void lull_salvage_if_worthwhile(lull_heap *heap);
void lull_salvage_drop(lull_heap *heap);
size_t lull_salvaged_bytes(const lull_heap *heap);
lull_span lull_salvage_refill(lull_heap *heap, size_t min_bytes, size_t max_bytes);

/* Takes sparse blocks out of the lists, but leaves enough holes for their objects. Any thread.
 * Returns how many. */
uint32_t lull_free_lists_withdraw_sparse(lull_free_lists *lists, uint32_t *withdrawn);

#pragma GCC visibility pop

#endif
