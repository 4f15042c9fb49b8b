/* The slow path of inline allocation, and blocks that are too long for it. */
#include "binding.h"
#include <caml/signals.h>
#include <string.h>

static bool has_room(size_t words) {
    return (size_t)(Caml_state->young_ptr - Caml_state->young_alloc_start) >= words;
}

static bool borrow_span(size_t words) {
    bool lent = lull_lend_span(lull_ocaml_suspend(), Bsize_wsize(words));
    lull_ocaml_resume();
    return lent;
}

/* The caller has moved young_ptr down already. C code cannot have OCaml code run under it, so its
 * signal handlers and finalisers stay pending. */
void caml_alloc_small_dispatch(intnat fields, int flags, int blocks, unsigned char *lengths) {
    (void)blocks, (void)lengths;
    size_t words = Whsize_wosize((size_t)fields);
    Caml_state->young_ptr += words;
    if (!(flags & CAML_FROM_CAML)) {
        caml_check_urgent_gc(Val_unit);
    } else {
        lull_ocaml_guard_stack();
        if (caml_something_to_do) caml_raise_if_exception(caml_do_pending_actions_exn());
    }
    if (!has_room(words) && !borrow_span(words)) caml_raise_out_of_memory();
    Caml_state->young_ptr -= words;
}

static header_t *allocate_inline(size_t words) {
    if (!has_room(words) && !borrow_span(words)) return NULL;
    Caml_state->young_ptr -= words;
    return memset(Caml_state->young_ptr, 0, Bsize_wsize(words));
}

value lull_ocaml_allocate(header_t header) {
    size_t words = Whsize_hd(header);
    if (Wosize_hd(header) <= Max_young_wosize) {
        header_t *block = allocate_inline(words);
        if (!block) return 0;
        *block = header;
        return Val_hp(block);
    }
    /* A reference to a function tells lull which block holds the closure. */
    if (Tag_hd(header) == Closure_tag && Bsize_wsize(words) > lull_ocaml.geometry.block_bytes)
        lull_ocaml_abort("a closure is longer than block-size");
    void *block = lull_alloc_raw(lull_ocaml_suspend(), header, Bsize_wsize(words));
    lull_ocaml_resume();
    if (!block) return 0;
    lull_ocaml.old_born_words += (double)words;
    return Val_hp(block);
}

value caml_alloc_shr(mlsize_t fields, tag_t tag) {
    if (!fields) return Atom(tag);
    value block = fields <= Max_wosize ? lull_ocaml_allocate(Make_header(fields, tag, 0)) : 0;
    if (!block) caml_raise_out_of_memory();
    if (tag == Custom_tag) lull_ocaml_watch_custom(block);
    return block;
}

value caml_alloc_shr_with_profinfo(mlsize_t fields, tag_t tag, intnat profinfo) {
    (void)profinfo;
    return caml_alloc_shr(fields, tag);
}
