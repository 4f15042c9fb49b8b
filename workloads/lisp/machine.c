/* Runs code. A Lisp call is no C call, so only the root stack limits recursion. */
#include "code.h"

typedef struct machine {
    lisp *vm;
    const instruction *next;
    lull_root *frame;
} machine;

LULL_INLINE void blame(lisp *vm, const instruction *now) {
    if (now->line) vm->line = now->line;
}

LULL_INLINE value link_to(const machine *self, const instruction *next) {
    return integer((next - self->vm->code) << 32 | (self->frame - self->vm->symbols));
}

LULL_INLINE void follow(machine *self, value link) {
    self->next = self->vm->code + (integer_of(link) >> 32);
    self->frame = self->vm->symbols + (uint32_t)integer_of(link);
}

/* Moves the topmost `count` values down to `to`, and drops all above them. */
LULL_INLINE void move_down(lisp *vm, lull_root *to, size_t count) {
    const lull_root *from = top(vm, count);
    for (size_t i = 0; i < count; i++) set(vm, &to[i], get(&from[i]));
    lull_frame_pop(vm->m, to + count);
}

static LULL_COLD _Noreturn void fail_arity(lisp *vm, const char *name, size_t length, size_t min,
                                           size_t max, size_t count) {
    size_t wanted = count < min ? min : max;
    const char *bound = count < min ? "at least " : "at most ";
    lisp_fail(vm, NULL, "%.*s: expected %s%zu argument%s, but got %zu", (int)length, name,
              min == max ? "" : bound, wanted, wanted == 1 ? "" : "s", count);
}

static LULL_COLD _Noreturn void fail_entry(lisp *vm, const instruction *entry, size_t count) {
    symbol *name = lull_load(vm->m, entry->constant);
    if (!is(vm, name, SYMBOL)) name = lisp_intern(vm, "lambda", strlen("lambda"));
    fail_arity(vm, name->name, length_of(name), entry->count,
               entry->index ? ANY_NUMBER : entry->count, count);
}

/* Turns (apply f a '(b c)) into (f a b c), and returns how many arguments that has. */
static size_t spread(lisp *vm, lull_root *callee, size_t count) {
    int64_t length = lisp_length(vm, top(vm, 1));
    if (length < 0) lisp_fail(vm, get(top(vm, 1)), "apply: expected a list, but got");
    move_down(vm, callee, count);
    for (lull_root *rest = top(vm, 1); get(rest) != NIL; rest++) {
        push(vm, cdr(vm, get(rest)));
        set(vm, rest, car(vm, get(rest)));
        lull_poll(vm->m);
    }
    pop(vm);
    return count - 2 + (size_t)length;
}

LULL_INLINE void enter(machine *self, lull_root *callee, size_t count, const instruction *now) {
    lisp *vm = self->vm;
    const instruction *entry = &vm->code[((closure *)get(callee))->entry];
    bool has_rest = entry->index;
    if (has_rest ? count < entry->count : count != entry->count) fail_entry(vm, entry, count);
    if (has_rest) lisp_gather(vm, count - entry->count);

    value link = link_to(self, self->next);
    if (now->op == OP_TAIL_CALL) {
        link = get(&self->frame[now->index]);
        move_down(vm, self->frame, 1 + entry->count + has_rest);
    } else {
        self->frame = callee;
    }
    push(vm, link);
    self->next = entry + 1;
    lull_poll(vm->m); /* Every loop comes through here, or through OP_LOOP. */
}

LULL_INLINE void invoke(machine *self, const instruction *now) {
    lisp *vm = self->vm;
    size_t count = now->count;
    lull_root *callee = top(vm, count + 1);
    blame(vm, now);
    for (; is(vm, get(callee), PRIMITIVE); count = spread(vm, callee, count)) {
        const primitive_spec *spec = ((primitive *)get(callee))->spec;
        if (count < spec->min_arguments || count > spec->max_arguments)
            fail_arity(vm, spec->name, strlen(spec->name), spec->min_arguments, spec->max_arguments,
                       count);
        if (!spec->run) continue; /* It is `apply`. */
        leave(vm, callee, spec->run(&(call){vm, spec->name, callee + 1, count}));
        return;
    }
    if (!is(vm, get(callee), CLOSURE)) lisp_fail(vm, get(callee), "not a procedure:");
    enter(self, callee, count, now);
}

LULL_INLINE value constant_of(lisp *vm, const instruction *now) {
    return lull_load(vm->m, now->constant);
}

LULL_INLINE value defined(lisp *vm, lull_slot *variable, const instruction *now,
                          const char *fault) {
    value v = lull_load(vm->m, variable);
    if (LULL_LIKELY(v)) return v;
    blame(vm, now);
    lisp_fail(vm, constant_of(vm, now), "%s", fault);
}

LULL_INLINE value global(lisp *vm, const instruction *now) {
    return defined(vm, &((symbol *)constant_of(vm, now))->global, now, "unbound variable:");
}

LULL_INLINE void unbox(lisp *vm, const instruction *now) {
    box *holder = pop(vm);
    push(vm, defined(vm, &holder->content, now, "used before its definition:"));
}

LULL_INLINE void assign(lisp *vm, value holder, lull_slot *variable) {
    lull_store(vm->m, holder, variable, pop(vm));
    push(vm, UNSPECIFIED);
}

static void set_global(lisp *vm, const instruction *now) {
    if (now->op == OP_SET_GLOBAL) global(vm, now);
    symbol *name = constant_of(vm, now);
    assign(vm, name, &name->global);
}

static void set_box(lisp *vm) {
    box *holder = pop(vm);
    assign(vm, holder, &holder->content);
}

static void put_in_box(lisp *vm, lull_root *variable) {
    box *fresh = make(vm, BOX);
    lull_init(vm->m, fresh, &fresh->content, get(variable));
    set(vm, variable, fresh);
}

static void close_over(lisp *vm, const instruction *now) {
    closure *fresh = make_array(vm, CLOSURE, now->count);
    fresh->entry = now->index;
    for (size_t i = now->count; i--;) lull_init(vm->m, fresh, &fresh->captured[i], pop(vm));
    push(vm, fresh);
}

static bool is_among(lisp *vm, value key, value list) {
    while (list != NIL && car(vm, list) != key) list = cdr(vm, list);
    return list != NIL;
}

LULL_INLINE void branch(machine *self, const instruction *now, bool taken) {
    if (taken) self->next = self->vm->code + now->index;
}

LULL_INLINE void short_circuit(machine *self, const instruction *now) {
    bool decided = (get(top(self->vm, 1)) == FALSE) == (now->op == OP_AND);
    if (!decided) pop(self->vm);
    branch(self, now, decided);
}

/* A guard is two roots: the height of the guard around it, or 0, and a link to its handler. */
static void begin_guard(lisp *vm, value handler) {
    lull_root *guard = push(vm, integer(vm->guard ? vm->guard - vm->symbols : 0));
    push(vm, handler);
    vm->guard = guard;
}

static lull_root *end_guard(lisp *vm, lull_root *guard) {
    int64_t outer = integer_of(get(guard));
    vm->guard = outer ? vm->symbols + outer : NULL;
    return guard;
}

static _Noreturn void reraise(lisp *vm) {
    value raised = pop(vm);
    vm->line = (uint32_t)integer_of(pop(vm));
    lisp_raise(vm, raised);
}

static void execute(void *start) {
    machine self = *(machine *)start; /* A copy can stay in registers. */
    lisp *vm = self.vm;
    for (;;) {
        const instruction *now = self.next++;
        switch (now->op) {
        case OP_CONSTANT: push(vm, constant_of(vm, now)); break;
        case OP_LOCAL: push(vm, get(&self.frame[now->index])); break;
        case OP_CAPTURED:
            push(vm, lull_load(vm->m, &((closure *)get(self.frame))->captured[now->index]));
            break;
        case OP_GLOBAL: push(vm, global(vm, now)); break;
        case OP_DEFINE:
        case OP_SET_GLOBAL: set_global(vm, now); break;
        case OP_BOX: put_in_box(vm, &self.frame[now->index]); break;
        case OP_UNBOX: unbox(vm, now); break;
        case OP_SET_BOX: set_box(vm); break;
        case OP_POP: pop(vm); break;
        case OP_SLIDE: move_down(vm, top(vm, now->count + 1), 1); break;
        case OP_IS_AMONG:
            push(vm, boolean(is_among(vm, get(top(vm, 1)), constant_of(vm, now))));
            break;
        case OP_JUMP: branch(&self, now, true); break;
        case OP_UNLESS: branch(&self, now, pop(vm) == FALSE); break;
        case OP_AND:
        case OP_OR: short_circuit(&self, now); break;
        case OP_LOOP:
            move_down(vm, top(vm, 2 * (size_t)now->count), now->count);
            branch(&self, now, true);
            lull_poll(vm->m);
            break;
        case OP_CLOSURE: close_over(vm, now); break;
        case OP_CALL:
        case OP_TAIL_CALL: invoke(&self, now); break;
        case OP_RETURN: {
            value link = get(&self.frame[now->index]);
            move_down(vm, self.frame, 1);
            follow(&self, link);
            break;
        }
        case OP_GUARD: begin_guard(vm, link_to(&self, vm->code + now->index)); break;
        case OP_UNGUARD: move_down(vm, end_guard(vm, top(vm, GUARD_ROOTS + 1)), 1); break;
        case OP_RERAISE: reraise(vm);
        case OP_ENTRY:
        case OP_HALT: return;
        }
    }
}

/* Unwinds to the innermost guard, and goes on in its handler. */
static void handle_error(void *context) {
    machine *self = context;
    lisp *vm = self->vm;
    lull_root *guard = end_guard(vm, vm->guard);
    follow(self, get(guard + 1));
    leave(vm, guard, integer(vm->line));
    lull_root *raised = push(vm, get(vm->raised));
    set(vm, vm->raised, NULL);
    if (*vm->cause.message) {
        lull_root *message =
            push(vm, lisp_string(vm, vm->cause.message, strlen(vm->cause.message)));
        if (get(raised)) push(vm, get(raised));
        leave(vm, raised, lisp_condition(vm, message, lisp_gather(vm, get(raised) != NULL)));
    }
    execute(self);
}

value lisp_call(lisp *vm, size_t count) {
    machine self = {vm, vm->code, vm->symbols};
    invoke(&self, &(instruction){OP_CALL, .count = (uint32_t)count});
    for (void (*task)(void *) = execute; !lisp_attempt(vm, task, &self); task = handle_error)
        if (!vm->guard) rethrow(vm);
    return pop(vm);
}
