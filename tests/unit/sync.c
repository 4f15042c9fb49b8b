/* Locks and signals. A lost wake-up shows as a test that never ends. */
#include "support/unit_kit.h"
#include <sched.h>

enum { THREADS = 4, ROUNDS = 1000 };

static void trying_fails_only_while_the_lock_is_held(void **state) {
    (void)state;
    lull_lock lock = {0};
    lull_lock_take(&lock);
    assert_false(lull_lock_try(&lock));
    lull_lock_drop(&lock);
    assert_true(lull_lock_try(&lock));
    assert_false(lull_lock_try(&lock));
}

typedef struct account {
    lull_lock lock;
    unsigned total;
} account;

static void add_under_the_lock(void *context, unsigned racer) {
    account *shared = context;
    for (unsigned round = 0; round < ROUNDS; round++) {
        if (racer % 2 || !lull_lock_try(&shared->lock)) lull_lock_take(&shared->lock);
        unsigned before = shared->total;
        if (round % 16 == 0) sched_yield(); /* Long enough for the others to go to sleep. */
        shared->total = before + 1;
        lull_lock_drop(&shared->lock);
    }
}

static void a_lock_loses_no_update(void **state) {
    (void)state;
    account shared = {0};
    race(THREADS, add_under_the_lock, &shared);
    assert_int_equal(shared.total, THREADS * ROUNDS);
    assert_true(lull_lock_try(&shared.lock));
}

static void a_raise_before_the_wait_is_not_missed(void **state) {
    (void)state;
    lull_signal signal = {0};
    uint32_t seen = lull_signal_read(&signal);
    lull_signal_raise(&signal);
    lull_signal_wait(&signal, seen, 0);
    assert_int_not_equal(lull_signal_read(&signal), seen);
    assert_int_equal(signal.sleepers, 0);
}

typedef struct relay {
    lull_signal passed;
    unsigned turn;
} relay;

static void pass_the_baton(void *context, unsigned racer) {
    relay *shared = context;
    for (unsigned mine = racer; mine < THREADS * ROUNDS; mine += THREADS) {
        for (uint32_t seen;
             seen = lull_signal_read(&shared->passed), LULL_GET(shared->turn) != mine;)
            lull_signal_wait(&shared->passed, seen, racer % 2 * LULL_MICROSECOND);
        LULL_ADD(shared->turn, 1);
        lull_signal_raise(&shared->passed);
    }
}

static void a_raise_wakes_every_sleeper_and_spinner(void **state) {
    (void)state;
    relay shared = {.passed = {.raised = UINT32_MAX - ROUNDS}}; /* The count wraps on the way. */
    race(THREADS, pass_the_baton, &shared);
    assert_int_equal(shared.turn, THREADS * ROUNDS);
    assert_int_equal(shared.passed.sleepers, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(trying_fails_only_while_the_lock_is_held),
        cmocka_unit_test(a_lock_loses_no_update),
        cmocka_unit_test(a_raise_before_the_wait_is_not_missed),
        cmocka_unit_test(a_raise_wakes_every_sleeper_and_spinner),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
