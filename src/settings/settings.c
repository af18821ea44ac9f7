#include "settings/settings.h"

#include "sized.h"

#include <stdlib.h>
#include <string.h>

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

size_t sampling_setting_count(void)
{
    return N_SETTINGS;
}

sampling_status sampling_setting_describe(sampling_setting setting, sampling_setting_info *info)
{
    const struct setting_row *row = setting_row(setting);
    if (!row)
        return SAMPLING_UNKNOWN_NAME;
    TRY(check_sized(info, sizeof *info, "sampling_setting_info", NULL));
    *info = (sampling_setting_info){
        .size = info->size,
        .name = row->name,
        .aliases = row->aliases,
        .description = row->description,
        .choices = row->choices ? row->choices : "",
        .minimum = row->minimum,
        .maximum = row->maximum,
        .default_value = row->default_value,
        .kind = (int32_t)row->kind,
        .is_stage = row->stage != NULL,
    };
    return SAMPLING_OK;
}

static size_t skip_separators(const char *text, size_t size, size_t at)
{
    while (at < size && (text[at] == '_' || text[at] == '-' || text[at] == '.'))
        at++;
    return at;
}

bool text_is_name(const char *text, size_t size, const char *known, size_t known_size)
{
    for (size_t i = 0, k = 0;; i++, k++) {
        i = skip_separators(text, size, i);
        k = skip_separators(known, known_size, k);
        if (i == size || k == known_size)
            return i == size && k == known_size;
        if ((text[i] >= 'A' && text[i] <= 'Z' ? text[i] - 'A' + 'a' : text[i]) != known[k])
            return false;
    }
}

static bool spells_one_of(const char *name, size_t size, const char *words)
{
    for (; *words; words += strspn(words, " ")) {
        size_t word_size = strcspn(words, " ");
        if (text_is_name(name, size, words, word_size))
            return true;
        words += word_size;
    }
    return false;
}

sampling_status sampling_setting_find(const char *name, sampling_setting *setting)
{
    if (!name || !setting)
        return SAMPLING_INVALID_ARGUMENT;
    size_t size = strlen(name);
    for (sampling_setting candidate = 0; (size_t)candidate < N_SETTINGS; candidate++) {
        const struct setting_row *row = setting_row(candidate);
        if (spells_one_of(name, size, row->name) || spells_one_of(name, size, row->aliases)) {
            *setting = candidate;
            return SAMPLING_OK;
        }
    }
    return SAMPLING_UNKNOWN_NAME;
}
