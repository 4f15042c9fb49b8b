/* From text to lists. Each read_ function pushes what it has read. */
#include "text.h"

enum { END = -1, DELETE = 127 };

typedef struct reader {
    lisp *vm;
    const char *at, *end;
    unsigned depth;
} reader;

static bool is_one_of(int c, const char *set) { return c > 0 && strchr(set, c); }
static bool is_digit(int c) { return c >= '0' && c <= '9'; }
static bool is_space(int c) { return is_one_of(c, " \t\n\f\v"); }
static bool is_delimiter(int c) { return c <= ' ' || c == DELETE || is_one_of(c, "()[]\";'`,"); }

/* CR and CRLF both read as one newline. */
static int peek(const reader *r, ptrdiff_t ahead) {
    if (ahead >= r->end - r->at) return END;
    return r->at[ahead] == '\r' ? '\n' : (unsigned char)r->at[ahead];
}

static bool skip(reader *r, const char *text) {
    size_t length = strlen(text);
    bool found = length <= (size_t)(r->end - r->at) && memcmp(r->at, text, length) == 0;
    if (found) r->at += length;
    return found;
}

static int take(reader *r) {
    int c = peek(r, 0);
    if (c != END && !skip(r, "\r\n")) r->at++;
    if (c == '\n') r->vm->line++;
    lull_poll(r->vm->m);
    return c;
}

static _Noreturn void fail_unclosed(reader *r, uint32_t line, const char *what) {
    r->vm->line = line;
    lisp_fail(r->vm, NULL, "this %s is never closed", what);
}

static void skip_block_comment(reader *r) {
    uint32_t line = r->vm->line;
    for (size_t open = 1; open;) {
        if (skip(r, "|#"))
            open--;
        else if (skip(r, "#|"))
            open++;
        else if (take(r) == END)
            fail_unclosed(r, line, "comment");
    }
}

static void read_datum(reader *r);

/* Returns the byte that follows. */
static int skip_space(reader *r) {
    for (;;) {
        if (is_space(peek(r, 0))) {
            take(r);
        } else if (skip(r, ";")) {
            while (peek(r, 0) != '\n' && peek(r, 0) != END) take(r);
        } else if (skip(r, "#|")) {
            skip_block_comment(r);
        } else if (skip(r, "#;")) {
            read_datum(r);
            pop(r->vm);
        } else {
            return peek(r, 0);
        }
    }
}

/* Replaces the topmost root with a list of it alone. */
static void enlist(lisp *vm, uint32_t line) {
    lull_root *element = top(vm, 1);
    source_pair *cell = make_pair(vm, SOURCE_PAIR, element, push(vm, NIL));
    cell->line = line;
    leave(vm, element, cell);
}

/* Pops the topmost root into the cdr of the pair in `last`. */
static value attach(lisp *vm, const lull_root *last) {
    pair *cell = get(last);
    value rest = pop(vm);
    lull_store(vm->m, cell, &cell->cdr, rest);
    return rest;
}

/* `closer` is END for the list of a source's forms. */
static void read_list(reader *r, int closer) {
    lisp *vm = r->vm;
    uint32_t opened = vm->line;
    lull_root *first = push(vm, NIL), *last = push(vm, NIL);
    for (int c; (c = skip_space(r)) != closer;) {
        if (c == END) fail_unclosed(r, opened, "parenthesis");
        if (c == '.' && is_delimiter(peek(r, 1)) && get(first) != NIL && closer != END) {
            take(r);
            read_datum(r);
            attach(vm, last);
            if (skip_space(r) == closer) break;
            lisp_fail(vm, NULL, "expected '%c' after the datum that follows a dot", closer);
        }
        uint32_t line = vm->line;
        read_datum(r);
        enlist(vm, line);
        if (get(first) == NIL) set(vm, first, get(top(vm, 1)));
        set(vm, last, get(last) == NIL ? pop(vm) : attach(vm, last));
    }
    take(r);
    lull_frame_pop(vm->m, last);
}

static void read_vector(reader *r) {
    read_list(r, ')');
    lull_root *list = top(r->vm, 1);
    value all = lisp_list_to_vector(r->vm, list);
    if (!all) lisp_fail(r->vm, NULL, "a vector cannot have a dot");
    set(r->vm, list, all);
}

static void read_quotation(reader *r) {
    lisp *vm = r->vm;
    uint32_t line = vm->line;
    lull_root *form = push(vm, lisp_intern(vm, "quote", strlen("quote")));
    enlist(vm, line);
    read_datum(r);
    enlist(vm, line);
    attach(vm, form);
}

static void read_string(reader *r) {
    static const char letters[] = ESCAPE_LETTERS;
    lisp *vm = r->vm;
    uint32_t opened = vm->line;
    vm->text_length = 0;
    for (int c; (c = take(r)) != '"';) {
        if (c == END) fail_unclosed(r, opened, "string");
        if (c == '\\') {
            if (!is_one_of(peek(r, 0), letters))
                lisp_fail(vm, NULL,
                          "unknown escape; a string may have \\n, \\t, \\r, \\\\ and \\\"");
            c = (unsigned char)ESCAPED_BYTES[strchr(letters, take(r)) - letters];
        }
        lisp_append(vm, &(char){(char)c}, 1);
    }
    push(vm, lisp_string(vm, vm->text, vm->text_length));
}

value lisp_parse_integer(const char *bytes, size_t length) {
    size_t first = length && is_one_of(bytes[0], "+-");
    int64_t n = 0;
    for (size_t i = first; i < length; i++) {
        if (!is_digit(bytes[i]) || __builtin_mul_overflow(n, 10, &n) || !fits(n)) return NULL;
        n += bytes[0] == '-' ? '0' - bytes[i] : bytes[i] - '0';
    }
    return length > first && fits(n) ? integer(n) : NULL;
}

static bool starts_a_number(const reader *r) {
    ptrdiff_t sign = is_one_of(peek(r, 0), "+-");
    return is_digit(peek(r, sign + (peek(r, sign) == '.')));
}

static void read_atom(reader *r) {
    lisp *vm = r->vm;
    const char *start = r->at;
    bool numeric = starts_a_number(r);
    while (!is_delimiter(peek(r, 0))) take(r);
    size_t length = (size_t)(r->at - start);
    value atom = lisp_parse_integer(start, length);
    if (!atom) atom = lisp_intern(vm, start, length);

    if (is_named(vm, atom, "#t") || is_named(vm, atom, "#true"))
        atom = TRUE;
    else if (is_named(vm, atom, "#f") || is_named(vm, atom, "#false"))
        atom = FALSE;
    else if (*start == '#')
        lisp_fail(vm, atom, "unsupported syntax:");
    else if (is_named(vm, atom, "."))
        lisp_fail(vm, NULL, "unexpected '.'");
    /* A sign at the end makes a name, as in 1+. */
    else if (numeric && !is_integer(atom) && !is_one_of(r->at[-1], "+-"))
        lisp_fail(vm, atom, "a number must be an integer of at most 62 bits:");
    push(vm, atom);
}

static void read_datum(reader *r) {
    lisp *vm = r->vm;
    if (++r->depth > MAX_NESTING)
        lisp_fail(vm, NULL, "the source is nested more than %d deep", MAX_NESTING);
    uint32_t line = vm->line;
    int c = skip_space(r);
    if (skip(r, "("))
        read_list(r, ')');
    else if (skip(r, "["))
        read_list(r, ']');
    else if (skip(r, "#("))
        read_vector(r);
    else if (skip(r, "'"))
        read_quotation(r);
    else if (skip(r, "\""))
        read_string(r);
    else if (!is_delimiter(c))
        read_atom(r);
    else if (is_one_of(c, ")]"))
        lisp_fail(vm, NULL, "unexpected '%c'", c);
    else if (is_one_of(c, "`,"))
        lisp_fail(vm, NULL, "quasiquotation is not supported");
    else if (c != END)
        lisp_fail(vm, NULL, "unexpected byte 0x%02x; a program is UTF-8 text", c);
    else
        fail_unclosed(r, line, "form");
    r->depth--;
}

void lisp_read(lisp *vm, source text) {
    reader r = {vm, text.bytes, text.bytes + text.length};
    vm->file = text.file;
    vm->line = 1;
    if (text.length > MAX_TEXT)
        lisp_fail(vm, NULL, "the program is longer than %s", lull_format_size(MAX_TEXT).text);
    skip(&r, "\xEF\xBB\xBF");
    read_list(&r, END);
}
