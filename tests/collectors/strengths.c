/* Soft, weak and phantom references, their queues, and finalizers. */
#include "support/everywhere.h"
#include <lull/kit/detail/references.h>

enum { SOFT, WEAK, PHANTOM, OTHER, ITEMS };
enum { MANY = 1500 };

static lull_ref poll_queue(scene *s) { return lull_reference_queue_poll(s->m, rooted(s, SCRATCH)); }

static void assert_only_queued(scene *s, lull_ref reference) {
    assert_ptr_equal(poll_queue(s), reference);
    assert_null(poll_queue(s));
}

static void refer_to_subject(scene *s, lull_ref subject) {
    set_root(s, SUBJECT, subject);
    set_root(s, SCRATCH, lull_reference_queue_new(s->m));
    hold_items(s, ITEMS);
    set_item(s, WEAK, new_reference(s, LULL_WEAK, rooted(s, SUBJECT)));
    set_item(s, PHANTOM, new_reference(s, LULL_PHANTOM, rooted(s, SUBJECT)));
}

static void drop_subject(scene *s) {
    make_old(s);
    set_root(s, SUBJECT, NULL);
    reclaim(s);
}

static void soft_then_weak_then_finalizer_then_phantom(scene *s) {
    size_t finalized = 0;
    refer_to_subject(s, new_finalizable(s, 7, count_finalization, &finalized));
    set_item(s, SOFT, new_reference(s, LULL_SOFT, rooted(s, SUBJECT)));
    assert_null(lull_reference_get(s->m, item(s, PHANTOM)));
    drop_subject(s);
    assert_true(is_node(lull_reference_get(s->m, item(s, SOFT)), 7));
    assert_true(is_node(lull_reference_get(s->m, item(s, WEAK)), 7));
    assert_int_equal(lull_run_finalizers(s->m, SIZE_MAX), 0);
    assert_null(poll_queue(s));

    lull_reference_clear(s->m, item(s, SOFT));
    reclaim(s);
    assert_null(lull_reference_get(s->m, item(s, WEAK)));
    assert_only_queued(s, item(s, WEAK));
    reclaim(s);
    assert_false(is_cleared(s, item(s, PHANTOM)));
    assert_int_equal(finalized, 0);

    assert_int_equal(lull_run_finalizers(s->m, SIZE_MAX), 1);
    reclaim(s);
    assert_true(is_cleared(s, item(s, PHANTOM)));
    assert_only_queued(s, item(s, PHANTOM));
    assert_int_equal(finalized, 1);
}

/* Of each three, one lives, one dies and one is cleared by the program. */
static void a_queue_gets_each_dead_reference_once_with_its_value(scene *s) {
    set_root(s, SCRATCH, lull_reference_queue_new(s->m));
    hold_items(s, 2 * MANY);
    for (size_t i = 0; i < MANY; i++) {
        set_item(s, MANY + i, new_node(s, i));
        node *value = new_node(s, i);
        set_item(s, i,
                 lull_reference_new(s->m, i % 2 ? LULL_WEAK : LULL_PHANTOM, item(s, MANY + i),
                                    rooted(s, SCRATCH), value));
        if (i % 3 == 2) lull_reference_clear(s->m, item(s, i));
    }
    make_old(s);
    for (size_t i = 0; i < MANY; i++)
        if (i % 3) set_item(s, MANY + i, NULL);
    reclaim(s);
    make_old(s);
    size_t count = 0;
    for (lull_ref reference; (reference = poll_queue(s)); count++) {
        size_t id = ((node *)lull_reference_value(s->m, reference))->id;
        assert_int_equal(id % 3, 1);
        assert_ptr_equal(reference, item(s, id));
        set_item(s, id, NULL);
    }
    assert_int_equal(count, MANY / 3);
    for (size_t i = 0; i < MANY; i += 3)
        assert_true(lull_reference_refers_to(s->m, item(s, i), item(s, MANY + i)));
}

static void an_unreachable_reference_is_not_queued(scene *s) {
    refer_to_subject(s, new_node(s, 1));
    make_old(s);
    set_root(s, HOLDER, NULL);
    set_root(s, SUBJECT, NULL);
    reclaim(s);
    assert_null(poll_queue(s));
}

/* As if `ns` went by, without waiting for it. */
static void let_time_pass(scene *s, uint64_t ns) {
    s->heap->references->clock_ns = lull_minus(s->heap->references->clock_ns, ns);
    for (size_t i = 0; i < 2; i++) {
        lull_reference *soft = item(s, i);
        soft->word = lull_minus(soft->word, ns);
    }
}

/* The heap has under 4 MiB free, so a soft reference may idle for under 4 ms. */
static void a_soft_reference_lasts_while_it_is_read(scene *s) {
    hold_items(s, 4);
    for (size_t i = 0; i < 2; i++) {
        set_item(s, 2 + i, new_node(s, i));
        set_item(s, i, new_reference(s, LULL_SOFT, item(s, 2 + i)));
    }
    make_old(s);
    set_item(s, 2, NULL);
    set_item(s, 3, NULL);
    for (int round = 0; round < 3; round++) {
        let_time_pass(s, 100 * LULL_MILLISECOND);
        assert_true(is_node(lull_reference_get(s->m, item(s, 0)), 0));
        reclaim(s);
    }
    assert_false(is_cleared(s, item(s, 0)));
    assert_true(is_cleared(s, item(s, 1)));
}

static void rescue(lull_mutator *m, lull_ref object, void *root) { lull_root_set(m, root, object); }

static void an_object_rescues_itself_only_once(scene *s) {
    refer_to_subject(s, new_finalizable(s, 7, rescue, &s->roots[SUBJECT]));
    node *child = new_node(s, 8), *parent = rooted(s, SUBJECT);
    lull_store(s->m, parent, &parent->next, child);
    drop_subject(s);
    assert_int_equal(lull_run_finalizers(s->m, SIZE_MAX), 1);
    reclaim(s);
    assert_true(is_node(rooted(s, SUBJECT), 7) && is_node(list_next(s, rooted(s, SUBJECT)), 8));
    assert_only_queued(s, item(s, WEAK));
    assert_null(lull_finalize(s->m, rooted(s, SUBJECT), rescue, NULL));
    assert_failed(s, LULL_INVALID, "given a finalizer before");
    drop_subject(s);
    assert_int_equal(lull_run_finalizers(s->m, SIZE_MAX), 0);
    assert_only_queued(s, item(s, PHANTOM));
}

/* It holds weak references to a live object, to a dead one and to itself. */
static void references_inside_a_finalizable_object_are_processed(scene *s) {
    set_root(s, SUBJECT, new_finalizable(s, 7, rescue, &s->roots[SUBJECT]));
    set_root(s, KEPT, new_node(s, 1));
    set_root(s, SCRATCH, new_node(s, 2));
    hold_items(s, 3);
    const int referents[] = {KEPT, SCRATCH, SUBJECT};
    for (size_t i = 0; i < 3; i++)
        set_item(s, i, lull_reference_new(s->m, LULL_WEAK, rooted(s, referents[i]), NULL, NULL));
    node *owner = rooted(s, SUBJECT);
    lull_store(s->m, owner, &owner->other, rooted(s, HOLDER));
    make_old(s);
    for (int root = SCRATCH; root <= SUBJECT; root++) set_root(s, root, NULL);
    reclaim(s);
    assert_int_equal(lull_run_finalizers(s->m, SIZE_MAX), 1);
    set_root(s, HOLDER, lull_load(s->m, &((node *)rooted(s, SUBJECT))->other));
    assert_ptr_equal(lull_reference_get(s->m, item(s, 0)), rooted(s, KEPT));
    assert_true(is_cleared(s, item(s, 1)) && is_cleared(s, item(s, 2)));
}

static void finalizable_objects_in_a_ring_are_all_finalized(scene *s) {
    size_t finalized = 0;
    hold_items(s, MANY);
    for (size_t i = 0; i < MANY; i++)
        set_item(s, i, new_finalizable(s, i, count_finalization, &finalized));
    for (size_t i = 0; i < MANY; i++)
        lull_store(s->m, item(s, i), &((node *)item(s, i))->next, item(s, (i + 1) % MANY));
    make_old(s);
    set_root(s, HOLDER, NULL);
    reclaim(s);
    assert_int_equal(lull_run_finalizers(s->m, 10), 10);
    reclaim(s);
    assert_int_equal(lull_run_finalizers(s->m, SIZE_MAX), MANY - 10);
    assert_int_equal(finalized, MANY);
}

static void a_request_is_served_as_the_options_say(scene *s) {
    refer_to_subject(s, new_node(s, 1));
    make_old(s);
    set_root(s, SUBJECT, NULL);
    lull_collection_counts before = collections(s);
    reclaim(s);
    bool ignored = s->heap->settings.ignore_requests,
         in_cycle = s->heap->settings.concurrent_requests;
    assert_int_equal(collections(s).full - before.full, !ignored && !in_cycle);
    assert_int_equal(collections(s).concurrent > before.concurrent, in_cycle);
    assert_int_equal(is_cleared(s, item(s, WEAK)), !ignored);
}

static void bad_arguments_are_errors(scene *s) {
    set_root(s, SUBJECT, new_node(s, 1));
    assert_null(lull_reference_new(s->m, (lull_strength)3, NULL, NULL, NULL));
    assert_failed(s, LULL_INVALID, "no strength");
    assert_null(lull_reference_new(s->m, LULL_WEAK, NULL, rooted(s, SUBJECT), NULL));
    assert_failed(s, LULL_INVALID, "queue");
    assert_null(lull_finalize(s->m, lull_immediate(1), rescue, NULL));
    assert_null(lull_finalize(s->m, rooted(s, SUBJECT), NULL, NULL));
    assert_failed(s, LULL_INVALID, "an object and a finalizer");
    assert_null(lull_ephemeron_new(s->m, NULL, lull_immediate(1), NULL));
    assert_failed(s, LULL_INVALID, "queue");
    assert_false(lull_weak_table_put(s->m, rooted(s, SUBJECT), lull_immediate(1), NULL));
    assert_false(lull_weak_table_put(s->m, lull_weak_table_new(s->m), NULL, NULL));
    assert_failed(s, LULL_INVALID, "weak table");
    assert_null(lull_loader_define(s->m, rooted(s, SUBJECT), &(lull_type_spec){"type", 16}));
    assert_failed(s, LULL_INVALID, "lull_loader_new");
    assert_null(lull_loader_define(s->m, lull_loader_new(s->m, 0, NULL, NULL),
                                   &(lull_type_spec){"type", 1}));
    assert_failed(s, LULL_INVALID, "a size of 1");
    assert_null(lull_loader_new(s->m, SIZE_MAX, NULL, NULL));
    assert_failed(s, LULL_INVALID, "elements");
}

int main(void) {
    static const scenario scenarios[] = {
        SCENARIO(soft_then_weak_then_finalizer_then_phantom, BOTH_WAYS, "soft-idle=3600s"),
        SCENARIO(a_queue_gets_each_dead_reference_once_with_its_value, BOTH_WAYS, ""),
        SCENARIO(an_unreachable_reference_is_not_queued, BOTH_WAYS, ""),
        SCENARIO(a_soft_reference_lasts_while_it_is_read, BOTH_WAYS, "soft-idle=1ms"),
        SCENARIO(an_object_rescues_itself_only_once, BOTH_WAYS, ""),
        SCENARIO(references_inside_a_finalizable_object_are_processed, BOTH_WAYS, ""),
        SCENARIO(finalizable_objects_in_a_ring_are_all_finalized, BOTH_WAYS, ""),
        SCENARIO(a_request_is_served_as_the_options_say, BOTH_WAYS, ""),
        SCENARIO(a_request_is_served_as_the_options_say, BY_FULL, "ignore-requests"),
        SCENARIO(bad_arguments_are_errors, BY_FULL, ""),
    };
    return play_everywhere(scenarios, LULL_COUNT_OF(scenarios));
}
