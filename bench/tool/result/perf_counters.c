/* The events of the `counters` option, by phase. */
#include "result.h"
#include <glib.h>
#include <stdio.h>
#include <string.h>

/* A pause goes by its kind and phase, and the rest by one word. */
static char *label_of(const lull_account *account) {
    if (strcmp(account->kind, "concurrent") == 0 && strcmp(account->phase, "other") != 0)
        return g_strdup(account->phase);
    return g_strdup_printf("%s: %s", account->kind, account->phase);
}

/* The mutators have whatever the collector has not booked. */
static json_t *of_event(const lull_profile *profile, unsigned event) {
    if (profile->missing_events >> event & 1) return json_null();
    json_t *phases = json_pack("{si}", "mutator", 0);
    uint64_t booked = 0;
    for (const lull_account *each = profile->accounts;
         each < profile->accounts + profile->account_count; each++) {
        g_autofree char *label = label_of(each);
        json_object_set_new(phases, label, json_integer((json_int_t)each->work.events[event]));
        booked += each->work.events[event];
    }
    json_object_set_new(phases, "mutator",
                        json_integer((json_int_t)growth(booked, profile->event_totals[event])));
    return phases;
}

json_t *json_of_perf_counters(const run_result *result) {
    const lull_profile *profile = &result->profile;
    json_t *events = profile->event_count ? json_object() : json_null();
    for (unsigned event = 0; event < profile->event_count; event++)
        json_object_set_new(events, profile->event_names[event], of_event(profile, event));
    return events;
}

void print_perf_counters(const run_result *result) {
    for (unsigned event = 0; event < result->profile.event_count; event++) {
        json_auto_t *phases = of_event(&result->profile, event);
        printf("\n%s%s\n", result->profile.event_names[event],
               json_is_null(phases)
                   ? ": this machine has no such counter, or does not let it be read"
                   : "");
        const char *label;
        json_t *count;
        json_object_foreach (phases, label, count) {
            if (json_integer_value(count))
                printf("  %-26s%14" JSON_INTEGER_FORMAT "\n", label, json_integer_value(count));
        }
    }
}
