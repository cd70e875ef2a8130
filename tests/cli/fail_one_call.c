/* Linked into a copy of a program, this fails the call that SW_FAIL="KIND NUMBER" names, and says
 * at the end whether the program got that far. With no kind, reads and writes fall short. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/faults.h"

__attribute__((constructor)) static void arm(void)
{
    char *text = getenv("SW_FAIL");
    if (!text)
        return;
    failing = (call_kind)strtol(text, &text, 10);
    calls_left = (int)strtol(text, NULL, 10);
    trickle = failing == NONE;
}

__attribute__((destructor)) static void tell(void)
{
    if (calls_left >= 0)
        fputs("no call failed\n", stderr);
}
