/* Reading and writing the value of one option. */
#include <ctype.h>
#include <inttypes.h>
#include <locale.h>
#include <lull/kit/base.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__extension__ typedef unsigned __int128 wide;

typedef struct unit {
    const char *name;
    uint64_t scale;
} unit;

typedef struct quantity {
    const char *example;
    const unit *exact;   /* For writing, largest first. */
    const unit *aliases; /* Also read. */
    bool whole;
} quantity;

#define K UINT64_C(1024)
#define UNITS(...) ((const unit[]){__VA_ARGS__, {0}})

static const quantity quantities[] = {
    [LULL_OPTION_COUNT] = {"a whole number such as 500000 or 500k", UNITS({"", 1}),
                           UNITS({"k", 1000}, {"m", 1000000}, {"g", 1000000000}), true},
    [LULL_OPTION_PERCENT] = {"a percentage such as 70", UNITS({"%", 1}), UNITS({"", 1}), true},
    [LULL_OPTION_SIZE] = {"a size such as 512M or 1.5G; the units are B, K, M, G and T",
                          UNITS({"T", K << 30}, {"G", K << 20}, {"M", K << 10}, {"K", K}, {"B", 1}),
                          UNITS({"", 1}, {"kb", K}, {"kib", K}, {"mb", K << 10}, {"mib", K << 10},
                                {"gb", K << 20}, {"gib", K << 20}, {"tb", K << 30},
                                {"tib", K << 30}, {"ki", K}, {"mi", K << 10}, {"gi", K << 20})},
    [LULL_OPTION_TIME] = {"a time such as 2ms or 500us; the units are ns, us, ms and s",
                          UNITS({"s", 1000000000}, {"ms", 1000000}, {"us", 1000}, {"ns", 1}),
                          UNITS({"", 1000000}, {"\u00b5s", 1000}, {"\u03bcs", 1000},
                                {"sec", 1000000000})},
};

static const char *const flag_words[] = {"off", "on", "false", "true", "no", "yes", "0", "1", NULL};

static uint64_t scale_of(const unit *units, const char *typed) {
    while (units->name && !lull_names_match(typed, units->name)) units++;
    return units->scale;
}

/* A number as digits * 10^exponent. strtod would round a seed, and follow the host's locale. */
typedef struct decimal {
    wide digits;
    int exponent;
    bool negative, huge;
} decimal;

static bool read_digits(const char **at, unsigned base, bool fraction, decimal *number) {
    const char *start = *at;
    for (;; ++*at) {
        int c = tolower((unsigned char)**at);
        if (c == '_' && *at > start) continue;
        if (base == 16 ? !isxdigit(c) : !isdigit(c)) return *at > start;
        if (number->digits >> 70 || number->exponent < -30) {
            number->huge |= !fraction;
            continue;
        }
        number->digits = number->digits * base + (unsigned)(isdigit(c) ? c - '0' : c - 'a' + 10);
        number->exponent -= fraction;
    }
}

static bool read_sign(const char **at) {
    bool negative = **at == '-';
    if (negative || **at == '+') ++*at;
    return negative;
}

/* Returns what follows the number, or NULL if there is none. */
static const char *read_number(const char *at, bool whole, decimal *number) {
    while (isspace((unsigned char)*at)) at++;
    number->negative = read_sign(&at);
    if (whole && at[0] == '0' && tolower((unsigned char)at[1]) == 'x') {
        at += 2;
        return read_digits(&at, 16, false, number) ? at : NULL;
    }
    bool any = read_digits(&at, 10, false, number);
    if (*at == '.') {
        at++;
        any |= read_digits(&at, 10, true, number);
    }
    if (!any) return NULL;
    if (tolower((unsigned char)*at) != 'e') return at;
    const char *after = at + 1;
    decimal power = {.negative = read_sign(&after)};
    if (!read_digits(&after, 10, false, &power)) return at;
    number->exponent += (power.digits > 99 ? 99 : (int)power.digits) * (power.negative ? -1 : 1);
    return after;
}

static bool parse_quantity(const lull_option *option, const char *text, uint64_t *value,
                           lull_error *error) {
    const quantity *kind = &quantities[option->type];
    decimal number = {0};
    const char *suffix = read_number(text, kind->whole, &number);
    uint64_t scale = suffix ? scale_of(kind->exact, suffix) | scale_of(kind->aliases, suffix) : 0;
    wide result = number.digits * scale;
    bool exact = true;
    for (; number.exponent < 0; number.exponent++, result /= 10) exact &= result % 10 == 0;
    for (; number.exponent > 0 && result <= UINT64_MAX; number.exponent--) result *= 10;
    if (!scale || (kind->whole && !exact))
        return lull_fail(error, LULL_INVALID, "%s: %s'%.60s' is not %s", option->name,
                         suffix && !scale ? "unknown unit: " : "", text, kind->example);
    if (number.negative && number.digits)
        return lull_fail(error, LULL_INVALID, "%s: '%.60s' is negative; the range is %s",
                         option->name, text, lull_option_range(option).text);
    if (number.huge || result < option->min || result > option->max)
        return lull_fail(error, LULL_INVALID, "%s: '%.60s' is too %s; the range is %s",
                         option->name, text, result < option->min ? "small" : "large",
                         lull_option_range(option).text);
    *value = (uint64_t)result;
    return true;
}

/* A host may have chosen a locale with a decimal comma. glibc's "C" locale needs no freeing. */
static locale_t plain_locale(void) { return newlocale(LC_ALL_MASK, "C", NULL); }

static bool parse_real(const lull_option *option, const char *text, uint64_t *value,
                       lull_error *error) {
    char *end;
    double real = strtod_l(text, &end, plain_locale()) + 0.0; /* That makes -0 plain 0. */
    if (end == text || !lull_names_match(end, "") || !isfinite(real))
        return lull_fail(error, LULL_INVALID, "%s: '%.60s' is not a number such as 0.25",
                         option->name, text);
    if (real < option->low || real > option->high)
        return lull_fail(error, LULL_INVALID, "%s: '%.60s' is too %s; the range is %s",
                         option->name, text, real < option->low ? "small" : "large",
                         lull_option_range(option).text);
    memcpy(value, &real, sizeof real);
    return true;
}

/* With the fewest digits that read back as the same number. */
static lull_text format_real(double real) {
    lull_text text;
    locale_t before = uselocale(plain_locale());
    int digits = 15;
    do snprintf(text.text, sizeof text.text, "%.*g", digits, real);
    while (strtod(text.text, NULL) != real && ++digits <= 17);
    uselocale(before);
    return text;
}

static bool parse_word(const lull_option *option, const char *text, uint64_t *value,
                       lull_error *error) {
    bool flag = option->type == LULL_OPTION_FLAG;
    const char *const *words = flag ? flag_words : option->choices;
    lull_suggestion suggestion = {.typed = text};
    for (uint64_t i = 0; words[i]; i++) {
        if (lull_names_match(text, words[i])) {
            *value = flag ? i % 2 : i;
            return true;
        }
        lull_suggestion_offer(&suggestion, words[i]);
    }
    return lull_fail(error, LULL_INVALID, "%s: '%.60s' is not one of %s; did you mean '%s'?",
                     option->name, text, lull_option_range(option).text, suggestion.nearest);
}

static bool parse_policy(const lull_option *option, const char *text, uint64_t *value,
                         lull_error *error) {
    if (!lull_names_a_module(text)) {
        if (!parse_word(option, text, value, error)) return false;
        text = option->choices[*value];
    }
    *value = (uintptr_t)text;
    return true;
}

static bool may_be_auto(const lull_option *option) {
    return option->takes_auto ||
           (strcmp(option->default_text, "auto") == 0 && option->type < LULL_OPTION_CHOICE);
}

bool lull_option_parse(const lull_option *option, const char *text, uint64_t *value,
                       lull_error *error) {
    if (!text && option->type == LULL_OPTION_FLAG) text = "on";
    if (!text || lull_names_match(text, ""))
        return lull_fail(error, LULL_INVALID, "%s needs a value: %s", option->name,
                         lull_option_range(option).text);
    if (option->type == LULL_OPTION_TEXT) {
        *value = (uintptr_t)text;
        return true;
    }
    if (option->type == LULL_OPTION_PATH) {
        *value = lull_names_match(text, "none") ? 0 : (uintptr_t)text;
        return true;
    }
    if (option->type == LULL_OPTION_REAL) return parse_real(option, text, value, error);
    if (option->type == LULL_OPTION_POLICY) return parse_policy(option, text, value, error);
    if (may_be_auto(option) && lull_names_match(text, "auto")) {
        *value = LULL_AUTO;
        return true;
    }
    if (option->type == LULL_OPTION_FLAG || option->type == LULL_OPTION_CHOICE)
        return parse_word(option, text, value, error);
    return parse_quantity(option, text, value, error);
}

static void append(lull_text *text, const char *separator, const char *more) {
    size_t used = strlen(text->text);
    snprintf(text->text + used, sizeof text->text - used, "%s%.40s", used ? separator : "", more);
}

lull_text lull_option_format(const lull_option *option, uint64_t value) {
    lull_text text = {""};
    if (value == LULL_AUTO && may_be_auto(option)) {
        append(&text, "", "auto");
    } else if (option->type == LULL_OPTION_FLAG) {
        append(&text, "", flag_words[value != 0]);
    } else if (option->type == LULL_OPTION_CHOICE) {
        append(&text, "", option->choices[value]);
    } else if (lull_option_is_text(option)) {
        append(&text, "", value ? lull_option_path(value) : "none");
    } else if (option->type == LULL_OPTION_REAL) {
        text = format_real(lull_option_real(value));
    } else {
        const unit *best = quantities[option->type].exact;
        while (best->scale > 1 && (!value || value % best->scale)) best++;
        snprintf(text.text, sizeof text.text, "%" PRIu64 "%s", value / best->scale, best->name);
    }
    return text;
}

lull_text lull_option_range(const lull_option *option) {
    lull_text text = {""};
    if (option->type == LULL_OPTION_FLAG) {
        append(&text, "", "on, off");
    } else if (option->type == LULL_OPTION_CHOICE || option->type == LULL_OPTION_POLICY) {
        for (const char *const *choice = option->choices; *choice; choice++)
            append(&text, ", ", *choice);
        if (option->type == LULL_OPTION_POLICY) append(&text, ", ", "or a module's path");
    } else if (option->type == LULL_OPTION_REAL) {
        append(&text, "", format_real(option->low).text);
        append(&text, " to ", format_real(option->high).text);
    } else if (option->type == LULL_OPTION_PATH) {
        append(&text, "", "a path, or none");
    } else if (option->type == LULL_OPTION_TEXT) {
        append(&text, "", "text");
    } else {
        append(&text, "", lull_option_format(option, option->min).text);
        append(&text, " to ", lull_option_format(option, option->max).text);
    }
    return text;
}

static lull_text rounded(uint64_t value, double step, const char *const *names) {
    double scaled = (double)value;
    const char *const *name = names;
    for (; scaled >= step && name[1]; name++) scaled /= step;
    int decimals = name == names ? 0 : (scaled < 99.95) + (scaled < 9.995);
    lull_text text;
    snprintf(text.text, sizeof text.text, "%.*f %s", decimals, scaled, *name);
    return text;
}

lull_text lull_format_size(uint64_t bytes) {
    return rounded(bytes, 1024, (const char *const[]){"B", "KiB", "MiB", "GiB", "TiB", NULL});
}

lull_text lull_format_time(uint64_t ns) {
    return rounded(ns, 1000, (const char *const[]){"ns", "us", "ms", "s", NULL});
}
