/* The commands, and how they end. */
#ifndef LULL_TOOL_H
#define LULL_TOOL_H

#include <lull/workload.h>

enum { EXIT_SYSTEM = 1, EXIT_USAGE = 2, EXIT_OUT_OF_MEMORY = 3, EXIT_CORRUPT = 4 };
enum { EXIT_BY_SIGNAL = 128 };

/* Each gets the arguments from its own name on, and returns the exit status. */
int command_run(int argc, char **argv);
int command_list(int argc, char **argv);
int command_check(int argc, char **argv);
int command_new(int argc, char **argv);
int command_minheap(int argc, char **argv);
int command_maxrate(int argc, char **argv);
int command_sweep(int argc, char **argv);
int command_report(int argc, char **argv);
int command_topology(int argc, char **argv);

/* command_run, if its arguments name a program. */
int run_program(int argc, char **argv, char **ignored_flags);

/* Prints the message and exits with the status that belongs to it, whatever other threads do. */
_Noreturn void die(const lull_error *error);

/* The same, with `explain` called after the message. */
_Noreturn void die_explaining(const lull_error *error, void (*explain)(void *), void *context);

/* Has die() call this once, first. Set it before other threads start. */
void before_dying(void (*last_act)(void *), void *context);

/* Zeroed, and aligned to a cache line. Dies if there is no memory. */
void *must_allocate(size_t bytes);

/* Dies if `memory` is NULL. */
void *must_have(void *memory);

/* The caller frees it. */
char *text_of(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Puts the home folder for a "~" that begins the text, or an item of a list. The caller frees it.
 */
char *with_home_folder(const char *text);

/* Whether a word of a command line starts an option, which a negative number does not. */
bool starts_an_option(const char *word);

/* With '?' for each control character, so that a name cannot command the terminal. */
void print_plain(const char *text, FILE *out);

/* Quoted if need be, so that a shell reads it as one word and nothing else. */
void print_for_shell(const char *word);

#endif
