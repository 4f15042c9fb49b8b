/* The barrier that calls the collector for every access, on a copy of a built-in descriptor. */
#include "support/shapes.h"
#include <string.h>

static const lull_collector *original;

/* One letter for each call since the last assert_calls. */
static char calls[16];
static lull_ref last_holder;
static lull_slot *last_slot;

static void record(char call, lull_ref holder, lull_slot *slot) {
    size_t count = strlen(calls);
    if (count + 1 < sizeof calls) calls[count] = call;
    last_holder = holder;
    last_slot = slot;
}

static void assert_calls(const char *expected, lull_ref holder, const lull_slot *slot) {
    assert_string_equal(calls, expected);
    assert_ptr_equal(last_holder, holder);
    assert_ptr_equal(last_slot, slot);
    memset(calls, 0, sizeof calls);
}

static lull_ref on_load(lull_thread *thread, lull_slot *slot) {
    (void)thread;
    record('l', NULL, slot);
    return slot->raw;
}

static lull_ref on_weak_load(lull_thread *thread, lull_slot *slot) {
    (void)thread;
    record('w', NULL, slot);
    return slot->raw;
}

static void on_store(lull_thread *thread, lull_ref holder, lull_slot *slot, lull_ref value,
                     bool initialising) {
    record(initialising ? 'i' : 's', holder, slot);
    lull_store_and_watch(&thread->mutator, slot, value);
}

static bool on_swap(lull_thread *thread, lull_ref holder, lull_slot *slot, lull_ref *expected,
                    lull_ref desired) {
    record('c', holder, slot);
    bool equal = slot->raw == *expected;
    *expected = slot->raw;
    if (equal) lull_store_and_watch(&thread->mutator, slot, desired);
    return equal;
}

static bool start_hooked(lull_heap *heap, lull_error *error) {
    if (!original->start(heap, error)) return false;
    lull_set_barriers(heap, LULL_BARRIER_HOOK_LOAD | LULL_BARRIER_HOOK_STORE,
                      heap->world.watched_kinds);
    return true;
}

static void the_hooks_see_every_access(void **state) {
    static lull_collector hooked;
    original = required((void *)lull_collector_find(*state, NULL), "no such collector");
    hooked = *original;
    hooked.start = start_hooked;
    hooked.access = (lull_access_hooks){on_load, on_store, on_swap, .load_weak = on_weak_load};
    scene *s = scene_open_with(&hooked, "");
    lull_mutator *m = s->m;
    lull_ref one = lull_immediate(1), expected = NULL;

    vector *v = new_vector(s, 4);
    lull_init(m, v, &v->items[0], one);
    assert_calls("i", v, &v->items[0]);
    lull_store(m, v, &v->items[1], v);
    assert_calls("s", v, &v->items[1]);
    assert_ptr_equal(lull_load(m, &v->items[0]), one);
    assert_calls("l", NULL, &v->items[0]);
    assert_ptr_equal(lull_load_weak(m, &v->items[1]), v);
    assert_calls("w", NULL, &v->items[1]);
    assert_false(lull_compare_and_swap(m, v, &v->items[0], &expected, v));
    assert_true(lull_compare_and_swap(m, v, &v->items[0], &expected, v));
    assert_calls("cc", v, &v->items[0]);
    lull_copy(m, v, &v->items[2], &v->items[0], 2);
    assert_calls("lsls", v, &v->items[3]);
    lull_slot *handle = lull_handle_new(m, v);
    assert_calls("s", NULL, handle);

    collect(s, IN_YOUNG);
    v = lull_load(m, handle);
    assert_calls("l", NULL, handle);
    for (size_t i = 0; i < 4; i++) assert_ptr_equal(v->items[i].raw, v);
    scene_close(s);
}

int main(void) {
    const struct CMUnitTest tests[] = {ON_BOTH(the_hooks_see_every_access)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
