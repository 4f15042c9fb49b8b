#include "objects/types.h"
#include "tracing/tracing.h"
#include <lull/kit/detail/measuring.h>
#include <lull/kit/verifier.h>
#include <stdarg.h>
#include <stdio.h>

enum { FETCH_DISTANCE = 16 };

/* A reference, and where it was found. */
typedef struct lull_edge {
    lull_ref holder; /* NULL for a root. */
    const void *slot;
    char *value;
} edge;

void lull_verifier_fail(lull_verifier *verifier, const char *format, ...) {
    if (verifier->error.status != LULL_OK) return;
    verifier->error.status = LULL_CORRUPT;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(verifier->error.message, sizeof verifier->error.message, format, arguments);
    va_end(arguments);
}

static bool within(const lull_heap *heap, const void *address, size_t bytes) {
    return (uintptr_t)address - (uintptr_t)heap->blocks.base < bytes && (uintptr_t)address % 8 == 0;
}

static const char *root_kind(const lull_heap *heap, const lull_slot *slot) {
    if (!within(heap, slot, heap->blocks.reserved_bytes)) return "stack root";
    return slot < heap->root_tables[LULL_HANDLES].slots ? "global" : "handle";
}

#if LULL_HOSTED_MODEL
static const char *type_name(const lull_heap *heap, lull_ref object) {
    (void)heap, (void)object;
    return "object";
}

static bool has_valid_type(const lull_heap *heap, lull_ref object) {
    return lull_size_at(heap, object) >= LULL_MIN_OBJECT_BYTES;
}

static bool has_sane_length(lull_layout layout, lull_ref object, size_t room) {
    return lull_bytes_of(layout, object) <= room;
}

static bool is_traced_weakly(const lull_heap *heap, lull_ref object) {
    (void)heap;
    return lull_is_weak_vector(lull_header_of(object));
}
#else
static const char *type_name(const lull_heap *heap, lull_ref object) {
    return lull_type_at(heap, object)->name;
}

static bool has_valid_type(const lull_heap *heap, lull_ref object) {
    return lull_is_type_index(heap, lull_header_type(lull_header_of(object)));
}

static bool has_sane_length(lull_layout type, lull_ref object, size_t room) {
    return type->min_bytes <= room && (!type->element_bytes || lull_length_of(object) <= room) &&
           lull_bytes_of(type, object) <= room;
}

static bool is_traced_weakly(const lull_heap *heap, lull_ref object) {
    return lull_is_reference(lull_type_at(heap, object));
}
#endif

LULL_COLD static void fail_at(lull_verifier *verifier, edge at, const char *invariant,
                              const char *problem) {
    const lull_heap *heap = verifier->heap;
    if (verifier->error.status != LULL_OK) return;
    verifier->culprits[0] = at.holder;
    verifier->culprits[1] = at.value;
    if (at.holder)
        lull_verifier_fail(verifier,
                           "%s: slot %p, at offset %td of %.40s %p, refers to %p, which %s",
                           invariant, at.slot, (const char *)at.slot - (const char *)at.holder,
                           type_name(heap, at.holder), at.holder, (void *)at.value, problem);
    else
        lull_verifier_fail(verifier, "%s: slot %p, a %s, refers to %p, which %s", invariant,
                           at.slot, root_kind(heap, at.slot), (void *)at.value, problem);
}

/* Notes are cleared block by block afterwards, so none may lie in a free one. */
static void note(lull_verifier *verifier, lull_bitmap notes, const void *start, size_t bytes,
                 const char *what) {
    const lull_heap *heap = verifier->heap;
    if (!within(heap, start, heap->blocks.reserved_bytes) ||
        (within(heap, start, lull_range_bytes(&heap->blocks)) &&
         !lull_kind_at(&heap->blocks, start)))
        lull_verifier_fail(verifier, "stale record: %s %p is in no block that is in use", what,
                           start);
    else
        lull_bitmap_set(notes, start, bytes, false);
}

void lull_declare_remembered(lull_verifier *verifier, const lull_slot *slot) {
    note(verifier, verifier->remembered, slot, 8, "the remembered slot");
}

static void declare_slot(void *verifier, uintptr_t slot) {
    lull_declare_remembered(verifier, (const lull_slot *)slot);
}

void lull_declare_remembered_queue(lull_verifier *verifier, lull_queue *slots) {
    lull_queue_visit(slots, declare_slot, verifier);
}

void lull_declare_grey(lull_verifier *verifier, const void *slot_or_object) {
    note(verifier, verifier->grey, slot_or_object, 8, "the marking work at");
}

void lull_declare_free(lull_verifier *verifier, const void *start, size_t bytes) {
    note(verifier, verifier->extents, start, bytes, "the free memory at");
}

static bool any_set(lull_bitmap bitmap, char *start, size_t bytes) {
    char *end = (char *)lull_round_up((uintptr_t)start + bytes, LULL_BITMAP_STRIDE);
    return lull_bitmap_find(bitmap, start, end, true) < start + bytes;
}

static const char *admit_packed(lull_verifier *verifier, lull_layout layout, char *object) {
    const lull_blocks *blocks = &verifier->heap->blocks;
    uint32_t index = lull_block_index(blocks, object);
    if (!object || (object != lull_packed_object(blocks, index, 0) &&
                    object != lull_packed_object(blocks, index, 1)))
        return "is in a pack, where no object starts";
    size_t bytes = lull_bytes_of(layout, object);
    for (size_t at = 0; at < bytes;
         at = lull_round_up((uintptr_t)object + at + 1, blocks->size) - (uintptr_t)object)
        if (!within(verifier->heap, object + at, lull_range_bytes(blocks)) ||
            !lull_block_at(blocks, object + at)->packed)
            return "runs past the end of its pack";
    return NULL;
}

/* Claims the memory of an object that is met for the first time, or says what is wrong with it. */
LULL_INLINE const char *admit(lull_verifier *verifier, char *object) {
    const lull_heap *heap = verifier->heap;
    const lull_blocks *blocks = &heap->blocks;
    if (lull_bitmap_test(verifier->extents, object))
        return "is on a free list or inside another reachable object";
    uint64_t header = lull_header_of(object);
    bool may_have_stayed =
        verifier->follows_forwarding && lull_kind_at(blocks, object) & LULL_BLOCK_CONDEMNED;
    if (header & (LULL_HEADER_FORWARDED | (may_have_stayed ? 0 : LULL_HEADER_SELF_FORWARDED)))
        return "has a forwarding header";
    if (!has_valid_type(heap, object)) return "has no valid type";

    lull_layout layout = lull_layout_at(heap, object);
    bool in_run = lull_kind_at(blocks, object) & LULL_BLOCK_LARGE;
    size_t offset = (uintptr_t)object & (blocks->size - 1);
    if (lull_block_at(blocks, object)->packed) return admit_packed(verifier, layout, object);
    size_t room =
        ((size_t)(in_run ? lull_block_at(blocks, object)->run : 1) << blocks->shift) - offset;
    if (!has_sane_length(layout, object, room)) return "runs past the end of its block";
    size_t bytes = lull_bytes_of(layout, object);
    bool has_shrunk = LULL_HOSTED_MODEL && in_run; /* A host may cut an object short. */
    if ((in_run != lull_is_large(blocks, bytes) && !has_shrunk) || (in_run && offset))
        return "is in the wrong kind of block for its size";
    if (in_run) return NULL;
    if (any_set(verifier->extents, object, bytes))
        return "overlaps a free list's memory or another reachable object";
    lull_bitmap_set(verifier->extents, object, bytes, false);
    return NULL;
}

/* Queues the referent. Returns the kind of its block, or 0 if there is nothing more to check. */
LULL_INLINE unsigned reach(lull_verifier *verifier, edge at) {
    const lull_heap *heap = verifier->heap;
    if (!lull_is_object(at.value)) return 0;
    bool in_heap = within(heap, at.value - LULL_REFERENCE_OFFSET, lull_range_bytes(&heap->blocks));
    unsigned kind = in_heap ? lull_kind_at(&heap->blocks, at.value) : 0;
    if (!(kind & (LULL_BLOCK_YOUNG | LULL_BLOCK_OLD))) {
        fail_at(verifier, at, "reachability",
                in_heap ? "is in a block that starts no object"
                        : "is no address of an object in this heap");
        return 0;
    }
    at.value = lull_object_of(at.value);
    if (verifier->follows_forwarding && kind & LULL_BLOCK_CONDEMNED &&
        lull_header_of(at.value) & LULL_HEADER_FORWARDED) {
        at.value = (char *)(lull_header_of(at.value) - LULL_HEADER_FORWARDED);
        if (!within(heap, at.value, lull_range_bytes(&heap->blocks))) {
            fail_at(verifier, at, "reachability", "is a forwarding address outside the heap");
            return 0;
        }
    }
    if (lull_bitmap_set(verifier->starts, at.value, 8, false))
        verifier->stack[verifier->depth++] = at;
    if (kind & LULL_BLOCK_OLD && verifier->marked_until &&
        lull_block_at(&heap->blocks, at.value)->born <= verifier->marked_until &&
        !lull_bitmap_test(heap->marks, at.value))
        fail_at(verifier, at, "marking", "is reachable, but the marking left it unmarked");
    return kind;
}

static void fail_unremembered(lull_verifier *verifier, edge at, const char *invariant) {
    fail_at(verifier, at, invariant,
            lull_kind_at(&verifier->heap->blocks, at.value) & LULL_BLOCK_YOUNG
                ? "is young, but the slot is not remembered"
                : "is in a tracked region, but the slot is not remembered");
}

typedef struct scan {
    lull_verifier *verifier;
    lull_ref holder;
    bool must_remember, is_black;
} scan;

LULL_INLINE void check_slot(void *context, lull_slot *slot) {
    const scan *from = context;
    lull_verifier *verifier = from->verifier;
    const lull_heap *heap = verifier->heap;
    edge at = {from->holder, slot, slot->raw};
    if (verifier->decode && lull_is_object(at.value)) at.value = verifier->decode(heap, at.value);
    unsigned kind = reach(verifier, at);
    if (from->must_remember && kind & verifier->remembered_kinds &&
        lull_block_index(&heap->blocks, slot) != lull_block_index(&heap->blocks, at.value) &&
        !lull_bitmap_test(verifier->remembered, slot))
        fail_unremembered(verifier, at, "remembered set");
    if (from->is_black && kind & LULL_BLOCK_OLD &&
        !lull_bitmap_test(heap->marks, lull_object_of(at.value)) &&
        !lull_bitmap_test(verifier->grey, slot) &&
        !lull_bitmap_test(verifier->grey, lull_object_of(at.value)))
        fail_at(verifier, at, "cards",
                "is unmarked, but the slot has been scanned and its card is clean");
}

static bool check_host_root(void *verifier, lull_slot *root) {
    reach(verifier, (edge){NULL, root, root->raw});
    return false;
}

static void check_roots(lull_verifier *verifier) {
    lull_heap *heap = verifier->heap;
    lull_visit_all_host_roots(
        heap, (lull_root_visit){LULL_WEAK_ROOTS, LULL_ALL_ROOTS, check_host_root, verifier});
    for (unsigned table = 0; table < LULL_ROOT_TABLES; table++)
        lull_visit_range(lull_root_table_slots(heap, table), check_slot,
                         &(scan){verifier, NULL, true, verifier->black_never_hides_white});
    LULL_EACH_THREAD (thread, heap) {
        const lull_mutator *m = &thread->mutator;
        LULL_EACH_ROOT (root, thread) {
            edge at = {NULL, root, root->raw};
            if (reach(verifier, at) & verifier->remembered_kinds && !lull_root_has_changed(m, root))
                fail_unremembered(verifier, at, "root watermark");
        }
    }
}

LULL_INLINE void check_object(lull_verifier *verifier, edge at) {
    const lull_heap *heap = verifier->heap;
    const char *problem = admit(verifier, at.value);
    if (problem) {
        fail_at(verifier, at, "reachability", problem);
        return;
    }
    scan from = {verifier, at.value, !(lull_kind_at(&heap->blocks, at.value) & LULL_BLOCK_YOUNG),
                 verifier->black_never_hides_white && lull_bitmap_test(heap->marks, at.value) &&
                     !is_traced_weakly(heap, at.value)};
    lull_visit_slots(lull_layout_at(heap, at.value), at.value, check_slot, &from);
}

static void trace(lull_verifier *verifier) {
    verifier->depth = 0;
    check_roots(verifier);
    LULL_PREFETCH_QUEUE(edge, FETCH_DISTANCE) fetching = {0};
    while (verifier->error.status == LULL_OK) {
        while (LULL_PREFETCH_HAS_ROOM(fetching) && verifier->depth) {
            edge next = LULL_PREFETCH_PUT(fetching, verifier->stack[--verifier->depth]);
            __builtin_prefetch(next.value);
            __builtin_prefetch(lull_bitmap_word(verifier->extents, next.value));
        }
        if (LULL_PREFETCH_IS_EMPTY(fetching)) return;
        check_object(verifier, LULL_PREFETCH_TAKE(fetching));
    }
}

static void clear_notes(lull_verifier *verifier, const void *start, size_t bytes) {
    const lull_bitmap all[] = {verifier->starts, verifier->extents, verifier->remembered,
                               verifier->grey};
    for (size_t i = 0; i < LULL_COUNT_OF(all); i++)
        lull_bitmap_clear(all[i], start, lull_round_up(bytes, LULL_BITMAP_STRIDE));
}

static lull_verifier *new_verifier(lull_heap *heap) {
    lull_verifier *verifier = lull_metadata_new(heap, sizeof *verifier);
    if (!verifier) return NULL;
    verifier->heap = heap;
    verifier->stack = lull_table_new(heap, heap->blocks.capacity / 8 * sizeof(edge));
    bool ready = verifier->stack && lull_bitmap_init(&verifier->starts, heap) &&
                 lull_bitmap_init(&verifier->extents, heap) &&
                 lull_bitmap_init(&verifier->remembered, heap) &&
                 lull_bitmap_init(&verifier->grey, heap);
    return ready ? verifier : NULL;
}

const lull_verifier *lull_verifier_of(const lull_heap *heap) { return heap->parts.verifier; }

bool lull_verifier_init(lull_heap *heap) {
    if (!heap->parts.verifier) heap->parts.verifier = new_verifier(heap);
    return heap->parts.verifier;
}

static bool verify_stopped(lull_heap *heap, lull_error *error) {
    lull_verifier *verifier = heap->parts.verifier;
    verifier->error.status = LULL_OK;
    verifier->remembered_kinds = 0;
    verifier->black_never_hides_white = false;
    verifier->follows_forwarding &= heap->logs_lost;
    verifier->culprits[0] = verifier->culprits[1] = NULL;
    verifier->marked_until = 0;
    /* Once logs are lost, a full collection is due and nothing relies on them. Forwarding
     * is as it was last declared. */
    if (!heap->logs_lost) {
        lull_spaces_declare(heap, verifier);
        if (heap->collector->declare_invariants) heap->collector->declare_invariants(verifier);
    }
    lull_queue_visit(&heap->references->weak_slots, declare_slot, verifier);
    trace(verifier);

    const lull_blocks *blocks = &heap->blocks;
    for (uint32_t index = 0; index < blocks->extent; index++)
        if (lull_kind_of(blocks, index))
            clear_notes(verifier, lull_block_start(blocks, index), blocks->size);
    for (const lull_root_table *roots = heap->root_tables;
         roots < heap->root_tables + LULL_ROOT_TABLES; roots++)
        clear_notes(verifier, roots->slots, roots->used * sizeof(lull_slot));
    return verifier->error.status == LULL_OK ||
           lull_fail(error, LULL_CORRUPT, "%s", verifier->error.message);
}

bool lull_verify(lull_mutator *m, lull_error *error) {
    if (lull_is_inherited(lull_heap_of(m))) return lull_fail_forked(error);
    lull_pause pause;
    lull_pause_begin(&pause, lull_thread_of(m), "request");
    pause.event.kind = "verify";
    bool sound = lull_verifier_init(pause.heap)
                     ? verify_stopped(pause.heap, error)
                     : lull_fail(error, LULL_SYSTEM, "cannot get the memory for the verifier");
    lull_pause_phase(&pause, "verify");
    lull_pause_end(&pause);
    return sound;
}

void lull_verify_or_die(lull_pause *pause) {
    lull_error error;
    lull_pause_phase(pause, "other");
    if (!verify_stopped(pause->heap, &error)) lull_die_corrupt(pause->heap, &error);
    lull_pause_phase(pause, "verify");
}
