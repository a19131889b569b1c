/* The words of lib's, tlink's and exe2bin's commands. */
#ifndef CLI_TOOL_ITEMS_H
#define CLI_TOOL_ITEMS_H

#include "linker/cli/slashes.h"

/* As split_item, but an output that has a wildcard, or that is a missing folder, is a fatal error. */
SplitItem split_tool_item(Context *cx, const DosOptionTable *table, const Item *item, Role role, const char *extension);

#endif
