#include "core/study/pv-remedy.h"

#include "core/device/pv-machine-edit.h"
#include "core/study/pv-assign.h"

const char *
pv_remedy_get_label (PvRemedy self)
{
  static const char *const labels[PV_N_REMEDIES] = {
    [PV_REMEDY_UNPIN] = N_ ("Unpin"),
    [PV_REMEDY_ALLOW_SOFT] = N_ ("Allow Fallback"),
    [PV_REMEDY_ADD_DEVICE] = N_ ("Add the Device"),
    [PV_REMEDY_FEED] = N_ ("Feed Random Numbers"),
  };

  g_return_val_if_fail (self < PV_N_REMEDIES, NULL);

  return _ (labels[self]);
}

static PvDeviceName
get_request (const PvStudy *study, const PvProblem *problem)
{
  PvDeviceName request = { 0 };

  if (problem->asker != PV_NONE)
    pv_device_name_parse (study->placement->requests[problem->asker], &request);
  return request;
}

/* Soft placement never leaves the task, so it cannot make up for one that is missing. */
static gboolean
has_task (const PvStudy *study, PvDeviceName request)
{
  pv_device_name_unset (&request, PV_FIELDS_OF_DEVICE);
  return pv_machine_find (study->machine, &request) != NULL;
}

static gboolean
can_soften (const PvStudy *study, const PvProblem *problem)
{
  if (pv_settings_get (&study->document->settings, PV_SETTING_LENIENCE))
    return FALSE;
  if (problem->kind == PV_PROBLEM_NO_DEVICE)
    return has_task (study, get_request (study, problem));
  return problem->kind == PV_PROBLEM_COLOCATION || problem->kind == PV_PROBLEM_NO_KERNEL_THERE;
}

static gboolean
can_add_device (const PvStudy *study, PvDeviceName request)
{
  g_autoptr (PvMachine) larger = NULL;

  if (pv_machine_find (study->machine, &request))
    return FALSE;
  larger = pv_machine_add_for (study->machine, &request, 1, NULL);
  return larger && pv_machine_find (larger, &request);
}

static gboolean
can_feed (const PvStudy *study, guint node)
{
  PvEndpoint tensor = { .node = node, .port = 0 };

  return pv_dtype_is_runnable (pv_typing_get_output (study->typing, tensor)->dtype);
}

gboolean
pv_remedy_applies (PvRemedy self, const PvStudy *study, const PvProblem *problem)
{
  switch (self)
    {
    case PV_REMEDY_UNPIN:
      return problem->asker != PV_NONE
             && pv_settings_get (&study->document->settings, PV_SETTING_PARAMETER_SERVERS) == 0;
    case PV_REMEDY_ALLOW_SOFT:
      return can_soften (study, problem);
    case PV_REMEDY_ADD_DEVICE:
      return problem->kind == PV_PROBLEM_NO_DEVICE && can_add_device (study, get_request (study, problem));
    case PV_REMEDY_FEED:
      return problem->kind == PV_PROBLEM_NOT_FED && can_feed (study, problem->node);
    case PV_N_REMEDIES:
      break;
    }
  g_return_val_if_reached (FALSE);
}

/* Takes away the pin that has the last word on the node. If none has, its own request is cleared. */
static PvDocument *
unpin (const PvStudy *study, const char *name)
{
  g_autoptr (GArray) scopes = pv_scopes_new (name, TRUE);

  for (guint i = pv_pins_get_n_pins (study->document->pins); i-- > 0;)
    if (pv_pin_covers (pv_pins_get_pin (study->document->pins, i), name))
      return pv_assign_remove_pin (study->document, i);
  return pv_assign (study, scopes, "");
}

static PvDocument *
allow_soft_placement (const PvStudy *study)
{
  PvDocument *document = pv_document_copy (study->document);

  pv_settings_set (&document->settings, PV_SETTING_LENIENCE, TRUE);
  return document;
}

static PvDocument *
add_device (const PvStudy *study, PvDeviceName request, GError **error)
{
  PvMachine *larger = pv_machine_add_for (study->machine, &request, 1, error);
  PvDocument *document;

  if (!larger)
    return NULL;
  document = pv_document_copy (study->document);
  pv_document_take_machine (document, larger);
  return document;
}

static PvDocument *
feed_at_random (const PvStudy *study, guint node)
{
  g_autofree char *tensor = pv_graph_dup_tensor_name (study->graph, (PvEndpoint){ .node = node, .port = 0 });
  PvDocument *document = pv_document_copy (study->document);

  pv_document_set_feed (document, tensor, &(PvFeedSpec){ .kind = PV_FEED_RANDOM, .seed = 1 });
  return document;
}

PvDocument *
pv_remedy_apply (PvRemedy self, const PvStudy *study, const PvProblem *problem, GError **error)
{
  switch (self)
    {
    case PV_REMEDY_UNPIN:
      return unpin (study, study->graph->nodes[problem->asker]->name);
    case PV_REMEDY_ALLOW_SOFT:
      return allow_soft_placement (study);
    case PV_REMEDY_ADD_DEVICE:
      return add_device (study, get_request (study, problem), error);
    case PV_REMEDY_FEED:
      return feed_at_random (study, problem->node);
    case PV_N_REMEDIES:
      break;
    }
  g_return_val_if_reached (NULL);
}
