#include <lull/kit/stacks.h>
#include <string.h>

enum { ROOTS_PER_CARD = LULL_ROOT_CARD_BYTES / sizeof(lull_root) };

static lull_root *end_of_settled(const lull_mutator *m) {
    return m->root_watermark < m->root_top ? m->root_watermark : m->root_top;
}

/* The first root of the first card that is set, or else `end`. A stack starts with a card. */
static lull_root *find_carded(const lull_mutator *m, lull_root *from, lull_root *end) {
    if (from >= end) return end;
    const uint8_t *first = lull_root_card(m, from);
    const uint8_t *found = memchr(first, 1, (size_t)(lull_root_card(m, end - 1) - first) + 1);
    if (!found) return end;
    return from - (uintptr_t)from / sizeof *from % ROOTS_PER_CARD +
           (found - first) * ROOTS_PER_CARD;
}

/* A card that the watermark cuts goes with the roots above, so that no run is shown twice. */
lull_roots lull_settle_roots(lull_thread *thread, lull_root *from, size_t most) {
    lull_mutator *m = &thread->mutator;
    m->uses_root_cards = true;
    if (from >= m->root_top) {
        m->root_watermark = m->root_top;
        return (lull_roots){from, from};
    }
    lull_root *settled = end_of_settled(m), *first = find_carded(m, from, settled);
    if (first + ROOTS_PER_CARD <= settled) {
        *lull_root_card(m, first) = 0;
        return (lull_roots){first, first + ROOTS_PER_CARD};
    }
    m->root_watermark = first + lull_min((size_t)(m->root_top - first),
                                         lull_max(most, (size_t)(settled - first) + 1));
    if (first < settled) *lull_root_card(m, first) = 0;
    return (lull_roots){first, m->root_watermark};
}

bool lull_has_changed_roots(const lull_thread *thread) {
    const lull_mutator *m = &thread->mutator;
    return find_carded(m, thread->root_base, end_of_settled(m)) < m->root_top;
}
