/* What the tests share that run graphs on the two cards of the double. */
#pragma once

#include "core/graph/pv-tensor-text.h"
#include "tests/kernels/pv-test-backends.h"

/* From the host to one card, on to the other, and back. */
#define RELAY                                                                 \
  NODES (CONST ("x", DIM (2) DIM (3), "1, 2, 3, 4, 5, 6", DEVICE ("/cpu:0")), \
         CONST ("w", DIM (3) DIM (2), "1, 2, 3, 4, 5, 6", DEVICE ("/gpu:0")), \
         OP ("product", "MatMul", "'x', 'w'", DEVICE ("/gpu:0")),             \
         OP ("negated", "Neg", "'product'", DEVICE ("/gpu:1")),               \
         OP ("y", "Abs", "'negated'", DEVICE ("/cpu:0")))
#define RELAYED "[[22, 28], [49, 64]]"

/* The same result on one card, from a product with an epilogue and a second launch. */
#define DENSE_LAYER                                                                                  \
  NODES (CONST ("x", DIM (2) DIM (3), "1, 2, 3, 4, 5, 6", ""),                                       \
         CONST ("w", DIM (3) DIM (2), "1, 2, 3, 4, 5, 6", ""), CONST ("b", DIM (2), "0, 0", ""),     \
         CONST ("eye", DIM (2) DIM (2), "1, 0, 0, 1", ""), OP ("product", "MatMul", "'x', 'w'", ""), \
         OP ("sum", "BiasAdd", "'product', 'b'", ""), OP ("relu", "Relu", "'sum'", ""),              \
         OP ("y", "MatMul", "'relu', 'eye'", ""))

/* The first and the last are timed. Of the rest, one is noted, one recorded, and one only replayed. */
#define N_STEPS_TO_REPLAY 5

static inline PvStudy *
open_relay (const PvOptions *options)
{
  g_autoptr (PvStudy) study = pv_test_try_open (RELAY, -1, options, NULL);

  return pv_test_feed (study, "x", NULL);
}

/* The result, or else the error. */
static inline char *
run_steps (PvStudy *study, guint n_steps)
{
  g_autoptr (PvRun) run = pv_run (study, &(PvRunOptions){ .n_steps = n_steps }, NULL);

  if (run->problems->len > 0)
    return g_strdup (pv_problems_get (run->problems, 0)->message);
  return pv_tensor_to_summary (run->results->pdata[0]);
}

#define assert_run(study, n_steps, expected)               \
  G_STMT_START                                             \
  {                                                        \
    g_autofree char *outcome = run_steps (study, n_steps); \
    pv_assert_contains (outcome, expected);                \
  }                                                        \
  G_STMT_END
