#include "edits/edits.h"
#include "edits/repeats.h"

void edit_ngram_ban(struct view *view, const struct settings *settings,
                    const struct history *history)
{
    size_t size = setting_count(settings, SAMPLING_NO_REPEAT_NGRAM_SIZE);
    if (size == 1) {
        for (size_t i = 0; i < history->length; i++)
            edit_ban(view, history->tokens[i]);
    } else if (size > 1) {
        struct repeats repeats = find_repeats(history, SIZE_MAX, size - 1);
        for (size_t i = 0; i < repeats.count; i++)
            edit_ban(view, repeat_sequel(&repeats, i));
    }
}
