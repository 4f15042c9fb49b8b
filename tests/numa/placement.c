/* placement COLLECTOR OPTIONS: two mutators build lists, and ask the kernel where their objects and
 * they themselves are. It prints a line of JSON for each sample, and reads none of lull's figures.
 */
#include <lull/lull.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { THREADS = 2, CELLS = 6000, SAMPLED_EVERY = 4, NODES = 4, SAMPLES = CELLS / SAMPLED_EVERY };

typedef struct cell {
    lull_header header;
    lull_slot next;
    uint64_t number, filling[29];
} cell;

static lull_heap *heap;
static const lull_type *cell_type;
static pthread_barrier_t together;

static _Noreturn void give_up(const char *why) {
    fprintf(stderr, "placement: %s\n", why);
    _exit(1);
}

static void meet(lull_mutator *m) {
    lull_enter_blocking(m);
    pthread_barrier_wait(&together);
    lull_leave_blocking(m);
}

static void sample(lull_mutator *m, const lull_root *list, const char *when) {
    void *pages[SAMPLES];
    int nodes[SAMPLES], found[NODES] = {0};
    meet(m);
    cell *at = lull_root_get(list);
    for (uint64_t number = CELLS; number-- > 0; at = lull_load(m, &at->next)) {
        if (at->number != number) give_up("a list was damaged");
        pages[number / SAMPLED_EVERY] = at;
    }
    if (syscall(SYS_move_pages, 0, (long)SAMPLES, pages, NULL, nodes, 0)) give_up("no move_pages");
    for (int i = 0; i < SAMPLES; i++) {
        if (nodes[i] < 0 || nodes[i] >= NODES) give_up("a live object's page is nowhere");
        found[nodes[i]]++;
    }
    unsigned cpu, node;
    cpu_set_t allowed;
    if (getcpu(&cpu, &node) || sched_getaffinity(0, sizeof allowed, &allowed)) give_up("no CPU");
    printf("{\"when\":\"%s\",\"cpu\":%u,\"cpus\":%d,\"node\":%u,\"pages\":[%d,%d,%d,%d]}\n", when,
           cpu, CPU_COUNT(&allowed), node, found[0], found[1], found[2], found[3]);
    meet(m);
}

static cell *new_cell(lull_mutator *m) {
    cell *fresh = lull_alloc(m, cell_type);
    if (!fresh) give_up(lull_last_error(m)->message);
    return fresh;
}

static void *mutate(void *unused) {
    lull_error error;
    lull_mutator *m = lull_attach(heap, &error);
    if (!m) give_up(error.message);
    lull_root *list = lull_root_push(m, NULL);
    meet(m);
    for (uint64_t number = 0; number < CELLS; number++) {
        new_cell(m); /* Garbage, so that a compaction has something to move. */
        cell *fresh = new_cell(m);
        fresh->number = number;
        lull_store(m, fresh, &fresh->next, lull_root_get(list));
        lull_root_set(m, list, fresh);
    }
    sample(m, list, "built");
    lull_collect(m, LULL_COLLECT_YOUNG);
    sample(m, list, "young");
    lull_collect(m, LULL_COLLECT_FULL);
    sample(m, list, "full");
    lull_detach(m);
    return unused;
}

/* The CPUs that each of the collector's threads may run on. */
static void show_own_threads(void) {
    char command[200];
    snprintf(command, sizeof command,
             "for t in /proc/%d/task/*; do grep -q lull- $t/comm && "
             "awk '/Cpus_allowed_list/ {print \"\\\"\" $2 \"\\\"\"}' $t/status; done; true",
             getpid());
    fflush(stdout);
    if (system(command)) give_up("cannot read /proc");
}

int main(int argc, char **argv) {
    if (argc < 3) give_up("usage: placement COLLECTOR OPTIONS [threads | after COMMAND]");
    lull_error error;
    const lull_collector *collector = lull_collector_find(argv[1], &error);
    if (argc > 4 && strcmp(argv[3], "after") == 0) {
        /* What an earlier heap saw of the machine must not outlast the command. */
        lull_heap_destroy(lull_heap_create(collector, argv[2], NULL), NULL);
        if (system(argv[4])) give_up("the command failed");
    }
    if (!(heap = lull_heap_create(collector, argv[2], &error))) give_up(error.message);
    cell_type = lull_type_register(
        heap, &(lull_type_spec){"cell", sizeof(cell), (const size_t[]){offsetof(cell, next)}, 1},
        &error);
    if (!cell_type) give_up(error.message);
    pthread_t threads[THREADS];
    pthread_barrier_init(&together, NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, mutate, NULL)) give_up("cannot start a thread");
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    if (argc == 4) show_own_threads();
    return !lull_heap_destroy(heap, NULL);
}
