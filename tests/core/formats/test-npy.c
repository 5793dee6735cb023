#include "core/formats/pv-npy.h"
#include "core/graph/pv-tensor-parse.h"
#include "core/graph/pv-tensor-text.h"
#include "tests/pv-test.h"

static PvTensor *
read_npy (const char *dict, const char *data, gsize size, GError **error)
{
  g_autoptr (GString) content = g_string_new_len ("\x93NUMPY\1\0\0\0", 10);

  content->str[8] = (char) strlen (dict);
  g_string_append_len (g_string_append (content, dict), data, (gssize) size);
  return pv_npy_read (pv_test_write_file ("a.npy", content->str, (gssize) content->len), error);
}

static void
test_big_endian_fortran_order (void)
{
  g_autoptr (PvTensor) tensor = read_npy ("{'descr': '>i4', 'fortran_order': True, 'shape': (2, 3), }",
                                          "\0\0\0\1\0\0\0\4\0\0\0\2\0\0\0\5\0\0\0\3\0\0\0\6", 24, NULL);
  g_autofree char *text = pv_tensor_to_summary (tensor);

  g_assert_cmpstr (text, ==, "[[1, 2, 3], [4, 5, 6]]");
}

static void
test_round_trip_fills_in_repeats (void)
{
  g_autoptr (PvTensor) sparse =
      pv_tensor_new (PV_DTYPE_FLOAT64, &(PvShape){ 1, { 3 } }, g_bytes_new ((double[]){ 0.1, 2 }, 16));
  g_autoptr (PvTensor) back = NULL;
  g_autofree char *text = NULL;

  g_assert_true (pv_npy_write (pv_test_temporary_path ("b.npy"), sparse, NULL));
  back = pv_npy_read (pv_test_temporary_path ("b.npy"), NULL);
  text = pv_tensor_to_summary (back);
  g_assert_cmpstr (text, ==, "[0.1, 2, 2]");
}

static void
test_halves_can_be_typed (void)
{
  g_autoptr (PvTensor) typed = pv_tensor_parse ("[1.5, 2049]", PV_DTYPE_FLOAT16, NULL);

  g_assert_cmpuint (g_bytes_get_size (typed->data), ==, 4);
  g_assert_cmpfloat (pv_tensor_get_double (typed, 1), ==, 2048);
  g_assert_null (pv_tensor_parse ("70000", PV_DTYPE_FLOAT16, NULL));
}

static void
test_text_becomes_utf8 (void)
{
  g_autoptr (PvTensor) tensor = read_npy ("{'descr': '>U2', 'fortran_order': False, 'shape': (2,), }",
                                          "\0\0\0\xe9\0\0\0a\0\0\x67\x71\0\0\0\0", 16, NULL);
  g_autofree char *text = pv_tensor_to_summary (tensor);

  g_assert_cmpstr (text, ==, "[\"éa\", \"東\"]");
}

static void
test_faults (void)
{
  static const char *const cases[][2] = {
    { "{'descr': '<f4', 'fortran_order': False, 'shape': (3,), }", "shape [3] cannot have 4 bytes" },
    { "{'descr': '<M8', 'fortran_order': False, 'shape': (2,), }", "its elements are '<M8'" },
    { "{'descr': '|O', 'fortran_order': False, 'shape': (2,), }", "Python objects" },
    { "{'descr': '<U1', 'fortran_order': False, 'shape': (), }", "U+64636261, which is no character" },
    { "{'descr': [('a', '<f4')], 'fortran_order': False, 'shape': (), }", "plain array" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (read_npy (cases[i][0], "abcd", 4, &error));
      pv_assert_contains (error->message, "a.npy: ");
      pv_assert_contains (error->message, cases[i][1]);
    }
}

int
main (int argc, char **argv)
{
  pv_test_init (&argc, &argv);
  g_test_add_func ("/npy/big-endian-fortran-order", test_big_endian_fortran_order);
  g_test_add_func ("/npy/round-trip-fills-in-repeats", test_round_trip_fills_in_repeats);
  g_test_add_func ("/npy/faults", test_faults);
  g_test_add_func ("/npy/halves-can-be-typed", test_halves_can_be_typed);
  g_test_add_func ("/npy/text-becomes-utf8", test_text_becomes_utf8);
  return g_test_run ();
}
