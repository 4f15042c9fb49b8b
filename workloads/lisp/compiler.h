/* The compiler makes one pass, and gives each variable a place in a frame or a closure.
 *
 * It reaches no safepoint within a top-level form, so it holds values in plain C variables. An
 * expression is passed as the `cell` whose car it is, because the cell knows the line. */
#ifndef LULL_LISP_COMPILER_H
#define LULL_LISP_COMPILER_H

#include "code.h"

enum { MAX_VARIABLES = 1024, MAX_CAPTURED = 255, TOP_LEVEL = -1 };

typedef struct variable {
    symbol *name;
    uint32_t root;
    bool boxed;
} variable;

typedef struct procedure {
    struct procedure *outer;
    uint32_t entry, link, depth; /* The depth counts the roots that the frame has at this point. */
    int first_variable;          /* Earlier ones belong to outer procedures. */
    uint16_t captured_count, captured[MAX_CAPTURED];
} procedure;

typedef struct compiler {
    lisp *vm;
    procedure *procedure;
    int first_defined; /* Of the variables that the innermost body defines, or TOP_LEVEL. */
    int variable_count;
    variable variables[MAX_VARIABLES];
} compiler;

/* Leaves one value. `operands` is the form without its keyword, and has a length that suits it. */
typedef void form_compiler(compiler *c, value operands, bool tail);

typedef struct special_form {
    const char *keyword;
    form_compiler *compile;
    size_t min_operands, max_operands;
    const char *usage;
} special_form;

/* Each ends with a row that has no keyword. */
extern const special_form binding_forms[] PER_SHAPE(lisp_binding_forms);
extern const special_form control_forms[] PER_SHAPE(lisp_control_forms);

LULL_INLINE value first(compiler *c, value list) { return car(c->vm, list); }
LULL_INLINE value rest(compiler *c, value list) { return cdr(c->vm, list); }
LULL_INLINE uint32_t here(const compiler *c) { return (uint32_t)c->vm->code_length; }

/* The car of a cell, on which errors and code are blamed from now on. */
LULL_INLINE value visit(compiler *c, value cell) {
    c->vm->line = ((source_pair *)cell)->line;
    return first(c, cell);
}

/* `growth` is what the instruction does to the depth of the stack. */
LULL_INLINE instruction *emit(compiler *c, opcode op, uint32_t index, uint32_t count, int growth) {
    c->procedure->depth += (uint32_t)growth;
    return add_instruction(c->vm, (instruction){op, c->vm->line, index, count});
}

LULL_INLINE void attach_constant(compiler *c, instruction *user, value constant) {
    user->constant = or_abort(c->vm, lull_handle_new(c->vm->m, constant));
}

LULL_INLINE void emit_with(compiler *c, opcode op, value constant, int growth) {
    attach_constant(c, emit(c, op, 0, 0, growth), constant);
}

/* Jumps that await their target form a chain through their `index`, which ends with 0. */
LULL_INLINE uint32_t emit_jump(compiler *c, opcode op, uint32_t chain, int growth) {
    emit(c, op, chain, 0, growth);
    return here(c) - 1;
}

LULL_INLINE void land(compiler *c, uint32_t chain) {
    while (chain) {
        instruction *jump = &c->vm->code[chain];
        chain = jump->index;
        jump->index = here(c);
    }
}

LULL_INLINE void emit_call(compiler *c, uint32_t count, bool tail) {
    emit(c, tail ? OP_TAIL_CALL : OP_CALL, c->procedure->link, count, -(int)count);
}

/* Returns the length, or fails with "expected USAGE". */
uint32_t expect_list(compiler *c, value list, size_t min, size_t max, const char *usage)
    PER_SHAPE(lisp_expect_list);

/* The form that `head` is the keyword of, unless a variable hides it; or NULL. */
const special_form *form_named(compiler *c, value head) PER_SHAPE(lisp_form_named);

void compile(compiler *c, value cell, bool tail) PER_SHAPE(lisp_compile_cell);
void compile_sequence(compiler *c, value cells, bool tail) PER_SHAPE(lisp_compile_sequence);

/* A sequence with a scope for its definitions. */
void compile_body(compiler *c, value cells, bool tail) PER_SHAPE(lisp_compile_body);

/* The innermost variable of that name, or -1. */
int find_variable(const compiler *c, value name) PER_SHAPE(lisp_find_variable);

/* Names a root of the frame, in the scope that starts with variable `scope`. It is boxed if it may
 * be assigned, or if its value comes `later`. */
void declare(compiler *c, int scope, value name, uint32_t root, bool later) PER_SHAPE(lisp_declare);

/* Pushes a variable as it is stored, box and all. */
void emit_variable(compiler *c, int index) PER_SHAPE(lisp_emit_variable);

/* Ends a scope, and drops its variables from under the top value. */
void end_scope(compiler *c, int scope) PER_SHAPE(lisp_end_scope);

/* Between these two, declare the parameters and compile the body. The second pushes the closure. */
void begin_procedure(compiler *c, procedure *inner, value name, uint32_t count, bool has_rest)
    PER_SHAPE(lisp_begin_procedure);
void end_procedure(compiler *c) PER_SHAPE(lisp_end_procedure);

#endif
