#include "core/frameworks/tensorflow/files/pv-tf-format.h"

#include <string.h>

#include "core/frameworks/tensorflow/files/pv-checkpoint.h"
#include "core/frameworks/tensorflow/files/pv-events.h"
#include "core/frameworks/tensorflow/files/pv-tf-schema.h"
#include "core/proto/pv-proto-lexer.h"

#define ONNX_GRAPH 7
#define ONNX_OPSET 8

#define FROM_KERAS \
  N_ ("In Python, keras.models.load_model(FILE).export(FOLDER) makes a SavedModel of it, which opens here.")
#define FROM_CHECKPOINT \
  N_ ("Open the .meta file or the SavedModel that belongs to it, or build the model in Python and save it with tf.saved_model.save().")
#define FROM_ORIGINAL N_ ("Open the SavedModel that it was converted from.")

typedef struct
{
  const char *what;
  const char *advice;
} UnsupportedFormat;

static const UnsupportedFormat checkpoint = { N_ ("part of a checkpoint, which has weights but no graph"),
                                              FROM_CHECKPOINT };
static const UnsupportedFormat onnx = { N_ ("an ONNX model, which Placeviz does not read"),
                                        N_ ("If it was converted from a SavedModel, open that.") };
static const UnsupportedFormat keras = { N_ ("a Keras archive, which lists layers but has no graph"),
                                         FROM_KERAS };
static const UnsupportedFormat side_file = { N_ ("a side file of a SavedModel, without the graph"),
                                             N_ ("Open the folder that holds it.") };

static const struct
{
  gsize offset;
  const char *magic;
  UnsupportedFormat unsupported_format;
} magics[] = {
  { 0,
    "\x89HDF",
    { N_ ("an HDF5 file, such as Keras writes, which has weights and layers but no graph"), FROM_KERAS } },
  { 4, "TFL3", { N_ ("a TensorFlow Lite model, whose ops TensorFlow does not place"), FROM_ORIGINAL } },
  { 0,
    "PK\3\4",
    { N_ ("a ZIP archive, as a .keras file or a PyTorch model is"),
      N_ ("If it holds a SavedModel, unpack it and open the folder.") } },
  { 0, "\x1f\x8b", { N_ ("compressed with gzip"), N_ ("Unpack it first.") } },
  { 0, "\x93NUMPY", { N_ ("a NumPy array, not a graph"), N_ ("It can be the feed of a placeholder.") } },
  { 0,
    "model_checkpoint_path:",
    { N_ ("a list of checkpoints, which have weights but no graph"), FROM_CHECKPOINT } },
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

static const UnsupportedFormat *
find_unsupported_format (GBytes *content, const char *path)
{
  g_autofree char *name = g_path_get_basename (path);
  PvWire wire = pv_wire_from_bytes (content), rest = wire;
  PvWireField first;

  if (has_at (wire, 0, "PK\3\4")
      && (has_at (wire, 30, "metadata.json") || has_at (wire, 30, "config.json")
          || g_str_has_suffix (name, ".keras")))
    return &keras;
  for (guint i = 0; i < G_N_ELEMENTS (magics); i++)
    if (has_at (wire, magics[i].offset, magics[i].magic))
      return &magics[i].unsupported_format;

  /* These have no mark of their own. */
  if (pv_checkpoint_sniff (content)
      || g_pattern_match_simple ("*.data-?????"
                                 "-of-?????",
                                 name))
    return &checkpoint;
  if (g_str_equal (name, "fingerprint.pb") || g_str_equal (name, "keras_metadata.pb"))
    return &side_file;
  return !pv_proto_is_text (wire) && !pv_events_sniff (content) && pv_wire_next (&rest, &first)
                 && first.number == 1 && first.type == PV_WIRE_VARINT
                 && (has_field (wire, ONNX_GRAPH) || has_field (wire, ONNX_OPSET))
             ? &onnx
             : NULL;
}

gboolean
pv_tf_check_format (GBytes *content, const char *path, GError **error)
{
  const UnsupportedFormat *format = find_unsupported_format (content, path);

  if (!format)
    return TRUE;
  return pv_fail (error, PV_ERROR_FILE, _ ("it is %s. %s"), _ (format->what), _ (format->advice));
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

static PvTfFormat
sniff_wire (PvWire wire)
{
  if (has_at (wire, 0, "\x08\x01\x12")
      || (!holds_nodes (wire)
          && holds_nodes (get_first (get_first (wire, PV_SAVED_MODEL_GRAPH), PV_META_GRAPH))))
    return PV_TF_SAVED_MODEL;
  if (has_at (get_first (get_first (get_first (wire, PV_RUN_STEP_STATS), PV_STEP_STATS_DEVICE),
                         PV_DEVICE_STATS_NAME),
              0, "/"))
    return PV_TF_RUN_METADATA;
  if (holds_several_nodes (wire))
    return PV_TF_GRAPHDEF; /* without a walk past all of them */
  if (holds_nodes (get_first (wire, PV_META_GRAPH)))
    return PV_TF_META_GRAPH;
  return !holds_nodes (wire)
                 && (holds_nodes (get_first (wire, PV_RUN_PARTITION))
                     || has_field (get_first (wire, PV_RUN_FUNCTION_GRAPHS), PV_FUNCTION_GRAPHS_ORIGINAL))
             ? PV_TF_RUN_METADATA
             : PV_TF_GRAPHDEF;
}

PvTfFormat
pv_tf_sniff (GBytes *content)
{
  PvWire wire = pv_wire_from_bytes (content);

  if (pv_events_sniff (content))
    return PV_TF_EVENTS;
  return pv_proto_is_text (wire) ? sniff_text (wire) : sniff_wire (wire);
}
