/* Text on its way through a stop matcher: what matches, and what is safe to show. */
#include "array.h"
#include "stop/stop.h"

static bool is_utf8_continuation(unsigned char byte)
{
    return (byte & 0xC0) == 0x80;
}

/* The size of the character that these bytes begin, or 0 if no valid one begins so. */
static size_t utf8_character_size(const unsigned char *bytes, size_t available)
{
    unsigned char lead = bytes[0];
    if (lead < 0xC2 || lead > 0xF4)
        return 0;
    size_t size = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    for (size_t i = 1; i < min_size(size, available); i++)
        if (!is_utf8_continuation(bytes[i]))
            return 0;

    /* The second byte rules out overlong forms, surrogates and what lies past U+10FFFF. */
    unsigned char lowest = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    unsigned char highest = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    return available == 1 || (bytes[1] >= lowest && bytes[1] <= highest) ? size : 0;
}

/* Moves a cut that falls inside a character, finished or not, to its start. */
static size_t cut_between_characters(const unsigned char *text, size_t size, size_t cut)
{
    for (size_t back = 1; back <= min_size(cut, 3); back++) {
        size_t start = cut - back;
        if (!is_utf8_continuation(text[start]))
            return utf8_character_size(text + start, size - start) > back ? start : cut;
    }
    return cut;
}

/* Reads the newest token's text, which begins at `start`. Returns how much text may be shown. */
static size_t scan_for_stops(sampling_stop *stop, size_t start, unsigned mode)
{
    const struct automaton *automaton = &stop->automaton;
    const unsigned char *text = (const unsigned char *)stop->text;
    size_t size = stop->now.n_bytes;
    uint32_t state = AUTOMATON_ROOT;
    if (!(mode & STOP_MODE_PAUSED)) {
        state = stop->now.state;
        for (size_t end = start + 1; end <= size; end++) {
            state = automaton_step(automaton, state, text[end - 1]);
            if (state == AUTOMATON_ROOT || automaton->states[state].stop == NO_STOP ||
                (mode & STOP_MODE_EARLY))
                continue;
            int32_t index = automaton->states[state].stop;
            size_t stop_size;
            automaton_string(automaton, (size_t)index, &stop_size);
            stop->match =
                (struct stop_match){index, (int64_t)stop->n_tokens - 1, (int64_t)(end - stop_size)};
            return mode & STOP_MODE_INCLUDE ? end : end - stop_size;
        }
    }
    stop->now.state = state & 0xFFFFFF;

    /* A stop that will be shown anyway need not be held. */
    size_t held = mode & STOP_MODE_INCLUDE ? 0 : automaton_pending(automaton, state);
    return cut_between_characters(text, size, size - held);
}

/* Gives back the text up to `end`, or none if that much is out already. */
static void release_text(sampling_stop *stop, size_t end, const char **text, size_t *text_size)
{
    size_t start = stop->now.n_released;
    stop->now.n_released = (uint32_t)max_size(start, end);
    *text_size = stop->now.n_released - start;
    *text = *text_size ? stop->text + start : "";
}

static sampling_status check_text_outputs(sampling_stop *stop, const char **text,
                                          const size_t *text_size)
{
    if (!stop)
        return SAMPLING_INVALID_ARGUMENT;
    if (!text || !text_size)
        return REFUSE(&stop->error, "the place for the text or its size is NULL");
    return SAMPLING_OK;
}

static sampling_status make_room_for_piece(sampling_stop *stop, size_t size)
{
    if (size > SAMPLING_LIMIT_TEXT - stop->now.n_bytes)
        return REFUSE(&stop->error, "a stop matcher takes at most %d bytes of text",
                      SAMPLING_LIMIT_TEXT);
    if (stop->n_tokens == SAMPLING_LIMIT_HISTORY)
        return REFUSE(&stop->error, "a stop matcher takes at most %d tokens",
                      SAMPLING_LIMIT_HISTORY);

    /* The text moves last, so that a failure leaves what the caller has borrowed in place. */
    if (!ARRAY_RESERVE(stop->before, stop->token_capacity, stop->n_tokens + 1) ||
        !ARRAY_RESERVE(stop->text, stop->text_capacity, stop->now.n_bytes + size))
        return OUT_OF_MEMORY(&stop->error);
    return SAMPLING_OK;
}

sampling_status sampling_stop_feed(sampling_stop *stop, const char *piece, size_t piece_size,
                                   const char **text, size_t *text_size)
{
    TRY(check_text_outputs(stop, text, text_size));
    if (!piece && piece_size)
        return REFUSE(&stop->error, "the piece is NULL");
    size_t kept = stop->match.token < 0 ? piece_size : 0;
    TRY(make_room_for_piece(stop, kept));

    struct stop_position before = stop->now;
    if ((int64_t)stop->n_tokens < stop->min_tokens)
        before.mode |= STOP_MODE_EARLY;
    stop->before[stop->n_tokens++] = before;
    stop->now.mode &= STOP_MODE_PAUSED | STOP_MODE_INCLUDE;

    size_t safe = 0;
    if (kept) {
        memcpy(stop->text + before.n_bytes, piece, kept);
        stop->now.n_bytes += (uint32_t)kept;
        safe = scan_for_stops(stop, before.n_bytes, before.mode);
    }
    release_text(stop, safe, text, text_size);
    return SAMPLING_OK;
}

sampling_status sampling_stop_flush(sampling_stop *stop, const char **text, size_t *text_size)
{
    TRY(check_text_outputs(stop, text, text_size));
    stop->now.state = AUTOMATON_ROOT;
    stop->now.mode |= STOP_MODE_FLUSHED;
    release_text(stop, stop->match.token < 0 ? stop->now.n_bytes : 0, text, text_size);
    return SAMPLING_OK;
}
