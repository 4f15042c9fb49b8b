/* `lull check`, on the tagged model. */
#include "check/dialect.h"
#include "tool/arguments/modules.h"
#include "tool/program/suite.h"
#include <argp.h>

const char check_command[] = "check-tagged";

/* The tool's parser also serves commands that run workloads and programs. Here there are none. */
const lull_workload *const lull_general_workloads[] = {NULL};

const lull_workload *load_workload(const char *path, lull_error *error) {
    lull_fail(error, LULL_INVALID, "%s: no workload runs on this object model", path);
    return NULL;
}

bool is_stock(const char *collector) {
    (void)collector;
    return false;
}

int main(int argc, char **argv) {
    argp_err_exit_status = EXIT_USAGE;
    return command_check(argc, argv);
}
