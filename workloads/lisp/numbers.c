/* The primitives on integers. */
#include "primitives.h"

LULL_INLINE int64_t checked(const call *c, int64_t n) {
    if (LULL_UNLIKELY(!fits(n))) lisp_fail(c->vm, NULL, "%s: integer overflow", c->name);
    return n;
}

static int64_t divisor(const call *c, int64_t n) {
    if (!n) lisp_fail(c->vm, NULL, "%s: division by zero", c->name);
    return n;
}

LULL_INLINE int64_t combine(const call *c, char operation, int64_t a, int64_t b) {
    switch (operation) {
    case '+': return a + b;
    case '-': return a - b;
    case '*': return __builtin_mul_overflow(a, b, &a) ? INT64_MAX : a;
    default:
        if (a % divisor(c, b)) lisp_fail(c->vm, NULL, "/: there are no fractions; use quotient");
        return a / b;
    }
}

/* A lone argument is combined with the identity, which negates or inverts it. */
LULL_INLINE value reduce(const call *c, char operation, int64_t identity) {
    size_t i = 0;
    int64_t result = c->count > 1 ? integer_argument(c, i++) : identity;
    for (; i < c->count; i++)
        result = checked(c, combine(c, operation, result, integer_argument(c, i)));
    return integer(result);
}

static value add(const call *c) { return reduce(c, '+', 0); }
static value subtract(const call *c) { return reduce(c, '-', 0); }
static value multiply(const call *c) { return reduce(c, '*', 1); }
static value divide(const call *c) { return reduce(c, '/', 1); }

static value quotient(const call *c) {
    int64_t a = integer_argument(c, 0);
    return integer(checked(c, a / divisor(c, integer_argument(c, 1))));
}

static value truncated_remainder(const call *c) {
    int64_t a = integer_argument(c, 0);
    return integer(a % divisor(c, integer_argument(c, 1)));
}

static value modulo(const call *c) {
    int64_t left = integer_of(truncated_remainder(c)), b = integer_argument(c, 1);
    return integer(left && (left < 0) != (b < 0) ? left + b : left);
}

LULL_INLINE value ordered(const call *c, bool if_less, bool if_equal, bool if_greater) {
    bool holds = true;
    int64_t a = integer_argument(c, 0);
    for (size_t i = 1; i < c->count; i++) {
        int64_t b = integer_argument(c, i);
        holds &= (if_less && a < b) || (if_equal && a == b) || (if_greater && a > b);
        a = b;
    }
    return boolean(holds);
}

static value same(const call *c) { return ordered(c, false, true, false); }
static value less(const call *c) { return ordered(c, true, false, false); }
static value greater(const call *c) { return ordered(c, false, false, true); }
static value at_most(const call *c) { return ordered(c, true, true, false); }
static value at_least(const call *c) { return ordered(c, false, true, true); }

PREDICATE(is_number, is_integer(v))

const primitive_spec number_primitives[] = {
    {"+", add, 0, ANY_NUMBER},
    {"-", subtract, 1, ANY_NUMBER},
    {"*", multiply, 0, ANY_NUMBER},
    {"/", divide, 1, ANY_NUMBER},
    {"quotient", quotient, 2, 2},
    {"remainder", truncated_remainder, 2, 2},
    {"modulo", modulo, 2, 2},
    {"=", same, 1, ANY_NUMBER},
    {"<", less, 1, ANY_NUMBER},
    {">", greater, 1, ANY_NUMBER},
    {"<=", at_most, 1, ANY_NUMBER},
    {">=", at_least, 1, ANY_NUMBER},
    {"number?", is_number, 1, 1},
    {"integer?", is_number, 1, 1},
    {0},
};
