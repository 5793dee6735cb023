#include "core/frameworks/tensorflow/write/pv-saved-model-copy.h"

#include <unistd.h>

#include "core/base/pv-file.h"
#include "core/base/pv-folder-draft.h"
#include "core/base/pv-folder.h"
#include "core/base/pv-path.h"
#include "core/document/pv-source-find.h"
#include "core/frameworks/tensorflow/files/pv-tf-source.h"
#include "core/proto/pv-proto.h"

#define INDEX "variables/variables.index"

/* It is a checksum of the graph, which is about to change. TensorFlow loads a model without one. */
#define FINGERPRINT "fingerprint.pb"

typedef struct
{
  const char *origin; /* the folder that the companions come from; NULL if none do */
  const char *folder;
  gboolean has_model; /* @folder has, before the copy */
  PvReadFiles *read_files;
} Copying;

/* @folder may be NULL. */
static gboolean
has_part (const char *folder, const char *name)
{
  g_autofree char *path = NULL;

  if (!folder)
    return FALSE;
  path = g_build_filename (folder, name, NULL);
  return pv_path_is_taken (path);
}

gboolean
pv_saved_model_is_in (const char *folder)
{
  return has_part (folder, PV_SAVED_MODEL_BINARY) || has_part (folder, PV_SAVED_MODEL_TEXT)
         || has_part (folder, INDEX);
}

static gboolean
is_empty_folder (const char *path)
{
  g_autoptr (GPtrArray) names = pv_folder_list (path);

  return names && names->len == 0;
}

static gboolean
refuse (const char *path, const char *cause, GError **error)
{
  g_set_error_literal (error, PV_ERROR, PV_ERROR_USAGE, cause);
  pv_file_blame (path, error);
  return FALSE;
}

static gboolean
check_companion (const Copying *self, const char *name, GError **error)
{
  g_autofree char *original = self->origin ? g_build_filename (self->origin, name, NULL) : NULL;
  g_autofree char *old = g_build_filename (self->folder, name, NULL);

  if (original && pv_path_is_within (self->folder, original))
    return refuse (self->folder, _ ("it lies in a part of the model that would be copied into it"), error);
  if (!pv_path_is_taken (old) || is_empty_folder (old))
    return TRUE;
  if (!self->has_model)
    return refuse (old,
                   _ ("it is in the way of the model's own, and belongs to no model. Choose another folder."),
                   error);

  if (!g_file_test (old, G_FILE_TEST_IS_SYMLINK) && g_access (old, W_OK) != 0)
    return pv_file_fail_to_write (old, error);

  /* A link gives way without harm to what it leads to. Nor does it matter if the model links to this one. */
  if (g_file_test (old, G_FILE_TEST_IS_SYMLINK) || (original && pv_path_is_same (old, original)))
    return TRUE;
  return pv_read_files_check_output (self->read_files, old, PV_CONTENT_OTHER, error);
}

/* Adds to @parts those that are replaced or removed. */
static gboolean
choose_companions (const Copying *self, GPtrArray *parts, GError **error)
{
  for (guint i = 0; pv_saved_model_companions[i]; i++)
    {
      const char *name = pv_saved_model_companions[i];

      if (!self->has_model && !has_part (self->origin, name))
        continue;
      if (!check_companion (self, name, error))
        return FALSE;
      g_ptr_array_add (parts, (gpointer) name);
    }
  return TRUE;
}

static gboolean
copy_companions (const Copying *self, PvFolderDraft *draft, GError **error)
{
  for (guint i = 0; self->origin && pv_saved_model_companions[i]; i++)
    {
      const char *name = pv_saved_model_companions[i];
      g_autofree char *original = g_build_filename (self->origin, name, NULL);

      if (has_part (self->origin, name) && !pv_folder_draft_copy (draft, name, original, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
has_same_graph (const char *folder, const PvSource *source)
{
  g_autofree char *path = g_build_filename (
      folder, has_part (folder, PV_SAVED_MODEL_BINARY) ? PV_SAVED_MODEL_BINARY : PV_SAVED_MODEL_TEXT, NULL);

  return pv_source_is_also_at (source, path);
}

gboolean
pv_saved_model_write_copy (const PvSource *source, GBytes *graph, gboolean needs_weights, const char *folder,
                           PvReadFiles *read_files, GError **error)
{
  g_autofree char *origin = pv_saved_model_dup_folder (source);
  gboolean lacks_weights = needs_weights && !has_part (origin, INDEX);
  gboolean is_over_itself =
      (origin && pv_path_is_same (origin, folder)) || (lacks_weights && has_same_graph (folder, source));
  const char *graph_name =
      pv_proto_is_text (pv_wire_from_bytes (graph)) ? PV_SAVED_MODEL_TEXT : PV_SAVED_MODEL_BINARY;
  Copying self = {
    .origin = is_over_itself ? NULL : origin,
    .folder = folder,
    .has_model = pv_saved_model_is_in (folder),
    .read_files = read_files,
  };
  g_autoptr (GPtrArray) parts = g_ptr_array_new ();
  g_autoptr (PvFolderDraft) draft = NULL;

  if (lacks_weights && !is_over_itself && has_part (folder, INDEX))
    return refuse (
        folder, _ ("it holds another model, whose weights would be lost, and this one has none to put there"),
        error);

  g_ptr_array_add (parts, (gpointer) graph_name);
  if (!is_over_itself)
    g_ptr_array_add (parts, (gpointer) (g_str_equal (graph_name, PV_SAVED_MODEL_TEXT) ? PV_SAVED_MODEL_BINARY
                                                                                      : PV_SAVED_MODEL_TEXT));
  g_ptr_array_add (parts, (gpointer) FINGERPRINT);
  if (!is_over_itself && !choose_companions (&self, parts, error))
    return FALSE;
  g_ptr_array_add (parts, NULL);

  draft = pv_folder_draft_new (folder, error);
  if (!draft)
    return FALSE;
  if (!copy_companions (&self, draft, error))
    return FALSE;
  if (!pv_folder_draft_write (draft, graph_name, graph, error))
    return FALSE;
  return pv_folder_draft_commit (draft, (const char *const *) parts->pdata, error);
}
