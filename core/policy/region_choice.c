/* Which old regions are evacuated first. */
#include "policy/policy.h"

static double by_value(void *state, const lull_region_input *region) {
    (void)state;
    return (double)region->garbage_bytes / (double)region->work;
}

static double at_random(void *state, const lull_region_input *region) {
    (void)region;
    return (double)lull_random(state);
}

static double oldest_first(void *state, const lull_region_input *region) {
    (void)state;
    return (double)region->age;
}

const lull_policy lull_regions_by_value = {LULL_POLICY_VERSION, .name = "value", .rank = by_value};
const lull_policy lull_regions_at_random = {LULL_POLICY_VERSION, .name = "random",
                                            .state_bytes = sizeof(uint64_t), .rank = at_random};
const lull_policy lull_regions_oldest_first = {LULL_POLICY_VERSION, .name = "oldest",
                                               .rank = oldest_first};
