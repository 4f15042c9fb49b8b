/* The host's roots and polls. It does the least that <lull/host.h> allows: it shows no settled root
 * unless it must, and polls only when it is asked to. */
#include "runtime.h"
#include "tool/tool.h"

/* NULL just after the mutator has attached, and just before it detaches. */
static host_thread *find_thread(struct extras *extras, const lull_mutator *m) {
    for (size_t i = 0; i < LULL_COUNT_OF(extras->threads); i++)
        if (__atomic_load_n(&extras->threads[i].m, __ATOMIC_SEQ_CST) == m)
            return &extras->threads[i];
    return NULL;
}

static void show(const lull_root_visit *visit, lull_slot *root, bool *is_changed) {
    if (visit->scope == LULL_ALL_ROOTS)
        *is_changed |= visit->visit(visit->context, root);
    else if (*is_changed)
        *is_changed = visit->visit(visit->context, root);
}

/* The first frame is shown twice. */
static void show_strong_roots(host_thread *host, const lull_root_visit *visit) {
    for (uint32_t i = 0; i < host->depth; i++)
        for (int times = i < FRAME_ROOTS ? 2 : 1; times; times--)
            show(visit, (lull_slot *)&host->stack[i], &host->is_changed[i]);
    for (mourner *each = host->finalizable; each < host->finalizable + MOURNERS; each++)
        show(visit, &each->due, &each->due_is_changed);
}

static void show_mourners(mourner *all, const lull_root_visit *visit) {
    for (mourner *each = all; each < all + MOURNERS; each++) {
        lull_ref before = each->root.raw;
        if (!before) continue;
        show(visit, &each->root, &each->is_changed);
        if (each->root.raw || visit->strength == LULL_WEAK_ROOTS) continue;
        each->due.raw = before;
        each->due_is_changed = true;
    }
}

static void visit_roots(lull_mutator *m, const lull_root_visit *visit, void *extras) {
    host_thread *host = find_thread(extras, m);
    if (!host) return;
    if (visit->strength == LULL_STRONG_ROOTS)
        show_strong_roots(host, visit);
    else
        show_mourners(visit->strength == LULL_WEAK_ROOTS ? host->weak : host->finalizable, visit);
}

static void request_poll(lull_mutator *m, void *extras) {
    host_thread *host = find_thread(extras, m);
    if (host) __atomic_store_n(&host->is_asked_to_poll, true, __ATOMIC_SEQ_CST);
}

void set_up_heap(model *shadow) {
    shadow->extras = must_allocate(sizeof *shadow->extras);
    lull_heap_set_host(shadow->heap, &(lull_host){visit_roots, request_poll, shadow->extras});
}

/* A request may have come before the thread could be found. */
void after_attaching(const client *self) {
    __atomic_store_n(&host_of(self)->m, self->m, __ATOMIC_SEQ_CST);
    request_poll(self->m, self->model->extras);
    take_over_mourners(self, host_of(self));
}

void before_detaching(const client *self) {
    hand_over_mourners(self);
    __atomic_store_n(&host_of(self)->m, NULL, __ATOMIC_SEQ_CST);
}

/* A thread's weak roots end when it detaches, and some must last through whole cycles. */
bool stays_attached(const client *self) { return self->number % 2; }

/* The next allocation would hide a request that was never passed on. Waiting makes that a hang. */
void poll_if_asked(const client *self) {
    bool *is_asked = &host_of(self)->is_asked_to_poll;
    for (unsigned turns = 0; !__atomic_exchange_n(is_asked, false, __ATOMIC_SEQ_CST);) {
        if (!LULL_GET(self->m->poll)) return;
        lull_relax(&turns);
    }
    lull_poll(self->m);
}

lull_root *push_roots(const client *self, uint32_t count) {
    host_thread *host = host_of(self);
    if (host->depth + count > STACK_ROOTS) return NULL;
    lull_root *frame = &host->stack[host->depth];
    for (uint32_t i = 0; i < count; i++) set_root(self, &host->stack[host->depth++], NULL);
    return frame;
}

void pop_roots(const client *self, lull_root *first) {
    host_of(self)->depth = (uint32_t)(first - host_of(self)->stack);
}

void set_root(const client *self, lull_root *root, lull_ref ref) {
    root->raw = ref;
    host_of(self)->is_changed[root - host_of(self)->stack] = true;
}
