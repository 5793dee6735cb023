/* Chains, and the kernels that work element by element; see pv-gpu-kernels.h. */
#pragma once

#define CASE_OF_LIGHT_OP(ID)                          \
  case PV_SCALAR_##ID:                                \
    FOR_EACH_ELEMENT (k)                              \
      x->at[k] = pv_compute_##ID (x->at[k], y.at[k]); \
    return 1;

/* Puts the result in @x. Gives 0 if @op is not light. */
PV_INLINE gboolean
try_light_op (PvScalarOp op, Vector *x, Vector y)
{
  switch ((int) op)
    {
      PV_LIGHT_OPS (CASE_OF_LIGHT_OP)
    default:
      return 0;
    }
}

/* With a subscript that varied, a vector could not stay in registers. */
PV_INLINE T
get_element (Vector vector, int index)
{
  T element = vector.at[0];

  FOR_EACH_ELEMENT (k)
    element = k == index ? vector.at[k] : element;
  return element;
}

/* The code of all ops is long, so it is there only once, and the elements pass through it in turn. */
PV_INLINE Vector
apply_any_op (PV_GLOBAL char *const *slots, PvScalarOp op, Vector x, Vector y, int n)
{
  Vector results = repeat (0);

  PV_KEEP_ROLLED
  for (int index = 0; index < n; index++)
    {
      T second = get_element (y, index);
      T result = 0;

      if (IS_FLOAT || pv_scalar_has_result (op, second))
        result = pv_scalar_compute (op, get_element (x, index), second);
      else
        FAULT = 1;
      FOR_EACH_ELEMENT (k)
        results.at[k] = k == index ? result : results.at[k];
    }
  return results;
}

/* What a kernel knows of the chain that it applies. */
typedef struct
{
  guint first_operand;
  gboolean is_light;
} Chain;

/* Applies the primitive's chain to the @n elements of the output from @i on, and stores them. */
PV_INLINE void
finish_vector (PV_GLOBAL char *const *slots, PV_CONSTANT PvKernelArgs *args, Chain chain, Vector so_far,
               gint64 i, int n)
{
  guint operand = chain.first_operand;

  PV_KEEP_ROLLED
  for (guint k = 0; k < args->p.n_links; k++)
    {
      PV_CONSTANT PvChainLink *link = &args->p.chain[k];
      Vector other = repeat ((T) link->slope);

      if (pv_scalar_op_is_binary (link->op))
        other = read_operand (slots, args, operand++, i, n);
      if (link->is_swapped)
        {
          Vector second = so_far;

          so_far = other;
          other = second;
        }
      if (!try_light_op (link->op, &so_far, other) && !chain.is_light)
        so_far = apply_any_op (slots, link->op, so_far, other, n);
    }
  store (OUT (T) + i, n, so_far);
}

PV_INLINE void
map_vector (PV_GLOBAL char *const *slots, PV_CONSTANT PvKernelArgs *args, gboolean is_light, gint64 start)
{
  Chain chain = { .first_operand = 1, .is_light = is_light };
  int n = count_in_vector (start, args->p.count);

  finish_vector (slots, args, chain, read_operand (slots, args, 0, start, n), start, n);
}

/* An item is a vector. */
PV_SOLO_KERNEL (map) { map_vector (slots, args, 0, i * PV_VECTOR_LENGTH); }

/* The same for a light chain. With fewer registers, more threads are loading at any time. */
PV_SOLO_KERNEL (light_map) { map_vector (slots, args, 1, i * PV_VECTOR_LENGTH); }

/* An item is one group. */
PV_SOLO_KERNEL (random)
{
  PvRandomGroup group = pv_draw_group (args->p.random, *IN (PvRandomState, 0), i);

  for (int k = 0; k < PV_GROUP_SIZE && i * PV_GROUP_SIZE + k < args->p.count; k++)
    OUT (T)[i * PV_GROUP_SIZE + k] = group.element[k];
}

/* The output has the first operand already. An item is one column of every n-th slice, so no two write to
 * one element, and the order of the updates is kept. */
PV_SOLO_KERNEL (scatter)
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
