/* The roots that C code registers. It writes a generational one only through the runtime. */
#include "binding.h"
#include <caml/skiplist.h>

static struct skiplist plain = SKIPLIST_STATIC_INITIALIZER, changed = SKIPLIST_STATIC_INITIALIZER,
                       settled = SKIPLIST_STATIC_INITIALIZER;

void caml_register_global_root(value *root) { caml_skiplist_insert(&plain, (uintnat)root, 0); }

void caml_remove_global_root(value *root) { caml_skiplist_remove(&plain, (uintnat)root); }

void caml_register_generational_global_root(value *root) {
    if (is_in_heap(*root)) caml_skiplist_insert(&changed, (uintnat)root, 0);
}

void caml_remove_generational_global_root(value *root) {
    caml_skiplist_remove(&changed, (uintnat)root);
    caml_skiplist_remove(&settled, (uintnat)root);
}

void caml_modify_generational_global_root(value *root, value content) {
    *root = content;
    caml_register_generational_global_root(root);
}

static void move(uintnat root, struct skiplist *from, struct skiplist *to) {
    caml_skiplist_remove(from, root);
    caml_skiplist_insert(to, root, 0);
}

void lull_ocaml_visit_c_roots(const lull_root_visit *visit) {
    bool all = visit->scope == LULL_ALL_ROOTS;
    FOREACH_SKIPLIST_ELEMENT(cell, &plain, show_root(visit, (value *)cell->key))
    FOREACH_SKIPLIST_ELEMENT(cell, &changed, {
        if (!show_root(visit, (value *)cell->key) && !all) move(cell->key, &changed, &settled);
    })
    if (!all) return;
    FOREACH_SKIPLIST_ELEMENT(cell, &settled, {
        if (show_root(visit, (value *)cell->key)) move(cell->key, &settled, &changed);
    })
}
