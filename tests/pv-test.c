#include "tests/pv-test.h"

#include <glib/gstdio.h>

#include "core/base/pv-folder.h"
#include "core/device/pv-machine-builder.h"
#include "core/graph/pv-tensor-text.h"
#include "core/run/pv-hardware.h"
#include "core/worker/pv-worker.h"

static char *home;

static void
remove_home (void)
{
  g_spawn_sync (NULL, (char **) (const char *[]){ "rm", "-rf", home, NULL }, NULL, G_SPAWN_SEARCH_PATH, NULL,
                NULL, NULL, NULL, NULL, NULL);
}

/* GLib's own isolation would hide the system's icons and schemas, and leave child processes out. */
void
pv_test_init (int *argc, char ***argv)
{
  static const char *const variables[] = { "HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME",
                                           "XDG_STATE_HOME" };

  home = g_dir_make_tmp ("placeviz-test-XXXXXX", NULL);
  g_assert_nonnull (home);
  g_assert_cmpint (atexit (remove_home), ==, 0);
  for (guint i = 0; i < G_N_ELEMENTS (variables); i++)
    g_setenv (variables[i], home, TRUE);
  g_setenv (PV_GPU_BACKENDS_VARIABLE, home, FALSE);
  g_test_init (argc, argv, NULL);
  if (g_getenv ("PLACEVIZ_TEST_WORKERS"))
    pv_use_workers ();
}

static void
skip (gconstpointer reason)
{
  g_test_skip (reason);
}

void
pv_test_need_backend (const char *backend)
{
  g_autoptr (GError) error = NULL;
  PvDevice device = { 0 };

  if (pv_device_bind (&device, pv_hardware_discover, backend, &error))
    return;
  g_test_add_data_func ("/needs-a-backend", error->message, skip);
  exit (g_test_run ());
}

const char *
pv_test_get_machine (void)
{
  g_auto (GStrv) backends = g_strsplit (
      g_getenv ("PLACEVIZ_TEST_GPUS") ? g_getenv ("PLACEVIZ_TEST_GPUS") : "planned,planned", ",", 2);
  g_autofree char *machine = g_strdup_printf ("CPU:0,GPU:0=%s,GPU:1=%s", backends[0], backends[1]);

  pv_test_need_backend (backends[0]);
  return g_intern_string (machine);
}

const char *
pv_test_source_path (const char *name)
{
  return g_test_get_filename (G_TEST_DIST, name, NULL);
}

const char *
pv_test_build_path (const char *name)
{
  return g_test_get_filename (G_TEST_BUILT, name, NULL);
}

const char *
pv_test_temporary_path (const char *name)
{
  char *path = g_build_filename (home, name, NULL);
  g_test_queue_free (path);
  return path;
}

const char *
pv_test_write_file (const char *name, const char *content, gssize length)
{
  const char *path = pv_test_temporary_path (name);

  g_assert_true (g_file_set_contents (path, content, length, NULL));
  return path;
}

char *
pv_test_read_file (const char *path)
{
  char *content = NULL;

  g_assert_true (g_file_get_contents (path, &content, NULL, NULL));
  return content;
}

json_t *
pv_test_read_cases (const char *name)
{
  static json_t *kept;
  g_autofree char *path = g_path_is_absolute (name)
                              ? g_strdup (name)
                              : g_test_build_filename (G_TEST_DIST, "tests", "data", name, NULL);
  g_autoptr (GMappedFile) file = g_mapped_file_new (path, FALSE, NULL);
  g_autoptr (GInputStream) packed = g_memory_input_stream_new_from_data (
      g_mapped_file_get_contents (file), (gssize) g_mapped_file_get_length (file), NULL);
  g_autoptr (GZlibDecompressor) gzip = g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP);
  g_autoptr (GInputStream) plain = g_converter_input_stream_new (packed, G_CONVERTER (gzip));
  g_autoptr (GDataInputStream) lines = g_data_input_stream_new (plain);
  json_t *cases = json_array ();

  for (char *line; (line = g_data_input_stream_read_line (lines, NULL, NULL, NULL)); g_free (line))
    {
      /* Python writes numbers that JSON lacks; they become strings. */
      g_autoptr (GRegex) special = g_regex_new ("(?<=[\\[ ])(-?Infinity|NaN|\\d{19,})(?=[],])", 0, 0, NULL);
      g_autofree char *quoted = g_regex_replace (special, line, -1, 0, "\"\\1\"", 0, NULL);

      g_assert_cmpint (json_array_append_new (cases, json_loads (quoted, 0, NULL)), ==, 0);
    }
  g_assert_cmpuint (json_array_size (cases), >, 0);
  kept = kept ? kept : json_array ();
  json_array_append_new (kept, cases);
  return cases;
}

const char *
pv_test_get_string (const json_t *object, const char *key)
{
  return json_string_value (json_object_get (object, key));
}

static GPtrArray *last_notes;

static GPtrArray *
start_notes (void)
{
  g_clear_pointer (&last_notes, g_ptr_array_unref);
  return last_notes = g_ptr_array_new_with_free_func (g_free);
}

const char *
pv_test_get_notes (void)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < last_notes->len; i++)
    g_string_append_printf (text, "%s\n", (char *) last_notes->pdata[i]);
  g_test_queue_free (text->str);
  return g_string_free (text, FALSE);
}

PvStudy *
pv_test_try_open (const char *text, gssize length, const PvOptions *options, GError **error)
{
  g_autoptr (GBytes) content = g_bytes_new (text, length < 0 ? strlen (text) : (gsize) length);

  return pv_open_bytes (content, "graph", options ? options : &(PvOptions){ 0 }, start_notes (), NULL, error);
}

PvStudy *
pv_test_open_file (const char *path, const PvOptions *options)
{
  g_autoptr (GError) error = NULL;
  PvStudy *study = pv_open_file (path, options ? options : &(PvOptions){ 0 }, start_notes (), NULL, &error);

  g_assert_no_error (error);
  return study;
}

PvStudy *
pv_test_pin (const PvStudy *study, const char *scope, const char *spec)
{
  g_autoptr (GArray) pins = pv_pins_dup_array (study->document->pins);
  PvDocument *document = pv_document_copy (study->document);
  PvPin pin;

  g_assert_true (pv_pin_init (&pin, scope, spec, NULL));
  pv_document_set_pins (document, g_array_append_val (pins, pin));
  return pv_test_edit (study, document);
}

PvStudy *
pv_test_open (const char *text, const char *machine)
{
  g_autoptr (GError) error = NULL;
  PvStudy *study = pv_test_try_open (text, -1, &(PvOptions){ .machine = (char *) machine }, &error);

  g_assert_no_error (error);
  return study;
}

PvStudy *
pv_test_open_example (const char *name, const char *machine)
{
  g_autofree char *relative = g_strdup_printf ("data/examples/%s.pbtxt", name);
  g_autofree char *text = pv_test_read_file (pv_test_source_path (relative));

  return pv_test_open (text, machine);
}

PvStudy *
pv_test_edit (const PvStudy *study, PvDocument *document)
{
  g_autoptr (PvDocument) owned = document;

  g_assert_nonnull (owned);
  return pv_study_update (study, owned);
}

guint
pv_test_find (const PvStudy *study, const char *node)
{
  guint index = pv_graph_find (study->graph, node);

  if (index == PV_NONE)
    g_error ("there is no node '%s'", node);
  return index;
}

const char *
pv_test_device (const PvStudy *study, const char *node)
{
  const PvDevice *device = pv_placement_get_device (study->placement, pv_test_find (study, node));

  return device ? device->label : NULL;
}

typedef struct
{
  const PvStudy *study;
  GString *text;
} Log;

static void
append_lines (GArray *lines, gpointer data)
{
  Log *log = data;

  for (guint i = 0; log->text && i < lines->len; i++)
    {
      g_autofree char *line = pv_log_line_to_string (pv_log_get_line (lines, i), log->study);

      g_string_append_printf (log->text, "%s\n", line);
    }
  g_array_unref (lines);
}

PvStudy *
pv_test_feed (const PvStudy *study, ...)
{
  PvDocument *document = pv_document_copy (study->document);
  va_list names;

  va_start (names, study);
  for (const char *name; (name = va_arg (names, const char *));)
    {
      const PvValue *value = pv_node_get_attr (study->graph->nodes[pv_test_find (study, name)], "value");
      g_autofree char *tensor = pv_dup_feed_name (name);
      PvFeedSpec feed = { .kind = PV_FEED_RANDOM, .seed = 1 };

      if (value)
        {
          feed.kind = PV_FEED_VALUES;
          feed.values = value->tensor;
        }
      pv_document_set_feed (document, tensor, &feed);
    }
  va_end (names);
  return pv_test_edit (study, document);
}

PvRun *
pv_test_run (PvStudy *study, GString *log)
{
  return pv_run (study, &(PvRunOptions){ .n_steps = 1, .log = append_lines, .data = &(Log){ study, log } },
                 NULL);
}

char *
pv_test_evaluate (PvStudy *study)
{
  g_autoptr (PvRun) run = pv_test_run (study, NULL);

  if (run->problems->len > 0)
    g_error ("%s", pv_problems_get (run->problems, 0)->message);
  return pv_tensor_to_summary (run->results->pdata[0]);
}

GArray *
pv_test_scopes (const char *name)
{
  GArray *scopes = pv_scopes_new (g_intern_string (name), FALSE);

  g_test_queue_destroy ((GDestroyNotify) g_array_unref, scopes);
  return scopes;
}

PvStudy *
pv_test_open_case (const json_t *one)
{
  g_autoptr (GString) machine = g_string_new (NULL);
  json_t *device;
  size_t i;

  json_array_foreach (json_object_get (one, "devices"), i, device)
    g_string_append_printf (machine, "%s=planned,", json_string_value (device));
  return pv_test_try_open (pv_test_get_string (one, "graph"), -1,
                           &(PvOptions){ .machine = machine->str,
                                         .settings[PV_TF_RUNTIME].text = (char *) "session",
                                         .settings[PV_TF_SOFT_PLACEMENT].is_flipped =
                                             json_is_false (json_object_get (one, "soft")) },
                           NULL);
}

void
pv_test_shell (const char *command)
{
  const char *words[] = { "sh", "-ec", command, NULL };
  g_auto (GStrv) environment =
      g_environ_setenv (g_get_environ (), "MODELS", pv_test_source_path ("tests/data/small_models"), TRUE);
  int status;

  g_assert_true (g_spawn_sync (home, (char **) words, environment, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL,
                               NULL, &status, NULL));
  g_assert_cmpint (status, ==, 0);
}

static void
describe_entry (const char *path, const char *shown, GString *description)
{
  g_autoptr (GPtrArray) names = pv_folder_list (path);
  g_autofree char *content = NULL;
  gsize size;

  if (!names && g_file_get_contents (path, &content, &size, NULL))
    {
      g_autofree char *checksum = g_compute_checksum_for_data (G_CHECKSUM_MD5, (guchar *) content, size);

      g_string_append_printf (description, "%s %s\n", shown, checksum);
    }
  for (guint i = 0; names && i < names->len; i++)
    {
      g_autofree char *inner = g_build_filename (path, names->pdata[i], NULL);
      g_autofree char *inner_shown = g_build_filename (shown, names->pdata[i], NULL);

      describe_entry (inner, inner_shown, description);
    }
}

const char *
pv_test_describe_files (const char *path)
{
  GString *description = g_string_new (NULL);
  char *text;

  describe_entry (path, ".", description);
  text = g_string_free (description, FALSE);
  g_test_queue_free (text);
  return text;
}
