/* Values at the edges of each op, which the sampled cases miss. The answers are TensorFlow 2.19's. */
#include "tests/pv-test.h"

#define FLOATS(name, count, values) CONST (name, DIM (count), values, "")
#define INT_OP(op, inputs) NODE ("out", op, inputs, TYPE ("T", "INT32"))
#define FLOAT_OP(op, inputs, rest) OP ("out", op, inputs, rest)

#define IMAGE(name, rows, columns, values) CONST (name, DIM (1) DIM (rows) DIM (columns) DIM (1), values, "")
#define CONV(rest) \
  NODES (IMAGE ("x", 2, 2, "1"), IMAGE ("w", 1, 1, "1"), FLOAT_OP ("Conv2D", "'x', 'w'", rest))
#define SAME ATTR ("padding", "s: 'SAME'")
#define VALID ATTR ("padding", "s: 'VALID'")
#define UNIT_STRIDES LIST ("strides", "1, 1, 1, 1")
#define CAST(from, to, rest) NODE ("out", "Cast", "'x'", TYPE ("SrcT", from) TYPE ("DstT", to) rest)
#define GATHER                                 \
  NODE ("out", "GatherV2", "'x', 'i', 'axis'", \
        TYPE ("Tparams", "FLOAT") TYPE ("Tindices", "INT32") TYPE ("Taxis", "INT32"))
#define STRINGS(name, dims, values) CONST_OF (name, "STRING", dims, "string_val: [" values "]", "")
#define REPLACE(pattern)                           \
  NODES (STRINGS ("x", "", "'é1 b'"),              \
         NODE ("out", "StaticRegexReplace", "'x'", \
               ATTR ("pattern", "s: '" pattern "'") ATTR ("rewrite", "s: '_'")))
#define INDEX TYPE ("Index", "INT32")

static const struct Case
{
  const char *name;
  const char *graph;
  const char *result;
  const char *error;
} cases[] = {
  { .name = "integer-powers-wrap",
    .graph = NODES (INTS ("x", DIM (4), "2, -3, 0, 3"), INTS ("y", DIM (4), "31, 3, 0, 40"),
                    INT_OP ("Pow", "'x', 'y'")),
    .result = "[-2147483648, -27, 1, 689956897]" },
  { .name = "negative-integer-power",
    .graph = NODES (INTS ("x", DIM (2), "2, 2"), INTS ("y", DIM (2), "1, -1"), INT_OP ("Pow", "'x', 'y'")),
    .error = "out (Pow) on CPU:0: an integer cannot be raised to a negative power" },
  { .name = "negation-wraps",
    .graph = NODES (INTS ("x", DIM (1), "-2147483648"), INT_OP ("Neg", "'x'")),
    .result = "[-2147483648]" },
  { .name = "maximum-keeps-nan",
    .graph =
        NODES (FLOATS ("x", 2, "nan, 1"), FLOATS ("y", 2, "1, nan"), FLOAT_OP ("Maximum", "'x', 'y'", "")),
    .result = "[nan, nan]" },
  { .name = "minimum-keeps-nan",
    .graph =
        NODES (FLOATS ("x", 2, "nan, 1"), FLOATS ("y", 2, "1, nan"), FLOAT_OP ("Minimum", "'x', 'y'", "")),
    .result = "[nan, nan]" },
  { .name = "relu6-keeps-nan",
    .graph = NODES (FLOATS ("x", 3, "nan, 7, -1"), FLOAT_OP ("Relu6", "'x'", "")),
    .result = "[nan, 6, 0]" },
  { .name = "relu6-of-integers",
    .graph = NODES (INTS ("x", DIM (3), "7, -1, 3"), INT_OP ("Relu6", "'x'")),
    .result = "[6, 0, 3]" },
  { .name = "sigmoid-saturates",
    .graph = NODES (FLOATS ("x", 2, "-200, 200"), FLOAT_OP ("Sigmoid", "'x'", "")),
    .result = "[0, 1]" },
  { .name = "default-alpha",
    .graph = NODES (FLOATS ("x", 2, "-10, 2"), FLOAT_OP ("LeakyRelu", "'x'", "")),
    .result = "[-2, 2]" },
  { .name = "alpha-above-one",
    .graph = NODES (FLOATS ("x", 2, "-10, 2"),
                    FLOAT_OP ("LeakyRelu", "'x'", "attr { key: 'alpha' value { f: 2 } }")),
    .result = "[-20, 2]" },
  { .name = "add-n-does-not-broadcast",
    .graph = NODES (FLOATS ("x", 2, "1"), FLOATS ("y", 1, "1"),
                    FLOAT_OP ("AddN", "'x', 'y'", "attr { key: 'N' value { i: 2 } }")),
    .error = "out (AddN): all inputs must have one shape, not [2] and [1]" },
  { .name = "division-by-zero",
    .graph = NODES (INTS ("x", DIM (2), "1, 0"), INT_OP ("FloorDiv", "'x', 'x'")),
    .error = "an integer cannot be divided by zero" },
  { .name = "lowest-by-minus-one",
    .graph = NODES (INTS ("x", "", "-2147483648"), INTS ("y", "", "-1"), INT_OP ("FloorMod", "'x', 'y'")),
    .result = "0" },
  { .name = "cast-out-of-range",
    .graph = NODES (FLOATS ("x", 4, "nan, 3e9, -inf, -1.9"), CAST ("FLOAT", "INT32", "")),
    .result = "[-2147483648, -2147483648, -2147483648, -1]" },
  { .name = "cast-truncating",
    .graph = NODES (CONST_OF ("x", "DOUBLE", "", "double_val: 1", ""),
                    CAST ("DOUBLE", "FLOAT", ATTR ("Truncate", "b: true"))),
    .error = "Truncate is true" },
  { .name = "cast-to-half",
    .graph = NODES (FLOATS ("x", 3, "2049, 70000, 1e-8"), CAST ("FLOAT", "HALF", "")),
    .result = "[2048, inf, 0]" },
  { .name = "cast-to-complex",
    .graph = NODES (FLOATS ("x", 1, "1"), CAST ("FLOAT", "COMPLEX128", "")),
    .error = "cannot run Cast on complex128" },
  { .name = "max-keeps-nan",
    .graph =
        NODES (FLOATS ("x", 40, "1, nan, 2"), INTS ("axis", "", "0"), FLOAT_OP ("Max", "'x', 'axis'", "")),
    .result = "nan" },
  { .name = "long-sum-loses-nothing",
    .graph =
        NODES (FLOATS ("x", 20000000, "1"), INTS ("axis", "", "0"), FLOAT_OP ("Mean", "'x', 'axis'", "")),
    .result = "1" },
  { .name = "integer-mean-does-not-wrap",
    .graph =
        NODES (INTS ("x", DIM (2), "2147483647"), INTS ("axis", "", "0"), INT_OP ("Mean", "'x', 'axis'")),
    .result = "2147483647" },
  { .name = "axis-out-of-range",
    .graph = NODES (FLOATS ("x", 2, "1"), INTS ("axis", "", "-2"), FLOAT_OP ("Sum", "'x', 'axis'", "")),
    .error = "out (Sum): there is no axis -2 in 1 dimension" },
  { .name = "index-out-of-range",
    .graph = NODES (FLOATS ("x", 3, "1"), INTS ("i", DIM (2), "0, 3"), INTS ("axis", "", "0"), GATHER),
    .error = "out (GatherV2) on CPU:0: element 1 of its indices is 3, but must be from 0 to 2" },
  { .name = "negative-index",
    .graph = NODES (FLOATS ("x", 3, "1"), INTS ("i", "", "-1"), INTS ("axis", "", "0"), GATHER),
    .error = "is -1, but" },
  { .name = "slice-out-of-range",
    .graph =
        NODES (FLOATS ("x", 3, "1"), INTS ("n", DIM (1), "2"), FLOAT_OP ("Slice", "'x', 'n', 'n'", INDEX)),
    .error = "the slice is out of range for axis 0 of [3]" },
  { .name = "zero-stride",
    .graph = NODES (FLOATS ("x", 3, "1"), INTS ("n", DIM (1), "0"),
                    FLOAT_OP ("StridedSlice", "'x', 'n', 'n', 'n'", INDEX)),
    .error = "a stride cannot be 0" },
  { .name = "reshape-misfit",
    .graph = NODES (FLOATS ("x", 6, "1"), INTS ("n", DIM (2), "4, -1"), FLOAT_OP ("Reshape", "'x', 'n'", "")),
    .error = "a tensor of shape [6] cannot take the shape [4, ?]" },
  { .name = "repeated-axis",
    .graph = NODES (IMAGE ("x", 1, 1, "1"), INTS ("n", DIM (4), "0, 1, 1, 3"),
                    FLOAT_OP ("Transpose", "'x', 'n'", "")),
    .error = "axis 1 is named twice" },
  { .name = "negative-padding",
    .graph =
        NODES (FLOATS ("x", 3, "1"), INTS ("n", DIM (1) DIM (2), "-1"), FLOAT_OP ("Pad", "'x', 'n'", "")),
    .error = "a padding cannot be -1" },
  { .name = "unknown-layout",
    .graph = CONV (SAME UNIT_STRIDES ATTR ("data_format", "s: 'NCHW_VECT_C'")),
    .error = "data_format is 'NCHW_VECT_C', but Placeviz knows only NHWC/NCHW" },
  { .name = "stride-over-the-batch",
    .graph = CONV (SAME LIST ("strides", "2, 1, 1, 1")),
    .error = "strides must be 1 for the batch" },
  { .name = "window-just-too-large",
    .graph = NODES (IMAGE ("x", 2, 2, "1"), IMAGE ("w", 3, 1, "1"),
                    FLOAT_OP ("Conv2D", "'x', 'w'", VALID UNIT_STRIDES)),
    .result = "[]" },
  { .name = "window-far-too-large",
    .graph = NODES (IMAGE ("x", 2, 2, "1"), IMAGE ("w", 4, 1, "1"),
                    FLOAT_OP ("Conv2D", "'x', 'w'", VALID UNIT_STRIDES)),
    .error = "a window that spans 4 does not fit" },
  { .name = "old-batches-do-not-broadcast",
    .graph = NODES (IMAGE ("x", 1, 1, "1"), IMAGE ("y", 3, 1, "1"), FLOAT_OP ("BatchMatMul", "'x', 'y'", "")),
    .error = "the batches [1, 1] and [1, 3] differ" },
  { .name = "missing-padding", .graph = CONV (UNIT_STRIDES), .error = "it lacks the attribute 'padding'" },
  { .name = "stray-paddings",
    .graph = CONV (SAME UNIT_STRIDES LIST ("explicit_paddings", "0, 0, 1, 1, 1, 1, 0, 0")),
    .error = "explicit_paddings must be empty" },
  { .name = "attribute-of-another-kind",
    .graph = NODES (CONST ("x", DIM (1) DIM (1), "1", ""),
                    FLOAT_OP ("MatMul", "'x', 'x'", ATTR ("transpose_a", "i: 1"))),
    .error = "transpose_a is '1', but must be true or false" },
  { .name = "coordinate-out-of-range",
    .graph =
        NODES (CONST ("x", DIM (3) DIM (4), "1", ""), INTS ("i", DIM (2), "0, 5"),
               NODE ("out", "GatherNd", "'x', 'i'", TYPE ("Tparams", "FLOAT") TYPE ("Tindices", "INT32"))),
    .error = "out (GatherNd) on CPU:0: element 0 of its indices is 5, but must be from 0 to 3" },
  { .name = "label-out-of-range",
    .graph = NODES (CONST ("x", DIM (1) DIM (4), "1", ""), INTS ("i", DIM (1), "4"),
                    FLOAT_OP ("SparseSoftmaxCrossEntropyWithLogits", "'x', 'i'", TYPE ("Tlabels", "INT32"))),
    .error = "is 4, but must be from 0 to 3" },
  { .name = "failed-assertion",
    .graph = NODES (CONST_OF ("no", "BOOL", "", "bool_val: false", ""), STRINGS ("why", "", "'too large'"),
                    NODE ("out", "Assert", "'no', 'why'", ATTR ("T", "list { type: DT_STRING }"))),
    .error = "out (Assert): the assertion failed: \"too large\"" },
  { .name = "not-finite",
    .graph =
        NODES (FLOATS ("x", 2, "1, inf"), FLOAT_OP ("CheckNumerics", "'x'", ATTR ("message", "s: 'loss'"))),
    .error = "out (CheckNumerics): its input holds a NaN or an infinity: loss" },
  { .name = "table-not-filled",
    .graph = NODES (
        NODE ("table", "HashTableV2", "", TYPE ("key_dtype", "INT32") TYPE ("value_dtype", "INT32")),
        INTS ("x", "", "1"),
        NODE ("out", "LookupTableFindV2", "'table', 'x', 'x'", TYPE ("Tin", "INT32") TYPE ("Tout", "INT32"))),
    .error = "out (LookupTableFindV2): the table 'table' has not been filled" },
  { .name = "item-out-of-range",
    .graph = NODES (INTS ("n", "", "2"),
                    NODE ("list", "TensorListReserve", "'n', 'n'",
                          TYPE ("element_dtype", "FLOAT") TYPE ("shape_type", "INT32")),
                    NODE ("out", "TensorListGetItem", "'list', 'n', 'n'", TYPE ("element_dtype", "FLOAT"))),
    .error = "out (TensorListGetItem): the index 2 is out of range for a list of length 2" },
  { .name = "equation-misfit",
    .graph = NODES (FLOATS ("x", 2, "1"), FLOATS ("y", 3, "1"),
                    FLOAT_OP ("Einsum", "'x', 'y'", ATTR ("N", "i: 2") ATTR ("equation", "s: 'i,i->'"))),
    .error = "the equation 'i,i->' does not suit" },
  { .name = "classes-are-ascii", .graph = REPLACE ("\\\\w"), .result = "\"é_ _\"" },
  { .name = "a-dot-is-a-character", .graph = REPLACE ("^."), .result = "\"_1 b\"" },
  { .name = "looking-ahead", .graph = REPLACE ("1(?= )"), .error = "its pattern has '(?= '" },
  { .name = "reference-to-a-group", .graph = REPLACE ("(b)\\\\1"), .error = "its pattern has '\\1'" },
  { .name = "out-of-memory",
    .graph = NODES (FLOATS ("x", 1, "1"), INTS ("n", DIM (2), "1000000"), FLOAT_OP ("Fill", "'n', 'x'", "")),
    .error = "out of memory for 4.0" },
  { .name = "beyond-any-memory",
    .graph =
        NODES (FLOATS ("x", 1, "1"), INTS ("n", DIM (3), "2000000000"), FLOAT_OP ("Fill", "'n', 'x'", "")),
    .error = "out (Fill): its output, of shape [2000000000, 2000000000, 2000000000], is too large" },
};

static void
test_result (gconstpointer data)
{
  const struct Case *one = data;
  g_autoptr (PvStudy) study = pv_test_open (one->graph, "CPU:0");
  g_autofree char *result = pv_test_evaluate (study);

  g_assert_cmpstr (result, ==, one->result);
}

static void
test_error (gconstpointer data)
{
  const struct Case *one = data;
  g_autoptr (PvStudy) study = pv_test_open (one->graph, "CPU:0");
  g_autoptr (PvRun) run = pv_test_run (study, NULL);

  g_assert_cmpuint (run->problems->len, ==, 1);
  pv_assert_contains (pv_problems_get (run->problems, 0)->message, one->error);
}

int
main (int argc, char **argv)
{
  pv_test_init (&argc, &argv);
  for (const struct Case *one = cases; one < cases + G_N_ELEMENTS (cases); one++)
    {
      g_autofree char *path = g_strconcat ("/op-edges/", one->name, NULL);

      g_test_add_data_func (path, one, one->error ? test_error : test_result);
    }
  return g_test_run ();
}
