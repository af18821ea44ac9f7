#include "run.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_WORDS = 64
};

static char **command;

void run_set_command(char **words)
{
    command = words;
}

static void read_back(FILE *file, char *text, size_t capacity)
{
    rewind(file);
    size_t size = fread(text, 1, capacity, file);
    fclose(file);
    assert_true(size < capacity);
    text[size] = '\0';
    assert_int_equal(strlen(text), size);
}

const struct result *run_words(const char *output_path, const char *const *arguments)
{
    static struct result result;
    char *words[MAX_WORDS] = {0};
    size_t n_words = 0;
    for (char **word = command; *word; word++)
        words[n_words++] = *word;
    for (; *arguments; arguments++) {
        assert_true(n_words + 1 < MAX_WORDS);
        words[n_words++] = (char *)*arguments;
    }

    FILE *out = output_path ? fopen(output_path, "w") : tmpfile(), *err = tmpfile();
    assert_true(out && err);
    pid_t child = fork();
    if (child == 0) {
        dup2(fileno(out), STDOUT_FILENO);
        dup2(fileno(err), STDERR_FILENO);
        execvp(words[0], words);
        _exit(127);
    }
    int status = 0;
    assert_true(child > 0 && waitpid(child, &status, 0) == child);
    read_back(out, result.out, sizeof result.out);
    read_back(err, result.err, sizeof result.err);
    if (!WIFEXITED(status))
        fail_msg("signal %d ended the command:\n%s", WTERMSIG(status), result.err);
    result.status = WEXITSTATUS(status);
    return &result;
}

const char *write_file(const char *name, const char *bytes, size_t size)
{
    FILE *file = fopen(name, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
    return name;
}

void assert_contains(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("no '%s' in:\n%s", part, text);
}

static void assert_status(const struct result *result, int status)
{
    if (result->status != status)
        fail_msg("status %d, not %d:\n%s%s", result->status, status, result->out, result->err);
}

void assert_line(const struct result *result, const char *expected)
{
    static char squeezed[sizeof result->out + 1];
    assert_status(result, 0);
    char *end = stpcpy(squeezed, "\n");
    for (const char *at = result->out; *at; at++)
        if (*at != ' ' || (end[-1] != ' ' && end[-1] != '\n'))
            *end++ = *at;
    *end = '\0';
    char line[256];
    snprintf(line, sizeof line, "\n%s\n", expected);
    assert_contains(squeezed, line);
}

void assert_output(const struct result *result, const char *expected)
{
    assert_status(result, 0);
    assert_string_equal(result->out, expected);
}

void assert_refused(const struct result *result, int status, const char *cause)
{
    assert_status(result, status);
    assert_string_equal(result->out, "");
    assert_contains(result->err, cause);
}
