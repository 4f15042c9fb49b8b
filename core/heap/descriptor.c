/* Collectors' descriptors: reading them, checking them, and loading them from plug-ins. */
#include "telemetry/log_dialects.h"
#include <ctype.h>
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <lull/kit/collector.h>
#include <lull/kit/layout.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *lull_collector_name(const lull_collector *collector) { return collector->name; }

static const char *or_nothing(const char *text) { return text ? text : ""; }

const char *lull_collector_summary(const lull_collector *collector) {
    return or_nothing(collector->summary);
}

const char *lull_collector_pause_kinds(const lull_collector *collector) {
    return or_nothing(collector->pause_kinds);
}

const char *lull_collector_phases(const lull_collector *collector) {
    return or_nothing(collector->phases);
}

const lull_option *lull_collector_options(const lull_collector *collector) {
    static const lull_option none[] = {{0}};
    return collector->options ? collector->options : none;
}

bool lull_collector_reclaims(const lull_collector *collector) {
    return collector->reclaims_within != LULL_NEVER_RECLAIMS;
}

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

static bool is_option_name(const char *name) {
    return islower((unsigned char)*name) &&
           !name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-")];
}

static const char *fault_in(const lull_collector *collector, const lull_option *option) {
    if (!is_option_name(option->name)) return "has a name that is not lower-case words and hyphens";
    if (lull_option_find(lull_heap_options(), option->name) ||
        lull_option_find(collector->options, option->name) != option)
        return "has a name that is taken";
    if ((unsigned)option->type > LULL_OPTION_CHOICE || !option->default_text ||
        (option->type == LULL_OPTION_CHOICE && !(option->choices && *option->choices)))
        return "lacks a type, a default or its choices";
    if (option->offset % sizeof(uint64_t) || option->offset >= collector->state_bytes / 8 * 8)
        return "is not at a uint64_t within state_bytes";
    uint64_t value;
    return lull_option_parse(option, option->default_text, &value, NULL)
               ? NULL
               : "has a default that it would refuse";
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
    if (strcmp(collector->version, LULL_VERSION) != 0 || collector->size != sizeof *collector)
        return lull_fail(
            error, LULL_INVALID,
            "the collector was built for lull %.20s, and this is lull %s%s: rebuild it",
            collector->version, LULL_VERSION,
            collector->size != sizeof *collector ? ", whose descriptor differs" : "");
    const char *missing = missing_member(collector);
    if (missing)
        return lull_fail(error, LULL_INVALID, "the descriptor leaves out '%s', which is required",
                         missing);
    if (!lull_dialect_named(collector->log_dialect))
        return lull_fail(
            error, LULL_INVALID,
            "the descriptor's log_dialect, '%.40s', is none of serial, parallel, cms and g1",
            collector->log_dialect);
    for (const lull_option *option = lull_collector_options(collector); option->name; option++) {
        const char *fault = fault_in(collector, option);
        if (fault)
            return lull_fail(error, LULL_INVALID, "the collector's option '%.60s' %s", option->name,
                             fault);
    }
    return suits_the_model(collector, error);
}

bool lull_names_a_module(const char *text) {
    size_t length = strlen(text);
    return strchr(text, '/') || (length > 3 && strcmp(text + length - 3, ".so") == 0);
}

static const char *open_module(const char *path, void **module) {
    /* Without a slash, dlopen would search. */
    if (!strchr(path, '/')) return "lull searches no folder, so start a path in this one with ./";
    struct stat file;
    if (stat(path, &file)) return or_nothing(strerror(errno));
    if (!S_ISREG(file.st_mode)) return "it is not a file";
    *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    return *module ? "" : or_nothing(dlerror());
}

const void *lull_module_load(const char *path, const char *symbol, const char *what,
                             lull_error *error) {
    void *module = NULL;
    const char *problem = open_module(path, &module);
    if (!module) {
        bool foreign = strstr(problem, "symbol: lull_") || strstr(problem, "liblull.so");
        lull_fail(error, LULL_INVALID, "cannot load %.120s: %s%s", path, problem,
                  foreign ? "; it was built for another version than lull " LULL_VERSION : "");
        return NULL;
    }
    const void *address = dlsym(module, symbol);
    if (address) return address;
    lull_fail(error, LULL_INVALID, "%.200s is no %s: it does not define %s", path, what, symbol);
    dlclose(module);
    return NULL;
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
