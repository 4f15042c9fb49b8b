/* Young sizing by feedback, with no model of a pause: eden shrinks at once after a pause that was
 * too long, and grows slowly after one that was short. */
#include <lull/policy.h>
#include <math.h>

/* Below this, a pause is mostly fixed costs, and a smaller eden only makes more of them. */
#define LEAST_EDEN_BYTES (128.0 * 1024)

typedef struct sizing {
    double aim, growth;
    uint64_t eden_grown, eden_shrunk;
} sizing;

static lull_young_sizes size_young(void *state, const lull_young_sizing_input *now) {
    sizing *self = state;
    if (!now->pause_ns) return now->built_in;
    double last = (double)now->last.eden_bytes;
    double factor = self->aim * (double)now->target_ns / (double)now->pause_ns;
    /* A short pause says nothing of the whole of an eden that was collected half empty. */
    double most = fmax(last, self->growth * (double)now->allocated_bytes);
    /* What eden takes, the old generation lacks, and its cycles then come more often. */
    most = fmin(most, (double)now->most_eden_bytes / 2);
    double eden = fmax(fmin(last * factor, most), LEAST_EDEN_BYTES);
    self->eden_grown += eden > last;
    self->eden_shrunk += eden < last;
    return (lull_young_sizes){(size_t)eden, (size_t)eden / 8, now->built_in.tenuring_age};
}

LULL_POLICY = {
    LULL_POLICY_VERSION,
    .name = "young-sizing",
    .summary = "Steers eden by the length of the last pause",
    .state_bytes = sizeof(sizing),
    .options =
        (const lull_option[]){
            LULL_REAL_OPTION("aim", offsetof(sizing, aim), "0.5", 0.01, 10,
                             "The share of the pause target that a pause should take"),
            LULL_REAL_OPTION("eden-growth", offsetof(sizing, growth), "1.1", 1, 10,
                             "The most by which one short pause multiplies eden"),
            {0}},
    .counters = (const lull_policy_counter[]){{"eden_grown", offsetof(sizing, eden_grown)},
                                              {"eden_shrunk", offsetof(sizing, eden_shrunk)},
                                              {0}},
    .size_young = size_young,
};
