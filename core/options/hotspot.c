/* HotSpot's flags, as other names for lull's options. */
#include <lull/hotspot.h>
#include <lull/kit/options.h>
#include <stdio.h>
#include <string.h>

#define CMS "UseConcMarkSweepGC"
#define G1 "UseG1GC"

static const lull_hotspot_flag flags[] = {
    {"Xms", LULL_FLAG_SIZE, "initial-heap"},
    {"Xmx", LULL_FLAG_SIZE, "heap"},
    {"Xmn", LULL_FLAG_SIZE, "young"},
    {"UseSerialGC", LULL_FLAG_COLLECTOR},
    {"UseParNewGC", LULL_FLAG_COLLECTOR},
    {"UseParallelGC", LULL_FLAG_COLLECTOR},
    {"UseParallelOldGC", LULL_FLAG_COLLECTOR},
    {CMS, LULL_FLAG_COLLECTOR},
    {G1, LULL_FLAG_COLLECTOR},
    {"InitialHeapSize", LULL_FLAG_VALUE, "initial-heap"},
    {"MaxHeapSize", LULL_FLAG_VALUE, "heap"},
    {"AlwaysPreTouch", LULL_FLAG_SWITCH, "pretouch"},
    {"NewSize", LULL_FLAG_VALUE, "min-young"},
    {"MaxNewSize", LULL_FLAG_VALUE, "max-young"},
    {"NewRatio", LULL_FLAG_VALUE, "new-ratio"},
    {"SurvivorRatio", LULL_FLAG_VALUE, "survivor-ratio"},
    {"TargetSurvivorRatio", LULL_FLAG_VALUE, "target-survivor"},
    {"MaxTenuringThreshold", LULL_FLAG_VALUE, "max-age"},
    {"PretenureSizeThreshold", LULL_FLAG_VALUE, "pretenure"},
    {"MaxGCPauseMillis", LULL_FLAG_VALUE, "pause-target"},
    {"GCTimeRatio", LULL_FLAG_VALUE, "time-ratio"},
    {"UseAdaptiveSizePolicy", LULL_FLAG_SWITCH, "adaptive-size"},
    {"ParallelGCThreads", LULL_FLAG_VALUE, "workers"},
    {"ConcGCThreads", LULL_FLAG_VALUE, "concurrent-threads"},
    {"CMSInitiatingOccupancyFraction", LULL_FLAG_VALUE, "start-occupancy", CMS, "predict-start=on"},
    {"UseCMSInitiatingOccupancyOnly", LULL_FLAG_INVERSE, "predict-start", CMS},
    {"InitiatingHeapOccupancyPercent", LULL_FLAG_VALUE, "start-occupancy", G1},
    {"G1HeapRegionSize", LULL_FLAG_VALUE, "block-size", G1},
    {"DisableExplicitGC", LULL_FLAG_SWITCH, "ignore-requests"},
    {"ExplicitGCInvokesConcurrent", LULL_FLAG_SWITCH, "concurrent-requests"},
    {"SoftRefLRUPolicyMSPerMB", LULL_FLAG_VALUE, "soft-idle"},
    {"PrintGCDetails", LULL_FLAG_SWITCH, "print-log"},
    {"PrintTenuringDistribution", LULL_FLAG_SWITCH, "log-ages", .implies = "print-log=on"},
    {"HandlePromotionFailure", LULL_FLAG_ALWAYS_ON, "max-age"},
    {"UseCMSCompactAtFullCollection", LULL_FLAG_ALWAYS_ON, "max-age", CMS},
    {0},
};

const lull_hotspot_flag *lull_hotspot_flags(void) { return flags; }

bool lull_is_hotspot_flag(const char *word) { return strncasecmp(word, "-X", 2) == 0; }

static const lull_hotspot_flag *parse_size(const char *word, const char **value,
                                           lull_error *error) {
    for (const lull_hotspot_flag *flag = flags; flag->form == LULL_FLAG_SIZE; flag++) {
        if (strncasecmp(word + 1, flag->name, strlen(flag->name)) != 0) continue;
        *value = word + 1 + strlen(flag->name);
        *value += **value == '=';
        return flag;
    }
    lull_fail(error, LULL_INVALID,
              "unknown flag '%.60s'; lull has -Xms, -Xmx, -Xmn and -XX:", word);
    return NULL;
}

static const lull_hotspot_flag *find(const char *word, const char *name, lull_error *error) {
    char typed[64];
    snprintf(typed, sizeof typed, "%.*s", (int)strcspn(name, "="), name);
    lull_suggestion suggestion = {.typed = typed};
    for (const lull_hotspot_flag *flag = flags; flag->name; flag++) {
        if (flag->form == LULL_FLAG_SIZE) continue;
        if (lull_names_match(typed, flag->name)) return flag;
        lull_suggestion_offer(&suggestion, flag->name);
    }
    lull_fail(error, LULL_INVALID, "unknown flag '%.80s'; did you mean '%s'?", word,
              suggestion.nearest);
    return NULL;
}

const lull_hotspot_flag *lull_hotspot_parse(const char *word, const char **value,
                                            lull_error *error) {
    static const char prefix[] = "-XX:";
    if (strncasecmp(word, prefix, strlen(prefix)) != 0) return parse_size(word, value, error);
    const char *name = word + strlen(prefix), *equals = strchr(name, '=');
    bool on = *name == '+', has_sign = on || *name == '-';
    const lull_hotspot_flag *flag = find(word, name + has_sign, error);
    if (!flag) return NULL;
    if (flag->form == LULL_FLAG_VALUE && equals && !has_sign) {
        *value = equals + 1;
        return flag;
    }
    if (flag->form == LULL_FLAG_VALUE)
        lull_fail(error, LULL_INVALID, "%.80s: write -XX:%s=VALUE", word, flag->name);
    else if (equals || !has_sign)
        lull_fail(error, LULL_INVALID, "%.80s: write -XX:+%s or -XX:-%s", word, flag->name,
                  flag->name);
    else if (flag->form == LULL_FLAG_ALWAYS_ON && !on)
        lull_fail(error, LULL_INVALID, "%.80s: this is always on in lull", word);
    else {
        *value = on != (flag->form == LULL_FLAG_INVERSE) ? "on" : "off";
        return flag;
    }
    return NULL;
}
