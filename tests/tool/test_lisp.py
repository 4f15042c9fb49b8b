"""The Lisp interpreter: its dialect, its errors, and its roots under every collector."""

import json
import subprocess
import tempfile
import unittest
from pathlib import Path

from command import COLLECTORS, LULL, lull, result_of

STRESS = ("--stress-every=1", "--poison", "--heap=2m", "--workers=1")

# Each line is an expression, and how `write` prints its value.
ANSWERS = [line.split(" ==> ") for line in r"""
(list (+) (*) (- 5) (- 9 2 3) (* 2 3 4) (/ 12 2 3)) ==> (0 1 -5 4 24 2)
(list (quotient -7 2) (remainder -7 2) (modulo -7 2) (modulo 7 -2)) ==> (-3 -1 1 -1)
(list (< 1 2 3) (< 1 3 2) (>= 2 2 1) (= 1 1 2) (> 2 1) (<= 2 1)) ==> (#t #f #t #f #t #f)
(list (expt 2 60) (gcd 12 -18) (min 3 1 2) (max 3 4) (abs -4)) ==> (1152921504606846976 6 1 4 4)
'(2305843009213693951 -2305843009213693952) ==> (2305843009213693951 -2305843009213693952)
'(a (b . c) #(1 "x\n\"") () #true 1+ - [d] . e) ==> (a (b . c) #(1 "x\n\"") () #t 1+ - (d) . e)
(list 1 #;(2 3) #| a #| b |# |# 4 ''x) ==> (1 4 (quote x))
(list (if '() 1 2) (if 0 1 2) (if #f 1 2) (if #f 1)) ==> (1 1 2 #<unspecified>)
(list (and) (or) (and 1 2) (and #f (car 0)) (or #f 3 (car 0))) ==> (#t #f 2 #f 3)
(list (when 1 2 3) (unless #f 4) (cond (#f 1) (5)) (cond (#f) (else 6))) ==> (3 4 5 6)
(list 0 (cond (#f => car) ((assv 2 '((1 . a) (2 . b))) => cdr))) ==> (0 b)
(map (lambda (x) (case x ((1 2) 'low) ((a) 'name) (else x))) '(2 a 7)) ==> (low name 7)
(let ((x 1) (y 2)) (let ((x y) (y x)) (let* ((x (+ x y)) (x (* x x))) (list x y)))) ==> (9 1)
(letrec ((e (lambda (n) (or (= n 0) (o (- n 1))))) (o (lambda (n) (not (e n))))) (e 0)) ==> #t
(let ((f 3)) (let f ((n f) (all '())) (if (= n 0) all (f (- n 1) (cons n all))))) ==> (1 2 3)
(map (lambda (f) (f)) (do ((i 0 (+ i 1)) (l '() (cons (lambda () i) l))) ((= i 2) l))) ==> (1 0)
(let () (define (a) (b)) (begin (define (b) c)) (define c 7) (a)) ==> 7
(let* ((n 0) (up (lambda () (lambda () (set! n (+ n 1)))))) ((up)) ((up)) n) ==> 2
(list ((lambda all all)) ((lambda (a . more) (list a more)) 1 2 3)) ==> (() (1 (2 3)))
(let ((if list)) (if 1 2 3)) ==> (1 2 3)
(list (apply + 1 2 '(3 4)) (apply apply list '((1 2))) (apply (lambda () 1) '())) ==> (10 (1 2) 1)
(let ((p (list 1 2))) (set-car! p 'a) (set-cdr! (cdr p) 3) p) ==> (a 2 . 3)
(list (eq? 'a 'a) (eq? (list 1) (list 1)) (equal? '(1 #("a")) (list 1 (vector "a")))) ==> (#t #f #t)
(list (equal? "a" "b") (equal? '(1) '(1 2)) (equal? #(1) "a") (equal? '(1) 1)) ==> (#f #f #f #f)
(list (append) (append '(1) '() '(2) 3) (reverse '(1 2)) (length '(1 2))) ==> (() (1 2 . 3) (2 1) 2)
(list (map + '(1 2) '(10 20 30)) (filter odd? (iota 4)) (iota 2 5 3)) ==> ((11 22) (1 3) (5 8))
(list (fold-left - 0 '(1 2)) (fold-right cons 0 '(1 2)) (reduce + 0 '(1 2))) ==> (-3 (1 2 . 0) 3)
(list (member "b" '("a" "b")) (memq 'z '(a)) (assoc '(1) '(((1) . 2)))) ==> (("b") #f ((1) . 2))
(list (list-ref '(a b) 1) (caddr '(1 2 3)) (last-pair '(1 2)) (list? '(1 . 2))) ==> (b 3 (2) #f)
(let ((v (make-vector 2 'a))) (vector-set! v 1 (list 1)) (vector->list v)) ==> (a (1))
(vector-map - (list->vector '(1 2))) ==> #(-1 -2)
(string-append (substring "hello" 1 3) (number->string -4) (symbol->string 'x)) ==> "el-4x"
(list (eq? (string->symbol "ab") 'ab) (string->number "12") (string->number "x")) ==> (#t 12 #f)
(list (string<? "a" "ab") (string=? "" "") (string-length "abc")) ==> (#t #t 3)
(guard (e (#t (cons (error-object-message e) (error-object-irritants e)))) (error 'a 1)) ==> (a 1)
(list 1 (guard (e ((symbol? e) e)) (+ 1 (guard (e ((string? e) 0)) (raise 'up)))) 2) ==> (1 up 2)
(guard (e ((error? e) e)) (map car '(5))) ==> #<error car: expected a pair, but got 5>
(guard (e (else (list e))) (guard (e (else 0)) 1) (guard (e (else (raise 3))) (raise 2))) ==> (3)
(begin (define (reverse x) 0) (map - '(1 2))) ==> (-1 -2)
""".strip().split("\n")]

CIRCLE = "(define c (list 1 2)) (set-cdr! (cdr c) c)\n"
NEST = "(define (nest n x) (if (= n 0) x (nest (- n 1) (list x))))\n"

# The last line of each is the one at fault.
FAULTS = (
    ("(display (+ 1 2)", "never closed"), ('"abc', "never closed"), ("#| a", "never closed"),
    ("'", "never closed"), (")", "unexpected ')'"), ("(a]", "unexpected ']'"),
    ("'(1 . 2 3)", "dot"), ("'(. 1)", "unexpected '.'"), ("#(1 . 2)", "dot"), ("\0", "0x00"),
    ('"\\q"', "escape"), ("1.5", "integer"), ("2305843009213693952", "integer"),
    ("#\\a", "unsupported"), ("`a", "quasi"), ("(" * 100000, "nested"), ("'" * 100000, "nested"),
    ("#;" * 100000, "nested"), ("()", "empty list"), ("(f . 1)", "expected (procedure"),
    ("(if)", "expected (if"), ("(let ((a 1)\n(b)) a)", "binding"), ("(lambda (1) 1)", "name"),
    ("(lambda (a a) 1)", "twice"), ("(define 1 2)", "not a variable"), ("if", "keyword"),
    ("(define (f) (if 1 (define x 1)))", "only a body"), ("(cond (else 1) (2))", "last clause"),
    ("(let* (" + "(a 1)" * 2000 + ") a)", "local variables"),
    ("(list 1\nnothing)", "unbound variable: nothing"), ("(set! x 1)", "unbound variable: x"),
    ("(letrec ((a b) (b 1)) a)", "before its definition: b"), ("(5)", "not a procedure: 5"),
    ("(define (f a) a)\n(f)", "f: expected 1 argument, but got 0"), ("(car)", "car: expected 1"),
    ("(map car 5)", "expected a list"), ("(apply + 1)", "expected a list"),
    ("(vector-ref #(1) -1)", "out of range"), ('(substring "a" 1 0)', "out of range"),
    ("(+ 2305843009213693951 1)", "overflow"), ("(* (expt 2 40) (expt 2 40))", "overflow"),
    ("(quotient -2305843009213693952 -1)", "overflow"), ("(modulo 1 0)", "division by zero"),
    ("(/ 1 2)", "quotient"), ('(error "bad:" "x" 1)', 'bad: "x" 1'),
    ("(guard (e (#f 0))\n(raise 7))", "uncaught exception: 7"),
    ("(define (f) (+ 1 (f))) (f)", "too deep"), ("(define (f) (guard (e) (f))) (f)", "too deep"),
    (CIRCLE + "(display c)", "circular"), (CIRCLE + "(length c)", "(1 2 1 2"),
    (CIRCLE + "(memq 3 c)", "circular"),
    (CIRCLE + "(define d (list 1 2)) (set-cdr! (cdr d) d) (equal? c d)", "circular"),
    (NEST + "(display (nest 100000 0))", "deeply"),
    (NEST + "(equal? (nest 100000 0) (nest 100000 0))", "deeply"),
)


class Lisp(unittest.TestCase):
    def setUp(self) -> None:
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.file = self.scratch / ("a long name " * 9 + ".scm")

    def run_program(self, text: str, *flags: str) -> subprocess.CompletedProcess[str]:
        self.file.write_bytes(text.encode())
        return lull("run", "lisp", f"--program={self.file}", "--heap=16m", *flags)

    def output_of(self, text: str, *flags: str) -> str:
        done = self.run_program(text, "--json", *flags)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(json.loads(done.stdout)["options"]["program"], str(self.file))
        return done.stderr

    def test_known_answers_everywhere(self) -> None:
        program = "".join(f"(write {expression}) (newline)\n" for expression, _ in ANSWERS)
        for collector in COLLECTORS:
            for flags in ((), STRESS):
                with self.subTest(collector=collector, flags=flags):
                    output = self.output_of(program, f"--collector={collector}", *flags)
                    self.assertEqual(output.splitlines(), [answer for _, answer in ANSWERS])

    def test_faults_name_their_line(self) -> None:
        for text, cause in FAULTS:
            with self.subTest(text[:60]):
                done = self.run_program("; a comment\r\n" + text)
                self.assertEqual(done.returncode, 2, done.stderr)
                self.assertIn(f".scm:{len(text.splitlines()) + 1}: ", done.stderr)
                self.assertIn(cause, done.stderr)

    def test_unreadable_files(self) -> None:
        for path in (self.file, self.scratch):
            done = lull("run", "lisp", f"--program={path}")
            self.assertEqual(done.returncode, 2)
            self.assertIn(f"{path}:1: cannot read", done.stderr)

    def test_no_guard_catches_a_full_heap(self) -> None:
        done = self.run_program("(display 1) (guard (e (#t 0)) (let f ((l 0)) (f (cons l l))))")
        self.assertEqual((done.returncode, done.stdout), (3, "1"))

    def test_line_endings_and_byte_order_mark(self) -> None:
        clean = '; note\n(display "a\nb") ; note\n(display 1) ; note\n'
        for text in (clean, "\ufeff" + clean.replace("\n", "\r\n"), clean.rstrip()):
            self.assertEqual(self.output_of(text), "a\nb1\n")
        self.assertEqual(self.output_of(""), "")

    def test_tail_calls_take_constant_space(self) -> None:
        self.assertEqual(self.output_of("""
            (define (a n k) (cond ((= n 0) (k)) (else (let ((m (- n 1))) (when 1 (b m))))))
            (define (b n) (and 1 (or #f (case 1 ((1) (apply a n (list (lambda () n))))))))
            (display (b 1000000))""", "--heap=1m"), "0\n")

    def test_depth_within_the_limits(self) -> None:
        self.assertEqual(self.output_of(f"""
            (define (f n) (if (= n 0) 0 (+ 1 (f (- n 1)))))
            (display (list (guard (e (#t 'caught)) (f -1)) (f 100000)
                           {"(let () " * 990} 1 {")" * 990}))"""), "(caught 100000 1)\n")

    def test_a_script_prints_once_before_the_summary(self) -> None:
        done = self.run_program('(display "hello")', "--threads=3")
        self.assertRegex(done.stdout, r"^hello\nlisp on .*\n  3 steps")

    def test_stepwise(self) -> None:
        program = "(define (step n) (display n)) (define (finish) (display (workload-size)))"
        flags = ("--stepwise", "--size=9", "--warmup=1", "--ops=2")
        self.assertEqual(self.output_of(program, *flags), "0129\n")
        self.assertIn("(step n)", self.run_program("1", *flags).stderr)

    def test_benchmarks_are_the_same_everywhere(self) -> None:
        for run, variants in (
                (("--size=20", "--ops=25"), ((), STRESS)),
                (("--size=2000", "--ops=10000", "--threads=2"), (("--heap=2m", "--verify"),))):
            checksums = {result_of("lisp", "--warmup=0", *run, f"--collector={collector}",
                                   *flags)["checksum"]
                         for collector in COLLECTORS for flags in variants}
            self.assertEqual(len(checksums), 1)

    def test_seeds_and_benchmarks_differ(self) -> None:
        runs = [(f"--benchmark={name}", f"--seed={seed}") for seed in (1, 2)
                for name in ("derive", "index", "words", "tasks", "streams")]
        checksums = {result_of("lisp", "--size=50", "--warmup=0", "--ops=200", *run)["checksum"]
                     for run in runs}
        self.assertEqual(len(checksums), len(runs))

    def test_a_sweep_passes_the_path_and_notices_an_edit(self) -> None:
        self.file.write_text("(display 42)")
        sweep = [LULL, "sweep", "--workloads=lisp", f"--program={self.file.name}", "--repeat=1",
                 "--heap=4m", "--out=out"]
        subprocess.run(sweep, cwd=self.scratch, capture_output=True, check=True)
        [record] = [json.loads(path.read_text()) for path in self.scratch.glob("out/*.json")]
        self.assertEqual((record["config"]["program"], record["options"]["program"],
                          record["outcome"], record["message"]),
                         (self.file.name, str(self.file), "ok", "42"))
        self.file.write_text("(display 43)")
        done = subprocess.run(sweep, cwd=self.scratch, capture_output=True, check=False)
        self.assertEqual(done.returncode, 2)
