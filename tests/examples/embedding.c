#include <lull/lull.h>
#include <stdio.h>

typedef struct node {
    lull_header header;
    lull_slot next;
    long value;
} node;

/* Pushes a node on the list that `list` holds. */
static bool push(lull_mutator *m, const lull_type *node_type, lull_root *list, long value) {
    node *fresh = (node *)lull_alloc(m, node_type); /* May move the list... */
    if (!fresh) return false;
    fresh->value = value;
    lull_init(m, fresh, &fresh->next, lull_root_get(list)); /* ...so read the root afterwards. */
    lull_root_set(m, list, fresh);
    return true;
}

static bool run(lull_mutator *m, const lull_type *node_type) {
    lull_root *list = lull_frame_push(m, 1);
    if (!list) return false;
    for (long value = 1; value <= 10000000; value++) {
        if (value % 1000 == 1) lull_root_set(m, list, NULL); /* The old list is garbage now. */
        if (!push(m, node_type, list, value)) return false;
    }
    long sum = 0;
    for (node *at = (node *)lull_root_get(list); at; at = (node *)lull_load(m, &at->next))
        sum += at->value;
    printf("sum %ld\n", sum);
    lull_frame_pop(m, list);
    return true;
}

int main(void) {
    static const size_t refs[] = {offsetof(node, next)};
    static const lull_type_spec spec = {"node", sizeof(node), refs, 1, LULL_NO_ARRAY};

    lull_error error;
    const lull_collector *g1 = lull_collector_find("g1", &error);
    lull_heap *heap = lull_heap_create(g1, "heap=16m pause-target=2ms", &error);
    const lull_type *node_type = heap ? lull_type_register(heap, &spec, &error) : NULL;
    lull_mutator *m = node_type ? lull_attach(heap, &error) : NULL;

    bool ok = m && run(m, node_type);
    if (!ok) fprintf(stderr, "%s\n", m ? lull_last_error(m)->message : error.message);
    if (m) lull_detach(m);
    lull_heap_destroy(heap, NULL);
    return !ok;
}
