#include "modules.h"
#include "tool/program/suite.h"
#include <glib.h>
#include <string.h>

static const char *missing_member(const lull_workload *workload) {
    if (!workload->summary) return "summary";
    if (!workload->max_size) return "max_size";
    if (!workload->peak_live_bytes) return "peak_live_bytes";
    if (workload->instance_bytes < sizeof(lull_instance)) return "instance_bytes";
    for (const lull_option *option = workload->options; option && option->name; option++) {
        if (!option->default_text) return "an option's default_text";
        if (option->offset >= workload->settings_bytes / 8 * 8) return "settings_bytes";
    }
    if (!workload->set_up) return "set_up";
    return workload->step ? NULL : "step";
}

const lull_workload *load_workload(const char *path, lull_error *error) {
    const lull_workload *workload =
        lull_module_load(path, "lull_workload_module", "workload", error);
    if (!workload) return NULL;
    if (workload->size != sizeof *workload || strcmp(workload->version, LULL_VERSION) != 0)
        lull_fail(error, LULL_INVALID,
                  "%.200s was built for lull %.20s, and this is lull %s: rebuild it", path,
                  workload->version, LULL_VERSION);
    else if (missing_member(workload))
        lull_fail(error, LULL_INVALID, "%.200s: the workload leaves out '%s', which is required",
                  path, missing_member(workload));
    else
        return workload;
    return NULL;
}

static const lull_workload *const *best_set(const arguments *given, bool may_be_inlined) {
    const lull_workload *const *inlined = NULL;
    if (may_be_inlined && lull_names_a_module(given->collector_text))
        inlined = lull_module_load(given->collector_text, "lull_inlined_workloads", "", NULL);
    if (inlined) return inlined;
    if (lull_shape_suits(lull_coloured_workloads[0]->shape, given->collector))
        return lull_coloured_workloads;
    return lull_shape_suits(lull_unhooked_workloads[0]->shape, given->collector)
               ? lull_unhooked_workloads
               : lull_general_workloads;
}

/* The module in another shape, if lull_add_workload has left it beside this one. */
static const lull_workload *twin_of(const char *path, const char *shape) {
    if (!g_str_has_suffix(path, ".so")) return NULL;
    g_autofree char *twin = text_of("%.*s.%s.so", (int)(strlen(path) - strlen(".so")), path, shape);
    return load_workload(twin, NULL);
}

const lull_workload *find_workload(const arguments *given, bool may_be_inlined) {
    lull_error error;
    if (lull_names_a_module(given->operand)) {
        const lull_workload *module = load_workload(given->operand, &error);
        if (!module) die(&error);
        const lull_workload *twin = twin_of(given->operand, best_set(given, false)[0]->shape);
        return twin && lull_shape_suits(twin->shape, given->collector) ? twin : module;
    }
    lull_suggestion suggestion = {.typed = given->operand};
    for (const lull_workload *const *each = best_set(given, may_be_inlined); *each; each++) {
        if (lull_names_match(given->operand, (*each)->name)) return *each;
        lull_suggestion_offer(&suggestion, (*each)->name);
    }
    for (const suite_program *each = suite; each->name; each++)
        lull_suggestion_offer(&suggestion, each->name);
    lull_fail_unknown(&error, "workload", &suggestion);
    die(&error);
}
