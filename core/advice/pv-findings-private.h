/* What the files that look for findings share. */
#pragma once

#include "core/advice/pv-findings.h"
#include "core/advice/pv-move.h"

typedef struct
{
  PvStudy *study;
  const PvPrediction *prediction;
  GCancellable *cancellable;
  GPtrArray *findings;
} PvSurvey;

/* Some copies of the step. */
typedef struct
{
  PvCopyTotal total;
  double time;
  const PvCopy *largest;
} PvCopyCost;

/* Adds a finding with no nodes and no pins, and returns it. It takes @message. */
PvFinding *pv_survey_add (PvSurvey *self, PvFindingKind kind, char *message);

/* Whether @move, which may be NULL, still fits and gains enough to be worth a change. */
gboolean pv_survey_finds_worthwhile (const PvSurvey *self, const PvMove *move);

/* Gives the finding the pins of @move. */
void pv_finding_take_pins (PvFinding *self, const PvMove *move);

/* pv-findings-copies.c: adds the fallbacks and the copies that cost most. */
void pv_survey_copies (PvSurvey *self);

/* Whether @copy is in the step, and takes time. */
gboolean pv_copy_is_costly (const PvCopy *copy);

/* Counts @copy, which is one of those of @study, in. */
void pv_copy_cost_add (PvCopyCost *self, const PvCopy *copy, const PvStudy *study);

/* A new move of one end of @copy; NULL if neither is worth moving. */
PvMove *pv_survey_find_move (const PvSurvey *self, const PvCopy *copy);

/* Adds a finding about @copy that @move, which may be NULL, mends. It takes @message. */
PvFinding *pv_survey_add_for_copy (PvSurvey *self, PvFindingKind kind, GString *message, const PvCopy *copy,
                                   const PvMove *move);

/* pv-findings-fallbacks.c: adds the fallbacks that cost most, and sets the flags in @is_told of their copies.
 */
void pv_survey_fallbacks (PvSurvey *self, guint8 *is_told);

/* pv-findings-fallbacks.c: adds a sentence to @message if there are fallbacks, though none was worth a
 * finding. */
void pv_survey_mention_fallbacks (const PvSurvey *self, GString *message);

/* pv-findings-devices.c: adds the finding for a step that does not fit. */
void pv_survey_memory (PvSurvey *self);

/* Adds a GPU that is idle, or a split that is faster than the findings so far make the step. */
void pv_survey_devices (PvSurvey *self);

/* A new text on where the work is done, such as "GPU:0" or "GPU:0 and GPU:1". */
char *pv_survey_name_busy_devices (const PvSurvey *self);
