#include "event_list.h"
#include "tool/tool.h"
#include <stdlib.h>

void event_list_add(event_list *list, const lull_event *event) {
    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 1024;
        list->events = must_have(reallocarray(list->events, list->capacity, sizeof *event));
    }
    list->events[list->count++] = *event;
}

static int by_start(const void *a, const void *b) {
    const lull_event *first = a, *second = b;
    if (first->start_ns != second->start_ns) return first->start_ns < second->start_ns ? -1 : 1;
    return (int)first->type - (int)second->type;
}

void event_list_sort(event_list *list) {
    if (list->count) qsort(list->events, list->count, sizeof *list->events, by_start);
}
