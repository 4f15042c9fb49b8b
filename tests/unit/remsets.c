/* Remembered sets. */
#include "support/unit_kit.h"
#include <lull/kit/detail/remset_entries.h>
#include <lull/kit/remsets.h>

/* Blocks from 0 are old, and the first two of them are tracked. */
enum { TARGET, OTHER_TARGET, SOURCE, OLD_BLOCKS = 5, BLOCK_SLOTS = 512 };

static void open_sets(lull_remsets *sets, lull_heap *heap) {
    *sets = (lull_remsets){0};
    assert_true(lull_remsets_init(sets, heap));
    for (unsigned i = 0; i < OLD_BLOCKS; i++) lull_blocks_take_old(&heap->blocks);
    lull_remsets_track(sets, TARGET);
    lull_remsets_track(sets, OTHER_TARGET);
}

static lull_slot *slots_of(const lull_remsets *sets, uint32_t block) {
    return (lull_slot *)lull_block_start(&sets->heap->blocks, block);
}

static bool is_tracked(const lull_remsets *sets, uint32_t block) {
    return lull_kind_of(&sets->heap->blocks, block) & LULL_BLOCK_TRACKED;
}

/* How often each slot of the heap is among a set's entries that are not stale. */
typedef struct census {
    unsigned of_slot[16 * BLOCK_SLOTS];
} census;

static void assert_set_holds(lull_remsets *sets, uint32_t block, const census *expected) {
    census found = {0};
    lull_packet *packets = lull_remsets_take(sets, block);
    for (const lull_packet *packet = packets; packet; packet = packet->next)
        for (const uintptr_t *entry = packet->items; entry < packet->items + packet->count; entry++)
            if (!lull_entry_is_stale(&sets->heap->blocks, *entry))
                found.of_slot[lull_entry_slot(*entry) - slots_of(sets, 0)]++;
    lull_packet_free_chain(sets->heap, packets);
    assert_memory_equal(&found, expected, sizeof found);
    assert_false(is_tracked(sets, block));
}

static void a_scan_finds_the_references_from_other_blocks(void **state) {
    lull_remsets sets;
    open_sets(&sets, *state);
    lull_slot *slots = slots_of(&sets, 0);
    census expected[2] = {0};
    uint64_t seed = test_seed();
    for (size_t i = 0; i < OLD_BLOCKS * BLOCK_SLOTS; i++) {
        size_t word = random_between(&seed, 0, OLD_BLOCKS * BLOCK_SLOTS - 1),
               block = word / BLOCK_SLOTS;
        lull_ref values[] = {&slots[word], NULL, (char *)&slots[word] + 1};
        uint64_t choice = random_between(&seed, 0, 2);
        slots[i].raw = values[choice];
        if (choice == 0 && block < SOURCE && block != i / BLOCK_SLOTS) expected[block].of_slot[i]++;
    }
    lull_remsets_scan_slots(&sets, (lull_slots){slots, slots_of(&sets, OLD_BLOCKS)}, false);
    assert_set_holds(&sets, TARGET, &expected[TARGET]);
    assert_set_holds(&sets, OTHER_TARGET, &expected[OTHER_TARGET]);
    assert_int_equal(sets.packets, 0);
}

/* An array in which every element refers into the target. */
static void lay_array(lull_remsets *sets, lull_slot *at, size_t length, census *slots) {
    lull_type_spec spec = {"array", sizeof(lull_array_header), .elements = LULL_REF_ARRAY};
    *(lull_array_header *)at =
        (lull_array_header){{lull_type_register(sets->heap, &spec, NULL)->header}, length};
    for (lull_slot *slot = at + 2; slot < at + 2 + length; slot++) {
        slot->raw = slots_of(sets, TARGET);
        slots->of_slot[slot - slots_of(sets, 0)]++;
    }
}

static void a_scan_of_blocks_covers_marked_and_large_objects_once(void **state) {
    lull_heap *heap = *state;
    lull_remsets sets;
    open_sets(&sets, heap);
    census expected = {0}, dead = {0};
    lull_slot *small = slots_of(&sets, SOURCE),
              *large = slots_of(&sets, lull_blocks_take_low(&heap->blocks, 2));
    lay_array(&sets, small, 8, &dead);
    lay_array(&sets, small + 10, 8, &expected);
    lay_array(&sets, large, BLOCK_SLOTS + 100, &expected);
    lull_mark(heap, small + 10, 80, false);
    lull_adopt_large_old(heap, large);
    for (uint32_t block = 0; block < heap->blocks.count; block++)
        lull_remsets_scan_block(&sets, block, false);
    assert_set_holds(&sets, TARGET, &expected);
}

static void evacuating_a_block_makes_only_its_earlier_entries_stale(void **state) {
    lull_heap *heap = *state;
    lull_remsets sets;
    open_sets(&sets, heap);
    lull_slot *evacuated = slots_of(&sets, SOURCE), *stays = slots_of(&sets, SOURCE + 1);
    lull_remsets_add(&sets, TARGET, evacuated, false);
    lull_remsets_add(&sets, TARGET, stays, false);
    heap->blocks.table[SOURCE].incarnation++;
    lull_remsets_add(&sets, TARGET, evacuated + 1, false);
    assert_false(lull_entry_is_stale(&heap->blocks, (uintptr_t)evacuated));
    assert_set_holds(&sets, TARGET,
                     &(census){{[SOURCE * BLOCK_SLOTS + 1] = 1, [(SOURCE + 1) * BLOCK_SLOTS] = 1}});
}

enum { ADDERS = 4 };

static void add_a_share(void *sets, unsigned racer) {
    for (size_t i = racer; i < BLOCK_SLOTS; i += ADDERS)
        lull_remsets_add(sets, TARGET, slots_of(sets, SOURCE) + i, true);
}

static void threads_may_add_to_one_set(void **state) {
    lull_remsets sets;
    open_sets(&sets, *state);
    race(ADDERS, add_a_share, &sets);
    census expected = {0};
    for (size_t i = 0; i < BLOCK_SLOTS; i++) expected.of_slot[SOURCE * BLOCK_SLOTS + i] = 1;
    assert_set_holds(&sets, TARGET, &expected);
}

static void add_very_many(void *sets, unsigned racer) {
    for (unsigned round = 0; round < 100; round++) add_a_share(sets, racer);
}

static void assert_only_the_target_was_abandoned(const lull_remsets *sets) {
    assert_int_equal(lull_kind_of(&sets->heap->blocks, TARGET), LULL_BLOCK_OLD);
    assert_null(sets->sets[TARGET].packets);
    assert_true(is_tracked(sets, OTHER_TARGET));
    assert_int_equal(sets->abandoned, 1);
    assert_int_equal(sets->packets, 1);
}

static void a_popular_block_is_abandoned_once(void **state) {
    lull_remsets sets;
    open_sets(&sets, *state);
    sets.packet_limit = SIZE_MAX;
    lull_remsets_add(&sets, OTHER_TARGET, slots_of(&sets, SOURCE), false);
    race(ADDERS, add_very_many, &sets);
    assert_only_the_target_was_abandoned(&sets);
}

static void the_set_that_outgrows_the_memory_is_abandoned(void **state) {
    lull_remsets sets;
    open_sets(&sets, *state);
    sets.packet_limit = 2;
    for (size_t i = 0; i < 2 + LULL_PACKET_ITEMS; i++) {
        assert_true(is_tracked(&sets, TARGET));
        lull_remsets_add(&sets, i ? TARGET : OTHER_TARGET, slots_of(&sets, SOURCE) + i, false);
    }
    assert_only_the_target_was_abandoned(&sets);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IDLE_HEAP_TEST(a_scan_finds_the_references_from_other_blocks, "heap=64k block-size=4k"),
        IDLE_HEAP_TEST(a_scan_of_blocks_covers_marked_and_large_objects_once,
                       "heap=64k block-size=4k"),
        IDLE_HEAP_TEST(evacuating_a_block_makes_only_its_earlier_entries_stale,
                       "heap=64k block-size=4k"),
        IDLE_HEAP_TEST(threads_may_add_to_one_set, "heap=64k block-size=4k"),
        IDLE_HEAP_TEST(a_popular_block_is_abandoned_once, "heap=64k block-size=4k"),
        IDLE_HEAP_TEST(the_set_that_outgrows_the_memory_is_abandoned, "heap=64k block-size=4k"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
