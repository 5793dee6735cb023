#include "core/document/pv-assign.h"

#include <string.h>

/* Clearing pins over a marker tell in one pass which of the names the scopes cover. */
static const char **
mark_covered (const GArray *scopes, guint n_names, const char *const *names)
{
  g_autoptr (GArray) clearing = g_array_copy ((GArray *) scopes);
  g_autoptr (PvPins) pins = NULL;
  const char **marks = g_new (const char *, n_names + 1);

  for (guint i = 0; i < clearing->len; i++)
    g_array_index (clearing, PvPin, i).spec = "";
  for (guint i = 0; i < n_names; i++)
    marks[i] = "uncovered";
  pins = pv_pins_new ((gconstpointer) clearing->data, clearing->len);
  pv_pins_apply (pins, n_names, names, marks);
  return marks;
}

/* The distinct @requests among the nodes of the scopes. */
static GPtrArray *
list_requests (const PvGraph *graph, const char *const *requests, const GArray *scopes)
{
  g_autofree const char **names = g_new (const char *, graph->n_nodes + 1);
  g_autofree const char **marks = NULL;
  GPtrArray *distinct = g_ptr_array_new ();

  for (guint i = 0; i < graph->n_nodes; i++)
    names[i] = graph->nodes[i]->name;
  marks = mark_covered (scopes, graph->n_nodes, names);
  for (guint i = 0; i < graph->n_nodes; i++)
    if (marks[i][0] == '\0' && !g_ptr_array_find (distinct, requests[i], NULL))
      g_ptr_array_add (distinct, (gpointer) requests[i]);
  return distinct;
}

const char *
pv_assign_get_common_request (const PvStudy *study, const GArray *scopes)
{
  g_autoptr (GPtrArray) requests = list_requests (study->graph, study->placement->requests, scopes);

  return requests->len == 1 ? requests->pdata[0] : NULL;
}

/* The document's pins, less those that the scopes take the place of. */
static GArray *
drop_pins_beneath (const PvPins *old, const GArray *scopes)
{
  GArray *kept = g_array_new (FALSE, FALSE, sizeof (PvPin));

  for (guint i = 0; i < pv_pins_get_n_pins (old); i++)
    {
      const PvPin *pin = pv_pins_get_pin (old, i);
      gboolean is_beneath = FALSE;

      for (guint k = 0; k < scopes->len && !is_beneath; k++)
        {
          const PvPin *scope = &g_array_index (scopes, PvPin, k);

          is_beneath = pv_pin_covers (scope, pin->scope) && (pin->node_only || !scope->node_only);
        }
      if (!is_beneath)
        g_array_append_vals (kept, pin, 1);
    }
  return kept;
}

/* What the nodes of the scopes would ask for without the pins on and beneath them. */
static GPtrArray *
list_underlying_requests (const PvStudy *study, const GArray *scopes)
{
  g_autoptr (GArray) kept = drop_pins_beneath (study->document->pins, scopes);
  g_autoptr (PvPins) pins = pv_pins_new ((gconstpointer) kept->data, kept->len);
  g_autofree const char **requests = pv_resolve_requests (study->graph, pins);

  return list_requests (study->graph, requests, scopes);
}

const char *
pv_assign_get_spec (const PvStudy *study, const GArray *scopes, const PvDevice *device)
{
  g_autoptr (GPtrArray) requests = list_underlying_requests (study, scopes);
  gboolean needs_task = study->machine->has_several_tasks;
  PvDeviceName name;

  for (guint i = 0; i < requests->len; i++)
    needs_task |= pv_device_name_parse (requests->pdata[i], &name) && (name.set & PV_FIELDS_OF_TASK);
  return needs_task ? device->full_name : strstr (device->full_name, "/device:");
}

PvDocument *
pv_assign (const PvStudy *study, const GArray *scopes, const char *spec)
{
  g_autoptr (GPtrArray) requests = list_underlying_requests (study, scopes);
  g_autoptr (GArray) pins = drop_pins_beneath (study->document->pins, scopes);
  PvDocument *document = pv_document_copy (study->document);
  gboolean is_clear = requests->len == 1 && g_str_equal (requests->pdata[0], "");

  /* All that is left lies outside the scopes or around them, so the new pins belong at the end. */
  for (guint i = 0; i < scopes->len && (spec[0] || !is_clear); i++)
    {
      PvPin pin = g_array_index (scopes, PvPin, i);

      pin.spec = spec;
      g_array_append_val (pins, pin);
    }
  pv_document_set_pins (document, pins);
  return document;
}

guint
pv_assign_find_device (const PvMachine *machine, const char *request)
{
  guint found = PV_NONE;
  PvDeviceName name;

  if (!pv_device_name_parse (request, &name))
    return PV_NONE;
  for (guint i = 0; i < machine->n_devices; i++)
    if (!pv_device_name_clashes (&machine->devices[i].name, &name))
      {
        if (found != PV_NONE)
          return PV_NONE;
        found = i;
      }
  return found;
}

char *
pv_assign_describe_scope (const PvMachine *machine, const char *text, GError **error)
{
  PvDeviceName name;
  PvPin pin;

  if (!pv_pin_init (&pin, "", text, error))
    return NULL;
  if (pin.spec[0] == '\0')
    return g_strdup (_("No device: the placer chooses."));
  if (!pv_device_name_parse (pin.spec, &name))
    return g_strdup_printf (_("tf.device takes this as %s, but the placer calls that malformed."), pin.spec);
  return g_strdup_printf (
      pv_machine_find (machine, &name) ? "%s" : _("%s, which this machine does not have."), pin.spec);
}
