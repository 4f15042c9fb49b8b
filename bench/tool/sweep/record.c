/* The file that one run leaves. docs/sweeps.md describes the format. */
#include "build.h"
#include "machine.h"
#include "misfits.h"
#include "sweep.h"
#include "tool/numa/numa.h"
#include "tool/program/suite.h"
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

char *record_path(const sweep *self, run each) {
    const json_t *config = each.point->config;
    g_autofree char *digest = digest_of_object(config);
    g_autofree char *names =
        text_of("%.40s-%.40s", text_at(config, "workload"), text_at(config, "collector"));
    g_strcanon(names, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-", '_');
    return text_of("%s/%s-%s-%" PRIu64 ".json", self->folder, names, digest, each.repeat);
}

void count_outcome(sweep *self, const char *name) {
    json_object_set_new(self->outcomes, name,
                        json_integer((json_int_t)count_at(self->outcomes, name) + 1));
}

static json_t *of_count(uint64_t count) { return json_integer((json_int_t)count); }

static json_t *of_words(GStrv words) {
    json_t *array = json_array();
    for (; *words; words++) json_array_append_new(array, json_string(*words));
    return array;
}

/* `options`, and what the report draws from unless the lists say otherwise. One map of the heap is
 * enough, and it is the largest part of a record. */
static json_t *with_outputs(const json_t *options, run each) {
    json_t *all = json_deep_copy(options);
    if (!text_at(each.point->settings, "timeline")) set_text(all, "timeline", "on");
    if (!text_at(each.point->settings, "map-heap") && each.repeat == 0 &&
        !is_stock(text_at(each.point->settings, "collector")))
        set_text(all, "map-heap", "on");
    return all;
}

/* A run that failed cannot say what was in force, so the heap that was tried speaks for it. */
static json_t *options_of(run each, const child *ended) {
    return ended->result ? json_incref(json_object_get(ended->result, "options"))
                         : with_outputs(each.point->options, each);
}

/* A report has no module to ask which options are a policy's, and so leave the work alone. */
static json_t *policy_options_of(const point *made) {
    json_t *owners = json_object();
    for (lull_policy_kind kind = 0; kind < LULL_POLICY_KINDS; kind++) {
        const lull_policy *module = point_policy(made, kind);
        for (const lull_option *row = module ? module->options : NULL; row && row->name; row++)
            set_text(owners, row->name, lull_policy_kind_name(kind));
    }
    return owners;
}

static json_t *record_of(const sweep *self, run each, GStrv command, const child *ended) {
    const point *made = each.point;
    bool simulated = made->simulated || json_is_true(json_object_get(ended->result, "simulated"));
    json_t *record = json_pack("{ss si ss}", "type", RECORD_TYPE, "format", RECORD_FORMAT,
                               "version", LULL_VERSION);
    json_object_update_new(record, build_of(made->settings));
    json_object_set(record, "config", made->config);
    json_object_set_new(record, "repeat", of_count(each.repeat));
    json_t *seed = json_object_get(made->options, "seed");
    json_object_set(record, "seed", seed ? seed : json_null());
    json_object_set_new(record, "command", of_words(command));
    json_object_set_new(record, "options", options_of(each, ended));
    json_object_set_new(record, "policy_options", policy_options_of(made));
    json_object_set_new(record, "heap_bytes", of_count(made->heap_bytes));
    for (heap_basis basis = 0; basis < HEAP_BASES; basis++)
        json_object_set_new(record, basis_keys[basis],
                            made->basis_bytes && made->multiple.basis == basis
                                ? of_count(made->basis_bytes)
                                : json_null());
    json_object_set_new(record, "machine", machine_now());
    json_object_set_new(record, "simulated", json_boolean(simulated));
    const char *host = text_at(json_object_get(record, "machine"), "host");
    json_object_set_new(record, "probe",
                        simulated ? json_null() : probe_stored_in(self->folder, host));
    json_object_set_new(record, "order_seed", of_count(self->order_seed));
    json_object_set_new(record, "time_limit_ns", of_count(self->time_limit_ns));
    json_object_set_new(record, "ended_unix_us", json_integer(g_get_real_time()));
    json_object_set_new(record, "elapsed_ns", of_count(ended->elapsed_ns));
    set_text(record, "outcome", outcome_names[ended->outcome]);
    json_object_set_new(record, "exit_status", json_integer(ended->exit_status));
    set_text(record, "message", ended->message);
    json_object_set_new(record, "max_rss_bytes", of_count(ended->max_rss_bytes));
    json_object_set(record, "result", ended->result ? ended->result : json_null());
    return record;
}

/* The tool speaks after whatever the program has said. */
static const char *last_complaint(const char *message) {
    const char *start = g_strrstr(message, "lull: ");
    return start ? start + strlen("lull: ") : message;
}

void record_run(sweep *self, run each) {
    g_autoptr(json_t) settings = with_outputs(each.point->settings, each);
    g_auto(GStrv) command = run_command(settings, point_scaled_heap(each.point));
    g_auto(child) ended = child_run(command, is_of_program(settings), self->time_limit_ns);
    /* Only a program can tell which options it takes, so this is the first that is known of it. */
    bool is_bad_usage = is_of_program(settings) && ended.exit_status == EXIT_USAGE;
    if (is_bad_usage && blames_combination(last_complaint(ended.message))) {
        each.point->misfit = g_intern_string(last_complaint(ended.message));
        fputs("skipped\n", stderr);
        return;
    }
    fprintf(stderr, "%s in %s%s%s\n", outcome_names[ended.outcome],
            lull_format_time(ended.elapsed_ns).text,
            json_is_true(json_object_get(ended.result, "saturated")) ? ", saturated" : "",
            json_is_true(json_object_get(ended.result, "disturbed")) ? ", disturbed" : "");
    if (ended.outcome == OUTCOME_REFUSED) {
        fprintf(stderr, "%s\n", ended.message);
        self->refused++;
        return;
    }
    if (is_bad_usage)
        quit(EXIT_USAGE, "that run was refused, and does not count:\n%s", ended.message);

    g_autoptr(json_t) record = record_of(self, each, command, &ended);
    g_autofree char *key = digest_of_object(each.point->settings);
    if (!same_build(record, json_object_get(self->points_index, key)))
        quit(EXIT_USAGE, "lull or a module was rebuilt during the sweep; that run does not count");
    g_autofree char *path = record_path(self, each);
    write_json(path, record);
    self->made++;
    count_outcome(self, outcome_names[ended.outcome]);
    ballots_add(self->checksums, record, path);
}
