/* Weak vectors in an evacuation. The loop traces neither those that it copies nor the slots that
 * were logged as weak. Afterwards:
 *
 * 1. In rounds, each value whose keys have all survived is traced.
 * 2. Dead keys are cleared, with their values.
 * 3. The loop gets what is left, to update and remember it like any slot. */
#include "tracing/references/discovery.h"
#include "tracing/references/host_roots.h"
#include <lull/kit/evacuator.h>

/* A chain of values that lead to keys takes a round for each link, so after these all are kept. */
enum { MOST_ROUNDS = 8 };

static bool survives(const lull_heap *heap, const lull_slot *slot) {
    return !slot->raw || after_evacuation(heap, slot->raw);
}

static bool all_survive(const lull_heap *heap, lull_slots slots) {
    while (slots.first < slots.end && survives(heap, slots.first)) slots.first++;
    return slots.first == slots.end;
}

static void append_pair(lull_heap *heap, lull_packet **chain, const uintptr_t *pair) {
    lull_chain_append(heap, chain, (const void *)pair[0]);
    lull_chain_append(heap, chain, (const void *)pair[1]);
}

static void decide(lull_heap *heap, lull_weak_rounds *rounds, const uintptr_t *pair,
                   lull_packet **traced) {
    const lull_slot *slot = (const lull_slot *)pair[1];
    /* If a condemned vector is alive, it comes again whole. */
    if (slot && lull_kind_at(&heap->blocks, (lull_ref)pair[0]) & LULL_BLOCK_CONDEMNED) return;
    lull_weak_vector parts = lull_weak_vector_of((lull_ref)pair[0]);
    bool in_doubt = (!slot || slot == parts.value) && !survives(heap, parts.value);
    bool waits = in_doubt && rounds->count < MOST_ROUNDS && !all_survive(heap, parts.keys);
    if (in_doubt && !waits) lull_chain_append(heap, traced, parts.value);
    append_pair(heap, waits ? &rounds->undecided : &rounds->decided, pair);
}

/* The loop would grey such a key, unless it only remembers or counts. */
static bool is_late(const lull_heap *heap, lull_ref key) {
    return heap->references->stage == LULL_REFERENCES_DISCOVERING && lull_is_unreached(heap, key) &&
           !(lull_kind_at(&heap->blocks, key) & LULL_BLOCK_CONDEMNED);
}

static void settle(lull_heap *heap, lull_weak_rounds *rounds, const uintptr_t *pair,
                   lull_packet **traced) {
    lull_slot *slot = (lull_slot *)pair[1];
    lull_weak_vector parts = lull_weak_vector_of((lull_ref)pair[0]);
    bool has_value = !slot || slot == parts.value;
    lull_slots keys = has_value ? parts.keys : (lull_slots){slot, slot + 1};
    for (lull_slot *key = keys.first; key < keys.end; key++) {
        if (!survives(heap, key)) {
            key->raw = parts.value->raw = NULL;
            LULL_ADD(heap->references->cleared, 1);
        } else if (slot != parts.value && lull_is_object(key->raw)) {
            bool late = is_late(heap, key->raw);
            if (late) lull_log_late_key(heap, &rounds->late_keys, (lull_ref)pair[0], key);
            if (!late || lull_kind_at(&heap->blocks, key->raw) & LULL_BLOCK_TRACKED ||
                heap->world.barriers & LULL_BARRIER_FIELDS)
                lull_chain_append(heap, traced, key);
        }
    }
    if (has_value && lull_is_object(parts.value->raw)) lull_chain_append(heap, traced, parts.value);
}

typedef void treatment(lull_heap *heap, lull_weak_rounds *rounds, const uintptr_t *pair,
                       lull_packet **traced);

LULL_INLINE void treat(lull_heap *heap, lull_weak_rounds *rounds, lull_packet *chain,
                       treatment *apply, lull_packet **traced) {
    for (const lull_packet *pairs = chain; pairs; pairs = pairs->next)
        for (size_t i = 0; i < pairs->count; i += 2) apply(heap, rounds, &pairs->items[i], traced);
    lull_packet_free_chain(heap, chain);
}

bool lull_weak_round(lull_evacuator *evacuator, lull_weak_rounds *rounds) {
    lull_heap *heap = evacuator->heap;
    lull_queue *logged = &heap->references->weak_slots;
    lull_packet *open = rounds->undecided, *traced = NULL;
    rounds->undecided = NULL;
    if (!rounds->count) lull_list_late_keys(heap);
    for (unsigned worker = 0; worker < heap->settings.workers; worker++) {
        treat(heap, rounds, evacuator->copiers[worker].vectors, decide, &traced);
        evacuator->copiers[worker].vectors = NULL;
    }
    for (lull_packet *pairs; (pairs = lull_queue_pop(logged)); open = pairs) pairs->next = open;
    treat(heap, rounds, open, decide, &traced);
    rounds->count++;
    if (!traced) {
        treat(heap, rounds, rounds->undecided, settle, &traced);
        treat(heap, rounds, rounds->decided, settle, &traced);
        rounds->undecided = rounds->decided = NULL;
        lull_log_flush(&rounds->late_keys, &heap->references->late_keys);
    }
    evacuator->weakly_held.top = traced;
    return traced;
}
