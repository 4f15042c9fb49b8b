/* Promoting all of eden where it is, without looking at it. Nothing is young afterwards, so no slot
 * needs remembering; whatever in it is dead waits for the next marking. */
#include "spaces/in_place.h"
#include "spaces/spaces.h"
#include "tracing/evacuation_on_nodes.h"
#include <lull/kit/detail/references.h>
#include <lull/kit/remsets.h>
#include <lull/kit/stacks.h>

/* It pays when nearly everything survives, and copying it leaves the mutators too little time. Now
 * and then a collection is a real one, to see whether that still holds: ever more rarely while it
 * does. */
enum { SURVIVING_PERCENT = 90, PAUSED_PERCENT = 42, SHORTEST_STREAK = 7, LONGEST_STREAK = 28 };

void lull_in_place_learn(lull_young *young, const lull_pause *pause,
                         const lull_evacuation_totals *totals) {
    if (!pause->heap->cycle) return;
    if (young->settings.stress_in_place) {
        young->tenuring.age = 0; /* Survivors would rule it out. */
        young->in_place_left = (unsigned)young->settings.stress_in_place;
        return;
    }
    uint64_t now = lull_now_ns();
    bool dense = totals->from_eden / SURVIVING_PERCENT >
                 lull_minus(young->eden_used, young->born_old + young->unfilled) / 100;
    bool slow = (now - pause->event.start_ns) / PAUSED_PERCENT > (now - young->last_pause_ns) / 100;
    bool allowed = young->settings.in_place && young->tenuring.rest;
    young->in_place_left = young->in_place_streak =
        allowed && dense && slow
            ? (unsigned)lull_clamp(2 * young->in_place_streak, SHORTEST_STREAK, LONGEST_STREAK)
            : 0;
}

/* References into tracked blocks would have to be found, and a space with holes needs its blocks
 * for eden. */
bool lull_may_promote_in_place(const lull_young *young, const lull_young_request *request) {
    const lull_heap *heap = young->heap;
    bool tracks = request->watched_kinds & LULL_BLOCK_TRACKED &&
                  (!heap->remsets || LULL_GET(heap->remsets->tracked));
    bool cannot_shade = request->watched_kinds & LULL_BLOCK_OLD && !request->shade_in_place;
    /* Blocks that are marked whole get parsed, and a lent span's gaps may hold anything. */
    bool unparsable = lull_lends_spans(heap) && heap->allocate_marked && !request->shade_in_place;
    size_t size = heap->blocks.committed, free = lull_free_bytes(&heap->blocks);
    size_t holes = young->settings.stress_in_place ? 0 : lull_spare_bytes(heap);
    bool needs_holes = holes > (heap->sizes_itself ? young->eden_budget
                                : free < size / 5  ? free / 16
                                                   : size / 32);
    /* Cycles start by the whole heap, so the dead could fill one node's range and make it spill. */
    bool crowds_a_node = young->in_place_left && heap->blocks.numa &&
                         !young->settings.stress_in_place &&
                         lull_numa_has_crowded_node(heap->blocks.numa);
    return young->in_place_left && !crowds_a_node && !needs_holes &&
           !young->evacuator.survivor_blocks && !tracks && !cannot_shade && !unparsable;
}

typedef struct shading {
    lull_heap *heap;
    const lull_young_request *request;
    lull_packet *log;
} shading;

static void shade(shading *self, lull_ref value) {
    if (self->request->shade_in_place && lull_is_object(value))
        self->request->shade_in_place(self->heap, &self->log, value);
}

static bool settle_root(void *self, lull_slot *root) {
    shade(self, root->raw);
    return false;
}

/* A marking touches a loader only once, and that greys nothing while the loader is young. Its
 * unloader is then young too, so the handle of that is remembered. */
static void shade_slot(shading *self, const lull_slot *slot) {
    shade(self, slot->raw);
    if (!LULL_HOSTED_MODEL && slot >= self->heap->root_tables[LULL_HANDLES].slots)
        shade(self, lull_loader_watched_by(slot->raw));
}

/* Every reference that leads into eden is in one of these places. */
static void drop_remembered(lull_young *young, shading *self) {
    lull_heap *heap = young->heap;
    bool shades = self->request->shade_in_place;
    for (lull_packet *slots; (slots = lull_queue_pop(young->evacuator.remembered));
         lull_packet_free(heap, slots))
        for (size_t i = 0; shades && i < slots->count; i++)
            shade_slot(self, (lull_slot *)slots->items[i]);
    LULL_EACH_ACTIVE_THREAD (thread, heap) lull_visit_changed_roots(thread, settle_root, self);
    lull_visit_all_host_roots(
        heap, (lull_root_visit){LULL_FINALIZABLE_ROOTS, LULL_CHANGED_ROOTS, settle_root, self});
    for (lull_packet *pairs; (pairs = lull_queue_pop(&heap->references->weak_slots));
         lull_packet_free(heap, pairs))
        for (size_t i = 1; shades && i < pairs->count; i += 2)
            shade(self, ((lull_slot *)pairs->items[i])->raw);
    lull_log_flush(&self->log, young->evacuator.inbox);
}

lull_evacuation_totals lull_promote_in_place(lull_young *young, lull_pause *pause,
                                             const lull_young_request *request) {
    lull_heap *heap = young->heap;
    lull_blocks *blocks = &heap->blocks;
    bool white = request->shade_in_place;
    lull_evacuation_totals totals = {.promoted = young->held};
    young->in_place_left--;
    lull_end_block_at(young->open);
    for (unsigned home = 0; blocks->homes > 1 && young->open.limit && home < blocks->homes; home++)
        if (home != young->other_homes.home) lull_end_block_at(young->other_homes.by_home[home]);
    if (blocks->numa) lull_nodes_forget_eden(&young->evacuator);
    while (young->blocks.count) {
        uint32_t index = lull_block_list_pop(blocks, &young->blocks);
        unsigned large = lull_kind_of(blocks, index) & LULL_BLOCK_LARGE;
        if (heap->allocate_marked && !white)
            lull_bitmap_set(heap->marks, lull_block_start(blocks, index),
                            large ? LULL_MIN_OBJECT_BYTES : blocks->size, false);
        lull_block_make_old(blocks, index, large);
    }
    drop_remembered(young, &(shading){heap, request});
    LULL_ADD(young->promoted_by[LULL_PROMOTED_IN_PLACE], totals.promoted);
    lull_pause_phase(pause, "release");
    return totals;
}
