/* The value of one option, as people type it and as lull writes it. */
#include "support/unit_kit.h"
#include <inttypes.h>
#include <string.h>

static const char *const orders[] = {"value", "random", "oldest-first", NULL};
static const lull_option size = {"size", LULL_OPTION_SIZE, 0, "0", 0, UINT64_MAX};
static const lull_option span = {"span", LULL_OPTION_TIME, 0, "0", 0, UINT64_MAX};
static const lull_option count = {"count", LULL_OPTION_COUNT, 0, "0", 0, UINT64_MAX};
static const lull_option share = {"share", LULL_OPTION_PERCENT, 0, "50", 1, 100};
static const lull_option flag = {"flag", LULL_OPTION_FLAG, 0, "off", 0, 1};
static const lull_option order = {"order", LULL_OPTION_CHOICE, 0, "value", .choices = orders};
static const lull_option eden = {"eden", LULL_OPTION_SIZE, 0, "auto", 65536, 1073741824};
static const lull_option gain = LULL_REAL_OPTION("gain", 0, "1", -2, 1e6, NULL);
static const lull_option chooser = {"chooser", LULL_OPTION_POLICY, 0, "value", .choices = orders};

typedef struct spelling {
    const lull_option *option;
    const char *text;
    uint64_t value;
} spelling;

static void assert_parses(spelling typed) {
    lull_error error;
    uint64_t value = ~typed.value;
    if (!lull_option_parse(typed.option, typed.text, &value, &error)) fail_msg("%s", error.message);
    if (value != typed.value)
        fail_msg("'%s' is %" PRIu64 ", not %" PRIu64, typed.text, value, typed.value);
}

static void values_parse_as_people_type_them(void **state) {
    (void)state;
    static const spelling typed[] = {
        {&size, "4096", 4096},
        {&size, "512m", 536870912},
        {&size, "1.5G", 1610612736},
        {&size, "0.25G", 268435456},
        {&size, ".5k", 512},
        {&size, "64MiB", 67108864},
        {&size, " 2 gb\r\n", 2147483648},
        {&size, "1T", 1099511627776},
        {&size, "0.1K", 102},
        {&size, "1e3k", 1024000},
        {&size, "0.5000000000000000000000000000000000000000M", 524288},
        {&span, "500us", 500000},
        {&span, "500\u00b5s", 500000},
        {&span, "2MS", 2000000},
        {&span, "0.1s", 100000000},
        {&span, "0.5", 500000},
        {&span, "1e-3s", 1000000},
        {&span, "7ns\r\n", 7},
        {&count, "5e5", 500000},
        {&count, "500_000", 500000},
        {&count, "500K", 500000},
        {&count, "0.5m", 500000},
        {&count, "0x7A120", 500000},
        {&count, "+010", 10},
        {&count, "9007199254740993", 9007199254740993}, /* No double holds it. */
        {&count, "18446744073709551615", UINT64_MAX},
        {&share, "1", 1},
        {&share, "100%", 100},
        {&flag, NULL, 1},
        {&flag, "ON", 1},
        {&flag, "True\r\n", 1},
        {&flag, "yes", 1},
        {&flag, "1", 1},
        {&flag, "off", 0},
        {&flag, "FALSE", 0},
        {&flag, "no", 0},
        {&flag, "0", 0},
        {&order, "value", 0},
        {&order, " Random ", 1},
        {&order, "oldest_first", 2},
        {&eden, "Auto", LULL_AUTO},
        {&eden, "64k", 65536},
        {&eden, "1g", 1073741824},
    };
    for (size_t i = 0; i < LULL_COUNT_OF(typed); i++) assert_parses(typed[i]);
}

static void a_refusal_names_the_option_and_the_cause(void **state) {
    (void)state;
    static const struct {
        const lull_option *option;
        const char *text, *cause;
    } mistakes[] = {
        {&size, "-1m", "is negative"},
        {&span, "-0.5ms", "is negative"},
        {&size, "12q", "unknown unit"},
        {&size, "5ms", "the units are B, K, M, G and T"},
        {&span, "5m", "the units are ns, us, ms and s"},
        {&size, "1.2.3", "is not a size"},
        {&size, "auto", "is not a size"},
        {&span, "nan", "is not a time"},
        {&count, "1.5", "is not a whole number"},
        {&count, "0x", "is not a whole number"},
        {&count, "18446744073709551616", "too large"},
        {&count, "340282366920938463463374607431768211457", "too large"}, /* 2^128 + 1 */
        {&count, "1e4294967296", "too large"},
        {&size, "16777216T", "too large"},
        {&eden, "65535", "too small; the range is 64K to 1G"},
        {&eden, "1073741825", "too large; the range is 64K to 1G"},
        {&share, "101%", "the range is 1% to 100%"},
        {&size, NULL, "needs a value"},
        {&size, " \r\n", "needs a value"},
        {&flag, "maybe", "not one of on, off"},
        {&order, "randmo", "value, random, oldest-first; did you mean 'random'?"},
        {&gain, "0,5", "is not a number"},
        {&gain, "nan", "is not a number"},
        {&gain, "1e999", "is not a number"},
        {&gain, "auto", "is not a number"},
        {&gain, "-2.5", "too small; the range is -2 to 1000000"},
        {&gain, "2e6", "too large"},
        {&gain, NULL, "needs a value"},
        {&chooser, "randmo", "oldest-first, or a module's path; did you mean 'random'?"},
    };
    for (size_t i = 0; i < LULL_COUNT_OF(mistakes); i++) {
        lull_error error = {0};
        uint64_t value = 77;
        assert_false(lull_option_parse(mistakes[i].option, mistakes[i].text, &value, &error));
        assert_invalid(&error, mistakes[i].option->name);
        assert_invalid(&error, mistakes[i].cause);
        assert_false(lull_option_parse(mistakes[i].option, mistakes[i].text, &value, NULL));
        assert_int_equal(value, 77);
    }
}

static void values_are_written_in_the_largest_exact_unit(void **state) {
    (void)state;
    static const spelling written[] = {
        {&size, "1536M", 1610612736}, {&size, "1025B", 1025},     {&size, "0B", 0},
        {&span, "1500us", 1500000},   {&span, "2s", 2000000000},  {&count, "5000", 5000},
        {&share, "70%", 70},          {&flag, "on", 1},           {&flag, "off", 0},
        {&order, "random", 1},        {&eden, "auto", LULL_AUTO},
    };
    for (size_t i = 0; i < LULL_COUNT_OF(written); i++)
        assert_string_equal(lull_option_format(written[i].option, written[i].value).text,
                            written[i].text);
}

static void whatever_is_written_parses_back(void **state) {
    (void)state;
    const lull_option options[] = {size, span, count};
    uint64_t seed = test_seed();
    for (size_t round = 0; round < 30000; round++) {
        const lull_option *option = &options[round % LULL_COUNT_OF(options)];
        uint64_t value = random_magnitude(&seed);
        for (uint64_t steps = random_between(&seed, 0, 4); steps; steps--)
            value *= option->type == LULL_OPTION_SIZE ? 1024 : 1000;
        lull_text written = lull_option_format(option, value);
        assert_parses((spelling){option, written.text, value});
    }
}

static uint64_t parsed(const lull_option *option, const char *text) {
    uint64_t value = 0;
    assert_true(lull_option_parse(option, text, &value, NULL));
    return value;
}

static void a_real_is_written_in_few_digits_and_parses_back(void **state) {
    (void)state;
    static const char *const written[][2] = {
        {" 0.10\r\n", "0.1"}, {"-.5", "-0.5"}, {"-0", "0"}, {"1e3", "1000"}, {"25E-4", "0.0025"}};
    for (size_t i = 0; i < LULL_COUNT_OF(written); i++)
        assert_string_equal(lull_option_format(&gain, parsed(&gain, written[i][0])).text,
                            written[i][1]);
    assert_true(lull_option_real(parsed(&gain, "0.25")) == 0.25);
    uint64_t seed = test_seed(), bits;
    for (unsigned round = 0; round < 2000; round++) {
        double real = 1 / (double)random_between(&seed, 1, UINT32_MAX);
        memcpy(&bits, &real, sizeof bits);
        assert_parses((spelling){&gain, lull_option_format(&gain, bits).text, bits});
    }
}

static void a_policy_is_a_built_in_name_or_a_path_as_typed(void **state) {
    (void)state;
    assert_string_equal(lull_option_path(parsed(&chooser, " Oldest_First")), "oldest-first");
    assert_string_equal(lull_option_path(parsed(&chooser, "out/My_Own.so")), "out/My_Own.so");
}

static void figures_for_people_keep_three_digits(void **state) {
    (void)state;
    assert_string_equal(lull_format_size(1023).text, "1023 B");
    assert_string_equal(lull_format_size(1610612736).text, "1.50 GiB");
    assert_string_equal(lull_format_time(0).text, "0 ns");
    assert_string_equal(lull_format_time(310400).text, "310 us");
    assert_string_equal(lull_format_time(9996000).text, "10.0 ms");
}

static void the_nearest_name_is_suggested(void **state) {
    (void)state;
    static const char *const names[] = {"heap", "pause-target", "workers", "block-size", "verify"};
    static const char *const meant[][2] = {{"haep", "heap"},       {"pause", "pause-target"},
                                           {"WORKRES", "workers"}, {"blocksize", "block-size"},
                                           {"max-heap", "heap"},   {"verfy", "verify"}};
    for (size_t i = 0; i < LULL_COUNT_OF(meant); i++) {
        lull_suggestion suggestion = {.typed = meant[i][0]};
        for (size_t n = 0; n < LULL_COUNT_OF(names); n++)
            lull_suggestion_offer(&suggestion, names[n]);
        assert_string_equal(suggestion.nearest, meant[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_parse_as_people_type_them),
        cmocka_unit_test(a_refusal_names_the_option_and_the_cause),
        cmocka_unit_test(values_are_written_in_the_largest_exact_unit),
        cmocka_unit_test(whatever_is_written_parses_back),
        cmocka_unit_test(a_real_is_written_in_few_digits_and_parses_back),
        cmocka_unit_test(a_policy_is_a_built_in_name_or_a_path_as_typed),
        cmocka_unit_test(figures_for_people_keep_three_digits),
        cmocka_unit_test(the_nearest_name_is_suggested),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
