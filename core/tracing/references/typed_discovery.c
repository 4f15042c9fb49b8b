/* Step 1 in the default model: what the marker does on meeting a reference, an ephemeron's key or
 * a loader's instance. */
#include "tracing/references/discovery.h"

lull_ref lull_loader_watched_by(lull_ref value) {
    bool is_unloader =
        lull_is_object(value) && lull_header_type(lull_header_of(value)) == LULL_UNLOADER_TYPE;
    return is_unloader ? ((const lull_reference *)value)->referent.raw : NULL;
}

bool lull_grey_touched_loaders(const lull_heap *heap, lull_stack *stack, lull_heal_hook *heal) {
    lull_references *refs = heap->references;
    if (!LULL_GET(refs->touched_loaders)) return false;
    for (const lull_loader_record *loader =
             __atomic_exchange_n(&refs->touched_loaders, NULL, __ATOMIC_SEQ_CST);
         loader; loader = loader->next_touched) {
        if (heal) heal(heap, loader->unloader);
        lull_reference *unloader = lull_slot_follow(heap, loader->unloader);
        /* A young one's slots may be gone by the time that a hook's note of them is read. */
        if (heal && !(lull_kind_at(&heap->blocks, unloader) & LULL_BLOCK_YOUNG & ~refs->kinds))
            heal(heap, &unloader->referent);
        grey(heap, stack, lull_slot_follow(heap, &unloader->referent));
    }
    return true;
}

static lull_lock *lock_near(const lull_heap *heap, lull_ref key) {
    return &heap->references->waiter_locks[(uintptr_t)key / LULL_BITMAP_STRIDE % LULL_TABLE_LOCKS]
                .lock;
}

/* The key is marked before its marker takes the lock, so one of the two sees the other. */
static bool wait_for_key(const lull_heap *heap, lull_reference *ephemeron, lull_ref key,
                         bool shared) {
    if (shared) lull_lock_take(lock_near(heap, key));
    bool waits = lull_is_unreached(heap, key);
    if (waits) {
        ephemeron->link = *lull_waiters_near(heap, key);
        *lull_waiters_near(heap, key) = ephemeron;
        if (!LULL_GET(heap->references->has_waiters)) LULL_SET(heap->references->has_waiters, true);
    }
    if (shared) lull_lock_drop(lock_near(heap, key));
    return waits;
}

/* One that the program has cleared meanwhile is simply dropped. */
static void wake_waiters(const lull_heap *heap, lull_ref key, lull_stack *stack, bool shared) {
    if (shared) lull_lock_take(lock_near(heap, key));
    for (lull_reference **link = (lull_reference **)lull_waiters_near(heap, key); *link;) {
        lull_reference *ephemeron = *link;
        lull_ref its_key = lull_slot_follow(heap, &ephemeron->referent);
        if (its_key && its_key != key) {
            link = (lull_reference **)&ephemeron->link;
            continue;
        }
        *link = ephemeron->link;
        grey(heap, stack, lull_slot_follow(heap, &ephemeron->value));
    }
    if (shared) lull_lock_drop(lock_near(heap, key));
}

static bool keeps_softly(lull_references *refs, const lull_reference *reference) {
    if (refs->clears_all_soft || refs->stage != LULL_REFERENCES_DISCOVERING ||
        lull_minus(refs->clock_ns, LULL_GET(reference->word)) >= refs->longest_idle_ns)
        return false;
    if (!LULL_GET(refs->kept_soft)) LULL_SET(refs->kept_soft, true);
    uint64_t read_ns = LULL_GET(reference->word);
    if (read_ns < LULL_GET(refs->oldest_kept_ns)) LULL_SET(refs->oldest_kept_ns, read_ns);
    return true;
}

/* Returns false if the referent is to be traced like any other. */
static bool list_reference(const lull_heap *heap, lull_reference *reference, lull_built_in kind,
                           lull_discovered *discovered, bool shared) {
    lull_references *refs = heap->references;
    lull_ref referent = lull_slot_follow(heap, &reference->referent);
    if (is_strongly_reached(heap, referent)) return false;
    if (kind == LULL_SOFT_TYPE && keeps_softly(refs, reference)) return false;
    /* One that has been queued holds its object until the finalizer has run. */
    if (kind == LULL_FINAL_TYPE && lull_slot_follow(heap, &reference->queue)) return false;
    if (kind == LULL_EPHEMERON_TYPE && refs->stage == LULL_REFERENCES_DISCOVERING &&
        !wait_for_key(heap, reference, referent, shared))
        return false;
    if (kind == LULL_UNLOADER_TYPE)
        lull_discovered_add(heap, discovered, LULL_WEAK_LIST, reference);
    lull_discovered_add(heap, discovered,
                        kind < LULL_FINAL_TYPE    ? LULL_WEAK_LIST
                        : kind == LULL_FINAL_TYPE ? LULL_FINAL_LIST
                                                  : LULL_PHANTOM_LIST,
                        reference);
    return true;
}

/* With the world stopped. The chain ends in an immediate, so a table is on it if it has a `next`.
 */
static void chain_if_sparse(const lull_heap *heap, lull_table_object *table) {
    if (table->next.raw || table->buried <= table->used / 2) return;
    lull_slot *first = lull_own_global(heap, LULL_SPARSE_TABLES);
    lull_ref next = __atomic_exchange_n(&first->raw, table, __ATOMIC_SEQ_CST);
    table->next.raw = next ? next : lull_immediate(0);
}

bool lull_references_visit(const lull_heap *heap, lull_ref object, lull_stack *stack,
                           lull_discovered *discovered, bool shared) {
    const lull_references *refs = heap->references;
    const lull_type *type = lull_type_at(heap, object);
    if (type->loader) lull_touch_loader(heap, type->loader);
    if (refs->stage == LULL_REFERENCES_STRONG) return false;
    if (refs->stage == LULL_REFERENCES_DISCOVERING && LULL_GET(refs->has_ephemerons))
        wake_waiters(heap, object, stack, shared);
    lull_built_in kind = lull_header_type(type->header);
    if (kind == LULL_TABLE_TYPE && refs->clears_all_soft) chain_if_sparse(heap, object);
    lull_reference *reference = object;
    if (!lull_is_reference(type) || !list_reference(heap, reference, kind, discovered, shared))
        return false;
    grey(heap, stack, lull_slot_follow(heap, &reference->queue));
    grey(heap, stack, lull_slot_follow(heap, &reference->next));
    if (kind != LULL_EPHEMERON_TYPE) grey(heap, stack, lull_slot_follow(heap, &reference->value));
    return true;
}
