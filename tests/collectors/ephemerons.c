/* Ephemerons, and the weak table and the interned strings that are built on references. */
#include "support/everywhere.h"
#include <stdio.h>
#include <string.h>

enum { LINKS = 2000, KEYS = 300, TURNS = 1500 };

/* SUBJECT holds the first key, and HOLDER the ephemerons, shuffled. */
static void build_chain(scene *s, size_t links) {
    hold_items(s, links);
    set_root(s, SUBJECT, new_node(s, 0));
    for (size_t i = 0; i < links; i++) {
        set_root(s, KEPT, rooted(s, SUBJECT));
        set_root(s, SUBJECT, new_node(s, i + 1));
        lull_ref link = lull_ephemeron_new(s->m, rooted(s, SUBJECT), NULL, rooted(s, KEPT));
        size_t other = random_between(&s->random, 0, i);
        set_item(s, i, item(s, other));
        set_item(s, other, link);
    }
    set_root(s, KEPT, NULL);
    make_old(s);
}

static size_t count_whole_links(scene *s, size_t links) {
    size_t whole = 0;
    for (size_t i = 0; i < links; i++) {
        const node *key = lull_reference_get(s->m, item(s, i));
        lull_ref value = lull_reference_value(s->m, item(s, i));
        assert_true(key ? is_node(value, key->id - 1) : !value);
        whole += key != NULL;
    }
    return whole;
}

static void a_chain_lives_from_the_key_that_is_held(scene *s) {
    build_chain(s, LINKS);
    reclaim(s);
    assert_int_equal(count_whole_links(s, LINKS), LINKS);
    for (size_t i = 0; i < LINKS; i++) {
        node *key = lull_reference_get(s->m, item(s, i));
        if (is_node(key, LINKS / 2)) set_root(s, SUBJECT, key);
    }
    reclaim(s);
    assert_int_equal(count_whole_links(s, LINKS), LINKS / 2);
    set_root(s, SUBJECT, NULL);
    reclaim(s);
    assert_int_equal(count_whole_links(s, LINKS), 0);
}

static void count_step(lull_thread *leader, const char *point, void *steps) {
    (void)leader;
    LULL_ADD(*(size_t *)steps, strcmp(point, "mark") == 0 || strcmp(point, "references") == 0);
}

/* A step's work is bounded. */
static size_t steps_for_a_chain(scene *s, size_t links) {
    size_t steps = 0;
    build_chain(s, links);
    s->heap->up.yield = count_step;
    s->heap->up.yield_context = &steps;
    run_cycle(s);
    s->heap->up.yield = NULL;
    assert_int_equal(count_whole_links(s, links), links);
    return steps;
}

static void a_chain_takes_steps_in_proportion_to_its_length(scene *s) {
    size_t few = steps_for_a_chain(s, LINKS), many = steps_for_a_chain(s, 8 * LINKS);
    assert_in_range(many, 2 * few, 10 * few);
}

static lull_ref get(scene *s, lull_ref key) {
    return lull_weak_table_get(s->m, rooted(s, KEPT), key);
}

/* The value holds its own key. */
static bool put_node(scene *s, size_t index, size_t id) {
    node *value = new_node(s, id);
    lull_init(s->m, value, &value->other, item(s, index));
    return lull_weak_table_put(s->m, rooted(s, KEPT), item(s, index), value);
}

static void a_table_forgets_dead_keys_though_their_values_hold_them(scene *s) {
    set_root(s, KEPT, lull_weak_table_new(s->m));
    hold_items(s, 2 * KEYS);
    for (size_t i = 0; i < KEYS; i++) {
        set_item(s, i, i % 3 == 2 ? lull_immediate((intptr_t)i) : new_node(s, i));
        assert_null(get(s, item(s, i)));
        assert_true(put_node(s, i, 0) && put_node(s, i, i));
        set_item(s, KEYS + i, new_reference(s, LULL_WEAK, get(s, item(s, i))));
    }
    assert_true(lull_weak_table_put(s->m, rooted(s, KEPT), item(s, 0), NULL));
    make_old(s);
    for (size_t i = 1; i < KEYS; i += 3) set_item(s, i, NULL);
    reclaim(s);
    for (size_t i = 0; i < KEYS; i++) {
        bool is_gone = !i || i % 3 == 1;
        assert_int_equal(is_cleared(s, item(s, KEYS + i)), is_gone);
        assert_int_equal(is_node(get(s, item(s, i)), i), !is_gone);
    }
}

static size_t live_bytes(scene *s) {
    make_old(s);
    return lull_stats_read(s->heap).live_bytes;
}

static void a_table_whose_keys_come_and_go_stays_small_and_whole(scene *s) {
    set_root(s, KEPT, lull_weak_table_new(s->m));
    hold_items(s, KEYS);
    for (size_t turn = 0; turn < 20 * KEYS; turn++) {
        size_t index = turn < KEYS ? turn : random_between(&s->random, 0, KEYS - 1);
        set_item(s, index, new_node(s, turn));
        assert_true(put_node(s, index, turn));
        if (turn % KEYS < KEYS - 1) continue;
        assert_in_range(live_bytes(s), 1, KEYS * 600);
        for (size_t i = 0; i < KEYS; i++)
            assert_true(is_node(get(s, item(s, i)), ((node *)item(s, i))->id));
    }
}

static bool use_shared_table(scene *s, void *handle) {
    set_root(s, KEPT, lull_load(s->m, handle));
    hold_items(s, KEYS);
    for (size_t turn = 0; turn < TURNS; turn++) {
        size_t index = random_between(&s->random, 0, KEYS - 1);
        const node *key = item(s, index);
        if (key && !is_node(get(s, item(s, index)), key->id)) return false;
        set_item(s, index, new_node(s, turn));
        if (!put_node(s, index, turn)) return false;
    }
    return true;
}

static void threads_share_a_table(scene *s) {
    reclaim_beside(s, use_shared_table, lull_handle_new(s->m, lull_weak_table_new(s->m)));
}

static lull_ref intern_number(scene *s, size_t number) {
    char text[24];
    lull_ref string = lull_intern(s->m, text, (size_t)sprintf(text, "%zu", number));
    return string && strcmp(lull_string_bytes(string), text) == 0 ? string : NULL;
}

static void an_interned_string_lasts_while_it_is_held(scene *s) {
    hold_items(s, 2);
    set_root(s, SUBJECT, intern_number(s, 1));
    set_root(s, KEPT, lull_intern(s->m, NULL, 0));
    set_item(s, 0, new_reference(s, LULL_WEAK, rooted(s, SUBJECT)));
    make_old(s);
    set_root(s, SUBJECT, NULL);
    reclaim(s);
    assert_true(is_cleared(s, item(s, 0)));
    assert_non_null(intern_number(s, 1));
    assert_int_equal(lull_string_length(lull_intern(s->m, "\0\0", 2)), 2);
    assert_ptr_equal(lull_intern(s->m, "", 0), rooted(s, KEPT));
}

/* Global i is null or the string for i, whichever thread interned it. */
static bool intern_and_compare(scene *s, void *context) {
    lull_slot *globals = context;
    for (size_t turn = 0; turn < TURNS; turn++) {
        size_t number = random_between(&s->random, 0, KEYS - 1);
        lull_ref string = intern_number(s, number), known = NULL;
        if (!string) return false;
        if (!lull_compare_and_swap(s->m, NULL, &globals[number], &known, string) && known != string)
            return false;
        lull_store(s->m, NULL, &globals[random_between(&s->random, 0, KEYS - 1)], NULL);
        if (!intern_number(s, lull_random(&s->random))) return false;
    }
    return true;
}

static void threads_agree_on_interned_strings(scene *s) {
    reclaim_beside(s, intern_and_compare, lull_globals_new(s->m, KEYS));
}

int main(void) {
    static const scenario scenarios[] = {
        SCENARIO(a_chain_lives_from_the_key_that_is_held, BOTH_WAYS, ""),
        SCENARIO(a_chain_takes_steps_in_proportion_to_its_length, BY_HELD_CYCLE,
                 "heap=8m step-size=64 verify=off"),
        SCENARIO(a_table_forgets_dead_keys_though_their_values_hold_them, BOTH_WAYS, ""),
        SCENARIO(a_table_whose_keys_come_and_go_stays_small_and_whole, BY_FULL, "verify=off"),
        SCENARIO(threads_share_a_table, BOTH_WAYS, ""),
        SCENARIO(an_interned_string_lasts_while_it_is_held, BOTH_WAYS, ""),
        SCENARIO(threads_agree_on_interned_strings, BOTH_WAYS, ""),
    };
    return play_everywhere(scenarios, LULL_COUNT_OF(scenarios));
}
