#include "core/study/pv-options.h"

#include <string.h>

#include "core/base/pv-text.h"
#include "core/formats/pv-calibration-json.h"
#include "core/formats/pv-npy.h"
#include "core/graph/pv-scope-index.h"
#include "core/layers/pv-layer-pins.h"
#include "core/study/pv-assign.h"
#include "core/study/pv-dims.h"
#include "core/study/pv-inputs.h"
#include "core/study/pv-open-inputs.h"
#include "core/study/pv-options-machine.h"

#define MAX_STRAYS_NOTED 8

PvOptions
pv_options_copy (const PvOptions *self)
{
  PvOptions copy = *self;

  copy.model = g_strdup (self->model);
  copy.python = g_strdup (self->python);
  copy.graph = g_strdup (self->graph);
  copy.signature = g_strdup (self->signature);
  copy.observed = g_strdup (self->observed);
  copy.machine = g_strdup (self->machine);
  copy.visible = g_strdupv (self->visible);
  copy.profiles = g_strdupv (self->profiles);
  copy.pins = g_strdupv (self->pins);
  copy.layers = g_strdupv (self->layers);
  copy.fetches = g_strdupv (self->fetches);
  copy.feeds = g_strdupv (self->feeds);
  copy.batch = g_strdup (self->batch);
  copy.shapes = g_strdupv (self->shapes);
  copy.dims = g_strdupv (self->dims);
  copy.placer = g_strdup (self->placer);
  copy.seed = g_strdup (self->seed);
  copy.effort = g_strdup (self->effort);
  copy.max_pins = g_strdup (self->max_pins);
  copy.use = g_strdup (self->use);
  for (guint i = 0; i < PV_MAX_SETTINGS; i++)
    copy.settings[i].text = g_strdup (self->settings[i].text);
  return copy;
}

void
pv_options_clear (PvOptions *self)
{
  g_free (self->model);
  g_free (self->python);
  g_free (self->graph);
  g_free (self->signature);
  g_free (self->observed);
  g_free (self->machine);
  g_strfreev (self->visible);
  g_strfreev (self->profiles);
  g_strfreev (self->pins);
  g_strfreev (self->layers);
  g_strfreev (self->fetches);
  g_strfreev (self->feeds);
  g_free (self->batch);
  g_strfreev (self->shapes);
  g_strfreev (self->dims);
  g_free (self->placer);
  g_free (self->seed);
  g_free (self->effort);
  g_free (self->max_pins);
  g_free (self->use);
  for (guint i = 0; i < PV_MAX_SETTINGS; i++)
    g_free (self->settings[i].text);
}

void
pv_pins_note_strays (const PvPins *pins, const PvGraph *graph, GPtrArray *notes)
{
  g_autoptr (PvScopeIndex) scopes = NULL;
  guint n_noted = 0;

  if (pv_pins_get_n_pins (pins) == 0)
    return;

  scopes = pv_scope_index_new (graph);
  for (guint i = 0; i < pv_pins_get_n_pins (pins) && n_noted < MAX_STRAYS_NOTED; i++)
    {
      const char *scope = pv_pins_get_pin (pins, i)->scope;

      if (pv_scope_index_has (scopes, scope))
        continue;
      g_ptr_array_add (notes, g_strdup_printf (_ ("The pin on '%s' matches no node."), scope));
      n_noted++;
    }
}

/* Of the last pins, which were typed. */
static void
note_pins (const PvStudy *study, guint n_typed, GPtrArray *notes)
{
  guint first = pv_pins_get_n_pins (study->document->pins) - n_typed;
  g_autoptr (GArray) array = g_array_remove_range (pv_pins_dup_array (study->document->pins), 0, first);
  g_autoptr (PvPins) typed = pv_pins_new_from_array (array);

  pv_pins_note_strays (typed, study->graph, notes);
  if (array->len > 0)
    pv_assign_note_twins (study, array, notes);
  for (guint i = 0; i < MIN (array->len, MAX_STRAYS_NOTED); i++)
    {
      const char *scope = g_array_index (array, PvPin, i).scope;
      g_autofree char *sharing = pv_study_dup_shared_function_note (study, scope);

      if (sharing)
        g_ptr_array_add (notes, g_strdup_printf ("%s: %s", scope, sharing));
    }
}

static gboolean
apply_pins (PvDocument *document, GStrv typed, GError **error)
{
  g_autoptr (GArray) pins = pv_pins_dup_array (document->pins);

  for (guint i = 0; typed && typed[i]; i++)
    {
      const char *equals = strrchr (typed[i], '=');
      g_autofree char *scope = NULL;
      PvPin pin;

      if (!equals)
        return pv_fail (error, PV_ERROR_USAGE, _ ("--pin takes SCOPE=SPEC, such as layer1=GPU:0, not '%s'"),
                        typed[i]);
      scope = g_strndup (typed[i], (gsize) (equals - typed[i]));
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

static gboolean
apply_layer (const PvOptions *options, PvDocument *document, const PvLayerMap *layers, const char *typed,
             GError **error)
{
  const char *equals = strrchr (typed, '=');
  g_autofree char *pattern = NULL;
  g_autofree guint8 *is_matched = NULL;
  g_autofree const char **requests = NULL;
  g_autoptr (GArray) added = NULL;
  g_autoptr (GArray) pins = NULL;
  gboolean may_stray;
  PvPin pin;

  if (!equals)
    return pv_fail (error, PV_ERROR_USAGE, _ ("it takes PATTERN=SPEC, such as 'b4_*=GPU:1', not '%s'"),
                    typed);
  pattern = g_strstrip (g_strndup (typed, (gsize) (equals - typed)));
  if (!pv_pin_init (&pin, pattern, equals + 1, error))
    return FALSE;
  may_stray = options->keeps_stray_layers && !pv_graph_has_scope (layers->typing->graph, pin.scope);
  is_matched = pv_layer_map_match (layers, pin.scope, may_stray ? NULL : error);
  if (!is_matched && !may_stray)
    return FALSE;

  pins = pv_pins_dup_array (document->pins);
  if (!is_matched)
    {
      pv_document_set_pins (document, g_array_append_val (pins, pin));
      return TRUE;
    }

  requests = pv_requests_new (layers->typing->graph, document->pins);
  added = pv_layer_map_list_pins (layers, is_matched, requests, pin.spec);
  pv_document_set_pins (document, g_array_append_vals (pins, added->data, added->len));
  return TRUE;
}

/* The layers are those of the step, so this follows the options that choose it. */
static gboolean
apply_layers (const PvOptions *options, PvDocument *document, PvTyping *typing, GError **error)
{
  GStrv typed = options->layers;
  g_autoptr (PvLayerMap) layers = typed ? pv_document_dup_layers (document, typing) : NULL;

  for (guint i = 0; typed && typed[i]; i++)
    if (!apply_layer (options, document, layers, typed[i], error))
      {
        g_prefix_error (error, "--layer: ");
        return FALSE;
      }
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
fail_to_find_signature (const PvSource *source, const char *signature, GError **error)
{
  json_t *signatures = source ? source->signatures : NULL;
  g_autoptr (GPtrArray) known = g_ptr_array_new ();
  g_autofree char *list = NULL;
  const char *name;
  json_t *unused;

  json_object_foreach (signatures, name, unused)
    g_ptr_array_add (known, (gpointer) name);
  if (known->len == 0)
    return pv_fail (error, PV_ERROR_USAGE, _ ("--signature: there is no '%s'; the graph has none"),
                    signature);

  list = pv_text_list (known, known->len);
  return pv_fail (error, PV_ERROR_USAGE, _ ("--signature: there is no '%s'; the graph has %s"), signature,
                  list);
}

static gboolean
apply_signature (PvDocument *document, const char *signature, GError **error)
{
  GPtrArray *outputs;

  if (!signature)
    return TRUE;
  outputs = pv_source_dup_outputs (document->source, signature);
  if (!outputs)
    return fail_to_find_signature (document->source, signature, error);
  pv_document_take_targets (document, outputs);
  return TRUE;
}

/* @value, which may be NULL, is what was typed after the name and a '='. */
static gboolean
find_tensor (const PvTyping *typing, const char *name, const char *value, PvEndpoint *tensor, GError **error)
{
  if (!pv_typing_find_tensor (typing, name, tensor, error))
    return FALSE;
  if (!value)
    return TRUE;
  if (value[0] == '\0')
    return pv_fail (error, PV_ERROR_USAGE, _ ("nothing follows the '=' after '%s'"), name);
  if (tensor->port == PV_CONTROL)
    return pv_fail (error, PV_ERROR_USAGE, _ ("'%s' has no output"), name);
  return TRUE;
}

/* Splits TENSOR=VALUE, and gives the tensor's name in full. @value is set to NULL if there is none. */
static char *
parse_tensor_option (const Names *names, const char *option, const char *typed, const char **value,
                     GError **error)
{
  const PvGraph *graph = names->typing->graph;
  const char *side = g_str_equal (option, "--fetch") ? "outputs" : "inputs";
  const char *equals = strchr (typed, '=');
  g_autofree char *key = g_strndup (typed, strcspn (typed, "="));
  const char *name = pv_source_look_up (names->source, names->signature, side, key);
  PvEndpoint tensor;

  if (!name || pv_graph_find (graph, key) != PV_NONE)
    name = key;
  *value = equals ? equals + 1 : NULL;
  if (!find_tensor (names->typing, name, *value, &tensor, error))
    {
      g_prefix_error (error, "%s: ", option);
      return NULL;
    }
  return pv_graph_dup_tensor_name (graph, tensor);
}

static gboolean
apply_fetches (PvDocument *document, const Names *names, GStrv typed, GError **error)
{
  if (!typed)
    return TRUE;

  pv_document_take_targets (document, g_ptr_array_new_with_free_func (g_free));
  for (guint i = 0; typed[i]; i++)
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
      g_autoptr (PvTensor) tensor = NULL;

      if (!name)
        return FALSE;
      if (!path)
        return pv_fail (error, PV_ERROR_USAGE, _ ("--feed takes NAME=FILE.npy, not '%s'"), typed[i]);
      tensor = pv_npy_read (path, error);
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
  for (guint i = 0; options->dims && options->dims[i]; i++)
    if (!pv_document_parse_dim (document, names->typing, options->dims[i], error))
      {
        g_prefix_error (error, "--dim: ");
        return FALSE;
      }
  return TRUE;
}

/* A log may say how the graph was run, which a document or an option then overrules. */
static void
follow_observation (PvDocument *document, const PvObservation *observation)
{
  const PvSetting *setting = pv_settings_find (&document->settings, PV_SETTING_RUNTIME);
  guint runtime;

  if (observation->runtime && !document->was_saved
      && pv_setting_parse_choice (setting, observation->runtime, &runtime, NULL))
    pv_settings_set (&document->settings, PV_SETTING_RUNTIME, runtime);
}

static gboolean
apply_settings (const PvOptions *options, PvDocument *document, GPtrArray *notes, GError **error)
{
  for (guint i = 0; pv_framework_get_any_setting (i); i++)
    if (!pv_settings_apply_option (&document->settings, pv_framework_get_any_setting (i),
                                   options->settings[i], notes, error))
      return FALSE;
  return TRUE;
}

/* All the options that change a document, but for the settings and the machine. */
static gboolean
apply_to_document (const PvOptions *options, PvDocument *document, PvTyping *typing, GError **error)
{
  Names names = { .typing = typing, .source = document->source, .signature = options->signature };

  if (!names.signature)
    names.signature = pv_source_find_signature (document->source, document->targets);

  if (!apply_signature (document, options->signature, error))
    return FALSE;
  if (!apply_fetches (document, &names, options->fetches, error))
    return FALSE;
  if (!apply_feeds (document, &names, options->feeds, error))
    return FALSE;
  if (!apply_sizes (document, &names, options, error))
    return FALSE;
  if (!apply_layers (options, document, typing, error))
    return FALSE;
  return apply_pins (document, options->pins, error);
}

PvStudy *
pv_options_apply (const PvOptions *options, PvDocument *document, PvTyping *typing,
                  PvObservation *observation, GPtrArray *notes, GError **error)
{
  g_autoptr (PvMeasurements) measurements = pv_calibration_load (notes);
  g_autoptr (PvStudy) study = NULL;

  if (observation)
    follow_observation (document, observation);
  if (!apply_settings (options, document, notes, error))
    return NULL;
  if (!apply_to_document (options, document, typing, error))
    return NULL;
  if (!pv_options_apply_machine (options, document, typing, observation, notes, error))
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
  note_pins (study, options->pins ? g_strv_length (options->pins) : 0, notes);
  study->framework->placing.add_cautions (study, notes);
  if (observation)
    return pv_study_with_observation (study, observation);
  return g_steal_pointer (&study);
}
