#include "runtime/fabric/service.h"

static const struct {
    const char *name, *variable, *address, *scope_variable, *scope;
} services[] = {
    [SERVICE_FABRIC] = {"Fabric REST", "WEAVER_FABRIC_URL", "https://api.fabric.microsoft.com",
                        "WEAVER_FABRIC_SCOPE", "https://api.fabric.microsoft.com/.default"},
    [SERVICE_ONELAKE] = {"OneLake", "WEAVER_ONELAKE_URL",
                         "https://onelake.dfs.fabric.microsoft.com", "WEAVER_ONELAKE_SCOPE",
                         "https://storage.azure.com/.default"},
    [SERVICE_POWER_BI] = {"Power BI REST", "WEAVER_POWER_BI_URL", "https://api.powerbi.com",
                          "WEAVER_POWER_BI_SCOPE",
                          "https://analysis.windows.net/powerbi/api/.default"},
    [SERVICE_AZURE] = {"Azure Resource Manager", "WEAVER_AZURE_URL", "https://management.azure.com",
                       "WEAVER_AZURE_SCOPE", "https://management.azure.com/.default"},
    [SERVICE_SQL] = {"Warehouse SQL", "WEAVER_SQL_HOST", NULL, "WEAVER_SQL_SCOPE",
                     "https://database.windows.net/.default"},
    /* These two variables are the ones that Microsoft's own libraries read. */
    [SERVICE_ENTRA] = {"Microsoft Entra", "AZURE_AUTHORITY_HOST",
                       "https://login.microsoftonline.com"},
    [SERVICE_INSTANCE_METADATA] = {"the managed identity endpoint",
                                   "AZURE_POD_IDENTITY_AUTHORITY_HOST", "http://169.254.169.254"},
};

const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value && value[0] ? value : NULL;
}

int64_t setting_seconds(const char *name, int64_t usual)
{
    int64_t seconds;
    bool is_given = setting(name) && text_to_integer(setting(name), &seconds);
    return is_given && seconds > 0 && seconds <= INT32_MAX ? seconds : usual;
}

const char *service_name(enum service service)
{
    return services[service].name;
}

const char *service_variable(enum service service)
{
    return services[service].variable;
}

const char *service_address(struct arena *arena, enum service service)
{
    const char *given = setting(services[service].variable);
    if (!given) {
        return services[service].address;
    }
    char *address = text_trim(arena, given);
    for (size_t length = strlen(address); length && address[length - 1] == '/'; length--) {
        address[length - 1] = '\0';
    }
    return service == SERVICE_SQL || strstr(address, "://") ? address
                                                            : TEXT_JOIN(arena, "https://", address);
}

const char *service_scope(enum service service)
{
    const char *given = setting(services[service].scope_variable);
    return given ? given : services[service].scope;
}
