/* An evacuation on several nodes: who works where, on what, and into which spans. */
#include "tracing/evacuation_on_nodes.h"
#include <lull/kit/detail/copy_loop.h>
#include <string.h>

typedef struct lull_evacuator_nodes {
    lull_numa *numa;
    lull_task *loop;
    unsigned leader_node;
    unsigned seats[LULL_MAX_NODES];
    uintptr_t eden_middles[LULL_MAX_NODES];
    size_t
        eden_blocks[LULL_MAX_NODES]; /* Taken for each home. Under the young generation's lock. */
} lull_evacuator_nodes;

/* The one of the calling thread, while it evacuates. */
static __thread lull_copier *running_copier;

void lull_nodes_forget_eden(lull_evacuator *evacuator) {
    lull_evacuator_nodes *self = evacuator->nodes;
    memset(self->eden_middles, 0xff, sizeof self->eden_middles);
    memset(self->eden_blocks, 0, sizeof self->eden_blocks);
}

bool lull_nodes_init(lull_evacuator *evacuator) {
    lull_heap *heap = evacuator->heap;
    lull_evacuator_nodes *self = evacuator->nodes = lull_metadata_new(heap, sizeof *self);
    if (!self) return false;
    self->numa = heap->blocks.numa;
    lull_nodes_forget_eden(evacuator);
    for (unsigned worker = 0; worker < heap->settings.workers; worker++) {
        lull_copier_nodes *nodes = evacuator->copiers[worker].nodes =
            lull_metadata_new(heap, sizeof *nodes + self->numa->map.count * sizeof *nodes->by_node);
        if (!nodes) return false;
        nodes->blocks = &heap->blocks;
        nodes->eden_middles = self->eden_middles;
        nodes->faces_source =
            heap->blocks.homes > 1 && heap->settings.numa_survivors == SURVIVORS_STAY;
    }
    return true;
}

/* Eden grows downward in each range. */
void lull_nodes_note_older_eden(lull_evacuator *evacuator, uint32_t block) {
    const lull_blocks *blocks = &evacuator->heap->blocks;
    for (unsigned node = 0; node < blocks->numa->map.count; node++)
        if (blocks->numa->policy == NUMA_FIRST_TOUCH || node == blocks->nodes[block])
            evacuator->nodes->eden_middles[node] = (uintptr_t)lull_block_end(blocks, block);
}

/* One busy node may take all of eden's budget. It is collected early, rather than have its
 * survivors spill; but not so early that a node that is full anyway collects without rest. */
bool lull_nodes_admit_to_eden(lull_evacuator *evacuator, size_t eden_budget) {
    lull_numa *numa = evacuator->nodes->numa;
    const lull_blocks *blocks = &evacuator->heap->blocks;
    unsigned home = lull_find_home(blocks);
    size_t *taken = &evacuator->nodes->eden_blocks[home];
    bool has_its_share =
        *taken > lull_blocks_for(blocks, eden_budget / 2 / numa->memory_node_count);
    if (has_its_share && *taken >= lull_numa_free_blocks(numa, home, *taken + 1)) return false;
    ++*taken;
    return true;
}

void lull_nodes_retire_spans(lull_evacuator *evacuator) {
    for (unsigned worker = 0; worker < evacuator->heap->settings.workers; worker++)
        for (unsigned node = 0; node < evacuator->nodes->numa->map.count; node++)
            evacuator->copiers[worker].nodes->by_node[node].old = (lull_span){0};
}

void lull_copier_face(lull_copier *copier, unsigned node) {
    lull_copier_nodes *nodes = copier->nodes;
    lull_copier_settle(copier, copier->evacuator->parallel);
    nodes->by_node[nodes->facing].survivor = copier->survivor_plab;
    nodes->by_node[nodes->facing].old = copier->old_plab;
    copier->survivor_plab = nodes->by_node[node].survivor;
    copier->old_plab = nodes->by_node[node].old;
    copier->old_start = copier->old_plab.cursor;
    lull_errand.destination = nodes->facing = node;
}

static void send(lull_copier *copier, unsigned node) {
    lull_packet **outbox = &copier->nodes->by_node[node].outbox;
    if (*outbox) lull_lanes_send(&copier->evacuator->work, *outbox, node);
    *outbox = NULL;
}

void lull_copier_hand_over(lull_copier *copier, lull_slot *slot, unsigned node) {
    lull_packet **outbox = &copier->nodes->by_node[node].outbox;
    if (lull_packet_append(copier->evacuator->heap, outbox, slot)) send(copier, node);
}

void lull_nodes_send_all(lull_copier *copier) {
    LULL_EACH_BIT (rest, copier->nodes->handed_nodes) send(copier, lull_lowest_bit(rest));
}

/* A worker goes through a list twice: for its own node's items, and then for anybody's. */
static bool may_claim(const lull_copier *copier, unsigned node, bool passed_own) {
    return passed_own ? lull_lanes_are_open(copier->evacuator->work.nodes, node)
                      : node == copier->nodes->node;
}

#define CLAIM(item) (!__atomic_exchange_n(&(item)->claimed, true, __ATOMIC_SEQ_CST))

lull_thread *lull_nodes_claim_thread(lull_evacuator *evacuator) {
    lull_copier_nodes *nodes = running_copier->nodes;
    const lull_link *end = &evacuator->heap->world.active;
    while (nodes->next_thread != end || !nodes->passed_own_threads) {
        if (nodes->next_thread == end) {
            nodes->passed_own_threads = true;
            nodes->next_thread = end->next;
        }
        lull_thread *thread = lull_thread_at(nodes->next_thread);
        nodes->next_thread = thread->link.next;
        if (may_claim(running_copier, thread->node, nodes->passed_own_threads) && CLAIM(thread))
            return thread;
    }
    return NULL;
}

uint32_t lull_nodes_claim_region(lull_copier *copier) {
    const lull_evacuator *evacuator = copier->evacuator;
    lull_copier_nodes *nodes = copier->nodes;
    uint32_t count = evacuator->region_count;
    while (nodes->regions_passed < 2 * count) {
        uint32_t turn = nodes->regions_passed++;
        lull_region_job *job = &evacuator->regions[turn % count];
        if (may_claim(copier, nodes->blocks->nodes[job->block], turn >= count) && CLAIM(job))
            return turn % count;
    }
    return count;
}

static uint64_t condemned_nodes(const lull_evacuator *evacuator) {
    const lull_blocks *blocks = &evacuator->heap->blocks;
    uint64_t nodes = 0;
    for (uint32_t i = 0; i < evacuator->condemned_count; i++)
        nodes |= NODE_BIT(blocks->nodes[evacuator->collection_set[i]]);
    return nodes;
}

/* Gives one more helper to each of the nodes that has one left, up to `most` workers in all. */
static unsigned deal(lull_evacuator_nodes *self, uint64_t nodes, unsigned count, unsigned most) {
    LULL_EACH_BIT (rest, nodes) {
        unsigned node = lull_lowest_bit(rest);
        if (count >= most || self->seats[node] == lull_gang_helpers_on(self->numa->heap, node))
            continue;
        self->seats[node]++;
        count++;
    }
    return count;
}

/* Each node with something to copy gets a worker, however little that is. */
unsigned lull_nodes_staff(lull_evacuator *evacuator, unsigned workers) {
    lull_evacuator_nodes *self = evacuator->nodes;
    const lull_heap_settings *settings = &evacuator->heap->settings;
    self->leader_node = lull_current_node(evacuator->heap);
    if (!self->numa->routes) return workers;
    memset(self->seats, 0, sizeof self->seats);
    uint64_t wanted = condemned_nodes(evacuator), leader = NODE_BIT(self->leader_node);
    unsigned count = deal(self, wanted & ~leader, 1, (unsigned)settings->workers);
    bool unserved = wanted & ~self->numa->collector_nodes;
    if (unserved || settings->numa_steal) wanted = self->numa->collector_nodes;
    for (unsigned before = 0; count > before;) {
        before = count;
        count = deal(self, wanted, count, workers);
    }
    lull_node_lanes *lanes = evacuator->work.nodes;
    lanes->staffed = leader;
    lanes->may_share = settings->numa_steal ? UINT64_MAX : 0;
    for (unsigned node = 0; node < self->numa->map.count; node++) {
        if (self->seats[node] + (node == self->leader_node) > 1) lanes->may_share |= NODE_BIT(node);
        if (self->seats[node]) lanes->staffed |= NODE_BIT(node);
    }
    evacuator->work.unfinished = count * LULL_BUSY_WORKER;
    return count;
}

/* The node whose seat this is, which is where the helper is bound. */
static unsigned node_of_worker(const lull_evacuator_nodes *self, unsigned worker) {
    if (!worker) return self->leader_node;
    if (!self->numa->routes) return lull_current_node(self->numa->heap);
    unsigned node = 0;
    for (; worker > self->seats[node]; node++) worker -= self->seats[node];
    return node;
}

static void begin(lull_copier *copier) {
    const lull_evacuator *evacuator = copier->evacuator;
    const lull_heap *heap = evacuator->heap;
    lull_copier_nodes *nodes = copier->nodes;
    unsigned node = nodes->node = node_of_worker(evacuator->nodes, copier->worker);
    lull_errand = (numa_errand){true, heap->blocks.homes > 1, node};
    running_copier = copier;
    copier->stack.robbed_node = node;
    bool hands_over = heap->settings.numa_survivors == SURVIVORS_STAY;
    nodes->handed_nodes = hands_over ? evacuator->work.nodes->staffed & ~NODE_BIT(node) : 0;
    nodes->next_thread = heap->world.active.next;
    nodes->passed_own_threads = false;
    nodes->regions_passed = 0;
    if (heap->blocks.homes > 1) lull_copier_face(copier, evacuator->nodes->numa->home[node]);
}

static void end(lull_copier *copier) {
    lull_numa *numa = copier->evacuator->nodes->numa;
    LULL_SET(numa->counts_copies, true);
    for (unsigned node = 0; node < numa->map.count; node++) {
        struct lull_node_share *share = &copier->nodes->by_node[node];
        LULL_ADD(numa->figures[node].of.copied_across_bytes, share->copied[false]);
        LULL_ADD(numa->figures[node].of.copied_within_bytes, share->copied[true]);
        *share = (struct lull_node_share){.old = share->old};
    }
    lull_errand = (numa_errand){0};
}

static void work(void *context, unsigned worker) {
    lull_evacuator *evacuator = context;
    begin(&evacuator->copiers[worker]);
    evacuator->nodes->loop(evacuator, worker);
    end(&evacuator->copiers[worker]);
}

void lull_nodes_evacuate(lull_evacuator *evacuator, lull_task *loop, unsigned workers) {
    lull_evacuator_nodes *self = evacuator->nodes;
    self->loop = loop;
    LULL_EACH_ACTIVE_THREAD (thread, evacuator->heap) thread->claimed = false;
    for (uint32_t i = 0; i < evacuator->region_count; i++) evacuator->regions[i].claimed = false;
    if (self->numa->routes)
        lull_run_on_nodes(evacuator->heap, self->seats, work, evacuator);
    else
        lull_run_parallel(evacuator->heap, workers, work, evacuator);
    evacuator->work.nodes->staffed = 0;
    evacuator->work.wanted = false;
    lull_nodes_forget_eden(evacuator);
}
