/* Names each group: by its experiment, in which all do the same work, and by its series there. */
#include "report.h"
#include "tally.h"
#include "tool/sweep/work.h"
#include <stdlib.h>
#include <string.h>

static const char *value_of(const group *self, const char *name) {
    return json_string_value(json_object_get(self->config, name));
}

/* The options that are the same throughout, which need not be in the name of each series. */
static json_t *common_options(const report *self) {
    json_t *common = must_have(json_copy(self->groups[0]->config)), *value;
    const char *name;
    json_object_foreach (self->groups[0]->config, name, value) {
        for (size_t i = 1; i < self->group_count; i++)
            if (!json_equal(value, json_object_get(self->groups[i]->config, name)))
                json_object_del(common, name);
    }
    return common;
}

/* Two different input files are not two builds of one. */
static bool names_same_files(const group *self, const group *other) {
    json_t *const either[] = {self->modules, other->modules}, *digest;
    const char *role;
    for (size_t i = 0; i < 2; i++)
        json_object_foreach (either[i], role, digest)
            if (!json_equal(json_object_get(self->config, role),
                            json_object_get(other->config, role)))
                return false;
    return true;
}

static bool was_rebuilt(const report *whole, const group *self) {
    for (size_t i = 0; json_object_size(self->modules) && i < whole->group_count; i++) {
        const group *other = whole->groups[i];
        if (strcmp(value_of(self, "collector"), value_of(other, "collector")) == 0 &&
            strcmp(value_of(self, "workload"), value_of(other, "workload")) == 0 &&
            names_same_files(self, other) && !json_equal(self->modules, other->modules))
            return true;
    }
    return false;
}

static void append(char **text, char *more) {
    char *longer = text_of("%s %s", *text, more);
    free(*text);
    free(more);
    *text = longer;
}

static int by_text(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static char *marks_of(const report *whole, const group *self) {
    char *marks = text_of("%s", "");
    if (json_array_size(whole->setups) > 1) append(&marks, text_of("[setup %zu]", self->setup + 1));
    if (!was_rebuilt(whole, self)) return marks;
    const char *module;
    json_t *digest;
    json_object_foreach (self->modules, module, digest) {
        if (json_is_string(digest))
            append(&marks, text_of("[module %s]", json_string_value(digest)));
    }
    return marks;
}

static char *name_of(const char *head, json_t *options, const char *omitted, const char *marks) {
    GString *text = g_string_new(head);
    const char *name;
    json_t *value;
    json_object_foreach (options, name, value)
        if (g_strcmp0(name, omitted) != 0)
            g_string_append_printf(text, " %s=%s", name, json_string_value(value));
    return g_string_free(g_string_append(text, marks), false);
}

static char *workload_with(const group *self, json_t *options, const char *omitted) {
    return name_of(value_of(self, "workload"), options, omitted,
                   self->simulated ? " [simulated]" : "");
}

char *experiment_without(const group *self, const char *option) {
    return workload_with(self, self->work, option);
}

char *label_without(const group *self, const char *option) {
    return workload_with(self, self->distinction, option);
}

char *series_without(const group *self, const char *option) {
    return name_of(value_of(self, "collector"), self->tuning, option, self->marks);
}

static void sort_options(group *self, const json_t *common) {
    const char **names = must_allocate(json_object_size(self->config) * sizeof *names), *name;
    size_t count = 0;
    json_t *value;
    json_object_foreach (self->config, name, value) {
        if (strcmp(name, "workload") != 0 && strcmp(name, "collector") != 0 &&
            strcmp(name, "heap") != 0)
            names[count++] = name;
    }
    qsort(names, count, sizeof *names, by_text);
    self->work = json_object();
    self->tuning = json_object();
    for (size_t i = 0; i < count; i++) {
        bool is_tuning = !json_object_get(common, names[i]) &&
                         !changes_work(self->config, self->policy_options, names[i]);
        set_text(is_tuning ? self->tuning : self->work, names[i], value_of(self, names[i]));
    }
    free(names);
}

/* Adds to `varied` each option in which these differ from the first that were given for `key`. */
static void note_variation(json_t *firsts, const char *key, json_t *options, json_t *varied) {
    if (!json_object_get(firsts, key)) json_object_set(firsts, key, options);
    json_t *const either[] = {options, json_object_get(firsts, key)}, *value;
    const char *name;
    for (size_t i = 0; i < 2; i++)
        json_object_foreach (either[i], name, value)
            if (!json_equal(value, json_object_get(either[1 - i], name)))
                json_object_set_new(varied, name, json_true());
}

static json_t *only_those(json_t *options, const json_t *wanted) {
    json_t *kept = json_object(), *value;
    const char *name;
    json_object_foreach (options, name, value)
        if (json_object_get(wanted, name)) json_object_set(kept, name, value);
    return kept;
}

/* A sweep may give each workload its own options, which must not keep collectors from lining up. */
static void shorten_names(report *self) {
    g_autoptr(json_t) first_work = json_object(), first_tuning = json_object(),
                      varied_work = json_object(), varied_tuning = json_object();
    for (size_t i = 0; i < self->group_count; i++) {
        const group *each = self->groups[i];
        const char *workload = value_of(each, "workload");
        note_variation(first_work, workload, each->work, member_of(varied_work, workload));
        g_autofree char *key = text_of("%d %s", is_of_stock(each), each->experiment);
        note_variation(first_tuning, key, each->tuning, varied_tuning);
    }
    for (size_t i = 0; i < self->group_count; i++) {
        group *each = self->groups[i];
        each->distinction =
            only_those(each->work, json_object_get(varied_work, value_of(each, "workload")));
        each->label = label_without(each, NULL);
        g_autoptr(json_t) tuning = only_those(each->tuning, varied_tuning);
        each->contender = name_of(value_of(each, "collector"), tuning, NULL, each->marks);
    }
}

void report_name_groups(report *self) {
    json_t *common = common_options(self);
    for (size_t i = 0; i < self->group_count; i++) {
        group *each = self->groups[i];
        sort_options(each, common);
        each->marks = marks_of(self, each);
        each->experiment = experiment_without(each, NULL);
        each->series = series_without(each, NULL);
        each->heap = value_of(each, "heap") ? value_of(each, "heap") : "default";
    }
    json_decref(common);
    shorten_names(self);
}
