/* Lists of tensors, in which recurrent layers and their gradients keep each turn's values. */
#include "core/frameworks/tensorflow/ops/pv-tf-families.h"

#include "core/frameworks/tensorflow/ops/pv-list-calls.h"

/* -1 stands for any size, or by itself for any shape. */
static PvShape
read_element_shape (const PvTensorInfo *spelled)
{
  PvShape shape = PV_SHAPE_UNKNOWN;

  if (spelled->shape.rank == 1 && spelled->shape.dim[0] != PV_UNKNOWN && spelled->shape.dim[0] <= PV_MAX_RANK)
    shape.rank = (int) spelled->shape.dim[0];
  for (int i = 0; i < shape.rank; i++)
    shape.dim[i] = pv_tensor_info_get_size (spelled, i);
  return shape;
}

static PvListFact
get_list (const PvTensorInfo *info)
{
  return info->list ? *info->list : (PvListFact){ .element = PV_SHAPE_UNKNOWN, .length = PV_UNKNOWN };
}

/* Makes the first output a list. */
static gboolean
give_list (const PvOpContext *context, PvListFact list)
{
  PvDType dtype = pv_node_get_type (context->node, "element_dtype");

  context->out[0].shape = PV_SHAPE_SCALAR;
  context->out[0].held_dtype = dtype == PV_DTYPE_UNKNOWN ? context->in[0]->held_dtype : dtype;
  context->out[0].list = pv_arena_memdup (context->arena, &list, sizeof list);
  return TRUE;
}

/* The shape of an element of the first input, by that list and by the input that spells one. */
static PvShape
find_element_shape (const PvOpContext *context, guint spelling_input)
{
  PvShape shape = read_element_shape (context->in[spelling_input]);
  PvListFact list = get_list (context->in[0]);

  pv_shape_merge (&shape, &list.element);
  return shape;
}

static void
add_element (PvListFact *list, const PvShape *element)
{
  if (list->is_unfilled)
    pv_shape_merge (&list->element, element);
  else
    pv_shape_relax (&list->element, element);
  list->is_unfilled = FALSE;
}

static gboolean
infer_empty (const PvOpContext *context, GError **error)
{
  return give_list (context,
                    (PvListFact){ .element = read_element_shape (context->in[0]), .is_unfilled = TRUE });
}

static gboolean
infer_reserved (const PvOpContext *context, GError **error)
{
  PvListFact list = {
    .element = read_element_shape (context->in[0]),
    .length = pv_tensor_info_get_size (context->in[1], 0),
    .is_unfilled = TRUE,
  };

  return give_list (context, list);
}

static gboolean
infer_unstacked (const PvOpContext *context, GError **error)
{
  PvShape declared = read_element_shape (context->in[1]);
  PvListFact list = { .element = context->in[0]->shape, .length = PV_UNKNOWN };

  if (list.element.rank == 0)
    return pv_op_context_fail (context, error, _ ("a scalar cannot be made into a list"));
  if (list.element.rank != PV_UNKNOWN)
    {
      list.length = list.element.dim[0];
      pv_shape_remove (&list.element, 0);
    }
  pv_shape_merge (&list.element, &declared);
  return give_list (context, list);
}

static gboolean
infer_set (const PvOpContext *context, GError **error)
{
  PvListFact list = get_list (context->in[0]);

  add_element (&list, &context->in[2]->shape);
  if (pv_node_get_bool (context->node, "resize_if_index_out_of_bounds", FALSE))
    list.length = PV_UNKNOWN;
  return give_list (context, list);
}

static gboolean
infer_pushed (const PvOpContext *context, GError **error)
{
  PvListFact list = get_list (context->in[0]);

  add_element (&list, &context->in[1]->shape);
  list.length = pv_dim_add (list.length, 1);
  return give_list (context, list);
}

static gboolean
infer_popped (const PvOpContext *context, GError **error)
{
  PvListFact list = get_list (context->in[0]);

  context->out[1].shape = find_element_shape (context, 1);
  list.length = list.length > 0 ? list.length - 1 : PV_UNKNOWN;
  return give_list (context, list);
}

static gboolean
infer_resized (const PvOpContext *context, GError **error)
{
  PvListFact list = get_list (context->in[0]);

  list.length = pv_tensor_info_get_size (context->in[1], 0);
  return give_list (context, list);
}

static gboolean
infer_item (const PvOpContext *context, GError **error)
{
  context->out[0].shape = find_element_shape (context, 2);
  return TRUE;
}

static gboolean
infer_stacked (const PvOpContext *context, GError **error)
{
  gint64 length = pv_node_get_int (context->node, "num_elements", PV_UNKNOWN);

  context->out[0].shape = find_element_shape (context, 1);
  pv_shape_insert (&context->out[0].shape, 0, length >= 0 ? length : get_list (context->in[0]).length);
  return TRUE;
}

static gboolean
infer_gathered (const PvOpContext *context, GError **error)
{
  context->out[0].shape = find_element_shape (context, 2);
  pv_shape_insert (&context->out[0].shape, 0, pv_shape_count (&context->in[1]->shape));
  return TRUE;
}

static gboolean
infer_length (const PvOpContext *context, GError **error)
{
  gint64 length = get_list (context->in[0]).length;
  gint64 *value;

  context->out[0].shape = PV_SHAPE_SCALAR;
  value = pv_tensor_info_add_values (&context->out[0], context->arena);
  if (value && length != PV_UNKNOWN)
    *value = length;
  return TRUE;
}

static gboolean
infer_element_shape (const PvOpContext *context, GError **error)
{
  PvListFact list = get_list (context->in[0]);

  if (list.element.rank != PV_UNKNOWN)
    pv_tensor_info_spell (&context->out[0], &list.element, context->arena);
  return TRUE;
}

/* The list keeps its last input, and copies nothing. */
static void
refine_store (const PvOpContext *context, PvWork *work)
{
  work->traffic = 0;
  work->memory = pv_tensor_info_guess_bytes (pv_work_get_input (context, context->n_in - 1));
  work->accumulates = TRUE;
}

static void
refine_unstack (const PvOpContext *context, PvWork *work)
{
  work->memory = pv_tensor_info_guess_bytes (pv_work_get_input (context, 0));
  work->traffic = 2 * work->memory;
}

static const PvOpCost store_cost = { .kind = PV_WORK_OTHER, .refine = refine_store };
static const PvOpCost unstack_cost = { .kind = PV_WORK_OTHER, .refine = refine_unstack };

const PvOp pv_list_ops[] = {
  { .name = "EmptyTensorList",
    .infer = infer_empty,
    .run = pv_run_list_empty,
    .dtypes = PV_ANY_TYPE,
    .summary = N_ ("Makes a list without items."),
    .keeps_books = TRUE },
  { .name = "TensorListReserve",
    .infer = infer_reserved,
    .run = pv_run_list_reserve,
    .dtypes = PV_ANY_TYPE,
    .summary = N_ ("Makes a list whose items are not set yet."),
    .keeps_books = TRUE },
  { .name = "TensorListFromTensor",
    .infer = infer_unstacked,
    .cost = &unstack_cost,
    .run = pv_run_list_from_tensor,
    .dtypes = PV_ANY_TYPE,
    .summary = N_ ("Makes a list of the slices of a tensor."),
    .keeps_books = TRUE },
  { .name = "TensorListSetItem",
    .infer = infer_set,
    .cost = &store_cost,
    .run = pv_run_list_set_item,
    .dtypes = PV_ANY_TYPE,
    .summary = N_ ("Replaces one item of a list."),
    .keeps_books = TRUE },
  { .name = "TensorListPushBack",
    .infer = infer_pushed,
    .cost = &store_cost,
    .run = pv_run_list_push_back,
    .dtypes = PV_ANY_TYPE,
    .summary = N_ ("Adds an item at the end of a list."),
    .keeps_books = TRUE },
  { .name = "TensorListPopBack",
    .infer = infer_popped,
    .cost = &pv_cost_none,
    .run = pv_run_list_pop_back,
    .dtypes = PV_ANY_TYPE,
    .summary = N_ ("Takes the last item off a list."),
    .keeps_books = TRUE },
  { .name = "TensorListResize",
    .infer = infer_resized,
    .run = pv_run_list_resize,
    .dtypes = PV_ANY_TYPE,
    .summary = N_ ("Gives a list another length."),
    .keeps_books = TRUE },
  { .name = "TensorListGetItem",
    .infer = infer_item,
    .run = pv_run_list_get_item,
    .dtypes = PV_ANY_TYPE,
    .summary = N_ ("Gives one item of a list."),
    .keeps_books = TRUE },
  { .name = "TensorListStack",
    .infer = infer_stacked,
    .run = pv_run_list_stack,
    .dtypes = PV_ANY_TYPE,
    .summary = N_ ("Stacks the items of a list into one tensor."),
    .keeps_books = TRUE },
  { .name = "TensorListGather",
    .infer = infer_gathered,
    .run = pv_run_list_gather,
    .dtypes = PV_ANY_TYPE,
    .summary = N_ ("Stacks the items of a list that indices name."),
    .keeps_books = TRUE },
  { .name = "TensorListLength",
    .infer = infer_length,
    .run = pv_run_list_length,
    .dtypes = PV_ANY_TYPE,
    .summary = N_ ("Counts the items of a list."),
    .keeps_books = TRUE },
  { .name = "TensorListElementShape",
    .infer = infer_element_shape,
    .run = pv_run_list_element_shape,
    .dtypes = PV_ANY_TYPE,
    .summary = N_ ("Gives the shape that a list's items were declared with."),
    .keeps_books = TRUE },
  { 0 },
};

const PvOp pv_list_sum_op = {
  .name = "AddN", .infer = pv_infer_scalars, .run = pv_run_list_add, .dtypes = PV_LISTS, .keeps_books = TRUE
};
const PvOp pv_list_zeros_op = { .name = "ZerosLike",
                                .infer = pv_infer_scalars,
                                .run = pv_run_list_zeros_like,
                                .dtypes = PV_LISTS,
                                .keeps_books = TRUE };
