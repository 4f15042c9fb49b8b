/* What a hosted model leaves out: types, loaders and reference objects are the default model's. */
#ifndef LULL_KIT_HOSTED_MODEL_H
#define LULL_KIT_HOSTED_MODEL_H

#include <lull/kit/base.h>

LULL_INLINE lull_layout lull_layout_of(const lull_type *types, uint64_t header) {
    (void)types;
    return lull_decode_header(header);
}

LULL_INLINE struct lull_loader_record *lull_loader_in(lull_layout layout) {
    (void)layout;
    return NULL;
}

LULL_INLINE bool lull_is_plain(lull_layout layout) {
    (void)layout;
    return false;
}

LULL_INLINE bool lull_is_notable(uint64_t header) { return lull_is_weak_vector(header); }

LULL_INLINE void lull_visit_far_fields(lull_layout layout, lull_ref object,
                                       lull_slot_visitor *visit, void *context) {
    (void)layout, (void)object, (void)visit, (void)context;
}

#endif
