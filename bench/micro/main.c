/* lull-bench: the microbenchmarks, for one collector. */
#include "micro.h"
#include "shim.h"
#include <argp.h>
#include <stdio.h>
#include <stdlib.h>

static const char *collector_text = "g1", *heap_options = "";
static const lull_collector *collector;

lull_heap *micro_heap(const char *more) {
    lull_error error;
    char *options = text_of("%s %s", heap_options, more);
    lull_heap *heap = lull_heap_create(collector, options, &error);
    free(options);
    if (!heap) die(&error);
    return heap;
}

const lull_type *register_type(lull_mutator *m, lull_type_spec spec) {
    lull_error error;
    const lull_type *type = lull_type_register(lull_heap_of(m), &spec, &error);
    if (!type) die(&error);
    return type;
}

const lull_type *register_pair(lull_mutator *m) {
    static const size_t slots[] = {offsetof(pair, left), offsetof(pair, right)};
    return register_type(m, (lull_type_spec){"pair", sizeof(pair), slots, 2});
}

static lull_root *hold(lull_mutator *m, lull_ref object) {
    lull_root *root = checked(m, lull_frame_push(m, 1));
    lull_root_set(m, root, checked(m, object));
    return root;
}

lull_root *hold_pair(lull_mutator *m) { return hold(m, lull_alloc(m, register_pair(m))); }

lull_root *hold_vector(lull_mutator *m, size_t length) {
    lull_type_spec spec = {"vector", sizeof(vector), .elements = LULL_REF_ARRAY};
    return hold(m, lull_alloc_array(m, register_type(m, spec), length));
}

static void in_fresh_heap(const lull_benchmark *benchmark, lull_benchmark_run *run) {
    lull_error error;
    lull_heap *heap = micro_heap("");
    if (!(run->m = lull_attach(heap, &error))) die(&error);
    benchmark->run(run);
    lull_detach(run->m);
    if (!lull_heap_destroy(heap, &error)) die(&error);
}

static void register_all(const lull_benchmark *table) {
    for (; table && table->name; table++) shim_register(table, in_fresh_heap);
}

static error_t take(int key, char *text, struct argp_state *state) {
    (void)state;
    lull_error error;
    const lull_benchmark *own = NULL;
    if (key == 'c')
        collector_text = text;
    else if (key == 'o')
        heap_options = text;
    else if (key != ARGP_KEY_ARG)
        return ARGP_ERR_UNKNOWN;
    else if (!(own = lull_module_load(text, "lull_benchmarks_module", "set of benchmarks", &error)))
        die(&error);
    register_all(own);
    return 0;
}

static const struct argp_option flags[] = {
    {"collector", 'c', "NAME|PATH", 0, "One that 'lull list' shows, or a plug-in (default g1)"},
    {"options", 'o', "TEXT", 0, "Options of the heap, as lull_heap_create takes them"},
    {0}};

static const struct argp parser = {flags, take, "[MODULE.so...]",
                                   "Time lull's operations, and those that modules add."};

static void help(void) {
    static char name[] = "lull-bench";
    argp_help(&parser, stdout, ARGP_HELP_STD_HELP & ~(unsigned)ARGP_HELP_EXIT_OK, name);
    puts("\nGoogle Benchmark's own:");
    shim_print_flags();
}

int main(int argc, char **argv) {
    argp_err_exit_status = EXIT_USAGE;
    shim_initialise(&argc, argv, help);
    argp_parse(&parser, argc, argv, 0, NULL, NULL);
    lull_error error;
    if (!(collector = lull_collector_find(collector_text, &error))) die(&error);
    if (lull_names_a_module(collector_text))
        register_all(lull_module_load(collector_text, "lull_benchmarks_module", "", NULL));
    shim_add_context("lull", LULL_VERSION);
    shim_add_context("collector", lull_collector_name(collector));
    shim_add_context("options", heap_options);
    const lull_benchmark *tables[] = {allocation_benchmarks, access_benchmarks, baseline_benchmarks,
                                      thread_benchmarks, tracing_benchmarks};
    for (size_t i = 0; i < sizeof tables / sizeof(lull_benchmark *); i++) register_all(tables[i]);
    return shim_run() ? 0 : EXIT_USAGE;
}
