/* A graph while its calls are being expanded. The order in which parts and wires are added is that in which
 * TensorFlow's placer will meet them, so it matters. */
#pragma once

#include "core/frameworks/tensorflow/expand/pv-survey.h"
#include "core/graph/pv-expansion.h"

typedef struct PvPart PvPart;
typedef struct PvWiring PvWiring;

/* An output of a part, or with PV_CONTROL the part itself. */
typedef struct
{
  PvPart *part;
  int port;
} PvTap;

struct PvWiring
{
  PvTap from;
  PvPart *to; /* NULL once it has been cut */
  guint input;
  PvWiring *next_in;
  PvWiring *next_out;
};

struct PvPart
{
  PvNode node;       /* without its inputs */
  PvLineage lineage; /* without the indices of nodes, for which these four stand: */
  PvPart *owner;
  PvPart *compiled_call;
  PvPart *donor;
  PvTap face;         /* or none, for that of its first input */
  const PvSite *site; /* NULL unless it is yet to be expanded */

  PvWiring *last_in; /* the lists run from the latest back */
  PvWiring *last_out;
  guint index; /* in the finished graph */
};

typedef struct
{
  PvArena *arena;
  const PvSurvey *survey;
  GHashTable *names;
  GHashTable *bodies;
  GPtrArray *parts; /* by age */
  GPtrArray *order; /* NULL where a call was; its stand-in, which is the same part, comes later */
  GPtrArray *wirings;
} PvRewrite;

/* A part that has been taken out, with what it was connected to. */
typedef struct
{
  PvRewrite *rewrite;
  PvPart *call;
  const PvSite *site;
  PvTap *inputs;
  guint n_inputs;
  GPtrArray *awaited; /* the parts that it had control inputs from */
  GArray *consumers;  /* PvWiring, the oldest first */
} PvGap;

/* The copy has no wires, and a name of its own, which is @name unless that is taken. */
PvPart *pv_rewrite_add (PvRewrite *self, const PvNode *node, const char *name);
void pv_rewrite_connect (PvRewrite *self, PvTap from, PvPart *to, guint input);
void pv_rewrite_await (PvRewrite *self, PvPart *from, PvPart *to);
void pv_rewrite_set_attr (PvRewrite *self, PvPart *part, const char *name, PvValue value);

/* Colocates @part with @partner alone. */
void pv_rewrite_tie (PvRewrite *self, PvPart *part, const PvPart *partner);

/* "loc:@NAME". */
PvValue pv_rewrite_make_label (PvRewrite *self, const PvPart *part);

/* The types of some arguments, as an attribute lists them. */
PvValue pv_rewrite_list_types (PvRewrite *self, const PvArg *args, guint n_args);

void pv_gap_open (PvGap *self, PvRewrite *rewrite, PvPart *call);
void pv_gap_clear (PvGap *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PvGap, pv_gap_clear)

/* A copy of a node of one of the gap's bodies, under the name of the call. */
PvPart *pv_gap_add (PvGap *self, const PvNode *node);

/* A helper that asks for the call's device. Its first input, if it has a @dtype, is @input. */
PvPart *pv_gap_add_helper (PvGap *self, const char *op, PvDType dtype, PvTap input);
PvPart *pv_gap_add_no_op (PvGap *self);

/* Makes @part wait for what the call waited for. */
void pv_gap_pass_awaited (PvGap *self, PvPart *part);

/* The @outputs are as @prototype has them, and @done is what stands for the call's having run. */
void pv_gap_add_stand_in (PvGap *self, const PvPrototype *prototype, const PvTap *outputs, PvPart *done);
void pv_gap_close (PvGap *self, const PvTap *outputs, PvPart *done);

/* pv-expand-call.c and pv-expand-flow.c: each fills a gap and closes it. */
void pv_gap_fill_with_call (PvGap *gap);
void pv_gap_fill_with_branches (PvGap *gap);
void pv_gap_fill_with_loop (PvGap *gap);

/* pv-shown-edges.c */
void pv_expansion_find_shown_edges (PvExpansion *expansion, const PvGraph *graph);
