#include "core/jobs/pv-recovery-copy.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "core/base/pv-file.h"
#include "core/base/pv-folder.h"
#include "core/document/pv-document-json.h"
#include "core/formats/pv-graph-json.h"

#define MIN_BYTES_PACKED 1024
#define MAX_NODES_UNPACKED 1000
#define PACK_SUFFIX ".pack-XXXXXX"

/* What has been written. A reference is {"pack": NAME, "offset": N, "size": N}, and stands where the base 64
 * would. The tables lead from the address of a run of bytes to its reference. */
typedef struct
{
  PvDocument *document; /* which keeps those addresses from meaning anything else */
  GHashTable *runs;
  GHashTable *runs_of_nodes;
  json_t *nodes; /* the reference to their text; NULL if they are not packed */
} State;

struct PvRecoveryCopy
{
  char *path;
  State state;
};

typedef struct
{
  const PvRecoveryCopy *copy;
  GHashTable *runs; /* the table that is being filled */
  char *pack_path;  /* NULL until there is something new */
  FILE *pack;
  gsize pack_size;
  GError *error;
} Writing;

static void
free_reference (gpointer reference)
{
  json_decref (reference);
}

static State
new_state (void)
{
  return (State){
    .runs = g_hash_table_new_full (NULL, NULL, NULL, free_reference),
    .runs_of_nodes = g_hash_table_new_full (NULL, NULL, NULL, free_reference),
  };
}

static void
clear_state (State *state)
{
  g_clear_pointer (&state->document, pv_document_unref);
  g_hash_table_unref (state->runs);
  g_hash_table_unref (state->runs_of_nodes);
  json_decref (state->nodes);
}

PvRecoveryCopy *
pv_recovery_copy_new (const char *path)
{
  PvRecoveryCopy *self = g_new0 (PvRecoveryCopy, 1);

  self->path = g_strdup (path);
  self->state = new_state ();
  return self;
}

void
pv_recovery_copy_free (PvRecoveryCopy *self)
{
  clear_state (&self->state);
  g_free (self->path);
  g_free (self);
}

static void
note_failure (Writing *self)
{
  if (!self->error)
    pv_file_fail_to_write (self->copy->path, &self->error);
}

static void
open_pack (Writing *self)
{
  int descriptor;

  self->pack_path = g_strconcat (self->copy->path, PACK_SUFFIX, NULL);
  descriptor = g_mkstemp_full (self->pack_path, O_WRONLY | O_CLOEXEC, 0600);
  if (descriptor >= 0)
    self->pack = fdopen (descriptor, "wb");
  if (!self->pack)
    note_failure (self);
}

static void
close_pack (Writing *self)
{
  if (self->pack && (fclose (self->pack) != 0 || !pv_folder_flush (self->pack_path)))
    note_failure (self);
  g_free (self->pack_path);
}

/* After a failure the reference is worthless, and so is all that it goes into. */
static json_t *
append_to_pack (Writing *self, gconstpointer bytes, gsize size)
{
  g_autofree char *name = NULL;
  gsize offset = self->pack_size;

  if (!self->pack_path)
    open_pack (self);
  if (!self->error && fwrite (bytes, 1, size, self->pack) != size)
    note_failure (self);

  self->pack_size += size;
  name = g_path_get_basename (self->pack_path);
  return json_pack ("{s:s, s:I, s:I}", "pack", name, "offset", (json_int_t) offset, "size",
                    (json_int_t) size);
}

static json_t *
find_reference (const Writing *self, gconstpointer bytes, gsize size)
{
  GHashTable *tables[] = { self->runs, self->copy->state.runs, self->copy->state.runs_of_nodes };

  for (guint i = 0; i < G_N_ELEMENTS (tables); i++)
    {
      json_t *reference = g_hash_table_lookup (tables[i], bytes);

      if (reference && json_integer_value (json_object_get (reference, "size")) == (json_int_t) size)
        return json_incref (reference);
    }
  return NULL;
}

static json_t *
put_cb (gconstpointer bytes, gsize size, gpointer data)
{
  Writing *self = data;
  json_t *reference;

  if (size < MIN_BYTES_PACKED)
    return NULL;
  reference = find_reference (self, bytes, size);
  if (!reference)
    reference = append_to_pack (self, bytes, size);
  g_hash_table_insert (self->runs, (gpointer) bytes, json_incref (reference));
  return reference;
}

static void
pack_nodes (Writing *self, State *state)
{
  const State *last = &self->copy->state;
  g_autoptr (json_t) json = json_pack ("{s:[]}", "nodes");
  g_autoptr (GBytes) text = NULL;

  if (last->nodes && last->document->graph == state->document->graph)
    {
      g_hash_table_unref (state->runs_of_nodes);
      state->runs_of_nodes = g_hash_table_ref (last->runs_of_nodes);
      state->nodes = json_incref (last->nodes);
      return;
    }
  self->runs = state->runs_of_nodes;
  text = pv_graph_print_json (state->document->graph, json, &(PvByteStore){ .put = put_cb, .data = self });
  state->nodes = append_to_pack (self, g_bytes_get_data (text, NULL), g_bytes_get_size (text));
}

static gboolean
write_state (const PvRecoveryCopy *self, State *state, GError **error)
{
  const PvGraph *graph = state->document->graph;
  Writing writing = { .copy = self, .runs = state->runs };
  PvByteStore store = { .put = put_cb, .data = &writing };
  g_autoptr (json_t) json = pv_document_to_json (state->document, NULL, &store);
  g_autoptr (GBytes) text = NULL;

  if (graph->n_nodes <= MAX_NODES_UNPACKED)
    text = pv_graph_print_json (graph, json, &store);
  else
    {
      pack_nodes (&writing, state);
      json_object_set (json, "nodes", state->nodes);
      text = pv_json_print (json, NULL);
    }

  close_pack (&writing);
  if (!writing.error)
    return pv_file_write (self->path, text, error);
  g_propagate_error (error, writing.error);
  return FALSE;
}

static const char *
get_pack_name (const json_t *reference)
{
  if (!json_is_integer (json_object_get (reference, "offset")))
    return NULL;
  return json_string_value (json_object_get (reference, "pack"));
}

static void
add_pack_names (GHashTable *names, GHashTable *runs)
{
  GHashTableIter iter;
  gpointer reference;

  g_hash_table_iter_init (&iter, runs);
  while (g_hash_table_iter_next (&iter, NULL, &reference))
    g_hash_table_add (names, (gpointer) get_pack_name (reference));
}

/* The lock is its holder's to remove. */
static void
remove_unused_files (const PvRecoveryCopy *self)
{
  g_autofree char *folder = g_path_get_dirname (self->path);
  g_autofree char *own_name = g_path_get_basename (self->path);
  g_autofree char *prefix = g_strconcat (own_name, ".", NULL);
  g_autoptr (GPtrArray) names = pv_folder_list (folder);
  g_autoptr (GHashTable) used = g_hash_table_new (g_str_hash, g_str_equal);

  add_pack_names (used, self->state.runs);
  add_pack_names (used, self->state.runs_of_nodes);
  if (self->state.nodes)
    g_hash_table_add (used, (gpointer) get_pack_name (self->state.nodes));

  for (guint i = 0; names && i < names->len; i++)
    {
      const char *name = names->pdata[i];
      g_autofree char *path = g_build_filename (folder, name, NULL);

      if (g_str_has_prefix (name, prefix) && !g_str_has_suffix (name, PV_RECOVERY_LOCK_SUFFIX)
          && !g_hash_table_contains (used, name))
        g_remove (path);
    }
}

gboolean
pv_recovery_copy_write (PvRecoveryCopy *self, PvDocument *document, GError **error)
{
  State state = new_state ();
  gboolean is_written;

  state.document = pv_document_ref (document);
  is_written = write_state (self, &state, error);
  if (is_written)
    {
      clear_state (&self->state);
      self->state = state;
    }
  else
    clear_state (&state);

  /* Until a copy that has been taken over is replaced, it is not known which packs it uses. */
  if (self->state.document || !g_file_test (self->path, G_FILE_TEST_EXISTS))
    remove_unused_files (self);
  return is_written;
}

void
pv_recovery_copy_remove (PvRecoveryCopy *self)
{
  clear_state (&self->state);
  self->state = new_state ();
  g_remove (self->path);
  remove_unused_files (self);
}

static GBytes *
read_run (const json_t *reference, const char *folder, GError **error)
{
  g_autofree char *path = g_build_filename (folder, get_pack_name (reference), NULL);

  return pv_file_read_part (path, (guint64) json_integer_value (json_object_get (reference, "offset")),
                            (guint64) json_integer_value (json_object_get (reference, "size")), error);
}

/* Puts base 64 in the place of each reference within @json. */
static gboolean
unpack_runs (json_t *json, const char *folder, GError **error)
{
  const char *key;
  json_t *item;
  size_t i;

  json_array_foreach (json, i, item)
    if (!unpack_runs (item, folder, error))
      return FALSE;

  json_object_foreach (json, key, item)
    {
      g_autoptr (GBytes) run = NULL;
      g_autofree char *text = NULL;

      if (!get_pack_name (item))
        {
          if (!unpack_runs (item, folder, error))
            return FALSE;
          continue;
        }
      run = read_run (item, folder, error);
      if (!run)
        return FALSE;
      text = g_base64_encode (g_bytes_get_data (run, NULL), g_bytes_get_size (run));
      json_object_set_new (json, key, json_string_nocheck (text));
    }
  return TRUE;
}

static gboolean
unpack_nodes (json_t *json, const char *folder, GError **error)
{
  const json_t *reference = json_object_get (json, "nodes");
  g_autoptr (GBytes) text = NULL;
  g_autoptr (json_t) packed = NULL;

  if (!get_pack_name (reference))
    return TRUE;
  text = read_run (reference, folder, error);
  if (!text)
    return FALSE;
  packed = pv_json_load (text, error);
  if (!packed)
    return FALSE;
  json_object_update (json, packed);
  return TRUE;
}

static GBytes *
unpack (GBytes *text, const char *folder, GError **error)
{
  g_autoptr (json_t) json = pv_json_load (text, error);

  if (!json)
    return NULL;
  if (!unpack_nodes (json, folder, error))
    return NULL;
  if (!unpack_runs (json, folder, error))
    return NULL;
  return pv_json_print (json, NULL);
}

GBytes *
pv_recovery_copy_read (const char *path, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autoptr (GBytes) text = pv_file_read (path, error);
  GBytes *whole;

  if (!text)
    return NULL;
  whole = unpack (text, folder, error);
  if (!whole)
    pv_file_blame (path, error);
  return whole;
}
