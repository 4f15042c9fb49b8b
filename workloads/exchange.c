/* Threads pass parcels, which are small cyclic graphs, through lock-free queues and a shared table,
 * and check each one that they meet. Short-lived couriers do the same, so that threads are always
 * attaching and detaching.
 *
 * Who receives what depends on timing, so the checksum covers what each thread sent. The run fails
 * unless every parcel that was sent is met intact and accounted for at the end. */
#include "common.h"
#include <pthread.h>

enum {
    QUEUES = 8,
    BACKLOG = 64, /* Parcels that wait in each queue. */
    MAX_ITEMS = 24,
    BULKY_ITEMS = 9000, /* Enough to make a large array. */
    BULKY_ONE_IN = 4000,
    MAX_BLOB_BYTES = 200,
    COURIER_EVERY = 1000,
    COURIER_STEPS = 40,
};

typedef struct parcel {
    lull_header header;
    lull_slot items;
    uint64_t seal; /* The items' digest. */
    uint64_t hash; /* Its identity hash, as the sender saw it. */
} parcel;

/* An item is this, a blob or an immediate. */
typedef struct note {
    lull_header header;
    lull_slot owner, earlier_item;
    uint64_t number;
} note;

typedef struct cell {
    lull_header header;
    lull_slot next, load;
} cell;

typedef struct post {
    const lull_type *blob_type, *table_type, *parcel_type, *note_type, *cell_type;
    lull_slot *heads, *tails, *shelves;
    uint64_t outstanding; /* The seals of the parcels in circulation, summed. */
} post;

typedef struct exchange {
    lull_instance run;
    lull_heap *heap;
    lull_instance courier;
    lull_slot *for_courier; /* A handle. */
    pthread_t courier_thread;
    bool courier_out;
} exchange;

static uint64_t digest_items(lull_instance *run, parcel *owner) {
    const post *office = run->shared;
    lull_mutator *m = run->m;
    table *items = lull_load(m, &owner->items);
    uint64_t sum = items->array.length;
    lull_ref earlier = NULL;
    for (size_t i = 0; i < items->array.length; i++) {
        lull_ref item = lull_load(m, &items->slots[i]);
        require(run, item, "an item is missing from a parcel");
        if (lull_is_immediate(item)) {
            sum = folded(sum, (uint64_t)lull_immediate_value(item));
        } else if (lull_type_of(m, item) == office->blob_type) {
            sum = folded(sum, digest(item));
        } else {
            note *text = item;
            require(run,
                    lull_load(m, &text->owner) == owner &&
                        lull_load(m, &text->earlier_item) == earlier,
                    "an object that was shared is no longer one object");
            sum = folded(sum, text->number);
        }
        earlier = item;
    }
    return sum;
}

static void inspect(lull_instance *run, parcel *received) {
    require(run, digest_items(run, received) == received->seal, "a parcel's contents changed");
    require(run, lull_identity_hash(run->m, received) == received->hash, "a parcel's hash changed");
}

static void retire(lull_instance *run, parcel *received) {
    inspect(run, received);
    __atomic_fetch_sub(&((post *)run->shared)->outstanding, received->seal, __ATOMIC_RELAXED);
}

static lull_ref new_item(lull_instance *run, const lull_root *owner, const lull_root *items,
                         size_t index) {
    const post *office = run->shared;
    uint64_t number = next_random(run);
    if (number % 3 == 0 || index >= MAX_ITEMS) return lull_immediate((intptr_t)(number >> 8));
    if (number % 3 == 1)
        return new_blob(run, office->blob_type, 1 + below(run, MAX_BLOB_BYTES), number);
    note *text = new_object(run, office->note_type);
    lull_init(run->m, text, &text->owner, lull_root_get(owner));
    lull_init(run->m, text, &text->earlier_item, index ? table_get(run, items, index - 1) : NULL);
    text->number = number;
    return text;
}

static parcel *pack(lull_instance *run) {
    post *office = run->shared;
    size_t count = below(run, BULKY_ONE_IN) ? 1 + below(run, MAX_ITEMS) : BULKY_ITEMS;
    lull_root *owner = hold(run, new_object(run, office->parcel_type));
    lull_root *items = hold(run, new_array(run, office->table_type, count));
    for (size_t i = 0; i < count; i++) table_set(run, items, i, new_item(run, owner, items, i));
    parcel *packed = lull_root_get(owner);
    lull_store(run->m, packed, &packed->items, lull_root_get(items));
    packed->seal = digest_items(run, packed);
    packed->hash = lull_identity_hash(run->m, packed);
    fold(run, packed->seal);
    __atomic_fetch_add(&office->outstanding, packed->seal, __ATOMIC_RELAXED);
    return let_go(run, owner);
}

/* Gives a parcel that may be old a young copy of its array, while others may be reading it. */
static parcel *repack(lull_instance *run, parcel *received) {
    lull_mutator *m = run->m;
    size_t count = ((table *)lull_load(m, &received->items))->array.length;
    lull_root *held = hold(run, received);
    table *copy = new_array(run, ((post *)run->shared)->table_type, count);
    received = let_go(run, held);
    lull_copy(m, copy, copy->slots, ((table *)lull_load(m, &received->items))->slots, count);
    lull_store(m, received, &received->items, copy);
    return received;
}

/* Michael and Scott's queue. With a collector, it has no ABA problem. */
static void enqueue(lull_instance *run, size_t queue, lull_ref sent) {
    const post *office = run->shared;
    lull_mutator *m = run->m;
    cell *fresh = new_keeping(run, office->cell_type, &sent, NULL);
    lull_init(m, fresh, &fresh->load, sent);
    for (bool linked = false; !linked;) {
        lull_ref last = lull_load(m, &office->tails[queue]), next = NULL;
        linked = lull_compare_and_swap(m, last, &((cell *)last)->next, &next, fresh);
        lull_compare_and_swap(m, NULL, &office->tails[queue], &last, linked ? fresh : next);
    }
}

static parcel *dequeue(lull_instance *run, size_t queue) {
    lull_slot *head = &((post *)run->shared)->heads[queue];
    for (lull_ref first = lull_load(run->m, head);;) {
        cell *next = lull_load(run->m, &((cell *)first)->next);
        if (!next) return NULL;
        if (lull_compare_and_swap(run->m, NULL, head, &first, next))
            return lull_load(run->m, &next->load);
    }
}

/* Puts a parcel in the shared table, and retires the one that it displaces. */
static void shelve(lull_instance *run, parcel *kept) {
    table *shelves = lull_load(run->m, ((post *)run->shared)->shelves);
    lull_slot *shelf = &shelves->slots[below(run, run->size)];
    lull_ref displaced = NULL;
    while (!lull_compare_and_swap(run->m, shelves, shelf, &displaced, kept)) {
    }
    if (displaced) retire(run, displaced);
}

static void trade(lull_instance *run) {
    size_t queue = below(run, QUEUES);
    enqueue(run, queue, pack(run));
    parcel *received = dequeue(run, queue);
    require(run, received, "a queue lost its parcels");
    inspect(run, received);
    shelve(run, received);

    table *shelves = lull_load(run->m, ((post *)run->shared)->shelves);
    parcel *sampled = lull_load(run->m, &shelves->slots[below(run, run->size)]);
    if (sampled) inspect(run, repack(run, sampled));
}

static void *courier_main(void *argument) {
    exchange *sender = argument;
    lull_instance *run = &sender->courier;
    lull_error error;
    if (!(run->m = lull_attach(sender->heap, &error))) lull_give_up(run, &error);
    parcel *entrusted = lull_load(run->m, sender->for_courier);
    lull_handle_free(run->m, sender->for_courier);
    inspect(run, entrusted);
    shelve(run, entrusted);
    for (int step = 0; step < COURIER_STEPS; step++) trade(run);
    lull_detach(run->m);
    return NULL;
}

/* A pinned blob must hold still, and stay readable, while its thread is blocked. */
static void await_courier(lull_instance *run) {
    exchange *self = (exchange *)run;
    if (!self->courier_out) return;
    blob *buffer = new_blob(run, ((post *)run->shared)->blob_type, MAX_BLOB_BYTES, run->checksum);
    uint64_t before = digest(buffer);
    lull_pinned *pin = or_give_up(run, lull_pin(run->m, buffer));
    lull_root *held = hold(run, buffer);
    lull_enter_blocking(run->m);
    pthread_join(self->courier_thread, NULL);
    lull_leave_blocking(run->m);
    require(run, let_go(run, held) == buffer && digest(buffer) == before, "a pinned object moved");
    lull_unpin(run->m, pin);
    fold(run, self->courier.checksum);
    self->courier_out = false;
}

static void send_courier(lull_instance *run) {
    exchange *self = (exchange *)run;
    self->for_courier = or_give_up(run, lull_handle_new(run->m, pack(run)));
    self->courier = *run;
    self->courier.random_state = next_random(run);
    lull_enter_blocking(run->m);
    int failure = pthread_create(&self->courier_thread, NULL, courier_main, self);
    lull_leave_blocking(run->m);
    self->courier_out = !failure;
    if (!failure) return;
    lull_error error;
    lull_fail(&error, LULL_SYSTEM, "exchange: cannot start a thread: %s", strerror(failure));
    lull_give_up(run, &error);
}

static void set_up_shared(lull_instance *run) {
    post *office = run->shared;
    lull_mutator *m = run->m;
    *office = (post){
        .blob_type = define_blob(run),
        .table_type = define_table(run),
        .parcel_type = DEFINE(run, parcel, offsetof(parcel, items)),
        .note_type = DEFINE(run, note, offsetof(note, owner), offsetof(note, earlier_item)),
        .cell_type = DEFINE(run, cell, offsetof(cell, next), offsetof(cell, load)),
        .heads = or_give_up(run, lull_globals_new(m, QUEUES)),
        .tails = or_give_up(run, lull_globals_new(m, QUEUES)),
        .shelves = or_give_up(run, lull_globals_new(m, 1)),
    };
    lull_store(m, NULL, office->shelves, new_array(run, office->table_type, run->size));
    for (size_t queue = 0; queue < QUEUES; queue++) {
        cell *empty = new_object(run, office->cell_type);
        lull_store(m, NULL, &office->heads[queue], empty);
        lull_store(m, NULL, &office->tails[queue], empty);
        for (int waiting = 0; waiting < BACKLOG; waiting++) enqueue(run, queue, pack(run));
    }
}

static void set_up(lull_instance *run) {
    ((exchange *)run)->heap = lull_heap_of(run->m);
    for (uint64_t count = 0; count < run->size; count++) shelve(run, pack(run));
}

static void step(lull_instance *run, uint64_t number) {
    if (number % COURIER_EVERY == 0) {
        await_courier(run);
        send_courier(run);
    }
    trade(run);
}

static void finish_shared(lull_instance *run) {
    const post *office = run->shared;
    for (size_t queue = 0; queue < QUEUES; queue++)
        for (parcel *waiting; (waiting = dequeue(run, queue));) retire(run, waiting);
    lull_root *shelves = hold(run, lull_load(run->m, office->shelves));
    for (size_t shelf = 0; shelf < run->size; shelf++, lull_poll(run->m)) {
        parcel *kept = table_get(run, shelves, shelf);
        if (kept) retire(run, kept);
    }
    require(run, office->outstanding == 0, "a parcel was lost or delivered twice");
}

static uint64_t peak_live_bytes(uint64_t size, const void *settings) {
    (void)settings;
    enum { PARCEL_BYTES = 800 };
    return (size + (uint64_t)QUEUES * BACKLOG) * PARCEL_BYTES;
}

LULL_WORKLOAD(
    exchange,
    .summary = "Passes graphs between threads, by queues and a table of SIZE, and checks them",
    .min_size = 1, .max_size = MAX_CHOICES, .default_size = 10000, .default_warmup = 20000,
    .default_ops = 80000, .peak_live_bytes = peak_live_bytes, .instance_bytes = sizeof(exchange),
    .shared_bytes = sizeof(post), .set_up = set_up, .step = step, .finish = await_courier,
    .set_up_shared = set_up_shared, .finish_shared = finish_shared);
