/* The default model's objects, and its roots, which are on lull's root stack. */
#include "extras.h"
#include "tool/tool.h"

const char check_command[] = "lull check";

enum { WIDE_FILLER = 62 };
enum { NEAR = sizeof(object), FAR = NEAR + WIDE_FILLER * 8, SLOTS = NODE_SLOTS * 8 };
static const size_t near[] = {NEAR, NEAR + 8, NEAR + 16}, far[] = {FAR, FAR + 8, FAR + 16};
const lull_type_spec shape_specs[SHAPES] = {[NODE] = {"node", NEAR + SLOTS, near, NODE_SLOTS},
                                            [WIDE] = {"wide", FAR + SLOTS, far, NODE_SLOTS},
                                            [VECTOR] = {"vector", NEAR, .elements = LULL_REF_ARRAY},
                                            [BLOB] = {"blob", NEAR, .elements = LULL_BYTE_ARRAY}};

void set_up_heap(model *shadow) { shadow->extras = must_allocate(sizeof *shadow->extras); }

void set_up_extras(const client *self) {
    struct extras *extras = extras_of(self);
    for (size_t form = 0; form < SHAPES; form++)
        extras->types[form] =
            must_have((void *)lull_type_register(self->model->heap, &shape_specs[form], NULL));
    extras->weak_table = needed(self, lull_globals_new(self->m, 1));
    lull_store(self->m, NULL, extras->weak_table, needed(self, lull_weak_table_new(self->m)));
}

size_t bytes_for(const client *self, shape form, uint32_t length) {
    return lull_array_bytes(extras_of(self)->types[form], length);
}

object *allocate(const client *self, shape form, uint32_t length) {
    const lull_type *type = extras_of(self)->types[form];
    return form >= VECTOR ? lull_alloc_array(self->m, type, length) : lull_alloc(self->m, type);
}

lull_slot *slot_in(object *holder, shape form, uint32_t index) {
    return &holder->slots[form == WIDE ? WIDE_FILLER + index : index];
}

void initialise(const client *self, lull_ref holder, lull_slot *slot, lull_ref content) {
    lull_init(self->m, holder, slot, content);
}

uint64_t lasting_bits(uint64_t header) { return lull_header_type(header); }
uint32_t identity_hash(const client *self, lull_ref ref) {
    return lull_identity_hash(self->m, ref);
}

void after_attaching(const client *self) { (void)self; }
void before_detaching(const client *self) { (void)self; }

bool stays_attached(const client *self) {
    (void)self;
    return false;
}

void poll_if_asked(const client *self) { lull_poll(self->m); }
lull_root *push_roots(const client *self, uint32_t count) {
    return lull_frame_push(self->m, count);
}
void pop_roots(const client *self, lull_root *first) { lull_frame_pop(self->m, first); }
void set_root(const client *self, lull_root *root, lull_ref ref) {
    lull_root_set(self->m, root, ref);
}
