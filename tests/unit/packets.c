/* Packets, logs, and the queue from mutators to the collector. */
#include "memory/memory.h"
#include "support/unit_kit.h"

static lull_queue queue_of(lull_heap *heap) {
    lull_queue queue;
    assert_true(lull_queue_init(&queue, heap));
    return queue;
}

static void log_numbers(lull_queue *queue, uintptr_t first, size_t count) {
    lull_packet *log = NULL;
    for (size_t i = 0; i < count; i++) lull_log_append(&log, queue, (void *)(first + i));
    lull_log_flush(&log, queue);
}

static void a_freed_packet_comes_back_empty(void **state) {
    lull_packet *first = lull_packet_new(*state), *second = lull_packet_new(*state);
    assert_ptr_not_equal(first, second);
    first->next = second;
    first->count = second->count = 5;
    lull_packet_free_chain(*state, first);
    for (unsigned i = 0; i < 2; i++) {
        const lull_packet *again = lull_packet_new(*state);
        assert_true(again == first || again == second);
        assert_int_equal(again->count, 0);
        assert_null(again->next);
    }
}

static void a_log_is_queued_when_it_fills(void **state) {
    lull_queue queue = queue_of(*state);
    lull_packet *log = NULL;
    for (size_t item = 1; item <= 3 * LULL_PACKET_ITEMS; item++) {
        assert_int_equal(lull_log_append(&log, &queue, (void *)item),
                         item % LULL_PACKET_ITEMS == 0);
        assert_int_equal(queue.length, item / LULL_PACKET_ITEMS);
    }
    lull_log_flush(&log, &queue);
    assert_int_equal(queue.length, 3);
}

static void assert_is_next(void *next, uintptr_t item) {
    assert_int_equal(item, (*(uintptr_t *)next)++);
}

static void visiting_leaves_the_queue_as_it_was(void **state) {
    lull_queue queue = queue_of(*state);
    log_numbers(&queue, 0, 1000);
    for (unsigned pass = 0; pass < 2; pass++) {
        uintptr_t next = 0;
        lull_queue_visit(&queue, assert_is_next, &next);
        assert_int_equal(next, 1000);
    }
    lull_queue_clear(&queue);
    assert_null(lull_queue_pop(&queue));
}

static void overflow_is_reported_and_a_flush_is_no_overflow(void **state) {
    lull_heap *heap = *state;
    lull_queue queue = queue_of(heap);
    queue.limit = 4;
    log_numbers(&queue, 0, 4 * LULL_PACKET_ITEMS + 1);
    assert_false(heap->logs_lost);
    log_numbers(&queue, 0, LULL_PACKET_ITEMS);
    assert_true(heap->logs_lost);
    assert_int_equal(queue.length, 5);
}

enum { PRODUCERS = 4, CONSUMERS = 2, EACH = 50000, ITEMS = PRODUCERS * EACH };

typedef struct traffic {
    lull_queue queue;
    unsigned producers_done, out_of_order;
    unsigned received[ITEMS];
} traffic;

static void consume(traffic *shared) {
    uintptr_t least[PRODUCERS] = {0};
    for (unsigned turns = 0;;) {
        bool last_call = LULL_ACQUIRE(shared->producers_done) == PRODUCERS;
        lull_packet *packet = lull_queue_pop(&shared->queue);
        if (!packet) {
            if (last_call) return;
            lull_relax(&turns);
            continue;
        }
        for (size_t i = 0; i < packet->count; i++) {
            uintptr_t item = packet->items[i];
            if (item < least[item / EACH]) LULL_ADD(shared->out_of_order, 1);
            least[item / EACH] = item;
            LULL_ADD(shared->received[item], 1);
        }
        lull_packet_free(shared->queue.heap, packet);
    }
}

static void produce_or_consume(void *context, unsigned racer) {
    traffic *shared = context;
    if (racer >= PRODUCERS) {
        consume(shared);
        return;
    }
    /* Short packets, so that the producers meet often. */
    for (size_t sent = 0; sent < EACH; sent += 10)
        log_numbers(&shared->queue, racer * EACH + sent, 10);
    __atomic_fetch_add(&shared->producers_done, 1, __ATOMIC_RELEASE);
}

static void several_producers_items_arrive_once_and_in_order(void **state) {
    static traffic shared;
    shared.queue = queue_of(*state);
    race(PRODUCERS + CONSUMERS, produce_or_consume, &shared);
    assert_each_once(shared.received, ITEMS);
    assert_int_equal(shared.out_of_order, 0);
    assert_int_equal(shared.queue.length, 0);
}

static void log_own_numbers(void *queue, unsigned racer) {
    log_numbers(queue, (uintptr_t)racer * EACH, EACH);
}

static void count_item(void *received, uintptr_t item) { ((unsigned *)received)[item]++; }

static void a_queue_in_stripes_shows_and_gives_each_item_once(void **state) {
    static unsigned shown[ITEMS], given[ITEMS];
    lull_queue queue;
    assert_true(lull_queue_init_unordered(&queue, *state));
    assert_in_range(queue.stripe_count, 2, LULL_MAX_STRIPES);
    race(PRODUCERS, log_own_numbers, &queue);
    lull_queue_visit(&queue, count_item, shown);
    for (lull_packet *packet; (packet = lull_queue_pop(&queue)); lull_packet_free(*state, packet))
        for (size_t i = 0; i < packet->count; i++) given[packet->items[i]]++;
    assert_each_once(shown, ITEMS);
    assert_each_once(given, ITEMS);
}

typedef struct relay {
    lull_queue queue;
    uintptr_t lowest, highest;
} relay;

static void take_packets(void *context, unsigned racer) {
    (void)racer;
    relay *self = context;
    for (unsigned i = 0; i < 1000; i++) {
        lull_packet *packet = lull_packet_new(self->queue.heap);
        self->lowest = lull_min(self->lowest, (uintptr_t)packet);
        self->highest = lull_max(self->highest, (uintptr_t)packet);
        lull_queue_push(&self->queue, packet);
    }
}

static void what_one_thread_frees_serves_another(void **state) {
    relay self = {queue_of(*state), UINTPTR_MAX};
    for (unsigned round = 0; round < 20; round++) {
        race(1, take_packets, &self);
        lull_queue_clear(&self.queue);
    }
    assert_in_range((self.highest - self.lowest) / sizeof(lull_packet), 999, 2000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IDLE_HEAP_TEST(a_freed_packet_comes_back_empty, "heap=1m"),
        IDLE_HEAP_TEST(what_one_thread_frees_serves_another, "heap=1m"),
        IDLE_HEAP_TEST(a_queue_in_stripes_shows_and_gives_each_item_once, "heap=1m workers=8"),
        IDLE_HEAP_TEST(a_log_is_queued_when_it_fills, "heap=1m"),
        IDLE_HEAP_TEST(visiting_leaves_the_queue_as_it_was, "heap=1m"),
        IDLE_HEAP_TEST(overflow_is_reported_and_a_flush_is_no_overflow, "heap=1m"),
        IDLE_HEAP_TEST(several_producers_items_arrive_once_and_in_order, "heap=1m"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
