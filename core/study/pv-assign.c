#include "core/study/pv-assign.h"

#include <string.h>

#include "core/graph/pv-draft.h"

/* The distinct @requests among the nodes of the scopes. */
static GPtrArray *
list_requests (const PvGraph *graph, const char *const *requests, const GArray *scopes)
{
  g_autofree guint8 *is_covered = pv_requests_find_covered (graph, scopes);
  GPtrArray *distinct = g_ptr_array_new ();

  for (guint i = 0; i < graph->n_nodes; i++)
    if (is_covered[i] && !g_ptr_array_find (distinct, requests[i], NULL))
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
  g_autoptr (PvPins) above = pv_pins_new_from_array (scopes);
  GArray *kept = g_array_new (FALSE, FALSE, sizeof (PvPin));

  for (guint i = 0; i < pv_pins_get_n_pins (old); i++)
    {
      const PvPin *pin = pv_pins_get_pin (old, i);

      if (!pv_pins_find_covering (above, pin->scope, pin->node_only))
        g_array_append_vals (kept, pin, 1);
    }
  return kept;
}

/* What the nodes of the scopes would ask for without the pins on and beneath them. */
static GPtrArray *
list_underlying_requests (const PvStudy *study, const GArray *scopes)
{
  g_autoptr (GArray) kept = drop_pins_beneath (study->document->pins, scopes);
  g_autoptr (PvPins) pins = pv_pins_new_from_array (kept);
  g_autofree const char **requests = pv_requests_new (study->graph, pins);

  return list_requests (study->graph, requests, scopes);
}

static gboolean
names_task (const char *request)
{
  PvDeviceName name;

  return pv_device_name_parse (request, &name) && (name.set & PV_FIELDS_OF_TASK);
}

const char *
pv_assign_get_spec (const PvStudy *study, const GArray *scopes, const PvDevice *device)
{
  g_autoptr (GPtrArray) requests = NULL;

  if (study->machine->has_several_tasks)
    return device->full_name;

  requests = list_underlying_requests (study, scopes);
  for (guint i = 0; i < requests->len; i++)
    if (names_task (requests->pdata[i]))
      return device->full_name;
  return strstr (device->full_name, "/device:");
}

/* Whether the nodes of the scopes ask for no device, once the pins on and beneath them are gone. */
static gboolean
is_clear_without_pins (const PvStudy *study, const GArray *scopes)
{
  g_autoptr (GPtrArray) requests = list_underlying_requests (study, scopes);

  return requests->len == 1 && g_str_equal (requests->pdata[0], "");
}

PvDocument *
pv_assign (const PvStudy *study, const GArray *scopes, const char *spec)
{
  gboolean is_clear = spec[0] == '\0' && is_clear_without_pins (study, scopes);
  g_autoptr (GArray) pins = drop_pins_beneath (study->document->pins, scopes);
  PvDocument *document = pv_document_copy (study->document);

  /* All that is left lies outside the scopes or around them, so the new pins belong at the end. */
  for (guint i = 0; i < scopes->len && !is_clear; i++)
    {
      PvPin pin = g_array_index (scopes, PvPin, i);

      pin.spec = spec;
      g_array_append_val (pins, pin);
    }
  pv_document_set_pins (document, pins);
  return document;
}

char *
pv_assign_describe_scope (const PvMachine *machine, const char *text, GError **error)
{
  PvDeviceName name;
  PvPin pin;

  if (!pv_pin_init (&pin, "", text, error))
    return NULL;
  if (pin.spec[0] == '\0')
    return g_strdup (_ ("No device: the placer chooses."));
  if (!pv_device_name_parse (pin.spec, &name))
    return g_strdup_printf (_ ("tf.device takes this as %s, but the placer calls that malformed."), pin.spec);
  if (!pv_machine_find (machine, &name))
    return g_strdup_printf (_ ("%s, which this machine does not have."), pin.spec);
  return g_strdup (pin.spec);
}

PvDocument *
pv_assign_remove_pin (const PvDocument *document, guint index)
{
  g_autoptr (GArray) pins = NULL;
  PvDocument *changed;

  g_return_val_if_fail (index < pv_pins_get_n_pins (document->pins), NULL);

  pins = pv_pins_dup_array (document->pins);
  g_array_remove_index (pins, index);
  changed = pv_document_copy (document);
  pv_document_set_pins (changed, pins);
  return changed;
}

/* In the nodes themselves: a pin that cleared everything would also clear what is pasted later. */
PvDocument *
pv_assign_clear_all (const PvStudy *study)
{
  g_autoptr (PvDraft) draft = pv_draft_new (study->document->graph);
  PvDocument *document = pv_document_copy (study->document);

  for (guint i = 0; i < draft->base->n_nodes; i++)
    if (draft->base->nodes[i]->device[0])
      pv_draft_touch (draft, draft->base->nodes[i]->name)->device = g_intern_static_string ("");
  pv_document_take_graph (document, pv_draft_finish (draft, NULL));
  g_clear_pointer (&document->pins, pv_pins_unref);
  pv_settings_set (&document->settings, PV_SETTING_PARAMETER_SERVERS, 0);
  return document;
}

/* What cannot be read stays as it is. */
static const char *
respell (const char *request)
{
  PvDeviceSpec spec;

  if (request[0] == '\0' || !pv_device_spec_parse_stored (request, &spec))
    return request;
  return pv_device_spec_to_string (&spec);
}

static int
compare_strings (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

GPtrArray *
pv_assign_list_requests (const PvStudy *study)
{
  g_autofree const char **requests = pv_requests_new (study->graph, study->document->pins);
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  GPtrArray *distinct = g_ptr_array_new ();

  for (guint i = 0; i < study->graph->n_nodes; i++)
    {
      const char *respelt;

      if (requests[i][0] == '\0' || !g_hash_table_add (seen, (gpointer) requests[i]))
        continue;
      respelt = respell (requests[i]);
      if (!g_ptr_array_find (distinct, respelt, NULL))
        g_ptr_array_add (distinct, (gpointer) respelt);
    }
  g_ptr_array_sort (distinct, compare_strings);
  return distinct;
}

/* Pins that ask for it are changed, and so are the nodes' own strings. A request that only a file and a pin
 * together made has neither, and gets pins of its own. */
PvDocument *
pv_assign_replace (const PvStudy *study, const char *request, const char *spec)
{
  g_autoptr (PvDraft) draft = pv_draft_new (study->document->graph);
  g_autoptr (GArray) pins = pv_pins_dup_array (study->document->pins);
  g_autofree const char **before = pv_requests_new (draft->base, study->document->pins);
  g_autofree const char **after = NULL;
  PvDocument *document = pv_document_copy (study->document);

  for (guint i = 0; i < pins->len; i++)
    if (g_str_equal (g_array_index (pins, PvPin, i).spec, request))
      g_array_index (pins, PvPin, i).spec = spec;
  for (guint i = 0; i < draft->base->n_nodes; i++)
    if (g_str_equal (respell (draft->base->nodes[i]->device), request))
      pv_draft_touch (draft, draft->base->nodes[i]->name)->device = g_intern_string (spec);
  pv_document_take_graph (document, pv_draft_finish (draft, NULL));
  pv_document_set_pins (document, pins);

  after = pv_requests_new (document->graph, document->pins);
  for (guint i = 0; i < document->graph->n_nodes; i++)
    {
      const char *old = respell (before[i]);
      const char *wanted = g_str_equal (old, request) ? spec : old;
      PvPin clearing = { .scope = document->graph->nodes[i]->name, .spec = "", .node_only = TRUE };
      PvPin setting = { .scope = document->graph->nodes[i]->name, .spec = wanted, .node_only = TRUE };

      if (g_str_equal (respell (after[i]), wanted))
        continue;
      g_array_append_val (pins, clearing);
      if (wanted[0] != '\0')
        g_array_append_val (pins, setting);
    }
  pv_document_set_pins (document, pins);
  return document;
}
