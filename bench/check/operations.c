/* What a random program does. Most objects have one reference, which is often moved: that is how a
 * program hides an object from a marker whose barrier has a gap.
 *
 * No call draws random numbers in two of its arguments: compilers differ on their order. */
#include "dialect.h"

enum { BALLAST_SLOTS = 192, CHURNED = 3, LONGEST_ABSENCE_US = 3000 };

typedef struct place {
    value holder;
    uint32_t slot;
} place;

/* It tries a few slots for one that is null, or that is not. */
static place pick_place(player *self, bool empty) {
    place at = {pick_holder(self)};
    for (int tries = 0; tries < 4; tries++) {
        at.slot = roll(self, slot_count(&self->me, at.holder));
        if (is_null_at(&self->me, at.holder, at.slot) == empty) break;
    }
    return at;
}

static void put(player *self, place at, value content, route how) {
    write_slot(&self->me, at.holder, at.slot, content, how);
}

static value get(player *self, place at) { return read_slot(&self->me, at.holder, at.slot, false); }

static value create_any(player *self) {
    /* Around half a block, where an object starts to be large, and up to three blocks. */
    uint32_t half = (uint32_t)self->game->shadow.heap->blocks.size / 2;
    uint32_t big = roll(self, 2) ? half - 64 + roll(self, 128) : half + roll(self, 5 * half);
    uint32_t kind = roll(self, 200);
    if (kind < 2) return create(&self->me, kind ? VECTOR : BLOB, kind ? big / 8 : big);
    if (kind < 6) return create(&self->me, WIDE, 0);
    if (kind < 40) return create(&self->me, BLOB, roll(self, 100));
    return kind < 90 ? create(&self->me, VECTOR, roll(self, 12)) : create(&self->me, NODE, 0);
}

/* Takes a reference out of the graph. */
static value take(player *self, route how) {
    place from = pick_place(self, false);
    value moved = get(self, from);
    put(self, from, (value){0}, how);
    return moved;
}

value take_any(player *self) { return take(self, BY_STORE); }

void put_anywhere(player *self, value content) {
    put(self, pick_place(self, true), content, BY_STORE);
}

bool may_link(player *self, value fresh) {
    const lull_heap *heap = self->game->shadow.heap;
    return fresh.ref &&
           LULL_ADD(self->game->linked_bytes, lull_size_at(heap, object_at(fresh.ref))) <=
               heap->blocks.capacity / 6;
}

static void link_new(player *self) {
    value fresh = create_any(self);
    if (!may_link(self, fresh)) return;
    uint32_t slots = slot_count(&self->me, fresh);
    if (slots && !roll(self, 3)) {
        place inside = {fresh, roll(self, slots)};
        put(self, inside, roll(self, 2) ? take(self, BY_STORE) : pick_value(self), BY_INIT);
    }
    put_anywhere(self, fresh);
}

static void share(player *self) { put_anywhere(self, pick_value(self)); }

static void move_by(player *self, route how) {
    value moved = take(self, how);
    put(self, pick_place(self, true), moved, how);
}

static void move_by_store(player *self) { move_by(self, BY_STORE); }

static void move_by_swap(player *self) {
    move_by(self, BY_SWAP);
    put(self, pick_place(self, false), (value){0}, BY_FAILED_SWAP);
}

static void copy_range(player *self, place to, place from, uint32_t most) {
    size_t fits = lull_min(slot_count(&self->me, to.holder) - to.slot,
                           slot_count(&self->me, from.holder) - from.slot);
    copy_slots(&self->me, to.holder, to.slot, from.holder, from.slot,
               (uint32_t)lull_min(fits, most));
}

static void move_by_copy(player *self) {
    place from = pick_place(self, false);
    place to = pick_place(self, true);
    copy_range(self, to, from, 1 + roll(self, 2));
    copy_range(self, from, pick_place(self, true), 1);
}

static void shift(player *self) {
    place from = pick_place(self, false),
          to = {from.holder, roll(self, slot_count(&self->me, from.holder))};
    copy_range(self, to, from, roll(self, 6));
}

static void load_weakly(player *self) {
    place from = pick_place(self, false);
    write_root(self, self->root_count - 1, read_slot(&self->me, from.holder, from.slot, true));
}

/* Mostly in the top frame, so that the others lie unchanged for long. */
static void move_through_root(player *self) {
    uint32_t index = roll(self, 8) ? self->root_count - 1 - roll(self, FRAME_ROOTS)
                                   : roll(self, self->root_count);
    value before = read_root(self, index);
    write_root(self, index, take(self, BY_STORE));
    put_anywhere(self, before);
}

static void call_or_return(player *self) {
    if (self->root_count < MAX_FRAMES * FRAME_ROOTS && roll(self, 2))
        push_frame(self);
    else if (self->root_count > FRAME_ROOTS)
        pop_frame(self);
}

static void move_through_handle(player *self) {
    held *kept = &self->handles[roll(self, HANDLES)];
    value before = read_held(self, kept);
    hold(self, kept, take(self, BY_STORE));
    put_anywhere(self, before);
}

static void pin(player *self) {
    struct pinned *pinned = &self->pins[roll(self, PINS)];
    release_pin(self, pinned);
    value subject = roll(self, 2) ? create(&self->me, BLOB, 24) : pick_value(self);
    if (!id_in(subject.word)) return;
    note(&self->me, "pinned", (value){0}, NO_SLOT, subject.word);
    *pinned = (struct pinned){needed(&self->me, lull_pin(self->me.m, subject.ref)), subject,
                              roll(self, HANDLES)};
    hold(self, &self->handles[pinned->watcher], subject);
}

static void hash(player *self) {
    value subject = pick_value(self);
    if (id_in(subject.word)) check_hash(&self->me, subject);
}

/* Objects that live long enough to grow old and then die, which fills the heap. */
static void churn(player *self) {
    if (!self->ballast.handle) hold(self, &self->ballast, create(&self->me, VECTOR, BALLAST_SLOTS));
    for (int i = 0; i < CHURNED; i++) {
        value fresh = create(&self->me, BLOB, roll(self, 600));
        place at = {read_held(self, &self->ballast), roll(self, BALLAST_SLOTS)};
        get(self, at);
        put(self, at, fresh, BY_STORE);
    }
}

void hoard(player *self) {
    uint32_t index = self->root_count - 1 - roll(self, FRAME_ROOTS);
    create(&self->me, BLOB, roll(self, 600));
    value fresh = create(&self->me, NODE, 0);
    if (!may_link(self, fresh)) return;
    route how = roll(self, 2) ? BY_INIT : BY_STORE;
    put(self, (place){fresh, 0}, read_root(self, index), how);
    write_root(self, index, fresh);
}

static void block(player *self) {
    note(&self->me, "blocked", (value){0}, NO_SLOT, 0);
    lull_enter_blocking(self->me.m);
    lull_sleep(roll(self, 100) * LULL_MICROSECOND);
    lull_leave_blocking(self->me.m);
}

static void reattach(player *self) {
    if (stays_attached(&self->me)) return;
    detach(self);
    if (self->game->lonely) lull_sleep(roll(self, LONGEST_ABSENCE_US) * LULL_MICROSECOND);
    player_attach(self);
}

bool request_collection(player *self, lull_collection collection, const char *action) {
    if (self->game->calm && collection != LULL_COLLECT_YOUNG && roll(self, 6)) return false;
    note(&self->me, action, (value){0}, NO_SLOT, 0);
    lull_collect(self->me.m, collection);
    return true;
}

static void collect_young(player *self) {
    request_collection(self, LULL_COLLECT_YOUNG, "asked for a collection");
}
static void start_cycle(player *self) {
    request_collection(self, LULL_COLLECT_CONCURRENT, "asked for a cycle");
}

bool request_clears_references(const lull_heap *heap) {
    return heap->marker && lull_collector_reclaims(heap->collector) &&
           !heap->settings.ignore_requests &&
           (!heap->settings.concurrent_requests || heap->marker->lists_references);
}

/* The processing of references is too brief for a collection to fall into it by chance. */
void interrupt_processing(player *self) {
    if (LULL_GET(self->game->shadow.heap->references->stage) < LULL_REFERENCES_CLEARING) return;
    (roll(self, 2) ? collect_young : collect_fully)(self);
}

static const operation operations[] = {
    {"allocate", 500, link_new},
    {"share", 40, share},
    {"store", 250, move_by_store},
    {"swap", 150, move_by_swap},
    {"copy", 100, move_by_copy},
    {"shift", 20, shift},
    {"weak", 30, load_weakly},
    {"roots", 120, move_through_root},
    {"frames", 30, call_or_return},
    {"handles", 80, move_through_handle},
    {"pin", 20, pin},
    {"hash", 150, hash},
    {"churn", 300, churn},
    {"contend", 50, contend},
    {"block", 6, block},
    {"reattach", 10, reattach},
    {"young", 8, collect_young},
    {"cycle", 8, start_cycle},
    {"full", 1, collect_fully},
};

const operation *operation_at(unsigned index) {
    if (index < LULL_COUNT_OF(operations)) return &operations[index];
    const operation *own = &own_operations[index - LULL_COUNT_OF(operations)];
    return own->name ? own : NULL;
}
