/* A pause, and the account of its time. */
#include "threads/safepoints.h"
#include <string.h>

/* A clock that stands still during pauses, in one word. With the low bit set, the rest is the time
 * at which it stands; otherwise, how far it is behind the real one. */
static uint64_t unpaused_at(uint64_t clock, uint64_t now) {
    return clock & 1 ? clock >> 1 : now - (clock >> 1);
}

/* A pause may begin or end between the two readings. The acquires only keep them in order. */
uint64_t lull_unpaused_now(const lull_heap *heap, uint64_t *now) {
    const lull_safepoints *safepoints = safepoints_of(heap);
    for (uint64_t clock = LULL_ACQUIRE(safepoints->pause_clock), again;; clock = again) {
        *now = lull_now_ns();
        if ((again = LULL_ACQUIRE(safepoints->pause_clock)) == clock)
            return unpaused_at(clock, *now);
    }
}

static void stop_the_clock(lull_safepoints *safepoints, uint64_t now) {
    LULL_SET(safepoints->pause_clock, unpaused_at(safepoints->pause_clock, now) << 1 | 1);
}

/* Until a heap's only mutator stops, nobody has been held up, so that is when the pause starts. */
static void stop_the_world(lull_pause *pause) {
    lull_heap *heap = pause->heap;
    lull_world *world = &heap->world;
    lull_safepoints *safepoints = safepoints_of(heap);
    uint64_t *start_ns = &pause->event.start_ns;
    if (lull_is_mutator(pause->leader) || world->mutators != 1) {
        stop_the_clock(safepoints, *start_ns = lull_list_pause(heap, 0));
        lull_world_stop(pause->leader);
        return;
    }
    LULL_SET(safepoints->sole_mutator_stopped_ns, 0);
    lull_world_stop(pause->leader);
    stop_the_clock(safepoints, *start_ns = lull_list_pause(
                                   heap, LULL_GET(safepoints->sole_mutator_stopped_ns)));
}

void lull_pause_begin_locked(lull_pause *pause, lull_thread *leader, const char *cause) {
    lull_heap *heap = leader->heap;
    *pause = (lull_pause){heap, leader,
                          .event = {LULL_EVENT_PAUSE, leader->id, "pause", cause,
                                    .pause = {.cpu_ns = lull_thread_cpu_ns(), .workers = 1}}};
    pause->cost_at_start = lull_cost_begin(heap);
    lull_costs_begin_pause(pause);
    stop_the_world(pause);
    pause->phase_start_ns = lull_now_ns();
    pause->event.pause.safepoint_ns = pause->phase_start_ns - pause->event.start_ns;
    pause->event.pause.used_before = lull_used_bytes(heap);
    pause->event.pause.led_by_mutator = lull_is_mutator(leader);
    pause->event.pause.last_thread = LULL_GET(safepoints_of(heap)->last_to_arrive);
    LULL_EACH_ACTIVE_THREAD (thread, heap) {
        lull_pay_visit(thread, NULL);
        lull_thread_retire(thread, LULL_FLUSH_FOR_PAUSE);
    }
    if (heap->up.flush_cards) heap->up.flush_cards(heap);
    heap->up.pause_begun(pause);
}

void lull_pause_begin(lull_pause *pause, lull_thread *leader, const char *cause) {
    lull_world_lock(leader);
    lull_pause_begin_locked(pause, leader, cause);
}

uint64_t lull_pause_phase(lull_pause *pause, const char *name) {
    lull_pause_details *details = &pause->event.pause;
    uint32_t index = 0;
    while (index < details->phase_count && strcmp(details->phases[index].name, name) != 0) index++;
    if (index == LULL_MAX_PHASES)
        details->phases[--index].name = "other";
    else if (index == details->phase_count)
        details->phases[details->phase_count++].name = name;
    uint64_t now = lull_now_ns(), ns = now - pause->phase_start_ns;
    details->phases[index].ns += ns;
    pause->phase_start_ns = now;
    if (pause->keeps_costs) lull_costs_end_phase(pause, index);
    return ns;
}

/* Waking the others can cost the leader its core. They run meanwhile, so that is a stall. */
static lull_stall release_the_world(const lull_pause *pause, uint64_t end_ns) {
    lull_world *world = &pause->heap->world;
    lull_safepoints *safepoints = safepoints_of(pause->heap);
    lull_list_pause_end(pause->heap, end_ns);
    LULL_SET(safepoints->pause_clock, (end_ns - unpaused_at(safepoints->pause_clock, 0)) << 1);
    lull_stall stall = {end_ns, world->first->next && lull_mark_stalled(pause->leader)};
    if (stall.counts) pause->leader->cost_at_stall = pause->cost_at_start;
    lull_world_release(pause->leader);
    lull_lock_drop(&safepoints->lock);
    return stall;
}

void lull_pause_end(lull_pause *pause) {
    lull_heap *heap = pause->heap;
    lull_event *event = &pause->event;
    heap->up.pause_ending(pause);
    event->pause.used_after = lull_minus(lull_used_bytes(heap), pause->claimed_bytes);
    event->pause.heap_bytes = heap->blocks.committed;
    if (heap->settings.map_heap) lull_record_map(pause);
    lull_pause_phase(pause, "other");
    event->duration_ns = pause->phase_start_ns - event->start_ns;
    if (pause->keeps_costs) lull_costs_end_pause(pause);

    lull_stall stall = release_the_world(pause, pause->phase_start_ns);
    /* Reading a thread's CPU time ends its time slice if that is due, so the others go first. */
    lull_cost rest = lull_cost_end(heap, &pause->cost_at_start);
    lull_charge_pause(heap, &(lull_charge){event->kind, "other", rest, rest.cpu_ns, rest.cpu_ns});
    event->pause.cpu_ns = lull_min(lull_thread_cpu_ns() - event->pause.cpu_ns, event->duration_ns);
    lull_event_record(heap, event);
    lull_stall_end(pause->leader, stall, "resume");
    lull_print_event(pause->leader, event);
    if (!pause->ages.kind) return;
    pause->ages.duration_ns = event->duration_ns;
    lull_event_record(heap, &pause->ages);
    lull_print_event(pause->leader, &pause->ages);
}
