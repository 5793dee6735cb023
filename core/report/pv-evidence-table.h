/* What a study's evidence has to say, as rows. */
#pragma once

#include "core/study/pv-study.h"

#define PV_N_EVIDENCE_COLUMNS 3

typedef struct
{
  char *cells[PV_N_EVIDENCE_COLUMNS]; /* the kind of finding, what it is about, and the finding */
  guint node;                         /* or PV_NONE */
} PvEvidenceRow;

/* A new array of PvEvidenceRow: the diagnosis, the differences, the transfers, what was optimised away, and
 * what matches no node. With no graph it is the table by scope, op and device. */
GArray *pv_evidence_table_new (const PvStudy *study);

/* A new text on what the evidence of @study, which must have some, comes to. For an error that is its cause,
 * and for a log without a graph it is the diagnosis. */
char *pv_evidence_table_dup_summary (const PvStudy *study);
