/* Threads race to copy the same objects. */
#include "support/unit_kit.h"
#include <lull/kit/forwarding.h>

enum { OBJECTS = 20000, WORDS = 6, RACERS = 4 };

typedef struct item {
    uint64_t words[WORDS];
} item;

static item originals[OBJECTS], rooms[RACERS][OBJECTS];
static const item *results[RACERS][OBJECTS];
static unsigned wins[OBJECTS], torn;

static item expected(size_t index) {
    item result = {{(index + 1) << LULL_HEADER_TYPE_SHIFT}};
    for (size_t word = 1; word < WORDS; word++) result.words[word] = index * WORDS + word;
    return result;
}

static void copy_all(void *context, unsigned racer) {
    (void)context;
    for (size_t i = 0; i < OBJECTS; i++) {
        const item *copy = results[racer][i] =
            lull_copy_and_forward(&originals[i], &rooms[racer][i], sizeof(item));
        item wanted = expected(i);
        LULL_ADD(wins[i], copy == &rooms[racer][i]);
        LULL_ADD(torn, memcmp(copy, &wanted, sizeof wanted) != 0);
    }
}

static void one_copy_wins_and_is_whole_when_others_see_it(void **state) {
    (void)state;
    for (size_t i = 0; i < OBJECTS; i++) originals[i] = expected(i);
    race(RACERS, copy_all, NULL);
    assert_int_equal(torn, 0);
    assert_each_once(wins, OBJECTS);
    for (size_t i = 0; i < OBJECTS; i++)
        for (unsigned racer = 0; racer < RACERS; racer++)
            assert_ptr_equal(results[racer][i], lull_resolve(&originals[i]));
}

static void an_object_that_is_self_forwarded_stays(void **state) {
    (void)state;
    item staying = expected(0), room;
    staying.words[0] |= LULL_HEADER_SELF_FORWARDED;
    assert_ptr_equal(lull_copy_and_forward(&staying, &room, sizeof room), &staying);
    assert_ptr_equal(lull_resolve(&staying), &staying);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_copy_wins_and_is_whole_when_others_see_it),
        cmocka_unit_test(an_object_that_is_self_forwarded_stays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
