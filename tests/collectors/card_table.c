/* The card table gives a pause each old slot that got a young object: once, and no other slot. */
#include "memory/memory.h"
#include "support/shapes.h"
#include <lull/kit/barriers.h>

enum { SLOTS = 3000, ROUNDS = SANITIZED ? 6 : 30, MOST_STORES = 8000 };

typedef struct tally {
    const vector *holder;
    unsigned counts[SLOTS], strays;
} tally;

static tally seen;

static void count_slot(void *context, uintptr_t slot) {
    tally *t = context;
    size_t index = (slot - (uintptr_t)t->holder->items) / sizeof(lull_slot);
    ++*(index < SLOTS ? &t->counts[index] : &t->strays);
}

static void count_and_collect(lull_pause *pause, lull_collection collection) {
    lull_queue_visit(&pause->heap->barriers->remembered, count_slot, &seen);
    named("serial")->collect(pause, collection);
}

/* `ids` follows what each slot holds, with 0 for null. */
static void store_at_random(scene *s, vector *holder, size_t *ids, unsigned *dirtied) {
    size_t reach = random_between(&s->random, 1, SLOTS);
    for (uint64_t stores = random_between(&s->random, 0, MOST_STORES); stores; stores--) {
        size_t index = SLOTS - random_between(&s->random, 1, reach);
        bool clears = !dirtied[index] && lull_random(&s->random) % 4 == 0;
        ids[index] = clears ? 0 : random_between(&s->random, 1, UINT32_MAX);
        lull_store(s->m, holder, &holder->items[index], clears ? NULL : new_node(s, ids[index]));
        dirtied[index] |= !clears;
    }
}

static void each_dirtied_slot_is_remembered_once(void **state) {
    (void)state;
    lull_collector spy = *named("serial");
    spy.collect = count_and_collect;
    scene *s = scene_open_bare(&spy, "heap=16m block-size=16k eden=1m max-age=0 verify", "");
    vector *holder = new_vector(s, SLOTS);
    set_root(s, HOLDER, holder);
    size_t ids[SLOTS] = {0};
    for (int round = 0; round < ROUNDS; round++) {
        unsigned dirtied[SLOTS] = {0};
        seen = (tally){holder};
        store_at_random(s, holder, ids, dirtied);
        collect(s, IN_YOUNG);
        assert_memory_equal(seen.counts, dirtied, sizeof dirtied);
        assert_int_equal(seen.strays, 0);
        for (size_t i = 0; i < SLOTS; i++) {
            lull_ref value = lull_load(s->m, &holder->items[i]);
            assert_true(ids[i] ? is_node(value, ids[i]) : !value);
        }
    }
    scene_close(s);
}

static void a_storm_of_stores_brings_no_collection(void **state) {
    scene *s = scene_open_bare(named(*state), "heap=4m block-size=16k verify", "");
    vector *holder = new_large_vector(s);
    set_root(s, HOLDER, holder);
    node *young = new_node(s, 7);
    for (size_t i = 0; i < (SANITIZED ? 100000 : 3000000); i++) {
        lull_store(s->m, holder, &holder->items[i % holder->header.length], young);
        lull_poll(s->m);
    }
    assert_int_equal(count_events(s, "young", NULL), 0);
    collect(s, IN_YOUNG);
    for (size_t i = 0; i < holder->header.length; i++)
        assert_true(is_node(lull_load(s->m, &holder->items[i]), 7));
    scene_close(s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_dirtied_slot_is_remembered_once),
        ON("serial", a_storm_of_stores_brings_no_collection),
        ON("parallel", a_storm_of_stores_brings_no_collection),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
