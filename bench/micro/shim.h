/* Google Benchmark, for C. */
#ifndef LULL_MICRO_SHIM_H
#define LULL_MICRO_SHIM_H

#include <lull/benchmark.h>

LULL_BEGIN_DECLS

/* Takes its own flags out of the command line. After --help it calls `help`, and exits. */
void shim_initialise(int *argc, char **argv, void (*help)(void));
void shim_print_flags(void);
void shim_add_context(const char *key, const char *value);

/* `around` sets a run up, calls the benchmark, and tears it down. */
void shim_register(const lull_benchmark *benchmark,
                   void (*around)(const lull_benchmark *, lull_benchmark_run *));

/* Returns how many matched the filter. */
size_t shim_run(void);

LULL_END_DECLS

#endif
