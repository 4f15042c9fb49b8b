/* The CPU time of a pause. With a profiler it is divided between the phases, and for each it tells
 * what was serial: all that the leader did outside tasks, and the time in a task during which only
 * one worker was busy. */
#include "threads/safepoints.h"

typedef struct lull_pause_costs {
    lull_charge pending; /* The tasks since the last phase ended. */
    lull_charge phases[LULL_MAX_PHASES];
    uint64_t lone_ns;
    lull_cost parts[]; /* Each worker's, in the task under way. */
} pause_costs;

bool lull_pause_costs_init(lull_heap *heap) {
    size_t parts = (heap->settings.workers + 1) * sizeof(lull_cost);
    return (heap->parts.pause_costs = lull_metadata_new(heap, sizeof(pause_costs) + parts));
}

void lull_costs_begin_pause(lull_pause *pause) {
    pause_costs *self = pause->heap->parts.pause_costs;
    if ((pause->keeps_costs = lull_is_profiled(pause->heap))) *self = (pause_costs){0};
}

void lull_costs_run_part(lull_heap *heap, lull_task *task, void *context, unsigned worker) {
    lull_cost begun = lull_cost_begin(heap);
    task(context, worker);
    heap->parts.pause_costs->parts[worker] = lull_cost_end(heap, &begun);
}

/* Starts are subtracted and ends added, so the order in which they arrive does not matter. */
void lull_costs_note_lone_worker(const lull_heap *heap, bool begins) {
    uint64_t now = lull_now_ns();
    LULL_ADD(heap->parts.pause_costs->lone_ns, begins ? -now : now);
}

void lull_costs_end_task(lull_heap *heap) {
    pause_costs *self = heap->parts.pause_costs;
    uint64_t busiest = 0, all = 0;
    for (lull_cost *part = self->parts; part <= self->parts + heap->settings.workers; part++) {
        lull_cost_add(&self->pending.work, part);
        busiest = lull_max(busiest, part->cpu_ns);
        all += part->cpu_ns;
        *part = (lull_cost){0};
    }
    self->pending.critical_ns += busiest;
    self->pending.serial_ns += all == busiest ? all : lull_min(self->lone_ns, busiest);
    self->lone_ns = 0;
}

void lull_costs_end_phase(const lull_pause *pause, unsigned index) {
    pause_costs *self = pause->heap->parts.pause_costs;
    lull_cost alone = lull_cost_end(pause->heap, &pause->cost_at_start);
    lull_charge *phase = &self->phases[index];
    lull_cost_add(&phase->work, &alone);
    lull_cost_add(&phase->work, &self->pending.work);
    phase->serial_ns += alone.cpu_ns + self->pending.serial_ns;
    phase->critical_ns += alone.cpu_ns + self->pending.critical_ns;
    self->pending = (lull_charge){0};
}

/* Only now is the pause's kind certain. */
void lull_costs_end_pause(const lull_pause *pause) {
    const lull_pause_details *details = &pause->event.pause;
    for (unsigned i = 0; i < details->phase_count; i++) {
        lull_charge *phase = &pause->heap->parts.pause_costs->phases[i];
        phase->kind = pause->event.kind;
        phase->phase = details->phases[i].name;
        lull_charge_pause(pause->heap, phase);
    }
}
