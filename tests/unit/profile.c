/* The accounts of locks. */
#include "support/unit_kit.h"
#include <lull/lull.h>
#include <string.h>

static const lull_lock_account *account_of(lull_heap *heap, const char *name) {
    static lull_profile profile;
    lull_profile_read(heap, &profile);
    for (uint32_t i = 0; i < profile.lock_count; i++)
        if (strcmp(profile.locks[i].name, name) == 0) return &profile.locks[i];
    return NULL;
}

enum { LOCKS = 3, RACERS = 4, TURNS = 1000 };

typedef struct contest {
    lull_heap *heap;
    lull_lock outer, inner[LOCKS];
} contest;

static void take_in_turn(void *context, unsigned racer) {
    (void)racer;
    contest *self = context;
    lull_mutator *m = lull_attach(self->heap, NULL);
    for (unsigned turn = 0; turn < TURNS; turn++) {
        lull_lock_take(&self->outer);
        lull_lock_take_as(&self->inner[turn % LOCKS], "inner");
        lull_lock_drop(&self->inner[turn % LOCKS]);
        lull_lock_drop(&self->outer);
    }
    lull_detach(m);
}

static void each_lock_is_counted_under_its_name(void **state) {
    contest self = {*state};
    race(RACERS, take_in_turn, &self);
    const lull_lock_account *account = account_of(*state, "profile.c: self->outer");
    assert_non_null(account);
    assert_int_equal(account->locks, 1);
    assert_int_equal(account->acquisitions, RACERS * TURNS);
    assert_int_equal(account->busiest_held_ns, account->held_ns);
    account = account_of(*state, "inner");
    assert_non_null(account);
    assert_int_equal(account->locks, LOCKS);
    assert_int_equal(account->acquisitions, RACERS * TURNS);
    assert_int_equal(account->waits, 0);
    lull_profile_restart(*state);
    assert_null(account_of(*state, "inner"));
}

static void nothing_is_counted_without_the_option(void **state) {
    race(1, take_in_turn, &(contest){*state});
    assert_null(account_of(*state, "inner"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IDLE_HEAP_TEST(each_lock_is_counted_under_its_name, "heap=1m contention"),
        IDLE_HEAP_TEST(nothing_is_counted_without_the_option, "heap=1m"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
