/* The one wrapper of liburcu. ThreadSanitizer cannot see its ordering, so it is told here. lull
 * uses no flavour of RCU: each has state for the whole process, which a host may handle at a fork.
 */
#ifndef LULL_CORE_RCU_H
#define LULL_CORE_RCU_H

#include <lull/kit/base.h>
#include <urcu/wfcqueue.h>

#if defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define LULL_THREAD_SANITIZER
#endif
#endif
#if defined(__SANITIZE_THREAD__) || defined(LULL_THREAD_SANITIZER)
#include <sanitizer/tsan_interface.h>
#define HAPPENS_BEFORE(address) __tsan_release(address)
#define HAPPENS_AFTER(address) __tsan_acquire(address)
#else
#define HAPPENS_BEFORE(address) ((void)(address))
#define HAPPENS_AFTER(address) ((void)(address))
#endif

typedef struct lull_queue_ends {
    struct __cds_wfcq_head head;
    LULL_CACHE_ALIGNED struct cds_wfcq_tail tail;
} lull_queue_ends;

LULL_INLINE void wait_free_init(lull_queue_ends *ends) {
    __cds_wfcq_init(&ends->head, &ends->tail);
}

/* `element` starts with a pointer that the queue may use. */
LULL_INLINE void wait_free_push(lull_queue_ends *ends, void *element) {
    cds_wfcq_node_init(element);
    HAPPENS_BEFORE(element);
    cds_wfcq_enqueue(__cds_wfcq_head_cast(&ends->head), &ends->tail, element);
}

/* While nobody pushes: the elements, each of which starts with a pointer to the next or NULL. */
LULL_INLINE void *wait_free_first(lull_queue_ends *ends) {
    return __cds_wfcq_first_blocking(__cds_wfcq_head_cast(&ends->head), &ends->tail);
}

LULL_INLINE void *wait_free_take_all(lull_queue_ends *ends) {
    void *first = wait_free_first(ends);
    wait_free_init(ends);
    return first;
}

/* A hint, for any thread. */
LULL_INLINE bool wait_free_is_empty(lull_queue_ends *ends) {
    return cds_wfcq_empty(__cds_wfcq_head_cast(&ends->head), &ends->tail);
}

/* One caller at a time. */
LULL_INLINE void *wait_free_pop(lull_queue_ends *ends) {
    void *element = __cds_wfcq_dequeue_nonblocking(__cds_wfcq_head_cast(&ends->head), &ends->tail);
    if (!element || element == CDS_WFCQ_WOULDBLOCK) return NULL;
    HAPPENS_AFTER(element);
    __builtin_prefetch(LULL_GET(ends->head.node.next)); /* The next pop would miss, under a lock. */
    return element;
}

#endif
