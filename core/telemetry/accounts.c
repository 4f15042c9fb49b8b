/* The accounts of phases and locks. */
#include "telemetry/profiler.h"
#include <stdio.h>
#include <string.h>

/* Beside a lock for each block, as remembered sets have. */
enum { OTHER_LOCKS = 4096 };

bool lull_profiler_init(lull_heap *heap, lull_error *error) {
    if (!heap->settings.contention &&
        lull_names_match(lull_option_path(heap->settings.counters), "none"))
        return true;
    lull_profiler *self = heap->parts.profiler = lull_metadata_new(heap, sizeof *self);
    if (!self || !lull_meters_init(heap, &self->meters, error)) return false;
    if (!heap->settings.contention) return true;
    self->locks.count = (size_t)2 << lull_log2(2 * ((size_t)heap->blocks.count + OTHER_LOCKS));
    self->locks.clock_cost_ns = lull_clock_cost_ns();
    return (self->locks.all = lull_table_new(heap, self->locks.count * sizeof *self->locks.all));
}

/* The acquire pairs with the release that opens an account. */
static lull_charge *find_account(lull_profiler *self, const lull_charge *charge) {
    for (lull_charge *each = self->accounts, *end = each + LULL_ACQUIRE(self->account_count);
         each < end; each++)
        if (strcmp(each->phase, charge->phase) == 0 && strcmp(each->kind, charge->kind) == 0)
            return each;
    return NULL;
}

/* The last account takes whatever has found no room. */
static lull_charge *open_account(lull_profiler *self, const lull_charge *charge) {
    static const lull_charge other = {"other", "other"};
    lull_lock_take_as(&self->opening_lock, NULL);
    if (self->account_count >= LULL_MAX_ACCOUNTS - 1) charge = &other;
    lull_charge *account = find_account(self, charge);
    if (!account) {
        account = &self->accounts[self->account_count];
        account->kind = charge->kind;
        account->phase = charge->phase;
        LULL_RELEASE(self->account_count, self->account_count + 1);
    }
    lull_lock_drop(&self->opening_lock);
    return account;
}

static void book(lull_heap *heap, const lull_charge *charge) {
    if (!lull_is_profiled(heap)) return;
    lull_charge *account = find_account(heap->parts.profiler, charge);
    if (!account) account = open_account(heap->parts.profiler, charge);
    LULL_ADD(account->work.cpu_ns, charge->work.cpu_ns);
    LULL_ADD(account->serial_ns, charge->serial_ns);
    LULL_ADD(account->critical_ns, charge->critical_ns);
    for (unsigned i = 0; i < heap->parts.profiler->meters.event_count; i++)
        LULL_ADD(account->work.events[i], charge->work.events[i]);
}

void lull_charge_pause(lull_heap *heap, const lull_charge *charge) {
    LULL_ADD(heap->stats.pause_cpu_ns, charge->work.cpu_ns);
    book(heap, charge);
}

void lull_charge_concurrent(lull_heap *heap, const lull_charge *charge) {
    LULL_ADD(heap->stats.concurrent_cpu_ns, charge->work.cpu_ns);
    book(heap, charge);
}

static void read_account(const lull_charge *account, lull_profile *profile) {
    if (!LULL_GET(account->work.cpu_ns)) return;
    lull_account *copy = &profile->accounts[profile->account_count++];
    snprintf(copy->kind, sizeof copy->kind, "%s", account->kind);
    snprintf(copy->phase, sizeof copy->phase, "%s", account->phase);
    copy->work.cpu_ns = LULL_GET(account->work.cpu_ns);
    copy->serial_ns = LULL_GET(account->serial_ns);
    copy->critical_ns = LULL_GET(account->critical_ns);
    for (unsigned i = 0; i < profile->event_count; i++)
        copy->work.events[i] = LULL_GET(account->work.events[i]);
}

/* "core/spaces/eden.c: &young->lock" becomes "eden.c: young->lock". */
static lull_lock_account account_named(const char *name) {
    lull_lock_account account = {0};
    const char *end_of_path = strstr(name, ": ");
    for (const char *at = name; end_of_path && at < end_of_path; at++)
        if (*at == '/') name = at + 1;
    for (size_t length = 0; *name && length < sizeof account.name - 1; name++)
        if (*name != '&') account.name[length++] = *name;
    return account;
}

static void read_lock(const lull_lock_tally *tally, lull_profile *profile) {
    if (!LULL_GET(tally->name) || !LULL_GET(tally->acquisitions)) return;
    lull_lock_account named = account_named(LULL_GET(tally->name)), *account = profile->locks;
    lull_lock_account *end = account + profile->lock_count;
    if (profile->lock_count >= LULL_MAX_LOCK_NAMES - 1) named = account_named("other");
    while (account < end && strcmp(account->name, named.name) != 0) account++;
    if (account == end) profile->locks[profile->lock_count++] = named;
    account->locks++;
    account->acquisitions += LULL_GET(tally->acquisitions);
    account->waits += LULL_GET(tally->waits);
    account->held_ns += LULL_GET(tally->held_ns);
    account->busiest_held_ns = lull_max(account->busiest_held_ns, LULL_GET(tally->held_ns));
}

void lull_profile_read(lull_heap *heap, lull_profile *profile) {
    memset(profile, 0, sizeof *profile);
    lull_profiler *self = heap->parts.profiler;
    if (!self) return;
    profile->event_count = self->meters.event_count;
    profile->missing_events = LULL_GET(self->meters.missing);
    lull_meters_read_all(&self->meters, profile->event_totals);
    for (unsigned i = 0; i < profile->event_count; i++) {
        memcpy(profile->event_names[i], self->meters.events[i].name, sizeof *profile->event_names);
        profile->event_totals[i] =
            lull_minus(profile->event_totals[i], LULL_GET(self->events_at_restart[i]));
    }
    for (uint32_t i = 0, count = LULL_ACQUIRE(self->account_count); i < count; i++)
        read_account(&self->accounts[i], profile);
    for (size_t i = 0; i < self->locks.count; i++) read_lock(&self->locks.all[i], profile);
}

void lull_profile_restart(lull_heap *heap) {
    lull_profiler *self = heap->parts.profiler;
    if (!self) return;
    uint64_t totals[LULL_MAX_PERF_EVENTS] = {0};
    lull_meters_read_all(&self->meters, totals);
    for (unsigned i = 0; i < LULL_MAX_PERF_EVENTS; i++) {
        LULL_SET(self->events_at_restart[i], totals[i]);
        for (unsigned each = 0; each < LULL_MAX_ACCOUNTS; each++)
            LULL_SET(self->accounts[each].work.events[i], 0);
    }
    for (lull_charge *each = self->accounts; each < self->accounts + LULL_MAX_ACCOUNTS; each++) {
        LULL_SET(each->work.cpu_ns, 0);
        LULL_SET(each->serial_ns, 0);
        LULL_SET(each->critical_ns, 0);
    }
    for (size_t i = 0; i < self->locks.count; i++) {
        lull_lock_tally *each = &self->locks.all[i];
        if (!LULL_GET(each->lock)) continue;
        LULL_SET(each->acquisitions, 0);
        LULL_SET(each->waits, 0);
        LULL_SET(each->held_ns, 0);
    }
}
