/* What primitives share: checked arguments. */
#ifndef LULL_LISP_PRIMITIVES_H
#define LULL_LISP_PRIMITIVES_H

#include "objects.h"

extern const primitive_spec number_primitives[] PER_SHAPE(lisp_number_primitives);
extern const primitive_spec data_primitives[] PER_SHAPE(lisp_data_primitives);
extern const primitive_spec text_primitives[] PER_SHAPE(lisp_text_primitives);

LULL_INLINE value argument(const call *c, size_t i) { return get(&c->arguments[i]); }

LULL_INLINE value expect(const call *c, size_t i, bool suits, const char *wanted) {
    if (LULL_UNLIKELY(!suits))
        lisp_fail(c->vm, argument(c, i), "%s: expected %s, but got", c->name, wanted);
    return argument(c, i);
}

LULL_INLINE void *object_argument(const call *c, size_t i, kind wanted) {
    static const char *const names[KINDS] = {[PAIR] = "a pair",
                                             [VECTOR] = "a vector",
                                             [STRING] = "a string",
                                             [SYMBOL] = "a symbol",
                                             [CONDITION] = "an error object"};
    return expect(c, i, is(c->vm, argument(c, i), wanted), names[wanted]);
}

LULL_INLINE int64_t integer_argument(const call *c, size_t i) {
    return integer_of(expect(c, i, is_integer(argument(c, i)), "an integer"));
}

/* At least 0, and below `bound`. */
LULL_INLINE size_t index_argument(const call *c, size_t i, size_t bound) {
    size_t index = (size_t)integer_argument(c, i);
    if (LULL_UNLIKELY(index >= bound))
        lisp_fail(c->vm, argument(c, i), "%s: out of range:", c->name);
    return index;
}

LULL_INLINE _Noreturn void fail_endless(const call *c) {
    lisp_fail(c->vm, NULL, "%s: the data is circular, too large or too deeply nested", c->name);
}

/* Defines a primitive that tests its one argument, `v`. */
#define PREDICATE(name, test)                                                                      \
    static value name(const call *c) {                                                             \
        value v = argument(c, 0);                                                                  \
        return boolean(test);                                                                      \
    }

#endif
