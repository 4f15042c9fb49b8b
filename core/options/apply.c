/* The option string of lull_heap_create. */
#include "heap/runtime.h"
#include <ctype.h>
#include <lull/hotspot.h>
#include <lull/kit/options.h>
#include <stdio.h>
#include <string.h>

typedef struct given_option {
    struct given_option *next;
    const lull_option *option;
    const lull_hotspot_flag *flag; /* If it was given by one. */
    lull_word word;
} given_option;

static const char separators[] = " \t\r\n,";

/* No name starts with a digit, so a comma before one is inside a list. Two flags have lists too. */
static bool ends_word(const char *start, const char *at) {
    if (*at != ',') return strchr(separators, *at);
    return !isdigit((unsigned char)at[1]) && strncmp(start, "-Xlog:", 6) != 0 &&
           strncmp(start, "-D", 2) != 0;
}

bool lull_next_word(const char **text, lull_word *word) {
    if (!*text) return false;
    *text += strspn(*text, separators);
    const char *start = *text, *at = start;
    *word = (lull_word){0};
    for (char quote = 0; *at && (quote || !ends_word(start, at)); at++) {
        if (quote ? *at == quote : *at == '"' || *at == '\'') {
            quote = (char)(quote ? 0 : *at);
            continue;
        }
        if (!quote && *at == '\\' && at[1]) at++;
        if (++word->length < sizeof word->text) word->text[word->length - 1] = *at;
    }
    *text = at;
    return at > start;
}

bool lull_has_word(const char *words, const char *name) {
    for (lull_word word; lull_next_word(&words, &word);)
        if (strcmp(word.text, name) == 0) return true;
    return false;
}

static const lull_option *find(const lull_heap *heap, const char *name) {
    const lull_option *option = lull_option_find(lull_heap_options(), name);
    return option ? option : lull_option_find(lull_collector_options(heap->collector), name);
}

static uint64_t *place_of(const lull_heap *heap, const lull_option *option) {
    bool is_heaps = lull_option_find(lull_heap_options(), option->name) == option;
    return lull_option_place(option, is_heaps ? (const void *)&heap->settings : heap->state);
}

uint64_t lull_heap_option(const lull_heap *heap, const lull_option *option) {
    return *place_of(heap, option);
}

static given_option *given(const lull_heap *heap, const char *name) {
    given_option *each = runtime_of(heap)->given;
    while (each && strcmp(each->option->name, name) != 0) each = each->next;
    return each;
}

const char *lull_option_given(const lull_heap *heap, const char *name) {
    const given_option *mention = given(heap, name);
    return mention ? mention->word.text : NULL;
}

static lull_text as_typed(const lull_heap *heap, const char *name) {
    const lull_option *option = find(heap, name);
    lull_text text;
    if (given(heap, name))
        snprintf(text.text, sizeof text.text, "%.90s", lull_option_given(heap, name));
    else
        snprintf(text.text, sizeof text.text, "%s=%.40s", name,
                 lull_option_format(option, lull_heap_option(heap, option)).text);
    return text;
}

bool lull_fail_contradiction(const lull_heap *heap, const char *first, const char *second,
                             const char *why, lull_error *error) {
    return lull_fail(error, LULL_INVALID, "%s and %s contradict each other: %s",
                     as_typed(heap, first).text, as_typed(heap, second).text, why);
}

void lull_ignore_pause_target(lull_heap *heap, const char *why) {
    lull_error *warning = &runtime_of(heap)->warning, before = *warning;
    if (given(heap, "pause-target"))
        lull_fail(warning, LULL_INVALID,
                  "%s only judges the pauses and does not shorten them: %s %s%s%s",
                  as_typed(heap, "pause-target").text, heap->collector->name, why,
                  before.status ? "; " : "", before.status ? before.message : "");
}

const char *lull_heap_warning(const lull_heap *heap) {
    const lull_error *warning = &runtime_of(heap)->warning;
    return warning->status == LULL_OK ? NULL : warning->message;
}

bool lull_collector_uses(const lull_collector *collector, const char *option) {
    if (strcmp(option, "policy") == 0) return collector->hotspot_defaults;
    return !lull_has_word(collector->unused_options, option);
}

static bool fail_unused(const lull_heap *heap, const lull_word *word, lull_error *error) {
    return lull_fail(error, LULL_INVALID, "%s: %s does not use this option", word->text,
                     heap->collector->name);
}

/* Any collector's pauses can be held against a target; and the others here are simply true. */
static bool may_go_unused(const lull_option *option, uint64_t value) {
    return strcmp(option->name, "pause-target") == 0 ||
           (strcmp(option->name, "workers") == 0 && (value == 1 || value == LULL_AUTO)) ||
           (strcmp(option->name, "policy") == 0 && value == LULL_POLICY_LULL);
}

/* The last mention wins, but not over another name for the same option. */
static bool give(lull_heap *heap, given_option mention, const char *text, lull_error *error) {
    const lull_option *option = mention.option;
    lull_option as_named = *option;
    if (mention.flag) as_named.name = mention.word.text;
    uint64_t value = 0, *place = place_of(heap, option);
    if (!lull_option_parse(&as_named, text, &value, error)) return false;
    if (!lull_collector_uses(heap->collector, option->name) && !may_go_unused(option, value))
        return fail_unused(heap, &mention.word, error);
    given_option *entry = given(heap, option->name);
    if (entry && entry->flag != mention.flag && value != *place)
        return lull_fail(error, LULL_INVALID, "%.90s and %.90s contradict each other: both set %s",
                         entry->word.text, mention.word.text, option->name);
    mention.next = entry ? entry->next : runtime_of(heap)->given;
    if (!entry && !(entry = lull_metadata_new(heap, sizeof *entry))) return false;
    if (!given(heap, option->name)) runtime_of(heap)->given = entry;
    *entry = mention;
    /* The text must last as long as the heap. */
    if (option->type == LULL_OPTION_TEXT) value = (uintptr_t)(strchr(entry->word.text, '=') + 1);
    *place = value;
    return true;
}

static void warn_of_meaningless(lull_heap *heap, const lull_word *word) {
    lull_error *warning = &runtime_of(heap)->warning, before = *warning;
    lull_fail(warning, LULL_INVALID, "%s %.60s",
              before.status ? before.message : "these flags have no meaning here:", word->text);
}

static bool apply_flag(lull_heap *heap, const lull_word *word, const char *later,
                       lull_error *error) {
    const lull_collector *collector = heap->collector;
    const char *value = NULL;
    const lull_hotspot_flag *flag = lull_hotspot_parse(word->text, &value, error);
    if (!flag) return false;
    if (lull_is_meaningless(flag)) {
        warn_of_meaningless(heap, word);
        return true;
    }
    if (flag->form == LULL_FLAG_COLLECTOR)
        return lull_is_overruled(flag, later) ||
               lull_has_word(collector->hotspot_flags, flag->name) == (strcmp(value, "on") == 0) ||
               lull_fail(error, LULL_INVALID, "%s contradicts the choice of the collector %s",
                         word->text, collector->name);
    const lull_option *option = find(heap, flag->option);
    if (!option || (flag->only_with && !lull_has_word(collector->hotspot_flags, flag->only_with)))
        return fail_unused(heap, word, error);
    return flag->form == LULL_FLAG_ALWAYS_ON ||
           give(heap, (given_option){NULL, option, flag, *word}, value, error);
}

static void offer_names(lull_suggestion *suggestion, const lull_option *table) {
    for (; table->name; table++) lull_suggestion_offer(suggestion, table->name);
}

/* Cuts "--name=value" in two. */
static const lull_option *option_in(const lull_heap *heap, lull_word *word, char **value,
                                    lull_error *error) {
    *value = word->text + strspn(word->text, "-");
    lull_suggestion suggestion = {.typed = strsep(value, "=")};
    const lull_option *option = find(heap, suggestion.typed);
    if (option) return option;
    offer_names(&suggestion, lull_heap_options());
    offer_names(&suggestion, lull_collector_options(heap->collector));
    lull_fail_unknown(error, "option", &suggestion);
    return NULL;
}

static bool apply_word(lull_heap *heap, const lull_word *word, const char *later,
                       lull_error *error) {
    if (word->length >= sizeof word->text)
        return lull_fail(error, LULL_INVALID, "the option '%.40s...' is over %zu characters",
                         word->text, sizeof word->text - 1);
    if (lull_is_hotspot_flag(word->text)) return apply_flag(heap, word, later, error);
    lull_word parts = *word;
    char *value = NULL;
    const lull_option *option = option_in(heap, &parts, &value, error);
    return option && give(heap, (given_option){NULL, option, NULL, *word}, value, error);
}

static bool change_defaults(lull_heap *heap, const char *text, lull_error *error) {
    for (lull_word word; lull_next_word(&text, &word);) {
        char *value = NULL;
        const lull_option *option = option_in(heap, &word, &value, error);
        if (option && option->type == LULL_OPTION_TEXT)
            return lull_fail(error, LULL_INVALID, "%s cannot have another default", option->name);
        if (!option || (!given(heap, option->name) &&
                        !lull_option_parse(option, value, place_of(heap, option), error)))
            return false;
    }
    return true;
}

static bool store_defaults(const lull_option *table, void *values, lull_error *error) {
    for (const lull_option *option = table; option->name; option++)
        if (!lull_option_parse(option, option->default_text, lull_option_place(option, values),
                               error))
            return false;
    return true;
}

bool lull_options_apply(lull_heap *heap, const char *text, lull_error *error) {
    if (!store_defaults(lull_heap_options(), &heap->settings, error) ||
        !store_defaults(lull_collector_options(heap->collector), heap->state, error))
        return false;
    for (lull_word word; lull_next_word(&text, &word);)
        if (!apply_word(heap, &word, text, error)) return false;
    for (const given_option *each = runtime_of(heap)->given; each; each = each->next)
        if (each->flag && (each->flag->form == LULL_FLAG_VALUE || *place_of(heap, each->option)) &&
            !change_defaults(heap, each->flag->implies, error))
            return false;
    return heap->settings.policy == LULL_POLICY_LULL ||
           change_defaults(heap, heap->collector->hotspot_defaults, error);
}
