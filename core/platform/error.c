#include <lull/error.h>
#include <stdarg.h>
#include <stdio.h>

bool lull_fail(lull_error *error, lull_status status, const char *format, ...) {
    if (!error) return false;
    error->status = status;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return false;
}
