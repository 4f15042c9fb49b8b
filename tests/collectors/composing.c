/* The kit's parts in combinations that no built-in collector has. */
#include "support/shapes.h"
#include <lull/kit/bump.h>
#include <lull/kit/compactor.h>
#include <lull/kit/flight.h>

enum { CYCLES = 2, STEPS = 2000, SPARE_BYTES = 4096 };

typedef struct tally {
    struct composite *gc;
    uint64_t steps, overlaps;
    uint64_t by_worker[LULL_MAX_WORKERS]; /* Changed with no lock and no atomic operation. */
    bool is_open;
} tally;

typedef struct composite {
    lull_bump_space space;
    lull_marker marker;
    lull_compactor compactor;
    lull_cycle cycle, beside;
    tally tallies[CYCLES];
    size_t spare_bytes;
    unsigned forgotten, declared;
} composite;

static const lull_option options[] = {
    LULL_CYCLE_OPTIONS(composite), LULL_MARKER_OPTIONS(composite), {0}};

/* A phase goes on until it has had its steps, and both have seen the other open. */
static size_t step(void *context, unsigned worker, bool alone) {
    (void)alone;
    tally *own = context, *all = own->gc->tallies, *other = own == all ? all + 1 : all;
    if (LULL_GET(own->steps) >= STEPS && LULL_GET(own->overlaps) && LULL_GET(other->overlaps))
        return 0;
    LULL_SET(own->is_open, true);
    LULL_ADD(own->overlaps, LULL_GET(other->is_open));
    uint64_t before = own->by_worker[worker];
    sched_yield();
    own->by_worker[worker] = before + 1;
    LULL_ADD(own->steps, 1);
    return 1;
}

static bool run_phase(lull_cycle *cycle, tally *own) {
    bool finished = lull_cycle_phase(cycle, (lull_concurrent_phase){"mark", step, own});
    LULL_SET(own->is_open, false);
    return finished;
}

static bool run_first(lull_heap *heap) {
    composite *gc = heap->state;
    return run_phase(&gc->cycle, &gc->tallies[0]);
}

static bool run_beside(lull_heap *heap) {
    composite *gc = heap->state;
    return run_phase(&gc->beside, &gc->tallies[1]);
}

static lull_occupancy occupancy(const lull_heap *heap) {
    return (lull_occupancy){0, heap->blocks.capacity};
}

static void forget(void *context) {
    composite *gc = context;
    gc->space.open = (lull_span){0};
    gc->forgotten++;
}

static void declare(void *context, lull_verifier *verifier) {
    (void)verifier;
    ((composite *)context)->declared++;
}

static bool start_parts(lull_heap *heap) {
    composite *gc = heap->state;
    gc->tallies[0].gc = gc->tallies[1].gc = gc;
    return lull_marker_init(&gc->marker, heap) &&
           lull_compactor_init(&gc->compactor, &gc->marker) &&
           lull_space_add(heap, (lull_space){gc, &gc->spare_bytes, forget, declare});
}

static bool start_two_cycles(lull_heap *heap, lull_error *error) {
    (void)error;
    composite *gc = heap->state;
    return start_parts(heap) &&
           lull_cycle_init(&gc->cycle, heap, (lull_cycle_hooks){run_first, occupancy}) &&
           lull_cycle_init_beside(&gc->beside, &gc->cycle,
                                  (lull_cycle_hooks){run_beside, occupancy});
}

static bool start_flight(lull_heap *heap, lull_error *error) {
    (void)error;
    composite *gc = heap->state;
    return start_parts(heap) &&
           lull_flight_init(&gc->cycle, heap, (lull_cycle_hooks){run_first, occupancy});
}

static lull_span refill(lull_heap *heap, size_t min_bytes, size_t max_bytes) {
    return lull_bump_refill(&((composite *)heap->state)->space, heap, min_bytes, max_bytes);
}

static void compact_or_start_cycles(lull_pause *pause, lull_collection collection) {
    composite *gc = pause->heap->state;
    if (collection != LULL_COLLECT_CONCURRENT) {
        lull_compact(&gc->compactor, pause);
        return;
    }
    lull_cycle_start(&gc->cycle);
    lull_cycle_start(&gc->beside);
}

static scene *open_composite(bool (*start)(lull_heap *heap, lull_error *error)) {
    static lull_collector collector = {LULL_THIS_VERSION,
                                       .name = "composite",
                                       .reclaims_within = 1,
                                       .state_bytes = sizeof(composite),
                                       .options = options,
                                       .refill = refill,
                                       .collect = compact_or_start_cycles};
    collector.start = start;
    return scene_open_with(&collector, "concurrent-threads=3");
}

static void two_phases_are_open_at_once_and_each_step_has_a_worker_to_itself(void **state) {
    (void)state;
    scene *s = open_composite(start_two_cycles);
    const composite *gc = s->heap->state;
    run_cycle(s);
    assert_false(lull_cycle_is_running(&gc->beside));
    assert_int_equal(collections(s).concurrent, 1);
    for (const tally *each = gc->tallies; each < gc->tallies + CYCLES; each++) {
        assert_true(each->overlaps > 0);
        assert_int_equal(each->by_worker[0] + each->by_worker[1] + each->by_worker[2], each->steps);
    }
    scene_close(s);
}

static void a_flight_without_free_lists_compacts_around_a_pin(void **state) {
    (void)state;
    scene *s = open_composite(start_flight);
    assert_true(list_grow(s, KEPT, 2000));
    node *pinned = new_node(s, 7);
    lull_pinned *pin = lull_pin(s->m, pinned);
    for (int round = 0; round < 2; round++) {
        make_garbage(s, 64 * LULL_KIB);
        lull_collect(s->m, LULL_COLLECT_FULL);
    }
    assert_true(is_node(pinned, 7));
    assert_list(s, KEPT, 2000);
    lull_unpin(s->m, pin);
    scene_close(s);
}

static void a_space_of_the_collectors_own_is_counted_verified_and_reset(void **state) {
    (void)state;
    scene *s = open_composite(start_two_cycles);
    composite *gc = s->heap->state;
    assert_true(list_grow(s, KEPT, 2000));
    size_t used = lull_stats_read(s->heap).used_bytes;
    LULL_SET(gc->spare_bytes, SPARE_BYTES);
    assert_int_equal(lull_stats_read(s->heap).used_bytes, used - SPARE_BYTES);
    lull_collect(s->m, LULL_COLLECT_FULL);
    assert_int_equal(gc->forgotten, 1);
    assert_int_equal(gc->declared, 2);
    scene_close(s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_phases_are_open_at_once_and_each_step_has_a_worker_to_itself),
        cmocka_unit_test(a_flight_without_free_lists_compacts_around_a_pin),
        cmocka_unit_test(a_space_of_the_collectors_own_is_counted_verified_and_reset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
