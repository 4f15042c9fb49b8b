/* Promoting all of eden where it is, without looking at it. Nothing is young afterwards, so no slot
 * needs remembering; whatever in it is dead waits for the next marking. */
#include "spaces/in_place.h"
#include "heap/runtime.h"
#include <lull/kit/references.h>
#include <lull/kit/remsets.h>
#include <lull/kit/stacks.h>

/* It pays when nearly everything survives, and copying it leaves the mutators too little time. Now
 * and then a collection is a real one, to see whether that still holds: ever more rarely while it
 * does. */
enum { SURVIVING_PERCENT = 90, PAUSED_PERCENT = 42, SHORTEST_STREAK = 7, LONGEST_STREAK = 28 };

void lull_in_place_learn(lull_young *young, const lull_pause *pause,
                         const lull_evacuation_totals *totals) {
    if (!pause->heap->cycle || pause->heap->blocks.numa) return;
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
 * for eden. Once a marking is ending, what is left unmarked is taken for dead. */
bool lull_may_promote_in_place(const lull_young *young, const lull_young_request *request) {
    const lull_heap *heap = young->heap;
    bool tracks = request->watched_kinds & LULL_BLOCK_TRACKED &&
                  (!heap->remsets || LULL_GET(heap->remsets->tracked));
    bool ends_marking =
        request->watched_kinds & LULL_BLOCK_OLD &&
        (request->promote_all || heap->references->stage >= LULL_REFERENCES_CLEARING ||
         heap->references->host_stage == LULL_HOST_CLEARED);
    /* Blocks that are marked whole get parsed, and a lent span's gaps may hold anything. */
    bool unparsable = lull_lends_spans(heap) && heap->allocate_marked &&
                      !(request->watched_kinds & LULL_BLOCK_OLD);
    size_t size = heap->blocks.committed, free = lull_free_bytes(&heap->blocks);
    size_t holes =
        heap->listed_bytes && !young->settings.stress_in_place ? LULL_GET(*heap->listed_bytes) : 0;
    bool needs_holes = holes > (runtime_of(heap)->sizes_itself ? young->eden_budget
                                : free < size / 5              ? free / 16
                                                               : size / 32);
    return young->in_place_left && !needs_holes && !young->evacuator.survivor_blocks && !tracks &&
           !ends_marking && !unparsable;
}

static void grey(lull_young *young, lull_packet **log, lull_ref value) {
    const lull_heap *heap = young->heap;
    if (lull_is_object(value) && !lull_bitmap_test(heap->marks, value))
        lull_log_append(log, young->evacuator.inbox, value);
}

/* A marking touches a loader only once, and that greys nothing while the loader is young. Its
 * unloader is then young too, so the handle of that is remembered. */
static void grey_slot(lull_young *young, lull_packet **log, const lull_slot *slot) {
    grey(young, log, slot->raw);
    if (!LULL_HOSTED_MODEL && slot >= young->heap->root_tables[LULL_HANDLES].slots)
        grey(young, log, lull_loader_watched_by(slot->raw));
}

typedef struct greying {
    lull_young *young;
    lull_packet **log; /* NULL if nothing is to be greyed. */
} greying;

static bool settle_host_root(void *context, lull_slot *root) {
    const greying *self = context;
    if (self->log) grey(self->young, self->log, root->raw);
    return false;
}

static void drop_weak_slots(lull_young *young, lull_packet **log) {
    lull_heap *heap = young->heap;
    for (lull_packet *pairs; (pairs = lull_queue_pop(&heap->references->weak_slots));
         lull_packet_free(heap, pairs))
        for (size_t i = 1; log && i < pairs->count; i += 2)
            grey(young, log, ((lull_slot *)pairs->items[i])->raw);
}

/* Under incremental update the objects become white, so what leads to them is greyed. */
static void drop_remembered(lull_young *young, bool greys) {
    lull_heap *heap = young->heap;
    lull_packet *log = NULL;
    for (lull_packet *slots; (slots = lull_queue_pop(young->evacuator.remembered));
         lull_packet_free(heap, slots))
        for (size_t i = 0; greys && i < slots->count; i++)
            grey_slot(young, &log, (lull_slot *)slots->items[i]);
    LULL_EACH_ACTIVE_THREAD (thread, heap)
        for (lull_roots run = {.end = thread->root_base};
             run = lull_settle_roots(thread, run.end, SIZE_MAX), run.first < run.end;)
            for (const lull_root *root = run.first; greys && root < run.end; root++)
                grey(young, &log, root->raw);
    greying roots = {young, greys ? &log : NULL};
    lull_visit_all_host_roots(heap, (lull_root_visit){LULL_FINALIZABLE_ROOTS, LULL_CHANGED_ROOTS,
                                                      settle_host_root, &roots});
    drop_weak_slots(young, roots.log);
    lull_log_flush(&log, young->evacuator.inbox);
}

lull_evacuation_totals lull_promote_in_place(lull_young *young, lull_pause *pause,
                                             const lull_young_request *request) {
    lull_heap *heap = young->heap;
    lull_blocks *blocks = &heap->blocks;
    bool white = request->watched_kinds & LULL_BLOCK_OLD;
    lull_evacuation_totals totals = {.promoted = young->held};
    young->in_place_left--;
    lull_end_block_at(young->open);
    while (young->blocks.count) {
        uint32_t index = lull_block_list_pop(blocks, &young->blocks);
        unsigned large = lull_kind_of(blocks, index) & LULL_BLOCK_LARGE;
        if (heap->allocate_marked && !white)
            lull_bitmap_set(heap->marks, lull_block_start(blocks, index),
                            large ? LULL_MIN_OBJECT_BYTES : blocks->size, false);
        lull_block_make_old(blocks, index, large);
    }
    drop_remembered(young, white);
    LULL_ADD(young->promoted_by[LULL_PROMOTED_IN_PLACE], totals.promoted);
    lull_pause_phase(pause, "release");
    return totals;
}
