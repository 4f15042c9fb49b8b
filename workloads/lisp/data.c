/* The primitives on pairs, lists and vectors, and those that compare and classify. */
#include "primitives.h"

PREDICATE(is_false, v == FALSE)
PREDICATE(is_boolean, v == FALSE || v == TRUE)
PREDICATE(is_null, v == NIL)
PREDICATE(is_pair, is(c->vm, v, PAIR))
PREDICATE(is_vector, is(c->vm, v, VECTOR))
PREDICATE(is_procedure, is(c->vm, v, CLOSURE) || is(c->vm, v, PRIMITIVE))
PREDICATE(is_eq, v == argument(c, 1))

static bool equal(const call *c, value a, value b, unsigned depth, size_t *steps);

/* Of the two values in `both`, which are not the same one. */
static bool equal_parts(const call *c, lull_root *both, unsigned depth, size_t *steps) {
    lisp *vm = c->vm;
    lull_root *a = &both[0], *b = &both[1];
    for (; get(a) != get(b) && is(vm, get(a), PAIR) && is(vm, get(b), PAIR);
         advance(vm, a), advance(vm, b))
        if (!equal(c, car(vm, get(a)), car(vm, get(b)), depth + 1, steps)) return false;
    if (get(a) == get(b)) return true;

    kind array = is(vm, get(a), STRING) ? STRING : VECTOR;
    if (!is(vm, get(a), array) || !is(vm, get(b), array)) return false;
    size_t length = length_of(get(a));
    if (length != length_of(get(b))) return false;
    if (array == STRING)
        return memcmp(((string *)get(a))->bytes, ((string *)get(b))->bytes, length) == 0;
    for (size_t i = 0; i < length; i++, lull_poll(vm->m))
        if (!equal(c, item(vm, get(a), i), item(vm, get(b), i), depth + 1, steps)) return false;
    return true;
}

static void count_step(const call *c, unsigned depth, size_t *steps) {
    if (depth > MAX_NESTING || ++*steps > MAX_WALK) fail_endless(c);
}

static bool equal(const call *c, value a, value b, unsigned depth, size_t *steps) {
    count_step(c, depth, steps);
    if (a == b || !lull_is_object(a)) return a == b;
    lull_root *both = push(c->vm, a);
    push(c->vm, b);
    bool same = equal_parts(c, both, depth, steps);
    lull_frame_pop(c->vm->m, both);
    return same;
}

PREDICATE(is_equal, equal(c, v, argument(c, 1), 0, &(size_t){0}))

static value cons(const call *c) {
    return make_pair(c->vm, PAIR, &c->arguments[0], &c->arguments[1]);
}
static value pair_car(const call *c) { return car(c->vm, object_argument(c, 0, PAIR)); }
static value pair_cdr(const call *c) { return cdr(c->vm, object_argument(c, 0, PAIR)); }

/* cadr and its kin, whose names spell the path. */
static value follow_path(const call *c) {
    value at = argument(c, 0);
    for (size_t i = strlen(c->name) - 2; i; i--) {
        expect(c, 0, is(c->vm, at, PAIR), "pairs all along its path");
        at = c->name[i] == 'a' ? car(c->vm, at) : cdr(c->vm, at);
    }
    return at;
}

static value set_car(const call *c) {
    pair *cell = object_argument(c, 0, PAIR);
    lull_store(c->vm->m, cell, &cell->car, argument(c, 1));
    return UNSPECIFIED;
}

static value set_cdr(const call *c) {
    pair *cell = object_argument(c, 0, PAIR);
    lull_store(c->vm->m, cell, &cell->cdr, argument(c, 1));
    return UNSPECIFIED;
}

static value list(const call *c) { return get(lisp_gather(c->vm, c->count)); }
static value is_list(const call *c) { return boolean(lisp_length(c->vm, c->arguments) >= 0); }

static value list_length(const call *c) {
    int64_t length = lisp_length(c->vm, c->arguments);
    expect(c, 0, length >= 0, "a list");
    return integer(length);
}

/* With a second argument, that is the result's tail. */
static value reverse(const call *c) {
    lisp *vm = c->vm;
    list_length(c);
    lull_root *result = push(vm, c->count > 1 ? argument(c, 1) : NIL), *element = push(vm, NULL);
    for (lull_root *at = c->arguments; get(at) != NIL; advance(vm, at)) {
        set(vm, element, car(vm, get(at)));
        set(vm, result, make_pair(vm, PAIR, element, result));
    }
    return get(result);
}

static value search(const call *c, bool keyed, bool by_content) {
    lisp *vm = c->vm;
    size_t steps = 0;
    lull_root *at = push(vm, argument(c, 1));
    for (; get(at) != NIL; advance(vm, at)) {
        count_step(c, 0, &steps);
        expect(c, 1, is(vm, get(at), PAIR), "a list");
        value key = car(vm, get(at));
        expect(c, 1, !keyed || is(vm, key, PAIR), "a list of pairs");
        if (keyed) key = car(vm, key);
        if (by_content ? equal(c, argument(c, 0), key, 0, &steps) : argument(c, 0) == key)
            return keyed ? car(vm, get(at)) : get(at);
    }
    return FALSE;
}

static value memq(const call *c) { return search(c, false, false); }
static value member(const call *c) { return search(c, false, true); }
static value assq(const call *c) { return search(c, true, false); }
static value assoc(const call *c) { return search(c, true, true); }

static value make_vector(const call *c) {
    lisp *vm = c->vm;
    size_t length = index_argument(c, 0, (size_t)MAX_INTEGER + 1);
    if (c->count == 1) push(vm, integer(0));
    lull_root *fresh = push(vm, make_array(vm, VECTOR, length));
    /* lull_init would not do: the loop polls. */
    for (size_t i = 0; i < length; i++, lull_poll(vm->m))
        set_item(vm, get(fresh), i, argument(c, 1));
    return get(fresh);
}

static value vector_of(const call *c) {
    vector *fresh = make_array(c->vm, VECTOR, c->count);
    for (size_t i = 0; i < c->count; i++)
        lull_init(c->vm->m, fresh, &fresh->items[i], argument(c, i));
    return fresh;
}

static value list_to_vector(const call *c) {
    value fresh = lisp_list_to_vector(c->vm, c->arguments);
    expect(c, 0, fresh, "a list");
    return fresh;
}

static value vector_length(const call *c) {
    return integer((int64_t)length_of(object_argument(c, 0, VECTOR)));
}

static value vector_ref(const call *c) {
    vector *all = object_argument(c, 0, VECTOR);
    return item(c->vm, all, index_argument(c, 1, length_of(all)));
}

static value vector_set(const call *c) {
    vector *all = object_argument(c, 0, VECTOR);
    set_item(c->vm, all, index_argument(c, 1, length_of(all)), argument(c, 2));
    return UNSPECIFIED;
}

const primitive_spec data_primitives[] = {
    {"not", is_false, 1, 1},
    {"boolean?", is_boolean, 1, 1},
    {"null?", is_null, 1, 1},
    {"pair?", is_pair, 1, 1},
    {"list?", is_list, 1, 1},
    {"vector?", is_vector, 1, 1},
    {"procedure?", is_procedure, 1, 1},
    {"eq?", is_eq, 2, 2},
    {"eqv?", is_eq, 2, 2},
    {"equal?", is_equal, 2, 2},
    {"apply", NULL, 2, ANY_NUMBER},
    {"cons", cons, 2, 2},
    {"car", pair_car, 1, 1},
    {"cdr", pair_cdr, 1, 1},
    {"caar", follow_path, 1, 1},
    {"cadr", follow_path, 1, 1},
    {"cdar", follow_path, 1, 1},
    {"cddr", follow_path, 1, 1},
    {"caaar", follow_path, 1, 1},
    {"caadr", follow_path, 1, 1},
    {"cadar", follow_path, 1, 1},
    {"caddr", follow_path, 1, 1},
    {"cdaar", follow_path, 1, 1},
    {"cdadr", follow_path, 1, 1},
    {"cddar", follow_path, 1, 1},
    {"cdddr", follow_path, 1, 1},
    {"cadddr", follow_path, 1, 1},
    {"set-car!", set_car, 2, 2},
    {"set-cdr!", set_cdr, 2, 2},
    {"list", list, 0, ANY_NUMBER},
    {"length", list_length, 1, 1},
    {"reverse", reverse, 1, 1},
    {"append-reverse", reverse, 2, 2},
    {"memq", memq, 2, 2},
    {"memv", memq, 2, 2},
    {"member", member, 2, 2},
    {"assq", assq, 2, 2},
    {"assv", assq, 2, 2},
    {"assoc", assoc, 2, 2},
    {"make-vector", make_vector, 1, 2},
    {"vector", vector_of, 0, ANY_NUMBER},
    {"list->vector", list_to_vector, 1, 1},
    {"vector-length", vector_length, 1, 1},
    {"vector-ref", vector_ref, 2, 2},
    {"vector-set!", vector_set, 3, 3},
    {0},
};
