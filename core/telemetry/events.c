/* The ring of events. */
#include "telemetry/telemetry.h"

typedef struct lull_event_ring {
    lull_lock lock;
    size_t first, count, capacity;
    lull_event *events;
} event_ring;

bool lull_events_init(lull_heap *heap) {
    event_ring *ring = heap->parts.events = lull_metadata_new(heap, sizeof *ring);
    if (!ring) return false;
    ring->capacity = heap->settings.events;
    ring->events = lull_table_new(heap, ring->capacity * sizeof *ring->events);
    return ring->events;
}

void lull_event_record(lull_heap *heap, const lull_event *event) {
    event_ring *ring = heap->parts.events;
    lull_lock_take(&ring->lock);
    if (ring->count < ring->capacity)
        ring->events[(ring->first + ring->count++) % ring->capacity] = *event;
    else
        LULL_ADD(heap->stats.events_dropped, 1);
    lull_lock_drop(&ring->lock);
    void (*recorded)(lull_heap *, const lull_event *) = LULL_GET(heap->up.event_recorded);
    if (recorded) recorded(heap, event);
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
    while (count < max && take(heap->parts.events, &events[count])) count++;
    return count;
}
