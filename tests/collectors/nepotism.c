/* Dead old objects do not keep promoting young ones, and live ones lose nothing by that. */
#include "support/shapes.h"
#include <lull/kit/cycle.h>
#include <string.h>

enum { QUEUED = 50, TARGET = 77, BURIED = 78, CHAIN = 20 };

static uint64_t breaking_cycles(const scene *s) { return counter(s, "chain_breaking_cycles"); }

/* The queue's ends are in an old object, and a node that has left it keeps its link. */
static void pass_through_queue(scene *s, size_t bytes, size_t *id) {
    for (size_t end = *id + bytes / sizeof(node); *id < end; ++*id) {
        node *fresh = new_node(s, *id), *queue = rooted(s, HOLDER);
        node *head = lull_load(s->m, &queue->next), *tail = lull_load(s->m, &queue->other);
        lull_store(s->m, tail, &tail->next, fresh);
        lull_store(s->m, queue, &queue->other, fresh);
        if (*id <= QUEUED) continue;
        if (!is_node(head, *id - QUEUED - 1)) fail_msg("node %zu is lost", *id - QUEUED - 1);
        lull_store(s->m, queue, &queue->next, lull_load(s->m, &head->next));
    }
}

static uint64_t promoted_by_a_queue(const char *collector, const char *options) {
    scene *s =
        scene_open_bare(named(collector), "heap=8m block-size=16k eden=128k verify", options);
    keep_old_list(s, 2000);
    set_root(s, HOLDER, new_node(s, 0));
    node *first = new_node(s, 0), *queue = rooted(s, HOLDER);
    lull_store(s->m, queue, &queue->next, first);
    lull_store(s->m, queue, &queue->other, first);
    collect(s, IN_FULL);

    size_t id = 1;
    while (collections(s).concurrent < 3 && !breaking_cycles(s)) {
        pass_through_queue(s, 128 * LULL_KIB, &id);
        finish_cycle(s);
    }
    uint64_t before = counter(s, "promoted_bytes");
    pass_through_queue(s, LULL_MIB, &id);
    uint64_t promoted = counter(s, "promoted_bytes") - before;
    assert_list(s, KEPT, 2000);
    scene_close(s);
    return promoted;
}

static void a_marking_ends_the_promotion_of_a_short_queue(void **state) {
    assert_in_range(promoted_by_a_queue(*state, ""), 0, 16 * LULL_KIB);
    assert_in_range(promoted_by_a_queue(*state, "break-chains=off"), LULL_MIB / 2, SIZE_MAX);
}

/* SUBJECT is old and unmarked, and alone leads to young nodes, which alone lead to an old one. */
static void hang_chain_on_old_subject(scene *s) {
    set_root(s, SUBJECT, new_node(s, TARGET));
    set_root(s, KEPT, new_node(s, BURIED));
    collect(s, IN_FULL);
    assert_true(list_grow(s, SCRATCH, CHAIN));
    node *subject = rooted(s, SUBJECT), *chain = rooted(s, SCRATCH);
    lull_store(s->m, chain, &chain->other, rooted(s, KEPT));
    lull_store(s->m, subject, &subject->next, chain);
    set_root(s, KEPT, NULL);
    set_root(s, SCRATCH, NULL);
}

static node *chain_of(scene *s) { return list_next(s, rooted(s, SUBJECT)); }

static void begin_breaking_cycle(scene *s) {
    LULL_RELEASE(s->hold_point, "mark");
    s->heap->cycle->start_occupancy = 0;
    collect(s, IN_YOUNG);
    s->heap->cycle->start_occupancy = 100;
    await_post(s, &s->arrived);
    assert_int_equal(breaking_cycles(s), 1);
}

static void what_a_live_suspect_leads_to_is_kept(void **state) {
    for (int pinned = 0; pinned <= 1; pinned++) {
        scene *s = scene_open(*state, "break-chains=on");
        hang_chain_on_old_subject(s);
        begin_breaking_cycle(s);
        assert_true(is_young(s, chain_of(s)));
        /* The pin is of a neighbour, so that it is no root of the chain. */
        node *last = chain_of(s);
        while (list_next(s, last)) last = list_next(s, last);
        lull_pinned *pin = pinned ? lull_pin(s->m, last) : NULL;
        collect(s, IN_YOUNG);
        assert_false(is_young(s, chain_of(s)));
        assert_int_equal(is_marked(s, chain_of(s)), pinned);
        finish_cycle(s);
        if (pin) lull_unpin(s->m, pin);
        make_garbage(s, LULL_MIB);
        assert_int_equal(list_length(s, chain_of(s)), CHAIN);
        assert_true(is_node(lull_load(s->m, &chain_of(s)->other), BURIED));
        scene_close(s);
    }
}

static void a_dead_survivor_keeps_nothing_old(void **state) {
    scene *s = scene_open(*state, "break-chains=on");
    hang_chain_on_old_subject(s);
    collect(s, IN_YOUNG);
    assert_true(is_young(s, chain_of(s)));
    lull_ref buried = lull_load(s->m, &chain_of(s)->other);
    set_root(s, SUBJECT, NULL);
    begin_breaking_cycle(s);
    run_cycle_to(s, strcmp(*state, "g1") == 0 ? "reclaim" : "sweep");
    assert_false(is_marked(s, buried));
    finish_cycle(s);
    scene_close(s);
}

static void a_dead_holders_slot_is_forgotten(void **state) {
    scene *s = scene_open(*state, "break-chains=on");
    hang_chain_on_old_subject(s);
    set_root(s, SUBJECT, NULL);
    begin_breaking_cycle(s);
    finish_cycle(s);
    uint64_t copied = counter(s, "young_copied_bytes");
    lull_collect(s->m, LULL_COLLECT_YOUNG);
    assert_int_equal(counter(s, "young_copied_bytes"), copied);
    scene_close(s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH(a_marking_ends_the_promotion_of_a_short_queue),
        ON_BOTH(what_a_live_suspect_leads_to_is_kept),
        ON_BOTH(a_dead_survivor_keeps_nothing_old),
        ON_BOTH(a_dead_holders_slot_is_forgotten),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
