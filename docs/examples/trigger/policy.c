/* A trigger that starts a cycle once garbage has filled a share of the room beside the live data;
 * or earlier, if the old generation grows too fast for the rest to last through a cycle. */
#include <lull/policy.h>

typedef struct trigger {
    double fill, margin;
    uint64_t due_by_fill, due_by_growth;
} trigger;

static bool is_due(void *state, const lull_trigger_input *now) {
    trigger *self = state;
    double used = (double)now->used, live = (double)now->live_bytes;
    double room = used + (double)now->headroom - live;
    /* It is not asked again until `next_growth` more has become old. */
    double filled = used + (double)now->next_growth - live;
    if (filled >= self->fill * room) {
        self->due_by_fill++;
        return true;
    }
    double growth_in_a_cycle = now->growth_per_ns * now->cycle_ns_per_byte * used;
    if (now->cycle_ns_per_byte == 0) growth_in_a_cycle = room / 3; /* No cycle has been timed. */
    /* A cycle that starts with next to nothing to free would only take the mutators' time. */
    if (filled < room / 4 || room - filled > self->margin * growth_in_a_cycle) return false;
    self->due_by_growth++;
    return true;
}

LULL_POLICY = {
    LULL_POLICY_VERSION,
    .name = "trigger",
    .summary = "Starts a cycle at a share of the room, or earlier if growth is fast",
    .state_bytes = sizeof(trigger),
    .options =
        (const lull_option[]){
            LULL_REAL_OPTION("fill", offsetof(trigger, fill), "0.6", 0, 1,
                             "The share of the room beside the live data at which a cycle starts"),
            LULL_REAL_OPTION("margin", offsetof(trigger, margin), "1.5", 0, 100,
                             "Keep room for this many times the growth that a cycle expects"),
            {0}},
    .counters = (const lull_policy_counter[]){{"due_by_fill", offsetof(trigger, due_by_fill)},
                                              {"due_by_growth", offsetof(trigger, due_by_growth)},
                                              {0}},
    .is_due = is_due,
};
