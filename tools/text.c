#include "text.h"

#include "program.h"

#include <langinfo.h>
#include <locale.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

enum {
    MAX_GROWTH = 4, /* one byte becomes \x1b */
    MAX_GLYPH = sizeof "\\U0010ffff"
};

/* How one character, or one byte that begins none, is shown. */
struct glyph {
    char bytes[MAX_GLYPH];
    size_t width;
    size_t source_size;
    bool is_escape;
};

void text_set_locale(void)
{
    if (setlocale(LC_CTYPE, "") && strcmp(nl_langinfo(CODESET), "UTF-8") != 0)
        setlocale(LC_CTYPE, "C");
}

struct text text_of(const char *string)
{
    return (struct text){string, strlen(string)};
}

/* Characters without width include the bidirectional controls. Only accents and the like pass, and
 * only on a letter. A variation selector would change the width of the character before it. */
static bool is_visible(wchar_t character, bool can_combine)
{
    if (!iswprint((wint_t)character))
        return false;
    bool is_variation_selector = character >= 0xfe00 && character <= 0xfe0f;
    return wcwidth(character) > 0 || (can_combine && !is_variation_selector &&
                                      iswctype((wint_t)character, wctype("combining")));
}

static struct glyph next_glyph(const char *bytes, size_t size, enum text_style style,
                               bool can_combine)
{
    static const char named[] = "\n\r\t\"\\", names[] = "nrt\"\\";
    const char *name = memchr(named, bytes[0], style == TEXT_QUOTED ? 5 : 3);
    wchar_t character = 0;
    size_t length = mbrtowc(&character, bytes, size, &(mbstate_t){0});
    bool is_multibyte = length >= 2 && length <= 4 && character <= 0x10ffff;
    bool is_ascii = (unsigned char)bytes[0] < 0x80;

    struct glyph glyph = {.source_size = is_multibyte ? length : 1};
    if (!name && (is_ascii || is_multibyte) && is_visible(character, can_combine)) {
        memcpy(glyph.bytes, bytes, glyph.source_size);
        glyph.width = (size_t)wcwidth(character);
        return glyph;
    }
    if (name)
        snprintf(glyph.bytes, MAX_GLYPH, "\\%c", names[name - named]);
    else if (is_multibyte)
        snprintf(glyph.bytes, MAX_GLYPH, character > 0xffff ? "\\U%08x" : "\\u%04x",
                 (unsigned)character);
    else
        snprintf(glyph.bytes, MAX_GLYPH, "\\x%02x", (unsigned char)bytes[0]);
    glyph.width = strlen(glyph.bytes);
    glyph.is_escape = true;
    return glyph;
}

struct shown text_show(struct text text, enum text_style style, size_t max_width)
{
    const char *quote = style == TEXT_QUOTED ? "\"" : "";
    char *start = allocate(text.size + sizeof "\"\"...", MAX_GROWTH);
    char *end = stpcpy(start, quote);
    size_t width = 0, done = 0;
    for (bool can_combine = false; done < text.size;) {
        struct glyph glyph = next_glyph(text.bytes + done, text.size - done, style, can_combine);
        if (glyph.width > max_width - width)
            break;
        end = stpcpy(end, glyph.bytes);
        width += glyph.width;
        done += glyph.source_size;
        can_combine = !glyph.is_escape && glyph.bytes[0] != ' ';
    }
    const char *ellipsis = done < text.size ? "..." : "";
    stpcpy(stpcpy(end, quote), ellipsis);
    return (struct shown){start, width + 2 * strlen(quote) + strlen(ellipsis)};
}
