/* The shapes of variables, optimisers, savers, queues, iterators and control flow, which we do not run. */
#include "core/ops/pv-ops-shared.h"

PvShape
pv_variable_get_shape (const PvNode *node)
{
  PvShape shape = pv_value_get_shape (pv_node_get_attr (node, "shape"), 0);

  /* The op from before TensorFlow 1.0 has no way to tell a scalar from a shape that is not known. */
  return shape.rank == 0 && g_str_equal (node->op, "Variable") ? PV_SHAPE_UNKNOWN : shape;
}

static gboolean
infer_variable (const PvCall *call, GError **error)
{
  call->out[0].shape = pv_variable_get_shape (call->node);
  return TRUE;
}

static gboolean
infer_assign (const PvCall *call, GError **error)
{
  if (pv_node_get_bool (call->node, "validate_shape", TRUE))
    return pv_call_merge_inputs (call, &call->out[0].shape, error);
  call->out[0].shape = call->in[1]->shape;
  return TRUE;
}

static gboolean
infer_variable_shape (const PvCall *call, GError **error)
{
  PvShape held = pv_fact_get_held (call->in[0], 0);

  pv_fact_spell (&call->out[0], &held, call->arena);
  return TRUE;
}

static gboolean
infer_resource_gather (const PvCall *call, GError **error)
{
  PvShape held = pv_fact_get_held (call->in[0], 0);
  int batch_dims = (int) CLAMP (pv_node_get_int (call->node, "batch_dims", 0), -PV_MAX_RANK, PV_MAX_RANK);

  batch_dims += batch_dims < 0 ? call->in[1]->shape.rank : 0;
  return pv_infer_gathered (call, &held, &call->in[1]->shape, batch_dims, batch_dims, error);
}

/* The row's code is whether the handle is a reference to two strings. */
static gboolean
infer_container (const PvCall *call, GError **error)
{
  const PvValue *shapes = pv_node_get_attr (call->node, "shapes");

  pv_infer_scalars (call, error);
  if (call->op->code)
    call->out[0].shape = (PvShape){ 1, { 2 } };
  call->out[0].held = shapes ? shapes : pv_node_get_attr (call->node, "element_shape");
  return TRUE;
}

static gboolean
infer_held (const PvCall *call, GError **error)
{
  for (guint i = 0; i < call->n_out; i++)
    call->out[i].shape = pv_fact_get_held (call->in[0], i);
  return TRUE;
}

/* The row's code is whether there are always as many as were asked for. */
static gboolean
infer_held_batch (const PvCall *call, GError **error)
{
  infer_held (call, error);
  for (guint i = 0; i < call->n_out; i++)
    pv_shape_insert (&call->out[i].shape, 0, call->op->code ? pv_fact_get_size (call->in[1], 0) : PV_UNKNOWN);
  return TRUE;
}

static gboolean
infer_array_gather (const PvCall *call, GError **error)
{
  PvShape element = pv_value_get_shape (pv_node_get_attr (call->node, "element_shape"), 0);

  infer_held (call, error);
  pv_shape_merge (&call->out[0].shape, &element);
  pv_shape_insert (&call->out[0].shape, 0, pv_shape_get_dim (&call->in[1]->shape, 0));
  return TRUE;
}

static gboolean
infer_listed (const PvCall *call, GError **error)
{
  for (guint i = 0; i < call->n_out; i++)
    call->out[i].shape = pv_value_get_shape (pv_node_get_attr (call->node, "output_shapes"), i);
  return TRUE;
}

static gboolean
infer_lookup (const PvCall *call, GError **error)
{
  if (call->in[2]->shape.rank == 0)
    call->out[0].shape = call->in[1]->shape;
  return TRUE;
}

static gboolean
infer_switch (const PvCall *call, GError **error)
{
  for (guint i = 0; i < call->n_out; i++)
    call->out[i] = *call->in[0];
  return TRUE;
}

/* Never the values: they differ from one branch or turn to the next. */
static gboolean
infer_merge (const PvCall *call, GError **error)
{
  PvDType dtype = call->out[0].dtype;

  call->out[0] = *call->in[0];
  call->out[0].values = NULL;
  call->out[0].strings = NULL;
  call->out[0].dtype = dtype;
  call->out[1].shape = PV_SHAPE_SCALAR;
  for (guint i = 1; i < call->n_in; i++)
    pv_fact_relax (&call->out[0], call->in[i], call->arena);
  return TRUE;
}

const PvOp pv_state_rules[] = {
  { "TemporaryVariable Variable VariableV2", .infer = infer_variable },
  { "Assign", .infer = infer_assign },
  { "AssignAdd AssignSub DestroyTemporaryVariable StridedSliceAssign ScatterAdd ScatterDiv ScatterMax ScatterMin "
    "ScatterMul ScatterNdAdd ScatterNdMax ScatterNdMin ScatterNdSub ScatterNdUpdate ScatterSub ScatterUpdate "
    "ApplyAdaMax ApplyAdadelta ApplyAdagrad ApplyAdagradDA ApplyAdagradV2 ApplyAdam ApplyAddSign "
    "ApplyCenteredRMSProp ApplyFtrl ApplyFtrlV2 ApplyGradientDescent ApplyMomentum ApplyPowerSign "
    "ApplyProximalAdagrad ApplyProximalGradientDescent ApplyRMSProp SparseApplyAdadelta SparseApplyAdagrad "
    "SparseApplyAdagradDA SparseApplyAdagradV2 SparseApplyCenteredRMSProp SparseApplyFtrl SparseApplyFtrlV2 "
    "SparseApplyMomentum SparseApplyProximalAdagrad SparseApplyProximalGradientDescent SparseApplyRMSProp",
    .infer = pv_infer_same },
  { "VariableShape", .infer = infer_variable_shape },
  { "ResourceGather", .infer = infer_resource_gather },

  { "CountUpTo ResourceCountUpTo IsVariableInitialized VarIsInitializedOp ShardedFilename ShardedFilespec "
    "QueueSize QueueSizeV2 QueueIsClosed QueueIsClosedV2 ReaderRead ReaderReadV2 HashTableV2 MutableHashTableV2 "
    "LookupTableSize LookupTableSizeV2 StackV2 LoopCond Iterator IteratorV2 OneShotIterator AnonymousIterator "
    "AnonymousIteratorV2 AnonymousIteratorV3 IteratorFromStringHandle IteratorFromStringHandleV2 "
    "IteratorToStringHandle OptionalHasValue TensorArraySizeV3 TensorArrayWriteV3 TensorArrayScatterV3 "
    "TensorArraySplitV3 IteratorGetNextAsOptional OptionalFromValue OptionalNone",
    .infer = pv_infer_scalars },
  { "FIFOQueueV2 PaddingFIFOQueueV2 RandomShuffleQueueV2", infer_container, .code = FALSE },
  { "FIFOQueue PaddingFIFOQueue RandomShuffleQueue TensorArrayV3", infer_container, .code = TRUE },
  { "QueueDequeue QueueDequeueV2 TensorArrayReadV3", .infer = infer_held },
  { "QueueDequeueMany QueueDequeueManyV2", infer_held_batch, .code = TRUE },
  { "QueueDequeueUpTo QueueDequeueUpToV2", infer_held_batch, .code = FALSE },
  { "TensorArrayGatherV3", .infer = infer_array_gather },
  { "LookupTableFind LookupTableFindV2", .infer = infer_lookup },
  { "StackPushV2", pv_infer_like, .code = 1 },
  { "IteratorGetNext IteratorGetNextSync MultiDeviceIteratorGetNextFromShard OptionalGetValue Case If While "
    "StatelessCase StatelessIf StatelessWhile",
    .infer = infer_listed },
  { "Enter Exit NextIteration RefEnter RefExit RefIdentity RefNextIteration", .infer = pv_infer_forwarded },
  { "Switch RefSwitch _SwitchN", .infer = infer_switch },
  { "Merge RefMerge", .infer = infer_merge },
  { 0 },
};
