/* Threads and their work on several nodes. */
#ifndef LULL_CORE_NODES_H
#define LULL_CORE_NODES_H

#include "memory/numa/numa.h"
#include "threads/threads.h"

#pragma GCC visibility push(hidden)

/* affinity.c */
bool lull_numa_seat_mutator(lull_thread *thread, lull_error *error);
void lull_numa_unseat_mutator(lull_thread *thread);
bool lull_numa_bind_own_thread(const lull_numa *numa, pthread_t handle, unsigned node);

/* spawn.c. Helpers end last, since another thread may yet lead a pause that needs them. */
bool lull_spawn_helper(lull_heap *heap, unsigned node, void *(*main)(void *), void *argument);

/* node_lanes.c */
typedef struct lull_node_lanes {
    lull_numa *numa;
    uint8_t *lane_nodes; /* Where each lane was last filled. */
    uint64_t staffed;    /* The nodes that have a worker in this evacuation; otherwise 0. */
    uint64_t may_share;  /* The nodes whose idle workers have somebody to ask for work. */
    uint8_t nearest[LULL_MAX_NODES][LULL_MAX_NODES]; /* All nodes, from each. */
    lull_lane inboxes[];
} lull_node_lanes;

bool lull_lanes_init(lull_work *work);
void lull_lanes_note_share(const lull_stack *stack);
void lull_lanes_send(lull_work *work, lull_packet *packet, unsigned node);
lull_packet *lull_lanes_take(lull_stack *stack);
bool lull_lanes_have_work(const lull_work *work);
bool lull_lanes_are_open(const lull_node_lanes *lanes, unsigned node);

/* gang.c. `seats` has the helpers that are to run on each node; every one of them does. */
unsigned lull_gang_helpers_on(const lull_heap *heap, unsigned node);
void lull_run_on_nodes(lull_heap *heap, const unsigned *seats, lull_task *task, void *context);

void lull_gang_dismiss(lull_heap *heap);
void lull_gang_reset_in_child(lull_heap *heap);

#pragma GCC visibility pop

#endif
