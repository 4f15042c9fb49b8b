/* Memory that is free can be used, with no full collection. */
#include "support/everywhere.h"
#include <string.h>

#define BLOCK (64 * LULL_KIB)

static size_t percent_filled_with(const lull_collector *collector, size_t length) {
    scene *s = scene_open_bare(collector, "heap=16m block-size=64k", "");
    hold_items(s, 600);
    size_t count = 0;
    for (lull_ref value; (value = lull_alloc_array(s->m, s->blob, length));)
        set_item(s, count++, value);
    scene_close(s);
    return 100 * count * length / (16 * LULL_MIB);
}

static void values_of_about_half_a_block_fill_the_heap(void **state) {
    (void)state;
    const size_t lengths[] = {BLOCK / 2 - 800, BLOCK / 2, BLOCK};
    for (const lull_collector *const *each = lull_collectors(); *each; each++) {
        if (!lull_collector_reclaims(*each)) continue;
        size_t least = strcmp(lull_collector_name(*each), "semispace") ? 75 : 45;
        for (size_t i = 0; i < LULL_COUNT_OF(lengths); i++)
            if (percent_filled_with(*each, lengths[i]) < least)
                fail_msg("%s wastes room for %zu bytes", lull_collector_name(*each), lengths[i]);
    }
}

static void scattered_pins_take_no_block_each(void **state) {
    scene *s = scene_open_bare(named(*state), "heap=4m block-size=16k", "");
    enum { PINS = 400 };
    lull_pinned *pins[PINS] = {0};
    for (size_t i = 0; i < (size_t)4 * PINS; i++) {
        lull_pinned **pin = &pins[lull_random(&s->random) % PINS];
        if (*pin) lull_unpin(s->m, *pin);
        *pin = required(lull_pin(s->m, new_blob(s, 200)), "cannot pin");
        make_garbage(s, 16 * LULL_KIB);
        finish_cycle(s);
    }
    assert_int_equal(collections(s).full, 0);
    scene_close(s);
}

/* Live nodes part the holes, so that none is longer than the value that has left it. */
static void a_long_object_fits_the_hole_of_its_like(void **state) {
    enum { VALUES = 1400, LENGTH = 1900 };
    scene *s = scene_open(*state, "verify=off");
    hold_items(s, 2 * VALUES);
    for (size_t i = 0; i < 2 * (size_t)VALUES; i++)
        set_item(s, i, i % 2 ? (lull_ref)new_node(s, i) : (lull_ref)new_blob(s, LENGTH));
    collect(s, IN_FULL);
    for (size_t i = 0; i < VALUES; i++) set_item(s, 2 * i, NULL);
    run_cycle(s);
    uint64_t fulls = collections(s).full;
    for (size_t i = 0; i < VALUES; i++) set_item(s, 2 * i, new_blob(s, LENGTH));
    assert_int_equal(collections(s).full, fulls);
    for (size_t i = 0; i < VALUES; i++) assert_true(blob_is_intact(item(s, 2 * i)));
    scene_close(s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_of_about_half_a_block_fill_the_heap),
        ON_BOTH(scattered_pins_take_no_block_each),
        ON("serial", scattered_pins_take_no_block_each),
        ON("onthefly", scattered_pins_take_no_block_each),
        ON("cms", a_long_object_fits_the_hole_of_its_like),
        ON("onthefly", a_long_object_fits_the_hole_of_its_like),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
