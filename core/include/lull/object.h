/* The default model's objects and run-time types. A reference is the address of a header.
 *
 * An object is a C struct that starts with a lull_header, or with a lull_array_header if it ends
 * in an array. Its references are lull_slot fields; lull never reads its other fields. */
#ifndef LULL_OBJECT_H
#define LULL_OBJECT_H

#include <lull/error.h>
#include <lull/model.h>

LULL_BEGIN_DECLS

typedef struct lull_header {
    uint64_t bits;
} lull_header;

typedef struct lull_array_header {
    lull_header header;
    size_t length; /* Set by lull_alloc_array; never change it. */
} lull_array_header;

typedef enum lull_elements { LULL_NO_ARRAY, LULL_BYTE_ARRAY, LULL_REF_ARRAY } lull_elements;

typedef struct lull_type_spec {
    const char *name;
    size_t size;               /* Header and fixed fields. For an array, the offset of element 0. */
    const size_t *ref_offsets; /* Of each lull_slot among the fixed fields, in any order. */
    size_t ref_count;
    lull_elements elements;
} lull_type_spec;

/* Read-only. It is public so that allocation and tracing can be inlined. */
typedef struct lull_type {
    uint64_t header;          /* Of a new instance. */
    size_t min_bytes;         /* The size of an instance without elements. */
    uint32_t fixed_bytes;     /* The offset of element 0. */
    uint32_t element_bytes;   /* 0 without an array. */
    uint64_t near_refs;       /* Bit n: word n is a slot. */
    const uint32_t *far_refs; /* Word numbers of the slots from word 64 on. */
    uint32_t far_count;
    bool has_ref_array, has_refs;
    bool is_plain; /* It has no far slots, no array of them and no loader. */
    const char *name;
    struct lull_loader_record *loader; /* Or NULL. */
} __attribute__((aligned(64))) lull_type;

#define LULL_MAX_TYPES ((size_t)1 << 20)
#define LULL_MAX_FIXED_BYTES ((size_t)1 << 24)
#define LULL_MAX_ARRAY_LENGTH ((size_t)1 << 40)

/* Copies `spec`. Any thread may call it at any time. The type lives as long as the heap;
 * see <lull/loaders.h> for those that do not. */
const lull_type *lull_type_register(lull_heap *heap, const lull_type_spec *spec, lull_error *error);

/* Of an object: not of NULL or an immediate. */
const lull_type *lull_type_of(const lull_mutator *m, lull_ref object);

/* Whether `ref` is an object of that type: NULL and immediates are not. Not a safepoint. */
LULL_INLINE bool lull_has_type(lull_ref ref, const lull_type *type) {
    if (!lull_is_object(ref)) return false;
    /* Relaxed: the type, in bits 8 to 31, never changes. Another thread may be setting the hash. */
    uint64_t header = __atomic_load_n(&((lull_header *)ref)->bits, __ATOMIC_RELAXED);
    return (uint32_t)(header ^ type->header) <= UINT8_MAX;
}

/* Never 0, and the same for as long as the object lives. Not a safepoint. */
uint32_t lull_identity_hash(lull_mutator *m, lull_ref object);

LULL_END_DECLS

#endif
