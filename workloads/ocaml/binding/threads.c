/* Blocking sections, the threads library, and fork.
 *
 * The mutator blocks while no thread holds or wants the runtime's lock, so that a cycle can go on
 * while the program waits. The threads library writes roots as soon as it has the lock, so a thread
 * unblocks the mutator before it asks. It blocks the mutator before it lets go, from the call that
 * the library makes for Memprof once the thread's state is saved. */
#include "binding.h"
#include <caml/memprof.h>
#include <caml/signals.h>
#include <pthread.h>

static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
static unsigned contenders = 1;
static bool is_blocked;
static bool has_foreign_threads; /* They edit the list of threads unannounced. */

static _Thread_local bool is_contender, is_letting_go, has_saved_state, forks_with_heap;

static void (*library_enter)(void), (*library_leave)(void);

/* Under the gate. The next safepoint runs the finalisers. */
static void unblock(void) {
    if (!is_blocked) return;
    is_blocked = false;
    lull_leave_blocking(lull_ocaml.mutator);
    lull_ocaml_adopt_span();
    if (lull_ocaml.has_collected) caml_set_action_pending();
}

static void withdraw(bool may_block) {
    if (!is_contender) return;
    is_contender = false;
    pthread_mutex_lock(&gate);
    is_blocked = !--contenders && may_block && !has_foreign_threads && lull_ocaml.mutator;
    if (is_blocked) lull_enter_blocking(lull_ocaml_suspend());
    pthread_mutex_unlock(&gate);
}

static void contend(void) {
    if (is_contender) return;
    is_contender = true;
    pthread_mutex_lock(&gate);
    contenders++;
    unblock();
    pthread_mutex_unlock(&gate);
}

static void enter_section(void) { withdraw(true); }

static void enter_threaded_section(void) {
    is_letting_go = true;
    library_enter();
    is_letting_go = false;
}

static void leave_threaded_section(void) {
    contend();
    library_leave();
}

/* The library replaces the hooks when it starts, and calls no earlier ones. */
static void wrap_library_hooks(void) {
    if (library_enter) return;
    library_enter = caml_enter_blocking_section_hook;
    library_leave = caml_leave_blocking_section_hook;
    caml_enter_blocking_section_hook = enter_threaded_section;
    caml_leave_blocking_section_hook = leave_threaded_section;
}

/* The library keeps one of these for each thread. */
struct caml_memprof_th_ctx {
    char unused;
} caml_memprof_main_ctx;

void (*caml_memprof_th_ctx_iter_hook)(th_ctx_action, void *);

struct caml_memprof_th_ctx *caml_memprof_new_th_ctx(void) {
    pthread_mutex_lock(&gate);
    if (!lull_ocaml.mutator) lull_ocaml_abort("the heap ended with the last OCaml thread");
    wrap_library_hooks();
    has_foreign_threads |= !is_contender;
    unblock();
    pthread_mutex_unlock(&gate);
    return &caml_memprof_main_ctx;
}

void caml_memprof_leave_thread(void) {
    wrap_library_hooks();
    has_saved_state = true;
    if (is_letting_go) withdraw(true);
}

void caml_memprof_enter_thread(struct caml_memprof_th_ctx *context) {
    (void)context;
    has_saved_state = false;
    lull_ocaml_unsettle_stack();
}

static void count_thread(struct caml_memprof_th_ctx *context, void *count) {
    (void)context;
    ++*(unsigned *)count;
}

static void destroy_heap(void *unused) {
    (void)unused;
    lull_ocaml_destroy_heap();
}

/* lull's threads would keep the process alive. The library still reads the heap after this. */
static void end_heap_with_last_thread(void) {
    unsigned threads = 0;
    pthread_key_t key = 0;
    caml_memprof_th_ctx_iter_hook(count_thread, &threads);
    if (threads == 1 && !pthread_key_create(&key, destroy_heap)) pthread_setspecific(key, &gate);
}

/* A thread that exits leaves the list of threads unfit to be read until the next one runs. */
void caml_memprof_delete_th_ctx(struct caml_memprof_th_ctx *context) {
    (void)context;
    if (!has_saved_state) return; /* It is the child of a fork, dropping the other threads. */
    withdraw(false);
    end_heap_with_last_thread();
}

/* A thread that forks while another runs OCaml code leaves the heap behind. */
static void before_fork(void) {
    pthread_mutex_lock(&gate);
    forks_with_heap = lull_ocaml.mutator && (is_contender || !contenders);
    if (!forks_with_heap) return;
    unblock();
    lull_before_fork(lull_ocaml_suspend());
}

static void after_fork_in_parent(void) {
    if (forks_with_heap) {
        lull_after_fork_in_parent(lull_ocaml.mutator);
        lull_ocaml_adopt_span();
    }
    pthread_mutex_unlock(&gate);
}

static void after_fork_in_child(void) {
    contenders = is_contender;
    if (forks_with_heap) {
        lull_after_fork_in_child(lull_ocaml.mutator);
        lull_ocaml_adopt_span();
        lull_ocaml_unsettle_all_stacks();
    }
    pthread_mutex_unlock(&gate);
}

void lull_ocaml_init_threads(void) {
    is_contender = true;
    caml_enter_blocking_section_hook = enter_section;
    caml_leave_blocking_section_hook = contend;
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}
