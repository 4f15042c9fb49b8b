/* A map of the heap, from a sample of its blocks. */
#include "telemetry/telemetry.h"

static lull_cell cell_of(const lull_blocks *blocks, uint32_t index) {
    unsigned kind = lull_kind_of(blocks, index);
    if (kind & LULL_BLOCK_TAIL) kind = lull_kind_of(blocks, blocks->table[index].head);
    if (kind & LULL_BLOCK_YOUNG) return LULL_CELL_YOUNG;
    if (kind & (LULL_BLOCK_TRACKED | LULL_BLOCK_CONDEMNED)) return LULL_CELL_CANDIDATE;
    return kind ? LULL_CELL_OLD : LULL_CELL_FREE;
}

void lull_record_map(const lull_pause *pause) {
    const lull_blocks *blocks = &pause->heap->blocks;
    uint64_t start_ns = pause->event.start_ns;
    lull_event event = {
        LULL_EVENT_MAP,
        pause->leader->id,
        "map",
        NULL,
        start_ns,
        lull_now_ns() - start_ns,
        .map = {blocks->extent, (uint32_t)lull_min(blocks->extent, LULL_MAP_CELLS)}};
    for (uint32_t cell = 0; cell < event.map.cells; cell++) {
        uint32_t index = (uint32_t)((uint64_t)cell * blocks->extent / event.map.cells);
        event.map.packed[cell / 4] |= (uint8_t)(cell_of(blocks, index) << cell % 4 * 2);
    }
    lull_event_record(pause->heap, &event);
}
