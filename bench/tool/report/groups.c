/* Decides which runs are repeats of one another, and folds each into its group. */
#include "report.h"
#include "tally.h"
#include <stdlib.h>

static char *text_of_json(json_t *value) {
    char *text = must_have(json_dumps(must_have(value), JSON_COMPACT | JSON_SORT_KEYS));
    json_decref(value);
    return text;
}

static size_t setup_of(report *self, const record *run) {
    json_t *machine = json_deep_copy(run->machine);
    if (self->pool_hosts) json_object_del(machine, "host");
    json_t *setup = must_have(
        json_pack("{ss ss so}", "version", run->version, "build", run->build, "machine", machine));
    size_t index = 0, count = json_array_size(self->setups);
    while (index < count && !json_equal(json_array_get(self->setups, index), setup)) index++;
    if (index == count) json_array_append(self->setups, setup);
    json_decref(setup);
    return index;
}

static void add_group(report *self, const record *run, size_t setup) {
    group *added = must_allocate(sizeof *added);
    added->config = json_deep_copy(run->config);
    added->modules = json_deep_copy(json_object_get(run->json.root, "modules"));
    added->policy_options = json_deep_copy(json_object_get(run->json.root, "policy_options"));
    added->setup = setup;
    added->simulated = run->simulated;
    added->heap_bytes = run->heap_bytes;
    added->failures = json_object();
    added->pauses = pause_pool_new();
    added->stalls = pause_pool_new();
    self->groups = must_have(reallocarray(self->groups, self->group_count + 1, sizeof(group *)));
    self->groups[self->group_count++] = added;
}

/* The size in bytes is part of the key, since two sweeps may have measured "2x" differently. */
static json_t *entry_of(report *self, const record *run) {
    size_t setup = setup_of(self, run);
    char *key = text_of_json(json_pack("[OIbO?O?]", run->config, (json_int_t)setup, run->simulated,
                                       json_object_get(run->json.root, "modules"),
                                       json_object_get(run->json.root, "heap_bytes")));
    json_t *entry = member_of(self->group_keys, key);
    free(key);
    if (!json_object_size(entry)) {
        tally_add(entry, "index", (double)self->group_count);
        add_group(self, run, setup);
    }
    return entry;
}

/* A copy of a file would narrow the intervals, and add no evidence. */
static bool is_new(json_t *seen, const record *run) {
    char *key = text_of("%lld %a %a %a %s", run->repeat, run->wall_s, run->cpu_s,
                        tally_of(run->json.root, "max_rss_bytes"), run->outcome);
    bool fresh = !json_object_get(seen, key);
    json_object_set_new(seen, key, json_true());
    free(key);
    return fresh;
}

static void add_failure(group *self, const record *run) {
    json_t *failure = member_of(self->failures, run->outcome);
    tally_add(failure, "count", 1);
    if (run->message && *run->message)
        json_object_set_new(failure, "message", json_string(run->message));
    self->failed++;
}

static void add_result(group *self, const record *run, const double figures[FIGURES],
                       size_t files) {
    self->runs++;
    self->heap_bytes = run->heap_bytes;
    self->target_ns = run->target_ns;
    self->events_dropped += (double)run->events_dropped;
    self->open_loop |= run->latency.count > 0;
    self->has_pause_cpu |= run->pauses.cpu_ns != NULL;
    for (size_t i = 0; i < FIGURES; i++) sample_add(&self->figures[i], figures[i]);
    pause_pool_add(&self->pauses, run, &run->pauses);
    pause_pool_add(&self->stalls, run, &run->stalls);
    self->saturated += run->saturated;
    self->disturbed += run->disturbed;
    if (run->barrier_shape && !self->barrier_shape)
        self->barrier_shape = text_of("%s", run->barrier_shape);
    node_table_add(&self->nodes, run);
    counter_table_add(&self->counters, run);
    history_shelf_add(&self->histories, run, files);
}

bool report_add(report *self, const record *run, const double figures[FIGURES]) {
    json_t *entry = entry_of(self, run);
    if (!is_new(member_of(entry, "runs"), run)) return false;
    group *repeats = self->groups[(size_t)tally_of(entry, "index")];
    if (run->completed)
        add_result(repeats, run, figures, self->files);
    else
        add_failure(repeats, run);
    self->runs++;
    return true;
}

void report_free(report *self) {
    for (size_t i = 0; i < self->group_count; i++) {
        group *each = self->groups[i];
        json_decref(each->config);
        json_decref(each->modules);
        json_decref(each->policy_options);
        json_decref(each->failures);
        pause_pool_free(&each->pauses);
        pause_pool_free(&each->stalls);
        free(each->barrier_shape);
        history_shelf_free(&each->histories);
        free(each->nodes.rows);
        free(each->experiment);
        free(each->series);
        free(each->label);
        free(each->contender);
        free(each->marks);
        json_decref(each->work);
        json_decref(each->tuning);
        json_decref(each->distinction);
        free(each->counters.rows);
        free(each);
    }
    free(self->groups);
    json_decref(self->setups);
    json_decref(self->skipped);
    json_decref(self->group_keys);
    json_decref(self->ballots);
    json_decref(self->dissenters);
}
