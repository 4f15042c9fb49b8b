/* The state of reference processing, whose steps <lull/kit/references.h> numbers. */
#ifndef LULL_KIT_DETAIL_REFERENCES_H
#define LULL_KIT_DETAIL_REFERENCES_H

#include <lull/kit/detail/headers.h>
#include <lull/kit/references.h>
#include <lull/kit/work.h>

/* Also the index of each one's type. */
typedef enum lull_built_in {
    LULL_SOFT_TYPE = 1,
    LULL_WEAK_TYPE,
    LULL_EPHEMERON_TYPE,
    LULL_FINAL_TYPE,
    LULL_PHANTOM_TYPE,
    LULL_UNLOADER_TYPE, /* The last that is a lull_reference. */
    LULL_QUEUE_TYPE,
    LULL_TABLE_TYPE,
    LULL_ENTRIES_TYPE,
    LULL_LOADER_TYPE,
    LULL_STRING_TYPE,
    LULL_FIRST_HOST_TYPE
} lull_built_in;

typedef struct lull_reference {
    lull_header header;
    lull_slot referent, value, queue, next;
    /* Soft: when it was last read. In a table: the key's hash. Final: the finalizer, and its
     * context. Unloader: the last marking that did not reach the loader, and its record. `link`
     * also chains the ephemerons that wait. */
    uint64_t word;
    void *link;
} lull_reference;

typedef struct lull_reference_queue {
    lull_header header;
    lull_slot first;
} lull_reference_queue;

typedef struct lull_table_object {
    lull_header header;
    lull_slot entries, next;
    size_t used;   /* Entries that are not null, cleared ones too. */
    size_t buried; /* Of those, about how many the collector has replaced with a tombstone. */
} lull_table_object;

typedef struct lull_table_entries {
    lull_array_header array; /* The length is a power of two. */
    lull_slot slots[];
} lull_table_entries;

/* What a loader owns outside the heap. */
typedef struct lull_loader_record {
    lull_slot *unloader; /* A handle of the reference that finds out when the loader has died. */
    uint64_t touched_in; /* The last marking that met an instance. */
    struct lull_loader_record *next_touched, *next_dead;
    uint32_t last_type; /* Its types are chained by index. */
    size_t bytes;
    void (*on_unload)(void *context);
    void *context;
} lull_loader_record;

typedef struct lull_loader_object {
    lull_array_header array;
    lull_loader_record *record;
    lull_slot statics[];
} lull_loader_object;

/* The first of the heap's globals. */
enum { LULL_FINALIZER_QUEUE, LULL_INTERNED_STRINGS, LULL_SPARSE_TABLES, LULL_OWN_GLOBALS };

typedef enum lull_reference_stage {
    LULL_REFERENCES_STRONG, /* No marking, or one that traces them like any slot. */
    LULL_REFERENCES_DISCOVERING,
    LULL_REFERENCES_CLEARING,
    LULL_REFERENCES_CLEARED, /* The handshake is due. */
    LULL_REFERENCES_REVIVING,
    LULL_REFERENCES_CLEARING_REVIVED,
    LULL_REFERENCES_FINALIZING,
    LULL_REFERENCES_CLEARING_PHANTOMS,
} lull_reference_stage;

/* Step 2 without a pause. A mutator that would bring back an unmarked referent takes CLOSING back
 * to OPEN; if the collector takes it to CLOSED first, the referent is dead. */
typedef enum lull_closing { LULL_OPEN, LULL_CLOSING, LULL_CLOSED } lull_closing;

/* When nothing is first grey, the host's finalizable roots are revived, and the marking goes on.
 * Its weak roots are cleared at step 2. */
typedef enum lull_host_stage {
    LULL_HOST_MARKING,
    LULL_HOST_REVIVED,
    LULL_HOST_CLEARED
} lull_host_stage;

enum { LULL_WEAK_LIST, LULL_FINAL_LIST, LULL_PHANTOM_LIST, LULL_DOOMED_LIST, LULL_LISTS };
enum { LULL_TABLE_LOCKS = 16 };

typedef struct lull_references {
    lull_reference_stage stage;
    lull_closing closing;
    lull_host_stage host_stage;
    unsigned kinds;                     /* The marker's. */
    uint64_t marking;                   /* Counts them. */
    uint64_t marking_ns;                /* How long the last one took. */
    uint64_t clock_ns, longest_idle_ns; /* For soft references, as of this marking's start. */
    uint64_t oldest_kept_ns;            /* When the idlest of those that it keeps was last read. */
    uint64_t oldest_kept_before_ns;
    /* The last effort before memory runs out chains the tables that are mostly tombstones. */
    bool has_buried_entries;
    void (*shrink_tables)(lull_mutator *m);
    bool in_use, has_ephemerons, clears_all_soft, kept_soft, has_revived, has_waiters;
    lull_bitmap revived;
    void **waiters; /* For each stride of the heap, the ephemerons whose keys are there. */
    struct {
        LULL_CACHE_ALIGNED lull_lock lock;
    } waiter_locks[LULL_TABLE_LOCKS], table_locks[LULL_TABLE_LOCKS];
    lull_pile lists[LULL_LISTS];
    lull_queue weak_slots; /* See lull_log_weak_slot. */
    lull_queue late_keys;  /* See lull_log_late_key. */

    LULL_CACHE_ALIGNED lull_loader_record *touched_loaders;
    lull_loader_record *dying_loaders, *dead_loaders;
    size_t loader_bytes, loader_bytes_limit;
    void (*unload)(lull_thread *thread); /* Frees the dead loaders' records. */

    LULL_CACHE_ALIGNED uint64_t cleared;
    uint64_t finalizers_queued, finalizers_run, loaders_unloaded;
    uint64_t finalizers_owed, stuck_at; /* Values of `finalizers_run`; the second is one more. */
    size_t finalizable_bytes;           /* Since the last marking began. */
    unsigned finalizing_threads;
    unsigned impatience;   /* For a test: how often to halve the wait for a stuck finalizer. */
    lull_signal finalized; /* Raised after every so many finalizers, and after the last. */
    lull_lock dead_loaders_lock;
    bool has_finalizer_thread, stops_finalizing;
} lull_references;

#if !LULL_HOSTED_MODEL
LULL_INLINE bool lull_is_reference(const lull_type *type) {
    return lull_header_type(type->header) <= LULL_UNLOADER_TYPE;
}
#endif

/* In place of remembering it: the next evacuation is to treat that slot of a weak vector weakly.
 * Returns whether the log filled. */
LULL_INLINE bool lull_log_weak_slot(const lull_heap *heap, lull_packet **log, lull_ref holder,
                                    const lull_slot *slot) {
    lull_log_append(log, &heap->references->weak_slots, holder);
    return lull_log_append(log, &heap->references->weak_slots, slot);
}

LULL_INLINE lull_slot *lull_own_global(const lull_heap *heap, unsigned which) {
    return &heap->root_tables[LULL_GLOBALS].slots[which];
}

/* Whether the marking in progress has yet to reach a slot's value. That may be stale, and lead into
 * a tenured nursery: its marks come before its kind, and no header there is read. */
LULL_INLINE bool lull_is_unreached(const lull_heap *heap, lull_ref value) {
    const lull_blocks *blocks = &heap->blocks;
    return lull_is_object(value) &&
           lull_kind_of(blocks, lull_block_index(blocks, value)) & heap->references->kinds &&
           !lull_bitmap_test(heap->marks, value) &&
           (!LULL_HOSTED_MODEL || !lull_bitmap_test(heap->marks, lull_object_of(value)));
}

/* A marking never lists a vector that is young or born marked. Rather than keep an unreached key
 * that such a one may hold, it is told of the slot, and cleans that too. */
LULL_INLINE void lull_log_late_key(const lull_heap *heap, lull_packet **log, lull_ref holder,
                                   const lull_slot *key) {
    lull_log_append(log, &heap->references->late_keys, holder);
    lull_log_append(log, &heap->references->late_keys, key);
}

/* What a mutator asks before it reads a weak slot: if `clearing`, an unreached referent is dead.
 * Acquire: pairs with the release that ends the stage, after
 * which the slot is really clear. */
typedef struct lull_weak_read {
    lull_closing closing;
    bool clearing;
} lull_weak_read;

LULL_INLINE lull_weak_read lull_begin_weak_read(const lull_references *refs) {
    lull_closing closing = __atomic_load_n(&refs->closing, __ATOMIC_SEQ_CST);
    return (lull_weak_read){closing, LULL_ACQUIRE(refs->stage) == LULL_REFERENCES_CLEARING ||
                                         closing == LULL_CLOSED};
}

/* While references are being cleared: empties the value of a weak vector, and then those of `keys`
 * that are dead, if any is. Any thread. */
void lull_weak_vector_clean(const lull_heap *heap, lull_slot *value, lull_slots keys);

/* Tells the marking in progress that an instance of one of the loader's types is alive. */
void lull_touch_loader(const lull_heap *heap, lull_loader_record *loader);

/* The loader that a handle's value watches, if it is an unloader; or else NULL. */
lull_ref lull_loader_watched_by(lull_ref value);

#endif
