/* The policy modules that a command line names. */
#ifndef LULL_TOOL_POLICIES_H
#define LULL_TOOL_POLICIES_H

#include "tool/tool.h"
#include <lull/policy.h>

/* NULL for each kind that no module was given for. */
typedef struct policy_modules {
    const lull_policy *of[LULL_POLICY_KINDS];
} policy_modules;

/* The kind that the option of this name chooses, or LULL_POLICY_KINDS for any other option. */
lull_policy_kind policy_kind_named(const char *option);

/* NULL if `text` is NULL or no path. Dies unless a path leads to a module of that kind. */
const lull_policy *policy_module_at(lull_policy_kind kind, const char *text);

/* Dies if the policy, which may be NULL, has an option of this name, which `owner` has too. */
void policy_refuse_name(const lull_policy *policy, const char *name, const char *owner);

/* The same for each row of a table, which may be NULL. */
void policy_refuse_names(const lull_policy *policy, const lull_option *table, const char *owner);

#endif
