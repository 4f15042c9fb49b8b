/* The special forms that choose what runs. A jump to a form's end is emitted with a growth of -1:
 * the code after it is another branch, which starts without this branch's value. */
#include "compiler.h"

static void compile_quote(compiler *c, value operands, bool tail) {
    (void)tail;
    emit_with(c, OP_CONSTANT, first(c, operands), 1);
}

/* Compiles a branch with `how`, which gets `if_true` or `if_false`. */
static void compile_branches(compiler *c, value test, form_compiler *how, value if_true,
                             value if_false, bool tail) {
    compile(c, test, false);
    uint32_t otherwise = emit_jump(c, OP_UNLESS, 0, -1);
    how(c, if_true, tail);
    uint32_t done = emit_jump(c, OP_JUMP, 0, -1);
    land(c, otherwise);
    (if_false == NIL ? compile_sequence : how)(c, if_false, tail);
    land(c, done);
}

static void compile_if(compiler *c, value operands, bool tail) {
    value branches = rest(c, operands);
    compile_branches(c, operands, compile, branches, rest(c, branches), tail);
}

static void compile_when(compiler *c, value operands, bool tail) {
    compile_branches(c, operands, compile_body, rest(c, operands), NIL, tail);
}

static void compile_unless(compiler *c, value operands, bool tail) {
    compile_branches(c, operands, compile_body, NIL, rest(c, operands), tail);
}

static void compile_connective(compiler *c, value operands, opcode op, bool tail) {
    if (operands == NIL) emit_with(c, OP_CONSTANT, boolean(op == OP_AND), 1);
    uint32_t done = 0;
    for (; operands != NIL; operands = rest(c, operands)) {
        bool last = rest(c, operands) == NIL;
        compile(c, operands, tail && last);
        if (!last) done = emit_jump(c, op, done, -1);
    }
    land(c, done);
}

static void compile_and(compiler *c, value operands, bool tail) {
    compile_connective(c, operands, OP_AND, tail);
}
static void compile_or(compiler *c, value operands, bool tail) {
    compile_connective(c, operands, OP_OR, tail);
}

/* (test => receiver), with the test's value on the stack. */
static uint32_t compile_arrow(compiler *c, value body, uint32_t done, bool tail) {
    expect_list(c, body, 2, 2, "(test => procedure)");
    uint32_t tested = c->procedure->depth - 1;
    emit(c, OP_LOCAL, tested, 0, 1);
    uint32_t next = emit_jump(c, OP_UNLESS, 0, -1);
    compile(c, rest(c, body), false);
    emit(c, OP_LOCAL, tested, 0, 1);
    emit_call(c, 1, tail);
    emit(c, OP_SLIDE, 0, 1, -1);
    done = emit_jump(c, OP_JUMP, done, 0);
    land(c, next);
    emit(c, OP_POP, 0, 0, -1);
    return done;
}

typedef void test_compiler(compiler *c, value clause);

static void test_expression(compiler *c, value clause) { compile(c, clause, false); }

static void test_membership(compiler *c, value clause) {
    expect_list(c, first(c, clause), 0, ANY_NUMBER, "((datum ...) body ...)");
    emit_with(c, OP_IS_AMONG, first(c, clause), 1);
}

/* Falls through if no clause applies. Returns the chain of jumps by which those that do leave. */
static uint32_t compile_clauses(compiler *c, value clauses, test_compiler *test, bool tail) {
    uint32_t done = 0;
    for (; clauses != NIL; clauses = rest(c, clauses)) {
        value clause = visit(c, clauses);
        expect_list(c, clause, 1, ANY_NUMBER, "a clause: (test body ...)");
        value body = rest(c, clause);
        if (!is_named(c->vm, first(c, clause), "else"))
            test(c, clause);
        else if (rest(c, clauses) == NIL)
            emit_with(c, OP_CONSTANT, TRUE, 1);
        else
            lisp_fail(c->vm, NULL, "else must be the last clause");

        if (body == NIL) {
            done = emit_jump(c, OP_OR, done, -1);
        } else if (test == test_expression && is_named(c->vm, first(c, body), "=>")) {
            done = compile_arrow(c, body, done, tail);
        } else {
            uint32_t next = emit_jump(c, OP_UNLESS, 0, -1);
            compile_body(c, body, tail);
            done = emit_jump(c, OP_JUMP, done, -1);
            land(c, next);
        }
    }
    return done;
}

static void compile_choice(compiler *c, value clauses, test_compiler *test, bool tail) {
    uint32_t done = compile_clauses(c, clauses, test, tail);
    emit_with(c, OP_CONSTANT, UNSPECIFIED, 1);
    land(c, done);
}

static void compile_cond(compiler *c, value operands, bool tail) {
    compile_choice(c, operands, test_expression, tail);
}

static void compile_case(compiler *c, value operands, bool tail) {
    compile(c, operands, false);
    compile_choice(c, rest(c, operands), test_membership, tail);
    emit(c, OP_SLIDE, 0, 1, -1);
}

static void compile_guard(compiler *c, value operands, bool tail) {
    value handler = first(c, operands);
    expect_list(c, handler, 1, ANY_NUMBER, "(name clause ...) after guard");
    uint32_t caught = emit_jump(c, OP_GUARD, 0, GUARD_ROOTS);
    compile_body(c, rest(c, operands), false);
    emit(c, OP_UNGUARD, 0, 0, -GUARD_ROOTS);
    uint32_t done = emit_jump(c, OP_JUMP, 0, 1); /* The handler starts with two values. */

    land(c, caught);
    int scope = c->variable_count;
    emit(c, OP_LOCAL, c->procedure->depth - 1, 0, 1);
    declare(c, scope, first(c, handler), c->procedure->depth - 1, false);
    uint32_t handled = compile_clauses(c, rest(c, handler), test_expression, tail);
    emit(c, OP_POP, 0, 0, 0);
    emit(c, OP_RERAISE, 0, 0, 1); /* It never returns; what follows is reached with a value. */
    land(c, handled);
    end_scope(c, scope);
    emit(c, OP_SLIDE, 0, 2, -2);
    land(c, done);
}

const special_form control_forms[] = {
    {"quote", compile_quote, 1, 1, "(quote datum)"},
    {"begin", compile_sequence, 0, ANY_NUMBER, "(begin expression ...)"},
    {"if", compile_if, 2, 3, "(if test then [else])"},
    {"when", compile_when, 2, ANY_NUMBER, "(when test body ...)"},
    {"unless", compile_unless, 2, ANY_NUMBER, "(unless test body ...)"},
    {"and", compile_and, 0, ANY_NUMBER, "(and test ...)"},
    {"or", compile_or, 0, ANY_NUMBER, "(or test ...)"},
    {"cond", compile_cond, 1, ANY_NUMBER, "(cond (test body ...) ...)"},
    {"case", compile_case, 2, ANY_NUMBER, "(case key ((datum ...) body ...) ...)"},
    {"guard", compile_guard, 2, ANY_NUMBER, "(guard (name clause ...) body ...)"},
    {0},
};
