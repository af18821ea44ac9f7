#include "edits/edits.h"
#include "edits/repeats.h"

void edit_ngram_ban(struct view *view, const struct settings *settings,
                    const struct history *history)
{
    size_t size = setting_size(settings, SAMPLING_NO_REPEAT_NGRAM_SIZE);
    if (size == 1) {
        view_ban(view, history->tokens, history->length);
    } else if (size > 1) {
        struct repeats repeats = find_repeats(history, SIZE_MAX, size - 1);
        for (size_t i = 0; i < repeats.count; i++)
            if (i == 0 || repeat_sequel(&repeats, i) != repeat_sequel(&repeats, i - 1))
                view_ban(view, &(int32_t){repeat_sequel(&repeats, i)}, 1);
    }
}
