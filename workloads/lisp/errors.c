/* Raising errors, and unwinding to the host. Raising needs neither heap nor stack, since either may
 * be what ran out. */
#include "code.h"
#include "text.h"
#include <stdarg.h>

/* What a lull_error has room for. */
enum { FILE_BYTES = 140, CAUSE_BYTES = 220 };

static _Noreturn void throw_about(lisp *vm, lull_status status, value raised) {
    vm->cause.status = status;
    if (vm->raised) set(vm, vm->raised, raised);
    rethrow(vm);
}

void lisp_fail(lisp *vm, value irritant, const char *format, ...) {
    va_list values;
    va_start(values, format);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): misfires on a file built twice. */
    vsnprintf(vm->cause.message, sizeof vm->cause.message, format, values);
    va_end(values);
    throw_about(vm, LULL_INVALID, irritant);
}

void lisp_raise(lisp *vm, value raised) {
    vm->cause.message[0] = '\0';
    throw_about(vm, LULL_INVALID, raised);
}

void lisp_abort(lisp *vm, lull_status status, const char *message) {
    lull_fail(&vm->cause, status, "%s", message);
    vm->guard = NULL;
    throw_about(vm, status, NULL);
}

bool lisp_attempt(lisp *vm, void (*task)(void *), void *context) {
    jmp_buf here, *outer = vm->catcher;
    vm->catcher = &here;
    if (setjmp(here)) {
        vm->catcher = outer;
        return false;
    }
    task(context);
    vm->catcher = outer;
    return true;
}

typedef struct errand {
    lisp *vm;
    lisp_task *task;
    lull_error *error;
} errand;

static void perform(void *context) {
    const errand *self = context;
    self->task(self->vm);
}

/* A long path loses its start, and a long cause its end. */
static void describe(void *context) {
    const errand *self = context;
    lisp *vm = self->vm;
    vm->text_length = 0;
    bool whole = lisp_print_error(vm) && vm->text_length <= CAUSE_BYTES;
    int shown = (int)(vm->text_length < CAUSE_BYTES ? vm->text_length : CAUSE_BYTES);
    size_t cut = strlen(vm->file) > FILE_BYTES ? strlen(vm->file) - FILE_BYTES : 0;
    lull_fail(self->error, vm->cause.status, "%s%s:%u: %.*s%s", cut ? "..." : "", vm->file + cut,
              vm->line, shown, vm->text, whole ? "" : "...");
}

bool lisp_protect(lisp *vm, lisp_task *task, lull_error *error) {
    errand self = {vm, task, error};
    lull_root *position = lull_frame_position(vm->m);
    if (lisp_attempt(vm, perform, &self)) return true;

    /* A task that opened the interpreter has left roots that must stay. */
    if (vm->raised && position <= vm->raised) position = vm->raised + 1;
    lull_frame_pop(vm->m, position);
    if (!vm->file || !lisp_attempt(vm, describe, &self))
        lull_fail(error, vm->cause.status, "%s", vm->cause.message);
    lull_frame_pop(vm->m, position);
    return false;
}
