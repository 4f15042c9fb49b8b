/* lull check: rounds until the time is up, and for a failure, the smallest round that still fails.
 */
#include "dialect.h"
#include "round.h"
#include "tool/arguments/arguments.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

enum { BOTH, SCHEDULED, FREE };

typedef struct request {
    uint64_t seed, seconds, rounds, mode, operations, threads, without;
} request;

static const char *const modes[] = {"both", "scheduled", "free", NULL};

static const lull_option options[] = {
    {"seed", LULL_OPTION_COUNT, offsetof(request, seed), "auto", 0, UINT64_MAX - 1,
     "Of the first round; each further one adds 1. Auto: a fresh one"},
    {"seconds", LULL_OPTION_COUNT, offsetof(request, seconds), "10", 1, 10000000,
     "Start no round after this long"},
    {"rounds", LULL_OPTION_COUNT, offsetof(request, rounds), "auto", 1, 1000000000,
     "Run this many, however long they take. Auto: as many as there is time for"},
    {"mode", LULL_OPTION_CHOICE, offsetof(request, mode), "both", .choices = modes,
     .help = "Whether threads take seeded turns, which replays exactly, or run freely"},
    {"ops", LULL_OPTION_COUNT, offsetof(request, operations), "12000", 1, 1000000,
     "Operations in a round"},
    {"threads", LULL_OPTION_COUNT, offsetof(request, threads), "auto", 1, MAX_THREADS,
     "Mutators. Auto: the seed picks"},
    {"without", LULL_OPTION_COUNT, offsetof(request, without), "0", 0, UINT32_MAX,
     "A mask of the operations to leave out, as shrinking finds it"},
    {0},
};

static round_plan plan_round(const request *wish, round_plan plan, uint64_t number) {
    uint64_t random = plan.seed = wish->seed + number;
    plan.threads =
        wish->threads == LULL_AUTO ? 1 + lull_random(&random) % MAX_THREADS : wish->threads;
    plan.scheduled = wish->mode == BOTH ? number % 2 == 0 : wish->mode == SCHEDULED;
    return plan;
}

typedef struct shrinker {
    round_plan best;
    journal *story, *scratch; /* Of the best, and for attempts. */
    bool hung;                /* Each hang takes seconds to tell, so one is enough. */
} shrinker;

/* What comes after the failing operation cannot matter to a scheduled round, unless it sizes the
 * heap. */
static void cut_short(shrinker *self) {
    if (self->best.collector->reclaims_within == LULL_NEVER_RECLAIMS) return;
    self->best.operations = lull_min(self->best.operations, self->story->operations + 1);
}

static bool try_instead(shrinker *self, round_plan smaller) {
    verdict outcome = self->hung ? HUNG : round_run(&smaller, self->scratch);
    self->hung = outcome == HUNG;
    if (outcome != FAILED) return false;
    journal *story = self->scratch;
    self->scratch = self->story;
    self->story = story;
    self->best = smaller;
    cut_short(self);
    return true;
}

static void shrink(shrinker *self) {
    round_plan smaller = self->best;
    smaller.scheduled = true;
    if (!self->best.scheduled && !try_instead(self, smaller)) return;
    cut_short(self);
    for (smaller = self->best, smaller.threads = 1; smaller.threads < self->best.threads;
         smaller.threads++)
        try_instead(self, smaller);
    do {
        smaller = self->best;
        smaller.operations /= 2;
    } while (smaller.operations && try_instead(self, smaller));
    for (unsigned i = 0; operation_at(i); i++) {
        smaller = self->best;
        smaller.without |= UINT64_C(1) << i;
        try_instead(self, smaller);
    }
}

static void report(const shrinker *found, const arguments *given) {
    const round_plan *plan = &found->best;
    printf("FAILED: %s, with seed %" PRIu64 "\n\n", lull_collector_name(plan->collector),
           plan->seed);
    journal_print_failure(found->story);
    printf("\n  The round has %" PRIu64 " operation%s in %" PRIu64 " thread%s", plan->operations,
           plan->operations == 1 ? "" : "s", plan->threads, plan->threads == 1 ? "" : "s");
    const char *before = ", of these kinds:\n    ";
    for (unsigned i = 0; operation_at(i); i++) {
        if (plan->without >> i & 1) continue;
        printf("%s%s", before, operation_at(i)->name);
        before = " ";
    }
    printf("\n\n%s\n  %s ",
           plan->scheduled ? "Replay it exactly with"
                           : "Its threads ran freely, so it may take several tries to replay with",
           check_command);
    print_for_shell(given->collector_text);
    printf(" --seed=%" PRIu64 " --rounds=1 --mode=%s --ops=%" PRIu64 " --threads=%" PRIu64
           " --without=0x%" PRIx64 "%s\n",
           plan->seed, modes[plan->scheduled ? SCHEDULED : FREE], plan->operations, plan->threads,
           plan->without, plan->options);
}

typedef struct totals {
    uint64_t rounds, scheduled, digest;
    lull_collection_counts collections;
} totals;

static void add_round(totals *sum, const round_plan *plan, const journal *log) {
    sum->rounds++;
    sum->scheduled += plan->scheduled;
    sum->digest = sum->digest * 31 + log->schedule_digest;
    sum->collections.young += log->collections.young;
    sum->collections.mixed += log->collections.mixed;
    sum->collections.concurrent += log->collections.concurrent;
    sum->collections.full += log->collections.full;
}

static void print_totals(const totals *sum, const request *wish, const lull_collector *collector) {
    const lull_collection_counts *done = &sum->collections;
    printf("passed: %s, in %" PRIu64 " rounds from seed %" PRIu64 "\n"
           "  %" PRIu64 " scheduled (digest %016" PRIx64 "), %" PRIu64 " free; %" PRIu64
           " operations\n"
           "  collections: %" PRIu64 " young, %" PRIu64 " mixed, %" PRIu64 " concurrent, %" PRIu64
           " full\n",
           collector->name, sum->rounds, wish->seed, sum->scheduled, sum->digest,
           sum->rounds - sum->scheduled, sum->rounds * wish->operations, done->young, done->mixed,
           done->concurrent, done->full);
    if (collector->reclaims_within == LULL_NEVER_RECLAIMS)
        puts("  skipped: the tests of reclaiming, since the collector declares that it never does");
}

static int run_rounds(const request *wish, const arguments *given, round_plan base,
                      shrinker *found) {
    uint64_t end_ns = lull_now_ns() + wish->seconds * 1000 * LULL_MILLISECOND;
    bool on_terminal = isatty(STDERR_FILENO);
    totals sum = {0};
    verdict last = PASSED;
    while (last == PASSED &&
           (wish->rounds == LULL_AUTO ? lull_now_ns() < end_ns : sum.rounds < wish->rounds)) {
        found->best = plan_round(wish, base, sum.rounds);
        if (on_terminal)
            fprintf(stderr, "\r\033[Kround %" PRIu64 ", seed %" PRIu64, sum.rounds + 1,
                    found->best.seed);
        last = round_run(&found->best, found->story);
        add_round(&sum, &found->best, found->story);
    }
    if (on_terminal) fputs("\r\033[K", stderr);
    if (last == PASSED) {
        print_totals(&sum, wish, base.collector);
        return 0;
    }
    if (found->story->failure.status != LULL_CORRUPT) die(&found->story->failure);
    /* One round is a replay, which must show just what it was asked to. */
    if (last == FAILED && wish->rounds != 1) shrink(found);
    report(found, given);
    return EXIT_CORRUPT;
}

int command_check(int argc, char **argv) {
    arguments given = arguments_parse(
        argc, argv,
        &(command_line){
            check_command, "COLLECTOR", "name a collector, such as 'g1' or './mine.so'",
            "Run random programs under a collector, against a model of what they must see. "
            "The seed picks the options of the heap and the collector, unless they are given."
            "\vExit status: 0 passed, 2 bad usage, 4 failed.",
            options, lull_heap_options(), .operand_is_collector = true});
    request wish = {0};
    for (const lull_option *option = options; option->name; option++)
        *lull_option_place(option, &wish) = arguments_value(&given, option);
    if (wish.seed == LULL_AUTO) {
        uint32_t fresh = 0;
        if (getrandom(&fresh, sizeof fresh, 0) < 0)
            die(&(lull_error){LULL_SYSTEM, "cannot get a seed"});
        wish.seed = fresh;
    }
    char *overrides = arguments_heap_options(&given);
    shrinker found = {.story = journal_new(), .scratch = journal_new()};
    int status = run_rounds(&wish, &given,
                            (round_plan){given.collector, overrides, .operations = wish.operations,
                                         .without = wish.without, .policies = given.policies},
                            &found);
    journal_free(found.story);
    journal_free(found.scratch);
    free(overrides);
    free(given.settings);
    return status;
}
