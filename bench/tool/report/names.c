/* Names each group: by its experiment, in which all do the same work, and by its series there. */
#include "report.h"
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

static void name_build(const report *whole, group *self) {
    if (json_array_size(whole->setups) > 1)
        append(&self->series, text_of("[setup %zu]", self->setup + 1));
    if (!was_rebuilt(whole, self)) return;
    const char *module;
    json_t *digest;
    json_object_foreach (self->modules, module, digest) {
        if (json_is_string(digest))
            append(&self->series, text_of("[module %s]", json_string_value(digest)));
    }
}

static void name_group(group *self, const json_t *common) {
    self->experiment = text_of("%s", value_of(self, "workload"));
    self->series = text_of("%s", value_of(self, "collector"));
    self->heap = value_of(self, "heap") ? value_of(self, "heap") : "default";

    const char **names = must_allocate(json_object_size(self->config) * sizeof *names), *name;
    size_t count = 0;
    json_t *value;
    json_object_foreach (self->config, name, value) {
        if (strcmp(name, "workload") != 0 && strcmp(name, "collector") != 0 &&
            strcmp(name, "heap") != 0)
            names[count++] = name;
    }
    qsort(names, count, sizeof *names, by_text);
    for (size_t i = 0; i < count; i++) {
        bool is_tuning = !json_object_get(common, names[i]) &&
                         !changes_work(self->config, self->policy_options, names[i]);
        append(is_tuning ? &self->series : &self->experiment,
               text_of("%s=%s", names[i], value_of(self, names[i])));
    }
    free(names);
    if (self->simulated) append(&self->experiment, text_of("[simulated]"));
}

void report_name_groups(report *self) {
    json_t *common = common_options(self);
    for (size_t i = 0; i < self->group_count; i++) {
        name_group(self->groups[i], common);
        name_build(self, self->groups[i]);
    }
    json_decref(common);
}
