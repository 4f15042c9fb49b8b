/* The instructions of the stack machine. A call's frame on the root stack is
 *
 *     | closure | parameters... | link | local variables and operands... |
 *
 * and the link is an integer that says where to go on: the caller's frame and instruction. */
#ifndef LULL_LISP_CODE_H
#define LULL_LISP_CODE_H

#include "objects.h"

typedef enum opcode {
    OP_CONSTANT,   /* Pushes `constant`. */
    OP_LOCAL,      /* Pushes root `index` of the frame. */
    OP_CAPTURED,   /* Pushes slot `index` of the closure. */
    OP_GLOBAL,     /* Pushes the value of the symbol in `constant`. */
    OP_DEFINE,     /* Moves the top value to that symbol, and leaves an unspecified one. */
    OP_SET_GLOBAL, /* The same, if the symbol has a value already. */
    OP_BOX,        /* Puts root `index` of the frame in a box. */
    OP_UNBOX,      /* Replaces a box with its content; `constant` names the variable. */
    OP_SET_BOX,    /* Pops a box, and moves the top value into it. */
    OP_POP,
    OP_SLIDE,     /* Drops `count` values from under the top one. */
    OP_IS_AMONG,  /* Pushes whether the top value is in the list in `constant`. */
    OP_JUMP,      /* Goes to instruction `index`. */
    OP_UNLESS,    /* Pops, and jumps if that was false. */
    OP_AND,       /* Jumps if the top value is false, and pops it if not. */
    OP_OR,        /* The reverse. */
    OP_LOOP,      /* Moves the top `count` values over those below them, and jumps. */
    OP_CLOSURE,   /* Pops `count` values into a closure whose entry is at `index`. */
    OP_ENTRY,     /* Never run: `count` parameters, 1 in `index` if a rest list follows, a name. */
    OP_CALL,      /* With `count` arguments. */
    OP_TAIL_CALL, /* The same, in place of the frame, whose link is root `index`. */
    OP_RETURN,    /* Through the link in root `index`. */
    OP_GUARD,     /* Pushes GUARD_ROOTS, by which an error leads to instruction `index`. */
    OP_UNGUARD,   /* Drops them from under the top value. */
    OP_RERAISE,   /* Takes what a handler starts with: the error's line, and what was raised. */
    OP_HALT,      /* Instruction 0, to which the host's call returns. */
} opcode;

enum { GUARD_ROOTS = 2 };

/* Code is not in the heap, and reaches what is through handles. */
typedef struct instruction {
    opcode op;
    uint32_t line; /* 0 in the standard library, whose errors are blamed on its caller. */
    uint32_t index, count;
    lull_slot *constant;
} instruction;

LULL_INLINE instruction *add_instruction(lisp *vm, instruction added) {
    vm->code = lisp_reserve(vm, vm->code, &vm->code_capacity, vm->code_length + 1, sizeof added);
    vm->code[vm->code_length] = added;
    return &vm->code[vm->code_length++];
}

/* Runs `task`, and returns false if it fails. The root stack is then as the error left it. */
bool lisp_attempt(lisp *vm, void (*task)(void *), void *context) PER_SHAPE(lisp_attempt);

/* Raises any value. */
_Noreturn void lisp_raise(lisp *vm, value raised) PER_SHAPE(lisp_raise) LULL_COLD;

/* Sends the error in flight on to the next catcher. */
LULL_INLINE _Noreturn void rethrow(lisp *vm) { longjmp(*vm->catcher, 1); }

#endif
