/* Sets of values of the status flags, and what instructions do to them. */
#include "linker/inspect/check/flags.h"

/* By the number of a flag's bit: the values in which it is set. */
static const FlagValues WITH[] = {0xAAAAAAAA, 0xCCCCCCCC, 0xF0F0F0F0, 0xFF00FF00, 0xFFFF0000};

static FlagValues with(unsigned flag)
{
    return WITH[__builtin_ctz(flag)];
}

FlagValues flags_after(FlagValues before, FlagEffect effect)
{
    FlagValues values = before;
    for (unsigned flag = CARRY; flag <= effect.changed; flag <<= 1) {
        if (!(effect.changed & flag))
            continue;
        FlagValues cleared = (values & ~with(flag)) | (values & with(flag)) >> flag;
        values = (effect.set & flag ? 0 : cleared) | (effect.cleared & flag ? 0 : cleared << flag);
    }
    return values;
}

FlagValues flags_meeting(unsigned condition)
{
    FlagValues less = with(SIGN) ^ with(OVERFLOW);
    const FlagValues even[] = {with(OVERFLOW), with(CARRY),  with(ZERO), with(CARRY) | with(ZERO),
                               with(SIGN),     with(PARITY), less,       less | with(ZERO)};
    return condition & 1 ? ~even[condition / 2 % 8] : even[condition / 2 % 8];
}
