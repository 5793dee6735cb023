/* Control flow, and the state that is no variable: queues, iterators, tables and arrays of tensors. */
#include "core/frameworks/tensorflow/ops/pv-tf-families.h"

#include "core/frameworks/tensorflow/ops/pv-list-calls.h"

/* The variants of a container, by what its handle is. */
enum
{
  RESOURCE,
  TWO_STRINGS,
};

static gboolean
infer_container (const PvOpContext *context, GError **error)
{
  const PvValue *shapes = pv_node_get_attr (context->node, "shapes");

  pv_infer_scalars (context, error);
  if (context->op->variant == TWO_STRINGS)
    context->out[0].shape = (PvShape){ .rank = 1, .dim = { 2 } };
  context->out[0].handle_shape = shapes ? shapes : pv_node_get_attr (context->node, "element_shape");
  return TRUE;
}

static gboolean
infer_held (const PvOpContext *context, GError **error)
{
  for (guint i = 0; i < context->n_out; i++)
    context->out[i].shape = pv_tensor_info_get_handle_shape (context->in[0], i);
  return TRUE;
}

/* The variants of taking a batch from a queue, by how many of those asked for it gives. */
enum
{
  EXACTLY,
  AT_MOST,
};

static gboolean
infer_held_batch (const PvOpContext *context, GError **error)
{
  infer_held (context, error);
  for (guint i = 0; i < context->n_out; i++)
    pv_shape_insert (&context->out[i].shape, 0,
                     context->op->variant == EXACTLY ? pv_tensor_info_get_size (context->in[1], 0)
                                                     : PV_UNKNOWN);
  return TRUE;
}

static gboolean
infer_array_gather (const PvOpContext *context, GError **error)
{
  PvShape element = pv_value_get_shape (pv_node_get_attr (context->node, "element_shape"), 0);

  infer_held (context, error);
  pv_shape_merge (&context->out[0].shape, &element);
  pv_shape_insert (&context->out[0].shape, 0, pv_shape_get_dim (&context->in[1]->shape, 0));
  return TRUE;
}

static gboolean
infer_listed (const PvOpContext *context, GError **error)
{
  for (guint i = 0; i < context->n_out; i++)
    context->out[i].shape = pv_value_get_shape (pv_node_get_attr (context->node, "output_shapes"), i);
  return TRUE;
}

static gboolean
infer_switch (const PvOpContext *context, GError **error)
{
  for (guint i = 0; i < context->n_out; i++)
    context->out[i] = *context->in[0];
  return TRUE;
}

/* Never the values: they differ from one branch or turn to the next. */
static gboolean
infer_merge (const PvOpContext *context, GError **error)
{
  PvDType dtype = context->out[0].dtype;

  context->out[0] = *context->in[0];
  context->out[0].values = NULL;
  context->out[0].strings = NULL;
  context->out[0].dtype = dtype;
  context->out[1].shape = PV_SHAPE_SCALAR;
  for (guint i = 1; i < context->n_in; i++)
    pv_tensor_info_relax (&context->out[0], context->in[i], context->arena);
  return TRUE;
}

/* Any tensor but a scalar is true if it has elements. */
static gboolean
lower_truth (const PvLowering *self, GError **error)
{
  self->out[0] = self->in[0].shape.rank == 0
                     ? self->in[0]
                     : pv_emit_scalar (self->program, PV_DTYPE_BOOL, !pv_operand_is_empty (&self->in[0]));
  return TRUE;
}

const PvOp pv_control_ops[] = {
  { .name = "OptionalFromValue OptionalNone",
    .infer = pv_infer_scalars,
    .run = pv_run_optional_from_value,
    .dtypes = PV_ANY_TYPE,
    .keeps_books = TRUE },
  { .name = "OptionalGetValue",
    .infer = infer_listed,
    .run = pv_run_optional_get_value,
    .dtypes = PV_ANY_TYPE,
    .keeps_books = TRUE },
  { .name = "ToBool", .infer = pv_infer_scalars, .lower = lower_truth, .dtypes = PV_ANY_RUNNABLE },
  { .name = "ShardedFilename ShardedFilespec QueueSize QueueSizeV2 QueueIsClosed QueueIsClosedV2 "
            "ReaderRead ReaderReadV2 MutableHashTableV2 LookupTableSize StackV2 Iterator IteratorV2 "
            "OneShotIterator AnonymousIterator AnonymousIteratorV2 AnonymousIteratorV3 "
            "IteratorFromStringHandle IteratorFromStringHandleV2 IteratorToStringHandle OptionalHasValue "
            "TensorArraySizeV3 TensorArrayWriteV3 TensorArrayScatterV3 TensorArraySplitV3 "
            "IteratorGetNextAsOptional",
    .infer = pv_infer_scalars },
  { .name = "LoopCond", .infer = pv_infer_scalars, .cost = &pv_cost_none, .is_flow = TRUE },
  { .name = "FIFOQueueV2 PaddingFIFOQueueV2 RandomShuffleQueueV2",
    .infer = infer_container,
    .variant = RESOURCE },
  { .name = "FIFOQueue PaddingFIFOQueue RandomShuffleQueue TensorArrayV3",
    .infer = infer_container,
    .variant = TWO_STRINGS },
  { .name = "QueueDequeue QueueDequeueV2 TensorArrayReadV3", .infer = infer_held },
  { .name = "QueueDequeueMany QueueDequeueManyV2", .infer = infer_held_batch, .variant = EXACTLY },
  { .name = "QueueDequeueUpTo QueueDequeueUpToV2", .infer = infer_held_batch, .variant = AT_MOST },
  { .name = "TensorArrayGatherV3", .infer = infer_array_gather },
  { .name = "StackPushV2", .infer = pv_infer_like, .input = 1 },
  { .name = "IteratorGetNext IteratorGetNextSync MultiDeviceIteratorGetNextFromShard Case If While "
            "StatelessCase StatelessIf StatelessWhile",
    .infer = infer_listed },
  { .name = "Enter Exit NextIteration RefEnter RefExit RefIdentity RefNextIteration",
    .infer = pv_infer_forwarded,
    .cost = &pv_cost_none,
    .is_flow = TRUE },
  { .name = "Switch RefSwitch _SwitchN", .infer = infer_switch, .cost = &pv_cost_none, .is_flow = TRUE },
  { .name = "Merge RefMerge", .infer = infer_merge, .cost = &pv_cost_none, .is_flow = TRUE },
  { .name = "ControlTrigger _Retval", .infer = pv_infer_unknown, .cost = &pv_cost_none },
  { 0 },
};
