/* JSON objects as tables of sums, for names that are only known once the files are read. */
#ifndef LULL_REPORT_TALLY_H
#define LULL_REPORT_TALLY_H

#include "tool/tool.h"
#include <jansson.h>

static inline double tally_of(const json_t *sums, const char *name) {
    return json_number_value(json_object_get(sums, name));
}

static inline void tally_add(json_t *sums, const char *name, double amount) {
    json_object_set_new(sums, name, must_have(json_real(tally_of(sums, name) + amount)));
}

/* The object under `name`, which is made if there is none. */
static inline json_t *member_of(json_t *object, const char *name) {
    if (!json_object_get(object, name)) json_object_set_new(object, name, json_object());
    return must_have(json_object_get(object, name));
}

#endif
