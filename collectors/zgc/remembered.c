/* The remembered set: a bit for each slot of an old object, and a flag for each page that has any.
 *
 * A writer stores, then sets the bit, then the flag. A scan clears the flag, then the bits, and
 * then reads the slots. All but the store are sequentially consistent, so a slot that the scan has
 * read too early is still remembered afterwards. */
#include "zgc.h"
#include <lull/kit/verifier.h>

/* A step reads up to about so many slots, or flags. A page is no larger than a block. */
enum { SLOTS_PER_STEP = 256, FLAGS_PER_STEP = 1024, PAGE_BYTES = 4096, PAGES_PER_CLAIM = 2 };

static bool *flag_of(const zgc *gc, const void *address) {
    return &gc->has_remembered[(size_t)((const char *)address - gc->heap->blocks.base) /
                               PAGE_BYTES];
}

bool lull_zgc_init_remembered(zgc *gc) {
    lull_heap *heap = gc->heap;
    gc->has_remembered = lull_table_new(heap, lull_range_bytes(&heap->blocks) / PAGE_BYTES);
    if (!gc->has_remembered || !lull_bitmap_init(&gc->remembered, heap)) return false;
    lull_table_use_densely(heap, lull_bitmap_word(gc->remembered, heap->blocks.base), 64);
    return true;
}

void lull_zgc_open_remembered(zgc *gc) {
    gc->young.cursor = (lull_cursor){0, lull_extent_bytes(&gc->heap->blocks) / PAGE_BYTES};
}

/* Each young marking reads the root tables whole. */
void lull_zgc_remember(zgc *gc, const lull_slot *slot) {
    const lull_blocks *blocks = &gc->heap->blocks;
    if (!(lull_kind_at(blocks, slot) & (LULL_BLOCK_OLD | LULL_BLOCK_TAIL))) return;
    lull_interleave("remember");
    __atomic_fetch_or(lull_bitmap_word(gc->remembered, slot), UINT64_C(1) << lull_bitmap_bit(slot),
                      __ATOMIC_SEQ_CST);
    bool *flag = flag_of(gc, slot);
    if (!__atomic_load_n(flag, __ATOMIC_SEQ_CST)) __atomic_store_n(flag, true, __ATOMIC_SEQ_CST);
}

void lull_zgc_forget_unmarked(zgc *gc, uint32_t block) {
    lull_span span = lull_block_span(&gc->heap->blocks, block);
    for (char *at = span.cursor; at < span.limit; at += LULL_BITMAP_STRIDE) {
        if (!LULL_GET(*flag_of(gc, at))) continue;
        uint64_t *word = lull_bitmap_word(gc->remembered, at);
        uint64_t marks = LULL_GET(*lull_bitmap_word(gc->heap->marks, at));
        if (LULL_GET(*word) & ~marks) __atomic_fetch_and(word, marks, __ATOMIC_RELAXED);
    }
}

static void scan_slot(zgc *gc, lull_packet **greys, lull_slot *slot) {
    if (!lull_has_young_colour(lull_slot_read(slot))) return;
    lull_ref value = lull_zgc_read(gc, slot, NULL);
    if (!lull_is_object(value) || !is_young(gc->heap, value)) return;
    lull_zgc_remember(gc, slot);
    lull_zgc_shade(&gc->young, greys, value);
}

/* Returns how many slots it read. */
static size_t scan_page(zgc *gc, lull_packet **greys, char *page) {
    bool *flag = flag_of(gc, page);
    if (!LULL_GET(*flag) || !__atomic_exchange_n(flag, false, __ATOMIC_SEQ_CST)) return 0;
    LULL_PREFETCH_QUEUE(void *, 16) fetching = {0};
    for (char *at = page; at < page + PAGE_BYTES; at += LULL_BITMAP_STRIDE) {
        uint64_t *word = lull_bitmap_word(gc->remembered, at);
        if (!__atomic_load_n(word, __ATOMIC_SEQ_CST)) continue;
        LULL_EACH_BIT (rest, __atomic_exchange_n(word, 0, __ATOMIC_SEQ_CST)) {
            if (!LULL_PREFETCH_HAS_ROOM(fetching))
                scan_slot(gc, greys, LULL_PREFETCH_TAKE(fetching));
            lull_slot *slot = (lull_slot *)(void *)at + lull_lowest_bit(rest);
            __builtin_prefetch(slot, 1);
            LULL_PREFETCH_PUT(fetching, slot);
        }
    }
    while (!LULL_PREFETCH_IS_EMPTY(fetching)) scan_slot(gc, greys, LULL_PREFETCH_TAKE(fetching));
    return fetching.in;
}

size_t lull_zgc_scan_remembered(zgc *gc) {
    lull_packet *greys = NULL;
    size_t flags = 0, slots = 0, first = 0;
    for (size_t count; flags < FLAGS_PER_STEP && slots < SLOTS_PER_STEP &&
                       (count = lull_cursor_claim(&gc->young.cursor, PAGES_PER_CLAIM, &first));
         flags += count)
        for (size_t page = first; page < first + count; page++)
            slots += scan_page(gc, &greys, gc->heap->blocks.base + page * PAGE_BYTES);
    lull_log_flush(&greys, &gc->young.marker.inbox);
    return flags;
}

static void declare_slot(void *verifier, lull_slot *slot) {
    lull_declare_remembered(verifier, slot);
}

void lull_zgc_declare_remembered(const zgc *gc, lull_verifier *verifier) {
    const lull_heap *heap = gc->heap;
    for (unsigned table = 0; table < LULL_ROOT_TABLES; table++)
        lull_visit_range(lull_root_table_slots(heap, table), declare_slot, verifier);
    for (char *page = heap->blocks.base;
         page < heap->blocks.base + lull_extent_bytes(&heap->blocks); page += PAGE_BYTES)
        for (lull_span rest = {page, page + PAGE_BYTES};
             *flag_of(gc, page) && (rest.cursor = lull_bitmap_find(gc->remembered, rest.cursor,
                                                                   rest.limit, true)) < rest.limit;
             rest.cursor += sizeof(lull_slot))
            declare_slot(verifier, (lull_slot *)(void *)rest.cursor);
}
