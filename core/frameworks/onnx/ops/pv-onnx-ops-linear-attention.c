/* LinearAttention: each head keeps a matrix, which every token decays, corrects and reads. It is written out
 * token by token. */
#include "core/frameworks/onnx/ops/pv-onnx-families.h"
#include "core/program/pv-emit-layers.h"

/* Each token takes a dozen instructions. */
#define MAX_TOKENS 20000

enum
{
  QUERIES,
  KEYS,
  VALUES,
  PAST_STATE,
  DECAYS,
  RATES,
  N_INPUTS,
};

/* What an update rule does. */
enum
{
  DECAYS_STATE = 1 << 0,
  CORRECTS_VALUE = 1 << 1,
};

typedef struct
{
  gint64 batch;
  gint64 n_tokens;
  gint64 n_heads;   /* of the keys, the values and the state */
  gint64 n_readers; /* the heads of the queries for each of those */
  gint64 key_size;
  gint64 value_size;
} Sizes;

static Sizes
measure (const PvOpContext *context)
{
  gint64 n_heads = pv_onnx_get_size (context, "kv_num_heads");
  gint64 n_query_heads = pv_onnx_get_size (context, "q_num_heads");

  return (Sizes){ .batch = pv_onnx_get_dim (context, QUERIES, 0),
                  .n_tokens = pv_onnx_get_dim (context, QUERIES, 1),
                  .n_heads = n_heads,
                  .n_readers = pv_onnx_divide (n_query_heads, n_heads),
                  .key_size = pv_onnx_divide (pv_onnx_get_dim (context, QUERIES, 2), n_query_heads),
                  .value_size = pv_onnx_divide (pv_onnx_get_dim (context, VALUES, 2), n_heads) };
}

static gboolean
infer_linear_attention (const PvOpContext *context, GError **error)
{
  Sizes s = measure (context);
  gint64 width = pv_dim_multiply (pv_dim_multiply (s.n_heads, MAX (s.n_readers, 1)), s.value_size);

  pv_onnx_set_shape (context, 0, PV_SHAPE (s.batch, s.n_tokens, width));
  pv_onnx_set_shape (context, 1, PV_SHAPE (s.batch, s.n_heads, s.key_size, s.value_size));
  return TRUE;
}

/* The decays are for each head or for each element of a key, and the rates for each head or for all. */
static gboolean
check_shapes (const PvLowering *self, const Sizes *s, GError **error)
{
  gint64 key_width = s->n_heads * s->key_size;
  gint64 n_decays = pv_onnx_get_dim (&self->context, DECAYS, 2) == s->n_heads ? s->n_heads : key_width;
  gint64 n_rates = pv_onnx_get_dim (&self->context, RATES, 2) == 1 ? 1 : s->n_heads;
  const struct
  {
    const char *name;
    PvShape shape;
  } inputs[N_INPUTS] = {
    [QUERIES] = { "query", PV_SHAPE (s->batch, s->n_tokens, s->n_readers * key_width) },
    [KEYS] = { "key", PV_SHAPE (s->batch, s->n_tokens, key_width) },
    [VALUES] = { "value", PV_SHAPE (s->batch, s->n_tokens, s->n_heads * s->value_size) },
    [PAST_STATE] = { "past_state", PV_SHAPE (s->batch, s->n_heads, s->key_size, s->value_size) },
    [DECAYS] = { "decay", PV_SHAPE (s->batch, s->n_tokens, n_decays) },
    [RATES] = { "beta", PV_SHAPE (s->batch, s->n_tokens, n_rates) },
  };

  for (guint i = 0; i < N_INPUTS; i++)
    if (!pv_lowering_check_shape (self, i, inputs[i].name, &inputs[i].shape, error))
      return FALSE;
  return TRUE;
}

static gboolean
read_rule (const PvLowering *self, int *rule, GError **error)
{
  static const char *const rules[] = { "gated_delta", "delta", "gated", "linear", NULL };
  int choice;

  if (!pv_onnx_read_choice (&self->context, "update_rule", rules, &choice, error))
    return FALSE;
  *rule = (DECAYS_STATE | CORRECTS_VALUE) - choice;
  if ((*rule & DECAYS_STATE && !pv_lowering_find_input (self, DECAYS))
      || (*rule & CORRECTS_VALUE && !pv_lowering_find_input (self, RATES)))
    return pv_op_context_fail (&self->context, error, _ ("the update_rule %s lacks an input"), rules[choice]);
  return TRUE;
}

/* What an @input has for one @token, as a matrix of @n_rows for each of @n_heads. */
static PvOperand
take_token (const PvLowering *self, guint input, gint64 token, gint64 n_heads, gint64 n_rows)
{
  PvOperand x = pv_emit_slices (self->program, &self->in[input], 1, token, 1);

  x.shape = PV_SHAPE (x.shape.dim[0], n_heads, n_rows, x.shape.dim[2] / n_heads / n_rows);
  return x;
}

static PvOperand
update_state (const PvLowering *self, const Sizes *s, int rule, gint64 token, PvOperand state)
{
  PvProgram *program = self->program;
  PvOperand key = take_token (self, KEYS, token, s->n_heads, 1);
  PvOperand value = take_token (self, VALUES, token, s->n_heads, 1);
  PvOperand x;

  if (rule & DECAYS_STATE)
    {
      x = take_token (self, DECAYS, token, s->n_heads, self->in[DECAYS].shape.dim[2] / s->n_heads);
      x = pv_emit_unary (program, PV_SCALAR_EXP, &x);
      state = pv_emit_binary (program, PV_SCALAR_MUL, &state, &x);
    }
  if (rule & CORRECTS_VALUE)
    {
      x = pv_emit_product (program, &key, FALSE, &state, FALSE);
      value = pv_emit_binary (program, PV_SCALAR_SUB, &value, &x);
      x = take_token (self, RATES, token, self->in[RATES].shape.dim[2], 1);
      value = pv_emit_binary (program, PV_SCALAR_MUL, &value, &x);
    }
  x = pv_emit_product (program, &key, TRUE, &value, FALSE);
  return pv_emit_binary (program, PV_SCALAR_ADD, &x, &state);
}

static gboolean
lower_linear_attention (const PvLowering *self, GError **error)
{
  PvProgram *program = self->program;
  Sizes s = measure (&self->context);
  const PvOperand *past = pv_lowering_find_input (self, PAST_STATE);
  double scale = pv_onnx_get_real (&self->context, "scale", 0);
  PvOperand state, out;
  int rule;

  if (MIN (MIN (s.n_readers, s.key_size), s.value_size) < 1 || s.n_tokens > MAX_TOKENS)
    return pv_op_context_refuse (
        &self->context, error,
        _ ("Placeviz runs it with a whole number of queries for each key, and up to %d tokens"), MAX_TOKENS);
  if (!check_shapes (self, &s, error) || !read_rule (self, &rule, error))
    return FALSE;

  state = past ? *past
               : pv_emit_filled (program, self->in[0].dtype,
                                 &PV_SHAPE (s.batch, s.n_heads, s.key_size, s.value_size), 0);
  out = pv_program_add_buffer (program, state.dtype, &self->context.out[0].shape);
  for (gint64 token = 0; token < s.n_tokens; token++)
    {
      PvOperand x = take_token (self, QUERIES, token, s.n_heads, s.n_readers);

      state = update_state (self, &s, rule, token, state);
      x = pv_emit_product (program, &x, FALSE, &state, FALSE);
      x = pv_emit_by_scalar (program, PV_SCALAR_MUL, &x, scale != 0 ? scale : 1 / sqrt ((double) s.key_size));
      x.shape = PV_SHAPE (s.batch, 1, out.shape.dim[2]);
      pv_emit_paste (program, &out, (gint64[]){ 0, token, 0 }, &x, &x.shape);
    }
  self->out[0] = out;
  pv_lowering_give (self, 1, &state);
  return TRUE;
}

const PvOp pv_onnx_linear_attention_ops[] = {
  { .name = "LinearAttention com.microsoft.LinearAttention",
    .infer = infer_linear_attention,
    .lower = lower_linear_attention,
    .dtypes = PV_FLOATS },
  { 0 },
};
