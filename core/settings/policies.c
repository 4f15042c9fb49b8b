/* A heap's policies: one of each kind. */
#include "settings/settings.h"
#include <math.h>
#include <string.h>

typedef struct lull_policy_instance {
    LULL_CACHE_ALIGNED const lull_policy *policy;
    bool has_option, is_loaded;
    void *state;
    lull_lock lock;
    /* Copies of its counters, which other threads may read while it changes the originals. */
    uint64_t *published;
} instance;

const lull_policy *lull_policy_of(const lull_heap *heap, lull_policy_kind kind) {
    const instance *all = heap->parts.policies;
    return all && all[kind].has_option ? all[kind].policy : NULL;
}

void *lull_policy_state(const lull_heap *heap, lull_policy_kind kind) {
    return heap->parts.policies ? heap->parts.policies[kind].state : NULL;
}

bool lull_policy_is_loaded(const lull_heap *heap, lull_policy_kind kind) {
    return heap->parts.policies[kind].is_loaded;
}

static bool set_up(lull_heap *heap, const lull_option *row, lull_error *error) {
    const char *name = lull_option_path(lull_heap_option(heap, row));
    const lull_policy *policy = lull_policy_find(row->name, name, error);
    if (!policy) return false;
    for (const lull_option *option = lull_policy_options(policy); option->name; option++)
        if (lull_setting_named(heap, option->name))
            return lull_fail(error, LULL_INVALID,
                             "%.120s: the policy's option '%.60s' has a name that is taken", name,
                             option->name);
    instance *self = &heap->parts.policies[lull_policy_kind_of(policy)];
    *self = (instance){policy, true, lull_names_a_module(name)};
    if (!policy->state_bytes) return true;
    return (self->state = lull_metadata_new(heap, policy->state_bytes)) &&
           (self->published = lull_metadata_new(heap, LULL_MAX_COUNTERS * sizeof(uint64_t))) &&
           lull_options_store_defaults(lull_policy_options(policy), self->state, error);
}

bool lull_policies_init(lull_heap *heap, lull_error *error) {
    heap->parts.policies = lull_metadata_new(heap, LULL_POLICY_KINDS * sizeof(instance));
    if (!heap->parts.policies) return false;
    for (lull_policy_kind kind = 0; kind < LULL_POLICY_KINDS; kind++)
        heap->parts.policies[kind].policy = lull_default_policy(kind);
    for (const lull_option *row = lull_collector_options(heap->collector); row->name; row++)
        if (row->type == LULL_OPTION_POLICY && !set_up(heap, row, error)) return false;
    return true;
}

static size_t counter_count(const lull_policy *policy) {
    size_t count = 0;
    while (policy && policy->counters && policy->counters[count].name) count++;
    return count;
}

static bool publish(lull_heap *heap, const instance *self, size_t index, lull_error *error) {
    const char *name = self->policy->counters[index].name;
    lull_counter others[LULL_MAX_COUNTERS];
    for (size_t left = lull_counters_read(heap, others); left--;)
        if (strcmp(others[left].name, name) == 0)
            return lull_fail(error, LULL_INVALID,
                             "%.60s: its counter '%.60s' has a name that is taken",
                             self->policy->name, name);
    return lull_counter_publish(heap, name, &self->published[index]) ||
           lull_fail(error, LULL_INVALID, "%.60s: a heap has at most %d counters",
                     self->policy->name, LULL_MAX_COUNTERS);
}

bool lull_policies_publish(lull_heap *heap, lull_error *error) {
    for (lull_policy_kind kind = 0; kind < LULL_POLICY_KINDS; kind++)
        for (size_t i = 0; i < counter_count(lull_policy_of(heap, kind)); i++)
            if (!publish(heap, &heap->parts.policies[kind], i, error)) return false;
    return true;
}

/* One without state needs no lock, so lull's own pacer makes no mutator wait for another. */
static instance *enter(const lull_heap *heap, lull_policy_kind kind) {
    instance *self = &heap->parts.policies[kind];
    if (self->state) lull_lock_take(&self->lock);
    return self;
}

static void leave(instance *self) {
    if (!self->state) return;
    for (size_t i = lull_min(counter_count(self->policy), LULL_MAX_COUNTERS); i--;)
        LULL_SET(self->published[i],
                 *(const uint64_t *)((char *)self->state + self->policy->counters[i].offset));
    lull_lock_drop(&self->lock);
}

lull_pace lull_ask_pacer(const lull_heap *heap, const lull_pacer_input *input) {
    instance *self = enter(heap, LULL_PACER);
    lull_pace pace = self->policy->pace(self->state, input);
    leave(self);
    return (lull_pace){lull_min(pace.slice_ns, heap->settings.pause_target_ns),
                       fmax(pace.share, 0)};
}

bool lull_ask_trigger(const lull_heap *heap, const lull_trigger_input *input) {
    instance *self = enter(heap, LULL_TRIGGER);
    bool is_due = self->policy->is_due(self->state, input);
    leave(self);
    return is_due;
}

lull_young_sizes lull_ask_young_sizing(const lull_heap *heap,
                                       const lull_young_sizing_input *input) {
    instance *self = enter(heap, LULL_YOUNG_SIZING);
    lull_young_sizes sizes = self->policy->size_young(self->state, input);
    leave(self);
    return sizes;
}

double lull_rank_region(const lull_heap *heap, const lull_region_input *region) {
    instance *self = enter(heap, LULL_REGION_CHOICE);
    double rank = self->policy->rank(self->state, region);
    leave(self);
    return isnan(rank) ? -INFINITY : rank;
}
