/* Allocation between the objects of pinned blocks. */
#include "support/shapes.h"

static void pin_most_blocks(scene *s) {
    for (uint32_t i = 0; i < s->heap->blocks.count / 5 * 3; i++) {
        assert_non_null(lull_pin(s->m, new_node(s, 1)));
        collect(s, IN_FULL);
    }
}

/* The young object has memory of its own, so the thread keeps its salvaged span. */
static void an_old_object_born_after_a_young_one_is_remembered(void **state) {
    scene *s = scene_open(*state, "heap=1m block-size=4k");
    pin_most_blocks(s);
    assert_false(is_young(s, new_node(s, 1)));
    set_root(s, SCRATCH, new_blob(s, s->heap->blocks.size));
    node *holder = lull_alloc(s->m, s->node);
    assert_true(is_young(s, rooted(s, SCRATCH)));
    assert_false(is_young(s, holder));
    lull_init(s->m, holder, &holder->other, rooted(s, SCRATCH));
    set_root(s, SCRATCH, holder);
    assert_sound(s);
    scene_close(s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH(an_old_object_born_after_a_young_one_is_remembered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
