/* Walking a stack of compiled code by its frame descriptors. */
#ifndef LULL_OCAML_FRAMES_H
#define LULL_OCAML_FRAMES_H

#include "binding.h"
#include <caml/stack.h>

enum {
    HAS_DEBUG_INFO = 1, /* The low bits of a frame's size. */
    HAS_ALLOCATIONS = 2,
    ENTERED_FROM_C = 0xFFFF, /* In place of the size. */
};

/* The descriptor's place in the runtime's hash table, or the empty one where it would go. */
LULL_INLINE frame_descr **place_of_frame(uintnat return_address) {
    uintnat at = Hash_retaddr(return_address);
    while (caml_frame_descriptors[at] && caml_frame_descriptors[at]->retaddr != return_address)
        at = (at + 1) & caml_frame_descriptors_mask;
    return &caml_frame_descriptors[at];
}

#endif
