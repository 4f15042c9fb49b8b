/* The functions of Gc that ask for a collection, and Memprof, which is refused. */
#include "binding.h"
#include <caml/memprof.h>
#include <caml/signals.h>

/* How much of a marking a slice of no given size stands for. */
#define USUAL_SLICE 0.05

static value run_finalisers(void) {
    caml_process_pending_actions();
    return Val_unit;
}

value caml_gc_minor(value unit) {
    (void)unit;
    lull_ocaml_collect_young();
    return run_finalisers();
}

value caml_gc_major(value unit) {
    (void)unit;
    Caml_state->stat_forced_major_collections++;
    lull_ocaml_collect(LULL_COLLECT_FULL);
    return run_finalisers();
}

/* What was kept for a finaliser takes a second collection. */
value caml_gc_full_major(value unit) {
    lull_ocaml_collect(LULL_COLLECT_FULL);
    if (lull_ocaml_has_due_finalisers()) return caml_gc_major(run_finalisers());
    Caml_state->stat_forced_major_collections++;
    run_finalisers();
    return unit;
}

value caml_gc_compaction(value unit) {
    caml_gc_full_major(unit);
    Caml_state->stat_compactions++;
    return unit;
}

/* lull paces its own cycles, so a slice only brings the next one nearer. */
value caml_gc_major_slice(value words) {
    double share = (double)Long_val(words) / (double)Caml_state->stat_heap_wsz;
    lull_ocaml_add_pressure(share <= 0 ? USUAL_SLICE : share < 1 ? share : 1);
    run_finalisers();
    return Val_long(0);
}

value caml_memprof_start(value rate, value depth, value tracker) {
    (void)rate, (void)depth, (void)tracker;
    caml_failwith("Gc.Memprof.start: Memprof does not work with lull's collectors");
}

value caml_memprof_stop(value unit) {
    (void)unit;
    caml_failwith("Gc.Memprof.stop: not started.");
}

/* The runtime tells the sampler of these, whether it runs or not. */
void caml_memprof_set_suspended(int suspended) { (void)suspended; }
void caml_memprof_track_custom(value block, mlsize_t bytes) { (void)block, (void)bytes; }
