/* What the hard shapes share: small objects that live long enough to grow old, and then die. */
#ifndef LULL_WORKLOADS_HARD_H
#define LULL_WORKLOADS_HARD_H

#include "common.h"

typedef struct item {
    lull_header header;
    lull_slot link;
    uint64_t id, filler[5];
} item;

LULL_INLINE const lull_type *define_item(lull_instance *run) {
    return DEFINE(run, item, offsetof(item, link));
}

LULL_INLINE item *new_item(lull_instance *run, const lull_type *type, uint64_t id) {
    item *fresh = new_object(run, type);
    fresh->id = id;
    return fresh;
}

LULL_INLINE uint64_t id_of_item(const item *found) { return found ? found->id : 0; }

/* A table of items, filled. */
LULL_INLINE lull_root *hold_items(lull_instance *run, const lull_type *type, size_t count) {
    lull_root *items = hold(run, new_array(run, define_table(run), count));
    for (size_t index = 0; index < count; index++)
        table_set(run, items, index, new_item(run, type, index));
    return items;
}

/* Returns the new item. */
LULL_INLINE item *replace_item(lull_instance *run, const lull_type *type, const lull_root *items,
                               uint64_t id) {
    size_t index = below(run, ((table *)lull_root_get(items))->array.length);
    fold(run, id_of_item(table_get(run, items, index)));
    item *fresh = new_item(run, type, id);
    table_set(run, items, index, fresh);
    return fresh;
}

#endif
