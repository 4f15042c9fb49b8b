/* Expressions, scopes and procedures. The special forms are in binding.c and control.c. */
#include "compiler.h"

uint32_t expect_list(compiler *c, value list, size_t min, size_t max, const char *usage) {
    uint32_t length = 0;
    for (; is(c->vm, list, PAIR); list = rest(c, list)) length++;
    if (list != NIL || length < min || length > max) lisp_fail(c->vm, NULL, "expected %s", usage);
    return length;
}

int find_variable(const compiler *c, value name) {
    int index = c->variable_count - 1;
    while (index >= 0 && c->variables[index].name != name) index--;
    return index;
}

void declare(compiler *c, int scope, value name, uint32_t root, bool later) {
    if (!is(c->vm, name, SYMBOL)) lisp_fail(c->vm, name, "expected a variable's name, but got");
    if (find_variable(c, name) >= scope) lisp_fail(c->vm, name, "a variable is bound twice:");
    if (c->variable_count == MAX_VARIABLES)
        lisp_fail(c->vm, NULL, "more than %d local variables are in scope", MAX_VARIABLES);
    bool boxed = later || ((symbol *)name)->assigned;
    c->variables[c->variable_count++] = (variable){name, root, boxed};
    if (boxed) emit(c, OP_BOX, root, 0, 0);
}

static uint32_t capture(compiler *c, int index) {
    procedure *self = c->procedure;
    for (uint32_t slot = 0; slot < self->captured_count; slot++)
        if (self->captured[slot] == index) return slot;
    if (self->captured_count == MAX_CAPTURED)
        lisp_fail(c->vm, NULL, "a procedure uses more than %d outer variables", MAX_CAPTURED);
    self->captured[self->captured_count] = (uint16_t)index;
    return self->captured_count++;
}

void emit_variable(compiler *c, int index) {
    if (index >= c->procedure->first_variable)
        emit(c, OP_LOCAL, c->variables[index].root, 0, 1);
    else
        emit(c, OP_CAPTURED, capture(c, index), 0, 1);
}

void end_scope(compiler *c, int scope) {
    int count = c->variable_count - scope;
    if (count) emit(c, OP_SLIDE, 0, (uint32_t)count, -count);
    c->variable_count = scope;
}

/* A procedure's code lies within that of the one around it, which jumps over it. */
void begin_procedure(compiler *c, procedure *inner, value name, uint32_t count, bool has_rest) {
    uint32_t link = 1 + count + has_rest;
    *inner = (procedure){c->procedure, here(c) + 1, link, link + 1, c->variable_count};
    c->procedure = inner;
    emit_jump(c, OP_JUMP, 0, 0);
    attach_constant(c, emit(c, OP_ENTRY, has_rest, count, 0), name);
}

void end_procedure(compiler *c) {
    const procedure *inner = c->procedure;
    emit(c, OP_RETURN, inner->link, 0, 0);
    land(c, inner->entry - 1);
    c->procedure = inner->outer;
    c->variable_count = inner->first_variable;
    for (size_t i = 0; i < inner->captured_count; i++) emit_variable(c, inner->captured[i]);
    emit(c, OP_CLOSURE, inner->entry, inner->captured_count, 1 - inner->captured_count);
}

const special_form *form_named(compiler *c, value head) {
    const special_form *tables[] = {binding_forms, control_forms};
    for (size_t i = 0; i < sizeof tables / sizeof(const special_form *); i++)
        for (const special_form *form = tables[i]; form->keyword; form++)
            if (is_named(c->vm, head, form->keyword))
                return find_variable(c, head) < 0 ? form : NULL;
    return NULL;
}

static void compile_name(compiler *c, value name) {
    if (form_named(c, name)) lisp_fail(c->vm, name, "a keyword is not a value:");
    int index = find_variable(c, name);
    if (index < 0) {
        emit_with(c, OP_GLOBAL, name, 1);
        return;
    }
    emit_variable(c, index);
    if (c->variables[index].boxed) emit_with(c, OP_UNBOX, name, 0);
}

static void compile_call(compiler *c, value cells, bool tail) {
    uint32_t length =
        expect_list(c, cells, 1, ANY_NUMBER, "(procedure argument ...); the empty list is '()");
    for (; cells != NIL; cells = rest(c, cells)) compile(c, cells, false);
    emit_call(c, length - 1, tail);
}

void compile(compiler *c, value cell, bool tail) {
    lisp *vm = c->vm;
    uint32_t outer_line = vm->line;
    value expression = visit(c, cell);
    const special_form *form =
        is(vm, expression, PAIR) ? form_named(c, first(c, expression)) : NULL;
    if (form) {
        expect_list(c, rest(c, expression), form->min_operands, form->max_operands, form->usage);
        form->compile(c, rest(c, expression), tail);
    } else if (expression == NIL || is(vm, expression, PAIR)) {
        compile_call(c, expression, tail);
    } else if (is(vm, expression, SYMBOL)) {
        compile_name(c, expression);
    } else {
        emit_with(c, OP_CONSTANT, expression, 1);
    }
    vm->line = outer_line;
}

void compile_sequence(compiler *c, value cells, bool tail) {
    if (cells == NIL) emit_with(c, OP_CONSTANT, UNSPECIFIED, 1);
    for (; cells != NIL; cells = rest(c, cells)) {
        bool last = rest(c, cells) == NIL;
        compile(c, cells, tail && last);
        if (!last) emit(c, OP_POP, 0, 0, -1);
    }
}

/* By name alone: to box a variable that is never assigned costs only time. */
static void mark_assigned(compiler *c, value form) {
    for (value before = NIL; is(c->vm, form, PAIR); before = first(c, form), form = rest(c, form)) {
        value element = first(c, form);
        if (is_named(c->vm, before, "set!") && is(c->vm, element, SYMBOL))
            ((symbol *)element)->assigned = true;
        mark_assigned(c, element);
    }
}

void lisp_compile(lisp *vm, source text) {
    lisp_read(vm, text);
    lull_root *forms = top(vm, 1);
    procedure program;
    compiler c = {vm, .first_defined = TOP_LEVEL};
    begin_procedure(&c, &program, FALSE, 0, false);
    emit_with(&c, OP_CONSTANT, UNSPECIFIED, 1);
    for (; get(forms) != NIL; advance(vm, forms)) {
        emit(&c, OP_POP, 0, 0, -1);
        mark_assigned(&c, first(&c, get(forms)));
        compile(&c, get(forms), false);
    }
    emit(&c, OP_RETURN, program.link, 0, 0);
    closure *fresh = make_array(vm, CLOSURE, 0);
    fresh->entry = program.entry;
    set(vm, forms, fresh);
}
