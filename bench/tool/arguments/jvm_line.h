/* A JVM's command line, pasted into `lull run`: its logs, and the flags that mean nothing here. */
#ifndef LULL_TOOL_JVM_LINE_H
#define LULL_TOOL_JVM_LINE_H

#include <glib.h>

typedef struct jvm_line {
    GStrv words;   /* With lull's options for the logs, and without the ignored flags. */
    GStrv ignored; /* As typed. */
} jvm_line;

/* It leaves alone what follows "--", and any flag that lull does not know. */
jvm_line jvm_line_translate(char **words);

/* Names the ignored flags, if there are any, in one line on standard error. */
void jvm_line_warn(const jvm_line *self);

void jvm_line_clear(jvm_line *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(jvm_line, jvm_line_clear)

#endif
