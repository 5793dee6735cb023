/* The kernels that work element by element; see pv-gpu-kernels.h. */
#pragma once

PV_KERNEL (map)
{
  T so_far = IN (T, 0)[pv_broadcast_locate (args->p.map, i)];
  guint operand = 1;

  for (guint k = 0; k < args->p.n_links; k++)
    {
      PV_CONSTANT PvChainLink *link = &args->p.chain[k];
      T next = pv_scalar_op_is_binary (link->op) ? IN (T, operand++)[pv_broadcast_locate (link->broadcast, i)]
                                                 : (T) link->slope;
      T x = link->is_swapped ? next : so_far;
      T y = link->is_swapped ? so_far : next;

      if (IS_FLOAT || pv_scalar_has_result (link->op, y))
        so_far = pv_scalar_compute (link->op, x, y);
      else
        FAULT = 1;
    }
  OUT (T)[i] = (T) so_far;
}

/* A thread draws one group. */
PV_KERNEL (random)
{
  PvRandomGroup group = pv_draw_group (args->p.random, *IN (PvRandomState, 0), i);

  for (int k = 0; k < PV_GROUP_SIZE && i * PV_GROUP_SIZE + k < args->p.count; k++)
    OUT (T)[i * PV_GROUP_SIZE + k] = group.element[k];
}

/* The output has the first operand already. A thread takes one column of every n-th slice, so no two write to
 * one element, and the order of the updates is kept. */
PV_KERNEL (scatter)
{
  PV_CONSTANT PvGather *p = &args->p.scatter.indexing;
  gint64 column = i % p->inner;
  gint64 part = i / p->inner % args->n_parts;
  gint64 row = i / p->inner / args->n_parts;
  PV_GLOBAL const gint64 *indices = IN (gint64, 1) + row / p->outer * p->n_indices;

  for (gint64 k = 0; k < p->n_indices; k++)
    if (indices[k] >= p->length || (indices[k] < 0 && !args->p.scatter.skips_negative))
      FAULT = 1;
    else if (indices[k] >= 0 && (indices[k] & (args->n_parts - 1)) == part)
      {
        PV_GLOBAL T *target = OUT (T) + (row * p->length + indices[k]) * p->inner + column;

        *target = pv_scalar_compute (args->p.scatter.op, *target,
                                     IN (T, 2)[(row * p->n_indices + k) * p->inner + column]);
      }
}
