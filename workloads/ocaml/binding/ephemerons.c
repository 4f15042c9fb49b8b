/* Weak arrays and ephemerons, which are one kind of block: a weak vector to lull. */
#include "binding.h"
#include <caml/signals.h>
#include <caml/weak.h>
#include <lull/weak_vectors.h>
#include <string.h>

value caml_ephe_none = 0;

static lull_slot *data_slot(value ephemeron) {
    return (lull_slot *)&Field(ephemeron, CAML_EPHE_DATA_OFFSET);
}

static lull_slot *key_slot(value ephemeron, mlsize_t index) {
    return (lull_slot *)&Field(ephemeron, CAML_EPHE_FIRST_KEY + index);
}

static value get(value ephemeron, lull_slot *slot) {
    return (value)lull_weak_get(lull_ocaml.mutator, Hp_val(ephemeron), slot);
}

static void set(value ephemeron, lull_slot *slot, value content) {
    lull_weak_set(lull_ocaml.mutator, Hp_val(ephemeron), slot, (lull_ref)content);
}

static value peek(value ephemeron, lull_slot *slot) {
    return (value)lull_weak_peek(lull_ocaml.mutator, Hp_val(ephemeron), slot);
}

/* Returns false if the original turns out to be dead. */
static bool copy_fields(value copy, value original) {
    bool has_values = Tag_val(original) < No_scan_tag;
    for (mlsize_t i = 0; has_values && i < Wosize_val(original); i++)
        if (!lull_weak_keep(lull_ocaml.mutator, (lull_ref)Field(original, i))) return false;
    if (has_values)
        lull_ocaml_copy(Op_val(copy), Op_val(original), Wosize_val(original));
    else
        memcpy(Op_val(copy), Op_val(original), Bosize_val(original));
    return true;
}

/* The original is not kept alive, so it is read again after the allocation. A custom block is not
 * copied, since both would be finalised. */
static value get_copy(value ephemeron, lull_slot *slot) {
    value original = peek(ephemeron, slot);
    if (!is_in_heap(original) || Tag_val(original) == Custom_tag) return get(ephemeron, slot);
    CAMLparam1(ephemeron);
    ptrdiff_t field = (value *)slot - Op_val(ephemeron);
    value offset = Tag_val(original) == Infix_tag ? (value)Infix_offset_val(original) : 0;
    value copy = lull_ocaml_allocate(
        Make_header(Wosize_val(original - offset), Tag_val(original - offset), 0));
    if (!copy) caml_raise_out_of_memory();
    original = peek(ephemeron, (lull_slot *)&Field(ephemeron, field));
    CAMLreturn(original && copy_fields(copy, original - offset) ? copy + offset : 0);
}

static int deliver(value content, value *result) {
    if (content) *result = content;
    return content != 0;
}

/* The C interface. */

value caml_ephemeron_create(mlsize_t keys) {
    if (keys > CAML_EPHE_MAX_WOSIZE) caml_invalid_argument("Weak.create");
    value ephemeron = lull_ocaml_allocate((CAML_EPHE_FIRST_KEY + keys) << LULL_OCAML_SIZE_SHIFT |
                                          LULL_OCAML_EPHEMERON);
    if (!ephemeron) caml_raise_out_of_memory();
    return ephemeron;
}

mlsize_t caml_ephemeron_num_keys(value ephemeron) {
    return Wosize_val(ephemeron) - CAML_EPHE_FIRST_KEY;
}

int caml_ephemeron_key_is_set(value ephemeron, mlsize_t index) {
    return peek(ephemeron, key_slot(ephemeron, index)) != 0;
}

void caml_ephemeron_set_key(value ephemeron, mlsize_t index, value key) {
    set(ephemeron, key_slot(ephemeron, index), key);
}

void caml_ephemeron_unset_key(value ephemeron, mlsize_t index) {
    set(ephemeron, key_slot(ephemeron, index), 0);
}

int caml_ephemeron_get_key(value ephemeron, mlsize_t index, value *key) {
    return deliver(get(ephemeron, key_slot(ephemeron, index)), key);
}

int caml_ephemeron_get_key_copy(value ephemeron, mlsize_t index, value *key) {
    return deliver(get_copy(ephemeron, key_slot(ephemeron, index)), key);
}

void caml_ephemeron_blit_key(value from, mlsize_t from_first, value to, mlsize_t to_first,
                             mlsize_t count) {
    for (mlsize_t done = 0; done < count; done++) {
        mlsize_t i = to_first < from_first ? done : count - 1 - done;
        lull_weak_copy(lull_ocaml.mutator, Hp_val(to), key_slot(to, to_first + i), Hp_val(from),
                       key_slot(from, from_first + i));
    }
}

int caml_ephemeron_data_is_set(value ephemeron) {
    return peek(ephemeron, data_slot(ephemeron)) != 0;
}

void caml_ephemeron_set_data(value ephemeron, value data) {
    set(ephemeron, data_slot(ephemeron), data);
}

void caml_ephemeron_unset_data(value ephemeron) { set(ephemeron, data_slot(ephemeron), 0); }

int caml_ephemeron_get_data(value ephemeron, value *data) {
    return deliver(get(ephemeron, data_slot(ephemeron)), data);
}

int caml_ephemeron_get_data_copy(value ephemeron, value *data) {
    return deliver(get_copy(ephemeron, data_slot(ephemeron)), data);
}

void caml_ephemeron_blit_data(value from, value to) {
    set(to, data_slot(to), get(from, data_slot(from)));
}

/* The primitives. The library has checked their indices. */

static value option_of(value content) { return content ? caml_alloc_some(content) : Val_none; }

value caml_ephe_create(value keys) {
    return caml_process_pending_actions_with_root(caml_ephemeron_create((mlsize_t)Long_val(keys)));
}

value caml_ephe_check_key(value ephemeron, value index) {
    return Val_bool(caml_ephemeron_key_is_set(ephemeron, Unsigned_long_val(index)));
}

value caml_ephe_set_key(value ephemeron, value index, value key) {
    caml_ephemeron_set_key(ephemeron, Unsigned_long_val(index), key);
    return Val_unit;
}

value caml_ephe_unset_key(value ephemeron, value index) {
    return caml_ephe_set_key(ephemeron, index, 0);
}

value caml_weak_set(value ephemeron, value index, value option) {
    return caml_ephe_set_key(ephemeron, index, Is_some(option) ? Some_val(option) : 0);
}

value caml_ephe_get_key(value ephemeron, value index) {
    return option_of(get(ephemeron, key_slot(ephemeron, Unsigned_long_val(index))));
}

value caml_ephe_get_key_copy(value ephemeron, value index) {
    return option_of(get_copy(ephemeron, key_slot(ephemeron, Unsigned_long_val(index))));
}

value caml_ephe_blit_key(value from, value from_first, value to, value to_first, value count) {
    caml_ephemeron_blit_key(from, Unsigned_long_val(from_first), to, Unsigned_long_val(to_first),
                            Unsigned_long_val(count));
    return Val_unit;
}

value caml_ephe_check_data(value ephemeron) {
    return Val_bool(caml_ephemeron_data_is_set(ephemeron));
}

value caml_ephe_set_data(value ephemeron, value data) {
    caml_ephemeron_set_data(ephemeron, data);
    return Val_unit;
}

value caml_ephe_unset_data(value ephemeron) { return caml_ephe_set_data(ephemeron, 0); }

value caml_ephe_get_data(value ephemeron) {
    return option_of(get(ephemeron, data_slot(ephemeron)));
}

value caml_ephe_get_data_copy(value ephemeron) {
    return option_of(get_copy(ephemeron, data_slot(ephemeron)));
}

value caml_ephe_blit_data(value from, value to) {
    caml_ephemeron_blit_data(from, to);
    return Val_unit;
}

#define SAME_AS(primitive, name)                                                                   \
    extern __typeof__(primitive)(name) __attribute__((alias(#primitive)))
SAME_AS(caml_ephe_create, caml_weak_create);
SAME_AS(caml_ephe_check_key, caml_weak_check);
SAME_AS(caml_ephe_get_key, caml_weak_get);
SAME_AS(caml_ephe_get_key_copy, caml_weak_get_copy);
SAME_AS(caml_ephe_blit_key, caml_weak_blit);
