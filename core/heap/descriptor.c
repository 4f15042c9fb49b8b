/* Collectors' descriptors: checking them, and loading them from plug-ins. */
#include "hotspot/log_dialects.h"
#include "platform/platform.h"
#include <limits.h>
#include <lull/kit/collector.h>
#include <lull/kit/layout.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char *missing_member(const lull_collector *collector) {
    const lull_access_hooks *access = &collector->access;
    if (!collector->name) return "name";
    if (!collector->start) return "start";
    if (!collector->refill && !collector->refill_thread) return "refill";
    if (!collector->collect) return "collect";
    if (!collector->reclaims_within) return "reclaims_within";
    if ((access->load || access->store) && !access->compare_and_swap)
        return "access.compare_and_swap";
    return NULL;
}

static bool suits_the_model(const lull_collector *collector, lull_error *error) {
    if (strcmp(collector->model, LULL_MODEL_NAME) != 0)
        return lull_fail(error, LULL_INVALID,
                         "%s was built for the %.40s object model, and this host has the %s one: "
                         "name it after MODELS in lull_add_collector",
                         collector->name, collector->model, LULL_MODEL_NAME);
    unsigned unmet = (collector->needs | (collector->access.load ? LULL_LOADS : 0)) &
                     ~(unsigned)LULL_HOST_REPORTS;
    return !unmet ||
           lull_fail(error, LULL_INVALID, "%s cannot run a host with the %s object model: it %s",
                     collector->name, LULL_MODEL_NAME,
                     unmet & LULL_LOADS ? "needs a barrier on loads"
                                        : "needs a barrier on every store, initialising ones too");
}

bool lull_collector_validate(const lull_collector *collector, lull_error *error) {
    if (!collector->version)
        return lull_fail(error, LULL_INVALID,
                         "the descriptor does not start with LULL_THIS_VERSION");
    if (!lull_module_is_current("collector", collector->version,
                                collector->size == sizeof *collector, error))
        return false;
    const char *missing = missing_member(collector);
    if (missing)
        return lull_fail(error, LULL_INVALID, "the descriptor leaves out '%s', which is required",
                         missing);
    if (!lull_dialect_named(collector->log_dialect))
        return lull_fail(error, LULL_INVALID,
                         "the descriptor's log_dialect, '%.40s', is none of serial, parallel, cms, "
                         "g1 and shenandoah",
                         collector->log_dialect);
    for (const lull_option *option = lull_collector_options(collector); option->name; option++) {
        const char *fault =
            lull_option_find(lull_heap_options(), option->name)
                ? "has a name that is taken"
                : lull_option_fault(collector->options, option, collector->state_bytes);
        if (fault)
            return lull_fail(error, LULL_INVALID, "the collector's option '%.60s' %s", option->name,
                             fault);
    }
    return suits_the_model(collector, error);
}

/* lull_add_collector leaves NAME.MODEL.so beside NAME.so, so one path serves every host. */
static const char *build_for_this_model(const char *path, char sibling[PATH_MAX]) {
    int stem = (int)lull_minus(strlen(path), strlen(".so"));
    snprintf(sibling, PATH_MAX, "%.*s.%s.so", stem, path, LULL_MODEL_NAME);
    return LULL_HOSTED_MODEL && access(sibling, F_OK) == 0 ? sibling : path;
}

const lull_collector *lull_collector_load(const char *path, lull_error *error) {
    char sibling[PATH_MAX];
    path = build_for_this_model(path, sibling);
    const lull_collector *collector =
        lull_module_load(path, "lull_collector_module", "collector", error);
    lull_error cause;
    if (!collector || lull_collector_validate(collector, &cause)) return collector;
    lull_fail(error, cause.status, "%.120s: %s", path, cause.message);
    return NULL;
}
