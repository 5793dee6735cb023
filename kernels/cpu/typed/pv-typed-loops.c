/* The casts and the random numbers of one type, and the table of its loops. */
#include "kernels/cpu/typed/pv-typed.h"
#include "kernels/pv-philox.h"

#define CONVERT_IF(condition, To, expression) \
  if (condition)                              \
    {                                         \
      for (gint64 i = start; i < end; i++)    \
        ((To *) out)[i] = expression;         \
      return TRUE;                            \
    }
#define WIDEN_IF_GIVEN(ID, From, size, WIDE, class) \
  CONVERT_IF (p->dtype == PV_DTYPE_##ID, T, (T) PV_WIDEN_##class(((const From *) in)[i]))
#define CAST_IF_WANTED(ID, suffix, To, size, class) \
  CONVERT_IF (p->cast == PV_DTYPE_##ID, To, PV_CAST_TO_##class(To, ((const T *) in)[i]))
#define NARROW_IF_WANTED(ID, To, size, WIDE, class) \
  CONVERT_IF (p->cast == PV_DTYPE_##ID, To, PV_CAST_TO_NARROW (To, class, ((const T *) in)[i]))

PV_VECTORISED static gboolean
cast (const PvLaunch *launch, gint64 start, gint64 end, gconstpointer unused)
{
  const PvPrimitive *p = launch->primitive;
  gconstpointer in = PV_IN (launch, 0);
  gpointer out = PV_OUT (launch);

  PV_NARROW_TYPES (WIDEN_IF_GIVEN)
  PV_COMPUTED_TYPES (CAST_IF_WANTED)
  PV_NARROW_TYPES (NARROW_IF_WANTED)
  g_return_val_if_reached (FALSE);
}

static gboolean
draw (const PvLaunch *launch, gint64 start, gint64 end, gconstpointer unused)
{
  const PvPrimitive *p = launch->primitive;
  const PvRandomState *state = PV_IN (launch, 0);
  T *out = PV_OUT (launch);

  for (gint64 i = start; i < end; i++)
    {
      PvRandomGroup group = pv_draw_group (p->random, *state, i);

      for (int k = 0; k < PV_GROUP_SIZE && i * PV_GROUP_SIZE + k < p->count; k++)
        out[i * PV_GROUP_SIZE + k] = group.element[k];
    }
  return TRUE;
}

const PvLoops TYPED (pv_loops) = {
  .cast = cast,
  .run_chain = TYPED (pv_run_chain),
  .draw = draw,
  .scatter = TYPED (pv_scatter),
  .reduce = TYPED (pv_reduce),
  .scan = TYPED (pv_scan),
  .pool = TYPED (pv_pool),
  .convolve = TYPED (pv_convolve),
  .pool_gradient = TYPED (pv_pool_gradient),
  .image_gradient = TYPED (pv_image_gradient),
  .filter_gradient = TYPED (pv_filter_gradient),
  .softmax = TYPED (pv_softmax),
  .normalise = TYPED (pv_normalise),
};
