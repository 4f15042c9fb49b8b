/* lull in place of OCaml's collector. These files define every name that the rest of the runtime
 * takes from the collector's members of libasmrun.a, so the linker leaves those members out.
 *
 * OCaml's threads take turns under one lock, so the whole runtime is one mutator. */
#ifndef LULL_OCAML_BINDING_H
#define LULL_OCAML_BINDING_H

#include <caml/alloc.h>
#include <caml/fail.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <lull/access.h>
#include <lull/heap.h>
#include <lull/host.h>

#pragma GCC visibility push(hidden)

extern struct lull_ocaml {
    lull_mutator *mutator;
    lull_heap *heap;
    lull_heap_geometry geometry;
    bool has_collected;    /* Since the last safepoint ended. */
    bool is_behind;        /* It has allocated where it could not collect. */
    double old_born_words; /* What OCaml counts as allocated in the major heap. */
} lull_ocaml;

LULL_INLINE bool is_in_heap(value v) { return lull_is_object((lull_ref)v); }

/* safepoints.c. Compiled code keeps the span in Caml_state, so these two go around each call of
 * lull's that may be a safepoint. */
lull_mutator *lull_ocaml_suspend(void);
void lull_ocaml_resume(void);
void lull_ocaml_adopt_span(void); /* The part of resuming that runs no finaliser. */
void lull_ocaml_collect(lull_collection collection);
void lull_ocaml_collect_young(void);
void lull_ocaml_request_poll(lull_mutator *m, void *context);

/* allocation.c. The block is zeroed. Returns 0 if there is no memory. */
value lull_ocaml_allocate(header_t header);

/* stores.c */
void lull_ocaml_fill(value *slots, size_t count, value content);
void lull_ocaml_copy(value *to, value *from, size_t count);

/* stacks.c */
void lull_ocaml_visit_stacks(const lull_root_visit *visit);
void lull_ocaml_unsettle_stack(void);
void lull_ocaml_unsettle_all_stacks(void);
void lull_ocaml_guard_stack(void);

/* modules.c and c_roots.c */
void lull_ocaml_visit_modules(const lull_root_visit *visit);
void lull_ocaml_visit_c_roots(const lull_root_visit *visit);

/* finalisers.c */
void lull_ocaml_visit_finalisers(const lull_root_visit *visit);
bool lull_ocaml_has_due_finalisers(void);

/* customs.c */
void lull_ocaml_visit_customs(const lull_root_visit *visit);
void lull_ocaml_watch_custom(value block);
void lull_ocaml_finalise_dead_customs(void);
void lull_ocaml_finalise_all_customs(void);

/* pressure.c. A share of 1 calls for one collection. */
void lull_ocaml_visit_burdens(const lull_root_visit *visit);
void lull_ocaml_burden(value block, mlsize_t held, mlsize_t limit);
void lull_ocaml_add_pressure(double share);
void lull_ocaml_relieve_pressure(void);

/* threads.c */
void lull_ocaml_init_threads(void);

/* settings.c and statistics.c */
void lull_ocaml_init_settings(void);
void lull_ocaml_publish_statistics(void);

/* census.c */
typedef struct lull_ocaml_census {
    intnat words, blocks;
} lull_ocaml_census;

lull_ocaml_census lull_ocaml_count_reachable(void);

/* startup.c */
void lull_ocaml_visit_roots(lull_mutator *m, const lull_root_visit *visit, void *context);
void lull_ocaml_destroy_heap(void);
_Noreturn void lull_ocaml_abort(const char *cause);

/* c_heap.c. Makes room for one more item in an array from malloc, or ends the program. */
void *lull_ocaml_make_room(void *items, size_t count, size_t *capacity, size_t item_bytes);

/* Returns whether the root is changed afterwards. */
LULL_INLINE bool show_root(const lull_root_visit *visit, value *root) {
    return is_in_heap(*root) && visit->visit(visit->context, (lull_slot *)root);
}

#pragma GCC visibility pop

#endif
