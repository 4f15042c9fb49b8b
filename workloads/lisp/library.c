/* Opening and closing an interpreter, and the standard procedures that are written in Lisp. */
#include "code.h"
#include "primitives.h"
#include <stdlib.h>

static const char prelude[] =
    "(define (zero? n) (= n 0))\n"
    "(define (positive? n) (> n 0))\n"
    "(define (negative? n) (< n 0))\n"
    "(define (even? n) (= (remainder n 2) 0))\n"
    "(define (odd? n) (not (even? n)))\n"
    "(define (abs n) (if (< n 0) (- n) n))\n"
    "(define (min n . more) (fold-left (lambda (a b) (if (< b a) b a)) n more))\n"
    "(define (max n . more) (fold-left (lambda (a b) (if (> b a) b a)) n more))\n"
    "(define (gcd a b) (if (= b 0) (abs a) (gcd b (remainder a b))))\n"
    "(define (expt base n)\n"
    "  (cond ((< n 0) (error \"expt: the exponent is negative:\" n))\n"
    "        ((= n 0) 1)\n"
    "        ((odd? n) (* base (expt base (- n 1))))\n"
    "        (else (expt (* base base) (quotient n 2)))))\n"
    "(define (fold-left f result items)\n"
    "  (unless (list? items) (error \"expected a list, but got\" items))\n"
    "  (do ((at items (cdr at)) (result result (f result (car at)))) ((null? at) result)))\n"
    "(define (fold f result items) (fold-left (lambda (sum x) (f x sum)) result items))\n"
    "(define (fold-right f result items) (fold f result (reverse items)))\n"
    "(define (reduce f none items) (if (null? items) none (fold f (car items) (cdr items))))\n"
    "(define (zip-lists lists)\n"
    "  (do ((n (apply min (map length lists)) (- n 1))\n"
    "       (lists lists (map cdr lists))\n"
    "       (done '() (cons (map car lists) done)))\n"
    "      ((= n 0) (reverse done))))\n"
    "(define (map f items . more)\n"
    "  (if (null? more)\n"
    "      (reverse (fold-left (lambda (done x) (cons (f x) done)) '() items))\n"
    "      (map (lambda (row) (apply f row)) (zip-lists (cons items more)))))\n"
    "(define (for-each f items . more)\n"
    "  (if (null? more)\n"
    "      (fold-left (lambda (nothing x) (f x) nothing) (begin) items)\n"
    "      (for-each (lambda (row) (apply f row)) (zip-lists (cons items more)))))\n"
    "(define (filter keep? items)\n"
    "  (reverse (fold-left (lambda (kept x) (if (keep? x) (cons x kept) kept)) '() items)))\n"
    "(define (append . lists)\n"
    "  (reduce (lambda (front back) (append-reverse (reverse front) back)) '() (reverse lists)))\n"
    "(define (list-tail items n)\n"
    "  (when (< n 0) (error \"the index is negative:\" n))\n"
    "  (if (= n 0) items (list-tail (cdr items) (- n 1))))\n"
    "(define (list-ref items n) (car (list-tail items n)))\n"
    "(define (list-copy items) (append items '()))\n"
    "(define (last-pair items) (list-tail items (- (length items) 1)))\n"
    "(define (iota n . range)\n"
    "  (define start (if (null? range) 0 (car range)))\n"
    "  (define step (if (< (length range) 2) 1 (cadr range)))\n"
    "  (do ((i (- n 1) (- i 1)) (done '() (cons (+ start (* i step)) done))) ((< i 0) done)))\n"
    "(define (vector->list all) (map (lambda (i) (vector-ref all i)) (iota (vector-length all))))\n"
    "(define (vector-map f all) (list->vector (map f (vector->list all))))\n"
    "(define (vector-for-each f all) (for-each f (vector->list all)))\n"
    "(define (vector-fill! all x)\n"
    "  (do ((i 0 (+ i 1))) ((= i (vector-length all))) (vector-set! all i x)))\n";

void lisp_define_primitives(lisp *vm, const primitive_spec *table) {
    for (; table->name; table++) {
        primitive *fresh = make(vm, PRIMITIVE);
        fresh->spec = table;
        push(vm, fresh);
        symbol *name = lisp_intern(vm, table->name, strlen(table->name));
        lull_store(vm->m, name, &name->global, pop(vm));
    }
}

/* A program may redefine `reverse` without breaking `map`, and its errors name its own lines. */
static void seal_library(lisp *vm) {
    for (instruction *at = vm->code; at < vm->code + vm->code_length; at++) {
        at->line = 0;
        if (at->op != OP_GLOBAL) continue;
        symbol *name = lull_load(vm->m, at->constant);
        lull_store(vm->m, NULL, at->constant, lull_load(vm->m, &name->global));
        at->op = OP_CONSTANT;
    }
}

void lisp_open(lisp *vm) {
    lisp_open_heap(vm);
    add_instruction(vm, (instruction){OP_HALT});
    lisp_define_primitives(vm, number_primitives);
    lisp_define_primitives(vm, data_primitives);
    lisp_define_primitives(vm, text_primitives);
    lisp_compile(vm, (source){"(prelude)", prelude, sizeof prelude - 1});
    lisp_call(vm, 0);
    seal_library(vm);
}

void lisp_close(lisp *vm) {
    for (size_t i = 0; i < vm->code_length; i++)
        if (vm->code[i].constant) lull_handle_free(vm->m, vm->code[i].constant);
    if (vm->symbols) lull_frame_pop(vm->m, vm->symbols);
    free(vm->code);
    free(vm->text);
}
