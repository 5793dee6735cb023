/* What a worker answers. Texts cross as byte strings, since those of drivers and users need not be UTF-8. */
#include "core/worker/pv-messages.h"

/* The name, the memory, whether it is a GPU and NVIDIA's, and the refusal. */
#define FOUND_DEVICE "(^aytbb^ay)"

/* The type, the sizes, and the elements. */
#define TENSOR "(u@ax@ay)"

/* The kind, the node, whether that is to blame, the asker, and the message. */
#define PROBLEM "(uubu^ay)"

GVariant *
pv_pack_discovery (const PvDiscovery *discovery, const char *reason)
{
  GVariantBuilder devices;

  g_variant_builder_init (&devices, G_VARIANT_TYPE ("a(aytbbay)"));
  for (guint i = 0; i < discovery->devices->len; i++)
    {
      const PvFoundDevice *device = &g_array_index (discovery->devices, PvFoundDevice, i);

      g_variant_builder_add (&devices, FOUND_DEVICE, device->name, device->memory, device->is_gpu,
                             device->is_nvidia, pv_or_empty (device->refusal));
    }
  return g_variant_new ("(*b^ay^ay)", g_variant_builder_end (&devices), discovery->hides_gpus,
                        pv_or_empty (discovery->advice), pv_or_empty (reason));
}

char *
pv_unpack_discovery (GVariant *packed, PvDiscovery *discovery)
{
  g_autoptr (GVariant) devices = NULL;
  char *reason;

  g_variant_get (packed, "(*b^ay^ay)", &devices, &discovery->hides_gpus, &discovery->advice, &reason);
  discovery->advice = pv_unless_empty (discovery->advice);
  for (gsize i = 0; i < g_variant_n_children (devices); i++)
    {
      PvFoundDevice device;

      g_variant_get_child (devices, i, FOUND_DEVICE, &device.name, &device.memory, &device.is_gpu,
                           &device.is_nvidia, &device.refusal);
      device.refusal = pv_unless_empty (device.refusal);
      g_array_append_val (discovery->devices, device);
    }
  return pv_unless_empty (reason);
}

static GVariant *
pack_problems (const GArray *problems)
{
  GVariantBuilder all;

  g_variant_builder_init (&all, G_VARIANT_TYPE ("a(uubuay)"));
  for (guint i = 0; i < problems->len; i++)
    {
      const PvProblem *problem = pv_problems_get (problems, i);

      g_variant_builder_add (&all, PROBLEM, problem->kind, problem->node, problem->blames_node,
                             problem->asker, problem->message);
    }
  return g_variant_builder_end (&all);
}

static void
unpack_problems (GVariant *packed, GArray *problems)
{
  for (gsize i = 0; i < g_variant_n_children (packed); i++)
    {
      PvProblem problem;

      g_variant_get_child (packed, i, PROBLEM, &problem.kind, &problem.node, &problem.blames_node,
                           &problem.asker, &problem.message);
      g_array_append_val (problems, problem);
    }
}

/* The elements follow 64-bit numbers, and so are aligned. */
static GVariant *
pack_result (const PvTensor *tensor, const GArray *history)
{
  GVariant *value = NULL;

  if (tensor)
    {
      GVariant *sizes = g_variant_new_fixed_array (G_VARIANT_TYPE_INT64, tensor->shape.dim,
                                                   (gsize) tensor->shape.rank, sizeof (gint64));

      value = g_variant_new (TENSOR, tensor->dtype, sizes, pv_pack_bytes (tensor->data));
    }
  return g_variant_new ("(*@ay)", g_variant_new_maybe (G_VARIANT_TYPE ("(uaxay)"), value),
                        pv_pack_array (history));
}

static PvTensor *
unpack_tensor (GVariant *packed)
{
  g_autoptr (GVariant) sizes = NULL;
  g_autoptr (GVariant) elements = NULL;
  PvDType dtype;
  PvShape shape = { .rank = 0 };

  g_variant_get (packed, TENSOR, &dtype, &sizes, &elements);
  for (gsize axis = 0; axis < g_variant_n_children (sizes); axis++)
    g_variant_get_child (sizes, axis, "x", &shape.dim[shape.rank++]);
  return pv_tensor_new (dtype, &shape, g_variant_get_data_as_bytes (elements));
}

static void
unpack_result (GVariant *packed, PvOutcome *outcome)
{
  GArray *history = g_array_new (FALSE, FALSE, sizeof (double));
  g_autoptr (GVariant) value = NULL;
  g_autoptr (GVariant) values = NULL;

  g_variant_get (packed, "(m*@ay)", &value, &values);
  pv_unpack_array (values, history);
  g_ptr_array_add (outcome->results, value ? unpack_tensor (value) : NULL);
  g_ptr_array_add (outcome->histories, history);
}

/* The problems, whether it has begun, the results, the times of the steps and of the set-up, and the peaks.
 */
#define OUTCOME "(*b*@ayx@ay)"

GVariant *
pv_pack_outcome (const PvOutcome *outcome)
{
  GVariantBuilder results;

  g_variant_builder_init (&results, G_VARIANT_TYPE ("a(m(uaxay)ay)"));
  for (guint i = 0; i < outcome->results->len; i++)
    g_variant_builder_add_value (&results,
                                 pack_result (outcome->results->pdata[i], outcome->histories->pdata[i]));
  return g_variant_new (OUTCOME, pack_problems (outcome->problems), outcome->has_begun,
                        g_variant_builder_end (&results), pv_pack_array (outcome->step_times),
                        outcome->set_up_time, pv_pack_array (outcome->peaks));
}

PvOutcome *
pv_unpack_outcome (GVariant *packed)
{
  PvOutcome *outcome = pv_outcome_new ();
  g_autoptr (GVariant) problems = NULL;
  g_autoptr (GVariant) results = NULL;
  g_autoptr (GVariant) step_times = NULL;
  g_autoptr (GVariant) peaks = NULL;

  g_variant_get (packed, OUTCOME, &problems, &outcome->has_begun, &results, &step_times,
                 &outcome->set_up_time, &peaks);
  unpack_problems (problems, outcome->problems);
  pv_unpack_array (step_times, outcome->step_times);
  pv_unpack_array (peaks, outcome->peaks);
  for (gsize i = 0; i < g_variant_n_children (results); i++)
    {
      g_autoptr (GVariant) result = g_variant_get_child_value (results, i);

      unpack_result (result, outcome);
    }
  return outcome;
}
