#include "commands.h"
#include "program.h"

#include <stdio.h>
#include <string.h>

enum {
    INDENT = 6,
    PAGE_WIDTH = 80
};

static const char introduction[] =
    "usage: sampling explain [OPTION...] (FILE.npy | NAME=LOGIT...)\n"
    "       sampling draw [OPTION...] (FILE.npy | NAME=LOGIT...)\n"
    "       sampling info\n"
    "\n"
    "explain shows what the settings do to a row of logits, draw prints tokens, and\n"
    "info prints the version and the kernel sets. For example:\n"
    "\n"
    "  sampling explain --temperature 1,2 --top-p 0.9 mat=6 floor=4.4 couch=4\n"
    "  sampling draw logits.npy --top-k 40 --seed 42\n"
    "\n"
    "explain shows several temperatures side by side. A TOKEN is an id, a pair's\n"
    "name, or its text in the --vocab file. Repeating a list's flag extends the list.\n";

static const char *const placeholders[] = {
    [SAMPLING_KIND_REAL] = "X",
    [SAMPLING_KIND_INTEGER] = "N",
    [SAMPLING_KIND_FLAG] = "[on|off]",
    [SAMPLING_KIND_CHOICE] = "NAME",
    [SAMPLING_KIND_UINT64] = "N",
    [SAMPLING_KIND_STAGES] = "STAGE,...",
    [SAMPLING_KIND_TOKENS] = "TOKEN,...",
    [SAMPLING_KIND_BIAS] = "TOKEN=X,...",
    [SAMPLING_KIND_SEQUENCES] = "TOKEN+TOKEN...,...",
    [SAMPLING_KIND_BIASED_SEQUENCES] = "TOKEN+TOKEN...=X,...",
};

static void print_entry(const char *flag, const char *placeholder, const char *description)
{
    printf("  %s%s%s", flag, placeholder ? " " : "", placeholder ? placeholder : "");
    struct words words = split(description, ' ');
    for (size_t i = 0, column = PAGE_WIDTH; i < words.count; i++) {
        if (column + 1 + strlen(words.items[i]) > PAGE_WIDTH) {
            printf("\n%*s", INDENT - 1, "");
            column = INDENT - 1;
        }
        printf(" %s", words.items[i]);
        column += 1 + strlen(words.items[i]);
    }
    putchar('\n');
}

static const char *stage_names(void)
{
    const char *names = "";
    for (size_t setting = 0; setting < sampling_setting_count(); setting++)
        if (describe(setting).is_stage)
            names = format("%s %s", names, flag_of(setting) + 2);
    return names;
}

static const char *details(const sampling_setting_info *info)
{
    switch (info->kind) {
    case SAMPLING_KIND_REAL:
    case SAMPLING_KIND_INTEGER:
        return format(" Default: %g.", info->default_value);
    case SAMPLING_KIND_FLAG:
        return info->default_value != 0 ? " Default: on." : " Default: off.";
    case SAMPLING_KIND_CHOICE:
        return format(" One of: %s.", info->choices);
    case SAMPLING_KIND_STAGES:
        return format(" Stages:%s.", stage_names());
    default:
        return "";
    }
}

void print_help(void)
{
    printf("%s\nOptions:\n", introduction);
    for (size_t i = 0; i < N_OPTIONS; i++)
        print_entry(option_table[i].flag, option_table[i].value, option_table[i].description);

    printf("\nSettings:\n");
    for (size_t setting = 0; setting < sampling_setting_count(); setting++) {
        sampling_setting_info info = describe(setting);
        /* A later library may have kinds that this program cannot set. */
        if ((size_t)info.kind >= sizeof placeholders / sizeof *placeholders)
            continue;
        const char *aliases = *info.aliases ? format(" Also named: %s.", info.aliases) : "";
        print_entry(flag_of(setting), placeholders[info.kind],
                    format("%s.%s%s", info.description, details(&info), aliases));
    }
}
