#include "core/frameworks/tensorflow/files/pv-tf-format.h"

#include <string.h>

#include "core/base/pv-file.h"
#include "core/frameworks/tensorflow/files/pv-checkpoint.h"
#include "core/frameworks/tensorflow/files/pv-events.h"
#include "core/frameworks/tensorflow/files/pv-tf-schema.h"
#include "core/proto/pv-proto-lexer.h"

#define HDF5_MAGIC "\x89HDF"
#define KERAS_WEIGHTS_EXTENSION ".weights.h5"
#define ZIP_MAGIC "PK\3\4"
#define ZIP_FIRST_NAME_OFFSET 30
#define TFLITE_MAGIC_OFFSET 4

/* In two parts, because "??" before "-" would be a trigraph. */
#define SHARD_PATTERN \
  "*.data-?????"      \
  "-of-?????"

/* The schema's version, 1, and the tag of the first meta graph. */
#define SAVED_MODEL_START "\x08\x01\x12"

#define FROM_CHECKPOINT \
  N_ ("Open the .meta file or the SavedModel that belongs to it, or build the model in Python and save it with tf.saved_model.save().")
#define FROM_ORIGINAL N_ ("Open the SavedModel that it was converted from.")

typedef struct
{
  const char *problem;
  const char *advice;
} UnsupportedFormat;

static const UnsupportedFormat checkpoint = {
  .problem = N_ ("it is part of a checkpoint, which has weights but no graph."),
  .advice = FROM_CHECKPOINT,
};
static const UnsupportedFormat keras = {
  .problem = N_ ("it is a Keras model, or the start of one."),
  .advice = N_ ("Placeviz reads those only as whole files on this computer, through Python."),
};
static const UnsupportedFormat keras_weights = {
  .problem = N_ ("it has the weights of a Keras model, but not its layers."),
  .advice =
      N_ ("Open the model's .keras file, or build the model in Python and pass it to placeviz.capture()."),
};
static const UnsupportedFormat side_file = {
  .problem = N_ ("it is a side file of a SavedModel, without the graph."),
  .advice = N_ ("Open the folder that holds it."),
};

static const struct
{
  gsize offset;
  const char *magic;
  UnsupportedFormat format;
} magics[] = {
  { .offset = TFLITE_MAGIC_OFFSET,
    .magic = "TFL3",
    .format = { .problem = N_ ("it is a TensorFlow Lite model, whose ops TensorFlow does not place."),
                .advice = FROM_ORIGINAL } },
  { .magic = ZIP_MAGIC,
    .format = { .problem = N_ ("it is a ZIP archive, as a .keras file or a PyTorch model is."),
                .advice = N_ ("If it holds a SavedModel, unpack it and open the folder.") } },
  { .magic = "\x1f\x8b",
    .format = { .problem = N_ ("it is compressed with gzip."), .advice = N_ ("Unpack it first.") } },
  { .magic = "\x93NUMPY",
    .format = { .problem = N_ ("it is a NumPy array, not a graph."),
                .advice = N_ ("It can be the feed of a placeholder.") } },
  { .magic = "model_checkpoint_path:",
    .format = { .problem = N_ ("it is a list of checkpoints, which have weights but no graph."),
                .advice = FROM_CHECKPOINT } },
};

static const struct
{
  PvTfFormat kind;
  const PvProtoField *message;
} messages[] = {
  { PV_TF_META_GRAPH, pv_tf_meta_graph },
  { PV_TF_SAVED_MODEL, pv_tf_saved_model },
  { PV_TF_RUN_METADATA, pv_tf_run_metadata },
};

static gboolean
has_at (PvWire content, gsize offset, const char *magic)
{
  return pv_wire_get_size (content) >= offset + strlen (magic)
         && memcmp (content.at + offset, magic, strlen (magic)) == 0;
}

/* Of the first field with that number; empty unless that is a message or a string. */
static PvWire
get_first (PvWire wire, guint number)
{
  PV_FOR_EACH_FIELD (field, wire, number)
    return field.type == PV_WIRE_BYTES ? field.payload : (PvWire){ wire.end, wire.end };
  return (PvWire){ wire.end, wire.end };
}

static gboolean
has_field (PvWire wire, guint number)
{
  return pv_wire_get_size (get_first (wire, number)) > 0;
}

static gboolean
is_keras_archive (PvWire wire, const char *name)
{
  if (!has_at (wire, 0, ZIP_MAGIC))
    return FALSE;
  return has_at (wire, ZIP_FIRST_NAME_OFFSET, "metadata.json")
         || has_at (wire, ZIP_FIRST_NAME_OFFSET, "config.json") || pv_file_has_extension (name, ".keras");
}

gboolean
pv_tf_sniff_keras (GBytes *start, const char *path)
{
  PvWire wire = pv_wire_from_bytes (start);

  if (has_at (wire, 0, HDF5_MAGIC))
    return !pv_file_has_extension (path, KERAS_WEIGHTS_EXTENSION);
  return is_keras_archive (wire, path);
}

static const UnsupportedFormat *
find_unsupported_format (GBytes *content, const char *path)
{
  g_autofree char *name = g_path_get_basename (path);
  PvWire wire = pv_wire_from_bytes (content);

  if (pv_tf_sniff_keras (content, name))
    return &keras;
  if (has_at (wire, 0, HDF5_MAGIC))
    return &keras_weights;
  for (guint i = 0; i < G_N_ELEMENTS (magics); i++)
    if (has_at (wire, magics[i].offset, magics[i].magic))
      return &magics[i].format;

  /* These have no mark of their own. */
  if (pv_checkpoint_sniff (content) || g_pattern_match_simple (SHARD_PATTERN, name))
    return &checkpoint;
  if (g_str_equal (name, "fingerprint.pb") || g_str_equal (name, "keras_metadata.pb"))
    return &side_file;
  return NULL;
}

gboolean
pv_tf_check_format (GBytes *content, const char *path, GError **error)
{
  const UnsupportedFormat *format = find_unsupported_format (content, path);

  if (!format)
    return TRUE;
  return pv_fail (error, PV_ERROR_FILE, "%s %s", _ (format->problem), _ (format->advice));
}

/* In any letter case, and after any comments. */
static gboolean
starts_with_word (PvWire text, const char *word)
{
  g_auto (PvLexer) lexer = { 0 };

  pv_lexer_init (&lexer, (const char *) text.at, pv_wire_get_size (text));
  return pv_lexer_next (&lexer, NULL) && g_ascii_strcasecmp (lexer.text->str, word) == 0;
}

static PvTfFormat
sniff_text (PvWire text)
{
  for (guint i = 0; i < G_N_ELEMENTS (messages); i++)
    for (const PvProtoField *field = messages[i].message; field->name; field++)
      if (starts_with_word (text, field->name))
        return messages[i].kind;
  return PV_TF_GRAPHDEF;
}

/* A node has an op where a function has nothing, and no name starts with the tag of a field. */
static gboolean
holds_nodes (PvWire wire)
{
  return has_field (get_first (wire, PV_GRAPH_NODE), PV_NODE_OP)
         && !has_at (get_first (get_first (wire, PV_GRAPH_NODE), PV_NODE_NAME), 0, "\n");
}

/* The other messages have that field once. */
static gboolean
holds_several_nodes (PvWire wire)
{
  return holds_nodes (wire) && holds_nodes ((PvWire){ get_first (wire, PV_GRAPH_NODE).end, wire.end });
}

static gboolean
is_saved_model (PvWire wire)
{
  if (has_at (wire, 0, SAVED_MODEL_START))
    return TRUE;
  if (holds_nodes (wire))
    return FALSE;
  return holds_nodes (get_first (get_first (wire, PV_SAVED_MODEL_GRAPH), PV_META_GRAPH));
}

static gboolean
has_step_stats (PvWire wire)
{
  PvWire device = get_first (get_first (wire, PV_RUN_STEP_STATS), PV_STEP_STATS_DEVICE);

  return has_at (get_first (device, PV_DEVICE_STATS_NAME), 0, "/");
}

static gboolean
has_graphs_of_run (PvWire wire)
{
  return holds_nodes (get_first (wire, PV_RUN_PARTITION))
         || has_field (get_first (wire, PV_RUN_FUNCTION_GRAPHS), PV_FUNCTION_GRAPHS_ORIGINAL);
}

static PvTfFormat
sniff_wire (PvWire wire)
{
  if (is_saved_model (wire))
    return PV_TF_SAVED_MODEL;
  if (has_step_stats (wire))
    return PV_TF_RUN_METADATA;
  if (holds_several_nodes (wire))
    return PV_TF_GRAPHDEF; /* without a walk past all of them */
  if (holds_nodes (get_first (wire, PV_META_GRAPH)))
    return PV_TF_META_GRAPH;
  if (!holds_nodes (wire) && has_graphs_of_run (wire))
    return PV_TF_RUN_METADATA;
  return PV_TF_GRAPHDEF;
}

PvTfFormat
pv_tf_sniff (GBytes *content)
{
  PvWire wire = pv_wire_from_bytes (content);

  if (pv_events_sniff (content))
    return PV_TF_EVENTS;
  return pv_proto_is_text (wire) ? sniff_text (wire) : sniff_wire (wire);
}
