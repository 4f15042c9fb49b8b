/* C code that uses the runtime as libraries do. */
#define CAML_NAME_SPACE
#include <caml/alloc.h>
#include <caml/callback.h>
#include <caml/custom.h>
#include <caml/memory.h>
#include <caml/threads.h>
#include <pthread.h>
#include <stdlib.h>

enum { ROOTS = 64 };

static long open_resources, most_open_resources;
static value roots[ROOTS];

static void close_resource(value resource) {
    if (*(long *)Data_custom_val(resource) != (long)Wosize_val(resource)) abort();
    *(long *)Data_custom_val(resource) = 0;
    open_resources--;
}

static struct custom_operations resource_operations = {.identifier = "resource",
                                                       .finalize = close_resource};

/* A hundred of them are worth a collection. */
value test_open_resource(value bytes) {
    value resource = caml_alloc_custom(&resource_operations, Unsigned_long_val(bytes), 1, 100);
    *(long *)Data_custom_val(resource) = (long)Wosize_val(resource);
    if (++open_resources > most_open_resources) most_open_resources = open_resources;
    return resource;
}

value test_open_resources(value at_most) {
    return Val_long(Bool_val(at_most) ? most_open_resources : open_resources);
}

/* The odd roots are generational. */
value test_set_root(value index, value content) {
    value *root = &roots[Long_val(index)];
    if (*root && Long_val(index) % 2) {
        caml_modify_generational_global_root(root, content);
        return Val_unit;
    }
    *root = content;
    (Long_val(index) % 2 ? caml_register_generational_global_root
                         : caml_register_global_root)(root);
    return Val_unit;
}

value test_get_root(value index) { return roots[Long_val(index)]; }

value test_tabulate(value length, value function) {
    CAMLparam1(function);
    CAMLlocal2(array, element);
    array = caml_alloc(Unsigned_long_val(length), 0);
    for (long i = 0; i < Long_val(length); i++) {
        element = caml_callback(function, Val_long(i));
        Store_field(array, (mlsize_t)i, element);
    }
    CAMLreturn(array);
}

/* Both bend the manual's rules, in ways that the stock runtime allows. */
value test_repeat_unrooted(value length, value element) {
    value array = caml_alloc_shr(Unsigned_long_val(length), 0);
    for (long i = 0; i < Long_val(length); i++) caml_initialize(&Field(array, i), element);
    return array;
}

value test_box_uninitialised(value element) {
    CAMLparam1(element);
    value box = caml_alloc_small(1, 0);
    Store_field(box, 0, element);
    CAMLreturn(box);
}

static void *call_back(void *function) {
    caml_c_thread_register();
    caml_acquire_runtime_system();
    caml_callback(*(value *)function, Val_unit);
    caml_release_runtime_system();
    caml_c_thread_unregister();
    return NULL;
}

value test_on_c_thread(value function) {
    CAMLparam1(function);
    pthread_t thread = 0;
    caml_release_runtime_system();
    if (pthread_create(&thread, NULL, call_back, &function) || pthread_join(thread, NULL)) abort();
    caml_acquire_runtime_system();
    CAMLreturn(Val_unit);
}
