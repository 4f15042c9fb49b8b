/* Lists of nodes and of CPUs. hwloc's own parser takes "0-" and "1x", and any size. */
#include "platform/machine/machine.h"
#include <ctype.h>
#include <hwloc.h>
#include <limits.h>
#include <stdlib.h>

static bool read_number(const char **at, unsigned long *number) {
    if (!isdigit((unsigned char)**at)) return false;
    char *end;
    *number = strtoul(*at, &end, 10);
    *at = end;
    return true;
}

static bool read_range(const char **at, unsigned long *first, unsigned long *last) {
    if (!read_number(at, first)) return false;
    *last = *first;
    if (**at != '-') return true;
    ++*at;
    return read_number(at, last) && *last >= *first;
}

bool lull_numbers_parse(const char *option, const char *what, const char *text,
                        hwloc_const_bitmap_t allowed, hwloc_bitmap_t numbers, lull_error *error) {
    char choices[160];
    hwloc_bitmap_list_snprintf(choices, sizeof choices, allowed);
    hwloc_bitmap_zero(numbers);
    for (const char *at = text;; at++) {
        unsigned long first, last;
        if (!read_range(&at, &first, &last) || (*at && *at != ',' && *at != '+'))
            return lull_fail(error, LULL_INVALID,
                             "%s: '%.60s' is not a list such as 0-3,8; the allowed %ss are %s",
                             option, text, what, choices);
        for (; first <= last; first++) {
            if (first > INT_MAX || !hwloc_bitmap_isset(allowed, (unsigned)first))
                return lull_fail(error, LULL_INVALID,
                                 "%s: %s %lu does not exist or is not allowed; the allowed %ss "
                                 "are %s",
                                 option, what, first, what, choices);
            if (hwloc_bitmap_set(numbers, (unsigned)first)) return false;
        }
        if (!*at) return true;
    }
}
