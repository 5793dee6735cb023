/* A stretch of a script, lowered to a program for the values that it is given. A plan goes as far as the next
 * loop, op of the host, or op that needs a value which the plan itself computes. It serves again wherever its
 * imports are alike. */
#pragma once

#include "core/ops/pv-resources.h"
#include "core/place/pv-script.h"

/* Where a datum is kept between plans. */
typedef struct
{
  gboolean is_variable;
  guint index; /* of a value of the script, or of a resource */
} PvHome;

typedef struct
{
  PvHome home;
  guint buffer; /* PV_NONE unless the program is to be given its elements */

  /* What it has to be like: of this type and shape, and with these elements if it has any. NULL for nothing.
   */
  PvDatum *like;
} PvImport;

typedef struct
{
  PvHome home;
  PvDatum *fixed;    /* unless this is NULL, it is the same each time */
  PvOperand operand; /* else it lies here, or is dead if this has no buffer */
} PvExport;

typedef struct
{
  guint start;
  guint end;
  PvProgram *program;
  GArray *imports; /* PvImport */
  GArray *exports; /* PvExport */
} PvPlan;

/* Brings the elements of a datum to the host. */
typedef gboolean (*PvReadFunc) (PvDatum *datum, gpointer data, GError **error);

/* The state of a run, for which plans are made. */
typedef struct
{
  const PvScript *script;
  PvDatum **values; /* by value of the script; NULL if it is dead, or has no use yet or any more */
  PvResources *resources;
  guint n_devices;
  guint64 seed; /* for the random ops that have none */
  PvReadFunc read;
  gpointer data;
} PvRunState;

/* A new plan for at least the statement at @start, which is no part of a loop's frame and no op of the host.
 * On failure, @culprit is set to the node to blame. */
PvPlan *pv_plan_new (const PvRunState *state, guint start, guint *culprit, GError **error);
void pv_plan_free (PvPlan *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvPlan, pv_plan_free)

/* Whether the plan serves for @state. */
gboolean pv_plan_fits (const PvPlan *self, const PvRunState *state);

/* Whether the plan takes a variable for a constant that has since turned out to change. */
gboolean pv_plan_is_outdated (const PvPlan *self, const PvRunState *state);

/* Borrows the place that @home stands for. */
static inline PvDatum **
pv_run_state_locate (const PvRunState *self, PvHome home)
{
  return home.is_variable ? &pv_resources_get (self->resources, home.index)->datum
                          : &self->values[home.index];
}
