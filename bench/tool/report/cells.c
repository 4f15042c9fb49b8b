#include "cells.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void cell_map_start(cell_map *self, size_t count) {
    self->count = count;
    memset(self->now, 'f', count);
    memset(self->told, 'f', count);
}

void cell_map_apply(cell_map *self, const char *changes) {
    for (size_t next = 0; *changes; changes++, next++) {
        char *state;
        size_t number = strtoul(changes, &state, 10);
        if (state != changes) next = number;
        changes = state;
        if (!*state) return;
        if (next < self->count && strchr("fyoc", *state)) self->now[next] = *state;
    }
}

char *cell_map_take_changes(cell_map *self) {
    char text[MAX_CELLS + 32];
    size_t length = 0;
    for (size_t i = 0, next = 0; i < self->count && length < self->count; i++) {
        if (self->told[i] == self->now[i]) continue;
        if (i != next) length += (size_t)sprintf(text + length, "%zu", i);
        text[length++] = self->now[i];
        next = i + 1;
    }
    memcpy(self->told, self->now, self->count);
    return must_have(length < self->count ? strndup(text, length)
                                          : strndup(self->now, self->count));
}
