/* A player's own roots, and how it finds its way into the graph. */
#include "dialect.h"

enum { MAX_WALK = 6, BUILDING_TURNS = 250, HOARDING_TURNS = 16 };

kept_value keep(player *self, value content) {
    lull_root *root = needed(&self->me, push_roots(&self->me, 1));
    set_root(&self->me, root, content.ref);
    return (kept_value){root, content.word};
}

value read_kept(player *self, kept_value kept) {
    return expect(&self->me, lull_root_get(kept.root), kept.word, "a stack root");
}

value release_kept(player *self, kept_value kept) {
    value content = read_kept(self, kept);
    pop_roots(&self->me, kept.root);
    return content;
}

value read_root(player *self, uint32_t index) {
    return read_kept(self, (kept_value){&self->stack[index], self->roots[index]});
}

void write_root(player *self, uint32_t index, value content) {
    if (id_in(content.word)) note(&self->me, "rooted", (value){0}, NO_SLOT, content.word);
    set_root(&self->me, &self->stack[index], content.ref);
    self->roots[index] = content.word;
}

value read_held(player *self, const held *kept) {
    if (!kept->handle) return (value){0};
    return expect(&self->me, lull_load(self->me.m, kept->handle), kept->word, "a handle");
}

void release_held(player *self, held *kept) {
    if (id_in(read_held(self, kept).word))
        note(&self->me, "freed the handle of", (value){0}, NO_SLOT, kept->word);
    lull_handle_free(self->me.m, kept->handle);
    *kept = (held){0};
}

void hold(player *self, held *kept, value content) {
    release_held(self, kept);
    if (id_in(content.word)) note(&self->me, "made a handle of", (value){0}, NO_SLOT, content.word);
    *kept = (held){needed(&self->me, lull_handle_new(self->me.m, content.ref)), content.word};
}

void release_pin(player *self, struct pinned *pinned) {
    if (!pinned->pin) return;
    value at = pinned->at, now = read_held(self, &self->handles[pinned->watcher]);
    if (now.word == at.word && now.ref != at.ref)
        fail(&self->me, at.word, 0, "moved while pinned: %s went from %p to %p",
             describe_word(at.word).text, at.ref, now.ref);
    expect(&self->me, at.ref, at.word, "a pinned address");
    note(&self->me, "unpinned", (value){0}, NO_SLOT, at.word);
    lull_unpin(self->me.m, pinned->pin);
    pinned->pin = NULL;
}

void push_frame(player *self) {
    lull_root *frame = needed(&self->me, push_roots(&self->me, FRAME_ROOTS));
    if (!self->root_count) self->stack = frame;
    for (int i = 0; i < FRAME_ROOTS; i++) self->roots[self->root_count++] = 0;
}

void pop_frame(player *self) {
    for (int i = 0; i < FRAME_ROOTS; i++) read_root(self, --self->root_count);
    pop_roots(&self->me, self->stack + self->root_count);
}

void player_attach(player *self) {
    lull_error error;
    if (!(self->me.m = lull_attach(self->game->shadow.heap, &error)))
        journal_fail(self->game->shadow.log, 0, 0, &error);
    after_attaching(&self->me);
    push_frame(self);
}

void detach(player *self) {
    while (self->root_count) pop_frame(self);
    note(&self->me, "detached", (value){0}, NO_SLOT, 0);
    before_detaching(&self->me);
    lull_detach(self->me.m);
}

void player_leave(player *self) {
    for (size_t i = 0; i < PINS; i++) release_pin(self, &self->pins[i]);
    for (size_t i = 0; i < HANDLES; i++) release_held(self, &self->handles[i]);
    release_held(self, &self->ballast);
    release_held(self, &self->instance);
    detach(self);
}

static bool has_slots(player *self, value candidate) {
    return id_in(candidate.word) && slot_count(&self->me, candidate);
}

static value pick_start(player *self) {
    switch (roll(self, 8)) {
    case 0: return read_root(self, roll(self, self->root_count));
    case 1: return read_held(self, &self->handles[roll(self, HANDLES)]);
    default: return read_slot(&self->me, the_globals(), roll(self, GLOBALS), false);
    }
}

value pick_holder(player *self) {
    value at = pick_start(self);
    if (!has_slots(self, at) || !roll(self, 100)) return the_globals();
    for (uint32_t steps = roll(self, MAX_WALK); steps; steps--) {
        value next = read_slot(&self->me, at, roll(self, slot_count(&self->me, at)), false);
        if (has_slots(self, next)) at = next;
    }
    return at;
}

value pick_value(player *self) {
    if (!roll(self, 8)) {
        uint32_t number = roll(self, 1000);
        return (value){lull_immediate((intptr_t)number), (shadow_ref)number << 1 | 1};
    }
    if (!roll(self, 4)) return pick_start(self);
    value holder = pick_holder(self);
    return read_slot(&self->me, holder, roll(self, slot_count(&self->me, holder)), false);
}

/* The first turns only build, so that there is a graph to mark. An operation that is left out still
 * takes its turn, which keeps a shrunk program close to the original. */
void player_take_turn(player *self) {
    unsigned total = 0, chosen = 0;
    for (unsigned i = 0; operation_at(i); i++) total += operation_at(i)->weight;
    if (self->played++ >= BUILDING_TURNS)
        for (unsigned ticket = roll(self, total); ticket >= operation_at(chosen)->weight; chosen++)
            ticket -= operation_at(chosen)->weight;
    if (self->game->lonely && self->played / HOARDING_TURNS % 4 == 3)
        hoard(self);
    else if (!(self->game->without >> chosen & 1))
        operation_at(chosen)->run(self);
    LULL_ADD(self->game->shadow.log->heartbeat, 1);
    lull_interleave("operation");
    poll_if_asked(&self->me);
}
