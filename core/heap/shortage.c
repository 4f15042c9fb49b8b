/* An allocation that finds no room: collect, collect fully, give up. */
#include "heap/finalizers.h"
#include "heap/heap.h"
#include "memory/numa/numa.h"
#include <stdio.h>

/* The overhead limit: so many full collections in a row, each longer than the time since the last
 * one, that leave under this share of the heap free. */
enum { FUTILE_COLLECTIONS = 5, FUTILE_FREE_PERCENT = 2 };

/* What one round of finalizers lets go of may have finalizers too. And other threads may fill
 * the heap again before the one that waited has woken, which says little about its chances. */
enum { MOST_FINALIZER_WAITS = 4, MOST_WAITS_IF_OVERTAKEN = 64 };

/* Other threads may always have made a little more to let go of. */
enum { MOST_RETRIES = 4 };

/* What a collection that found no room leaves to hope for. */
typedef struct prospects {
    bool obstructed;        /* A run that was being zeroed may have been in the way. */
    bool awaits_finalizers; /* As of the pause: they may all have run a moment later. */
    uint64_t markings;
} prospects;

static bool is_scarce(const lull_heap *heap) {
    return heap->blocks.capacity - lull_used_bytes(heap) + lull_salvaged_bytes(heap) <
           heap->blocks.capacity / 100 * FUTILE_FREE_PERCENT;
}

static bool hit_overhead_limit(const lull_pause *pause) {
    whole_heap *self = whole(pause->heap);
    uint64_t start = pause->event.start_ns, now = lull_now_ns();
    bool futile = is_scarce(&self->heap) && start - self->last_full_ns < now - start;
    self->last_full_ns = now;
    self->futile_collections = futile ? self->futile_collections + 1 : 0;
    if (self->futile_collections < FUTILE_COLLECTIONS) return false;
    self->futile_collections = 0;
    return true;
}

static lull_span claim_or_grow(const lull_pause *pause, size_t bytes) {
    pause->leader->at_overhead_limit = pause->did_its_utmost && hit_overhead_limit(pause);
    if (pause->leader->at_overhead_limit) return (lull_span){0};
    lull_span span = lull_claim(pause->leader, bytes);
    while (!span.cursor && lull_heap_grow(pause->heap, bytes))
        span = lull_claim(pause->leader, bytes);
    return span;
}

/* The memory is claimed inside the pause, so that no other thread can take it first. Drops the
 * world lock. */
static lull_span collect_locked(lull_thread *thread, size_t bytes, prospects *left) {
    lull_heap *heap = thread->heap;
    lull_pause pause;
    lull_pause_begin_locked(&pause, thread, "allocation");
    uint64_t markings = lull_markings_ended(heap);
    lull_collect_in(&pause, LULL_COLLECT_YOUNG);
    /* Markings that each free a little would go on for ever, out of the overhead limit's sight. */
    bool in_vain =
        !pause.did_its_utmost && lull_markings_ended(heap) != markings && is_scarce(heap);
    lull_span span = in_vain ? (lull_span){0} : claim_or_grow(&pause, bytes);
    pause.is_last_resort = !span.cursor;
    if (!span.cursor && !pause.did_its_utmost) {
        pause.event.cause = lull_is_large(&heap->blocks, bytes) ? "large-object" : "heap-full";
        lull_collect_in(&pause, LULL_COLLECT_FULL);
        span = claim_or_grow(&pause, bytes);
    }
    if (!span.cursor && (heap->references->kept_soft || heap->references->has_buried_entries)) {
        pause.event.cause = heap->references->kept_soft ? "soft-references" : "dead-entries";
        LULL_SET(heap->references->has_buried_entries, false);
        heap->references->clears_all_soft = true;
        lull_collect_in(&pause, LULL_COLLECT_FULL);
        heap->references->clears_all_soft = false;
        span = claim_or_grow(&pause, bytes);
    }
    if (!span.cursor && thread->runs_finalizers && lull_release_reserve(heap)) {
        lull_collect_in(&pause, LULL_COLLECT_FULL);
        span = lull_claim(thread, bytes);
    }
    if (span.cursor && lull_is_large(&heap->blocks, bytes))
        pause.claimed_bytes = lull_round_up(bytes, heap->blocks.size);
    *left = (prospects){!span.cursor && lull_is_anyone_zeroing(heap),
                        !span.cursor && lull_finalizers_waiting(heap), lull_markings_ended(heap)};
    lull_open_zeroing(heap);
    lull_pause_end(&pause);
    return span;
}

static lull_span collect_until_hopeless(lull_thread *thread, size_t bytes, uint64_t *stuck_at) {
    if (thread->heap->blocks.numa) lull_numa_await_run(thread->heap->blocks.numa, bytes);
    lull_span span = {0};
    const lull_driver *driver = thread->heap->parts.driver;
    /* Cycles that each free a little would go on for ever, out of the overhead limit's sight. */
    bool worth_a_cycle = LULL_GET(thread->heap->stats.live_bytes) / (100 - FUTILE_FREE_PERCENT) <
                         thread->heap->blocks.capacity / 100;
    if (driver->await_memory && worth_a_cycle &&
        (span = driver->await_memory(thread, bytes, lull_claim)).cursor)
        return span;
    prospects left = {0};
    unsigned waits = 0, overtaken = 0;
    do {
        lull_world_lock(thread);
        if ((span = lull_claim(thread, bytes)).cursor) {
            lull_world_unlock(thread->heap);
            break;
        }
        if (left.obstructed)
            lull_close_zeroing(thread);
        else if (left.awaits_finalizers)
            ++*(left.markings == lull_markings_ended(thread->heap) ? &waits : &overtaken);
        span = collect_locked(thread, bytes, &left);
    } while (left.obstructed ||
             (left.awaits_finalizers && waits < MOST_FINALIZER_WAITS &&
              overtaken < MOST_WAITS_IF_OVERTAKEN && lull_await_finalizers(thread, stuck_at)));
    return span;
}

/* Returns whether it has let go of anything, which a collection may now free. */
static bool shrink_tables(lull_thread *thread) {
    const lull_heap *heap = thread->heap;
    if (LULL_HOSTED_MODEL || thread->is_shrinking_tables ||
        !lull_is_object(lull_slot_read(lull_own_global(heap, LULL_SPARSE_TABLES))))
        return false;
    thread->is_shrinking_tables = true;
    LULL_GET(heap->references->shrink_tables)(&thread->mutator);
    thread->is_shrinking_tables = false;
    return true;
}

static bool let_go_of_more(lull_thread *thread) {
    return shrink_tables(thread) || LULL_GET(thread->heap->references->has_buried_entries) ||
           lull_release_reserve(thread->heap);
}

/* Shrinking is a safepoint, so it waits for a failure, when the thread holds no memory. */
lull_span lull_collect_and_claim(lull_thread *thread, size_t bytes) {
    lull_span span = {0};
    uint64_t stuck_at = 0;
    if (lull_nursery_is_full(thread) && lull_nursery_collect(thread))
        span = lull_claim(thread, bytes);
    if (!span.cursor) span = collect_until_hopeless(thread, bytes, &stuck_at);
    for (int tries = 0; !span.cursor && tries < MOST_RETRIES && let_go_of_more(thread); tries++)
        span = collect_until_hopeless(thread, bytes, &stuck_at);
    return span;
}

static size_t pinned_bytes(const lull_blocks *blocks) {
    size_t count = 0;
    for (const lull_block *block = blocks->table; block < blocks->table + LULL_GET(blocks->extent);
         block++)
        if (LULL_GET(block->pins)) count++;
    return count << blocks->shift;
}

static bool has_holes(const lull_heap *heap) {
    const lull_space *space = heap->spaces;
    while (space && !space->spare_bytes) space = space->next;
    return space;
}

static void explain(lull_thread *thread, const char *what, size_t bytes) {
    const lull_heap *heap = thread->heap;
    lull_text whole = lull_format_size(heap->blocks.capacity), pins = {""}, finalizers = {""},
              limit = {""};
    size_t pinned = pinned_bytes(&heap->blocks), waiting = lull_finalizers_waiting(heap);
    if (pinned)
        snprintf(pins.text, sizeof pins.text, ", and blocks with a pin in them take %.20s",
                 lull_format_size(pinned).text);
    if (waiting)
        snprintf(finalizers.text, sizeof finalizers.text,
                 "; %zu objects are still waiting for their finalizers", waiting);
    size_t unused = lull_minus(heap->blocks.capacity, lull_used_bytes(heap));
    if (!pinned && !waiting && has_holes(heap) && unused > bytes &&
        unused > heap->blocks.capacity / 16)
        snprintf(pins.text, sizeof pins.text, ", and %.20s is free but fragmented",
                 lull_format_size(unused).text);
    if (thread->at_overhead_limit)
        snprintf(
            limit.text, sizeof limit.text,
            "; the overhead limit was reached: %d full collections in a row left under %d%% free",
            FUTILE_COLLECTIONS, FUTILE_FREE_PERCENT);
    if (bytes > heap->blocks.capacity)
        lull_fail(&thread->error, LULL_OUT_OF_MEMORY,
                  "out of memory: no room for %s (%s), which is more than the whole heap of %s",
                  lull_format_size(bytes).text, what, whole.text);
    else if (!lull_collector_reclaims(heap->collector))
        lull_fail(&thread->error, LULL_OUT_OF_MEMORY,
                  "out of memory: the heap of %s is used up, and %s never collects", whole.text,
                  heap->collector->name);
    else
        lull_fail(&thread->error, LULL_OUT_OF_MEMORY,
                  "out of memory: no room for %s (%s); %s is live in a heap of %s%s%s%s",
                  lull_format_size(bytes).text, what,
                  lull_format_size(LULL_GET(heap->stats.live_bytes)).text, whole.text, pins.text,
                  finalizers.text, limit.text);
}

void lull_on_out_of_memory(lull_heap *heap, lull_out_of_memory_handler *handler, void *context) {
    whole(heap)->on_out_of_memory = handler;
    whole(heap)->out_of_memory_context = context;
}

lull_ref lull_out_of_memory(lull_thread *thread, const char *what, size_t bytes) {
    const whole_heap *self = whole(thread->heap);
    explain(thread, what, bytes);
    lull_report_failure(&thread->error);
    if (!self->on_out_of_memory || thread->handling_shortage) return NULL;
    lull_error error = thread->error;
    thread->handling_shortage = true;
    self->on_out_of_memory(&thread->mutator, &error, self->out_of_memory_context);
    thread->handling_shortage = false;
    thread->error = error;
    return NULL;
}
