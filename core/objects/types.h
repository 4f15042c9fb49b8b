/* The default object model's table of types. */
#ifndef LULL_CORE_TYPES_H
#define LULL_CORE_TYPES_H

#include <lull/kit/detail/references.h>

#pragma GCC visibility push(hidden)

bool lull_types_init(lull_heap *heap);

/* Every index is below the first; the second says whether a type has one now. */
uint32_t lull_type_count(const lull_heap *heap);
bool lull_is_type_index(const lull_heap *heap, uint32_t index);

/* A loader's types. */
const lull_type *lull_type_register_in(lull_heap *heap, lull_loader_record *loader,
                                       const lull_type_spec *spec, lull_error *error);
size_t lull_types_left(const lull_heap *heap);
void lull_types_unload(lull_heap *heap, lull_loader_record *loader);

#pragma GCC visibility pop

#endif
