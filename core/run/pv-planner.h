/* What the files that make a plan share. Shapes are inferred afresh, from the tensors as they really are. */
#pragma once

#include "core/run/pv-plan.h"

/* A value of the script, as the plan has it. */
typedef struct
{
  gboolean is_dead;
  PvOperand operand;     /* for news, the first output of the node, if it has one */
  PvTensorLayout layout; /* of @operand */
  PvOperand other;       /* the same in the other layout, once that has been needed */
  PvTensorInfo facts;
  guint arrival; /* a buffer that has to be awaited before it is read; or PV_NONE */
} PvPlanned;

typedef struct
{
  const PvRunState *state;
  const PvScript *script;
  PvPlan *plan;
  PvProgram *program;
  PvArena *arena;
  GHashTable *planned;           /* a value of the script to its PvPlanned */
  GHashTable *imports_by_buffer; /* to the index of the import */
} PvPlanner;

/* pv-plan.c: values, and their ways in and out. */

/* Borrows @value, which is imported if the plan has not made it. */
PvPlanned *pv_planner_get (PvPlanner *self, guint value);

/* Borrows a place for @value, which the current statement makes. It has no facts but its type and shape. */
PvPlanned *pv_planner_define (PvPlanner *self, guint value, const PvOperand *operand);

/* Whether the elements of @value are known. */
gboolean pv_planned_is_known (const PvPlanned *self);

/* Whether the elements of @value could be read before the plan runs. */
gboolean pv_planner_can_learn (const PvPlanner *self, const PvPlanned *value);

/* Reads the few elements of such a @value, and makes the plan hold only for those. */
gboolean pv_planner_learn (PvPlanner *self, PvPlanned *value, GError **error);

/* Has the current device wait for @value, if that is still on its way to it. */
void pv_planner_await (PvPlanner *self, PvPlanned *value);

/* pv-plan-layouts.c: the order of axes. */

/* The operand of @value in that @layout. */
PvOperand pv_planner_arrange (PvPlanner *self, PvPlanned *value, PvTensorLayout layout);

/* Sets the @operands of the op of @statement as its rule has them, and returns their layout. */
PvTensorLayout pv_planner_gather_operands (PvPlanner *self, const PvStatement *statement,
                                           PvOperand *operands);

/* pv-plan-statements.c: lowering. */

/* Lowers statements from the start of the plan on, and sets its end. */
gboolean pv_planner_lower (PvPlanner *self, GError **error);
