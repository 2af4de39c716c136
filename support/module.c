#include "support/module.h"

#include "support/buffer.h"

#include <dlfcn.h>

const void *module_load(const char *module, const char *symbol)
{
    struct buffer file = {0};
    BUFFER_ADD(&file, "libweaver-", module, ".so");
    void *library = dlopen(file.data, RTLD_LAZY | RTLD_LOCAL);
    buffer_release(&file);
    return library ? dlsym(library, symbol) : NULL;
}

const char *module_failure(void)
{
    return dlerror();
}
