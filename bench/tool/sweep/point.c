#include "point.h"
#include "build.h"
#include "misfits.h"
#include "tool/program/plan.h"
#include <inttypes.h>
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

bool is_of_program(const json_t *settings) {
    return text_at(settings, "arguments") || suite_find(text_at(settings, "workload"));
}

static void add_quoted(GStrvBuilder *words, const char *quoted) {
    g_auto(GStrv) unquoted = NULL;
    if (g_shell_parse_argv(quoted, NULL, &unquoted, NULL))
        g_strv_builder_addv(words, (const char **)unquoted);
}

void add_settings(GStrvBuilder *words, const json_t *settings) {
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)settings, name, value) {
        g_autofree char *word = text_of("--%s=%s", name, json_string_value(value));
        if (g_str_equal(name, JVM_FLAGS))
            add_quoted(words, json_string_value(value));
        else if (!g_str_equal(name, "workload") && !g_str_equal(name, "arguments"))
            g_strv_builder_add(words, word);
    }
    if (!text_at(settings, "arguments")) return;
    g_strv_builder_add_many(words, "--", text_at(settings, "workload"), NULL);
    add_quoted(words, text_at(settings, "arguments"));
}

GStrv run_command(const json_t *settings, uint64_t heap_bytes) {
    g_autoptr(json_t) sized = json_deep_copy(settings);
    if (heap_bytes) json_object_set_new(sized, "heap", json_sprintf("%" PRIu64, heap_bytes));
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, tool_path(), "run", NULL);
    if (!text_at(sized, "arguments")) g_strv_builder_add(words, text_at(sized, "workload"));
    g_strv_builder_add(words, "--json");
    if (is_of_program(sized)) g_strv_builder_add(words, "--show-output=off");
    add_settings(words, sized);
    return g_strv_builder_end(words);
}

const lull_policy *point_policy(const point *self, lull_policy_kind kind) {
    return policy_module_at(kind, text_at(self->settings, lull_policy_kind_name(kind)));
}

uint64_t point_scaled_heap(const point *self) {
    return self->multiple.factor > 0 ? multiple_bytes(self->multiple, self->basis_bytes) : 0;
}

/* The plan points into the command. */
static run_plan plan_of(GStrv command) {
    guint count = g_strv_length(command + 1);
    /* Parsing replaces and reorders the words. */
    g_autofree char **words = g_memdup2(command + 1, (count + 1) * sizeof *words);
    return plan_from_arguments((int)count, words);
}

static bool awaits_census(const point *self) {
    return self->multiple.factor > 0 && !self->basis_bytes;
}

/* Before the census the heap has a stand-in's size, which may be all that is wrong with it. */
static void judge_refusal(point *self, const lull_error *error) {
    if (awaits_census(self) && !blames_collector(error->message)) return;
    if (!blames_combination(error->message))
        quit(error->status == LULL_INVALID ? EXIT_USAGE : EXIT_SYSTEM, "%s: %s",
             describe(self->config), error->message);
    self->misfit = g_intern_string(error->message);
}

/* Only a heap knows what "auto" comes to, and which options go together. Untouched, it is cheap. */
static void try_heap(point *self, const run_plan *plan) {
    g_auto(GStrv) others =
        g_regex_split_simple("(?:^| )(?:(?:--)?pretouch=on|-XX:\\+AlwaysPreTouch)\\b",
                             plan->heap_options, G_REGEX_CASELESS, 0);
    g_autofree char *untouched = g_strjoinv(" ", others);
    lull_error error;
    lull_heap *heap = lull_heap_create(plan->collector, untouched, &error);
    if (!heap) {
        judge_refusal(self, &error);
        return;
    }
    json_decref(self->options);
    self->heap_bytes = lull_stats_read(heap).capacity_bytes;
    self->options = plan_in_force(plan, heap);
    self->simulated = lull_placement_read(heap).topology;
    set_text(self->options, "pretouch", g_strv_length(others) > 1 ? "on" : "off");
    lull_heap_destroy(heap, NULL);
}

static void try_program(point *self, GStrv command) {
    g_auto(program_plan) plan =
        program_plan_from_arguments((int)g_strv_length(command + 1), command + 1);
    json_decref(self->options);
    self->options = json_deep_copy(self->settings);
    json_object_update(self->options, plan.options);
    json_object_del(self->options, "workload");
    json_object_del(self->options, "collector");
    json_object_del(self->options, "arguments");
    self->heap_bytes = point_scaled_heap(self);
    const char *heap = text_at(self->settings, "heap");
    if (heap && self->multiple.factor == 0)
        lull_option_parse(lull_option_find(plan_heap_options(), "heap"), heap, &self->heap_bytes,
                          NULL);
    if (self->heap_bytes == LULL_AUTO) self->heap_bytes = 0;
}

void point_try(point *self) {
    g_autoptr(json_t) settings = json_deep_copy(self->settings);
    if (awaits_census(self)) json_object_del(settings, "heap");
    g_auto(GStrv) command =
        run_command(settings, awaits_census(self) ? 0 : point_scaled_heap(self));
    if (is_of_program(settings)) {
        try_program(self, command);
    } else if (is_stock(text_at(settings, "collector"))) {
        self->misfit = g_intern_static_string(STOCK " runs only programs in OCaml");
    } else {
        run_plan plan = plan_of(command);
        try_heap(self, &plan);
        free(plan.heap_options);
        free(plan.settings);
    }
}
