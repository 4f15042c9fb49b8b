/* What stays the same when objects move: every hash, and the address of a pinned object. */
#include "support/shapes.h"
#include <stdlib.h>

enum { YOUNG_NODES = 500, LARGE_BYTES = 100000, MAX_PINS = 8 };

static void a_hash_survives_every_kind_of_collection(void **state) {
    scene *s = scene_open(*state, "");
    size_t length = keep_sparse_list(s, 25) + YOUNG_NODES, repeats = 0;
    assert_true(list_grow(s, KEPT, YOUNG_NODES));
    uint32_t *hashes = required(calloc(length + 2, sizeof *hashes), "no memory");
    for (node *n = rooted(s, KEPT); n; n = list_next(s, n)) {
        hashes[n->id] = lull_identity_hash(s->m, n);
        assert_int_not_equal(hashes[n->id], 0);
        repeats += hashes[n->id] == hashes[n->id + 1];
    }
    assert_true(repeats < length / 100);
    set_root(s, SUBJECT, new_blob(s, LARGE_BYTES));
    hashes[0] = lull_identity_hash(s->m, rooted(s, SUBJECT));
    for (collection_way way = IN_YOUNG; way < WAYS; way++) {
        collect(s, way);
        assert_list(s, KEPT, length);
        for (node *n = rooted(s, KEPT); n; n = list_next(s, n))
            assert_int_equal(lull_identity_hash(s->m, n), hashes[n->id]);
        assert_int_equal(lull_identity_hash(s->m, rooted(s, SUBJECT)), hashes[0]);
    }
    free(hashes);
    scene_close(s);
}

/* Each pinned object is also in a handle, which would follow it if it moved. */
typedef struct pin_board {
    size_t count;
    lull_ref addresses[MAX_PINS];
    lull_slot *handles[MAX_PINS];
    lull_pinned *pins[MAX_PINS];
} pin_board;

static void pin(scene *s, pin_board *board, lull_ref object) {
    board->addresses[board->count] = object;
    board->handles[board->count] = lull_handle_new(s->m, object);
    board->pins[board->count++] = lull_pin(s->m, object);
}

static node *node_in_list(scene *s, size_t id) {
    node *n = rooted(s, KEPT);
    while (n->id > id) n = list_next(s, n);
    return n;
}

/* Before each collection: an old node, by then in a tracked region for g1, and a young one. */
static void a_pinned_object_stays_where_it_is(void **state) {
    scene *s = scene_open(*state, "");
    size_t length = keep_sparse_list(s, 25);
    pin_board board = {0};
    for (collection_way way = IN_YOUNG; way < WAYS; way++) {
        pin(s, &board, node_in_list(s, length / (way + 2)));
        assert_true(list_grow(s, KEPT, YOUNG_NODES));
        length += YOUNG_NODES;
        pin(s, &board, rooted(s, KEPT));
        collect(s, way);
        for (size_t i = 0; i < board.count; i++)
            assert_ptr_equal(lull_load(s->m, board.handles[i]), board.addresses[i]);
        assert_list(s, KEPT, length);
    }
    scene_close(s);
}

/* The garbage below the objects would make a compaction slide them down. */
static void a_pin_keeps_a_large_object_alive_and_in_place_until_the_last_unpin(void **state) {
    scene *s = scene_open(*state, "");
    size_t list_bytes = keep_sparse_list(s, 25) * sizeof(node);
    blob *b = new_blob(s, LARGE_BYTES);
    lull_pinned *outer = lull_pin(s->m, b), *inner = lull_pin(s->m, b);
    lull_unpin(s->m, outer);
    for (collection_way way = IN_YOUNG; way < WAYS; way++) {
        collect(s, way);
        assert_true(blob_is_intact(b));
    }
    assert_int_equal(lull_stats_read(s->heap).live_bytes,
                     list_bytes + lull_array_bytes(s->blob, LARGE_BYTES));
    set_root(s, SUBJECT, b);
    set_root(s, KEPT, NULL);
    collect(s, IN_FULL);
    assert_ptr_equal(rooted(s, SUBJECT), b);

    lull_unpin(s->m, inner);
    collect(s, IN_FULL);
    assert_ptr_not_equal(rooted(s, SUBJECT), b);
    assert_true(blob_is_intact(rooted(s, SUBJECT)));
    scene_close(s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH(a_hash_survives_every_kind_of_collection),
        ON_BOTH(a_pinned_object_stays_where_it_is),
        ON_BOTH(a_pin_keeps_a_large_object_alive_and_in_place_until_the_last_unpin),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
