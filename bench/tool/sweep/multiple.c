#include "multiple.h"
#include <math.h>

enum { MAX_FACTOR = 1000 };

const char *const basis_keys[HEAP_BASES] = {"peak_live_bytes", "min_heap_bytes"};

static bool matches(const char *pattern, const char *text) {
    return g_regex_match_simple(pattern, text, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

heap_multiple multiple_in(const char *text) {
    if (!matches("(x|×|min)\\s*$", text)) return (heap_multiple){0};
    char *unit = NULL;
    double factor = g_ascii_strtod(text, &unit);
    if (!matches("^\\s*(x|×)\\s*(min)?\\s*$", unit) || !(factor > 0 && factor <= MAX_FACTOR))
        quit(EXIT_USAGE,
             "heap: '%s' is no multiple above 0 and up to %d, such as 2.5x of the live data or "
             "1.5xmin of the minimum heap",
             text, MAX_FACTOR);
    return (heap_multiple){factor, matches("min", unit) ? OF_MINIMUM_HEAP : OF_LIVE_DATA};
}

char *multiple_text(heap_multiple self) {
    return text_of("%.15gx%s", self.factor, self.basis == OF_MINIMUM_HEAP ? "min" : "");
}

uint64_t multiple_bytes(heap_multiple self, uint64_t basis_bytes) {
    double grains = ceil(self.factor * (double)basis_bytes / HEAP_GRAIN);
    return (uint64_t)fmax(grains, 1) * HEAP_GRAIN;
}
