#include "point.h"
#include "build.h"
#include "tool/plan.h"
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

point *point_new(void) {
    point *self = must_allocate(sizeof *self);
    *self = (point){json_object(), json_object(), json_object()};
    return self;
}

point *point_copy(const point *self) {
    point *copy = point_new();
    json_object_update(copy->config, self->config);
    json_object_update(copy->settings, self->settings);
    json_object_update(copy->live_settings, self->live_settings);
    copy->multiple = self->multiple;
    return copy;
}

void point_free(void *self) {
    point *old = self;
    json_decref(old->config);
    json_decref(old->settings);
    json_decref(old->live_settings);
    json_decref(old->options);
    free(old);
}

char *describe(const json_t *config) {
    GString *text = g_string_new(NULL);
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)config, name, value) {
        if (text->len) g_string_append_c(text, ' ');
        if (!g_str_equal(name, "workload") && !g_str_equal(name, "collector"))
            g_string_append_printf(text, "%s=", name);
        g_string_append(text, json_is_string(value) ? json_string_value(value) : "?");
    }
    return g_string_free(text, false);
}

void add_settings(GStrvBuilder *words, const json_t *settings) {
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)settings, name, value) {
        g_autofree char *word = text_of("--%s=%s", name, json_string_value(value));
        if (!g_str_equal(name, "workload")) g_strv_builder_add(words, word);
    }
}

GStrv run_command(const json_t *settings, uint64_t heap_bytes) {
    g_autoptr(json_t) sized = json_deep_copy(settings);
    if (heap_bytes) json_object_set_new(sized, "heap", json_sprintf("%" PRIu64, heap_bytes));
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, tool_path(), "run", text_at(sized, "workload"), "--json", NULL);
    add_settings(words, sized);
    return g_strv_builder_end(words);
}

uint64_t point_scaled_heap(const point *self) {
    if (self->multiple == 0) return 0;
    double grains = ceil(self->multiple * (double)self->peak_live_bytes / HEAP_GRAIN);
    return (uint64_t)fmax(grains, 1) * HEAP_GRAIN;
}

/* The plan points into the command. */
static run_plan plan_of(GStrv command) {
    guint count = g_strv_length(command + 1);
    /* Parsing replaces and reorders the words. */
    g_autofree char **words = g_memdup2(command + 1, (count + 1) * sizeof *words);
    return plan_from_arguments((int)count, words);
}

/* Only a heap knows what "auto" comes to, and which options go together. Untouched, it is cheap. */
static void try_heap(point *self, const run_plan *plan) {
    g_autofree char *untouched = text_of("%s pretouch=off", plan->heap_options);
    lull_error error;
    lull_heap *heap = lull_heap_create(plan->collector, untouched, &error);
    if (!heap)
        quit(error.status == LULL_INVALID ? EXIT_USAGE : EXIT_SYSTEM, "%s: %s",
             describe(self->config), error.message);
    self->heap_bytes = lull_stats_read(heap).capacity_bytes;
    self->options = plan_in_force(plan, heap);
    self->simulated = lull_placement_read(heap).topology;
    const char *pretouch = text_at(self->settings, "pretouch");
    if (!pretouch && lull_names_match(text_at(self->options, "numa"), "first-touch"))
        pretouch = "off";
    set_text(self->options, "pretouch",
             pretouch ? pretouch : lull_option_find(plan_heap_options(), "pretouch")->default_text);
    lull_heap_destroy(heap, NULL);
}

void point_try(point *self) {
    g_auto(GStrv) command = run_command(self->settings, point_scaled_heap(self));
    run_plan plan = plan_of(command);
    if (self->multiple == 0 || self->peak_live_bytes) try_heap(self, &plan);
    free(plan.heap_options);
    free(plan.settings);
}
