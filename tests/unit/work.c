/* Parallel workers and work stealing. */
#include "support/unit_kit.h"
#include <lull/kit/work.h>
#include <string.h>

enum { WORKERS = 4, NODES = 20000 };

/* A node's children are the nodes from its `first_child` up to the next node's. */
typedef struct tree {
    lull_work work;
    size_t first_child[NODES + 1];
    unsigned visits[NODES]; /* Plain, so that a missing hand-over is a race too. */
    unsigned root_claims;
} tree;

static void walk(void *context, unsigned worker) {
    tree *nodes = context;
    lull_stack stack;
    lull_stack_init(&stack, &nodes->work, worker);
    lull_work_join(&nodes->work);
    if (!LULL_ADD(nodes->root_claims, 1)) lull_stack_push(&stack, 0);
    do {
        for (uintptr_t node; lull_stack_pop(&stack, &node); lull_stack_share_if_wanted(&stack)) {
            nodes->visits[node]++;
            for (size_t child = nodes->first_child[node]; child < nodes->first_child[node + 1];
                 child++)
                lull_stack_push(&stack, child);
        }
    } while (lull_work_await(&nodes->work));
}

static void every_node_of_any_tree_is_done_once(void **state) {
    static const size_t fan_outs[] = {1, 2, 10, 1000, NODES};
    static tree nodes = {.first_child = {1}};
    assert_true(lull_work_init(&nodes.work, *state));
    uint64_t seed = test_seed();
    for (unsigned round = 0; round < 60; round++) {
        for (size_t node = 0; node < NODES; node++) {
            size_t children = random_between(&seed, 1, fan_outs[round % LULL_COUNT_OF(fan_outs)]);
            nodes.first_child[node + 1] = lull_min(nodes.first_child[node] + children, NODES);
        }
        memset(nodes.visits, 0, sizeof nodes.visits);
        nodes.root_claims = 0;
        lull_run_parallel(*state, 1 + round % WORKERS, walk, &nodes);
        assert_each_once(nodes.visits, NODES);
        assert_int_equal(nodes.work.unfinished, 0);
    }
}

typedef struct meeting {
    unsigned expected, arrived, seats[WORKERS];
} meeting;

static void wait_for_everyone(void *context, unsigned worker) {
    meeting *room = context;
    LULL_ADD(room->arrived, 1);
    for (unsigned turns = 0; LULL_GET(room->arrived) < room->expected;) lull_relax(&turns);
    room->seats[worker]++;
}

static void helpers_get_their_own_numbers_and_are_waited_for(void **state) {
    for (unsigned round = 0; round < 100; round++) {
        meeting room = {1 + round % WORKERS};
        lull_run_parallel(*state, room.expected, wait_for_everyone, &room);
        assert_int_equal(room.arrived, room.expected);
        assert_each_once(room.seats, room.expected);
    }
}

typedef struct hand_over {
    lull_work work; /* First, so that the overflow handler can find the rest. */
    unsigned seen[NODES];
} hand_over;

static void count_overflow(lull_work *work, const uintptr_t *items, size_t count) {
    for (size_t i = 0; i < count; i++) ((hand_over *)work)->seen[items[i]]++;
}

static void flush_all_nodes(lull_work *work, lull_heap *heap) {
    lull_stack owner;
    assert_true(lull_work_init(work, heap));
    lull_stack_init(&owner, work, 1);
    for (uintptr_t item = 0; item < NODES; item++) lull_stack_push(&owner, item);
    lull_stack_flush(&owner);
}

static size_t steal_all(hand_over *items) {
    lull_stack thief;
    size_t stolen = 0;
    lull_stack_init(&thief, &items->work, 2);
    for (uintptr_t item; lull_stack_pop(&thief, &item); stolen++) items->seen[item]++;
    return stolen;
}

static void another_worker_can_steal_all_that_was_flushed(void **state) {
    hand_over items = {0};
    flush_all_nodes(&items.work, *state);
    assert_int_equal(steal_all(&items), NODES);
    assert_each_once(items.seen, NODES);
}

static void what_passes_the_limit_overflows_and_is_not_lost(void **state) {
    hand_over items = {.work = {.overflow = count_overflow, .limit = 3}};
    flush_all_nodes(&items.work, *state);
    assert_int_equal(steal_all(&items), 3 * LULL_PACKET_ITEMS);
    assert_each_once(items.seen, NODES);
}

static void clearing_leaves_nothing_to_steal(void **state) {
    hand_over items = {0};
    flush_all_nodes(&items.work, *state);
    lull_work_clear(&items.work);
    assert_int_equal(steal_all(&items), 0);
}

static uintptr_t pop_a_packet(lull_work *work, unsigned worker) {
    lull_stack stack;
    lull_stack_init(&stack, work, worker);
    assert_true(lull_stack_refill(&stack));
    return stack.items[0];
}

static void a_lane_gives_its_worker_the_newest_and_a_thief_the_oldest(void **state) {
    static uintptr_t model[NODES];
    size_t oldest = 0, end = 0;
    lull_work work = {0};
    assert_true(lull_work_init(&work, *state));
    lull_stack owner;
    lull_stack_init(&owner, &work, 1);
    uint64_t seed = test_seed();
    for (uintptr_t item = 0; item < NODES; item++) {
        uint64_t move = oldest < end ? random_between(&seed, 0, item / 200 % 2 ? 2 : 5) : 2;
        if (move == 0) assert_int_equal(pop_a_packet(&work, 1), model[--end]);
        if (move == 1) assert_int_equal(pop_a_packet(&work, 2), model[oldest++]);
        if (move >= 2) lull_stack_push(&owner, model[end++] = item);
        lull_stack_flush(&owner);
        assert_in_range(lull_work_packets(&work), end - oldest, end > oldest ? SIZE_MAX : 0);
    }
}

static void visit_range(void *visits, unsigned worker, size_t first, size_t end) {
    (void)worker;
    while (first < end) ((unsigned *)visits)[first++]++;
}

static void each_number_of_a_range_is_given_once(void **state) {
    static unsigned visits[NODES];
    uint64_t seed = test_seed();
    for (unsigned round = 0; round < 100; round++) {
        size_t count = random_between(&seed, 0, NODES);
        memset(visits, 0, sizeof visits);
        lull_share_range(*state, WORKERS, count, random_between(&seed, 1, 3000), visit_range,
                         visits);
        assert_each_once(visits, count);
        if (count < NODES) assert_int_equal(visits[count], 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IDLE_HEAP_TEST(every_node_of_any_tree_is_done_once, "heap=1m workers=4"),
        IDLE_HEAP_TEST(helpers_get_their_own_numbers_and_are_waited_for, "heap=1m workers=4"),
        IDLE_HEAP_TEST(another_worker_can_steal_all_that_was_flushed, "heap=1m workers=4"),
        IDLE_HEAP_TEST(what_passes_the_limit_overflows_and_is_not_lost, "heap=1m workers=4"),
        IDLE_HEAP_TEST(a_lane_gives_its_worker_the_newest_and_a_thief_the_oldest,
                       "heap=1m workers=4"),
        IDLE_HEAP_TEST(each_number_of_a_range_is_given_once, "heap=1m workers=4"),
        IDLE_HEAP_TEST(clearing_leaves_nothing_to_steal, "heap=1m workers=4"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
