/* Refuses the names of outputs that would make a file that the user did not mean. */
#include "linker/cli/tool_items.h"

#include "linker/support/paths.h"

SplitItem split_tool_item(Context *cx, const DosOptionTable *table, const Item *item, Role role, const char *extension)
{
    SplitItem split = split_item(cx, table, item, role, extension);

    if (role != ROLE_OUTPUT || !*split.name)
        return split;
    /* LINK would take the '/' for an empty option. */
    if (bytes_equal(split.options, bytes_of("/")))
        FATAL(cx, MSG_CANNOT_WRITE, item->text, "there is no such folder");
    if (strpbrk(split.name + split_path(split.name).folder.size, "*?"))
        FATAL(cx, MSG_CANNOT_WRITE, split.name, "an output's name cannot have a wildcard; type it in full");
    return split;
}
