/* A lock and a wake-up call that spin briefly and then sleep on a futex. Zeroed is ready. */
#ifndef LULL_KIT_SYNC_H
#define LULL_KIT_SYNC_H

#include <lull/kit/scheduler.h>

typedef struct lull_lock {
    uint32_t state;
} lull_lock;

/* The `contention` option reports a lock under the first `name` that it is taken with; NULL
 * hides it. */
bool lull_lock_try_as(lull_lock *lock, const char *name);
void lull_lock_take_as(lull_lock *lock, const char *name);
void lull_lock_drop(lull_lock *lock);

/* The same, with the file and the expression for a name. */
#define lull_lock_try(lock) lull_lock_try_as(lock, __FILE__ ": " #lock)
#define lull_lock_take(lock) lull_lock_take_as(lock, __FILE__ ": " #lock)

/* A waiter reads the signal, tests its condition, and only then waits for what it read to change:
 *
 *     for (uint32_t seen; seen = lull_signal_read(s), !condition;) lull_signal_wait(s, seen, 0);
 *
 * Whoever makes the condition true raises the signal afterwards. */
typedef struct lull_signal {
    uint32_t raised, sleepers;
} lull_signal;

uint32_t lull_signal_read(const lull_signal *signal);
void lull_signal_wait(lull_signal *signal, uint32_t seen, uint64_t spin_ns);
void lull_signal_wait_at_most(lull_signal *signal, uint32_t seen, uint64_t ns);
void lull_signal_raise(lull_signal *signal);
void lull_signal_raise_for(lull_signal *signal, unsigned sleepers);

/* One turn of a busy wait that keeps the core. */
void lull_spin(void);

/* One turn of a busy wait. `turns` starts at 0; a long wait gives the core away. */
void lull_relax(unsigned *turns);

void lull_yield(void);
void lull_sleep(uint64_t ns);

#endif
