/* lull maxrate: halve the rate from full speed until a run keeps the bound, bisect, and confirm. */
#include "child.h"
#include "grid.h"
#include "tool/arguments/arguments.h"
#include "tool/run/plan.h"
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* Every run takes the same steps, so one at a lower share of full speed would take very long. */
enum { SLOWEST_SHARE = 64 };

typedef struct goal {
    uint64_t latency_ns, repeat, precision, time_limit_ns, json;
    double percentile;
} goal;

static const syntax maxrate_syntax = {
    "lull maxrate",
    "WORKLOAD",
    "Find the highest open-loop rate, in each thread, at which a run keeps a bound on its latency. "
    "The "
    "workload, and any option of 'lull run' but --rate, may be a list; each combination gets a "
    "search "
    "and a line of output.",
    (const struct argp_option[]){
        {"collectors", .arg = "LIST",
         .doc = "Names, or paths of plug-ins (default " DEFAULT_COLLECTOR ")"},
        {"percentile", .arg = "PERCENT",
         .doc = "Of the steps, that must keep the bound (default 99.9)"},
        {0},
    },
    (const lull_option[]){
        {"latency", LULL_OPTION_TIME, offsetof(goal, latency_ns), "1ms", 1, UINT64_C(1000000000000),
         "The bound"},
        {"repeat", LULL_OPTION_COUNT, offsetof(goal, repeat), "3", 1, 1000,
         "Runs in a row that must keep it at the rate that is found"},
        {"precision", LULL_OPTION_PERCENT, offsetof(goal, precision), "5", 1, 50,
         "Stop when a rate that is higher by no more than this has failed"},
        TIME_LIMIT_OPTION(offsetof(goal, time_limit_ns)),
        {"json", LULL_OPTION_FLAG, offsetof(goal, json), "off", 0, 1,
         "Print a JSON object for each combination"},
        {0},
    },
};

typedef struct search {
    const goal *wanted;
    const point *point;
    char *checksum;
    json_t *probes;
    uint64_t full_speed, kept, missed; /* Rates; `kept` is 0 until one is found. */
} search;

/* The caller clears it. Only a run at a rate may time out, and then has no result. */
static child run_at(search *self, uint64_t rate) {
    g_autoptr(json_t) settings = json_deep_copy(self->point->settings);
    json_object_set_new(settings, "rate", json_sprintf("%" PRIu64, rate));
    set_text(settings, "timeline", "on");
    g_auto(GStrv) command = run_command(settings, 0);
    child ended = child_run(command, false, self->wanted->time_limit_ns);
    if (rate && ended.outcome == OUTCOME_TIMEOUT) return ended;
    if (ended.outcome != OUTCOME_OK) child_quit_search(&ended);
    const char *checksum = text_at(ended.result, "checksum");
    if (!self->checksum) self->checksum = g_strdup(checksum);
    if (g_strcmp0(checksum, self->checksum) != 0)
        quit(EXIT_CORRUPT, "two runs of the same work gave the checksums %s and %s", self->checksum,
             checksum);
    return ended;
}

static uint64_t latency_ns_at(const json_t *result, double percentile) {
    const json_t *table = json_object_get(json_object_get(result, "timeline"), "latency");
    const json_t *counts = json_object_get(table, "count");
    double wanted = (double)count_at(result, "steps") * percentile / 100, seen = 0;
    size_t bucket = 0;
    while (bucket + 1 < json_array_size(counts) &&
           (seen += json_number_value(json_array_get(counts, bucket))) < wanted)
        bucket++;
    return (uint64_t)json_integer_value(json_array_get(json_object_get(table, "up_to_ns"), bucket));
}

static bool keeps_bound(search *self, uint64_t rate) {
    g_autofree char *what = describe(self->point->config);
    fprintf(stderr, "%s at %" PRIu64 " steps/s: ", what, rate);
    g_auto(child) ended = run_at(self, rate);
    bool has_latency = ended.result && !json_is_true(json_object_get(ended.result, "saturated"));
    bool is_disturbed = json_is_true(json_object_get(ended.result, "disturbed"));
    uint64_t ns = has_latency ? latency_ns_at(ended.result, self->wanted->percentile) : UINT64_MAX;
    fprintf(stderr, "%s%s\n",
            has_latency    ? lull_format_time(ns).text
            : ended.result ? "saturated"
                           : "timeout",
            is_disturbed ? ", disturbed" : "");
    json_array_append_new(self->probes,
                          json_pack("{sI so sb}", "rate", (json_int_t)rate, "latency_ms",
                                    has_latency ? json_real((double)ns / 1e6) : json_null(),
                                    "disturbed", is_disturbed));
    return ns <= self->wanted->latency_ns;
}

static uint64_t measure_full_speed(search *self) {
    g_auto(child) ended = run_at(self, 0);
    double threads = g_ascii_strtod(text_at(self->point->options, "threads"), NULL);
    double rate = (double)count_at(ended.result, "steps") / threads /
                  json_number_value(json_object_get(ended.result, "wall_s"));
    if (!(rate >= 1)) quit(EXIT_USAGE, "a rate needs at least a timed step each second");
    return (uint64_t)fmin(rate, (double)lull_option_find(plan_options, "rate")->max);
}

static bool is_confirmed(search *self) {
    for (uint64_t runs = 1; runs < self->wanted->repeat; runs++)
        if (!keeps_bound(self, self->kept)) return false;
    return true;
}

/* Goes down from a rate that has failed, by a step that doubles until it halves the rate. */
static void descend(search *self, double step) {
    for (self->kept = 0; !self->kept; step = fmin(step * step, 2)) {
        uint64_t rate = (uint64_t)((double)self->missed / step);
        if (rate <= self->full_speed / SLOWEST_SHARE) return;
        *(keeps_bound(self, rate) ? &self->kept : &self->missed) = rate;
    }
}

static void find_rate(search *self) {
    double finest = 1 + (double)self->wanted->precision / 100;
    self->missed = self->full_speed = measure_full_speed(self);
    for (descend(self, 2); self->kept; descend(self, finest)) {
        while ((double)self->missed > finest * (double)self->kept + 1) {
            uint64_t rate = (uint64_t)ceil(sqrt((double)self->kept * (double)self->missed));
            *(keeps_bound(self, rate) ? &self->kept : &self->missed) = rate;
        }
        if (is_confirmed(self)) return;
        self->missed = self->kept;
    }
}

static void print_as_json(const search *self) {
    g_autoptr(json_t) object =
        json_pack("{sO so sI sI sf sf sO}", "config", self->point->config, "rate",
                  self->kept ? json_integer((json_int_t)self->kept) : json_null(), "too_high_rate",
                  (json_int_t)self->missed, "full_speed", (json_int_t)self->full_speed,
                  "latency_ms", (double)self->wanted->latency_ns / 1e6, "percentile",
                  self->wanted->percentile, "probes", self->probes);
    json_dumpf(object, stdout, JSON_REAL_PRECISION(9));
    putchar('\n');
}

static void print_for_people(const search *self) {
    g_autofree char *what = describe(self->point->config);
    lull_text bound = lull_format_time(self->wanted->latency_ns);
    if (self->kept)
        printf("%s: %" PRIu64 " steps/s with p%g within %s, which is %.0f%% of full speed\n", what,
               self->kept, self->wanted->percentile, bound.text,
               100 * (double)self->kept / (double)self->full_speed);
    else
        printf("%s: no rate down to %" PRIu64 " steps/s keeps p%g within %s\n", what, self->missed,
               self->wanted->percentile, bound.text);
}

static double percentile_in(const char *text) {
    if (!text) return 99.9;
    char *end = NULL;
    double percentile = g_ascii_strtod(text + (g_ascii_tolower(*text) == 'p'), &end);
    if (percentile > 0 && percentile <= 100 && (!*end || g_str_equal(end, "%"))) return percentile;
    quit(EXIT_USAGE, "percentile: '%s' is no number above 0 and up to 100", text);
}

static void refuse_unless_searchable(const point *each) {
    if (is_of_program(each->settings))
        quit(EXIT_USAGE, "maxrate sets the rate of a workload, and not of a program");
    if (each->multiple.factor > 0) quit(EXIT_USAGE, "maxrate takes --heap as a size");
}

int command_maxrate(int argc, char **argv) {
    request given = request_from_arguments(argc, argv, &maxrate_syntax);
    goal wanted = {.percentile = percentile_in(text_at(given.own, "percentile"))};
    request_read_numbers(&given, &wanted);
    if (!given.operand && !given.program)
        quit(EXIT_USAGE, "name a workload, such as 'cache'; 'lull list' shows them all");
    if (text_at(given.lists, "rate")) quit(EXIT_USAGE, "maxrate finds --rate, so leave it out");
    if (given.operand) set_text(given.own, "workloads", given.operand);

    g_autoptr(GPtrArray) points = grid_of(&given, true);
    for (guint i = 0; i < points->len; i++) refuse_unless_searchable(points->pdata[i]);
    for (guint i = 0; i < points->len; i++) {
        search self = {&wanted, points->pdata[i], .probes = json_array()};
        find_rate(&self);
        (wanted.json ? print_as_json : print_for_people)(&self);
        fflush(stdout);
        g_free(self.checksum);
        json_decref(self.probes);
    }
    request_clear(&given);
    return 0;
}
