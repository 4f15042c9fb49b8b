/* Counting what is strongly reachable, for Gc.stat. It is no safepoint, so nothing moves, and a
 * cycle that runs beside it frees nothing that it can reach. */
#include "binding.h"
#include <stdlib.h>

typedef struct walk {
    lull_ocaml_census found;
    uint8_t *seen; /* A bit for each word of the reservation; most pages are never touched. */
    lull_ref *pending;
    size_t count, capacity;
} walk;

static bool reach(void *context, lull_slot *slot) {
    walk *self = context;
    if (!lull_is_object(slot->raw)) return false;
    lull_ref object = lull_object_of(slot->raw);
    size_t word = Wsize_bsize((uintptr_t)object - lull_ocaml_range.start);
    if (self->seen[word / 8] >> word % 8 & 1) return false;
    self->seen[word / 8] |= (uint8_t)(1 << word % 8);
    self->pending =
        lull_ocaml_make_room(self->pending, self->count, &self->capacity, sizeof object);
    self->pending[self->count++] = object;
    return false;
}

lull_ocaml_census lull_ocaml_count_reachable(void) {
    walk self = {.seen = calloc(lull_ocaml_range.words / 8, 1)};
    if (!self.seen) caml_raise_out_of_memory();
    lull_ocaml_visit_roots(lull_ocaml.mutator,
                           &(lull_root_visit){LULL_STRONG_ROOTS, LULL_ALL_ROOTS, reach, &self},
                           NULL);
    while (self.count) {
        value block = Val_hp(self.pending[--self.count]);
        self.found.words += (intnat)Whsize_val(block);
        self.found.blocks++;
        for (mlsize_t i = Tag_val(block) < No_scan_tag ? Wosize_val(block) : 0; i-- > 0;)
            reach(&self, (lull_slot *)&Field(block, i));
    }
    free(self.seen);
    free((void *)self.pending);
    return self.found;
}
