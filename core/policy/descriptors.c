/* Policies' descriptors: finding them, checking them, and loading them from modules. */
#include "platform/platform.h"
#include "policy/policy.h"

/* lull's own sizes are an input of every policy for them: see spaces/young_size.c. */
static lull_young_sizes as_proposed(void *state, const lull_young_sizing_input *input) {
    (void)state;
    return input->built_in;
}

static const lull_policy built_in_sizing = {LULL_POLICY_VERSION, .name = "built-in",
                                            .size_young = as_proposed};

/* The defaults come first, in the order of their kinds. */
static const lull_policy *const built_in[] = {&lull_built_in_pacer,
                                              &lull_built_in_trigger,
                                              &built_in_sizing,
                                              &lull_regions_by_value,
                                              &lull_regions_at_random,
                                              &lull_regions_oldest_first,
                                              NULL};

const lull_policy *lull_default_policy(lull_policy_kind kind) { return built_in[kind]; }

const char *lull_policy_kind_name(lull_policy_kind kind) {
    static const char *const names[] = {"pacer", "trigger", "young-sizing", "region-choice"};
    return names[kind];
}

lull_policy_kind lull_policy_kind_of(const lull_policy *policy) {
    if (policy->pace) return LULL_PACER;
    if (policy->is_due) return LULL_TRIGGER;
    return policy->size_young ? LULL_YOUNG_SIZING : LULL_REGION_CHOICE;
}

const lull_option *lull_policy_options(const lull_policy *policy) {
    static const lull_option none[] = {{0}};
    return policy->options ? policy->options : none;
}

static bool has_sound_tables(const lull_policy *policy, lull_error *error) {
    for (const lull_option *option = lull_policy_options(policy); option->name; option++) {
        const char *fault = option->type == LULL_OPTION_POLICY
                                ? "would choose another policy"
                                : lull_option_fault(policy->options, option, policy->state_bytes);
        if (fault)
            return lull_fail(error, LULL_INVALID, "the policy's option '%.60s' %s", option->name,
                             fault);
    }
    for (const lull_policy_counter *each = policy->counters; each && each->name; each++)
        if (each->offset % sizeof(uint64_t) || each->offset >= policy->state_bytes / 8 * 8)
            return lull_fail(error, LULL_INVALID,
                             "the policy's counter '%.60s' is not at a uint64_t within state_bytes",
                             each->name);
    return true;
}

bool lull_policy_validate(const lull_policy *policy, lull_error *error) {
    if (!policy->version)
        return lull_fail(error, LULL_INVALID,
                         "the descriptor does not start with LULL_POLICY_VERSION");
    if (!lull_module_is_current("policy", policy->version, policy->size == sizeof *policy, error))
        return false;
    if (!policy->name)
        return lull_fail(error, LULL_INVALID,
                         "the descriptor leaves out 'name', which is required");
    if (!!policy->pace + !!policy->is_due + !!policy->size_young + !!policy->rank != 1)
        return lull_fail(error, LULL_INVALID,
                         "a policy has exactly one of 'pace', 'is_due', 'size_young' and 'rank'");
    return has_sound_tables(policy, error);
}

const lull_policy *lull_policy_load(const char *path, lull_error *error) {
    const lull_policy *policy = lull_module_load(path, "lull_policy_module", "policy", error);
    lull_error cause;
    if (!policy || lull_policy_validate(policy, &cause)) return policy;
    lull_fail(error, cause.status, "%.120s: %s", path, cause.message);
    return NULL;
}

static const char *kind_of(const lull_policy *policy) {
    return lull_policy_kind_name(lull_policy_kind_of(policy));
}

const lull_policy *lull_policy_find(const char *kind, const char *name, lull_error *error) {
    if (lull_names_a_module(name)) {
        const lull_policy *policy = lull_policy_load(name, error);
        if (!policy || lull_names_match(kind, kind_of(policy))) return policy;
        lull_fail(error, LULL_INVALID, "%.120s is for --%s, and not for --%.40s", name,
                  kind_of(policy), kind);
        return NULL;
    }
    lull_suggestion suggestion = {.typed = name};
    for (size_t i = 0; built_in[i]; i++) {
        if (!lull_names_match(kind, kind_of(built_in[i]))) continue;
        if (lull_names_match(name, built_in[i]->name)) return built_in[i];
        lull_suggestion_offer(&suggestion, built_in[i]->name);
    }
    lull_fail_unknown(error, kind, &suggestion);
    return NULL;
}
