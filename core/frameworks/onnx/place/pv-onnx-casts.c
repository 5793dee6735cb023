/* Casts in a row: one that only undoes another goes, and so does one whose result is only cast on. */
#include <string.h>

#include "core/frameworks/onnx/place/pv-onnx-flow.h"
#include "core/frameworks/onnx/tables/pv-onnx-types.h"

typedef enum
{
  OTHER,
  BOOLEAN,
  UNSIGNED,
  SIGNED,
  FLOATING,
} Class;

static Class
classify (const char *type)
{
  static const char *const floats[] = { "float16", "bfloat16", "float", "double", NULL };

  if (g_str_equal (type, "bool"))
    return BOOLEAN;
  if (g_strv_contains (floats, type))
    return FLOATING;
  if (pv_onnx_type_get_bits (type) < CHAR_BIT)
    return OTHER;
  if (g_str_has_prefix (type, "uint"))
    return UNSIGNED;
  return g_str_has_prefix (type, "int") ? SIGNED : OTHER;
}

static guint
get_width (const char *type)
{
  return classify (type) == BOOLEAN ? 1 : pv_onnx_type_get_bits (type);
}

/* What a cast that ONNX Runtime has added loses is none of the model's concern. */
static gboolean
is_lossy (const char *from, const char *to, const PvOnnxCast *cast)
{
  Class source = classify (from);
  Class target = classify (to);
  gboolean is_integer = source == UNSIGNED || source == SIGNED;

  if (source == OTHER || target == OTHER)
    return TRUE;
  if ((source == FLOATING && target != FLOATING) || (source == SIGNED && target == UNSIGNED))
    return TRUE;
  if (source == FLOATING && get_width (from) == get_width (to) && !g_str_equal (from, to))
    return TRUE;
  if ((source == UNSIGNED && target == SIGNED) || (is_integer && target == FLOATING))
    return get_width (to) <= get_width (from);
  return cast->node != PV_NONE && get_width (to) < get_width (from);
}

/* A cast at hand, and what reads its result. */
typedef struct
{
  PvOnnxFlow *flow;
  const PvOnnxCast *cast;
  guint input;
  const char *from;
  const char *to;
  GPtrArray *followers; /* PvOnnxCast */
  gboolean has_other_readers;
} Row;

static const PvOnnxValue *
get_output (const Row *self, const PvOnnxCast *cast)
{
  return pv_onnx_flow_get_value (self->flow, cast->output);
}

static void
list_followers (Row *self)
{
  PV_ONNX_FOR_EACH_READ (index, self->flow, self->cast->output)
  {
    const PvOnnxRead *read = pv_onnx_flow_get_read (self->flow, index);

    if (read->is_removed)
      continue;
    if (read->cast == PV_NONE)
      self->has_other_readers = TRUE;
    else
      g_ptr_array_add (self->followers, pv_onnx_flow_get_cast (self->flow, read->cast));
  }
}

/* What read the result of @cast reads the input of the row instead. */
static void
remove_cast (const Row *self, const PvOnnxCast *cast)
{
  pv_onnx_flow_get_read (self->flow, cast->read)->is_removed = TRUE;
  pv_onnx_flow_replace (self->flow, cast->output, self->input);
  if (cast->node != PV_NONE)
    self->flow->placer->choices[cast->node].fate = PV_FATE_BYPASSED;
}

/* The model means the loss, if it then casts to a type that could tell. */
static gboolean
is_loss_meant (const Row *self)
{
  for (guint i = 0; i < self->followers->len && is_lossy (self->from, self->to, self->cast); i++)
    if (is_lossy (get_output (self, self->followers->pdata[i])->type, self->to, self->followers->pdata[i]))
      return TRUE;
  return FALSE;
}

/* Whether @follower can read the input of the row in place of its result. */
static gboolean
can_skip_for (const Row *self, const PvOnnxCast *follower)
{
  gboolean makes_truth = classify (get_output (self, follower)->type) == BOOLEAN;

  return follower->device == self->cast->device
         && !(makes_truth && is_lossy (self->from, self->to, self->cast));
}

static void
shorten_row (const Row *self)
{
  const PvOnnxValue *result = get_output (self, self->cast);
  gboolean is_needed = self->has_other_readers || result->is_captured || result->is_result;

  for (guint i = 0; i < self->followers->len; i++)
    {
      const PvOnnxCast *follower = self->followers->pdata[i];
      const PvOnnxValue *output = get_output (self, follower);

      if (self->from[0] && g_str_equal (output->type, self->from) && !output->is_result)
        remove_cast (self, follower);
      else if (!can_skip_for (self, follower))
        is_needed = TRUE;
    }
  if (!is_needed)
    remove_cast (self, self->cast);
}

static void
visit (PvOnnxFlow *flow, const PvOnnxCast *cast)
{
  const PvOnnxRead *read = pv_onnx_flow_get_read (flow, cast->read);
  g_autoptr (GPtrArray) followers = g_ptr_array_new ();
  Row row = {
    .flow = flow,
    .cast = cast,
    .input = read->value,
    .from = pv_onnx_flow_get_value (flow, read->value)->type,
    .to = pv_onnx_flow_get_value (flow, cast->output)->type,
    .followers = followers,
  };

  if (read->is_removed)
    return;
  list_followers (&row);
  if (followers->len > 0 && !is_loss_meant (&row))
    shorten_row (&row);
}

static int
compare_ranks (gconstpointer a, gconstpointer b)
{
  return PV_COMPARE ((*(const PvOnnxCast *const *) a)->rank, (*(const PvOnnxCast *const *) b)->rank);
}

void
pv_onnx_remove_casts (PvOnnxFlow *self)
{
  g_autoptr (GPtrArray) order = g_ptr_array_sized_new (self->casts->len);

  for (guint i = 0; i < self->casts->len; i++)
    g_ptr_array_add (order, pv_onnx_flow_get_cast (self, i));
  g_ptr_array_sort (order, compare_ranks);
  for (guint i = 0; i < order->len; i++)
    visit (self, order->pdata[i]);

  for (guint tensor = 0; tensor < self->placer->typing->n_tensors; tensor++)
    self->placer->outcome->sources[tensor] = pv_onnx_flow_trace (self, tensor)->tensor;
}
