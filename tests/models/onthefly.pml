/* One marking of the onthefly collector, beside two mutators that run any program.
 * docs/collectors/onthefly.md says what is left out. Each WITHOUT_ macro takes out one part. */

/* A is an object with one slot, and B one with none. Each is its own bit in a set of objects. */
#define NIL 0
#define A 1
#define B 2
#define GLOBAL 0
#define FIELD 1

mtype = { OFF, SNOOPING, SNAPSHOT, NONE, SNOOP, ROOTS, FLUSH, OPEN, CLOSING, CLOSED };

byte memory[2], marked, grey;
mtype closing = OPEN;

/* For each mutator. A store waits in the buffer, where only its own thread sees it. */
byte root[2], logged[2], buffered_slot[2], buffered_value[2];
bool is_buffered[2];
mtype barrier[2] = OFF, request[2] = NONE;

#define READ(slot) \
    (is_buffered[me] && buffered_slot[me] == slot -> buffered_value[me] : memory[slot])

inline drain(who) {
    if
    :: is_buffered[who] ->
        memory[buffered_slot[who]] = buffered_value[who];
        is_buffered[who] = false;
        buffered_slot[who] = 0;
        buffered_value[who] = NIL
    :: else
    fi
}

/* Marked objects are dropped at once, which is the soonest that the log's filter can do it. */
inline keep(object) { logged[me] = (logged[me] | object) & ~marked }

/* lull_store_slow. The write may wait in the buffer for any time, so it need not be a step apart
 * from the barrier's read. */
inline store(slot, value) {
    if
    :: barrier[me] != OFF -> keep(memory[slot])
    :: else
    fi;
#ifndef WITHOUT_SNOOP
    if
    :: barrier[me] == SNOOPING -> keep(value)
    :: else
    fi;
#endif
    is_buffered[me] = true;
    buffered_slot[me] = slot;
    buffered_value[me] = value
}

/* lull_shake, and the read-modify-write of the poll word. */
inline answer() {
#ifndef WITHOUT_FENCE
    drain(me);
#endif
    grey = grey | logged[me];
    logged[me] = NIL;
    if
    :: request[me] == SNOOP -> barrier[me] = SNOOPING
    :: request[me] == ROOTS -> grey = grey | root[me]; barrier[me] = SNAPSHOT
    :: else
    fi;
    request[me] = NONE
}

/* lull_reference_get, of a weak reference to B. */
inline take_referent() {
    root[me] = B;
    if
    :: barrier[me] != OFF -> keep(B)
    :: else
    fi
}

#define HOLDS_A (root[me] == A || READ(GLOBAL) == A)

proctype mutator(bit me) {
end:
    do
    :: d_step { is_buffered[me] -> drain(me) }
    :: d_step { request[me] != NONE -> answer() }
    :: d_step { root[me] = NIL }
    :: d_step { root[me] = READ(GLOBAL) }
    :: d_step { HOLDS_A -> root[me] = READ(FIELD) }
    :: d_step { !is_buffered[me] -> store(GLOBAL, root[me]) }
    :: d_step { !is_buffered[me] -> store(GLOBAL, NIL) }
    :: d_step { !is_buffered[me] && HOLDS_A && root[me] == B -> store(FIELD, B) }
    :: d_step { !is_buffered[me] && HOLDS_A -> store(FIELD, NIL) }
    :: d_step { closing == OPEN || marked & B -> take_referent() }
    :: d_step {
        closing == CLOSING && !(marked & B) ->
#ifndef WITHOUT_REOPENING
        drain(me);
        closing = OPEN;
#endif
        take_referent()
    }
    od
}

inline handshake(action) {
    d_step { request[0] = action; request[1] = action };
    request[0] == NONE && request[1] == NONE
}

inline blacken(object) {
    marked = marked | object;
    grey = grey & ~object;
    logged[0] = logged[0] & ~object;
    logged[1] = logged[1] & ~object;
    progressed = true
}

/* An object is marked first and scanned afterwards. */
inline mark() {
    do
    :: d_step { grey & B -> blacken(B) }
    :: d_step { grey & A -> blacken(A) };
       d_step { grey = (grey | memory[FIELD]) & ~marked }
    :: !grey -> break
    od
}

#define HELD (root[0] | root[1] | memory[GLOBAL] | (marked & A -> memory[FIELD] : NIL))

init {
    bool progressed;
    atomic {
        memory[GLOBAL] = A;
        memory[FIELD] = B;
        run mutator(0);
        run mutator(1)
    };
#ifndef WITHOUT_SNOOPING_HANDSHAKE
    handshake(SNOOP);
#endif
#ifndef WITHOUT_SETTLING_HANDSHAKE
    handshake(FLUSH);
#endif
    handshake(ROOTS);
    d_step { grey = grey | memory[GLOBAL] };
    mark();
    do
    :: d_step { closing = CLOSING; progressed = false };
#ifndef WITHOUT_TERMINATING_HANDSHAKE
       handshake(FLUSH);
#endif
       mark();
       if
       :: atomic { !progressed && closing == CLOSING -> closing = CLOSED }; break
       :: else
       fi
    od;
    /* The mutators may do anything before this is tested. */
    assert(!(HELD & ~marked))
}
