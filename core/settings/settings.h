/* Settings: a heap's options, which of them its user gave, and the policies that they choose. */
#ifndef LULL_CORE_SETTINGS_H
#define LULL_CORE_SETTINGS_H

#include "policy/policy.h"
#include "telemetry/telemetry.h"
#include <lull/kit/detail/words.h>
#include <lull/kit/options.h>

#pragma GCC visibility push(hidden)

/* An option that the user gave, as it was typed. */
typedef struct lull_mention {
    struct lull_mention *next;
    const lull_option *option;
    const struct lull_hotspot_flag *flag; /* If it was given by one. */
    lull_word word;
} lull_mention;

/* Stores the defaults of the heap's and the collector's options. */
bool lull_settings_init(lull_heap *heap, lull_error *error);

/* Among the options of the heap, its collector and its policies. The second offers their names. */
const lull_option *lull_setting_named(const lull_heap *heap, const char *name);
void lull_settings_offer(const lull_heap *heap, lull_suggestion *suggestion);

uint64_t *lull_setting_place(const lull_heap *heap, const lull_option *option);

/* Sets the option to `text`. The last mention wins, but not over another name for the option. */
bool lull_setting_give(lull_heap *heap, lull_mention mention, const char *text, lull_error *error);
const lull_mention *lull_newest_mention(const lull_heap *heap);
bool lull_fail_unused(const lull_heap *heap, const lull_word *word, lull_error *error);

/* See lull_heap_warning. */
lull_error *lull_warning_of(const lull_heap *heap);

/* Sets up the policies that the collector's options name now, with their own options' defaults. */
bool lull_policies_init(lull_heap *heap, lull_error *error);

/* After the collector's start, so that a counter's name can be held against all others. */
bool lull_policies_publish(lull_heap *heap, lull_error *error);

/* NULL unless the heap has such a policy, and it has state. */
void *lull_policy_state(const lull_heap *heap, lull_policy_kind kind);

/* Whether the policy is a module's, and not one of lull's own. */
bool lull_policy_is_loaded(const lull_heap *heap, lull_policy_kind kind);

/* Any thread may ask. */
lull_pace lull_ask_pacer(const lull_heap *heap, const lull_pacer_input *input);
bool lull_ask_trigger(const lull_heap *heap, const lull_trigger_input *input);
lull_young_sizes lull_ask_young_sizing(const lull_heap *heap, const lull_young_sizing_input *input);

#pragma GCC visibility pop

#endif
