#include "core/frameworks/tensorflow/files/pv-tf-schema.h"
#include "tests/pv-test.h"

#define PLAIN CONST ("a", DIM (2), "1.5, -2", "") OP ("b", "Relu", "'a'", DEVICE ("/cpu:0"))
#define VALUE(body)                                                                                            \
  " attr { key: 'dtype' value { type: DT_FLOAT } } attr { key: 'value' value { tensor { dtype: DT_FLOAT " body \
  " } } } "
#define B OP ("b", "Relu", "'a'", DEVICE ("/cpu:0"))

static const struct Case
{
  const char *name;
  const char *text;
  const char *message;
} spellings[] = {
  { "plain", PLAIN, NULL },
  { "byte-order-mark", "\xef\xbb\xbf" PLAIN, NULL },
  { "comments-and-line-ends", "# one\r\n\r\n# two\r" PLAIN "# last", NULL },
  { "angle-brackets", "node: < name \"a\"; op \"Const\"," VALUE ("tensor_shape: < dim: [ { size 2 } ] > float_val: 1.5f float_val: -2e0") ">;" B, NULL },
  { "list-of-nodes", "node: [ { name: 'a' op: 'Co' \"nst\"" VALUE ("tensor_shape { dim { size: 0x2 } } float_val: [1.5, -2,]") "} ]" B, NULL },
  { "escapes", "node { name: '\\u0061' op: '\\x43onst'" VALUE ("tensor_shape {" DIM (2) "} tensor_content: '\\000\\000\\300?\\0\\0\\0\\300'") "}" B, NULL },
  { "letter-case", "Node { Name: 'a' OP: 'Const'" VALUE ("tensor_shape {" DIM (2) "} float_val: [1.5, -2]") "}" NODE ("b", "Relu", "'a:0'", TYPE ("T", "float") DEVICE ("/cpu:0")), NULL },
  { "unknown-fields", "future { a: [1, 'x', { b: c }] [my.ext/x]: 3 }" PLAIN "debug_info { files: 'f' }", NULL },
  { "consumer-first", B CONST ("a", DIM (2), "1.5, -2", ""), NULL },
}, faults[] = {
  { "empty", "", "graph: the file is empty" },
  { "no-nodes", "# nothing\n", "graph: it holds no nodes" },
  { "duplicate", PLAIN B, "line 3: duplicate name 'b': an earlier node, in line 2, has it too" },
  { "missing-input", "\r\r\n" B, "line 3: missing input: 'b' reads 'a', but no node has that name" },
  { "missing-output", PLAIN OP ("c", "Relu", "'b:1'", ""), "line 3: missing input: 'c' reads 'b:1', but that Relu has 1 output" },
  { "cycle", OP ("c", "Relu", "'b'", "") OP ("a", "Relu", "'b'", "") B, "line 3: a cycle that is no while loop: 'b' reads 'a', which reads 'b'" },
  { "self-loop", OP ("a", "Relu", "'a'", ""), "line 1: a cycle that is no while loop: 'a' reads 'a'" },
  { "no-name", "node { op: 'NoOp' }", "line 1: a node has no name" },
  { "no-op", "node { name: 'a' }", "the node 'a' has no op" },
  { "unclosed", PLAIN "node {\n name: 'c'\n", "line 3: the bracket opened here is never closed by a '}'" },
  { "open-string", "node {\n name: 'a\n }", "line 2: a string lacks its closing quote" },
  { "curly-quotes", "node { name: “a” }", "expected a string in straight quotes after 'name', found '“'" },
  { "given-twice", "node { name: 'a'\n name: 'b' }", "line 2: 'name' is given twice" },
  { "bad-type", NODE ("a", "NoOp", "", TYPE ("T", "FLAOT")), "expected a known type after 'type', found 'DT_FLAOT'" },
  { "too-large", "node { attr { value { i: 9223372036854775808 } } }", "expected a whole number" },
  { "too-many-values", "\n" CONST ("a", DIM (1), "1, 2", ""), "line 2: a tensor of shape [1] lists 2 values" },
  { "values-of-another-type", CONST_OF ("a", "FLOAT", "", "int_val: 1", ""), "a float32 tensor lists values of another type" },
  { "short-content", CONST_OF ("a", "FLOAT", DIM (2), "tensor_content: 'abc'", ""), "cannot have 3 bytes of content" },
  { "not-utf-8", "node { name: '\\377' }", "the field 'name' is not UTF-8 text" },
  { "utf-16", "\xff\xfen", "UTF-16" },
  { "colour-codes", CONST ("a", "", "1", "") "\033[0m", "the text holds the control character 0x1b" },
};

static void
assert_plain (PvStudy *study)
{
  g_autofree char *result = pv_test_evaluate (study);

  g_assert_cmpstr (result, ==, "[1.5, 0]");
  g_assert_cmpstr (study->graph->nodes[0]->name, ==, "a");
  g_assert_cmpstr (pv_test_device (study, "b"), ==, "CPU:0");
}

static void
test_spelling (gconstpointer data)
{
  g_autoptr (PvStudy) study = pv_test_open (((const struct Case *) data)->text, NULL);

  assert_plain (study);
}

static void
test_fault (gconstpointer data)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (pv_test_try_open (((const struct Case *) data)->text, -1, NULL, &error));
  g_assert_error (error, PV_ERROR, PV_ERROR_FILE);
  pv_assert_contains (error->message, ((const struct Case *) data)->message);
}

static GString *
encode_plain (void)
{
  g_autoptr (GBytes) text = g_bytes_new_static (PLAIN, strlen (PLAIN));
  g_autoptr (PvProto) proto = pv_proto_parse (text, pv_tf_graph_def, NULL, NULL, NULL);

  return g_string_new_len (g_bytes_get_data (proto->wire, NULL), (gssize) g_bytes_get_size (proto->wire));
}

static void
test_binary (void)
{
  g_autoptr (GString) wire = encode_plain ();
  g_autoptr (PvStudy) study = NULL;

  pv_wire_put_bytes (wire, 99, "unknown", 7);
  study = pv_test_try_open (wire->str, (gssize) wire->len, NULL, NULL);
  assert_plain (study);
}

static void
test_binary_cut_short (void)
{
  g_autoptr (GString) wire = encode_plain ();
  g_autoptr (GError) error = NULL;

  g_assert_null (pv_test_try_open (wire->str, 30, NULL, &error));
  pv_assert_contains (error->message, "graph: byte 0: no whole field starts here");
}

static void
test_any_damaged_byte_is_survived (void)
{
  for (guint i = 0; i < 3000; i++)
    {
      g_autoptr (GString) content = i % 2 ? encode_plain () : g_string_new (PLAIN);
      g_autoptr (GError) error = NULL;
      g_autoptr (PvStudy) study = NULL;

      content->str[g_test_rand_int_range (0, (int) content->len)] = (char) g_test_rand_int ();
      study = pv_test_try_open (content->str, (gssize) content->len, NULL, &error);
      g_assert_true (study ? !error : g_str_has_prefix (error->message, "graph: "));
    }
}

/* Long enough to be read by several threads. */
#define CHAIN_LENGTH 20000

/* A node on each line. Those from @first_nameless on have no name, at every 7000th. */
static GString *
write_chain (guint first_nameless)
{
  GString *text = g_string_new (SHAPED ("n0", "Placeholder", DIM (2), ""));

  for (guint i = 1; i < CHAIN_LENGTH; i++)
    if (i >= first_nameless && i % 7000 == 0)
      g_string_append (text, "node { op: 'Neg' }\n");
    else
      g_string_append_printf (text, OP ("n%u", "Neg", "'n%u'", ""), i, i - 1);
  return text;
}

static void
test_large_graph (void)
{
  g_autoptr (GString) text = write_chain (CHAIN_LENGTH);
  g_autoptr (PvStudy) study = pv_test_open (text->str, "CPU:0,GPU:0=planned");

  g_assert_cmpuint (study->graph->n_nodes, ==, CHAIN_LENGTH);
  for (guint node = 1; node < CHAIN_LENGTH; node++)
    {
      g_assert_cmpuint (pv_graph_get_input (study->graph, node, 0)->from, ==, node - 1);
      g_assert_cmpint (study->typing->node_types[node].outputs[0].dtype, ==, PV_DTYPE_FLOAT32);
    }
}

static void
test_first_fault_of_large_graph (void)
{
  for (guint first = 7000; first < CHAIN_LENGTH; first += 7000)
    {
      g_autoptr (GString) text = write_chain (first);
      g_autofree char *wanted = g_strdup_printf ("line %u: a node has no name", first + 1);
      g_autoptr (GError) error = NULL;

      g_assert_null (pv_test_try_open (text->str, (gssize) text->len, NULL, &error));
      pv_assert_contains (error->message, wanted);
    }
}

static void
add_cases (const char *prefix, const struct Case *cases, guint n_cases, GTestDataFunc func)
{
  for (guint i = 0; i < n_cases; i++)
    {
      g_autofree char *path = g_strconcat (prefix, cases[i].name, NULL);

      g_test_add_data_func (path, &cases[i], func);
    }
}

int
main (int argc, char **argv)
{
  pv_test_init (&argc, &argv);
  add_cases ("/graphdef/spelling/", spellings, G_N_ELEMENTS (spellings), test_spelling);
  add_cases ("/graphdef/fault/", faults, G_N_ELEMENTS (faults), test_fault);
  g_test_add_func ("/graphdef/binary", test_binary);
  g_test_add_func ("/graphdef/binary-cut-short", test_binary_cut_short);
  g_test_add_func ("/graphdef/any-damaged-byte-is-survived", test_any_damaged_byte_is_survived);
  g_test_add_func ("/graphdef/large", test_large_graph);
  g_test_add_func ("/graphdef/first-fault-of-large", test_first_fault_of_large_graph);
  return g_test_run ();
}
