/* The sampling command. It uses the library's public API alone. */
#include "commands.h"
#include "program.h"
#include "sampler.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *available_kernel_sets(void)
{
    const char *names = "";
    for (int isa = 0; sampling_isa_name((sampling_isa)isa); isa++)
        if (sampling_isa_available((sampling_isa)isa))
            names = format("%s %s", names, sampling_isa_name((sampling_isa)isa));
    return names;
}

static sampling_workspace *create_workspace(size_t capacity)
{
    sampling_workspace *work;
    sampling_status status = sampling_workspace_create(capacity, &work);
    const char *forced = getenv("SAMPLING_ISA");
    if (status == SAMPLING_UNSUPPORTED_ISA && forced)
        fail(FAILED, "SAMPLING_ISA is '%s', but the kernel sets of this machine are:%s", forced,
             available_kernel_sets());
    if (status != SAMPLING_OK)
        fail(FAILED, "%s", sampling_status_text(status));
    return work;
}

static void print_info(void)
{
    sampling_workspace *work = create_workspace(1);
    printf("libsampling %s\nkernel sets:%s\nin use: %s\n", sampling_version(),
           available_kernel_sets(), sampling_isa_name(sampling_workspace_isa(work)));
    sampling_workspace_destroy(work);
}

static void run_job(enum command command, char **arguments, size_t n_arguments)
{
    struct job job = {.options = options_parse(command, arguments, n_arguments)};
    job.input = input_load(&job.options);
    job.work = create_workspace(job.input.n_vocab);
    job.sampler = sampler_from_options(&job.options, &job.input);
    (command == EXPLAIN ? explain : draw)(&job);
    sampling_sampler_destroy(job.sampler);
    sampling_workspace_destroy(job.work);
    input_free(&job.input);
}

static bool wants_help(char **arguments)
{
    for (; *arguments && strcmp(*arguments, "--") != 0; arguments++)
        if (strcmp(*arguments, "--help") == 0 || strcmp(*arguments, "-h") == 0)
            return true;
    return false;
}

int main(int argc, char **argv)
{
    text_set_locale();
    if (argc < 2)
        fail(BAD_USAGE, "give a command: explain, draw or info; see sampling --help");
    const char *command = argv[1];
    if (strcmp(command, "help") == 0 || wants_help(argv + 1))
        print_help();
    else if (strcmp(command, "--version") == 0)
        printf("sampling %s\n", sampling_version());
    else if (strcmp(command, "explain") == 0)
        run_job(EXPLAIN, argv + 2, (size_t)argc - 2);
    else if (strcmp(command, "draw") == 0)
        run_job(DRAW, argv + 2, (size_t)argc - 2);
    else if (strcmp(command, "info") != 0)
        fail(BAD_USAGE, "unknown command '%s'; the commands are explain, draw and info", command);
    else if (argc > 2)
        fail(BAD_USAGE, "info takes no arguments");
    else
        print_info();
    flush_output();
    return 0;
}
