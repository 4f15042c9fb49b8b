/* Mutator threads: attaching, safepoints and allocation.
 *
 * A mutator belongs to one thread at a time. Objects move or die only while it is at a safepoint,
 * and only the calls that say "may be a safepoint" are. */
#ifndef LULL_MUTATOR_H
#define LULL_MUTATOR_H

#include <lull/colours.h>
#include <lull/object.h>

LULL_BEGIN_DECLS

/* One entry of a mutator's root stack; see <lull/roots.h>. */
typedef struct lull_root {
    lull_ref raw;
} lull_root;

/* What the inline fast paths read. Embedders do not touch it. */
struct lull_mutator {
    char *cursor, *limit;   /* Its TLAB: the zeroed span that it allocates from. */
    uintptr_t to_next_span; /* From this span to the likely next one, which is fetched meanwhile. */
    lull_root *root_top, *root_limit;
    /* A root below the watermark has changed since the collector saw it only if its card is set. */
    lull_root *root_watermark;
    const uintptr_t *watch_floor;        /* No watched block lies below this address. */
    const uint16_t *block_kinds;         /* Indexed by address >> block_shift. */
    uintptr_t *log_cursor, *log_limit;   /* Room for remembered slots. */
    uintptr_t *satb_cursor, *satb_limit; /* And for overwritten references: the SATB log. */
    uint32_t poll;                       /* Not 0: go to a safepoint. */
    uint16_t barriers;                   /* LULL_BARRIER_* */
    uint16_t watched_kinds; /* Storing a reference into such a block takes the slow path. */
    uint8_t block_shift;
    lull_colours colours;
    uint8_t *root_cards;  /* Indexed by address / LULL_ROOT_CARD_BYTES. */
    bool uses_root_cards; /* Once the collector has shown that it reads them. */
    const uint64_t *logged_fields, *sticky_marks; /* Or NULL. Each has a bit for each slot. */
};

enum {
    LULL_BARRIER_SNAPSHOT = 1 << 0,   /* Log what a store overwrites or a weak load yields. */
    LULL_BARRIER_FRESH_OLD = 1 << 1,  /* The newest object may have been born old. */
    LULL_BARRIER_HOOK_LOAD = 1 << 2,  /* Call the collector for each load. */
    LULL_BARRIER_HOOK_STORE = 1 << 3, /* Call the collector for each store, of whatever sort. */
    LULL_BARRIER_SNOOP = 1 << 4,      /* With the snapshot barrier: log what a store writes, too. */
    LULL_BARRIER_IF_CONDEMNED = 1 << 5, /* With the load hook: only for what is being moved. */
    LULL_BARRIER_COLOURS = 1 << 6,      /* With both hooks: only when a colour calls for it. */
    LULL_BARRIER_MARKING = 1 << 7,      /* With colours: log what a store overwrites. */
    LULL_BARRIER_FIELDS = 1 << 8,       /* Log a slot, and what it held, at its first change. */
    LULL_BARRIER_SAMPLE = 1 << 9,       /* Note the node of a store's slot. It is lull's own. */
};

/* Those that must see a store whatever it writes. */
#define LULL_OVERWRITE_BARRIERS                                                                    \
    (LULL_BARRIER_SNAPSHOT | LULL_BARRIER_HOOK_STORE | LULL_BARRIER_FIELDS | LULL_BARRIER_SAMPLE)
#define LULL_COLOURED_BARRIERS                                                                     \
    (LULL_BARRIER_HOOK_LOAD | LULL_BARRIER_HOOK_STORE | LULL_BARRIER_COLOURS)

/* The kinds of block that the fast paths know. No barrier remembers a slot inside a young one. */
#define LULL_BLOCK_YOUNG 1
#define LULL_BLOCK_OLD 2
#define LULL_BLOCK_CONDEMNED 32 /* Being evacuated; young only if it may stay so. */

#define LULL_ROOT_CARD_BYTES 512
#define LULL_MAX_MUTATORS 32768

/* The shape of the inline barriers. A host that defines LULL_UNHOOKED throughout saves a test on
 * each load, and cannot attach to a heap whose collector has access hooks. One that defines
 * LULL_COLOURED saves the tests that lead to the colours, and can attach only where there are some.
 * One with a plug-in's barrier inlined can attach only to a heap of that plug-in. */
#if defined(LULL_UNHOOKED)
#define LULL_SHAPE "unhooked"
#elif defined(LULL_COLOURED)
#define LULL_SHAPE "coloured"
#elif defined(LULL_INLINE_BARRIER)
#define LULL_SHAPE "inlined:" LULL_INLINED_COLLECTOR
#else
#define LULL_SHAPE "general"
#endif

bool lull_shape_suits(const char *shape, const lull_collector *collector);
lull_mutator *lull_attach_as(lull_heap *heap, const char *shape, lull_error *error);

/* May wait for a pause to end. A thread must detach before it exits. */
LULL_INLINE lull_mutator *lull_attach(lull_heap *heap, lull_error *error) {
    return lull_attach_as(heap, LULL_SHAPE, error);
}

/* Drops the thread's root stack and frees `m`. On that thread, and not inside a blocking region. */
void lull_detach(lull_mutator *m);

/* The heap that `m` is attached to. */
lull_heap *lull_heap_of(const lull_mutator *m);

/* Why the last call on `m` that failed did so. */
const lull_error *lull_last_error(const lull_mutator *m);

void lull_poll_slow(lull_mutator *m) LULL_COLD;

/* May be a safepoint. Call it in every loop that can run long without allocating. */
LULL_INLINE void lull_poll(lull_mutator *m) {
    /* Relaxed: a hint. The slow path does the ordering. */
    if (LULL_UNLIKELY(__atomic_load_n(&m->poll, __ATOMIC_RELAXED))) lull_poll_slow(m);
}

/* The time between these two is one long safepoint, in which the thread may block, and may touch
 * no root, no slot and no object but the plain data of pinned ones. Regions do not nest. */
void lull_enter_blocking(lull_mutator *m);
void lull_leave_blocking(lull_mutator *m);

LULL_INLINE size_t lull_array_bytes(const lull_type *type, size_t length) {
    return (type->fixed_bytes + length * type->element_bytes + 7) & ~(size_t)7;
}

lull_ref lull_alloc_slow(lull_mutator *m, const lull_type *type, size_t length) LULL_COLD;

LULL_INLINE void lull_fetch_ahead(const lull_mutator *m, const void *in_span) {
    __builtin_prefetch((void *)((uintptr_t)in_span + m->to_next_span), 1, 2);
}

LULL_INLINE lull_ref lull_try_bump(lull_mutator *m, const lull_type *type, size_t bytes) {
    if (LULL_UNLIKELY(bytes > (uintptr_t)m->limit - (uintptr_t)m->cursor)) return NULL;
    lull_header *object = (lull_header *)(void *)m->cursor;
    if (!object) __builtin_unreachable(); /* Spares the caller's test for failure. */
    m->cursor += bytes;
    lull_fetch_ahead(m, object);
    object->bits = type->header;
    return object;
}

/* These two are no safepoint: they return NULL whenever the thread's span is used up. A host that
 * tries them first needs to root its references only for the rare call of the two below. */
LULL_INLINE lull_ref lull_try_alloc(lull_mutator *m, const lull_type *type) {
    return lull_try_bump(m, type, type->min_bytes);
}
LULL_INLINE lull_ref lull_try_alloc_array(lull_mutator *m, const lull_type *type, size_t length) {
    if (LULL_UNLIKELY(length > LULL_MAX_ARRAY_LENGTH || !type->element_bytes)) return NULL;
    size_t bytes = lull_array_bytes(type, length);
    lull_array_header *array = (lull_array_header *)lull_try_bump(m, type, bytes);
    if (LULL_UNLIKELY(!array)) return NULL;
    array->length = length;
    /* It does not pay for a short array, nor in an eden, which is in the cache already. */
    if (LULL_UNLIKELY(bytes >= 512) && !(m->watched_kinds & LULL_BLOCK_YOUNG))
        for (size_t line = 64; line < bytes; line += 64) lull_fetch_ahead(m, (char *)array + line);
    return array;
}

/* A zeroed object of a type without an array, or NULL: see lull_last_error. May be a safepoint. */
LULL_INLINE lull_ref lull_alloc(lull_mutator *m, const lull_type *type) {
    lull_ref object = lull_try_alloc(m, type);
    return LULL_LIKELY(object) ? object : lull_alloc_slow(m, type, 0);
}

/* The same for a type with an array. */
LULL_INLINE lull_ref lull_alloc_array(lull_mutator *m, const lull_type *type, size_t length) {
    lull_ref array = lull_try_alloc_array(m, type, length);
    return LULL_LIKELY(array) ? array : lull_alloc_slow(m, type, length);
}

LULL_END_DECLS

#endif
