/* Creating the heap when the runtime starts, and destroying it at caml_shutdown. */
#include "binding.h"
#include <caml/gc_ctrl.h>
#include <caml/roots.h>
#include <stdio.h>
#include <stdlib.h>

struct lull_ocaml lull_ocaml;
struct lull_ocaml_range lull_ocaml_range;

void lull_ocaml_visit_roots(lull_mutator *m, const lull_root_visit *visit, void *context) {
    (void)m, (void)context;
    lull_ocaml.has_collected = true;
    lull_ocaml_visit_finalisers(visit);
    if (visit->strength == LULL_STRONG_ROOTS) {
        lull_ocaml_visit_stacks(visit);
        lull_ocaml_visit_modules(visit);
        lull_ocaml_visit_c_roots(visit);
    } else if (visit->strength == LULL_WEAK_ROOTS) {
        lull_ocaml_visit_customs(visit);
        lull_ocaml_visit_burdens(visit);
    }
}

void lull_ocaml_abort(const char *cause) {
    fprintf(stderr, "lull: %s\n", cause);
    abort();
}

_Noreturn static void refuse(const char *cause) {
    fprintf(stderr, "lull: %s\n", cause);
    exit(2);
}

static void create_heap(void) {
    lull_error error;
    lull_heap *heap = lull_heap_create_from_environment("cms", "heap=auto", &error);
    if (!heap) refuse(error.message);
    if (lull_heap_warning(heap)) fprintf(stderr, "lull: %s\n", lull_heap_warning(heap));
    lull_heap_geometry geometry = lull_geometry_of(heap);
    if (geometry.largest_small_object < Bhsize_wosize(Max_young_wosize))
        refuse("OCaml needs a block-size of at least 8K");
    lull_ocaml_range =
        (struct lull_ocaml_range){(uintptr_t)geometry.base, Wsize_bsize(geometry.bytes)};
    lull_heap_set_host(heap, &(lull_host){lull_ocaml_visit_roots, lull_ocaml_request_poll});
    lull_ocaml = (struct lull_ocaml){lull_attach(heap, &error), heap, geometry};
    if (!lull_ocaml.mutator) refuse(error.message);
}

/* The settings come from OCAMLRUNPARAM, and stay where the runtime has put them. */
void caml_init_gc(uintnat minor_words, uintnat heap_words, uintnat increment, uintnat overhead,
                  uintnat max_overhead, uintnat window, uintnat custom_major_ratio,
                  uintnat custom_minor_ratio, uintnat custom_minor_max_bytes, uintnat policy) {
    (void)heap_words, (void)increment, (void)overhead, (void)max_overhead, (void)window;
    (void)minor_words, (void)custom_major_ratio, (void)custom_minor_ratio;
    (void)custom_minor_max_bytes, (void)policy;
    create_heap();
    lull_ocaml_init_settings();
    /* The runtime interrupts compiled code by raising its limit to this. */
    Caml_state->young_alloc_end = (value *)lull_ocaml.geometry.base + lull_ocaml_range.words;
    lull_ocaml_adopt_span();
    lull_ocaml_publish_statistics();
    lull_ocaml_init_threads();
}

/* Detaching may be a safepoint, and the threads' stacks are gone. */
void lull_ocaml_destroy_heap(void) {
    caml_scan_roots_hook = NULL;
    Caml_state->bottom_of_stack = NULL;
    Caml_state->local_roots = NULL;
    lull_detach(lull_ocaml_suspend());
    lull_heap_destroy(lull_ocaml.heap, NULL);
    lull_ocaml.mutator = NULL;
    lull_ocaml_range.words = 0;
}

void caml_finalise_heap(void) {
    lull_ocaml_finalise_all_customs();
    lull_ocaml_destroy_heap();
}
