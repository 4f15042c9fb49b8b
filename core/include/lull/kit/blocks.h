/* The heap is one reservation of equal blocks, and a space is a set of them. An object of up to
 * half a block lies inside one; a larger object takes a run of blocks for itself.
 *
 * The tables of globals and handles follow the heap in the same reservation, as blocks of kind 0
 * that are never free. Barriers and side tables therefore treat a root like a slot of an old
 * object. */
#ifndef LULL_KIT_BLOCKS_H
#define LULL_KIT_BLOCKS_H

#include <lull/kit/sync.h>

/* A block's kind is a set of these, LULL_BLOCK_YOUNG, _OLD and _CONDEMNED. A free block has none.
 */
enum {
    LULL_BLOCK_LARGE = 1 << 2,    /* The first of a large object's run. */
    LULL_BLOCK_TAIL = 1 << 3,     /* The rest of the run, with no other kind. */
    LULL_BLOCK_TRACKED = 1 << 4,  /* Has a remembered set. */
    LULL_BLOCK_FIXED = 1 << 6,    /* Nothing in it moves during this pause. */
    LULL_BLOCK_RESERVED = 1 << 7, /* Taken from the pool, and in no space yet. */
};

/* Kinds 0 to 7 are the collector's own. They go when a block is freed, condemned or made old. */
#define LULL_BLOCK_OWN(n) (1U << (8 + (n)))

#define LULL_NO_BLOCK UINT32_MAX

typedef struct lull_block {
    uint64_t born; /* The pool's clock when the block became old. */
    uint32_t next; /* In a lull_block_list. */
    uint32_t run;  /* Blocks in the run that starts here. */
    uint32_t head; /* Of the run that this block is part of. */
    uint32_t pins;
    uint16_t incarnation; /* Changes when its old objects are evacuated. */
    bool has_kept;        /* An evacuation left an object here, self-forwarded. */
    bool stays_young;     /* It is large or pinned, and its objects age there. */
    bool is_crowded;      /* It is young and pinned, and half of it has been kept. */
    bool packed;          /* See <lull/kit/packs.h>. */
    uint8_t sharers; /* The packed objects that have been put here, and not freed one by one. */
    uint32_t
        starts[2]; /* One more than the offset of the packed object that starts in each half. */
} lull_block;

typedef struct lull_blocks {
    char *base;
    size_t size;           /* Of one block. */
    size_t capacity;       /* Of all the blocks that may be in use at once. */
    size_t committed;      /* Of those, what may be in use now. */
    size_t reserved_bytes; /* With the root tables. */
    unsigned shift;
    uint32_t count;  /* That have addresses: those of `capacity`, and any `vacant` ones. */
    uint32_t extent; /* No block from here on has been used. */
    bool poison;     /* The option. */
    uint16_t *kinds; /* Biased: indexed by address >> shift. */
    lull_block *table;
    struct lull_numa *numa; /* NULL unless the heap is placed on a machine of several nodes. */
    uint8_t *nodes;         /* With `numa`: each block's. */
    unsigned homes;         /* See <lull/kit/numa.h>. */

    LULL_CACHE_ALIGNED uintptr_t watch_floor; /* See lull_mutator. It is never 0. */

    LULL_CACHE_ALIGNED uint32_t free_count; /* That may be taken. */
    uint32_t owed; /* Vacant blocks that were taken, for which no others are vacant yet. */
    uint64_t clock;

    LULL_CACHE_ALIGNED struct lull_pool *pools; /* One, or one for each node. */
    unsigned pool_count;
    uint64_t *vacant;     /* One bit for each block that has an address but no memory; or NULL. */
    uint32_t longest_run; /* That has lately been asked for, since the first marking. */
    uint64_t black_until; /* What is allocated in a block that was born by then is marked. */
    /* How far from the base pages have been asked for, and how much of that is still to do. */
    size_t populated, unpopulated;
    uint32_t unreleased; /* The free blocks below this have yet to be given back. */
} lull_blocks;

/* For a side table that is indexed by address. */
LULL_INLINE size_t lull_range_bytes(const lull_blocks *blocks) {
    return (size_t)blocks->count << blocks->shift;
}

LULL_INLINE size_t lull_extent_bytes(const lull_blocks *blocks) {
    return (size_t)LULL_GET(blocks->extent) << blocks->shift;
}

LULL_INLINE char *lull_block_start(const lull_blocks *blocks, uint32_t index) {
    return blocks->base + ((size_t)index << blocks->shift);
}

LULL_INLINE char *lull_block_end(const lull_blocks *blocks, uint32_t index) {
    return lull_block_start(blocks, index) + blocks->size;
}

LULL_INLINE lull_span lull_block_span(const lull_blocks *blocks, uint32_t index) {
    return (lull_span){lull_block_start(blocks, index), lull_block_end(blocks, index)};
}

LULL_INLINE uint32_t lull_block_index(const lull_blocks *blocks, const void *address) {
    return (uint32_t)(((uintptr_t)address - (uintptr_t)blocks->base) >> blocks->shift);
}

LULL_INLINE lull_block *lull_block_at(const lull_blocks *blocks, const void *address) {
    return &blocks->table[lull_block_index(blocks, address)];
}

LULL_INLINE unsigned lull_kind_at(const lull_blocks *blocks, const void *address) {
    return LULL_GET(blocks->kinds[(uintptr_t)address >> blocks->shift]);
}

LULL_INLINE uint16_t *lull_kind_cell(const lull_blocks *blocks, uint32_t index) {
    return &blocks->kinds[((uintptr_t)blocks->base >> blocks->shift) + index];
}

/* This acquire and the release below pair, so whoever sees a kind sees the block's entry too. */
LULL_INLINE unsigned lull_kind_of(const lull_blocks *blocks, uint32_t index) {
    return LULL_ACQUIRE(*lull_kind_cell(blocks, index));
}

/* With a margin, so that the mutators' copy of its cache line seldom goes stale. */
LULL_INLINE void lull_watch_down_to(lull_blocks *blocks, uint32_t index) {
    uintptr_t start = (uintptr_t)lull_block_start(blocks, index),
              floor = LULL_GET(blocks->watch_floor);
    while (start < floor &&
           !LULL_CAS(blocks->watch_floor, floor,
                     lull_max(lull_minus(start, lull_extent_bytes(blocks) / 128), 1))) {
    }
}

LULL_INLINE void lull_set_kind(lull_blocks *blocks, uint32_t index, unsigned kind) {
    if (kind & (LULL_BLOCK_YOUNG | LULL_BLOCK_TRACKED)) lull_watch_down_to(blocks, index);
    LULL_RELEASE(*lull_kind_cell(blocks, index), (uint16_t)kind);
}

LULL_INLINE lull_ref lull_packed_object(const lull_blocks *blocks, uint32_t index, unsigned half) {
    uint32_t start = LULL_ACQUIRE(blocks->table[index].starts[half]);
    return start ? lull_block_start(blocks, index) + start - 1 : NULL;
}

LULL_INLINE bool lull_is_large(const lull_blocks *blocks, size_t bytes) {
    return bytes > blocks->size / 2;
}

LULL_INLINE uint32_t lull_blocks_for(const lull_blocks *blocks, size_t bytes) {
    return (uint32_t)((bytes + blocks->size - 1) >> blocks->shift);
}

LULL_INLINE size_t lull_free_bytes(const lull_blocks *blocks) {
    return (size_t)LULL_GET(blocks->free_count) << blocks->shift;
}

/* Any thread may call the pool. What it takes is LULL_BLOCK_RESERVED, or LULL_NO_BLOCK. Blocks
 * that will soon be free again come from the top, and the rest from the bottom: the nursery then
 * reuses what is in cache, and long runs stay free in between. Where a long run has been, short
 * ones go last, so that a heap that moves nothing old has room for the next. */
uint32_t lull_blocks_take_high(lull_blocks *blocks);
uint32_t lull_blocks_take_low(lull_blocks *blocks, uint32_t run);

/* As lull_blocks_take_low, but from one node's memory alone, whatever the policy. `node` is an
 * index as in <lull/numa.h>, and 0 on a machine of one. */
uint32_t lull_blocks_take_on(lull_blocks *blocks, unsigned node, uint32_t run);

/* Neither an object's header nor a reference into any heap. */
#define LULL_POISON_BYTE 0xdc

/* Tells the `poison` option and AddressSanitizer that this memory holds no object any more. */
void lull_discard(const lull_blocks *blocks, void *start, size_t bytes);

/* Frees the run that starts at `index`. Its marks must be clear. */
void lull_blocks_free(lull_blocks *blocks, uint32_t index);

/* `also` is 0 or LULL_BLOCK_LARGE. */
void lull_block_make_old(lull_blocks *blocks, uint32_t index, unsigned also);

/* For a cycle with no pauses: makes all allocation black, until lull_free_lists_retire. */
void lull_blocks_allocate_black(lull_blocks *blocks);

/* A fresh old block to bump through; empty if there is none. */
lull_span lull_blocks_take_old(lull_blocks *blocks);

/* Zeroed is empty. A block is in one list at most. */
typedef struct lull_block_list {
    uint32_t first, count;
} lull_block_list;

LULL_INLINE void lull_block_list_push(lull_blocks *blocks, lull_block_list *list, uint32_t index) {
    blocks->table[index].next = list->first;
    list->first = index;
    list->count++;
}

LULL_INLINE uint32_t lull_block_list_pop(lull_blocks *blocks, lull_block_list *list) {
    if (!list->count) return LULL_NO_BLOCK;
    uint32_t index = list->first;
    list->first = blocks->table[index].next;
    list->count--;
    return index;
}

#endif
