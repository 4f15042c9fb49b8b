/* How hard a simulated mutator works at each moment. */
#include "trial.h"

lull_load lull_load_of(lull_load_shape shape, double level, uint64_t seed) {
    if (shape == LULL_LOAD_STEP)
        return (lull_load){{level / 9, level}, LULL_SIMULATED_MS / 2, 20, seed};
    if (shape == LULL_LOAD_OSCILLATING) return (lull_load){{level / 9, level}, 333, 20, seed};
    return (lull_load){{level}, 0, shape == LULL_LOAD_JITTERY ? 90 : 0, seed};
}

double lull_trial_jittered(lull_trial *trial, double value) {
    unsigned most = trial->load.jitter_percent;
    return value * (double)(100 - most + lull_random(&trial->load.seed) % (2 * most + 1)) / 100;
}

double lull_trial_level(lull_trial *trial, unsigned ms) {
    const lull_load *load = &trial->load;
    return lull_trial_jittered(trial, load->levels[load->period_ms ? ms / load->period_ms % 2 : 0]);
}
