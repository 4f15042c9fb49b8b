/* A nursery for each thread, in front of free lists, which the thread collects alone: neither the
 * other mutators nor a cycle's threads wait for it, and no load has a barrier.
 *
 * That is safe while no other mutator can reach what is in it. A nursery therefore ends in one of
 * two ways. When it is full, its thread copies the survivors to the free lists. Or it is tenured:
 * its blocks become old where they are, which moves nothing and so needs no safepoint.
 *
 * - A heap's only mutator remembers the old slots that it gives young objects. A thread that
 *   attaches tenures that nursery first.
 * - One of several tenures its nursery before it makes any such store.
 *
 * Where that keeps happening, or most objects survive, the thread allocates old for a while.
 *
 * To a marking, a nursery is part of its thread's stack. It is tenured before the stack is scanned,
 * so all that is young afterwards is newer than the snapshot, and becomes old black. */
#ifndef LULL_KIT_NURSERY_H
#define LULL_KIT_NURSERY_H

#include <lull/kit/free_lists.h>

typedef struct lull_nurseries {
    uint64_t bytes; /* The option. */
    lull_queue *remembered;

    lull_lock lock;            /* Over `sole`, and over that nursery. */
    struct lull_nursery *sole; /* The one that old objects may refer into. */

    uint64_t collections, undone, copied_bytes, died_bytes, tenured_bytes, escapes;
} lull_nurseries;

/* Rows for the option table of `owner`, a struct whose member `nurseries` is a lull_nurseries. */
#define LULL_NURSERY_OPTIONS(owner)                                                                \
    LULL_ROW("nursery", LULL_OPTION_SIZE, offsetof(owner, nurseries.bytes), "auto", 0,             \
             64 * LULL_MIB,                                                                        \
             "What a thread allocates between two collections of its own; 0 for none. Auto: "      \
             "from what survives")

/* For a collector with lull_flight_init. `old` must be the heap's free lists. */
bool lull_nurseries_init(lull_nurseries *all, lull_free_lists *old, lull_queue *remembered);

/* The descriptor's `refill_thread` and `flush`. */
lull_span lull_nursery_refill(lull_thread *thread, size_t min_bytes, size_t max_bytes);
void lull_nursery_flush(lull_thread *thread, lull_flush_reason reason);

/* Tenures the thread's nursery, and gives its unused blocks back. For the handshake that turns
 * snooping on; the thread has no nursery until that is off. */
void lull_nursery_dissolve(lull_thread *thread);

#endif
