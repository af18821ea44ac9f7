#include "settings/settings.h"

#include <stdlib.h>

void settings_init(struct settings *settings)
{
    *settings = (struct settings){0};
    for (sampling_setting setting = 0; (size_t)setting < N_SETTINGS; setting++) {
        const struct setting_row *row = setting_row(setting);
        if (holds_list(row))
            settings->values[setting].list = NULL;
        else if (holds_number(row))
            settings->values[setting].number = row->default_value;
    }
    settings_follow_dialect(settings);
}

bool settings_copy(struct settings *copy, const struct settings *settings)
{
    *copy = *settings;
    bool complete = true;
    for (sampling_setting setting = 0; (size_t)setting < N_SETTINGS; setting++) {
        if (!holds_list(setting_row(setting)) || !settings->values[setting].list)
            continue;
        copy->values[setting].list = list_copy(settings->values[setting].list);
        complete &= copy->values[setting].list != NULL;
    }
    return complete;
}

void settings_free(struct settings *settings)
{
    for (sampling_setting setting = 0; (size_t)setting < N_SETTINGS; setting++)
        if (holds_list(setting_row(setting)))
            free(settings->values[setting].list);
}
