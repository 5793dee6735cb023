#include "core/frameworks/onnx/write/pv-onnx-write-back.h"

#include "core/base/pv-file.h"
#include "core/base/pv-path.h"
#include "core/base/pv-text.h"
#include "core/frameworks/onnx/files/pv-onnx-source.h"
#include "core/frameworks/onnx/place/pv-onnx-placer.h"
#include "core/frameworks/onnx/tables/pv-onnx-proto.h"
#include "core/frameworks/onnx/write/pv-onnx-annotate.h"

#define MAX_NODES_NAMED 3
#define FOLDER_MODE 0777

const char *
pv_onnx_get_copy_extension (const PvStudy *study)
{
  return ".onnx";
}

static PvOnnxWishes
find_wish (const char *request)
{
  if (request[0] == '\0')
    return PV_ONNX_WISH_NOTHING;
  return pv_onnx_asks_for_cpu (request) ? PV_ONNX_WISH_CPU : PV_ONNX_WISH_GPU;
}

/* The body of an expanded op would inherit its annotation, although it does not follow a pin by name. */
static const char **
dup_requests (const PvStudy *study)
{
  const PvOnnxChoice *choices = pv_onnx_get_outcome (study->placement)->choices;
  const char **requests = pv_document_dup_requests (study->document, study->typing, study->document->pins);

  for (guint node = 0; node < study->graph->n_nodes; node++)
    if (choices[node].is_expanded && choices[node].cause == PV_ONNX_ON_CUDA)
      requests[node] = "";
  return requests;
}

/* A new table for pv_onnx_annotate(). @sites is from pv_onnx_read_graph(). */
static GHashTable *
collect_wishes (const PvStudy *study, const char *const *requests, GHashTable *sites)
{
  GHashTable *wishes = g_hash_table_new (NULL, NULL);

  for (guint node = 0; node < study->graph->n_nodes; node++)
    {
      gpointer site = g_hash_table_lookup (sites, study->graph->nodes[node]->name);
      PvOnnxWishes so_far = GPOINTER_TO_UINT (g_hash_table_lookup (wishes, site));

      if (site)
        g_hash_table_insert (wishes, site, GUINT_TO_POINTER (so_far | find_wish (requests[node])));
    }
  return wishes;
}

static void
note_split_calls (const PvStudy *study, const char *const *requests, GHashTable *sites, GHashTable *wishes,
                  GPtrArray *notes)
{
  g_autoptr (GPtrArray) left = g_ptr_array_new ();
  g_autofree char *list = NULL;

  for (guint node = 0; node < study->graph->n_nodes; node++)
    {
      const char *name = study->graph->nodes[node]->name;
      gpointer site = g_hash_table_lookup (sites, name);

      if (site && find_wish (requests[node]) == PV_ONNX_WISH_CPU
          && GPOINTER_TO_UINT (g_hash_table_lookup (wishes, site)) != PV_ONNX_WISH_CPU)
        g_ptr_array_add (left, (gpointer) name);
    }
  list = pv_text_list (left, MAX_NODES_NAMED);
  if (left->len > 0)
    g_ptr_array_add (
        notes,
        g_strdup_printf (_ ("ONNX Runtime reads no annotation inside a function, so the pins on %s are left "
                            "out. Pin the whole call, or use the session option for names."),
                         list));
}

static GBytes *
annotate (const PvStudy *study, GBytes *content, GPtrArray *notes, GError **error)
{
  g_autoptr (PvProto) proto = pv_proto_parse (content, pv_onnx_model_proto, NULL, NULL, error);
  g_autoptr (PvGraph) graph = NULL;
  g_autoptr (GHashTable) sites = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) wishes = NULL;
  g_autofree const char **requests = NULL;

  if (!proto)
    return NULL;
  graph = pv_onnx_read_again (study->document, proto, sites, error);
  if (!graph)
    return NULL;

  requests = dup_requests (study);
  wishes = collect_wishes (study, requests, sites);
  note_split_calls (study, requests, sites, wishes, notes);
  return pv_onnx_annotate (pv_proto_get_wire (proto), wishes);
}

static gboolean
has_same_content (const char *a, const char *b)
{
  g_autoptr (GMappedFile) one = g_mapped_file_new (a, FALSE, NULL);
  g_autoptr (GMappedFile) other = g_mapped_file_new (b, FALSE, NULL);
  g_autoptr (GBytes) of_one = one ? g_mapped_file_get_bytes (one) : NULL;
  g_autoptr (GBytes) of_other = other ? g_mapped_file_get_bytes (other) : NULL;

  return of_one && of_other && g_bytes_equal (of_one, of_other);
}

/* Under another name first, so that half a file of weights is never taken for a whole one. */
static gboolean
copy_file (const char *from, const char *to, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (to);
  g_autofree char *draft_path = g_strdup_printf ("%s.%08x", to, g_random_int ());
  g_autoptr (GFile) source = g_file_new_for_path (from);
  g_autoptr (GFile) draft = g_file_new_for_path (draft_path);
  g_autoptr (GError) failure = NULL;

  if (g_mkdir_with_parents (folder, FOLDER_MODE) != 0)
    return pv_file_fail_to_write (to, error);
  if (g_file_copy (source, draft, G_FILE_COPY_NONE, NULL, NULL, NULL, &failure)
      && g_rename (draft_path, to) == 0)
    return TRUE;

  if (!failure)
    pv_file_fail_to_write (to, error);
  else
    g_set_error (error, PV_ERROR, PV_ERROR_FILE, _ ("the weights cannot be copied: %s"), failure->message);
  g_unlink (draft_path);
  return FALSE;
}

static gboolean
bring_file (const char *from, const char *to, GPtrArray *notes, GError **error)
{
  g_autofree char *shown = g_filename_display_name (to);

  if (!g_file_test (from, G_FILE_TEST_IS_REGULAR))
    {
      g_ptr_array_add (
          notes,
          g_strdup_printf (_ ("The model's weights are missing, and the copy needs them at %s."), shown));
      return TRUE;
    }
  if (!pv_path_is_taken (to))
    return copy_file (from, to, error);
  if (pv_path_is_same (from, to) || has_same_content (from, to))
    return TRUE;
  return pv_fail (error, PV_ERROR_USAGE,
                  _ ("the copy needs its weights at %s, where there is another file; choose another folder"),
                  shown);
}

/* A copy in another folder needs the external data there too. */
static gboolean
bring_weights (const PvSource *source, const char *path, GPtrArray *notes, GError **error)
{
  g_autoptr (GPtrArray) locations = pv_onnx_list_locations (source->graph);
  g_autoptr (GPtrArray) originals = pv_onnx_list_companions (source);
  g_autofree char *folder = g_path_get_dirname (path);

  if (!g_file_test (folder, G_FILE_TEST_IS_DIR))
    return TRUE;
  for (guint i = 0; i < originals->len; i++)
    {
      g_autofree char *target = g_build_filename (folder, locations->pdata[i], NULL);

      if (!bring_file (originals->pdata[i], target, notes, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
check_size (GBytes *annotated, const char *path, GError **error)
{
  if (g_bytes_get_size (annotated) <= PV_MAX_FILE_SIZE)
    return TRUE;
  g_set_error (error, PV_ERROR, PV_ERROR_FILE, _ ("it is larger than the limit of 2 GiB"));
  pv_file_blame (path, error);
  return FALSE;
}

gboolean
pv_onnx_write_back (const PvStudy *study, const char *path, GPtrArray *notes, GError **error)
{
  const PvSource *source = study->document->source;
  g_autoptr (GBytes) content = NULL;
  g_autoptr (GBytes) annotated = NULL;

  if (!pv_read_files_check_output (study->document->read_files, path, pv_content_of_format (pv_onnx_formats),
                                   error))
    return FALSE;
  content = pv_onnx_read_whole_model (source, error);
  if (!content)
    return FALSE;
  annotated = annotate (study, content, notes, error);
  if (!annotated)
    {
      pv_file_blame (source->path ? source->path : path, error);
      return FALSE;
    }

  if (!check_size (annotated, path, error) || !bring_weights (source, path, notes, error))
    return FALSE;
  if (!pv_file_write (path, annotated, error))
    return FALSE;
  g_ptr_array_add (notes, g_strdup_printf (_ ("ONNX Runtime follows the copy's annotations after "
                                              "options.add_session_config_entry(\"%s\", \"%s\")."),
                                           PV_ONNX_ANNOTATION_OPTION, PV_ONNX_ANNOTATION_RULES));
  return TRUE;
}
