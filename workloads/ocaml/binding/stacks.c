/* The roots on the threads' stacks. One that has not run since it was settled is skipped. */
#include "frames.h"
#include <caml/roots.h>
#include <caml/skiplist.h>
#include <pthread.h>

/* lull collects on the mutator's stack, and only OCaml code can recover from an overflow. */
#define STACK_RESERVE ((uintptr_t)64 * 1024)

void (*caml_scan_roots_hook)(scanning_action);
uintnat (*caml_stack_usage_hook)(void);

static struct skiplist settled_stacks = SKIPLIST_STATIC_INITIALIZER; /* By their newest frames. */
static const lull_root_visit *hook_visit;

static bool show_frames(const lull_root_visit *visit, struct caml_context at) {
    bool changed = false;
    while (at.bottom_of_stack) {
        const frame_descr *frame = *place_of_frame(at.last_retaddr);
        if (frame->frame_size == ENTERED_FROM_C) {
            at = *Callback_link(at.bottom_of_stack);
            continue;
        }
        const unsigned short *offsets = frame->live_ofs;
        for (unsigned i = 0; i < frame->num_live; i++)
            changed |=
                show_root(visit, offsets[i] & 1 ? &at.gc_regs[offsets[i] >> 1]
                                                : (value *)(at.bottom_of_stack + offsets[i]));
        at.bottom_of_stack += frame->frame_size & ~(HAS_DEBUG_INFO | HAS_ALLOCATIONS);
        at.last_retaddr = (uintnat)Saved_return_address(at.bottom_of_stack);
    }
    return changed;
}

static bool show_stack(const lull_root_visit *visit, struct caml_context newest,
                       const struct caml__roots_block *c_frame) {
    bool changed = show_frames(visit, newest);
    for (; c_frame; c_frame = c_frame->next)
        for (intnat table = 0; table < c_frame->ntables; table++)
            for (intnat item = 0; item < c_frame->nitems; item++)
                changed |= show_root(visit, &c_frame->tables[table][item]);
    return changed;
}

static void show_hooked_root(value content, value *root) {
    (void)content;
    show_root(hook_visit, root);
}

/* The threads library's hook calls this for each thread but the current one. */
void caml_do_local_roots_nat(scanning_action action, char *frame, uintnat return_address,
                             value *registers, struct caml__roots_block *c_frame) {
    (void)action;
    uintnat unused = 0;
    bool only_changed = hook_visit->scope == LULL_CHANGED_ROOTS;
    if (only_changed && caml_skiplist_find(&settled_stacks, (uintnat)frame, &unused)) return;
    if (show_stack(hook_visit, (struct caml_context){frame, return_address, registers}, c_frame))
        caml_skiplist_remove(&settled_stacks, (uintnat)frame);
    else if (only_changed)
        caml_skiplist_insert(&settled_stacks, (uintnat)frame, 0);
}

void lull_ocaml_visit_stacks(const lull_root_visit *visit) {
    show_stack(visit,
               (struct caml_context){Caml_state->bottom_of_stack, Caml_state->last_return_address,
                                     Caml_state->gc_regs},
               Caml_state->local_roots);
    hook_visit = visit;
    if (caml_scan_roots_hook) caml_scan_roots_hook(show_hooked_root);
}

void lull_ocaml_unsettle_stack(void) {
    caml_skiplist_remove(&settled_stacks, (uintnat)Caml_state->bottom_of_stack);
}

void lull_ocaml_unsettle_all_stacks(void) { caml_skiplist_empty(&settled_stacks); }

uintnat caml_stack_usage(void) {
    uintnat words =
        (uintnat)((value *)Caml_state->top_of_stack - (value *)Caml_state->bottom_of_stack);
    return words + (caml_stack_usage_hook ? caml_stack_usage_hook() : 0);
}

static uintptr_t lowest_stack_address(void) {
    pthread_attr_t attributes;
    void *lowest = NULL;
    size_t bytes = 0;
    if (pthread_getattr_np(pthread_self(), &attributes)) return 0;
    pthread_attr_getstack(&attributes, &lowest, &bytes);
    pthread_attr_destroy(&attributes);
    return (uintptr_t)lowest;
}

/* Asking for the main thread's bounds reads a file, so a shallow stack goes unchecked. */
void lull_ocaml_guard_stack(void) {
    static _Thread_local uintptr_t least_allowed;
    uintptr_t here = (uintptr_t)Caml_state->bottom_of_stack;
    if (LULL_LIKELY((uintptr_t)Caml_state->top_of_stack - here < STACK_RESERVE)) return;
    if (!least_allowed) least_allowed = lowest_stack_address() + STACK_RESERVE;
    if (least_allowed - here < STACK_RESERVE) caml_raise_stack_overflow();
}
