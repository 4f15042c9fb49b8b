/* Remembered slots whose holders a marking has yet to reach. See spaces/nepotism.c. In a pause. */
#ifndef LULL_CORE_SUSPECTS_H
#define LULL_CORE_SUSPECTS_H

#include <lull/kit/evacuator.h>

#pragma GCC visibility push(hidden)

/* Takes the suspect slots out of a packet of the log, and adds them to `suspects`. */
void lull_set_suspects_aside(lull_heap *heap, lull_packet *slots, lull_packet **suspects);
void lull_forget_unmarked_holders(lull_queue *remembered);

/* Greys the old objects that one object refers to, or those of a block of survivors. */
void lull_grey_referents_of(lull_heap *heap, lull_packet **log, lull_ref object);
void lull_grey_referents_in(lull_heap *heap, uint32_t block);

#pragma GCC visibility pop

#endif
