/* All that the check needs to know of an object model and of its host. A program links one dialect:
 * default/ is that of `lull check`. */
#ifndef LULL_CHECK_DIALECT_H
#define LULL_CHECK_DIALECT_H

#include "player.h"

/* What a user types to run this check. */
extern const char check_command[];

/* Objects. `length` counts a vector's slots or a blob's bytes. */
size_t bytes_for(const client *self, shape form, uint32_t length);

/* Zeroed but for its header, and `length_or_decoy` if it has a length; or NULL. A safepoint. */
object *allocate(const client *self, shape form, uint32_t length);
lull_slot *slot_in(object *holder, shape form, uint32_t index);

/* The first store into the thread's newest object. */
void initialise(const client *self, lull_ref holder, lull_slot *slot, lull_ref content);

/* The part of a header that is the same all through an object's life. */
uint64_t lasting_bits(uint64_t header);
uint32_t identity_hash(const client *self, lull_ref ref);

/* Threads, each with a stack of roots. None of these calls but the poll is a safepoint. */
void after_attaching(const client *self);
void before_detaching(const client *self);
bool stays_attached(const client *self); /* Until the end of its play. */
void poll_if_asked(const client *self);
lull_root *push_roots(const client *self, uint32_t count);
void pop_roots(const client *self, lull_root *first);
void set_root(const client *self, lull_root *root, lull_ref ref);

/* The extras: weak references, ephemerons, finalizers and whatever else the model has. The table
 * ends with a zeroed operation. */
extern const operation own_operations[];

/* What died before the request is gone after it, whatever the other threads do. */
void collect_fully(player *self);

/* The value of an object that has a `table_user`. */
value read_table(const client *self, value key);

/* The steps of a round, in their order. No mutator is attached for the first. */
void set_up_heap(model *shadow);
void set_up_extras(const client *self);
void begin_watching(const client *self);
void begin_play(const client *self, game *played, uint64_t random);
void check_extras(const client *self);
void stop_rescuing(const client *self);

/* With the graph dropped: sees that all is cleared and finalized, and drops the extras too. */
void end_extras(const client *self);

#endif
