/* What comes before and after the evacuator's loop, and the loop's slow paths. */
#include "tracing/collection_set.h"
#include "tracing/evacuation_on_nodes.h"
#include "tracing/references/discovery.h"
#include "tracing/references/host_roots.h"
#include "tracing/suspects.h"
#include "tracing/tracing.h"
#include <lull/kit/evacuate_loop.h>

bool lull_evacuator_init(lull_evacuator *evacuator, lull_heap *heap, lull_queue *remembered,
                         lull_queue *inbox) {
    evacuator->heap = heap;
    evacuator->remembered = remembered;
    evacuator->inbox = inbox;
    evacuator->copiers = lull_metadata_new(heap, heap->settings.workers * sizeof(lull_copier));
    evacuator->collection_set = lull_table_new(heap, heap->blocks.count * sizeof(uint32_t));
    if (!evacuator->copiers || !evacuator->collection_set ||
        !lull_work_init(&evacuator->work, heap))
        return false;
    for (unsigned worker = 0; worker < heap->settings.workers; worker++) {
        lull_copier *copier = &evacuator->copiers[worker];
        copier->evacuator = evacuator;
        copier->worker = worker;
        lull_stack_init(&copier->stack, &evacuator->work, worker);
    }
    return !heap->blocks.numa || lull_nodes_init(evacuator);
}

void lull_evacuator_retire_spans(lull_evacuator *evacuator) {
    lull_packs_retire(evacuator->heap);
    lull_evacuator_drop_spans(evacuator);
}

void lull_evacuator_drop_spans(lull_evacuator *evacuator) {
    if (evacuator->nodes) lull_nodes_retire_spans(evacuator);
    for (unsigned worker = 0; worker < evacuator->heap->settings.workers; worker++) {
        evacuator->copiers[worker].old_plab = (lull_span){0};
        evacuator->copiers[worker].old_start = NULL;
    }
}

lull_thread *lull_evacuator_claim_thread(lull_evacuator *evacuator) {
    if (evacuator->nodes) return lull_nodes_claim_thread(evacuator);
    const lull_link *end = &evacuator->heap->world.active;
    lull_link *link = LULL_GET(evacuator->next_thread);
    while (link != end && !LULL_CAS(evacuator->next_thread, link, link->next)) {
    }
    return link == end ? NULL : lull_thread_at(link);
}

lull_packet *lull_copier_claim_remembered(lull_copier *copier, lull_region_cursor *cursor) {
    lull_evacuator *evacuator = copier->evacuator;
    if (copier->nodes) lull_nodes_send_all(copier);
    lull_packet *packet =
        lull_piles_pop(evacuator->logged, evacuator->remembered->stripe_count, copier->worker);
    if (packet) {
        copier->totals.logged_slots += packet->count;
        return packet;
    }
    while (!cursor->job || !cursor->job->remembered) {
        if (!evacuator->region_count) return NULL;
        uint64_t now = lull_now_ns();
        if (cursor->job) cursor->job->ns = now - cursor->start_ns;
        uint32_t next =
            copier->nodes ? lull_nodes_claim_region(copier) : LULL_ADD(evacuator->next_region, 1);
        *cursor = (lull_region_cursor){
            next < evacuator->region_count ? &evacuator->regions[next] : NULL, now};
        if (!cursor->job) return NULL;
    }
    packet = cursor->job->remembered;
    cursor->job->remembered = packet->next;
    copier->totals.region_slots += packet->count;
    return packet;
}

static bool has_survivor_room(const lull_evacuator *evacuator, uint32_t run) {
    return evacuator->survivor_blocks + run <= evacuator->survivor_block_limit;
}

bool lull_copier_refill_survivor(lull_copier *copier) {
    lull_evacuator *evacuator = copier->evacuator;
    lull_blocks *blocks = &evacuator->heap->blocks;
    lull_lock_take(&evacuator->lock);
    uint32_t index =
        has_survivor_room(evacuator, 1) ? lull_blocks_take_high(blocks) : LULL_NO_BLOCK;
    if (index != LULL_NO_BLOCK) {
        evacuator->survivor_blocks++;
        lull_set_kind(blocks, index, LULL_BLOCK_YOUNG);
        lull_block_list_push(blocks, &evacuator->survivors, index);
        lull_end_block_at(copier->survivor_plab);
        copier->survivor_plab = lull_block_span(blocks, index);
    }
    lull_lock_drop(&evacuator->lock);
    copier->survivor_space_full = index == LULL_NO_BLOCK;
    return !copier->survivor_space_full;
}

/* The mark is how the object is found again to restore its header. */
void lull_copier_self_forward(lull_copier *copier, lull_ref object, size_t bytes) {
    lull_heap *heap = copier->evacuator->heap;
    lull_block *block = lull_block_at(&heap->blocks, object);
    unsigned kind = lull_kind_at(&heap->blocks, object);
    if (copier->evacuator->traces_suspects)
        lull_chain_append(heap, &copier->evacuator->kept_suspects, object);
    lull_mark(heap, object, bytes, true);
    LULL_SET(block->has_kept, true);
    if (kind & LULL_BLOCK_LARGE) return;
    if (!LULL_GET(block->pins)) copier->totals.failed += bytes;
    unsigned age = lull_header_age(lull_header_of(object));
    if (kind & LULL_BLOCK_YOUNG)
        copier->totals.survival.bytes_by_age[lull_min(age + 1, LULL_MAX_AGE)] += bytes;
    else if (!(kind & LULL_BLOCK_OLD))
        copier->totals.kept += bytes;
}

static lull_ref place_large(lull_copier *copier, lull_ref object, uint64_t header) {
    lull_evacuator *evacuator = copier->evacuator;
    lull_heap *heap = evacuator->heap;
    lull_block *block = lull_block_at(&heap->blocks, object);
    size_t bytes = lull_size_at(heap, object);
    unsigned age = lull_header_age(header);
    copier->totals.by_age[age] += bytes;
    block->stays_young = lull_kind_at(&heap->blocks, object) & LULL_BLOCK_YOUNG &&
                         has_survivor_room(evacuator, block->run);
    bool packs = !block->stays_young && !block->pins && lull_is_worth_packing(heap, bytes);
    char *copy = packs ? lull_pack_take(heap, bytes) : NULL;
    if (copy) {
        memcpy(copy + sizeof header, (char *)object + sizeof header, bytes - sizeof header);
        lull_set_header(copy, header);
        lull_pack_adopt(heap, copy, bytes);
        copier->totals.promoted += bytes;
        return copy;
    }
    if (block->stays_young) {
        evacuator->survivor_blocks += block->run;
        copier->totals.survival.bytes_by_age[age + 1] += bytes;
    }
    *(age ? &copier->totals.large_again : &copier->totals.large) += bytes;
    lull_copier_self_forward(copier, object, bytes);
    return object;
}

lull_ref lull_copier_forward_large(lull_copier *copier, lull_ref object) {
    lull_heap *heap = copier->evacuator->heap;
    lull_lock_take(&copier->evacuator->lock);
    uint64_t header = lull_header_of(object);
    if (!(header & (LULL_HEADER_FORWARDED | LULL_HEADER_SELF_FORWARDED))) {
        lull_loader_record *loader = lull_loader_in(lull_layout_at(heap, object));
        if (loader && heap->allocate_marked) lull_touch_loader(heap, loader);
        lull_ref copy = place_large(copier, object, header);
        header = copy == object ? header | LULL_HEADER_SELF_FORWARDED
                                : (uintptr_t)copy + LULL_HEADER_FORWARDED;
        LULL_RELEASE(((lull_header *)object)->bits, header); /* Pairs with the loop's acquire. */
    }
    lull_lock_drop(&copier->evacuator->lock);
    return lull_forwardee(object, header);
}

static void gather(lull_copier *copier, lull_evacuation_totals *sum) {
    lull_copier_settle(copier, false);
    lull_log_flush(&copier->remembered_log, copier->evacuator->remembered);
    lull_log_flush(&copier->marker_log, copier->evacuator->inbox);
    const lull_evacuation_totals *part = &copier->totals;
    sum->large_again += part->large_again;
    sum->kept += part->kept;
    sum->from_older_eden += part->from_older_eden;
    sum->from_old += part->from_old;
    sum->large += part->large;
    sum->promoted += part->promoted;
    sum->logged_slots += part->logged_slots;
    sum->region_slots += part->region_slots;
    sum->roots += part->roots;
    sum->failed += part->failed;
    for (unsigned age = 0; age <= LULL_MAX_AGE; age++) {
        *(age ? &sum->survival.survived_again : &sum->from_eden) += part->by_age[age];
        sum->by_age[age] += part->by_age[age];
        sum->survival.bytes_by_age[age] += part->survival.bytes_by_age[age];
    }
    copier->totals = (lull_evacuation_totals){0};
    lull_end_block_at(copier->survivor_plab);
    copier->survivor_plab = (lull_span){0};
    copier->survivor_space_full = false;
}

/* Returns how many workers may have taken part. */
static unsigned trace(lull_evacuator *evacuator, lull_task *loop, unsigned workers) {
    if (evacuator->nodes) workers = lull_nodes_staff(evacuator, workers);
    evacuator->parallel = workers > 1;
    if (evacuator->nodes)
        lull_nodes_evacuate(evacuator, loop, workers);
    else
        lull_run_parallel(evacuator->heap, workers, loop, evacuator);
    return workers;
}

/* One worker does it. What has to stay in place ends up marked or young, and the marker scans
 * neither, so its referents are greyed once they have their kinds. */
static void trace_suspects(lull_evacuator *evacuator, lull_task *loop, lull_packet *suspects) {
    lull_heap *heap = evacuator->heap;
    lull_copier *copier = &evacuator->copiers[0];
    unsigned watched_kinds = evacuator->watched_kinds;
    evacuator->logged->top = suspects;
    lull_copier_settle(copier, false);
    evacuator->tenuring_age = 0;
    evacuator->watched_kinds &= ~(unsigned)LULL_BLOCK_OLD;
    evacuator->traces_suspects = true;
    heap->allocate_marked = false;
    trace(evacuator, loop, 1);
    lull_copier_settle(copier, false);
    heap->allocate_marked = true;
    evacuator->traces_suspects = false;
    evacuator->watched_kinds = watched_kinds;
}

static void grey_from_kept_suspects(lull_evacuator *evacuator) {
    lull_packet *log = NULL;
    for (const lull_packet *kept = evacuator->kept_suspects; kept; kept = kept->next)
        for (size_t i = 0; i < kept->count; i++)
            lull_grey_referents_of(evacuator->heap, &log, (lull_ref)kept->items[i]);
    lull_log_flush(&log, evacuator->inbox);
    lull_packet_free_chain(evacuator->heap, evacuator->kept_suspects);
    evacuator->kept_suspects = NULL;
}

/* Beside what is logged. They would not all fit in the queue. */
static void remember_root_tables(lull_evacuator *evacuator) {
    lull_packet *chain = evacuator->logged->top;
    for (unsigned table = 0; table < LULL_ROOT_TABLES; table++) {
        lull_slots slots = lull_root_table_slots(evacuator->heap, table);
        for (lull_slot *slot = slots.first; slot < slots.end; slot++)
            lull_chain_append(evacuator->heap, &chain, slot);
    }
    evacuator->logged->top = chain;
}

/* The queue takes the slots that must be remembered again while these are being read. Returns the
 * suspects. */
static lull_packet *take_logged_slots(lull_evacuator *evacuator) {
    lull_packet *suspects = NULL;
    lull_queue_take_all(evacuator->remembered, evacuator->logged);
    if (evacuator->whole_heap) remember_root_tables(evacuator);
    for (unsigned i = 0; evacuator->defers_suspects && i < LULL_MAX_STRIPES; i++)
        for (lull_packet *each = evacuator->logged[i].top; each; each = each->next)
            lull_set_suspects_aside(evacuator->heap, each, &suspects);
    return suspects;
}

lull_evacuation_totals lull_evacuate(lull_evacuator *evacuator, lull_pause *pause,
                                     lull_block_list *young, lull_task *loop, unsigned workers) {
    lull_heap *heap = evacuator->heap;
    evacuator->evacuations++;
    lull_condemn_collection_set(evacuator, young, workers);
    lull_packet *suspects = take_logged_slots(evacuator);
    evacuator->next_thread = heap->world.active.next;
    evacuator->next_region = 0;
    evacuator->survivors = (lull_block_list){0};
    evacuator->survivor_blocks = 0;
    lull_pause_phase(pause, "prepare");

    workers = trace(evacuator, loop, workers);
    if (suspects) trace_suspects(evacuator, loop, suspects);
    for (lull_weak_rounds rounds = {0}; LULL_HOSTED_MODEL && lull_weak_round(evacuator, &rounds);)
        workers = (unsigned)lull_max(workers, trace(evacuator, loop, 1));
    LULL_EACH_ACTIVE_THREAD (thread, heap)
        lull_forward_weak_roots_of(thread,
                                   evacuator->whole_heap ? LULL_ALL_ROOTS : LULL_CHANGED_ROOTS);
    pause->event.pause.workers = (uint16_t)workers;
    lull_evacuation_totals totals = {.copy_ns = lull_pause_phase(pause, "copy")};

    for (unsigned worker = 0; worker < workers; worker++)
        gather(&evacuator->copiers[worker], &totals);
    lull_release_collection_set(evacuator, workers, &totals);
    if (evacuator->kept_suspects) grey_from_kept_suspects(evacuator);
    *young = evacuator->survivors;
    return totals;
}

/* Evacuation holds every referent, so a marking goes first. */
static void process_references(lull_heap *heap, lull_pause *pause) {
    lull_marker_begin(heap->marker, LULL_BLOCK_YOUNG | LULL_BLOCK_OLD);
    lull_marker_finish(heap->marker);
    lull_bitmap_clear(heap->marks, heap->blocks.base, lull_extent_bytes(&heap->blocks));
    lull_pause_phase(pause, "mark");
}

lull_evacuation_totals lull_evacuate_heap(lull_evacuator *evacuator, lull_pause *pause,
                                          lull_task *loop) {
    lull_heap *heap = evacuator->heap;
    lull_block_list all = {0};
    if (heap->marker && (LULL_GET(heap->references->in_use) || heap->host.visit_roots))
        process_references(heap, pause);
    evacuator->whole_heap = true;
    for (uint32_t index = 0; index < heap->blocks.extent; index++)
        if (lull_kind_of(&heap->blocks, index) & (LULL_BLOCK_YOUNG | LULL_BLOCK_OLD))
            lull_block_list_push(&heap->blocks, &all, index);
    lull_reset_watermarks(heap);
    lull_evacuator_retire_spans(evacuator);
    lull_evacuation_totals totals =
        lull_evacuate(evacuator, pause, &all, loop, (unsigned)heap->settings.workers);
    lull_pause_phase(pause, "release");
    evacuator->whole_heap = false;
    pause->event.kind = "full";
    pause->did_its_utmost = true;
    LULL_SET(heap->stats.live_bytes,
             totals.from_old + totals.from_eden + totals.survival.survived_again);
    LULL_ADD(heap->stats.collections.full, 1);
    return totals;
}
