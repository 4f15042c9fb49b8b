/* Retained objects just over half a block, and just over a block. HOLDER is a vector of them. */
#include "support/shapes.h"

enum { BLOCK = 16 << 10, RETAINED_BYTES = 3 << 20, MOST_WASTE_PERCENT = 15 };

typedef struct shape {
    size_t bytes;
    bool of_references;
} shape;

static const shape shapes[] = {
    {BLOCK / 2, false}, {BLOCK / 2, true}, {BLOCK, false}, {BLOCK, true}};

static size_t count_of(shape kind) { return RETAINED_BYTES / kind.bytes; }

/* Neighbours differ in length, so that none can pass for another. */
static size_t length_of(shape kind, size_t index) {
    return kind.bytes / (kind.of_references ? sizeof(lull_slot) : 1) + index % 7;
}

static lull_ref buffer_at(scene *s, size_t index) {
    return lull_load(s->m, &((vector *)rooted(s, HOLDER))->items[index]);
}

static void put(scene *s, lull_ref array, size_t index, lull_ref value) {
    lull_store(s->m, array, &((vector *)array)->items[index], value);
}

/* A vector's first and last slots, which are mostly in different blocks, each have a node. */
static void fill_gaps(scene *s, shape kind) {
    for (size_t index = 0; index < count_of(kind); index++) {
        if (buffer_at(s, index)) continue;
        size_t length = length_of(kind, index);
        lull_ref fresh = kind.of_references ? (lull_ref)new_vector(s, length) : new_blob(s, length);
        put(s, rooted(s, HOLDER), index, fresh);
        for (size_t slot = 0; kind.of_references && slot < length; slot += length - 1) {
            node *own = new_node(s, index + slot);
            put(s, buffer_at(s, index), slot, own);
        }
    }
}

static void assert_intact(scene *s, shape kind) {
    for (size_t index = 0; index < count_of(kind); index++) {
        vector *buffer = buffer_at(s, index);
        if (!buffer) continue;
        size_t length = length_of(kind, index);
        assert_int_equal(buffer->header.length, length);
        if (!kind.of_references) assert_true(blob_is_intact((blob *)buffer));
        for (size_t slot = 0; kind.of_references && slot < length; slot += length - 1)
            assert_true(is_node(lull_load(s->m, &buffer->items[slot]), index + slot));
    }
}

static scene *open_filled(void **state, shape kind, const char *options) {
    scene *s = scene_open(*state, options);
    set_root(s, HOLDER, new_vector(s, count_of(kind)));
    fill_gaps(s, kind);
    return s;
}

static void drop_about_half(scene *s, shape kind) {
    for (size_t index = 0; index < count_of(kind); index++)
        if (random_between(&s->random, 0, 1)) put(s, rooted(s, HOLDER), index, NULL);
}

static void they_waste_little(void **state) {
    for (const shape *kind = shapes; kind < shapes + LULL_COUNT_OF(shapes); kind++) {
        scene *s = open_filled(state, *kind, "heap=16m eden=64k verify=off");
        for (collection_way way = IN_CYCLE; way <= IN_FULL; way += IN_FULL - IN_CYCLE) {
            collect(s, way);
            assert_in_range(lull_stats_read(s->heap).used_bytes, RETAINED_BYTES,
                            (size_t)RETAINED_BYTES / 100 * (100 + MOST_WASTE_PERCENT));
        }
        scene_close(s);
    }
}

/* The marker's stack is so small that slices of packed arrays overflow it. */
static void they_survive_every_kind_of_collection(void **state) {
    for (const shape *kind = shapes; kind < shapes + LULL_COUNT_OF(shapes); kind++) {
        scene *s = open_filled(state, *kind, "heap=16m eden=1m poison mark-stack=1k step-size=16");
        size_t length = keep_sparse_list(s, 2);
        drop_about_half(s, *kind);
        collect(s, IN_CYCLE);
        collect(s, IN_MIXED);
        assert_intact(s, *kind);

        drop_about_half(s, *kind);
        run_cycle_to(s, "remark");
        fill_gaps(s, *kind);
        finish_cycle(s);
        assert_intact(s, *kind);

        lull_ref fixed = buffer_at(s, count_of(*kind) / 2);
        lull_pinned *pin = lull_pin(s->m, fixed);
        set_root(s, SUBJECT, fixed);
        drop_about_half(s, *kind);
        collect(s, IN_FULL);
        assert_ptr_equal(rooted(s, SUBJECT), fixed);
        lull_unpin(s->m, pin);
        fill_gaps(s, *kind);
        collect(s, IN_FULL);
        assert_intact(s, *kind);
        assert_list(s, KEPT, length);
        scene_close(s);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH(they_waste_little),
        ON_BOTH(they_survive_every_kind_of_collection),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
