#include "core/jobs/pv-layer-table.h"

#include <stdlib.h>

#include "core/base/pv-file.h"
#include "core/device/pv-machine-edit.h"
#include "core/formats/pv-json.h"
#include "core/layers/pv-layer-runs.h"

#define FORMAT "placeviz-plan"
#define VERSION 1

gboolean
pv_layer_table_suits (const PvStudy *study)
{
  return study->framework == pv_framework_get_default () && study->graph->n_nodes > 0;
}

/* The ops that ask for another device than their layer has, and get it. */
static guint
count_strays (const PvLayerMap *layers, const PvPlacement *placement, const guint *devices)
{
  guint n_strays = 0;

  for (guint node = 0; node < layers->typing->graph->n_nodes; node++)
    {
      guint link = pv_layer_map_get_link_of (layers, node);
      const PvDevice *device = pv_placement_get_device (placement, node);

      if (link == PV_NONE || !device || !layers->is_named[node] || layers->follows[node]
          || placement->devices[node] == devices[link])
        continue;
      if (placement->requests[node][0] && pv_device_is_named (device, placement->requests[node]))
        n_strays++;
    }
  return n_strays;
}

static void
note_strays (guint n_strays, GPtrArray *notes)
{
  if (n_strays > 0)
    g_ptr_array_add (
        notes,
        g_strdup_printf (
            ngettext (
                "%u node is pinned apart from its layer. A plan has only whole layers, so it leaves that out.",
                "%u nodes are pinned apart from their layers. A plan has only whole layers, so it leaves that out.",
                n_strays),
            n_strays));
}

static void
add_row (json_t *table, const char *name, const PvDevice *device)
{
  g_autofree char *valid = g_utf8_make_valid (name, -1);

  json_object_set_new (table, valid, json_string (device->label));
}

/* A single op needs no row, since it goes where its inputs are. */
static void
fill_tables (const PvStudy *study, json_t *with_weights, json_t *others, GPtrArray *notes)
{
  const PvLayerMap *layers = pv_study_get_layers (study);
  const PvPlacement *placement = pv_placement_get_original (study->placement);
  g_autofree guint *devices = pv_layer_map_dup_devices (layers, placement);
  g_autoptr (GPtrArray) owners = pv_layer_map_dup_owner_names (layers);

  for (guint link = 0; link < layers->n_links; link++)
    if (owners->pdata[link])
      add_row (with_weights, owners->pdata[link], &study->machine->devices[devices[link]]);
  for (guint link = 0; link < layers->n_links; link++)
    {
      const PvLayer *layer = pv_layer_map_get_link (layers, link);

      if (!owners->pdata[link] && !layer->is_op && !json_object_get (with_weights, layer->title))
        add_row (others, layer->title, &study->machine->devices[devices[link]]);
    }
  note_strays (count_strays (layers, placement, devices), notes);
}

static gboolean
check_study (const PvStudy *study, GError **error)
{
  if (!pv_layer_table_suits (study))
    return pv_fail (error, PV_ERROR_USAGE, _ ("a plan is for Keras, and so needs a graph of TensorFlow's"));
  if (study->machine->has_several_tasks)
    return pv_fail (error, PV_ERROR_USAGE,
                    _ ("a plan is for one process, but the machine has several tasks"));
  if (study->placement->errors->len > 0)
    return pv_fail (error, PV_ERROR_RUN, _ ("there can be no plan, since not every node has been placed"));
  return TRUE;
}

static json_t *
to_json (const PvStudy *study, GPtrArray *notes, GError **error)
{
  g_autoptr (json_t) json =
      json_pack ("{s:s, s:i, s:{}, s:{}}", "format", FORMAT, "version", VERSION, "layers", "others");

  if (!check_study (study, error))
    return NULL;
  fill_tables (study, json_object_get (json, "layers"), json_object_get (json, "others"), notes);
  if (json_object_size (json_object_get (json, "layers")) > 0)
    return g_steal_pointer (&json);

  g_set_error (error, PV_ERROR, PV_ERROR_USAGE,
               _ ("a plan is for the layers of a Keras model, but no layer of this step has weights"));
  return NULL;
}

gboolean
pv_layer_table_write (const PvStudy *study, const char *path, GPtrArray *notes, GError **error)
{
  g_autoptr (json_t) json = NULL;
  g_autoptr (GBytes) text = NULL;
  g_autofree char *shown = NULL;

  g_return_val_if_fail (study != NULL && path != NULL && notes != NULL, FALSE);

  if (!pv_read_files_check_output (study->document->read_files, path, PV_CONTENT_OTHER, error))
    return FALSE;
  json = to_json (study, notes, error);
  if (!json)
    return FALSE;
  text = pv_json_print (json, NULL);
  if (!pv_file_write (path, text, error))
    return FALSE;

  shown = g_filename_display_name (path);
  g_ptr_array_insert (notes, 0,
                      g_strdup_printf (_ ("Wrote %s, which placeviz.load_plan() reads in Python."), shown));
  return TRUE;
}

/* A JSON string is a Python one too. */
static void
append_table (GString *code, const char *name, json_t *table)
{
  const char *layer;
  json_t *device;

  g_string_append_printf (code, "    %s={\n", name);
  json_object_foreach (table, layer, device)
    {
      g_autoptr (json_t) key = json_string (layer);
      char *quoted = json_dumps (key, JSON_ENCODE_ANY);

      g_string_append_printf (code, "        %s: \"%s\",\n", quoted, json_string_value (device));
      free (quoted);
    }
  g_string_append (code, "    },\n");
}

char *
pv_layer_table_dup_python (const PvStudy *study, GPtrArray *notes, GError **error)
{
  g_autoptr (json_t) json = to_json (study, notes, error);
  GString *code;

  if (!json)
    return NULL;
  code = g_string_new ("import placeviz\n\nplan = placeviz.Plan(\n");
  append_table (code, "layers", json_object_get (json, "layers"));
  append_table (code, "others", json_object_get (json, "others"));
  g_string_append (code, ")\nmodel = plan.apply(model)  # or pass a function that builds the model\n");
  return g_string_free (code, FALSE);
}
