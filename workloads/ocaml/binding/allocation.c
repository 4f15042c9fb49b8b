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

static value allocate_inline(header_t header) {
    Caml_state->young_ptr -= Whsize_hd(header);
    *(header_t *)memset(Caml_state->young_ptr, 0, Bhsize_hd(header)) = header;
    return Val_hp(Caml_state->young_ptr);
}

static value counted(header_t *block) {
    if (block) lull_ocaml.old_born_words += (double)Whsize_hp(block);
    return block ? Val_hp(block) : 0;
}

value lull_ocaml_allocate(header_t header) {
    if (Wosize_hd(header) <= Max_young_wosize)
        return has_room(Whsize_hd(header)) || borrow_span(Whsize_hd(header))
                   ? allocate_inline(header)
                   : 0;
    void *block = lull_alloc_raw(lull_ocaml_suspend(), header, Bhsize_hd(header));
    lull_ocaml_resume();
    return counted(block);
}

static value allocate_without_collecting(header_t header) {
    if (Wosize_hd(header) <= Max_young_wosize && has_room(Whsize_hd(header)))
        return allocate_inline(header);
    void *block = lull_try_alloc_raw(lull_ocaml_suspend(), header, Bhsize_hd(header));
    lull_ocaml_adopt_span();
    lull_ocaml.is_behind = true;
    caml_set_action_pending();
    return counted(block);
}

/* The stock one never collects, and C code relies on that. This one does when the heap is full. */
value caml_alloc_shr(mlsize_t fields, tag_t tag) {
    if (!fields) return Atom(tag);
    if (fields > Max_wosize) caml_raise_out_of_memory();
    /* A reference to a function tells lull which block holds the closure. */
    if (tag == Closure_tag && Bhsize_wosize(fields) > lull_ocaml.geometry.block_bytes)
        lull_ocaml_abort("a closure is longer than block-size");
    value block = allocate_without_collecting(Make_header(fields, tag, 0));
    if (!block) block = lull_ocaml_allocate(Make_header(fields, tag, 0));
    if (!block) caml_raise_out_of_memory();
    if (tag == Custom_tag) lull_ocaml_watch_custom(block);
    return block;
}

value caml_alloc_shr_with_profinfo(mlsize_t fields, tag_t tag, intnat profinfo) {
    (void)profinfo;
    return caml_alloc_shr(fields, tag);
}
