/* Images, as a runtime would load one: a ring of objects, built in rooms with no barrier. */
#include "runtime.h"

enum { NODES = 3 };

static value build(const client *self, void *memory, shape form, uint32_t length) {
    object *fresh = format_object(self, memory, layout_for(form, length));
    fresh->length_or_decoy = length;
    return enrol_object(self, fresh, form, length);
}

/* Taking the second room may collect, while the first is half built. */
void load_image(player *self) {
    const client *me = &self->me;
    lull_heap_geometry geometry = lull_geometry_of(me->model->heap);
    size_t node_bytes = bytes_for(me, NODE, 0);
    char *small = lull_room_take(me->m, node_bytes), *large = NULL;
    if (!small) return;
    value ring[NODES + 1];
    size_t count = 0;
    for (; count < NODES; count++) ring[count] = build(me, small + count * node_bytes, NODE, 0);

    uint32_t length = (uint32_t)geometry.largest_small_object / 8 * (1 + roll(self, 3));
    if (!roll(self, 4)) large = lull_room_take(me->m, bytes_for(me, VECTOR, length));
    if (large) ring[count++] = build(me, large, VECTOR, length);
    bool is_wanted = roll(self, 4);
    for (size_t i = 0; i < count; i++) {
        write_slot(me, ring[i], slot_count(me, ring[i]) - 1, ring[(i + 1) % count], BY_INIT);
        is_wanted = is_wanted && may_link(self, ring[i]);
    }

    if (!is_wanted) {
        lull_room_abandon(me->m, small);
        if (large) lull_room_abandon(me->m, large);
        return;
    }
    lull_room_adopt(me->m, small, NODES * node_bytes);
    if (large) lull_room_adopt(me->m, large, bytes_for(me, VECTOR, length));
    if (roll(self, 2))
        put_anywhere(self, ring[0]);
    else
        write_root(self, self->root_count - 1, ring[0]);
}
