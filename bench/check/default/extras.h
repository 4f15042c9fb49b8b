/* What only the default model has: types, reference objects, tables, finalizers and loaders. */
#ifndef LULL_CHECK_EXTRAS_H
#define LULL_CHECK_EXTRAS_H

#include "check/dialect.h"

enum { WATCHES = 128, LOADERS = 16, STRINGS = 32 };

/* What the model knows of a reference object, which a global holds. */
typedef struct watch {
    lull_lock lock;
    lull_slot *global;
    unsigned kind; /* A lull_strength, or EPHEMERON. */
    shadow_ref referent, value;
    uint32_t life; /* The referent's, when the reference was made. */
    bool is_owed_to_queue, cleared_by_program;
} watch;

struct extras {
    const lull_type *types[SHAPES];
    watch watches[WATCHES];
    lull_slot *weak_table, *queue, *strings;
    lull_slot *loaders; /* Weak references to them. */
    lull_lock rescue_lock;
    bool rescues_no_more;
};

LULL_INLINE struct extras *extras_of(const client *self) { return self->model->extras; }

/* objects.c */
extern const lull_type_spec shape_specs[SHAPES];

/* references.c */
void refer_to(player *self, value subject);
void make_references(player *self);
void read_references(player *self);
void clear_reference(player *self);
void poll_queue(player *self);

/* Clears the soft references, unless the next marking must. */
void give_up_soft_references(const client *self);

/* Fails unless all of them, or all but the phantom ones, have been cleared and queued. */
void check_all_cleared(const client *self, bool phantoms_too);

/* tables.c */
void use_weak_table(player *self);
void intern(player *self);

/* A new weak reference to an interned string. A safepoint. */
lull_ref watch_a_string(const client *self);

/* finalizers.c */
void make_finalizable(player *self);
void run_finalizers(player *self);

/* loaders.c */
void instantiate(player *self);

/* An instance of some loader's type. A safepoint. */
value create_loaded(player *self);

/* Checks the way from an instance, or null, to its loader's static. */
void check_loader_of(const client *self, value instance);

#endif
