#include "core/ops/pv-work.h"

#include <math.h>
#include <string.h>

#include "core/base/pv-hash.h"
#include "core/ops/pv-op.h"

/* What an element of a string, or of a type that is not known, is taken to need. */
#define ASSUMED_ELEMENT_SIZE 4

/* Keeps all sums of sizes finite, whatever a file declares. */
#define MAX_COUNT 1e18

typedef struct Row Row;

struct Row
{
  const char *names;
  PvWorkKind kind;
  void (*refine) (const PvOpContext *call, const Row *row, PvWork *work);
  double factor; /* operations for each element */
  int filter;    /* the tensors of a convolution: inputs, or OUTPUT */
  int image;     /* the one that the forward pass writes */
};

#define OUTPUT (-1)

static PvShape
guess_shape (const PvTensorInfo *info)
{
  return info->handle_shape ? pv_tensor_info_get_handle_shape (info, 0) : info->shape;
}

static double
guess_dim (const PvShape *shape, int axis)
{
  gint64 dim = ABS (axis + (axis >= 0)) <= shape->rank ? pv_shape_get_dim (shape, axis) : PV_UNKNOWN;

  return dim == PV_UNKNOWN ? 1 : (double) dim;
}

double
pv_tensor_info_guess_count (const PvTensorInfo *self)
{
  PvShape shape = guess_shape (self);
  double count = 1;

  for (int axis = 0; axis < shape.rank; axis++)
    count *= guess_dim (&shape, axis);
  return MIN (count, MAX_COUNT);
}

double
pv_tensor_info_guess_bytes (const PvTensorInfo *self)
{
  gsize size = pv_dtype_get_size (self->handle_shape ? self->held_dtype : self->dtype);

  return pv_tensor_info_guess_count (self) * (size ? (double) size : ASSUMED_ELEMENT_SIZE);
}

static const PvTensorInfo *
get_tensor (const PvOpContext *context, int which)
{
  static const PvTensorInfo unknown = { .shape = { .rank = PV_UNKNOWN } };

  if (which == OUTPUT)
    return context->n_out > 0 ? &context->out[0] : &unknown;
  return (guint) which < context->n_in ? context->in[which] : &unknown;
}

static void
refine_product (const PvOpContext *context, const Row *row, PvWork *work)
{
  gboolean is_transposed =
      pv_node_get_bool (context->node, "transpose_a", pv_node_get_bool (context->node, "adj_x", FALSE));

  work->operations = 2 * pv_tensor_info_guess_count (get_tensor (context, OUTPUT))
                     * guess_dim (&get_tensor (context, 0)->shape, is_transposed ? -2 : -1);
}

/* Each element of the output sums over the letters that only the inputs have. */
static void
refine_einsum (const PvOpContext *context, const Row *row, PvWork *work)
{
  const char *equation = pv_node_get_string (context->node, "equation", "");
  const char *result = strstr (equation, "->");
  const PvShape *first = &get_tensor (context, 0)->shape;
  int n_letters = (int) strcspn (equation, ",-");

  work->operations = 2 * pv_tensor_info_guess_count (get_tensor (context, OUTPUT));
  for (int i = 0; result && i < n_letters; i++)
    if (equation[i] != '.' && !strchr (result, equation[i]))
      work->operations *= guess_dim (first, memchr (equation, '.', (gsize) i) ? i - n_letters : i);
}

/* Each element of the image takes the taps of one output channel, on the way back as on the way forward. */
static void
refine_convolution (const PvOpContext *context, const Row *row, PvWork *work)
{
  const PvTensorInfo *filter = get_tensor (context, row->filter);
  double channels = guess_dim (&filter->shape, -1)
                    * (row->kind == PV_WORK_CONVOLUTION ? 1 : guess_dim (&filter->shape, -2));

  work->operations = 2 * pv_tensor_info_guess_count (get_tensor (context, row->image))
                     * pv_tensor_info_guess_count (filter) / MAX (channels, 1);
}

static void
refine_pool (const PvOpContext *context, const Row *row, PvWork *work)
{
  const PvValue *window = pv_node_get_attr_of_kind (context->node, "ksize", PV_VALUE_LIST);

  work->operations = pv_tensor_info_guess_count (get_tensor (context, OUTPUT));
  for (guint i = 0; window && i < MIN (window->length, PV_MAX_RANK); i++)
    if (window->items[i].kind == PV_VALUE_INT)
      work->operations *= (double) MAX (window->items[i].i, 1);
}

/* It reads only what it writes. */
static void
refine_pick (const PvOpContext *context, const Row *row, PvWork *work)
{
  work->operations = 0;
  work->traffic = 2 * work->memory;
}

/* It changes its variables in place, and only as much of them as its last input has. */
static void
refine_scatter (const PvOpContext *context, const Row *row, PvWork *work)
{
  work->operations = pv_tensor_info_guess_count (get_tensor (context, (int) context->n_in - 1));
  work->traffic = 3 * pv_tensor_info_guess_bytes (get_tensor (context, (int) context->n_in - 1));
  work->memory = 0;
}

static void
refine_variable (const PvOpContext *context, const Row *row, PvWork *work)
{
  const PvTensorInfo *handle = get_tensor (context, OUTPUT);

  work->memory = pv_tensor_info_guess_bytes (
      &(PvTensorInfo){ .dtype = pv_node_get_type (context->node, "dtype"), .shape = guess_shape (handle) });
}

static void
refine_batch_norm (const PvOpContext *context, const Row *row, PvWork *work)
{
  if (!pv_node_get_bool (context->node, "is_training", TRUE))
    return;
  work->kind = PV_WORK_OTHER;
  work->traffic *= 2;
}

static const Row rows[] = {
  { .names =
        "Identity IdentityN RefIdentity StopGradient PreventGradient PlaceholderWithDefault EnsureShape GuaranteeConst "
        "Reshape Squeeze ExpandDims Bitcast Shape ShapeN Size Rank VariableShape BroadcastGradientArgs ConcatOffset "
        "NoOp _Retval ControlTrigger ReadVariableOp Enter Exit Merge NextIteration Switch LoopCond _SwitchN "
        "RefEnter RefExit RefMerge RefNextIteration RefSwitch",
    .kind = PV_WORK_NONE },
  { .names = "Const HostConst Placeholder PlaceholderV2 _Arg", .kind = PV_WORK_HOLD },
  { .names = "VarHandleOp Variable VariableV2", .kind = PV_WORK_HOLD, .refine = refine_variable },
  { .names = "MatMul BatchMatMul BatchMatMulV2 BatchMatMulV3 SparseMatMul _FusedMatMul",
    .kind = PV_WORK_PRODUCT,
    .refine = refine_product },
  { .names = "Einsum", .kind = PV_WORK_PRODUCT, .refine = refine_einsum },
  { .names = "Conv2D Conv3D _FusedConv2D",
    .kind = PV_WORK_CONVOLUTION,
    .refine = refine_convolution,
    .filter = 1,
    .image = OUTPUT },
  { .names = "Conv2DBackpropInput Conv2DBackpropInputV2 Conv3DBackpropInputV2",
    .kind = PV_WORK_CONVOLUTION,
    .refine = refine_convolution,
    .filter = 1,
    .image = 2 },
  { .names = "Conv2DBackpropFilter Conv2DBackpropFilterV2 Conv3DBackpropFilterV2",
    .kind = PV_WORK_CONVOLUTION,
    .refine = refine_convolution,
    .filter = OUTPUT,
    .image = 2 },
  { .names = "DepthwiseConv2dNative",
    .kind = PV_WORK_DEPTHWISE,
    .refine = refine_convolution,
    .filter = 1,
    .image = OUTPUT },
  { .names = "DepthwiseConv2dNativeBackpropInput",
    .kind = PV_WORK_DEPTHWISE,
    .refine = refine_convolution,
    .filter = 1,
    .image = 2 },
  { .names = "DepthwiseConv2dNativeBackpropFilter",
    .kind = PV_WORK_DEPTHWISE,
    .refine = refine_convolution,
    .filter = OUTPUT,
    .image = 2 },
  { .names = "Pad", .kind = PV_WORK_PADDING },
  { .names = "MaxPool AvgPool MaxPool3D AvgPool3D MaxPoolWithArgmax",
    .kind = PV_WORK_OTHER,
    .refine = refine_pool },
  { .names = "Gather GatherV2 GatherNd ResourceGather Slice StridedSlice",
    .kind = PV_WORK_OTHER,
    .refine = refine_pick },
  { .names =
        "ScatterAdd ScatterSub ScatterUpdate ScatterNdAdd ScatterNdSub ScatterNdUpdate ResourceScatterAdd ResourceScatterSub "
        "ResourceScatterUpdate ResourceScatterNdAdd ResourceScatterNdSub ResourceScatterNdUpdate",
    .kind = PV_WORK_OTHER,
    .refine = refine_scatter },
  { .names = "FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3",
    .kind = PV_WORK_ELEMENTWISE,
    .refine = refine_batch_norm,
    .factor = 2 },
  { .names = "BiasAdd BiasAddV1 Relu Relu6 LeakyRelu Neg Abs Square Floor Cast Select",
    .kind = PV_WORK_ELEMENTWISE,
    .factor = 1 },
  { .names = "Sqrt Rsqrt Reciprocal RealDiv Div", .kind = PV_WORK_ELEMENTWISE, .factor = 4 },
  { .names = "Exp Expm1 Log Log1p Sin Cos Tanh Sigmoid Erf Erfc Elu Selu Softplus Pow",
    .kind = PV_WORK_ELEMENTWISE,
    .factor = 20 },
  { .names =
        "Softmax LogSoftmax SoftmaxCrossEntropyWithLogits SparseSoftmaxCrossEntropyWithLogits LRN LRNGrad "
        "RandomUniform RandomStandardNormal TruncatedNormal",
    .kind = PV_WORK_OTHER,
    .factor = 30 },
};

static gpointer
index_rows (gpointer unused)
{
  GHashTable *by_name = g_hash_table_new (pv_hash_name, g_str_equal);

  for (const Row *row = rows; row < rows + G_N_ELEMENTS (rows); row++)
    {
      g_autofree char **names = g_strsplit (row->names, " ", -1);

      for (guint i = 0; names[i]; i++)
        g_hash_table_insert (by_name, names[i], (gpointer) row);
    }
  return by_name;
}

static const Row *
find_row (const PvOpContext *context)
{
  static const Row elementwise = { .kind = PV_WORK_ELEMENTWISE, .factor = 1 },
                   other = { .kind = PV_WORK_OTHER, .factor = 1 };
  static GOnce once = G_ONCE_INIT;
  const Row *row = g_hash_table_lookup (g_once (&once, index_rows, NULL), context->node->op);

  if (row)
    return row;
  return context->op && (context->op->infer == pv_infer_broadcast || context->op->infer == pv_infer_merged)
             ? &elementwise
             : &other;
}

static void
add_tensor (PvWork *work, const PvTensorInfo *info, double *most_elements)
{
  PvShape shape = guess_shape (info);

  /* An op that is given a variable reads and writes it. */
  work->traffic += pv_tensor_info_guess_bytes (info) * (info->handle_shape ? 2 : 1);
  work->is_guess |= pv_shape_count (&shape) == PV_UNKNOWN;
  *most_elements = MAX (*most_elements, pv_tensor_info_guess_count (info));
}

PvWork
pv_work_estimate (const PvOpContext *context)
{
  const Row *row = find_row (context);
  PvWork work = { .kind = row->kind };
  double most_elements = 0;

  if (row->kind == PV_WORK_NONE)
    return work;

  for (guint i = 0; i < context->n_in; i++)
    add_tensor (&work, context->in[i], &most_elements);
  for (guint i = 0; i < context->n_out; i++)
    {
      add_tensor (&work, &context->out[i], &most_elements);
      work.memory += pv_tensor_info_guess_bytes (&context->out[i]);
    }
  work.operations = row->factor * most_elements;
  if (row->refine)
    row->refine (context, row, &work);
  work.operations = fmin (work.operations, MAX_COUNT * MAX_COUNT);
  return work;
}
