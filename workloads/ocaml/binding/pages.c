/* Telling values from foreign pointers, for the runtime's polymorphic comparison and its kin. */
#include "binding.h"
#include <caml/address_class.h>
#include <stdlib.h>

enum { ADDRESS_BITS = 48, LEAF_BITS = 20, LEAVES = 1 << (ADDRESS_BITS - Page_log - LEAF_BITS) };

/* A byte for each page outside the heap. */
static uint8_t *leaves[LEAVES];

LULL_INLINE size_t place_in_leaf(uintptr_t page) { return page & ((1U << LEAF_BITS) - 1); }

int caml_page_table_lookup(void *address) {
    if ((uintptr_t)address - lull_ocaml_range.start < Bsize_wsize(lull_ocaml_range.words))
        return In_heap;
    uintptr_t page = (uintptr_t)address >> Page_log;
    const uint8_t *leaf = page >> LEAF_BITS < LEAVES ? leaves[page >> LEAF_BITS] : NULL;
    return leaf ? leaf[place_in_leaf(page)] : Not_in_heap;
}

static int classify(const void *start, const void *end, int removed, int added) {
    for (uintptr_t page = (uintptr_t)start >> Page_log; page << Page_log < (uintptr_t)end; page++) {
        if (page >> LEAF_BITS >= LEAVES) return -1;
        uint8_t **leaf = &leaves[page >> LEAF_BITS];
        if (!*leaf) *leaf = calloc(1, 1U << LEAF_BITS);
        if (!*leaf) return -1;
        uint8_t *kinds = &(*leaf)[place_in_leaf(page)];
        *kinds = (uint8_t)((*kinds & ~removed) | added);
    }
    return 0;
}

int caml_page_table_add(int kind, void *start, void *end) { return classify(start, end, 0, kind); }

int caml_page_table_remove(int kind, void *start, void *end) {
    return classify(start, end, kind, 0);
}
