/* Markings that are due for another reason than a full old generation. Only a marking gives memory
 * back after a spike, or finds what weak references and finalizers wait for. */
#include "control/sizing.h"
#include <lull/kit/detail/references.h>

/* Such markings take about a 50th of the time at most. Each that gains nothing doubles the wait. */
#define LEAST_WAIT_NS (1000 * LULL_MILLISECOND)
enum { WAIT_PER_MARKING_TIME = 50, MOST_DOUBLINGS = 5, HEAPFULS_PER_MARKING = 32 };

/* As of the last marking's start. */
typedef struct lull_overdue {
    uint64_t start_ns, allocated_at_start, releases, doublings;
    size_t live_bytes;
    bool follows_activity, host_has_roots;
} overdue;

/* A replay must not depend on the clock, and HotSpot's rules have no such markings. */
static bool has_something_to_gain(const lull_heap *heap) {
    if (lull_thread_scheduler || heap->settings.policy != LULL_POLICY_LULL ||
        (heap->cycle && !heap->cycle->predicts) || !(heap->cycle || heap->young))
        return false;
    return LULL_GET(heap->references->in_use) || LULL_GET(heap->parts.overdue->host_has_roots) ||
           LULL_GET(heap->blocks.committed) > heap->settings.initial_bytes + heap->blocks.size;
}

static uint64_t allocated_since_marking(const lull_heap *heap) {
    return lull_minus(LULL_GET(heap->stats.allocated_bytes),
                      LULL_GET(heap->parts.overdue->allocated_at_start));
}

static uint64_t wait_ns(const lull_heap *heap) {
    double live = (double)LULL_GET(heap->stats.live_bytes), used = (double)lull_used_bytes(heap);
    double ns_per_byte =
        live > LULL_MIB ? (double)LULL_GET(heap->references->marking_ns) / live : 1;
    return lull_max(LEAST_WAIT_NS, (uint64_t)(WAIT_PER_MARKING_TIME * ns_per_byte * used))
           << LULL_GET(heap->parts.overdue->doublings);
}

static uint64_t releases(const lull_heap *heap) {
    return LULL_GET(heap->references->cleared) + LULL_GET(heap->references->finalizers_queued);
}

static void note_start(lull_heap *heap) {
    overdue *self = heap->parts.overdue;
    uint64_t allocated = allocated_since_marking(heap), now = lull_now_ns();
    size_t live = LULL_GET(heap->stats.live_bytes);
    bool gained = releases(heap) != self->releases || live < self->live_bytes / 8 * 7;
    bool was_timed = now - LULL_GET(self->start_ns) >= wait_ns(heap);
    LULL_SET(self->doublings,
             gained || !was_timed ? 0 : lull_min(self->doublings + 1, MOST_DOUBLINGS));
    self->releases = releases(heap);
    self->live_bytes = live;
    /* A program can let go of its data without allocating, so one more marking follows. */
    LULL_SET(self->follows_activity, allocated > 0);
    LULL_SET(self->allocated_at_start, LULL_GET(heap->stats.allocated_bytes));
    LULL_SET(self->start_ns, now);
}

bool lull_overdue_init(lull_heap *heap) {
    overdue *self = heap->parts.overdue = lull_metadata_new(heap, sizeof *self);
    if (self) self->start_ns = lull_now_ns();
    heap->up.marking_begun = note_start;
    return self;
}

/* The leader of cycles is running already, and looks at this while it waits. */
void lull_overdue_note_host_roots(lull_heap *heap, bool has_roots) {
    LULL_SET(heap->parts.overdue->host_has_roots, has_roots);
}

uint64_t lull_ns_until_overdue(const lull_heap *heap) {
    const overdue *self = heap->parts.overdue;
    uint64_t allocated = allocated_since_marking(heap);
    if (!has_something_to_gain(heap) || !(allocated || LULL_GET(self->follows_activity)) ||
        (heap->cycle && lull_cycle_is_running(heap->cycle)))
        return LEAST_WAIT_NS;
    if (allocated / HEAPFULS_PER_MARKING > LULL_GET(heap->blocks.committed)) return 0;
    return lull_min(lull_minus(LULL_GET(self->start_ns) + wait_ns(heap), lull_now_ns()),
                    LEAST_WAIT_NS);
}
