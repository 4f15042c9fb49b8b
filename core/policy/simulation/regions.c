/* An old generation of regions, for the choice among them. At level 1 the mutator replaces 250 KB
 * of its live data in each millisecond. As in Rosenblum and Ousterhout's study of log cleaning, a
 * tenth of the data is hot, and gets nine in ten of the replacements. */
#include "trial.h"
#include <math.h>
#include <stdlib.h>

enum { REGIONS = 128, REGION_BYTES = 1000000, LIVE = 90000000, REPLACED_PER_MS = 250000 };
/* Evacuation starts with so few regions free, and ends with so many. */
enum { FEW_FREE = 10, ENOUGH_FREE = 14 };
/* What any region costs to evacuate, in bytes copied. */
enum { FIXED_WORK = 4096 };
#define HOT_SHARE 0.1

typedef struct region {
    double hot, cold, filled; /* The first two are what is still live. */
    uint64_t born;
    double rank;
} region;

typedef struct generation {
    lull_trial *trial;
    region full[REGIONS];
    size_t count;
    region for_promotion, for_survivors;
    uint64_t clock;
} generation;

static void put(generation *old, region *open, double hot, double cold) {
    while (open->filled + hot + cold > REGION_BYTES) {
        double part = (REGION_BYTES - open->filled) / (hot + cold);
        old->full[old->count++] =
            (region){open->hot + part * hot, open->cold + part * cold, REGION_BYTES, old->clock++};
        *open = (region){0};
        hot -= part * hot;
        cold -= part * cold;
    }
    *open = (region){open->hot + hot, open->cold + cold, open->filled + hot + cold};
}

static void decay(region *each, double replaced) {
    each->hot *= 1 - replaced * (1 - HOT_SHARE) / (LIVE * HOT_SHARE);
    each->cold *= 1 - replaced * HOT_SHARE / (LIVE * (1 - HOT_SHARE));
}

static int by_rank(const void *a, const void *b) {
    const region *first = a, *second = b;
    if (first->rank != second->rank) return first->rank > second->rank ? -1 : 1;
    return first->born < second->born ? -1 : 1;
}

static void rank_regions(generation *old) {
    const lull_trial *trial = old->trial;
    for (region *each = old->full; each < old->full + old->count; each++) {
        size_t live = lull_min((size_t)(each->hot + each->cold), REGION_BYTES);
        lull_region_input input = {live, REGION_BYTES - live, 0, live + FIXED_WORK,
                                   old->clock - each->born};
        each->rank = fmax(trial->policy->rank(trial->state, &input), -INFINITY);
    }
    qsort(old->full, old->count, sizeof *old->full, by_rank);
}

/* Survivors go behind the candidates, so even the worst choice frees enough in one pass. */
static void evacuate(generation *old) {
    rank_regions(old);
    while (REGIONS - old->count < ENOUGH_FREE) {
        region chosen = old->full[0];
        old->count--;
        for (size_t i = 0; i < old->count; i++) old->full[i] = old->full[i + 1];
        put(old, &old->for_survivors, chosen.hot, chosen.cold);
        old->trial->outcome.copied_bytes += (uint64_t)(chosen.hot + chosen.cold);
    }
}

void lull_simulate_regions(lull_trial *trial) {
    generation old = {trial};
    put(&old, &old.for_promotion, LIVE * HOT_SHARE, LIVE * (1 - HOT_SHARE));
    for (unsigned ms = 0; ms < LULL_SIMULATED_MS; ms++) {
        double replaced = REPLACED_PER_MS * lull_trial_level(trial, ms);
        for (size_t i = 0; i < old.count; i++) decay(&old.full[i], replaced);
        decay(&old.for_promotion, replaced);
        decay(&old.for_survivors, replaced);
        put(&old, &old.for_promotion, replaced * (1 - HOT_SHARE), replaced * HOT_SHARE);
        if (REGIONS - old.count <= FEW_FREE) evacuate(&old);
    }
}
