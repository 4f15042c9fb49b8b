/* The special forms that bind and assign variables. */
#include "compiler.h"

#define DEFINE_USAGE "(define name value) or (define (name parameter ...) body ...)"
#define LET_USAGE "(let [name] ((name value) ...) body ...)"

static uint32_t depth(const compiler *c) { return c->procedure->depth; }

/* Its box is empty until emit_assignment fills it, and closures may capture it meanwhile. */
static void declare_ahead(compiler *c, int scope, value name) {
    emit_with(c, OP_CONSTANT, NULL, 1);
    declare(c, scope, name, depth(c) - 1, true);
}

static void emit_assignment(compiler *c, value name, opcode if_global) {
    if (!is(c->vm, name, SYMBOL) || form_named(c, name)) lisp_fail(c->vm, name, "not a variable:");
    int index = find_variable(c, name);
    if (index < 0) {
        emit_with(c, if_global, name, 0);
        return;
    }
    emit_variable(c, index);
    emit(c, OP_SET_BOX, 0, 0, -1);
}

static void compile_procedure(compiler *c, value name, value parameters, value body) {
    uint32_t count = 0;
    value last = parameters;
    for (; is(c->vm, last, PAIR); last = rest(c, last)) count++;
    procedure inner;
    begin_procedure(c, &inner, name, count, last != NIL);
    for (uint32_t root = 1; root <= count; root++, parameters = rest(c, parameters))
        declare(c, inner.first_variable, first(c, parameters), root, false);
    if (last != NIL) declare(c, inner.first_variable, last, count + 1, false);
    compile_body(c, body, true);
    end_procedure(c);
}

static void compile_lambda(compiler *c, value operands, bool tail) {
    (void)tail;
    compile_procedure(c, FALSE, first(c, operands), rest(c, operands));
}

static value defined_name(compiler *c, value operands) {
    value target = first(c, operands);
    return is(c->vm, target, PAIR) ? first(c, target) : target;
}

static void compile_define(compiler *c, value operands, bool tail) {
    (void)tail;
    value name = defined_name(c, operands), target = first(c, operands);
    int index = find_variable(c, name);
    if (index < c->first_defined || (index >= 0 && !c->variables[index].boxed))
        lisp_fail(c->vm, name, "only a body or the top level can define");
    if (target == name) {
        expect_list(c, operands, 2, 2, DEFINE_USAGE);
        compile(c, rest(c, operands), false);
    } else {
        compile_procedure(c, name, rest(c, target), rest(c, operands));
    }
    emit_assignment(c, name, OP_DEFINE);
}

static void compile_set(compiler *c, value operands, bool tail) {
    (void)tail;
    compile(c, rest(c, operands), false);
    emit_assignment(c, first(c, operands), OP_SET_GLOBAL);
}

static void declare_definitions(compiler *c, value cells) {
    for (; is(c->vm, cells, PAIR); cells = rest(c, cells)) {
        value form = visit(c, cells);
        if (!is(c->vm, form, PAIR) || !is(c->vm, rest(c, form), PAIR)) continue;
        const special_form *special = form_named(c, first(c, form));
        if (special && special->compile == compile_sequence) declare_definitions(c, rest(c, form));
        if (!special || special->compile != compile_define) continue;
        value name = defined_name(c, rest(c, form));
        if (find_variable(c, name) < c->first_defined) declare_ahead(c, c->first_defined, name);
    }
}

void compile_body(compiler *c, value cells, bool tail) {
    int outer = c->first_defined;
    uint32_t line = c->vm->line;
    c->first_defined = c->variable_count;
    declare_definitions(c, cells);
    c->vm->line = line;
    compile_sequence(c, cells, tail);
    end_scope(c, c->first_defined);
    c->first_defined = outer;
}

/* Checks a list of bindings, each of at most `parts` parts, and returns how many there are. */
static uint32_t expect_bindings(compiler *c, value bindings, size_t parts) {
    uint32_t line = c->vm->line;
    uint32_t count = expect_list(c, bindings, 0, ANY_NUMBER, "bindings: ((name value) ...)");
    for (; bindings != NIL; bindings = rest(c, bindings))
        expect_list(c, visit(c, bindings), 2, parts, "a binding: (name value)");
    c->vm->line = line;
    return count;
}

static value bound_name(compiler *c, value bindings) { return first(c, first(c, bindings)); }
static value value_cell(compiler *c, value bindings) { return rest(c, first(c, bindings)); }

static void compile_values(compiler *c, value bindings) {
    for (; bindings != NIL; bindings = rest(c, bindings))
        compile(c, value_cell(c, bindings), false);
}

/* Returns the scope that it opens. */
static int declare_all(compiler *c, value bindings, uint32_t root) {
    int scope = c->variable_count;
    for (; bindings != NIL; bindings = rest(c, bindings))
        declare(c, scope, bound_name(c, bindings), root++, false);
    return scope;
}

static void compile_named_let(compiler *c, value name, value operands, bool tail) {
    expect_list(c, operands, 2, ANY_NUMBER, LET_USAGE);
    value bindings = first(c, operands);
    uint32_t count = expect_bindings(c, bindings, 2);
    int scope = c->variable_count;
    declare_ahead(c, scope, name);

    procedure inner;
    begin_procedure(c, &inner, name, count, false);
    declare_all(c, bindings, 1);
    compile_body(c, rest(c, operands), true);
    end_procedure(c);

    emit_assignment(c, name, OP_DEFINE);
    emit(c, OP_POP, 0, 0, -1);
    emit_with(c, OP_UNBOX, name, 0);
    c->variable_count = scope;
    compile_values(c, bindings);
    emit_call(c, count, tail);
}

static void compile_let(compiler *c, value operands, bool tail) {
    value bindings = first(c, operands);
    if (is(c->vm, bindings, SYMBOL)) {
        compile_named_let(c, bindings, rest(c, operands), tail);
        return;
    }
    uint32_t count = expect_bindings(c, bindings, 2);
    compile_values(c, bindings);
    int scope = declare_all(c, bindings, depth(c) - count);
    compile_body(c, rest(c, operands), tail);
    end_scope(c, scope);
}

static void compile_let_star(compiler *c, value operands, bool tail) {
    int scope = c->variable_count;
    expect_bindings(c, first(c, operands), 2);
    for (value at = first(c, operands); at != NIL; at = rest(c, at)) {
        compile(c, value_cell(c, at), false);
        declare(c, c->variable_count, bound_name(c, at), depth(c) - 1, false);
    }
    compile_body(c, rest(c, operands), tail);
    end_scope(c, scope);
}

static void compile_letrec(compiler *c, value operands, bool tail) {
    int scope = c->variable_count;
    expect_bindings(c, first(c, operands), 2);
    for (value at = first(c, operands); at != NIL; at = rest(c, at))
        declare_ahead(c, scope, bound_name(c, at));
    for (value at = first(c, operands); at != NIL; at = rest(c, at)) {
        compile_set(c, first(c, at), false);
        emit(c, OP_POP, 0, 0, -1);
    }
    compile_body(c, rest(c, operands), tail);
    end_scope(c, scope);
}

static void compile_do(compiler *c, value operands, bool tail) {
    value bindings = first(c, operands), ending = first(c, rest(c, operands));
    uint32_t count = expect_bindings(c, bindings, 3);
    expect_list(c, ending, 1, ANY_NUMBER, "(test result ...) after the bindings of do");
    compile_values(c, bindings);
    uint32_t start = here(c); /* Before any boxing, so that each turn has variables of its own. */
    int scope = declare_all(c, bindings, depth(c) - count);
    compile(c, ending, false);
    uint32_t go_on = emit_jump(c, OP_UNLESS, 0, -1);
    compile_sequence(c, rest(c, ending), tail);
    uint32_t done = emit_jump(c, OP_JUMP, 0, -1);

    land(c, go_on);
    compile_body(c, rest(c, rest(c, operands)), false);
    emit(c, OP_POP, 0, 0, -1);
    for (; bindings != NIL; bindings = rest(c, bindings)) {
        value step = rest(c, value_cell(c, bindings));
        compile(c, step == NIL ? first(c, bindings) : step, false);
    }
    emit(c, OP_LOOP, start, count, 1 - (int)count);
    land(c, done);
    end_scope(c, scope);
}

const special_form binding_forms[] = {
    {"define", compile_define, 2, ANY_NUMBER, DEFINE_USAGE},
    {"set!", compile_set, 2, 2, "(set! name value)"},
    {"lambda", compile_lambda, 2, ANY_NUMBER, "(lambda (parameter ...) body ...)"},
    {"let", compile_let, 2, ANY_NUMBER, LET_USAGE},
    {"let*", compile_let_star, 2, ANY_NUMBER, "(let* ((name value) ...) body ...)"},
    {"letrec", compile_letrec, 2, ANY_NUMBER, "(letrec ((name value) ...) body ...)"},
    {"letrec*", compile_letrec, 2, ANY_NUMBER, "(letrec* ((name value) ...) body ...)"},
    {"do", compile_do, 2, ANY_NUMBER, "(do ((name value [step]) ...) (test result ...) body ...)"},
    {0},
};
