/* The primitives on strings and symbols, and those for output and errors. */
#include "code.h"
#include "primitives.h"
#include "text.h"

PREDICATE(is_string, is(c->vm, v, STRING))
PREDICATE(is_symbol, is(c->vm, v, SYMBOL))
PREDICATE(is_condition, is(c->vm, v, CONDITION))

/* Leaves all the arguments in the scratch space. */
static void print_arguments(const call *c, style how) {
    c->vm->text_length = 0;
    for (size_t i = 0; i < c->count; i++)
        if (!lisp_print(c->vm, argument(c, i), how)) fail_endless(c);
}

static value joined(const call *c) {
    print_arguments(c, DISPLAY);
    return lisp_string(c->vm, c->vm->text, c->vm->text_length);
}

static value string_append(const call *c) {
    for (size_t i = 0; i < c->count; i++) object_argument(c, i, STRING);
    return joined(c);
}

static value symbol_to_string(const call *c) {
    object_argument(c, 0, SYMBOL);
    return joined(c);
}

static value number_to_string(const call *c) {
    integer_argument(c, 0);
    return joined(c);
}

static value string_to_symbol(const call *c) {
    object_argument(c, 0, STRING);
    print_arguments(c, DISPLAY);
    return lisp_intern(c->vm, c->vm->text, c->vm->text_length);
}

static value string_to_number(const call *c) {
    string *text = object_argument(c, 0, STRING);
    value number = lisp_parse_integer(text->bytes, length_of(text));
    return number ? number : FALSE;
}

static value string_length(const call *c) {
    return integer((int64_t)length_of(object_argument(c, 0, STRING)));
}

static value substring(const call *c) {
    size_t end = length_of(object_argument(c, 0, STRING));
    if (c->count > 2) end = index_argument(c, 2, end + 1);
    size_t start = index_argument(c, 1, end + 1);
    string *fresh = make_array(c->vm, STRING, end - start);
    memcpy(fresh->bytes, ((string *)argument(c, 0))->bytes + start, end - start);
    return fresh;
}

static int string_order(const call *c) {
    string *a = object_argument(c, 0, STRING), *b = object_argument(c, 1, STRING);
    bool shorter = length_of(a) < length_of(b);
    int order = memcmp(a->bytes, b->bytes, length_of(shorter ? a : b));
    return order ? order : (length_of(a) > length_of(b)) - shorter;
}

static value string_same(const call *c) { return boolean(string_order(c) == 0); }
static value string_less(const call *c) { return boolean(string_order(c) < 0); }
static value string_greater(const call *c) { return boolean(string_order(c) > 0); }

static value output(const call *c, style how) {
    print_arguments(c, how);
    c->vm->write(c->vm, c->vm->text, c->vm->text_length);
    return UNSPECIFIED;
}

static value display(const call *c) { return output(c, DISPLAY); }
static value write_datum(const call *c) { return output(c, WRITE); }

static value newline(const call *c) {
    c->vm->write(c->vm, "\n", 1);
    return UNSPECIFIED;
}

static value raise_value(const call *c) { lisp_raise(c->vm, argument(c, 0)); }

static value raise_error(const call *c) {
    lisp_raise(c->vm, lisp_condition(c->vm, c->arguments, lisp_gather(c->vm, c->count - 1)));
}

static value message(const call *c) {
    return lull_load(c->vm->m, &((condition *)object_argument(c, 0, CONDITION))->message);
}

static value irritants(const call *c) {
    return lull_load(c->vm->m, &((condition *)object_argument(c, 0, CONDITION))->irritants);
}

const primitive_spec text_primitives[] = {
    {"string?", is_string, 1, 1},
    {"symbol?", is_symbol, 1, 1},
    {"string-length", string_length, 1, 1},
    {"string-append", string_append, 0, ANY_NUMBER},
    {"substring", substring, 2, 3},
    {"string=?", string_same, 2, 2},
    {"string<?", string_less, 2, 2},
    {"string>?", string_greater, 2, 2},
    {"symbol->string", symbol_to_string, 1, 1},
    {"string->symbol", string_to_symbol, 1, 1},
    {"number->string", number_to_string, 1, 1},
    {"string->number", string_to_number, 1, 1},
    {"display", display, 1, 1},
    {"write", write_datum, 1, 1},
    {"newline", newline, 0, 0},
    {"raise", raise_value, 1, 1},
    {"error", raise_error, 1, ANY_NUMBER},
    {"error?", is_condition, 1, 1},
    {"error-object?", is_condition, 1, 1},
    {"error-object-message", message, 1, 1},
    {"error-object-irritants", irritants, 1, 1},
    {0},
};
