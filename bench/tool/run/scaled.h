/* lull run --heap=3x */
#ifndef LULL_TOOL_SCALED_H
#define LULL_TOOL_SCALED_H

/* command_run, after a heap that is given as a multiple has been measured as a sweep would. */
int command_run_scaled(int argc, char **argv);

#endif
