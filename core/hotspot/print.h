/* Printing a heap's log as it runs. */
#ifndef LULL_CORE_PRINT_H
#define LULL_CORE_PRINT_H

#include <lull/kit/heap.h>

#pragma GCC visibility push(hidden)

/* Before any mutator has attached. */
bool lull_begin_printing(lull_heap *heap);

#pragma GCC visibility pop

#endif
