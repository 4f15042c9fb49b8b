/* Values as text, which is put together in the interpreter's scratch space. */
#ifndef LULL_LISP_TEXT_H
#define LULL_LISP_TEXT_H

#include "objects.h"

/* In a string's source, a backslash and one of the letters stand for the matching byte. */
#define ESCAPE_LETTERS "ntr\\\""
#define ESCAPED_BYTES "\n\t\r\\\""

typedef enum style { DISPLAY, WRITE } style;

/* These three add to vm->text. They stop, and return false, at MAX_TEXT or MAX_NESTING. */
bool lisp_append(lisp *vm, const char *bytes, size_t length) PER_SHAPE(lisp_append);
bool lisp_print(lisp *vm, value v, style how) PER_SHAPE(lisp_print);
bool lisp_print_error(lisp *vm) PER_SHAPE(lisp_print_error);

/* NULL unless it is an integer in range. */
value lisp_parse_integer(const char *bytes, size_t length) PER_SHAPE(lisp_parse_integer);

#endif
