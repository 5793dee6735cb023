/* Gives a document the machine that --machine, --visible and --profile ask for. */
#include "core/study/pv-options-machine.h"

#include <string.h>

#include "core/base/pv-file.h"
#include "core/base/pv-text.h"
#include "core/device/pv-machine-builder.h"
#include "core/device/pv-machine-edit.h"
#include "core/formats/pv-machine-json.h"
#include "core/run/pv-hardware.h"

#define CLUSTER_VARIABLE "TF_CONFIG"
#define MAX_DEVICES_LISTED 8

static gboolean
is_auto (const char *machine)
{
  return !machine || g_ascii_strcasecmp (machine, "auto") == 0;
}

static PvMachine *
parse_cluster (const char *text, GPtrArray *notes, GError **error)
{
  g_autoptr (GBytes) content = g_bytes_new_static (text, strlen (text));

  return pv_machine_parse_json (content, pv_hardware_discover, notes, error);
}

static PvMachine *
read_cluster_variable (GPtrArray *notes, GError **error)
{
  const char *text = g_getenv (CLUSTER_VARIABLE);

  if (!text)
    {
      g_set_error (error, PV_ERROR, PV_ERROR_USAGE, _ ("the variable %s is not set"), CLUSTER_VARIABLE);
      return NULL;
    }
  return parse_cluster (text, notes, error);
}

static PvMachine *
new_machine_for_requests (const PvDocument *document, const PvTyping *typing, GError **error)
{
  g_autofree const char **requests = pv_document_dup_requests (document, typing, document->pins);

  return pv_machine_new_auto (pv_hardware_discover, requests, typing->graph->n_nodes, error);
}

PvMachine *
pv_open_machine (const char *value, const PvDocument *document, const PvTyping *typing, GPtrArray *notes,
                 GError **error)
{
  if (is_auto (value))
    return new_machine_for_requests (document, typing, error);
  if (value[0] == '{')
    return parse_cluster (value, notes, error);
  if (g_ascii_strcasecmp (value, CLUSTER_VARIABLE) == 0)
    return read_cluster_variable (notes, error);
  if (pv_file_has_extension (value, ".json"))
    return pv_machine_read (value, pv_hardware_discover, notes, error);
  if (g_ascii_strcasecmp (value, "local") == 0)
    return pv_machine_new_local (pv_hardware_discover, error);
  return pv_machine_new_from_list (pv_hardware_discover, value, error);
}

static void
note_planned_devices (const PvMachine *machine, GPtrArray *notes)
{
  g_autoptr (GPtrArray) labels = pv_machine_list_planned (machine);
  g_autofree char *list = pv_text_list (labels, MAX_DEVICES_LISTED);

  if (labels->len > 0)
    g_ptr_array_add (
        notes,
        g_strdup_printf (ngettext ("Added the planned device %s, which this computer lacks.",
                                   "Added the planned devices %s, which this computer lacks.", labels->len),
                         list));
}

static gboolean
apply_visible (PvDocument *document, GStrv typed, GError **error)
{
  for (guint i = 0; typed && typed[i]; i++)
    {
      PvMachine *machine = pv_machine_parse_visible (document->machine, typed[i], error);

      if (!machine)
        {
          g_prefix_error (error, "--visible %s: ", typed[i]);
          return FALSE;
        }
      pv_document_take_machine (document, machine);
    }
  return TRUE;
}

static gboolean
apply_profiles (PvDocument *document, GStrv typed, GError **error)
{
  for (guint i = 0; typed && typed[i]; i++)
    {
      PvMachine *machine = pv_machine_parse_profile (document->machine, typed[i], error);

      if (!machine)
        {
          g_prefix_error (error, "--profile %s: ", typed[i]);
          return FALSE;
        }
      pv_document_take_machine (document, machine);
    }
  return TRUE;
}

gboolean
pv_options_apply_machine (const PvOptions *options, PvDocument *document, const PvTyping *typing,
                          const PvObservation *observation, GPtrArray *notes, GError **error)
{
  gboolean is_stored = document->machine && !options->machine;
  gboolean is_left_open = !is_stored && is_auto (options->machine);

  if (is_left_open && observation)
    pv_document_take_machine (document,
                              pv_observation_dup_machine (observation, pv_hardware_discover, error));
  else if (!is_stored)
    pv_document_take_machine (document, pv_open_machine (options->machine, document, typing, notes, error));
  if (!document->machine)
    {
      g_prefix_error (error, "--machine: ");
      return FALSE;
    }

  if (!apply_visible (document, options->visible, error))
    return FALSE;
  if (!apply_profiles (document, options->profiles, error))
    return FALSE;
  if (is_left_open && !observation)
    note_planned_devices (document->machine, notes);
  return TRUE;
}
