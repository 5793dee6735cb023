/* Random numbers, which are TensorFlow's own. All come from Philox, and differ in where its state comes from.
 */
#include "core/frameworks/tensorflow/ops/pv-tf-families.h"

/* With this key TensorFlow scrambles the seed of a stateless op. */
#define SCRAMBLING_KEY G_GINT64_CONSTANT (0x02461e293ec8f720)

/* The numbers of the algorithms. The second leaves it to the device. */
#define PHILOX 1
#define AUTOMATIC 3

#define WITH_KEYS(dtypes) ((dtypes) | PV_DTYPE_BIT (PV_DTYPE_UINT64))

static gboolean
infer_drawn (const PvOpContext *context, GError **error)
{
  return pv_op_context_read_shape (context, 0, &context->out[0].shape, error);
}

/* The last two inputs are the limits. */
static gboolean
draw_integers (const PvLowering *self, const PvOperand *state, GError **error)
{
  const PvOperand *least = &self->in[self->context.n_in - 2];
  const PvOperand *limit = &self->in[self->context.n_in - 1];
  PvOperand span;
  PvOperand bits;

  if (!pv_lowering_check_shape (self, self->context.n_in - 2, "minval", &PV_SHAPE_SCALAR, error)
      || !pv_lowering_check_shape (self, self->context.n_in - 1, "maxval", &PV_SHAPE_SCALAR, error))
    return FALSE;
  if (self->context.in[self->context.n_in - 2]->values[0]
      >= self->context.in[self->context.n_in - 1]->values[0])
    return pv_op_context_fail (&self->context, error, _ ("minval must be less than maxval"));

  span = pv_emit_binary (self->program, PV_SCALAR_SUB, limit, least);
  bits = pv_emit_random (self->program, PV_DISTRIBUTION_UNIFORM, least->dtype, &self->context.out[0].shape,
                         state);
  bits = pv_emit_binary (self->program, PV_SCALAR_UNSIGNED_MOD, &bits, &span);
  self->out[0] = pv_emit_binary (self->program, PV_SCALAR_ADD, &bits, least);
  return TRUE;
}

/* The row's variant is a PvDistribution. */
static gboolean
give_numbers (const PvLowering *self, const PvOperand *state, GError **error)
{
  const PvTensorInfo *out = &self->context.out[0];

  if (pv_dtype_is_index (out->dtype) && (self->context.op->needs & PV_LAST_INPUT))
    return draw_integers (self, state, error);
  if (!pv_dtype_is_real (out->dtype))
    return pv_op_context_refuse (&self->context, error, _ ("it cannot draw %s"),
                                 pv_dtype_get_name (out->dtype));
  self->out[0] = pv_emit_random (self->program, (PvDistribution) self->context.op->variant, out->dtype,
                                 &out->shape, state);
  return TRUE;
}

static gboolean
lower_stateful (const PvLowering *self, GError **error)
{
  PvOperand state = pv_lowering_advance_randomness (self, pv_op_context_get_attr (&self->context, "seed")->i,
                                                    pv_op_context_get_attr (&self->context, "seed2")->i,
                                                    pv_shape_count (&self->context.out[0].shape));

  return give_numbers (self, &state, error);
}

/* Sets @state to what the seed in that @input stands for. */
static gboolean
scramble (const PvLowering *self, guint input, PvOperand *state, GError **error)
{
  PvOperand parts[3];
  PvOperand bits;

  if (!pv_lowering_check_shape (self, input, "seed", &PV_SHAPE (2), error))
    return FALSE;
  parts[0] =
      pv_emit_integers (self->program, PV_DTYPE_INT64, &PV_SHAPE (1), (const gint64[]){ SCRAMBLING_KEY });
  parts[1] = pv_emit_cast (self->program, &self->in[input], PV_DTYPE_INT64);
  *state = pv_emit_join (self->program, parts, 2, 0);
  bits = pv_emit_random (self->program, PV_DISTRIBUTION_UNIFORM, PV_DTYPE_INT64, &PV_SHAPE (2), state);

  parts[0] = pv_emit_slices (self->program, &bits, 0, 0, 1);
  parts[1] = pv_emit_filled (self->program, PV_DTYPE_INT64, &PV_SHAPE (1), 0);
  parts[2] = pv_emit_slices (self->program, &bits, 0, 1, 1);
  *state = pv_emit_join (self->program, parts, 3, 0);
  return TRUE;
}

static gboolean
lower_seeded (const PvLowering *self, GError **error)
{
  PvOperand state;

  return scramble (self, 1, &state, error) && give_numbers (self, &state, error);
}

static gboolean
infer_key_and_counter (const PvOpContext *context, GError **error)
{
  context->out[0].shape = PV_SHAPE (1);
  context->out[1].shape = PV_SHAPE (2);
  return TRUE;
}

static gboolean
lower_key_and_counter (const PvLowering *self, GError **error)
{
  PvOperand state;

  if (!scramble (self, 0, &state, error))
    return FALSE;
  state.dtype = PV_DTYPE_UINT64;
  self->out[0] = pv_emit_slices (self->program, &state, 0, 0, 1);
  self->out[1] = pv_emit_slices (self->program, &state, 0, 1, 2);
  return TRUE;
}

static gboolean
lower_algorithm (const PvLowering *self, GError **error)
{
  self->out[0] = pv_emit_scalar (self->program, PV_DTYPE_INT32, PHILOX);
  return TRUE;
}

static gboolean
lower_keyed (const PvLowering *self, GError **error)
{
  gint64 algorithm = pv_tensor_info_get_value (self->context.in[3], 0);
  PvOperand state;

  if (algorithm != PHILOX && algorithm != AUTOMATIC)
    return pv_op_context_refuse (&self->context, error, _ ("it asks for another algorithm than Philox"));
  if (!pv_lowering_check_shape (self, 1, "key", &PV_SHAPE (1), error)
      || !pv_lowering_check_shape (self, 2, "counter", &PV_SHAPE (2), error))
    return FALSE;
  state = pv_emit_join (self->program, &self->in[1], 2, 0);
  state.dtype = PV_DTYPE_INT64;
  return give_numbers (self, &state, error);
}

static const PvOpAttr seed_attrs[] = { PV_INT_ATTR ("seed", 0), PV_INT_ATTR ("seed2", 0), { 0 } };

const PvOp pv_random_ops[] = {
  { .name = "RandomUniform",
    .infer = infer_drawn,
    .cost = &pv_cost_intricate,
    .lower = lower_stateful,
    .dtypes = PV_FLOATS | PV_HALVES,
    .needs = PV_INPUT (0),
    .summary = N_ ("Draws new numbers from 0 up to 1 on each step."),
    .attrs = seed_attrs,
    .has_state = TRUE },
  { .name = "RandomStandardNormal",
    .infer = infer_drawn,
    .cost = &pv_cost_intricate,
    .lower = lower_stateful,
    .dtypes = PV_FLOATS | PV_HALVES,
    .needs = PV_INPUT (0),
    .variant = PV_DISTRIBUTION_NORMAL,
    .summary = N_ ("Draws new numbers from the normal distribution on each step."),
    .attrs = seed_attrs,
    .has_state = TRUE },
  { .name = "TruncatedNormal",
    .infer = infer_drawn,
    .cost = &pv_cost_intricate,
    .lower = lower_stateful,
    .dtypes = PV_FLOATS | PV_HALVES,
    .needs = PV_INPUT (0),
    .variant = PV_DISTRIBUTION_TRUNCATED_NORMAL,
    .summary = N_ ("Draws new normal numbers between −2 and 2 on each step."),
    .attrs = seed_attrs,
    .has_state = TRUE },
  { .name = "RandomUniformInt",
    .infer = infer_drawn,
    .lower = lower_stateful,
    .dtypes = PV_INDICES,
    .needs = PV_INPUT (0) | PV_INPUT (1) | PV_LAST_INPUT,
    .summary = N_ ("Draws new integers from minval up to maxval on each step."),
    .attrs = seed_attrs,
    .has_state = TRUE },
  { .name = "StatelessRandomGetKeyCounter",
    .infer = infer_key_and_counter,
    .lower = lower_key_and_counter,
    .dtypes = WITH_KEYS (PV_INDICES),
    .summary = N_ ("Makes a key and a counter of a seed.") },
  { .name = "StatelessRandomGetAlg",
    .infer = pv_infer_scalars,
    .lower = lower_algorithm,
    .dtypes = PV_INDICES,
    .summary = N_ ("Gives the number of the algorithm Philox.") },
  { .name = "StatelessRandomUniformV2",
    .infer = infer_drawn,
    .lower = lower_keyed,
    .dtypes = WITH_KEYS (PV_FLOATS | PV_HALVES),
    .needs = PV_INPUT (0) | PV_INPUT (3),
    .summary = N_ ("Gives the numbers from 0 up to 1 that a key and a counter stand for.") },
  { .name = "StatelessRandomUniform",
    .infer = infer_drawn,
    .lower = lower_seeded,
    .dtypes = PV_FLOATS | PV_HALVES | PV_INDICES,
    .needs = PV_INPUT (0),
    .summary = N_ ("The older form of StatelessRandomUniformV2, which takes a seed.") },
  { .name = "StatelessRandomNormalV2",
    .infer = infer_drawn,
    .lower = lower_keyed,
    .dtypes = WITH_KEYS (PV_FLOATS | PV_HALVES),
    .needs = PV_INPUT (0) | PV_INPUT (3),
    .variant = PV_DISTRIBUTION_NORMAL,
    .summary = N_ ("Gives the normal numbers that a key and a counter stand for.") },
  { .name = "StatelessRandomNormal",
    .infer = infer_drawn,
    .lower = lower_seeded,
    .dtypes = PV_FLOATS | PV_HALVES | PV_INDICES,
    .needs = PV_INPUT (0),
    .variant = PV_DISTRIBUTION_NORMAL,
    .summary = N_ ("The older form of StatelessRandomNormalV2, which takes a seed.") },
  { .name = "StatelessTruncatedNormalV2",
    .infer = infer_drawn,
    .lower = lower_keyed,
    .dtypes = WITH_KEYS (PV_FLOATS | PV_HALVES),
    .needs = PV_INPUT (0) | PV_INPUT (3),
    .variant = PV_DISTRIBUTION_TRUNCATED_NORMAL,
    .summary = N_ ("Gives the normal numbers between −2 and 2 that a key and a counter stand for.") },
  { .name = "StatelessTruncatedNormal",
    .infer = infer_drawn,
    .lower = lower_seeded,
    .dtypes = PV_FLOATS | PV_HALVES | PV_INDICES,
    .needs = PV_INPUT (0),
    .variant = PV_DISTRIBUTION_TRUNCATED_NORMAL,
    .summary = N_ ("The older form of StatelessTruncatedNormalV2, which takes a seed.") },
  { .name = "StatelessRandomUniformIntV2",
    .infer = infer_drawn,
    .lower = lower_keyed,
    .dtypes = WITH_KEYS (PV_INDICES),
    .needs = PV_INPUT (0) | PV_INPUT (3) | PV_INPUT (4) | PV_LAST_INPUT,
    .summary = N_ ("Gives the integers from minval up to maxval that a key and a counter stand for.") },
  { 0 },
};
