#include "options.h"

#include "program.h"

#include <string.h>

const struct option_info option_table[N_OPTIONS] = {
    [OPTION_ROW] = {"--row", "N", EXPLAIN | DRAW, false,
                    "The file's row, from 0; -1 is the last. By default explain takes the first "
                    "and draw takes each in turn."},
    [OPTION_VOCAB] = {"--vocab", "FILE", EXPLAIN | DRAW, false,
                      "The text of each token, one JSON string a line."},
    [OPTION_N_VOCAB] = {"--n-vocab", "N", EXPLAIN | DRAW, false,
                        "Logits past the first N are padding."},
    [OPTION_PROMPT] = {"--prompt", "TOKEN,...", EXPLAIN | DRAW, true, "The prompt's tokens."},
    [OPTION_OUTPUT] = {"--output", "TOKEN,...", EXPLAIN | DRAW, true,
                       "The tokens generated so far."},
    [OPTION_LIMIT] = {"--limit", "N", EXPLAIN, false,
                      "For explain: list N tokens; 0 lists all. The default is 20 of a file, and "
                      "all pairs."},
    [OPTION_COUNT] = {"--count", "N", DRAW, false, "For draw: take N tokens from each row."},
    [OPTION_TIME] = {"--time", NULL, DRAW, false,
                     "For draw: report the time per token on standard error."},
};

sampling_setting_info describe(size_t setting)
{
    sampling_setting_info info = {.size = sizeof info};
    if (sampling_setting_describe((sampling_setting)setting, &info) != SAMPLING_OK)
        fail(FAILED, "the library has no setting %zu", setting);
    return info;
}

const char *flag_of(size_t setting)
{
    char *flag = format("--%s", describe(setting).name);
    for (char *underscore = flag; (underscore = strchr(underscore, '_'));)
        *underscore = '-';
    return flag;
}

/* The arguments that are left, and the flag that is being read. */
struct reader {
    char **next;
    char **end;
    size_t total_size; /* of all the arguments, and so the most that a list can take */
    const char *flag;
    const char *attached; /* the text after '=', or NULL */
};

static const char *take_value(struct reader *reader)
{
    if (reader->attached)
        return reader->attached;
    if (reader->next == reader->end || strncmp(*reader->next, "--", 2) == 0)
        fail(BAD_USAGE, "%s needs a value", reader->flag);
    return *reader->next++;
}

static void store(const struct reader *reader, char **slot, const char *value, bool is_list)
{
    if (!*slot)
        *slot = allocate(reader->total_size, 1);
    char *end = is_list && **slot ? stpcpy(*slot + strlen(*slot), ",") : *slot;
    stpcpy(end, value);
}

static bool read_option(struct reader *reader, enum command command, struct options *options)
{
    for (size_t option = 0; option < N_OPTIONS; option++) {
        const struct option_info *info = &option_table[option];
        if (strcmp(reader->flag, info->flag) != 0)
            continue;
        if (!(info->commands & (int)command))
            fail(BAD_USAGE, "%s is for %s", info->flag, command == DRAW ? "explain" : "draw");
        if (!info->value && reader->attached)
            fail(BAD_USAGE, "%s takes no value", info->flag);
        store(reader, &options->values[option], info->value ? take_value(reader) : "",
              info->is_list);
        return true;
    }
    return false;
}

static bool read_setting(struct reader *reader, enum command command, struct options *options)
{
    sampling_setting setting;
    if (strncmp(reader->flag, "--", 2) != 0 ||
        sampling_setting_find(reader->flag + 2, &setting) != SAMPLING_OK)
        return false;
    int32_t kind = describe(setting).kind;
    bool has_truth =
        reader->attached || (reader->next < reader->end && truth_of(*reader->next) >= 0);
    bool is_list =
        kind >= SAMPLING_KIND_STAGES || (setting == SAMPLING_TEMPERATURE && command == EXPLAIN);
    store(reader, &options->settings[setting],
          kind == SAMPLING_KIND_FLAG && !has_truth ? "on" : take_value(reader), is_list);
    return true;
}

/* A pair such as "-=2.5" is no flag. */
static bool is_flag(const char *argument)
{
    return argument[0] == '-' && (argument[1] == '-' || !strchr(argument, '='));
}

struct options options_parse(enum command command, char **arguments, size_t n_arguments)
{
    struct options options = {.settings = allocate(sampling_setting_count(), sizeof(char *)),
                              .operands = {allocate(n_arguments, sizeof(char *)), 0}};
    struct reader reader = {.next = arguments, .end = arguments + n_arguments};
    for (size_t i = 0; i < n_arguments; i++)
        reader.total_size += strlen(arguments[i]) + 1;
    for (bool flags_ended = false; reader.next < reader.end;) {
        char *argument = *reader.next++;
        if (flags_ended || !is_flag(argument)) {
            options.operands.items[options.operands.count++] = argument;
        } else if (strcmp(argument, "--") == 0) {
            flags_ended = true;
        } else {
            size_t flag_size = strcspn(argument, "=");
            reader.flag = format("%.*s", (int)flag_size, argument);
            reader.attached = argument[flag_size] ? argument + flag_size + 1 : NULL;
            if (!read_option(&reader, command, &options) &&
                !read_setting(&reader, command, &options))
                fail(BAD_USAGE, "unknown option '%s'; see sampling --help", reader.flag);
        }
    }
    return options;
}

size_t option_whole(const struct options *options, enum option option, size_t minimum,
                    size_t maximum, size_t otherwise)
{
    const char *value = options->values[option];
    return value ? (size_t)parse_whole(value, minimum, maximum, option_table[option].flag)
                 : otherwise;
}
