/* A graph while its calls are being expanded. The order in which parts and wires are added is that in which
 * TensorFlow's placer will meet them, so it matters. */
#pragma once

#include "core/frameworks/tensorflow/expand/pv-survey.h"
#include "core/graph/pv-expansion.h"

typedef struct PvRewriteNode PvRewriteNode;
typedef struct PvWiring PvWiring;

/* An output of a part, or with PV_CONTROL the part itself. */
typedef struct
{
  PvRewriteNode *part;
  int port;
} PvRewritePort;

struct PvWiring
{
  PvRewritePort from;
  PvRewriteNode *to; /* NULL once it has been cut */
  guint input;
  PvWiring *next_in;
  PvWiring *next_out;
};

struct PvRewriteNode
{
  PvNode node;       /* without its inputs */
  PvLineage lineage; /* without the indices of nodes, for which these five stand: */
  PvRewriteNode *gate;
  PvRewriteNode *owner;
  PvRewriteNode *compiled_call;
  PvRewriteNode *device_source;
  PvRewritePort shown_tensor; /* or none, for that of its first input */
  const PvSite *site;         /* NULL unless it is yet to be expanded */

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
  PvRewriteNode *call;
  const PvSite *site;
  PvRewritePort *inputs;
  guint n_inputs;
  GPtrArray *awaited; /* the parts that it had control inputs from */
  GArray *consumers;  /* PvWiring, the oldest first */
} PvCallSite;

/* Adds a copy of @node, which lives in the arena. It has no wires, and a name of its own, which is @name
 * unless that is taken. */
PvRewriteNode *pv_rewrite_add (PvRewrite *self, const PvNode *node, const char *name);

/* Wires @from to that @input of @to. */
void pv_rewrite_connect (PvRewrite *self, PvRewritePort from, PvRewriteNode *to, guint input);

/* Makes @to wait for @from, by a control edge. */
void pv_rewrite_await (PvRewrite *self, PvRewriteNode *from, PvRewriteNode *to);

/* Adds or replaces an attribute. @name, and what @value points to, must last as long as the arena. */
void pv_rewrite_set_attr (PvRewrite *self, PvRewriteNode *part, const char *name, PvValue value);

/* Colocates @part with @partner alone. */
void pv_rewrite_tie (PvRewrite *self, PvRewriteNode *part, const PvRewriteNode *partner);

/* The string "loc:@NAME", which colocates a node with @part. It lives in the arena. */
PvValue pv_rewrite_make_label (PvRewrite *self, const PvRewriteNode *part);

/* The types of some arguments, as an attribute lists them. */
PvValue pv_rewrite_list_types (PvRewrite *self, const PvArg *args, guint n_args);

/* Cuts the wires of @call, and records them in @self, which the caller has to clear. */
void pv_call_site_open (PvCallSite *self, PvRewrite *rewrite, PvRewriteNode *call);
void pv_call_site_clear (PvCallSite *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PvCallSite, pv_call_site_clear)

/* A copy of a node of one of the call site's bodies, under the name of the call. */
PvRewriteNode *pv_call_site_add (PvCallSite *self, const PvNode *node);

/* A helper that asks for the call's device. Its first input, if it has a @dtype, is @input. */
PvRewriteNode *pv_call_site_add_helper (PvCallSite *self, const char *op, PvDType dtype, PvRewritePort input);

/* A NoOp helper, with no inputs, that asks for the call's device. */
PvRewriteNode *pv_call_site_add_no_op (PvCallSite *self);

/* Makes @part wait for what the call waited for. */
void pv_call_site_pass_awaited (PvCallSite *self, PvRewriteNode *part);

/* Turns the call into the node that stands in for it. The @outputs are as @prototype has them, and @done
 * stands for the call's having run. */
void pv_call_site_add_stand_in (PvCallSite *self, const PvPrototype *prototype, const PvRewritePort *outputs,
                                PvRewriteNode *done);

/* Wires the call's consumers to @outputs, which are by port, and makes those that waited for it wait for
 * @done. */
void pv_call_site_close (PvCallSite *self, const PvRewritePort *outputs, PvRewriteNode *done);

/* pv-expand-call.c: fills the site of a call with the function's body, and closes it. */
void pv_call_site_fill_with_call (PvCallSite *call_site);

/* pv-expand-flow.c: fills the site of an If or a Case with calls of its branches, and closes it. */
void pv_call_site_fill_with_branches (PvCallSite *call_site);

/* pv-expand-flow.c: fills the site of a While with calls of its condition and its body, and closes it. */
void pv_call_site_fill_with_loop (PvCallSite *call_site);

/* pv-shown-edges.c: records in @expansion the edges that are drawn, which pass over the helpers of @graph. */
void pv_expansion_find_shown_edges (PvExpansion *expansion, const PvGraph *graph);
