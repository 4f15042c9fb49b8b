/* A heap, as its collector sees it. */
#ifndef LULL_KIT_HEAP_H
#define LULL_KIT_HEAP_H

#include <lull/host.h>
#include <lull/kit/bitmap.h>
#include <lull/kit/blocks.h>
#include <lull/kit/collector.h>
#include <lull/kit/detail/parts.h>
#include <lull/kit/layout.h>
#include <lull/kit/memory.h>
#include <lull/kit/numa.h>
#include <lull/kit/space.h>
#include <lull/kit/stacks.h>
#include <lull/kit/threads.h>

enum { LULL_POLICY_LULL, LULL_POLICY_HOTSPOT };

/* The values of lull_heap_options, with each "auto" resolved. */
typedef struct lull_heap_settings {
    uint64_t bytes, block_bytes, pause_target_ns, workers, verify, pretouch, events;
    uint64_t step_size, stress_every, stress_cycles, stress_failures, poison;
    uint64_t numa, bind, bind_collector, topology, numa_survivors, numa_steal, remote_price;
    uint64_t map_heap, census, print_log, contention, counters, time_barriers, cores;
    uint64_t soft_idle_ns, policy, initial_bytes, ignore_requests, concurrent_requests;
} lull_heap_settings;

/* Globals or handles. Slots from `used` on are null. */
typedef struct lull_root_table {
    lull_slot *slots;
    size_t used, capacity;
    lull_slot *free; /* Each free slot holds the next one's address as an immediate. */
    lull_lock lock;
} lull_root_table;

enum { LULL_GLOBALS, LULL_HANDLES, LULL_ROOT_TABLES };

struct lull_heap {
    const lull_collector *collector;
    void *state; /* The collector's. */
    lull_heap_settings settings;
    unsigned cores;    /* That this process may really use. */
    bool sizes_itself; /* heap=auto. */

    const lull_type *types; /* By index. An entry changes only when no instance is left. */
    lull_root_table root_tables[LULL_ROOT_TABLES];
    lull_host host;

    struct lull_references *references;
    lull_bitmap pin_handles; /* The handles that are pins. */
    /* Once the remembered log is over its limit, a slot is logged only once between two pauses. */
    lull_bitmap logged_slots;
    bool has_logged_slots;
    lull_bitmap logged_fields; /* The field-logging barrier's, if it has been set up. */
    uint64_t repeats_dropped;  /* Grows whenever that may have happened. */
    lull_bitmap marks; /* Clear, except from the start of a marking until it has been used. */
    bool
        allocate_marked; /* Mark what is promoted, and large old objects. Changes only in pauses. */
    bool has_sticky_marks; /* Marked is old, so card marking is only for stores into marked objects.
                            */
    bool logs_lost;        /* See lull_queue. */
    bool lends_spans;      /* The host has called lull_lend_span. */

    /* The parts that there is one of, if the collector has set them up. */
    struct lull_young *young;
    struct lull_nurseries *nurseries;
    struct lull_marker *marker;
    struct lull_packs *packs;
    struct lull_remsets *remsets;
    struct lull_free_lists *free_lists;
    size_t unswept_garbage; /* What a lazy sweep has yet to find. */
    size_t reserve_bytes;   /* Set aside for finalizers; a collector sees it as used. */
    struct lull_barriers *barriers;
    struct lull_cycle *cycle; /* The first, which serves requests. */
    lull_space *spaces;

    bool closing;          /* The heap is being destroyed. */
    lull_signal attention; /* Raised then, and when there is news for a collector thread. */

    lull_parts parts;
    lull_upcalls up;

    lull_blocks blocks;
    lull_world world;
    LULL_CACHE_ALIGNED lull_stats stats; /* Use LULL_ADD and LULL_SET. */
};

LULL_INLINE lull_layout lull_layout_at(const lull_heap *heap, lull_ref object) {
    return lull_layout_of(heap->types, lull_header_of(object));
}

#if !LULL_HOSTED_MODEL
LULL_INLINE const lull_type *lull_type_at(const lull_heap *heap, lull_ref object) {
    return lull_layout_at(heap, object);
}
#endif

LULL_INLINE size_t lull_size_at(const lull_heap *heap, lull_ref object) {
    return lull_bytes_of(lull_layout_at(heap, object), object);
}

/* What a slot refers to, and what it holds when it refers to `value`. They differ only by colours.
 */
LULL_INLINE lull_ref lull_slot_follow(const lull_heap *heap, lull_slot *slot) {
    const lull_access_hooks *access = &heap->collector->access;
    return LULL_UNLIKELY(access->follow) ? access->follow(heap, slot) : lull_slot_read(slot);
}

LULL_INLINE lull_ref lull_slot_word(const lull_heap *heap, lull_ref value) {
    if (!lull_is_object(value)) return value;
    return (char *)value +
           heap->world.colours.good[lull_kind_at(&heap->blocks, value) & LULL_BLOCK_YOUNG];
}

LULL_INLINE lull_slots lull_root_table_slots(const lull_heap *heap, unsigned table) {
    const lull_root_table *roots = &heap->root_tables[table];
    return (lull_slots){roots->slots, roots->slots + LULL_GET(roots->used)};
}

/* What is free inside the spaces' blocks. */
LULL_INLINE size_t lull_spare_bytes(const lull_heap *heap) {
    size_t bytes = 0;
    for (const lull_space *space = heap->spaces; space; space = space->next)
        if (space->spare_bytes) bytes += LULL_GET(*space->spare_bytes);
    return bytes;
}

LULL_INLINE size_t lull_used_bytes(const lull_heap *heap) {
    return lull_minus(LULL_GET(heap->blocks.committed), lull_free_bytes(&heap->blocks) +
                                                            lull_spare_bytes(heap) +
                                                            LULL_GET(heap->unswept_garbage));
}

/* Marks an object of `bytes`, and returns whether it was unmarked. */
LULL_INLINE bool lull_mark(const lull_heap *heap, lull_ref object, size_t bytes, bool shared) {
    size_t extent =
        lull_is_large(&heap->blocks, bytes) && !lull_block_at(&heap->blocks, object)->packed
            ? LULL_MIN_OBJECT_BYTES
            : bytes;
    return lull_bitmap_set(heap->marks, object, extent, shared);
}

/* Visits the marked objects of a block in address order, while nobody marks. `visit` may overwrite
 * the object that it is given. */
typedef void lull_object_visitor(void *context, lull_ref object, lull_layout layout, size_t bytes);

LULL_INLINE void lull_visit_marked(const lull_heap *heap, uint32_t block,
                                   lull_object_visitor *visit, void *context) {
    if (LULL_UNLIKELY(heap->blocks.table[block].packed)) {
        for (unsigned half = 0; half < 2; half++) {
            lull_ref object = lull_packed_object(&heap->blocks, block, half);
            if (object && lull_bitmap_test(heap->marks, object))
                visit(context, object, lull_layout_at(heap, object), lull_size_at(heap, object));
        }
        return;
    }
    char *at = lull_block_start(&heap->blocks, block), *end = at + heap->blocks.size, *fetched = at;
    while ((at = lull_bitmap_find(heap->marks, at, end, true)) < end) {
        /* Each object's address depends on the last one's size, which defeats the hardware. */
        for (fetched = fetched < at ? at : fetched; fetched < at + 2048 && fetched < end;
             fetched += 64)
            __builtin_prefetch(fetched);
        uint64_t header = lull_header_of(at);
        if (!LULL_HOSTED_MODEL && LULL_UNLIKELY(header <= LULL_END_OF_BLOCK)) {
            at = header ? end : at + sizeof header;
            continue;
        }
        lull_layout layout = lull_layout_of(heap->types, header);
        size_t bytes = lull_bytes_of(layout, at);
        visit(context, at, layout, bytes);
        at += bytes;
    }
}

LULL_INLINE void lull_clear_marks(const lull_heap *heap, uint32_t block) {
    lull_bitmap_clear(heap->marks, lull_block_start(&heap->blocks, block), heap->blocks.size);
}

/* Makes a large object old, and marks it if the heap allocates marked. */
void lull_adopt_large_old(lull_heap *heap, lull_ref object);

/* Grows or shrinks a heap that has an initial size, to suit `stats.live_bytes`. It follows every
 * collection; a collector that sizes its spaces from the result calls it sooner. In a pause. */
void lull_heap_fit_to_live(lull_heap *heap);

/* Shows `visit` the roots that a mutator has beside its root stack: see <lull/host.h>. */
LULL_INLINE void lull_visit_host_roots(lull_thread *thread, lull_root_visit visit) {
    const lull_host *host = &thread->heap->host;
    if (LULL_UNLIKELY(host->visit_roots) && lull_is_mutator(thread))
        host->visit_roots(&thread->mutator, &visit, host->context);
}

/* The same for every mutator, and each strength up to the visit's. In a pause. */
void lull_visit_all_host_roots(lull_heap *heap, lull_root_visit visit);

/* Whether a root that holds `value` must be shown to the next evacuation. */
LULL_INLINE bool lull_may_move_soon(const lull_heap *heap, lull_ref value) {
    return lull_is_object(value) &&
           lull_kind_at(&heap->blocks, value) & (LULL_BLOCK_YOUNG | LULL_BLOCK_TRACKED);
}

/* Adds an event to the ring, from any thread. It allocates nothing. */
void lull_event_record(lull_heap *heap, const lull_event *event);

/* Publishes `value`, which its owner changes with LULL_ADD. While the heap is being created. */
bool lull_counter_publish(lull_heap *heap, const char *name, const uint64_t *value);

#endif
