/* How values are represented, made and held. */
#ifndef LULL_LISP_OBJECTS_H
#define LULL_LISP_OBJECTS_H

#include "lisp.h"
#include <string.h>

/* An even immediate is an integer, doubled. The odd ones are these constants. */
#define FALSE lull_immediate(1)
#define TRUE lull_immediate(3)
#define NIL lull_immediate(5)
#define UNSPECIFIED lull_immediate(7)

#define MAX_INTEGER ((INT64_C(1) << 61) - 1)

LULL_INLINE bool fits(int64_t n) { return n >= -MAX_INTEGER - 1 && n <= MAX_INTEGER; }
LULL_INLINE value integer(int64_t n) { return lull_immediate(n * 2); }
LULL_INLINE int64_t integer_of(value v) { return lull_immediate_value(v) >> 1; }
LULL_INLINE bool is_integer(value v) {
    return lull_is_immediate(v) && !(lull_immediate_value(v) & 1);
}
LULL_INLINE value boolean(bool truth) { return truth ? TRUE : FALSE; }

typedef struct pair {
    lull_header header;
    lull_slot car, cdr;
} pair;

/* The reader makes these. To a program they are pairs like any other. */
typedef struct source_pair {
    pair pair;
    uint32_t line; /* On which the car starts. */
} source_pair;

typedef struct vector {
    lull_array_header array;
    lull_slot items[];
} vector;

typedef struct string {
    lull_array_header array;
    char bytes[];
} string;

typedef struct symbol {
    lull_array_header array;
    lull_slot next, global;
    bool assigned; /* Some set! names it. */
    char name[];
} symbol;

typedef struct closure {
    lull_array_header array;
    size_t entry;
    lull_slot captured[];
} closure;

typedef struct primitive {
    lull_header header;
    const primitive_spec *spec;
} primitive;

/* Closures copy the variables that they use, so one that can change is shared through a box. */
typedef struct box {
    lull_header header;
    lull_slot content;
} box;

typedef struct condition {
    lull_header header;
    lull_slot message, irritants;
} condition;

LULL_INLINE bool is(const lisp *vm, value v, kind wanted) {
    return lull_has_type(v, vm->types[wanted]) ||
           (wanted == PAIR && lull_has_type(v, vm->types[SOURCE_PAIR]));
}

LULL_INLINE size_t length_of(value array) { return ((lull_array_header *)array)->length; }
LULL_INLINE value car(lisp *vm, pair *cell) { return lull_load(vm->m, &cell->car); }
LULL_INLINE value cdr(lisp *vm, pair *cell) { return lull_load(vm->m, &cell->cdr); }

LULL_INLINE value item(lisp *vm, vector *all, size_t index) {
    return lull_load(vm->m, &all->items[index]);
}

LULL_INLINE void set_item(lisp *vm, vector *all, size_t index, value v) {
    lull_store(vm->m, all, &all->items[index], v);
}

LULL_INLINE bool is_named(const lisp *vm, value v, const char *name) {
    return is(vm, v, SYMBOL) && length_of(v) == strlen(name) &&
           memcmp(((symbol *)v)->name, name, length_of(v)) == 0;
}

LULL_INLINE value get(const lull_root *root) { return lull_root_get(root); }
LULL_INLINE void set(lisp *vm, lull_root *root, value v) { lull_root_set(vm->m, root, v); }
LULL_INLINE value pop(lisp *vm) { return lull_root_pop(vm->m); }

/* The lowest of the topmost `count` roots. */
LULL_INLINE lull_root *top(const lisp *vm, size_t count) {
    return lull_frame_position(vm->m) - count;
}

LULL_INLINE lull_root *push(lisp *vm, value v) {
    lull_root *root = lull_root_push(vm->m, v);
    if (LULL_UNLIKELY(!root)) lisp_fail(vm, NULL, "stack overflow: the recursion is too deep");
    return root;
}

/* Replaces `root`, and all above it, with `v`. */
LULL_INLINE void leave(lisp *vm, lull_root *root, value v) {
    set(vm, root, v);
    lull_frame_pop(vm->m, root + 1);
}

/* Moves a root along its list. It polls, so any loop around it does. */
LULL_INLINE void advance(lisp *vm, lull_root *list) {
    set(vm, list, cdr(vm, get(list)));
    lull_poll(vm->m);
}

/* Ends the task with an error that no program can catch. */
_Noreturn void lisp_abort(lisp *vm, lull_status status, const char *message) PER_SHAPE(lisp_abort)
    LULL_COLD;

/* For the result of a call on the mutator. */
LULL_INLINE void *or_abort(lisp *vm, void *result) {
    if (LULL_UNLIKELY(!result)) lisp_abort(vm, LULL_OUT_OF_MEMORY, lull_last_error(vm->m)->message);
    return result;
}

LULL_INLINE void *make(lisp *vm, kind what) {
    return or_abort(vm, lull_alloc(vm->m, vm->types[what]));
}

LULL_INLINE void *make_array(lisp *vm, kind what, size_t length) {
    return or_abort(vm, lull_alloc_array(vm->m, vm->types[what], length));
}

/* The pattern of every constructor: allocate first, and only then read the roots. */
LULL_INLINE void *make_pair(lisp *vm, kind what, const lull_root *first, const lull_root *rest) {
    pair *fresh = make(vm, what);
    lull_init(vm->m, fresh, &fresh->car, get(first));
    lull_init(vm->m, fresh, &fresh->cdr, get(rest));
    return fresh;
}

/* Registers the types, and pushes the interpreter's own roots. */
void lisp_open_heap(lisp *vm) PER_SHAPE(lisp_open_heap);

/* Like realloc, for at least `count` elements. */
void *lisp_reserve(lisp *vm, void *array, size_t *capacity, size_t count, size_t element_bytes)
    PER_SHAPE(lisp_reserve);

/* For these two, the bytes must lie outside the heap. */
value lisp_string(lisp *vm, const char *bytes, size_t length) PER_SHAPE(lisp_string);
symbol *lisp_intern(lisp *vm, const char *name, size_t length) PER_SHAPE(lisp_intern);

value lisp_condition(lisp *vm, const lull_root *message, const lull_root *irritants)
    PER_SHAPE(lisp_condition);

/* Replaces the topmost `count` roots with a list of them. */
lull_root *lisp_gather(lisp *vm, size_t count) PER_SHAPE(lisp_gather);

/* -1 unless it is a proper list. */
int64_t lisp_length(lisp *vm, const lull_root *list) PER_SHAPE(lisp_length);

/* NULL unless it is a proper list. */
value lisp_list_to_vector(lisp *vm, const lull_root *list) PER_SHAPE(lisp_list_to_vector);

#endif
