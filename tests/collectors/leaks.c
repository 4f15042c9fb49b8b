/* The histogram, growth, and paths from each kind of root. */
#include "support/everywhere.h"
#include <stdlib.h>
#include <string.h>

static lull_histogram *take(scene *s) { return required(lull_histogram_take(s->m), "no result"); }

static void assert_total(const lull_type_total *total, const char *type, int64_t objects,
                         size_t each_bytes) {
    assert_string_equal(total->type, type);
    assert_int_equal(total->objects, objects);
    assert_int_equal(total->bytes, objects * (int64_t)each_bytes);
}

static void the_histogram_counts_what_lives_and_growth_what_changed(scene *s) {
    assert_true(list_grow(s, KEPT, 100));
    set_root(s, SUBJECT, new_blob(s, 800));
    hold_items(s, 2);
    make_garbage(s, 10000);
    lull_histogram *before = take(s);
    assert_int_equal(before->count, 3);
    assert_total(&before->totals[0], "node", 100, sizeof(node));
    assert_total(&before->totals[1], "blob", 1, sizeof(blob) + 800);

    assert_true(list_grow(s, KEPT, 50));
    set_root(s, SUBJECT, NULL);
    lull_histogram *after = take(s);
    lull_histogram *growth = required(lull_histogram_growth(before, after), "no result");
    assert_int_equal(growth->count, 2);
    assert_total(&growth->totals[0], "node", 50, sizeof(node));
    assert_total(&growth->totals[1], "blob", -1, sizeof(blob) + 800);
    free(before);
    free(after);
    free(growth);
}

/* `types` are the steps' types, each followed by a space. Returns the root's index. */
static size_t assert_path(scene *s, const char *to, const char *root_kind, bool is_soft,
                          const char *types) {
    lull_path *path = required(lull_path_to_type(s->m, to), lull_last_error(s->m)->message);
    assert_string_equal(path->root_kind, root_kind);
    assert_int_equal(path->is_soft, is_soft);
    for (size_t i = 0; i < path->count; i++) {
        size_t length = strlen(path->steps[i].type);
        assert_memory_equal(path->steps[i].type, types, length);
        types += length + 1;
    }
    assert_string_equal(types, "");
    size_t index = path->root_index;
    free(path);
    return index;
}

static void a_path_names_the_program_s_roots(scene *s) {
    set_root(s, SUBJECT, new_blob(s, 8));
    assert_int_equal(assert_path(s, "blob", "stack", false, "blob "), SUBJECT);
    lull_slot *globals = lull_globals_new(s->m, 3);
    lull_store(s->m, NULL, &globals[2], rooted(s, SUBJECT));
    set_root(s, SUBJECT, NULL);
    assert_int_equal(assert_path(s, "blob", "global", false, "blob "), 2);
    lull_pinned *pin = lull_pin(s->m, lull_load(s->m, &globals[2]));
    lull_store(s->m, NULL, &globals[2], NULL);
    assert_path(s, "blob", "pin", false, "blob ");
    lull_unpin(s->m, pin);
    lull_handle_new(s->m, new_blob(s, 8));
    assert_path(s, "blob", "handle", false, "blob ");
}

static void a_path_names_lull_s_own_roots(scene *s) {
    size_t finalized = 0;
    set_root(s, SUBJECT, new_finalizable(s, 1, count_finalization, &finalized));
    assert_path(s, "lull.finalizer", "finalizer", false, "lull.finalizer ");
    set_root(s, SUBJECT, NULL);
    assert_path(s, "node", "finalizer queue", true, "lull.finalizer node ");
    assert_non_null(lull_intern(s->m, "a", 1));
    assert_path(s, "lull.entries", "interned strings", false, "lull.table lull.entries ");
    set_root(s, SUBJECT, lull_loader_new(s->m, 0, NULL, NULL));
    assert_path(s, "lull.unloader", "loader", false, "lull.unloader ");
}

static void a_path_goes_through_loaders_and_soft_references_but_not_weak_ones(scene *s) {
    set_root(s, SUBJECT, lull_loader_new(s->m, 1, NULL, NULL));
    blob *constant = new_blob(s, 8);
    lull_ref loader = rooted(s, SUBJECT);
    lull_store(s->m, loader, lull_loader_statics(loader), constant);
    set_root(s, KEPT, new_reference(s, LULL_WEAK, constant));
    const lull_type *type = lull_loader_define(s->m, rooted(s, SUBJECT), &(lull_type_spec){"a", 8});
    set_root(s, SUBJECT, lull_alloc(s->m, type));
    assert_path(s, "blob", "stack", false, "a lull.loader blob ");
    set_root(s, SUBJECT, new_reference(s, LULL_SOFT, lull_reference_get(s->m, rooted(s, KEPT))));
    assert_path(s, "blob", "stack", true, "lull.soft blob ");
}

static void a_path_is_the_shortest_and_folds_repeats(scene *s) {
    assert_true(list_grow(s, KEPT, 100));
    node *head = rooted(s, KEPT), *last = head;
    for (; last->id > 1; last = list_next(s, last))
        if (last->id == 10) lull_store(s->m, head, &head->other, last);
    lull_path *path = required(lull_path_to(s->m, last), "no path");
    assert_int_equal(path->count, 3);
    assert_int_equal(path->steps[0].offset, offsetof(node, other));
    assert_int_equal(path->steps[1].offset, offsetof(node, next));
    assert_int_equal(path->steps[1].repeats, 9);
    assert_int_equal(path->steps[2].offset, LULL_NO_OFFSET);
    free(path);
}

static void there_is_no_path_to_what_nothing_holds(scene *s) {
    const lull_ref unheld[] = {new_node(s, 1), NULL, lull_immediate(1)};
    for (size_t i = 0; i < LULL_COUNT_OF(unheld); i++) {
        assert_null(lull_path_to(s->m, unheld[i]));
        assert_failed(s, LULL_INVALID, "no root holds");
    }
    assert_null(lull_path_to_type(s->m, NULL));
    assert_failed(s, LULL_INVALID, "name");
    set_root(s, KEPT, new_node(s, 1));
    assert_null(lull_path_to_type(s->m, "nod"));
    assert_failed(s, LULL_INVALID, "node");
}

static void a_histogram_may_interrupt_a_cycle(scene *s) {
    assert_true(list_grow(s, KEPT, 100));
    set_root(s, SUBJECT, new_blob(s, 8));
    set_root(s, HOLDER, new_reference(s, LULL_WEAK, rooted(s, SUBJECT)));
    make_old(s);
    set_root(s, SUBJECT, NULL);
    run_cycle_to(s, "references");
    lull_histogram *live = take(s);
    assert_int_equal(live->count, 2);
    assert_total(&live->totals[0], "node", 100, sizeof(node));
    free(live);
}

int main(void) {
    static const scenario scenarios[] = {
        SCENARIO(the_histogram_counts_what_lives_and_growth_what_changed, BY_FULL, ""),
        SCENARIO(a_path_names_the_program_s_roots, BY_FULL, ""),
        SCENARIO(a_path_names_lull_s_own_roots, BY_FULL, ""),
        SCENARIO(a_path_goes_through_loaders_and_soft_references_but_not_weak_ones, BY_FULL,
                 "soft-idle=3600s"),
        SCENARIO(a_path_is_the_shortest_and_folds_repeats, BY_FULL, ""),
        SCENARIO(there_is_no_path_to_what_nothing_holds, BY_FULL, ""),
        SCENARIO(a_histogram_may_interrupt_a_cycle, BY_HELD_CYCLE, ""),
    };
    return play_everywhere(scenarios, LULL_COUNT_OF(scenarios));
}
