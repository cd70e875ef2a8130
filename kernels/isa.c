/* The table of instruction sets, and the choice among them. */
#include "kernels/isa.h"

#include <string.h>

#include "kernels/kernel_set.h"

#ifdef __x86_64__
#define ON_X86(set) (&(set))
#else
#define ON_X86(set) NULL
#endif
#ifdef __aarch64__
#define ON_ARM(set) (&(set))
#else
#define ON_ARM(set) NULL
#endif

/* Best first. Those of other processor families are known by name alone. */
static const struct {
    const char *name;
    const sw_isa *set;
} known[] = {
    {"avx512vbmi", ON_X86(sw_isa_avx512vbmi)},
    {"avx512bw", ON_X86(sw_isa_avx512bw)},
    {"avx2", ON_X86(sw_isa_avx2)},
    {"sse4.1", ON_X86(sw_isa_sse41)},
    {"neon", ON_ARM(sw_isa_neon)},
    {"scalar", &sw_isa_scalar},
};

static bool usable(const sw_isa *set)
{
    return set && (!set->runs_here || set->runs_here());
}

static const sw_isa *best_usable(void)
{
    size_t i = 0;
    while (!usable(known[i].set))
        i++;
    return known[i].set;
}

static sw_status refuse_name(const char *name, sw_error *err)
{
    sw_error_set(err, "unknown instruction set '%s'; use one of %s", name, known[0].name);
    for (size_t i = 1; i < SW_COUNT(known); i++)
        sw_error_set(err, "%s, %s", sw_error_text(err), known[i].name);
    return SW_EUSAGE;
}

sw_status sw_isa_choose(const char *name, const sw_isa **out, sw_error *err)
{
    *out = best_usable();
    if (!name)
        return SW_OK;
    for (size_t i = 0; i < SW_COUNT(known); i++) {
        if (strcmp(name, known[i].name) != 0)
            continue;
        if (!usable(known[i].set))
            return sw_fail(err, SW_EDEVICE, "this processor does not run %s; use %s instead", name,
                           sw_isa_name(*out));
        *out = known[i].set;
        return SW_OK;
    }
    return refuse_name(name, err);
}

const char *sw_isa_name(const sw_isa *isa)
{
    size_t i = 0;
    while (known[i].set != isa)
        i++;
    return known[i].name;
}

const char *sw_isa_known_name(size_t index)
{
    return index < SW_COUNT(known) ? known[index].name : NULL;
}
