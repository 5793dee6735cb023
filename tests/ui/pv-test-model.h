/* A model that is large enough to be folded. */
#pragma once

#include "tests/pv-test.h"

#define PV_TEST_LAYER_SIZE 20

/* Writes a chain of "input", @n_layers alike layers from "layer_0" on, and "head". Each has a weight. The
 * path lasts as long as the test. */
static inline const char *
pv_test_write_model (guint n_layers)
{
  g_autoptr (GString) text = g_string_new (SHAPED ("input", "Placeholder", DIM (512) DIM (512), ""));
  g_autofree char *previous = g_strdup ("input");

  for (guint layer = 0; layer <= n_layers; layer++)
    {
      g_autofree char *scope = layer < n_layers ? g_strdup_printf ("layer_%u", layer) : g_strdup ("head");

      g_string_append_printf (text, CONST ("%s/kernel", DIM (512) DIM (512), "0.001", ""), scope);
      g_string_append_printf (text, OP ("%s/op0", "MatMul", "'%s', '%s/kernel'", ""), scope, previous, scope);
      for (guint op = 1; op < PV_TEST_LAYER_SIZE - 1; op++)
        g_string_append_printf (text, OP ("%s/op%u", "Neg", "'%s/op%u'", ""), scope, op, scope, op - 1);
      g_free (previous);
      previous = g_strdup_printf ("%s/op%u", scope, PV_TEST_LAYER_SIZE - 2);
    }
  return pv_test_write_file ("model.pbtxt", text->str, -1);
}
