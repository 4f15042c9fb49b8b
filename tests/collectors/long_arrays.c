/* Long copies and fills, with collections in between their pieces. */
#include "support/everywhere.h"
#include <string.h>

enum { LENGTH = 5000, ROUNDS = 12 };

static void they_do_what_memmove_and_a_loop_would(scene *s) {
    static size_t ids[LENGTH];
    hold_items(s, LENGTH);
    for (size_t i = 0; i < LENGTH; i++) set_item(s, i, new_node(s, ids[i] = i));
    const lull_root *array = &s->roots[HOLDER];
    for (size_t round = 0; round < ROUNDS; round++) {
        size_t to = lull_random(&s->random) % (LENGTH / 2),
               from = lull_random(&s->random) % (LENGTH / 2);
        size_t count = lull_random(&s->random) % (LENGTH / 2);
        set_root(s, SUBJECT, new_node(s, LENGTH + round));
        lull_request_collection(lull_thread_of(s->m));
        if (round % 3) {
            lull_copy_elements(s->m, array, to, array, from, count);
            memmove(ids + to, ids + from, count * sizeof *ids);
        } else {
            lull_fill_elements(s->m, array, to, count, &s->roots[SUBJECT]);
            for (size_t i = 0; i < count; i++) ids[to + i] = LENGTH + round;
        }
    }
    for (size_t i = 0; i < LENGTH; i++) assert_true(is_node(item(s, i), ids[i]));
}

int main(void) {
    static const scenario scenarios[] = {
        SCENARIO(they_do_what_memmove_and_a_loop_would, BY_FULL, "")};
    return play_everywhere(scenarios, LULL_COUNT_OF(scenarios));
}
