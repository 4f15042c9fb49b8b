/* The compactor on random heaps, against a model of what they hold. */
#include "support/shapes.h"
#include <lull/kit/bump.h>
#include <lull/kit/compactor.h>
#include <stdio.h>

enum { OBJECTS = 600, ROUNDS = 5, MOST_PINS = 6, LINKS = 4, HEAPS = SANITIZED ? 4 : 32 };

typedef struct sliding {
    lull_bump_space space;
    lull_marker marker;
    lull_compactor compactor;
    unsigned dead_wood;
} sliding;

static bool start(lull_heap *heap, lull_error *error) {
    (void)error;
    sliding *gc = heap->state;
    return lull_marker_init(&gc->marker, heap) && lull_compactor_init(&gc->compactor, &gc->marker);
}

static lull_span refill(lull_heap *heap, size_t min_bytes, size_t max_bytes) {
    return lull_bump_refill(heap->state, heap, min_bytes, max_bytes);
}

static void compact(lull_pause *pause, lull_collection collection) {
    (void)collection;
    sliding *gc = pause->heap->state;
    gc->space.open = (lull_span){0};
    lull_compact_loosely(&gc->compactor, pause, gc->dead_wood);
}

static const lull_option options[] = {LULL_MARKER_OPTIONS(sliding), {0}};
static const lull_collector slider = {
    LULL_THIS_VERSION,  .name = "slider", .reclaims_within = 1, .state_bytes = sizeof(sliding),
    .options = options, .start = start,   .refill = refill,     .collect = compact};

/* Entry i describes item i of the vector in KEPT. */
typedef struct entry {
    const lull_type *type;
    size_t length, links[LINKS];
    char *address;
} entry;

static lull_ref item(scene *s, vector *v, size_t index) {
    return lull_load(s->m, &v->items[index]);
}
static lull_ref kept(scene *s, size_t index) { return item(s, rooted(s, KEPT), index); }

static void keep(scene *s, size_t index, lull_ref object) {
    vector *all = rooted(s, KEPT);
    lull_store(s->m, all, &all->items[index], object);
}

/* Links are spread from a vector's first slot to its last. */
static size_t slot_of(const entry *e, size_t link) { return link * (e->length - 1) / (LINKS - 1); }

static size_t random_bytes(scene *s) {
    uint64_t draw = random_between(&s->random, 0, 99);
    size_t block = s->heap->blocks.size;
    return random_between(&s->random, 8 * LINKS,
                          draw < 2    ? 3 * block
                          : draw < 15 ? block / 2
                                      : 200);
}

static void renew(scene *s, entry *model, uint64_t percent) {
    for (size_t i = 0; i < OBJECTS; i++) {
        if (random_between(&s->random, 1, 100) > percent) continue;
        bool has_links = lull_random(&s->random) % 2;
        model[i] = (entry){has_links ? s->vector : s->blob, random_bytes(s) / (has_links ? 8 : 1)};
        keep(s, i,
             has_links ? (lull_ref)new_vector(s, model[i].length) : new_blob(s, model[i].length));
    }
    for (size_t i = 0; i < OBJECTS; i++) {
        vector *v = kept(s, i);
        model[i].address = (char *)v;
        for (size_t link = 0; model[i].type == s->vector && link < LINKS; link++) {
            model[i].links[link] = random_between(&s->random, 0, OBJECTS - 1);
            lull_store(s->m, v, &v->items[slot_of(&model[i], link)], kept(s, model[i].links[link]));
        }
    }
}

static void assert_as_modelled(scene *s, const entry *model) {
    size_t live = lull_size_at(s->heap, rooted(s, KEPT));
    for (size_t i = 0; i < OBJECTS; i++) {
        vector *v = kept(s, i);
        assert_ptr_equal(lull_type_of(s->m, v), model[i].type);
        assert_int_equal(v->header.length, model[i].length);
        assert_true((char *)v <= model[i].address);
        if (model[i].type == s->blob) assert_true(blob_is_intact(kept(s, i)));
        for (size_t link = 0; model[i].type == s->vector && link < LINKS; link++)
            assert_ptr_equal(item(s, v, slot_of(&model[i], link)), kept(s, model[i].links[link]));
        live += lull_size_at(s->heap, v);
    }
    assert_int_equal(lull_stats_read(s->heap).live_bytes, live);
}

static void assert_no_gap_between_blocks(const lull_blocks *blocks) {
    size_t used = (blocks->capacity - lull_free_bytes(blocks)) >> blocks->shift;
    for (uint32_t index = 0; index < used; index++) assert_true(lull_kind_of(blocks, index));
}

static void compact_with_pins(scene *s, const entry *model, size_t count) {
    lull_pinned *pins[MOST_PINS];
    size_t pinned[MOST_PINS];
    for (size_t i = 0; i < count; i++) {
        pinned[i] = random_between(&s->random, 0, OBJECTS - 1);
        pins[i] = lull_pin(s->m, kept(s, pinned[i]));
    }
    collect(s, IN_FULL);
    for (size_t i = 0; i < count; i++) {
        assert_ptr_equal(kept(s, pinned[i]), model[pinned[i]].address);
        lull_unpin(s->m, pins[i]);
    }
}

static void random_heaps_keep_their_contents(void **state) {
    (void)state;
    uint64_t random = test_seed();
    for (unsigned heap = 0; heap < HEAPS; heap++) {
        char chosen[64];
        snprintf(chosen, sizeof chosen, "workers=%u block-size=%uk", 1 + heap % 4,
                 4U << random_between(&random, 0, 2));
        scene *s = scene_open_bare(&slider, "heap=8m verify poison step-size=16", chosen);
        s->random = lull_random(&random);
        sliding *gc = s->heap->state;
        entry model[OBJECTS];
        set_root(s, KEPT, new_vector(s, OBJECTS));
        for (unsigned round = 0; round < ROUNDS; round++) {
            renew(s, model, round ? random_between(&random, 0, 100) : 100);
            size_t pins = lull_random(&random) % 2 * random_between(&random, 1, MOST_PINS);
            gc->dead_wood = (unsigned)(lull_random(&random) % 2 * random_between(&random, 1, 50));
            compact_with_pins(s, model, pins);
            assert_as_modelled(s, model);
            if (!pins && !gc->dead_wood) assert_no_gap_between_blocks(&s->heap->blocks);
        }
        scene_close(s);
    }
}

static void dead_wood_spares_a_dense_heap_the_move(void **state) {
    (void)state;
    scene *s = scene_open_bare(&slider, "heap=4m verify", "");
    make_garbage(s, 1000);
    assert_true(list_grow(s, KEPT, 10000));
    node *middle = rooted(s, KEPT);
    while (middle->id > 5000) middle = list_next(s, middle);
    set_root(s, SUBJECT, middle);
    for (int thorough = 0; thorough <= 1; thorough++) {
        ((sliding *)s->heap->state)->dead_wood = thorough ? 0 : 12;
        collect(s, IN_FULL);
        assert_int_equal(rooted(s, SUBJECT) != middle, thorough);
        assert_list(s, KEPT, 10000);
    }
    scene_close(s);
}

static void markcompact_keeps_allocation_order(void **state) {
    (void)state;
    scene *s = scene_open_bare(named("markcompact"), "heap=512k workers=3 verify poison", "");
    while (collections(s).full < 8) {
        assert_true(list_grow(s, KEPT, random_between(&s->random, 1, 5)));
        bool large = random_between(&s->random, 0, 50) == 0;
        set_root(s, SCRATCH, new_blob(s, large ? 20000 : random_between(&s->random, 0, 3000)));
    }
    for (node *n = rooted(s, KEPT); n; n = list_next(s, n))
        assert_true((uintptr_t)list_next(s, n) < (uintptr_t)n);
    scene_close(s);
}

static scene *with_scattered_list(const char *workers) {
    scene *s = scene_open_bare(named("markcompact"), "heap=8m block-size=4k verify", workers);
    while (lull_stats_read(s->heap).allocated_bytes < 7 * LULL_MIB) {
        assert_true(list_grow(s, KEPT, 3));
        new_blob(s, 200);
    }
    return s;
}

/* Workers plan a segment each, which wastes half a block for each. Slivers differ by chance. */
static void what_fits_after_one_workers_compaction_fits_after_several(void **state) {
    (void)state;
    scene *s = with_scattered_list("workers=1");
    lull_collect(s->m, LULL_COLLECT_FULL);
    size_t room = lull_free_bytes(&s->heap->blocks) - 2 * s->heap->blocks.size;
    scene_close(s);
    s = with_scattered_list("workers=3");
    if (!lull_alloc_array(s->m, s->blob, room)) fail_msg("%s", lull_last_error(s->m)->message);
    scene_close(s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_heaps_keep_their_contents),
        cmocka_unit_test(dead_wood_spares_a_dense_heap_the_move),
        cmocka_unit_test(what_fits_after_one_workers_compaction_fits_after_several),
        cmocka_unit_test(markcompact_keeps_allocation_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
