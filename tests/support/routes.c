#include "routes.h"

void route_prepare(scene *s, route way) {
    if (way == BY_INIT) set_root(s, HOLDER, new_large_vector(s));
}

lull_slot *route_put(scene *s, route way, lull_ref value) {
    if (way == BY_HANDLE) return lull_handle_new(s->m, value);
    vector *holder = rooted(s, HOLDER);
    if (way == BY_INIT)
        lull_init(s->m, holder, holder->items, value);
    else
        route_overwrite(s, way, holder, holder->items, value);
    return holder->items;
}

void route_overwrite(scene *s, route way, lull_ref holder, lull_slot *slot, lull_ref value) {
    lull_ref expected = lull_load(s->m, slot);
    switch (way) {
    case BY_SWAP: assert_true(lull_compare_and_swap(s->m, holder, slot, &expected, value)); break;
    case BY_COPY: lull_copy(s->m, holder, slot, &(lull_slot){value}, 1); break;
    case BY_RAW_WRITE: slot->raw = value; break;
    default: lull_store(s->m, holder, slot, value);
    }
}
