/* Finding an option's value, and which options the user gave. */
#include "settings/settings.h"
#include <stdio.h>
#include <string.h>

typedef struct lull_mentions {
    lull_mention *newest;
    lull_error warning;
} lull_mentions;

/* The heap's, the collector's, and one for each policy. */
enum { OWNERS = 2 + LULL_POLICY_KINDS };

typedef struct owner {
    const lull_option *table;
    const void *values;
} owner;

static owner owner_at(const lull_heap *heap, unsigned index) {
    static const lull_option none[] = {{0}};
    if (index == 0) return (owner){lull_heap_options(), &heap->settings};
    if (index == 1) return (owner){lull_collector_options(heap->collector), heap->state};
    const lull_policy *policy = lull_policy_of(heap, index - 2);
    return (owner){policy ? lull_policy_options(policy) : none, lull_policy_state(heap, index - 2)};
}

static owner owner_of(const lull_heap *heap, const char *name) {
    unsigned index = 0;
    while (index + 1 < OWNERS && !lull_option_find(owner_at(heap, index).table, name)) index++;
    return owner_at(heap, index);
}

bool lull_settings_init(lull_heap *heap, lull_error *error) {
    return (heap->parts.mentions = lull_metadata_new(heap, sizeof(lull_mentions))) &&
           lull_options_store_defaults(lull_heap_options(), &heap->settings, error) &&
           lull_options_store_defaults(lull_collector_options(heap->collector), heap->state, error);
}

const lull_option *lull_setting_named(const lull_heap *heap, const char *name) {
    return lull_option_find(owner_of(heap, name).table, name);
}

void lull_settings_offer(const lull_heap *heap, lull_suggestion *suggestion) {
    for (unsigned index = 0; index < OWNERS; index++)
        for (const lull_option *option = owner_at(heap, index).table; option->name; option++)
            lull_suggestion_offer(suggestion, option->name);
}

uint64_t *lull_setting_place(const lull_heap *heap, const lull_option *option) {
    return lull_option_place(option, owner_of(heap, option->name).values);
}

uint64_t lull_heap_option(const lull_heap *heap, const lull_option *option) {
    return *lull_setting_place(heap, option);
}

const lull_mention *lull_newest_mention(const lull_heap *heap) {
    return heap->parts.mentions->newest;
}

lull_error *lull_warning_of(const lull_heap *heap) { return &heap->parts.mentions->warning; }

static lull_mention *given(const lull_heap *heap, const char *name) {
    lull_mention *each = heap->parts.mentions->newest;
    while (each && strcmp(each->option->name, name) != 0) each = each->next;
    return each;
}

const char *lull_option_given(const lull_heap *heap, const char *name) {
    const lull_mention *mention = given(heap, name);
    return mention ? mention->word.text : NULL;
}

static lull_text as_typed(const lull_heap *heap, const char *name) {
    const lull_option *option = lull_setting_named(heap, name);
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
    lull_error *warning = lull_warning_of(heap), before = *warning;
    if (given(heap, "pause-target"))
        lull_fail(warning, LULL_INVALID,
                  "%s only judges the pauses and does not shorten them: %s %s%s%s",
                  as_typed(heap, "pause-target").text, heap->collector->name, why,
                  before.status ? "; " : "", before.status ? before.message : "");
}

const char *lull_heap_warning(const lull_heap *heap) {
    const lull_error *warning = lull_warning_of(heap);
    return warning->status == LULL_OK ? NULL : warning->message;
}

bool lull_fail_unused(const lull_heap *heap, const lull_word *word, lull_error *error) {
    return lull_fail(error, LULL_INVALID, "%s: %s does not use this option", word->text,
                     heap->collector->name);
}

/* Any collector's pauses can be held against a target; and the others here are simply true. */
static bool may_go_unused(const lull_option *option, uint64_t value) {
    return strcmp(option->name, "pause-target") == 0 ||
           (strcmp(option->name, "workers") == 0 && (value == 1 || value == LULL_AUTO)) ||
           (strcmp(option->name, "policy") == 0 && value == LULL_POLICY_LULL);
}

bool lull_setting_give(lull_heap *heap, lull_mention mention, const char *text, lull_error *error) {
    const lull_option *option = mention.option;
    lull_option as_named = *option;
    if (mention.flag) as_named.name = mention.word.text;
    uint64_t value = 0, *place = lull_setting_place(heap, option);
    if (!lull_option_parse(&as_named, text, &value, error)) return false;
    if (!lull_collector_uses(heap->collector, option->name) && !may_go_unused(option, value))
        return lull_fail_unused(heap, &mention.word, error);
    lull_mention *entry = given(heap, option->name);
    if (entry && entry->flag != mention.flag && value != *place)
        return lull_fail(error, LULL_INVALID, "%.90s and %.90s contradict each other: both set %s",
                         entry->word.text, mention.word.text, option->name);
    mention.next = entry ? entry->next : heap->parts.mentions->newest;
    if (!entry && !(entry = lull_metadata_new(heap, sizeof *entry))) return false;
    if (!given(heap, option->name)) heap->parts.mentions->newest = entry;
    *entry = mention;
    /* The text must last as long as the heap. */
    if (value == (uintptr_t)text && lull_option_is_text(option))
        value = (uintptr_t)(strchr(entry->word.text, '=') + 1);
    *place = value;
    return true;
}
