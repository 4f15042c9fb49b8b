/* What a collector that moves objects beside the mutators builds on: a marker that updates each
 * slot, and kinds of block of its own. */
#include "support/shapes.h"
#include <lull/kit/forwarding.h>
#include <lull/kit/free_lists.h>
#include <lull/kit/mark_loop.h>

enum { NODES = 3000 };

typedef struct remapper {
    lull_marker marker, further;
    lull_free_lists space;
} remapper;

static const lull_option options[] = {LULL_MARKER_OPTIONS(remapper), {0}};

LULL_INLINE lull_ref heal(const lull_heap *heap, lull_slot *slot) {
    (void)heap;
    lull_ref seen = lull_slot_read(slot), good = lull_is_object(seen) ? lull_resolve(seen) : seen;
    if (good != seen) LULL_CAS(slot->raw, seen, good);
    return good;
}

static size_t mark_step(void *marker, unsigned worker, bool alone) {
    return lull_mark_loop(marker, worker, alone, heal);
}

static bool start(lull_heap *heap, lull_error *error) {
    (void)error;
    remapper *gc = heap->state;
    gc->further.stack_bytes = LULL_AUTO;
    if (!lull_marker_init(&gc->marker, heap) || !lull_marker_init(&gc->further, heap)) return false;
    gc->marker.step = mark_step;
    return lull_free_lists_init(&gc->space, heap);
}

static void collect_and_remap(lull_pause *pause, lull_collection collection) {
    (void)collection;
    remapper *gc = pause->heap->state;
    LULL_EACH_THREAD (thread, pause->heap)
        LULL_EACH_ROOT (root, thread) heal(pause->heap, (lull_slot *)root);
    lull_marker_begin(&gc->marker, LULL_BLOCK_OLD);
    lull_marker_finish(&gc->marker);
    lull_free_lists_begin_sweep(&gc->space);
    lull_free_lists_finish_sweep(&gc->space, pause);
}

static const lull_collector remapping = {LULL_THIS_VERSION,
                                         .name = "remapping",
                                         .reclaims_within = 1,
                                         .state_bytes = sizeof(remapper),
                                         .options = options,
                                         .start = start,
                                         .collect = collect_and_remap,
                                         .refill_thread = lull_free_lists_refill_thread};

static scene *open_scene(void **state) {
    return scene_open_bare(&remapping, "heap=4m block-size=16k poison", *state);
}

/* No reference to the originals is updated. */
static void move_list(scene *s) {
    for (node *each = rooted(s, KEPT); each; each = each->next.raw)
        lull_copy_and_forward(each, new_node(s, 0), sizeof *each);
}

static void a_marking_heals_every_sort_of_slot(void **state) {
    scene *s = open_scene(state);
    assert_true(list_grow(s, KEPT, NODES));
    lull_ref head = rooted(s, KEPT);
    vector *large = new_large_vector(s);
    set_root(s, HOLDER, large);
    lull_slot *last = &large->items[large->header.length - 1];
    lull_store(s->m, large, last, head);
    lull_slot *handle = lull_handle_new(s->m, head);
    set_root(s, SUBJECT, lull_reference_new(s->m, LULL_WEAK, head, NULL, NULL));
    move_list(s);

    lull_collect(s->m, LULL_COLLECT_FULL);
    lull_ref copy = rooted(s, KEPT);
    assert_ptr_not_equal(copy, head);
    assert_ptr_equal(lull_load(s->m, last), copy);
    assert_ptr_equal(lull_load(s->m, handle), copy);
    assert_ptr_equal(lull_reference_get(s->m, rooted(s, SUBJECT)), copy);
    assert_list(s, KEPT, NODES);
    scene_close(s);
}

static void a_marking_may_keep_to_a_kind_of_the_collectors_own(void **state) {
    scene *s = open_scene(state);
    lull_blocks *blocks = &s->heap->blocks;
    assert_true(list_grow(s, KEPT, NODES));
    uint32_t own = lull_block_index(blocks, rooted(s, KEPT));
    lull_set_kind(blocks, own, LULL_BLOCK_OLD | LULL_BLOCK_OWN(7));

    lull_pause pause;
    lull_pause_begin(&pause, lull_thread_of(s->m), "request");
    lull_marker_begin(s->heap->marker, LULL_BLOCK_OWN(7));
    lull_marker_finish(s->heap->marker);
    lull_pause_end(&pause);
    for (node *each = rooted(s, KEPT); each; each = list_next(s, each))
        assert_int_equal(is_marked(s, each), lull_block_index(blocks, each) == own);
    scene_destroy(s);
}

static void a_further_marking_leaves_the_first_ones_references_alone(void **state) {
    scene *s = open_scene(state);
    remapper *gc = s->heap->state;
    set_root(s, SUBJECT, lull_reference_new(s->m, LULL_WEAK, new_node(s, 1), NULL, NULL));
    gc->marker.lists_references = true;

    lull_pause pause;
    lull_pause_begin(&pause, lull_thread_of(s->m), "request");
    lull_marker_begin(&gc->marker, LULL_BLOCK_OLD);
    lull_pause_run_steps(&pause, "mark", mark_step, &gc->marker, UINT64_MAX);
    lull_marker_begin(&gc->further, LULL_BLOCK_OWN(0));
    lull_marker_finish(&gc->further);
    lull_marker_finish(&gc->marker);
    lull_pause_end(&pause);
    assert_null(lull_reference_get(s->m, rooted(s, SUBJECT)));
    scene_destroy(s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON("workers=1", a_marking_heals_every_sort_of_slot),
        ON("workers=3 step-size=4 mark-stack=1k", a_marking_heals_every_sort_of_slot),
        ON("workers=1", a_marking_may_keep_to_a_kind_of_the_collectors_own),
        ON("workers=1", a_further_marking_leaves_the_first_ones_references_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
