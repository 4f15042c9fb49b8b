/* A choice of regions by cost and benefit, after the cleaner of Rosenblum and Ousterhout's
 * log-structured file system. A young region is still losing objects, so it pays to wait for it; an
 * old one is as empty as it will get. */
#include <lull/policy.h>
#include <math.h>

typedef struct choice {
    double age_weight;
    uint64_t regions_ranked;
} choice;

static double rank(void *state, const lull_region_input *region) {
    choice *self = state;
    self->regions_ranked++;
    double value = (double)region->garbage_bytes / (double)(region->work + 1);
    return value * pow((double)region->age + 1, self->age_weight);
}

LULL_POLICY = {
    LULL_POLICY_VERSION,
    .name = "region-choice",
    .summary = "The most garbage for the work goes first, and the old before the young",
    .state_bytes = sizeof(choice),
    .options =
        (const lull_option[]){
            LULL_REAL_OPTION("age-weight", offsetof(choice, age_weight), "0.5", -4, 4,
                             "The power of its age by which a region's value is multiplied"),
            {0}},
    .counters =
        (const lull_policy_counter[]){{"regions_ranked", offsetof(choice, regions_ranked)}, {0}},
    .rank = rank,
};
