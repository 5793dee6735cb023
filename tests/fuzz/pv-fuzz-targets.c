#include "tests/fuzz/pv-fuzz-targets.h"

#include "core/advice/pv-findings.h"
#include "core/advice/pv-proposal.h"
#include "core/base/pv-file.h"
#include "core/document/pv-document-json.h"
#include "core/formats/pv-graph-readers.h"
#include "core/formats/pv-npy.h"
#include "core/frameworks/tensorflow/files/pv-checkpoint.h"
#include "core/frameworks/tensorflow/files/pv-crc.h"
#include "core/frameworks/tensorflow/files/pv-model.h"
#include "core/frameworks/tensorflow/files/pv-splice.h"
#include "core/frameworks/tensorflow/files/pv-tf-source.h"
#include "core/frameworks/tensorflow/place/pv-diagnosis.h"
#include "core/graph/pv-tensor-text.h"
#include "core/jobs/pv-run.h"
#include "core/place/pv-off-gpu.h"
#include "core/report/pv-evidence-table.h"
#include "core/report/pv-filter.h"
#include "tests/pv-test.h"
#include "ui/scene/export/pv-export.h"

#define MACHINE "CPU:0,GPU:0=planned,GPU:1=planned"

/* Beyond these, an input is only slow. */
#define MAX_NODES 300
#define MAX_TENSOR_BYTES 20000

#define TABLE_FOOTER_SIZE 48
#define TABLE_MAGIC "\x57\xfb\x80\x8b\x24\x75\x47\xdb"

static PvStudy *
open_input (GBytes *input, const char *machine)
{
  g_autoptr (GPtrArray) notes = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GError) error = NULL;
  PvStudy *study =
      pv_open_bytes (input, "input", &(PvOptions){ .machine = (char *) machine }, notes, NULL, &error);

  g_assert_true ((study == NULL) == (error != NULL));
  return study;
}

static const char *
move_cb (const char *function, const char *node, gpointer unused)
{
  if (node[0] % 3 == 0)
    return "/cpu:0";
  if (node[0] % 3 == 1)
    return "";
  return NULL;
}

static const char *
move_variable_cb (guint object, gpointer unused)
{
  return object % 2 == 0 ? "/cpu:0" : NULL;
}

/* What opens must still do so once devices have been spliced into it. */
static void
feed_model (GBytes *input)
{
  g_autoptr (PvStudy) study = open_input (input, MACHINE);
  const PvSource *source = study ? study->document->source : NULL;
  g_autoptr (PvModel) model = source && source->format->is_rewritable
                                  ? pv_model_parse (input, pv_source_get_tf_format (source), NULL, NULL, NULL)
                                  : NULL;
  PvSplicing splicing = { .find_node_device = move_cb, .find_variable_device = move_variable_cb };
  g_autoptr (GBytes) spliced =
      model ? pv_splice_devices (input, pv_model_find_graph (model, NULL, NULL), &splicing) : NULL;
  g_autoptr (PvModel) again =
      spliced ? pv_model_parse (spliced, pv_source_get_tf_format (source), NULL, NULL, NULL) : NULL;

  g_assert_true ((model == NULL) == (again == NULL));
}

static gboolean
is_onnx (GBytes *input)
{
  return g_str_equal (pv_framework_find_reader (input)->id, "onnx");
}

static void
feed_wire (GBytes *input)
{
  if (!pv_proto_is_text (pv_wire_from_bytes (input)) && !is_onnx (input))
    feed_model (input);
}

static void
feed_text (GBytes *input)
{
  if (pv_proto_is_text (pv_wire_from_bytes (input)) && !pv_graph_reader_find (input))
    feed_model (input);
}

static void
append_number (GString *out, guint64 number, gsize size)
{
  number = GUINT64_TO_LE (number);
  g_string_append_len (out, (const char *) &number, (gssize) size);
}

static void
append_checked (GString *out, gconstpointer data, gsize size)
{
  g_string_append_len (out, size ? data : "", (gssize) size);
  append_number (out, pv_masked_crc (data, size), sizeof (guint32));
}

/* As it is, and as the content of a record, since no fuzzer guesses a checksum. */
static void
feed_events (GBytes *input)
{
  GString *record = g_string_new (NULL);
  g_autoptr (GBytes) file = NULL;

  append_checked (record, &(guint64){ GUINT64_TO_LE (g_bytes_get_size (input)) }, sizeof (guint64));
  append_checked (record, g_bytes_get_data (input, NULL), g_bytes_get_size (input));
  file = g_string_free_to_bytes (record);
  feed_model (file);
  if (pv_tf_sniff (input) == PV_TF_EVENTS)
    feed_model (input);
}

static void
append_varint (GString *out, gsize number)
{
  for (; number >= 0x80; number >>= 7)
    g_string_append_c (out, (char) (number | 0x80));
  g_string_append_c (out, (char) number);
}

/* Appends a block with no restart points, and gives its handle. */
static GString *
append_block (GString *table, gconstpointer entries, gsize size)
{
  g_autoptr (GString) block = g_string_new_len (size ? entries : "", (gssize) size);
  GString *handle = g_string_new (NULL);

  append_number (block, 0, sizeof (guint32));
  append_varint (handle, table->len);
  append_varint (handle, block->len);
  append_checked (table, block->str, block->len + 1);
  return handle;
}

static GBytes *
wrap_in_table (GBytes *entries)
{
  GString *table = g_string_new (NULL);
  g_autoptr (GString) index =
      append_block (table, g_bytes_get_data (entries, NULL), g_bytes_get_size (entries));
  g_autoptr (GString) footer = NULL;

  g_string_prepend_len (index, (const char[]){ 0, 0, (char) index->len }, 3);
  footer = g_string_prepend_len (append_block (table, index->str, index->len), "\0\0", 2);
  while (footer->len < TABLE_FOOTER_SIZE - strlen (TABLE_MAGIC))
    g_string_append_c (footer, '\0');
  return g_string_free_to_bytes (
      g_string_append (g_string_append_len (table, footer->str, (gssize) footer->len), TABLE_MAGIC));
}

static void
read_index (GBytes *index)
{
  static const char *const keys[] = { "", "a", "calls/.ATTRIBUTES/VARIABLE_VALUE",
                                      "weights/.ATTRIBUTES/VARIABLE_VALUE" };
  g_autofree char *prefix =
      g_build_filename (g_getenv ("G_TEST_SRCDIR"), "tests/data/module_model/variables/variables", NULL);
  g_autoptr (PvCheckpoint) checkpoint = pv_checkpoint_new (index, prefix, NULL);

  for (guint i = 0; checkpoint && i < G_N_ELEMENTS (keys); i++)
    {
      g_autoptr (PvTensor) tensor = pv_checkpoint_read (checkpoint, keys[i], NULL);

      g_assert_true (!tensor || pv_tensor_is_dense (tensor));
    }
}

static void
feed_checkpoint (GBytes *input)
{
  g_autoptr (GBytes) table = wrap_in_table (input);

  read_index (input);
  read_index (table);
}

static void
feed_log (GBytes *input)
{
  static const char text[] =
      NODES (CONST ("w", "", "1", ""), CALL ("y", "f", "'w'", ""),
             "library {" FUNCTION ("f", IN_BODY ("layer/Relu", "Relu", "'x'", TYPE ("T", "FLOAT")),
                                   "layer/Relu:activations:0") "}");
  g_autoptr (GBytes) graph = g_bytes_new_static (text, strlen (text));
  g_autoptr (PvObservation) observation = pv_observation_read (input, "log", NULL);
  g_autoptr (PvStudy) plain = observation ? open_input (graph, MACHINE) : NULL;
  g_autoptr (PvStudy) study = plain ? pv_study_with_observation (plain, observation) : NULL;
  g_autoptr (PvTimeline) timeline =
      study ? pv_evidence_dup_timeline (study->evidence, study->placement, study->step) : NULL;

  if (!study)
    return;
  g_array_unref (pv_evidence_table_new (study));
  g_array_unref (pv_diagnose (observation, FALSE));
  g_free (pv_diagnosis_dup_summary (observation));
  g_free (timeline ? pv_timeline_summarise (timeline, FALSE) : NULL);
  pv_study_get_prediction (study);
}

static void
feed_npy (GBytes *input)
{
  g_autoptr (PvTensor) tensor = pv_npy_parse (input, NULL);

  g_free (tensor ? pv_tensor_to_summary (tensor) : NULL);
}

/* Spelling a name out gives one that reads the same. */
static void
feed_device_name (GBytes *input)
{
  g_autofree char *text = pv_wire_dup_text (pv_wire_from_bytes (input));
  g_autofree char *spelled = NULL;
  g_autoptr (GBytes) empty =
      g_bytes_new_static (NODE ("a", "NoOp", "", ""), strlen (NODE ("a", "NoOp", "", "")));
  g_autoptr (PvStudy) study = pv_file_has_extension (text, ".json") ? NULL : open_input (empty, text);
  PvDeviceName name;
  PvDeviceSpec spec, again;

  if (pv_device_name_parse (text, &name))
    {
      spelled = pv_device_name_to_string (&name);
      g_free (pv_device_name_describe (&name));
      g_assert_true (strstr (spelled, ":-") || pv_device_name_parse (spelled, &name));
    }
  if (pv_device_spec_parse (text, &spec, NULL)
      && pv_device_spec_parse (pv_device_spec_to_string (&spec), &again, NULL))
    pv_device_spec_nest (spelled ? spelled : text, &again);
}

static gboolean
is_quick_to_run (const PvStudy *study)
{
  for (guint node = 0; node < study->graph->n_nodes; node++)
    for (guint port = 0; study->step->runs[node] && port < study->typing->node_types[node].n_outputs; port++)
      {
        const PvTensorInfo *info = pv_shapes_get (study->shapes, (PvEndpoint){ node, (int) port });
        gint64 bytes = pv_shape_bytes (&info->shape, info->dtype);

        if (info->dtype != PV_DTYPE_RESOURCE && (bytes == PV_UNKNOWN || bytes > MAX_TENSOR_BYTES))
          return FALSE;
      }
  return TRUE;
}

static void export(PvStudy *study, guint variety)
{
  static const char *const names[] = { "a.svg", "a.dot", "a.csv" };
  const PvDocument *document = study->document;
  g_autofree guint8 *is_hidden = pv_filter_dup_hidden (&document->view.filter, study);
  g_autoptr (PvTree) tree =
      pv_tree_new (study->typing, document->positions, is_hidden, document->view.is_flat);
  g_autofree guint8 *is_open = pv_tree_dup_open_flags (tree, document->view.is_open);
  g_autoptr (PvLayout) layout =
      pv_layout_new (tree, is_open, document->positions, (PvLayoutFormat){ 0 }, NULL);
  g_autoptr (PvPicture) picture =
      pv_picture_new (layout, study, &(PvOverlay){ .colour_by = variety % PV_N_COLOURINGS });
  g_autofree char *note = NULL;
  g_autoptr (GBytes) content = pv_export_render (
      picture, &(PvExportOptions){ .page.theme = &pv_theme_light, .lists_copies = variety % 2 == 0 },
      names[variety % G_N_ELEMENTS (names)], &note, NULL);

  g_assert_nonnull (content);
}

/* What is saved must open again. */
static void
feed_document (GBytes *input)
{
  g_autoptr (PvStudy) study = pv_graph_reader_find (input) ? NULL : open_input (input, NULL);
  g_autoptr (GBytes) saved =
      study && study->graph->n_nodes <= MAX_NODES ? pv_document_print (study->document) : NULL;
  g_autoptr (PvStudy) again = saved ? open_input (saved, NULL) : NULL;
  PvProposal *proposal;

  if (!saved)
    return;
  g_assert_nonnull (again);
  g_ptr_array_unref (pv_list_off_gpu (study->placement, study->step, study->copies));
  for (guint node = 0; node < study->graph->n_nodes; node++)
    g_free (pv_study_dup_reason (study, node));
  if (is_quick_to_run (study))
    pv_run_free (pv_run (study, &(PvRunOptions){ .n_steps = 2 }, NULL));
  proposal = pv_propose (study, &(PvPlacerOptions){ PV_PLACER_GREEDY, .max_pins = PV_NONE }, NULL, NULL);
  g_clear_pointer (&proposal, pv_proposal_unref);
  export(study, (guint) g_bytes_get_size (input));
}

/* A model goes the whole way of a document, and takes pins. */
static void
feed_onnx (GBytes *input)
{
  g_autoptr (PvStudy) study = is_onnx (input) ? open_input (input, MACHINE) : NULL;
  g_autoptr (PvDocument) document = NULL;
  g_autoptr (GArray) pins = NULL;
  g_autoptr (PvStudy) pinned = NULL;
  PvPin pin;

  if (!study || study->graph->n_nodes == 0)
    return;
  feed_document (input);
  g_ptr_array_unref (pv_list_findings (study, NULL));
  document = pv_document_copy (study->document);
  pins = pv_pins_dup_array (document->pins);
  if (pv_pin_init (&pin, study->graph->nodes[study->graph->n_nodes - 1]->name, "CPU:0", NULL))
    pv_document_set_pins (document, g_array_append_val (pins, pin));
  pinned = pv_study_update (study, document);
  g_free (pinned->framework->jobs.dup_pin_code (pinned));
}

const PvFuzzTarget pv_fuzz_targets[] = {
  { "wire", feed_wire },
  { "text", feed_text },
  { "events", feed_events },
  { "checkpoint", feed_checkpoint },
  { "log", feed_log },
  { "npy", feed_npy },
  { "device-name", feed_device_name },
  { "document", feed_document },
  { "onnx", feed_onnx },
  { 0 },
};
