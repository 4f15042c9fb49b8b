/* lull sweep */
#include "grid.h"
#include "misfits.h"
#include "sweep.h"
#include "tool/arguments/arguments.h"
#include <inttypes.h>
#include <stdio.h>

enum { MAX_REPEAT = 10000 };

static const syntax sweep_syntax = {
    "lull sweep",
    "[FILE] [-- PROGRAM [ARGUMENT...]]",
    "Run every combination of some options, each in a fresh process. Any option of 'lull run' "
    "takes a list, and --heap also takes multiples of the peak live data, as in --heap=2x,3.5x, "
    "or of the minimum heap, as in --heap=1.5xmin. FILE has one option a line, and those under "
    "a heading such as [cache] or [g1] are for that workload or collector alone. The same command "
    "resumes a sweep that was interrupted."
    "\vA run that fails is a result, and leaves the exit status 0. It is 4 if runs of the same "
    "work have different checksums, and 1 if the machine refused some.",
    (const struct argp_option[]){
        {"workloads", .arg = "LIST", .doc = "Names, or paths of modules"},
        {"collectors", .arg = "LIST",
         .doc = "Names, or paths of plug-ins (default " DEFAULT_COLLECTOR ")"},
        {"out", .arg = "DIR", .doc = "Gets one JSON file for each run"},
        {"slurm", .arg = "OPTIONS", .flags = OPTION_ARG_OPTIONAL,
         .doc = "Submit the runs as job arrays with exclusive nodes. OPTIONS are for sbatch"},
        {0},
    },
    (const lull_option[]){
        {"repeat", LULL_OPTION_COUNT, offsetof(sweep, repeat), "5", 1, MAX_REPEAT,
         "Runs of each combination"},
        {"order-seed", LULL_OPTION_COUNT, offsetof(sweep, order_seed), "1", 0, UINT32_MAX,
         "Of the order of the runs"},
        TIME_LIMIT_OPTION(offsetof(sweep, time_limit_ns)),
        {"print-commands", LULL_OPTION_FLAG, offsetof(sweep, print_commands), "off", 0, 1,
         "Print a shell command for each run that is still to be made"},
        {"dry-run", LULL_OPTION_FLAG, offsetof(sweep, dry_run), "off", 0, 1,
         "Check and list the combinations, and run and write nothing"},
        {"only-repeat", LULL_OPTION_COUNT, offsetof(sweep, only_repeat), "auto", 0, MAX_REPEAT - 1,
         "Make one run of the sweep that is in DIR, as printed commands do. Auto: all runs"},
        {0},
    },
};

static bool is_single_run(const sweep *self) { return self->only_repeat != LULL_AUTO; }

/* Each repeat goes through all points before the next begins, in an order of its own, so that a
 * machine that drifts favours none of them. */
static void add_pending_repeat(const sweep *self, GArray *runs, uint64_t repeat) {
    g_autoptr(GRand) random =
        g_rand_new_with_seed_array((guint32[]){(guint32)self->order_seed, (guint32)repeat}, 2);
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    g_ptr_array_extend(order, self->points, NULL, NULL);
    while (order->len) {
        guint drawn = (guint)g_rand_int_range(random, 0, (gint32)order->len);
        run each = {g_ptr_array_steal_index_fast(order, drawn), repeat};
        g_autofree char *path = record_path(self, each);
        if (!g_file_test(path, G_FILE_TEST_EXISTS)) g_array_append_vals(runs, &each, 1);
    }
}

static GArray *pending_runs(const sweep *self) {
    GArray *runs = g_array_new(false, false, sizeof(run));
    uint64_t first = is_single_run(self) ? self->only_repeat : 0;
    uint64_t end = is_single_run(self) ? first + 1 : self->repeat;
    for (uint64_t repeat = first; repeat < end; repeat++) add_pending_repeat(self, runs, repeat);
    return runs;
}

static void show_progress(const GArray *runs, guint done, uint64_t elapsed_ns) {
    run next = g_array_index(runs, run, done);
    g_autofree char *what = describe(next.point->config);
    fprintf(stderr, "[%u/%u", done + 1, runs->len);
    if (done) {
        uint64_t seconds = (elapsed_ns / done * (runs->len - done) + 999999999) / 1000000000;
        fprintf(stderr, ", %" PRIu64 ":%02" PRIu64 ":%02" PRIu64 " left", seconds / 3600,
                seconds / 60 % 60, seconds % 60);
    }
    fprintf(stderr, "] %s, repeat %" PRIu64 ": ", what, next.repeat);
}

static void run_here(sweep *self, const GArray *runs) {
    uint64_t began_ns = lull_now_ns();
    for (guint done = 0; done < runs->len; done++) {
        run next = g_array_index(runs, run, done);
        if (next.point->misfit) continue;
        show_progress(runs, done, lull_now_ns() - began_ns);
        record_run(self, next);
    }
    /* A printed command that is skipped must not stop the others. */
    if (!is_single_run(self)) misfits_drop(self->points);
}

static void show_summary(sweep *self, const json_t *dissenters) {
    const char *name, *comma = "";
    json_t *count, *verdict;
    json_object_foreach ((json_t *)dissenters, name, verdict) {
        count_outcome(self, text_at(verdict, "outcome"));
        count = json_object_get(self->outcomes, outcome_names[OUTCOME_OK]);
        json_integer_set(count, json_integer_value(count) - 1);
    }
    printf("%u runs made; in %s:", self->made, self->folder);
    json_object_foreach (self->outcomes, name, count) {
        printf("%s %" JSON_INTEGER_FORMAT " %s", comma, json_integer_value(count), name);
        comma = ",";
    }
    putchar('\n');
}

/* Returns the exit status. */
static int conclude(sweep *self) {
    g_autoptr(json_t) dissenters = ballots_dissenters(self->checksums);
    dissenters_print(dissenters);
    if (self->refused)
        fprintf(stderr,
                "lull: the machine refused %u runs, which are not recorded; the same command makes "
                "them again\n",
                self->refused);
    if (!is_single_run(self)) show_summary(self, dissenters);
    if (json_object_size(dissenters)) return EXIT_CORRUPT;
    return self->refused ? EXIT_SYSTEM : 0;
}

static int carry_out(sweep *self, const char *slurm) {
    g_autoptr(GArray) runs = pending_runs(self);
    bool elsewhere = self->print_commands || (slurm && runs->len);
    if (!elsewhere) run_here(self, runs);
    folder_unlock(self);
    if (!elsewhere) return conclude(self);
    if (self->print_commands)
        print_commands(self, runs);
    else
        submit_to_slurm(self, runs, slurm);
    return 0;
}

static int list_points(const sweep *self) {
    for (guint i = 0; i < self->points->len; i++) {
        g_autofree char *what = describe(((const point *)self->points->pdata[i])->config);
        puts(what);
    }
    printf("%u combinations, %" PRIu64 " runs\n", self->points->len,
           self->points->len * self->repeat);
    return 0;
}

static int sweep_into(sweep *self, const char *folder, const char *slurm) {
    if (!folder || !*folder) quit(EXIT_USAGE, "a sweep needs --out, as in --out=results");
    (is_single_run(self) ? folder_join : folder_take)(self, folder);
    census_size_heaps(self);
    return carry_out(self, slurm);
}

int command_sweep(int argc, char **argv) {
    request given = request_from_arguments(argc, argv, &sweep_syntax);
    if (given.operand) request_add_file(&given, given.operand);
    sweep self = {.outcomes = json_object(), .checksums = json_object()};
    request_read_numbers(&given, &self);
    const char *slurm = text_at(given.own, "slurm");
    if (slurm && self.print_commands)
        quit(EXIT_USAGE, "give --slurm or --print-commands, not both");
    self.points = grid_of(&given, !is_single_run(&self));
    int status =
        self.dry_run ? list_points(&self) : sweep_into(&self, text_at(given.own, "out"), slurm);

    g_ptr_array_unref(self.points);
    g_free(self.folder);
    json_decref(self.points_index);
    json_decref(self.censuses);
    json_decref(self.outcomes);
    json_decref(self.checksums);
    request_clear(&given);
    return status;
}
