/* From values to text. */
#include "text.h"
#include <inttypes.h>

bool lisp_append(lisp *vm, const char *bytes, size_t length) {
    if (length > MAX_TEXT - vm->text_length) return false;
    vm->text = lisp_reserve(vm, vm->text, &vm->text_capacity, vm->text_length + length, 1);
    memcpy(vm->text + vm->text_length, bytes, length);
    vm->text_length += length;
    return true;
}

static bool put(lisp *vm, const char *text) { return lisp_append(vm, text, strlen(text)); }

static bool print_integer(lisp *vm, int64_t n) {
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRId64, n);
    return put(vm, digits);
}

static bool print_quoted(lisp *vm, const lull_root *text) {
    static const char escaped[] = ESCAPED_BYTES;
    bool ok = put(vm, "\"");
    for (size_t i = 0; ok && i < length_of(get(text)); i++, lull_poll(vm->m)) {
        char byte = ((string *)get(text))->bytes[i];
        const char *special = memchr(escaped, byte, sizeof escaped - 1);
        ok = special ? put(vm, "\\") && lisp_append(vm, &ESCAPE_LETTERS[special - escaped], 1)
                     : lisp_append(vm, &byte, 1);
    }
    return ok && put(vm, "\"");
}

static bool print(lisp *vm, value v, style how, unsigned depth);

static bool print_list(lisp *vm, lull_root *at, style how, unsigned depth) {
    for (const char *gap = ""; is(vm, get(at), PAIR); gap = " ", advance(vm, at))
        if (!put(vm, gap) || !print(vm, car(vm, get(at)), how, depth + 1)) return false;
    return get(at) == NIL || (put(vm, " . ") && print(vm, get(at), how, depth + 1));
}

static bool print_vector(lisp *vm, const lull_root *all, style how, unsigned depth) {
    for (size_t i = 0; i < length_of(get(all)); i++, lull_poll(vm->m))
        if (!put(vm, i ? " " : "") || !print(vm, item(vm, get(all), i), how, depth + 1))
            return false;
    return true;
}

static bool print_condition(lisp *vm, const lull_root *held, unsigned depth) {
    if (!print(vm, lull_load(vm->m, &((condition *)get(held))->message), DISPLAY, depth + 1))
        return false;
    lull_root *irritants = push(vm, lull_load(vm->m, &((condition *)get(held))->irritants));
    return get(irritants) == NIL || (put(vm, " ") && print_list(vm, irritants, WRITE, depth));
}

static bool print_held(lisp *vm, lull_root *held, style how, unsigned depth) {
    value v = get(held);
    if (is_integer(v)) return print_integer(vm, integer_of(v));
    if (v == TRUE) return put(vm, "#t");
    if (v == FALSE) return put(vm, "#f");
    if (v == UNSPECIFIED) return put(vm, "#<unspecified>");
    if (v == NIL || is(vm, v, PAIR))
        return put(vm, "(") && print_list(vm, held, how, depth) && put(vm, ")");
    if (is(vm, v, VECTOR))
        return put(vm, "#(") && print_vector(vm, held, how, depth) && put(vm, ")");
    if (is(vm, v, CONDITION))
        return put(vm, "#<error ") && print_condition(vm, held, depth) && put(vm, ">");
    if (is(vm, v, SYMBOL)) return lisp_append(vm, ((symbol *)v)->name, length_of(v));
    if (!is(vm, v, STRING)) return put(vm, "#<procedure>");
    return how == WRITE ? print_quoted(vm, held)
                        : lisp_append(vm, ((string *)v)->bytes, length_of(v));
}

static bool print(lisp *vm, value v, style how, unsigned depth) {
    lull_root *held = push(vm, v);
    bool ok = depth <= MAX_NESTING && print_held(vm, held, how, depth);
    lull_frame_pop(vm->m, held);
    return ok;
}

bool lisp_print(lisp *vm, value v, style how) { return print(vm, v, how, 0); }

bool lisp_print_error(lisp *vm) {
    const char *message = vm->cause.message;
    value raised = vm->raised ? get(vm->raised) : NULL;
    if (!raised) return put(vm, message);
    if (!*message && is(vm, raised, CONDITION)) return print_condition(vm, vm->raised, 0);
    return put(vm, *message ? message : "uncaught exception:") && put(vm, " ") &&
           lisp_print(vm, raised, WRITE);
}
