#include "core/frameworks/onnx/ops/pv-onnx-families.h"

/* A double can hold every integer up to this. */
#define LARGEST_EXACT 9e15

double
pv_onnx_get_number (const PvTensorInfo *info, gint64 index)
{
  if (!info || index < 0 || index >= pv_shape_count (&info->shape))
    return NAN;
  if (info->reals)
    return info->reals[index];
  return info->values && info->values[index] != PV_NO_VALUE ? (double) info->values[index] : (double) NAN;
}

gint64
pv_onnx_to_size (double number)
{
  return number >= 0 && number <= LARGEST_EXACT ? (gint64) number : PV_UNKNOWN;
}

/* A very large integer only ever means "as far as it goes". */
static gint64
to_integer (double number)
{
  if (isnan (number))
    return PV_NO_VALUE;
  if (fabs (number) > LARGEST_EXACT)
    return number > 0 ? G_MAXINT64 : -G_MAXINT64;
  return (gint64) number;
}

static double
round_to_type (double number, PvDType dtype)
{
  if (dtype == PV_DTYPE_BOOL && !isnan (number))
    return number != 0;
  return dtype == PV_DTYPE_FLOAT32 ? (double) (float) number : number;
}

void
pv_onnx_work_out (const PvOpContext *context, PvOnnxElementFunc func, gconstpointer data)
{
  PvTensorInfo *out = &context->out[0];
  gint64 count = pv_shape_count (&out->shape);
  gint64 *values = pv_tensor_info_add_values (out, context->arena);
  double *reals;

  for (gint64 i = 0; values && i < count; i++)
    values[i] = to_integer (func (context, i, data));
  if (count <= 0 || count > PV_MAX_KNOWN_VALUES
      || !(out->dtype == PV_DTYPE_BOOL || pv_dtype_is_float (out->dtype)))
    return;

  reals = pv_arena_new0 (context->arena, double, count);
  for (gint64 i = 0; i < count; i++)
    reals[i] = round_to_type (func (context, i, data), out->dtype);
  out->reals = reals;
}

static double
copy_element (const PvOpContext *context, gint64 index, gconstpointer unused)
{
  return pv_onnx_get_number (context->in[0], index);
}

void
pv_onnx_keep_elements (const PvOpContext *context)
{
  pv_onnx_work_out (context, copy_element, NULL);
}

gint64
pv_onnx_find_broadcast (const PvShape *whole, gint64 index, const PvShape *part)
{
  gint64 found = 0;
  gint64 stride = 1;

  if (pv_shape_count (part) <= 0 || part->rank > whole->rank)
    return PV_UNKNOWN;
  for (int back = 1; back <= part->rank; back++)
    {
      gint64 size = part->dim[part->rank - back];

      found += index % whole->dim[whole->rank - back] % size * stride;
      index /= whole->dim[whole->rank - back];
      stride *= size;
    }
  return found;
}

PvTensorInfo
pv_onnx_read_list (const PvOpContext *context, const char *attr, guint input)
{
  const PvValue *list = pv_node_get_attr_of_kind (context->node, attr, PV_VALUE_LIST);
  const PvTensorInfo *given = pv_op_context_find_input (context, input);
  PvTensorInfo vector = given ? *given : pv_absent_tensor;

  if (list)
    return pv_op_context_spell_list (context, list);
  vector.shape = PV_SHAPE (pv_shape_count (&vector.shape));
  return vector;
}

gint64
pv_onnx_get_axis (const PvOpContext *context, gint64 fallback)
{
  return MAX (pv_node_get_int (context->node, "axis", fallback), PV_NO_VALUE + 1);
}

gint64
pv_onnx_get_size (const PvOpContext *context, const char *attr)
{
  gint64 size = pv_node_get_int (context->node, attr, PV_UNKNOWN);

  return size >= 0 && size <= G_MAXINT32 ? size : PV_UNKNOWN;
}

gint64
pv_onnx_get_dim (const PvOpContext *context, guint input, int axis)
{
  const PvTensorInfo *info = pv_op_context_find_input (context, input);

  if (!info || axis >= info->shape.rank || axis < -info->shape.rank)
    return PV_UNKNOWN;
  return pv_shape_get_dim (&info->shape, axis);
}

gint64
pv_onnx_divide (gint64 a, gint64 b)
{
  return a >= 0 && b > 0 ? a / b : PV_UNKNOWN;
}

void
pv_onnx_set_shape (const PvOpContext *context, guint port, PvShape shape)
{
  if (port < context->n_out)
    context->out[port].shape = shape;
}

PvShape
pv_onnx_resize_last (PvShape shape, gint64 size)
{
  if (shape.rank > 0)
    shape.dim[shape.rank - 1] = size;
  return shape;
}

double
pv_onnx_get_real (const PvOpContext *context, const char *attr, double fallback)
{
  const PvValue *value = pv_node_get_attr_of_kind (context->node, attr, PV_VALUE_FLOAT);

  return value ? (double) value->f : fallback;
}

gboolean
pv_onnx_has_flag (const PvOpContext *context, const char *attr)
{
  return pv_node_get_int (context->node, attr, 0) != 0;
}

gboolean
pv_onnx_read_choice (const PvOpContext *context, const char *attr, const char *const *choices, int *choice,
                     GError **error)
{
  const char *text = pv_node_get_string (context->node, attr, choices[0]);
  g_autofree char *shown = NULL;
  g_autofree char *known = NULL;

  for (*choice = 0; choices[*choice]; ++*choice)
    if (g_str_equal (text, choices[*choice]))
      return TRUE;

  shown = g_utf8_make_valid (text, -1);
  known = g_strjoinv ("/", (char **) choices);
  return pv_op_context_refuse (context, error, _ ("%s is '%s', but Placeviz knows only %s"), attr, shown,
                               known);
}

gboolean
pv_onnx_read_axis (const PvOpContext *context, gint64 fallback, int *axis, GError **error)
{
  return pv_op_context_find_axis (context, pv_onnx_get_axis (context, fallback), context->in[0]->shape.rank,
                                  axis, error);
}

double
pv_onnx_get_scalar (const PvOpContext *context, guint input)
{
  const PvTensorInfo *info = pv_op_context_find_input (context, input);

  return info && pv_shape_count (&info->shape) == 1 ? pv_onnx_get_number (info, 0) : (double) NAN;
}

PvOperand
pv_onnx_add_input (const PvLowering *self, const PvOperand *x, guint input)
{
  const PvOperand *term = pv_lowering_find_input (self, input);
  PvOperand alike;

  if (!term)
    return *x;
  alike = pv_emit_cast (self->program, term, x->dtype);
  return pv_emit_binary (self->program, PV_SCALAR_ADD, x, &alike);
}

gboolean
pv_onnx_check_count (const PvLowering *self, guint input, const char *what, gint64 count, GError **error)
{
  const PvTensorInfo *given = pv_op_context_find_input (&self->context, input);

  if (!given || pv_shape_count (&given->shape) == count)
    return TRUE;
  return pv_op_context_fail (&self->context, error,
                             ngettext ("its input '%s' must have %lld element, but has the shape %s",
                                       "its input '%s' must have %lld elements, but has the shape %s",
                                       (gulong) count),
                             what, (long long) count, PV_SHAPE_TEXT (&given->shape));
}

double
pv_onnx_read_broadcast (const PvOpContext *context, guint input, gint64 index)
{
  const PvTensorInfo *info = context->in[input];

  return pv_onnx_get_number (info, pv_onnx_find_broadcast (&context->out[0].shape, index, &info->shape));
}

gint64
pv_onnx_get_item_or (const PvTensorInfo *list, gint64 index, gint64 fallback)
{
  return list->shape.dim[0] == 0 ? fallback : pv_tensor_info_get_value (list, index);
}
