/* A thread's nursery, beside a marking and a second thread that comes and goes. The marking begins
 * in one step, since onthefly.pml covers its handshakes. Each WITHOUT_ macro takes out one part. */

/* OLD has no slot. BORN is the nursery's one object, with a slot, and COPY is where it may go. Each
 * is its own bit in a set of objects. */
#define NIL 0
#define OLD 1
#define BORN 2
#define COPY 4

mtype = { FREE, YOUNG, TENURED };

mtype born = FREE;
bool has_copy, is_sole, remembered, attached, marking;
byte global = OLD, field[COPY + 1], root, visitors_root, marked, grey;

#define IS_YOUNG(object) (object == BORN && born == YOUNG)

/* Neither the log's filter nor the marker takes a young object. */
inline shade(object) {
    if
    :: marking && !IS_YOUNG(object) -> grey = (grey | object) & ~marked
    :: else
    fi
}

inline tenure() {
    if
    :: born == YOUNG ->
        born = TENURED;
#ifndef WITHOUT_BLACK_TENURING
        marked = marked | (marking -> BORN : NIL)
#endif
    :: else
    fi;
    is_sole = false;
    remembered = false
}

/* lull_watched_store_slow. */
inline publish(value) {
    shade(global);
    if
    :: IS_YOUNG(value) && is_sole ->
#ifndef WITHOUT_REMEMBERING
        remembered = true
#else
        skip
#endif
    :: IS_YOUNG(value) && !is_sole ->
#ifndef WITHOUT_TENURING_ON_ESCAPE
        tenure()
#else
        skip
#endif
    :: else
    fi;
    global = value
}

inline collect() {
    if
    :: root == BORN || (remembered && global == BORN) ->
        has_copy = true;
        field[COPY] = field[BORN];
#ifndef WITHOUT_BLACK_COPIES
        marked = marked | (marking -> COPY : NIL);
#endif
        root = (root == BORN -> COPY : root);
        global = (remembered && global == BORN -> COPY : global)
    :: else
    fi;
    born = FREE;
    field[BORN] = NIL;
    is_sole = false;
    remembered = false;
    assert(global != BORN && visitors_root != BORN)
}

active proctype owner() {
end:
    do
    :: d_step {
        born == FREE && !has_copy -> born = YOUNG; is_sole = !attached;
        field[BORN] = root;
        root = BORN
    }
    :: d_step { born == YOUNG -> collect() }
    :: d_step { root = NIL }
    :: d_step { root = global }
    :: d_step { root = field[root] }
    :: d_step { publish(root) }
    :: d_step { root > OLD -> shade(field[root]); field[root] = NIL }
    od
}

active proctype visitor() {
end:
    do
    :: d_step {
        !attached -> attached = true;
#ifndef WITHOUT_TENURING_ON_ATTACH
        if
        :: is_sole -> tenure()
        :: else
        fi
#endif
    }
    :: d_step { attached -> visitors_root = global }
    :: d_step { attached -> visitors_root = field[visitors_root] }
    :: d_step { attached -> shade(global); global = NIL }
    :: d_step { attached -> visitors_root = NIL; attached = false }
    od
}

inline blacken(object) {
    marked = marked | object;
    grey = grey & ~object;
    shade(field[object])
}

#define REACHED (root | visitors_root | global | field[root] | field[visitors_root] | field[global])

init {
    d_step {
#ifndef WITHOUT_DISSOLVING
        tenure();
#endif
        marking = true;
        shade(root);
        shade(visitors_root)
    };
    d_step { shade(global) };
    do
    :: d_step { grey & OLD -> blacken(OLD) }
    :: d_step { grey & BORN -> blacken(BORN) }
    :: d_step { grey & COPY -> blacken(COPY) }
    :: !grey -> break
    od;
    /* The threads may do anything before this is tested. */
    assert(!(REACHED & ~marked & ~(born == YOUNG -> BORN : NIL)))
}
