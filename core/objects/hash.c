#include <lull/kit/heap.h>

uint32_t lull_identity_hash(lull_mutator *m, lull_ref object) {
    uint64_t header = lull_header_of(object);
    while (!(header >> LULL_HEADER_HASH_SHIFT)) {
        uint64_t hashed = header | lull_random(&lull_thread_of(m)->hash_state)
                                       << LULL_HEADER_HASH_SHIFT;
        if (LULL_CAS(((lull_header *)object)->bits, header, hashed)) header = hashed;
    }
    return (uint32_t)(header >> LULL_HEADER_HASH_SHIFT);
}
