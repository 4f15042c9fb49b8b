/* The ring of events. Each event carries its number as its start. */
#include "support/unit_kit.h"

enum { CAPACITY = 20 };

static void the_ring_keeps_the_oldest_and_counts_the_rest(void **state) {
    enum { STEPS = 2000, MAX_BURST = CAPACITY + 5 };
    static uint64_t kept[STEPS * MAX_BURST];
    uint64_t seed = test_seed(), recorded = 0;
    size_t kept_count = 0, read_count = 0;
    for (unsigned step = 0; step < STEPS; step++) {
        for (uint64_t burst = random_between(&seed, 0, MAX_BURST); burst; burst--) {
            lull_event_record(*state, &(lull_event){.start_ns = ++recorded});
            if (kept_count - read_count < CAPACITY) kept[kept_count++] = recorded;
        }
        lull_event events[MAX_BURST];
        size_t wanted = random_between(&seed, 0, MAX_BURST);
        size_t count = lull_events_read(*state, events, wanted);
        assert_int_equal(count, lull_min(wanted, kept_count - read_count));
        for (size_t i = 0; i < count; i++) assert_int_equal(events[i].start_ns, kept[read_count++]);
        assert_int_equal(lull_stats_read(*state).events_dropped, recorded - kept_count);
    }
}

enum { WRITERS = 3, EACH = 20000 };

typedef struct stream {
    lull_heap *heap;
    uint64_t last[WRITERS], read, faults;
} stream;

static void read_all(stream *shared) {
    for (lull_event event; lull_events_read(shared->heap, &event, 1); shared->read++) {
        shared->faults +=
            event.start_ns <= shared->last[event.thread] || event.duration_ns != ~event.start_ns;
        shared->last[event.thread] = event.start_ns;
    }
}

static void write_or_read(void *context, unsigned racer) {
    stream *shared = context;
    for (uint64_t n = 1; n <= EACH; n++) {
        if (racer == WRITERS)
            read_all(shared);
        else
            lull_event_record(shared->heap,
                              &(lull_event){.thread = racer, .start_ns = n, .duration_ns = ~n});
    }
}

static void racing_events_are_read_whole_and_in_order_or_counted(void **state) {
    stream shared = {*state};
    race(WRITERS + 1, write_or_read, &shared);
    read_all(&shared);
    assert_int_equal(shared.faults, 0);
    assert_true(shared.read >= CAPACITY);
    assert_int_equal(shared.read + lull_stats_read(*state).events_dropped, WRITERS * EACH);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IDLE_HEAP_TEST(the_ring_keeps_the_oldest_and_counts_the_rest, "heap=1m event-buffer=20"),
        IDLE_HEAP_TEST(racing_events_are_read_whole_and_in_order_or_counted,
                       "heap=1m event-buffer=20"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
