/* Giving a policy its state and options, and the model for its kind. */
#include "trial.h"
#include "platform/platform.h"
#include <err.h>
#include <lull/kit/detail/words.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LEVEL = 10 };

static bool is_sound(const lull_load *load, lull_error *error) {
    bool sound = load->jitter_percent <= 100;
    for (size_t i = 0; i < LULL_COUNT_OF(load->levels); i++)
        sound &= load->levels[i] >= 0 && load->levels[i] <= MOST_LEVEL;
    return sound ||
           lull_fail(error, LULL_INVALID,
                     "a load has levels from 0 to %d, and up to 100%% of jitter", MOST_LEVEL);
}

static bool apply_options(const lull_trial *trial, const char *text, lull_error *error) {
    const lull_option *table = lull_policy_options(trial->policy);
    if (!lull_options_store_defaults(table, trial->state, error)) return false;
    for (lull_word word; lull_next_word(&text, &word);) {
        char *value = word.text + strspn(word.text, "-");
        const char *name = strsep(&value, "=");
        const lull_option *option = lull_option_find(table, name);
        if (!option)
            return lull_fail(error, LULL_INVALID, "%.60s has no option '%.60s'",
                             trial->policy->name, name);
        if (!lull_option_parse(option, value, lull_option_place(option, trial->state), error))
            return false;
    }
    return true;
}

static void read_counters(lull_trial *trial) {
    const lull_policy_counter *counters = trial->policy->counters;
    for (size_t i = 0; counters && counters[i].name && i < LULL_MAX_COUNTERS; i++)
        trial->outcome.counters[i] = *(const uint64_t *)((char *)trial->state + counters[i].offset);
}

lull_outcome lull_simulate(const lull_policy *policy, const char *options, lull_load load) {
    static void (*const models[])(lull_trial *) = {[LULL_PACER] = lull_simulate_cycles,
                                                   [LULL_TRIGGER] = lull_simulate_cycles,
                                                   [LULL_YOUNG_SIZING] = lull_simulate_young,
                                                   [LULL_REGION_CHOICE] = lull_simulate_regions};
    if (!policy) errx(EXIT_FAILURE, "there is no policy to simulate");
    lull_trial trial = {policy, calloc(1, policy->state_bytes + 1), load};
    if (!trial.state) err(EXIT_FAILURE, "cannot get the memory for a policy's state");
    lull_error error;
    if (!lull_policy_validate(policy, &error) || !is_sound(&load, &error) ||
        !apply_options(&trial, options, &error))
        errx(EXIT_FAILURE, "%s", error.message);
    models[lull_policy_kind_of(policy)](&trial);
    read_counters(&trial);
    free(trial.state);
    return trial.outcome;
}
