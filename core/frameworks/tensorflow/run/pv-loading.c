#include "core/frameworks/tensorflow/run/pv-loading.h"

#include "core/frameworks/tensorflow/files/pv-model.h"
#include "core/frameworks/tensorflow/files/pv-tf-schema.h"
#include "core/frameworks/tensorflow/files/pv-tf-source.h"

#define INIT_OP_KEY "__saved_model_init_op"

/* The value that the map in the field @number of @message has under @key; empty if there is none. */
static PvWire
look_up (PvWire message, guint number, const char *key)
{
  PV_FOR_EACH_FIELD (entry, message, number)
    if (pv_wire_is_text (pv_wire_get (entry.payload, PV_ENTRY_KEY), key))
      return pv_wire_get (entry.payload, PV_ENTRY_VALUE);
  return pv_wire_from_data (NULL, 0);
}

static void
add_asset (PvLoading *self, PvWire asset, const char *folder)
{
  g_autofree char *file = pv_wire_dup_text (pv_wire_get (asset, PV_ASSET_FILE));
  char *tensor = pv_wire_dup_text (pv_wire_get (pv_wire_get (asset, PV_ASSET_TENSOR), PV_TENSOR_INFO_NAME));

  g_hash_table_insert (self->assets, tensor, g_build_filename (folder, "assets", file, NULL));
}

/* TensorFlow 1 lists the assets in a collection. */
static void
read_meta_graph (PvLoading *self, PvWire meta_graph, const char *folder)
{
  PvWire init_op =
      look_up (look_up (meta_graph, PV_META_SIGNATURE, INIT_OP_KEY), PV_SIGNATURE_OUTPUT, INIT_OP_KEY);
  PvWire collected =
      pv_wire_get (look_up (meta_graph, PV_META_COLLECTION, "saved_model_assets"), PV_COLLECTION_MESSAGES);

  if (pv_wire_get_size (init_op) > 0)
    self->init_op = pv_wire_dup_text (pv_wire_get (init_op, PV_TENSOR_INFO_NAME));
  PV_FOR_EACH_FIELD (asset, meta_graph, PV_META_ASSET)
    add_asset (self, asset.payload, folder);
  PV_FOR_EACH_FIELD (wrapper, collected, PV_MESSAGES_ITEM)
    add_asset (self, pv_wire_get (wrapper.payload, PV_ANY_CONTENT), folder);
}

PvLoading
pv_loading_read (const PvSource *source)
{
  PvLoading self = { .assets = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free) };
  g_autofree char *folder = pv_source_is_saved_model (source) ? pv_saved_model_dup_folder (source) : NULL;
  g_autoptr (PvModel) model = NULL;
  const PvModelGraph *graph = NULL;

  if (folder && source->content)
    model = pv_model_parse (source->content, pv_source_get_tf_format (source), NULL, NULL, NULL);
  if (model)
    graph = pv_model_find_graph (model, source->graph_name, NULL);
  if (graph)
    read_meta_graph (&self, graph->meta_graph, folder);
  return self;
}

void
pv_loading_clear (PvLoading *self)
{
  g_clear_pointer (&self->init_op, g_free);
  g_clear_pointer (&self->assets, g_hash_table_unref);
}
