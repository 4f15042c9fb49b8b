/* Nepotism: a dead old object keeps young ones alive, which are promoted dead and keep the next
 * ones. A queue whose removed nodes keep their links does so for ever. An ordinary marking cannot
 * end that, since it begins by promoting the queue's live end. A chain-breaking one does:
 *
 * 1. Its first young collection promotes nothing of eden, whose survivors are roots of the marking.
 *    It promotes all older ones, which may be links between dead old objects.
 * 2. Later ones take the suspect slots last: those of unmarked holders that still refer to a
 *    survivor, and so have not been written since. What only they lead to is promoted unmarked.
 *    Should a holder be live, the marker has yet to scan it, and will then find all of that.
 * 3. When marking ends, the slots of unmarked holders are forgotten, and the chain dies young.
 *
 * Clearing a reference takes all that it refers to be old, so this marking traces them strongly. */
#include "spaces/nepotism.h"
#include "tracing/references/discovery.h"
#include "tracing/suspects.h"

/* A chain is likely when most of eden is promoted, through few slots, and then dies. */
enum { PROMOTED_PERCENT = 50, BYTES_PER_SLOT = 512, PROMOTED_PER_LIVE = 4 };

/* After each attempt that changes nothing, twice as many ordinary markings come first. */
enum { LONGEST_WAIT = 64 };

/* The survivors' blocks must be parsable, and a host's own weak structures need every trace. */
static bool is_possible(const lull_young *young) {
    const lull_heap *heap = young->heap;
    return !LULL_HOSTED_MODEL && !heap->host.visit_roots && !heap->blocks.numa && young->max_age;
}

/* Since the last marking began, or the one before: the last cannot have found it dead. */
static bool promoted_in_vain(const lull_young *young) {
    const lull_nepotism *self = &young->nepotism;
    size_t live = LULL_GET(young->heap->stats.live_bytes);
    return lull_minus(live, self->live_before) <
           (self->promoted_at_start - self->promoted_before) / PROMOTED_PER_LIVE;
}

static bool is_worth_a_try(lull_young *young) {
    lull_nepotism *self = &young->nepotism;
    if (young->settings.break_chains != LULL_AUTO)
        return young->settings.break_chains && !self->broke_last;
    if (!self->has_long_chains || !promoted_in_vain(young)) return false;
    if (self->markings_since_try++ < self->wait) return false;
    self->markings_since_try = 0;
    self->wait = (unsigned)lull_clamp(2 * self->wait, 1, LONGEST_WAIT);
    return true;
}

void lull_nepotism_adjust(lull_young *young, lull_young_request *request) {
    lull_nepotism *self = &young->nepotism;
    bool begins = request->may_break_chains && is_possible(young) && is_worth_a_try(young);
    young->evacuator.defers_suspects = self->is_breaking;
    if (begins) young->survivor_budget = young->held;
    self->is_breaking |= begins;
    if (!self->is_breaking) return;
    request->promote_all = false;
    young->in_place_left = young->in_place_streak = young->tenuring.rest = 0;
    young->tenuring.age = (unsigned)(begins ? 1 : lull_max(young->tenuring.age, 1));
}

void lull_nepotism_learn(lull_young *young, const lull_evacuation_totals *totals) {
    lull_nepotism *self = &young->nepotism;
    if (!totals->copy_ns) return; /* Promotion in place looks at nothing. */
    size_t survived = totals->from_eden - totals->large;
    self->has_long_chains = survived / PROMOTED_PERCENT > young->eden_used / 100 &&
                            survived / BYTES_PER_SLOT > totals->logged_slots;
    if (!self->has_long_chains && self->broke_last) self->wait = 0;
}

void lull_nepotism_begin_marking(lull_young *young) {
    lull_nepotism *self = &young->nepotism;
    lull_heap *heap = young->heap;
    self->live_before = LULL_GET(heap->stats.live_bytes);
    self->promoted_before = self->promoted_at_start;
    self->promoted_at_start = young->promoted_bytes;
    self->broke_last = self->is_breaking;
    if (!self->is_breaking) return;
    LULL_ADD(self->markings, 1);
    lull_references_trace_strongly(heap->references);
    for (lull_block_list rest = young->blocks; rest.count;)
        lull_grey_referents_in(heap, lull_block_list_pop(&heap->blocks, &rest));
}

void lull_nepotism_end_marking(lull_young *young) {
    if (!young->nepotism.is_breaking) return;
    young->nepotism.is_breaking = false;
    lull_forget_unmarked_holders(young->evacuator.remembered);
    /* Both were learnt from the dead. */
    young->in_place_left = young->tenuring.rest = 0;
    young->tenuring.age = (unsigned)young->max_age;
}
