/* The ring of events. A writer claims a place with one swap and waits for nobody. */
#include "telemetry/telemetry.h"

typedef enum place_state { UNWRITTEN, WRITTEN, ABANDONED } place_state;

typedef struct place {
    lull_event event;
    place_state state;
} place;

typedef struct lull_event_ring {
    size_t capacity;
    place *places;
    lull_lock reading_lock;
    /* The first claimed place times FIRST, plus how many are claimed. */
    LULL_CACHE_ALIGNED uint64_t claimed;
} event_ring;

#define FIRST (UINT64_C(1) << 32)

bool lull_events_init(lull_heap *heap) {
    event_ring *ring = heap->parts.events = lull_metadata_new(heap, sizeof *ring);
    if (!ring) return false;
    ring->capacity = heap->settings.events;
    ring->places = lull_table_new(heap, ring->capacity * sizeof *ring->places);
    return ring->places;
}

static place *place_after(const event_ring *ring, uint64_t claimed) {
    return &ring->places[(claimed / FIRST + claimed % FIRST) % ring->capacity];
}

static bool put(event_ring *ring, const lull_event *event) {
    uint64_t claimed = LULL_GET(ring->claimed);
    do {
        if (claimed % FIRST == ring->capacity) return false;
    } while (!LULL_CAS(ring->claimed, claimed, claimed + 1));
    place *own = place_after(ring, claimed);
    own->event = *event;
    LULL_RELEASE(own->state, WRITTEN); /* Pairs with the reader's acquire. */
    return true;
}

void lull_event_record(lull_heap *heap, const lull_event *event) {
    if (!put(heap->parts.events, event)) LULL_ADD(heap->stats.events_dropped, 1);
    void (*recorded)(lull_heap *, const lull_event *) = LULL_GET(heap->up.event_recorded);
    if (recorded) recorded(heap, event);
}

/* Starting over when empty leaves most of a large ring's pages untouched. */
static uint64_t without_first(const event_ring *ring, uint64_t claimed) {
    uint64_t left = claimed % FIRST - 1;
    return left ? (claimed / FIRST + 1) % ring->capacity * FIRST + left : 0;
}

/* It waits for a writer, so that no event hides one that was recorded before this call. */
size_t lull_events_read(lull_heap *heap, lull_event *events, size_t max) {
    event_ring *ring = heap->parts.events;
    size_t count = 0;
    lull_lock_take(&ring->reading_lock);
    for (uint64_t claimed; count < max && (claimed = LULL_GET(ring->claimed)) % FIRST;) {
        place *first = &ring->places[claimed / FIRST];
        for (unsigned turns = 0; LULL_ACQUIRE(first->state) == UNWRITTEN; lull_relax(&turns))
            if (lull_is_inherited(heap)) LULL_SET(first->state, ABANDONED);
        if (LULL_GET(first->state) == WRITTEN) events[count++] = first->event;
        LULL_SET(first->state, UNWRITTEN);
        while (!LULL_CAS(ring->claimed, claimed, without_first(ring, claimed))) {
        }
    }
    lull_lock_drop(&ring->reading_lock);
    return count;
}

void lull_events_reset_in_child(lull_heap *heap) {
    const event_ring *ring = heap->parts.events;
    for (uint64_t claimed = ring->claimed; claimed % FIRST;) {
        place *each = place_after(ring, --claimed);
        if (each->state == UNWRITTEN) each->state = ABANDONED;
    }
}
