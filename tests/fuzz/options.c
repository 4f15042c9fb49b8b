/* Sizes, times and counts, HotSpot's flags, and whole option strings. */
#include "fuzz.h"
#include <glib.h>
#include <lull/lull.h>

static void check_refusal(const lull_error *error) {
    g_assert(error->status != LULL_OK && *error->message);
}

/* What is accepted is in range, and is printed so that it parses to the same. */
static void parse_as_each(const lull_option *table, const char *text) {
    for (const lull_option *option = table; option->name; option++) {
        lull_error error = {LULL_OK};
        uint64_t value = 0, again = 0;
        if (!lull_option_parse(option, text, &value, &error)) {
            check_refusal(&error);
            continue;
        }
        if (option->type > LULL_OPTION_TIME || option->type == LULL_OPTION_FLAG) continue;
        g_assert(value == LULL_AUTO || (value >= option->min && value <= option->max));
        g_assert(lull_option_parse(option, lull_option_format(option, value).text, &again, NULL) &&
                 again == value);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = g_strndup((const char *)data, size);
    const char *options = text ? text : "";
    lull_error error = {LULL_OK};
    const lull_collector *collector = lull_collector_for(options, "cms", &error);
    parse_as_each(lull_heap_options(), options);
    if (collector) parse_as_each(lull_collector_options(collector), options);
    /* The last word is always refused, so that every other is parsed and no heap is made. */
    g_autofree char *doomed = g_strconcat(options, " no-such-option", NULL);
    g_assert(!lull_heap_create(collector, doomed, &error));
    check_refusal(&error);
    return 0;
}
