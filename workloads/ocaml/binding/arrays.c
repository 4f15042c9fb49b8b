/* The primitives behind Array and Float.Array. The runtime's own skip barriers that lull needs. */
#include "binding.h"
#include <caml/address_class.h>
#include <caml/signals.h>
#include <string.h>

/* Remembering more slots than this costs more than making what they refer to old first. */
enum { MOST_REMEMBERED_SLOTS = 16384 };

int caml_is_double_array(value array) { return Tag_val(array) == Double_array_tag; }

mlsize_t caml_array_length(value array) { return Wosize_val(array); }

static value in_bounds(value array, value index) {
    if ((mlsize_t)Long_val(index) >= Wosize_val(array)) caml_array_bound_error();
    return index;
}

value caml_floatarray_unsafe_get(value array, value index) {
    return caml_copy_double(Double_flat_field(array, Long_val(index)));
}

value caml_floatarray_unsafe_set(value array, value index, value number) {
    Field(array, Long_val(index)) = Field(number, 0);
    return Val_unit;
}

value caml_array_unsafe_get(value array, value index) {
    return caml_is_double_array(array) ? caml_floatarray_unsafe_get(array, index)
                                       : Field(array, Long_val(index));
}

value caml_array_unsafe_set(value array, value index, value element) {
    if (caml_is_double_array(array)) return caml_floatarray_unsafe_set(array, index, element);
    caml_modify(&Field(array, Long_val(index)), element);
    return Val_unit;
}

value caml_floatarray_get(value array, value index) {
    return caml_floatarray_unsafe_get(array, in_bounds(array, index));
}

value caml_floatarray_set(value array, value index, value number) {
    return caml_floatarray_unsafe_set(array, in_bounds(array, index), number);
}

value caml_array_get(value array, value index) {
    return caml_array_unsafe_get(array, in_bounds(array, index));
}

value caml_array_set(value array, value index, value element) {
    return caml_array_unsafe_set(array, in_bounds(array, index), element);
}

value caml_array_get_addr(value array, value index) __attribute__((alias("caml_array_get")));
value caml_array_set_addr(value array, value index, value element)
    __attribute__((alias("caml_array_set")));

static bool is_short(mlsize_t length) { return length <= Max_young_wosize; }

/* A short array's elements are not set, and take plain stores. A long one's are zero. */
static value new_array(mlsize_t length, tag_t tag, const char *maker) {
    if (!length) return Atom(0);
    if (is_short(length)) return caml_alloc_small(length, tag);
    if (length > Max_wosize) caml_invalid_argument(maker);
    value array = lull_ocaml_allocate(Make_header(length, tag, 0));
    if (!array) caml_raise_out_of_memory();
    return array;
}

/* A loop that makes only arrays must still run its signal handlers and finalisers. */
static value finished(value array) { return caml_process_pending_actions_with_root(array); }

value caml_floatarray_create(value length) {
    return finished(new_array((mlsize_t)Long_val(length), Double_array_tag, "Float.Array.create"));
}

value caml_make_float_vect(value length) { return caml_floatarray_create(length); }

static bool is_float(value v) {
    return Is_block(v) && Is_in_value_area(v) && Tag_val(v) == Double_tag;
}

/* On a 64-bit machine an unboxed float takes one field. */
static void fill_plainly(value array, mlsize_t first, mlsize_t count, value bits) {
    for (mlsize_t i = first; i < first + count; i++) Field(array, i) = bits;
}

/* The two are roots. */
static void fill(const value *array, mlsize_t first, mlsize_t count, const value *element) {
    for (int age = 0;
         lull_ocaml.geometry.has_young_generation && count > MOST_REMEMBERED_SLOTS &&
         age <= LULL_OLDEST_AGE && lull_is_young(lull_ocaml.mutator, (lull_ref)*element);
         age++)
        lull_ocaml_collect(LULL_COLLECT_YOUNG);
    lull_ocaml_fill(&Field(*array, first), count, *element);
}

value caml_make_vect(value length, value element) {
    CAMLparam1(element);
    CAMLlocal1(array);
    mlsize_t count = (mlsize_t)Long_val(length);
    bool unboxes = is_float(element);
    array = new_array(count, unboxes ? Double_array_tag : 0, "Array.make");
    if (unboxes || is_short(count) || Is_long(element))
        fill_plainly(array, 0, count, unboxes ? Field(element, 0) : element);
    else
        fill(&array, 0, count, &element);
    CAMLreturn(finished(array));
}

value caml_array_fill(value array, value first, value count, value element) {
    CAMLparam2(array, element);
    if (caml_is_double_array(array))
        fill_plainly(array, Unsigned_long_val(first), Unsigned_long_val(count), Field(element, 0));
    else
        fill(&array, Unsigned_long_val(first), Unsigned_long_val(count), &element);
    CAMLreturn(caml_check_urgent_gc(Val_unit));
}

/* An array literal whose elements turn out to be floats is unboxed. */
value caml_make_array(value boxed) {
    mlsize_t count = Wosize_val(boxed);
    if (!count || !is_float(Field(boxed, 0))) return boxed;
    CAMLparam1(boxed);
    value array = new_array(count, Double_array_tag, "Array.make");
    for (mlsize_t i = 0; i < count; i++) Field(array, i) = Field(Field(boxed, i), 0);
    CAMLreturn(finished(array));
}

value caml_floatarray_blit(value from, value from_first, value to, value to_first, value count) {
    memmove(&Field(to, Long_val(to_first)), &Field(from, Long_val(from_first)),
            Bsize_wsize(Unsigned_long_val(count)));
    return Val_unit;
}

value caml_array_blit(value from, value from_first, value to, value to_first, value count) {
    if (caml_is_double_array(to))
        return caml_floatarray_blit(from, from_first, to, to_first, count);
    lull_ocaml_copy(&Field(to, Long_val(to_first)), &Field(from, Long_val(from_first)),
                    Unsigned_long_val(count));
    return caml_something_to_do ? caml_check_urgent_gc(Val_unit) : Val_unit;
}

/* Returns where the next elements of the new array go. */
static mlsize_t put(value array, mlsize_t at, value *elements, mlsize_t count) {
    if (is_short(Wosize_val(array)) || caml_is_double_array(array))
        memcpy(&Field(array, at), elements, Bsize_wsize(count));
    else
        lull_ocaml_copy(&Field(array, at), elements, count);
    return at + count;
}

/* An empty array has the tag 0, whatever its type. */
static tag_t tag_with(tag_t tag, value part) {
    return caml_is_double_array(part) ? Double_array_tag : tag;
}

value caml_array_sub(value from, value first, value count) {
    CAMLparam1(from);
    value array = new_array(Unsigned_long_val(count), tag_with(0, from), "Array.concat");
    put(array, 0, &Field(from, Long_val(first)), Unsigned_long_val(count));
    CAMLreturn(finished(array));
}

value caml_array_append(value left, value right) {
    CAMLparam2(left, right);
    value array = new_array(Wosize_val(left) + Wosize_val(right),
                            tag_with(tag_with(0, left), right), "Array.concat");
    put(array, put(array, 0, Op_val(left), Wosize_val(left)), Op_val(right), Wosize_val(right));
    CAMLreturn(finished(array));
}

value caml_array_concat(value parts) {
    CAMLparam1(parts);
    mlsize_t length = 0, at = 0;
    tag_t tag = 0;
    for (value rest = parts; rest != Val_emptylist && length <= Max_wosize; rest = Field(rest, 1)) {
        length += Wosize_val(Field(rest, 0));
        tag = tag_with(tag, Field(rest, 0));
    }
    value array = new_array(length, tag, "Array.concat");
    for (value rest = parts; rest != Val_emptylist; rest = Field(rest, 1))
        at = put(array, at, Op_val(Field(rest, 0)), Wosize_val(Field(rest, 0)));
    CAMLreturn(finished(array));
}
