/* The ways in which frameworks spell what is one primitive, as terms of maps and reductions. */
#pragma once

#include "core/program/pv-primitive.h"

/* What a pattern is a function of. */
typedef enum
{
  PV_UNKNOWN_X,
  PV_UNKNOWN_GAIN,   /* which the result is multiplied by */
  PV_UNKNOWN_OFFSET, /* which is then added */
  PV_N_UNKNOWNS,
} PvUnknown;

typedef enum
{
  PV_TERM_UNKNOWN,
  PV_TERM_NUMBER,
  PV_TERM_EPSILON, /* any constant scalar */
  PV_TERM_MAP,     /* a sum or a product may have its arguments either way round */
  PV_TERM_REDUCE,  /* of each row */
  PV_TERM_EITHER,
} PvTermKind;

typedef struct PvTerm PvTerm;

struct PvTerm
{
  PvTermKind kind;
  union
  {
    PvUnknown unknown;
    float number;
    PvScalarOp op;
    PvReducer reducer;
  };
  const PvTerm *first;
  const PvTerm *second;
};

typedef struct
{
  const PvTerm *term;
  PvPrimitiveKind kind;
  PvScalarOp op;       /* of a map */
  gboolean is_centred; /* of a normalisation */
} PvPattern;

/* They end in one without a term. */
extern const PvPattern pv_patterns[];
