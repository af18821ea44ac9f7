/* A user's program that has no header and loads the library it is given. It prints "mat". */
#include <dlfcn.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    void *library = argc == 2 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
    if (!library) {
        fprintf(stderr, "%s\n", argc == 2 ? dlerror() : "usage: loaded LIBRARY");
        return 1;
    }
    int (*create)(size_t, void **);
    int (*argmax)(void *, const void *, int, size_t, int32_t *);
    void (*destroy)(void *);
    *(void **)&create = dlsym(library, "sampling_workspace_create");
    *(void **)&argmax = dlsym(library, "sampling_argmax");
    *(void **)&destroy = dlsym(library, "sampling_workspace_destroy");

    const char *words[] = {"roof", "mat", "floor"};
    const float logits[] = {1.9F, 6.0F, 4.4F};
    void *work;
    int32_t token;
    if (!create || !argmax || !destroy || create(3, &work) || argmax(work, logits, 0, 3, &token))
        return 1;
    puts(words[token]);
    destroy(work);
    return dlclose(library);
}
