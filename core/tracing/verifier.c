#include "heap/runtime.h"
#include <lull/kit/verifier.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* Where a reference was found. */
typedef struct source {
    lull_verifier *verifier;
    lull_ref holder;  /* NULL for a root. */
    const char *root; /* What kind of root. */
    bool on_stack, unchanged;
} source;

void lull_verifier_fail(lull_verifier *verifier, const char *format, ...) {
    if (verifier->error.status != LULL_OK) return;
    verifier->error.status = LULL_CORRUPT;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(verifier->error.message, sizeof verifier->error.message, format, arguments);
    va_end(arguments);
}

static void fail_at(const source *from, const void *slot, lull_ref value, const char *invariant,
                    const char *problem) {
    const lull_heap *heap = from->verifier->heap;
    if (from->holder)
        lull_verifier_fail(from->verifier,
                           "%s: slot %p, at offset %td of %.40s %p, refers to %p, which %s",
                           invariant, slot, (const char *)slot - (const char *)from->holder,
                           lull_type_at(heap, from->holder)->name, from->holder, value, problem);
    else
        lull_verifier_fail(from->verifier, "%s: slot %p, a %s, refers to %p, which %s", invariant,
                           slot, from->root, value, problem);
}

static bool within(const lull_heap *heap, const void *address, size_t bytes) {
    return (uintptr_t)address - (uintptr_t)heap->blocks.base < bytes && (uintptr_t)address % 8 == 0;
}

/* Notes are cleared block by block afterwards, so none may lie in a free one. */
static void note(lull_verifier *verifier, lull_bitmap notes, const void *start, size_t bytes,
                 const char *what) {
    const lull_heap *heap = verifier->heap;
    if (!within(heap, start, heap->blocks.reserved_bytes) ||
        (within(heap, start, heap->blocks.capacity) && !lull_kind_at(&heap->blocks, start)))
        lull_verifier_fail(verifier, "stale record: %s %p is in no block that is in use", what,
                           start);
    else
        lull_bitmap_set(notes, start, bytes, false);
}

void lull_declare_remembered(lull_verifier *verifier, const lull_slot *slot) {
    note(verifier, verifier->remembered, slot, 8, "the remembered slot");
}

void lull_declare_grey(lull_verifier *verifier, const void *slot_or_object) {
    note(verifier, verifier->grey, slot_or_object, 8, "the marking work at");
}

void lull_declare_free(lull_verifier *verifier, const void *start, size_t bytes) {
    note(verifier, verifier->free, start, bytes, "the free memory at");
}

static bool any_set(lull_bitmap bitmap, char *start, size_t bytes) {
    char *end = (char *)lull_round_up((uintptr_t)start + bytes, LULL_BITMAP_STRIDE);
    return lull_bitmap_find(bitmap, start, end, true) < start + bytes;
}

/* Marks an object that is met for the first time, or says what is wrong with it. */
static const char *admit(lull_verifier *verifier, char *object) {
    const lull_heap *heap = verifier->heap;
    const lull_blocks *blocks = &heap->blocks;
    unsigned kind = lull_kind_at(blocks, object);
    if (!(kind & (LULL_BLOCK_YOUNG | LULL_BLOCK_OLD))) return "is in a block that starts no object";
    if (lull_bitmap_test(verifier->free, object)) return "is on a free list";
    uint64_t header = lull_header_of(object);
    if (header & (LULL_HEADER_FORWARDED | LULL_HEADER_KEPT)) return "has a forwarding header";
    uint32_t index = lull_header_type(header);
    if (!index || index >= LULL_ACQUIRE(runtime_of(heap)->type_count)) return "has no valid type";

    const lull_type *type = &heap->types[index];
    size_t offset = (uintptr_t)object % blocks->size;
    size_t room = ((size_t)lull_block_at(blocks, object)->run << blocks->shift) - offset;
    if (type->min_bytes > room || (type->element_bytes && lull_length_of(object) > room) ||
        lull_bytes_of(type, object) > room)
        return "runs past the end of its block";
    size_t bytes = lull_bytes_of(type, object);
    bool large = lull_is_large(blocks, bytes);
    if (large != !!(kind & LULL_BLOCK_LARGE) || (large && offset))
        return "is in the wrong kind of block for its size";
    if (!large) {
        if (any_set(verifier->free, object, bytes)) return "overlaps a free list's memory";
        if (any_set(verifier->extents, object, bytes)) return "overlaps another reachable object";
        lull_bitmap_set(verifier->extents, object, bytes, false);
    }
    lull_bitmap_set(verifier->starts, object, 8, false);
    if (type->has_refs) verifier->stack[verifier->depth++] = object;
    return NULL;
}

static bool needs_remembering(const source *from, const void *slot, lull_ref value) {
    const lull_verifier *verifier = from->verifier;
    const lull_blocks *blocks = &verifier->heap->blocks;
    if (!(lull_kind_at(blocks, value) & verifier->remembered_kinds)) return false;
    if (from->on_stack) return from->unchanged;
    return !(lull_kind_at(blocks, slot) & LULL_BLOCK_YOUNG) &&
           lull_block_index(blocks, slot) != lull_block_index(blocks, value) &&
           !lull_bitmap_test(verifier->remembered, slot);
}

static bool hides_white(const source *from, const void *slot, lull_ref value) {
    const lull_verifier *verifier = from->verifier;
    if (!verifier->black_never_hides_white || from->on_stack) return false;
    return (!from->holder || lull_bitmap_test(verifier->heap->marks, from->holder)) &&
           !lull_bitmap_test(verifier->grey, slot) && !lull_bitmap_test(verifier->grey, value);
}

static void check(const source *from, const void *slot, lull_ref value) {
    lull_verifier *verifier = from->verifier;
    const lull_heap *heap = verifier->heap;
    if (!lull_is_object(value) || verifier->error.status != LULL_OK) return;
    const char *problem = "is no address of an object in this heap";
    if (within(heap, value, heap->blocks.capacity))
        problem = lull_bitmap_test(verifier->starts, value) ? NULL : admit(verifier, value);
    if (problem) {
        fail_at(from, slot, value, "reachability", problem);
        return;
    }
    unsigned kind = lull_kind_at(&heap->blocks, value);
    if (needs_remembering(from, slot, value))
        fail_at(from, slot, value, from->on_stack ? "root watermark" : "remembered set",
                kind & LULL_BLOCK_YOUNG ? "is young, but the slot is not remembered"
                                        : "is in a tracked region, but the slot is not remembered");
    if (!(kind & LULL_BLOCK_OLD) ||
        !(verifier->marked_until || verifier->black_never_hides_white) ||
        lull_bitmap_test(heap->marks, value))
        return;
    if (lull_block_at(&heap->blocks, value)->born <= verifier->marked_until)
        fail_at(from, slot, value, "marking", "is reachable, but the marking left it unmarked");
    if (hides_white(from, slot, value))
        fail_at(from, slot, value, "cards",
                "is unmarked, but the slot has been scanned and its card is clean");
}

LULL_INLINE void check_slot(void *from, lull_slot *slot) { check(from, slot, slot->raw); }

static void trace(lull_verifier *verifier) {
    const lull_heap *heap = verifier->heap;
    static const char *const table_names[] = {[LULL_GLOBALS] = "global", [LULL_HANDLES] = "handle"};
    for (unsigned table = 0; table < LULL_ROOT_TABLES; table++)
        lull_visit_range(lull_root_table_slots(heap, table), check_slot,
                         &(source){verifier, .root = table_names[table]});
    LULL_EACH_THREAD (thread, heap) {
        for (const lull_root *root = thread->root_base; root != thread->mutator.root_top; root++)
            check(&(source){verifier, NULL, "stack root", true,
                            root < thread->mutator.root_watermark},
                  root, root->raw);
    }
    while (verifier->depth) {
        lull_ref object = verifier->stack[--verifier->depth];
        lull_visit_slots(lull_type_at(heap, object), object, check_slot,
                         &(source){verifier, object});
    }
}

static void clear_notes(lull_verifier *verifier, const void *start, size_t bytes) {
    const lull_bitmap all[] = {verifier->starts, verifier->extents, verifier->remembered,
                               verifier->grey, verifier->free};
    for (size_t i = 0; i < LULL_COUNT_OF(all); i++)
        lull_bitmap_clear(all[i], start, lull_round_up(bytes, LULL_BITMAP_STRIDE));
}

static lull_verifier *new_verifier(lull_heap *heap) {
    lull_verifier *verifier = lull_metadata_new(heap, sizeof *verifier);
    if (!verifier) return NULL;
    verifier->heap = heap;
    verifier->stack =
        lull_table_new(heap, heap->blocks.capacity / LULL_MIN_OBJECT_BYTES * sizeof(lull_ref));
    bool ready = verifier->stack && lull_bitmap_init(&verifier->starts, heap) &&
                 lull_bitmap_init(&verifier->extents, heap) &&
                 lull_bitmap_init(&verifier->remembered, heap) &&
                 lull_bitmap_init(&verifier->grey, heap) && lull_bitmap_init(&verifier->free, heap);
    return ready ? verifier : NULL;
}

bool lull_verifier_init(runtime *rt) {
    if (!rt->verifier) rt->verifier = new_verifier(&rt->heap);
    return rt->verifier;
}

static bool verify_stopped(lull_heap *heap, lull_error *error) {
    lull_verifier *verifier = runtime_of(heap)->verifier;
    verifier->error.status = LULL_OK;
    verifier->remembered_kinds = 0;
    verifier->black_never_hides_white = false;
    verifier->marked_until = 0;
    /* Once logs are lost, a full collection is due and nothing relies on them. */
    if (heap->collector->declare_invariants && !heap->logs_lost)
        heap->collector->declare_invariants(verifier);
    trace(verifier);

    const lull_blocks *blocks = &heap->blocks;
    for (uint32_t index = 0; index < blocks->count; index++)
        if (lull_kind_of(blocks, index))
            clear_notes(verifier, lull_block_start(blocks, index), blocks->size);
    for (const lull_root_table *roots = heap->root_tables;
         roots < heap->root_tables + LULL_ROOT_TABLES; roots++)
        clear_notes(verifier, roots->slots, roots->used * sizeof(lull_slot));
    return verifier->error.status == LULL_OK ||
           lull_fail(error, LULL_CORRUPT, "%s", verifier->error.message);
}

bool lull_verify(lull_mutator *m, lull_error *error) {
    lull_pause pause;
    lull_pause_begin(&pause, lull_thread_of(m), "request");
    pause.event.kind = "verify";
    bool sound = lull_verifier_init(runtime_of(pause.heap))
                     ? verify_stopped(pause.heap, error)
                     : lull_fail(error, LULL_SYSTEM, "cannot get the memory for the verifier");
    lull_pause_phase(&pause, "verify");
    lull_pause_end(&pause);
    return sound;
}

void lull_on_corruption(lull_heap *heap, lull_corruption_handler *handler, void *context) {
    runtime_of(heap)->on_corruption = handler;
    runtime_of(heap)->corruption_context = context;
}

void lull_verify_or_die(lull_pause *pause) {
    const runtime *rt = runtime_of(pause->heap);
    lull_error error;
    lull_pause_phase(pause, "other");
    if (!verify_stopped(pause->heap, &error)) {
        if (rt->on_corruption)
            rt->on_corruption(&error, rt->corruption_context);
        else
            fprintf(stderr, "lull: the heap is corrupt: %s\n", error.message);
        abort();
    }
    lull_pause_phase(pause, "verify");
}
