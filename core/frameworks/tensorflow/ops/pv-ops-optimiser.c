/* The ops that take one step of an optimiser. Each has a form for handles and one for references. */
#include "core/frameworks/tensorflow/ops/pv-variable.h"

#define MAX_VARIABLES 3

/* The weights and the optimiser's slots for them, which are the first inputs. */
typedef struct
{
  const PvLowering *lowering;
  guint n_variables;
  PvOperand values[MAX_VARIABLES];
  PvOperand gradient;
} Step;

/* These take their operands by value, so that formulas can be nested. */

static PvOperand
add (const Step *self, PvOperand a, PvOperand b)
{
  return pv_emit_binary (self->lowering->program, PV_SCALAR_ADD, &a, &b);
}

static PvOperand
subtract (const Step *self, PvOperand a, PvOperand b)
{
  return pv_emit_binary (self->lowering->program, PV_SCALAR_SUB, &a, &b);
}

static PvOperand
multiply (const Step *self, PvOperand a, PvOperand b)
{
  return pv_emit_binary (self->lowering->program, PV_SCALAR_MUL, &a, &b);
}

static PvOperand
divide (const Step *self, PvOperand a, PvOperand b)
{
  return pv_emit_binary (self->lowering->program, PV_SCALAR_DIV, &a, &b);
}

static PvOperand
root (const Step *self, PvOperand x)
{
  return pv_emit_unary (self->lowering->program, PV_SCALAR_SQRT, &x);
}

static PvOperand
complement (const Step *self, PvOperand x)
{
  return pv_emit_from_scalar (self->lowering->program, PV_SCALAR_SUB, 1, &x);
}

/* The running @average, moved towards @sample. It keeps the share @decay of itself. */
static PvOperand
follow (const Step *self, PvOperand average, PvOperand sample, PvOperand decay)
{
  PvOperand rate = complement (self, decay);

  return add (self, average, multiply (self, subtract (self, sample, average), rate));
}

/* All inputs but the variables and that of the @gradient are scalars. */
static gboolean
start_step (Step *self, const PvLowering *lowering, guint n_variables, guint gradient, GError **error)
{
  *self = (Step){ .lowering = lowering, .n_variables = n_variables, .gradient = lowering->in[gradient] };
  for (guint i = 0; i < n_variables; i++)
    if (!pv_lowering_load (lowering, i, self->gradient.dtype, &self->values[i], error)
        || !pv_lowering_check_shape (lowering, gradient, "grad", &self->values[i].shape, error))
      return FALSE;
  for (guint i = n_variables; i < lowering->context.n_in; i++)
    if (i != gradient && lowering->in[i].shape.rank != 0)
      return pv_op_context_fail (&lowering->context, error,
                                 _ ("its input %u must be a scalar, but has the shape %s"), i,
                                 PV_SHAPE_TEXT (&lowering->in[i].shape));
  return TRUE;
}

/* The weights go down by @change. */
static gboolean
end_step (Step *self, PvOperand change)
{
  self->values[0] = subtract (self, self->values[0], change);
  for (guint i = 0; i < self->n_variables; i++)
    pv_lowering_store (self->lowering, i, &self->values[i]);
  return TRUE;
}

static gboolean
looks_ahead (const PvLowering *self)
{
  return pv_op_context_get_attr (&self->context, "use_nesterov")->b;
}

static gboolean
lower_descent (const PvLowering *self, GError **error)
{
  enum
  {
    WEIGHTS,
    RATE,
    GRADIENT
  };
  Step step;

  return start_step (&step, self, RATE, GRADIENT, error)
         && end_step (&step, multiply (&step, step.gradient, self->in[RATE]));
}

static gboolean
lower_momentum (const PvLowering *self, GError **error)
{
  enum
  {
    WEIGHTS,
    VELOCITY,
    RATE,
    GRADIENT,
    MOMENTUM
  };
  PvOperand direction;
  Step step;

  if (!start_step (&step, self, RATE, GRADIENT, error))
    return FALSE;
  direction = add (&step, multiply (&step, step.values[VELOCITY], self->in[MOMENTUM]), step.gradient);
  step.values[VELOCITY] = direction;
  if (looks_ahead (self))
    direction = add (&step, multiply (&step, direction, self->in[MOMENTUM]), step.gradient);
  return end_step (&step, multiply (&step, direction, self->in[RATE]));
}

/* Its velocity has the rate in it, and points downhill. */
static gboolean
lower_keras_momentum (const PvLowering *self, GError **error)
{
  enum
  {
    WEIGHTS,
    VELOCITY,
    RATE,
    GRADIENT,
    MOMENTUM
  };
  PvOperand descent;
  PvOperand change;
  Step step;

  if (!start_step (&step, self, RATE, GRADIENT, error))
    return FALSE;
  descent = multiply (&step, step.gradient, self->in[RATE]);
  change = subtract (&step, multiply (&step, step.values[VELOCITY], self->in[MOMENTUM]), descent);
  step.values[VELOCITY] = change;
  if (looks_ahead (self))
    change = subtract (&step, multiply (&step, change, self->in[MOMENTUM]), descent);
  return end_step (&step, pv_emit_unary (self->program, PV_SCALAR_NEG, &change));
}

static gboolean
lower_adam (const PvLowering *self, GError **error)
{
  enum
  {
    WEIGHTS,
    MEAN,
    VARIANCE,
    BETA1_POWER,
    BETA2_POWER,
    RATE,
    BETA1,
    BETA2,
    EPSILON,
    GRADIENT
  };
  PvOperand rate;
  PvOperand direction;
  PvOperand spread;
  Step step;

  if (!start_step (&step, self, BETA1_POWER, GRADIENT, error))
    return FALSE;
  rate = multiply (&step, self->in[RATE], root (&step, complement (&step, self->in[BETA2_POWER])));
  rate = divide (&step, rate, complement (&step, self->in[BETA1_POWER]));
  step.values[MEAN] = follow (&step, step.values[MEAN], step.gradient, self->in[BETA1]);
  step.values[VARIANCE] =
      follow (&step, step.values[VARIANCE], multiply (&step, step.gradient, step.gradient), self->in[BETA2]);

  direction = looks_ahead (self) ? follow (&step, step.values[MEAN], step.gradient, self->in[BETA1])
                                 : step.values[MEAN];
  spread = add (&step, root (&step, step.values[VARIANCE]), self->in[EPSILON]);
  return end_step (&step, multiply (&step, divide (&step, direction, spread), rate));
}

static gboolean
lower_rms_prop (const PvLowering *self, GError **error)
{
  enum
  {
    WEIGHTS,
    MEAN_SQUARE,
    VELOCITY,
    RATE,
    DECAY,
    MOMENTUM,
    EPSILON,
    GRADIENT
  };
  PvOperand spread;
  PvOperand descent;
  Step step;

  if (!start_step (&step, self, RATE, GRADIENT, error))
    return FALSE;
  step.values[MEAN_SQUARE] = follow (&step, step.values[MEAN_SQUARE],
                                     multiply (&step, step.gradient, step.gradient), self->in[DECAY]);
  spread = root (&step, add (&step, step.values[MEAN_SQUARE], self->in[EPSILON]));
  descent = multiply (&step, divide (&step, step.gradient, spread), self->in[RATE]);
  step.values[VELOCITY] = add (&step, multiply (&step, step.values[VELOCITY], self->in[MOMENTUM]), descent);
  return end_step (&step, step.values[VELOCITY]);
}

static const PvOpAttr nesterov_attrs[] = { PV_FLAG_ATTR ("use_nesterov", FALSE), { 0 } };

const PvOp pv_optimiser_ops[] = {
  { .name = "ResourceApplyGradientDescent",
    .infer = pv_infer_unknown,
    .lower = lower_descent,
    .dtypes = PV_WITH_HANDLES (PV_FLOATS),
    .summary = N_ ("Moves a variable against its gradient."),
    .has_state = TRUE },
  { .name = "ApplyGradientDescent",
    .infer = pv_infer_same,
    .lower = lower_descent,
    .dtypes = PV_FLOATS,
    .summary = N_ ("The form of ResourceApplyGradientDescent for a VariableV2."),
    .shapes_late = TRUE,
    .has_state = TRUE },
  { .name = "ResourceApplyMomentum",
    .infer = pv_infer_unknown,
    .lower = lower_momentum,
    .dtypes = PV_WITH_HANDLES (PV_FLOATS),
    .summary = N_ ("Moves a variable against a running sum of its gradients."),
    .attrs = nesterov_attrs,
    .has_state = TRUE },
  { .name = "ApplyMomentum",
    .infer = pv_infer_same,
    .lower = lower_momentum,
    .dtypes = PV_FLOATS,
    .summary = N_ ("The form of ResourceApplyMomentum for a VariableV2."),
    .attrs = nesterov_attrs,
    .shapes_late = TRUE,
    .has_state = TRUE },
  { .name = "ResourceApplyKerasMomentum",
    .infer = pv_infer_unknown,
    .lower = lower_keras_momentum,
    .dtypes = PV_WITH_HANDLES (PV_FLOATS),
    .summary = N_ ("The same as ResourceApplyMomentum, but the sum has the rate in it."),
    .attrs = nesterov_attrs,
    .has_state = TRUE },
  { .name = "ResourceApplyAdam",
    .infer = pv_infer_unknown,
    .lower = lower_adam,
    .dtypes = PV_WITH_HANDLES (PV_FLOATS),
    .summary = N_ ("Takes one step of Adam."),
    .attrs = nesterov_attrs,
    .has_state = TRUE },
  { .name = "ApplyAdam",
    .infer = pv_infer_same,
    .lower = lower_adam,
    .dtypes = PV_FLOATS,
    .summary = N_ ("The form of ResourceApplyAdam for a VariableV2."),
    .attrs = nesterov_attrs,
    .shapes_late = TRUE,
    .has_state = TRUE },
  { .name = "ResourceApplyRMSProp",
    .infer = pv_infer_unknown,
    .lower = lower_rms_prop,
    .dtypes = PV_WITH_HANDLES (PV_FLOATS),
    .summary = N_ ("Takes one step of RMSProp."),
    .has_state = TRUE },
  { .name = "ApplyRMSProp",
    .infer = pv_infer_same,
    .lower = lower_rms_prop,
    .dtypes = PV_FLOATS,
    .summary = N_ ("The form of ResourceApplyRMSProp for a VariableV2."),
    .shapes_late = TRUE,
    .has_state = TRUE },
  { 0 },
};
