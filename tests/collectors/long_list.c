/* No collector traces or frees by recursion. */
#include "support/shapes.h"

enum { LENGTH = SANITIZED ? 100000 : 10000000 };

typedef struct cell {
    lull_header header;
    lull_slot next;
} cell;

static void trace_and_free(const lull_collector *collector) {
    static const size_t refs[] = {offsetof(cell, next)};
    print_message("%s: ", lull_collector_name(collector));
    scene *s = scene_open_bare(collector, SANITIZED ? "heap=8m" : "heap=400m", "");
    const lull_type *type =
        lull_type_register(s->heap, &(lull_type_spec){"cell", sizeof(cell), refs, 1}, NULL);
    for (size_t i = 0; i < LENGTH; i++) {
        cell *head = required(lull_alloc(s->m, type), "out of memory");
        lull_init(s->m, head, &head->next, rooted(s, KEPT));
        set_root(s, KEPT, head);
    }
    lull_collect(s->m, LULL_COLLECT_CONCURRENT);
    lull_await_cycle(s->m);
    if (s->heap->cycle || collector->is_in_cycle) lull_collect(s->m, LULL_COLLECT_FULL);
    size_t length = 0;
    for (cell *each = rooted(s, KEPT); each; each = lull_load(s->m, &each->next)) length++;
    assert_int_equal(length, LENGTH);

    set_root(s, KEPT, NULL);
    lull_collect(s->m, LULL_COLLECT_FULL);
    if (lull_collector_reclaims(collector))
        assert_in_range(lull_stats_read(s->heap).used_bytes, 0, LENGTH * sizeof(cell) / 10);
    scene_destroy(s);
}

static void a_long_list_overflows_no_stack(void **state) {
    (void)state;
    for (const lull_collector *const *each = lull_collectors(); *each; each++)
        trace_and_free(*each);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_long_list_overflows_no_stack)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
