#include "edits/edits.h"

static void ban_all(struct view *view, const struct list *tokens)
{
    view_ban(view, tokens->ids, tokens->n_ids);
}

void edit_finish_bans(struct view *view, const struct settings *settings,
                      const struct history *history)
{
    bool too_short = history_n_output(history) < setting_size(settings, SAMPLING_MIN_TOKENS);
    if (too_short)
        ban_all(view, setting_list(settings, SAMPLING_STOP_TOKENS));
    if (too_short || (setting_is_on(settings, SAMPLING_IGNORE_EOS) &&
                      setting_is_on(settings, SAMPLING_IGNORE_EOS_BANS)))
        ban_all(view, setting_list(settings, SAMPLING_END_TOKENS));
}
