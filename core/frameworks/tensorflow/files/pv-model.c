#include "core/frameworks/tensorflow/files/pv-model.h"

#include <string.h>

#include "core/frameworks/tensorflow/files/pv-events.h"
#include "core/frameworks/tensorflow/files/pv-tf-schema.h"

#define USUAL_TAG "serve"

static void
clear_graph (gpointer data)
{
  g_free (((PvModelGraph *) data)->name);
}

static int
compare_strings (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

/* Takes @tags, and gives them in order. */
static char *
join_tags (GStrv tags)
{
  g_auto (GStrv) owned = tags;

  for (guint i = 0; tags[i]; i++)
    g_strstrip (tags[i]);
  qsort (tags, g_strv_length (tags), sizeof *tags, compare_strings);
  return g_strjoinv (",", owned);
}

static char *
dup_tags (PvWire meta_graph)
{
  g_autoptr (GStrvBuilder) tags = g_strv_builder_new ();
  PvWire info = pv_wire_get (meta_graph, PV_META_INFO);

  PV_FOR_EACH_FIELD (field, info, PV_META_INFO_TAG)
    {
      g_autofree char *tag = pv_wire_dup_text (field.payload);

      g_strv_builder_add (tags, tag);
    }
  return join_tags (g_strv_builder_end (tags));
}

/* Takes @name. A graph of the same name gives way, as an older one does in TensorBoard. */
static void
add_graph (PvModel *self, char *name, PvProto *proto, PvWire graph_def, PvWire meta_graph)
{
  PvModelGraph graph = { .name = name, .proto = proto, .graph_def = graph_def, .meta_graph = meta_graph };

  for (guint i = self->graphs->len; i-- > 0;)
    if (g_str_equal (g_array_index (self->graphs, PvModelGraph, i).name, name))
      g_array_remove_index (self->graphs, i);
  g_array_append_val (self->graphs, graph);
}

static void
add_traces (PvModel *self, PvProto *proto, const char *name)
{
  PvWire run = pv_proto_get_wire (proto);
  guint count = 0;

  PV_FOR_EACH_FIELD (trace, run, PV_RUN_FUNCTION_GRAPHS)
    add_graph (self, g_strdup_printf ("%s:%u", name, ++count), proto,
               pv_wire_get (trace.payload, PV_FUNCTION_GRAPHS_ORIGINAL), (PvWire){ 0 });
}

static gboolean
add_message (PvModel *self, GBytes *content, PvTfFormat kind, const char *name, PvProgressSink *progress,
             GError **error)
{
  static const PvProtoField *const messages[] = { [PV_TF_GRAPHDEF] = pv_tf_graph_def,
                                                  [PV_TF_META_GRAPH] = pv_tf_meta_graph,
                                                  [PV_TF_SAVED_MODEL] = pv_tf_saved_model,
                                                  [PV_TF_RUN_METADATA] = pv_tf_run_metadata };
  PvProto *proto = pv_proto_parse (content, messages[kind], pv_tf_attr_entry, progress, error);
  PvWire wire;

  if (!proto)
    return FALSE;
  g_ptr_array_add (self->protos, proto);
  wire = pv_proto_get_wire (proto);
  if (kind == PV_TF_GRAPHDEF)
    add_graph (self, g_strdup (name), proto, wire, (PvWire){ 0 });
  else if (kind == PV_TF_META_GRAPH)
    add_graph (self, g_strdup (name), proto, pv_wire_get (wire, PV_META_GRAPH), wire);
  else if (kind == PV_TF_RUN_METADATA)
    add_traces (self, proto, name);
  else
    PV_FOR_EACH_FIELD (meta, wire, PV_SAVED_MODEL_GRAPH)
      add_graph (self, dup_tags (meta.payload), proto, pv_wire_get (meta.payload, PV_META_GRAPH),
                 meta.payload);
  return TRUE;
}

static gboolean
add_events (PvModel *self, GBytes *content, PvProgressSink *progress, GError **error)
{
  g_autoptr (GArray) enclosures = pv_events_read (content, error);

  if (!enclosures)
    return FALSE;
  for (guint i = 0; i < enclosures->len; i++)
    {
      const PvEnclosure *enclosure = &g_array_index (enclosures, PvEnclosure, i);

      if (!add_message (self, enclosure->content, enclosure->kind, enclosure->name, progress, error))
        {
          g_prefix_error (error, _ ("in the record at byte %zu: "), enclosure->offset);
          return FALSE;
        }
    }
  return TRUE;
}

/* The one for serving; else the largest, since the others are mostly its parts or its set-up. */
static int
compare_graphs (gconstpointer a, gconstpointer b)
{
  const PvModelGraph *x = a, *y = b;
  int by_use = g_str_equal (y->name, USUAL_TAG) - g_str_equal (x->name, USUAL_TAG);

  return by_use ? by_use : PV_COMPARE (pv_wire_get_size (y->graph_def), pv_wire_get_size (x->graph_def));
}

PvModel *
pv_model_parse (GBytes *content, PvTfFormat kind, GPtrArray *notes, PvProgressSink *progress, GError **error)
{
  g_autoptr (PvModel) self = g_new (PvModel, 1);
  gboolean is_read;

  *self = (PvModel){ g_array_new (FALSE, FALSE, sizeof (PvModelGraph)),
                     g_ptr_array_new_with_free_func ((GDestroyNotify) pv_proto_free) };
  g_array_set_clear_func (self->graphs, clear_graph);
  if (kind == PV_TF_EVENTS)
    is_read = add_events (self, content, progress, error);
  else
    is_read = add_message (self, content, kind, "graph", progress, error);
  if (!is_read)
    return NULL;

  g_array_sort (self->graphs, compare_graphs);
  for (guint i = 0; notes && i < self->protos->len; i++)
    g_ptr_array_extend (notes, ((PvProto *) self->protos->pdata[i])->notes,
                        (GCopyFunc) (void (*) (void)) g_strdup, NULL);
  return g_steal_pointer (&self);
}

void
pv_model_free (PvModel *self)
{
  g_array_unref (self->graphs);
  g_ptr_array_unref (self->protos);
  g_free (self);
}

GStrv
pv_model_dup_graph_names (const PvModel *self)
{
  GStrv names = g_new0 (char *, self->graphs->len + 1);

  for (guint i = 0; i < self->graphs->len; i++)
    names[i] = g_strdup (g_array_index (self->graphs, PvModelGraph, i).name);
  return names;
}

const PvModelGraph *
pv_model_find_graph (const PvModel *self, const char *name, GError **error)
{
  g_autofree char *tags = name ? join_tags (g_strsplit (name, ",", -1)) : NULL;
  g_auto (GStrv) names = pv_model_dup_graph_names (self);
  g_autofree char *list = g_strjoinv ("', '", names);

  for (guint i = 0; names[i]; i++)
    if (!name || g_str_equal (names[i], name) || g_str_equal (names[i], tags))
      return &g_array_index (self->graphs, PvModelGraph, i);
  if (names[0])
    g_set_error (error, PV_ERROR, PV_ERROR_USAGE, _ ("it has no graph '%s', only '%s'"), name, list);
  else
    g_set_error (
        error, PV_ERROR, PV_ERROR_FILE,
        _ ("it holds no graph. TensorFlow 2 writes one for TensorBoard only with tf.summary.graph() or tf.summary.trace_export()"));
  return NULL;
}

/* The wire has them in any order. Takes @object. */
static json_t *
sort_members (json_t *object)
{
  g_autoptr (json_t) unsorted = object;
  g_autoptr (GPtrArray) keys = g_ptr_array_new ();
  json_t *sorted = json_object (), *member;
  const char *key;

  json_object_foreach (unsorted, key, member)
    g_ptr_array_add (keys, (gpointer) key);
  g_ptr_array_sort (keys, compare_strings);
  for (guint i = 0; i < keys->len; i++)
    json_object_set (sorted, keys->pdata[i], json_object_get (unsorted, keys->pdata[i]));
  return sorted;
}

/* A sparse or a composite tensor has no one name, and is left out. */
static json_t *
read_tensors (PvWire signature, guint number)
{
  json_t *tensors = json_object ();

  PV_FOR_EACH_FIELD (entry, signature, number)
    {
      g_autofree char *key = pv_wire_dup_text (pv_wire_get (entry.payload, PV_ENTRY_KEY));
      g_autofree char *tensor =
          pv_wire_dup_text (pv_wire_get (pv_wire_get (entry.payload, PV_ENTRY_VALUE), PV_TENSOR_INFO_NAME));

      if (tensor[0])
        json_object_set_new (tensors, key, json_string (tensor));
    }
  return sort_members (tensors);
}

json_t *
pv_model_graph_dup_signatures (const PvModelGraph *self)
{
  json_t *signatures = json_object ();

  PV_FOR_EACH_FIELD (entry, self->meta_graph, PV_META_SIGNATURE)
    {
      g_autofree char *name = pv_wire_dup_text (pv_wire_get (entry.payload, PV_ENTRY_KEY));
      PvWire signature = pv_wire_get (entry.payload, PV_ENTRY_VALUE);

      /* Such as __saved_model_init_op, which is for the loader. */
      if (!g_str_has_prefix (name, "__"))
        json_object_set_new (signatures, name,
                             json_pack ("{s:o, s:o}", "inputs", read_tensors (signature, PV_SIGNATURE_INPUT),
                                        "outputs", read_tensors (signature, PV_SIGNATURE_OUTPUT)));
    }
  return sort_members (signatures);
}
