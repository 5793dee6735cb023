#include "core/frameworks/tensorflow/write/pv-tf-write-back.h"

#include "core/base/pv-file.h"
#include "core/base/pv-path.h"
#include "core/document/pv-graph-digest.h"
#include "core/document/pv-source-find.h"
#include "core/frameworks/tensorflow/files/pv-locate.h"
#include "core/frameworks/tensorflow/files/pv-model.h"
#include "core/frameworks/tensorflow/files/pv-saved-variables.h"
#include "core/frameworks/tensorflow/files/pv-splice.h"
#include "core/frameworks/tensorflow/files/pv-tf-schema.h"
#include "core/frameworks/tensorflow/files/pv-tf-source.h"
#include "core/frameworks/tensorflow/place/pv-function-runtime.h"
#include "core/frameworks/tensorflow/write/pv-saved-model-copy.h"
#include "core/proto/pv-proto-print.h"
#include "core/study/pv-open.h"

#define LOAD_OPTION \
  "options=tf.saved_model.LoadOptions(experimental_variable_policy=\"save_variable_devices\")"

typedef struct
{
  const PvStudy *study;
  const char **requests; /* by node */
  GHashTable *bodies;    /* the name of a function to the requests of its body */
  const PvGraph *in_file;
  GArray *objects; /* by Python object: the node of that variable, or PV_NONE */
  const char *path;
  GPtrArray *notes;
} Writer;

static GHashTable *
list_bodies (const PvGraph *graph, const char *const *requests)
{
  GHashTable *bodies = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);

  for (guint node = 0; graph->expansion && node < graph->n_nodes; node++)
    {
      const PvLineage *lineage = pv_graph_get_lineage (graph, node);
      const PvFunctionDef *function = lineage->function;
      const char **body;

      if (!function)
        continue;
      body = g_hash_table_lookup (bodies, function->name);
      if (!body)
        {
          body = g_new0 (const char *, function->body->n_nodes);
          g_hash_table_insert (bodies, (gpointer) function->name, body);
        }
      body[lineage->index] = requests[node];
    }
  return bodies;
}

static const char *
find_device_cb (const char *function, const char *name, gpointer data)
{
  const Writer *self = data;
  const PvGraph *graph = self->study->graph;
  const char *const *requests = self->requests;
  guint node;

  if (function)
    {
      requests = g_hash_table_lookup (self->bodies, function);
      if (!requests)
        return NULL;
      graph = pv_graph_get_function (graph, function)->body;
    }
  node = pv_graph_find (graph, name);
  return node == PV_NONE ? NULL : requests[node];
}

static const char *
find_variable_device_cb (guint object, gpointer data)
{
  const Writer *self = data;
  guint node;

  if (object >= self->objects->len)
    return NULL;
  node = g_array_index (self->objects, guint, object);

  return node == PV_NONE ? NULL : self->requests[node];
}

static void
note_changes (Writer *self, const PvSplicing *splicing)
{
  g_autofree char *shown = g_filename_display_name (self->path);

  g_ptr_array_add (self->notes,
                   g_strdup_printf (ngettext ("Wrote %s, with a new device for %u node.",
                                              "Wrote %s, with new devices for %u nodes.", splicing->n_nodes),
                                    shown, splicing->n_nodes));
  if (splicing->n_variables > 0)
    g_ptr_array_add (
        self->notes,
        g_strdup_printf (
            ngettext (
                "%u variable has a new device, which TensorFlow heeds only if you load the model with %s.",
                "%u variables have new devices, which TensorFlow heeds only if you load the model with %s.",
                splicing->n_variables),
            splicing->n_variables, LOAD_OPTION));
}

static GBytes *
splice (Writer *self, GBytes *content, PvTfFormat format, const char *graph_name, GError **error)
{
  g_autoptr (PvModel) model = pv_model_parse (content, format, NULL, NULL, error);
  const PvModelGraph *graph;
  PvSplicing splicing = {
    .find_node_device = find_device_cb,
    .find_variable_device = find_variable_device_cb,
    .data = self,
  };
  GBytes *spliced;

  if (!model)
    return NULL;
  graph = pv_model_find_graph (model, graph_name, error);
  if (!graph)
    return NULL;
  pv_bind_variable_objects (self->study->typing, self->in_file,
                            pv_wire_get (graph->meta_graph, PV_META_OBJECT_GRAPH), self->objects);
  spliced = pv_splice_devices (content, graph, &splicing);
  note_changes (self, &splicing);
  return spliced;
}

static GBytes *
encode (const PvGraph *graph)
{
  g_autofree const char **devices = g_new (const char *, graph->n_nodes + 1);

  for (guint node = 0; node < graph->n_nodes; node++)
    devices[node] = graph->nodes[node]->device;
  return pv_graphdef_encode (graph, devices);
}

/* But for their devices. A model may have been exported again since its document was saved. */
static gboolean
has_graph (const PvSource *source, const PvGraph *graph)
{
  g_autofree char *digest = NULL;
  g_autoptr (GBytes) of_source = NULL;
  g_autoptr (GBytes) of_document = NULL;

  if (source->graph == graph)
    return TRUE;
  if (pv_source_is_model (source))
    {
      digest = pv_graph_dup_digest (graph);
      return g_str_equal (digest, pv_source_get_digest (source));
    }
  of_source = pv_graphdef_encode (source->graph, NULL);
  of_document = pv_graphdef_encode (graph, NULL);
  return g_bytes_equal (of_source, of_document);
}

static gboolean
wants_text (const char *path)
{
  return pv_file_has_extension (path, ".pbtxt");
}

static gboolean
names_a_graphdef (const char *path)
{
  return wants_text (path) || pv_file_has_extension (path, ".pb");
}

static gboolean
names_a_file (const char *path)
{
  return names_a_graphdef (path) || pv_file_has_extension (path, ".meta");
}

/* A new reference to @content, a GraphDef, as text or as binary, whichever the name asks for. */
static GBytes *
convert (GBytes *content, const char *path, GError **error)
{
  g_autoptr (PvProto) proto = NULL;
  char *text;

  if (wants_text (path) == pv_proto_is_text (pv_wire_from_bytes (content)))
    return g_bytes_ref (content);
  proto = pv_proto_parse (content, pv_tf_graph_def, NULL, NULL, error);
  if (!proto)
    return NULL;
  if (!wants_text (path))
    return g_bytes_ref (proto->wire);
  text = pv_proto_print (pv_proto_get_wire (proto), pv_tf_graph_def);
  return g_bytes_new_take (text, strlen (text));
}

static gboolean
check_exportable (const PvGraph *graph, const char *path, GError **error)
{
  for (guint i = 0; i < graph->n_nodes; i++)
    {
      const PvValue *value = pv_node_get_attr_of_kind (graph->nodes[i], "value", PV_VALUE_OPAQUE);
      const PvOpSet *ops = graph->library.ops;
      gboolean has_given_costs = ops->find_given_costs && ops->find_given_costs (graph->nodes[i]);

      if (pv_graph_get_in_edges (graph, i).n < graph->nodes[i]->n_inputs)
        return pv_node_fail (graph->nodes[i], error, PV_ERROR_USAGE,
                             _ ("an input is not connected, so TensorFlow would refuse the graph"));
      if (has_given_costs || (value && value->length == 0))
        return pv_node_fail (graph->nodes[i], error, PV_ERROR_USAGE,
                             _ ("the file has too little of it for TensorFlow to run"));
    }
  if (graph->n_nodes == 0)
    return pv_fail (error, PV_ERROR_USAGE, _ ("there is no graph to write"));
  if (!names_a_graphdef (path))
    return pv_fail (error, PV_ERROR_USAGE,
                    _ ("this graph can only be written as a GraphDef: end the name in .pb or .pbtxt"));
  return TRUE;
}

/* The graph of a model may give way only to the same graph, or else its weights would be another's. */
static gboolean
check_no_mixture (const Writer *self, PvTfFormat format, GError **error)
{
  gboolean is_of_saved_model = pv_saved_model_is_graph_name (self->path);

  if (!g_file_test (self->path, G_FILE_TEST_EXISTS)
      || !pv_locate_has_checkpoint (self->path, is_of_saved_model ? PV_TF_SAVED_MODEL : PV_TF_META_GRAPH))
    return TRUE;
  if (format == PV_TF_META_GRAPH && !is_of_saved_model
      && pv_source_is_also_at (self->study->document->source, self->path))
    return TRUE;

  g_set_error (error, PV_ERROR, PV_ERROR_USAGE,
               _ ("it is the graph of another model, whose weights lie beside it. Choose another name."));
  pv_file_blame (self->path, error);
  return FALSE;
}

static gboolean
write_file (const Writer *self, GBytes *content, PvTfFormat format, GError **error)
{
  PvReadFiles *read_files = self->study->document->read_files;

  if (!pv_read_files_check_output (read_files, self->path, pv_content_of_format (&pv_tf_formats[format]),
                                   error))
    return FALSE;
  if (!check_no_mixture (self, format, error))
    return FALSE;
  return pv_file_write (self->path, content, error);
}

static gboolean
write_graphdef (const Writer *self, GBytes *graph_def, GError **error)
{
  g_autoptr (GBytes) content = convert (graph_def, self->path, error);

  if (!content)
    return FALSE;
  return write_file (self, content, PV_TF_GRAPHDEF, error);
}

static gboolean
write_anew (Writer *self, GError **error)
{
  const PvGraph *graph = self->study->document->graph;
  g_autoptr (GBytes) plain = NULL;
  g_autoptr (GBytes) content = NULL;

  if (!check_exportable (graph, self->path, error))
    {
      if (self->notes->len == 0)
        return FALSE;

      g_prefix_error (error, _ ("That cannot be written here: "));

      /* The note says why there is no original to copy. */
      g_prefix_error (error, "%s ", (char *) self->notes->pdata[0]);
      return FALSE;
    }
  plain = encode (graph);
  content = splice (self, plain, PV_TF_GRAPHDEF, NULL, error);
  if (!content)
    return FALSE;
  return write_graphdef (self, content, error);
}

static gboolean
restores_variables (const Writer *self)
{
  g_autoptr (GHashTable) keys = pv_find_checkpoint_keys (self->study->typing);

  return g_hash_table_size (keys) > 0;
}

/* @graph_path is that of the copy's graph. */
static void
note_missing_weights (const Writer *self, const PvSource *source, const char *graph_path)
{
  g_autofree char *original = pv_source_dup_checkpoint (source);
  g_autofree char *shown = original ? g_filename_display_name (original) : NULL;

  if (pv_locate_has_checkpoint (graph_path, pv_source_get_tf_format (source)) || !restores_variables (self))
    return;
  if (pv_locate_has_checkpoint (source->path, pv_source_get_tf_format (source)))
    g_ptr_array_add (
        self->notes,
        g_strdup_printf (
            _ ("The copy has no weights of its own. They stay in the checkpoint %s: restore from that, or give the copy its files."),
            shown));
  else
    g_ptr_array_add (
        self->notes,
        g_strdup (_ ("The model restores variables, but no weights came with it, so the copy has none.")));
}

/* The folder that the copy of a SavedModel goes into, or NULL if it is only a file. */
static char *
choose_folder (const PvSource *source, const char *path)
{
  g_autofree char *parent = g_path_get_dirname (path);
  g_autofree char *own_folder = pv_saved_model_dup_folder (source);

  /* A model at the top of a folder of versions would hide them all. */
  if (own_folder && pv_path_is_same (path, source->location))
    return g_steal_pointer (&own_folder);
  if (!names_a_file (path))
    return g_strdup (path);

  /* A graph alone would make a mixture of a model that is there. */
  if (pv_saved_model_is_graph_name (path) && pv_saved_model_is_in (parent))
    return g_steal_pointer (&parent);
  return NULL;
}

static gboolean
write_model_copy (const Writer *self, const PvSource *source, GBytes *content, GError **error)
{
  g_autofree char *folder = pv_source_is_saved_model (source) ? choose_folder (source, self->path) : NULL;
  g_autofree char *graph_path =
      folder ? g_build_filename (folder, "saved_model.pb", NULL) : g_strdup (self->path);
  PvReadFiles *read_files = self->study->document->read_files;
  gboolean is_written;

  if (folder)
    is_written =
        pv_saved_model_write_copy (source, content, restores_variables (self), folder, read_files, error);
  else
    is_written = write_file (self, content, pv_source_get_tf_format (source), error);
  if (is_written)
    note_missing_weights (self, source, graph_path);
  return is_written;
}

static gboolean
names_a_keras_file (const PvSource *source, const char *path)
{
  return pv_path_is_same (path, source->location) || pv_file_has_extension (path, ".keras")
         || pv_file_has_extension (path, ".h5");
}

static gboolean
check_name_of_copy (const PvSource *source, const char *path, GError **error)
{
  gboolean is_text = pv_proto_is_text (pv_wire_from_bytes (source->content));

  if (pv_source_is_converted (source) && names_a_keras_file (source, path))
    return pv_fail (
        error, PV_ERROR_USAGE,
        _ ("a Keras file cannot hold devices. End the name in .json for a plan that Keras can follow, or name a folder for a SavedModel"));

  if (pv_source_get_tf_format (source) == PV_TF_GRAPHDEF)
    {
      if (names_a_graphdef (path))
        return TRUE;
      return pv_fail (error, PV_ERROR_USAGE,
                      _ ("a GraphDef is written to a name that ends in .pb or .pbtxt"));
    }

  /* A folder, or a .meta file, can hold either form. */
  if (!names_a_graphdef (path) || is_text == wants_text (path))
    return TRUE;
  if (is_text)
    return pv_fail (error, PV_ERROR_USAGE, _ ("a copy of this model is text too: end its name in .pbtxt"));
  return pv_fail (error, PV_ERROR_USAGE,
                  _ ("a copy of this model is binary too: end its name in .pb or .meta"));
}

static gboolean
write_copy (Writer *self, const PvSource *source, GError **error)
{
  g_autoptr (GBytes) content = NULL;

  if (!check_name_of_copy (source, self->path, error))
    return FALSE;
  content = splice (self, source->content, pv_source_get_tf_format (source), source->graph_name, error);
  if (!content)
    return FALSE;
  if (pv_source_is_model (source))
    return write_model_copy (self, source, content, error);
  return write_graphdef (self, content, error);
}

/* NULL unless the graph is still that of a file that can be spliced. */
static PvSource *
find_original (Writer *self)
{
  PvSource *known = self->study->document->source;
  g_autoptr (GPtrArray) unused = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GError) error = NULL;
  g_autoptr (PvSource) source = NULL;

  if (!known)
    return NULL;
  if (known->content)
    source = pv_source_ref (known);
  else
    source = pv_source_read_again (known, known->graph_name, unused, NULL, &error);

  if (error)
    g_ptr_array_add (
        self->notes,
        g_strdup_printf (_ ("The graph's own file cannot be read, so this is a plain GraphDef: %s."),
                         error->message));
  if (!source || !source->format->is_rewritable)
    return NULL;
  if (has_graph (source, self->study->document->graph))
    return g_steal_pointer (&source);
  if (pv_source_get_tf_format (source) != PV_TF_GRAPHDEF)
    g_ptr_array_add (self->notes,
                     g_strdup (_ ("The graph is no longer that of its file, so this is a plain GraphDef.")));
  return NULL;
}

/* Python calls the functions of a SavedModel, and never sees the calls in its outer graph. So what one of
 * those asks for has to be written into its function. */
static const char **
dup_written_requests (const PvStudy *study)
{
  const PvPlacement *placement = study->placement;
  const char **requests =
      pv_document_dup_own_requests (study->document, study->typing, study->document->pins);

  if (!placement->invocation || !study->graph->expansion
      || !pv_graph_wraps_functions (study->document->graph))
    return requests;
  for (guint node = 0; node < study->graph->n_nodes; node++)
    {
      const PvLineage *lineage = pv_graph_get_lineage (study->graph, node);

      if (lineage->function && pv_graph_is_top_level (study->graph, lineage->owner)
          && requests[lineage->owner][0] && !pv_invocation_leaves_out (placement->invocation, node))
        requests[node] = placement->requests[node];
    }
  return requests;
}

static gboolean
write_model (const PvStudy *study, const char *path, GPtrArray *notes, GError **error)
{
  g_autofree const char **requests = dup_written_requests (study);
  g_autoptr (GArray) objects = NULL;
  g_autoptr (GHashTable) bodies = list_bodies (study->graph, requests);
  Writer self = {
    .study = study,
    .requests = requests,
    .bodies = bodies,
    .path = path,
    .notes = notes,
  };
  g_autoptr (PvSource) original = NULL;

  original = find_original (&self);
  self.in_file = original ? original->graph : study->document->graph;
  objects = pv_find_variable_objects (study->typing, self.in_file);
  self.objects = objects;
  return original ? write_copy (&self, original, error) : write_anew (&self, error);
}

/* Another export of the same model has other numbers in the names of its functions. */
static gboolean
has_renamed_functions (const PvDocument *document)
{
  GHashTable *functions = document->graph->library.functions;
  g_autoptr (GList) names = functions ? g_hash_table_get_keys (functions) : NULL;

  if (!pv_source_is_model (document->source))
    return FALSE;
  for (const GList *name = names; name; name = name->next)
    if (!pv_graph_get_function (document->source->graph, name->data))
      return has_graph (document->source, document->graph);
  return FALSE;
}

/* The study of the graph as its file has it now, with the same pins. */
static PvStudy *
catch_up_with_model (const PvStudy *study, GPtrArray *notes, GError **error)
{
  if (!pv_source_check_model (study->document->source, error))
    return NULL;
  if (has_renamed_functions (study->document))
    return pv_study_with_source (study, study->document->source, notes, NULL, error);
  return pv_study_ref ((PvStudy *) study);
}

gboolean
pv_tf_write_back (const PvStudy *study, const char *path, GPtrArray *notes, GError **error)
{
  g_autoptr (GPtrArray) done = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (PvStudy) current = NULL;

  current = catch_up_with_model (study, done, error);
  if (!current)
    return FALSE;
  if (!write_model (current, path, done, error))
    return FALSE;
  g_ptr_array_extend_and_steal (notes, g_steal_pointer (&done));
  return TRUE;
}

const char *
pv_tf_get_copy_extension (const PvStudy *study)
{
  const PvSource *source = study->document->source;

  if (pv_source_is_saved_model (source))
    return "";
  if (pv_source_is_model (source))
    return ".meta";
  if (!pv_source_has_format (source, PV_TF_GRAPHDEF) || !source->content)
    return ".pb";
  return pv_proto_is_text (pv_wire_from_bytes (source->content)) ? ".pbtxt" : ".pb";
}
