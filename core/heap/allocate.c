/* Allocation's slow path: pace, ask the collector for memory, and make an object of it. */
#include "heap/heap.h"
#include <string.h>

/* A TLAB stays in the first-level cache between being zeroed and being used. */
#define TLAB_BYTES (16 * LULL_KIB)
/* From so many mutators on it is twice as long, so that they meet half as often. */
enum { CROWD = 16 };
/* One that is not zeroed can be longer. */
#define LENT_TLAB_BYTES (64 * LULL_KIB)
/* A larger object gets memory of its own, rather than waste the rest of the thread's TLAB. */
#define MAX_TLAB_OBJECT (2 * LULL_KIB)
/* Zeroing more than this would keep a pause waiting. */
#define MAX_ZEROED_WHILE_RUNNING (128 * LULL_KIB)

/* A thread helps a cycle in proportion to its bytes, whatever the length of its spans. */
#define PACED_EVERY (12 * LULL_KIB)

static uint32_t take_remapped(lull_thread *thread, uint32_t run) {
    lull_stall stall = lull_stall_begin(thread);
    uint32_t first = lull_blocks_take_remapped(&thread->heap->blocks, run);
    lull_stall_end(thread, stall, "releasing");
    return first;
}

LULL_INLINE lull_span claim(lull_thread *thread, size_t bytes) {
    lull_heap *heap = thread->heap;
    lull_blocks *blocks = &heap->blocks;
    if (!lull_is_large(blocks, bytes)) {
        /* The inline path tests only for room, so its span must have none for a large object. */
        bool is_crowd = LULL_GET(heap->world.active_mutators) >= CROWD;
        size_t span_bytes = LULL_HOSTED_MODEL ? lull_min(LENT_TLAB_BYTES, blocks->size)
                                              : lull_min(TLAB_BYTES << is_crowd, blocks->size / 2);
        bool alone = bytes > MAX_TLAB_OBJECT || heap->settings.stress_every;
        size_t most = alone ? bytes : span_bytes;
        lull_span gap = LULL_UNLIKELY(LULL_GET(heap->parts.salvaging))
                            ? lull_salvage_refill(heap, bytes, most)
                            : (lull_span){0};
        if (gap.cursor) return gap;
        return heap->collector->refill_thread ? heap->collector->refill_thread(thread, bytes, most)
                                              : heap->collector->refill(heap, bytes, most);
    }
    if (heap->collector->admit_large && !heap->collector->admit_large(heap, bytes))
        return (lull_span){0};
    uint32_t run = lull_blocks_for(blocks, bytes), first = lull_blocks_take_low(blocks, run);
    if (run > LULL_GET(blocks->longest_run) && LULL_GET(heap->stats.live_bytes))
        LULL_SET(blocks->longest_run, run);
    if (first == LULL_NO_BLOCK && blocks->vacant && lull_free_bytes(blocks) >= bytes)
        first = take_remapped(thread, run);
    if (first == LULL_NO_BLOCK) return (lull_span){0};
    return (lull_span){lull_block_start(blocks, first), lull_block_start(blocks, first) + bytes};
}

lull_span lull_claim(lull_thread *thread, size_t bytes) { return claim(thread, bytes); }

LULL_INLINE lull_span claim_in_pack(lull_heap *heap, lull_layout layout, size_t bytes) {
    if (LULL_LIKELY(!lull_is_worth_packing(heap, bytes))) return (lull_span){0};
    char *start = NULL;
    if (heap->young)
        start = lull_young_pack(heap, lull_has_slots(layout), bytes);
    else if (!heap->collector->admit_large || heap->collector->admit_large(heap, bytes))
        start = lull_pack_take(heap, bytes);
    return (lull_span){start, start ? start + bytes : NULL};
}

/* A collection claims a run of the object's own, and may have made room in a pack too. */
static lull_span claim_by_collecting(lull_thread *thread, lull_layout layout, size_t bytes,
                                     bool *packed) {
    lull_heap *heap = thread->heap;
    lull_span run = lull_collect_and_claim(thread, bytes);
    lull_span room = run.cursor ? claim_in_pack(heap, layout, bytes) : run;
    if (!(*packed = room.cursor)) return run;
    lull_blocks_free(&heap->blocks, lull_block_index(&heap->blocks, run.cursor));
    return room;
}

LULL_INLINE void zero(lull_thread *thread, lull_span span) {
    size_t bytes = lull_span_bytes(span);
    /* Under stress, every large object takes the longer way, so that a small heap tests it. */
    bool brief = bytes <= MAX_ZEROED_WHILE_RUNNING && !thread->heap->settings.poison;
    if (brief || !lull_is_large(&thread->heap->blocks, bytes))
        memset(span.cursor, 0, bytes);
    else
        lull_zero_large(thread, span);
}

/* With this option there are no spans, so every allocation comes this way. */
static void stress(lull_thread *thread) {
    whole_heap *self = whole(thread->heap);
    if ((LULL_ADD(self->stressed_allocations, 1) + 1) % self->heap.settings.stress_every == 0)
        lull_collect_because(thread, LULL_COLLECT_YOUNG, "stress");
}

/* A guess. Eden takes its blocks from the top down. */
LULL_INLINE uintptr_t next_span_after(const lull_blocks *blocks, lull_span span) {
    uintptr_t end = (uintptr_t)span.limit;
    bool goes_down =
        !(end & (blocks->size - 1)) && lull_kind_at(blocks, span.cursor) & LULL_BLOCK_YOUNG;
    return goes_down ? end - 2 * blocks->size : end;
}

/* An instance that is born marked is never traced. */
LULL_INLINE void keep_loader(const lull_thread *thread, lull_loader_record *loader) {
    if (thread->heap->allocate_marked || thread->mutator.barriers & LULL_BARRIER_SNOOP)
        lull_touch_loader(thread->heap, loader);
}

/* What a thread owes between two spans. Any of it may collect. */
LULL_INLINE void do_chores(lull_thread *thread) {
    lull_heap *heap = thread->heap;
    lull_poll(&thread->mutator);
    if (heap->settings.stress_every) stress(thread);
    if (heap->settings.census) lull_take_census_if_due(thread);
    if (heap->cycle && thread->unpaced_bytes >= PACED_EVERY) lull_cycles_pace(thread);
    if (LULL_UNLIKELY(LULL_GET(heap->blocks.unreleased))) lull_heap_release_some(thread);
    lull_unload_dead_loaders(thread);
}

/* Returns false, with the thread's error set, if no collection could make that much room. */
LULL_INLINE bool prepare_to_allocate(lull_thread *thread, const char *what, size_t bytes) {
    if (lull_is_inherited(thread->heap)) return lull_fail_forked(&thread->error);
    if (bytes > thread->heap->blocks.capacity) return lull_out_of_memory(thread, what, bytes);
    do_chores(thread);
    return true;
}

LULL_INLINE void count_allocation(lull_thread *thread, lull_span span) {
    thread->unpaced_bytes += lull_span_bytes(span);
    if (LULL_UNLIKELY(thread->heap->blocks.numa)) lull_numa_note_span(thread, span);
    thread->unreported_bytes += (int64_t)lull_span_bytes(span);
    if (thread->unreported_bytes > (int64_t)lull_reporting_bytes(thread->heap))
        lull_report_allocation(thread);
}

/* The collection that was due comes at the thread's next poll. */
static lull_span claim_on_credit(lull_thread *thread, size_t bytes) {
    lull_heap *heap = thread->heap;
    lull_request_collection(thread);
    if (heap->young) lull_young_overdraw(heap->young, bytes);
    lull_span span = claim(thread, bytes);
    for (; !span.cursor && lull_nursery_is_full(thread); span = claim(thread, bytes))
        lull_nursery_overdraw(thread);
    return span.cursor || !lull_heap_grow(heap, bytes) ? span : claim(thread, bytes);
}

/* `length` is the word after the header. */
LULL_INLINE lull_ref allocate(lull_mutator *m, uint64_t header, size_t length, size_t bytes,
                              const char *what, bool may_collect) {
    lull_thread *thread = lull_thread_of(m);
    lull_heap *heap = thread->heap;
    lull_layout layout = lull_layout_of(heap->types, header);
    if (may_collect && !prepare_to_allocate(thread, what, bytes)) return NULL;
    lull_span span = claim_in_pack(heap, layout, bytes);
    bool packed = span.cursor;
    if (!packed) span = claim(thread, bytes);
    if (!span.cursor)
        span = may_collect ? claim_by_collecting(thread, layout, bytes, &packed)
                           : claim_on_credit(thread, bytes);
    if (!span.cursor) return may_collect ? lull_out_of_memory(thread, what, bytes) : NULL;
    if (packed || (LULL_HOSTED_MODEL && !lull_is_large(&heap->blocks, bytes)))
        memset(span.cursor, 0, bytes);
    else if (!may_collect)
        memset(span.cursor, 0, lull_span_bytes(span));
    else
        zero(thread, span);

    lull_array_header *object = (lull_array_header *)span.cursor;
    *object = (lull_array_header){{header}, length};
    if (packed)
        lull_pack_adopt(heap, object, bytes);
    else if (lull_is_large(&heap->blocks, bytes))
        (heap->collector->adopt_large ? heap->collector->adopt_large
                                      : lull_adopt_large_old)(heap, object);
    if (lull_loader_in(layout)) keep_loader(thread, lull_loader_in(layout));

    if (lull_span_bytes(span) > bytes) {
        lull_take_back_span(thread);
        m->cursor = span.cursor + bytes;
        m->limit = span.limit;
        m->to_next_span = next_span_after(&heap->blocks, span) - (uintptr_t)span.cursor;
    }
    /* The inline path goes on in the thread's span, which need not be this object's. */
    m->barriers &= (uint16_t)~LULL_BARRIER_FRESH_OLD;
    if ((m->watched_kinds || m->barriers & LULL_BARRIER_COLOURS) && !heap->has_sticky_marks &&
        (!(lull_kind_at(&heap->blocks, object) & LULL_BLOCK_YOUNG) ||
         (m->cursor != m->limit && !(lull_kind_at(&heap->blocks, m->cursor) & LULL_BLOCK_YOUNG))))
        m->barriers |= LULL_BARRIER_FRESH_OLD;
    count_allocation(thread, span);
    return object;
}

__attribute__((hot, noinline)) static lull_ref
allocate_typed(lull_mutator *m, const lull_type *type, size_t length) {
    if (length <= (type->element_bytes ? LULL_MAX_ARRAY_LENGTH : 0))
        return allocate(m, type->header, length, lull_array_bytes(type, length), type->name, true);
    lull_fail(&lull_thread_of(m)->error, LULL_INVALID,
              "an object of type %s cannot have %zu elements", type->name, length);
    return NULL;
}

/* Cold for its callers' layout only: with small holes, it comes every few objects. */
lull_ref lull_alloc_slow(lull_mutator *m, const lull_type *type, size_t length) {
    return allocate_typed(m, type, length);
}

void *lull_alloc_raw(lull_mutator *m, uint64_t header, size_t bytes) {
    return allocate(m, header, 0, bytes, "an object", true);
}

void *lull_try_alloc_raw(lull_mutator *m, uint64_t header, size_t bytes) {
    const lull_heap *heap = lull_heap_of(m);
    bool is_possible = bytes <= heap->blocks.capacity && !lull_is_inherited(heap);
    lull_thread_of(m)->may_not_collect = true;
    void *object = is_possible ? allocate(m, header, 0, bytes, NULL, false) : NULL;
    lull_thread_of(m)->may_not_collect = false;
    return object;
}

void lull_catch_up(lull_mutator *m) { do_chores(lull_thread_of(m)); }

lull_span lull_take_memory(lull_thread *thread, size_t bytes) {
    if (!prepare_to_allocate(thread, "objects", bytes)) return (lull_span){0};
    lull_span span = claim(thread, bytes);
    if (!span.cursor) span = lull_collect_and_claim(thread, bytes);
    if (span.cursor)
        count_allocation(thread, span);
    else
        lull_out_of_memory(thread, "objects", bytes);
    return span;
}
