/* provision.h: finding and creating Fabric items, for operations that run no plan on them. */
#ifndef WEAVER_DRIVER_PROVISION_H
#define WEAVER_DRIVER_PROVISION_H

#include "driver/context.h"

/* Sets whether the workspace had the item, such as Warehouse/Sales, and creates it if asked.
 * False comes with a diagnostic. */
bool provision_item(struct context *context, const char *workspace, const char *item, bool creates,
                    bool *existed);

#endif
