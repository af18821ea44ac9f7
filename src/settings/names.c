#include "settings/names.h"

#include "settings/settings.h"

#include <string.h>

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

int index_of_name(const char *text, size_t size, const char *names)
{
    for (int index = 0; *names; index++) {
        size_t name_size = strcspn(names, " ");
        if (text_is_name(text, size, names, name_size))
            return index;
        names += name_size + (names[name_size] == ' ');
    }
    return -1;
}

int setting_from_name(const char *text, size_t size)
{
    for (int setting = 0; setting < N_SETTINGS; setting++) {
        const struct setting_row *row = setting_row((sampling_setting)setting);
        if (index_of_name(text, size, row->name) >= 0 ||
            index_of_name(text, size, row->aliases) >= 0)
            return setting;
    }
    return -1;
}

sampling_status sampling_setting_find(const char *name, sampling_setting *setting)
{
    if (!name || !setting)
        return SAMPLING_INVALID_ARGUMENT;
    int found = setting_from_name(name, strlen(name));
    if (found < 0)
        return SAMPLING_UNKNOWN_NAME;
    *setting = (sampling_setting)found;
    return SAMPLING_OK;
}
