#include <string.h>

#include "core/graph/pv-value-text.h"
#include "core/ops/pv-op.h"
#include "core/program/pv-datum.h"

const PvTensorInfo pv_absent_tensor = { .shape = { .rank = 1, .dim = { 0 } } };

gint64
pv_tensor_info_get_value (const PvTensorInfo *self, gint64 index)
{
  return self->values && index < pv_shape_count (&self->shape) ? self->values[index] : PV_NO_VALUE;
}

gint64
pv_tensor_info_get_size (const PvTensorInfo *self, gint64 index)
{
  return MAX (pv_tensor_info_get_value (self, index), PV_UNKNOWN);
}

gboolean
pv_tensor_info_is_known (const PvTensorInfo *self)
{
  gint64 count = pv_shape_count (&self->shape);

  for (gint64 i = 0; i < count; i++)
    if (!self->values || self->values[i] == PV_NO_VALUE)
      return FALSE;
  return count != PV_UNKNOWN;
}

PvShape
pv_value_get_shape (const PvValue *value, guint index)
{
  if (value && value->kind == PV_VALUE_LIST)
    value = index < value->length ? &value->items[index] : NULL;
  return value && value->kind == PV_VALUE_SHAPE ? *value->shape : PV_SHAPE_UNKNOWN;
}

PvShape
pv_tensor_info_get_handle_shape (const PvTensorInfo *self, guint index)
{
  return pv_value_get_shape (self->handle_shape, index);
}

gint64
pv_tensor_info_get_bytes (const PvTensorInfo *self)
{
  if (self->list)
    return pv_dim_multiply (self->list->length, pv_shape_bytes (&self->list->element, self->held_dtype));
  if (self->strings)
    return pv_tensor_measure_strings (self->strings);
  return pv_shape_bytes (&self->shape, self->dtype);
}

void
pv_tensor_info_set_held (PvTensorInfo *self, const PvShape *shape, PvArena *arena)
{
  PvValue held = { .kind = PV_VALUE_SHAPE, .shape = pv_arena_memdup (arena, shape, sizeof *shape) };

  self->handle_shape = pv_arena_memdup (arena, &held, sizeof held);
}

/* A list that is filled in a loop enters it unfilled, and gets the shape of its elements only there. */
static PvListFact
relax_lists (const PvListFact *a, const PvListFact *b)
{
  PvListFact relaxed = a->is_unfilled ? *b : *a;

  if (a->is_unfilled == b->is_unfilled)
    pv_shape_relax (&relaxed.element, a->is_unfilled ? &a->element : &b->element);
  if (a->length != b->length)
    relaxed.length = PV_UNKNOWN;
  return relaxed;
}

void
pv_tensor_info_relax (PvTensorInfo *self, const PvTensorInfo *other, PvArena *arena)
{
  PvListFact list;

  g_return_if_fail (other != NULL);

  pv_shape_relax (&self->shape, &other->shape);
  self->values = NULL;
  self->reals = NULL;
  self->strings = NULL;
  if (self->handle_shape != other->handle_shape)
    self->handle_shape = NULL;
  if (!self->list || !other->list)
    {
      self->list = NULL;
      return;
    }
  list = relax_lists (self->list, other->list);
  self->list = pv_arena_memdup (arena, &list, sizeof list);
}

gboolean
pv_tensor_info_covers (const PvTensorInfo *self, const PvTensorInfo *other)
{
  PvShape shape = self->shape;
  PvListFact list;

  g_return_val_if_fail (other != NULL, FALSE);

  pv_shape_relax (&shape, &other->shape);
  if (!pv_shape_equal (&shape, &self->shape))
    return FALSE;
  if (!self->list || !other->list)
    return !self->list;

  list = relax_lists (self->list, other->list);
  return pv_shape_equal (&list.element, &self->list->element) && list.length == self->list->length
         && list.is_unfilled == self->list->is_unfilled;
}

gint64 *
pv_tensor_info_add_values (PvTensorInfo *self, PvArena *arena)
{
  gint64 count = pv_shape_count (&self->shape);
  gint64 *values = NULL;

  if (pv_dtype_is_index (self->dtype) && count > 0 && count <= PV_MAX_KNOWN_VALUES)
    values = pv_arena_new0 (arena, gint64, count);
  for (gint64 i = 0; values && i < count; i++)
    values[i] = PV_NO_VALUE;
  self->values = values;
  return values;
}

void
pv_tensor_info_set_tensor (PvTensorInfo *self, const PvTensor *tensor, PvArena *arena)
{
  gint64 *values;

  g_return_if_fail (tensor != NULL);

  *self = (PvTensorInfo){ .dtype = tensor->dtype, .shape = tensor->shape };
  if (tensor->dtype == PV_DTYPE_STRING)
    self->strings = tensor;
  values = pv_tensor_info_add_values (self, arena);

  /* The lowest int64 only ever means "as far as it goes", and its neighbour does too. */
  for (gint64 i = 0; values && i < pv_shape_count (&self->shape); i++)
    values[i] = MAX (pv_tensor_get_int (tensor, i), PV_NO_VALUE + 1);
}

const PvTensorInfo *
pv_op_context_find_input (const PvOpContext *self, guint input)
{
  return input < self->n_in && self->in[input] != &pv_absent_tensor ? self->in[input] : NULL;
}

const PvValue *
pv_op_context_get_attr (const PvOpContext *self, const char *name)
{
  const PvValue *fallback = &pv_op_find_attr (self->op, name)->value;
  const PvValue *value = pv_node_get_attr_of_kind (self->node, name, fallback->kind);

  return value ? value : fallback;
}

gboolean
pv_op_context_attr_is (const PvOpContext *self, const char *name, const char *text)
{
  return g_str_equal (pv_op_context_get_attr (self, name)->s, text);
}

static gboolean
is_of_kind (const PvValue *value, PvValueKind kind)
{
  /* Old files leave an empty list out, and a shape of too many dimensions is not read. */
  if (value->kind == PV_VALUE_OPAQUE)
    return kind == PV_VALUE_SHAPE || (kind == PV_VALUE_LIST && value->length == 0);
  for (guint i = 0; value->kind == PV_VALUE_LIST && i < value->length; i++)
    if (value->items[i].kind != PV_VALUE_INT)
      return FALSE;
  return value->kind == kind;
}

static gboolean
is_among (const PvValue *value, const char *choices)
{
  g_auto (GStrv) words = g_strsplit (choices, " ", -1);

  return strlen (value->s) == value->length && g_strv_contains ((const char *const *) words, value->s);
}

/* @text is the value that the node has. */
static gboolean
fail_on_kind (const PvOpContext *self, const PvOpAttr *attr, const char *text, GError **error)
{
  switch (attr->value.kind)
    {
    case PV_VALUE_STRING:
      /* Translators: an attribute, and the value that it has. */
      return pv_op_context_fail (self, error, _ ("%s is '%s', but must be a string"), attr->name, text);
    case PV_VALUE_INT:
      return pv_op_context_fail (self, error, _ ("%s is '%s', but must be an integer"), attr->name, text);
    case PV_VALUE_FLOAT:
      return pv_op_context_fail (self, error, _ ("%s is '%s', but must be a float"), attr->name, text);
    case PV_VALUE_BOOL:
      return pv_op_context_fail (self, error, _ ("%s is '%s', but must be true or false"), attr->name, text);
    case PV_VALUE_TYPE:
      return pv_op_context_fail (self, error, _ ("%s is '%s', but must be a type"), attr->name, text);
    case PV_VALUE_SHAPE:
      return pv_op_context_fail (self, error, _ ("%s is '%s', but must be a shape"), attr->name, text);
    case PV_VALUE_LIST:
      return pv_op_context_fail (self, error, _ ("%s is '%s', but must be a list of integers"), attr->name,
                                 text);
    case PV_VALUE_OPAQUE:
    case PV_VALUE_TENSOR:
      break;
    }
  g_return_val_if_reached (FALSE);
}

static gboolean
check_attr (const PvOpContext *self, const PvOpAttr *attr, GError **error)
{
  const PvValue *value = pv_node_get_attr (self->node, attr->name);
  g_autofree char *text = NULL;
  g_autofree char *choices = NULL;

  if (!value)
    return !attr->is_required
           || pv_op_context_fail (self, error, _ ("it lacks the attribute '%s'"), attr->name);
  if (is_of_kind (value, attr->value.kind) && (!attr->choices || is_among (value, attr->choices)))
    return TRUE;

  text = pv_value_to_string (value);
  if (!attr->choices)
    return fail_on_kind (self, attr, text, error);
  choices = g_strdelimit (g_strdup (attr->choices), " ", '/');
  return pv_op_context_refuse (self, error, _ ("%s is '%s', but Placeviz knows only %s"), attr->name, text,
                               choices);
}

gboolean
pv_op_context_check_attrs (const PvOpContext *self, GError **error)
{
  g_return_val_if_fail (self->op != NULL, FALSE);

  for (const PvOpAttr *attr = self->op->attrs; attr && attr->name; attr++)
    if (!check_attr (self, attr, error))
      return FALSE;
  return TRUE;
}

gboolean
pv_op_context_merge_inputs (const PvOpContext *self, PvShape *shape, GError **error)
{
  g_return_val_if_fail (shape != NULL, FALSE);

  *shape = PV_SHAPE_UNKNOWN;
  for (guint i = 0; i < self->n_in; i++)
    if (!pv_shape_merge (shape, &self->in[i]->shape))
      return pv_op_context_fail (self, error, _ ("all inputs must have one shape, not %s and %s"),
                                 PV_SHAPE_TEXT (shape), PV_SHAPE_TEXT (&self->in[i]->shape));
  return TRUE;
}

gboolean
pv_op_context_read_ranked (const PvOpContext *self, guint input, const char *what, int rank, PvShape *shape,
                           GError **error)
{
  g_return_val_if_fail (input < self->n_in, FALSE);

  *shape = self->in[input]->shape;
  return pv_shape_set_rank (shape, rank)
         || pv_op_context_fail (self, error,
                                ngettext ("its input '%s' must have %d dimension, but has the shape %s",
                                          "its input '%s' must have %d dimensions, but has the shape %s",
                                          (gulong) rank),
                                what, rank, PV_SHAPE_TEXT (shape));
}

gboolean
pv_op_context_read_shape (const PvOpContext *self, guint input, PvShape *shape, GError **error)
{
  const PvTensorInfo *spelled = self->in[input];
  gint64 rank = pv_shape_count (&spelled->shape);

  if (spelled->shape.rank > 1)
    return pv_op_context_fail (self, error,
                               _ ("a shape must be given as a vector, not as a tensor of shape %s"),
                               PV_SHAPE_TEXT (&spelled->shape));

  *shape = (PvShape){ .rank = rank <= PV_MAX_RANK ? (int) rank : PV_UNKNOWN };
  for (int i = 0; i < shape->rank; i++)
    {
      gint64 dim = pv_tensor_info_get_value (spelled, i);

      if (dim < 0 && dim != PV_NO_VALUE)
        return pv_op_context_fail (self, error, _ ("a dimension cannot be %lld"), (long long) dim);
      shape->dim[i] = MAX (dim, PV_UNKNOWN);
    }
  return TRUE;
}

gboolean
pv_op_context_read_scalar (const PvOpContext *self, guint input, const char *what, gint64 *value,
                           GError **error)
{
  gint64 count = pv_shape_count (&self->in[input]->shape);

  *value = pv_tensor_info_get_value (self->in[input], 0);
  return count == 1 || count == PV_UNKNOWN
         || pv_op_context_fail (self, error, _ ("its input '%s' must be one number, but has the shape %s"),
                                what, PV_SHAPE_TEXT (&self->in[input]->shape));
}

gboolean
pv_op_context_find_axis (const PvOpContext *self, gint64 value, int rank, int *axis, GError **error)
{
  g_return_val_if_fail (axis != NULL, FALSE);

  *axis = PV_UNKNOWN;
  if (value == PV_NO_VALUE || rank == PV_UNKNOWN)
    return TRUE;
  if (value < -rank || value >= rank)
    return pv_op_context_fail (self, error,
                               ngettext ("there is no axis %lld in %d dimension",
                                         "there is no axis %lld in %d dimensions", (gulong) rank),
                               (long long) value, rank);
  *axis = (int) (value < 0 ? value + rank : value);
  return TRUE;
}

gboolean
pv_op_context_read_axis (const PvOpContext *self, guint input, int rank, int *axis, GError **error)
{
  gint64 value;

  g_return_val_if_fail (input < self->n_in, FALSE);

  return pv_op_context_read_scalar (self, input, "axis", &value, error)
         && pv_op_context_find_axis (self, value, rank, axis, error);
}

void
pv_tensor_info_set_elements (PvTensorInfo *self, const PvTensor *tensor, PvArena *arena)
{
  gint64 count = pv_shape_count (&self->shape);
  PvTensorInfo whole;
  double *reals;

  if (tensor->dtype != pv_dtype_get_carrier (self->dtype) || !pv_dtype_is_runnable (tensor->dtype)
      || count <= 0 || count > PV_MAX_KNOWN_VALUES)
    return;

  pv_tensor_info_set_tensor (&whole, tensor, arena);
  if (pv_dtype_is_index (self->dtype))
    {
      self->values = whole.values;
      return;
    }
  reals = pv_arena_new0 (arena, double, count);
  for (gint64 i = 0; i < count; i++)
    reals[i] = pv_tensor_get_double (tensor, i);
  self->reals = reals;
}
