#include "core/run/rewrite/pv-patterns.h"

#define UNKNOWN(which) (&(const PvTerm){ .kind = PV_TERM_UNKNOWN, .unknown = PV_UNKNOWN_##which })
#define NUMBER(value) (&(const PvTerm){ .kind = PV_TERM_NUMBER, .number = (value) })
#define EPSILON (&(const PvTerm){ .kind = PV_TERM_EPSILON })
#define UNARY(ID, x) BINARY (ID, x, NULL)
#define BINARY(ID, x, y) \
  (&(const PvTerm){ .kind = PV_TERM_MAP, .op = PV_SCALAR_##ID, .first = (x), .second = (y) })
#define REDUCE(ID, x) (&(const PvTerm){ .kind = PV_TERM_REDUCE, .reducer = PV_REDUCER_##ID, .first = (x) })
#define EITHER(x, y) (&(const PvTerm){ .kind = PV_TERM_EITHER, .first = (x), .second = (y) })

#define X UNKNOWN (X)
#define SUM(x, y) BINARY (ADD, x, y)
#define DIFFERENCE(x, y) BINARY (SUB, x, y)
#define PRODUCT(x, y) BINARY (MUL, x, y)
#define QUOTIENT(x, y) BINARY (DIV, x, y)
#define SQUARE(x) EITHER (UNARY (SQUARE, x), EITHER (BINARY (POW, x, NUMBER (2)), PRODUCT (x, x)))

/* Softmax. */

#define POWERS UNARY (EXP, DIFFERENCE (X, REDUCE (MAX, X)))
#define SOFTMAX QUOTIENT (POWERS, REDUCE (SUM, POWERS))

/* Normalisations. */

#define MEAN_OF_X REDUCE (MEAN, X)
#define CENTRED DIFFERENCE (X, MEAN_OF_X)
#define DEVIATIONS EITHER (SQUARE (CENTRED), BINARY (SQUARED_DIFFERENCE, X, MEAN_OF_X))
#define SPREAD(squares) SUM (REDUCE (MEAN, squares), EPSILON)
#define ROOT(x) UNARY (SQRT, x)
#define INVERSE_ROOT(x) \
  EITHER (UNARY (RSQRT, x), EITHER (UNARY (RECIPROCAL, ROOT (x)), QUOTIENT (NUMBER (1), ROOT (x))))
#define SCALED(x, squares) \
  EITHER (QUOTIENT (x, ROOT (SPREAD (squares))), PRODUCT (INVERSE_ROOT (SPREAD (squares)), x))

/* Keras and tf.nn.batch_normalization work out a factor for each element first, and some versions a shift
 * too. */
#define FACTOR PRODUCT (INVERSE_ROOT (SPREAD (DEVIATIONS)), UNKNOWN (GAIN))
#define SHIFT                                                               \
  EITHER (SUM (PRODUCT (UNARY (NEG, MEAN_OF_X), FACTOR), UNKNOWN (OFFSET)), \
          DIFFERENCE (UNKNOWN (OFFSET), PRODUCT (MEAN_OF_X, FACTOR)))
#define KERAS_LAYER_NORM EITHER (SUM (PRODUCT (FACTOR, X), SHIFT), PRODUCT (FACTOR, CENTRED))

/* Activations. */

#define HALF NUMBER (0.5f)
#define HALF_OF_X_TIMES(y)                \
  EITHER (PRODUCT (PRODUCT (y, X), HALF), \
          EITHER (PRODUCT (PRODUCT (X, HALF), y), PRODUCT (PRODUCT (y, HALF), X)))
#define OVER_ROOT_OF_2(x) \
  EITHER (QUOTIENT (x, NUMBER (1 / PV_GELU_ROOT_OF_HALF)), PRODUCT (x, NUMBER (PV_GELU_ROOT_OF_HALF)))
#define TWICE_NORMAL_DISTRIBUTION \
  EITHER (SUM (UNARY (ERF, OVER_ROOT_OF_2 (X)), NUMBER (1)), UNARY (ERFC, OVER_ROOT_OF_2 (UNARY (NEG, X))))
#define CUBE EITHER (BINARY (POW, X, NUMBER (3)), PRODUCT (SQUARE (X), X))
#define CUBIC PRODUCT (SUM (PRODUCT (CUBE, NUMBER (PV_GELU_CUBIC)), X), NUMBER (PV_GELU_LINEAR))

const PvPattern pv_patterns[] = {
  { .term = SOFTMAX, .kind = PV_PRIMITIVE_SOFTMAX },
  { .term = SCALED (CENTRED, DEVIATIONS), .kind = PV_PRIMITIVE_NORMALISE, .is_centred = TRUE },
  { .term = KERAS_LAYER_NORM, .kind = PV_PRIMITIVE_NORMALISE, .is_centred = TRUE },
  { .term = SCALED (X, SQUARE (X)), .kind = PV_PRIMITIVE_NORMALISE },
  { .term = HALF_OF_X_TIMES (TWICE_NORMAL_DISTRIBUTION), .kind = PV_PRIMITIVE_MAP, .op = PV_SCALAR_GELU },
  { .term = HALF_OF_X_TIMES (SUM (UNARY (TANH, CUBIC), NUMBER (1))),
    .kind = PV_PRIMITIVE_MAP,
    .op = PV_SCALAR_TANH_GELU },
  { .term = PRODUCT (UNARY (SIGMOID, X), X), .kind = PV_PRIMITIVE_MAP, .op = PV_SCALAR_SWISH },
  { 0 },
};
