/* HotSpot's flags, which an option string may hold beside lull's own. */
#ifndef LULL_HOTSPOT_H
#define LULL_HOTSPOT_H

#include <lull/error.h>

LULL_BEGIN_DECLS

typedef enum lull_flag_form {
    LULL_FLAG_SIZE,      /* -XmxSIZE */
    LULL_FLAG_VALUE,     /* -XX:Name=VALUE */
    LULL_FLAG_SWITCH,    /* -XX:+Name or -XX:-Name */
    LULL_FLAG_INVERSE,   /* A switch that turns its option off. */
    LULL_FLAG_ALWAYS_ON, /* A switch that only needs the collector to have its option. */
    LULL_FLAG_COLLECTOR, /* A switch that the descriptors list. */
    LULL_FLAG_WORD,      /* -name */
    LULL_FLAG_PREFIX,    /* -nameTEXT */
} lull_flag_form;

typedef struct lull_hotspot_flag {
    const char *name;
    lull_flag_form form;
    const char *option;
    const char *only_with; /* NULL, or the flag of the one collector that has it. */
    const char *implies;   /* NULL, or a default that it changes. */
} lull_hotspot_flag;

/* Ends with a row that has no name. */
const lull_hotspot_flag *lull_hotspot_flags(void);

/* Whether lull knows the flag, and has nothing to set for it. */
LULL_INLINE bool lull_is_meaningless(const lull_hotspot_flag *flag) {
    return !flag->option && flag->form != LULL_FLAG_COLLECTOR;
}

/* Whether the word starts with -X, or is another of the JVM's that lull knows, such as -server. */
bool lull_is_hotspot_flag(const char *word);

/* The word's row, with the text of its option's value in `*value`; or NULL. */
const lull_hotspot_flag *lull_hotspot_parse(const char *word, const char **value,
                                            lull_error *error);

/* Whether an option string mentions the flag again: the last mention wins. */
bool lull_is_overruled(const lull_hotspot_flag *flag, const char *later_options);

/* The built-in collector that flags such as -XX:+UseSerialGC choose in an option string, or else
 * the one that lull_collector_find gives for `otherwise`. */
const lull_collector *lull_collector_for(const char *options, const char *otherwise,
                                         lull_error *error);

LULL_END_DECLS

#endif
