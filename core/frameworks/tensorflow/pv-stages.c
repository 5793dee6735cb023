#include "core/frameworks/tensorflow/pv-stages.h"

#include "core/frameworks/tensorflow/optimise/pv-grappler.h"
#include "core/frameworks/tensorflow/place/pv-function-runtime.h"
#include "core/frameworks/tensorflow/place/pv-replica-setter.h"
#include "core/frameworks/tensorflow/place/pv-tf-settings.h"

gboolean
pv_tf_is_called_as_function (const PvDocument *document)
{
  return pv_tf_get_runtime (&document->settings) == PV_RUNTIME_FUNCTION;
}

static gboolean
is_soft (const PvDocument *document)
{
  return document->settings.values[PV_TF_SOFT_PLACEMENT] != 0;
}

GArray *
pv_tf_list_default_targets (const PvDocument *document, const PvTyping *typing)
{
  if (pv_tf_is_called_as_function (document))
    return pv_list_function_results (typing);
  return g_array_new (FALSE, FALSE, sizeof (PvEndpoint));
}

void
pv_tf_adjust_requests (const char **requests, const PvDocument *document, const PvTyping *typing)
{
  guint n_tasks = document->settings.values[PV_TF_PS_TASKS];

  if (n_tasks > 0)
    pv_requests_spread_variables (requests, typing, document->graph, n_tasks);
}

/* NULL if @study has yet to be placed. */
static const PvPlacement *
get_earlier (const PvStudy *study)
{
  return study->placement ? pv_placement_get_original (study->placement) : NULL;
}

static PvFunctionCall
describe_call (const PvStudy *study, const PvDocument *document)
{
  return (PvFunctionCall){
    .typing = study->typing,
    .machine = document->machine,
    .soft = is_soft (document),
    .pins = document->pins,
    .step = study->step,
    .earlier = get_earlier (study),
    .wraps_functions = pv_graph_wraps_functions (document->graph),
  };
}

PvPlacement *
pv_tf_place (const PvStudy *study, const PvDocument *document)
{
  PvFunctionCall call;

  if (!pv_tf_is_called_as_function (document))
    return pv_place (study->typing, pv_document_dup_requests (document, study->typing, document->pins),
                     document->machine, is_soft (document), NULL, get_earlier (study));

  call = describe_call (study, document);
  return pv_place_function (&call, pv_document_dup_own_requests (document, study->typing, document->pins));
}

/* A Session places the whole graph, whatever the step. */
gboolean
pv_tf_is_placed_by (const PvStudy *study, const PvPlacement *placement)
{
  PvFunctionCall call;

  if (!pv_tf_is_called_as_function (study->document))
    return TRUE;

  call = describe_call (study, study->document);
  return pv_function_call_is_placed_by (&call, placement);
}

PvOptimised *
pv_tf_optimise (const PvStudy *study, PvPlacement *placement, PvOptimiseFlags flags)
{
  PvTwinPolicy twins = flags & PV_OPTIMISE_FOR_ANY_DEVICES ? PV_TWINS_STAY : PV_TWINS_MERGE;

  if (pv_tf_is_called_as_function (study->document))
    return pv_grappler_optimise (placement, study->step, study->file_shapes, twins);

  /* In a Session, all that the optimiser does depends on the devices. */
  if (flags == PV_OPTIMISE_FOR_COSTS && !pv_typing_has_given_costs (study->typing))
    return pv_grappler_optimise_in_place (placement, study->step, study->shapes);
  return pv_optimised_new (placement, study->step);
}
