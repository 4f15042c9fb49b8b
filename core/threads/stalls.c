/* Stalls, as the intervals that they really were. One that a pause interrupts is recorded in
 * pieces, so that no moment of a thread is in two events.
 *
 * A pause is listed before its start is stamped, and the first to need the stamp makes it. So a
 * thread that reads the clock, and then finds no pause listed, knows that none had begun. */
#include "threads/safepoints.h"
#include <string.h>

#define NOT_YET UINT64_MAX

/* While a thread runs, at most one more pause begins and takes the oldest place. */
enum { RECENT_PAUSES = 4096, READABLE_PAUSES = RECENT_PAUSES - 1 };

typedef struct lull_pause_list {
    uint64_t count;
    struct listed_pause {
        uint64_t start_ns, end_ns;
    } recent[RECENT_PAUSES];
} pause_list;

bool lull_stalls_init(lull_heap *heap) {
    return (heap->parts.pauses = lull_table_new(heap, sizeof(pause_list)));
}

static struct listed_pause *pause_at(pause_list *list, uint64_t number) {
    return &list->recent[number % RECENT_PAUSES];
}

/* The clock is read after the pause was seen, or the stamp could fall in another's stall. */
static uint64_t start_of(struct listed_pause *pause) {
    uint64_t start = LULL_GET(pause->start_ns);
    if (start != NOT_YET) return start;
    uint64_t now = lull_now_ns();
    return LULL_CAS(pause->start_ns, start, now) ? now : start;
}

uint64_t lull_list_pause(lull_heap *heap, uint64_t start_ns) {
    pause_list *list = heap->parts.pauses;
    struct listed_pause *pause = pause_at(list, list->count);
    LULL_SET(pause->start_ns, start_ns ? start_ns : NOT_YET);
    LULL_SET(pause->end_ns, NOT_YET);
    __atomic_fetch_add(&list->count, 1, __ATOMIC_SEQ_CST);
    return start_of(pause);
}

void lull_list_pause_end(lull_heap *heap, uint64_t end_ns) {
    pause_list *list = heap->parts.pauses;
    LULL_SET(pause_at(list, list->count - 1)->end_ns, end_ns);
}

lull_stall lull_stall_begin(lull_thread *thread) {
    if (!lull_mark_stalled(thread)) return (lull_stall){0};
    lull_stall stall = {lull_now_ns(), true};
    thread->cost_at_stall = lull_cost_begin(thread->heap);
    return stall;
}

static void charge(lull_thread *thread, const char *kind) {
    lull_charge stall = {"stall", kind, lull_cost_end(thread->heap, &thread->cost_at_stall)};
    bool is_for_pause = strcmp(kind, "resume") == 0 || strcmp(kind, "waiting") == 0;
    (is_for_pause ? lull_charge_pause : lull_charge_concurrent)(thread->heap, &stall);
}

static void record_piece(const lull_thread *thread, const char *kind, uint64_t from, uint64_t to) {
    if (from < to)
        lull_event_record(thread->heap,
                          &(lull_event){LULL_EVENT_STALL, thread->id, kind, NULL, from, to - from});
}

void lull_stall_end(lull_thread *thread, lull_stall stall, const char *kind) {
    if (!stall.counts) return;
    LULL_SET(thread->stalled, false);
    charge(thread, kind);
    pause_list *list = thread->heap->parts.pauses;
    uint64_t now = lull_now_ns(), from = stall.start;
    uint64_t count = __atomic_load_n(&list->count, __ATOMIC_SEQ_CST), first = count;
    while (first && count - first < READABLE_PAUSES &&
           LULL_GET(pause_at(list, first - 1)->end_ns) > from)
        first--;
    if (count - first == READABLE_PAUSES) {
        LULL_ADD(thread->heap->stats.events_dropped, 1);
        from = LULL_GET(pause_at(list, first)->end_ns);
    }
    for (; first < count && from < now; first++) {
        struct listed_pause *pause = pause_at(list, first);
        record_piece(thread, kind, from, lull_min(start_of(pause), now));
        from = lull_max(from, LULL_GET(pause->end_ns));
    }
    record_piece(thread, kind, from, now);
}
