/* Collecting sooner for what custom blocks hold outside the heap. While such a block is young, its
 * share only brings on a young collection; it counts towards a marking if the block grows old. */
#include "watch_list.h"
#include <caml/custom.h>
#include <caml/signals.h>
#include <string.h>

/* A program that runs this far ahead of a marking waits for it. */
#define URGENT_PRESSURE 3.0
#define WHOLE_SHARE 0x1p40

static watch_list burdens; /* A note is a part of WHOLE_SHARE. */
static double pressure;

void lull_ocaml_add_pressure(double share) {
    pressure += share;
    if (pressure >= 1) caml_request_major_slice();
}

static double share_of(mlsize_t held, mlsize_t limit) {
    return held >= limit ? held > 0 : (double)held / (double)limit;
}

void lull_ocaml_burden(value block, mlsize_t held, mlsize_t limit) {
    if (lull_ocaml.geometry.has_young_generation)
        lull_ocaml_watch(&burdens, (watched){block, (value)(share_of(held, limit) * WHOLE_SHARE)});
    else
        lull_ocaml_add_pressure(share_of(held, limit));
}

static void forget(watched entry) { (void)entry; }

void lull_ocaml_visit_burdens(const lull_root_visit *visit) {
    lull_ocaml_visit_watched(&burdens, visit, forget);
    if (visit->scope == LULL_ALL_ROOTS) return;
    Caml_state->extra_heap_resources_minor = 0;
    size_t old = burdens.settled_objects;
    if (!old) return;
    for (size_t i = 0; i < old; i++)
        lull_ocaml_add_pressure((double)burdens.entries[i].note / WHOLE_SHARE);
    memmove(burdens.entries, burdens.entries + old, (burdens.count - old) * sizeof(watched));
    burdens.count -= old;
    burdens.settled_objects = 0;
}

void lull_ocaml_relieve_pressure(void) {
    if (Caml_state->extra_heap_resources_minor >= 1) {
        Caml_state->extra_heap_resources_minor = 0;
        caml_realloc_custom_table(Caml_state->custom_table);
        if (lull_ocaml.geometry.has_young_generation) lull_ocaml_collect(LULL_COLLECT_YOUNG);
    }
    if (pressure < 1) return;
    if (lull_relieve_pressure(lull_ocaml_suspend(), pressure >= URGENT_PRESSURE)) pressure = 0;
    lull_ocaml_resume();
}

/* The runtime calls this right after it has made the block that holds the resource. */
void caml_adjust_gc_speed(mlsize_t held, mlsize_t limit) {
    value newest = Val_hp(Caml_state->young_ptr);
    if (Caml_state->young_ptr == Caml_state->young_end || Tag_val(newest) != Custom_tag ||
        !Custom_ops_val(newest)->finalize) {
        lull_ocaml_add_pressure(share_of(held, limit));
        return;
    }
    lull_ocaml_burden(newest, held, limit);
    Caml_state->extra_heap_resources_minor += share_of(held, limit);
    if (Caml_state->extra_heap_resources_minor >= 1) caml_request_major_slice();
}

/* Between two markings, such memory may grow by half, and by the size of the heap. */
static mlsize_t dependent_bytes;

void caml_alloc_dependent_memory(mlsize_t bytes) {
    dependent_bytes += bytes;
    lull_ocaml_add_pressure(
        share_of(bytes, dependent_bytes / 2 + Bsize_wsize((mlsize_t)Caml_state->stat_heap_wsz)));
}

void caml_free_dependent_memory(mlsize_t bytes) {
    dependent_bytes -= bytes < dependent_bytes ? bytes : dependent_bytes;
}
