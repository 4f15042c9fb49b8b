/* What bounds a run's scaling, and a model of the limit. docs/scaling.md has the method. */
#include "result.h"
#include <glib.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define TIME(ns) lull_format_time(ns).text

static double mutator_ns(const run_result *result) {
    cpu_split split = cpu_split_of(result);
    return 1e9 * (split.mutator_s + (isnan(split.barriers_s) ? 0 : split.barriers_s));
}

static bool is_a_phase(const lull_account *account) {
    return strcmp(account->kind, "stall") != 0 && strcmp(account->kind, "idle") != 0;
}

static bool is_in_a_pause(const lull_account *account) {
    return is_a_phase(account) && strcmp(account->kind, "concurrent") != 0;
}

/* So many mutators would keep a lock taken all the time, or be stopped for serial work half of it.
 */
typedef struct limit {
    double threads;
    const char *cause;
} limit;

static limit predict_limit(const run_result *result) {
    const lull_profile *profile = &result->profile;
    uint64_t longest_ns = 0;
    const char *cause = "serial work in pauses";
    for (uint32_t i = 0; i < profile->account_count; i++)
        if (is_in_a_pause(&profile->accounts[i])) longest_ns += profile->accounts[i].serial_ns;
    for (const lull_lock_account *lock = profile->locks;
         lock < profile->locks + profile->lock_count; lock++) {
        if (lock->busiest_held_ns <= longest_ns || strcmp(lock->name, LULL_WORLD_LOCK) == 0)
            continue;
        longest_ns = lock->busiest_held_ns;
        cause = lock->name;
    }
    return (limit){floor(mutator_ns(result) / (double)longest_ns), cause};
}

static bool was_measured(const run_result *result) { return result->profile.lock_count; }

static double share_of_mutators(const run_result *result, const lull_lock_account *lock) {
    return (double)lock->busiest_held_ns / fmax(mutator_ns(result), 1);
}

static json_t *of_lock(const run_result *result, const lull_lock_account *lock) {
    return json_pack("{ss sI sI sI sf sf sf}", "name", lock->name, "locks", (json_int_t)lock->locks,
                     "acquisitions", (json_int_t)lock->acquisitions, "waits",
                     (json_int_t)lock->waits, "held_ms", ms(lock->held_ns), "busiest_held_ms",
                     ms(lock->busiest_held_ns), "share_of_mutators",
                     share_of_mutators(result, lock));
}

json_t *json_of_contention(const run_result *result) {
    if (!was_measured(result)) return json_null();
    const lull_profile *profile = &result->profile;
    json_t *locks = json_array(), *phases = json_array();
    for (uint32_t i = 0; i < profile->lock_count; i++)
        json_array_append_new(locks, of_lock(result, &profile->locks[i]));
    for (const lull_account *each = profile->accounts;
         each < profile->accounts + profile->account_count; each++)
        if (is_a_phase(each))
            json_array_append_new(phases, json_pack("{ss ss sf sf sf}", "kind", each->kind, "phase",
                                                    each->phase, "work_ms", ms(each->work.cpu_ns),
                                                    "serial_ms", ms(each->serial_ns),
                                                    "critical_path_ms", ms(each->critical_ns)));
    limit model = predict_limit(result);
    return json_pack("{so so s{so ss}}", "locks", locks, "phases", phases, "model", "thread_limit",
                     of_number(model.threads), "bound_by", model.cause);
}

static int by_time_held(const void *a, const void *b) {
    const lull_lock_account *first = a, *second = b;
    return (first->busiest_held_ns < second->busiest_held_ns) -
           (first->busiest_held_ns > second->busiest_held_ns);
}

static void print_locks(const run_result *result) {
    size_t count = result->profile.lock_count;
    g_autofree lull_lock_account *locks = g_memdup2(result->profile.locks, count * sizeof *locks);
    qsort(locks, count, sizeof *locks, by_time_held);
    printf("\n%-44s%6s%11s%8s%10s%10s%13s\n", "Locks", "count", "taken", "waits", "held", "busiest",
           "of mutators");
    for (const lull_lock_account *lock = locks; lock < locks + count; lock++)
        printf("  %-42.42s%6" PRIu64 "%11" PRIu64 "%8" PRIu64 "%10s%10s%12.3f%%\n", lock->name,
               lock->locks, lock->acquisitions, lock->waits, TIME(lock->held_ns),
               TIME(lock->busiest_held_ns), 100 * share_of_mutators(result, lock));
}

void print_contention(const run_result *result) {
    if (!was_measured(result)) return;
    const lull_profile *profile = &result->profile;
    print_locks(result);
    printf("\n%-32s%10s%15s%10s%8s\n", "CPU time by phase", "work", "critical path", "serial",
           "share");
    for (const lull_account *each = profile->accounts;
         each < profile->accounts + profile->account_count; each++)
        if (is_a_phase(each))
            printf("  %-16s%-14s%10s%15s%10s%7.1f%%\n", each->kind, each->phase,
                   TIME(each->work.cpu_ns), TIME(each->critical_ns), TIME(each->serial_ns),
                   100 * (double)each->serial_ns / (double)each->work.cpu_ns);
    limit model = predict_limit(result);
    if (isfinite(model.threads))
        printf("\nA model, not a measurement: scaling ends at about %.0f mutators, bound by %s.\n",
               model.threads, model.cause);
}
