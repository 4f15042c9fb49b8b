/* A space is a set of blocks with one way of allocating in them. This is all that the heap, the
 * compactor and the verifier know of any. The kit's spaces add themselves as they are set up. */
#ifndef LULL_KIT_SPACE_H
#define LULL_KIT_SPACE_H

#include <lull/kit/base.h>

/* Each member is optional. */
typedef struct lull_space {
    void *context;

    /* Counts what is free inside its blocks, and so is not used. Change it with LULL_SET. */
    const size_t *spare_bytes;

    /* A compaction is about to move every object: drops all that says where they were. */
    void (*forget)(void *context);

    /* Tells the verifier which memory is free and which slots are remembered. */
    void (*declare)(void *context, lull_verifier *verifier);

    struct lull_space *next;
} lull_space;

/* While the heap is being created. */
bool lull_space_add(lull_heap *heap, lull_space space);

#endif
