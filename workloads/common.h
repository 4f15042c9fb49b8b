/* What the workloads share: random numbers, the checksum, and calls that end the run if they fail.
 */
#ifndef LULL_WORKLOADS_COMMON_H
#define LULL_WORKLOADS_COMMON_H

#include <lull/workload.h>
#include <string.h>

/* What below() can choose from. */
#define MAX_CHOICES UINT32_MAX

/* splitmix64. */
LULL_INLINE uint64_t draw(uint64_t *state) {
    uint64_t mixed = *state += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    return mixed ^ mixed >> 31;
}

LULL_INLINE size_t draw_below(uint64_t *state, size_t bound) {
    return (draw(state) >> 32) * bound >> 32;
}
LULL_INLINE uint64_t next_random(lull_instance *run) { return draw(&run->random_state); }
LULL_INLINE size_t below(lull_instance *run, size_t bound) {
    return draw_below(&run->random_state, bound);
}

LULL_INLINE uint64_t folded(uint64_t sum, uint64_t value) { return (sum ^ value) * 0x100000001b3; }

LULL_INLINE void fold(lull_instance *run, uint64_t value) {
    run->checksum = folded(run->checksum, value);
}

/* For the result of a call on the instance's mutator. */
LULL_INLINE void *or_give_up(lull_instance *run, void *result) {
    if (LULL_UNLIKELY(!result)) lull_give_up(run, lull_last_error(run->m));
    return result;
}

/* A workload's own check. */
LULL_INLINE void require(lull_instance *run, bool condition, const char *problem) {
    if (LULL_LIKELY(condition)) return;
    lull_error error;
    lull_fail(&error, LULL_CORRUPT, "the workload's check failed: %s", problem);
    lull_give_up(run, &error);
}

LULL_INLINE void *new_object(lull_instance *run, const lull_type *type) {
    return or_give_up(run, lull_alloc(run->m, type));
}

LULL_INLINE void *new_array(lull_instance *run, const lull_type *type, size_t length) {
    return or_give_up(run, lull_alloc_array(run->m, type, length));
}

/* A frame of one root. */
LULL_INLINE lull_root *hold(lull_instance *run, lull_ref value) {
    return or_give_up(run, lull_root_push(run->m, value));
}

LULL_INLINE void *let_go(lull_instance *run, lull_root *root) {
    lull_frame_pop(run->m, root);
    return lull_root_get(root);
}

/* Allocates while the references at `first` and, unless it is NULL, `second` must survive.
 * They are rooted only when the allocation may collect. */
LULL_INLINE void *new_keeping(lull_instance *run, const lull_type *type, lull_ref *first,
                              lull_ref *second) {
    void *fresh = lull_try_alloc(run->m, type);
    if (LULL_LIKELY(fresh)) return fresh;
    lull_root *held = hold(run, *first), *also_held = hold(run, second ? *second : NULL);
    fresh = new_object(run, type);
    if (second) *second = lull_root_get(also_held);
    *first = let_go(run, held);
    return fresh;
}

LULL_INLINE void *new_array_keeping(lull_instance *run, const lull_type *type, size_t length,
                                    lull_ref *kept) {
    void *fresh = lull_try_alloc_array(run->m, type, length);
    if (LULL_LIKELY(fresh)) return fresh;
    lull_root *held = hold(run, *kept);
    fresh = new_array(run, type, length);
    *kept = let_go(run, held);
    return fresh;
}

LULL_INLINE const lull_type *define(lull_instance *run, lull_type_spec spec) {
    lull_error error;
    const lull_type *type = lull_type_register(lull_heap_of(run->m), &spec, &error);
    if (!type) lull_give_up(run, &error);
    return type;
}

/* DEFINE(run, pair, offsetof(pair, left), offsetof(pair, right)) */
#define DEFINE(run, type, ...)                                                                     \
    define(run, (lull_type_spec){#type, sizeof(type), (const size_t[]){__VA_ARGS__},               \
                                 sizeof((const size_t[]){__VA_ARGS__}) / sizeof(size_t)})

static inline void start_finalizers(lull_instance *run) {
    lull_error error;
    if (!lull_start_finalizer_thread(lull_heap_of(run->m), &error)) lull_give_up(run, &error);
}

typedef struct blob {
    lull_array_header array;
    uint8_t bytes[];
} blob;

LULL_INLINE const lull_type *define_blob(lull_instance *run) {
    return define(run, (lull_type_spec){"blob", sizeof(blob), .elements = LULL_BYTE_ARRAY});
}

LULL_INLINE blob *new_blob(lull_instance *run, const lull_type *type, size_t length,
                           uint64_t fill) {
    blob *fresh = new_array(run, type, length);
    memset(fresh->bytes, (uint8_t)fill, length);
    return fresh;
}

LULL_INLINE uint64_t digest(const blob *data) {
    return data->array.length + data->bytes[0] + data->bytes[data->array.length - 1];
}

typedef struct table {
    lull_array_header array;
    lull_slot slots[];
} table;

LULL_INLINE const lull_type *define_table(lull_instance *run) {
    return define(run, (lull_type_spec){"table", sizeof(table), .elements = LULL_REF_ARRAY});
}

/* `root` holds a table. */
LULL_INLINE void *table_get(lull_instance *run, const lull_root *root, size_t index) {
    return lull_load(run->m, &((table *)lull_root_get(root))->slots[index]);
}

LULL_INLINE void table_set(lull_instance *run, const lull_root *root, size_t index,
                           lull_ref value) {
    table *all = lull_root_get(root);
    lull_store(run->m, all, &all->slots[index], value);
}

#endif
