/* The workloads that are real programs, and the stock collector that they may run on. */
#ifndef LULL_PROGRAM_SUITE_H
#define LULL_PROGRAM_SUITE_H

#include "tool/tool.h"

#define STOCK "stock"

typedef struct suite_program {
    const char *name, *summary;
    const char *packages; /* Debian's, without which it is not built. */
    const lull_option *options;
} suite_program;

/* Ends with a row that has no name. */
extern const suite_program suite[];

extern const lull_option input_options[], service_options[], stock_options[];

/* NULL if the suite has no such program. */
const suite_program *suite_find(const char *name);

/* The caller frees it. NULL if the program is not built. */
char *suite_path(const suite_program *program);

/* `collector` may be NULL. */
bool is_stock(const char *collector);

#endif
