/* The shared kernels as C11, for the type that the build defines. */
#include <string.h>
#include <tgmath.h>

#include "kernels/gpu/reference/pv-reference.h"

#define PV_GLOBAL
#define PV_CONSTANT const
#define PV_LOCAL
#define PV_BLOCK_SIZE PV_REFERENCE_BLOCK_SIZE
#define PV_BARRIER()

#include "kernels/gpu/pv-gpu-kernels.h"

#if IS_FLOAT
/* It stands in for a library, which no sanitizer checks either. With their checks, the largest product of the
 * conformance suite takes minutes. */
__attribute__ ((no_sanitize ("address", "undefined"), noinline)) static void
add_multiple (T *restrict sums, T factor, const T *restrict row, gint64 stride, gint64 length)
{
  for (gint64 i = 0; i < length; i++)
    sums[i] += factor * row[i * stride];
}

/* In place of a GPU's library. It goes by rows, since the kernel for integers, which goes down the columns,
 * would take far longer. */
static void
multiply (const PvGemm *g, const void *all_a, const void *all_b, void *out)
{
  for (gint64 product = 0; product < g->batch; product++)
    for (gint64 row = 0; row < g->m; row++)
      {
        const T *a = (const T *) all_a + product * g->a.stride;
        const T *b = (const T *) all_b + product * g->b.stride;
        T *sums = (T *) out + product * g->out.stride + row * g->out.leading;

        memset (sums, 0, (gsize) g->n * sizeof (T));
        for (gint64 k = 0; k < g->k; k++)
          {
            T factor = g->transpose_a ? a[k * g->a.leading + row] : a[row * g->a.leading + k];

            if (g->transpose_b)
              add_multiple (sums, factor, b + k, g->b.leading, g->n);
            else
              add_multiple (sums, factor, b + k * g->b.leading, 1, g->n);
          }
      }
}
#endif

#define DEFINE_ENTRY(ID, name)                                                             \
  static void name##_entry (char *const *slots, const PvKernelArgs *args, PvThread thread) \
  {                                                                                        \
    PvMemoryOf_##name memory = { 0 };                                                      \
                                                                                           \
    run_##name (slots, args, thread, &memory);                                             \
  }

PV_BLOCK_KERNELS (DEFINE_ENTRY)

#define AS_SOLO_POINTER(ID, name) run_##name,
#define AS_BLOCK_POINTER(ID, name) name##_entry,

const PvReferenceCode G_PASTE (pv_reference_, SUFFIX) = {
  .kernels = { PV_SOLO_KERNELS (AS_SOLO_POINTER) PV_BLOCK_KERNELS (AS_BLOCK_POINTER) },
#if IS_FLOAT
  .multiply = multiply,
#endif
};
