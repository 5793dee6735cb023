/* Maps, and the chains that other primitives end with. */
#include "kernels/gpu/lower/pv-gpu-lowering.h"

#define CASE_OF_OP(ID) case PV_SCALAR_##ID:

static gboolean
is_light_op (PvScalarOp op)
{
  switch ((int) op)
    {
      PV_LIGHT_OPS (CASE_OF_OP)
      return TRUE;
    default:
      return FALSE;
    }
}

static gboolean
has_light_chain (const PvPrimitive *p)
{
  for (guint i = 0; i < p->n_links; i++)
    if (!is_light_op (p->chain[i].op))
      return FALSE;
  return TRUE;
}

/* With @has_whole_vectors, each vector of the output starts at a multiple of its length. */
static PvSpread
find_spread (PvBroadcast broadcast, gint64 count, gboolean has_whole_vectors)
{
  if (broadcast.inner == 1 && broadcast.period == 0 && broadcast.length == count)
    return PV_SPREAD_DENSE;
  if (pv_broadcast_is_scalar (broadcast))
    return PV_SPREAD_SAME;
  if (!has_whole_vectors || broadcast.period % PV_VECTOR_LENGTH != 0)
    return PV_SPREAD_APART;
  if (broadcast.length == 1 || broadcast.inner % PV_VECTOR_LENGTH == 0)
    return PV_SPREAD_SAME;
  if (broadcast.inner == 1 && broadcast.length % PV_VECTOR_LENGTH == 0)
    return PV_SPREAD_ADJACENT;
  return PV_SPREAD_APART;
}

static PvReading
make_reading (PvBroadcast broadcast, gint64 count, gboolean has_whole_vectors)
{
  return (PvReading){
    .spread = find_spread (broadcast, count, has_whole_vectors),
    .inner = pv_divisor_make (broadcast.inner),
    .length = pv_divisor_make (broadcast.length),
    .period = pv_divisor_make (broadcast.period > 0 ? broadcast.period : count),
  };
}

/* The operands of the links start at @operand. */
static void
prepare_links (PvGpuCall *call, guint operand, gboolean has_whole_vectors)
{
  const PvPrimitive *p = &call->args.p;

  for (guint i = 0; i < p->n_links; i++)
    if (pv_scalar_op_is_binary (p->chain[i].op))
      call->args.readings[operand++] = make_reading (p->chain[i].broadcast, p->count, has_whole_vectors);
}

static PvGpuCall *
add_map (PvGpuLowering *self, PvBroadcast broadcast)
{
  const PvPrimitive *p = self->primitive;
  PvKernelId kernel = has_light_chain (p) ? PV_KERNEL_LIGHT_MAP : PV_KERNEL_MAP;
  PvGpuCall *call = pv_gpu_add_call (self, kernel, pv_count_vectors (p->count));

  call->args.readings[0] = make_reading (broadcast, p->count, TRUE);
  prepare_links (call, 1, TRUE);
  return call;
}

void
pv_gpu_lower_map (PvGpuLowering *self)
{
  add_map (self, self->primitive->map);
}

void
pv_gpu_lower_select (PvGpuLowering *self)
{
  const PvPrimitive *p = self->primitive;
  PvGpuCall *call = pv_gpu_add_call (self, PV_KERNEL_SELECT, p->count);

  for (guint i = 0; i < G_N_ELEMENTS (p->select.broadcasts); i++)
    call->args.readings[i] = make_reading (p->select.broadcasts[i], p->count, FALSE);
}

void
pv_gpu_append_chain (PvGpuLowering *self)
{
  const PvPrimitive *p = self->primitive;
  PvGpuCall *call;

  if (p->n_links == 0)
    return;
  call = add_map (self, (PvBroadcast){ .inner = 1, .length = p->count });
  call->slots[PV_SLOT_IN].area = PV_AREA_OUT;
  for (guint i = 0; i < PV_MAX_LINKS; i++)
    call->slots[PV_SLOT_IN + 1 + i].area = pv_primitive_count_own_operands (p) + i;
}

void
pv_gpu_fuse_chain (PvGpuLowering *self, gint64 row_length)
{
  const PvPrimitive *p = self->primitive;
  PvGpuCall *call = &g_array_index (self->calls, PvGpuCall, self->calls->len - 1);

  if (has_light_chain (p))
    {
      prepare_links (call, pv_primitive_count_own_operands (p), row_length % PV_VECTOR_LENGTH == 0);
      return;
    }
  call->args.p.n_links = 0;
  pv_gpu_append_chain (self);
}
