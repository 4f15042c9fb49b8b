/* Loads, stores, copies and roots. */
#include "micro.h"
#include <lull/kit/cycle.h>

enum { SLOTS = 1 << 16 };

static lull_root *hold_old_pair(lull_mutator *m) {
    lull_root *root = hold_pair(m);
    lull_collect(m, LULL_COLLECT_FULL);
    return root;
}

static void load(lull_benchmark_run *run) {
    lull_mutator *m = run->m;
    pair *holder = lull_root_get(hold_old_pair(m));
    lull_store(m, holder, &holder->left, holder);
    LULL_EACH_ITERATION(run) lull_keep(lull_load(m, &holder->left));
}

static void store_into(lull_benchmark_run *run, pair *holder) {
    lull_mutator *m = run->m;
    LULL_EACH_ITERATION(run) {
        lull_store(m, holder, &holder->left, holder);
        lull_keep(holder);
    }
}

static void store_old(lull_benchmark_run *run) {
    store_into(run, lull_root_get(hold_old_pair(run->m)));
}
static void store_young(lull_benchmark_run *run) {
    store_into(run, lull_root_get(hold_pair(run->m)));
}

/* Each slot is logged once between collections, which are part of the cost. */
static void store_young_in_old(lull_benchmark_run *run) {
    lull_mutator *m = run->m;
    lull_root *all = hold_vector(m, SLOTS), *young = hold_pair(m);
    const lull_type *type = lull_type_of(m, lull_root_get(young));
    for (size_t at = 0; run->next(run, LULL_BATCH); at = (at + LULL_BATCH) % SLOTS) {
        if (!at) lull_collect(m, LULL_COLLECT_YOUNG);
        lull_ref value = checked(m, lull_alloc(m, type));
        vector *holder = lull_root_get(all);
        for (size_t i = at; i < at + LULL_BATCH; i++)
            lull_store(m, holder, &holder->slots[i], NULL);
        for (size_t i = at; i < at + LULL_BATCH; i++)
            lull_store(m, holder, &holder->slots[i], value);
        lull_poll(m);
    }
}

static void hold_marking(lull_thread *leader, const char *point, void *context) {
    lull_heap *heap = leader->heap;
    if (*point != 'm') return;
    LULL_RELEASE(*(int *)context, 1); /* Pairs with the wait for it. */
    lull_enter_blocking(&leader->mutator);
    for (uint32_t seen; seen = lull_signal_read(&heap->attention), !LULL_GET(heap->closing);)
        lull_signal_wait(&heap->attention, seen, 0);
    lull_leave_blocking(&leader->mutator);
}

/* The cycle is held at the start of its marking, with its barrier on. The stored object is marked,
 * so what this times is the slow path's test and its filter, without the marking that it causes. */
static void store_while_marking(lull_benchmark_run *run) {
    static int marking;
    lull_heap *heap = lull_heap_of(run->m);
    if (!heap->cycle) {
        run->skipped = "the collector has no concurrent cycle";
        return;
    }
    lull_root *holder = hold_old_pair(run->m);
    marking = 0;
    heap->up.yield_context = &marking;
    heap->up.yield = hold_marking;
    lull_collect(run->m, LULL_COLLECT_CONCURRENT);
    for (unsigned turns = 0; !LULL_ACQUIRE(marking) && lull_cycle_is_running(heap->cycle);
         lull_relax(&turns))
        lull_poll(run->m);
    if (LULL_ACQUIRE(marking)) lull_mark(heap, lull_root_get(holder), sizeof(pair), true);
    store_into(run, lull_root_get(holder));
}

static void swap(lull_benchmark_run *run) {
    pair *holder = lull_root_get(hold_old_pair(run->m));
    lull_ref expected = NULL;
    LULL_EACH_ITERATION(run)
    lull_compare_and_swap(run->m, holder, &holder->left, &expected, holder);
}

static void copy(lull_benchmark_run *run) {
    lull_mutator *m = run->m;
    size_t count = (size_t)run->argument;
    lull_root *root = hold_vector(m, 2 * count);
    lull_collect(m, LULL_COLLECT_FULL);
    vector *all = lull_root_get(root);
    for (size_t i = 0; i < count; i++) lull_store(m, all, &all->slots[i], all);
    run->bytes_per_iteration = count * sizeof(lull_slot);
    while (run->next(run, 1)) lull_copy(m, all, all->slots + count, all->slots, count);
}

static void push_and_pop(lull_benchmark_run *run) {
    lull_mutator *m = run->m;
    lull_ref object = lull_root_get(hold_pair(m));
    LULL_EACH_ITERATION(run) {
        lull_root *frame = checked(m, lull_frame_push(m, 1));
        lull_root_set(m, frame, object);
        lull_keep(frame);
        lull_frame_pop(m, frame);
    }
}

static void handle(lull_benchmark_run *run) {
    lull_ref object = lull_root_get(hold_old_pair(run->m));
    LULL_EACH_ITERATION(run) lull_handle_free(run->m, lull_handle_new(run->m, object));
}

static void pin(lull_benchmark_run *run) {
    lull_ref object = lull_root_get(hold_old_pair(run->m));
    LULL_EACH_ITERATION(run) lull_unpin(run->m, lull_pin(run->m, object));
}

static void weak_get(lull_benchmark_run *run) {
    lull_mutator *m = run->m;
    lull_ref weak =
        checked(m, lull_reference_new(m, LULL_WEAK, lull_root_get(hold_old_pair(m)), NULL, NULL));
    LULL_EACH_ITERATION(run) lull_keep(lull_reference_get(m, weak));
}

const lull_benchmark access_benchmarks[] = {
    {"load", load},
    {"store/old-in-old", store_old},
    {"store/young-in-young", store_young},
    {"store/null-then-young-in-old", store_young_in_old},
    {"store/while-marking", store_while_marking},
    {"compare-and-swap", swap},
    {"copy/slots", copy, {8, 1024, 1 << 20}},
    {"root/push-set-pop", push_and_pop},
    {"root/handle", handle},
    {"root/pin", pin},
    {"weak/get", weak_get},
    {0},
};
