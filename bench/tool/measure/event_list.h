#ifndef LULL_TOOL_EVENT_LIST_H
#define LULL_TOOL_EVENT_LIST_H

#include <lull/telemetry.h>

/* Zeroed is empty. The owner frees `events`. */
typedef struct event_list {
    lull_event *events;
    size_t count, capacity;
} event_list;

void event_list_add(event_list *list, const lull_event *event);

/* By their start. A pause comes before the regions and the map that belong to it. */
void event_list_sort(event_list *list);

#endif
