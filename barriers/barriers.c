/* The collector's end of the barriers. */
#include "logs.h"
#include <lull/kit/detail/references.h>
#include <lull/kit/verifier.h>

static void keep_unmarked_old(lull_thread *thread) {
    const lull_heap *heap = thread->heap;
    lull_packet *log = thread->logs[SATB_LOG];
    uintptr_t *kept = log->items,
              no_object = (uintptr_t)lull_root_table_slots(heap, LULL_GLOBALS).first;
    for (const uintptr_t *item = kept; item < thread->mutator.satb_cursor; item++) {
        lull_ref object = (lull_ref)(*kept = lull_is_object((lull_ref)*item) ? *item : no_object);
        size_t old = lull_kind_at(&heap->blocks, object) / LULL_BLOCK_OLD & 1;
        kept += old & (size_t)!lull_bitmap_test(heap->marks, object); /* No branch to mispredict. */
    }
    log->count = (size_t)(kept - log->items);
}

void lull_satb_make_room(lull_thread *thread) {
    lull_packet **log = &thread->logs[SATB_LOG];
    lull_queue *inbox = thread->heap->barriers->inbox;
    if (*log) keep_unmarked_old(thread);
    if (*log && (*log)->count > LULL_PACKET_ITEMS / 2) lull_log_flush(log, inbox);
    if (LULL_GET(inbox->length) > inbox->budget) lull_request_collection(thread);
    if (!*log) *log = lull_packet_new(thread->heap);
    thread->mutator.satb_cursor = (*log)->items + (*log)->count;
    /* A scheduler may switch threads only on the slow path, so then each store takes it. */
    thread->mutator.satb_limit =
        lull_thread_scheduler ? thread->mutator.satb_cursor + 1 : (*log)->items + LULL_PACKET_ITEMS;
}

/* Of the slots that have been logged since it last looked. */
static void drop_repeats(lull_thread *thread, lull_packet *slots) {
    lull_heap *heap = thread->heap;
    LULL_SET(heap->has_logged_slots, true);
    LULL_ADD(heap->repeats_dropped, 1);
    for (const uintptr_t *item = slots->items + slots->count; item < thread->mutator.log_cursor;
         item++)
        if (lull_bitmap_set(heap->logged_slots, (const void *)*item, sizeof(lull_slot), true))
            slots->items[slots->count++] = *item;
    thread->mutator.log_cursor = slots->items + slots->count;
}

void lull_remembered_make_room(lull_thread *thread) {
    lull_mutator *m = &thread->mutator;
    lull_barriers *barriers = thread->heap->barriers;
    lull_packet *slots = thread->logs[REMEMBERED_LOG];
    if (slots && LULL_GET(barriers->remembered.length) >= barriers->remembered.limit) {
        drop_repeats(thread, slots);
        if (slots->count <= LULL_PACKET_ITEMS / 2) return;
    }
    const lull_queue *queue =
        barriers->cards_remember ? &barriers->dirty_cards : &barriers->remembered;
    lull_remembered_flush(thread);
    if (LULL_GET(queue->length) > barriers->remembered.budget) lull_request_collection(thread);
    thread->logs[REMEMBERED_LOG] = lull_packet_new(thread->heap);
    m->log_cursor = thread->logs[REMEMBERED_LOG]->items;
    m->log_limit = m->log_cursor + LULL_PACKET_ITEMS;
}

void lull_remembered_flush(lull_thread *thread) {
    lull_barriers *barriers = thread->heap->barriers;
    lull_packet *slots = thread->logs[REMEMBERED_LOG];
    if (!slots) return;
    slots->count = (size_t)(thread->mutator.log_cursor - slots->items);
    thread->logs[REMEMBERED_LOG] = NULL;
    thread->mutator.log_cursor = thread->mutator.log_limit = NULL;
    if (barriers->cards_remember)
        lull_cards_remember(thread, slots);
    else
        lull_queue_push(&barriers->remembered, slots);
}

/* A pause flushes before it moves anything, so no young reference in a log goes stale. */
static void flush_logs(lull_thread *thread) {
    if (thread->logs[SATB_LOG]) keep_unmarked_old(thread);
    thread->mutator.satb_cursor = thread->mutator.satb_limit = NULL;
    lull_barriers *barriers = thread->heap->barriers;
    lull_remembered_flush(thread);
    lull_log_flush(&thread->logs[CARD_LOG], &barriers->dirty_cards);
    lull_log_flush(&thread->logs[SATB_LOG], barriers->inbox);
    lull_log_flush(&thread->logs[OVERWRITTEN_LOG], &barriers->overwritten);
    lull_log_flush(&thread->logs[WEAK_LOG], &thread->heap->references->weak_slots);
    lull_log_flush(&thread->logs[LATE_KEY_LOG], &thread->heap->references->late_keys);
}

static size_t card_table_bytes(const lull_heap *heap) {
    return heap->blocks.reserved_bytes / LULL_CARD_BYTES;
}

bool lull_barriers_init(lull_barriers *barriers, lull_heap *heap, lull_queue *inbox) {
    barriers->heap = heap;
    barriers->inbox = inbox;
    barriers->cards =
        lull_side_table_new(heap, card_table_bytes(heap), heap->blocks.reserved_bytes);
    heap->barriers = barriers;
    heap->up.flush_logs = flush_logs;
    if (!barriers->cards || !lull_bitmap_init(&heap->logged_slots, heap) ||
        !lull_queue_init_unordered(&barriers->remembered, heap) ||
        !lull_queue_init_unordered(&barriers->dirty_cards, heap))
        return false;
    /* Neither log can outgrow the heap, since each entry stands for a bit that it has set. */
    barriers->remembered.bounds_itself = barriers->dirty_cards.bounds_itself = true;
    return true;
}

void lull_barriers_clear(lull_barriers *barriers) {
    /* A dirty card that is in no log would never be logged again. */
    if (barriers->dirty_cards.length || barriers->heap->logs_lost)
        lull_table_wipe(barriers->cards, card_table_bytes(barriers->heap));
    if (barriers->heap->logged_fields.words) lull_fields_unlog(barriers);
    lull_queue_clear(&barriers->overwritten);
    lull_queue_clear(&barriers->remembered);
    lull_queue_clear(&barriers->dirty_cards);
}

size_t lull_cards_clean(lull_barriers *barriers) {
    lull_packet *packet = lull_queue_pop(&barriers->dirty_cards), *log = NULL;
    if (!packet) return 0;
    size_t count = packet->count;
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch((const void *)packet->items[i]);
        __builtin_prefetch(card_of(barriers, (const void *)packet->items[i]), 1);
    }
    for (size_t i = 0; i < count; i++) {
        const lull_slot *slots = (const lull_slot *)packet->items[i];
        lull_interleave("clean-card");
        /* Pairs with the release in dirty_card. */
        uint8_t dirty = __atomic_exchange_n(card_of(barriers, slots), 0, __ATOMIC_ACQUIRE);
        LULL_EACH_BIT (rest, dirty) {
            lull_ref value = lull_slot_read(&slots[lull_lowest_bit(rest)]);
            if (lull_is_object(value) && lull_is_unmarked_old(barriers->heap, value))
                lull_log_append(&log, barriers->inbox, value);
        }
    }
    lull_log_flush(&log, barriers->inbox);
    lull_packet_free(barriers->heap, packet);
    return count * LULL_CARD_BYTES;
}

static void declare_card(void *context, uintptr_t card) {
    lull_verifier *verifier = context;
    const lull_slot *slots = (const lull_slot *)card;
    LULL_EACH_BIT (rest, *card_of(verifier->heap->barriers, slots))
        lull_declare_grey(verifier, &slots[lull_lowest_bit(rest)]);
}

void lull_barriers_declare(lull_barriers *barriers, lull_verifier *verifier) {
    lull_declare_remembered_queue(verifier, &barriers->remembered);
    lull_queue_visit(&barriers->dirty_cards, declare_card, verifier);
}
