/* The kernels that work element by element; see pv-gpu-kernels.h. */
#pragma once

/* The element of an operand that element @i of the output reads. Dividing is slow, and mostly not needed. */
PV_INLINE gint64
locate (PV_CONSTANT PvBroadcast *broadcast, gint64 i)
{
  if (broadcast->inner > 1)
    i /= broadcast->inner;
  if (i < broadcast->length)
    return i;
  return broadcast->length == 1 ? 0 : i % broadcast->length;
}

PV_KERNEL (map)
{
  PvComputed so_far = IN (T, 0)[locate (&args->p.map, i)];
  guint operand = 1;

  for (guint k = 0; k < args->p.n_links; k++)
    {
      PV_CONSTANT PvChainLink *link = &args->p.chain[k];
      PvComputed next = pv_scalar_op_is_binary (link->op) ? IN (T, operand++)[locate (&link->broadcast, i)]
                                                          : (PvComputed) link->slope;
      PvComputed x = link->is_swapped ? next : so_far;
      PvComputed y = link->is_swapped ? so_far : next;

      if (IS_FLOAT || pv_scalar_has_result (link->op, y))
        so_far = pv_scalar_compute (link->op, x, y);
      else
        FAULT = 1;
    }
  OUT (T)[i] = (T) so_far;
}

/* pv_primitive_check_types() lets only float32 and float64 come here. */
PV_KERNEL (random)
{
  gint64 per_block = sizeof (T) == sizeof (float) ? PV_PHILOX_FLOATS_PER_BLOCK : PV_PHILOX_DOUBLES_PER_BLOCK;
  guint64 first_block = step_number * (guint64) args->p.count * PV_PHILOX_BLOCKS_PER_ELEMENT;
  PvPhiloxBlock block = pv_philox (args->p.random, first_block + (guint64) (i / per_block));

  if (sizeof (T) == sizeof (float))
    OUT (T)[i] = (T) pv_philox_get_float (block, i % per_block);
#ifndef PV_LACKS_DOUBLES
  else
    OUT (T)[i] = (T) pv_philox_get_double (block, i % per_block);
#endif
}
