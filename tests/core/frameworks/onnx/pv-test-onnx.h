/* ONNX models for tests, written in the text format of protocol buffers. */
#pragma once

#include "core/frameworks/onnx/tables/pv-onnx-proto.h"
#include "tests/pv-test.h"

#define WITH_GPU "CPU:0,GPU:0=planned"
#define EXAMPLE pv_test_source_path ("data/examples/keyword-spotter.onnx")

/* The numbers of some types. */
#define FLOAT "1"
#define UINT8 "2"
#define INT32 "6"
#define INT64 "7"
#define BOOL "9"

/* Lists of names are in single quotes: "'a', 'b'". A node's only output is its name with "_out" after it. */
#define ONNX_MODEL(opset, graph) "ir_version: 10 opset_import { version: " #opset " } graph { " graph " } "
#define ONNX_NODE(name, op, inputs, rest) \
  " node { name: '" name "' op_type: '" op "' input: [" inputs "] output: '" name "_out' " rest " } "
#define SIZE(size) " dim { dim_value: " #size " } "
#define NAMED(name) " dim { dim_param: '" name "' } "
#define ONNX_INPUT(name, type, dims) \
  " input { name: '" name "' type { tensor_type { elem_type: " type " shape { " dims " } } } } "
#define ONNX_OUTPUT(name) " output { name: '" name "' } "
#define ONNX_ATTR(name, value) " attribute { name: '" name "' " value " } "
#define ONNX_INTS(name, values) \
  ONNX_NODE (name, "Constant", "", ONNX_ATTR ("value_ints", "ints: [" values "]"))
#define ONNX_INT(name, value) ONNX_NODE (name, "Constant", "", ONNX_ATTR ("value_int", "i: " #value))
#define ONNX_FLOATS(name, values) \
  ONNX_NODE (name, "Constant", "", ONNX_ATTR ("value_floats", "floats: [" values "]"))
#define METADATA(key, value) " metadata_props { key: '" key "' value: \"" value "\" } "

/* Writes the binary form of @text into the temporary folder. */
static inline const char *
write_onnx (const char *name, const char *text)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) content = g_bytes_new_static (text, strlen (text));
  g_autoptr (PvProto) proto = pv_proto_parse (content, pv_onnx_model_proto, NULL, NULL, &error);

  g_assert_no_error (error);
  return pv_test_write_file (name, g_bytes_get_data (proto->wire, NULL),
                             (gssize) g_bytes_get_size (proto->wire));
}

static inline PvStudy *
open_onnx (const char *text)
{
  return pv_test_open_file (write_onnx ("model.onnx", text), &(PvOptions){ .machine = (char *) WITH_GPU });
}

/* The same as if under ORT_DISABLE_ALL. */
static inline PvStudy *
turn_optimisation_off (const PvStudy *study)
{
  PvDocument *document = pv_document_copy (study->document);

  pv_settings_set (&document->settings, PV_SETTING_RUNTIME, 1);
  return pv_test_edit (study, document);
}

/* It lasts as long as the test. */
static inline const char *
get_shape (const PvStudy *study, const char *value)
{
  PvEndpoint tensor;
  char *text;

  g_assert_true (pv_typing_find_tensor (study->typing, value, &tensor, NULL));
  text = g_strdup (PV_SHAPE_TEXT (&pv_shapes_get (study->shapes, tensor)->shape));
  g_test_queue_free (text);
  return text;
}
