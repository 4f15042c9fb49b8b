#include "platform/lock_tallies.h"
#include <limits.h>
#include <linux/futex.h>
#include <lull/kit/sync.h>
#include <sched.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* The last two have the holder's generation added: see fork.c. */
enum { FREE, TAKEN, CONTENDED };
enum { SPINS = 200 };

__thread const lull_scheduler *lull_thread_scheduler;

/* Returns at once if `*word` is not `seen`, and may return for no reason. */
static void futex_wait(uint32_t *word, uint32_t seen) {
    if (lull_thread_scheduler)
        lull_thread_scheduler->wait_while(word, seen);
    else
        syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, seen, NULL, NULL, 0);
}

static void futex_wake(uint32_t *word, unsigned count) {
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, count, NULL, NULL, 0);
}

static struct timespec duration_of(uint64_t ns) {
    return (struct timespec){(time_t)(ns / 1000000000), (long)(ns % 1000000000)};
}

void lull_spin(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

void lull_yield(void) {
    if (lull_thread_scheduler)
        lull_thread_scheduler->give_way(0);
    else
        sched_yield();
}

void lull_relax(unsigned *turns) {
    if (!lull_thread_scheduler && ++*turns < SPINS)
        lull_spin();
    else
        lull_yield();
}

/* Each acquire of a lock's state pairs with the release in lull_lock_drop. */
LULL_INLINE bool try_to_take(lull_lock *lock) {
    lull_interleave("lock");
    uint32_t expected = FREE;
    return __atomic_compare_exchange_n(&lock->state, &expected, lull_generation + TAKEN, false,
                                       __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
}

/* Returns whether it had to wait. */
LULL_INLINE bool take(lull_lock *lock) {
    for (unsigned turns = 0; turns < SPINS; turns++, lull_spin())
        if (LULL_GET(lock->state) == FREE && try_to_take(lock)) return turns;
    while (__atomic_exchange_n(&lock->state, lull_generation + CONTENDED, __ATOMIC_ACQUIRE) >
           lull_generation)
        futex_wait(&lock->state, lull_generation + CONTENDED);
    return true;
}

bool lull_lock_try_as(lull_lock *lock, const char *name) {
    if (LULL_LIKELY(!lull_thread_tallies)) return try_to_take(lock);
    lull_tally_approach();
    if (!try_to_take(lock)) return false;
    lull_tally_take(lock, name, false);
    return true;
}

void lull_lock_take_as(lull_lock *lock, const char *name) {
    if (LULL_LIKELY(!lull_thread_tallies)) {
        take(lock);
        return;
    }
    lull_tally_approach();
    lull_tally_take(lock, name, take(lock));
}

void lull_lock_drop(lull_lock *lock) {
    if (LULL_UNLIKELY(lull_thread_tallies)) lull_tally_drop(lock);
    if (__atomic_exchange_n(&lock->state, FREE, __ATOMIC_RELEASE) % LULL_LOCK_STATES == CONTENDED)
        futex_wake(&lock->state, 1);
    lull_interleave("unlock");
}

/* A signal's accesses are sequentially consistent: either the waiter sees it raised, or the raiser
 * sees a sleeper. */
uint32_t lull_signal_read(const lull_signal *signal) {
    return __atomic_load_n(&signal->raised, __ATOMIC_SEQ_CST);
}

void lull_signal_wait(lull_signal *signal, uint32_t seen, uint64_t spin_ns) {
    lull_interleave("wait");
    for (uint64_t end = spin_ns ? lull_now_ns() + spin_ns : 0; end && lull_now_ns() < end;) {
        if (lull_signal_read(signal) != seen) return;
        lull_spin();
    }
    __atomic_fetch_add(&signal->sleepers, 1, __ATOMIC_SEQ_CST);
    if (lull_signal_read(signal) == seen) futex_wait(&signal->raised, seen);
    __atomic_fetch_sub(&signal->sleepers, 1, __ATOMIC_SEQ_CST);
}

void lull_signal_wait_at_most(lull_signal *signal, uint32_t seen, uint64_t ns) {
    if (lull_thread_scheduler) {
        lull_thread_scheduler->give_way(ns);
        return;
    }
    struct timespec time = duration_of(ns);
    __atomic_fetch_add(&signal->sleepers, 1, __ATOMIC_SEQ_CST);
    syscall(SYS_futex, &signal->raised, FUTEX_WAIT_PRIVATE, seen, &time, NULL, 0);
    __atomic_fetch_sub(&signal->sleepers, 1, __ATOMIC_SEQ_CST);
}

void lull_signal_raise_for(lull_signal *signal, unsigned sleepers) {
    __atomic_fetch_add(&signal->raised, 1, __ATOMIC_SEQ_CST);
    if (__atomic_load_n(&signal->sleepers, __ATOMIC_SEQ_CST)) futex_wake(&signal->raised, sleepers);
    lull_interleave("raise");
}

void lull_signal_raise(lull_signal *signal) { lull_signal_raise_for(signal, INT_MAX); }

void lull_sleep(uint64_t ns) {
    struct timespec time = duration_of(ns);
    if (lull_thread_scheduler)
        lull_thread_scheduler->give_way(ns);
    else
        nanosleep(&time, NULL);
}
