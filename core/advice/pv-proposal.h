/* A placement that a cost placer has found. It is always the rule placer's own, under some further pins, so
 * TensorFlow can be made to follow it. */
#pragma once

#include "core/advice/pv-fit.h"
#include "core/study/pv-open.h"

/* For a search that breaks layers, unless it takes more to fit, or more are far faster. Whole layers and
 * workloads have no such limit. */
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
  guint max_pins;  /* PV_NONE for the default */
  const char *use; /* interned: the devices that work may be moved to, as --use names them; NULL for all */
  gboolean keeps_layers_whole;
} PvPlacerOptions;

#define PV_PLACER_OPTIONS(placer) ((PvPlacerOptions){ .kind = (placer), .effort = 1, .max_pins = PV_NONE })

/* Fills @self from --placer, --seed, --effort, --max-pins, --whole-layers and --use. Fails with
 * PV_ERROR_USAGE. */
gboolean pv_placer_options_parse (PvPlacerOptions *self, const PvOptions *typed, GError **error);

/* Sets @usable to the devices of @machine that work may be moved to. Fails with PV_ERROR_USAGE if it lacks
 * one that is named. */
gboolean pv_placer_options_find_usable (const PvPlacerOptions *self, const PvMachine *machine,
                                        PvDeviceSet *usable, GError **error);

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

  gboolean has_whole_layers; /* FALSE also for a workload, which has none */
  gboolean overflows_gpus;   /* whole layers do not fit on the GPUs alone, and @fit says what would */
  PvFit fit;

  /* If the step would be much faster, or would fit, with no node asking for a device: its time then. Else 0.
   */
  double makespan_if_released;
} PvProposal;

/* Any thread. A new proposal for @study. Fails with PV_ERROR_RUN unless the rules can place @study, and also
 * fails when @progress, which may be NULL, cancels it. */
PvProposal *pv_propose (PvStudy *study, const PvPlacerOptions *options, PvProgressSink *progress,
                        GError **error);

/* Any thread. A new array of PvPin for the best split of whole layers over the @usable devices, which is far
 * quicker to find than a proposal. If it @releases, the nodes do not keep the devices that they ask for. NULL
 * if the rules cannot place @study. */
GArray *pv_split_layers (PvStudy *study, gboolean releases, PvDeviceSet usable,
                         const PvPlacerOptions *options, GCancellable *cancellable);

PvProposal *pv_proposal_ref (PvProposal *self);
void pv_proposal_unref (PvProposal *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvProposal, pv_proposal_unref)

/* A new document with the edit that @edited makes to the proposal's document, but without the proposed pins.
 * NULL if the edit changed the pins. */
PvDocument *pv_proposal_withdraw (const PvProposal *self, const PvDocument *edited);

/* The number of nodes of the step that asked for a device before the proposal. */
guint pv_proposal_count_requests (const PvProposal *self);

/* A new text such as "Predicted step with 24 pins: 28.0 ms. Without them: 41.2 ms." */
char *pv_proposal_dup_summary (const PvProposal *self);

/* A new text of a few sentences on how much is left to gain, and on what stands in the way. */
char *pv_proposal_dup_outlook (const PvProposal *self);

/* New sentences on how much memory is lacking, and on what would fit; NULL if the step fits. */
char *pv_proposal_dup_shortage (const PvProposal *self);

/* A new array of PvPin: the proposed pins, with the full names of their devices unless those would place any
 * node differently. */
GArray *pv_proposal_dup_full_pins (const PvProposal *self);

/* New options for a shell that give the proposed placement, a line each: --layer if that takes fewer, else
 * --pin. If it @is_for_terminal, control characters in names are spelt out. */
char *pv_proposal_dup_options (const PvProposal *self, gboolean is_for_terminal);

/* The rest is in pv-proposal-layers.c. */

/* The device of each layer of the chain, in an array that the caller frees. */
guint *pv_proposal_dup_layer_devices (const PvProposal *self);

/* A new array of new lines such as "b0 to b3: GPU:0". It is empty unless the proposal keeps the layers whole.
 */
GPtrArray *pv_proposal_describe_runs (const PvProposal *self);

/* Adds values for --layer to @patterns, and values for --pin, such as for an input, to @further_pins. Both
 * are arrays of PvPin. FALSE unless together they place the step just as the proposed pins do. */
gboolean pv_proposal_tell_in_layers (const PvProposal *self, GArray *patterns, GArray *further_pins);
