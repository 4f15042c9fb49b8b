/* The built-in programs. Each is what --stepwise asks of a file. */
#ifndef LULL_LISP_BENCHMARKS_H
#define LULL_LISP_BENCHMARKS_H

#include <stddef.h>
#include <stdint.h>

/* Symbolic differentiation: short-lived lists, and output. */
static const char derive_source[] =
    "(define (expression depth)\n"
    "  (if (= depth 0)\n"
    "      (if (= (random 2) 0) 'x (random 9))\n"
    "      (list (if (= (random 2) 0) '+ '*) (expression (- depth 1)) (expression (- depth 1)))))\n"
    "(define (derive e)\n"
    "  (cond ((not (pair? e)) (if (eq? e 'x) 1 0))\n"
    "        ((eq? (car e) '+) (cons '+ (map derive (cdr e))))\n"
    "        (else (list '+ (list '* (derive (cadr e)) (caddr e))\n"
    "                       (list '* (cadr e) (derive (caddr e)))))))\n"
    "(define (step n) (display (derive (expression 3))))\n";

/* A persistent search tree: each update copies a path, which lives on among old nodes. */
static const char index_source[] =
    "(define (build low high)\n"
    "  (and (< low high)\n"
    "       (let ((middle (quotient (+ low high) 2)))\n"
    "         (vector middle 0 (build low middle) (build (+ middle 1) high)))))\n"
    "(define (update node key)\n"
    "  (let ((here (vector-ref node 0)) (count (vector-ref node 1))\n"
    "        (left (vector-ref node 2)) (right (vector-ref node 3)))\n"
    "    (cond ((< key here) (vector here count (update left key) right))\n"
    "          ((> key here) (vector here count left (update right key)))\n"
    "          (else (vector here (+ count 1) left right)))))\n"
    "(define (weigh node)\n"
    "  (if node\n"
    "      (+ (* (vector-ref node 0) (vector-ref node 1))\n"
    "         (weigh (vector-ref node 2)) (weigh (vector-ref node 3)))\n"
    "      0))\n"
    "(define tree (build 0 (workload-size)))\n"
    "(define (step n) (set! tree (update tree (random (workload-size)))))\n"
    "(define (finish) (weigh tree))\n";

/* A table of strings, overwritten at random: scattered old garbage. */
static const char words_source[] =
    "(define (word) (string-append \"word-\" (number->string (random 1000000))))\n"
    "(define (phrase) (list (word) (word)))\n"
    "(define phrases (make-vector (workload-size)))\n"
    "(do ((i 0 (+ i 1))) ((= i (workload-size))) (vector-set! phrases i (phrase)))\n"
    "(define (step n)\n"
    "  (let* ((i (random (workload-size))) (old (vector-ref phrases i)))\n"
    "    (vector-set! phrases i (phrase))\n"
    "    (display (apply string-append old))))\n"
    "(define (finish)\n"
    "  (do ((i 0 (+ i 1))) ((= i (workload-size))) (display (vector-ref phrases i))))\n";

/* A queue of closures, which die in order. Some end by raising an error. */
static const char tasks_source[] =
    "(define (task turns)\n"
    "  (let ((total 0))\n"
    "    (lambda (n)\n"
    "      (set! total (+ total n))\n"
    "      (set! turns (- turns 1))\n"
    "      (if (< turns 0) (error \"finished with\" total) total))))\n"
    "(define front (list (task 0)))\n"
    "(define back front)\n"
    "(define (enqueue! job) (set-cdr! back (list job)) (set! back (cdr back)))\n"
    "(do ((i 1 (+ i 1))) ((= i (workload-size))) (enqueue! (task (random 3))))\n"
    "(define (step n)\n"
    "  (let* ((job (car front))\n"
    "         (result (guard (e ((error? e) (set! job (task (random 3))) (- n)))\n"
    "                   (job (remainder n 1000)))))\n"
    "    (enqueue! job)\n"
    "    (set! front (cdr front))\n"
    "    result))\n"
    "(define (finish) (length front))\n";

/* A lazy sieve of primes: short-lived closures, and nested calls. */
static const char streams_source[] =
    "(define (from n) (cons n (lambda () (from (+ n 1)))))\n"
    "(define (sift p stream)\n"
    "  (if (= (remainder (car stream) p) 0)\n"
    "      (sift p ((cdr stream)))\n"
    "      (cons (car stream) (lambda () (sift p ((cdr stream)))))))\n"
    "(define (prime k stream)\n"
    "  (if (= k 0) (car stream) (prime (- k 1) (sift (car stream) ((cdr stream))))))\n"
    "(define (step n) (prime (+ 4 (random 8)) (from 2)))\n";

enum { BENCHMARKS = 5 };

static const char *const benchmark_names[] = {"derive",  "index", "words", "tasks",
                                              "streams", "all",   NULL};

static const struct {
    const char *source;
    uint64_t live_bytes; /* For each unit of --size. */
} benchmarks[BENCHMARKS] = {
    {derive_source, 0}, {index_source, 48},  {words_source, 120},
    {tasks_source, 96}, {streams_source, 0},
};

#endif
