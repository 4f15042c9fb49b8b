#include <lull/kit/policy.h>

/* If more than this share of the survivors survive again, ageing them is only copying them twice.
 */
enum { FUTILE_PERCENT = 70, REST_COLLECTIONS = 32 };

/* The first age at which that age and the younger ones fill over half of the survivor space. */
static unsigned dynamic_age(const lull_survival_sample *sample, size_t survivor_budget,
                            unsigned max_age) {
    size_t bytes = 0;
    unsigned age = 0;
    while (age < max_age && bytes <= survivor_budget / 2) bytes += sample->bytes_by_age[++age];
    return age;
}

void lull_tenuring_update(lull_tenuring *tenuring, const lull_survival_sample *sample,
                          size_t survivor_budget, unsigned max_age) {
    /* A few long-lived objects are cheap to copy, whatever their share. */
    bool futile = sample->survived_again > survivor_budget / 4 &&
                  sample->survived_again * 100 > sample->survivors_before * FUTILE_PERCENT;
    if (futile)
        tenuring->rest = REST_COLLECTIONS;
    else if (tenuring->rest)
        tenuring->rest--;
    tenuring->age = tenuring->rest ? 0 : dynamic_age(sample, survivor_budget, max_age);
}
