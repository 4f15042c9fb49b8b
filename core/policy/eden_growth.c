#include "policy/policy.h"

/* A mutator's share of a last-level cache. */
#define CACHED_EDEN_BYTES (2 * LULL_MIB)
/* Shares of eden that die only for having been in its older half. */
#define WORTH_GROWING 0.008
#define WORTH_KEEPING 0.001

/* Enough collections to see past one large structure that is being built. */
enum { SAMPLES_FOR_A_DECISION = 32, MAX_DOUBLINGS = 8 };

void lull_eden_growth_learn(lull_eden_growth *growth, size_t eden_bytes, size_t older_survivors,
                            size_t newer_survivors) {
    growth->bytes += (double)eden_bytes;
    growth->extra_deaths += (double)newer_survivors - (double)older_survivors;
    if (++growth->samples < SAMPLES_FOR_A_DECISION) return;
    /* If something else keeps eden smaller, raising the limit would tell nothing. */
    bool at_limit =
        growth->bytes / growth->samples > (double)lull_eden_growth_limit(growth, 1) * 0.75;
    unsigned doublings = growth->doublings;
    if (growth->extra_deaths > WORTH_GROWING * growth->bytes)
        doublings += at_limit && doublings < MAX_DOUBLINGS;
    else if (growth->extra_deaths < WORTH_KEEPING * growth->bytes)
        doublings -= doublings > 0;
    *growth = (lull_eden_growth){doublings};
}

size_t lull_eden_growth_limit(const lull_eden_growth *growth, unsigned mutators) {
    return CACHED_EDEN_BYTES * lull_max(mutators, 1) << growth->doublings;
}
