/* Before 1.6.3, CLBlast's second kernel for large products (GEMMK = 1) gives wrong numbers or leaves its
 * buffers unless its tiles are square (MWG = NWG). GPUs that are tuned to that get a plain tuning instead.
 *
 * Only the C++ interface tells a device's tuning, but both facts show in the scratch that a product needs. */
#include "kernels/opencl/pv-opencl.h"

#include <clblast_c.h>

#define IS_AFFECTED \
  (CLBLAST_VERSION_MAJOR * 10000 + CLBLAST_VERSION_MINOR * 100 + CLBLAST_VERSION_PATCH < 10603)

/* A whole number of any tile, and beyond the sizes that are left to the kernel for small products. */
#define SIDE ((size_t) 4096)

/* CLBlast's names for one type. */
typedef struct
{
  CLBlastPrecision id;
  __typeof__ (CLBlastSGemmTempBufferSize) *measure_scratch;
} Precision;

/* A type that is not listed is refused. */
static const Precision precisions[PV_N_DTYPES] = {
  [PV_DTYPE_FLOAT32] = { .id = CLBlastPrecisionSingle, .measure_scratch = CLBlastSGemmTempBufferSize },
  [PV_DTYPE_FLOAT64] = { .id = CLBlastPrecisionDouble, .measure_scratch = CLBlastDGemmTempBufferSize },
};

/* The scratch that CLBlast needs to multiply an [m, SIDE] by a [SIDE, n] matrix, with all three at @offset.
 */
static gboolean
measure_scratch (PvContext *context, PvDType dtype, size_t m, size_t n, size_t offset, size_t *size,
                 GError **error)
{
  CLBlastStatusCode status =
      precisions[dtype].measure_scratch (CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, m, n,
                                         SIDE, offset, SIDE, offset, n, offset, n, &context->queue, size);

  return pv_opencl_check (status, "CLBlastGemmTempBufferSize", error);
}

/* The first kernel of the two, with no local memory and 64 threads to a group, which every device can run. */
static gboolean
tune_plainly (PvContext *context, PvDType dtype, GError **error)
{
  static const struct
  {
    const char *name;
    size_t value;
  } tuning[] = {
    { .name = "GEMMK", .value = 0 }, { .name = "KREG", .value = 1 },  { .name = "KWG", .value = 32 },
    { .name = "KWI", .value = 2 },   { .name = "MDIMA", .value = 8 }, { .name = "MDIMC", .value = 8 },
    { .name = "MWG", .value = 32 },  { .name = "NDIMB", .value = 8 }, { .name = "NDIMC", .value = 8 },
    { .name = "NWG", .value = 32 },  { .name = "SA", .value = 0 },    { .name = "SB", .value = 0 },
    { .name = "STRM", .value = 0 },  { .name = "STRN", .value = 0 },  { .name = "VWM", .value = 4 },
    { .name = "VWN", .value = 4 },
  };
  CLBlastPrecision precision = precisions[dtype].id;
  const char *names[G_N_ELEMENTS (tuning)];
  size_t values[G_N_ELEMENTS (tuning)];

  for (guint i = 0; i < G_N_ELEMENTS (tuning); i++)
    {
      names[i] = tuning[i].name;
      values[i] = tuning[i].value;
    }
  return PV_OPENCL (CLBlastOverrideParameters,
                    (context->device->id, "Xgemm", precision, G_N_ELEMENTS (tuning), names, values), error);
}

gboolean
pv_opencl_mend_tuning (PvContext *context, PvDType dtype, GError **error)
{
  size_t in_place;
  size_t taller;
  size_t wider;

  if (!precisions[dtype].measure_scratch)
    return pv_fail_for_type (dtype, error);
  if (!IS_AFFECTED)
    return TRUE;

  /* Only the second kernel takes row-major matrices as they lie. */
  if (!measure_scratch (context, dtype, SIDE, SIDE, 0, &in_place, error))
    return FALSE;
  if (in_place > 0)
    return TRUE;

  /* At an offset all three are copied, and padded to whole tiles. */
  if (!measure_scratch (context, dtype, SIDE + 1, SIDE, 1, &taller, error)
      || !measure_scratch (context, dtype, SIDE, SIDE + 1, 1, &wider, error))
    return FALSE;
  if (taller == wider)
    return TRUE;
  return tune_plainly (context, dtype, error);
}
