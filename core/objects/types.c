/* The type registry. Its entries never move, and one is reused only when no instance is left, so it
 * is read without a lock. */
#include "objects/types.h"
#include <stdlib.h>
#include <string.h>

enum { NEAR_WORDS = 64 };

#define TABLE_ENTRIES (LULL_MAX_TYPES + LULL_FIRST_HOST_TYPE)

/* What a type has outside the table. Its far slots and its name follow. */
typedef struct type_details {
    uint32_t previous; /* Of the same loader. */
    uint32_t words[];
} type_details;

typedef struct lull_type_table {
    lull_type *types;
    type_details **details;
    uint32_t count, first_free, in_use;
    lull_lock lock;
} type_table;

static bool register_built_in(lull_heap *heap) {
    static const size_t slots[] = {offsetof(lull_reference, referent),
                                   offsetof(lull_reference, value), offsetof(lull_reference, queue),
                                   offsetof(lull_reference, next)};
    static const lull_type_spec specs[LULL_FIRST_HOST_TYPE] = {
        [LULL_SOFT_TYPE] = {"lull.soft", offsetof(lull_reference, link), slots, 4},
        [LULL_WEAK_TYPE] = {"lull.weak", offsetof(lull_reference, link), slots, 4},
        [LULL_EPHEMERON_TYPE] = {"lull.ephemeron", sizeof(lull_reference), slots, 4},
        [LULL_FINAL_TYPE] = {"lull.finalizer", sizeof(lull_reference), slots, 4},
        [LULL_PHANTOM_TYPE] = {"lull.phantom", offsetof(lull_reference, word), slots, 4},
        [LULL_UNLOADER_TYPE] = {"lull.unloader", sizeof(lull_reference), slots, 4},
        [LULL_QUEUE_TYPE] = {"lull.queue", sizeof(lull_reference_queue), slots, 1},
        [LULL_TABLE_TYPE] = {"lull.table", sizeof(lull_table_object), slots, 2},
        [LULL_ENTRIES_TYPE] = {"lull.entries", sizeof(lull_array_header),
                               .elements = LULL_REF_ARRAY},
        [LULL_LOADER_TYPE] = {"lull.loader", sizeof(lull_loader_object),
                              .elements = LULL_REF_ARRAY},
        /* One byte more, for the NUL. */
        [LULL_STRING_TYPE] = {"lull.string", sizeof(lull_array_header) + 1,
                              .elements = LULL_BYTE_ARRAY}};
    for (size_t index = 1; index < LULL_FIRST_HOST_TYPE; index++)
        if (!lull_type_register(heap, &specs[index], NULL)) return false;
    return true;
}

bool lull_types_init(lull_heap *heap) {
    type_table *table = heap->parts.types = lull_metadata_new(heap, sizeof *table);
    if (!table) return false;
    heap->types = table->types = lull_table_new(heap, TABLE_ENTRIES * sizeof(lull_type));
    table->details = lull_table_new(heap, TABLE_ENTRIES * sizeof(type_details *));
    table->count = 1; /* Zeroed memory is no object. */
    return table->types && table->details && register_built_in(heap);
}

uint32_t lull_type_count(const lull_heap *heap) { return LULL_ACQUIRE(heap->parts.types->count); }

bool lull_is_type_index(const lull_heap *heap, uint32_t index) {
    return index && index < lull_type_count(heap) && heap->types[index].name;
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
    type->is_plain = !type->far_count && !type->has_ref_array && !type->loader;
    type->has_refs = spec->ref_count || type->has_ref_array;
    return true;
}

static const lull_type *publish(type_table *table, lull_type *type, type_details *details,
                                lull_error *error) {
    lull_lock_take(&table->lock);
    uint32_t index = table->first_free ? table->first_free : table->count;
    if (index < TABLE_ENTRIES) {
        table->first_free = table->types[index].far_count;
        type->header = (uint64_t)index << LULL_HEADER_TYPE_SHIFT;
        if (type->loader || lull_is_reference(type) || index == LULL_TABLE_TYPE)
            type->header |= LULL_HEADER_NOTABLE;
        table->types[index] = *type;
        LULL_ADD(table->in_use, 1);
        table->details[index] = details;
        if (type->loader) {
            details->previous = type->loader->last_type;
            type->loader->last_type = index;
        }
        /* Pairs with lull_type_count. Others learn of a type through its instances. */
        if (index == table->count) LULL_RELEASE(table->count, index + 1);
    }
    lull_lock_drop(&table->lock);
    if (index < TABLE_ENTRIES) return &table->types[index];
    lull_fail(error, LULL_INVALID, "a heap holds at most %zu types", LULL_MAX_TYPES);
    return NULL;
}

size_t lull_types_left(const lull_heap *heap) {
    return TABLE_ENTRIES - LULL_GET(heap->parts.types->in_use);
}

/* A free entry has no name, and its `far_count` is the next one's index. */
void lull_types_unload(lull_heap *heap, lull_loader_record *loader) {
    type_table *table = heap->parts.types;
    lull_lock_take(&table->lock);
    for (uint32_t index = loader->last_type, previous; index; index = previous) {
        previous = table->details[index]->previous;
        lull_metadata_free(table->details[index]);
        table->types[index] = (lull_type){.far_count = table->first_free};
        table->first_free = index;
        LULL_SUB(table->in_use, 1);
    }
    lull_lock_drop(&table->lock);
}

const lull_type *lull_type_register(lull_heap *heap, const lull_type_spec *spec,
                                    lull_error *error) {
    return lull_type_register_in(heap, NULL, spec, error);
}

const lull_type *lull_type_register_in(lull_heap *heap, lull_loader_record *loader,
                                       const lull_type_spec *spec, lull_error *error) {
    if (!check_spec(spec, error)) return NULL;
    size_t name_bytes = strlen(spec->name) + 1;
    size_t bytes = sizeof(type_details) + spec->ref_count * sizeof(uint32_t) + name_bytes;
    type_details *details = lull_metadata_new(heap, bytes);
    if (!details) {
        lull_fail(error, LULL_SYSTEM, "type %s: no memory to describe it", spec->name);
        return NULL;
    }
    static const uint32_t element_bytes[] = {
        [LULL_NO_ARRAY] = 0, [LULL_BYTE_ARRAY] = 1, [LULL_REF_ARRAY] = sizeof(lull_slot)};
    size_t min_bytes = lull_max(lull_round_up(spec->size, 8), LULL_MIN_OBJECT_BYTES);
    lull_type type = {.min_bytes = min_bytes,
                      .fixed_bytes = (uint32_t)(spec->elements ? spec->size : min_bytes),
                      .element_bytes = element_bytes[spec->elements],
                      .name = memcpy(details->words + spec->ref_count, spec->name, name_bytes),
                      .loader = loader};
    const lull_type *entry = describe_refs(&type, spec, details->words, error)
                                 ? publish(heap->parts.types, &type, details, error)
                                 : NULL;
    if (!entry) lull_metadata_free(details);
    if (entry && loader) {
        bytes = lull_round_up(bytes, 64) + sizeof *entry;
        LULL_ADD(loader->bytes, bytes);
        LULL_ADD(heap->references->loader_bytes, bytes);
    }
    return entry;
}

const lull_type *lull_type_of(const lull_mutator *m, lull_ref object) {
    return lull_type_at(((const lull_thread *)m)->heap, object);
}
