/* After fork, the parent goes on. The child can read the heap, gets an error where it would need
 * the heap's threads, and can have a heap of its own. */
#include "platform/rcu.h"
#include "support/shapes.h"
#include "threads/safepoints.h"
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <urcu/urcu-bp.h>

enum { HANG_SECONDS = 60, NODES = 1000 };

/* ThreadSanitizer forbids threads after a fork, and qemu-user fails on them. */
#if defined(__SANITIZE_THREAD__) || defined(LULL_THREAD_SANITIZER) || defined(EMULATED)
enum { CHILD_MAY_HAVE_THREADS = false };
#else
enum { CHILD_MAY_HAVE_THREADS = true };
#endif

static void assert_child_succeeds(scene *s, void (*run)(scene *s)) {
    pid_t child = fork();
    assert_int_not_equal(child, -1);
    if (!child) {
        setenv("CMOCKA_TEST_ABORT", "1", true); /* Or a failure would go on to the next test. */
        run(s);
        _exit(0);
    }
    int status = 0;
    /* An alarm would not do: liburcu blocks signals while it waits. */
    for (unsigned naps = 0; waitpid(child, &status, WNOHANG) != child; naps++) {
        if (naps == HANG_SECONDS * 1000) kill(child, SIGKILL);
        lull_sleep(LULL_MILLISECOND);
    }
    assert_int_equal(status, 0);
}

static void assert_blames_fork(lull_error *error) {
    assert_int_equal(error->status, LULL_INVALID);
    assert_non_null(strstr(error->message, "fork"));
    *error = (lull_error){LULL_OK};
}

static void assert_refused(scene *s, bool succeeded) {
    assert_false(succeeded);
    assert_blames_fork(&lull_thread_of(s->m)->error);
}

static void use_own_heap(const scene *inherited) {
    scene *s = scene_open_with(inherited->heap->collector, "");
    assert_true(list_grow(s, KEPT, NODES));
    collect(s, IN_CYCLE);
    assert_list(s, KEPT, NODES);
    scene_close(s);
}

static void try_everything(scene *s) {
    lull_error error = {LULL_OK};
    lull_poll(s->m);
    lull_enter_blocking(s->m);
    lull_leave_blocking(s->m);
    lull_await_cycle(s->m);
    assert_in_range(list_length(s, rooted(s, KEPT)), 1, SIZE_MAX - 1);
    lull_unpin(s->m, required(lull_pin(s->m, rooted(s, KEPT)), "cannot pin"));
    assert_int_not_equal(lull_mutators_read(s->heap, NULL, 0), 0);
    read_events(s);

    lull_thread_of(s->m)->error = error;
    lull_collect(s->m, LULL_COLLECT_FULL);
    assert_refused(s, false);
    assert_refused(s, list_grow(s, SCRATCH, PATIENCE));
    assert_refused(s, lull_histogram_take(s->m));
    assert_false(lull_verify(s->m, &error));
    assert_blames_fork(&error);
    assert_null(lull_attach(s->heap, &error));
    assert_blames_fork(&error);
    assert_false(lull_start_finalizer_thread(s->heap, &error));
    assert_blames_fork(&error);
    lull_detach(s->m);
    assert_false(lull_heap_destroy(s->heap, &error));
    assert_blames_fork(&error);
    if (CHILD_MAY_HAVE_THREADS) use_own_heap(s);
}

static void a_fork_in_any_phase_harms_neither_process(void **state) {
    scene *s = scene_open(*state, "");
    size_t length = keep_sparse_list(s, 10);
    for (const char *const *point = cycle_points(s); *point; point++) {
        run_cycle_to(s, *point);
        assert_child_succeeds(s, try_everything);
    }
    finish_cycle(s);
    collect(s, IN_MIXED);
    assert_list(s, KEPT, length);
    scene_close(s);
}

/* Another thread, which stays in the middle of something until it is dismissed. */
typedef struct meddler {
    sem_t ready, dismissed;
} meddler;

static void linger(meddler *self) {
    sem_post(&self->ready);
    while (sem_wait(&self->dismissed) != 0) {
    }
}

static bool linger_in_pause(scene *s, void *context) {
    lull_pause pause;
    lull_pause_begin(&pause, lull_thread_of(s->m), "request");
    linger(context);
    lull_pause_end(&pause);
    return true;
}

static bool linger_in_locks(scene *s, void *context) {
    lull_lock *handles = &s->heap->root_tables[LULL_HANDLES].lock;
    lull_lock_take(&safepoints_of(s->heap)->lock);
    lull_lock_take(handles);
    lull_lock_take(&safepoints_of(s->heap)->list_lock);
    linger(context);
    lull_lock_drop(&safepoints_of(s->heap)->list_lock);
    lull_lock_drop(handles);
    lull_lock_drop(&safepoints_of(s->heap)->lock);
    return true;
}

static void fork_beside(void **state, guest_main *meddle, void (*run)(scene *s)) {
    scene *s = scene_open(*state, "");
    assert_true(list_grow(s, KEPT, NODES));
    meddler other;
    sem_init(&other.ready, 0, 0);
    sem_init(&other.dismissed, 0, 0);
    lull_enter_blocking(s->m);
    guest *g = guest_start(s, meddle, &other);
    assert_int_equal(sem_wait(&other.ready), 0);
    assert_child_succeeds(s, run);
    sem_post(&other.dismissed);
    lull_leave_blocking(s->m);
    guest_join(s, g);
    assert_list(s, KEPT, NODES);
    scene_close(s);
}

static void resume_and_try_everything(scene *s) {
    lull_leave_blocking(s->m);
    try_everything(s);
}

static void a_child_waits_for_no_lock_of_the_parents(void **state) {
    fork_beside(state, linger_in_locks, resume_and_try_everything);
}

static void a_host_may_prepare_its_own_rcu_for_a_fork(void **state) {
    scene *s = scene_open(*state, "");
    urcu_bp_before_fork();
    pid_t child = fork();
    if (!child) _exit(0);
    urcu_bp_after_fork_parent();
    assert_int_equal(waitpid(child, NULL, 0), child);
    scene_close(s);
}

static void exit_if_fork_is_blamed(const lull_error *error, void *context) {
    (void)context;
    if (strstr(error->message, "fork")) _exit(0);
}

static void resume_and_be_stopped(scene *s) {
    lull_on_corruption(s->heap, exit_if_fork_is_blamed, NULL);
    lull_leave_blocking(s->m);
    fail_msg("the child went on with a heap that was in a pause");
}

static void a_child_of_the_middle_of_a_pause_is_told_so(void **state) {
    fork_beside(state, linger_in_pause, resume_and_be_stopped);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH(a_fork_in_any_phase_harms_neither_process),
        ON_BOTH(a_child_waits_for_no_lock_of_the_parents),
        ON_BOTH(a_host_may_prepare_its_own_rcu_for_a_fork),
        ON_BOTH(a_child_of_the_middle_of_a_pause_is_told_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
