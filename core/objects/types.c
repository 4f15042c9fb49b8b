/* The type registry. It only grows, in place, so that it is read without a lock. */
#include "heap/runtime.h"
#include <stdlib.h>
#include <string.h>

enum { NEAR_WORDS = 64 };

bool lull_types_init(runtime *rt) {
    rt->heap.types = rt->types =
        lull_table_new(&rt->heap, (LULL_MAX_TYPES + 1) * sizeof(lull_type));
    rt->type_count = 1; /* Zeroed memory is no object. */
    return rt->types;
}

static bool check_spec(const lull_type_spec *spec, lull_error *error) {
    if (!spec->name) return lull_fail(error, LULL_INVALID, "a type needs a name");
    if ((unsigned)spec->elements > LULL_REF_ARRAY)
        return lull_fail(error, LULL_INVALID, "type %s: unknown kind of elements", spec->name);
    size_t header = spec->elements ? sizeof(lull_array_header) : sizeof(lull_header);
    if (spec->size < header || spec->size > LULL_MAX_FIXED_BYTES)
        return lull_fail(error, LULL_INVALID,
                         "type %s: a size of %zu is not between its header's %zu and %zu bytes",
                         spec->name, spec->size, header, LULL_MAX_FIXED_BYTES);
    if (spec->elements == LULL_REF_ARRAY && spec->size % sizeof(lull_slot))
        return lull_fail(error, LULL_INVALID, "type %s: its elements at offset %zu are not aligned",
                         spec->name, spec->size);
    if (spec->ref_count > spec->size / sizeof(lull_slot) || (spec->ref_count && !spec->ref_offsets))
        return lull_fail(error, LULL_INVALID, "type %s: no room or no offsets for %zu references",
                         spec->name, spec->ref_count);
    for (size_t i = 0; i < spec->ref_count; i++) {
        size_t offset = spec->ref_offsets[i];
        if (offset % sizeof(lull_slot) || offset < header ||
            offset > spec->size - sizeof(lull_slot))
            return lull_fail(error, LULL_INVALID,
                             "type %s: offset %zu is not an aligned slot among its fixed fields",
                             spec->name, offset);
    }
    return true;
}

static int compare_words(const void *a, const void *b) {
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

/* `words` has room for every reference, and keeps the far ones. */
static bool describe_refs(lull_type *type, const lull_type_spec *spec, uint32_t *words,
                          lull_error *error) {
    for (size_t i = 0; i < spec->ref_count; i++)
        words[i] = (uint32_t)(spec->ref_offsets[i] / sizeof(lull_slot));
    qsort(words, spec->ref_count, sizeof *words, compare_words);
    for (size_t i = 0; i < spec->ref_count; i++) {
        /* A compaction would move such a reference twice. */
        if (i && words[i] == words[i - 1])
            return lull_fail(error, LULL_INVALID, "type %s: offset %zu is listed twice", spec->name,
                             words[i] * sizeof(lull_slot));
        if (words[i] < NEAR_WORDS)
            type->near_refs |= UINT64_C(1) << words[i];
        else if (!type->far_count++)
            type->far_refs = &words[i];
    }
    type->has_ref_array = spec->elements == LULL_REF_ARRAY;
    type->has_refs = spec->ref_count || type->has_ref_array;
    return true;
}

static const lull_type *publish(runtime *rt, lull_type *type, lull_error *error) {
    lull_type *entry = NULL;
    lull_lock_take(&rt->types_lock);
    if (rt->type_count <= LULL_MAX_TYPES) {
        type->header = (uint64_t)rt->type_count << LULL_HEADER_TYPE_SHIFT;
        entry = &rt->types[rt->type_count];
        *entry = *type;
        /* Pairs with the verifier's acquire. Others learn of a type through its instances. */
        LULL_RELEASE(rt->type_count, rt->type_count + 1);
    }
    lull_lock_drop(&rt->types_lock);
    if (!entry) lull_fail(error, LULL_INVALID, "a heap holds at most %zu types", LULL_MAX_TYPES);
    return entry;
}

const lull_type *lull_type_register(lull_heap *heap, const lull_type_spec *spec,
                                    lull_error *error) {
    if (!check_spec(spec, error)) return NULL;
    size_t name_bytes = strlen(spec->name) + 1;
    uint32_t *words = lull_metadata_new(heap, spec->ref_count * sizeof *words + name_bytes);
    if (!words) {
        lull_fail(error, LULL_SYSTEM, "type %s: no memory to describe it", spec->name);
        return NULL;
    }
    static const uint32_t element_bytes[] = {
        [LULL_NO_ARRAY] = 0, [LULL_BYTE_ARRAY] = 1, [LULL_REF_ARRAY] = sizeof(lull_slot)};
    size_t min_bytes = lull_max(lull_round_up(spec->size, 8), LULL_MIN_OBJECT_BYTES);
    lull_type type = {.min_bytes = min_bytes,
                      .fixed_bytes = (uint32_t)(spec->elements ? spec->size : min_bytes),
                      .element_bytes = element_bytes[spec->elements],
                      .name = memcpy(words + spec->ref_count, spec->name, name_bytes)};
    const lull_type *entry =
        describe_refs(&type, spec, words, error) ? publish(runtime_of(heap), &type, error) : NULL;
    if (!entry) lull_metadata_free(words);
    return entry;
}

const lull_type *lull_type_of(const lull_mutator *m, lull_ref object) {
    return lull_type_at(lull_heap_of(m), object);
}
