/* A placement that a cost placer has found. It is always the rule placer's own, under some further pins, so
 * TensorFlow can be made to follow it. */
#pragma once

#include "core/study/pv-open.h"

/* On a real graph, unless it takes more to fit, or more are far faster. A workload has no such limit. */
#define PV_DEFAULT_MAX_PINS 50

typedef enum
{
  PV_PLACER_RULES,
  PV_PLACER_GREEDY,
  PV_PLACER_SEARCH,
} PvPlacerKind;

typedef struct
{
  PvPlacerKind kind;
  guint32 seed;
  double effort;
  guint max_pins; /* PV_NONE for the default */
} PvPlacerOptions;

#define PV_PLACER_OPTIONS(placer) ((PvPlacerOptions){ .kind = (placer), .effort = 1, .max_pins = PV_NONE })

/* Fills @self from --placer, --seed, --effort and --max-pins. Fails with PV_ERROR_USAGE. */
gboolean pv_placer_options_parse (PvPlacerOptions *self, const PvOptions *typed, GError **error);

/* Immutable. Both studies have predictions. */
typedef struct
{
  PvPlacerKind kind;
  PvStudy *before;
  PvStudy *after;
  GArray *pins;       /* PvPin: what @after has on top of @before's */
  double lower_bound; /* of the step's time, in microseconds */

  /* The best that was found with more pins than were allowed, if that is better; else 0 pins. */
  guint n_more_pins;
  double makespan_with_more;
} PvProposal;

/* Any thread. A new proposal for @study. Fails with PV_ERROR_RUN unless the rules can place @study, and also
 * fails when @progress, which may be NULL, cancels it. */
PvProposal *pv_propose (PvStudy *study, const PvPlacerOptions *options, PvProgressSink *progress,
                        GError **error);

PvProposal *pv_proposal_ref (PvProposal *self);
void pv_proposal_unref (PvProposal *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvProposal, pv_proposal_unref)

/* A new document with the edit that @edited makes to the proposal's document, but without the proposed pins.
 * NULL if the edit changed the pins. */
PvDocument *pv_proposal_withdraw (const PvProposal *self, const PvDocument *edited);

/* A new text such as "Predicted step with 24 pins: 28.0 ms. Without them: 41.2 ms." */
char *pv_proposal_dup_summary (const PvProposal *self);

/* A new text of a few sentences on how much is left to gain. */
char *pv_proposal_dup_outlook (const PvProposal *self);

/* A new sentence on how much memory is lacking; NULL if the step fits. */
char *pv_proposal_dup_shortage (const PvProposal *self);

/* A new array of PvPin: the proposed pins, with the full names of their devices unless those would place any
 * node differently. */
GArray *pv_proposal_dup_full_pins (const PvProposal *self);
