/* Loaders, and what keeps them and their types. */
#include "support/everywhere.h"
#include <lull/kit/detail/discovery.h>
#include <lull/kit/detail/references.h>
#include <lull/kit/marker.h>
#include <stdio.h>
#include <string.h>

enum { MODULES = 40, TURNS = 600 };

static void count_unload(void *count) { LULL_ADD(*(size_t *)count, 1); }

/* SUBJECT gets the loader, whose one static is node 5. */
static const lull_type *load(scene *s, const char *name, size_t size, size_t *unloaded) {
    set_root(s, SUBJECT, lull_loader_new(s->m, 1, unloaded ? count_unload : NULL, unloaded));
    node *constant = new_node(s, 5);
    lull_ref loader = required(rooted(s, SUBJECT), "no loader");
    lull_store(s->m, loader, lull_loader_statics(loader), constant);
    return lull_loader_define(s->m, loader, &(lull_type_spec){name, size});
}

static bool is_loaded(scene *s, lull_ref instance, const char *name) {
    const lull_type *type = lull_type_of(s->m, instance);
    lull_ref loader = lull_loader_of(s->m, type);
    return loader && strcmp(type->name, name) == 0 &&
           is_node(lull_load(s->m, lull_loader_statics(loader)), 5);
}

static void assert_unloaded_without(scene *s, int root, const size_t *unloaded) {
    size_t before = *unloaded;
    make_old(s);
    set_root(s, root, NULL);
    reclaim(s);
    assert_int_equal(*unloaded, before + 1);
}

static void a_reference_keeps_a_loader_and_its_statics(scene *s) {
    size_t unloaded = 0;
    const lull_type *type = load(s, "plugin", 16, &unloaded);
    assert_null(lull_loader_of(s->m, s->node));
    make_old(s);
    reclaim(s);
    assert_ptr_equal(lull_loader_of(s->m, type), rooted(s, SUBJECT));
    /* An instance among the statics does not keep it. */
    lull_ref instance = lull_alloc(s->m, type);
    assert_true(is_loaded(s, instance, "plugin"));
    lull_store(s->m, rooted(s, SUBJECT), lull_loader_statics(rooted(s, SUBJECT)), instance);
    assert_unloaded_without(s, SUBJECT, &unloaded);
    assert_int_equal(counter(s, "loaders_unloaded"), 1);
    assert_int_equal(s->heap->references->loader_bytes, 0);
    assert_ptr_equal(load(s, "successor", 32, NULL), type);
}

static void an_instance_keeps_its_loader(scene *s) {
    size_t unloaded = 0;
    set_root(s, KEPT, lull_alloc(s->m, load(s, "plugin", 16, &unloaded)));
    make_old(s);
    set_root(s, SUBJECT, NULL);
    reclaim(s);
    reclaim(s);
    assert_true(is_loaded(s, rooted(s, KEPT), "plugin"));
    assert_unloaded_without(s, KEPT, &unloaded);
}

static void keep(lull_mutator *m, lull_ref object, void *root) { lull_root_set(m, root, object); }

static void an_instance_that_awaits_its_finalizer_keeps_its_loader(scene *s) {
    size_t unloaded = 0;
    lull_ref instance = lull_alloc(s->m, load(s, "plugin", 16, &unloaded));
    set_root(s, SUBJECT, lull_finalize(s->m, instance, keep, &s->roots[KEPT]));
    make_old(s);
    set_root(s, SUBJECT, NULL);
    reclaim(s);
    assert_int_equal(lull_run_finalizers(s->m, SIZE_MAX), 1);
    assert_true(is_loaded(s, rooted(s, KEPT), "plugin"));
    assert_unloaded_without(s, KEPT, &unloaded);
}

/* The loader is old, and no root holds it when the cycle begins or ends. */
static void keep_only_a_new_instance(scene *s, size_t size, const char *born_at) {
    size_t unloaded = 0;
    const lull_type *type = load(s, "plugin", size, &unloaded);
    make_old(s);
    if (!born_at) set_root(s, KEPT, lull_alloc(s->m, type));
    set_root(s, SUBJECT, NULL);
    run_cycle_to(s, born_at ? born_at : "mark");
    if (born_at) {
        set_root(s, SUBJECT, lull_loader_of(s->m, type));
        set_root(s, KEPT, lull_alloc(s->m, type));
        set_root(s, SUBJECT, NULL);
    }
    finish_cycle(s);
    assert_int_equal(unloaded, 0);
    assert_true(is_loaded(s, rooted(s, KEPT), "plugin"));
    assert_unloaded_without(s, KEPT, &unloaded);
}

static void a_young_or_born_old_instance_keeps_its_loader(scene *s) {
    const char *const points[] = {NULL, "mark", "remark"};
    for (size_t i = 0; i < LULL_COUNT_OF(points); i++) {
        keep_only_a_new_instance(s, 16, points[i]);
        keep_only_a_new_instance(s, 2 * s->heap->blocks.size, points[i]);
    }
}

static lull_reference_stage stage(const scene *s) { return LULL_GET(s->heap->references->stage); }

static void take_reference_step(scene *s) {
    run_cycle_to(s, stage(s) < LULL_REFERENCES_CLEARED ? "references" : "finalization");
}

static void a_dead_loader_is_not_handed_out(scene *s) {
    size_t unloaded = 0;
    const lull_type *type = load(s, "plugin", 16, &unloaded);
    make_old(s);
    set_root(s, SUBJECT, NULL);
    for (run_cycle_to(s, "references"); stage(s); take_reference_step(s))
        assert_null(lull_loader_of(s->m, type));
    finish_cycle(s);
    assert_int_equal(unloaded, 1);
}

/* Until then, what it holds may be unmarked. A live loader is in sight all along. */
static void a_revived_loader_is_hidden_until_finalizers_may_run(scene *s) {
    const lull_type *live = load(s, "live", 16, NULL);
    set_root(s, HOLDER, rooted(s, SUBJECT));
    const lull_type *type = load(s, "plugin", 16, NULL);
    set_root(s, SUBJECT, lull_finalize(s->m, lull_alloc(s->m, type), keep, &s->roots[KEPT]));
    make_old(s);
    set_root(s, SUBJECT, NULL);
    for (run_cycle_to(s, "references"); stage(s); take_reference_step(s)) {
        assert_int_equal(!lull_loader_of(s->m, type), stage(s) < LULL_REFERENCES_FINALIZING);
        assert_ptr_equal(lull_loader_of(s->m, live), rooted(s, HOLDER));
    }
    assert_int_equal(lull_run_finalizers(s->m, SIZE_MAX), 1);
    finish_cycle(s);

    /* Now it is live, and another loader's death must not hide it. */
    set_root(s, HOLDER, NULL);
    for (run_cycle_to(s, "references"); stage(s); take_reference_step(s))
        assert_true(is_loaded(s, rooted(s, KEPT), "plugin"));
}

/* The heap has room for all of these loaders, so only their types' weight causes collections. */
static void metadata_is_bounded_without_requests(scene *s) {
    enum { LOADERS = 1500, NAME_BYTES = 16 * 1024 };
    static char name[NAME_BYTES];
    memset(name, 'n', sizeof name - 1);
    size_t most_bytes = 0;
    for (size_t i = 0; i < LOADERS; i++) {
        assert_non_null(load(s, name, 16, NULL));
        most_bytes = lull_max(most_bytes, LULL_GET(s->heap->references->loader_bytes));
    }
    assert_in_range(most_bytes, 1, LOADERS * NAME_BYTES / 2);
}

static bool replace_modules(scene *s, void *unloaded) {
    char names[MODULES][24];
    hold_items(s, MODULES);
    for (size_t turn = 0; turn < TURNS; turn++) {
        size_t index = random_between(&s->random, 0, MODULES - 1);
        if (item(s, index) && !is_loaded(s, item(s, index), names[index])) return false;
        sprintf(names[index], "%zu", (size_t)lull_random(&s->random));
        size_t size = 8 * random_between(&s->random, 2, 40);
        set_item(s, index, lull_alloc(s->m, load(s, names[index], size, unloaded)));
    }
    return true;
}

static void threads_load_and_drop_at_once(scene *s) {
    size_t unloaded = 0;
    reclaim_beside(s, replace_modules, &unloaded);
    make_old(s);
    reclaim(s);
    assert_int_equal(unloaded, CROWD * TURNS);
    assert_int_equal(s->heap->references->loader_bytes, 0);
}

static size_t young_slots_shown;

static lull_ref count_if_young(const lull_heap *heap, lull_slot *slot) {
    young_slots_shown += (lull_kind_at(&heap->blocks, slot) & LULL_BLOCK_YOUNG) != 0;
    return lull_slot_follow(heap, slot);
}

/* A hook may note a slot, to read it after the next young collection has freed it. */
static void a_marking_of_the_old_shows_its_hook_no_young_slot(scene *s) {
    if (!s->heap->young) return;
    run_cycle_to(s, "mark");
    const lull_type *type = load(s, "plugin", 16, NULL);
    lull_touch_loader(s->heap, type->loader);
    assert_true(is_young(s, type->loader->unloader->raw));
    lull_stack stack;
    lull_stack_init(&stack, &s->heap->marker->work, 0);
    assert_true(lull_grey_touched_loaders(s->heap, &stack, count_if_young));
    lull_stack_flush(&stack);
    assert_int_equal(young_slots_shown, 0);
}

int main(void) {
    static const scenario scenarios[] = {
        SCENARIO(a_reference_keeps_a_loader_and_its_statics, BOTH_WAYS, ""),
        SCENARIO(an_instance_keeps_its_loader, BOTH_WAYS, ""),
        SCENARIO(an_instance_that_awaits_its_finalizer_keeps_its_loader, BOTH_WAYS, ""),
        SCENARIO(a_young_or_born_old_instance_keeps_its_loader, BY_HELD_CYCLE, ""),
        SCENARIO(a_marking_of_the_old_shows_its_hook_no_young_slot, BY_HELD_CYCLE, ""),
        SCENARIO(a_dead_loader_is_not_handed_out, BY_HELD_CYCLE, ""),
        SCENARIO(a_revived_loader_is_hidden_until_finalizers_may_run, BY_HELD_CYCLE, ""),
        SCENARIO(metadata_is_bounded_without_requests, BY_FULL, "ignore-requests"),
        SCENARIO(threads_load_and_drop_at_once, BOTH_WAYS, ""),
    };
    return play_everywhere(scenarios, LULL_COUNT_OF(scenarios));
}
