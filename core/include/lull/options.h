/* Tables of options. One row gives an option's parser, default, range and help. */
#ifndef LULL_OPTIONS_H
#define LULL_OPTIONS_H

#include <lull/error.h>

LULL_BEGIN_DECLS

typedef enum lull_option_type {
    LULL_OPTION_FLAG,    /* 0 or 1: on, off, true, false, yes, no, 1, 0. No text at all is on. */
    LULL_OPTION_COUNT,   /* A whole number: 500000, 500_000, 5e5, 500k, 0x7a120. */
    LULL_OPTION_PERCENT, /* A whole number: 70, 70%. */
    LULL_OPTION_SIZE,    /* Bytes: 4096, 512m, 1.5G, 64MiB. Units are powers of 1024. */
    LULL_OPTION_TIME,    /* Nanoseconds: 500us, 2ms, 0.1s. A bare number is milliseconds. */
    LULL_OPTION_CHOICE,  /* An index into `choices`. */
    LULL_OPTION_PATH,    /* A file to read, or "none": see lull_option_path. For workloads only. */
    LULL_OPTION_TEXT,    /* For its owner to parse. lull_option_path gives it. */
    LULL_OPTION_REAL,    /* A double, from `low` to `high`: 0.25, 1e-3. See LULL_REAL_OPTION. */
    LULL_OPTION_POLICY,  /* One of `choices`, or a module's path, as text. See <lull/policy.h>. */
} lull_option_type;

/* A table ends with a row that has no name. */
typedef struct lull_option {
    const char *name;
    lull_option_type type;
    size_t offset; /* Of the uint64_t that takes the value, in the table owner's struct. */
    const char *default_text;
    uint64_t min, max;
    const char *help;
    const char *const *choices; /* Ends with NULL. */
    bool takes_auto;            /* Though that is not its default. */
    double low, high;           /* In place of `min` and `max`, for a real number. */
} lull_option;

/* The row for a `double` at `offset`. */
#define LULL_REAL_OPTION(name, offset, default_text, low, high, help)                              \
    { name, LULL_OPTION_REAL, offset, default_text, 0, 0, help, NULL, false, low, high }

/* The value of an option that is "auto". */
#define LULL_AUTO UINT64_MAX

/* Where the option's value is, in its table owner's struct. */
LULL_INLINE uint64_t *lull_option_place(const lull_option *option, const void *values) {
    return (uint64_t *)((uintptr_t)values + option->offset);
}

/* The value of a path option: the very text that was parsed, or NULL for "none". */
LULL_INLINE const char *lull_option_path(uint64_t value) { return (const char *)(uintptr_t)value; }

/* Whether the option's value is such a text. */
LULL_INLINE bool lull_option_is_text(const lull_option *option) {
    return option->type == LULL_OPTION_PATH || option->type == LULL_OPTION_TEXT ||
           option->type == LULL_OPTION_POLICY;
}

/* The value of a real option, whose bits it has. */
LULL_INLINE double lull_option_real(uint64_t value) {
    double real;
    __builtin_memcpy(&real, &value, sizeof real);
    return real;
}

/* A short text, returned by value so that it can be an argument of printf. */
typedef struct lull_text {
    char text[96];
} lull_text;

/* Ignores case and surrounding white space. */
bool lull_option_parse(const lull_option *option, const char *text, uint64_t *value,
                       lull_error *error);

/* Exact: it parses back to `value`. A path or a text may be cut short. */
lull_text lull_option_format(const lull_option *option, uint64_t value);

/* "64K to 1T", or "value, random, oldest". */
lull_text lull_option_range(const lull_option *option);

/* Rounded for people: "1.5 GiB", "310 us". */
lull_text lull_format_size(uint64_t bytes);
lull_text lull_format_time(uint64_t ns);

/* NULL if the table has no such row. */
const lull_option *lull_option_find(const lull_option *table, const char *name);

/* Whether two names are the same but for case, surrounding white space, and '_' for '-'. */
bool lull_names_match(const char *typed, const char *name);

/* Finds the name nearest to a mistyped one. Start with {.typed = ...}, and offer each name. */
typedef struct lull_suggestion {
    const char *typed, *nearest;
    size_t distance;
} lull_suggestion;

/* Keeps `name` as `nearest` if no name offered before was as near to what was typed. */
void lull_suggestion_offer(lull_suggestion *suggestion, const char *name);

/* Fails with "unknown WHAT 'typed'; did you mean 'nearest'?". */
bool lull_fail_unknown(lull_error *error, const char *what, const lull_suggestion *suggestion);

LULL_END_DECLS

#endif
