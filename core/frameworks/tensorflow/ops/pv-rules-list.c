/* The shapes of lists of tensors, in which recurrent layers and their gradients keep each turn's values. */
#include "core/ops/pv-ops-shared.h"

/* -1 stands for any size, or by itself for any shape. */
static PvShape
read_element_shape (const PvFact *spelled)
{
  PvShape shape = PV_SHAPE_UNKNOWN;

  if (spelled->shape.rank == 1 && spelled->shape.dim[0] != PV_UNKNOWN && spelled->shape.dim[0] <= PV_MAX_RANK)
    shape.rank = (int) spelled->shape.dim[0];
  for (int i = 0; i < shape.rank; i++)
    shape.dim[i] = pv_fact_get_size (spelled, i);
  return shape;
}

static PvListFact
get_list (const PvFact *fact)
{
  return fact->list ? *fact->list : (PvListFact){ .element = PV_SHAPE_UNKNOWN, .length = PV_UNKNOWN };
}

/* Makes the first output a list. */
static gboolean
give_list (const PvCall *call, PvListFact list)
{
  PvDType dtype = pv_node_get_type (call->node, "element_dtype");

  call->out[0].shape = PV_SHAPE_SCALAR;
  call->out[0].held_dtype = dtype == PV_DTYPE_UNKNOWN ? call->in[0]->held_dtype : dtype;
  call->out[0].list = pv_arena_memdup (call->arena, &list, sizeof list);
  return TRUE;
}

/* The shape of an element of the first input, by that list and by the input that spells one. */
static PvShape
find_element_shape (const PvCall *call, guint spelling_input)
{
  PvShape shape = read_element_shape (call->in[spelling_input]);
  PvListFact list = get_list (call->in[0]);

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
infer_empty (const PvCall *call, GError **error)
{
  return give_list (call, (PvListFact){ .element = read_element_shape (call->in[0]), .is_unfilled = TRUE });
}

static gboolean
infer_reserved (const PvCall *call, GError **error)
{
  PvListFact list = {
    .element = read_element_shape (call->in[0]),
    .length = pv_fact_get_size (call->in[1], 0),
    .is_unfilled = TRUE,
  };

  return give_list (call, list);
}

static gboolean
infer_unstacked (const PvCall *call, GError **error)
{
  PvShape declared = read_element_shape (call->in[1]);
  PvListFact list = { .element = call->in[0]->shape, .length = PV_UNKNOWN };

  if (list.element.rank == 0)
    return pv_call_fail (call, error, _ ("a scalar cannot be made into a list"));
  if (list.element.rank != PV_UNKNOWN)
    {
      list.length = list.element.dim[0];
      pv_shape_remove (&list.element, 0);
    }
  pv_shape_merge (&list.element, &declared);
  return give_list (call, list);
}

static gboolean
infer_set (const PvCall *call, GError **error)
{
  PvListFact list = get_list (call->in[0]);

  add_element (&list, &call->in[2]->shape);
  if (pv_node_get_bool (call->node, "resize_if_index_out_of_bounds", FALSE))
    list.length = PV_UNKNOWN;
  return give_list (call, list);
}

static gboolean
infer_pushed (const PvCall *call, GError **error)
{
  PvListFact list = get_list (call->in[0]);

  add_element (&list, &call->in[1]->shape);
  list.length = pv_dim_add (list.length, 1);
  return give_list (call, list);
}

static gboolean
infer_popped (const PvCall *call, GError **error)
{
  PvListFact list = get_list (call->in[0]);

  call->out[1].shape = find_element_shape (call, 1);
  list.length = list.length > 0 ? list.length - 1 : PV_UNKNOWN;
  return give_list (call, list);
}

static gboolean
infer_resized (const PvCall *call, GError **error)
{
  PvListFact list = get_list (call->in[0]);

  list.length = pv_fact_get_size (call->in[1], 0);
  return give_list (call, list);
}

static gboolean
infer_item (const PvCall *call, GError **error)
{
  call->out[0].shape = find_element_shape (call, 2);
  return TRUE;
}

static gboolean
infer_stacked (const PvCall *call, GError **error)
{
  gint64 length = pv_node_get_int (call->node, "num_elements", PV_UNKNOWN);

  call->out[0].shape = find_element_shape (call, 1);
  pv_shape_insert (&call->out[0].shape, 0, length >= 0 ? length : get_list (call->in[0]).length);
  return TRUE;
}

static gboolean
infer_gathered (const PvCall *call, GError **error)
{
  call->out[0].shape = find_element_shape (call, 2);
  pv_shape_insert (&call->out[0].shape, 0, pv_shape_count (&call->in[1]->shape));
  return TRUE;
}

static gboolean
infer_length (const PvCall *call, GError **error)
{
  gint64 length = get_list (call->in[0]).length;
  gint64 *value;

  call->out[0].shape = PV_SHAPE_SCALAR;
  value = pv_fact_add_values (&call->out[0], call->arena);
  if (value && length != PV_UNKNOWN)
    *value = length;
  return TRUE;
}

static gboolean
infer_element_shape (const PvCall *call, GError **error)
{
  PvListFact list = get_list (call->in[0]);

  if (list.element.rank != PV_UNKNOWN)
    pv_fact_spell (&call->out[0], &list.element, call->arena);
  return TRUE;
}

const PvOp pv_list_rules[] = {
  { "EmptyTensorList", .infer = infer_empty },
  { "TensorListReserve", .infer = infer_reserved },
  { "TensorListFromTensor", .infer = infer_unstacked },
  { "TensorListSetItem", .infer = infer_set },
  { "TensorListPushBack", .infer = infer_pushed },
  { "TensorListPopBack", .infer = infer_popped },
  { "TensorListResize", .infer = infer_resized },
  { "TensorListGetItem", .infer = infer_item },
  { "TensorListStack", .infer = infer_stacked },
  { "TensorListGather", .infer = infer_gathered },
  { "TensorListLength", .infer = infer_length },
  { "TensorListElementShape", .infer = infer_element_shape },
  { 0 },
};
