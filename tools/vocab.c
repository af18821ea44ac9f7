#include "vocab.h"

#include "program.h"

#include <ctype.h>
#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_TOKEN_BYTES = 65536
};

struct reader {
    FILE *file;
    const char *path;
    size_t line;
    int next; /* the first byte not yet taken, or EOF */

    char token[MAX_TOKEN_BYTES];
    size_t size;
};

static _Noreturn void refuse(const struct reader *reader, const char *cause)
{
    fail(FAILED, "%s, line %zu: %s", reader->path, reader->line, cause);
}

static int take(struct reader *reader)
{
    int taken = reader->next;
    reader->next = getc(reader->file);
    if (reader->next == EOF && ferror(reader->file))
        fail(FAILED, "%s: %s", reader->path, strerror(errno));
    return taken;
}

static bool take_if(struct reader *reader, int byte)
{
    if (reader->next != byte)
        return false;
    take(reader);
    return true;
}

/* Skips spaces and empty lines, and says whether a line ended. */
static bool skip_space(struct reader *reader)
{
    size_t first_line = reader->line;
    while (reader->next == ' ' || (reader->next >= '\t' && reader->next <= '\r')) {
        int byte = take(reader);
        reader->line += byte == '\n' || (byte == '\r' && reader->next != '\n');
    }
    return reader->line > first_line || reader->next == EOF;
}

static void append(struct reader *reader, uint32_t byte)
{
    if (reader->size == MAX_TOKEN_BYTES)
        refuse(reader, format("the token is longer than %d bytes", MAX_TOKEN_BYTES));
    reader->token[reader->size++] = (char)byte;
}

static void append_utf8(struct reader *reader, uint32_t code)
{
    static const uint32_t lead[] = {0, 0xc0, 0xe0, 0xf0};
    int n_more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    append(reader, lead[n_more] | code >> 6 * n_more);
    while (n_more-- > 0)
        append(reader, 0x80 | (code >> 6 * n_more & 0x3f));
}

/* After the backslash. Gives a UTF-16 code unit. */
static uint32_t take_escape(struct reader *reader)
{
    static const char names[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    for (size_t i = 0; names[i]; i++)
        if (take_if(reader, names[i]))
            return (uint32_t)meanings[i];
    char digits[5] = "";
    bool is_unit = take_if(reader, 'u');
    for (size_t i = 0; i < 4; i++) {
        if (!is_unit || !isxdigit(reader->next))
            refuse(reader, "this escape is not JSON's");
        digits[i] = (char)take(reader);
    }
    return (uint32_t)strtoul(digits, NULL, 16);
}

/* Half of a surrogate pair is kept, as bytes that are not valid UTF-8. */
static struct text take_string(struct reader *reader)
{
    if (!take_if(reader, '"'))
        refuse(reader, "expected one JSON string a line, in double quotes");
    reader->size = 0;
    for (uint32_t previous = 0; !take_if(reader, '"');) {
        if (reader->next == EOF || reader->next == '\n' || reader->next == '\r')
            refuse(reader, "the string has no closing quote");
        if (reader->next == '\0')
            refuse(reader, "there is a NUL byte; the file must be UTF-8 text");
        uint32_t code = 0;
        if (take_if(reader, '\\')) {
            code = take_escape(reader);
            if ((previous & ~0x3ffu) == 0xd800 && (code & ~0x3ffu) == 0xdc00) {
                reader->size -= 3;
                code = 0x10000 + ((previous & 0x3ff) << 10 | (code & 0x3ff));
            }
            append_utf8(reader, code);
        } else {
            append(reader, (uint32_t)take(reader));
        }
        previous = code;
    }
    if (!skip_space(reader))
        refuse(reader, "more text follows the string");
    return (struct text){memcpy(allocate(reader->size, 1), reader->token, reader->size),
                         reader->size};
}

struct text *vocab_load(const char *path, size_t n_vocab)
{
    struct reader reader = {.file = fopen(path, "rb"), .path = path, .line = 1};
    if (!reader.file)
        fail(FAILED, "%s: %s", path, strerror(errno));
    take(&reader);
    bool broken_bom = take_if(&reader, 0xef) && !(take_if(&reader, 0xbb) && take_if(&reader, 0xbf));
    if (broken_bom || reader.next >= 0xfe)
        refuse(&reader, "the file is not UTF-8; save it again in that encoding");
    skip_space(&reader);

    struct text *texts = allocate(n_vocab, sizeof *texts);
    size_t count = 0;
    for (; reader.next != EOF; count++) {
        struct text text = take_string(&reader);
        if (count == n_vocab)
            fail(FAILED, "%s has more tokens than the row's %zu logits", path, n_vocab);
        texts[count] = text;
    }
    if (count == 0)
        fail(FAILED, "%s has no tokens", path);
    if (count < n_vocab)
        fail(FAILED, "%s has %zu tokens for %zu logits; if the rest are padding, add --n-vocab %zu",
             path, count, n_vocab, count);
    fclose(reader.file);
    return texts;
}
