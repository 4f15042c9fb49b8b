/* Reading a root stack costs what has changed in it. */
#include "support/shapes.h"
#include <lull/kit/stacks.h>
#include <stdlib.h>

enum { DEPTH = 20000, ROUNDS = 200, MOST_WRITES = 8 };

static size_t settle(scene *s, const lull_root *base, bool *written) {
    lull_thread *thread = lull_thread_of(s->m);
    size_t shown = 0, most = 1 + lull_random(&s->random) % 500;
    for (lull_roots run = {.end = thread->root_base};
         run = lull_settle_roots(thread, run.end, most), run.first < run.end;)
        for (const lull_root *root = run.first; root < run.end; root++, shown++)
            if (root >= base) written[root - base] = false;
    return shown;
}

static void each_write_is_shown_and_little_else(void **state) {
    scene *s = scene_open(*state, "");
    bool *written = required(calloc(DEPTH, sizeof *written), "no memory");
    lull_root *base = lull_frame_push(s->m, DEPTH);
    settle(s, base, written);
    for (int round = 0; round < ROUNDS; round++) {
        size_t writes = lull_random(&s->random) % MOST_WRITES;
        for (size_t i = 0; i < writes; i++) {
            size_t range = i % 2 ? DEPTH : 2 * LULL_NEAR_ROOTS;
            size_t at = DEPTH - 1 - lull_random(&s->random) % range;
            lull_root_set(s->m, base + at, lull_immediate(1));
            written[at] = true;
        }
        assert_int_equal(lull_has_changed_roots(lull_thread_of(s->m)), writes > 0);
        size_t per_card = LULL_ROOT_CARD_BYTES / sizeof *base;
        assert_in_range(settle(s, base, written), 0, LULL_NEAR_ROOTS + (writes + 1) * per_card);
        for (size_t at = 0; at < DEPTH; at++) assert_false(written[at]);
    }
    free(written);
    scene_close(s);
}

static void roots_far_below_the_top_follow_their_objects(void **state) {
    scene *s = scene_open(*state, "eden=32k");
    lull_root *base = lull_frame_push(s->m, DEPTH);
    for (int round = 0; round < ROUNDS; round++) {
        size_t at = lull_random(&s->random) % DEPTH;
        lull_root_set(s->m, base + at, new_node(s, at));
        make_garbage(s, 16 * LULL_KIB);
        if (round % 50 == 0) lull_collect(s->m, LULL_COLLECT_CONCURRENT);
    }
    for (size_t at = 0; at < DEPTH; at++)
        assert_true(!lull_root_get(base + at) || is_node(lull_root_get(base + at), at));
    scene_close(s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON("cms", each_write_is_shown_and_little_else),
        ON_BOTH(roots_far_below_the_top_follow_their_objects),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
