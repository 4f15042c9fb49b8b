/* The least that a host needs, on the model in hosted/tagged.h: one root, and lent spans. It builds
 * many lists, and sums the last. */
#include <lull/heap.h>
#include <lull/host.h>
#include <stdio.h>

enum { CELLS = 1000000, LIST_LENGTH = 1000 };

typedef struct cell {
    uint64_t header;
    lull_ref number, next;
} cell;

static void visit_roots(lull_mutator *m, const lull_root_visit *visit, void *list) {
    (void)m;
    if (visit->strength == LULL_STRONG_ROOTS) visit->visit(visit->context, list);
}

static bool prepend(lull_mutator *m, lull_slot *list, intptr_t number) {
    if ((uintptr_t)m->limit - (uintptr_t)m->cursor < sizeof(cell) &&
        !lull_lend_span(m, sizeof(cell)))
        return false;
    m->limit -= sizeof(cell);
    *(cell *)(void *)m->limit =
        (cell){tagged_header((lull_layout){3, .elements = 1}), lull_immediate(number), list->raw};
    list->raw = m->limit + LULL_REFERENCE_OFFSET;
    return true;
}

static int complain(const lull_error *error) {
    fprintf(stderr, "%s\n", error->message);
    return 1;
}

int main(int argc, char **argv) {
    lull_error error;
    lull_heap *heap =
        lull_heap_create(lull_collector_find(argv[argc - 1], &error), "heap=8m", &error);
    if (!heap) return complain(&error);
    static lull_slot list;
    lull_heap_set_host(heap, &(lull_host){visit_roots, NULL, &list});
    lull_mutator *m = lull_attach(heap, &error);
    if (!m) return complain(&error);

    for (intptr_t number = 0; number < CELLS; number++) {
        if (number % LIST_LENGTH == 0) list.raw = NULL;
        if (!prepend(m, &list, number)) return complain(lull_last_error(m));
    }
    lull_collect(m, LULL_COLLECT_FULL);
    long sum = 0;
    for (lull_ref rest = list.raw; rest; rest = ((cell *)lull_object_of(rest))->next)
        sum += lull_immediate_value(((cell *)lull_object_of(rest))->number);
    printf("sum %ld\n", sum);
    lull_detach(m);
    return lull_heap_destroy(heap, &error) ? 0 : complain(&error);
}
