/* Concurrent evacuation behind a self-healing load barrier, as in shenandoah.
 *
 * One condemned object is in two slots. Two mutators each load one of them, add one to the object,
 * and may then store into the first slot or swap it. The collector evacuates the object, shakes
 * hands, updates both slots, and frees the original. A copy may find no room. */
#define ORIGINAL 0
#define OTHER 4 /* An object that is not condemned. Each of the three threads has room for a copy. */
#define UNFORWARDED 5

byte header = UNFORWARDED; /* The original's. It is ORIGINAL if that is self-forwarded. */
byte count[4];
byte slot[2];
bool is_known[4];   /* The copy has been marked, so that updating will visit it. */
bool is_in_barrier[2];
byte added, finished;
bool has_stored;

inline relocate(room, moved) {
    moved = header;
    if
    :: moved == UNFORWARDED ->
        if
        :: count[room] = count[ORIGINAL];
#ifdef WITHOUT_ONE_WINNER
           header = room; moved = room
#else
           atomic { if :: header == UNFORWARDED -> header = room :: else fi; moved = header }
#endif
#ifdef WITHOUT_SELF_FORWARDING
        :: moved = ORIGINAL
#else
        :: atomic { if :: header == UNFORWARDED -> header = ORIGINAL :: else fi; moved = header }
#endif
        fi
    :: else
    fi
}

inline heal(which, moved) {
#ifdef WITHOUT_HEALING_BY_SWAP
    slot[which] = moved
#else
    atomic { if :: slot[which] == ORIGINAL -> slot[which] = moved :: else fi }
#endif
}

inline load(which, held) {
    held = slot[which];
    if
    :: held == ORIGINAL ->
#ifndef WITHOUT_LOAD_BARRIER
        relocate(_pid + 1, held);
        heal(which, held)
#else
        skip
#endif
    :: else
    fi
}

active [2] proctype mutator() {
    byte held, seen;
    is_in_barrier[_pid] = true;
    load(_pid, held);
    is_in_barrier[_pid] = false;
    if
    :: held != OTHER -> atomic { count[held]++; added++ }
    :: else
    fi;
    if
    :: atomic { slot[0] = OTHER; has_stored = true }
    :: held != OTHER ->
#ifndef WITHOUT_HEALING_BEFORE_A_SWAP
        load(0, seen);
#endif
        atomic { assert(slot[0] == held || has_stored) }
    :: skip
    fi;
    finished++
}

active proctype collector() {
    byte moved, which;
    relocate(3, moved);
    is_known[3] = true;
    is_known[ORIGINAL] = true;
#ifndef WITHOUT_HANDSHAKE
    /* A mutator answers between two accesses, and marks its copies then. */
    atomic { !is_in_barrier[0] -> is_known[1] = true };
    atomic { !is_in_barrier[1] -> is_known[2] = true };
#endif
    assert(is_known[moved]);
    for (which : 0 .. 1) {
        if
        :: slot[which] == ORIGINAL -> heal(which, moved)
        :: else
        fi
    }

    finished == 2;
    assert(count[moved] == added);
    assert(slot[1] == moved && slot[0] == (has_stored -> OTHER : moved))
}
