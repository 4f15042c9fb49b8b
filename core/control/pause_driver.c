/* The driver of collectors whose collections, and cycles if they have any, begin in a pause. */
#include "control/control.h"

static void collect(lull_thread *thread, lull_collection collection, const char *cause) {
    lull_pause pause;
    lull_pause_begin(&pause, thread, cause);
    lull_collect_in(&pause, collection);
    lull_pause_end(&pause);
}

static void relieve_logs(lull_thread *thread) {
    lull_world_lock(thread);
    if (!lull_take_collection_request(thread)) {
        lull_world_unlock(thread->heap);
        return;
    }
    lull_pause pause;
    lull_pause_begin_locked(&pause, thread, "remembered-slots");
    lull_collect_in(&pause, LULL_COLLECT_YOUNG);
    lull_pause_end(&pause);
}

/* The heap is resized in pauses, and idle mutators bring none. */
static void shrink(lull_thread *leader) {
    lull_collect_because(leader, LULL_COLLECT_YOUNG, "shrinking");
}

const lull_driver lull_pause_driver = {
    .begins_in_pauses = true,
    .longest_target_ns = 10 * LULL_MILLISECOND,
    .collect = collect,
    .relieve_logs = relieve_logs,
    .shrink = shrink,
};
