/* Allocation's slow path: pace, ask the collector for memory, collect if it has none, give up. */
#include "heap/runtime.h"
#include <string.h>

/* A span stays in the first-level cache between being zeroed and being used. */
#define SPAN_BYTES (16 * LULL_KIB)
/* A larger object gets memory of its own, rather than waste the rest of the thread's span. */
#define MAX_SPAN_OBJECT (2 * LULL_KIB)
/* Zeroing more than this would keep a pause waiting. */
#define MAX_ZEROED_WHILE_RUNNING (128 * LULL_KIB)

/* The overhead limit: so many full collections in a row, each longer than the time since the last
 * one, that leave under this share of the heap free. */
enum { FUTILE_COLLECTIONS = 5, FUTILE_FREE_PERCENT = 2 };

static lull_span claim(lull_heap *heap, size_t bytes) {
    lull_blocks *blocks = &heap->blocks;
    if (!lull_is_large(blocks, bytes)) {
        /* The inline path tests only for room, so no span may have room for a large object. */
        size_t span_bytes = lull_min(SPAN_BYTES, blocks->size / 2);
        bool alone = bytes > MAX_SPAN_OBJECT || heap->settings.stress_every;
        return heap->collector->refill(heap, bytes, alone ? bytes : span_bytes);
    }
    if (heap->collector->admit_large && !heap->collector->admit_large(heap, bytes))
        return (lull_span){0};
    uint32_t first = lull_blocks_take_low(blocks, lull_blocks_for(blocks, bytes));
    if (first == LULL_NO_BLOCK) return (lull_span){0};
    return (lull_span){lull_block_start(blocks, first), lull_block_start(blocks, first) + bytes};
}

static bool hit_overhead_limit(const lull_pause *pause) {
    runtime *rt = runtime_of(pause->heap);
    const lull_blocks *blocks = &rt->heap.blocks;
    uint64_t start = pause->event.start_ns, now = lull_now_ns();
    bool scarce = lull_free_bytes(blocks) < blocks->capacity / 100 * FUTILE_FREE_PERCENT;
    bool futile = scarce && start - rt->last_full_ns < now - start;
    rt->last_full_ns = now;
    rt->futile_collections = futile ? rt->futile_collections + 1 : 0;
    if (rt->futile_collections < FUTILE_COLLECTIONS) return false;
    rt->futile_collections = 0;
    return true;
}

/* The memory is claimed inside the pause, so that no other thread can take it first. Drops the
 * world lock. `*obstructed` says whether a run that was being zeroed may have been in the way. */
static lull_span collect_locked(lull_thread *thread, size_t bytes, bool *obstructed) {
    lull_heap *heap = thread->heap;
    lull_pause pause;
    lull_pause_begin_locked(&pause, thread, "allocation");

    lull_collect_in(&pause, LULL_COLLECT_YOUNG);
    lull_span span = {0};
    if (!pause.did_its_utmost || !hit_overhead_limit(&pause)) span = claim(heap, bytes);
    if (!span.cursor && !pause.did_its_utmost) {
        pause.event.cause = lull_is_large(&heap->blocks, bytes) ? "large-object" : "heap-full";
        lull_collect_in(&pause, LULL_COLLECT_FULL);
        if (!hit_overhead_limit(&pause)) span = claim(heap, bytes);
    }
    *obstructed = !span.cursor && LULL_GET(runtime_of(heap)->zeroing);
    LULL_SET(runtime_of(heap)->zeroing_closed, false);
    lull_pause_end(&pause);
    return span;
}

/* With the world lock held. Until the next pause, threads zero without letting one begin. The
 * accesses here and in zero() are sequentially consistent, so one side sees the other. */
static void close_zeroing(lull_thread *thread) {
    runtime *rt = runtime_of(thread->heap);
    lull_stall stall = lull_stall_begin(thread);
    __atomic_store_n(&rt->zeroing_closed, true, __ATOMIC_SEQ_CST);
    while (__atomic_load_n(&rt->zeroing, __ATOMIC_SEQ_CST)) lull_sleep(50 * LULL_MICROSECOND);
    lull_stall_end(thread, stall, "waiting");
}

static lull_span collect_and_claim(lull_thread *thread, size_t bytes) {
    lull_span span = {0};
    bool obstructed = false;
    do {
        lull_world_lock(thread);
        if ((span = claim(thread->heap, bytes)).cursor) {
            lull_lock_drop(&thread->heap->world.lock);
            break;
        }
        if (obstructed) close_zeroing(thread);
        span = collect_locked(thread, bytes, &obstructed);
    } while (obstructed);
    return span;
}

static size_t pinned_bytes(const lull_blocks *blocks) {
    size_t count = 0;
    for (const lull_block *block = blocks->table; block < blocks->table + blocks->count; block++)
        if (LULL_GET(block->pins)) count++;
    return count << blocks->shift;
}

static lull_ref out_of_memory(lull_thread *thread, const lull_type *type, size_t bytes) {
    const lull_heap *heap = thread->heap;
    size_t pinned = pinned_bytes(&heap->blocks);
    lull_fail(&thread->error, LULL_OUT_OF_MEMORY,
              "out of memory: no room for %s (%s); %s is live in a heap of %s%s%s",
              lull_format_size(bytes).text, type->name,
              lull_format_size(LULL_GET(heap->stats.live_bytes)).text,
              lull_format_size(heap->blocks.capacity).text,
              pinned ? ", and blocks with a pin in them take " : "",
              pinned ? lull_format_size(pinned).text : "");
    return NULL;
}

/* No pause touches a large object's blocks until it is adopted, so one may come meanwhile. */
static void zero(lull_mutator *m, lull_span span) {
    runtime *rt = runtime_of(lull_heap_of(m));
    size_t bytes = lull_span_bytes(span);
    /* Under stress, every large object takes the longer way, so that a small heap tests it. */
    bool brief = bytes <= MAX_ZEROED_WHILE_RUNNING && !rt->heap.settings.poison;
    if (brief || !lull_is_large(&rt->heap.blocks, bytes)) {
        memset(span.cursor, 0, bytes);
        return;
    }
    __atomic_fetch_add(&rt->zeroing, 1, __ATOMIC_SEQ_CST);
    bool blocking = !__atomic_load_n(&rt->zeroing_closed, __ATOMIC_SEQ_CST);
    if (blocking) lull_enter_blocking(m);
    memset(span.cursor, 0, bytes);
    lull_interleave("zeroing");
    if (blocking) lull_leave_blocking(m);
    __atomic_fetch_sub(&rt->zeroing, 1, __ATOMIC_SEQ_CST);
}

/* With this option there are no spans, so every allocation comes this way. */
static void stress(lull_thread *thread) {
    runtime *rt = runtime_of(thread->heap);
    if ((LULL_ADD(rt->stressed_allocations, 1) + 1) % rt->heap.settings.stress_every == 0)
        lull_collect_because(thread, LULL_COLLECT_YOUNG, "stress");
}

lull_ref lull_alloc_slow(lull_mutator *m, const lull_type *type, size_t length) {
    lull_thread *thread = lull_thread_of(m);
    lull_heap *heap = thread->heap;
    if (length > (type->element_bytes ? LULL_MAX_ARRAY_LENGTH : 0)) {
        lull_fail(&thread->error, LULL_INVALID, "an object of type %s cannot have %zu elements",
                  type->name, length);
        return NULL;
    }
    size_t bytes = lull_array_bytes(type, length);
    if (bytes > heap->blocks.capacity) return out_of_memory(thread, type, bytes);

    lull_poll(m);
    if (heap->settings.stress_every) stress(thread);
    if (heap->settings.census) lull_take_census_if_due(thread);
    if (heap->cycle) lull_cycle_pace(thread);
    lull_span span = claim(heap, bytes);
    if (!span.cursor) span = collect_and_claim(thread, bytes);
    if (!span.cursor) return out_of_memory(thread, type, bytes);
    zero(m, span);

    lull_array_header *object = (lull_array_header *)span.cursor;
    object->header.bits = type->header;
    if (type->element_bytes) object->length = length;
    if (lull_is_large(&heap->blocks, bytes))
        (heap->collector->adopt_large ? heap->collector->adopt_large
                                      : lull_adopt_large_old)(heap, object);
    m->barriers = heap->world.barriers;
    if (m->watched_kinds && !(lull_kind_at(&heap->blocks, object) & LULL_BLOCK_YOUNG))
        m->barriers |= LULL_BARRIER_FRESH_OLD;

    size_t claimed = lull_span_bytes(span);
    if (claimed > bytes) {
        claimed -= lull_span_bytes((lull_span){m->cursor, m->limit});
        m->cursor = span.cursor + bytes;
        m->limit = span.limit;
    }
    LULL_ADD(heap->stats.allocated_bytes, claimed);
    return object;
}
