/* Gc.get and Gc.set. lull follows the settings that trade memory for time. The others are the stock
 * collector's, and are only kept for the program to read back. */
#include "binding.h"
#include <caml/startup_aux.h>

/* No header declares these. */
extern int caml_parser_trace;
extern uintnat caml_custom_major_ratio, caml_custom_minor_ratio, caml_custom_minor_max_bsz;

uintnat caml_use_huge_pages;

static uintnat stack_limit; /* Native code has none of its own. */

enum { SETTINGS = 11 };

/* In the order of Gc.control's fields. */
static uintnat *setting(mlsize_t field) {
    uintnat *const settings[SETTINGS] = {&Caml_state->minor_heap_wsz, &caml_init_heap_chunk_sz,
                                         &caml_init_percent_free,     &caml_verb_gc,
                                         &caml_init_max_percent_free, &stack_limit,
                                         &caml_init_policy,           &caml_init_major_window,
                                         &caml_custom_major_ratio,    &caml_custom_minor_ratio,
                                         &caml_custom_minor_max_bsz};
    return settings[field];
}

/* The stock collector's heap exceeds the live data by about half of its overhead. A larger minor
 * heap than usual says that so much memory is to spare. */
static void trade_memory(void) {
    uintnat spare =
        Caml_state->minor_heap_wsz < Max_wosize ? Caml_state->minor_heap_wsz : Max_wosize;
    uintnat percent = caml_init_percent_free < 1000000 ? caml_init_percent_free : 1000000;
    lull_heap_trade_memory(lull_ocaml.mutator, spare > Minor_heap_def ? Bsize_wsize(spare) : 0,
                           (unsigned)percent / 2);
}

void lull_ocaml_init_settings(void) {
    Caml_state->minor_heap_wsz = caml_init_minor_heap_wsz;
    caml_custom_major_ratio = caml_init_custom_major_ratio;
    caml_custom_minor_ratio = caml_init_custom_minor_ratio;
    caml_custom_minor_max_bsz = caml_init_custom_minor_max_bsz;
    trade_memory();
}

value caml_gc_get(value unit) {
    (void)unit;
    value control = caml_alloc_small(SETTINGS, 0);
    for (mlsize_t i = 0; i < SETTINGS; i++) Field(control, i) = Val_long(*setting(i));
    return control;
}

value caml_gc_set(value control) {
    for (mlsize_t i = 0; i < SETTINGS && i < Wosize_val(control); i++)
        if (setting(i) != &stack_limit) *setting(i) = (uintnat)Long_val(Field(control, i));
    if (Caml_state->minor_heap_wsz < Minor_heap_min) Caml_state->minor_heap_wsz = Minor_heap_min;
    trade_memory();
    return Val_unit;
}

value caml_runtime_variant(value unit) {
    (void)unit;
    return caml_copy_string("");
}

value caml_runtime_parameters(value unit) {
    (void)unit;
    return caml_alloc_sprintf(
        "a=%lu,b=%ld,H=%lu,i=%lu,l=%lu,o=%lu,O=%lu,p=%d,s=%lu,t=%lu,v=%lu,w=%lu,W=%lu",
        caml_init_policy, Caml_state->backtrace_active, caml_use_huge_pages,
        caml_init_heap_chunk_sz, stack_limit, caml_init_percent_free, caml_init_max_percent_free,
        caml_parser_trace, Caml_state->minor_heap_wsz, caml_trace_level, caml_verb_gc,
        caml_init_major_window, caml_runtime_warnings);
}

value caml_ml_enable_runtime_warnings(value enabled) {
    caml_runtime_warnings = (uintnat)Bool_val(enabled);
    return Val_unit;
}

value caml_ml_runtime_warnings_enabled(value unit) {
    (void)unit;
    return Val_bool(caml_runtime_warnings);
}
