#include "memory/memory.h"

bool lull_space_add(lull_heap *heap, lull_space space) {
    lull_space *entry = lull_metadata_new(heap, sizeof *entry);
    if (!entry) return false;
    space.next = heap->spaces;
    *entry = space;
    heap->spaces = entry;
    return true;
}

void lull_spaces_forget(lull_heap *heap) {
    for (const lull_space *space = heap->spaces; space; space = space->next)
        if (space->forget) space->forget(space->context);
}

void lull_spaces_declare(lull_heap *heap, lull_verifier *verifier) {
    for (const lull_space *space = heap->spaces; space; space = space->next)
        if (space->declare) space->declare(space->context, verifier);
}
