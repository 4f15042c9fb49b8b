/* Forwarding in the header, for copying beside the mutators.
 *
 * A pause's workers claim an object before they copy it. Here others use the copy at once, so it is
 * made first and then published; each racer copies, and all but one throw theirs away. Nobody may
 * write to the original meanwhile, which a load barrier sees to. */
#ifndef LULL_KIT_FORWARDING_H
#define LULL_KIT_FORWARDING_H

#include <lull/kit/layout.h>
#include <lull/kit/scheduler.h>
#include <string.h>

/* Where the object is, by the header that was read from it. */
LULL_INLINE lull_ref lull_forwardee(lull_ref object, uint64_t header) {
    return header & LULL_HEADER_FORWARDED ? (lull_ref)(header - LULL_HEADER_FORWARDED) : object;
}

/* The same, as of now. Acquire: pairs with the swap below, so the copy is whole. */
LULL_INLINE lull_ref lull_resolve(lull_ref object) {
    return lull_forwardee(object, LULL_ACQUIRE(((lull_header *)object)->bits));
}

/* Copies an object of `bytes` into `room`, and returns the copy that counts. If that is another
 * thread's, `room` is the caller's again. Take `bytes` from a header that was not forwarded. */
LULL_INLINE lull_ref lull_copy_and_forward(lull_ref object, void *room, size_t bytes) {
    uint64_t header = LULL_ACQUIRE(((lull_header *)object)->bits);
    memcpy((char *)room + sizeof header, (char *)object + sizeof header, bytes - sizeof header);
    while (!(header & (LULL_HEADER_FORWARDED | LULL_HEADER_SELF_FORWARDED))) {
        lull_set_header(room, header);
        lull_interleave("forward");
        if (LULL_CAS(((lull_header *)object)->bits, header,
                     (uintptr_t)room + LULL_HEADER_FORWARDED))
            return room;
    }
    return lull_forwardee(object, header);
}

#endif
