/* The casts from one type, and the table of its loops. */
#include "kernels/cpu/typed/pv-typed.h"

#define CAST_IF_WANTED(ID, suffix, To, size, Computed, class) \
  if (launch->primitive->cast == PV_DTYPE_##ID)               \
    {                                                         \
      for (gint64 i = start; i < end; i++)                    \
        ((To *) out)[i] = PV_CAST_TO_##class(To, in[i]);      \
      return TRUE;                                            \
    }

PV_VECTORISED static gboolean
cast (const PvLaunch *launch, gint64 start, gint64 end, gconstpointer unused)
{
  const T *in = PV_IN (launch, 0);
  gpointer out = PV_OUT (launch);

  PV_RUNNABLE_TYPES (CAST_IF_WANTED)
  g_return_val_if_reached (FALSE);
}

const PvLoops TYPED (pv_loops) = {
  .cast = cast,
#if IS_NUMBER
  .run_chain = TYPED (pv_run_chain),
  .reduce = TYPED (pv_reduce),
  .pool = TYPED (pv_pool),
  .convolve = TYPED (pv_convolve),
#endif
};
