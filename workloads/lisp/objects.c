/* The types as lull knows them, the symbol table, and the larger constructors. */
#include "objects.h"
#include <stdlib.h>

enum { FIRST_CHAINS = 256 };

#define SLOTS(...) (const size_t[]){__VA_ARGS__}, sizeof((size_t[]){__VA_ARGS__}) / sizeof(size_t)

void lisp_open_heap(lisp *vm) {
    const lull_type_spec specs[KINDS] = {
        [PAIR] = {"pair", sizeof(pair), SLOTS(offsetof(pair, car), offsetof(pair, cdr))},
        [SOURCE_PAIR] = {"source pair", sizeof(source_pair),
                         SLOTS(offsetof(pair, car), offsetof(pair, cdr))},
        [VECTOR] = {"vector", offsetof(vector, items), .elements = LULL_REF_ARRAY},
        [STRING] = {"string", offsetof(string, bytes), .elements = LULL_BYTE_ARRAY},
        [SYMBOL] = {"symbol", offsetof(symbol, name),
                    SLOTS(offsetof(symbol, next), offsetof(symbol, global)), LULL_BYTE_ARRAY},
        [CLOSURE] = {"closure", offsetof(closure, captured), .elements = LULL_REF_ARRAY},
        [PRIMITIVE] = {"primitive", sizeof(primitive)},
        [BOX] = {"box", sizeof(box), SLOTS(offsetof(box, content))},
        [CONDITION] = {"condition", sizeof(condition),
                       SLOTS(offsetof(condition, message), offsetof(condition, irritants))},
    };
    vm->symbols = or_abort(vm, lull_frame_push(vm->m, 2));
    vm->raised = vm->symbols + 1;
    for (size_t i = 0; i < KINDS; i++) {
        lull_error error;
        vm->types[i] = lull_type_register(lull_heap_of(vm->m), &specs[i], &error);
        if (!vm->types[i]) lisp_abort(vm, error.status, error.message);
    }
    set(vm, vm->symbols, make_array(vm, VECTOR, FIRST_CHAINS));
}

void *lisp_reserve(lisp *vm, void *array, size_t *capacity, size_t count, size_t element_bytes) {
    if (count < *capacity) return array;
    void *larger = reallocarray(array, 2 * count + 1, element_bytes);
    if (!larger) lisp_abort(vm, LULL_SYSTEM, "the process has run out of memory");
    *capacity = 2 * count + 1;
    return larger;
}

value lisp_string(lisp *vm, const char *bytes, size_t length) {
    string *fresh = make_array(vm, STRING, length);
    if (length) memcpy(fresh->bytes, bytes, length);
    return fresh;
}

static size_t chain_for(vector *chains, const char *name, size_t length) {
    size_t hash = 0;
    for (size_t i = 0; i < length; i++) hash = hash * 31 + (unsigned char)name[i];
    return hash % length_of(chains);
}

static void link_symbol(lisp *vm, vector *chains, symbol *entry) {
    size_t chain = chain_for(chains, entry->name, length_of(entry));
    lull_store(vm->m, entry, &entry->next, item(vm, chains, chain));
    set_item(vm, chains, chain, entry);
}

static void grow_symbol_table(lisp *vm) {
    size_t count = length_of(get(vm->symbols));
    lull_root *larger = push(vm, make_array(vm, VECTOR, 2 * count));
    for (size_t i = 0; i < count; i++) {
        for (symbol *at = item(vm, get(vm->symbols), i), *next; at; at = next) {
            next = lull_load(vm->m, &at->next);
            link_symbol(vm, get(larger), at);
        }
        lull_poll(vm->m);
    }
    set(vm, vm->symbols, pop(vm));
}

symbol *lisp_intern(lisp *vm, const char *name, size_t length) {
    vector *chains = get(vm->symbols);
    for (symbol *at = item(vm, chains, chain_for(chains, name, length)); at;
         at = lull_load(vm->m, &at->next))
        if (length_of(at) == length && memcmp(at->name, name, length) == 0) return at;
    if (++vm->symbol_count > length_of(chains)) grow_symbol_table(vm);
    symbol *fresh = make_array(vm, SYMBOL, length);
    memcpy(fresh->name, name, length);
    link_symbol(vm, get(vm->symbols), fresh);
    return fresh;
}

value lisp_condition(lisp *vm, const lull_root *message, const lull_root *irritants) {
    condition *fresh = make(vm, CONDITION);
    lull_init(vm->m, fresh, &fresh->message, get(message));
    lull_init(vm->m, fresh, &fresh->irritants, get(irritants));
    return fresh;
}

lull_root *lisp_gather(lisp *vm, size_t count) {
    lull_root *list = push(vm, NIL);
    for (; count; count--, list--) leave(vm, list - 1, make_pair(vm, PAIR, list - 1, list));
    return list;
}

int64_t lisp_length(lisp *vm, const lull_root *list) {
    int64_t length = 0;
    for (lull_root *at = push(vm, get(list)); is(vm, get(at), PAIR) && length < MAX_WALK;
         advance(vm, at))
        length++;
    return pop(vm) == NIL ? length : -1;
}

value lisp_list_to_vector(lisp *vm, const lull_root *list) {
    int64_t length = lisp_length(vm, list);
    if (length < 0) return NULL;
    lull_root *fresh = push(vm, make_array(vm, VECTOR, (size_t)length)), *at = push(vm, get(list));
    for (size_t i = 0; get(at) != NIL; advance(vm, at))
        set_item(vm, get(fresh), i++, car(vm, get(at)));
    lull_frame_pop(vm->m, at);
    return pop(vm);
}
