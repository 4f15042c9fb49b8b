/* The barriers, as a collector sees them. lull_set_barriers turns them on:
 *
 * Remembering       Watch LULL_BLOCK_YOUNG or LULL_BLOCK_TRACKED. A store from outside the young
 *                   generation into another block of that kind logs the slot.
 * Card marking      Watch LULL_BLOCK_OLD. Such a store of an unmarked object dirties the slot's
 *                   card, which is logged when it is first dirtied: incremental update.
 * Snapshot          LULL_BARRIER_SNAPSHOT. An unmarked old object that is overwritten, or loaded
 *                   weakly, is logged for the marker: snapshot-at-the-beginning.
 * Snoop             LULL_BARRIER_SNOOP, with that. What any store writes is logged as well.
 * Field logging     LULL_BARRIER_FIELDS, in place of those above. The first store to a slot outside
 *                   the young generation logs it as remembered, and what it held as overwritten if
 *                   that is old and not tracked. The snapshot barrier shares that log.
 * Colours           LULL_COLOURED_BARRIERS. The hooks below are called only for a stale load, or
 *                   when a log is full. The collector supplies both logs.
 * Hook              LULL_BARRIER_HOOK_*. The collector's lull_access_hooks do every access. The
 *                   snapshot barrier, if it is on too, still logs.
 *
 * Logs reach their queues when they fill, and at each pause, handshake and detach. */
#ifndef LULL_KIT_BARRIERS_H
#define LULL_KIT_BARRIERS_H

#include <lull/kit/heap.h>

/* A card is one cache line. Its byte has a bit for each slot that was stored to, so cleaning it
 * needs no knowledge of the objects around it. */
#define LULL_CARD_BYTES 64

typedef struct lull_barriers {
    lull_heap *heap;
    lull_queue remembered; /* Of slots. */
    lull_queue dirty_cards;
    lull_queue overwritten; /* Of references. Past its limit, they are dropped. */
    lull_queue *inbox;      /* The marker's. */
    uint8_t *cards;
    bool cards_remember;
} lull_barriers;

bool lull_barriers_init(lull_barriers *barriers, lull_heap *heap, lull_queue *inbox);

/* In place of that: turns remembering on, through a card table. A thread's logged slots dirty their
 * cards a packet at a time, and each pause begins by turning the dirty cards into `remembered`. A
 * slot then comes once, however often it was stored to, and no log can overflow. */
bool lull_card_table_init(lull_barriers *barriers, lull_heap *heap);

/* Also in place of lull_barriers_init. Each collection that reads the remembered slots calls the
 * second first, so that they are logged again. */
bool lull_field_logging_init(lull_barriers *barriers, lull_heap *heap, lull_queue *inbox);
void lull_fields_unlog(lull_barriers *barriers);

/* Drops all that was logged, for a full collection. In a pause. */
void lull_barriers_clear(lull_barriers *barriers);

/* Cleans one packet of dirty cards, beside the mutators or not, and sends the unmarked old objects
 * that their slots refer to now to the marker. Returns the bytes of the cards; 0 if none. */
size_t lull_cards_clean(lull_barriers *barriers);

/* Tells the verifier which slots are remembered, and declares those on dirty cards grey. */
void lull_barriers_declare(lull_barriers *barriers, lull_verifier *verifier);

#endif
