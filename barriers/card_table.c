/* Remembering through a card table. */
#include "logs.h"

/* In a batch, the cards' cache misses overlap. */
void lull_cards_remember(lull_thread *thread, lull_packet *slots) {
    for (size_t i = 0; i < slots->count; i++)
        __builtin_prefetch(card_of(thread->heap->barriers, (const void *)slots->items[i]), 1);
    for (size_t i = 0; i < slots->count; i++)
        dirty_card(thread, (const lull_slot *)slots->items[i]);
    lull_packet_free(thread->heap, slots);
}

static void flush_cards(lull_heap *heap) {
    lull_barriers *barriers = heap->barriers;
    lull_packet *log = NULL;
    for (lull_packet *cards; (cards = lull_queue_pop(&barriers->dirty_cards));
         lull_packet_free(heap, cards)) {
        for (size_t i = 0; i < cards->count; i++) {
            const lull_slot *slots = (const lull_slot *)cards->items[i];
            LULL_EACH_BIT (rest, *card_of(barriers, slots))
                lull_log_append(&log, &barriers->remembered, &slots[lull_lowest_bit(rest)]);
            *card_of(barriers, slots) = 0;
        }
    }
    lull_log_flush(&log, &barriers->remembered);
}

bool lull_card_table_init(lull_barriers *barriers, lull_heap *heap) {
    if (!lull_barriers_init(barriers, heap, NULL)) return false;
    barriers->cards_remember = true;
    barriers->remembered.limit = barriers->dirty_cards.limit = SIZE_MAX / 2;
    heap->up.flush_cards = flush_cards;
    lull_set_barriers(heap, 0, LULL_BLOCK_YOUNG);
    return true;
}
