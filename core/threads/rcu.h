/* The one wrapper of liburcu. ThreadSanitizer cannot see its ordering, so it is told here. */
#ifndef LULL_CORE_RCU_H
#define LULL_CORE_RCU_H

#include <lull/kit/base.h>
#include <urcu/urcu-bp.h>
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

/* This flavour needs no quiescent states: a grace period waits only for threads that are inside a
 * read section. Those are short and never block, so no heap's threads can hold up another's. */
LULL_INLINE void rcu_begin_reading(void) { urcu_bp_read_lock(); }

LULL_INLINE void rcu_end_reading(void *registry) {
    HAPPENS_BEFORE(registry);
    urcu_bp_read_unlock();
}

/* Never in a pause, and never on a thread that is attached. */
LULL_INLINE void rcu_await_readers(void *registry) {
    urcu_bp_synchronize_rcu();
    HAPPENS_AFTER(registry);
}

/* Without these, a child's grace period would wait for the parent's readers, and for its locks. */
LULL_INLINE void rcu_before_fork(void) { urcu_bp_before_fork(); }
LULL_INLINE void rcu_after_fork_in_parent(void) { urcu_bp_after_fork_parent(); }
LULL_INLINE void rcu_after_fork_in_child(void) { urcu_bp_after_fork_child(); }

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

/* One caller at a time. */
LULL_INLINE void *wait_free_pop(lull_queue_ends *ends) {
    void *element = __cds_wfcq_dequeue_nonblocking(__cds_wfcq_head_cast(&ends->head), &ends->tail);
    if (!element || element == CDS_WFCQ_WOULDBLOCK) return NULL;
    HAPPENS_AFTER(element);
    return element;
}

#endif
