/* A Lisp interpreter, as its host sees it. docs/lisp.md has the dialect and a guide to these files.
 *
 * lull's root stack is the interpreter's only stack: operands, variables and return addresses all
 * live there. A `value` in a C variable goes stale at the next allocation or poll, so whatever
 * allocates or polls takes its arguments as roots. */
#ifndef LULL_LISP_H
#define LULL_LISP_H

#include <lull/workload.h>
#include <setjmp.h>

/* One binary has a copy of the interpreter for each shape of the barriers. */
#define PER_SHAPE(name) __asm__(QUOTED(LULL_IN_SET(LULL_WORKLOAD_SET, name)))
#define QUOTED(name) QUOTED_AS_IS(name)
#define QUOTED_AS_IS(name) #name

/* An immediate, or one of the objects in objects.h. NULL marks a variable that has no value yet. */
typedef lull_ref value;

typedef enum kind {
    PAIR,
    SOURCE_PAIR,
    VECTOR,
    STRING,
    SYMBOL,
    CLOSURE,
    PRIMITIVE,
    BOX,
    CONDITION,
    KINDS
} kind;

enum {
    MAX_NESTING = 1000,  /* Of source and of data: it bounds each recursion in C. */
    MAX_TEXT = 16 << 20, /* Bytes of a source, a string or a printed value. */
    MAX_WALK = 1 << 26,  /* Steps after which data counts as circular. */
};

typedef struct lisp lisp;
typedef void lisp_task(lisp *vm);

struct lisp {
    /* The host sets these three, and zeroes the rest. */
    lull_mutator *m;
    void *host;
    void (*write)(lisp *vm, const char *bytes, size_t length);

    const lull_type *types[KINDS];
    lull_root *symbols; /* A vector of chains. It is also the bottom of the stack. */
    size_t symbol_count;

    struct instruction *code;
    size_t code_length, code_capacity;

    char *text; /* Scratch space, outside the heap, in which text is put together. */
    size_t text_length, text_capacity;

    const char *file; /* What errors are blamed on. */
    uint32_t line;

    jmp_buf *catcher;
    lull_root *guard;  /* The innermost `guard` that is running, or NULL. */
    lull_error cause;  /* Of the error in flight; without a message if the program raised it. */
    lull_root *raised; /* What it raised, or what the message is about. */
};

typedef struct source {
    const char *file, *bytes;
    size_t length;
} source;

/* A call of a primitive. The primitive may leave roots of its own on the stack. */
typedef struct call {
    lisp *vm;
    const char *name;
    lull_root *arguments;
    size_t count;
} call;

/* A table ends with a row that has no name. */
typedef struct primitive_spec {
    const char *name;
    value (*run)(const call *c);
    uint32_t min_arguments, max_arguments;
} primitive_spec;

#define ANY_NUMBER UINT32_MAX

/* Runs `task`. If that fails, unwinds the stack and says "FILE:LINE: cause" in `error`.
 * Every other call but lisp_close must be made inside one. */
bool lisp_protect(lisp *vm, lisp_task *task, lull_error *error) PER_SHAPE(lisp_protect);

/* Raises an error that the program may catch. The irritant is printed last, unless it is NULL. */
_Noreturn void lisp_fail(lisp *vm, value irritant, const char *format, ...) PER_SHAPE(lisp_fail)
    LULL_COLD __attribute__((format(printf, 3, 4)));

/* Defines the standard procedures. */
void lisp_open(lisp *vm) PER_SHAPE(lisp_open);
void lisp_close(lisp *vm) PER_SHAPE(lisp_close);

void lisp_define_primitives(lisp *vm, const primitive_spec *table)
    PER_SHAPE(lisp_define_primitives);

/* Pushes the list of the forms in a source, which may hold any bytes. */
void lisp_read(lisp *vm, source text) PER_SHAPE(lisp_read);

/* Pushes a procedure without parameters that runs the source. Not from a primitive. */
void lisp_compile(lisp *vm, source text) PER_SHAPE(lisp_compile);

/* Pops `count` arguments and the procedure below them, and calls it. Not from a primitive. */
value lisp_call(lisp *vm, size_t count) PER_SHAPE(lisp_call);

#endif
