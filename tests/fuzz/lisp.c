/* The lisp workload's reader, and the compiler behind it. */
#define LULL_WORKLOAD_SET general
#include "workloads/lisp/lisp.h"
#include "fuzz.h"
#include <glib.h>

static void compile(lisp *vm) { lisp_compile(vm, *(const source *)vm->host); }

static void ignore(lisp *vm, const char *bytes, size_t length) {
    (void)vm, (void)bytes, (void)length;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    lull_heap *heap =
        lull_heap_create(lull_collector_find("serial", NULL), "heap=8m eden=16k poison", NULL);
    source text = {"input", (const char *)data, size};
    lisp vm = {lull_attach(heap, NULL), &text, ignore};
    lull_error error;
    g_assert(lisp_protect(&vm, lisp_open, &error));
    if (!lisp_protect(&vm, compile, &error))
        g_assert(error.status == LULL_OUT_OF_MEMORY ||
                 (g_str_has_prefix(error.message, "input:") && g_ascii_isdigit(error.message[6])));
    lisp_close(&vm);
    lull_detach(vm.m);
    lull_heap_destroy(heap, NULL);
    return 0;
}
