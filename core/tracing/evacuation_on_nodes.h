/* What an evacuation adds on several nodes. */
#ifndef LULL_CORE_EVACUATION_ON_NODES_H
#define LULL_CORE_EVACUATION_ON_NODES_H

#include "threads/nodes.h"
#include <lull/kit/evacuator.h>

#pragma GCC visibility push(hidden)

bool lull_nodes_init(lull_evacuator *evacuator);
void lull_nodes_forget_eden(lull_evacuator *evacuator);
void lull_nodes_note_older_eden(lull_evacuator *evacuator, uint32_t block);
bool lull_nodes_admit_to_eden(lull_evacuator *evacuator, size_t eden_budget);
void lull_nodes_retire_spans(lull_evacuator *evacuator);
unsigned lull_nodes_staff(lull_evacuator *evacuator, unsigned workers);
void lull_nodes_evacuate(lull_evacuator *evacuator, lull_task *loop, unsigned workers);
lull_thread *lull_nodes_claim_thread(lull_evacuator *evacuator);
uint32_t lull_nodes_claim_region(lull_copier *copier);
void lull_nodes_send_all(lull_copier *copier);

#pragma GCC visibility pop

#endif
