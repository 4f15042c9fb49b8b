#include "work.h"
#include "tool/program/plan.h"
#include <stdio.h>

static bool has_option(const lull_option *table, const char *name) {
    return table && lull_option_find(table, name);
}

bool changes_work(const json_t *config, const json_t *policy_options, const char *name) {
    if (policy_kind_named(name) < LULL_POLICY_KINDS || json_object_get(policy_options, name))
        return false;
    if (has_option(plan_options, name) || g_str_equal(name, "topology")) return true;
    if (has_option(lull_heap_options(), name) || has_option(stock_options, name) ||
        g_str_equal(name, JVM_FLAGS))
        return false;
    for (const lull_workload *const *each = lull_general_workloads; *each; each++)
        if (g_str_equal((*each)->name, text_at(config, "workload")))
            return has_option((*each)->options, name);
    const lull_collector *collector = lull_collector_find(text_at(config, "collector"), NULL);
    return !collector || !has_option(lull_collector_options(collector), name);
}

/* What is in force counts, so that a default and the same value given are one work. */
static char *work_of(const json_t *record) {
    static const char *const neutral[] = {"collector", "rate",      "inline-barrier", "json",
                                          "timeline",  "histogram", "show-output",    NULL};
    const json_t *config = json_object_get(record, "config"),
                 *options = json_object_get(record, "options"),
                 *policy_options = json_object_get(record, "policy_options");
    g_autoptr(json_t) given = json_object(), files = json_object(),
                      work = json_pack("[OO]", given, files);
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)config, name, value)
        if (g_str_equal(name, "workload") ||
            (!g_strv_contains(neutral, name) && changes_work(config, policy_options, name)))
            json_object_set_new(given, name, json_deep_copy(value));
    for (const lull_option *each = plan_options; each->name; each++)
        if (text_at(options, each->name) && !g_strv_contains(neutral, each->name))
            set_text(given, each->name, text_at(options, each->name));
    /* A program has another executable for stock, so it goes by its name and its arguments. */
    bool is_program = json_is_object(json_object_get(json_object_get(record, "result"), "program"));
    json_object_foreach (json_object_get(record, "modules"), name, value)
        if (json_object_get(given, name) && !(is_program && g_str_equal(name, "workload")))
            json_object_set_new(files, name, json_deep_copy(value));
    return digest_of_object(work);
}

void ballots_add(ballots *self, const json_t *record, const char *name) {
    const char *checksum = text_at(json_object_get(record, "result"), "checksum");
    const json_t *config = json_object_get(record, "config");
    if (!checksum || !text_at(config, "workload") || !text_at(config, "collector")) return;
    g_autofree char *work = work_of(record);
    if (!json_object_get(self, work)) json_object_set_new(self, work, json_object());
    json_t *votes = json_object_get(self, work);
    if (!json_object_get(votes, checksum)) json_object_set_new(votes, checksum, json_array());
    json_array_append_new(json_object_get(votes, checksum), json_string_nocheck(name));
}

static void add_dissenters(json_t *dissenters, json_t *votes) {
    size_t all = 0, most = 0;
    const char *checksum, *commonest = NULL;
    json_t *voters;
    json_object_foreach (votes, checksum, voters) {
        all += json_array_size(voters);
        if (json_array_size(voters) <= most) continue;
        most = json_array_size(voters);
        commonest = checksum;
    }
    bool has_majority = 2 * most > all;
    json_object_foreach (votes, checksum, voters) {
        if (has_majority && checksum == commonest) continue;
        g_autofree char *message =
            has_majority
                ? text_of("its checksum is %s, where %zu of %zu runs of the same work have %s",
                          checksum, most, all, commonest)
                : text_of(
                      "its checksum is %s, and none has a majority among %zu runs of the same work",
                      checksum, all);
        for (size_t i = 0; i < json_array_size(voters); i++)
            json_object_set_new_nocheck(dissenters, json_string_value(json_array_get(voters, i)),
                                        json_pack("{ss ss}", "outcome",
                                                  has_majority ? WRONG_CHECKSUM : SUSPECT_CHECKSUM,
                                                  "message", message));
    }
}

json_t *ballots_dissenters(const ballots *self) {
    json_t *dissenters = json_object(), *votes;
    const char *work;
    json_object_foreach ((json_t *)self, work, votes) add_dissenters(dissenters, votes);
    return dissenters;
}

void dissenters_print(const json_t *dissenters) {
    const char *name;
    json_t *verdict;
    json_object_foreach ((json_t *)dissenters, name, verdict) {
        g_autofree char *line = text_of("lull: %s: %s: %s", text_at(verdict, "outcome"), name,
                                        text_at(verdict, "message"));
        print_plain(line, stderr);
        fputc('\n', stderr);
    }
}
