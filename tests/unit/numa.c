/* The pool, the prices and the options on simulated machines, and a kernel that refuses. */
#include "memory/numa/numa.h"
#include "support/unit_kit.h"
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#define THREE_NODES "heap=3m block-size=16k topology='pack:3 numa:1 core:2 pu:1' "

static void blocks_come_from_home_and_then_spill(void **state) {
    (void)state;
    lull_heap *heap = idle_heap(THREE_NODES "numa=bind:0-2");
    lull_blocks *blocks = &heap->blocks;
    uint64_t seed = test_seed();
    for (uint32_t taken = 0; taken < blocks->count; taken++) {
        uint32_t index = lull_random(&seed) % 2 ? lull_blocks_take_high(blocks)
                                                : lull_blocks_take_low(blocks, 1);
        assert_int_equal(blocks->nodes[index], taken * 3 / blocks->count);
    }
    assert_int_equal(lull_blocks_take_high(blocks), LULL_NO_BLOCK);
    assert_int_equal(lull_placement_read(heap).figures[0].spills, blocks->count / 3 * 2);
    assert_true(lull_heap_destroy(heap, NULL));
}

static void a_run_may_be_longer_than_a_node(void **state) {
    (void)state;
    lull_heap *heap = idle_heap(THREE_NODES "numa=bind:0-2");
    assert_int_equal(lull_blocks_take_low(&heap->blocks, heap->blocks.count), 0);
    assert_int_equal(lull_placement_read(heap).figures[0].spilled_bytes, 2 * LULL_MIB);
    assert_true(lull_heap_destroy(heap, NULL));
}

static void a_lone_thread_gets_the_whole_heap_on_its_node(void **state) {
    (void)state;
    static const char *const options[] = {THREE_NODES "bind=0,2,4", THREE_NODES "bind=2,4",
                                          THREE_NODES};
    for (size_t i = 0; i < LULL_COUNT_OF(options); i++) {
        lull_heap *heap = idle_heap(options[i]);
        lull_mutator *m = lull_attach(heap, NULL);
        lull_blocks *blocks = &heap->blocks;
        for (uint32_t taken = 0; taken < blocks->count; taken++)
            assert_int_equal(blocks->nodes[lull_blocks_take_high(blocks)], lull_current_node(heap));
        assert_int_equal(lull_blocks_take_high(blocks), LULL_NO_BLOCK);
        lull_detach(m);
        assert_true(lull_heap_destroy(heap, NULL));
    }
}

static void a_node_with_a_mutator_keeps_its_range(void **state) {
    (void)state;
    lull_heap *heap = idle_heap(THREE_NODES);
    lull_blocks *blocks = &heap->blocks;
    uint32_t each = blocks->count / 3;
    blocks->numa->residents[0] = blocks->numa->residents[1] = 1;
    uint32_t run = lull_blocks_take_on(blocks, 1, each / 2);
    assert_int_equal(blocks->nodes[run], 1);
    assert_int_equal(lull_blocks_take_on(blocks, 1, each), LULL_NO_BLOCK);
    assert_int_equal(lull_blocks_take_on(blocks, 3, 1), LULL_NO_BLOCK);
    for (uint32_t taken = 0; taken < each; taken++) lull_blocks_take_low(blocks, 1);
    assert_int_equal(blocks->nodes[lull_blocks_take_low(blocks, 1)], 1);
    assert_int_equal(lull_placement_read(heap).figures[0].spills, 1);
    assert_true(lull_heap_destroy(heap, NULL));
}

/* Short runs go around the room that has been kept. */
static void each_node_spares_room_for_long_runs(void **state) {
    (void)state;
    enum { RUN = 16 };
    lull_heap *heap = idle_heap(THREE_NODES "heap=24m");
    lull_blocks *blocks = &heap->blocks;
    for (unsigned node = 0; node < 3; node++) {
        uint32_t first = lull_blocks_take_on(blocks, node, RUN);
        assert_int_equal(lull_blocks_take_on(blocks, node, 1), first + 2 * RUN);
    }
    assert_true(lull_heap_destroy(heap, NULL));
}

static size_t price_of_last_block(const char *options) {
    lull_heap *heap = idle_heap(options);
    size_t price = lull_priced_work(&heap->blocks, heap->blocks.count - 1, 100);
    assert_true(lull_heap_destroy(heap, NULL));
    return price;
}

static void a_block_without_a_worker_near_it_costs_more(void **state) {
    (void)state;
    assert_int_equal(price_of_last_block(THREE_NODES), 100);
    assert_int_equal(price_of_last_block(THREE_NODES "bind-collector=0,1"), 200);
    assert_int_equal(price_of_last_block(THREE_NODES "bind-collector=0,1,remote-price=350"), 350);
}

static void texts_may_have_spaces_and_commas(void **state) {
    (void)state;
    lull_heap *heap = idle_heap("numa=bind:0,2,topology=\"pack:3 numa:1\"\\ pu:1,heap=1m");
    assert_string_equal(lull_placement_read(heap).policy, "bind:0,2");
    assert_string_equal(lull_placement_read(heap).topology, "pack:3 numa:1 pu:1");
    assert_int_equal(heap->settings.bytes, LULL_MIB);
    assert_true(lull_heap_destroy(heap, NULL));
}

typedef struct refusal {
    unsigned call;
    const char *options;
    lull_error error;
} refusal;

/* The filter is this thread's alone, and does what a container's does. */
static void *create_without_the_call(void *argument) {
    refusal *self = argument;
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, self->call, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    struct sock_fprog filter = {LULL_COUNT_OF(steps), steps};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter))
        lull_fail(&self->error, LULL_INVALID, "no seccomp: %s", strerror(errno));
    else
        lull_heap_destroy(lull_heap_create(&idle_collector, self->options, &self->error), NULL);
    return NULL;
}

static void assert_outcome(refusal asked, lull_status status, const char *message) {
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, create_without_the_call, &asked), 0);
    pthread_join(thread, NULL);
#ifdef EMULATED
    if (strstr(asked.error.message, "no seccomp")) skip();
#endif
    if (!strstr(asked.error.message, message)) fail_msg("%s", asked.error.message);
    assert_int_equal(asked.error.status, status);
}

static void a_refusal_fails_only_what_was_asked_for(void **state) {
    (void)state;
    assert_outcome((refusal){SYS_mbind, "numa=local"}, LULL_SYSTEM, "refuses to bind memory");
    assert_outcome((refusal){SYS_sched_setaffinity, "bind=spread"}, LULL_SYSTEM,
                   "refuses to bind threads");
    assert_outcome((refusal){SYS_mbind, ""}, LULL_OK, "");
    assert_outcome((refusal){SYS_sched_setaffinity, ""}, LULL_OK, "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_come_from_home_and_then_spill),
        cmocka_unit_test(a_run_may_be_longer_than_a_node),
        cmocka_unit_test(a_lone_thread_gets_the_whole_heap_on_its_node),
        cmocka_unit_test(a_node_with_a_mutator_keeps_its_range),
        cmocka_unit_test(each_node_spares_room_for_long_runs),
        cmocka_unit_test(a_block_without_a_worker_near_it_costs_more),
        cmocka_unit_test(texts_may_have_spaces_and_commas),
        cmocka_unit_test(a_refusal_fails_only_what_was_asked_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
