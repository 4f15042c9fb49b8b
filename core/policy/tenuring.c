#include "policy/policy.h"
#include <math.h>

/* If more than this share of the survivors survive again, ageing them is only copying them twice.
 */
enum { FUTILE_PERCENT = 70, REST_COLLECTIONS = 32 };

/* The first age at which that age and the younger ones fill over the desired size. */
static unsigned dynamic_age(const lull_survival_sample *sample, size_t desired, unsigned max_age) {
    size_t bytes = 0;
    unsigned age = 0;
    while (age < max_age && bytes <= desired) bytes += sample->bytes_by_age[++age];
    return age;
}

void lull_tenuring_update(lull_tenuring *tenuring, const lull_survival_sample *sample,
                          size_t survivor_budget, unsigned max_age) {
    /* A few long-lived objects are cheap to copy, whatever their share. */
    bool futile = !tenuring->never_early && sample->survived_again > survivor_budget / 4 &&
                  sample->survived_again * 100 > sample->survivors_before * FUTILE_PERCENT;
    if (futile)
        tenuring->rest = REST_COLLECTIONS;
    else if (tenuring->rest)
        tenuring->rest--;
    size_t desired =
        survivor_budget * (tenuring->target_percent ? tenuring->target_percent : 50) / 100;
    tenuring->age = tenuring->rest ? 0 : dynamic_age(sample, desired, max_age);
}

/* Each sample weighs a quarter, and the first few more. */
void lull_padded_add(lull_padded_mean *padded, size_t sample) {
    if (padded->samples < 4) padded->samples++;
    padded->mean += ((double)sample - padded->mean) / padded->samples;
    if (sample)
        padded->deviation +=
            (fabs((double)sample - padded->mean) - padded->deviation) / padded->samples;
}

size_t lull_padded(const lull_padded_mean *padded) {
    return (size_t)(padded->mean + 3 * padded->deviation);
}
