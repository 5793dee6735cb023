/* What a framework said that it did: in a placement log, an error, or a record of a run. It knows
 * nothing of our graph. */
#pragma once

#include "core/base/pv-arena.h"
#include "core/device/pv-machine.h"
#include "core/formats/pv-symptom.h"
#include "core/ops/pv-typing.h"

/* Times are far from the end of their range, so that they can be added up. */
#define PV_MAX_SIGHTING_START (G_MAXINT64 / 2)
#define PV_MAX_SIGHTING_LENGTH G_GINT64_CONSTANT (1000000000000)

/* Devices are interned full names, as PvDevice has them. */
typedef struct
{
  const char *name; /* "" for an op that ran eagerly */
  const char *op;   /* "" where it is not given */
  const char *device;
  gint64 start;       /* in nanoseconds */
  gint64 length;      /* or PV_UNKNOWN */
  gboolean is_kernel; /* timed on the GPU itself, and not as the host launched it */
  gboolean is_added;  /* its reader knows it for a node that the framework has added */
} PvSighting;

typedef struct
{
  const char *tensor;
  const char *from;
  const char *to;
  gint64 bytes; /* or PV_UNKNOWN */
} PvTransfer;

/* The card that a process took for one of its devices. */
typedef struct
{
  const char *device;
  const char *process; /* the rank that mpirun puts before a line, or "" */
  const char *index;   /* among the cards that the process sees */
  const char *model;
  const char *bus;
} PvCardSighting;

typedef struct PvObservation PvObservation;

/* Which nodes of a graph were seen. The arrays are as in PvEvidence, and start out with nothing seen. */
typedef struct
{
  guint *nodes;
  const char **devices;
  guint8 *is_gone;
} PvMatches;

/* What the framework that wrote a log can make of it. Any thread. */
typedef struct
{
  const char *title; /* of the framework */

  /* Fills in @matches, where the names in a log follow rules of their own. The function may be NULL. */
  void (*match) (const PvObservation *observation, const PvTyping *typing, PvMatches matches);

  /* A new array of PvSymptom. With @has_graph it leaves out why ops are not on a GPU. */
  GArray *(*list_symptoms) (const PvObservation *observation, gboolean has_graph);

  /* A new sentence on how many ops were on the CPU, and why; NULL for an error alone. */
  char *(*dup_summary) (const PvObservation *observation);

  /* A new sentence on which card each process took for @device; NULL if the log does not say. */
  char *(*describe_card) (const PvObservation *observation, const char *device);

  /* New sentences on one of the observation's refusals. */
  char *(*explain_refusal) (gconstpointer refusal);
  GDestroyNotify free_refusal;
} PvDiagnoser;

/* Immutable once it has been read. */
struct PvObservation
{
  const char *title;
  gboolean is_of_run;  /* a record of a step, which has only the nodes that were left after optimising */
  GArray *sightings;   /* PvSighting; a log's repeated lines are there once */
  GArray *transfers;   /* PvTransfer */
  GPtrArray *devices;  /* those of its table, and those that are in use */
  GArray *cards;       /* PvCardSighting, each once */
  GPtrArray *refusals; /* errors of placement, which only the diagnoser can read */
  gint64 n_copies;     /* that the framework says it has added to the graph; else PV_UNKNOWN */
  const char *runtime; /* the key of the choice for PV_SETTING_RUNTIME that it shows; else NULL */
  gpointer details;    /* the diagnoser's own, in @arena */
  PvArena *arena;
  const PvDiagnoser *diagnoser;
};

/* An empty observation for a reader to fill in. The caller owns it. */
PvObservation *pv_observation_new (const char *title, const PvDiagnoser *diagnoser);
PvObservation *pv_observation_ref (PvObservation *self);
void pv_observation_unref (PvObservation *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvObservation, pv_observation_unref)

/* A machine, owned by the caller, of the observed devices and a CPU for each of their tasks. All are planned
 * but for this computer's own CPU. */
PvMachine *pv_observation_dup_machine (const PvObservation *self, PvDiscoverFunc discover, GError **error);

/* So many nodes under one top-level name scope, of one op, on one device. */
typedef struct
{
  char *scope;
  const char *op;
  const char *device;
  guint count;
} PvCensusRow;

/* The number of nodes by scope, op and device, in that order: an array of PvCensusRow, owned by the caller.
 */
GArray *pv_observation_take_census (const PvObservation *self);

/* Adds the device that @text spells to the list, for a reader. Returns its interned full name; NULL if @text
 * is none. */
const char *pv_observation_add_device (PvObservation *self, const char *text);

/* The text of a log, as valid UTF-8 without colours and without the escapes of Markdown and notebooks. The
 * caller frees it. */
char *pv_observation_dup_log_text (GBytes *content, GError **error);
