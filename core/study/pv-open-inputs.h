/* The inputs of a step whose sizes, or whose values, the graph leaves open. */
#pragma once

#include "core/study/pv-study.h"

/* The inputs of the step whose declared shapes are not fully known: a new array of PvEndpoint. Captured
 * variables are not among them. */
GArray *pv_study_list_open_inputs (const PvStudy *study);

/* A copy of the name that people know @input by: its key in the signature, or else the name of its tensor. */
char *pv_study_dup_input_name (const PvStudy *study, PvEndpoint input);

/* A new sentence on the option that gives @input a size. */
char *pv_study_dup_size_option (const PvStudy *study, PvEndpoint input);

/* A new sentence, for the command line, on the first input of the step whose shape is still not known; NULL
 * if there is none. */
char *pv_study_dup_size_hint (const PvStudy *study);

/* The first input of the step whose shape is still not known. Its node is PV_NONE if there is none. */
PvEndpoint pv_study_find_unsized_input (const PvStudy *study);

/* Whether giving a size to some input would make more sizes known. */
gboolean pv_study_lacks_sizes (const PvStudy *study);

/* A new text: "Sizes unknown", "Batch 32" or "Sizes given". NULL if the graph leaves no size open. */
char *pv_study_describe_sizes (const PvStudy *study);

/* Adds a sentence to @notes if the batch changes no input. */
void pv_study_note_unused_batch (const PvStudy *study, GPtrArray *notes);

/* A new document in which each placeholder of the step that was not fed gets random numbers. @notes gains a
 * sentence on each whose size had to be assumed. */
PvDocument *pv_study_feed_at_random (const PvStudy *study, GPtrArray *notes);
