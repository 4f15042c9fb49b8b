/* The figures of Gc. docs/ocaml.md says what each means on lull's heap. */
#include "binding.h"
#include <caml/stack.h>
#include <lull/telemetry.h>
#include <string.h>

uintnat
    caml_allocated_words; /* The runtime adds this to the major words; they are whole already. */
int caml_huge_fallback_count;

static double promoted_words(void) {
    lull_counter counters[LULL_MAX_COUNTERS];
    for (size_t i = lull_counters_read(lull_ocaml.heap, counters); i-- > 0;)
        if (strcmp(counters[i].name, "promoted_bytes") == 0)
            return (double)Wsize_bsize(counters[i].value);
    return 0;
}

void lull_ocaml_publish_statistics(void) {
    lull_stats stats = lull_stats_read(lull_ocaml.heap);
    lull_collection_counts counts = stats.collections;
    Caml_state->stat_promoted_words = promoted_words();
    Caml_state->stat_major_words = Caml_state->stat_promoted_words + lull_ocaml.old_born_words;
    Caml_state->stat_minor_collections =
        (intnat)(counts.young + counts.mixed + counts.full +
                 (lull_ocaml.geometry.has_young_generation ? 0 : counts.concurrent));
    Caml_state->stat_major_collections = (intnat)(counts.concurrent + counts.full);
    Caml_state->stat_heap_chunks = 1;
    Caml_state->stat_heap_wsz = (intnat)Wsize_bsize(stats.committed_bytes);
    if (Caml_state->stat_top_heap_wsz < Caml_state->stat_heap_wsz)
        Caml_state->stat_top_heap_wsz = Caml_state->stat_heap_wsz;
}

double caml_gc_minor_words_unboxed(void) {
    return Caml_state->stat_minor_words + (double)(Caml_state->young_end - Caml_state->young_ptr);
}

value caml_gc_minor_words(value unit) {
    (void)unit;
    return caml_copy_double(caml_gc_minor_words_unboxed());
}

/* A record that starts with the three counts of words, and goes on with `others`. */
static value record_of(const intnat *others, mlsize_t count) {
    CAMLparam0();
    CAMLlocal1(record);
    const double words[] = {caml_gc_minor_words_unboxed(), Caml_state->stat_promoted_words,
                            Caml_state->stat_major_words};
    record = caml_alloc_tuple(3 + count);
    for (mlsize_t i = 0; i < 3 + count; i++)
        Store_field(record, i, i < 3 ? caml_copy_double(words[i]) : Val_long(others[i - 3]));
    CAMLreturn(record);
}

value caml_gc_counters(value unit) {
    (void)unit;
    lull_ocaml_publish_statistics();
    return record_of(NULL, 0);
}

typedef struct occupancy {
    intnat live_words, live_blocks, free_words, free_blocks, largest_free, fragments;
} occupancy;

static value stat_with(occupancy heap) {
    const intnat others[] = {Caml_state->stat_minor_collections,
                             Caml_state->stat_major_collections,
                             Caml_state->stat_heap_wsz,
                             Caml_state->stat_heap_chunks,
                             heap.live_words,
                             heap.live_blocks,
                             heap.free_words,
                             heap.free_blocks,
                             heap.largest_free,
                             heap.fragments,
                             Caml_state->stat_compactions,
                             Caml_state->stat_top_heap_wsz,
                             (intnat)caml_stack_usage(),
                             Caml_state->stat_forced_major_collections};
    return record_of(others, sizeof others / sizeof *others);
}

value caml_gc_quick_stat(value unit) {
    (void)unit;
    lull_ocaml_publish_statistics();
    return stat_with((occupancy){0});
}

value caml_gc_stat(value unit) {
    (void)unit;
    lull_ocaml_publish_statistics();
    lull_ocaml_census live = lull_ocaml_count_reachable();
    intnat block = (intnat)Wsize_bsize(lull_ocaml.geometry.block_bytes);
    intnat used = (intnat)Wsize_bsize(lull_stats_read(lull_ocaml.heap).used_bytes);
    if (used < live.words) used = live.words;
    intnat free = Caml_state->stat_heap_wsz - used;
    return stat_with((occupancy){live.words, live.blocks, free, (free + block - 1) / block,
                                 free < block ? free : block, used - live.words});
}

value caml_get_minor_free(value unit) {
    (void)unit;
    return Val_long(Caml_state->young_ptr - Caml_state->young_alloc_start);
}

value caml_gc_huge_fallback_count(value unit) {
    (void)unit;
    return Val_int(caml_huge_fallback_count);
}

/* lull puts off no work in buckets, and does none ahead. */
value caml_get_major_bucket(value index) {
    if (Long_val(index) < 0) caml_invalid_argument("Gc.get_bucket");
    return Val_long(0);
}

value caml_get_major_credit(value unit) {
    (void)unit;
    return Val_long(0);
}
