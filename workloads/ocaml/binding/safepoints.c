/* Handing the allocation span between lull and compiled code, and passing polls on.
 *
 * Compiled code moves young_ptr down, and calls the runtime once that is below young_limit. To C
 * code the minor heap is what has been allocated since the last safepoint, for which no barrier is
 * needed under any collector. */
#include "binding.h"
#include <caml/memprof.h>
#include <caml/signals.h>
#include <lull/telemetry.h>

value *caml_memprof_young_trigger;

lull_mutator *lull_ocaml_suspend(void) {
    lull_mutator *m = lull_ocaml.mutator;
    Caml_state->stat_minor_words += (double)(Caml_state->young_end - Caml_state->young_ptr);
    Caml_state->young_start = Caml_state->young_end = Caml_state->young_ptr;
    if (m->cursor) m->limit = (char *)Caml_state->young_ptr;
    return m;
}

void lull_ocaml_request_poll(lull_mutator *m, void *context) {
    (void)m, (void)context;
    caml_set_action_pending();
}

/* Lowering the limit may have overwritten a request. The fence pairs with the requester's setting
 * of the poll word, which comes before its stores. */
static void renew_lost_request(void) {
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    if (__atomic_load_n(&lull_ocaml.mutator->poll, __ATOMIC_RELAXED)) caml_set_action_pending();
}

void lull_ocaml_adopt_span(void) {
    const lull_mutator *m = lull_ocaml.mutator;
    char *bottom = m->cursor ? m->cursor : lull_ocaml.geometry.base;
    value *top = (value *)(m->cursor ? m->limit : bottom);
    Caml_state->young_end = Caml_state->young_ptr = top;
    Caml_state->young_start = Caml_state->young_alloc_start = (value *)bottom;
    /* A loop's poll fires at the limit too, so with an empty span it would fire each time round. */
    Caml_state->young_trigger = (value *)((uintptr_t)bottom - 1);
    caml_update_young_limit();
    renew_lost_request();
}

void lull_ocaml_resume(void) {
    lull_ocaml_adopt_span();
    if (LULL_LIKELY(!lull_ocaml.has_collected)) return;
    lull_ocaml.has_collected = false;
    lull_ocaml_publish_statistics();
    lull_ocaml_finalise_dead_customs();
    if (lull_ocaml_has_due_finalisers()) caml_set_action_pending();
}

/* The runtime calls this whenever it has handled its pending actions. */
value caml_memprof_handle_postponed_exn(void) {
    renew_lost_request();
    return Val_unit;
}

void lull_ocaml_collect(lull_collection collection) {
    lull_collect(lull_ocaml_suspend(), collection);
    lull_ocaml_resume();
}

/* Without generations, it takes a whole cycle that begins now to find the dead among the new. */
void lull_ocaml_collect_young(void) {
    lull_mutator *m = lull_ocaml_suspend();
    bool takes_a_cycle = !lull_ocaml.geometry.has_young_generation;
    if (takes_a_cycle) lull_await_cycle(m);
    lull_tenure_nursery(m); /* Collecting it would count as a second minor collection. */
    lull_collect(m, LULL_COLLECT_YOUNG);
    if (takes_a_cycle) lull_await_cycle(m);
    lull_ocaml.has_collected = true;
    lull_ocaml_resume();
}

value caml_check_urgent_gc(value held) {
    CAMLparam1(held);
    if (lull_ocaml.is_behind) {
        lull_ocaml.is_behind = false;
        lull_catch_up(lull_ocaml_suspend());
        lull_ocaml_resume();
    } else if (lull_ocaml.has_collected ||
               __atomic_load_n(&lull_ocaml.mutator->poll, __ATOMIC_RELAXED)) {
        lull_poll(lull_ocaml_suspend());
        lull_ocaml_resume();
    }
    if (Caml_state->requested_minor_gc) {
        Caml_state->requested_minor_gc = 0;
        lull_ocaml_collect_young();
    }
    if (Caml_state->requested_major_slice) {
        Caml_state->requested_major_slice = 0;
        lull_ocaml_relieve_pressure();
    }
    CAMLreturn(held);
}

/* The runtime calls this when young custom blocks hold too much. A C stub calls it to be left with
 * nothing young. */
void caml_minor_collection(void) {
    if (Caml_state->extra_heap_resources_minor > 1) {
        lull_ocaml_relieve_pressure();
        return;
    }
    for (int age = 0; lull_ocaml.geometry.has_young_generation && age <= LULL_OLDEST_AGE; age++)
        lull_ocaml_collect(LULL_COLLECT_YOUNG);
    lull_tenure_nursery(lull_ocaml_suspend());
    lull_ocaml_resume();
}
