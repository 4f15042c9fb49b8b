/* Whole tables of options. */
#include "platform/platform.h"
#include <ctype.h>
#include <string.h>

static bool is_option_name(const char *name) {
    return islower((unsigned char)*name) &&
           !name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-")];
}

static bool has_a_type_for_plug_ins(const lull_option *row) {
    if (row->type == LULL_OPTION_CHOICE || row->type == LULL_OPTION_POLICY)
        return row->choices && *row->choices;
    return (unsigned)row->type < LULL_OPTION_CHOICE || row->type == LULL_OPTION_REAL;
}

const char *lull_option_fault(const lull_option *table, const lull_option *row,
                              size_t state_bytes) {
    if (!is_option_name(row->name)) return "has a name that is not lower-case words and hyphens";
    if (lull_option_find(table, row->name) != row) return "has a name that is taken";
    if (!has_a_type_for_plug_ins(row) || !row->default_text)
        return "lacks a type, a default or its choices";
    if (row->offset % sizeof(uint64_t) || row->offset >= state_bytes / 8 * 8)
        return "is not at a uint64_t within state_bytes";
    uint64_t value;
    return lull_option_parse(row, row->default_text, &value, NULL)
               ? NULL
               : "has a default that it would refuse";
}

bool lull_options_store_defaults(const lull_option *table, void *values, lull_error *error) {
    for (const lull_option *option = table; option->name; option++)
        if (!lull_option_parse(option, option->default_text, lull_option_place(option, values),
                               error))
            return false;
    return true;
}
