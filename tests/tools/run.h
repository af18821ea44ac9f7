/* Runs the sampling command and looks at what it printed. */
#ifndef TESTS_TOOLS_RUN_H
#define TESTS_TOOLS_RUN_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define SEVEN_PAIRS                                                                                \
    "mat=6.0", "floor=4.4", "couch=4.0", "sofa=3.6", "bed=2.8", "roof=1.9", "zebra=-2.0"
#define SMOLLM2 TEST_DATA_DIR "/smollm2.npy"
#define SMOLLM2_VOCAB TEST_DATA_DIR "/smollm2.vocab"

struct result {
    int status;
    char out[32768];
    char err[4096];
};

/* `words` start the command, and end in NULL. */
void run_set_command(char **words);

/* The result lasts until the next run. With an output path, `out` stays empty. */
const struct result *run_words(const char *output_path, const char *const *arguments);
#define RUN(...) run_words(NULL, (const char *[]){__VA_ARGS__, NULL})

/* Writes a file in the working directory, and gives back its name. */
const char *write_file(const char *name, const char *bytes, size_t size);
#define WRITE_FILE(name, literal) write_file(name, literal, sizeof(literal) - 1)

/* Success, and a line that equals `expected` once each run of spaces is one space. */
void assert_line(const struct result *result, const char *expected);
void assert_output(const struct result *result, const char *expected);
void assert_refused(const struct result *result, int status, const char *cause);
void assert_contains(const char *text, const char *part);

#endif
