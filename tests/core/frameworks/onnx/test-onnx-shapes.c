/* The shapes of ONNX's ops. tests/peers/check_onnx_shapes.py compares many more with ONNX's own tests. */
#include "tests/core/frameworks/onnx/pv-test-onnx.h"

#define Y(op, inputs, rest) ONNX_NODE ("y", op, inputs, rest)
#define LIST_ATTR(name, values) ONNX_ATTR (name, "ints: [" values "]")
#define INT_ATTR(name, value) ONNX_ATTR (name, "i: " #value)
#define MICROSOFT " domain: 'com.microsoft' "
#define ML " domain: 'ai.onnx.ml' "

/* What each case can read. */
#define INPUTS                                                                                    \
  NODES (ONNX_INPUT ("image", FLOAT, SIZE (2) SIZE (4) SIZE (8) SIZE (8)),                        \
         ONNX_INPUT ("filter", FLOAT, SIZE (4) SIZE (4) SIZE (3) SIZE (3)),                       \
         ONNX_INPUT ("text", FLOAT, SIZE (2) SIZE (5) SIZE (8)),                                  \
         ONNX_INPUT ("matrix", FLOAT, SIZE (8) SIZE (3)), ONNX_INPUT ("vector", FLOAT, SIZE (8)), \
         ONNX_INPUT ("ids", INT64, SIZE (2) SIZE (1)),                                            \
         ONNX_INPUT ("gates", FLOAT, SIZE (1) SIZE (12) SIZE (8)), ONNX_INPUT ("flag", BOOL, ""), \
         ONNX_NODE ("shape", "Shape", "'image'", ""))

#define BRANCH(name, op) \
  ONNX_ATTR (name, "g { " ONNX_NODE (name, op, "'text'", "") ONNX_OUTPUT (name "_out") " }")
#define LOOP_BODY                                                                                   \
  NODES (ONNX_INPUT ("turn", INT64, ""), ONNX_INPUT ("goes_on", BOOL, ""),                          \
         ONNX_NODE ("more", "Identity", "'goes_on'", ""), ONNX_NODE ("row", "Neg", "'vector'", ""), \
         ONNX_OUTPUT ("more_out"), ONNX_OUTPUT ("row_out"))
#define SCAN_BODY " input { name: 'slice' } " ONNX_NODE ("row", "Neg", "'slice'", "") ONNX_OUTPUT ("row_out")

/* Elements are seen as the shape of what ConstantOfShape makes of them. */
#define ELEMENTS_OF(op, inputs, rest) ONNX_NODE ("e", op, inputs, rest) Y ("ConstantOfShape", "'e_out'", "")

typedef struct
{
  const char *name;
  const char *nodes;
  const char *shape; /* of y_out; NULL if the node is at fault */
} Case;

static const Case cases[] = {
  { "broadcast", Y ("Add", "'text', 'vector'", ""), "[2, 5, 8]" },
  { "no-broadcast", Y ("Add", "'text', 'matrix'", ""), NULL },
  { "product", Y ("MatMul", "'text', 'matrix'", ""), "[2, 5, 3]" },
  { "product-of-row", Y ("MatMul", "'vector', 'matrix'", ""), "[3]" },
  { "product-of-column", Y ("MatMul", "'text', 'vector'", ""), "[2, 5]" },
  { "no-product", Y ("MatMul", "'matrix', 'matrix'", ""), NULL },
  { "gemm", Y ("Gemm", "'matrix', 'matrix'", INT_ATTR ("transA", 1)), "[3, 3]" },
  { "einsum", Y ("Einsum", "'text', 'matrix'", ONNX_ATTR ("equation", "s: 'bij,jk->kb'")), "[3, 2]" },
  { "lstm", Y ("LSTM", "'text', 'gates', 'gates'", INT_ATTR ("hidden_size", 3)), "[2, 1, 5, 3]" },
  { "conv", Y ("Conv", "'image', 'filter'", LIST_ATTR ("strides", "2, 1") LIST_ATTR ("pads", "1, 0, 1, 0")),
    "[2, 4, 4, 6]" },
  { "conv-without-stride", Y ("Conv", "'image', 'filter'", LIST_ATTR ("strides", "0, 1")), NULL },
  { "conv-transpose", Y ("ConvTranspose", "'image', 'filter'", LIST_ATTR ("strides", "2, 2")),
    "[2, 4, 17, 17]" },
  { "pool",
    Y ("MaxPool", "'image'",
       LIST_ATTR ("kernel_shape", "3, 3") LIST_ATTR ("strides", "2, 2") INT_ATTR ("ceil_mode", 1)),
    "[2, 4, 4, 4]" },
  { "global-pool", Y ("GlobalAveragePool", "'image'", ""), "[2, 4, 1, 1]" },
  { "resize-by-scales", ONNX_FLOATS ("c", "1, 1, 2, 0.5") Y ("Resize", "'image', '', 'c_out'", ""),
    "[2, 4, 16, 4]" },
  { "resize-to-sizes",
    ONNX_INTS ("c", "3, 5") Y ("Resize", "'image', '', '', 'c_out'", LIST_ATTR ("axes", "2, 3")),
    "[2, 4, 3, 5]" },
  { "grid-sample", Y ("GridSample", "'image', 'filter'", ""), "[2, 4, 4, 3]" },
  { "roi-align", Y ("RoiAlign", "'image', 'matrix', 'shape_out'", INT_ATTR ("output_width", 2)),
    "[8, 4, 1, 2]" },
  { "stft",
    ONNX_INT ("step", 1) ONNX_INT ("length", 4) Y ("STFT", "'text', 'step_out', '', 'length_out'", ""),
    "[2, 2, 3, 2]" },
  { "depth-to-space", Y ("DepthToSpace", "'image'", INT_ATTR ("blocksize", 2)), "[2, 1, 16, 16]" },
  { "space-to-depth", Y ("SpaceToDepth", "'image'", INT_ATTR ("blocksize", 2)), "[2, 16, 4, 4]" },
  { "reshape", ONNX_INTS ("c", "0, -1") Y ("Reshape", "'image', 'c_out'", ""), "[2, 256]" },
  { "flatten", Y ("Flatten", "'image'", INT_ATTR ("axis", -1)), "[64, 8]" },
  { "squeeze", Y ("Squeeze", "'ids'", ""), "[2]" },
  { "unsqueeze", ONNX_INTS ("c", "-1, 0") Y ("Unsqueeze", "'vector', 'c_out'", ""), "[1, 8, 1]" },
  { "transpose", Y ("Transpose", "'text'", ""), "[8, 5, 2]" },
  { "expand", ONNX_INTS ("c", "3, 1, 4") Y ("Expand", "'ids', 'c_out'", ""), "[3, 2, 4]" },
  { "tile", ONNX_INTS ("c", "2, 3") Y ("Tile", "'ids', 'c_out'", ""), "[4, 3]" },
  { "split-unevenly",
    Y ("Split", "'text'", "output: 'rest'" INT_ATTR ("axis", 1) INT_ATTR ("num_outputs", 2)), "[2, 3, 8]" },
  { "gather", Y ("Gather", "'text', 'ids'", INT_ATTR ("axis", 1)), "[2, 2, 1, 8]" },
  { "gather-nd", Y ("GatherND", "'text', 'ids'", ""), "[2, 5, 8]" },
  { "pad", ONNX_INTS ("c", "1, -1, 2, 0") Y ("Pad", "'matrix', 'c_out'", ""), "[11, 2]" },
  { "compress", Y ("Compress", "'matrix', 'flag'", INT_ATTR ("axis", 1)), "[8, ?]" },
  { "reduce-all", Y ("ReduceSum", "'text'", INT_ATTR ("keepdims", 0)), "[]" },
  { "arg-max", Y ("ArgMax", "'text'", INT_ATTR ("axis", -1)), "[2, 5, 1]" },
  { "top", ONNX_INTS ("c", "3") Y ("TopK", "'text', 'c_out'", "output: 'indices'"), "[2, 5, 3]" },
  { "non-zero", Y ("NonZero", "'text'", ""), "[3, ?]" },
  { "one-hot", ONNX_INT ("c", 7) Y ("OneHot", "'ids', 'c_out', 'vector'", ""), "[2, 1, 7]" },
  { "random", Y ("RandomNormal", "", LIST_ATTR ("shape", "3, 2")), "[3, 2]" },
  { "layer-norm", Y ("LayerNormalization", "'text', 'vector'", "output: 'mean'"), "[2, 5, 8]" },
  { "attention",
    Y ("Attention", "'text', 'text', 'text'", INT_ATTR ("q_num_heads", 2) INT_ATTR ("kv_num_heads", 2)),
    "[2, 5, 8]" },
  { "multi-head", Y ("MultiHeadAttention", "'text', 'text', 'text'", MICROSOFT INT_ATTR ("num_heads", 2)),
    "[2, 5, 8]" },
  { "packed-product", Y ("MatMulNBits", "'text', 'matrix', 'vector'", MICROSOFT INT_ATTR ("N", 6)),
    "[2, 5, 6]" },
  { "skip-norm", Y ("SkipLayerNormalization", "'text', 'text', 'vector'", MICROSOFT), "[2, 5, 8]" },
  { "classifier",
    Y ("LinearClassifier", "'matrix'", ML "output: 'scores'" LIST_ATTR ("classlabels_ints", "0, 1")), "[8]" },
  { "regressor", Y ("LinearRegressor", "'matrix'", ML), "[8, 1]" },
  { "if", Y ("If", "'flag'", BRANCH ("then_branch", "Neg") BRANCH ("else_branch", "Abs")), "[2, 5, 8]" },
  { "loop", ONNX_INT ("c", 6) Y ("Loop", "'c_out', ''", ONNX_ATTR ("body", "g { " LOOP_BODY " }")),
    "[6, 8]" },
  { "scan", Y ("Scan", "'matrix'", INT_ATTR ("num_scan_inputs", 1) ONNX_ATTR ("body", "g { " SCAN_BODY " }")),
    "[8, 3]" },

  { "elements/part-of-shape", ELEMENTS_OF ("Shape", "'image'", INT_ATTR ("start", 1) INT_ATTR ("end", -1)),
    "[4, 8]" },
  { "elements/concat",
    ONNX_INTS ("c", "7") ELEMENTS_OF ("Concat", "'c_out', 'shape_out'", INT_ATTR ("axis", 0)),
    "[7, 2, 4, 8, 8]" },
  { "elements/gather", ONNX_INTS ("c", "-3, 0") ELEMENTS_OF ("Gather", "'shape_out', 'c_out'", ""),
    "[4, 2]" },
  { "elements/slice-backwards",
    ONNX_INTS ("from", "2") ONNX_INTS ("to", "-9") ONNX_INTS ("by", "-1")
        ELEMENTS_OF ("Slice", "'shape_out', 'from_out', 'to_out', '', 'by_out'", ""),
    "[8, 4, 2]" },
  { "elements/split", ONNX_INTS ("c", "1, 3") ELEMENTS_OF ("Split", "'shape_out', 'c_out'", "output: 'rest'"),
    "[2]" },
  { "elements/product", ELEMENTS_OF ("ReduceProd", "'shape_out'", ""), "[512]" },
  { "elements/quotient", ONNX_INT ("c", 3) ELEMENTS_OF ("Div", "'shape_out', 'c_out'", ""), "[0, 1, 2, 2]" },
  { "elements/remainder", ONNX_INT ("c", 3) ELEMENTS_OF ("Mod", "'shape_out', 'c_out'", ""), "[2, 1, 2, 2]" },
  { "elements/range",
    ONNX_INT ("from", 1) ONNX_INT ("to", 6) ONNX_INT ("by", 2)
        ELEMENTS_OF ("Range", "'from_out', 'to_out', 'by_out'", ""),
    "[1, 3, 5]" },
  { "elements/choice",
    ONNX_INT ("c", 4) ONNX_NODE ("is_less", "Less", "'shape_out', 'c_out'", "")
        ELEMENTS_OF ("Where", "'is_less_out', 'c_out', 'shape_out'", ""),
    "[4, 4, 8, 8]" },
  { "elements/through-floats",
    ONNX_NODE ("real", "Cast", "'shape_out'", INT_ATTR ("to", 1)) ONNX_NODE ("root", "Sqrt", "'real_out'", "")
        ONNX_NODE ("up", "Ceil", "'root_out'", "") ELEMENTS_OF ("Cast", "'up_out'", INT_ATTR ("to", 7)),
    "[2, 2, 3, 3]" },
};

static void
test_case (gconstpointer data)
{
  const Case *one = data;
  g_autofree char *text = g_strdup_printf (
      ONNX_MODEL (
          23,
          "%s %s") "opset_import { domain: 'com.microsoft' version: 1 } opset_import { domain: 'ai.onnx.ml' version: 3 }",
      INPUTS, one->nodes);
  g_autoptr (PvStudy) study = open_onnx (text);

  g_assert_cmpuint (study->shapes->problems->len, ==, one->shape ? 0 : 1);
  if (one->shape)
    g_assert_cmpstr (get_shape (study, "y_out"), ==, one->shape);
}

static void
test_a_named_dimension_sizes_every_input_that_has_it (void)
{
  const char *path =
      write_onnx ("model.onnx", ONNX_MODEL (17, ONNX_INPUT ("a", FLOAT, NAMED ("n") NAMED ("m"))
                                                    ONNX_INPUT ("b", FLOAT, NAMED ("m") NAMED ("k"))
                                                        Y ("MatMul", "'a', 'b'", "")));
  g_autoptr (PvStudy) study = pv_test_open_file (
      path, &(PvOptions){ .dims = (char *[]){ (char *) "m=5", NULL }, .batch = (char *) "3" });

  g_assert_cmpstr (get_shape (study, "a"), ==, "[3, 5]");
  g_assert_cmpstr (get_shape (study, "b"), ==, "[5, ?]");
}

int
main (int argc, char **argv)
{
  pv_test_init (&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = g_strconcat ("/onnx/shapes/", cases[i].name, NULL);

      g_test_add_data_func (path, &cases[i], test_case);
    }
  g_test_add_func ("/onnx/shapes/a-named-dimension-sizes-every-input-that-has-it",
                   test_a_named_dimension_sizes_every_input_that_has_it);
  return g_test_run ();
}
