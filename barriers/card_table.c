/* Remembering through a card table. */
#include "logs.h"
#include <lull/kit/work.h>

/* In a batch, the cards' cache misses overlap. */
void lull_cards_remember(lull_thread *thread, lull_packet *slots) {
    for (size_t i = 0; i < slots->count; i++)
        __builtin_prefetch(card_of(thread->heap->barriers, (const void *)slots->items[i]), 1);
    for (size_t i = 0; i < slots->count; i++)
        dirty_card(thread, (const lull_slot *)slots->items[i]);
    lull_packet_free(thread->heap, slots);
}

/* Two threads may have logged one card, so it is taken with a swap. */
static void read_cards(void *context, unsigned worker, size_t first, size_t end) {
    (void)worker;
    lull_barriers *barriers = context;
    lull_packet *log = NULL;
    for (; first < end; first++) {
        lull_packet *cards = lull_queue_pop(&barriers->dirty_cards);
        for (size_t i = 0; i < cards->count; i++)
            __builtin_prefetch(card_of(barriers, (const void *)cards->items[i]), 1);
        for (size_t i = 0; i < cards->count; i++) {
            const lull_slot *slots = (const lull_slot *)cards->items[i];
            LULL_EACH_BIT (rest, __atomic_exchange_n(card_of(barriers, slots), 0, __ATOMIC_RELAXED))
                lull_log_append(&log, &barriers->remembered, &slots[lull_lowest_bit(rest)]);
        }
        lull_packet_free(barriers->heap, cards);
    }
    lull_log_flush(&log, &barriers->remembered);
}

static void flush_cards(lull_heap *heap) {
    enum { PACKETS_PER_PIECE = 16 };
    lull_share_range(heap, (unsigned)heap->settings.workers, heap->barriers->dirty_cards.length,
                     PACKETS_PER_PIECE, read_cards, heap->barriers);
}

bool lull_card_table_init(lull_barriers *barriers, lull_heap *heap) {
    if (!lull_barriers_init(barriers, heap, NULL)) return false;
    barriers->cards_remember = true;
    barriers->remembered.limit = barriers->dirty_cards.limit = SIZE_MAX / 2;
    heap->up.flush_cards = flush_cards;
    lull_set_barriers(heap, 0, LULL_BLOCK_YOUNG);
    return true;
}
