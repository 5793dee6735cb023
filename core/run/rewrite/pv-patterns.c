#include "core/run/rewrite/pv-patterns.h"

#define MAP(ID, x, y)                                                      \
  {                                                                        \
    .kind = PV_TERM_MAP, .op = PV_SCALAR_##ID, .first = (x), .second = (y) \
  }
#define UNARY(ID, x) MAP (ID, &(x), NULL)
#define BINARY(ID, x, y) MAP (ID, &(x), &(y))
#define REDUCE(ID, x)                                                 \
  {                                                                   \
    .kind = PV_TERM_REDUCE, .reducer = PV_REDUCER_##ID, .first = &(x) \
  }
#define EITHER(x, y)                                      \
  {                                                       \
    .kind = PV_TERM_EITHER, .first = &(x), .second = &(y) \
  }
#define NUMBER(value)                         \
  {                                           \
    .kind = PV_TERM_NUMBER, .number = (value) \
  }

static const PvTerm x = { .kind = PV_TERM_UNKNOWN, .unknown = PV_UNKNOWN_X };
static const PvTerm gain = { .kind = PV_TERM_UNKNOWN, .unknown = PV_UNKNOWN_GAIN };
static const PvTerm offset = { .kind = PV_TERM_UNKNOWN, .unknown = PV_UNKNOWN_OFFSET };
static const PvTerm epsilon = { .kind = PV_TERM_EPSILON };
static const PvTerm half = NUMBER (0.5f);
static const PvTerm one = NUMBER (1);
static const PvTerm two = NUMBER (2);
static const PvTerm three = NUMBER (3);

/* Each of these defines the term @name, with the other terms that it takes to spell it in every way. */

#define DEFINE_SQUARE(name, base)                                                       \
  static const PvTerm name##_as_op = UNARY (SQUARE, base);                              \
  static const PvTerm name##_as_power = BINARY (POW, base, two);                        \
  static const PvTerm name##_as_product = BINARY (MUL, base, base);                     \
  static const PvTerm name##_spelled_out = EITHER (name##_as_power, name##_as_product); \
  static const PvTerm name = EITHER (name##_as_op, name##_spelled_out)

/* @centred over the root of the mean of the @squares. It also defines name_inverse, of that root. */
#define DEFINE_NORM(name, centred, squares)                                                    \
  static const PvTerm name##_variance = REDUCE (MEAN, squares);                                \
  static const PvTerm name##_spread = BINARY (ADD, name##_variance, epsilon);                  \
  static const PvTerm name##_root = UNARY (SQRT, name##_spread);                               \
  static const PvTerm name##_rsqrt = UNARY (RSQRT, name##_spread);                             \
  static const PvTerm name##_reciprocal = UNARY (RECIPROCAL, name##_root);                     \
  static const PvTerm name##_one_over_root = BINARY (DIV, one, name##_root);                   \
  static const PvTerm name##_inverted_root = EITHER (name##_reciprocal, name##_one_over_root); \
  static const PvTerm name##_inverse = EITHER (name##_rsqrt, name##_inverted_root);            \
  static const PvTerm name##_as_quotient = BINARY (DIV, centred, name##_root);                 \
  static const PvTerm name##_as_product = BINARY (MUL, name##_inverse, centred);               \
  static const PvTerm name = EITHER (name##_as_quotient, name##_as_product)

#define DEFINE_OVER_ROOT_OF_2(name, value)                                   \
  static const PvTerm name##_as_quotient = BINARY (DIV, value, root_of_2);   \
  static const PvTerm name##_as_product = BINARY (MUL, value, root_of_half); \
  static const PvTerm name = EITHER (name##_as_quotient, name##_as_product)

/* Half of x times the @gate. */
#define DEFINE_GELU(name, gate)                                                           \
  static const PvTerm name##_gated = BINARY (MUL, gate, x);                               \
  static const PvTerm name##_half_of_gate = BINARY (MUL, gate, half);                     \
  static const PvTerm name##_halved_last = BINARY (MUL, name##_gated, half);              \
  static const PvTerm name##_x_halved = BINARY (MUL, half_of_x, gate);                    \
  static const PvTerm name##_gate_halved = BINARY (MUL, name##_half_of_gate, x);          \
  static const PvTerm name##_halved_first = EITHER (name##_x_halved, name##_gate_halved); \
  static const PvTerm name = EITHER (name##_halved_last, name##_halved_first)

/* Softmax. */

static const PvTerm highest = REDUCE (MAX, x);
static const PvTerm shifted = BINARY (SUB, x, highest);
static const PvTerm powers = UNARY (EXP, shifted);
static const PvTerm sum_of_powers = REDUCE (SUM, powers);
static const PvTerm softmax = BINARY (DIV, powers, sum_of_powers);

/* Normalisations. */

DEFINE_SQUARE (square_of_x, x);
DEFINE_NORM (rms_norm, x, square_of_x);

static const PvTerm mean = REDUCE (MEAN, x);
static const PvTerm centred = BINARY (SUB, x, mean);
static const PvTerm squared_difference = BINARY (SQUARED_DIFFERENCE, x, mean);
DEFINE_SQUARE (square_of_centred, centred);
static const PvTerm deviations = EITHER (square_of_centred, squared_difference);
DEFINE_NORM (layer_norm, centred, deviations);

/* Keras and tf.nn.batch_normalization work out a factor for each element first, and some versions a shift
 * too. */
static const PvTerm factor = BINARY (MUL, layer_norm_inverse, gain);
static const PvTerm minus_mean = UNARY (NEG, mean);
static const PvTerm scaled_minus_mean = BINARY (MUL, minus_mean, factor);
static const PvTerm scaled_mean = BINARY (MUL, mean, factor);
static const PvTerm shift_as_sum = BINARY (ADD, scaled_minus_mean, offset);
static const PvTerm shift_as_difference = BINARY (SUB, offset, scaled_mean);
static const PvTerm shift = EITHER (shift_as_sum, shift_as_difference);
static const PvTerm scaled_x = BINARY (MUL, factor, x);
static const PvTerm scaled_and_shifted = BINARY (ADD, scaled_x, shift);
static const PvTerm centred_and_scaled = BINARY (MUL, factor, centred);
static const PvTerm keras_layer_norm = EITHER (scaled_and_shifted, centred_and_scaled);

/* Activations. */

static const PvTerm root_of_2 = NUMBER (1 / PV_GELU_ROOT_OF_HALF);
static const PvTerm root_of_half = NUMBER (PV_GELU_ROOT_OF_HALF);
static const PvTerm half_of_x = BINARY (MUL, x, half);
static const PvTerm minus_x = UNARY (NEG, x);
DEFINE_OVER_ROOT_OF_2 (score, x);
DEFINE_OVER_ROOT_OF_2 (minus_score, minus_x);
static const PvTerm erf_of_score = UNARY (ERF, score);
static const PvTerm gate_by_erf = BINARY (ADD, erf_of_score, one);
static const PvTerm gate_by_erfc = UNARY (ERFC, minus_score);
static const PvTerm exact_gate = EITHER (gate_by_erf, gate_by_erfc);
DEFINE_GELU (gelu, exact_gate);

static const PvTerm cubic_factor = NUMBER (PV_GELU_CUBIC);
static const PvTerm linear_factor = NUMBER (PV_GELU_LINEAR);
static const PvTerm cube_as_power = BINARY (POW, x, three);
static const PvTerm cube_as_product = BINARY (MUL, square_of_x, x);
static const PvTerm cube = EITHER (cube_as_power, cube_as_product);
static const PvTerm cubic_part = BINARY (MUL, cube, cubic_factor);
static const PvTerm cubic = BINARY (ADD, cubic_part, x);
static const PvTerm scaled_cubic = BINARY (MUL, cubic, linear_factor);
static const PvTerm tanh_of_cubic = UNARY (TANH, scaled_cubic);
static const PvTerm gate_by_tanh = BINARY (ADD, tanh_of_cubic, one);
DEFINE_GELU (tanh_gelu, gate_by_tanh);

static const PvTerm sigmoid = UNARY (SIGMOID, x);
static const PvTerm swish = BINARY (MUL, sigmoid, x);

const PvPattern pv_patterns[] = {
  { .term = &softmax, .kind = PV_PRIMITIVE_SOFTMAX },
  { .term = &layer_norm, .kind = PV_PRIMITIVE_NORMALISE, .is_centred = TRUE },
  { .term = &keras_layer_norm, .kind = PV_PRIMITIVE_NORMALISE, .is_centred = TRUE },
  { .term = &rms_norm, .kind = PV_PRIMITIVE_NORMALISE },
  { .term = &gelu, .kind = PV_PRIMITIVE_MAP, .op = PV_SCALAR_GELU },
  { .term = &tanh_gelu, .kind = PV_PRIMITIVE_MAP, .op = PV_SCALAR_TANH_GELU },
  { .term = &swish, .kind = PV_PRIMITIVE_MAP, .op = PV_SCALAR_SWISH },
  { 0 },
};
