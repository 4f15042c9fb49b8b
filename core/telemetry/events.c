/* The ring of events. */
#include "heap/runtime.h"
#include <lull/gc_log.h>
#include <time.h>

typedef struct event_ring {
    lull_lock lock;
    size_t first, count, capacity;
    lull_event *events;
    lull_lock print_lock;
    lull_gc_log printed;
} event_ring;

uint64_t lull_now_ns(void) {
    if (LULL_UNLIKELY(lull_thread_scheduler)) return lull_thread_scheduler->now_ns();
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

bool lull_events_init(runtime *rt) {
    event_ring *ring = rt->events = lull_metadata_new(&rt->heap, sizeof *ring);
    if (!ring) return false;
    ring->capacity = rt->heap.settings.events;
    ring->events = lull_table_new(&rt->heap, ring->capacity * sizeof *ring->events);
    return ring->events;
}

void lull_event_record(lull_heap *heap, const lull_event *event) {
    event_ring *ring = runtime_of(heap)->events;
    lull_lock_take(&ring->lock);
    if (ring->count < ring->capacity)
        ring->events[(ring->first + ring->count++) % ring->capacity] = *event;
    else
        LULL_ADD(heap->stats.events_dropped, 1);
    lull_lock_drop(&ring->lock);
    lull_report_event(heap, event);
}

void lull_begin_printing(runtime *rt) {
    if (rt->heap.settings.print_log) rt->events->printed = lull_gc_log_begin(&rt->heap, stderr);
}

void lull_print_event(lull_thread *thread, const lull_event *event) {
    event_ring *ring = runtime_of(thread->heap)->events;
    if (!thread->heap->settings.print_log) return;
    lull_stall stall = lull_stall_begin(thread);
    lull_lock_take(&ring->print_lock);
    lull_gc_log_write(&ring->printed, event, 1);
    lull_lock_drop(&ring->print_lock);
    lull_stall_end(thread, stall, "logging");
}

/* One event for each hold of the lock, so that a slow reader delays no pause. */
static bool take(event_ring *ring, lull_event *event) {
    lull_lock_take(&ring->lock);
    bool any = ring->count;
    if (any) {
        *event = ring->events[ring->first];
        /* Starting over when empty leaves most of a large ring's pages untouched. */
        ring->first = --ring->count ? (ring->first + 1) % ring->capacity : 0;
    }
    lull_lock_drop(&ring->lock);
    return any;
}

size_t lull_events_read(lull_heap *heap, lull_event *events, size_t max) {
    size_t count = 0;
    while (count < max && take(runtime_of(heap)->events, &events[count])) count++;
    return count;
}
