#include "policies.h"

lull_policy_kind policy_kind_named(const char *option) {
    lull_policy_kind kind = 0;
    while (kind < LULL_POLICY_KINDS && !lull_names_match(option, lull_policy_kind_name(kind)))
        kind++;
    return kind;
}

const lull_policy *policy_module_at(lull_policy_kind kind, const char *text) {
    if (!text || !lull_names_a_module(text)) return NULL;
    lull_error error;
    const lull_policy *policy = lull_policy_find(lull_policy_kind_name(kind), text, &error);
    if (!policy) die(&error);
    return policy;
}

void policy_refuse_name(const lull_policy *policy, const char *name, const char *owner) {
    if (!policy || !lull_option_find(lull_policy_options(policy), name)) return;
    lull_error error;
    lull_fail(&error, LULL_INVALID,
              "the %s %.60s has the option '%.60s', and so has %.60s: rename it",
              lull_policy_kind_name(lull_policy_kind_of(policy)), policy->name, name, owner);
    die(&error);
}

void policy_refuse_names(const lull_policy *policy, const lull_option *table, const char *owner) {
    for (; table && table->name; table++) policy_refuse_name(policy, table->name, owner);
}
