#include <lull/access.h>
#include <lull/arrays.h>
#include <lull/kit/heap.h>

enum { SLOTS_PER_POLL = 1024 };

static lull_slot *element(lull_mutator *m, const lull_root *array, size_t index) {
    lull_ref object = lull_object_of(lull_root_get(array));
    return lull_elements_of(lull_layout_at(lull_heap_of(m), object), object).first + index;
}

void lull_copy_elements(lull_mutator *m, const lull_root *to, size_t to_index,
                        const lull_root *from, size_t from_index, size_t count) {
    for (size_t done = 0; done < count; done += SLOTS_PER_POLL) {
        size_t length = lull_min(count - done, SLOTS_PER_POLL);
        size_t at = to_index > from_index ? count - done - length : done;
        lull_copy(m, lull_root_get(to), element(m, to, to_index + at),
                  element(m, from, from_index + at), length);
        lull_poll(m);
    }
}

void lull_fill_elements(lull_mutator *m, const lull_root *array, size_t index, size_t count,
                        const lull_root *value) {
    for (size_t done = 0; done < count; done += SLOTS_PER_POLL) {
        lull_slot *slots = element(m, array, index + done);
        for (size_t i = 0; i < lull_min(count - done, SLOTS_PER_POLL); i++)
            lull_store(m, lull_root_get(array), &slots[i], lull_root_get(value));
        lull_poll(m);
    }
}
