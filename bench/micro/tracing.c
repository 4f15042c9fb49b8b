/* The collector's phases, for each byte. Their times come from the heap's own events, so this works
 * for any collector that uses the usual names. */
#include "micro.h"
#include <string.h>

enum { CARD_BYTES = 64 };

/* Of the events since the last call. */
static uint64_t ns_in(lull_heap *heap, const char *phase) {
    uint64_t ns = 0;
    for (lull_event event; lull_events_read(heap, &event, 1);) {
        if (event.type == LULL_EVENT_CONCURRENT && strcmp(event.kind, phase) == 0)
            ns += event.duration_ns;
        for (uint32_t i = 0; event.type == LULL_EVENT_PAUSE && i < event.pause.phase_count; i++)
            if (strcmp(event.pause.phases[i].name, phase) == 0) ns += event.pause.phases[i].ns;
    }
    return ns;
}

/* Each slot gets a new pair, and `garbage` more are made beside it. */
static void fill(lull_mutator *m, const lull_root *all, size_t stride, unsigned garbage) {
    const lull_type *type = register_pair(m);
    for (size_t i = 0; i < ((vector *)lull_root_get(all))->array.length; i += stride) {
        for (unsigned n = 0; n < garbage; n++) checked(m, lull_alloc(m, type));
        lull_ref fresh = checked(m, lull_alloc(m, type));
        vector *holder = lull_root_get(all);
        lull_store(m, holder, &holder->slots[i], fresh);
    }
}

static void time_phase(lull_benchmark_run *run, const char *phase, lull_collection collection,
                       void (*prepare)(lull_mutator *, const lull_root *), size_t bytes_per_slot) {
    lull_mutator *m = run->m;
    size_t slots = ((size_t)run->argument << 10) / bytes_per_slot;
    const lull_root *all = hold_vector(m, slots);
    run->bytes_per_iteration = slots * bytes_per_slot;
    for (bool first = true; first || run->next(run, 1); first = false) {
        lull_collect(m, LULL_COLLECT_FULL);
        prepare(m, all);
        ns_in(lull_heap_of(m), phase);
        lull_collect(m, collection);
        lull_await_cycle(m);
        uint64_t ns = ns_in(lull_heap_of(m), phase);
        if (first && !ns) {
            run->skipped = "the collector has no such phase";
            return;
        }
        run->ns = first ? 0 : ns + 1;
    }
}

static void fill_densely(lull_mutator *m, const lull_root *all) { fill(m, all, 1, 0); }
static void fill_by_half(lull_mutator *m, const lull_root *all) { fill(m, all, 1, 1); }

static void dirty_each_card(lull_mutator *m, const lull_root *all) {
    lull_ref fresh = checked(m, lull_alloc(m, register_pair(m)));
    vector *holder = lull_root_get(all);
    for (size_t i = 0; i < holder->array.length; i += CARD_BYTES / sizeof(lull_slot))
        lull_store(m, holder, &holder->slots[i], fresh);
}

static void mark(lull_benchmark_run *run) {
    time_phase(run, "mark", LULL_COLLECT_FULL, fill_densely, sizeof(pair) + sizeof(lull_slot));
}
static void copy(lull_benchmark_run *run) {
    time_phase(run, "copy", LULL_COLLECT_YOUNG, fill_densely, sizeof(pair));
}
static void sweep(lull_benchmark_run *run) {
    time_phase(run, "sweep", LULL_COLLECT_CONCURRENT, fill_by_half, 2 * sizeof(pair));
}
static void scan_cards(lull_benchmark_run *run) {
    time_phase(run, "copy", LULL_COLLECT_YOUNG, dirty_each_card, sizeof(lull_slot));
}

/* Copying is of so little that no collection comes while it is allocated. */
const lull_benchmark tracing_benchmarks[] = {
    {"mark/KiB", mark, {1024, 32768}, true},
    {"copy/KiB", copy, {256}, true},
    {"sweep/KiB", sweep, {1024, 32768}, true},
    {"scan-cards/KiB", scan_cards, {1024}, true},
    {0},
};
