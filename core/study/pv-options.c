#include "core/study/pv-options.h"

#include <string.h>

#include "core/base/pv-file.h"
#include "core/base/pv-text.h"
#include "core/device/pv-machine-builder.h"
#include "core/device/pv-machine-edit.h"
#include "core/formats/pv-calibration-json.h"
#include "core/formats/pv-machine-json.h"
#include "core/formats/pv-npy.h"
#include "core/graph/pv-scope-index.h"
#include "core/run/pv-hardware.h"
#include "core/study/pv-assign.h"
#include "core/study/pv-inputs.h"
#include "core/study/pv-open-inputs.h"

#define CLUSTER_VARIABLE "TF_CONFIG"
#define MAX_DEVICES_LISTED 8
#define MAX_STRAYS_NOTED 8

PvOptions
pv_options_copy (const PvOptions *self)
{
  PvOptions copy = *self;

  copy.model = g_strdup (self->model);
  copy.graph = g_strdup (self->graph);
  copy.signature = g_strdup (self->signature);
  copy.observed = g_strdup (self->observed);
  copy.machine = g_strdup (self->machine);
  copy.visible = g_strdupv (self->visible);
  copy.profiles = g_strdupv (self->profiles);
  copy.pins = g_strdupv (self->pins);
  copy.fetches = g_strdupv (self->fetches);
  copy.feeds = g_strdupv (self->feeds);
  copy.batch = g_strdup (self->batch);
  copy.shapes = g_strdupv (self->shapes);
  copy.placer = g_strdup (self->placer);
  copy.seed = g_strdup (self->seed);
  copy.effort = g_strdup (self->effort);
  copy.max_pins = g_strdup (self->max_pins);
  for (guint i = 0; i < PV_MAX_SETTINGS; i++)
    copy.settings[i].text = g_strdup (self->settings[i].text);
  return copy;
}

void
pv_options_clear (PvOptions *self)
{
  g_free (self->model);
  g_free (self->graph);
  g_free (self->signature);
  g_free (self->observed);
  g_free (self->machine);
  g_strfreev (self->visible);
  g_strfreev (self->profiles);
  g_strfreev (self->pins);
  g_strfreev (self->fetches);
  g_strfreev (self->feeds);
  g_free (self->batch);
  g_strfreev (self->shapes);
  g_free (self->placer);
  g_free (self->seed);
  g_free (self->effort);
  g_free (self->max_pins);
  for (guint i = 0; i < PV_MAX_SETTINGS; i++)
    g_free (self->settings[i].text);
}

static gboolean
is_auto (const char *machine)
{
  return !machine || g_ascii_strcasecmp (machine, "auto") == 0;
}

static PvMachine *
parse_cluster (const char *text, GPtrArray *notes, GError **error)
{
  g_autoptr (GBytes) content = text ? g_bytes_new_static (text, strlen (text)) : NULL;

  if (!content)
    g_set_error (error, PV_ERROR, PV_ERROR_USAGE, _ ("the variable %s is not set"), CLUSTER_VARIABLE);
  return content ? pv_machine_parse_json (content, pv_hardware_discover, notes, error) : NULL;
}

PvMachine *
pv_open_machine (const char *value, const PvDocument *document, const PvTyping *typing, GPtrArray *notes,
                 GError **error)
{
  PvDiscoverFunc discover = pv_hardware_discover;
  g_autofree const char **requests =
      is_auto (value) ? pv_document_dup_requests (document, typing, document->pins) : NULL;

  if (requests)
    return pv_machine_new_auto (discover, requests, typing->graph->n_nodes, error);
  if (value[0] == '{' || g_ascii_strcasecmp (value, CLUSTER_VARIABLE) == 0)
    return parse_cluster (value[0] == '{' ? value : g_getenv (CLUSTER_VARIABLE), notes, error);
  if (pv_file_has_extension (value, ".json"))
    return pv_machine_read (value, discover, notes, error);
  return g_ascii_strcasecmp (value, "local") == 0 ? pv_machine_new_local (discover, error)
                                                  : pv_machine_new_from_list (discover, value, error);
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

void
pv_pins_note_strays (const PvPins *pins, const PvGraph *graph, GPtrArray *notes)
{
  g_autoptr (PvScopeIndex) scopes = pv_pins_get_n_pins (pins) > 0 ? pv_scope_index_new (graph) : NULL;

  for (guint i = 0, n_noted = 0; i < pv_pins_get_n_pins (pins) && n_noted < MAX_STRAYS_NOTED; i++)
    if (!pv_scope_index_has (scopes, pv_pins_get_pin (pins, i)->scope))
      {
        g_ptr_array_add (notes, g_strdup_printf (_ ("The pin on '%s' matches no node."),
                                                 pv_pins_get_pin (pins, i)->scope));
        n_noted++;
      }
}

/* Of the pins from @first on, which were typed. */
static void
note_pins (const PvStudy *study, guint first, GPtrArray *notes)
{
  g_autoptr (GArray) array = g_array_remove_range (pv_pins_dup_array (study->document->pins), 0, first);
  g_autoptr (PvPins) typed = pv_pins_new_from_array (array);

  pv_pins_note_strays (typed, study->graph, notes);
  if (array->len > 0)
    pv_assign_note_twins (study, array, notes);
  for (guint i = 0; i < MIN (array->len, MAX_STRAYS_NOTED); i++)
    {
      g_autofree char *sharing =
          pv_study_dup_shared_function_note (study, g_array_index (array, PvPin, i).scope);

      if (sharing)
        g_ptr_array_add (notes, g_strdup_printf ("%s: %s", g_array_index (array, PvPin, i).scope, sharing));
    }
}

static gboolean
apply_pins (PvDocument *document, GStrv typed, GError **error)
{
  g_autoptr (GArray) pins = pv_pins_dup_array (document->pins);

  for (guint i = 0; typed && typed[i]; i++)
    {
      const char *equals = strrchr (typed[i], '=');
      g_autofree char *scope = equals ? g_strndup (typed[i], (gsize) (equals - typed[i])) : NULL;
      PvPin pin;

      if (!equals)
        return pv_fail (error, PV_ERROR_USAGE, _ ("--pin takes SCOPE=SPEC, such as layer1=GPU:0, not '%s'"),
                        typed[i]);
      if (!pv_pin_init (&pin, scope, equals + 1, error))
        {
          g_prefix_error (error, "--pin: ");
          return FALSE;
        }

      g_array_append_val (pins, pin);
    }
  pv_document_set_pins (document, pins);
  return TRUE;
}

/* What the tensors of options are named by: the graph, and then the keys of a signature. */
typedef struct
{
  const PvTyping *typing;
  const PvSource *source;
  const char *signature;
} Names;

static gboolean
apply_signature (PvDocument *document, const char *signature, GError **error)
{
  GPtrArray *outputs = pv_source_dup_outputs (document->source, signature);
  g_autoptr (GPtrArray) known = g_ptr_array_new ();
  g_autofree char *list = NULL;
  const char *name;
  json_t *unused;

  if (outputs)
    pv_document_take_targets (document, outputs);
  if (outputs || !signature)
    return TRUE;
  json_object_foreach (document->source ? document->source->signatures : NULL, name, unused)
    g_ptr_array_add (known, (gpointer) name);
  list = pv_text_list (known, known->len);
  return pv_fail (error, PV_ERROR_USAGE, _ ("--signature: there is no '%s'; the graph has %s"), signature,
                  known->len > 0 ? list : _ ("none"));
}

/* Splits TENSOR=PATH, and gives the tensor's name in full. @path is NULL if there is none. */
static char *
parse_tensor_option (const Names *names, const char *option, const char *typed, const char **path,
                     GError **error)
{
  const PvTyping *typing = names->typing;
  g_autofree char *key = g_strndup (typed, strcspn (typed, "="));
  const char *meant = pv_source_look_up (names->source, names->signature,
                                         g_str_equal (option, "--fetch") ? "outputs" : "inputs", key);
  const char *name = meant && pv_graph_find (typing->graph, key) == PV_NONE ? meant : key;
  PvEndpoint tensor;

  *path = strchr (typed, '=') ? strchr (typed, '=') + 1 : NULL;
  if (pv_typing_find_tensor (typing, name, &tensor, error))
    {
      if (!*path || (tensor.port != PV_CONTROL && **path))
        return pv_graph_dup_tensor_name (typing->graph, tensor);
      g_set_error (error, PV_ERROR, PV_ERROR_USAGE,
                   **path ? _ ("'%s' has no output") : _ ("nothing follows the '=' after '%s'"), name);
    }
  g_prefix_error (error, "%s: ", option);
  return NULL;
}

static gboolean
apply_fetches (PvDocument *document, const Names *names, GStrv typed, GError **error)
{
  if (typed)
    pv_document_take_targets (document, g_ptr_array_new_with_free_func (g_free));

  for (guint i = 0; typed && typed[i]; i++)
    {
      const char *path;
      char *name = parse_tensor_option (names, "--fetch", typed[i], &path, error);

      if (!name)
        return FALSE;
      g_ptr_array_add (document->targets, name);
    }
  return TRUE;
}

static gboolean
apply_feeds (PvDocument *document, const Names *names, GStrv typed, GError **error)
{
  for (guint i = 0; typed && typed[i]; i++)
    {
      const char *path;
      g_autofree char *name = parse_tensor_option (names, "--feed", typed[i], &path, error);
      g_autoptr (PvTensor) tensor = name && path ? pv_npy_read (path, error) : NULL;

      if (name && !path)
        return pv_fail (error, PV_ERROR_USAGE, _ ("--feed takes NAME=FILE.npy, not '%s'"), typed[i]);
      if (!tensor)
        return FALSE;
      pv_document_set_feed (document, name, &(PvFeedSpec){ .kind = PV_FEED_VALUES, .values = tensor });
    }
  return TRUE;
}

static gboolean
apply_shape (PvDocument *document, const Names *names, const char *typed, GError **error)
{
  const char *text;
  g_autofree char *name = parse_tensor_option (names, "--shape", typed, &text, error);
  PvEndpoint tensor;
  PvShape shape;

  if (!name)
    return FALSE;
  if (!text)
    return pv_fail (error, PV_ERROR_USAGE, _ ("--shape takes NAME=SHAPE, such as ids=32,128, not '%s'"),
                    typed);
  if (!pv_typing_find_tensor (names->typing, name, &tensor, error)
      || !pv_input_parse_shape (names->typing, tensor, text, &shape, error))
    {
      g_prefix_error (error, "--shape: ");
      return FALSE;
    }
  pv_document_set_shape (document, name, &shape);
  return TRUE;
}

static gboolean
apply_sizes (PvDocument *document, const Names *names, const PvOptions *options, GError **error)
{
  if (options->batch && !pv_batch_parse (options->batch, &document->batch, error))
    {
      g_prefix_error (error, "--batch: ");
      return FALSE;
    }
  for (guint i = 0; options->shapes && options->shapes[i]; i++)
    if (!apply_shape (document, names, options->shapes[i], error))
      return FALSE;
  return TRUE;
}

static gboolean
apply_machine (PvDocument *document, const PvTyping *typing, const PvOptions *options,
               const PvObservation *observation, GPtrArray *notes, GError **error)
{
  gboolean is_stored = document->machine && !options->machine;
  gboolean is_observed = !is_stored && observation && is_auto (options->machine);

  if (is_observed)
    pv_document_take_machine (document,
                              pv_observation_dup_machine (observation, pv_hardware_discover, error));
  else if (!is_stored)
    pv_document_take_machine (document, pv_open_machine (options->machine, document, typing, notes, error));
  g_prefix_error (error, "--machine: ");

  for (guint i = 0; document->machine && options->visible && options->visible[i]; i++)
    {
      pv_document_take_machine (document,
                                pv_machine_parse_visible (document->machine, options->visible[i], error));
      g_prefix_error (error, "--visible %s: ", options->visible[i]);
    }
  for (guint i = 0; document->machine && options->profiles && options->profiles[i]; i++)
    {
      pv_document_take_machine (document,
                                pv_machine_parse_profile (document->machine, options->profiles[i], error));
      g_prefix_error (error, "--profile %s: ", options->profiles[i]);
    }
  if (document->machine && !is_stored && !is_observed && is_auto (options->machine))
    note_planned_devices (document->machine, notes);
  return document->machine != NULL;
}

PvStudy *
pv_options_apply (const PvOptions *options, PvDocument *document, PvTyping *typing,
                  PvObservation *observation, GPtrArray *notes, GError **error)
{
  g_autoptr (PvMeasurements) measurements = pv_calibration_load (notes);
  const char *signature = options->signature ? options->signature
                                             : pv_source_find_signature (document->source, document->targets);
  Names names = { typing, document->source, signature };
  guint n_stored_pins = pv_pins_get_n_pins (document->pins);
  g_autoptr (PvStudy) study = NULL;

  if (!pv_settings_apply_options (&document->settings, options->settings, error)
      || !apply_pins (document, options->pins, error)
      || !apply_signature (document, options->signature, error)
      || !apply_fetches (document, &names, options->fetches, error)
      || !apply_feeds (document, &names, options->feeds, error)
      || !apply_sizes (document, &names, options, error)
      || !apply_machine (document, typing, options, observation, notes, error))
    return NULL;

  study = pv_study_new (document, typing, measurements);
  if (options->batch)
    pv_study_note_unused_batch (study, notes);
  if (options->random_feeds)
    {
      g_autoptr (PvStudy) unfed = g_steal_pointer (&study);
      g_autoptr (PvDocument) fed = pv_study_feed_at_random (unfed, notes);

      study = pv_study_update (unfed, fed);
    }
  note_pins (study, n_stored_pins, notes);
  study->framework->placing.add_cautions (study, notes);
  return observation ? pv_study_with_observation (study, observation) : g_steal_pointer (&study);
}
